package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The syscalls that move or size the data of an open file, apart from plain read and write. */
final class IoCalls {
  /** In place of a position: use and advance the file's own. */
  static final long CURRENT = -1;

  private static final int IOV_MAX = 1024;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;

  private IoCalls() {}

  /** Reads until the buffer is full or the file ends. */
  static int readFully(FileChannel channel, long position, Memory memory, int address, int length)
      throws IOException {
    int done = 0;
    int count;
    do {
      count = memory.readFrom(channel, position + done, address + done, length - done);
      done += count;
    } while (count == Memory.MAX_TRANSFER && done < length);
    return done;
  }

  /** Writes a whole buffer. An error after some of it gives a short count, as on Linux. */
  static int writeFully(FileChannel channel, long position, Memory memory, int address, int length)
      throws IOException {
    int done = 0;
    try {
      while (done < length) {
        done +=
            memory.writeTo(
                channel, position < 0 ? position : position + done, address + done, length - done);
      }
    } catch (IOException e) {
      if (done == 0) {
        throw e;
      }
    }
    return done;
  }

  static int pread(OpenFile file, Memory memory, int address, int length, long position)
      throws IOException {
    Errno.require(position >= 0, Errno.EINVAL);
    FileChannel channel =
        file.requireChannel(file instanceof DirectoryFile ? Errno.EISDIR : Errno.ESPIPE);
    Errno.require(file.isReadable(), Errno.EBADF);
    return readFully(channel, position, memory, address, Syscalls.usable(memory, address, length));
  }

  static int pwrite(OpenFile file, Memory memory, int address, int length, long position)
      throws IOException {
    Errno.require(position >= 0, Errno.EINVAL);
    FileChannel channel = file.requireChannel(Errno.ESPIPE);
    Errno.require(file.isWritable(), Errno.EBADF);
    long at = (file.flags & OpenFile.O_APPEND) != 0 ? channel.size() : position;
    int count = writeFully(channel, at, memory, address, Syscalls.usable(memory, address, length));
    file.syncIfAsked();
    return count;
  }

  /** Serves readv, writev and, given a position, preadv and pwritev. */
  static int vector(
      OpenFile file, Memory memory, int vector, int count, long position, boolean writes)
      throws IOException {
    Errno.require(writes ? file.isWritable() : file.isReadable(), Errno.EBADF);
    Errno.require(count >= 0 && count <= IOV_MAX, Errno.EINVAL);
    memory.check(vector, 8 * count);
    int done = 0;
    for (int i = 0; i < count; i++) {
      int address = memory.getInt(vector + 8 * i);
      int length = memory.getInt(vector + 8 * i + 4);
      try {
        Errno.require(length >= 0 && done + length >= 0, Errno.EINVAL);
        int moved =
            transfer(
                file,
                memory,
                address,
                length,
                position == CURRENT ? CURRENT : position + done,
                writes);
        done += moved;
        if (moved < length
            || (!writes && done > 0 && file.channel() == null && file.available() == 0)) {
          break;
        }
      } catch (IOException | IndexOutOfBoundsException e) {
        if (done == 0) {
          throw e;
        }
        break;
      }
    }
    return done;
  }

  private static int transfer(
      OpenFile file, Memory memory, int address, int length, long position, boolean writes)
      throws IOException {
    if (position == CURRENT) {
      return writes
          ? Syscalls.write(file, memory, address, length)
          : Syscalls.read(file, memory, address, length);
    }
    return writes
        ? pwrite(file, memory, address, length, position)
        : pread(file, memory, address, length, position);
  }

  /** Returns the position that an offset and one of SEEK_SET, SEEK_CUR and SEEK_END name. */
  static long offsetFrom(OpenFile file, long offset, int whence) throws IOException {
    long position =
        switch (whence) {
          case OpenFile.SEEK_SET -> offset;
          case OpenFile.SEEK_CUR -> file.position() + offset;
          case OpenFile.SEEK_END -> file.requireChannel(Errno.ESPIPE).size() + offset;
          default -> throw new Errno(Errno.EINVAL);
        };
    Errno.require(position >= 0, Errno.EINVAL);
    return position;
  }

  private static long seek(OpenFile file, long offset, int whence) throws IOException {
    long position;
    if (whence == SEEK_DATA || whence == SEEK_HOLE) {
      long size = file.requireChannel(Errno.ESPIPE).size();
      Errno.require(offset >= 0 && offset < size, Errno.ENXIO);
      position = whence == SEEK_DATA ? offset : size;
    } else {
      position = offsetFrom(file, offset, whence);
    }
    file.setPosition(position);
    return position;
  }

  static int lseek(OpenFile file, int offset, int whence) throws IOException {
    long position = seek(file, offset, whence);
    Errno.require(position <= Integer.MAX_VALUE, Errno.EOVERFLOW);
    return (int) position;
  }

  static int llseek(OpenFile file, Memory memory, int high, int low, int result, int whence)
      throws IOException {
    memory.putLong(result, seek(file, ((long) high << 32) | Integer.toUnsignedLong(low), whence));
    return 0;
  }

  static int ftruncate(OpenFile file, long size) throws IOException {
    Errno.require(size >= 0 && file.isWritable(), Errno.EINVAL);
    FileChannel channel = file.requireChannel(Errno.EINVAL);
    long position = file.position();
    long before = channel.size();
    if (size > before) {
      channel.write(ByteBuffer.allocate(1), size - 1); // Java's truncate only shrinks.
      if (channel.size() < size) {
        channel.truncate(before); // An inherited stream that appends can't leave a hole.
        throw new Errno(Errno.EINVAL);
      }
    } else {
      channel.truncate(size);
    }
    file.setPosition(position);
    return 0;
  }

  /** Java can reserve space only by writing it, so holes before the file's end stay holes. */
  static int fallocate(OpenFile file, int mode, long offset, long length) throws IOException {
    Errno.require(offset >= 0 && length > 0, Errno.EINVAL);
    Errno.require(offset + length > 0, Errno.EFBIG);
    Errno.require(mode == 0, Errno.EOPNOTSUPP);
    Errno.require(file.isWritable(), Errno.EBADF);
    FileChannel channel = file.requireChannel(Errno.ESPIPE);
    ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(length, Memory.MAX_TRANSFER));
    long at = Math.max(offset, channel.size());
    while (at < offset + length) {
      at +=
          channel.write(
              zeros.clear().limit((int) Math.min(zeros.capacity(), offset + length - at)), at);
    }
    return 0;
  }

  static int fsync(OpenFile file, boolean metadata) throws IOException {
    file.sync(metadata);
    return 0;
  }

  static int getdents(Guest guest, OpenFile file, int buffer, int size) throws IOException {
    if (file instanceof DirectoryFile directory) {
      return directory.readEntries(guest.files(), guest.memory, buffer, size);
    }
    throw new Errno(Errno.ENOTDIR);
  }
}
