/**
 * The shape that C2 in JDK 17 miscompiles (JDK-8376400), in plain Java; range_check.c is the same
 * as a guest. Prints whether the cold path gave the right answer.
 */
public final class RangeCheck {
  private static int steps = 3;
  private static int smallSeen;

  private RangeCheck() {}

  private static int fits(int x) {
    if (Integer.compareUnsigned(x, 16) < 0) {
      return 1;
    }
    return 0;
  }

  private static int weigh(int x) {
    if (fits(x) == 0) {
      return -1;
    }
    if (Integer.compareUnsigned(x, 8) < 0) {
      smallSeen++;
    }
    int weight = 0;
    for (int i = 0; i < steps; i++) {
      weight = weight * 3 + i;
    }
    return weight;
  }

  public static void main(String[] args) {
    int total = 0;
    for (int i = 0; i < 50_000; i++) {
      total += fits(i & 31) + weigh(8 + (i & 7));
    }
    System.out.println(total > 0 && weigh(3) == 5 && smallSeen == 1 ? "right" : "wrong");
  }
}
