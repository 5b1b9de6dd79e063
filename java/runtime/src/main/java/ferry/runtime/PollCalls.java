package ferry.runtime;

import java.io.IOException;

/** The syscalls that wait for any of several descriptors. */
final class PollCalls {
  private static final long MILLISECOND = 1_000_000;
  private static final int POLLNVAL = 0x20;
  private static final int POLLRDNORM = 0x40;

  /** The events that put a descriptor in select's read, write and exception sets. */
  private static final int[] SELECT_EVENTS = {
    OpenFile.POLLIN | OpenFile.POLLHUP | OpenFile.POLLERR, OpenFile.POLLOUT | OpenFile.POLLERR, 0
  };

  private PollCalls() {}

  static int poll(Task task, int fds, int count, int millis) throws IOException {
    return pollFor(task, fds, count, millis < 0 ? Wait.FOREVER : millis * MILLISECOND);
  }

  static int ppoll(Task task, int fds, int count, int timeout, int mask, boolean wide)
      throws IOException {
    long nanos = TimeCalls.readTimeout(task.guest.memory, timeout, wide);
    SignalCalls.maskForCall(task, mask);
    return pollFor(task, fds, count, nanos);
  }

  private static int pollFor(Task task, int fds, int count, long nanos) throws IOException {
    Guest guest = task.guest;
    Errno.require(count >= 0 && count <= guest.descriptors.limit, Errno.EINVAL);
    try (Wait wait = new Wait(task, nanos, Errno.EINTR)) {
      for (boolean isFirst = true; ; isFirst = false) {
        int ready = 0;
        for (int at = fds; at < fds + 8 * count; at += 8) {
          int fd = guest.memory.getInt(at);
          OpenFile file = guest.descriptors.find(fd);
          int wanted = guest.memory.getShort(at + 4) | OpenFile.POLLERR | OpenFile.POLLHUP;
          int events = file != null ? events(file, wanted, wait, isFirst) : fd < 0 ? 0 : POLLNVAL;
          guest.memory.putShort(at + 6, events);
          ready += events != 0 ? 1 : 0;
        }
        if (ready > 0 || !wait.sleep(Wait.FOREVER)) {
          return ready;
        }
      }
    }
  }

  private static int events(OpenFile file, int wanted, Wait wait, boolean isFirst)
      throws IOException {
    boolean wantsInput = (wanted & (OpenFile.POLLIN | POLLRDNORM)) != 0;
    if (file.isSlow() && !wantsInput) {
      return file.isWritable() ? OpenFile.POLLOUT & wanted : 0; // A look would take a byte.
    }
    if (isFirst && wait.remaining() > 0) {
      wait.watch(file.changes());
    }
    int events = wait.remaining() > 0 ? file.poll() : file.pollOnce();
    return (events | ((events & OpenFile.POLLIN) != 0 ? POLLRDNORM : 0)) & wanted;
  }

  static int select(Task task, int count, int[] sets, int timeout) throws IOException {
    Memory memory = task.guest.memory;
    long nanos =
        timeout == 0
            ? Wait.FOREVER
            : memory.getInt(timeout) * TimeCalls.SECOND + memory.getInt(timeout + 4) * 1000L;
    Errno.require(nanos >= 0, Errno.EINVAL);
    try (Wait wait = new Wait(task, nanos, Errno.EINTR)) {
      try {
        return selectIn(task.guest, count, sets, wait);
      } finally {
        if (timeout != 0) {
          TimeCalls.writeTimeval(memory, timeout, wait.remaining());
        }
      }
    }
  }

  static int pselect(Task task, int count, int[] sets, int timeout, int maskPair, boolean wide)
      throws IOException {
    Memory memory = task.guest.memory;
    try (Wait wait = new Wait(task, TimeCalls.readTimeout(memory, timeout, wide), Errno.EINTR)) {
      SignalCalls.maskForCall(task, maskPair == 0 ? 0 : memory.getInt(maskPair));
      try {
        return selectIn(task.guest, count, sets, wait);
      } finally {
        if (timeout != 0) {
          TimeCalls.writeTimespec(memory, timeout, wide, wait.remaining());
        }
      }
    }
  }

  private static int selectIn(Guest guest, int count, int[] sets, Wait wait) throws IOException {
    Errno.require(count >= 0, Errno.EINVAL);
    int limit = Math.min(count, guest.descriptors.limit);
    int[][] found = new int[sets.length][(limit + 31) / 32];
    int ready = 0;
    for (boolean isFirst = true;
        isFirst || (ready == 0 && wait.sleep(Wait.FOREVER));
        isFirst = false) {
      for (int kind = 0; kind < sets.length; kind++) {
        for (int fd = 0; fd < limit && sets[kind] != 0; fd++) {
          int bit = 1 << (fd % 32);
          if ((guest.memory.getInt(sets[kind] + fd / 32 * 4) & bit) != 0
              && events(guest.descriptors.get(fd), SELECT_EVENTS[kind], wait, isFirst) != 0) {
            found[kind][fd / 32] |= bit;
            ready++;
          }
        }
      }
    }
    for (int kind = 0; kind < sets.length; kind++) {
      for (int word = 0; sets[kind] != 0 && word < found[kind].length; word++) {
        guest.memory.putInt(sets[kind] + 4 * word, found[kind][word]);
      }
    }
    return ready;
  }
}
