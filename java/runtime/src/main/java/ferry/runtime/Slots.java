package ferry.runtime;

/** Holds the values of a function whose methods take turns, for the length of one call. */
public final class Slots {
  private Slots() {}

  public static Object make(int count) {
    return new long[count];
  }

  public static int getInt(Object slots, int index) {
    return (int) ((long[]) slots)[index];
  }

  public static long getLong(Object slots, int index) {
    return ((long[]) slots)[index];
  }

  public static float getFloat(Object slots, int index) {
    return Float.intBitsToFloat(getInt(slots, index));
  }

  public static double getDouble(Object slots, int index) {
    return Double.longBitsToDouble(getLong(slots, index));
  }

  public static void setInt(Object slots, int index, int value) {
    ((long[]) slots)[index] = value;
  }

  public static void setLong(Object slots, int index, long value) {
    ((long[]) slots)[index] = value;
  }

  public static void setFloat(Object slots, int index, float value) {
    setInt(slots, index, Float.floatToRawIntBits(value));
  }

  public static void setDouble(Object slots, int index, double value) {
    setLong(slots, index, Double.doubleToRawLongBits(value));
  }
}
