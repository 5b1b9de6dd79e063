package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.HashSet;
import java.util.Set;

/** A regular file or block device that was opened by name. */
final class ChannelFile extends OpenFile {
  /** The options that only the first opening of a file may have. */
  static final Set<OpenOption> CREATING =
      Set.of(
          StandardOpenOption.CREATE,
          StandardOpenOption.CREATE_NEW,
          StandardOpenOption.TRUNCATE_EXISTING);

  private final FileChannel channel;

  /** Java won't read and append through one channel, so O_APPEND has a second, on the host. */
  private FileChannel appender;

  private long position;

  /** Opens a file. {@code creation} holds the attributes that O_CREAT gives it. */
  ChannelFile(Kernel kernel, Place place, int flags, FileAttribute<?>... creation)
      throws IOException {
    super(flags);
    this.place = place;
    Path path = place.path;
    if ((flags & O_CREAT) != 0 && !isWritable()) {
      // Java creates only what it opens for writing.
      FileChannel.open(path, options((flags & ~O_ACCMODE) | O_WRONLY), creation).close();
    }
    boolean isOnHost = path.getFileSystem() == FileSystems.getDefault();
    channel =
        isOnHost && !kernel.seesHost
            ? SteadyChannel.openSteady(path, options(flags), creation)
            : FileChannel.open(path, options(flags), creation);
    try {
      place.stat = place.stat != null ? place.stat : Stat.ofNew(path);
      if ((flags & O_APPEND) != 0 && isWritable() && isOnHost && place.is(Stat.S_IFREG)) {
        appender = FileChannel.open(path, StandardOpenOption.APPEND);
      }
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private static Set<OpenOption> options(int flags) {
    Set<OpenOption> options = new HashSet<>();
    if ((flags & O_ACCMODE) != O_WRONLY) {
      options.add(StandardOpenOption.READ);
    }
    if ((flags & O_ACCMODE) == O_RDONLY) {
      return options;
    }
    options.add(StandardOpenOption.WRITE);
    if ((flags & O_CREAT) != 0) {
      options.add(
          (flags & O_EXCL) != 0 ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
    }
    if ((flags & O_TRUNC) != 0) {
      options.add(StandardOpenOption.TRUNCATE_EXISTING);
    }
    return options;
  }

  /** The attributes last seen, of which the type and identity never change. */
  Stat known() {
    return place.stat;
  }

  /** Java has no fstat, so the attributes last seen stand in once the name is gone. */
  @Override
  Stat stat() throws IOException {
    Stat stat = isStillNamed() ? place.stat : place.stat.unlinked();
    if (stat.links == 0 || !Names.isHostUnix(place.path.getFileSystem())) {
      stat.size = channel.size();
    }
    return stat;
  }

  @Override
  FileChannel channel() {
    return channel;
  }

  @Override
  long position() {
    return position;
  }

  @Override
  void setPosition(long position) {
    this.position = position;
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    int count = Math.max(0, channel.read(target, position));
    position += count;
    return count;
  }

  /** An interrupt would close the appender and drop the file's locks, so those stand in for it. */
  @Override
  int write(ByteBuffer source) throws IOException {
    boolean appends = (flags & O_APPEND) != 0;
    int count;
    if (appends && appender != null && appender.isOpen() && !FileLocks.isLocked(known())) {
      count = appender.write(source);
      position = channel.size();
    } else {
      position = appends ? channel.size() : position;
      count = channel.write(source, position);
      position += count;
    }
    syncIfAsked();
    return count;
  }

  @Override
  void releaseLocks(Object owner) throws IOException {
    FileLocks.releaseAll(this, owner);
  }

  @Override
  void close() throws IOException {
    FileLocks.releaseAll(this, this);
    if (appender != null) {
      FileLocks.close(this, appender);
    }
    FileLocks.close(this, channel);
  }
}
