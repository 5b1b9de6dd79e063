package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An open directory, or a file opened with O_PATH. Java can hold either only by its name. */
final class DirectoryFile extends OpenFile {
  /** The offset of d_name in a struct linux_dirent64. */
  private static final int NAME_OFFSET = 19;

  /** The listing, made at the first read after an open or a rewind. A position is an index. */
  private List<Path> entries;

  private long position;

  DirectoryFile(Path path, int flags) {
    super(flags);
    this.path = path;
  }

  @Override
  Stat stat() throws IOException {
    return Stat.of(path, (flags & O_NOFOLLOW) == 0);
  }

  @Override
  int read(Memory memory, int address, int length) throws IOException {
    throw new Errno(Errno.EISDIR);
  }

  @Override
  int write(Memory memory, int address, int length) throws IOException {
    throw new Errno(Errno.EBADF);
  }

  @Override
  long position() {
    return position;
  }

  @Override
  void setPosition(long position) {
    this.position = position;
    entries = position == 0 ? null : entries;
  }

  @Override
  void sync(boolean metadata) throws IOException {
    Errno.require(isReadable(), Errno.EBADF);
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Fills a buffer with records for getdents64, and returns their size. */
  int readEntries(FileSpace files, Memory memory, int address, int size) throws IOException {
    Errno.require(isReadable(), Errno.EBADF);
    if (entries == null) {
      entries = list();
    }
    int used = 0;
    for (; position < entries.size(); position++) {
      Path entry = entries.get((int) position);
      String name = files.toName(entry.getFileName());
      int length = (NAME_OFFSET + name.length() + 1 + 7) & -8;
      if (length > size - used) {
        Errno.require(used > 0, Errno.EINVAL);
        break;
      }
      Stat stat = statOrUnknown(entry);
      memory.putLong(address + used, stat.guestInode());
      memory.putLong(address + used + 8, position + 1);
      memory.putShort(address + used + 16, length);
      memory.putByte(address + used + 18, stat.type() >> 12);
      memory.putString(address + used + NAME_OFFSET, name);
      used += length;
    }
    return used;
  }

  private List<Path> list() throws IOException {
    List<Path> all = new ArrayList<>(List.of(path.resolve("."), path.resolve("..")));
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(path)) {
      for (Path entry : stream) {
        all.add(entry);
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return all;
  }

  /** An entry may have gone since the listing, or lie in a directory that can't be searched. */
  private static Stat statOrUnknown(Path entry) {
    try {
      return Stat.of(entry, false);
    } catch (IOException e) {
      Stat unknown = new Stat();
      unknown.inode = 1;
      return unknown;
    }
  }
}
