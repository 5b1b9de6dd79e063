package ferry.runtime;

/**
 * One running copy of a library, with memory of its own. Its code runs on the calling thread. Any
 * thread may use it, but one that tries while another is in it gets an {@link
 * IllegalStateException}.
 */
public final class Instance extends Turnstile implements AutoCloseable {
  /** Below what the C library's start-up code may still use of the stack. */
  private static final int STARTUP_FRAMES = 1024;

  /** Only a library with C++ in it exports this. */
  private static final String CXX_PERSONALITY = "__gxx_personality_v0";

  final Task task;
  final Cpu cpu;
  final long timeLimit;

  final Callbacks callbacks = new Callbacks(this);

  /** Each outermost call sets this, and the {@link Watchdog} clears it. */
  boolean hasNewCall;

  /** The stack pointer for the next call. */
  int sp;

  private final Call outermost;

  /** How many calls are under way inside the outermost. */
  private int depth;

  private final Watchdog.Watch watch;

  /** Whether it is closed or broken. */
  private boolean refuses;

  /** What broke it, or null. */
  private GuestException cause;

  private Instance(Task task, long timeLimit) {
    this.task = task;
    this.timeLimit = timeLimit;
    cpu = task.cpu;
    outermost = new Call(this);
    sp = task.start.sp();
    watch = Watchdog.watch(this);
  }

  /** Runs the constructors of a program that was translated with {@code --library}. */
  public static Instance start(Program program, Sandbox sandbox, Callback... imports) {
    if (!program.isLibrary()) {
      throw new IllegalArgumentException(
          "the program was translated without --library; use Sandbox.start");
    }
    Instance instance = new Instance(sandbox.prepare(program, "library"), sandbox.timeLimit);
    instance.callbacks.addImports(imports);
    instance.cpu.callbacks = instance.callbacks;
    instance.runToMain();
    instance.sp = (instance.sp - STARTUP_FRAMES) & -16;
    return instance;
  }

  private void runToMain() {
    enter();
    try {
      cpu.call(cpu.function(cpu.space.program.entry), sp, 0, 0, 0, 0);
      throw cpu.fault(Faults.RETURNED, 0);
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      if (thrown != Termination.READY) {
        throw explain(thrown);
      }
    } finally {
      end();
    }
  }

  /** Starts a call, which must be closed. Generated code is made of these. */
  public Call begin() {
    enter();
    return (depth > 0 ? new Call(this) : outermost).start(sp);
  }

  /** The whole of a call whose arguments are at most four words, and need no copies. */
  public int invoke(int address, int a0, int a1, int a2, int a3) {
    Cpu state = cpu;
    Function function = state.linked(address);
    if (function == null || !passInByLease()) {
      return invokeInTurn(address, a0, a1, a2, a3);
    }
    if (refuses || state.shares || state.attention) {
      passOutByLease();
      return invokeInTurn(address, a0, a1, a2, a3);
    }
    hasNewCall = true;
    try {
      return state.call(function, sp - 16, a0, a1, a2, a3);
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      throw explain(thrown);
    } finally {
      if (state.shares) {
        task.inUserMode = false;
      }
      passOutByLease();
    }
  }

  private int invokeInTurn(int address, int a0, int a1, int a2, int a3) {
    enter();
    try {
      return run(address, sp - 16, a0, a1, a2, a3);
    } finally {
      end();
    }
  }

  private void enter() {
    if (passIn()) {
      hasNewCall = true;
    } else {
      depth++;
    }
    if (refuses || cpu.shares || cpu.attention) {
      rejoin();
    }
  }

  int run(int address, int bottom, int a0, int a1, int a2, int a3) {
    try {
      return cpu.call(cpu.function(address), bottom, a0, a1, a2, a3);
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      throw explain(thrown);
    }
  }

  private RuntimeException explain(Throwable thrown) {
    cpu.tailSp = 0;
    if (thrown instanceof Callbacks.Failure
        && cpu.space.program.symbols().containsKey(CXX_PERSONALITY)) {
      shutDown(Termination.CLOSED);
      cause = new GuestException.Fault("an exception from Java has skipped C++ destructors");
    }
    if (thrown instanceof Callbacks.Failure && thrown.getCause() instanceof Error error) {
      throw error;
    } else if (thrown instanceof Callbacks.Failure) {
      return (RuntimeException) thrown.getCause();
    } else if (thrown instanceof Jump jump && depth > 0) {
      return jump;
    }
    return fail(thrown instanceof Termination end ? end : Faults.escaped(cpu, thrown), thrown);
  }

  /**
   * While no Java code was using it, it may have been ended, or its own threads may have moved the
   * memory.
   */
  private void rejoin() {
    try {
      refuseIfBroken();
      task.enter();
      task.leave();
    } catch (Termination end) {
      GuestException ended = fail(end, end);
      end();
      throw ended;
    } catch (IllegalStateException e) {
      end();
      throw e;
    }
  }

  void refuseIfBroken() {
    if (cause != null) {
      throw new IllegalStateException("the instance is broken: " + cause.getMessage(), cause);
    } else if (refuses) {
      throw new IllegalStateException("the instance is closed");
    }
  }

  void end() {
    if (cpu.shares) {
      task.inUserMode = false;
    }
    if (depth > 0) {
      depth--;
      return;
    }
    if (callbacks.isCollectionDue) {
      callbacks.collect();
    }
    passOut();
  }

  /** Ends the instance, and returns what to throw. */
  private GuestException fail(Termination end, Throwable where) {
    Termination first = task.guest.ending;
    shutDown(end);
    GuestException exception =
        GuestException.of(cpu.space.program, first != null ? first : end, where);
    cause = cause != null ? cause : exception;
    return exception;
  }

  private void shutDown(Termination end) {
    refuses = true;
    task.inUserMode = false;
    task.kernel.endAll(end);
    watch.stop();
    if (cpu.contexts != null) {
      cpu.contexts.close();
    }
  }

  /** Whether it can still be called. */
  public boolean isUsable() {
    return !refuses && task.guest.ending == null;
  }

  /**
   * Ends it as {@code exit} ends a program, which flushes its streams. Closing it again does
   * nothing.
   */
  @Override
  public void close() {
    if (refuses) {
      return;
    }
    if (!passIn()) {
      throw new IllegalStateException("an instance can't be closed from inside a call of it");
    }
    try {
      hasNewCall = true;
      exit();
    } finally {
      shutDown(Termination.CLOSED);
      passOut();
    }
  }

  private void exit() {
    if (!isUsable()) {
      return;
    }
    try {
      task.enter();
      task.leave();
      cpu.call(cpu.function(address("exit")), sp - 16, 0, 0, 0, 0);
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      if (!(thrown instanceof Termination end) || end.signal != 0 || task.guest.ending != null) {
        throw explain(thrown);
      }
    }
    if (task.kernel.maxTasks == 1 && cpu.contexts == null) {
      shutDown(Termination.CLOSED);
      cpu.space.recycle(); // No other thread can have the memory in hand.
    }
  }

  /** The address of an exported function or variable. */
  public int address(String symbol) {
    Integer address = cpu.space.program.symbols().get(symbol);
    if (address == null) {
      throw new IllegalArgumentException("the library exports no '" + symbol + "'");
    }
    return address;
  }

  /**
   * Calls an exported function that returns an int, a pointer or nothing. Each argument is an
   * Integer, Long, Float, Double, String, byte[], Pointer, Handle, Callback or null.
   */
  public int call(String symbol, Object... arguments) {
    try (Call call = begin()) {
      return call.putAll(arguments, false).invoke(address(symbol));
    }
  }

  public long callLong(String symbol, Object... arguments) {
    try (Call call = begin()) {
      return call.putAll(arguments, false).invokeLong(address(symbol));
    }
  }

  public double callDouble(String symbol, Object... arguments) {
    try (Call call = begin()) {
      return call.putAll(arguments, false).invokeDouble(address(symbol));
    }
  }

  /** C's {@code errno}, as the last call left it. The numbers are those of Linux on MIPS. */
  public int errno() {
    return pointer(call("__errno_location")).getInt(0);
  }

  /** Returns null for 0. */
  public Pointer pointer(int address) {
    return address == 0 ? null : new Pointer(this, address, Pointer.UNBOUNDED, null);
  }

  /** Reads a C string, in UTF-8. Returns null for 0. */
  public String string(int address) {
    return address == 0 ? null : pointer(address).getString(0);
  }

  /**
   * Allocates zeros with {@code calloc}. They stay in place until the pointer or instance is
   * closed.
   */
  public Pointer allocate(int size) {
    int address = size < 0 ? 0 : call("calloc", Math.max(size, 1), 1);
    if (address == 0) {
      throw new GuestException.Limit(
          "the memory limit leaves no room for " + Integer.toUnsignedString(size) + " bytes");
    }
    return Pointer.owning(this, address, size, address("free"));
  }

  /** Allocates a copy of a string, in UTF-8. */
  public Pointer allocate(String text) {
    byte[] bytes = Call.utf8(text);
    Pointer pointer = allocate(bytes.length + 1);
    pointer.write(0, bytes, 0, bytes.length);
    return pointer;
  }
}
