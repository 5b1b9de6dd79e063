package ferry.runtime;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.CodeSource;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds the translated program for an executable file. ferry.jar is the translator, itself
 * translated; it runs as a contained guest, and what it makes is kept by the content of both.
 */
final class Executables {
  private static final String TRANSLATOR_CLASS = "ferry.tool.Ferry";
  private static final String TRANSLATOR_JAR = "ferry.jar";
  private static final String MAIN_CLASS = "ferry.translated.Main";
  private static final int TRANSLATOR_STACK = 8 << 20;
  private static final long MAX_SIZE = 1 << 30;
  private static final Map<String, Program> BY_CONTENT = new HashMap<>();

  private static Program translator;

  /** A system's files that have been run, by their identity, size and times. */
  private final Map<List<Long>, Program> seen = new HashMap<>();

  private Executables() {}

  /** Returns the program of the JAR that a place stands for, or null. */
  static Program ofJar(Kernel kernel, Place place) {
    // A command's argv[0] is its JAR's name without the extension.
    return kernel.programs.get(place.stat == null ? place.name + ".jar" : place.name);
  }

  static Program translated(Task task, Place place) throws IOException {
    Executables known = task.kernel.part(Executables.class);
    known = known != null ? known : task.kernel.addPart(new Executables());
    Stat stat = place.stat;
    List<Long> key = List.of(stat.device, stat.inode, stat.size, stat.modified, stat.changed);
    Program program = known.seen.get(key);
    if (program == null) {
      Errno.require(stat.size <= MAX_SIZE, Errno.ENOMEM);
      program = translateAside(task, place.name, Files.readAllBytes(place.path));
      known.seen.put(key, program);
    }
    return program;
  }

  private static Program translateAside(Task task, String name, byte[] executable)
      throws IOException {
    task.stepOut();
    try {
      return translate(executable, false);
    } catch (IOException e) {
      if (task.kernel.seesHost) {
        System.err.println(Host.decode(name) + ": error: " + e.getMessage());
      }
      throw new Errno(Errno.ENOEXEC);
    } finally {
      task.stepIn();
    }
  }

  /** Returns the program for a MIPS executable. The exception's message says why there is none. */
  static synchronized Program translate(byte[] executable, boolean isLibrary) throws IOException {
    String key = digest(executable) + (isLibrary ? "-library" : "");
    Program program = BY_CONTENT.get(key);
    if (program == null) {
      Path jar = cacheFolder().resolve(key + ".jar");
      if (!Files.exists(jar)) {
        write(executable, isLibrary, jar);
      }
      program =
          Companions.instantiate(
              new URLClassLoader(new URL[] {jar.toUri().toURL()}, Program.class.getClassLoader()),
              isLibrary ? MAIN_CLASS + "Program" : MAIN_CLASS);
      BY_CONTENT.put(key, program);
    }
    return program;
  }

  private static String digest(byte[] executable) throws IOException {
    Class<?> main = translator().getClass();
    // The translator's data holds its version, and differs with each build of it.
    try (InputStream data = main.getResourceAsStream(main.getSimpleName() + "$D0.class")) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(data.readAllBytes());
      return HexFormat.of().formatHex(digest.digest(executable));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }

  private static Path cacheFolder() throws IOException {
    String home = System.getenv("XDG_CACHE_HOME");
    Path base =
        home != null && !home.isEmpty()
            ? Path.of(home)
            : Path.of(System.getProperty("user.home"), ".cache");
    return Files.createDirectories(base.resolve("ferry"));
  }

  private static void write(byte[] executable, boolean isLibrary, Path jar) throws IOException {
    Path folder = Files.createTempDirectory(jar.getParent(), "translating");
    try {
      Files.write(folder.resolve("program"), executable);
      String library = isLibrary ? " --library --bindings none" : "";
      runTranslator(
          folder,
          ("ferry translate program -o program.jar --runtime none --class " + MAIN_CLASS + library)
              .split(" "));
      Files.move(folder.resolve("program.jar"), jar, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      try (Stream<Path> all = Files.walk(folder)) {
        for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private static void runTranslator(Path folder, String... arguments) throws IOException {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    Sandbox sandbox =
        new Sandbox()
            .memoryLimit(Integer.MAX_VALUE)
            .stackLimit(TRANSLATOR_STACK)
            .mount("/", folder);
    try (GuestProcess process = sandbox.errors(errors).start(translator(), arguments)) {
      if (process.waitFor() != 0) {
        throw new IOException(
            errors.toString(StandardCharsets.UTF_8).strip().replaceFirst("^program: error: ", ""));
      }
    } catch (GuestException e) {
      throw new IOException("the translator failed: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the translation was interrupted", e);
    }
  }

  private static Program translator() throws IOException {
    if (translator == null) {
      ClassLoader loader = Program.class.getClassLoader();
      if (loader.getResource(TRANSLATOR_CLASS.replace('.', '/') + ".class") == null) {
        loader = new URLClassLoader(new URL[] {besideRuntime().toUri().toURL()}, loader);
      }
      translator = Companions.instantiate(loader, TRANSLATOR_CLASS);
    }
    return translator;
  }

  private static Path besideRuntime() throws IOException {
    CodeSource source = Program.class.getProtectionDomain().getCodeSource();
    try {
      Path jar =
          source == null
              ? null
              : Path.of(source.getLocation().toURI()).resolveSibling(TRANSLATOR_JAR);
      if (jar != null && Files.isRegularFile(jar)) {
        return jar;
      }
    } catch (URISyntaxException e) {
      // Then it isn't in a folder that we can look in.
    }
    throw new IOException(
        "to run a MIPS executable, put "
            + TRANSLATOR_JAR
            + " beside this JAR or on the class path");
  }
}
