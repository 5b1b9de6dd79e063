package ferry.runtime;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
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

  static int umask(FileSpace files, int mask) {
    int before = files.umask;
    files.umask = mask & 0777;
    return before;
  }

  static int chmod(Path path, int mode) throws IOException {
    FileSpace.setMode(path, mode);
    return 0;
  }

  static int chown(Path path, int uid, int gid, int flags) throws IOException {
    boolean follows = (flags & PathCalls.AT_SYMLINK_NOFOLLOW) == 0;
    Stat stat = Stat.of(path, follows);
    if (uid != -1 && uid != stat.uid) {
      Files.setAttribute(path, "unix:uid", uid, Stat.options(follows));
    }
    if (gid != -1 && gid != stat.gid) {
      Files.setAttribute(path, "unix:gid", gid, Stat.options(follows));
    }
    return 0;
  }

  static int utimensat(Guest guest, int dirfd, int name, int times, int flags, boolean wide)
      throws IOException {
    Path path =
        name == 0
            ? guest.descriptors.get(dirfd).currentPath()
            : PathCalls.resolve(guest, dirfd, name);
    FileTime accessed = readTime(guest.memory, times, wide);
    FileTime modified = readTime(guest.memory, times == 0 ? 0 : times + (wide ? 16 : 8), wide);
    boolean follows = (flags & PathCalls.AT_SYMLINK_NOFOLLOW) == 0;
    Stat stat = Stat.of(path, follows);
    // The JDK opens and closes the file to do this, which would drop its locks, or wait on a FIFO.
    Errno.require(!FileLocks.isLocked(stat), Errno.EBUSY);
    Errno.require(stat.type() != Stat.S_IFIFO, Errno.EOPNOTSUPP);
    Files.getFileAttributeView(path, BasicFileAttributeView.class, Stat.options(follows))
        .setTimes(modified, accessed, null);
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

  static int statfs(Memory memory, Path path, int size, int result) throws IOException {
    Errno.require(size == STATFS64_SIZE, Errno.EINVAL);
    FileStore store = Files.getFileStore(path);
    memory.fill(result, STATFS64_SIZE, 0);
    memory.putInt(result + 4, BLOCK_SIZE);
    memory.putInt(result + 8, BLOCK_SIZE);
    memory.putLong(result + 16, store.getTotalSpace() / BLOCK_SIZE);
    memory.putLong(result + 24, store.getUnallocatedSpace() / BLOCK_SIZE);
    memory.putLong(result + 48, store.getUsableSpace() / BLOCK_SIZE);
    memory.putInt(result + 64, NAME_MAX);
    return 0;
  }
}
