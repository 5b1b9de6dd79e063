import java.io.IOException;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Prints HotSpot's verdict on each class in a JAR, as verify_tool prints Ferry's. */
final class Oracle extends ClassLoader {
  private final ZipFile neighbours;

  private Oracle(ZipFile neighbours) {
    super(null);
    this.neighbours = neighbours;
  }

  /** Neighbours share the loader of the class on trial, and so its run-time package. */
  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    ZipEntry entry = neighbours.getEntry(name.replace('.', '/') + ".class");
    if (entry == null) {
      throw new ClassNotFoundException(name);
    }
    try {
      return define(neighbours, entry);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private Class<?> define(ZipFile jar, ZipEntry entry) throws IOException {
    byte[] bytes = jar.getInputStream(entry).readAllBytes();
    return defineClass(null, bytes, 0, bytes.length);
  }

  private String judge(ZipFile jar, ZipEntry entry) throws IOException {
    try {
      // Reflection links a class without running it.
      return "ok " + define(jar, entry).getDeclaredFields().length;
    } catch (LinkageError | SecurityException | InternalError e) {
      // "other" is about how the class fits among others, not about the class itself.
      String verdict =
          e instanceof ClassFormatError ? "format" : e instanceof VerifyError ? "verify" : "other";
      return verdict + " " + e.toString().replaceAll("[^!-~]+", " ");
    }
  }

  /** Takes the JAR of neighbours, then the JAR to judge. */
  public static void main(String[] args) throws IOException {
    try (ZipFile neighbours = new ZipFile(args[0]);
        ZipFile jar = new ZipFile(args[1])) {
      StringBuilder lines = new StringBuilder();
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          lines
              .append(entry.getName())
              .append(' ')
              .append(new Oracle(neighbours).judge(jar, entry))
              .append('\n');
        }
      }
      System.out.print(lines);
    }
  }
}
