package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;

/** Reads one byte in the background: Java has no other way to tell an idle stream from its end. */
final class ReadAhead implements Runnable {
  /** How long the first look waits, so that a stream that has ended is seen to have at once. */
  private static final int FIRST_WAIT_MILLIS = 2;

  private final InputStream in;
  private final Thread thread = new Thread(this, "guest read-ahead");
  private int value;
  private IOException failure;

  private ReadAhead(InputStream in) {
    this.in = in;
  }

  static ReadAhead start(InputStream in) throws Errno {
    ReadAhead reader = new ReadAhead(in);
    reader.thread.setDaemon(true);
    reader.thread.start();
    reader.join(FIRST_WAIT_MILLIS);
    return reader;
  }

  @Override
  public void run() {
    try {
      value = in.read();
    } catch (IOException e) {
      failure = e;
    }
  }

  /** Returns the poll events that the read has shown so far. */
  int poll() {
    if (thread.isAlive()) {
      return 0;
    }
    return failure != null ? OpenFile.POLLERR : value < 0 ? OpenFile.POLLHUP : OpenFile.POLLIN;
  }

  /** Waits for the byte, and returns it, or -1 at the end of the stream. */
  int await() throws IOException {
    join(0);
    if (failure != null) {
      throw failure;
    }
    return value;
  }

  private void join(int millis) throws Errno {
    try {
      thread.join(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Errno(Errno.EINTR);
    }
  }
}
