import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Numeric kernels in the manner of SciMark, and work on objects, collections and locks. */
final class Kernels {
  static Callable<Object> named(String name) {
    return switch (name) {
      case "fft" -> Kernels::fft;
      case "sor" -> Kernels::relaxation;
      case "sparse" -> Kernels::sparse;
      case "lu" -> Kernels::factorise;
      case "montecarlo" -> Kernels::monteCarlo;
      case "allocation" -> Kernels::allocation;
      case "collections" -> Kernels::collections;
      case "locks" -> Kernels::locks;
      default -> null;
    };
  }

  private static double[] numbers(int count, long seed) {
    double[] result = new double[count];
    for (int i = 0; i < count; i++) {
      seed = seed * 6364136223846793005L + 1442695040888963407L;
      result[i] = (seed >>> 11) * 0x1p-53;
    }
    return result;
  }

  private static double[][] matrix(int size) {
    double[][] rows = new double[size][];
    Arrays.setAll(rows, i -> numbers(size, i));
    return rows;
  }

  private static void transform(double[] data, int sign) {
    int n = data.length / 2;
    for (int i = 0; i < n; i++) {
      int j = Integer.reverse(i) >>> (Integer.numberOfLeadingZeros(n) + 1);
      for (int part = 0; i < j && part < 2; part++) {
        double kept = data[2 * i + part];
        data[2 * i + part] = data[2 * j + part];
        data[2 * j + part] = kept;
      }
    }
    for (int half = 1; half < n; half *= 2) {
      double stepRe = StrictMath.cos(Math.PI / half);
      double stepIm = sign * StrictMath.sin(Math.PI / half);
      double re = 1;
      double im = 0;
      for (int k = 0; k < half; k++) {
        for (int a = 2 * k; a < 2 * n; a += 4 * half) {
          int b = a + 2 * half;
          double x = re * data[b] - im * data[b + 1];
          double y = re * data[b + 1] + im * data[b];
          data[b] = data[a] - x;
          data[b + 1] = data[a + 1] - y;
          data[a] += x;
          data[a + 1] += y;
        }
        double next = re * stepRe - im * stepIm;
        im = re * stepIm + im * stepRe;
        re = next;
      }
    }
  }

  static Object fft() {
    double[] data = numbers(2048, 1);
    for (int round = 0; round < 300; round++) {
      transform(data, 1);
      transform(data, -1);
      for (int i = 0; i < data.length; i++) {
        data[i] /= 1024;
      }
    }
    return Arrays.hashCode(data);
  }

  static Object relaxation() {
    double[][] grid = matrix(100);
    for (int round = 0; round < 400; round++) {
      for (int i = 1; i < grid.length - 1; i++) {
        double[] row = grid[i];
        double[] above = grid[i - 1];
        double[] below = grid[i + 1];
        for (int j = 1; j < row.length - 1; j++) {
          row[j] = 0.3125 * (above[j] + below[j] + row[j - 1] + row[j + 1]) - 0.25 * row[j];
        }
      }
    }
    return Arrays.deepHashCode(grid);
  }

  static Object sparse() {
    int size = 1000;
    int[] starts = IntStream.rangeClosed(0, size).map(row -> row * 7).toArray();
    int[] columns = new Random(2).ints(starts[size], 0, size).toArray();
    double[] values = numbers(columns.length, 3);
    double[] x = numbers(size, 4);
    double[] y = new double[size];
    for (int round = 0; round < 1500; round++) {
      for (int row = 0; row < size; row++) {
        double sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++) {
          sum += x[columns[i]] * values[i];
        }
        y[row] += sum;
      }
    }
    return Arrays.hashCode(y);
  }

  static Object factorise() {
    int hash = 0;
    for (int round = 0; round < 30; round++) {
      double[][] a = matrix(100);
      for (int j = 0; j < a.length; j++) {
        int pivot = j;
        for (int i = j + 1; i < a.length; i++) {
          pivot = Math.abs(a[i][j]) > Math.abs(a[pivot][j]) ? i : pivot;
        }
        double[] top = a[pivot];
        a[pivot] = a[j];
        a[j] = top;
        for (int i = j + 1; i < a.length; i++) {
          double[] row = a[i];
          double factor = row[j] /= top[j];
          for (int k = j + 1; k < row.length; k++) {
            row[k] -= factor * top[k];
          }
        }
      }
      hash += Arrays.deepHashCode(a);
    }
    return hash;
  }

  static Object monteCarlo() {
    Random random = new Random(5);
    int inside = 0;
    for (int i = 0; i < 300_000; i++) {
      double x = random.nextDouble();
      double y = random.nextDouble();
      inside += x * x + y * y <= 1 ? 1 : 0;
    }
    return inside;
  }

  record Tree(Tree left, Tree right) {
    static Tree grow(int depth) {
      return depth == 0 ? new Tree(null, null) : new Tree(grow(depth - 1), grow(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  record Point(double x, double y) {
    Point plus(Point other) {
      return new Point(x + other.x, y + other.y);
    }
  }

  static Object allocation() {
    Tree kept = Tree.grow(15);
    long total = 0;
    for (int depth = 4; depth <= 12; depth += 4) {
      for (int i = 0; i < 1 << (17 - depth); i++) {
        total += Tree.grow(depth).size();
      }
    }
    for (int i = 0; i < 300_000; i++) {
      total += (long) new Point(i, 1).plus(new Point(2, i)).y();
    }
    return total + kept.size();
  }

  static Object collections() {
    Random random = new Random(6);
    Map<String, Integer> counts = new HashMap<>();
    List<Integer> numbers = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      int number = random.nextInt(5000);
      numbers.add(number);
      counts.merge("word" + number, 1, Integer::sum);
    }
    Collections.sort(numbers);
    Map<Integer, Long> groups =
        numbers.stream()
            .filter(number -> number % 3 != 0)
            .collect(Collectors.groupingBy(number -> number % 97, Collectors.counting()));
    return new TreeMap<>(counts).toString().hashCode() + groups.hashCode();
  }

  @SuppressWarnings("JdkObsolete")
  static Object locks() {
    Hashtable<Integer, Integer> table = new Hashtable<>();
    StringBuffer text = new StringBuffer();
    ReentrantLock lock = new ReentrantLock();
    ArrayDeque<Integer> queue = new ArrayDeque<>();
    long total = 0;
    for (int i = 0; i < 150_000; i++) {
      table.put(i & 127, i & 63);
      text.setLength(i % 50 == 0 ? 0 : text.length());
      text.append((char) ('a' + i % 26));
      lock.lock();
      try {
        queue.add(table.get(i & 127));
      } finally {
        lock.unlock();
      }
      synchronized (queue) {
        total += queue.remove() + text.length();
      }
    }
    return total;
  }
}
