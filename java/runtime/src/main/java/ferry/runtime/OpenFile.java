package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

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

  /** The access mode and status flags, as F_GETFL gives them. */
  int flags;

  /** How many descriptors refer to this. */
  int references;

  /** Where the file was last known to be, or null if it never had a name. */
  Path path;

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

  /** Reads at least one byte, or returns 0 at the end of the file. The length is positive. */
  abstract int read(Memory memory, int address, int length) throws IOException;

  /** Writes at least one byte. The length is positive. */
  abstract int write(Memory memory, int address, int length) throws IOException;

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

  /** Returns how many bytes can be read without waiting. */
  long available() throws IOException {
    return Math.max(0, requireChannel(Errno.ENOTTY).size() - position());
  }

  /** Returns the path by which the file can be changed now. */
  Path currentPath() throws IOException {
    Errno.require(path != null, Errno.EPERM);
    return path;
  }

  /** Drops an owner's record locks on the file, as any close does. */
  void releaseLocks(Object owner) throws IOException {}

  /** Called when the last descriptor is closed. */
  void close() throws IOException {}
}
