package ferry.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The runtime's own Java threads, which all guests share. None keeps the JVM alive, or idles long.
 */
final class Background implements ThreadFactory {
  private static final int IDLE_SECONDS = 2;

  /** For work that may block. */
  static final Executor WORKERS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new Background());

  private static final ScheduledThreadPoolExecutor CLOCK =
      new ScheduledThreadPoolExecutor(1, new Background());

  static {
    CLOCK.setRemoveOnCancelPolicy(true);
    CLOCK.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    CLOCK.allowCoreThreadTimeOut(true);
  }

  private Background() {}

  /** Does something brief after a while. */
  static Future<?> after(long nanos, Runnable action) {
    return CLOCK.schedule(action, nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "ferry runtime");
    thread.setDaemon(true);
    return thread;
  }
}
