import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/**
 * Measures what threads cost on a guest memory that is one byte[], with code shaped like the
 * translator's: the array is held in a local and read through a VarHandle.
 */
public final class ThreadTrials {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int ROUNDS = 5_000_000;
  private static final int WORDS = 4096;

  private final AtomicInteger[] stripes = new AtomicInteger[64];
  private byte[] memory = new byte[1 << 20];
  private volatile boolean stopWanted;
  private volatile boolean stopped;
  private volatile boolean done;

  private ThreadTrials() {
    Arrays.setAll(stripes, i -> new AtomicInteger());
  }

  public static void main(String[] arguments) throws InterruptedException {
    for (int threads : new int[] {1, 1, 2}) {
      new ThreadTrials().counter(threads);
    }
    new ThreadTrials().storeAgainstSc(false);
    new ThreadTrials().storeAgainstSc(true);
    new ThreadTrials().growth(false);
    new ThreadTrials().growth(true);
    new ThreadTrials().pollCost();
  }

  private AtomicInteger lock(int at) {
    AtomicInteger stripe = stripes[(at >>> 2) % stripes.length];
    while (!stripe.compareAndSet(0, 1)) {
      Thread.onSpinWait();
    }
    return stripe;
  }

  /** sc succeeds if the word still holds what ll read. */
  private boolean storeConditional(byte[] m, int at, int linked, int value) {
    AtomicInteger stripe = lock(at);
    boolean same = (int) WORD.get(m, at) == linked;
    if (same) {
      WORD.set(m, at, value);
    }
    stripe.setRelease(0);
    return same;
  }

  private void increment(byte[] m, int at) {
    int linked;
    do {
      linked = (int) WORD.get(m, at);
    } while (!storeConditional(m, at, linked, linked + 1));
  }

  private static long inParallel(int count, IntConsumer body) throws InterruptedException {
    long start = System.nanoTime();
    Thread[] threads = new Thread[count];
    Arrays.setAll(threads, id -> new Thread(() -> body.accept(id)));
    Arrays.stream(threads).forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    return System.nanoTime() - start;
  }

  private void counter(int threads) throws InterruptedException {
    long nanos =
        inParallel(
            threads,
            id -> {
              for (int i = 0; i < ROUNDS; i++) {
                increment(memory, 0);
              }
            });
    int total = threads * ROUNDS;
    System.out.printf(
        "ll/sc, %d threads: %.1f ns, %d lost%n",
        threads, (double) nanos / total, total - (int) WORD.get(memory, 0));
  }

  /** One thread stores to the top byte of a word that another increments. */
  private void storeAgainstSc(boolean storeLocks) throws InterruptedException {
    AtomicInteger lost = new AtomicInteger();
    inParallel(
        2,
        id -> {
          byte[] m = memory;
          for (int i = 0; i < ROUNDS; i++) {
            if (id == 0) {
              increment(m, 0);
              continue;
            }
            lost.addAndGet(i > 0 && m[3] != (byte) (i - 1) ? 1 : 0);
            AtomicInteger stripe = storeLocks ? lock(0) : null;
            m[3] = (byte) i;
            if (storeLocks) {
              stripe.setRelease(0);
            }
            VarHandle.fullFence();
          }
        });
    System.out.printf(
        "%s stores against sc: %d of %d lost%n",
        storeLocks ? "locked" : "plain", lost.get(), ROUNDS);
  }

  private byte[] park() {
    stopped = true;
    while (stopWanted) {
      Thread.onSpinWait();
    }
    stopped = false;
    return memory;
  }

  private void growth(boolean handshake) throws InterruptedException {
    long[] waits = new long[500];
    AtomicInteger written = new AtomicInteger();
    inParallel(
        2,
        id -> {
          if (id == 0) {
            written.set(writeUntilDone(handshake));
            return;
          }
          Arrays.setAll(waits, i -> grow(handshake));
          done = true;
        });
    Arrays.sort(waits);
    System.out.printf(
        "growth %s a handshake: %d writes lost, median wait %d ns%n",
        handshake ? "with" : "without",
        written.get() - (int) WORD.get(memory, 0),
        waits[waits.length / 2]);
  }

  private int writeUntilDone(boolean polls) {
    byte[] m = memory;
    int count = 0;
    for (; !done; count++) {
      WORD.set(m, 0, (int) WORD.get(m, 0) + 1);
      m = !polls ? memory : stopWanted ? park() : m;
    }
    return count;
  }

  private long grow(boolean handshake) {
    long start = System.nanoTime();
    stopWanted = handshake;
    while (handshake && !stopped) {
      Thread.onSpinWait();
    }
    long wait = System.nanoTime() - start;
    memory = Arrays.copyOf(memory, memory.length + 4096);
    stopWanted = false;
    while (stopped) {
      Thread.onSpinWait();
    }
    return wait;
  }

  private void mix(byte[] m) {
    for (int at = 0; at != 4 * WORDS; at += 4) {
      WORD.set(m, at, (int) WORD.get(m, at + 64) * 31 + at);
    }
  }

  private void mixPolling(byte[] m) {
    for (int at = 0; at != 4 * WORDS; at += 4) {
      WORD.set(m, at, (int) WORD.get(m, at + 64) * 31 + at);
      m = stopWanted ? park() : m;
    }
  }

  private void pollCost() {
    System.out.printf(
        "tight loop: %.2f ns a turn, %.2f with a poll%n",
        best(() -> mix(memory)), best(() -> mixPolling(memory)));
  }

  private static double best(Runnable loop) {
    long best = Long.MAX_VALUE;
    for (int i = 0; i < 100_000; i++) {
      long start = System.nanoTime();
      loop.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    return (double) best / WORDS;
  }
}
