package ferry.runtime;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.IntFunction;

/** The state of one guest thread, and translated code's way into the runtime. */
public class Cpu {
  /** Whether polls look at {@link #attention}; see {@link Polls}. */
  static boolean isPolling;

  /** Guest memory. {@link Memory} replaces it on growth, only during a syscall or a poll. */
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

  /** Where the thread that the next syscall makes is to start. */
  public int childEntry;

  final Task task;
  final AddressSpace space;
  final int base;

  /** Whether the kernel has something for this thread to do. */
  volatile boolean attention;

  /** Whether another thread or process can see its memory. */
  boolean shares;

  /** Null until the thread switches stacks. */
  Contexts contexts;

  /** Finds what a library's function pointers to Java stand for; null for a program. */
  IntFunction<Function> callbacks;

  private final boolean bigEndian;
  private Frames frames;

  /** What the last ll read, as a little-endian word. */
  private int linked;

  private final Function[] functions;
  private final int textStart;
  private long[] kept = new long[0];
  private Function deferred;
  private int deferredA0, deferredA1, deferredA2, deferredA3;

  Cpu(Task task, AddressSpace space) {
    this.task = task;
    this.space = space;
    base = space.program.base;
    functions = space.program.functions;
    textStart = space.program.textStart;
    bigEndian = space.program.isBigEndian();
    stackLimit = space.stackLimit;
  }

  /** Copies all that can be live across a syscall or a poll. */
  final void copyRegisters(Cpu from) {
    stackLimit = from.stackLimit;
    tls = from.tls;
    v0 = from.v0;
    v1 = from.v1;
    fcsr = from.fcsr;
    f0 = from.f0;
    f2 = from.f2;
    f12 = from.f12;
    f14 = from.f14;
    staticChain = from.staticChain;
    returnAddress = from.returnAddress;
    framePointer = from.framePointer;
    tailSp = from.tailSp;
    kept = from.kept.clone();
  }

  final Cpu snapshot() {
    Cpu copy = new Cpu(task, space);
    copy.copyRegisters(this);
    return copy;
  }

  final Frames frames() {
    if (frames == null) {
      frames = new Frames(this);
    }
    return frames;
  }

  /** The runtime's one way to call translated code. A fork saves the frames up to here. */
  final int call(Function function, int sp, int a0, int a1, int a2, int a3) {
    try {
      return function.call(this, sp, a0, a1, a2, a3);
    } catch (Jump jump) {
      if (frames == null || !frames.isSaving()) {
        throw jump;
      }
    }
    return frames.forkAndFinish();
  }

  /** Returns the target of an indirect call, or faults if the address has no translated code. */
  public final Function function(int address) {
    Function function = linked(address);
    return function != null ? function : link(address);
  }

  /** Null until something has called it. */
  final Function linked(int address) {
    int slot = Program.slot(address, textStart);
    return slot >= 0 && slot < functions.length ? functions[slot] : null;
  }

  private Function link(int address) {
    Function function = space.program.function(address);
    if (function == null && callbacks != null) {
      function = callbacks.apply(address);
    }
    if (function == null && Trampolines.isAt(space.memory, address)) {
      staticChain = space.memory.getInt(address + Trampolines.STATIC_CHAIN);
      function = space.program.function(space.memory.getInt(address + Trampolines.TARGET));
    }
    if (function == null) {
      throw fault(Faults.NO_CODE, address);
    }
    return function;
  }

  /** Makes a Linux o32 syscall, and returns its result or -errno. More arguments are at sp + 16. */
  public final int syscall(int number, int a0, int a1, int a2, int a3, int sp) {
    return Syscalls.call(this, number, a0, a1, a2, a3, sp);
  }

  /** The same, from code whose frames can all be saved. */
  public final int forkingSyscall(int number, int a0, int a1, int a2, int a3, int sp) {
    if (number == Syscalls.FORK || number == Syscalls.CLONE) {
      throw frames().startSaving(number, a0, a1, a2, a3, sp);
    }
    return syscall(number, a0, a1, a2, a3, sp);
  }

  /** Each loop and each cycle of calls comes through here. */
  public void poll() {
    if (isPolling && attention) {
      TaskSignals.deliver(task, TaskSignals.UNKNOWN_SP);
    }
  }

  public final void fence() {
    if (shares) {
      VarHandle.fullFence();
      space.synchronize();
    }
  }

  private int inMemoryOrder(int word) {
    return bigEndian ? Integer.reverseBytes(word) : word;
  }

  public final int loadLinked(int address) {
    if (shares) {
      space.synchronize();
    }
    linked = LittleEndian.getInt(memory, address - base);
    return inMemoryOrder(linked);
  }

  /** Returns 1 if it stored, which it does if the word is as {@link #loadLinked} found it. */
  public final int storeConditional(int address, int value) {
    if (!shares) {
      LittleEndian.setInt(memory, address - base, inMemoryOrder(value));
      return 1;
    }
    return space.compareAndSet(address, linked, inMemoryOrder(value)) ? 1 : 0;
  }

  /** A store that comes after a barrier. */
  public final void storeOrdered(int address, int value) {
    if (shares) {
      Atomics.store(memory, address - base, inMemoryOrder(value));
      space.synchronize();
    } else {
      LittleEndian.setInt(memory, address - base, inMemoryOrder(value));
    }
  }

  public final void save(long value) {
    frames().save(value);
  }

  public final void saveInts(int first, int second, int third, int fourth) {
    save(first);
    save(second);
    save(third);
    save(fourth);
  }

  public final void saveFrame(long key) {
    frames().saveFrame(key);
  }

  public final void resume() {
    frames.resume();
  }

  public final long saved(int index) {
    return frames.saved(index);
  }

  /**
   * Raises a fault of one of the kinds in {@link Faults}. It always throws; the return type lets a
   * caller end its block with {@code throw}.
   */
  public final RuntimeException fault(int kind, int detail) {
    throw Faults.raise(this, kind, detail);
  }

  /** The same, for translated code. */
  @SuppressWarnings("DoNotCallSuggester")
  public final void trap(int kind, int detail) {
    throw fault(kind, detail);
  }

  /** Leaves a tail call for {@link #finishTailCalls} to make, once the caller has returned. */
  public final void deferTailCall(int address, int a0, int a1, int a2, int a3) {
    deferred = function(address);
    deferredA0 = a0;
    deferredA1 = a1;
    deferredA2 = a2;
    deferredA3 = a3;
  }

  /** Returns the result of the last call in a chain of tail calls, given that of the first. */
  public final int finishTailCalls(int result, int outerSp) {
    int last = deferred == null ? result : runDeferred(outerSp);
    tailSp = outerSp;
    return last;
  }

  private int runDeferred(int outerSp) {
    int sp = tailSp;
    int result;
    try {
      do {
        Function next = deferred;
        deferred = null;
        tailSp = sp;
        result = next.call(this, sp, deferredA0, deferredA1, deferredA2, deferredA3);
      } while (deferred != null);
    } catch (Jump jump) {
      save(sp);
      save(outerSp);
      saveFrame(Frames.TAIL_CALLS);
      throw jump;
    }
    return result;
  }

  /** A jump to the start of a function, with a {@code link} to return to, starts a new stack. */
  public final void longJump(int target, int sp, int fromSp, int link) {
    jumpTarget = target;
    jumpSp = sp;
    tailSp = 0;
    Function function = link == target || link == 0 ? null : space.program.function(target);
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
  public final void jumpFurther() {
    throw Jump.INSTANCE;
  }

  /** Holds a value for {@link #kept} to hand to another method. */
  public final void keep(int index, long value) {
    if (index >= kept.length) {
      kept = Arrays.copyOf(kept, 2 * index + 1);
    }
    kept[index] = value;
  }

  public final long kept(int index) {
    return index < kept.length ? kept[index] : 0;
  }

  /** Does one of {@link Fenv}'s operations in the current mode, and sets the flags. */
  public final double operateExactly(int operation, double x, double y) {
    return Fenv.operate(this, operation, x, y);
  }

  /** The same, but quick and without flags while the mode is to nearest. */
  public final double operateInMode(int operation, double x, double y) {
    return (fcsr & Fenv.MODE_BITS) == 0
        ? Fenv.nearest(operation, x, y)
        : operateExactly(operation, x, y);
  }

  /** Rounds to a whole number in the current mode. */
  public final double round(double x) {
    return Fpu.round(x, fcsr);
  }
}
