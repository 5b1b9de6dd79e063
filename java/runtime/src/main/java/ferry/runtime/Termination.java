package ferry.runtime;

/**
 * The end of a process or thread, by exit or by a signal. Throwing it unwinds the guest's frames.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // The shared ones have no stack trace.
final class Termination extends RuntimeException {
  /** An exec has given the thread another program. */
  static final Termination REPLACED = new Termination(0, true);

  /** Ends one thread that has never run, or is the runtime's own. */
  static final Termination KILLED = new Termination(0, true);

  /** Java code has interrupted the thread while it waited. */
  static final Termination INTERRUPTED =
      new Termination(128 + Signal.KILL, Signal.KILL, false, false);

  static final Termination OUT_OF_TIME =
      new Termination(128 + Signal.KILL, Signal.KILL, false, false);

  /** Java code has no more use for the guest. */
  static final Termination CLOSED = new Termination(128 + Signal.KILL, false);

  /** A library's start-up code has come to where a program would call main. */
  static final Termination READY = new Termination(0, true);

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
    this(status & 0xff, 0, isOfThread, false);
  }

  private Termination(int status, int signal, boolean isOfThread, boolean isTraced) {
    super(null, null, false, isTraced);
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

  /** An exit, or a thread's finding that it has been killed. An embedder is told where that was. */
  static Termination here(Kernel kernel, int status, boolean isOfThread) {
    return new Termination(status & 0xff, 0, isOfThread, !kernel.seesHost);
  }

  /** The status as wait gives it. */
  int waitStatus() {
    return signal != 0 ? signal : status << 8;
  }
}
