package ferry.runtime;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The checks and conversions that generated code makes of its arguments. */
public final class Values {
  private Values() {}

  /** For an unsigned type of C's. A negative number that fits is taken for its bits, as -1 is. */
  public static int narrow(long value, int bits) {
    checkFits(value, bits);
    return (int) (value & ((1L << bits) - 1));
  }

  static void checkFits(long value, int bits) {
    if (value >> bits > 0 || value >> (bits - 1) < -1) {
      throw new IllegalArgumentException(value + " doesn't fit in " + bits + " bits");
    }
  }

  /** For a parameter whose type tells its size. */
  public static void checkSize(Object array, int bytes) {
    if (array != null && ArrayCopies.size(array) < bytes) {
      throw new IllegalArgumentException(
          "an array has " + ArrayCopies.size(array) + " bytes, and needs " + bytes);
    }
  }

  /** How many C elements a buffer has, when each is so many Java ones; with 0, how many bytes. */
  public static int length(Object buffer, int parts) {
    if (buffer == null) {
      return 0;
    } else if (buffer instanceof String text) {
      return Call.utf8(text).length;
    } else if (buffer instanceof Pointer || buffer instanceof Handle) {
      return Handle.pointerOf(buffer).knownSize();
    } else if (parts == 0 || buffer instanceof ByteBuffer) {
      return Math.toIntExact(ArrayCopies.size(buffer) / Math.max(parts, 1));
    }
    return Array.getLength(buffer) / parts;
  }

  /** For a length that C reads through a pointer, and then sets. */
  public static void checkLength(Object holder, int room) {
    long length = holder == null ? 0 : Array.getLong(holder, 0);
    if (length < 0 || length > room) {
      throw new IndexOutOfBoundsException(
          "the length is " + length + ", but its buffer holds " + room);
    }
  }

  /** Notes that C has freed what a pointer or handle points to. */
  public static void forget(Object freed) {
    if (freed != null) {
      Handle.pointerOf(freed).forget();
    }
  }

  /** A string constant, from a character for each byte of its UTF-8. */
  public static String decode(String bytes) {
    return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }
}
