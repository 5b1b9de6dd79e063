import java.util.Arrays;

/** The state that the random programs work on, and their driver. Usage: FIRST END */
public abstract class RandomBase {
  interface Marked {}

  static class Thrown extends RuntimeException {}

  static class Box {
    int intField;
    long longField;
    float floatField;
    double doubleField;
    Box next;

    Box(int number) {
      doubleField = longField = intField = number;
    }

    int weigh(int number) {
      return intField + number;
    }
  }

  static class Odd extends Box implements Marked {
    Odd(int number) {
      super(number | 1);
    }

    @Override
    int weigh(int number) {
      if (number % 7 == 3) {
        throw new Thrown();
      }
      return intField++ ^ number;
    }
  }

  static final class Even extends Box {
    Even(int number) {
      super(number * 2);
    }

    @Override
    int weigh(int number) {
      return 1000 / number;
    }
  }

  static int intStatic;
  static volatile long longStatic;
  static float floatStatic;
  static double doubleStatic;

  final int[] ints = {3, -1, 4, 1, -5, 9, 2, 6, 5};
  final byte[] bytes = new byte[16];
  final char[] chars = new char[12];
  final short[] shorts = new short[16];
  final long[] longs = new long[16];
  final float[] floats = new float[16];
  final double[] doubles = new double[10];
  final Box kept = new Odd(5);
  Box[] boxes = {kept, new Box(1), new Even(2), kept, kept, kept, kept, kept};
  int round;
  long sum;

  abstract long m2(int int0, long long0, float float0, double double0, Box box0);

  static long mix(long number) {
    return number * 0x9e3779b97f4a7c15L >>> 3;
  }

  static long mix(double number) {
    return mix(Double.doubleToLongBits(number));
  }

  void note(RuntimeException e) {
    sum = sum * 31 + e.getClass().getName().length();
  }

  long run() {
    longStatic = intStatic = 0;
    doubleStatic = floatStatic = 0;
    for (; round < 60; round++) {
      boxes = round == 50 ? new Odd[8] : boxes;
      try {
        long result =
            m2(
                round * 37 - 500,
                mix(round),
                round / 3f,
                9.5 - round,
                round < 40 ? kept : boxes[round & 7]);
        sum = sum * 31 + result;
      } catch (RuntimeException e) {
        note(e);
      }
    }
    Object[] state = {
      ints,
      bytes,
      chars,
      shorts,
      longs,
      floats,
      doubles,
      intStatic,
      longStatic,
      floatStatic,
      doubleStatic,
      kept.longField
    };
    return sum + Arrays.deepHashCode(state);
  }

  public static void main(String[] args) throws Exception {
    for (int seed = Integer.parseInt(args[0]); seed < Integer.parseInt(args[1]); seed++) {
      RandomBase program =
          (RandomBase) Class.forName("Program" + seed).getDeclaredConstructor().newInstance();
      System.out.print(seed);
      System.out.print(' ');
      System.out.println(program.run());
    }
  }
}
