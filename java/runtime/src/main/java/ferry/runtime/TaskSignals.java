package ferry.runtime;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A thread's signal mask, and its taking of signals. A handler is an ordinary call, made as a
 * syscall returns or at a poll.
 */
final class TaskSignals {
  /** In place of a stack pointer, where translated code doesn't tell it. */
  static final int UNKNOWN_SP = 0;

  private static final int SA_ONSTACK = 0x08000000;
  private static final int SA_RESTART = 0x10000000;
  private static final int SA_NODEFER = 0x40000000;
  private static final int SA_RESETHAND = 0x80000000;

  /** musl cancels a blocked call if it sees EINTR, or a program counter that we don't have. */
  private static final int MUSL_CANCEL = 33;

  private static final int ARGUMENT_AREA = 32;
  private static final int UCONTEXT_SIZE = 768;
  private static final int UCONTEXT_PC = 32;
  private static final int UCONTEXT_A0 = 72;
  private static final int UCONTEXT_MASK = 616;
  private static final int SPARE_STACK_SIZE = 256 << 10;

  /** A handler that is ready to be called. Its siginfo_t lies just below its ucontext_t. */
  private record Call(int signal, Signals.Action action, int context, int stackLimit) {}

  final PendingSignals pending = new PendingSignals();

  /** The stack that sigaltstack set; the size is 0 if there is none. */
  int alternateStack;

  int alternateSize;

  /** The mask to restore after the next delivery, as sigsuspend needs. */
  BitSet savedMask;

  /** What it waits for in sigtimedwait, or null. */
  BitSet awaited;

  private final Task task;
  private final Signals process;
  private BitSet blocked = new BitSet();

  /** Stacks for handlers that come where sp is unknown: one for each that is under way. */
  private final List<Integer> spareStacks = new ArrayList<>();

  private int depth;

  TaskSignals(Task task) {
    this.task = task;
    process = task.guest.signals();
  }

  /** Returns a copy of the mask, indexed by signal number. */
  BitSet blocked() {
    return (BitSet) blocked.clone();
  }

  void setBlocked(BitSet mask) {
    blocked = mask;
    blocked.clear(Signal.KILL);
    blocked.clear(Signal.STOP);
    task.cpu.attention |= hasDeliverable();
    process.redirect();
  }

  boolean awaits(int signal) {
    return awaited != null && awaited.get(signal);
  }

  boolean accepts(int signal) {
    return !blocked.get(signal) || awaits(signal);
  }

  BitSet allPending() {
    BitSet set = pending.set();
    set.or(process.pending.set());
    return set;
  }

  boolean hasDeliverable() {
    BitSet set = allPending();
    set.andNot(blocked);
    return !set.isEmpty();
  }

  SignalInfo take(BitSet set) {
    SignalInfo info = pending.take(set);
    return info != null ? info : process.pending.take(set);
  }

  boolean isOnAlternateStack(int sp) {
    return sp > alternateStack && sp - alternateStack <= alternateSize;
  }

  /** Lets go of what lies in the memory of a program that it no longer runs. */
  void forgetStacks(AddressSpace space) {
    for (int stack : spareStacks) {
      space.unmap(stack, SPARE_STACK_SIZE);
    }
    spareStacks.clear();
    alternateStack = 0;
    alternateSize = 0;
  }

  /**
   * Acts on each signal that isn't blocked, with handlers below {@code sp}. Returns whether a
   * syscall that they interrupted should start again.
   */
  static boolean deliver(Task task, int sp) {
    boolean restarts = true;
    while (true) {
      Call call;
      task.enter();
      try {
        task.cpu.attention = false;
        task.cpu.space.synchronize();
        call = task.signals().nextCall(sp);
      } finally {
        task.leave();
      }
      if (call == null) {
        return restarts;
      }
      restarts &= (call.action().flags() & SA_RESTART) != 0 && call.signal() != MUSL_CANCEL;
      task.signals.run(call);
    }
  }

  private Call nextCall(int sp) {
    while (true) {
      task.waitWhileStopped();
      BitSet open = blocked();
      open.flip(1, Signal.MAX + 1);
      SignalInfo info = take(open);
      if (info == null && savedMask == null) {
        return null;
      } else if (info == null) {
        setBlocked(savedMask);
        savedMask = null;
      } else if (process.action(info.signal).handler() == Signals.SIG_DFL) {
        actByDefault(info.signal);
      } else if (!process.isIgnored(info.signal)) {
        return prepare(info, sp);
      }
    }
  }

  private void actByDefault(int signal) {
    if (!Signal.stopsByDefault(signal) && !Signal.isIgnoredByDefault(signal)) {
      throw new Termination(signal, null, null);
    }
    // Nothing outside the JVM could tell that its first process had stopped itself.
    if (Signal.stopsByDefault(signal) && task.guest.parent != null) {
      process.stop(signal);
    }
  }

  /** Runs a fault's handler, if it has one. */
  static void handleFault(Task task, SignalInfo info) {
    Call call = null;
    task.enter();
    try {
      int handler = task.guest.signals().action(info.signal).handler();
      if (handler != Signals.SIG_DFL
          && handler != Signals.SIG_IGN
          && task.signals().accepts(info.signal)) {
        call = task.signals.prepare(info, UNKNOWN_SP);
      }
    } finally {
      task.leave();
    }
    if (call != null) {
      task.signals.run(call);
    }
  }

  private Call prepare(SignalInfo info, int sp) {
    Signals.Action action = process.action(info.signal);
    int stackLimit = task.cpu.stackLimit;
    boolean wantsAlternate = (action.flags() & SA_ONSTACK) != 0 && alternateSize != 0;
    if (wantsAlternate
        && (sp == UNKNOWN_SP ? stackLimit != alternateStack : !isOnAlternateStack(sp))) {
      stackLimit = alternateStack;
      sp = alternateStack + alternateSize;
    } else if (sp == UNKNOWN_SP) {
      stackLimit = spareStack();
      sp = stackLimit + SPARE_STACK_SIZE;
    }
    Memory memory = task.guest.memory;
    int context = (sp - UCONTEXT_SIZE) & -16;
    memory.fill(context, UCONTEXT_SIZE, 0);
    SignalCalls.writeSet(memory, context + UCONTEXT_MASK, savedMask != null ? savedMask : blocked);
    info.write(memory, context - SignalInfo.SIZE);
    savedMask = null;
    maskForHandler(info.signal, action);
    return new Call(info.signal, action, context, stackLimit);
  }

  private int spareStack() {
    while (spareStacks.size() <= depth) {
      int stack = task.guest.space.map(SPARE_STACK_SIZE);
      if (stack == 0) {
        throw new Termination(Signal.SEGV, "no memory is left for a signal handler's stack", null);
      }
      spareStacks.add(stack);
    }
    return spareStacks.get(depth);
  }

  private void maskForHandler(int signal, Signals.Action action) {
    BitSet mask = blocked();
    mask.or(action.mask());
    if ((action.flags() & SA_NODEFER) == 0) {
      mask.set(signal);
    }
    setBlocked(mask);
    if ((action.flags() & SA_RESETHAND) != 0) {
      process.setAction(signal, new Signals.Action(action.flags(), Signals.SIG_DFL, action.mask()));
    }
  }

  /** A longjmp out of the handler keeps the handler's mask, as on Linux. */
  private void run(Call call) {
    Cpu cpu = task.cpu;
    Cpu interrupted = cpu.snapshot();
    int info = call.context() - SignalInfo.SIZE;
    cpu.stackLimit = call.stackLimit();
    cpu.returnAddress = 0; // An unwinder stops here.
    depth++;
    try {
      cpu.call(
          cpu.function(call.action().handler()),
          info - ARGUMENT_AREA,
          call.signal(),
          info,
          call.context(),
          0);
      restoreMask(call.context());
      followContext(cpu, call.context(), info - ARGUMENT_AREA);
      cpu.copyRegisters(interrupted);
    } finally {
      depth--;
      cpu.stackLimit = interrupted.stackLimit;
    }
  }

  private void restoreMask(int context) {
    task.enter();
    try {
      setBlocked(SignalCalls.readSet(task.guest.memory, context + UCONTEXT_MASK));
    } finally {
      task.leave();
    }
  }

  /** A handler may point its context at a function, as Free Pascal's does to raise an exception. */
  private static void followContext(Cpu cpu, int context, int sp) {
    Memory memory = cpu.space.memory;
    Function next = cpu.space.program.function((int) memory.getLong(context + UCONTEXT_PC));
    if (next != null) {
      int[] a = new int[4];
      for (int i = 0; i < a.length; i++) {
        a[i] = (int) memory.getLong(context + UCONTEXT_A0 + Long.BYTES * i);
      }
      cpu.call(next, sp, a[0], a[1], a[2], a[3]);
    }
  }
}
