package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What an instance or a program is granted. At first that is 64 MB of memory, of which 256 KB are
 * stack, and one thread: no files, network, environment or input, and its output is dropped. One
 * sandbox can start many guests, which share nothing but what it grants.
 */
public final class Sandbox {
  private static final int MIN_STACK = 16 << 10;

  private record Grant(String name, Path root, boolean isReadOnly) {}

  long timeLimit = Wait.FOREVER;

  private final List<Grant> mounts = new ArrayList<>();
  private final Map<String, String> environment = new LinkedHashMap<>();
  private int memoryLimit = 64 << 20;
  private int stackLimit = 256 << 10;
  private int taskLimit = 1;
  private boolean allowsNetwork;
  private String directory;
  private InputStream input = InputStream.nullInputStream();
  private OutputStream output = OutputStream.nullOutputStream();
  private OutputStream errors = OutputStream.nullOutputStream();

  public Sandbox() {}

  private static int inRange(long value, long least, String what) {
    if (value < least) {
      throw new IllegalArgumentException(what + " must be at least " + least);
    }
    return (int) Math.min(value, Integer.MAX_VALUE);
  }

  /** Limits each process's memory, with its code and stack. Past it, malloc returns NULL. */
  public Sandbox memoryLimit(long bytes) {
    memoryLimit = inRange(bytes, MIN_STACK, "the memory limit");
    return this;
  }

  public Sandbox stackLimit(long bytes) {
    stackLimit = Math.min(inRange(bytes, MIN_STACK, "the stack limit"), 1 << 30);
    return this;
  }

  /** Limits each call from Java, or a whole program, to within about 20 ms. */
  public Sandbox timeLimit(Duration time) {
    inRange(TimeUnit.MILLISECONDS.convert(time), 1, "the time limit in milliseconds");
    timeLimit = TimeUnit.NANOSECONDS.convert(time);
    return this;
  }

  /** Allows this many threads and processes in all, up to 512. */
  public Sandbox taskLimit(int count) {
    taskLimit = Math.min(inRange(count, 1, "the task limit"), Kernel.MAX_TASKS);
    return this;
  }

  /** Lets the guest read and change a folder or file of any file system, under an absolute name. */
  public Sandbox mount(String name, Path root) {
    mounts.add(new Grant(Host.encode(name), root, false));
    return this;
  }

  public Sandbox mountReadOnly(String name, Path root) {
    mounts.add(new Grant(Host.encode(name), root, true));
    return this;
  }

  /** Sets the guest's working directory, by its own name for it. */
  public Sandbox directory(String name) {
    directory = Host.encode(name);
    return this;
  }

  /** Allows sockets, to and from any address that the JVM can use. */
  public Sandbox allowNetwork() {
    allowsNetwork = true;
    return this;
  }

  public Sandbox environment(String name, String value) {
    if (name.isEmpty() || name.contains("=")) {
      throw new IllegalArgumentException("no environment variable can be called '" + name + "'");
    }
    environment.put(name, Call.checkText(name + "=" + value));
    return this;
  }

  /** The guest never closes any of its three streams. */
  public Sandbox input(InputStream stream) {
    input = stream;
    return this;
  }

  public Sandbox output(OutputStream stream) {
    output = stream;
    return this;
  }

  public Sandbox errors(OutputStream stream) {
    errors = stream;
    return this;
  }

  /**
   * Translates a static MIPS executable, for {@link #start}. It needs ferry.jar on the class path.
   */
  public static Program translate(byte[] executable) throws IOException {
    return Executables.translate(executable, false);
  }

  /** The same for {@link Instance#start}, with what {@code ferry cc --library} links. */
  public static Program translateLibrary(byte[] executable) throws IOException {
    return Executables.translate(executable, true);
  }

  /** Starts a whole program on a thread of its own. The first argument is its name. */
  public GuestProcess start(Program program, String... arguments) {
    return new GuestProcess(prepare(program, arguments), timeLimit);
  }

  /** Returns the first thread of a new system, ready to run. */
  Task prepare(Program program, String... arguments) {
    Kernel kernel = new Kernel(stackLimit, memoryLimit);
    kernel.allowsNetwork = allowsNetwork;
    kernel.maxTasks = taskLimit;
    Guest guest = kernel.boot(program, 1, "/program");
    guest.descriptors.put(0, new StreamFile(input, null), false);
    guest.descriptors.put(1, new StreamFile(null, output), false);
    guest.descriptors.put(2, new StreamFile(null, errors), false);
    Task task = new Task(guest, guest.pid);
    try {
      grantFiles(guest);
      task.start =
          InitialStack.build(
              guest.space, encode(arguments), encode(environment.values().toArray(new String[0])));
    } catch (Errno e) {
      throw new IllegalArgumentException(
          e.number == Errno.E2BIG
              ? "the arguments and environment need over half the stack"
              : "no mount has the directory " + Host.decode(directory),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return task;
  }

  private void grantFiles(Guest guest) throws IOException {
    for (Grant grant : mounts) {
      guest.kernel.mounts().add(grant.name(), grant.root(), grant.isReadOnly());
    }
    if (directory != null) {
      PathCalls.chdir(guest, PathCalls.find(guest, PathCalls.AT_FDCWD, directory, true));
    }
  }

  private static String[] encode(String[] texts) {
    String[] encoded = new String[texts.length];
    for (int i = 0; i < texts.length; i++) {
      encoded[i] = Host.encode(Call.checkText(texts[i]));
    }
    return encoded;
  }
}
