package ferry.runtime;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * A command's exec of one of the host's own programs, as system and popen need. The process stays,
 * to stand for the program and to carry its three standard streams.
 */
final class HostProgram {
  private static final int BUFFER_SIZE = 64 << 10;

  private final Task task;
  private final WaitQueue changes = new WaitQueue();

  /** How many of its outputs have yet to be carried to their end. */
  private int flowing;

  private HostProgram(Task task) {
    this.task = task;
  }

  /** The host would hand any other file to its shell. These start ELF, PE and Mach-O files. */
  static boolean isOne(String header) {
    return header.startsWith("\177ELF")
        || header.startsWith("MZ")
        || header.startsWith("\317\372")
        || header.startsWith("\312\376");
  }

  static Termination run(Task task, Place place, List<String> arguments, String[] environment)
      throws IOException {
    Guest guest = task.guest;
    List<String> command = new ArrayList<>(List.of(pathOf(place, arguments.get(0))));
    for (String argument : arguments.subList(1, arguments.size())) {
      command.add(carry(argument));
    }
    ProcessBuilder builder = new ProcessBuilder(command);
    Place directory = PathCalls.find(guest, PathCalls.AT_FDCWD, ".", true);
    builder.directory(
        guest.directory == null || directory.path == null
            ? null
            : new File(carry(Names.toName(directory.path))));
    setEnvironment(builder.environment(), environment);
    OpenFile[] files = new OpenFile[3];
    for (int fd = 0; fd < files.length; fd++) {
      files[fd] = guest.descriptors.closesOnExec(fd) ? null : guest.descriptors.find(fd);
    }
    redirect(builder, files);
    Process process = builder.start();
    try {
      ExecCalls.leaveProgram(task);
      return new HostProgram(task).attend(process, builder, files);
    } finally {
      if (process.isAlive()) {
        boolean isKilled = guest.ending != null && guest.ending.signal == Signal.KILL;
        (isKilled ? process.destroyForcibly() : process).toHandle().destroy();
      }
    }
  }

  /**
   * Java can't set argv[0], and a program may go by it, so the name that was used is kept if it can
   * be.
   */
  private static String pathOf(Place place, String first) throws IOException {
    String last = first.substring(first.lastIndexOf('/') + 1);
    for (String name :
        List.of(first, Names.join(Names.parent(place.name), last), "/usr/bin/" + last)) {
      File file = new File(carry(name));
      if (file.isAbsolute()
          && file.isFile()
          && Stat.of(file.toPath(), true).isSameFile(place.stat)) {
        return file.getPath();
      }
    }
    return carry(Names.toName(place.path));
  }

  /** The JVM would turn what its locale can't spell into question marks. */
  private static String carry(String bytes) throws Errno {
    String text = Host.decode(bytes);
    boolean fits =
        Host.isAscii(bytes)
            || (Host.encode(text).equals(bytes)
                && (File.separatorChar != '/'
                    || Charset.forName(System.getProperty("sun.jnu.encoding", "US-ASCII"))
                        .name()
                        .equals("UTF-8")));
    Errno.require(fits, Errno.EILSEQ);
    return text;
  }

  /** A variable that the guest hasn't changed is left as the JVM has it, with its exact bytes. */
  private static void setEnvironment(Map<String, String> target, String[] environment)
      throws Errno {
    List<String> inherited = List.of(Host.environment());
    List<String> names = new ArrayList<>();
    for (String entry : environment) {
      int equals = entry.indexOf('=');
      if (equals > 0) {
        names.add(Host.decode(entry.substring(0, equals)));
        if (!inherited.contains(entry)) {
          target.put(carry(entry.substring(0, equals)), carry(entry.substring(equals + 1)));
        }
      }
    }
    target.keySet().retainAll(names);
  }

  private static void redirect(ProcessBuilder builder, OpenFile[] files) {
    ProcessBuilder.Redirect[] how = new ProcessBuilder.Redirect[files.length];
    for (int fd = 0; fd < files.length; fd++) {
      boolean isSame =
          files[fd] instanceof StreamFile stream && stream.hostFd == fd && !stream.isReadingAhead();
      how[fd] = isSame ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE;
    }
    builder.redirectInput(how[0]).redirectOutput(how[1]).redirectError(how[2]);
    builder.redirectErrorStream(files[1] == files[2]);
  }

  private Termination attend(Process process, ProcessBuilder builder, OpenFile[] files)
      throws IOException {
    if (builder.redirectInput().equals(ProcessBuilder.Redirect.PIPE)) {
      carry(files[0], null, process.getOutputStream());
    }
    if (builder.redirectOutput().equals(ProcessBuilder.Redirect.PIPE)) {
      carry(files[1], process.getInputStream(), null);
    }
    if (builder.redirectError().equals(ProcessBuilder.Redirect.PIPE)
        && !builder.redirectErrorStream()) {
      carry(files[2], process.getErrorStream(), null);
    }
    task.guest.descriptors.closeRange(files.length, Integer.MAX_VALUE);
    Background.WORKERS.execute(() -> awaitExit(process));
    task.signals().setBlocked(new BitSet());
    try (Wait wait = new Wait(task, Wait.FOREVER, 0)) {
      while (process.isAlive() || flowing > 0) {
        wait.sleepOn(changes);
      }
    }
    int signal = Signal.ofExitStatus(process.exitValue());
    return signal == 0
        ? new Termination(process.exitValue(), false)
        : new Termination(signal, null, null);
  }

  private void awaitExit(Process process) {
    process.onExit().join();
    changes.wakeAll();
  }

  /** Each stream is carried by a thread of the guest's process, so that it can wait as any does. */
  private void carry(OpenFile file, InputStream from, OutputStream to) throws Errno {
    Task carrier = new Task(task.guest, task.kernel.newId());
    carrier.signals().setBlocked(BitSet.valueOf(new long[] {-1, -1}));
    flowing += from != null ? 1 : 0;
    Background.WORKERS.execute(() -> copyAll(carrier, file, from, to));
  }

  private void copyAll(Task carrier, OpenFile file, InputStream from, OutputStream to) {
    Memory buffer = Memory.scratch(BUFFER_SIZE);
    try (Closeable stream = from != null ? from : to) {
      while (stream != null && file != null && copySome(carrier, file, buffer, from, to)) {}
    } catch (IOException | Termination e) {
      // One end has gone, and the close tells the other.
    }
    task.kernel.lock.lock();
    try {
      flowing -= from != null ? 1 : 0;
      carrier.finish(Termination.KILLED);
      changes.wakeAll();
    } finally {
      task.kernel.lock.unlock();
    }
  }

  private static boolean copySome(
      Task carrier, OpenFile file, Memory buffer, InputStream from, OutputStream to)
      throws IOException {
    int count = from != null ? from.read(buffer.bytes()) : 0;
    carrier.enter();
    try {
      if (from == null) {
        count = Transfers.read(carrier, file, buffer, 0, BUFFER_SIZE);
      }
      for (int done = 0; from != null && done < count; ) {
        done += Transfers.write(carrier, file, buffer, done, count - done);
      }
    } finally {
      carrier.stepOut();
    }
    if (to != null) {
      to.write(buffer.bytes(), 0, count);
      to.flush();
    }
    return count > 0;
  }
}
