package ferry.runtime;

import java.io.IOException;

/**
 * The way into the kernel. It serves the syscalls that every program makes between its start and
 * its exit, so that a small one loads few classes; {@link SyscallTable} has the rest.
 */
final class Syscalls {
  static final int FORK = 4002;
  static final int CLONE = 4120;
  static final int AT_EMPTY_PATH = 0x1000;

  private static final int RLIMIT_STACK = 3;
  private static final int MAX_RANDOM = 1 << 20;

  private Syscalls() {}

  static int call(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp) {
    Task task = cpu.task;
    while (true) {
      int result;
      task.enter();
      try {
        result = serve(task, number, a0, a1, a2, a3, sp);
      } finally {
        task.leave();
      }
      boolean restarts = !cpu.attention || TaskSignals.deliver(task, sp);
      if (result != -Errno.RESTART || !restarts) {
        return result == -Errno.RESTART ? -Errno.EINTR : result;
      }
    }
  }

  /** Any syscall may tell another process about shared memory, or hear from it. */
  private static int serve(Task task, int number, int a0, int a1, int a2, int a3, int sp) {
    AddressSpace space = task.guest.space;
    space.synchronize();
    try {
      return dispatch(task, number, a0, a1, a2, a3, sp);
    } catch (IOException
        | UnsupportedOperationException
        | IllegalArgumentException
        | IllegalStateException e) {
      return -HostErrors.errno(e); // The unchecked ones are a mounted file system's or a socket's.
    } catch (IndexOutOfBoundsException e) {
      return -Errno.EFAULT;
    } finally {
      space.synchronize();
    }
  }

  private static int dispatch(Task task, int number, int a0, int a1, int a2, int a3, int sp)
      throws IOException {
    Guest guest = task.guest;
    Memory memory = guest.memory;
    return switch (number) {
      // exit, exit_group
      case 4001, 4246 -> throw Termination.here(task.kernel, a0, number == 4001);
      // read: A host's pipe or terminal is read a byte ahead while a signal could interrupt the
      // wait.
      case 4003 -> Transfers.read(task, guest.descriptors.get(a0), memory, a1, a2);
      // write: A write to a host's pipe or terminal always waits, and no handler interrupts it.
      case 4004 -> Transfers.write(task, guest.descriptors.get(a0), memory, a1, a2);
      // getpid: A command's first process has the JVM's; the others' lie above any of the host's.
      case 4020 -> guest.pid;
      // brk: The break can't pass a mapping, and has half the stack's size below the first.
      case 4045 -> guest.space.brk(a0);
      // getrlimit
      case 4076 -> getrlimit(guest, a0, a1);
      // readlink: Targets lose doubled and final slashes.
      case 4085 -> readlink(task, a0, a1, a2, sp);
      // mprotect: Not enforced, but a thread's stack ends at a page that can't be written.
      case 4125 -> mprotect(guest.space, a0, a1, a2);
      // gettid
      case 4222 -> task.id;
      // set_tid_address
      case 4252 -> setTidAddress(task, a0);
      // set_thread_area
      case 4283 -> setThreadArea(task.cpu, a0);
      // set_robust_list
      case 4309 -> setRobustList(task, a0);
      // getrandom: At most 1 MB at a time.
      case 4353 -> getrandom(memory, a0, a1);
      // statx: Inode numbers are folded to 31 bits, and holes count as blocks.
      case 4366 -> statx(task, a0, a1, a2, sp);
      // rseq: ENOSYS.
      case 4367 -> -Errno.ENOSYS;
      default -> SyscallTable.call(task, number, a0, a1, a2, a3, sp);
    };
  }

  /** Whether a stat's arguments name a descriptor itself. */
  static boolean isOfDescriptor(Memory memory, int dirfd, int name, int flags) {
    return dirfd >= 0 && (flags & AT_EMPTY_PATH) != 0 && memory.getByte(name) == 0;
  }

  private static int statx(Task task, int dirfd, int name, int flags, int sp) throws IOException {
    Memory memory = task.guest.memory;
    return isOfDescriptor(memory, dirfd, name, flags)
        ? task.guest.descriptors.get(dirfd).stat().writeStatx(memory, memory.getInt(sp + 16))
        : SyscallTable.call(task, 4366, dirfd, name, flags, 0, sp);
  }

  private static int readlink(Task task, int name, int buffer, int size, int sp)
      throws IOException {
    Memory memory = task.guest.memory;
    return memory.getString(name, OwnFiles.SELF_EXE.length() + 1).equals(OwnFiles.SELF_EXE)
        ? putLink(memory, task.guest.executable, buffer, size)
        : SyscallTable.call(task, 4085, name, buffer, size, 0, sp);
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

  private static int mprotect(AddressSpace space, int address, int length, int protection)
      throws Errno {
    Errno.require(address % AddressSpace.PAGE == 0, Errno.EINVAL);
    space.markGuard(
        address, AddressSpace.roundUp(length), (protection & MemoryCalls.PROT_WRITE) == 0);
    return 0;
  }

  private static int setTidAddress(Task task, int address) {
    task.clearedAtEnd = address;
    return task.id;
  }

  private static int setRobustList(Task task, int head) {
    task.robustList = head;
    return 0;
  }

  private static int setThreadArea(Cpu cpu, int address) {
    cpu.tls = address;
    return 0;
  }

  private static int getrandom(Memory memory, int address, int length) throws Errno {
    int count = Math.min(Transfers.usable(memory, address, length), MAX_RANDOM);
    memory.putBytes(address, Host.randomBytes(count), 0, count);
    return count;
  }
}
