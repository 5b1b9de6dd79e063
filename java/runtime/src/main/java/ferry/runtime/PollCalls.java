package ferry.runtime;

import java.io.IOException;

/**
 * The syscalls that wait for descriptors. Java's streams can't be waited on, so these look often.
 */
final class PollCalls {
  private static final long MILLISECOND = 1_000_000;
  private static final int POLLNVAL = 0x20;
  private static final int POLLRDNORM = 0x40;

  /** The events that put a descriptor in select's read, write and exception sets. */
  private static final int[] SELECT_EVENTS = {
    OpenFile.POLLIN | OpenFile.POLLHUP | OpenFile.POLLERR, OpenFile.POLLOUT | OpenFile.POLLERR, 0
  };

  private PollCalls() {}

  static int poll(Guest guest, int fds, int count, int millis) throws IOException {
    return pollFor(guest, fds, count, millis < 0 ? TimeCalls.FOREVER : millis * MILLISECOND);
  }

  static int ppoll(Guest guest, int fds, int count, int timeout, int mask, boolean wide)
      throws IOException {
    SignalCalls.interruptUnder(guest, mask);
    return pollFor(guest, fds, count, TimeCalls.readTimeout(guest.memory, timeout, wide));
  }

  private static int pollFor(Guest guest, int fds, int count, long nanos) throws IOException {
    Errno.require(count >= 0 && count <= guest.descriptors.limit, Errno.EINVAL);
    long start = System.nanoTime();
    int ready;
    do {
      ready = 0;
      for (int i = 0; i < count; i++) {
        int events =
            events(guest, guest.memory.getInt(fds + 8 * i), guest.memory.getShort(fds + 8 * i + 4));
        guest.memory.putShort(fds + 8 * i + 6, events);
        ready += events != 0 ? 1 : 0;
      }
    } while (ready == 0 && pause(start, nanos));
    return ready;
  }

  private static int events(Guest guest, int fd, int wanted) throws IOException {
    OpenFile file = guest.descriptors.find(fd);
    if (file == null) {
      return fd < 0 ? 0 : POLLNVAL;
    }
    int events = file.poll();
    events |= (events & OpenFile.POLLIN) != 0 ? POLLRDNORM : 0;
    return events & (wanted | OpenFile.POLLERR | OpenFile.POLLHUP);
  }

  /** Sleeps a little, longer as the wait goes on. Returns false once the time is up. */
  private static boolean pause(long start, long nanos) throws Errno {
    long waited = System.nanoTime() - start;
    TimeCalls.sleep(Math.min(nanos - waited, Math.min(waited / 8, 10 * MILLISECOND)));
    return waited < nanos;
  }

  static int select(Guest guest, int count, int[] sets, int timeout) throws IOException {
    if (timeout == 0) {
      return selectFor(guest, count, sets, TimeCalls.FOREVER);
    }
    long nanos =
        guest.memory.getInt(timeout) * TimeCalls.SECOND + guest.memory.getInt(timeout + 4) * 1000L;
    Errno.require(nanos >= 0, Errno.EINVAL);
    long start = System.nanoTime();
    int ready = selectFor(guest, count, sets, nanos);
    TimeCalls.writeTimeval(guest.memory, timeout, Math.max(0, nanos - (System.nanoTime() - start)));
    return ready;
  }

  static int pselect(Guest guest, int count, int[] sets, int timeout, int maskPair, boolean wide)
      throws IOException {
    SignalCalls.interruptUnder(guest, maskPair == 0 ? 0 : guest.memory.getInt(maskPair));
    long nanos = TimeCalls.readTimeout(guest.memory, timeout, wide);
    long start = System.nanoTime();
    int ready = selectFor(guest, count, sets, nanos);
    if (timeout != 0) {
      TimeCalls.writeTimespec(
          guest.memory, timeout, wide, Math.max(0, nanos - (System.nanoTime() - start)));
    }
    return ready;
  }

  private static int selectFor(Guest guest, int count, int[] sets, long nanos) throws IOException {
    Errno.require(count >= 0, Errno.EINVAL);
    int limit = Math.min(count, guest.descriptors.limit);
    int[][] found = new int[sets.length][(limit + 31) / 32];
    long start = System.nanoTime();
    int ready;
    do {
      ready = 0;
      for (int kind = 0; kind < sets.length; kind++) {
        ready +=
            sets[kind] == 0 ? 0 : scan(guest, sets[kind], limit, SELECT_EVENTS[kind], found[kind]);
      }
    } while (ready == 0 && pause(start, nanos));
    for (int kind = 0; kind < sets.length; kind++) {
      for (int word = 0; sets[kind] != 0 && word < found[kind].length; word++) {
        guest.memory.putInt(sets[kind] + 4 * word, found[kind][word]);
      }
    }
    return ready;
  }

  /** Marks the descriptors of one set that have one of the events, and returns their number. */
  private static int scan(Guest guest, int set, int count, int events, int[] found)
      throws IOException {
    int ready = 0;
    for (int fd = 0; fd < count; fd++) {
      int bit = 1 << (fd % 32);
      if ((guest.memory.getInt(set + fd / 32 * 4) & bit) != 0
          && (guest.descriptors.get(fd).poll() & events) != 0) {
        found[fd / 32] |= bit;
        ready++;
      }
    }
    return ready;
  }
}
