import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteOrder;
import java.util.function.IntSupplier;

/** Code that runs until it is compiled, and then meets what the compiler guessed it never would. */
public class Guesses {
  static final int TURNS = 3000;
  static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();
  static volatile int turns;
  static Base shared = new Base();

  static class Base {
    int value() {
      return 1;
    }
  }

  static class Late extends Base {
    @Override
    int value() {
      return 100;
    }
  }

  static class Spinner {
    boolean isDone() {
      return false;
    }
  }

  static class Done extends Spinner {
    @Override
    boolean isDone() {
      return true;
    }
  }

  public static class Passing implements IntSupplier {
    @Override
    public int getAsInt() {
      return 7;
    }
  }

  static class Pair {
    byte small;
    double large;
    Object other;
  }

  static Object make(String name) throws Exception {
    return Class.forName("Guesses$" + name).getDeclaredConstructor().newInstance();
  }

  /** The class is loaded below frames that assumed that there was none. */
  static int descend(int depth, boolean loads) throws Exception {
    if (depth == 0) {
      shared = loads ? (Base) make("Late") : shared;
      return 0;
    }
    return descend(depth - 1, loads) + shared.value();
  }

  static void overrideUnderAnotherThread() throws Exception {
    var spinner = new java.util.concurrent.atomic.AtomicReference<>(new Spinner());
    Thread thread =
        new Thread(
            () -> {
              while (!spinner.get().isDone()) {
                turns++;
              }
            });
    thread.start();
    while (turns < 100 * TURNS) {
      Thread.yield();
    }
    spinner.set((Spinner) make("Done"));
    thread.join();
  }

  static String neverMade(int number) {
    Pair outer = new Pair();
    Pair inner = new Pair();
    long[] array = {number, 5};
    outer.other = inner;
    inner.other = "text";
    inner.small = (byte) number;
    outer.large = number / 2.0;
    if (number == TURNS) {
      return ((Pair) outer.other).small
          + " "
          + outer.large
          + inner.other
          + (outer.other == inner)
          + array[0]
          + array.length;
    }
    return null;
  }

  static int sum(int[] numbers, int count) {
    int total = 0;
    try {
      for (int i = 0; i < count; i++) {
        total += numbers[i];
      }
    } catch (RuntimeException e) {
      return -total;
    }
    return total;
  }

  static synchronized int divide(int divisor) {
    return 6 / divisor;
  }

  static int inlined(int divisor) {
    return divide(divisor) + 1;
  }

  static void fail(int number) {
    if (number == 2 * TURNS) {
      throw new Error();
    }
    if (number % 3 == 0) {
      throw number % 2 == 0 ? new IllegalStateException() : new ArithmeticException();
    }
    if (number % 5 == 0) {
      Integer.parseInt("not a number");
    }
  }

  static int catchOften(int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
      try {
        try {
          fail(i);
        } catch (IllegalStateException e) {
          total += 1000;
        } finally {
          total++;
        }
      } catch (RuntimeException | Error e) {
        total += e.getClass().getName().length();
      }
    }
    return total;
  }

  static int same(int value) {
    return value;
  }

  /** Once a guard has failed before the loop, none may move there, to leave by the call's state. */
  static int afterInlinedCall(int[] numbers, int count) {
    int total = 0;
    int i = 0;
    int kept = same(77);
    while (i < count) {
      total += numbers[i++];
    }
    return total + kept;
  }

  static int overflow(int depth) {
    return depth == 0 ? 0 : overflow(depth - 1) + 1;
  }

  static int ask(IntSupplier supplier) {
    return supplier.getAsInt();
  }

  static Reference<Class<?>> useHiddenClass() throws Exception {
    byte[] bytes = Guesses.class.getResourceAsStream("Guesses$Passing.class").readAllBytes();
    Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    IntSupplier supplier = (IntSupplier) hidden.getConstructor().newInstance();
    for (int i = 0; i < TURNS; i++) {
      ask(supplier);
    }
    return new WeakReference<>(hidden);
  }

  static int throughHandles(byte[] bytes, int at) throws Throwable {
    WORDS.set(bytes, at, (int) INVOKER.invokeExact());
    return bytes[at + 3];
  }

  static void attempt(java.util.concurrent.Callable<Object> action) {
    try {
      System.out.println(action.call());
    } catch (Exception | StackOverflowError e) {
      System.out.println(e.getClass() + " " + e.getStackTrace()[0] + " " + e.getStackTrace()[1]);
    }
  }

  public static void main(String[] args) throws Throwable {
    int[] numbers = {1, 2, 3, 4};
    byte[] bytes = new byte[9];
    long total = 0;
    SITE.setTarget(MethodHandles.constant(int.class, 3));
    for (int i = 0; i < TURNS; i++) {
      total +=
          descend(3, false)
              + sum(numbers, 4)
              + inlined(1 + i % 3)
              + overflow(2)
              + throughHandles(bytes, i % 5);
      neverMade(i);
      total += afterInlinedCall(i % 50 < 40 ? numbers : null, i % 50 < 40 ? 4 : 0);
    }
    SITE.setTarget(MethodHandles.constant(int.class, 4));
    System.out.println(
        total + " " + descend(50, true) + " " + neverMade(TURNS) + " " + throughHandles(bytes, 1));
    System.out.println(sum(numbers, 5) + " " + sum(null, 0) + " " + sum(null, 1));
    attempt(() -> inlined(0));
    attempt(() -> Thread.holdsLock(Guesses.class));
    attempt(() -> overflow(-1));
    System.out.println(catchOften(2 * TURNS + 1));
    overrideUnderAnotherThread();
    Reference<Class<?>> hidden = useHiddenClass();
    while (hidden.get() != null) {
      System.gc();
    }
    System.out.println(ask(() -> 8));
  }
}
