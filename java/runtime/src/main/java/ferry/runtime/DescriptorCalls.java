package ferry.runtime;

import java.io.IOException;

/** The syscalls that make, copy and control descriptors. */
final class DescriptorCalls {
  static final int F_DUPFD = 0;

  private static final int F_GETFD = 1;
  private static final int F_SETFD = 2;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int FIONREAD = 0x467f;
  private static final int FIOCLEX = 0x6601;
  private static final int FIONCLEX = 0x6602;
  private static final int FIONBIO = 0x667e;
  private static final int SETTABLE_FLAGS = OpenFile.O_APPEND | OpenFile.O_NONBLOCK;

  private DescriptorCalls() {}

  static int dup2(Descriptors table, int fd, int target) throws Errno {
    Errno.require(table.find(fd) != null, Errno.EBADF);
    return fd == target ? fd : dup3(table, fd, target, 0);
  }

  static int dup3(Descriptors table, int fd, int target, int flags) throws Errno {
    Errno.require(fd != target && (flags & ~OpenFile.O_CLOEXEC) == 0, Errno.EINVAL);
    Errno.require(target >= 0 && target < table.limit, Errno.EBADF);
    return table.put(target, table.get(fd), flags != 0);
  }

  /** MIPS returns the two descriptors in registers. */
  static int pipe(Cpu cpu, int flags) throws Errno {
    Errno.require((flags & ~(OpenFile.O_CLOEXEC | OpenFile.O_NONBLOCK)) == 0, Errno.EINVAL);
    Descriptors table = cpu.task.guest.descriptors;
    int reader = table.findFree(0);
    int writer = table.findFree(reader + 1);
    Pipe pipe = new Pipe(flags);
    cpu.v1 = table.put(writer, pipe.writer, (flags & OpenFile.O_CLOEXEC) != 0);
    return table.put(reader, pipe.reader, (flags & OpenFile.O_CLOEXEC) != 0);
  }

  static int pipe2(Cpu cpu, int result, int flags) throws Errno {
    Memory memory = cpu.task.guest.memory;
    memory.check(result, 8);
    memory.putInt(result, pipe(cpu, flags));
    memory.putInt(result + 4, cpu.v1);
    return 0;
  }

  static int closeRange(Descriptors table, int first, int last, int flags) throws Errno {
    Errno.require(flags == 0 && Integer.compareUnsigned(first, last) <= 0, Errno.EINVAL);
    if (first >= 0) {
      table.closeRange(first, last < 0 ? Integer.MAX_VALUE : last);
    }
    return 0;
  }

  static int fcntl(Task task, int fd, int command, int argument) throws IOException {
    Descriptors table = task.guest.descriptors;
    OpenFile file = table.get(fd);
    return switch (command) {
      case F_DUPFD, F_DUPFD_CLOEXEC -> {
        Errno.require(argument >= 0 && argument < table.limit, Errno.EINVAL);
        yield table.put(table.findFree(argument), file, command == F_DUPFD_CLOEXEC);
      }
      case F_GETFD -> table.closesOnExec(fd) ? 1 : 0;
      case F_SETFD -> setClosesOnExec(table, fd, (argument & 1) != 0);
      case F_GETFL -> file.flags;
      case F_SETFL -> setFlags(file, SETTABLE_FLAGS, argument);
      case LockCalls.F_GETLK,
          LockCalls.F_SETLK,
          LockCalls.F_SETLKW,
          LockCalls.F_GETLK64,
          LockCalls.F_SETLK64,
          LockCalls.F_SETLKW64,
          LockCalls.F_OFD_GETLK,
          LockCalls.F_OFD_SETLK,
          LockCalls.F_OFD_SETLKW ->
          LockCalls.fcntl(task, file, command, argument);
      default -> -Errno.EINVAL;
    };
  }

  static int ioctl(Guest guest, int fd, int request, int argument) throws IOException {
    OpenFile file = guest.descriptors.get(fd);
    return switch (request) {
      case FIOCLEX, FIONCLEX -> setClosesOnExec(guest.descriptors, fd, request == FIOCLEX);
      case FIONBIO ->
          setFlags(file, OpenFile.O_NONBLOCK, guest.memory.getInt(argument) != 0 ? -1 : 0);
      case FIONREAD -> {
        guest.memory.putInt(argument, (int) Math.min(file.available(), Integer.MAX_VALUE));
        yield 0;
      }
      default ->
          file.stat().isTerminal() ? Terminal.ioctl(guest, request, argument) : -Errno.ENOTTY;
    };
  }

  private static int setClosesOnExec(Descriptors table, int fd, boolean closes) {
    table.setClosesOnExec(fd, closes);
    return 0;
  }

  private static int setFlags(OpenFile file, int mask, int flags) {
    file.flags = (file.flags & ~mask) | (flags & mask);
    return 0;
  }
}
