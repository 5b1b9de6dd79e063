package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Reading and writing at a file's own position. Files never wait; the waiting is done here. */
final class Transfers {
  private Transfers() {}

  /** Cuts a buffer at the end of memory: Linux moves what it can before it reports a fault. */
  static int usable(Memory memory, int address, int length) throws Errno {
    Errno.require(length >= 0, Errno.EFAULT);
    memory.check(address, Math.min(length, 1));
    return length == 0 ? 0 : Math.min(length, memory.end() - address);
  }

  static int read(Task task, OpenFile file, Memory memory, int address, int length)
      throws IOException {
    Errno.require(file.isReadable(), Errno.EBADF);
    int wanted = usable(memory, address, length);
    if (wanted == 0) {
      return 0;
    }
    ByteBuffer window = memory.window(address, wanted);
    int done =
        task.isAlone() && !file.isNonBlocking() ? file.readWaiting(window) : file.read(window);
    if (done == OpenFile.BLOCKS) {
      return await(task, file, memory, address, wanted, false);
    }
    for (int count = done;
        count == Memory.MAX_TRANSFER && done < wanted;
        done += Math.max(count, 0)) {
      count = file.read(memory.window(address + done, wanted - done));
    }
    return done;
  }

  /** An error or a signal after some of the bytes gives a short count. */
  static int write(Task task, OpenFile file, Memory memory, int address, int length)
      throws IOException {
    Errno.require(file.isWritable(), Errno.EBADF);
    int wanted = usable(memory, address, length);
    int done = 0;
    try {
      while (done < wanted) {
        int count = writeOnce(task, file, memory.window(address + done, wanted - done));
        done +=
            count != OpenFile.BLOCKS
                ? count
                : await(task, file, memory, address + done, wanted - done, true);
      }
    } catch (IOException e) {
      if (HostErrors.errno(e) == Errno.EPIPE) {
        SignalCalls.brokenPipe(task);
      }
      if (done == 0) {
        throw e;
      }
    }
    return done;
  }

  /** If memory moves during a slow write, the old array still holds the bytes. */
  private static int writeOnce(Task task, OpenFile file, ByteBuffer source) throws IOException {
    if (!file.isSlow()) {
      return file.write(source);
    }
    task.stepOut();
    try {
      return file.write(source);
    } finally {
      task.stepIn();
    }
  }

  private static int await(
      Task task, OpenFile file, Memory memory, int address, int length, boolean writes)
      throws IOException {
    Errno.require(
        !file.isNonBlocking() || (!writes && (file.pollOnce() & ~OpenFile.POLLOUT) != 0),
        Errno.EAGAIN);
    file.references++; // Another thread may close it.
    try (Wait wait = file.newWait(task, writes)) {
      int count;
      do {
        Errno.require(wait.sleepOn(file.changes()), Errno.EAGAIN);
        count =
            writes
                ? file.write(memory.window(address, length))
                : file.read(memory.window(address, length));
      } while (count == OpenFile.BLOCKS);
      return count;
    } finally {
      file.release();
    }
  }
}
