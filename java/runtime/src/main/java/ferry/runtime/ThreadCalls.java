package ferry.runtime;

/**
 * What a thread leaves behind, and the syscalls about its scheduling, which is the JVM's affair.
 */
final class ThreadCalls {
  private static final int FUTEX_WAITERS = 0x80000000;
  private static final int FUTEX_OWNER_DIED = 0x40000000;
  private static final int FUTEX_ID_BITS = 0x3fffffff;
  private static final int ROBUST_LIST_LIMIT = 2048;
  private static final int SCHED_OTHER = 0;
  private static final int SCHED_FIFO = 1;
  private static final int SCHED_RR = 2;
  private static final int SCHED_BATCH = 3;
  private static final int SCHED_IDLE = 5;
  private static final int MAX_PROCESSORS = 32;

  private ThreadCalls() {}

  /** Called as a thread ends or execs. */
  static void release(Task task) {
    AddressSpace space = task.cpu.space;
    task.guest.spentTime += CpuTime.isWanted ? CpuTime.of(task) : 0;
    if (task.signals != null) {
      task.signals.forgetStacks(space);
      task.guest.signals.redirect();
    }
    try {
      if (task.robustList != 0) {
        releaseRobustMutexes(task, space.memory);
      }
      if (task.clearedAtEnd != 0) {
        space.memory.putInt(task.clearedAtEnd, 0);
        wake(task, task.clearedAtEnd);
      }
    } catch (IndexOutOfBoundsException e) {
      // Linux too gives up at a bad pointer.
    }
    task.robustList = 0;
    task.clearedAtEnd = 0;
  }

  private static void wake(Task task, int word) {
    task.cpu.space.synchronize();
    Futexes.of(task.kernel).wake(task.cpu.space, word, 1, -1);
  }

  private static void releaseRobustMutexes(Task task, Memory memory) {
    int head = task.robustList;
    int offset = memory.getInt(head + 4);
    int pending = memory.getInt(head + 8) & -2;
    int entry = memory.getInt(head) & -2;
    for (int i = 0; i < ROBUST_LIST_LIMIT && entry != head; i++) {
      int next = memory.getInt(entry) & -2;
      if (entry != pending) {
        abandon(task, entry + offset);
      }
      entry = next;
    }
    if (pending != 0) {
      abandon(task, pending + offset);
    }
  }

  private static void abandon(Task task, int word) {
    int value;
    do {
      value = task.cpu.loadLinked(word);
      if ((value & FUTEX_ID_BITS) != task.id) {
        return;
      }
    } while (task.cpu.storeConditional(word, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED) == 0);
    wake(task, word);
  }

  private static void requireTask(Kernel kernel, int id) throws Errno {
    Errno.require(id >= 0, Errno.EINVAL);
    Errno.require(id == 0 || kernel.tasks.containsKey(id), Errno.ESRCH);
  }

  static int getaffinity(Guest guest, int id, int size, int mask) throws Errno {
    requireTask(guest.kernel, id);
    Errno.require(size >= 4 && size % 4 == 0, Errno.EINVAL);
    int count = Math.min(Runtime.getRuntime().availableProcessors(), MAX_PROCESSORS);
    guest.memory.putInt(mask, -1 >>> (MAX_PROCESSORS - count));
    return 4;
  }

  @SuppressWarnings("ThreadPriorityCheck")
  static int yieldProcessor(Task task) {
    task.stepOut();
    Thread.yield();
    task.stepIn();
    return 0;
  }

  static int getscheduler(Kernel kernel, int id) throws Errno {
    requireTask(kernel, id);
    return SCHED_OTHER;
  }

  static int getparam(Guest guest, int id, int parameters) throws Errno {
    requireTask(guest.kernel, id);
    guest.memory.putInt(parameters, 0);
    return 0;
  }

  static int setscheduler(Guest guest, int id, int policy, int parameters) throws Errno {
    requireTask(guest.kernel, id);
    int priority = guest.memory.getInt(parameters);
    Errno.require(
        priority >= priorityBound(policy, 1) && priority <= priorityBound(policy, 99),
        Errno.EINVAL);
    return policy == SCHED_OTHER ? 0 : -Errno.EPERM;
  }

  static int priorityBound(int policy, int ofRealTime) throws Errno {
    return switch (policy) {
      case SCHED_FIFO, SCHED_RR -> ofRealTime;
      case SCHED_OTHER, SCHED_BATCH, SCHED_IDLE -> 0;
      default -> throw new Errno(Errno.EINVAL);
    };
  }
}
