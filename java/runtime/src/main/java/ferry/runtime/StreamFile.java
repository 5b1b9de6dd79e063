package ferry.runtime;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file made of Java streams: one of the JVM's standard three, or any that an embedder gives. */
final class StreamFile extends OpenFile {
  private final InputStream in;
  private final OutputStream out;

  /** The JVM's descriptor that this is, or -1. */
  private final int hostFd;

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

  @Override
  Stat stat() {
    Stat stat = hostFd < 0 ? Stat.ofPipe(this) : Stat.ofHostDescriptor(hostFd, this);
    type = stat.type();
    return stat;
  }

  private int type() {
    return type != 0 ? type : stat().type();
  }

  @Override
  int read(Memory memory, int address, int length) throws IOException {
    Errno.require(!isNonBlocking() || poll() != 0, Errno.EAGAIN);
    if (readAhead == null) {
      return memory.readFrom(in, address, length);
    }
    ReadAhead started = readAhead;
    readAhead = null;
    int first = started.await();
    if (first < 0) {
      return 0;
    }
    memory.putByte(address, first);
    int more = Math.min(length - 1, in.available());
    return 1 + (more > 0 ? memory.readFrom(in, address + 1, more) : 0);
  }

  @Override
  int write(Memory memory, int address, int length) throws IOException {
    try {
      memory.writeTo(out, address, length);
      out.flush();
      return length;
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
      readAhead = ReadAhead.start(in);
    }
    return readAhead.poll() | writable;
  }

  @Override
  long available() throws IOException {
    Errno.require(in != null, Errno.ENOTTY);
    return in.available() + (readAhead != null && readAhead.poll() == POLLIN ? 1L : 0L);
  }

  @Override
  Path currentPath() throws IOException {
    return hostFd < 0 ? super.currentPath() : Path.of("/dev/fd/" + hostFd).toRealPath();
  }
}
