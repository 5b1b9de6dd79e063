package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.HashSet;
import java.util.Set;

/** A regular file, device or FIFO that was opened by name. */
final class ChannelFile extends OpenFile {
  private final FileChannel channel;

  /** Java won't read and append through one channel, so O_APPEND has a second. */
  private FileChannel appender;

  /** The attributes last seen. Java has no fstat, so they stand in once the name is gone. */
  private Stat known;

  private long position;

  /** Opens a file. {@code creation} holds the attributes that O_CREAT gives it. */
  ChannelFile(Path path, int flags, FileAttribute<?>... creation) throws IOException {
    super(flags);
    this.path = path;
    if ((flags & O_CREAT) != 0 && !isWritable()) {
      // Java creates only what it opens for writing.
      FileChannel.open(path, options((flags & ~O_ACCMODE) | O_WRONLY), creation).close();
    }
    channel = FileChannel.open(path, options(flags), creation);
    try {
      known = Stat.of(path, true);
      if ((flags & O_APPEND) != 0 && isWritable() && known.type() == Stat.S_IFREG) {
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
    if ((flags & O_ACCMODE) != O_RDONLY) {
      options.add(StandardOpenOption.WRITE);
    }
    if ((flags & O_CREAT) != 0) {
      options.add(
          (flags & O_EXCL) != 0 ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
    }
    if ((flags & O_TRUNC) != 0) {
      options.add(StandardOpenOption.TRUNCATE_EXISTING);
    }
    if ((flags & O_NOFOLLOW) != 0) {
      options.add(LinkOption.NOFOLLOW_LINKS);
    }
    return options;
  }

  /** The attributes last seen, of which the type and identity never change. */
  Stat known() {
    return known;
  }

  @Override
  Stat stat() throws IOException {
    Stat named = statByName();
    if (named != null) {
      known = named;
    } else if (known.type() == Stat.S_IFREG) {
      known.links = 0;
      known.size = channel.size();
    }
    return known;
  }

  /** Returns the attributes, or null if the file's name no longer leads to it. */
  private Stat statByName() {
    try {
      Stat named = Stat.of(path, true);
      return named.isSameFile(known) ? named : null;
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  Path currentPath() throws IOException {
    Errno.require(statByName() != null, Errno.ESTALE);
    return path;
  }

  @Override
  FileChannel channel() {
    return known.type() == Stat.S_IFIFO || known.isTerminal() ? null : channel;
  }

  @Override
  long position() throws IOException {
    requireChannel(Errno.ESPIPE);
    return position;
  }

  @Override
  void setPosition(long position) throws IOException {
    requireChannel(Errno.ESPIPE);
    this.position = position;
  }

  @Override
  int read(Memory memory, int address, int length) throws IOException {
    if (channel() == null) {
      return memory.readFrom(channel, IoCalls.CURRENT, address, length);
    }
    int count = IoCalls.readFully(channel, position, memory, address, length);
    position += count;
    return count;
  }

  @Override
  int write(Memory memory, int address, int length) throws IOException {
    if (known.type() != Stat.S_IFREG && known.type() != Stat.S_IFBLK) {
      return IoCalls.writeFully(channel, IoCalls.CURRENT, memory, address, length);
    }
    int count;
    if ((flags & O_APPEND) == 0) {
      count = IoCalls.writeFully(channel, position, memory, address, length);
      position += count;
    } else {
      if (appender == null) {
        appender = FileChannel.open(currentPath(), StandardOpenOption.APPEND);
      }
      count = IoCalls.writeFully(appender, IoCalls.CURRENT, memory, address, length);
      position = channel.size();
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
