package ferry.runtime;

/** Unwinds translated frames for a long jump. Where it goes is in the {@link Cpu}. */
public final class Jump extends RuntimeException {
  private static final long serialVersionUID = 1;

  @SuppressWarnings("StaticAssignmentOfThrowable") // It has no state, not even a stack trace.
  static final Jump INSTANCE = new Jump();

  private Jump() {
    super(null, null, false, false);
  }
}
