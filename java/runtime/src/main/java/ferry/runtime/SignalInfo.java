package ferry.runtime;

/** A signal on its way: a siginfo_t. */
final class SignalInfo {
  static final int SIZE = 128;

  static final int SI_USER = 0;
  static final int SI_TIMER = -3;
  static final int SI_TKILL = -6;
  static final int SI_KERNEL = 0x80;

  /** The code of SEGV_MAPERR, ILL_ILLOPC, FPE_INTDIV and TRAP_BRKPT alike. */
  static final int SI_FAULT = 1;

  static final int FPE_INTOVF = 2;

  final int signal;
  final int code;

  /** The sender's pid, a timer's id, or the address of a fault. */
  final int first;

  /** The sender's uid, or a timer's overruns. */
  int second;

  /** The value that was sent along, or a child's status. */
  final int third;

  boolean isPending;

  SignalInfo(int signal, int code, int first, int second, int third) {
    this.signal = signal;
    this.code = code;
    this.first = first;
    this.second = second;
    this.third = third;
  }

  void write(Memory memory, int address) {
    memory.fill(address, SIZE, 0);
    memory.putInt(address, signal);
    memory.putInt(address + 4, code);
    memory.putInt(address + 12, first);
    memory.putInt(address + 16, second);
    memory.putInt(address + 20, third);
  }
}
