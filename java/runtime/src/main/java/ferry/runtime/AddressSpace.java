package ferry.runtime;

import java.util.BitSet;

/**
 * Decides what lies where in a guest's memory. Pages that are not in use hold zeros.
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

  final Memory memory;
  final int stackLimit;
  final int stackTop;

  /** The pages above the stack that brk or a mapping holds. */
  private final BitSet used = new BitSet();

  /** The pages that hold a copy of a file. */
  private final BitSet filled = new BitSet();

  private int brk;

  /** The page where mappings start, or 0 before the first one. */
  private int firstMappedPage;

  AddressSpace(Program program, int stackSize, int maxSize) {
    stackLimit = (int) roundUp(program.imageEnd) + RED_ZONE;
    stackTop = stackLimit + (int) roundUp(stackSize);
    brk = stackTop;
    if (stackTop - program.base > maxSize) {
      throw new IllegalArgumentException("the memory limit is less than the program and its stack");
    }
    // Enough heap that a small program never pays for a copy.
    int end = stackTop + (int) roundUp(stackSize / 8);
    memory = new Memory(program.base, end, maxSize, (program.flags & Program.BIG_ENDIAN) != 0);
    program.load(memory);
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
    return address < memory.limit() && mapIfFree((int) address, size) ? (int) address : 0;
  }

  /** Maps whole pages at an address, unless one of them is in use or memory runs out. */
  boolean mapIfFree(int address, long size) {
    if (!isFree(address, size) || !memory.growTo(address + size)) {
      return false;
    }
    used.set(page(address), page(address + size));
    return true;
  }

  /** Frees those pages of a range that are in use. The image and the stack always stay. */
  void unmap(int address, long size) {
    int end = page(Math.max(address + size, stackTop));
    int start = used.nextSetBit(page(Math.max(address, stackTop)));
    while (start >= 0 && start < end) {
      int stop = Math.min(used.nextClearBit(start), end);
      memory.fill(stackTop + start * PAGE, (stop - start) * PAGE, 0);
      used.clear(start, stop);
      filled.clear(start, stop);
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
