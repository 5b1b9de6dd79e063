import demo.Zlib;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Holds 1,000 instances at once, then makes and closes a million, and prints what is left over. */
public final class Many {
  private static long usedKilobytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
  }

  private static Zlib start() {
    Zlib zlib = Zlib.create();
    if (zlib.adler32(1, new byte[] {1}) != 0x20002) {
      throw new AssertionError("a wrong sum");
    }
    return zlib;
  }

  public static void main(String[] args) {
    List<Zlib> live = new ArrayList<>();
    while (live.size() < 1000) {
      live.add(start());
    }
    long full = usedKilobytes();
    live.forEach(Zlib::close);
    live.clear();
    long before = usedKilobytes();
    for (int i = 0; i < 1_000_000; i++) {
      start().close();
    }
    System.out.println(full + " " + (usedKilobytes() - before) + " " + Thread.activeCount());
  }
}
