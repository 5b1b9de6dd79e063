package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The syscalls that move or size the data of an open file, apart from plain read and write. */
final class IoCalls {
  /** In place of a position: use and advance the file's own. */
  static final long CURRENT = -1;

  private static final int SENDFILE_SIZE = 128 << 10;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;

  private IoCalls() {}

  /** Reads until the buffer is full or the file ends. */
  static int readFully(FileChannel channel, long position, Memory memory, int address, int length)
      throws IOException {
    int done = 0;
    int count;
    do {
      count =
          Math.max(0, channel.read(memory.window(address + done, length - done), position + done));
      done += count;
    } while (count == Memory.MAX_TRANSFER && done < length);
    return done;
  }

  /** Writes a whole buffer. An error after some of it gives a short count, as on Linux. */
  private static int writeFully(
      FileChannel channel, long position, Memory memory, int address, int length)
      throws IOException {
    int done = 0;
    try {
      while (done < length) {
        done += channel.write(memory.window(address + done, length - done), position + done);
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
    return readFully(channel, position, memory, address, Transfers.usable(memory, address, length));
  }

  static int pwrite(OpenFile file, Memory memory, int address, int length, long position)
      throws IOException {
    Errno.require(position >= 0, Errno.EINVAL);
    FileChannel channel = file.requireChannel(Errno.ESPIPE);
    Errno.require(file.isWritable(), Errno.EBADF);
    long at = (file.flags & OpenFile.O_APPEND) != 0 ? channel.size() : position;
    int count = writeFully(channel, at, memory, address, Transfers.usable(memory, address, length));
    file.syncIfAsked();
    return count;
  }

  /** Serves readv, writev and, given a position, preadv and pwritev. */
  static int vector(Task task, OpenFile file, int vector, int count, long position, boolean writes)
      throws IOException {
    Errno.require(writes ? file.isWritable() : file.isReadable(), Errno.EBADF);
    Vectors vectors = new Vectors(task.guest.memory, vector, count);
    Memory scratch = Memory.scratch(Math.min(vectors.size, Memory.MAX_TRANSFER));
    int done = 0;
    try {
      for (int moved = Memory.MAX_TRANSFER;
          moved == Memory.MAX_TRANSFER && done < vectors.size;
          done += moved) {
        int length = Math.min(vectors.size - done, Memory.MAX_TRANSFER);
        vectors.copy(done, scratch, writes ? length : 0, true);
        moved =
            transfer(
                task,
                file,
                scratch,
                length,
                position == CURRENT ? CURRENT : position + done,
                writes);
        vectors.copy(done, scratch, writes ? 0 : moved, false);
      }
    } catch (IOException e) {
      if (done == 0) {
        throw e;
      }
    }
    return done;
  }

  private static int transfer(
      Task task, OpenFile file, Memory scratch, int length, long position, boolean writes)
      throws IOException {
    if (position == CURRENT) {
      return writes
          ? Transfers.write(task, file, scratch, 0, length)
          : Transfers.read(task, file, scratch, 0, length);
    }
    return writes
        ? pwrite(file, scratch, 0, length, position)
        : pread(file, scratch, 0, length, position);
  }

  /** {@code offset} points to 32 or 64 bits, or is null for the source's own position. */
  static int sendfile(
      Task task, OpenFile target, OpenFile source, int offset, int count, boolean wide)
      throws IOException {
    Memory memory = task.guest.memory;
    Errno.require(source.isReadable() && target.isWritable(), Errno.EBADF);
    Errno.require(source instanceof ChannelFile, Errno.EINVAL);
    long position =
        offset == 0 ? source.position() : wide ? memory.getLong(offset) : memory.getInt(offset);
    long left = Math.max(0, source.channel().size() - position);
    int size =
        (int)
            Math.min(
                Math.min(Integer.toUnsignedLong(count), Math.max(left, AddressSpace.PAGE)),
                SENDFILE_SIZE);
    Memory scratch = Memory.scratch(size);
    int sent = Transfers.write(task, target, scratch, 0, pread(source, scratch, 0, size, position));
    if (offset == 0) {
      source.setPosition(position + sent);
    } else if (wide) {
      memory.putLong(offset, position + sent);
    } else {
      memory.putInt(offset, (int) position + sent);
    }
    return sent;
  }

  /** Returns the position that an offset and one of SEEK_SET, SEEK_CUR and SEEK_END name. */
  static long offsetFrom(OpenFile file, long offset, int whence) throws IOException {
    long position =
        switch (whence) {
          case OpenFile.SEEK_SET -> offset;
          case OpenFile.SEEK_CUR -> file.position() + offset;
          case OpenFile.SEEK_END ->
              file instanceof Device ? 0 : file.requireChannel(Errno.ESPIPE).size() + offset;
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

  static int fsync(Task task, OpenFile file, boolean metadata) throws IOException {
    file.references++;
    task.stepOut();
    try {
      file.sync(metadata);
    } finally {
      try {
        task.stepIn();
      } finally {
        file.release();
      }
    }
    return 0;
  }

  static int getdents(Guest guest, OpenFile file, int buffer, int size) throws IOException {
    if (file instanceof DirectoryFile directory) {
      return directory.readEntries(guest, buffer, size);
    }
    throw new Errno(Errno.ENOTDIR);
  }
}
