package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * execve: of a program in the JAR, a MIPS executable, a script, or for a command, a host's program.
 */
final class ExecCalls {
  private static final int HEADER_SIZE = 256;
  private static final int MAX_SCRIPT_DEPTH = 4;
  private static final int MAX_STRING = 128 << 10;
  private static final int EM_MIPS = 8;

  private ExecCalls() {}

  static int execve(Task task, int name, int argv, int envp) throws IOException {
    Guest guest = task.guest;
    String path = PathCalls.readName(guest, name);
    List<String> arguments = readStrings(guest, argv);
    if (arguments.isEmpty()) {
      arguments.add("");
    }
    return exec(task, path, arguments, readStrings(guest, envp).toArray(new String[0]), 0);
  }

  private static List<String> readStrings(Guest guest, int vector) throws Errno {
    List<String> strings = new ArrayList<>();
    long size = 0;
    for (int at = vector; vector != 0 && guest.memory.getInt(at) != 0; at += 4) {
      String string = guest.memory.getString(guest.memory.getInt(at), MAX_STRING);
      size += string.length() + 5;
      Errno.require(string.length() < MAX_STRING && size < guest.space.stackSize(), Errno.E2BIG);
      strings.add(string);
    }
    return strings;
  }

  private static int exec(
      Task task, String path, List<String> arguments, String[] environment, int depth)
      throws IOException {
    Guest guest = task.guest;
    String known = path.equals(OwnFiles.SELF_EXE) ? guest.executable : path;
    Program program =
        path.equals(OwnFiles.SELF_EXE) ? guest.space.program : task.kernel.programs.get(path);
    if (program == null) {
      Place place = PathCalls.find(guest, PathCalls.AT_FDCWD, path, true);
      known = place.name;
      program = Executables.ofJar(task.kernel, place);
      String header = program == null ? readHeader(place) : "";
      if (header.startsWith("#!")) {
        Errno.require(depth < MAX_SCRIPT_DEPTH, Errno.ELOOP);
        arguments.set(0, path);
        arguments.addAll(0, interpreter(header));
        return exec(task, arguments.get(0), arguments, environment, depth + 1);
      } else if (program == null && !isMips(header)) {
        Errno.require(task.kernel.seesHost && HostProgram.isOne(header), Errno.ENOEXEC);
        throw HostProgram.run(task, place, arguments, environment);
      }
      program = program != null ? program : Executables.translated(task, place);
    }
    throw load(task, program, known, arguments.toArray(new String[0]), environment);
  }

  private static String readHeader(Place place) throws IOException {
    Errno.require(place.stat().type() == Stat.S_IFREG && place.path != null, Errno.EACCES);
    PathCalls.access(place, PathCalls.X_OK);
    Errno.require(!FileLocks.isLocked(place.stat), Errno.ETXTBSY); // Our close would unlock it.
    try (InputStream in = Files.newInputStream(place.path)) {
      return new String(in.readNBytes(HEADER_SIZE), StandardCharsets.ISO_8859_1);
    }
  }

  private static boolean isMips(String header) {
    return header.startsWith("\177ELF")
        && header.length() > 20
        && header.charAt(header.charAt(5) == 1 ? 18 : 19) == EM_MIPS;
  }

  /** The interpreter, and all else on the line as one argument. */
  private static List<String> interpreter(String header) throws Errno {
    int end = header.indexOf('\n');
    String line = header.substring(2, end < 0 ? header.length() : end).replace('\t', ' ').trim();
    Errno.require(!line.isEmpty(), Errno.ENOEXEC);
    int space = line.indexOf(' ');
    return space < 0
        ? List.of(line)
        : Arrays.asList(line.substring(0, space), line.substring(space).trim());
  }

  private static Termination load(
      Task task, Program program, String name, String[] arguments, String[] environment)
      throws Errno {
    Kernel kernel = task.kernel;
    AddressSpace space;
    try {
      space = new AddressSpace(program, kernel.stackSize, kernel.maxMemory, kernel);
    } catch (OutOfMemoryError | IllegalArgumentException e) {
      throw new Errno(Errno.ENOMEM);
    }
    task.start = InitialStack.build(space, arguments, environment);
    leaveProgram(task);
    task.guest.executable = name;
    task.guest.use(space);
    task.cpu.space.detach(task.cpu);
    task.cpu = space.attach(task);
    task.cpu.attention = task.signals != null && task.signals.hasDeliverable();
    return Termination.REPLACED;
  }

  /** All that an exec does once it can't fail, but for starting the new program. */
  static void leaveProgram(Task task) {
    Guest guest = task.guest;
    for (Task other : guest.tasks) {
      if (other != task) {
        other.kill();
        task.kernel.tasks.remove(other.id);
      }
    }
    guest.tasks.retainAll(List.of(task));
    task.kernel.tasks.remove(task.id);
    ThreadCalls.release(task);
    task.id = guest.pid;
    task.kernel.tasks.put(task.id, task);
    guest.descriptors.closeForExec();
    guest.signals().dropHandlers();
    if (guest.timers != null) {
      guest.timers.deleteAll(false);
    }
    guest.hasExeced = true;
    guest.holdsParent = false;
    if (guest.parent != null) {
      guest.parent.childChanges().wakeAll();
    }
  }
}
