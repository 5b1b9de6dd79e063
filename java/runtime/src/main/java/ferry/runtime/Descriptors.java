package ferry.runtime;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/** A guest's table of file descriptors. */
final class Descriptors {
  /** The hard limit of RLIMIT_NOFILE. */
  static final int MAX_LIMIT = 65536;

  /** The soft limit of RLIMIT_NOFILE. */
  int limit = 1024;

  private final Guest guest;
  private OpenFile[] files = new OpenFile[8];
  private final BitSet closeOnExec = new BitSet();

  Descriptors(Guest guest) {
    this.guest = guest;
  }

  void inherit(Descriptors parent) {
    limit = parent.limit;
    files = parent.files.clone();
    closeOnExec.or(parent.closeOnExec);
    for (OpenFile file : files) {
      if (file != null) {
        file.references++;
      }
    }
  }

  void closeForExec() {
    for (int fd = closeOnExec.nextSetBit(0); fd >= 0; fd = closeOnExec.nextSetBit(fd + 1)) {
      closeRange(fd, fd);
    }
  }

  /** Gives a file the lowest free descriptor, or closes it if there is none. */
  int add(OpenFile file, boolean closesOnExec) throws IOException {
    file.references++;
    try {
      return put(findFree(0), file, closesOnExec);
    } finally {
      file.release();
    }
  }

  /** One more than the highest descriptor that can be open now. */
  int size() {
    return files.length;
  }

  /** Returns the file behind a descriptor, or null. */
  OpenFile find(int fd) {
    return fd >= 0 && fd < files.length ? files[fd] : null;
  }

  OpenFile get(int fd) throws Errno {
    OpenFile file = find(fd);
    Errno.require(file != null, Errno.EBADF);
    return file;
  }

  /** Returns the lowest free descriptor from {@code lowest} on. */
  int findFree(int lowest) throws Errno {
    int fd = lowest;
    while (find(fd) != null) {
      fd++;
    }
    Errno.require(fd < limit, Errno.EMFILE);
    return fd;
  }

  /** Makes a descriptor refer to a file, closing what it referred to before, and returns it. */
  int put(int fd, OpenFile file, boolean closesOnExec) {
    file.references++;
    closeRange(fd, fd);
    if (fd >= files.length) {
      files = Arrays.copyOf(files, 2 * fd);
    }
    files[fd] = file;
    closeOnExec.set(fd, closesOnExec);
    return fd;
  }

  boolean closesOnExec(int fd) {
    return closeOnExec.get(fd);
  }

  void setClosesOnExec(int fd, boolean closes) {
    closeOnExec.set(fd, closes);
  }

  int close(int fd) throws IOException {
    OpenFile file = get(fd);
    files[fd] = null;
    file.releaseLocks(guest);
    file.release();
    return 0;
  }

  /** Closes the open descriptors of a range, both ends included. */
  void closeRange(int first, int last) {
    for (int fd = first; fd <= last && fd < files.length; fd++) {
      try {
        if (files[fd] != null) {
          close(fd);
        }
      } catch (IOException e) {
        // Linux too drops the errors of a close that the program didn't ask for by name.
      }
    }
  }
}
