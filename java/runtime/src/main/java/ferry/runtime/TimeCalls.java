package ferry.runtime;

import java.time.Instant;

/**
 * The syscalls for clocks and sleep. A "wide" timespec has 64-bit fields, any other 32-bit ones.
 */
final class TimeCalls {

  static final long SECOND = 1_000_000_000L;
  static final int CLOCK_REALTIME = 0;
  static final int CLOCK_MONOTONIC = 1;

  static final int CLOCK_PROCESS_CPUTIME = 2;
  static final int TIMER_ABSTIME = 1;

  private static final int CLOCK_THREAD_CPUTIME = 3;
  private static final int CLOCK_MONOTONIC_RAW = 4;
  private static final int CLOCK_REALTIME_COARSE = 5;
  private static final int CLOCK_MONOTONIC_COARSE = 6;
  private static final int CLOCK_BOOTTIME = 7;

  private TimeCalls() {}

  /** Reads a clock, in nanoseconds. */
  static long now(Task task, int clock) throws Errno {
    return switch (clock) {
      case CLOCK_REALTIME, CLOCK_REALTIME_COARSE -> {
        Instant now = Instant.now();
        yield now.getEpochSecond() * SECOND + now.getNano();
      }
      case CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME ->
          System.nanoTime();
      case CLOCK_PROCESS_CPUTIME -> CpuTime.of(task.guest);
      case CLOCK_THREAD_CPUTIME -> CpuTime.of(task);
      default -> {
        Errno.require(clock < 0, Errno.EINVAL);
        yield CpuTime.ofClock(task, clock);
      }
    };
  }

  /** Reads a timespec as nanoseconds, up to {@link Wait#FOREVER}. */
  static long readTimespec(Memory memory, int address, boolean wide) throws Errno {
    long seconds = wide ? memory.getLong(address) : memory.getInt(address);
    int nanos = wide ? (int) memory.getLong(address + 8) : memory.getInt(address + 4);
    Errno.require(seconds >= 0 && nanos >= 0 && nanos < SECOND, Errno.EINVAL);
    return seconds >= Wait.FOREVER / SECOND ? Wait.FOREVER : seconds * SECOND + nanos;
  }

  /** Reads a timespec for which a null pointer means no limit. */
  static long readTimeout(Memory memory, int address, boolean wide) throws Errno {
    return address == 0 ? Wait.FOREVER : readTimespec(memory, address, wide);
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

  static long readTimeval(Memory memory, int address) throws Errno {
    int seconds = memory.getInt(address);
    int micros = memory.getInt(address + 4);
    Errno.require(seconds >= 0 && micros >= 0 && micros < 1_000_000, Errno.EINVAL);
    return seconds * SECOND + micros * 1000L;
  }

  static int clockGettime(Task task, int clock, int time, boolean wide) throws Errno {
    writeTimespec(task.guest.memory, time, wide, now(task, clock));
    return 0;
  }

  static int clockGetres(Task task, int clock, int time, boolean wide) throws Errno {
    now(task, clock);
    if (time != 0) {
      writeTimespec(task.guest.memory, time, wide, 1);
    }
    return 0;
  }

  static int clockNanosleep(Task task, int clock, int flags, int time, int rest, boolean wide)
      throws Errno {
    Errno.require(clock != CLOCK_THREAD_CPUTIME, Errno.EINVAL);
    boolean isAbsolute = (flags & TIMER_ABSTIME) != 0;
    long nanos = readTimespec(task.guest.memory, time, wide);
    long start = now(task, clock);
    long length = isAbsolute ? nanos - start : nanos;
    try (Wait wait = new Wait(task, Wait.FOREVER, Errno.EINTR)) {
      for (long left = length; left > 0; left = length - (now(task, clock) - start)) {
        wait.sleep(left);
      }
    } catch (Errno e) {
      if (rest != 0 && !isAbsolute) {
        writeTimespec(
            task.guest.memory, rest, wide, Math.max(0, length - (now(task, clock) - start)));
      }
      throw e;
    }
    return 0;
  }

  static int time(Task task, int result) throws Errno {
    int seconds = (int) (now(task, CLOCK_REALTIME) / SECOND);
    if (result != 0) {
      task.guest.memory.putInt(result, seconds);
    }
    return seconds;
  }

  static int gettimeofday(Task task, int time, int zone) throws Errno {
    if (time != 0) {
      writeTimeval(task.guest.memory, time, now(task, CLOCK_REALTIME));
    }
    if (zone != 0) {
      task.guest.memory.putLong(zone, 0);
    }
    return 0;
  }
}
