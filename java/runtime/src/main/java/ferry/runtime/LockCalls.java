package ferry.runtime;

import java.io.IOException;

/** The syscalls for file locks. */
final class LockCalls {
  static final int F_SETLK = 6;
  static final int F_SETLKW = 7;
  static final int F_GETLK = 14;
  static final int F_GETLK64 = 33;
  static final int F_SETLK64 = 34;
  static final int F_SETLKW64 = 35;
  static final int F_OFD_GETLK = 36;
  static final int F_OFD_SETLK = 37;
  static final int F_OFD_SETLKW = 38;

  private static final int F_RDLCK = 0;
  private static final int F_WRLCK = 1;
  private static final int F_UNLCK = 2;
  private static final int LOCK_SH = 1;
  private static final int LOCK_EX = 2;
  private static final int LOCK_NB = 4;
  private static final int LOCK_UN = 8;
  private static final long RETRY_NANOS = 2_000_000;

  private LockCalls() {}

  /** Serves fcntl's lock commands. From F_GETLK64 on, the struct flock has 64-bit offsets. */
  static int fcntl(Task task, OpenFile open, int command, int flock) throws IOException {
    Guest guest = task.guest;
    ChannelFile file = lockable(open);
    Object owner = command >= F_OFD_GETLK ? file : guest;
    boolean wide = command >= F_GETLK64;
    FileLocks.Lock wanted = readLock(guest.memory, flock, wide, file, owner);
    if (command == F_GETLK || command == F_GETLK64 || command == F_OFD_GETLK) {
      Errno.require(wanted.mode() != FileLocks.Mode.NONE, Errno.EINVAL);
      writeLock(guest.memory, flock, wide, FileLocks.test(file, wanted));
      return 0;
    }
    Errno.require(wanted.mode() != FileLocks.Mode.SHARED || file.isReadable(), Errno.EBADF);
    Errno.require(wanted.mode() != FileLocks.Mode.EXCLUSIVE || file.isWritable(), Errno.EBADF);
    return set(
        task,
        file,
        wanted,
        command == F_SETLKW || command == F_SETLKW64 || command == F_OFD_SETLKW);
  }

  /** Java has only record locks, so this is one on the whole file, as Linux does it on NFS. */
  static int flock(Task task, OpenFile open, int operation) throws IOException {
    FileLocks.Mode mode =
        switch (operation & ~LOCK_NB) {
          case LOCK_SH -> FileLocks.Mode.SHARED;
          case LOCK_EX -> FileLocks.Mode.EXCLUSIVE;
          case LOCK_UN -> FileLocks.Mode.NONE;
          default -> throw new Errno(Errno.EINVAL);
        };
    ChannelFile file = lockable(open);
    return set(
        task,
        file,
        new FileLocks.Lock(file, 0, FileLocks.TO_END, mode),
        (operation & LOCK_NB) == 0);
  }

  private static ChannelFile lockable(OpenFile open) throws Errno {
    if (open instanceof ChannelFile file && file.channel() != null) {
      return file;
    }
    throw new Errno(Errno.ENOLCK);
  }

  /** Waits by trying again, since only an interrupt ends Java's own wait, and that drops locks. */
  private static int set(Task task, ChannelFile file, FileLocks.Lock wanted, boolean waits)
      throws IOException {
    try (Wait wait = new Wait(task)) {
      while (!FileLocks.set(file, wanted)) {
        Errno.require(waits, Errno.EAGAIN);
        wait.sleep(RETRY_NANOS);
        Errno.require(file.references > 0, Errno.EBADF);
      }
    }
    return 0;
  }

  private static FileLocks.Lock readLock(
      Memory memory, int flock, boolean wide, OpenFile file, Object owner) throws IOException {
    FileLocks.Mode mode =
        switch (memory.getShort(flock)) {
          case F_RDLCK -> FileLocks.Mode.SHARED;
          case F_WRLCK -> FileLocks.Mode.EXCLUSIVE;
          case F_UNLCK -> FileLocks.Mode.NONE;
          default -> throw new Errno(Errno.EINVAL);
        };
    long offset = wide ? memory.getLong(flock + 8) : memory.getInt(flock + 4);
    long length = wide ? memory.getLong(flock + 16) : memory.getInt(flock + 8);
    long at = IoCalls.offsetFrom(file, offset, memory.getShort(flock + 2));
    long start = length < 0 ? at + length : at;
    long end = length < 0 ? at : length == 0 ? FileLocks.TO_END : at + length;
    Errno.require(start >= 0, Errno.EINVAL);
    Errno.require(end > start, Errno.EOVERFLOW);
    return new FileLocks.Lock(owner, start, end, mode);
  }

  private static void writeLock(Memory memory, int flock, boolean wide, FileLocks.Lock lock) {
    if (lock == null) {
      memory.putShort(flock, F_UNLCK);
      return;
    }
    long length = lock.end() == FileLocks.TO_END ? 0 : lock.end() - lock.start();
    memory.putShort(flock, lock.mode() == FileLocks.Mode.SHARED ? F_RDLCK : F_WRLCK);
    memory.putShort(flock + 2, OpenFile.SEEK_SET);
    if (wide) {
      memory.putLong(flock + 8, lock.start());
      memory.putLong(flock + 16, length);
    } else {
      memory.putInt(flock + 4, (int) lock.start());
      memory.putInt(flock + 8, (int) length);
    }
    memory.putInt(flock + (wide ? 24 : 16), lock.owner() instanceof Guest holder ? holder.pid : -1);
  }
}
