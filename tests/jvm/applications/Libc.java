import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.Random;

/** Calls the C library through JNA, with a callback and variable arguments. */
public class Libc {
  public interface Order extends Callback {
    int invoke(Pointer a, Pointer b);
  }

  public interface C extends Library {
    void qsort(int[] items, long count, long size, Order order);

    int snprintf(byte[] buffer, long size, String format, Object... args);

    double atof(String text);
  }

  public static void main(String[] args) {
    C c = Native.load("c", C.class);
    int[] numbers = new Random(1).ints(2000, 0, 10000).toArray();
    c.qsort(numbers, numbers.length, 4, (a, b) -> a.getInt(0) - b.getInt(0));
    byte[] buffer = new byte[64];
    c.snprintf(buffer, buffer.length, "%d %s %.3f", Arrays.hashCode(numbers), "x", c.atof("2.5"));
    System.out.println(Native.toString(buffer));
  }
}
