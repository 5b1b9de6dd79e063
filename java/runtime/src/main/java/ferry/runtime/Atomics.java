package ferry.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Atomic changes to words of a byte array, which are taken as little-endian.
 *
 * <p>From JDK 22 on, only single bytes of an array can be changed atomically. There a lock keeps
 * these operations apart, and a change to one byte, as of most lock words, is safe against plain
 * stores too.
 */
final class Atomics {
  private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
  private static final boolean HAS_WORDS = hasWords();
  private static final int LOCK_COUNT = 64;
  private static final int INTS_PER_CACHE_LINE = 16;
  private static final AtomicIntegerArray LOCKS =
      new AtomicIntegerArray(LOCK_COUNT * INTS_PER_CACHE_LINE);

  private Atomics() {}

  private static boolean hasWords() {
    try {
      return LittleEndian.INTS.compareAndSet(new byte[4], 0, 0, 1);
    } catch (UnsupportedOperationException | IllegalStateException e) {
      return false;
    }
  }

  static boolean compareAndSet(byte[] memory, int index, int expected, int value) {
    if (HAS_WORDS && index % 4 == 0) {
      return LittleEndian.INTS.compareAndSet(memory, index, expected, value);
    }
    int lock = lock(index);
    try {
      return LittleEndian.getInt(memory, index) == expected
          && change(memory, index, expected, value);
    } finally {
      LOCKS.setRelease(lock, 0);
    }
  }

  /** Writes no more bytes than it must, since a neighbour may be another thread's. */
  private static boolean change(byte[] memory, int index, int expected, int value) {
    int changed = expected ^ value;
    int shift = Integer.numberOfTrailingZeros(changed) & 24;
    if (changed >>> shift >>> 8 == 0) {
      return BYTES.compareAndSet(
          memory, index + shift / 8, (byte) (expected >> shift), (byte) (value >> shift));
    } else if ((changed & 0xffff) == 0 || changed >>> 16 == 0) {
      LittleEndian.setShort(memory, index + (shift & 16) / 8, (short) (value >> (shift & 16)));
    } else {
      LittleEndian.setInt(memory, index, value);
    }
    return true;
  }

  /** A store that no {@link #compareAndSet} can undo. */
  static void store(byte[] memory, int index, int value) {
    if (HAS_WORDS) {
      LittleEndian.setInt(memory, index, value);
      return;
    }
    int lock = lock(index);
    try {
      LittleEndian.setInt(memory, index, value);
    } finally {
      LOCKS.setRelease(lock, 0);
    }
  }

  private static int lock(int index) {
    int lock = (index >>> 2) % LOCK_COUNT * INTS_PER_CACHE_LINE;
    for (int tries = 1; !LOCKS.compareAndSet(lock, 0, 1); tries++) {
      pause(tries);
    }
    return lock;
  }

  @SuppressWarnings("ThreadPriorityCheck") // The holder may need this processor.
  static void pause(int tries) {
    if (tries % 128 == 0) {
      Thread.yield();
    } else {
      Thread.onSpinWait();
    }
  }
}
