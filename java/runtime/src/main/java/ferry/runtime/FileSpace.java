package ferry.runtime;

/** The files that a guest can name. */
final class FileSpace {
  static FileSpace ofHost() {
    return new FileSpace();
  }
}
