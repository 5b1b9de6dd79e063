package ferry.runtime;

import java.io.IOException;

/** A syscall's failure, with Linux's number for it on MIPS. */
final class Errno extends IOException {
  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int ESRCH = 3;
  static final int EINTR = 4;
  static final int EIO = 5;
  static final int ENXIO = 6;
  static final int E2BIG = 7;
  static final int ENOEXEC = 8;
  static final int EBADF = 9;
  static final int ECHILD = 10;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int EACCES = 13;
  static final int EFAULT = 14;
  static final int EBUSY = 16;
  static final int EEXIST = 17;
  static final int EXDEV = 18;
  static final int ENODEV = 19;
  static final int ENOTDIR = 20;
  static final int EISDIR = 21;
  static final int EINVAL = 22;
  static final int ENFILE = 23;
  static final int EMFILE = 24;
  static final int ENOTTY = 25;
  static final int ETXTBSY = 26;
  static final int EFBIG = 27;
  static final int ENOSPC = 28;
  static final int ESPIPE = 29;
  static final int EROFS = 30;
  static final int EMLINK = 31;
  static final int EPIPE = 32;
  static final int ERANGE = 34;
  static final int ENOLCK = 46;
  static final int ENAMETOOLONG = 78;
  static final int EOVERFLOW = 79;
  static final int EILSEQ = 88;
  static final int ENOSYS = 89;
  static final int ELOOP = 90;
  static final int ENOTEMPTY = 93;
  static final int ENOTSOCK = 95;
  static final int EDESTADDRREQ = 96;
  static final int EMSGSIZE = 97;
  static final int EPROTOTYPE = 98;
  static final int ENOPROTOOPT = 99;
  static final int EPROTONOSUPPORT = 120;
  static final int EOPNOTSUPP = 122;
  static final int EAFNOSUPPORT = 124;
  static final int EADDRINUSE = 125;
  static final int EADDRNOTAVAIL = 126;
  static final int ENETUNREACH = 128;
  static final int ECONNRESET = 131;
  static final int EISCONN = 133;
  static final int ENOTCONN = 134;
  static final int ETIMEDOUT = 145;
  static final int ECONNREFUSED = 146;
  static final int EHOSTUNREACH = 148;
  static final int EALREADY = 149;
  static final int EINPROGRESS = 150;

  static final int ESTALE = 151;
  static final int EDQUOT = 1133;

  /** Like EINTR, but the syscall starts again if the handler asks for that. No guest sees it. */
  static final int RESTART = 512;

  private static final long serialVersionUID = 1;

  final int number;

  Errno(int number) {
    this.number = number;
  }

  /** Fails with {@code number} unless a condition holds. */
  static void require(boolean condition, int number) throws Errno {
    if (!condition) {
      throw new Errno(number);
    }
  }

  @Override
  public String getMessage() {
    return "errno " + number;
  }

  /** Failing syscalls are routine, and the guest's stack may be very deep. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
