import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Random;
import java.util.concurrent.SynchronousQueue;

/**
 * References, finalisers, a loader that decrypts its classes, unloading, and a graph that keeps
 * changing.
 */
public class Garbage {
  static final SynchronousQueue<Object> revived = new SynchronousQueue<>();

  record Node(Node left, Node right, int[] data) {}

  static class Mortal {
    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() throws InterruptedException {
      revived.put("finalised");
    }
  }

  public static class Secret implements Runnable {
    @Override
    public void run() {
      System.out.println("secret " + getClass().isHidden());
    }
  }

  static class Decrypter extends ClassLoader {
    Class<?> define(byte[] encrypted) {
      return defineClass(null, cipher(encrypted), 0, encrypted.length);
    }
  }

  static byte[] cipher(byte[] bytes) {
    byte[] result = bytes.clone();
    Random key = new Random(5);
    for (int i = 0; i < result.length; i++) {
      result[i] ^= (byte) key.nextInt();
    }
    return result;
  }

  static Reference<Class<?>> use(Class<?> type) throws Exception {
    ((Runnable) type.getConstructor().newInstance()).run();
    return new WeakReference<>(type);
  }

  static void churn() {
    Random random = new Random(3);
    Node[] nodes = new Node[300];
    for (int i = 0; i < 3000; i++) {
      nodes[random.nextInt(300)] =
          new Node(
              nodes[random.nextInt(300)], nodes[random.nextInt(300)], random.ints(i % 7).toArray());
      if (i % 1000 == 0) {
        System.gc();
      }
    }
    long sum = 0;
    for (Node start : nodes) {
      for (Node node = start; node != null; node = sum % 2 == 0 ? node.left : node.right) {
        sum += java.util.Arrays.hashCode(node.data);
      }
    }
    System.out.println(sum);
  }

  public static void main(String[] args) throws Exception {
    churn();
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Object kept = new Object();
    int hash = kept.hashCode();
    Reference<Object> alive = new WeakReference<>(kept);
    Reference<Object> soft = new SoftReference<>(new Object());
    Reference<Object> weak = new WeakReference<>(new Object(), queue);
    Reference<Object> phantom = new PhantomReference<>(new Mortal(), queue);
    byte[] bytes = Garbage.class.getResourceAsStream("Garbage$Secret.class").readAllBytes();
    Reference<Class<?>> loaded = use(new Decrypter().define(cipher(bytes)));
    Reference<Class<?>> hidden =
        use(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
    System.gc();
    System.out.println((queue.remove() == weak) + " " + queue.poll() + " " + revived.take());
    Reference<?> last;
    while ((last = queue.remove(10)) == null) {
      System.gc();
    }
    System.out.println(
        (last == phantom)
            + " "
            + (alive.get() == kept)
            + " "
            + (kept.hashCode() == hash)
            + " "
            + (soft.get() != null));
    Reference<Object> pressure = new SoftReference<>(kept);
    try {
      System.out.println(new long[1 << 23].length);
    } catch (OutOfMemoryError e) {
      System.out.println(e.getMessage());
    }
    System.out.println(
        soft.get() + " " + (pressure.get() == kept) + " " + loaded.get() + " " + hidden.get());
  }
}
