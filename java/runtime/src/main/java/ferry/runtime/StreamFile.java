package ferry.runtime;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * A file made of Java streams: one of the JVM's standard three, a host's FIFO or device, or any
 * that an embedder gives.
 */
final class StreamFile extends OpenFile {
  /** The JVM's descriptor that this is, or -1. */
  final int hostFd;

  private final InputStream in;
  private final OutputStream out;

  /** The file's type, once it is known. */
  private int type;

  private ReadAhead readAhead;

  /** Either stream may be null. Neither is ever closed: they belong to the caller. */
  StreamFile(InputStream in, OutputStream out) {
    this(in, out, -1);
  }

  private StreamFile(InputStream in, OutputStream out, int hostFd) {
    super(out == null ? O_RDONLY : in == null ? O_WRONLY : O_RDWR);
    this.in = in;
    this.out = out;
    this.hostFd = hostFd;
  }

  /** Returns the JVM's descriptor 0, 1 or 2, with no buffer in between. */
  static OpenFile standard(int fd) {
    if (fd == 0) {
      return new StreamFile(new FileInputStream(FileDescriptor.in), null, fd);
    }
    FileDescriptor descriptor = fd == 1 ? FileDescriptor.out : FileDescriptor.err;
    return new StreamFile(null, new FileOutputStream(descriptor), fd);
  }

  /** A FIFO that is opened for one direction waits for its other end, unless it is non-blocking. */
  static OpenFile open(Task task, Place place, int flags) throws IOException {
    File file = place.path.toFile();
    Errno.require(file.toPath().equals(place.path), Errno.EILSEQ);
    int access = flags & O_ACCMODE;
    StreamFile opened;
    task.stepOut();
    try {
      if (access == O_RDWR || (place.is(Stat.S_IFIFO) && (flags & O_NONBLOCK) != 0)) {
        FileDescriptor both = new RandomAccessFile(file, "rw").getFD();
        opened =
            new StreamFile(
                access == O_WRONLY ? null : new FileInputStream(both),
                access == O_RDONLY ? null : new FileOutputStream(both));
      } else {
        opened =
            access == O_RDONLY
                ? new StreamFile(new FileInputStream(file), null)
                : new StreamFile(null, new FileOutputStream(file, true));
      }
    } finally {
      task.stepIn();
    }
    opened.flags |= flags & O_NONBLOCK;
    opened.place = place;
    return opened;
  }

  @Override
  Stat stat() {
    Stat stat =
        place != null
            ? place.stat
            : hostFd < 0
                ? Stat.ofOwn(Stat.S_IFIFO | 0600, this)
                : Stat.ofHostDescriptor(hostFd, this);
    type = stat.type();
    return stat;
  }

  private int type() {
    return type != 0 ? type : stat().type();
  }

  @Override
  boolean isSlow() {
    return true;
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    return (poll() & ~POLLOUT) == 0 ? BLOCKS : readWaiting(target);
  }

  @Override
  int readWaiting(ByteBuffer target) throws IOException {
    if (readAhead == null) {
      return Math.max(
          0, in.read(target.array(), target.arrayOffset() + target.position(), target.remaining()));
    } else if (readAhead.poll() == 0) {
      return BLOCKS;
    }
    ReadAhead done = readAhead;
    readAhead = null;
    int first = done.result();
    if (first < 0) {
      return 0;
    }
    target.put((byte) first);
    int more = Math.min(target.remaining(), in.available());
    return 1
        + (more > 0 ? in.read(target.array(), target.arrayOffset() + target.position(), more) : 0);
  }

  @Override
  int write(ByteBuffer source) throws IOException {
    try {
      out.write(source.array(), source.arrayOffset() + source.position(), source.remaining());
      out.flush();
      return source.remaining();
    } catch (IOException e) {
      // The error's text depends on the locale, but a pipe has only one way to fail.
      boolean isPipe = type() == Stat.S_IFIFO || type() == Stat.S_IFSOCK;
      throw isPipe && HostErrors.errno(e) == Errno.EIO ? new Errno(Errno.EPIPE) : e;
    }
  }

  @Override
  FileChannel channel() {
    if (hostFd < 0 || type() == Stat.S_IFIFO || type() == Stat.S_IFSOCK) {
      return null;
    }
    return in != null ? ((FileInputStream) in).getChannel() : ((FileOutputStream) out).getChannel();
  }

  @Override
  int poll() throws IOException {
    if (in == null) {
      return POLLOUT;
    }
    int writable = out == null ? 0 : POLLOUT;
    if (readAhead == null) {
      if (type() == Stat.S_IFREG || in.available() > 0) {
        return POLLIN | writable;
      }
      readAhead = new ReadAhead(in, changes());
    }
    return readAhead.poll() | writable;
  }

  @Override
  int pollOnce() throws IOException {
    int events = poll();
    return readAhead == null ? events : events | readAhead.settle();
  }

  @Override
  long available() throws IOException {
    Errno.require(in != null, Errno.ENOTTY);
    return in.available() + (readAhead != null && readAhead.poll() == POLLIN ? 1L : 0L);
  }

  /** Whether a byte has been taken from the stream, or may be at any moment. */
  boolean isReadingAhead() {
    return readAhead != null;
  }

  @Override
  String name() {
    try {
      return hostFd < 0 ? super.name() : Names.toName(Path.of("/dev/fd/" + hostFd).toRealPath());
    } catch (IOException e) {
      return super.name();
    }
  }

  @Override
  void close() throws IOException {
    if (place != null) {
      (in != null ? in : out).close();
    }
  }
}
