package ferry.runtime;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/** The syscalls that change a file's mode, owner and times, or describe its file system. */
final class AttributeCalls {
  private static final int UTIME_NOW = (1 << 30) - 1;
  private static final int UTIME_OMIT = (1 << 30) - 2;
  private static final int STATFS64_SIZE = 96;
  private static final int BLOCK_SIZE = 4096;
  private static final int NAME_MAX = 255;

  private AttributeCalls() {}

  static int umask(Guest guest, int mask) throws IOException {
    int before = guest.umask();
    guest.umask = mask & 0777;
    return before;
  }

  static int chmod(Place place, int mode) throws IOException {
    Errno.require(place.stat().type() != Stat.S_IFLNK, Errno.EOPNOTSUPP);
    Modes.set(place.writablePath(), mode);
    return 0;
  }

  static int chown(Place place, int uid, int gid) throws IOException {
    Stat stat = place.stat();
    if (uid != -1 && uid != stat.uid) {
      Files.setAttribute(place.writablePath(), "unix:uid", uid, LinkOption.NOFOLLOW_LINKS);
    }
    if (gid != -1 && gid != stat.gid) {
      Files.setAttribute(place.writablePath(), "unix:gid", gid, LinkOption.NOFOLLOW_LINKS);
    }
    return 0;
  }

  static int utimensat(Guest guest, int dirfd, int name, int times, int flags, boolean wide)
      throws IOException {
    Place place =
        name == 0
            ? guest.descriptors.get(dirfd).currentPlace()
            : PathCalls.find(guest, dirfd, name, flags);
    FileTime accessed = readTime(guest.memory, times, wide);
    FileTime modified = readTime(guest.memory, times == 0 ? 0 : times + (wide ? 16 : 8), wide);
    // The JDK opens and closes the file to do this, which would drop its locks, or wait on a FIFO.
    Errno.require(!FileLocks.isLocked(place.stat()), Errno.EBUSY);
    Errno.require(!place.is(Stat.S_IFIFO), Errno.EOPNOTSUPP);
    if (place.path != null || !place.is(Stat.S_IFCHR)) {
      Files.getFileAttributeView(
              place.writablePath(),
              BasicFileAttributeView.class,
              Stat.options(!place.is(Stat.S_IFLNK)))
          .setTimes(modified, accessed, null);
    }
    return 0;
  }

  /** Returns null for a time that is to stay as it is. */
  private static FileTime readTime(Memory memory, int time, boolean wide) throws Errno {
    int nanos =
        time == 0 ? UTIME_NOW : wide ? (int) memory.getLong(time + 8) : memory.getInt(time + 4);
    if (nanos == UTIME_NOW || nanos == UTIME_OMIT) {
      return nanos == UTIME_NOW ? FileTime.from(Instant.now()) : null;
    }
    long seconds = wide ? memory.getLong(time) : memory.getInt(time);
    Errno.require(nanos >= 0 && nanos < TimeCalls.SECOND, Errno.EINVAL);
    Errno.require(
        seconds > Instant.MIN.getEpochSecond() && seconds < Instant.MAX.getEpochSecond(),
        Errno.EINVAL);
    return FileTime.from(Instant.ofEpochSecond(seconds, nanos));
  }

  static int statfs(Memory memory, Place place, int size, int result) throws IOException {
    Errno.require(size == STATFS64_SIZE, Errno.EINVAL);
    Errno.require(place.stat != null, Errno.ENOENT);
    memory.fill(result, STATFS64_SIZE, 0);
    memory.putInt(result + 4, BLOCK_SIZE);
    memory.putInt(result + 8, BLOCK_SIZE);
    if (place.path != null) {
      FileStore store = Files.getFileStore(place.path);
      memory.putLong(result + 16, store.getTotalSpace() / BLOCK_SIZE);
      memory.putLong(result + 24, store.getUnallocatedSpace() / BLOCK_SIZE);
      memory.putLong(result + 48, store.getUsableSpace() / BLOCK_SIZE);
    }
    memory.putInt(result + 64, NAME_MAX);
    return 0;
  }
}
