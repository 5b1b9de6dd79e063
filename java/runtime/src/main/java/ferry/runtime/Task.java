package ferry.runtime;

import java.util.concurrent.locks.LockSupport;

/** One thread of a process, as the kernel sees it. It runs on a Java thread of its own. */
final class Task implements Runnable {
  /** Java stack bytes to allow for each byte of C stack: an interpreted frame can be over 1 KB. */
  static final int JAVA_STACK_RATIO = 64;

  /** Parking takes tens of microseconds, and the lock or a pipe is often free sooner. */
  private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 400 : 0;

  /** Where a thread starts: in a function, or else among the frames that a fork saved. */
  record Start(int address, int sp, int a0, int a1, int a2, Frames.Frame frames) {}

  final Kernel kernel;
  final Guest guest;
  int id;

  /** An exec replaces these two. */
  Cpu cpu;

  Start start;

  /** Whether it may be using memory without the kernel's lock. */
  volatile boolean inUserMode;

  /** The Java thread that last ran it. */
  volatile Thread thread;

  /** The word to clear and wake when it ends, and the head of its list of robust mutexes. */
  int clearedAtEnd;

  int robustList;

  /** Null until first used. */
  TaskSignals signals;

  private volatile boolean woken;
  private boolean isKilled;

  Task(Guest guest, int id) {
    this.kernel = guest.kernel;
    this.guest = guest;
    this.id = id;
    cpu = guest.space.attach(this);
    guest.tasks.add(this);
    kernel.tasks.put(id, this);
  }

  TaskSignals signals() {
    if (signals == null) {
      signals = new TaskSignals(this);
    }
    return signals;
  }

  /** Starts a Java thread for it. */
  void launch() {
    // A 32-bit JVM, or a limit on address space, may not allow so large a stack.
    for (long size = (long) kernel.stackSize * JAVA_STACK_RATIO; ; size /= 4) {
      try {
        thread = new Thread(null, this, "guest", size);
        thread.setDaemon(true);
        thread.start();
        return;
      } catch (OutOfMemoryError e) {
        if (size <= kernel.stackSize) {
          throw e;
        }
      }
    }
  }

  /** Runs it on the calling thread until it ends. */
  @Override
  public void run() {
    thread = Thread.currentThread();
    Termination end;
    do {
      end = runProgram();
    } while (end == Termination.REPLACED);
    if (kernel.seesHost && end.signal != 0 && guest.ending == null) {
      Faults.report(this, end);
    }
    acquire();
    try {
      finish(end);
    } finally {
      kernel.lock.unlock();
    }
  }

  private Termination runProgram() {
    Cpu own = cpu;
    Start from = start;
    start = null;
    try {
      enter();
      leave();
      if (from.frames() != null) {
        own.frames().resumeChild(from.frames());
      } else {
        own.call(own.function(from.address()), from.sp(), from.a0(), from.a1(), from.a2(), 0);
      }
      throw own.fault(Faults.RETURNED, 0);
    } catch (Termination end) {
      return end;
    } catch (RuntimeException | VirtualMachineError | LinkageError thrown) {
      return Faults.escaped(own, thrown);
    } finally {
      if (own.contexts != null) {
        own.contexts.close();
      }
    }
  }

  /** Takes it out of the system, which ends its process unless it was only one thread to exit. */
  void finish(Termination end) {
    guest.tasks.remove(this);
    kernel.tasks.remove(id, this);
    if (guest.parent != null || !guest.tasks.isEmpty() || cpu.space.shared != null) {
      ThreadCalls.release(this);
    }
    if (!isKilled && (!end.isOfThread || guest.tasks.isEmpty())) {
      guest.end(end);
    }
    cpu.space.detach(cpu);
  }

  /** Takes the kernel's lock for a syscall, unless the thread has been killed. */
  void enter() {
    acquire();
    if (isKilled) {
      kernel.lock.unlock();
      throw Termination.here(kernel, 0, true);
    }
  }

  void leave() {
    inUserMode = true;
    kernel.lock.unlock();
  }

  private void acquire() {
    inUserMode = false;
    for (int i = 0; i < SPINS; i++) {
      if (kernel.lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    kernel.lock.lock();
  }

  /** Lets other threads into the kernel during something slow. Memory may move meanwhile. */
  void stepOut() {
    kernel.lock.unlock();
  }

  void stepIn() {
    acquire();
    if (isKilled) {
      throw Termination.here(kernel, 0, true);
    }
  }

  /** Steps out until it is woken, or for at most {@code nanos}. It may return sooner. */
  void park(long nanos) {
    thread = Thread.currentThread();
    stepOut();
    for (int i = 0; i < SPINS && !woken; i++) {
      Thread.onSpinWait();
    }
    if (!woken) {
      LockSupport.parkNanos(this, nanos);
    }
    stepIn();
    woken = false;
    if (thread.isInterrupted()) {
      guest.end(Termination.INTERRUPTED);
      throw Termination.here(kernel, 0, true);
    }
  }

  /** Any thread may call this, without the lock. */
  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  /** Has it look at its signals soon, wherever it is. */
  void alert() {
    cpu.attention = true;
    wake();
    if (inUserMode) {
      Polls.insistOn(cpu);
    }
  }

  void kill() {
    isKilled = true;
    alert();
  }

  /** Whether nothing could interrupt it if it blocked. */
  boolean isAlone() {
    return kernel.seesHost && kernel.tasks.size() == 1 && guest.signals == null;
  }

  void waitWhileStopped() {
    while (guest.isStopped) {
      park(Long.MAX_VALUE);
    }
  }
}
