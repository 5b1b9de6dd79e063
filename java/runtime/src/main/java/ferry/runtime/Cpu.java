package ferry.runtime;

import java.util.Arrays;

/** The state of one guest thread, and translated code's way into the runtime. */
public final class Cpu {
  /** Guest memory. {@link Memory} replaces it on growth, which only a syscall can cause. */
  public byte[] memory;

  /** The lowest address that the stack pointer may take. */
  public int stackLimit;

  /** The thread pointer, as {@code rdhwr $29} reads it. */
  public int tls;

  /** The second result of a call or syscall. */
  public int v1;

  /** The floating-point control register, without its condition codes. */
  public int fcsr;

  /** The arguments and results of an indirect call that {@link Function} has no place for. */
  public double f0, f2, f12, f14;

  public int staticChain;

  /** What an indirect call gives if its target leaves v0 alone. */
  public int v0;

  /** For an unwinder: where an indirect call returns to, and the innermost frame pointer. */
  public int returnAddress, framePointer;

  /** A method's results after the first, in order within each type. Any more are kept. */
  public int int0, int1, int2, int3, int4, int5, int6, int7, int8, int9, int10, int11;

  public long long0, long1, long2, long3;
  public float float0, float1, float2, float3;
  public double double0, double1, double2, double3;

  /** Where a long jump is going, and its stack pointer there. Its other registers are kept. */
  public int jumpTarget, jumpSp;

  /** The stack pointer of the innermost indirect tail call under way. */
  public int tailSp;

  final Guest guest;
  final int base;

  /** Null until the thread switches stacks. */
  Contexts contexts;

  private final Function[] functions;
  private final int textStart;
  private long[] kept = new long[0];
  private Function deferred;
  private int deferredA0, deferredA1, deferredA2, deferredA3;

  Cpu(Guest guest) {
    this.guest = guest;
    this.base = guest.program.base;
    this.functions = guest.program.functions;
    this.textStart = guest.program.textStart;
  }

  /** Returns the target of an indirect call, or faults if the address has no translated code. */
  public Function function(int address) {
    int slot = Program.slot(address, textStart);
    Function function = slot >= 0 && slot < functions.length ? functions[slot] : null;
    return function != null ? function : link(address);
  }

  private Function link(int address) {
    Function function = guest.program.function(address);
    if (function == null && Trampolines.isAt(guest.memory, address)) {
      staticChain = guest.memory.getInt(address + Trampolines.STATIC_CHAIN);
      function = guest.program.function(guest.memory.getInt(address + Trampolines.TARGET));
    }
    if (function == null) {
      throw fault(Faults.NO_CODE, address);
    }
    return function;
  }

  /** Makes a Linux o32 syscall, and returns its result or -errno. More arguments are at sp + 16. */
  public int syscall(int number, int a0, int a1, int a2, int a3, int sp) {
    return Syscalls.call(this, number, a0, a1, a2, a3, sp);
  }

  /**
   * Raises a fault of one of the kinds in {@link Faults}. It always throws; the return type lets a
   * caller end its block with {@code throw}.
   */
  public RuntimeException fault(int kind, int detail) {
    throw Faults.raise(this, kind, detail);
  }

  /** The same, for translated code. */
  @SuppressWarnings("DoNotCallSuggester")
  public void trap(int kind, int detail) {
    throw fault(kind, detail);
  }

  /** Leaves a tail call for {@link #finishTailCalls} to make, once the caller has returned. */
  public void deferTailCall(int address, int a0, int a1, int a2, int a3) {
    deferred = function(address);
    deferredA0 = a0;
    deferredA1 = a1;
    deferredA2 = a2;
    deferredA3 = a3;
  }

  /** Returns the result of the last call in a chain of tail calls, given that of the first. */
  public int finishTailCalls(int result, int outerSp) {
    int last = deferred == null ? result : runDeferred();
    tailSp = outerSp;
    return last;
  }

  private int runDeferred() {
    int sp = tailSp;
    while (true) {
      Function next = deferred;
      deferred = null;
      tailSp = sp;
      int result = next.call(this, sp, deferredA0, deferredA1, deferredA2, deferredA3);
      if (deferred == null) {
        return result;
      }
    }
  }

  /** A jump to the start of a function, with a {@code link} to return to, starts a new stack. */
  public void longJump(int target, int sp, int fromSp, int link) {
    jumpTarget = target;
    jumpSp = sp;
    tailSp = 0;
    Function function = link == target || link == 0 ? null : guest.program.function(target);
    if (function != null) {
      contexts = contexts == null ? new Contexts(this) : contexts;
      contexts.start(function, function(link), sp, fromSp);
    } else if (contexts != null) {
      contexts.jump(sp, fromSp);
    }
    throw Jump.INSTANCE;
  }

  /** Passes on a long jump that is meant for a frame further out. */
  @SuppressWarnings("DoNotCallSuggester")
  public void jumpFurther() {
    throw Jump.INSTANCE;
  }

  /** Holds a value for {@link #kept} to hand to another method. */
  public void keep(int index, long value) {
    if (index >= kept.length) {
      kept = Arrays.copyOf(kept, 2 * index + 1);
    }
    kept[index] = value;
  }

  public long kept(int index) {
    return index < kept.length ? kept[index] : 0;
  }

  /** Does one of {@link Fenv}'s operations in the current mode, and sets the flags. */
  public double operateExactly(int operation, double x, double y) {
    return Fenv.operate(this, operation, x, y);
  }

  /** The same, but quick and without flags while the mode is to nearest. */
  public double operateInMode(int operation, double x, double y) {
    return (fcsr & Fenv.MODE_BITS) == 0
        ? Fenv.nearest(operation, x, y)
        : operateExactly(operation, x, y);
  }

  /** Rounds to a whole number in the current mode. */
  public double round(double x) {
    return Fpu.round(x, fcsr);
  }
}
