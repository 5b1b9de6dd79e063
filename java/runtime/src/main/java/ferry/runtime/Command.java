package ferry.runtime;

import java.io.File;
import java.io.IOException;

/** Runs a program as a command: with the JVM's streams, environment, files and exit status. */
public final class Command {
  private static final int STACK_SIZE = 8 << 20;

  /** What a shell reports for a program that it could not start. */
  private static final int CANNOT_START = 126;

  private Command() {}

  /**
   * Runs the program until it and all its descendants have ended. Returns if its status is 0, and
   * else exits the JVM with it.
   */
  public static void run(Program program, String[] arguments) {
    String path = path(program);
    int status;
    try {
      Guest guest = start(program, path, arguments);
      guest.kernel.awaitEnd();
      status = guest.ending.status;
    } catch (OutOfMemoryError e) {
      System.err.println(path + ": error: the Java heap is too small for this program; raise -Xmx");
      status = CANNOT_START;
    } catch (Errno e) {
      System.err.println(path + ": error: the arguments and environment are too long");
      status = CANNOT_START;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    // In recent JDKs System.exit starts the logging system, which outlasts a small program.
    if (status != 0) {
      System.exit(status);
    }
  }

  private static Guest start(Program program, String path, String[] arguments) throws Errno {
    Kernel kernel = new Kernel(STACK_SIZE, Integer.MAX_VALUE);
    kernel.seesHost = true;
    kernel.allowsNetwork = true;
    Guest guest = kernel.boot(program, Host.pid(), Host.guestName(real(new File(path))));
    for (int fd = 0; fd < 3; fd++) {
      guest.descriptors.put(fd, StreamFile.standard(fd), false);
    }
    String name = path.endsWith(".jar") ? path.substring(0, path.length() - 4) : path;
    Task task = new Task(guest, guest.pid);
    task.start =
        InitialStack.build(guest.space, Host.arguments(name, arguments), Host.environment());
    task.launch();
    return guest;
  }

  private static File real(File file) {
    try {
      return file.getCanonicalFile();
    } catch (IOException e) {
      return file;
    }
  }

  /** The JAR as the user named it, or else the main class. */
  private static String path(Program program) {
    String classPath = System.getProperty("java.class.path", "");
    boolean oneJar = classPath.endsWith(".jar") && !classPath.contains(File.pathSeparator);
    return oneJar ? classPath : program.getClass().getName();
  }
}
