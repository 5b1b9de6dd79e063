package ferry.runtime;

import java.math.BigDecimal;

/**
 * Arithmetic with IEEE 754's rounding modes and exception flags, which Java lacks. Each operation
 * takes Java's result, rounded to nearest, and finds on which side of it the exact one lies.
 */
final class Fenv {
  static final int ADD = 0;
  static final int SUBTRACT = 1;
  static final int MULTIPLY = 2;
  static final int DIVIDE = 3;
  static final int ROOT = 4;

  /** Gives x, for a conversion to single precision. */
  static final int COPY = 5;

  /** These only set flags: for x rounded to the integer y, and for an ordered comparison. */
  static final int TO_INT = 6;

  static final int TO_LONG = 7;
  static final int COMPARE = 8;

  /** Added to an operation whose result is single. */
  static final int SINGLE = 16;

  // The control register's rounding modes and flags.
  static final int MODE_BITS = 3;
  private static final int TOWARD_ZERO = 1;
  private static final int UPWARD = 2;
  private static final int DOWNWARD = 3;
  private static final int INEXACT = 4;
  private static final int UNDERFLOW = 8;
  private static final int OVERFLOW = 16;
  private static final int BY_ZERO = 32;
  private static final int INVALID = 64;

  /** Below this, an operation's error may be too small for a double. */
  private static final double TINY = 0x1p-900;

  private Fenv() {}

  static double nearest(int operation, double x, double y) {
    return switch (operation & ~SINGLE) {
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case ROOT -> Math.sqrt(x);
      default -> x;
    };
  }

  static double operate(Cpu cpu, int operation, double x, double y) {
    int kind = operation & ~SINGLE;
    if (kind >= TO_INT) {
      cpu.fcsr |= flagsOfTest(kind, x, y);
      return x;
    }
    if (kind == SUBTRACT) {
      return operate(cpu, operation - SUBTRACT + ADD, x, -y);
    }
    double wide = nearest(kind, x, y);
    if (Double.isNaN(wide) || !Double.isFinite(x) || !Double.isFinite(y)) {
      cpu.fcsr |= Double.isNaN(wide) && !Double.isNaN(x) && !Double.isNaN(y) ? INVALID : 0;
      return wide;
    }
    if (kind == DIVIDE && y == 0) {
      cpu.fcsr |= BY_ZERO;
      return wide;
    }
    if (kind == ADD && wide == 0 && (cpu.fcsr & MODE_BITS) == DOWNWARD) {
      return -(-x - y);
    }
    double result = operation >= SINGLE ? (float) wide : wide;
    double error =
        Double.isInfinite(result)
            ? -result
            : result != wide ? wide - result : error(kind, x, y, wide);
    return error == 0 ? result : roundInexact(cpu, operation >= SINGLE, result, error, wide);
  }

  private static int flagsOfTest(int kind, double x, double y) {
    if (kind == COMPARE) {
      return Double.isNaN(x) || Double.isNaN(y) ? INVALID : 0;
    }
    double limit = kind == TO_INT ? 0x1p31 : 0x1p63;
    return y >= -limit && y < limit ? (x == y ? 0 : INEXACT) : INVALID;
  }

  /** Something with the sign of the exact result less the rounded one. */
  private static double error(int kind, double x, double y, double rounded) {
    return switch (kind) {
      case ADD -> Math.abs(x) >= Math.abs(y) ? y - (rounded - x) : x - (rounded - y);
      case MULTIPLY -> productLess(x, y, rounded);
      case DIVIDE -> -productLess(rounded, y, x) * Math.signum(y);
      case ROOT -> -productLess(rounded, rounded, x);
      default -> 0;
    };
  }

  private static double productLess(double x, double y, double z) {
    if (Math.abs(z) >= TINY) {
      return Math.fma(x, y, -z);
    }
    return new BigDecimal(x).multiply(new BigDecimal(y)).compareTo(new BigDecimal(z));
  }

  private static double roundInexact(
      Cpu cpu, boolean single, double nearest, double error, double wide) {
    int mode = cpu.fcsr & MODE_BITS;
    boolean isAway = nearest != 0 && (nearest > 0) != (error > 0);
    boolean moves = mode == TOWARD_ZERO ? isAway : mode == (error > 0 ? UPWARD : DOWNWARD);
    double toward = error * Double.POSITIVE_INFINITY;
    double next =
        single ? Math.nextAfter((float) nearest, toward) : Math.nextAfter(nearest, toward);
    double result = moves ? next : nearest;
    boolean overflows =
        Double.isInfinite(result)
            || Math.abs(wide) >= (single ? 0x1p128 : Double.POSITIVE_INFINITY);
    boolean underflows = Math.abs(result) < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL);
    cpu.fcsr |= INEXACT | (overflows ? OVERFLOW : 0) | (underflows ? UNDERFLOW : 0);
    return result;
  }
}
