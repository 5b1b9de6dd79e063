package ferry.runtime;

import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * The syscalls for clocks and sleep. A "wide" timespec has 64-bit fields, any other 32-bit ones.
 */
final class TimeCalls {
  static final long FOREVER = Long.MAX_VALUE;
  static final long SECOND = 1_000_000_000L;
  static final int CLOCK_REALTIME = 0;
  static final int CLOCK_MONOTONIC = 1;

  private static final int CLOCK_PROCESS_CPUTIME = 2;
  private static final int CLOCK_THREAD_CPUTIME = 3;
  private static final int CLOCK_MONOTONIC_RAW = 4;
  private static final int CLOCK_REALTIME_COARSE = 5;
  private static final int CLOCK_MONOTONIC_COARSE = 6;
  private static final int CLOCK_BOOTTIME = 7;
  private static final int TIMER_ABSTIME = 1;
  private static final long TICK = SECOND / 100;
  private static final int RUSAGE_CHILDREN = -1;
  private static final int RUSAGE_THREAD = 1;
  private static final int RUSAGE_SIZE = 72;

  private TimeCalls() {}

  /** Reads a clock, in nanoseconds. */
  static long now(int clock) throws Errno {
    return switch (clock) {
      case CLOCK_REALTIME, CLOCK_REALTIME_COARSE -> {
        Instant now = Instant.now();
        yield now.getEpochSecond() * SECOND + now.getNano();
      }
      case CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME ->
          System.nanoTime();
      // The JVM's compilers and collector are no part of the guest's time.
      case CLOCK_PROCESS_CPUTIME, CLOCK_THREAD_CPUTIME ->
          Math.max(0, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime());
      default -> throw new Errno(Errno.EINVAL);
    };
  }

  /** Reads a timespec as nanoseconds, up to {@link #FOREVER}. */
  static long readTimespec(Memory memory, int address, boolean wide) throws Errno {
    long seconds = wide ? memory.getLong(address) : memory.getInt(address);
    int nanos = wide ? (int) memory.getLong(address + 8) : memory.getInt(address + 4);
    Errno.require(seconds >= 0 && nanos >= 0 && nanos < SECOND, Errno.EINVAL);
    return seconds >= FOREVER / SECOND ? FOREVER : seconds * SECOND + nanos;
  }

  /** Reads a timespec for which a null pointer means no limit. */
  static long readTimeout(Memory memory, int address, boolean wide) throws Errno {
    return address == 0 ? FOREVER : readTimespec(memory, address, wide);
  }

  static void writeTimespec(Memory memory, int address, boolean wide, long nanos) {
    if (wide) {
      memory.putLong(address, Math.floorDiv(nanos, SECOND));
      memory.putLong(address + 8, Math.floorMod(nanos, SECOND));
    } else {
      memory.putInt(address, (int) Math.floorDiv(nanos, SECOND));
      memory.putInt(address + 4, (int) Math.floorMod(nanos, SECOND));
    }
  }

  static void writeTimeval(Memory memory, int address, long nanos) {
    memory.putInt(address, (int) (nanos / SECOND));
    memory.putInt(address + 4, (int) (nanos % SECOND / 1000));
  }

  /** Every timed wait of a guest comes through here. */
  static void sleep(long nanos) throws Errno {
    long start = System.nanoTime();
    for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
      LockSupport.parkNanos(left);
      Errno.require(!Thread.currentThread().isInterrupted(), Errno.EINTR);
    }
  }

  static int clockGettime(Memory memory, int clock, int time, boolean wide) throws Errno {
    writeTimespec(memory, time, wide, now(clock));
    return 0;
  }

  static int clockGetres(Memory memory, int clock, int time, boolean wide) throws Errno {
    Errno.require(clock >= CLOCK_REALTIME && clock <= CLOCK_BOOTTIME, Errno.EINVAL);
    if (time != 0) {
      writeTimespec(memory, time, wide, 1);
    }
    return 0;
  }

  static int clockNanosleep(Memory memory, int clock, int flags, int time, boolean wide)
      throws Errno {
    long nanos = readTimespec(memory, time, wide);
    long now = now(clock);
    sleep((flags & TIMER_ABSTIME) != 0 ? nanos - now : nanos);
    return 0;
  }

  static int time(Memory memory, int result) throws Errno {
    int seconds = (int) (now(CLOCK_REALTIME) / SECOND);
    if (result != 0) {
      memory.putInt(result, seconds);
    }
    return seconds;
  }

  static int gettimeofday(Memory memory, int time, int zone) throws Errno {
    if (time != 0) {
      writeTimeval(memory, time, now(CLOCK_REALTIME));
    }
    if (zone != 0) {
      memory.putLong(zone, 0);
    }
    return 0;
  }

  static int times(Memory memory, int buffer) throws Errno {
    if (buffer != 0) {
      memory.fill(buffer, 16, 0);
      memory.putInt(buffer, (int) (now(CLOCK_PROCESS_CPUTIME) / TICK));
    }
    return (int) (now(CLOCK_MONOTONIC) / TICK) & Integer.MAX_VALUE;
  }

  static int getrusage(Memory memory, int who, int usage) throws Errno {
    Errno.require(who >= RUSAGE_CHILDREN && who <= RUSAGE_THREAD, Errno.EINVAL);
    memory.fill(usage, RUSAGE_SIZE, 0);
    if (who != RUSAGE_CHILDREN) {
      writeTimeval(memory, usage, now(CLOCK_PROCESS_CPUTIME));
      memory.putInt(usage + 16, (memory.end() - memory.addressOfIndex(0)) / 1024);
    }
    return 0;
  }
}
