package ferry.runtime;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * The JVM's one thread that waits for the host's sockets, and wakes the guests that wait on them.
 */
final class Readiness implements Runnable {
  private static final Selector SELECTOR = start();

  private final Selector selector;

  private Readiness(Selector selector) {
    this.selector = selector;
  }

  private static Selector start() {
    try {
      Selector selector = Selector.open();
      Thread thread = new Thread(new Readiness(selector), "ferry sockets");
      thread.setDaemon(true);
      thread.start();
      return selector;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Wakes a queue once, when the channel is ready for one of the operations. */
  static void watch(SelectableChannel channel, int operations, WaitQueue queue) throws IOException {
    SelectionKey key = channel.keyFor(SELECTOR);
    if (key == null) {
      channel.register(SELECTOR, operations, queue);
    } else if ((key.interestOpsOr(operations) & operations) == operations) {
      return;
    }
    SELECTOR.wakeup();
  }

  static boolean isWatching(SelectableChannel channel, int operation) {
    SelectionKey key = channel.keyFor(SELECTOR);
    return key != null && (key.interestOps() & operation) != 0;
  }

  /** A channel's descriptor is closed only once the selector has let go of it. */
  static void close(SelectableChannel channel) throws IOException {
    if (channel != null) {
      boolean wasRegistered = channel.isRegistered();
      channel.close();
      for (int tries = 1; wasRegistered && channel.isRegistered(); tries++) {
        SELECTOR.wakeup();
        Atomics.pause(128 * tries);
      }
    }
  }

  @Override
  public void run() {
    try {
      while (true) {
        selector.select();
        for (SelectionKey key : selector.selectedKeys()) {
          announce(key);
        }
        selector.selectedKeys().clear();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void announce(SelectionKey key) {
    try {
      key.interestOpsAnd(~key.readyOps());
      ((WaitQueue) key.attachment()).wakeAll();
    } catch (CancelledKeyException e) {
      // It has been closed meanwhile.
    }
  }
}
