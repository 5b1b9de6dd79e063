package ferry.runtime;

/** What every generated class has, beside its library's own functions. */
public interface Library extends AutoCloseable {
  /** For the plain API: memory, and calls by name. */
  Instance instance();

  /** C's {@code errno}, as the last call left it. */
  default int errno() {
    return instance().errno();
  }

  @Override
  default void close() {
    instance().close();
  }
}
