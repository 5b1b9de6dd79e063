package ferry.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Translated code's wide accesses to little-endian memory, at any alignment.
 *
 * <p>The unused locals are deliberate. They cost no instruction, but C1 doesn't inline a method
 * with so large a frame. C2 goes by the size of the code, and does.
 */
@SuppressWarnings("UnusedVariable")
public final class LittleEndian {
  public static final VarHandle SHORTS = view(short[].class);
  public static final VarHandle INTS = view(int[].class);
  public static final VarHandle LONGS = view(long[].class);

  private LittleEndian() {}

  private static VarHandle view(Class<?> type) {
    return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.LITTLE_ENDIAN);
  }

  public static short getShort(byte[] memory, int index) {
    long pad0, pad1, pad2, pad3, pad4;
    return (short) SHORTS.get(memory, index);
  }

  public static void setShort(byte[] memory, int index, short value) {
    long pad0, pad1, pad2, pad3, pad4;
    SHORTS.set(memory, index, value);
  }

  public static int getInt(byte[] memory, int index) {
    long pad0, pad1, pad2, pad3, pad4;
    return (int) INTS.get(memory, index);
  }

  public static void setInt(byte[] memory, int index, int value) {
    long pad0, pad1, pad2, pad3, pad4;
    INTS.set(memory, index, value);
  }

  public static long getLong(byte[] memory, int index) {
    long pad0, pad1, pad2, pad3, pad4;
    return (long) LONGS.get(memory, index);
  }

  public static void setLong(byte[] memory, int index, long value) {
    long pad0, pad1, pad2, pad3, pad4;
    LONGS.set(memory, index, value);
  }
}
