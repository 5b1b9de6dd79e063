package ferry.runtime;

import java.util.ArrayList;
import java.util.List;

/** One syscall's waiting. The caller looks at what it waits for again after each sleep. */
final class Wait implements AutoCloseable {
  static final long FOREVER = Long.MAX_VALUE;

  private final Task task;
  private final long start = System.nanoTime();
  private final long limit;
  private final int interruption;
  private final List<WaitQueue> queues = new ArrayList<>();

  /** A change just before a queue was joined woke nobody, so the next sleep ends at once. */
  private boolean mustLookAgain;

  /** A signal ends it with the errno {@code interruption}, unless that is 0. */
  Wait(Task task, long nanos, int interruption) {
    this.task = task;
    this.limit = nanos;
    this.interruption = interruption;
  }

  /** A wait without a limit, whose syscall starts again after a handler that asks for that. */
  Wait(Task task) {
    this(task, FOREVER, Errno.RESTART);
  }

  void watch(WaitQueue queue) {
    queues.add(queue);
    queue.add(task);
    mustLookAgain = true;
  }

  boolean sleepOn(WaitQueue queue) throws Errno {
    if (!queues.contains(queue)) {
      watch(queue);
    }
    return sleep(FOREVER);
  }

  /** Sleeps for at most {@code nanos}, and returns false if the wait's own time was up. */
  boolean sleep(long nanos) throws Errno {
    if (mustLookAgain) {
      mustLookAgain = false;
      return true;
    }
    if (interruption != 0 && task.cpu.attention && task.signals().hasDeliverable()) {
      throw new Errno(interruption);
    }
    long left = remaining();
    if (left > 0) {
      task.park(Math.min(left, nanos));
      task.waitWhileStopped();
    }
    return left > 0;
  }

  long remaining() {
    return limit == FOREVER ? FOREVER : Math.max(0, limit - (System.nanoTime() - start));
  }

  @Override
  public void close() {
    for (WaitQueue queue : queues) {
      queue.remove(task);
    }
  }
}
