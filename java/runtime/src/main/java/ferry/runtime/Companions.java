package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * What lies beside a program in its JAR: the others that {@code --with} put there, and its symbols.
 */
final class Companions {
  private Companions() {}

  /** Each resource holds keys and values in turn, each ended by a zero. */
  private static String[] read(Class<?> main, String extension) {
    try (InputStream in = Program.resource(main, extension)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).split("\0", -1);
    } catch (IOException e) {
      throw new LinkageError("the JAR of " + main.getName() + " is damaged", e);
    }
  }

  static Map<String, Integer> readSymbols(Program program) {
    String[] fields = read(program.getClass(), "symbols");
    Map<String, Integer> symbols = new HashMap<>();
    for (int i = 0; i + 1 < fields.length; i += 2) {
      symbols.put(Host.decode(fields[i]), Integer.parseInt(fields[i + 1], 16));
    }
    return symbols;
  }

  static void add(Program program, Map<String, Program> byPath) {
    Class<?> main = program.getClass();
    Map<String, Program> byName = new HashMap<>(Map.of(main.getName(), program));
    String[] fields = read(main, "with");
    try {
      for (int i = 0; i + 1 < fields.length; i += 2) {
        String name = Host.decode(fields[i + 1]);
        if (!byName.containsKey(name)) {
          byName.put(name, instantiate(main.getClassLoader(), name));
        }
        byPath.put(fields[i], byName.get(name));
      }
    } catch (IOException e) {
      throw new LinkageError(e.getMessage(), e);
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
