import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Small classes that between them use most of the class file format. They are damaged, never run.
 */
final class Specimens {
  private Specimens() {}

  static final class Numbers {
    static final long BIG = 1L << 40;
    static final String TEXT = "é€\0";
    static final float HALF = 0.5f;
    long total;

    static double mix(int i, long j, float f, double d) {
      long k = ((j << i) ^ (j >>> 3)) % (i | 1);
      float g = -f * i + (float) d / (float) k;
      return g > d || k < j ? d - g : (double) (byte) i + (char) k + (short) g + 1e100;
    }

    long shuffle(long[] longs, int[] ints, int i) {
      long before = longs[i]++;
      ints[i] = ints[i + 1] += 70000;
      i += 1000;
      return before + (total += i);
    }

    static int choose(int key) {
      int result =
          switch (key) {
            case 1 -> 10;
            case 2 -> 300;
            case 4 -> -1;
            default -> 0;
          };
      return result
          + switch (key) {
            case -100 -> 1;
            case 5000 -> 2;
            default -> 3;
          };
    }
  }

  static final class Grids {
    static Object fill(
        boolean[] flags, byte[] bytes, char[] chars, short[] shorts, float[] floats) {
      double[][] grid = new double[2][3];
      for (int i = 0; i < flags.length; i++) {
        double cell = bytes[i] + chars[i] + shorts[i] + floats[i];
        grid[i][0] = flags[i] ? cell : grid[0][i];
      }
      Serializable either = flags[0] ? new int[1] : grid.clone();
      Object[] boxes = flags[1] ? new String[1][] : new Number[] {1, null};
      return either instanceof int[] ints && boxes[0] != null ? ints : boxes;
    }
  }

  static class Stream extends FilterInputStream {
    Stream(InputStream source, boolean wrap) {
      super(wrap ? new Stream(source == null ? null : source, false) : source);
    }

    int guarded(Stream other, FilterInputStream plain, Object lock) throws IOException {
      synchronized (lock) {
        try {
          in = other.in;
          return super.read() + plain.read();
        } catch (IllegalStateException | IOException e) {
          throw new IOException(e);
        } finally {
          other.close();
        }
      }
    }
  }

  final class Sequence extends AbstractList<String> implements Shape, Cloneable {
    @Override
    public String get(int index) {
      return Specimens.this.getClass().getName() + index;
    }

    @Override
    public int size() {
      return modCount + Shape.super.size();
    }

    Object copy(Sequence other, List<String> list, Object any) throws CloneNotSupportedException {
      other.removeRange(0, list.size());
      IntSupplier supplier = list::size;
      return supplier.getAsInt() > 0 ? other.clone() : any == list ? Shape.class : (Sequence) any;
    }
  }

  sealed interface Shape permits Sequence, Point {
    int SIDES = 4;

    default int size() {
      return twice(SIDES);
    }

    private static int twice(int value) {
      return 2 * value;
    }
  }

  record Point(int x, List<String> tags) implements Shape {}

  enum Colour {
    RED {
      @Override
      int shade() {
        return 1;
      }
    };

    abstract int shade();
  }

  @interface Note {
    String value() default "";
  }
}
