package ferry.runtime;

import java.lang.management.ManagementFactory;

/** The CPU time of guests' threads. The JVM's compilers and collector are no part of it. */
final class CpuTime {
  /** The first look is slow, so threads that end before any guest has asked count for nothing. */
  static boolean isWanted;

  private static final int RUSAGE_CHILDREN = -1;
  private static final int RUSAGE_THREAD = 1;
  private static final int RUSAGE_SIZE = 72;
  private static final long TICK = TimeCalls.SECOND / 100;

  private CpuTime() {}

  static long of(Task task) {
    isWanted = true;
    Thread thread = task.thread;
    return thread == null
        ? 0
        : Math.max(0, ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()));
  }

  static long of(Guest guest) {
    long time = guest.spentTime;
    for (Task task : guest.tasks) {
      time += of(task);
    }
    return time;
  }

  /** Reads a clock whose number holds the id of a process or thread, or 0 for the caller's. */
  static long ofClock(Task task, int clock) throws Errno {
    int id = ~(clock >> 3);
    boolean isThread = (clock & 4) != 0;
    Task thread = id == 0 ? task : task.kernel.tasks.get(id);
    Errno.require(thread != null && (clock & 3) != 3, Errno.EINVAL);
    return isThread ? of(thread) : of(thread.guest);
  }

  static int times(Guest guest, int buffer) {
    if (buffer != 0) {
      guest.memory.fill(buffer, 16, 0);
      guest.memory.putInt(buffer, (int) (of(guest) / TICK));
      guest.memory.putInt(buffer + 8, (int) (guest.childrenTime / TICK));
    }
    return (int) (System.nanoTime() / TICK) & Integer.MAX_VALUE;
  }

  static int getrusage(Task task, int who, int usage) throws Errno {
    Errno.require(who >= RUSAGE_CHILDREN && who <= RUSAGE_THREAD, Errno.EINVAL);
    Memory memory = task.guest.memory;
    isWanted = true;
    writeUsage(
        memory,
        usage,
        who == RUSAGE_CHILDREN
            ? task.guest.childrenTime
            : who == RUSAGE_THREAD ? of(task) : of(task.guest));
    if (who != RUSAGE_CHILDREN) {
      memory.putInt(usage + 16, (memory.end() - memory.addressOfIndex(0)) / 1024);
    }
    return 0;
  }

  static void writeUsage(Memory memory, int usage, long time) {
    memory.fill(usage, RUSAGE_SIZE, 0);
    TimeCalls.writeTimeval(memory, usage, time);
  }
}
