package ferry.runtime;

/**
 * Keeps mappings that a fork has shared in step, for a loop that only watches them for a change.
 */
final class Refresher implements Runnable {
  private static final long MIN_PERIOD_NANOS = 10_000_000;

  /** Comparing takes about a tenth of a nanosecond for each byte. */
  private static final long NANOS_PER_BYTE = 4;

  private final AddressSpace space;
  private final Kernel kernel;

  private Refresher(AddressSpace space, Kernel kernel) {
    this.space = space;
    this.kernel = kernel;
  }

  static void start(AddressSpace space, Kernel kernel) {
    if (!space.shared.isRefreshed) {
      new Refresher(space, kernel).schedule();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void schedule() {
    long size = space.shared.size();
    space.shared.isRefreshed = size > 0;
    if (size > 0) {
      Background.after(Math.max(MIN_PERIOD_NANOS, size * NANOS_PER_BYTE), this);
    }
  }

  @Override
  public void run() {
    kernel.lock.lock();
    try {
      for (Cpu cpu : space.memory.cpus()) {
        if (cpu.task.inUserMode) {
          cpu.task.alert();
        }
      }
      schedule();
    } finally {
      kernel.lock.unlock();
    }
  }
}
