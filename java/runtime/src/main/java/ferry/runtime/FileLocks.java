package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * POSIX record locks among all guests in the JVM. To the host they are one process, so it is asked
 * for the union of what they hold; see {@link HostLocks}.
 */
final class FileLocks {
  /** The end of a range that reaches past any end of the file. */
  static final long TO_END = Long.MAX_VALUE;

  /** Kinds of lock, weakest first. */
  enum Mode {
    NONE,
    SHARED,
    EXCLUSIVE
  }

  /** A lock on the bytes from start up to end. The owner is null if it is another process. */
  record Lock(Object owner, long start, long end, Mode mode) {
    boolean overlaps(long from, long to) {
      return start < to && from < end;
    }

    Lock part(long from, long to) {
      return new Lock(owner, Math.max(start, from), Math.min(end, to), mode);
    }
  }

  private static final Map<List<Long>, FileLocks> LOCKED_FILES = new HashMap<>();

  private final HostLocks host = new HostLocks();
  private List<Lock> locks = new ArrayList<>();

  /** Closing any channel drops all of the process's locks on its file, so these wait. */
  private final List<FileChannel> closedByGuests = new ArrayList<>();

  private FileLocks() {}

  static List<Long> key(Stat file) {
    return List.of(file.device, file.inode);
  }

  static synchronized boolean isLocked(Stat file) {
    return LOCKED_FILES.containsKey(key(file));
  }

  /**
   * Sets or removes a lock. Returns false, with nothing changed, if another owner is in the way.
   */
  static synchronized boolean set(ChannelFile file, Lock wanted) throws IOException {
    FileLocks table = LOCKED_FILES.getOrDefault(key(file.known()), new FileLocks());
    if (table.conflict(wanted) != null) {
      return false;
    }
    List<Lock> next = table.with(wanted);
    if (!table.host.change(file.channel(), table.locks, next)) {
      return false;
    }
    table.locks = next;
    if (!next.isEmpty()) {
      LOCKED_FILES.put(key(file.known()), table);
      return true;
    }
    LOCKED_FILES.remove(key(file.known()));
    for (FileChannel channel : table.closedByGuests) {
      channel.close();
    }
    return true;
  }

  /** Returns a lock that is in the way of the wanted one, or null. */
  static synchronized Lock test(ChannelFile file, Lock wanted) throws IOException {
    FileLocks table = LOCKED_FILES.getOrDefault(key(file.known()), new FileLocks());
    Lock conflict = table.conflict(wanted);
    conflict = conflict != null ? conflict : table.host.probe(file, wanted);
    return conflict != null ? conflict : table.probeByUpgrade(file, wanted);
  }

  /** Another process's share in a range that we share too shows only when we try to own it. */
  private Lock probeByUpgrade(ChannelFile file, Lock wanted) throws IOException {
    if (wanted.mode != Mode.EXCLUSIVE || !file.isWritable()) {
      return null;
    }
    for (Lock lock : locks) {
      if (lock.mode == Mode.SHARED && lock.overlaps(wanted.start, wanted.end)) {
        List<Lock> upgraded = with(wanted.part(lock.start, lock.end));
        if (!host.change(file.channel(), locks, upgraded)) {
          return new Lock(null, wanted.start, wanted.end, Mode.SHARED);
        }
        while (!host.change(file.channel(), upgraded, locks)) {
          Thread.onSpinWait();
        }
      }
    }
    return null;
  }

  static synchronized void releaseAll(ChannelFile file, Object owner) throws IOException {
    if (!LOCKED_FILES.isEmpty() && isLocked(file.known())) {
      set(file, new Lock(owner, 0, TO_END, Mode.NONE));
    }
  }

  /** Closes a channel of a file as soon as that can't drop anyone's locks. */
  static synchronized void close(ChannelFile file, FileChannel channel) throws IOException {
    FileLocks table = LOCKED_FILES.get(key(file.known()));
    if (table == null) {
      channel.close();
    } else {
      table.closedByGuests.add(channel);
    }
  }

  private Lock conflict(Lock wanted) {
    for (Lock lock : locks) {
      if (wanted.mode != Mode.NONE
          && !lock.owner.equals(wanted.owner)
          && lock.overlaps(wanted.start, wanted.end)
          && (lock.mode == Mode.EXCLUSIVE || wanted.mode == Mode.EXCLUSIVE)) {
        return lock;
      }
    }
    return null;
  }

  /** Returns the locks as they would be after a change, which splits and joins its owner's. */
  private List<Lock> with(Lock change) {
    List<Lock> next = new ArrayList<>();
    long start = change.start;
    long end = change.end;
    for (Lock lock : locks) {
      if (!lock.owner.equals(change.owner) || lock.end < change.start || lock.start > change.end) {
        next.add(lock);
      } else if (lock.mode == change.mode) {
        start = Math.min(start, lock.start);
        end = Math.max(end, lock.end);
      } else {
        if (lock.start < change.start) {
          next.add(lock.part(0, change.start));
        }
        if (lock.end > change.end) {
          next.add(lock.part(change.end, TO_END));
        }
      }
    }
    if (change.mode != Mode.NONE) {
      next.add(new Lock(change.owner, start, end, change.mode));
    }
    return next;
  }
}
