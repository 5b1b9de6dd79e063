package ferry.runtime;

/**
 * The end of a process or thread, by exit or by a signal. Throwing it unwinds the guest's frames.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // The shared ones have no stack trace.
final class Termination extends RuntimeException {
  /** An exec has given the thread another program. */
  static final Termination REPLACED = new Termination(0, true);

  /** Another thread has ended this one, or its process. */
  static final Termination KILLED = new Termination(0, true);

  /** Java code has interrupted the thread while it waited. */
  static final Termination INTERRUPTED = new Termination(128 + Signal.KILL, Signal.KILL, false);

  private static final long serialVersionUID = 1;

  /** The exit status, as a shell shows it. */
  final int status;

  /** The fatal signal by its MIPS number, or 0 after an exit. */
  final int signal;

  /** Whether the process's other threads go on. */
  final boolean isOfThread;

  /** Whether the program's own code went wrong, rather than a signal being sent. */
  final boolean isFault;

  Termination(int status, boolean isOfThread) {
    this(status & 0xff, 0, isOfThread);
  }

  private Termination(int status, int signal, boolean isOfThread) {
    super(null, null, false, false);
    this.status = status;
    this.signal = signal;
    this.isOfThread = isOfThread;
    this.isFault = false;
  }

  /** A death by signal. The cause, if any, is the Java exception that showed the fault. */
  Termination(int signal, String fault, Throwable cause) {
    super(Signal.describe(signal, fault), cause);
    this.status = Signal.exitStatus(signal);
    this.signal = signal;
    this.isOfThread = false;
    this.isFault = fault != null;
    if (cause != null) {
      setStackTrace(cause.getStackTrace());
    }
  }

  /** The status as wait gives it. */
  int waitStatus() {
    return signal != 0 ? signal : status << 8;
  }
}
