package ferry.runtime;

import java.util.Arrays;

/** Functions of the C library that the JVM's own array routines do better. */
public final class Intrinsics {
  private Intrinsics() {}

  /** Stands in for a library's main. */
  @SuppressWarnings("DoNotCallSuggester")
  public static int ready(Cpu cpu) {
    throw Termination.READY;
  }

  public static int memcpy(Cpu cpu, int to, int from, int size) {
    if (size != 0) {
      System.arraycopy(cpu.memory, from - cpu.base, cpu.memory, to - cpu.base, size);
    }
    return to;
  }

  public static int memmove(Cpu cpu, int to, int from, int size) {
    return memcpy(cpu, to, from, size);
  }

  public static int memset(Cpu cpu, int to, int value, int size) {
    if (size != 0) {
      int start = to - cpu.base;
      Arrays.fill(cpu.memory, start, end(start, size), (byte) value);
    }
    return to;
  }

  public static int memcmp(Cpu cpu, int left, int right, int size) {
    byte[] memory = cpu.memory;
    int a = left - cpu.base;
    int b = right - cpu.base;
    if (size == 0) {
      return 0;
    }
    int at = Arrays.mismatch(memory, a, end(a, size), memory, b, end(b, size));
    return at < 0 ? 0 : (memory[a + at] & 0xff) - (memory[b + at] & 0xff);
  }

  public static int strlen(Cpu cpu, int text) {
    byte[] memory = cpu.memory;
    int start = text - cpu.base;
    int end = start;
    while (memory[end] != 0) {
      end++;
    }
    return end - start;
  }

  public static int strcmp(Cpu cpu, int left, int right) {
    byte[] memory = cpu.memory;
    int a = left - cpu.base;
    int b = right - cpu.base;
    while (memory[a] == memory[b] && memory[a] != 0) {
      a++;
      b++;
    }
    return (memory[a] & 0xff) - (memory[b] & 0xff);
  }

  /** The end of a range, which is out of bounds, not backward, if the size is absurd. */
  private static int end(int start, int size) {
    return (int) Math.min(start + Integer.toUnsignedLong(size), Integer.MAX_VALUE);
  }
}
