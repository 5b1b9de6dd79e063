package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An open directory, or a file opened with O_PATH. Java can hold either only by its name. */
final class DirectoryFile extends OpenFile {
  /** The offset of d_name in a struct linux_dirent64. */
  private static final int NAME_OFFSET = 19;

  /** The listing, made at the first read after an open or a rewind. A position is an index. */
  private List<String> entries;

  private long position;

  DirectoryFile(Place place, int flags) {
    super(flags);
    this.place = place;
  }

  @Override
  Stat stat() {
    return isStillNamed() ? place.stat : place.stat.unlinked();
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    throw new Errno(Errno.EISDIR);
  }

  @Override
  int write(ByteBuffer source) throws IOException {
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

  /** Other file systems can't be asked, and need no such step. */
  @Override
  void sync(boolean metadata) throws IOException {
    Errno.require(isReadable(), Errno.EBADF);
    if (place.path != null && Names.isHostUnix(place.path.getFileSystem())) {
      try (FileChannel channel = FileChannel.open(currentPlace().path)) {
        channel.force(true);
      }
    }
  }

  /** Fills a buffer with records for getdents64, and returns their size. */
  int readEntries(Guest guest, int address, int size) throws IOException {
    Errno.require(isReadable(), Errno.EBADF);
    Errno.require(isStillNamed(), Errno.ENOENT);
    Memory memory = guest.memory;
    if (entries == null) {
      entries = list(guest);
    }
    int used = 0;
    for (; position < entries.size(); position++) {
      String name = entries.get((int) position);
      int length = (NAME_OFFSET + name.length() + 1 + 7) & -8;
      if (length > size - used) {
        Errno.require(used > 0, Errno.EINVAL);
        break;
      }
      Stat stat = statOrUnknown(guest, name);
      memory.putLong(address + used, stat.guestInode());
      memory.putLong(address + used + 8, position + 1);
      memory.putShort(address + used + 16, length);
      memory.putByte(address + used + 18, stat.type() >> 12);
      memory.putString(address + used + NAME_OFFSET, name);
      used += length;
    }
    return used;
  }

  private List<String> list(Guest guest) throws IOException {
    Set<String> all = new LinkedHashSet<>(List.of(".", ".."));
    if (place.path != null) {
      try (DirectoryStream<Path> stream = Files.newDirectoryStream(place.path)) {
        for (Path entry : stream) {
          all.add(Names.toName(entry.getFileName()));
        }
      } catch (DirectoryIteratorException e) {
        throw e.getCause();
      }
    }
    all.addAll(guest.kernel.mounts().extrasIn(guest, place.name));
    return new ArrayList<>(all);
  }

  /** An entry may have gone since the listing, or lie in a directory that can't be searched. */
  private Stat statOrUnknown(Guest guest, String name) {
    try {
      return guest.kernel.mounts().find(guest, place.name, name, false).stat();
    } catch (IOException e) {
      return Stat.ofOwn(0, name);
    }
  }
}
