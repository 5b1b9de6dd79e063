package ferry.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A guest's signal actions, mask and pending set. A handler is an ordinary call, made as a syscall
 * returns.
 */
final class Signals {
  static final int SIG_DFL = 0;
  static final int SIG_IGN = 1;
  static final int SI_USER = 0;
  static final int SI_TKILL = -6;
  static final int SIGINFO_SIZE = 128;

  private static final int SA_ONSTACK = 0x08000000;
  private static final int SA_NODEFER = 0x40000000;
  private static final int SA_RESETHAND = 0x80000000;
  private static final int FIRST_REAL_TIME = 32;
  private static final int MAX_PENDING = 4096;

  /** The si_code of SEGV_MAPERR, ILL_ILLOPC, FPE_INTDIV and TRAP_BRKPT alike. */
  static final int SI_FAULT = 1;

  static final int FPE_INTOVF = 2;

  private static final int ARGUMENT_AREA = 32;
  private static final int UCONTEXT_SIZE = 768;
  private static final int UCONTEXT_PC = 32;
  private static final int UCONTEXT_A0 = 72;
  private static final int FAULT_STACK_SIZE = 256 << 10;

  /** What sigaction sets. */
  record Action(int flags, int handler, BitSet mask) {}

  /** A signal on its way. The detail is the sender's pid, or the address of a fault. */
  record Info(int signal, int code, int detail, int value) {
    void write(Memory memory, int address) {
      memory.fill(address, SIGINFO_SIZE, 0);
      memory.putInt(address, signal);
      memory.putInt(address + 4, code);
      memory.putInt(address + 12, detail);
      memory.putInt(address + 20, value);
    }
  }

  /** The stack that sigaltstack set; the size is 0 if there is none. */
  int alternateStack;

  int alternateSize;

  /** The mask to restore after the next delivery, as sigsuspend needs. */
  BitSet savedMask;

  private final Cpu cpu;
  private final Action[] actions = new Action[Signal.MAX + 1];
  private final List<Info> pending = new ArrayList<>();
  private BitSet blocked = new BitSet();
  private int faultStack;

  Signals(Cpu cpu) {
    this.cpu = cpu;
    Arrays.fill(actions, new Action(0, SIG_DFL, new BitSet()));
  }

  Action action(int signal) {
    return actions[signal];
  }

  void setAction(int signal, Action action) {
    actions[signal] = action;
    for (int i = pending.size() - 1; i >= 0 && isIgnored(signal); i--) {
      if (pending.get(i).signal() == signal) {
        pending.remove(i);
      }
    }
  }

  private boolean isIgnored(int signal) {
    int handler = actions[signal].handler();
    return handler == SIG_IGN || (handler == SIG_DFL && Signal.isIgnoredByDefault(signal));
  }

  /** Returns a copy of the mask, indexed by signal number. */
  BitSet blocked() {
    return (BitSet) blocked.clone();
  }

  void setBlocked(BitSet mask) {
    blocked = mask;
    blocked.clear(Signal.KILL);
    blocked.clear(Signal.STOP);
  }

  BitSet pending() {
    BitSet set = new BitSet();
    for (Info info : pending) {
      set.set(info.signal());
    }
    return set;
  }

  /** Makes a signal pending, and returns false if the queue is full. */
  boolean post(Info info) {
    int signal = info.signal();
    if (signal >= FIRST_REAL_TIME && pending.size() >= MAX_PENDING) {
      return false;
    }
    boolean merges = signal < FIRST_REAL_TIME && pending().get(signal);
    if (!merges && (blocked.get(signal) || !isIgnored(signal))) {
      pending.add(info);
    }
    return true;
  }

  /** Removes and returns the lowest pending signal of a set, or null. */
  Info take(BitSet set) {
    int best = -1;
    for (int i = 0; i < pending.size(); i++) {
      int signal = pending.get(i).signal();
      if (set.get(signal) && (best < 0 || signal < pending.get(best).signal())) {
        best = i;
      }
    }
    return best < 0 ? null : pending.remove(best);
  }

  /** Whether a pending signal would be acted on now. */
  boolean isDeliverable() {
    for (Info info : pending) {
      if (!blocked.get(info.signal()) && !isIgnored(info.signal())) {
        return true;
      }
    }
    return false;
  }

  /** Acts on each pending signal that isn't blocked. Handlers run below {@code sp}. */
  void deliver(int sp) {
    while (!pending.isEmpty()) {
      BitSet open = blocked();
      open.flip(1, Signal.MAX + 1);
      Info info = take(open);
      if (info == null) {
        break;
      } else if (isIgnored(info.signal())) {
        continue;
      } else if (actions[info.signal()].handler() == SIG_DFL) {
        throw new Termination(info.signal(), null, null);
      }
      runHandler(info, sp, cpu.stackLimit);
    }
  }

  /** Runs a fault's handler, if it has one. The guest's sp is unknown, so it gets its own stack. */
  void handleFault(int signal, int code, int address) {
    int handler = actions[signal].handler();
    if (handler == SIG_DFL || handler == SIG_IGN || blocked.get(signal)) {
      return;
    }
    if (faultStack == 0) {
      faultStack = cpu.guest.space.map(FAULT_STACK_SIZE);
    }
    if (faultStack != 0) {
      Info info = new Info(signal, code, address, 0);
      runHandler(info, faultStack + FAULT_STACK_SIZE, faultStack + FAULT_STACK_SIZE / 4);
    }
  }

  boolean isOnAlternateStack(int sp) {
    return sp > alternateStack && sp - alternateStack <= alternateSize;
  }

  private void runHandler(Info info, int sp, int stackLimit) {
    Action action = actions[info.signal()];
    if ((action.flags() & SA_ONSTACK) != 0 && alternateSize != 0 && !isOnAlternateStack(sp)) {
      sp = alternateStack + alternateSize;
      stackLimit = alternateStack;
    }
    BitSet maskAfter = savedMask != null ? savedMask : blocked;
    savedMask = null;
    enter(info.signal(), action);

    int context = (sp - UCONTEXT_SIZE) & -16;
    int siginfo = context - SIGINFO_SIZE;
    cpu.guest.memory.fill(context, UCONTEXT_SIZE, 0);
    info.write(cpu.guest.memory, siginfo);
    int v1 = cpu.v1;
    int outerLimit = cpu.stackLimit;
    cpu.stackLimit = stackLimit;
    try {
      cpu.function(action.handler())
          .call(cpu, siginfo - ARGUMENT_AREA, info.signal(), siginfo, context, 0);
      // A longjmp out of the handler skips this, and keeps the handler's mask, as on Linux.
      cpu.v1 = v1;
      setBlocked(maskAfter);
      followContext(context, siginfo - ARGUMENT_AREA);
    } finally {
      cpu.stackLimit = outerLimit;
    }
  }

  /** A handler may point its context at a function, as Free Pascal's does to raise an exception. */
  private void followContext(int context, int sp) {
    Memory memory = cpu.guest.memory;
    Function next = cpu.guest.program.function((int) memory.getLong(context + UCONTEXT_PC));
    if (next != null) {
      int[] a = new int[4];
      for (int i = 0; i < a.length; i++) {
        a[i] = (int) memory.getLong(context + UCONTEXT_A0 + Long.BYTES * i);
      }
      next.call(cpu, sp, a[0], a[1], a[2], a[3]);
    }
  }

  private void enter(int signal, Action action) {
    BitSet mask = blocked();
    mask.or(action.mask());
    if ((action.flags() & SA_NODEFER) == 0) {
      mask.set(signal);
    }
    setBlocked(mask);
    if ((action.flags() & SA_RESETHAND) != 0) {
      actions[signal] = new Action(action.flags(), SIG_DFL, action.mask());
    }
  }
}
