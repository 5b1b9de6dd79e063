import java.nio.ByteBuffer;
import java.util.Arrays;

/** The Java half of natives.c. */
public class Natives {
  static long total = 5;
  double weight;
  String name;

  Natives(String name, double weight) {
    this.name = name;
    this.weight = weight;
  }

  String describe(byte b, float f, long j, boolean z) {
    return name + b + f + j + z;
  }

  static void print(String text) {
    System.out.println(text + " on " + Thread.currentThread().getName());
  }

  static native double mix(
      byte b,
      float f,
      long j,
      char c,
      double d,
      short s,
      boolean z,
      int i,
      float g,
      long k,
      Object o,
      double e);

  static native byte narrow(int value);

  static native String narrow(String téxt);

  static native Natives members();

  static native void arrays(int[] numbers, Object[] objects);

  static native Object references(Object kept);

  static native ByteBuffer buffer();

  synchronized native void fail();

  static native void fromAnotherThread();

  static native int registered();

  static native void missing();

  public static void main(String[] args) {
    System.loadLibrary("natives");
    System.out.println(
        mix((byte) -1, 2.5f, 1L << 40, '\uffff', 0.25, (short) -3, true, 7, -1.5f, -9, "", 1e3));
    System.out.println(
        narrow(0x1ff) + " " + narrow("a\0é€😀").equals("a\0é€😀 14 6") + " " + registered());
    Natives made = members();
    System.out.println(made.name + " " + made.weight + " " + total);
    int[] numbers = {1, 2, 3, 4};
    String[] strings = {"x", null};
    try {
      arrays(numbers, strings);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(e + Arrays.toString(numbers) + Arrays.toString(strings));
    }
    System.out.println(references("kept") + " " + buffer().get(2));
    try {
      made.fail();
    } catch (IllegalStateException e) {
      System.out.println(e + " " + Thread.holdsLock(made));
    }
    fromAnotherThread();
    try {
      missing();
    } catch (UnsatisfiedLinkError e) {
      System.out.println(e);
    }
  }
}
