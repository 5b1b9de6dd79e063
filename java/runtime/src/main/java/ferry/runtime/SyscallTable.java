package ferry.runtime;

import java.io.IOException;

/** Sends each syscall to the class that serves it. */
final class SyscallTable {
  private SyscallTable() {}

  static int call(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp) throws IOException {
    Guest guest = cpu.guest;
    return switch (number) {
      case 4194 -> SignalCalls.sigaction(guest, a0, a1, a2, a3);
      case 4195 -> SignalCalls.sigprocmask(guest, a0, a1, a2, a3);
      case 4266 -> SignalCalls.tgkill(guest, a0, a1, a2);
      default -> -Errno.ENOSYS;
    };
  }
}
