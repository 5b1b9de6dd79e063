package ferry.runtime;

/**
 * A pointer to one type of struct or union. Generated classes extend it, with any fields'
 * accessors.
 */
public abstract class Handle implements AutoCloseable {
  private final Pointer pointer;

  protected Handle(Pointer pointer) {
    this.pointer = pointer;
  }

  /** Returns the pointer of a handle, or a pointer or null as it is. */
  public static Pointer pointerOf(Object value) {
    return value instanceof Handle handle ? handle.pointer : (Pointer) value;
  }

  public final Pointer pointer() {
    return pointer;
  }

  /** Frees it, if it is Java's to free; see {@link Pointer#close}. */
  @Override
  public final void close() {
    pointer.close();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof Handle that && pointer.equals(that.pointer);
  }

  @Override
  public final int hashCode() {
    return pointer.hashCode();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "@" + pointer;
  }
}
