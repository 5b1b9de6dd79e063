package ferry.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * One running copy of a library, with memory of its own. Its code runs on the calling thread. Any
 * thread may use it, but one that tries while another is in it gets an {@link
 * IllegalStateException}.
 */
public final class Instance implements AutoCloseable {
  private static final VarHandle USER = userHandle();

  /** Below what the C library's start-up code may still use of the stack. */
  private static final int STARTUP_FRAMES = 1024;

  final Task task;
  final Cpu cpu;
  final long timeLimit;
  final Callbacks callbacks = new Callbacks(this);

  /** Counts the outermost calls, for the {@link Watchdog}. */
  int turn;

  /** The stack pointer for the next call. */
  int sp;

  @SuppressWarnings("UnusedVariable") // through the handle
  private Thread user;

  /** One for each call under way, kept for the next. */
  private Call[] calls = {new Call(this)};

  private int depth;
  private final Watchdog.Watch watch;

  /** Why it refuses calls, or null. */
  private Exception refusal;

  private Instance(Task task, long timeLimit) {
    this.task = task;
    this.timeLimit = timeLimit;
    cpu = task.cpu;
    sp = task.start.sp();
    watch = Watchdog.watch(this);
  }

  private static VarHandle userHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Instance.class, "user", Thread.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Instance has been altered", e);
    }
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
    try (Call call = instance.begin()) {
      call.runToMain(program.entry);
    }
    instance.sp = (instance.sp - STARTUP_FRAMES) & -16;
    return instance;
  }

  Thread user() {
    return (Thread) USER.getAcquire(this);
  }

  /** Starts a call, which must be closed. Generated code is made of these. */
  public Call begin() {
    Thread self = Thread.currentThread();
    if (!USER.compareAndSet(this, (Thread) null, self)) {
      return beginNested(self);
    }
    turn++;
    return open();
  }

  private Call beginNested(Thread self) {
    if (user() != self) {
      throw new IllegalStateException(
          "another thread is using this instance; give each its own, or use a Pool");
    }
    if (depth == calls.length) {
      calls = Arrays.copyOf(calls, depth + 1);
      calls[depth] = new Call(this);
    }
    return open();
  }

  private Call open() {
    Call call = calls[depth++];
    if (refusal != null || cpu.shares) {
      rejoin();
    }
    return call.start(sp);
  }

  /** Its own threads may move the memory while no Java code is using it. */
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
    if (refusal != null) {
      throw new IllegalStateException(
          refusal instanceof GuestException
              ? "the instance is broken: " + refusal.getMessage()
              : "the instance is closed",
          refusal);
    }
  }

  void end() {
    if (cpu.shares) {
      task.inUserMode = false;
    }
    if (--depth == 0) {
      callbacks.collectIfDue();
      USER.setRelease(this, (Thread) null);
    }
  }

  boolean isNested() {
    return depth > 1;
  }

  /** Ends the instance, and returns what to throw. */
  GuestException fail(Termination end, Throwable where) {
    Termination first = task.guest.ending;
    shutDown(end);
    GuestException exception =
        GuestException.of(cpu.space.program, first != null ? first : end, where);
    refusal = refusal != null ? refusal : exception;
    return exception;
  }

  private void shutDown(Termination end) {
    task.inUserMode = false;
    task.kernel.endAll(end);
    watch.stop();
    if (cpu.contexts != null) {
      cpu.contexts.close();
    }
  }

  /** Has a function of the library free something. */
  void release(int address, int function) {
    try (Call call = begin()) {
      call.put(address).invoke(function);
    }
  }

  /** Whether it can still be called. */
  public boolean isUsable() {
    return refusal == null && task.guest.ending == null;
  }

  /**
   * Flushes its C streams, closes its files and ends its threads. Closing it again does nothing.
   */
  @Override
  public void close() {
    if (refusal != null) {
      return;
    }
    try (Call call = begin()) {
      if (isNested()) {
        throw new IllegalStateException("an instance can't be closed from inside a call of it");
      }
      if (isUsable()) {
        call.put(0).invoke(address("fflush"));
      }
      shutDown(Termination.CLOSED);
      refusal = new IllegalStateException("closed here");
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
