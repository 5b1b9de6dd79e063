import java.util.Arrays;
import java.util.Random;

/** Prints how a class fares when it is cut short or has a byte changed. */
public class Damage extends ClassLoader {
  public static class Victim {
    private long total = 5;

    public int sum(int[] numbers, String name) {
      try {
        for (int number : numbers) {
          total += number * name.length();
        }
      } catch (RuntimeException e) {
        return -1;
      }
      return (int) total;
    }
  }

  static String fate(byte[] bytes) {
    try {
      new Damage().defineClass(null, bytes, 0, bytes.length).getDeclaredConstructors(); // links it
      return "linked";
    } catch (LinkageError | SecurityException e) {
      return e.getClass().getName();
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] whole = Damage.class.getResourceAsStream("Damage$Victim.class").readAllBytes();
    for (int size = 0; size < whole.length; size += 7) {
      System.out.println(size + " " + fate(Arrays.copyOf(whole, size)));
    }
    Random random = new Random(1);
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      byte[] bytes = whole.clone();
      int at = random.nextInt(bytes.length);
      bytes[at] += (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(5) - 2);
      // HotSpot has opcodes of its own here, and may find another fault before it refuses them.
      boolean mayBePrivate = (bytes[at] & 255) >= 202 && (bytes[at] & 255) <= 238;
      String fate = fate(bytes);
      System.out.println(
          at
              + " "
              + bytes[at]
              + " "
              + (mayBePrivate ? fate.replaceAll("ClassFormat|Verify", "") : fate));
    }
  }
}
