package ferry.runtime;

/** A pipe inside the JVM: a ring buffer and its two ends. */
final class Pipe {
  private static final int CAPACITY = 64 << 10;

  /** A write up to this size is never split. */
  private static final int PIPE_BUF = 4096;

  final OpenFile reader;
  final OpenFile writer;

  private final byte[] ring = new byte[CAPACITY];
  private int start;
  private int count;
  private boolean oneEndClosed;

  Pipe(int flags) {
    reader = new End(OpenFile.O_RDONLY | flags);
    writer = new End(OpenFile.O_WRONLY | flags);
  }

  private synchronized int take(Memory memory, int address, int length) throws Errno {
    while (count == 0 && !oneEndClosed) {
      await(reader);
    }
    int size = Math.min(length, count);
    int first = Math.min(size, CAPACITY - start);
    memory.putBytes(address, ring, start, first);
    memory.putBytes(address + first, ring, 0, size - first);
    start = (start + size) % CAPACITY;
    count -= size;
    notifyAll();
    return size;
  }

  private synchronized int put(Memory memory, int address, int length) throws Errno {
    int done = 0;
    while (done < length && !oneEndClosed) {
      if (CAPACITY - count >= (length <= PIPE_BUF ? length : 1)) {
        int end = (start + count) % CAPACITY;
        int size = Math.min(length - done, CAPACITY - count);
        int first = Math.min(size, CAPACITY - end);
        memory.getBytes(address + done, ring, end, first);
        memory.getBytes(address + done + first, ring, 0, size - first);
        count += size;
        done += size;
        notifyAll();
      } else if (done > 0 && writer.isNonBlocking()) {
        break;
      } else {
        await(writer);
      }
    }
    Errno.require(done > 0, Errno.EPIPE);
    return done;
  }

  @SuppressWarnings("WaitNotInLoop") // Each caller loops.
  private synchronized void await(OpenFile end) throws Errno {
    Errno.require(!end.isNonBlocking(), Errno.EAGAIN);
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Errno(Errno.EINTR);
    }
  }

  private final class End extends OpenFile {
    End(int flags) {
      super(flags);
    }

    @Override
    Stat stat() {
      return Stat.ofPipe(Pipe.this);
    }

    @Override
    int read(Memory memory, int address, int length) throws Errno {
      return take(memory, address, length);
    }

    @Override
    int write(Memory memory, int address, int length) throws Errno {
      return put(memory, address, length);
    }

    @Override
    int poll() {
      synchronized (Pipe.this) {
        if (isReadable()) {
          return (count > 0 ? POLLIN : 0) | (oneEndClosed ? POLLHUP : 0);
        }
        return (CAPACITY - count >= PIPE_BUF ? POLLOUT : 0) | (oneEndClosed ? POLLERR : 0);
      }
    }

    @Override
    long available() {
      synchronized (Pipe.this) {
        return count;
      }
    }

    @Override
    void close() {
      synchronized (Pipe.this) {
        oneEndClosed = true;
        Pipe.this.notifyAll();
      }
    }
  }
}
