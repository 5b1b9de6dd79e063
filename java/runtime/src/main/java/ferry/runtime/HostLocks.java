package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/**
 * The locks that the JVM holds on one file against other processes.
 *
 * <p>Java can't change a lock in place; it must release it and take another. So each range is held
 * as two pieces, its first byte and the rest, and these change one at a time. A process that wants
 * the same range is kept out throughout.
 */
final class HostLocks {
  private static final long RETRY_NANOS = 200_000;

  /** Another JVM's probe looks like a lock for a moment, so a probe must fail this often. */
  private static final int PROBES = 3;

  private record Piece(FileLocks.Lock range, FileLock lock, FileChannel channel) {}

  /** The pieces, by their first byte. They never overlap. */
  private final TreeMap<Long, Piece> pieces = new TreeMap<>();

  /**
   * Goes from holding the union of one list of locks to that of another, taking what is new through
   * {@code channel}. Returns false, with the first list held, if another process is in the way.
   */
  boolean change(FileChannel channel, List<FileLocks.Lock> before, List<FileLocks.Lock> after)
      throws IOException {
    List<FileLocks.Lock> old = union(before);
    List<FileChannel> channels = new ArrayList<>(List.of(channel));
    for (Piece piece : pieces.values()) {
      channels.add(piece.channel);
    }
    if (hold(union(after), channels)) {
      return true;
    }
    // What we held a moment ago can have been taken only in part, and rarely for long.
    while (!hold(old, channels)) {
      LockSupport.parkNanos(RETRY_NANOS);
    }
    return false;
  }

  /** Returns ranges that don't overlap, each with the strongest mode that covers it. */
  private static List<FileLocks.Lock> union(List<FileLocks.Lock> locks) {
    TreeSet<Long> edges = new TreeSet<>();
    for (FileLocks.Lock lock : locks) {
      edges.add(lock.start());
      edges.add(lock.end());
    }
    List<FileLocks.Lock> ranges = new ArrayList<>();
    for (long start : edges) {
      for (FileLocks.Lock lock : locks) {
        // Locks that overlap are all shared, so the first one decides.
        if (lock.start() <= start && start < lock.end()) {
          ranges.add(new FileLocks.Lock(null, start, edges.higher(start), lock.mode()));
          break;
        }
      }
    }
    return ranges;
  }

  private boolean hold(List<FileLocks.Lock> ranges, List<FileChannel> channels) throws IOException {
    for (Piece piece : new ArrayList<>(pieces.values())) {
      List<FileLocks.Lock> parts = partsWithin(ranges, piece.range);
      if (!isCoveredAlike(piece.range, parts)) {
        piece.lock.release();
        pieces.remove(piece.range.start());
        if (!takeAll(parts, channels)) {
          return false;
        }
      }
    }
    for (FileLocks.Lock range : ranges) {
      if (!takeAll(gapsIn(range), channels)) {
        return false;
      }
    }
    return true;
  }

  private static List<FileLocks.Lock> partsWithin(
      List<FileLocks.Lock> ranges, FileLocks.Lock bounds) {
    List<FileLocks.Lock> parts = new ArrayList<>();
    for (FileLocks.Lock range : ranges) {
      if (range.overlaps(bounds.start(), bounds.end())) {
        parts.add(range.part(bounds.start(), bounds.end()));
      }
    }
    return parts;
  }

  private static boolean isCoveredAlike(FileLocks.Lock range, List<FileLocks.Lock> parts) {
    long covered = 0;
    for (FileLocks.Lock part : parts) {
      covered += part.mode() == range.mode() ? part.end() - part.start() : 0;
    }
    return covered == range.end() - range.start();
  }

  /** Returns the parts of a range that no piece holds, with each first byte apart. */
  private List<FileLocks.Lock> gapsIn(FileLocks.Lock range) {
    List<FileLocks.Lock> gaps = new ArrayList<>();
    long at = range.start();
    while (at < range.end()) {
      Map.Entry<Long, Piece> below = pieces.floorEntry(at);
      if (below != null && below.getValue().range.end() > at) {
        at = below.getValue().range.end();
        continue;
      }
      Long next = pieces.higherKey(at);
      long end = at == range.start() ? at + 1 : next == null ? range.end() : next;
      gaps.add(range.part(at, end));
      at = end;
    }
    return gaps;
  }

  private boolean takeAll(List<FileLocks.Lock> ranges, List<FileChannel> channels)
      throws IOException {
    for (FileLocks.Lock range : ranges) {
      Piece piece = tryLock(channels, range, range.mode());
      if (piece == null) {
        return false;
      }
      pieces.put(range.start(), piece);
    }
    return true;
  }

  /** Locks through the first channel whose access mode allows it; null if the range is taken. */
  private static Piece tryLock(
      List<FileChannel> channels, FileLocks.Lock range, FileLocks.Mode mode) throws IOException {
    for (FileChannel channel : channels) {
      try {
        FileLock lock =
            channel.tryLock(
                range.start(), range.end() - range.start(), mode == FileLocks.Mode.SHARED);
        return lock == null ? null : new Piece(range, lock, channel);
      } catch (OverlappingFileLockException e) {
        return null; // Other Java code in this JVM holds it.
      } catch (NonReadableChannelException | NonWritableChannelException e) {
        // Try the next.
      }
    }
    throw new Errno(Errno.ENOLCK);
  }

  /** Finds another process's lock in the way of the wanted one. Java can ask only by trying. */
  FileLocks.Lock probe(ChannelFile file, FileLocks.Lock wanted) throws IOException {
    for (FileLocks.Lock gap : gapsIn(wanted)) {
      if (file.isReadable() && !canLock(file, gap, FileLocks.Mode.SHARED)) {
        return new FileLocks.Lock(null, wanted.start(), wanted.end(), FileLocks.Mode.EXCLUSIVE);
      }
      boolean needsAll = wanted.mode() == FileLocks.Mode.EXCLUSIVE || !file.isReadable();
      if (needsAll && file.isWritable() && !canLock(file, gap, FileLocks.Mode.EXCLUSIVE)) {
        return new FileLocks.Lock(null, wanted.start(), wanted.end(), FileLocks.Mode.SHARED);
      }
    }
    return null;
  }

  private static boolean canLock(ChannelFile file, FileLocks.Lock range, FileLocks.Mode mode)
      throws IOException {
    for (int i = 0; i < PROBES; i++) {
      LockSupport.parkNanos(i * RETRY_NANOS);
      Piece piece = tryLock(List.of(file.channel()), range, mode);
      if (piece != null) {
        piece.lock.release();
        return true;
      }
    }
    return false;
  }
}
