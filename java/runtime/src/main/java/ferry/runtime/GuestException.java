package ferry.runtime;

/**
 * The end of an instance in the middle of a call. The stack trace starts with the C frames. The
 * instance refuses further calls; the JVM and other instances are unharmed.
 */
public class GuestException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private GuestException(String message) {
    super(message);
  }

  /** A bad pointer, a division by zero, a failed assertion, or any other fatal signal. */
  public static final class Fault extends GuestException {
    private static final long serialVersionUID = 1;

    Fault(String message) {
      super(message);
    }
  }

  /** A call of {@code exit}. */
  public static final class Exit extends GuestException {
    private static final long serialVersionUID = 1;

    private final int status;

    Exit(int status) {
      super("exit with status " + status);
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  /** A call that ran out of time or stack, or whose arguments didn't fit in the memory. */
  public static final class Limit extends GuestException {
    private static final long serialVersionUID = 1;

    Limit(String message) {
      super(message);
    }
  }

  /** An interrupt of the calling thread, whose flag stays set. */
  public static final class Interrupted extends GuestException {
    private static final long serialVersionUID = 1;

    Interrupted() {
      super("the thread was interrupted");
    }
  }

  /** Tells how a guest ended. {@code where} has the Java stack of the thread that found out. */
  static GuestException of(Program program, Termination end, Throwable where) {
    GuestException exception;
    if (end == Termination.INTERRUPTED) {
      exception = new Interrupted();
    } else if (end == Termination.OUT_OF_TIME) {
      exception = new Limit("the time limit is past");
    } else if (end.signal == 0) {
      exception = new Exit(end.status);
    } else {
      boolean isLimit =
          end.getMessage().endsWith(Faults.OVERFLOW) || end.getCause() instanceof OutOfMemoryError;
      exception = isLimit ? new Limit(end.getMessage()) : new Fault(end.getMessage());
    }
    exception.setStackTrace(
        CallStack.mixed(program.getClass(), where.getStackTrace(), exception.getStackTrace()));
    return exception;
  }
}
