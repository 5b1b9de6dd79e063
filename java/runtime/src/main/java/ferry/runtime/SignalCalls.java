package ferry.runtime;

import java.util.Arrays;
import java.util.BitSet;

/** The syscalls that send, mask and wait for signals. A guest can signal only itself. */
final class SignalCalls {
  private static final int SIGSET_SIZE = 16;
  private static final int SIG_BLOCK = 1;
  private static final int SIG_UNBLOCK = 2;
  private static final int SIG_SETMASK = 3;
  private static final int SS_ONSTACK = 1;
  private static final int SS_DISABLE = 2;
  private static final int MINSIGSTKSZ = 2048;

  private SignalCalls() {}

  private static BitSet readSet(Memory memory, int address) {
    BitSet set = new BitSet();
    for (int word = 0; word < SIGSET_SIZE / 4; word++) {
      for (int bits = memory.getInt(address + 4 * word); bits != 0; bits &= bits - 1) {
        set.set(1 + 32 * word + Integer.numberOfTrailingZeros(bits));
      }
    }
    return set;
  }

  private static void writeSet(Memory memory, int address, BitSet set) {
    long[] halves = Arrays.copyOf(set.get(1, 1 + 8 * SIGSET_SIZE).toLongArray(), 2);
    for (int word = 0; word < SIGSET_SIZE / 4; word++) {
      memory.putInt(address + 4 * word, (int) (halves[word / 2] >>> (32 * (word % 2))));
    }
  }

  static int sigaction(Guest guest, int signal, int action, int old, int setSize) throws Errno {
    Errno.require(setSize == SIGSET_SIZE && signal >= 1 && signal <= Signal.MAX, Errno.EINVAL);
    Memory memory = guest.memory;
    Signals.Action before = guest.signals().action(signal);
    if (action != 0) {
      Errno.require(signal != Signal.KILL && signal != Signal.STOP, Errno.EINVAL);
      BitSet mask = readSet(memory, action + 8);
      guest.signals.setAction(
          signal, new Signals.Action(memory.getInt(action), memory.getInt(action + 4), mask));
    }
    if (old != 0) {
      memory.putInt(old, before.flags());
      memory.putInt(old + 4, before.handler());
      writeSet(memory, old + 8, before.mask());
    }
    return 0;
  }

  static int sigprocmask(Guest guest, int how, int set, int old, int setSize) throws Errno {
    Errno.require(setSize == SIGSET_SIZE, Errno.EINVAL);
    BitSet before = guest.signals().blocked();
    if (set != 0) {
      BitSet given = readSet(guest.memory, set);
      BitSet mask = guest.signals.blocked();
      switch (how) {
        case SIG_BLOCK -> mask.or(given);
        case SIG_UNBLOCK -> mask.andNot(given);
        case SIG_SETMASK -> mask = given;
        default -> throw new Errno(Errno.EINVAL);
      }
      guest.signals.setBlocked(mask);
    }
    if (old != 0) {
      writeSet(guest.memory, old, before);
    }
    return 0;
  }

  static int sigpending(Guest guest, int set) {
    writeSet(guest.memory, set, guest.signals().pending());
    return 0;
  }

  static int sigaltstack(Guest guest, int stack, int old, int sp) throws Errno {
    Memory memory = guest.memory;
    Signals signals = guest.signals();
    int address = signals.alternateStack;
    int size = signals.alternateSize;
    boolean inUse = signals.isOnAlternateStack(sp);
    if (stack != 0) {
      int flags = memory.getInt(stack + 8);
      Errno.require(!inUse, Errno.EPERM);
      Errno.require(flags >= 0 && flags <= SS_DISABLE, Errno.EINVAL);
      Errno.require(flags == SS_DISABLE || memory.getInt(stack + 4) >= MINSIGSTKSZ, Errno.ENOMEM);
      signals.alternateStack = flags == SS_DISABLE ? 0 : memory.getInt(stack);
      signals.alternateSize = flags == SS_DISABLE ? 0 : memory.getInt(stack + 4);
    }
    if (old != 0) {
      memory.putInt(old, address);
      memory.putInt(old + 4, size);
      memory.putInt(old + 8, size == 0 ? SS_DISABLE : inUse ? SS_ONSTACK : 0);
    }
    return 0;
  }

  static int kill(Guest guest, int pid, int signal) throws Errno {
    int target = pid == 0 ? guest.pid : Math.abs(pid);
    return send(guest, target, new Signals.Info(signal, Signals.SI_USER, guest.pid, 0));
  }

  static int tgkill(Guest guest, int pid, int tid, int signal) throws Errno {
    Errno.require(pid == guest.pid, Errno.ESRCH);
    return send(guest, tid, new Signals.Info(signal, Signals.SI_TKILL, guest.pid, 0));
  }

  static int sigqueueinfo(Guest guest, int pid, int signal, int info) throws Errno {
    int code = guest.memory.getInt(info + 4);
    return send(guest, pid, new Signals.Info(signal, code, pid, guest.memory.getInt(info + 20)));
  }

  static void brokenPipe(Guest guest) {
    guest.signals().post(new Signals.Info(Signal.PIPE, Signals.SI_USER, guest.pid, 0));
  }

  private static int send(Guest guest, int target, Signals.Info info) throws Errno {
    Errno.require(info.signal() >= 0 && info.signal() <= Signal.MAX, Errno.EINVAL);
    Errno.require(target == guest.pid, Errno.ESRCH);
    Errno.require(info.signal() == 0 || guest.signals().post(info), Errno.EAGAIN);
    return 0;
  }

  /** Waits for a signal under a temporary mask, or under the present one if {@code set} is 0. */
  static int sigsuspend(Guest guest, int set) throws Errno {
    interruptUnder(guest, set);
    TimeCalls.sleep(TimeCalls.FOREVER);
    throw new Errno(Errno.EINTR);
  }

  /** Fails with EINTR, and has the handler run, if a temporary mask lets a pending signal in. */
  static void interruptUnder(Guest guest, int set) throws Errno {
    if (set == 0) {
      return;
    }
    Signals signals = guest.signals();
    BitSet before = signals.blocked();
    signals.setBlocked(readSet(guest.memory, set));
    if (signals.isDeliverable()) {
      signals.savedMask = before;
      throw new Errno(Errno.EINTR);
    }
    signals.setBlocked(before);
  }

  static int sigtimedwait(Guest guest, int set, int info, int timeout, boolean wide) throws Errno {
    long nanos = TimeCalls.readTimeout(guest.memory, timeout, wide);
    Signals.Info taken = guest.signals().take(readSet(guest.memory, set));
    if (taken == null) {
      TimeCalls.sleep(nanos);
      throw new Errno(Errno.EAGAIN);
    }
    if (info != 0) {
      taken.write(guest.memory, info);
    }
    return taken.signal();
  }
}
