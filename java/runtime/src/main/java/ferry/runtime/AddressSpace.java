package ferry.runtime;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Decides what lies where in a guest's memory. A page is cleared when it comes into use.
 *
 * <pre>
 * | image | red zone | stack | brk ->      | mappings -> ...
 * base               stackLimit
 *                            stackTop
 * </pre>
 */
final class AddressSpace {
  static final int PAGE = 4096;

  /** Leaf functions don't check the stack limit, so they may use this much below it. */
  private static final int RED_ZONE = 64 << 10;

  /** A thread's descriptor and local storage lie at the top of its stack. */
  static final int CLEARED_STACK_PAGES = 256;

  final Program program;
  final Memory memory;
  final int stackLimit;
  final int stackTop;

  /** The pages above the stack that brk or a mapping holds. */
  private final BitSet used = new BitSet();

  /** The pages that hold a copy of a file. */
  private final BitSet filled = new BitSet();

  /** The pages that can't be written, which matters only as the guard below a thread's stack. */
  private final BitSet guards = new BitSet();

  /** The free pages that may not hold zeros. */
  private final BitSet dirty = new BitSet();

  /**
   * The pages of the stacks that glibc maps for its threads, which it needs only in part as zeros.
   */
  private final BitSet stacks = new BitSet();

  /** Null until it has a shared mapping. */
  SharedMappings shared;

  private int brk;

  /** The page where mappings start, or 0 before the first one. */
  private int firstMappedPage;

  /** Loads a program. {@code spares} may have a dead process's memory to use again, or be null. */
  AddressSpace(Program program, int stackSize, int maxSize, Kernel spares) {
    this.program = program;
    stackLimit = (int) roundUp(program.imageEnd) + RED_ZONE;
    stackTop = stackLimit + (int) roundUp(stackSize);
    brk = stackTop;
    if (stackTop - program.base > maxSize) {
      throw new IllegalArgumentException(
          "the program and its stack need "
              + (stackTop - program.base)
              + " bytes, and the memory limit is "
              + maxSize);
    }
    // Enough heap that a small program never pays for a copy.
    int size = Math.min(stackTop + (int) roundUp(stackSize / 8) - program.base, maxSize);
    byte[] bytes = spares == null ? null : spares.takeSpare(size);
    if (bytes != null) {
      Arrays.fill(bytes, 0, stackLimit - program.base, (byte) 0);
      dirty.set(0, page((long) program.base + bytes.length + PAGE - 1));
    }
    memory =
        new Memory(
            program.base,
            bytes != null ? bytes : program.zeros(size, maxSize),
            maxSize,
            program.isBigEndian());
    program.load(memory);
  }

  private AddressSpace(AddressSpace parent, Memory memory) {
    this.memory = memory;
    program = parent.program;
    stackLimit = parent.stackLimit;
    stackTop = parent.stackTop;
    brk = parent.brk;
    firstMappedPage = parent.firstMappedPage;
    used.or(parent.used);
    filled.or(parent.filled);
    guards.or(parent.guards);
    stacks.or(parent.stacks);
    shared = parent.shared == null ? null : parent.shared.copyFor(memory);
  }

  /**
   * Copies what is in use for a fork, but for the part of the main stack that lies below {@code
   * sp}.
   */
  AddressSpace copy(Kernel spares, int sp) {
    int size =
        Math.min(
            memory.bytes().length,
            stackTop - program.base + PAGE * used.length() + stackSize() / 8);
    byte[] spare = spares.takeSpare(size);
    Memory target = memory.sibling(spare != null ? spare : new byte[size]);
    AddressSpace child = new AddressSpace(this, target);
    copyRange(target, program.base, stackLimit);
    copyRange(target, sp > stackLimit && sp <= stackTop ? sp : stackLimit, stackTop);
    for (int start = used.nextSetBit(0);
        start >= 0;
        start = used.nextSetBit(used.nextClearBit(start))) {
      copyRange(target, stackTop + start * PAGE, stackTop + used.nextClearBit(start) * PAGE);
    }
    if (spare != null) {
      child.dirty.set(0, page(target.end() + PAGE - 1L));
      child.dirty.andNot(used);
    }
    return child;
  }

  private void copyRange(Memory target, int start, int end) {
    target.putBytes(start, memory.bytes(), start - program.base, end - start);
  }

  /** Returns the state for a new thread that runs here. */
  Cpu attach(Task task) {
    Cpu cpu = new Cpu(task, this);
    cpu.shares = shared != null;
    memory.attach(cpu);
    return cpu;
  }

  void detach(Cpu cpu) {
    if (memory.detach(cpu)) {
      if (shared != null) {
        shared.remove(0, Integer.MAX_VALUE);
      }
      cpu.task.kernel.keepSpare(memory.bytes());
    }
  }

  /** Leaves its memory to the program's next instance. Nothing may use it afterwards. */
  void recycle() {
    program.keep(memory.bytes());
  }

  /** From now on, its threads' atomic operations and barriers are real. */
  void share() {
    for (Cpu cpu : memory.cpus()) {
      cpu.shares = true;
    }
  }

  /** Brings its shared mappings into step with what they show. */
  void synchronize() {
    if (shared != null) {
      shared.synchronize();
    }
  }

  /** The words are taken as little-endian. */
  boolean compareAndSet(int address, int expected, int value) {
    if (shared != null && shared.word(address) != null) {
      return shared.compareAndSet(address, expected, value);
    }
    return Atomics.compareAndSet(memory.bytes(), address - program.base, expected, value);
  }

  void markGuard(int address, long size, boolean isGuard) {
    if (isMapped(address, size)) {
      guards.set(page(address), page(address + size), isGuard);
    }
  }

  /** The lowest address that a stack can reach without meeting a guard or unmapped memory. */
  int stackLimitFor(int sp) {
    if (sp <= stackTop) {
      return sp > stackLimit ? stackLimit : 0;
    }
    int top = page(sp - 1);
    return stackTop + PAGE * (Math.max(guards.previousSetBit(top), used.previousClearBit(top)) + 1);
  }

  /** Rounds an unsigned size or address up to whole pages. */
  static long roundUp(int size) {
    return (Integer.toUnsignedLong(size) + PAGE - 1) & -PAGE;
  }

  int stackSize() {
    return stackTop - stackLimit;
  }

  /** Moves the break if it can, and returns where the break is. */
  int brk(int wanted) {
    if (wanted < stackTop) {
      return brk;
    }
    int end = (int) roundUp(brk);
    long size = roundUp(wanted) - end;
    if (size < 0) {
      unmap((int) (end + size), -size);
    } else if (!mapIfFree(end, size)) {
      return brk;
    }
    brk = wanted;
    return brk;
  }

  /** Maps whole pages at the lowest address with room, and returns it; 0 if there is none. */
  int map(long size) {
    return map(size, Integer.MAX_VALUE);
  }

  /** The same, but only so many pages at the top need be zeros. */
  int map(long size, int clearedPages) {
    if (firstMappedPage == 0) {
      // The break can't pass a mapping, so leave it some room.
      firstMappedPage = page(roundUp(brk) + roundUp(stackSize() / 2));
    }
    int start = used.nextClearBit(firstMappedPage);
    for (int next = used.nextSetBit(start);
        next >= 0 && next - start < size / PAGE;
        next = used.nextSetBit(start)) {
      start = used.nextClearBit(next);
    }
    long address = stackTop + (long) start * PAGE;
    if (address + size > memory.limit() || !memory.growTo(address + size)) {
      return 0;
    }
    int end = page(address + size);
    stacks.set(start, end, clearedPages == CLEARED_STACK_PAGES);
    take(start, Math.max(start, end - clearedPages), end);
    return (int) address;
  }

  /** Maps whole pages at an address, unless one of them is in use or memory runs out. */
  boolean mapIfFree(int address, long size) {
    if (!isFree(address, size) || !memory.growTo(address + size)) {
      return false;
    }
    take(page(address), page(address), page(address + size));
    return true;
  }

  private void take(int start, int clearFrom, int end) {
    for (int at = dirty.nextSetBit(clearFrom); at >= 0 && at < end; ) {
      int stop = Math.min(dirty.nextClearBit(at), end);
      memory.fill(stackTop + at * PAGE, (stop - at) * PAGE, 0);
      at = dirty.nextSetBit(stop);
    }
    dirty.clear(start, end);
    used.set(start, end);
  }

  /** Makes a mapped range read as zeros, unless it holds a file or a thread's stack. */
  void discard(int address, long size) {
    if (!isFilled(address, size) && !stacks.get(page(address))) {
      memory.fill(address, (int) size, 0);
    }
  }

  /** Frees those pages of a range that are in use. The image and the stack always stay. */
  void unmap(int address, long size) {
    if (shared != null) {
      shared.remove(address, address + size);
    }
    int end = page(Math.max(address + size, stackTop));
    int start = used.nextSetBit(page(Math.max(address, stackTop)));
    while (start >= 0 && start < end) {
      int stop = Math.min(used.nextClearBit(start), end);
      dirty.set(start, stop);
      stacks.clear(start, stop);
      used.clear(start, stop);
      filled.clear(start, stop);
      guards.clear(start, stop);
      start = used.nextSetBit(stop);
    }
  }

  boolean isFree(int address, long size) {
    if (address < stackTop) {
      return false;
    }
    int next = used.nextSetBit(page(address));
    return next < 0 || next >= page(address + size);
  }

  boolean isMapped(int address, long size) {
    return address >= stackTop && used.nextClearBit(page(address)) >= page(address + size);
  }

  void markFilled(int address, long size) {
    filled.set(page(address), page(address + size));
  }

  /** Whether any page of a mapped range holds a copy of a file. */
  boolean isFilled(int address, long size) {
    int next = filled.nextSetBit(page(address));
    return next >= 0 && next < page(address + size);
  }

  private int page(long address) {
    return (int) ((address - stackTop) / PAGE);
  }
}
