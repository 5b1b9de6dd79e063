package ferry.runtime;

import java.io.File;

/** Runs a program as a command: with the JVM's streams, environment, files and exit status. */
public final class Command implements Runnable {
  private static final int STACK_SIZE = 8 << 20;

  /** What a shell reports for a program that it could not start. */
  private static final int CANNOT_START = 126;

  private final Program program;
  private final String[] arguments;
  private int status = CANNOT_START;

  private Command(Program program, String[] arguments) {
    this.program = program;
    this.arguments = arguments;
  }

  /** Runs the program to its end. Returns if its status is 0, and else exits the JVM with it. */
  public static void run(Program program, String[] arguments) {
    Command command = new Command(program, arguments);
    Thread thread = command.start((long) STACK_SIZE * Guest.JAVA_STACK_RATIO);
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    // System.exit starts the logging system in recent JDKs, which takes longer than a small
    // program.
    if (command.status != 0) {
      System.exit(command.status);
    }
  }

  private Thread start(long stackSize) {
    try {
      Thread thread = new Thread(null, this, "guest", stackSize);
      thread.start();
      return thread;
    } catch (OutOfMemoryError e) {
      if (stackSize <= STACK_SIZE) {
        throw e;
      }
      return start(stackSize / 4); // A 32-bit JVM, or a limit on address space.
    }
  }

  @Override
  public void run() {
    String path = path();
    Guest guest;
    try {
      guest = new Guest(program, STACK_SIZE, Integer.MAX_VALUE);
    } catch (OutOfMemoryError e) {
      System.err.println(path + ": error: the Java heap is too small for this program; raise -Xmx");
      return;
    }
    guest.seesHost = true;
    guest.pid = Host.pid();
    guest.executable =
        Host.encode(new File(path).getAbsolutePath().replace(File.separatorChar, '/'));
    for (int fd = 0; fd < 3; fd++) {
      guest.descriptors.put(fd, StreamFile.standard(fd), false);
    }
    String name = path.endsWith(".jar") ? path.substring(0, path.length() - 4) : path;
    Termination end = guest.run(Host.arguments(name, arguments), Host.environment());
    status = end.status;
    if (end.signal != 0 && end.signal != Signal.PIPE && end.signal != Signal.INT) {
      System.err.print(
          new File(name).getName()
              + ": "
              + end.getMessage()
              + "\n"
              + CallStack.format(program.getClass(), end.getStackTrace()));
    }
  }

  /** The JAR as the user named it, or else the main class. */
  private String path() {
    String classPath = System.getProperty("java.class.path", "");
    boolean oneJar = classPath.endsWith(".jar") && !classPath.contains(File.pathSeparator);
    return oneJar ? classPath : program.getClass().getName();
  }
}
