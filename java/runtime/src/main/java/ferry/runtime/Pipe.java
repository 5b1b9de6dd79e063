package ferry.runtime;

import java.nio.ByteBuffer;

/** A pipe inside the JVM: a ring buffer and its two ends. */
final class Pipe {
  private static final int CAPACITY = 64 << 10;

  /** A write up to this size is never split. Most pipes never need more room than that, either. */
  private static final int PIPE_BUF = 4096;

  final OpenFile reader;
  final OpenFile writer;

  private byte[] ring = new byte[PIPE_BUF];
  private int start;
  private int count;
  private boolean oneEndClosed;

  Pipe(int flags) {
    reader = new End(OpenFile.O_RDONLY | flags);
    writer = new End(OpenFile.O_WRONLY | flags);
  }

  private int take(ByteBuffer target) {
    int size = Math.min(target.remaining(), count);
    int first = Math.min(size, ring.length - start);
    target.put(ring, start, first).put(ring, 0, size - first);
    start = (start + size) % ring.length;
    count -= size;
    return size;
  }

  private int put(ByteBuffer source) {
    int size = Math.min(source.remaining(), CAPACITY - count);
    if (count + size > ring.length) {
      byte[] larger = new byte[CAPACITY];
      count = take(ByteBuffer.wrap(larger));
      start = 0;
      ring = larger;
    }
    int end = (start + count) % ring.length;
    int first = Math.min(size, ring.length - end);
    source.get(ring, end, first).get(ring, 0, size - first);
    count += size;
    return size;
  }

  private final class End extends OpenFile {
    End(int flags) {
      super(flags);
    }

    @Override
    Stat stat() {
      return Stat.ofOwn(Stat.S_IFIFO | 0600, Pipe.this);
    }

    @Override
    int read(ByteBuffer target) {
      if (count == 0) {
        return oneEndClosed ? 0 : BLOCKS;
      }
      writer.changes().wakeAll();
      return take(target);
    }

    @Override
    int write(ByteBuffer source) throws Errno {
      Errno.require(!oneEndClosed, Errno.EPIPE);
      if (CAPACITY - count < (source.remaining() <= PIPE_BUF ? source.remaining() : 1)) {
        return BLOCKS;
      }
      reader.changes().wakeAll();
      return put(source);
    }

    @Override
    int poll() {
      if (isReadable()) {
        return (count > 0 ? POLLIN : 0) | (oneEndClosed ? POLLHUP : 0);
      }
      return (CAPACITY - count >= PIPE_BUF ? POLLOUT : 0) | (oneEndClosed ? POLLERR : 0);
    }

    @Override
    long available() {
      return count;
    }

    @Override
    void close() {
      oneEndClosed = true;
      (this == reader ? writer : reader).changes().wakeAll();
    }
  }
}
