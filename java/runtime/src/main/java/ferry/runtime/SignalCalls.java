package ferry.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;

/** The syscalls that send, mask and wait for signals. */
final class SignalCalls {
  private static final int SIGSET_SIZE = 16;
  private static final int SIG_BLOCK = 1;
  private static final int SIG_UNBLOCK = 2;
  private static final int SIG_SETMASK = 3;
  private static final int SS_ONSTACK = 1;
  private static final int SS_DISABLE = 2;
  private static final int MINSIGSTKSZ = 2048;

  private SignalCalls() {}

  static BitSet readSet(Memory memory, int address) {
    BitSet set = new BitSet();
    for (int word = 0; word < SIGSET_SIZE / 4; word++) {
      for (int bits = memory.getInt(address + 4 * word); bits != 0; bits &= bits - 1) {
        set.set(1 + 32 * word + Integer.numberOfTrailingZeros(bits));
      }
    }
    return set;
  }

  static void writeSet(Memory memory, int address, BitSet set) {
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
      int handler = memory.getInt(action + 4);
      guest.signals.setAction(signal, new Signals.Action(memory.getInt(action), handler, mask));
      if (handler != Signals.SIG_DFL && guest.kernel.seesHost) {
        HostSignals.forward(guest.kernel, signal);
      }
    }
    if (old != 0) {
      memory.putInt(old, before.flags());
      memory.putInt(old + 4, before.handler());
      writeSet(memory, old + 8, before.mask());
    }
    return 0;
  }

  static int sigprocmask(Task task, int how, int set, int old, int setSize) throws Errno {
    Errno.require(setSize == SIGSET_SIZE, Errno.EINVAL);
    BitSet before = task.signals().blocked();
    if (set != 0) {
      BitSet given = readSet(task.guest.memory, set);
      BitSet mask = task.signals.blocked();
      switch (how) {
        case SIG_BLOCK -> mask.or(given);
        case SIG_UNBLOCK -> mask.andNot(given);
        case SIG_SETMASK -> mask = given;
        default -> throw new Errno(Errno.EINVAL);
      }
      task.signals.setBlocked(mask);
    }
    if (old != 0) {
      writeSet(task.guest.memory, old, before);
    }
    return 0;
  }

  static int sigpending(Task task, int set) {
    writeSet(task.guest.memory, set, task.signals().allPending());
    return 0;
  }

  static int sigaltstack(Task task, int stack, int old, int sp) throws Errno {
    Memory memory = task.guest.memory;
    TaskSignals signals = task.signals();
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

  private static SignalInfo from(Guest sender, int signal, int code) throws Errno {
    Errno.require(signal >= 0 && signal <= Signal.MAX, Errno.EINVAL);
    return new SignalInfo(signal, code, sender.pid, Identity.of(sender.kernel).users[0], 0);
  }

  private static int send(Guest guest, Task task, SignalInfo info) throws Errno {
    Errno.require(info.signal == 0 || guest.signals().post(info, task), Errno.EAGAIN);
    return 0;
  }

  static int kill(Guest sender, int pid, int signal) throws Errno {
    Kernel kernel = sender.kernel;
    SignalInfo info = from(sender, signal, SignalInfo.SI_USER);
    if (pid > 0 && kernel.processes.containsKey(pid)) {
      return send(kernel.processes.get(pid), null, info);
    } else if (pid > 0 && kernel.seesHost && pid != kernel.first.pid) {
      return HostSignals.send(kernel, pid, signal);
    }
    boolean found = false;
    for (Guest guest : new ArrayList<>(kernel.processes.values())) {
      if (pid == -1 ? guest != sender : guest.group == (pid == 0 ? sender.group : -pid)) {
        send(guest, null, from(sender, signal, SignalInfo.SI_USER));
        found = true;
      }
    }
    return found ? 0 : -Errno.ESRCH;
  }

  /** A pid of 0 stands for any process. */
  private static Task findTask(Kernel kernel, int pid, int id) throws Errno {
    Errno.require(pid >= 0 && id > 0, Errno.EINVAL);
    Task task = kernel.tasks.get(id);
    Errno.require(task != null && (pid == 0 || task.guest.pid == pid), Errno.ESRCH);
    return task;
  }

  static int tgkill(Guest sender, int pid, int id, int signal) throws Errno {
    Task task = findTask(sender.kernel, pid, id);
    return send(task.guest, task, from(sender, signal, SignalInfo.SI_TKILL));
  }

  /** Sends to a thread, or to the whole process if {@code id} is 0. */
  static int sigqueueinfo(Guest sender, int pid, int id, int signal, int info) throws Errno {
    Errno.require(signal >= 0 && signal <= Signal.MAX, Errno.EINVAL);
    Memory memory = sender.memory;
    int code = memory.getInt(info + 4);
    Errno.require(pid == sender.pid || (code < 0 && code != SignalInfo.SI_TKILL), Errno.EPERM);
    Guest guest = sender.kernel.processes.get(pid);
    if (guest == null && id == 0 && pid > 0) {
      int found = kill(sender, pid, 0);
      return found != 0 || signal == 0 ? found : -Errno.EPERM;
    }
    Errno.require(guest != null, Errno.ESRCH);
    return send(
        guest,
        id == 0 ? null : findTask(sender.kernel, pid, id),
        new SignalInfo(
            signal,
            code,
            memory.getInt(info + 12),
            memory.getInt(info + 16),
            memory.getInt(info + 20)));
  }

  static void brokenPipe(Task task) {
    task.guest
        .signals()
        .post(new SignalInfo(Signal.PIPE, SignalInfo.SI_USER, task.guest.pid, 0, 0), task);
  }

  /** Puts a mask in force until the syscall returns, unless {@code set} is null. */
  static void maskForCall(Task task, int set) {
    if (set != 0) {
      BitSet mask = readSet(task.guest.memory, set);
      task.signals().savedMask = task.signals.blocked();
      task.signals.setBlocked(mask);
      task.cpu.attention = true;
    }
  }

  static int sigsuspend(Task task, int set) throws Errno {
    maskForCall(task, set);
    try (Wait wait = new Wait(task, Wait.FOREVER, Errno.EINTR)) {
      while (wait.sleep(Wait.FOREVER)) {}
    }
    return -Errno.EINTR;
  }

  static int sigtimedwait(Task task, int address, int result, int timeout, boolean wide)
      throws Errno {
    Memory memory = task.guest.memory;
    BitSet set = readSet(memory, address);
    set.clear(Signal.KILL);
    set.clear(Signal.STOP);
    for (int signal = set.nextSetBit(0);
        signal >= 0 && task.kernel.seesHost;
        signal = set.nextSetBit(signal + 1)) {
      HostSignals.forward(task.kernel, signal);
    }
    SignalInfo info;
    task.signals().awaited = set;
    try (Wait wait = new Wait(task, TimeCalls.readTimeout(memory, timeout, wide), Errno.EINTR)) {
      while ((info = task.signals.take(set)) == null) {
        Errno.require(wait.sleep(Wait.FOREVER), Errno.EAGAIN);
      }
    } finally {
      task.signals.awaited = null;
    }
    if (result != 0) {
      info.write(memory, result);
    }
    return info.signal;
  }
}
