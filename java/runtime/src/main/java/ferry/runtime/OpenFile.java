package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * An open file description, which several descriptors may share. Each method's default is what
 * Linux does for a file that lacks the ability.
 */
abstract class OpenFile {
  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_RDWR = 2;
  static final int O_ACCMODE = 3;
  static final int O_APPEND = 0x8;
  static final int O_DSYNC = 0x10;
  static final int O_NONBLOCK = 0x80;
  static final int O_CREAT = 0x100;
  static final int O_TRUNC = 0x200;
  static final int O_EXCL = 0x400;
  static final int O_NOCTTY = 0x800;
  static final int O_SYNC = 0x4000;
  static final int O_DIRECTORY = 0x10000;
  static final int O_NOFOLLOW = 0x20000;
  static final int O_CLOEXEC = 0x80000;
  static final int O_PATH = 0x200000;
  static final int O_TMPFILE = 0x400000;

  static final int SEEK_SET = 0;
  static final int SEEK_CUR = 1;
  static final int SEEK_END = 2;

  static final int POLLIN = 1;
  static final int POLLOUT = 4;
  static final int POLLERR = 8;
  static final int POLLHUP = 0x10;

  /** What a read or write gives if it would have to wait. */
  static final int BLOCKS = -1;

  /** The access mode and status flags, as F_GETFL gives them. */
  int flags;

  /** How many descriptors, mappings and syscalls under way refer to this. */
  int references;

  /** Where the file was last known to be, or null if it never had a name. */
  Place place;

  private WaitQueue changes;

  OpenFile(int flags) {
    this.flags = flags & ~(O_CREAT | O_TRUNC | O_EXCL | O_NOCTTY | O_CLOEXEC);
  }

  final boolean isReadable() {
    return (flags & (O_ACCMODE | O_PATH)) == O_RDONLY || (flags & (O_ACCMODE | O_PATH)) == O_RDWR;
  }

  final boolean isWritable() {
    return (flags & (O_ACCMODE | O_PATH)) == O_WRONLY || (flags & (O_ACCMODE | O_PATH)) == O_RDWR;
  }

  final boolean isNonBlocking() {
    return (flags & O_NONBLOCK) != 0;
  }

  abstract Stat stat() throws IOException;

  /** Returns a count above 0, 0 at the end of the file, or {@link #BLOCKS}. */
  abstract int read(ByteBuffer target) throws IOException;

  /** The same, for a thread that nothing could interrupt, so that it may wait in the host. */
  int readWaiting(ByteBuffer target) throws IOException {
    return read(target);
  }

  /** Returns a count above 0, or {@link #BLOCKS}. */
  abstract int write(ByteBuffer source) throws IOException;

  /** Whether a write may wait in the host, and so is made outside the kernel's lock. */
  boolean isSlow() {
    return false;
  }

  /** Woken when what {@link #poll} gives may have changed. */
  final WaitQueue changes() {
    if (changes == null) {
      changes = new WaitQueue();
    }
    return changes;
  }

  Wait newWait(Task task, boolean writes) {
    return new Wait(task);
  }

  /** Returns the channel for access by position, or null if the file has no positions. */
  FileChannel channel() throws IOException {
    return null;
  }

  long position() throws IOException {
    return requireChannel(Errno.ESPIPE).position();
  }

  void setPosition(long position) throws IOException {
    requireChannel(Errno.ESPIPE).position(position);
  }

  final FileChannel requireChannel(int errno) throws IOException {
    FileChannel channel = channel();
    Errno.require(channel != null, errno);
    return channel;
  }

  /** Returns once the file's data, and perhaps its attributes, are on the disk. */
  void sync(boolean metadata) throws IOException {
    requireChannel(Errno.EINVAL).force(metadata);
  }

  /** Ends a write as O_SYNC or O_DSYNC asks. */
  final void syncIfAsked() throws IOException {
    if ((flags & O_DSYNC) != 0) {
      sync((flags & O_SYNC) != 0);
    }
  }

  /** Returns the poll events that hold now. */
  int poll() throws IOException {
    return POLLIN | POLLOUT;
  }

  /** The same, for a caller that won't wait and look again. */
  int pollOnce() throws IOException {
    return poll();
  }

  /** Returns how many bytes can be read without waiting. */
  long available() throws IOException {
    return Math.max(0, requireChannel(Errno.ENOTTY).size() - position());
  }

  /** Looks at the file's name again, and returns whether that still leads to it. */
  final boolean isStillNamed() {
    try {
      Stat named = place.path == null ? place.stat : Stat.of(place.path, !place.is(Stat.S_IFLNK));
      place.stat = named.isSameFile(place.stat) ? named : place.stat;
      return place.stat == named;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns the place through which the file can be changed now. */
  final Place currentPlace() throws Errno {
    Errno.require(place != null, Errno.EPERM);
    Errno.require(isStillNamed(), Errno.ESTALE);
    return place;
  }

  /** The target of its link in /proc/self/fd. */
  String name() {
    return place != null ? place.name : "anon_inode:[" + System.identityHashCode(this) + "]";
  }

  /** Drops an owner's record locks on the file, as any close does. */
  void releaseLocks(Object owner) throws IOException {}

  final void release() throws IOException {
    if (--references == 0) {
      close();
    }
  }

  /** Called when the last reference is released. */
  void close() throws IOException {}
}
