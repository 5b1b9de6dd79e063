package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** The other programs of a JAR, which {@code --with} put there. */
final class Companions {
  private Companions() {}

  /** The resource holds paths and class names in turn, each ended by a zero. */
  static void add(Program program, Map<String, Program> byPath) {
    Class<?> main = program.getClass();
    Map<String, Program> byName = new HashMap<>(Map.of(main.getName(), program));
    try (InputStream in =
        main.getResourceAsStream("/" + main.getName().replace('.', '/') + ".with")) {
      String[] fields = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).split("\0", -1);
      for (int i = 0; i + 1 < fields.length; i += 2) {
        String name = Host.decode(fields[i + 1]);
        if (!byName.containsKey(name)) {
          byName.put(name, instantiate(main.getClassLoader(), name));
        }
        byPath.put(fields[i], byName.get(name));
      }
    } catch (IOException e) {
      throw new LinkageError("the JAR of " + main.getName() + " is damaged", e);
    }
  }

  static Program instantiate(ClassLoader loader, String name) throws IOException {
    try {
      return loader.loadClass(name).asSubclass(Program.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IOException("cannot load " + name + ": " + e, e);
    }
  }
}
