package ferry.runtime;

/** Lays out argc, argv, envp and auxv as Linux does. */
final class InitialStack {
  private static final int AT_PHDR = 3;
  private static final int AT_PHENT = 4;
  private static final int AT_PHNUM = 5;
  private static final int AT_PAGESZ = 6;
  private static final int AT_ENTRY = 9;
  private static final int AT_CLKTCK = 17;
  private static final int AT_SECURE = 23;
  private static final int AT_RANDOM = 25;
  private static final int AT_EXECFN = 31;

  private InitialStack() {}

  /** The strings and their vectors may take half of the stack. */
  static Task.Start build(AddressSpace space, String[] arguments, String[] environment)
      throws Errno {
    Memory memory = space.memory;
    Program program = space.program;
    int random = space.stackTop - 16;
    memory.putBytes(random, Host.randomBytes(16), 0, 16);
    long textSize = sizeOf(arguments) + sizeOf(environment);
    int text = (int) (random - textSize);
    int[][] auxv = {
      {AT_PHDR, program.phdr},
      {AT_PHENT, 32},
      {AT_PHNUM, program.phnum},
      {AT_PAGESZ, AddressSpace.PAGE},
      {AT_ENTRY, program.entry},
      {AT_CLKTCK, 100},
      {AT_SECURE, 0},
      {AT_RANDOM, random},
      {AT_EXECFN, text},
      {0, 0}
    };
    int words = 3 + arguments.length + environment.length + 2 * auxv.length;
    Errno.require(textSize + 4L * words <= space.stackSize() / 2, Errno.E2BIG);
    int sp = (text - 4 * words) & -16;
    memory.putInt(sp, arguments.length);
    int envp = putStrings(memory, sp + 4, text, arguments);
    int at = putStrings(memory, envp, text + (int) sizeOf(arguments), environment);
    for (int i = 0; i < auxv.length; i++) {
      memory.putInt(at + 8 * i, auxv[i][0]);
      memory.putInt(at + 8 * i + 4, auxv[i][1]);
    }
    return new Task.Start(program.entry, sp, 0, 0, 0, null);
  }

  private static long sizeOf(String[] strings) {
    long size = 0;
    for (String string : strings) {
      size += string.length() + 1;
    }
    return size;
  }

  /** Stores strings and a null-ended vector of them, and returns the address past the vector. */
  private static int putStrings(Memory memory, int vector, int text, String[] strings) {
    for (String string : strings) {
      memory.putInt(vector, text);
      memory.putString(text, string);
      vector += 4;
      text += string.length() + 1;
    }
    memory.putInt(vector, 0);
    return vector + 4;
  }
}
