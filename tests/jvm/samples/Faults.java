import java.util.Arrays;

/** The exceptions that the machine itself throws, with their messages and traces. */
public class Faults {
  static Faults shared;
  Faults next;
  long[][] grid = new long[2][];

  static class Broken {
    static int value = 1 / Integer.parseInt("0");
  }

  Faults next(String name, int[] numbers) {
    return next;
  }

  static int recurse(int depth) {
    return recurse(depth + 1) + 1;
  }

  static synchronized void throwLocked() {
    throw new IllegalStateException("locked");
  }

  static void attempt(Runnable action) {
    try {
      action.run();
      System.out.println("no fault");
    } catch (Throwable e) {
      System.out.println(e + " at " + e.getStackTrace()[0] + ", from " + e.getCause());
    }
  }

  public static void main(String[] args) {
    Faults one = new Faults();
    Object[] strings = new String[1];
    int zero = args.length;
    attempt(() -> shared.next = one);
    attempt(() -> one.next.next.toString());
    attempt(() -> one.next("", null).next("", null));
    attempt(() -> one.grid[zero][1] = 5);
    attempt(() -> System.out.println(one.grid[1].length));
    attempt(() -> ((String) strings[0]).length());
    attempt(
        () -> {
          synchronized (shared) {
            shared = null;
          }
        });
    attempt(
        () -> {
          throw null;
        });
    attempt(
        () -> {
          throw new NullPointerException();
        });
    attempt(() -> strings[0] = 1);
    attempt(() -> strings[-1] = "");
    attempt(() -> System.out.println((Integer) (Object) one));
    attempt(() -> System.out.println(1L % zero));
    attempt(() -> System.out.println(new int[2][zero - 1].length));
    attempt(() -> System.out.println(new long[Integer.MAX_VALUE].length));
    attempt(() -> System.arraycopy(new int[3], 2, new int[3], 0, 2));
    attempt(() -> System.arraycopy(new Object[] {1}, 0, strings, 0, 1));
    attempt(() -> System.arraycopy(new int[1], 0, new long[1], 0, 1));
    attempt(one::notify);
    attempt(() -> System.out.println(Broken.value));
    attempt(() -> System.out.println(Broken.value));
    attempt(() -> recurse(0));
    attempt(() -> recurse(0));
    attempt(Faults::throwLocked);
    System.out.println(Thread.holdsLock(Faults.class));
    attempt(() -> System.out.println(Arrays.toString(new Throwable().getStackTrace())));
    attempt(() -> StackWalker.getInstance().forEach(System.out::println));
  }
}
