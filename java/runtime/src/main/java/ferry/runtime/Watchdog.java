package ferry.runtime;

import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks at all instances now and then, so that a call itself needs neither a clock nor a check: it
 * stops one whose thread was interrupted or whose time is up.
 */
final class Watchdog implements Runnable {
  private static final long PERIOD_NANOS = 10_000_000;
  private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();

  private static boolean isRunning;

  static final class Watch extends WeakReference<Instance> {

    private long since = System.nanoTime();

    private Watch(Instance instance) {
      super(instance);
    }

    void stop() {
      WATCHES.remove(this);
    }

    private void look(long now) {
      Instance instance = get();
      Thread user = instance == null ? null : instance.user();
      if (instance == null) {
        stop();
      } else if (user == null || instance.hasNewCall) {
        instance.hasNewCall = false;
        since = now;
      } else if (user.isInterrupted() || now - since > instance.timeLimit) {
        end(
            instance.task.kernel,
            user.isInterrupted() ? Termination.INTERRUPTED : Termination.OUT_OF_TIME);
      }
    }

    private void end(Kernel kernel, Termination how) {
      stop();
      Background.WORKERS.execute(() -> kernel.endAll(how));
    }
  }

  private Watchdog() {}

  static Watch watch(Instance instance) {
    Watch watch = new Watch(instance);
    WATCHES.add(watch);
    schedule(false);
    return watch;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static synchronized void schedule(boolean hasJustRun) {
    if (hasJustRun || !isRunning) {
      isRunning = !WATCHES.isEmpty();
      if (isRunning) {
        Background.after(PERIOD_NANOS, new Watchdog());
      }
    }
  }

  @Override
  public void run() {
    long now = System.nanoTime();
    for (Watch watch : WATCHES) {
      watch.look(now);
    }
    schedule(true);
  }
}
