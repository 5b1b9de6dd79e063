package ferry.runtime;

import java.io.IOException;

/**
 * The way into the kernel. It serves the syscalls that every program makes between its start and
 * its exit, so that a small one loads few classes; {@link SyscallTable} has the rest.
 */
final class Syscalls {
  static final int AT_EMPTY_PATH = 0x1000;

  private static final int RLIMIT_STACK = 3;
  private static final int MAX_RANDOM = 1 << 20;
  private static final String SELF_EXE = "/proc/self/exe";

  private Syscalls() {}

  static int call(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp) {
    Guest guest = cpu.guest;
    int result;
    try {
      result = dispatch(cpu, number, a0, a1, a2, a3, sp);
    } catch (IOException e) {
      result = -HostErrors.errno(e);
    } catch (IndexOutOfBoundsException e) {
      result = -Errno.EFAULT;
    }
    if (result == -Errno.EPIPE) {
      SignalCalls.brokenPipe(guest);
    }
    if (guest.signals != null) {
      guest.signals.deliver(sp);
    }
    return result;
  }

  private static int dispatch(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp)
      throws IOException {
    Guest guest = cpu.guest;
    Memory memory = guest.memory;
    return switch (number) {
      case 4001, 4246 -> throw new Termination(a0); // exit, exit_group
      case 4003 -> read(guest.descriptors.get(a0), memory, a1, a2);
      case 4004 -> write(guest.descriptors.get(a0), memory, a1, a2);
      case 4020, 4222, 4252 -> guest.pid; // getpid, gettid, set_tid_address
      case 4045 -> guest.space.brk(a0);
      case 4076 -> getrlimit(guest, a0, a1);
      case 4085 -> readlink(guest, a0, a1, a2);
      case 4125 -> a0 % AddressSpace.PAGE == 0 ? 0 : -Errno.EINVAL; // mprotect
      case 4283 -> setThreadArea(cpu, a0);
      case 4309, 4367 -> -Errno.ENOSYS; // set_robust_list, rseq
      case 4353 -> getrandom(memory, a0, a1);
      case 4366 -> statAt(guest, a0, a1, a2).writeStatx(memory, memory.getInt(sp + 16));
      default -> SyscallTable.call(cpu, number, a0, a1, a2, a3, sp);
    };
  }

  static int read(OpenFile file, Memory memory, int address, int length) throws IOException {
    Errno.require(file.isReadable(), Errno.EBADF);
    int usable = usable(memory, address, length);
    return usable == 0 ? 0 : file.read(memory, address, usable);
  }

  static int write(OpenFile file, Memory memory, int address, int length) throws IOException {
    Errno.require(file.isWritable(), Errno.EBADF);
    int usable = usable(memory, address, length);
    return usable == 0 ? 0 : file.write(memory, address, usable);
  }

  /** Cuts a buffer at the end of memory: Linux moves what it can before it reports a fault. */
  static int usable(Memory memory, int address, int length) throws Errno {
    Errno.require(length >= 0, Errno.EFAULT);
    memory.check(address, Math.min(length, 1));
    return length == 0 ? 0 : Math.min(length, memory.end() - address);
  }

  static Stat statAt(Guest guest, int dirfd, int name, int flags) throws IOException {
    if (dirfd >= 0 && (flags & AT_EMPTY_PATH) != 0 && guest.memory.getByte(name) == 0) {
      return guest.descriptors.get(dirfd).stat();
    }
    return PathCalls.stat(guest, dirfd, name, flags);
  }

  private static int readlink(Guest guest, int name, int buffer, int size) throws IOException {
    if (guest.memory.getString(name, SELF_EXE.length() + 1).equals(SELF_EXE)) {
      return putLink(guest.memory, guest.executable, buffer, size);
    }
    return PathCalls.readlink(guest, PathCalls.AT_FDCWD, name, buffer, size);
  }

  static int putLink(Memory memory, String target, int buffer, int size) throws Errno {
    Errno.require(size > 0, Errno.EINVAL);
    int length = Math.min(size, target.length());
    memory.putLatin1(buffer, target.substring(0, length));
    return length;
  }

  private static int getrlimit(Guest guest, int resource, int limits) throws Errno {
    if (resource != RLIMIT_STACK) {
      return ProcessCalls.prlimit(guest, 0, resource, 0, limits, false);
    }
    guest.memory.putInt(limits, guest.space.stackSize());
    guest.memory.putInt(limits + 4, guest.space.stackSize());
    return 0;
  }

  private static int setThreadArea(Cpu cpu, int address) {
    cpu.tls = address;
    return 0;
  }

  private static int getrandom(Memory memory, int address, int length) throws Errno {
    int count = Math.min(usable(memory, address, length), MAX_RANDOM);
    memory.putBytes(address, Host.randomBytes(count), 0, count);
    return count;
  }
}
