package ferry.runtime;

/** The end of a guest, by exit or by a signal. Throwing it unwinds the guest's frames. */
final class Termination extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The exit status, as a shell shows it. */
  final int status;

  /** The fatal signal by its MIPS number, or 0 after an exit. */
  final int signal;

  Termination(int status) {
    super(null, null, false, false);
    this.status = status & 0xff;
    this.signal = 0;
  }

  /** A death by signal. The cause, if any, is the Java exception that showed the fault. */
  Termination(int signal, String detail, Throwable cause) {
    super(Signal.describe(signal, detail), cause);
    this.status = Signal.exitStatus(signal);
    this.signal = signal;
    if (cause != null) {
      setStackTrace(cause.getStackTrace());
    }
  }
}
