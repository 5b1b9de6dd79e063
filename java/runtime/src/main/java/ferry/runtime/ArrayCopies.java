package ferry.runtime;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Copies Java's arrays of numbers, and what remains of a ByteBuffer, to and from guest memory. */
final class ArrayCopies {
  private ArrayCopies() {}

  static long size(Object array) {
    if (array instanceof byte[] bytes) {
      return bytes.length;
    } else if (array instanceof ByteBuffer buffer) {
      return buffer.remaining();
    } else if (array instanceof boolean[] || array instanceof short[]) {
      return (array instanceof short[] ? 2L : 1L) * Array.getLength(array);
    } else if (array instanceof int[] || array instanceof float[]) {
      return 4L * Array.getLength(array);
    } else if (array instanceof long[] || array instanceof double[]) {
      return 8L * Array.getLength(array);
    }
    throw new IllegalArgumentException("C has nothing like a " + array.getClass().getSimpleName());
  }

  /** Whether two arrays or buffers are known to have bytes in common. */
  static boolean overlap(Object first, Object second) {
    ByteBuffer a = onHeap(first);
    ByteBuffer b = onHeap(second);
    return a != null
        && b != null
        && a.array() == b.array()
        && a.arrayOffset() + a.position() < b.arrayOffset() + b.limit()
        && b.arrayOffset() + b.position() < a.arrayOffset() + a.limit();
  }

  private static ByteBuffer onHeap(Object array) {
    if (array instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return array instanceof ByteBuffer buffer && buffer.hasArray() ? buffer : null;
  }

  static void move(Memory memory, int address, Object array, boolean inward) {
    if (array instanceof byte[] bytes && inward) {
      memory.putBytes(address, bytes, 0, bytes.length);
    } else if (array instanceof byte[] bytes) {
      memory.getBytes(address, bytes, 0, bytes.length);
    } else if (array instanceof boolean[] flags) {
      for (int i = 0; i < flags.length; i++) {
        if (inward) {
          memory.putByte(address + i, flags[i] ? 1 : 0);
        } else {
          flags[i] = memory.getByte(address + i) != 0;
        }
      }
    } else {
      move(memory.view(address, (int) size(array)), array, inward);
    }
  }

  private static Object move(ByteBuffer view, Object array, boolean inward) {
    if (array instanceof ByteBuffer buffer) {
      return inward ? view.put(buffer.duplicate()) : buffer.duplicate().put(view);
    } else if (array instanceof short[] numbers) {
      return inward ? view.asShortBuffer().put(numbers) : view.asShortBuffer().get(numbers);
    } else if (array instanceof int[] numbers) {
      return inward ? view.asIntBuffer().put(numbers) : view.asIntBuffer().get(numbers);
    } else if (array instanceof long[] numbers) {
      return inward ? view.asLongBuffer().put(numbers) : view.asLongBuffer().get(numbers);
    } else if (array instanceof float[] numbers) {
      return inward ? view.asFloatBuffer().put(numbers) : view.asFloatBuffer().get(numbers);
    }
    return inward
        ? view.asDoubleBuffer().put((double[]) array)
        : view.asDoubleBuffer().get((double[]) array);
  }
}
