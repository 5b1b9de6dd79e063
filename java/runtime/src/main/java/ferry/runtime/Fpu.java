package ferry.runtime;

/** Where MIPS's floating point differs from Java's. */
public final class Fpu {
  private Fpu() {}

  /** Returns x, or for any NaN the one with the given bits. */
  public static double quiet(double x, long nan) {
    return Double.isNaN(x) ? Double.longBitsToDouble(nan) : x;
  }

  public static float quiet(float x, int nan) {
    return Float.isNaN(x) ? Float.intBitsToFloat(nan) : x;
  }

  /** Truncates. A NaN, and anything out of range on either side, gives the greatest int. */
  public static int toInt(double x) {
    return x > Integer.MIN_VALUE - 1.0 ? (int) x : Integer.MAX_VALUE;
  }

  public static long toLong(double x) {
    return x >= -0x1p63 ? (long) x : Long.MAX_VALUE;
  }

  public static double truncate(double x) {
    return x < 0 ? Math.ceil(x) : Math.floor(x);
  }

  /** Rounds to a whole number in the mode that the control register's low bits give. */
  static double round(double x, int fcsr) {
    return switch (fcsr & 3) {
      case 0 -> Math.rint(x);
      case 1 -> truncate(x);
      case 2 -> Math.ceil(x);
      default -> Math.floor(x);
    };
  }
}
