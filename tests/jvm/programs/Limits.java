import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs into the limit that its argument names, and goes on. */
public class Limits {
  static int depth;

  static void descend() {
    depth++;
    descend();
  }

  static void descendThroughC() throws Exception {
    Limits.class.getDeclaredMethod("descendThroughC").invoke(null);
  }

  static int ping(int left) {
    return left == 0 ? 0 : pong(left - 1) + 1;
  }

  static int pong(int left) {
    return left == 0 ? 0 : ping(left - 1) + 1;
  }

  static long fill(int size) {
    List<byte[]> kept = new ArrayList<>();
    try {
      while (true) {
        kept.add(new byte[size]);
      }
    } catch (OutOfMemoryError e) {
      return (long) kept.size() * size;
    }
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "heap" -> {
        for (int size : new int[] {1000, 1000000, 1000}) {
          System.out.println(fill(size) >> 20);
        }
      }
      case "stack" -> {
        try {
          descend();
        } catch (StackOverflowError e) {
          System.out.println(depth);
        }
        try {
          descendThroughC();
        } catch (ReflectiveOperationException e) {
          System.out.println(0);
        }
      }
      case "mixed" -> System.out.println(ping(12000));
      case "maps" -> {
        System.out.println(ProcessHandle.current().pid());
        System.out.print(Files.readString(Path.of("/proc/self/maps")));
      }
      default -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new ProcessBuilder("kill", "-TERM", "" + ProcessHandle.current().pid()).start();
        Thread.sleep(60000);
      }
    }
  }
}
