package ferry.runtime;

import java.io.IOException;

/**
 * One guest process. It starts with no descriptors and no files; whoever makes it grants them.
 * Strings that it sees are byte strings, with one character for each byte.
 */
final class Guest {
  /** Java stack bytes to allow for each byte of C stack: an interpreted frame can be over 1 KB. */
  static final int JAVA_STACK_RATIO = 64;

  private static final int AT_PHDR = 3;
  private static final int AT_PHENT = 4;
  private static final int AT_PHNUM = 5;
  private static final int AT_PAGESZ = 6;
  private static final int AT_ENTRY = 9;
  private static final int AT_CLKTCK = 17;
  private static final int AT_SECURE = 23;
  private static final int AT_RANDOM = 25;
  private static final int AT_EXECFN = 31;

  final Program program;
  final AddressSpace space;
  final Memory memory;
  final Cpu cpu;
  final Descriptors descriptors = new Descriptors(this);

  int pid = 1;

  /** The target of /proc/self/exe. */
  String executable = "/program";

  /** Whether the guest sees the host's files and user, as a command does. */
  boolean seesHost;

  /** Null until first used. */
  Signals signals;

  private FileSpace files;

  Guest(Program program, int stackSize, int maxMemory) {
    this.program = program;
    space = new AddressSpace(program, stackSize, maxMemory);
    memory = space.memory;
    cpu = new Cpu(this);
    cpu.stackLimit = space.stackLimit;
    memory.attach(cpu);
  }

  Signals signals() {
    if (signals == null) {
      signals = new Signals(cpu);
    }
    return signals;
  }

  FileSpace files() throws IOException {
    if (files == null) {
      if (!seesHost) {
        throw new Errno(Errno.EACCES);
      }
      files = FileSpace.ofHost();
    }
    return files;
  }

  /** Runs the program on the calling thread until it ends, then closes its descriptors. */
  Termination run(String[] arguments, String[] environment) {
    try {
      int sp = buildStack(arguments, environment);
      cpu.function(program.entry).call(cpu, sp, 0, 0, 0, 0);
      throw cpu.fault(Faults.RETURNED, 0);
    } catch (Termination end) {
      return end;
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      return Faults.escaped(cpu, thrown);
    } finally {
      descriptors.closeRange(0, Integer.MAX_VALUE);
      if (cpu.contexts != null) {
        cpu.contexts.close();
      }
    }
  }

  /** Lays out argc, argv, envp and auxv as Linux does, and returns the stack pointer. */
  private int buildStack(String[] arguments, String[] environment) {
    int random = space.stackTop - 16;
    memory.putBytes(random, Host.randomBytes(16), 0, 16);
    long textSize = sizeOf(arguments) + sizeOf(environment);
    int[] auxv = {
      AT_PHDR,
      program.phdr,
      AT_PHENT,
      32,
      AT_PHNUM,
      program.phnum,
      AT_PAGESZ,
      AddressSpace.PAGE,
      AT_ENTRY,
      program.entry,
      AT_CLKTCK,
      100,
      AT_SECURE,
      0,
      AT_RANDOM,
      random,
      AT_EXECFN,
      (int) (random - textSize),
      0,
      0
    };
    int words = 3 + arguments.length + environment.length + auxv.length;
    if (textSize + 4L * words > space.stackSize() / 2) {
      throw Faults.raise(cpu, Faults.STACK_OVERFLOW, 0);
    }
    int text = (int) (random - textSize);
    int sp = (text - 4 * words) & -16;
    memory.putInt(sp, arguments.length);
    int envp = putStrings(sp + 4, text, arguments);
    int at = putStrings(envp, text + (int) sizeOf(arguments), environment);
    for (int i = 0; i < auxv.length; i++) {
      memory.putInt(at + 4 * i, auxv[i]);
    }
    return sp;
  }

  private static long sizeOf(String[] strings) {
    long size = 0;
    for (String string : strings) {
      size += string.length() + 1;
    }
    return size;
  }

  /** Stores strings and a null-ended vector of them, and returns the address past the vector. */
  private int putStrings(int vector, int text, String[] strings) {
    for (String string : strings) {
      memory.putInt(vector, text);
      memory.putString(text, string);
      vector += 4;
      text += string.length() + 1;
    }
    return vector + 4;
  }
}
