import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/** The library's methods that the machine carries out itself, at every small length and offset. */
public class Bulk {
  public static void main(String[] args) {
    Random random = new Random(3);
    long[] sums = new long[6];
    for (int length = 1; length < 300; length += 1 + length / 40) {
      char[] chars = new char[length];
      int[] numbers = random.ints(length, 'a', 'd').toArray();
      for (int i = 0; i < length; i++) {
        chars[i] = (char) numbers[i];
      }
      int from = random.nextInt(length);
      int to = random.nextInt(length);
      int[] before = numbers.clone();
      chars[from] += new int[] {0, 100, 1000}[length % 3];
      String text = new String(chars);
      System.arraycopy(numbers, from, numbers, to, length - Math.max(from, to));
      System.arraycopy(chars, to, chars, from, length - Math.max(from, to));
      long[] found = {
        Arrays.hashCode(numbers) + Arrays.hashCode(chars),
        Arrays.mismatch(before, numbers) * 1000 + Arrays.mismatch(chars, text.toCharArray()),
        text.hashCode() + text.compareTo(new String(chars)),
        text.indexOf("cab", from - 1) * 1000 + text.lastIndexOf('b', to) + text.indexOf("", to),
        StandardCharsets.UTF_8.encode(CharBuffer.wrap(chars)).hashCode(),
        Double.hashCode(StrictMath.atan2(from, to) + StrictMath.sin(length)),
      };
      Arrays.setAll(sums, i -> sums[i] * 31 + found[i]);
    }
    System.out.println(Arrays.toString(sums));
  }
}
