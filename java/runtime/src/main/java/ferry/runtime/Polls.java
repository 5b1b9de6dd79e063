package ferry.runtime;

/**
 * Turns on the polls in translated loops, which cost nothing until some guest needs one.
 *
 * <p>A poll reads the plain field {@link Cpu#isPolling}, which the JIT moves out of the loop. To
 * make running loops read it again, this loads a class that overrides the poll. The JVM then drops
 * all code into which it inlined the only version it knew.
 */
final class Polls implements Runnable {
  /** Most threads make a syscall soon, which spares the JVM that. */
  private static final long PATIENCE_NANOS = 5_000_000;

  private static final class Rival extends Cpu {
    private Rival() {
      super(null, null);
    }

    static void load() {}

    @Override
    public void poll() {}
  }

  private final Cpu cpu;

  private Polls(Cpu cpu) {
    this.cpu = cpu;
  }

  static synchronized void turnOn() {
    Cpu.isPolling = true;
    Rival.load();
  }

  /** Sees to it that a thread that needs attention gets it, even in a loop. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void insistOn(Cpu cpu) {
    if (!Cpu.isPolling) {
      Background.after(PATIENCE_NANOS, new Polls(cpu));
    }
  }

  @Override
  public void run() {
    if (cpu.attention && cpu.task.inUserMode) {
      turnOn();
    }
  }
}
