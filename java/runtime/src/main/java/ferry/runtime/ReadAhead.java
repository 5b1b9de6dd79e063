package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.LockSupport;

/** Reads one byte in the background: Java has no other way to wait for a stream and for more. */
final class ReadAhead implements Runnable {
  /** Long enough that a stream that has ended is seen to have. */
  private static final long SETTLING_NANOS = 2_000_000;

  private static final long STEP_NANOS = 100_000;

  private final InputStream in;
  private final WaitQueue changes;
  private volatile long startedAt;
  private volatile int events;
  private int value;
  private IOException failure;

  ReadAhead(InputStream in, WaitQueue changes) {
    this.in = in;
    this.changes = changes;
    Background.WORKERS.execute(this);
  }

  @Override
  public void run() {
    startedAt = System.nanoTime() | 1;
    try {
      value = in.read();
    } catch (IOException e) {
      failure = e;
    }
    events = failure != null ? OpenFile.POLLERR : value < 0 ? OpenFile.POLLHUP : OpenFile.POLLIN;
    changes.wakeAll();
  }

  /** Returns the poll events that the read has shown so far. */
  int poll() {
    return events;
  }

  /** The same, once the read has had a moment. */
  int settle() {
    while (events == 0 && (startedAt == 0 || System.nanoTime() - startedAt < SETTLING_NANOS)) {
      LockSupport.parkNanos(STEP_NANOS);
    }
    return events;
  }

  /** Returns the byte of a finished read, or -1 at the end of the stream. */
  int result() throws IOException {
    if (failure != null) {
      throw failure;
    }
    return value;
  }
}
