package ferry.runtime;

/** The state of one guest thread, and translated code's way into the runtime. */
public final class Cpu {
  /** Guest memory. {@link Memory} replaces it on growth, which only a syscall can cause. */
  public byte[] memory;

  /** The lowest address that the stack pointer may take. */
  public int stackLimit;

  /** The thread pointer, as {@code rdhwr $29} reads it. */
  public int tls;

  /** The second result of a call or syscall. */
  public int v1;

  final Guest guest;
  private final Function[] functions;
  private final int textStart;

  Cpu(Guest guest) {
    this.guest = guest;
    this.functions = guest.program.functions;
    this.textStart = guest.program.textStart;
  }

  /** Returns the target of an indirect call, or faults if the address has no translated code. */
  public Function function(int address) {
    int slot = Program.slot(address, textStart);
    Function function = slot >= 0 && slot < functions.length ? functions[slot] : null;
    return function != null ? function : link(address);
  }

  private Function link(int address) {
    Function function = guest.program.function(address);
    if (function == null) {
      throw fault(Faults.NO_CODE, address);
    }
    return function;
  }

  /** Makes a Linux o32 syscall, and returns its result or -errno. More arguments are at sp + 16. */
  public int syscall(int number, int a0, int a1, int a2, int a3, int sp) {
    return Syscalls.call(this, number, a0, a1, a2, a3, sp);
  }

  /**
   * Raises a fault of one of the kinds in {@link Faults}. It always throws; the return type lets a
   * caller end its block with {@code throw}.
   */
  public RuntimeException fault(int kind, int detail) {
    throw Faults.raise(this, kind, detail);
  }
}
