import java.util.Random;

/** Every operation on edge values and random ones, with operands in slots and as constants. */
public class Arithmetic {
  static long sum;

  static void note(long value) {
    sum = sum * 1000003 + value;
  }

  static void note(double value) {
    note(Double.doubleToLongBits(value));
  }

  static void note(boolean... values) {
    for (boolean value : values) {
      note(value ? 1 : 2);
    }
  }

  static void ints(int a, int b) {
    for (int x :
        new int[] {
          a + b,
          a - b,
          a * b,
          a & b,
          a | b,
          a ^ b,
          a << b,
          a >> b,
          a >>> b,
          -a,
          (byte) a,
          (char) a,
          (short) a,
          a + 7,
          a - 7,
          a * -3,
          a / 7,
          a / -1,
          a % 7,
          a % -1,
          a & 0xf0,
          a | 9,
          a ^ -1,
          a << 33,
          a >> 35,
          a >>> -1,
          7 - a,
          b == 0 ? 0 : a / b,
          b == 0 ? 0 : a % b
        }) {
      note(x);
    }
    note(a < b, a <= b, a > b, a >= b, a == b, a != b, a < 5, a >= -1, a > 0, 3 <= a);
    note((float) a);
    note(a++ + a * (a = b) + (b += a) + b--);
    switch (a) {
      case -1 -> note(1);
      case 0 -> note(2);
      case 1 -> note(3);
      default -> note(4);
    }
    switch (b) {
      case Integer.MIN_VALUE -> note(1);
      case 31 -> note(2);
      case Integer.MAX_VALUE -> note(3);
      default -> note(4);
    }
  }

  static void longs(long a, long b) {
    for (long x :
        new long[] {
          a + b,
          a - b,
          a * b,
          a & b,
          a | b,
          a ^ b,
          a << b,
          a >> b,
          a >>> b,
          -a,
          (int) a,
          a + (1L << 40),
          a * -3,
          a / 7,
          a / -1,
          a % -1,
          a % (1L << 32),
          a / (1L << 32),
          a << 65,
          a >> 33,
          a >>> 1,
          b == 0 ? 0 : a / b,
          b == 0 ? 0 : a % b
        }) {
      note(x);
    }
    note(a < b, a <= b, a > b, a >= b, a == b, a != b, a < 5, a == 0);
    note((float) a);
    note((double) a);
    long[] box = {a};
    note(box[0]++ + (box[0] += b) + (a = b) + a);
  }

  static void doubles(double a, double b) {
    float x = (float) a;
    float y = (float) b;
    for (double d :
        new double[] {
          a + b, a - b, a * b, a / b, a % b, -a, x + y, x - y, x * y, x / y, x % y, -x, Math.sqrt(a)
        }) {
      note(d);
    }
    for (long n : new long[] {(int) a, (long) a, (int) x, (long) x}) {
      note(n);
    }
    note(a < b, a <= b, a > b, a >= b, a == b, x < y, x <= y, x > y, x >= y, x != y);
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    long[] whole = {
      0,
      1,
      -1,
      31,
      32,
      64,
      Integer.MIN_VALUE,
      Integer.MAX_VALUE,
      Long.MIN_VALUE,
      Long.MAX_VALUE,
      random.nextLong(),
      random.nextLong()
    };
    double[] real = {
      0.0,
      -0.0,
      1.5,
      -2.5,
      0x1p31,
      -0x1p31,
      0x1p63,
      1e300,
      Double.MIN_VALUE,
      Double.NaN,
      Double.NEGATIVE_INFINITY,
      random.nextGaussian()
    };
    for (int i = 0; i < whole.length; i++) {
      for (int j = 0; j < whole.length; j++) {
        ints((int) whole[i], (int) whole[j]);
        longs(whole[i], whole[j]);
        doubles(real[i], real[j]);
      }
      System.out.println(sum);
    }
  }
}
