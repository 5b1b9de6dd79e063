package ferry.runtime;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;

/**
 * The stacks that one guest thread switches among, as with makecontext and swapcontext. Each has a
 * Java thread to hold its frames, and just one of them runs at a time. A long jump to another stack
 * wakes that stack's thread, which finishes the jump.
 */
final class Contexts {
  private static final long JAVA_STACK_SIZE = 32L << 20;

  // Register numbers, as the indexes of what a long jump keeps.
  private static final int A0 = 4;
  private static final int S0 = 16;
  private static final int S1 = 17;

  /** Unwinds the thread of a context that can never run again. */
  private static final class Abandoned extends RuntimeException {
    private static final long serialVersionUID = 1;

    Abandoned() {
      super(null, null, false, false);
    }
  }

  private static final class Context {
    final Semaphore turn = new Semaphore(0);
    final int top;
    final int stackLimit;

    /** The stack pointer when it last jumped. */
    int bottom;

    boolean isOver;

    Context(int top, int stackLimit) {
      this.top = top;
      this.stackLimit = stackLimit;
    }
  }

  private final Cpu cpu;
  private final Context first;

  /** The others, by the top of their stacks. */
  private final TreeMap<Integer, Context> others = new TreeMap<>();

  private Context current;

  /** What ended the guest on another thread, for the first to throw. */
  private RuntimeException end;

  Contexts(Cpu cpu) {
    this.cpu = cpu;
    first = new Context(Integer.MAX_VALUE, cpu.stackLimit);
    current = first;
  }

  /** Calls a function on a new stack, and then {@code link}. Returns when a jump comes back. */
  void start(Function function, Function link, int sp, int fromSp) {
    Context context = new Context(sp, 0);
    Thread thread =
        new Thread(null, () -> run(context, function, link), "context", JAVA_STACK_SIZE);
    thread.setDaemon(true);
    thread.start();
    Context reused = others.put(sp, context);
    if (reused != null) {
      abandon(reused);
    }
    current.bottom = fromSp;
    switchTo(context);
  }

  /** Returns on the thread whose stack holds {@code sp}, when that is the calling thread. */
  void jump(int sp, int fromSp) {
    current.bottom = fromSp;
    // A stack may be an array in another's frame, so the nearest top is the one.
    Map.Entry<Integer, Context> nearest = others.ceilingEntry(sp);
    Context owner = nearest != null && holds(nearest.getValue(), sp) ? nearest.getValue() : first;
    if (owner != current && holds(owner, sp)) {
      switchTo(owner);
    }
  }

  private static boolean holds(Context context, int sp) {
    return sp >= context.bottom && sp <= context.top;
  }

  /** Ends the threads of all but the first. */
  void close() {
    others.values().forEach(Contexts::abandon);
    others.clear();
  }

  private static void abandon(Context context) {
    context.isOver = true;
    context.turn.release();
  }

  private void switchTo(Context next) {
    Context self = current;
    boolean isOver = self.isOver;
    current = next;
    cpu.stackLimit = next.stackLimit;
    next.turn.release();
    if (!isOver) {
      self.turn.acquireUninterruptibly();
    }
    if (self.isOver) {
      throw new Abandoned();
    }
    if (end != null) {
      throw end;
    }
  }

  private void run(Context context, Function function, Function link) {
    context.turn.acquireUninterruptibly();
    long s0 = cpu.kept(S0);
    long s1 = cpu.kept(S1);
    try {
      cpu.call(function, context.top, argument(0), argument(1), argument(2), argument(3));
      others.remove(context.top, context);
      context.isOver = true;
      cpu.keep(S0, s0);
      cpu.keep(S1, s1);
      cpu.call(link, context.top, 0, 0, 0, 0);
      throw cpu.fault(Faults.RETURNED, 0);
    } catch (Abandoned e) {
      return;
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      end = thrown instanceof Termination ended ? ended : Faults.escaped(cpu, thrown);
      first.turn.release();
    }
  }

  private int argument(int index) {
    return (int) cpu.kept(A0 + index);
  }
}
