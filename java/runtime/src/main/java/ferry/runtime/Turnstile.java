package ferry.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Lets one thread at a time into an instance, and refuses any other. An atomic operation costs more
 * than all the rest of a small call, so the first thread to come many times in a row gets a lease,
 * with which it needs none. It marks itself busy and then checks that the lease holds; a thread
 * that revokes it does the reverse. Neither can miss the other, since the second also takes the
 * first one's stack trace in between, and for that a JVM must stop the thread and see its stores.
 *
 * <p>An instance extends this, since each load on the way to these fields shows in every call.
 */
class Turnstile {
  /** Enough calls to pay for revoking. */
  static final int CALLS_FOR_A_LEASE = 20_000;

  private static final VarHandle HOLDER = handle("holder", long.class);
  private static final VarHandle BUSY = handle("isBusy", boolean.class);

  /** Set once. Only this thread changes {@link #isBusy}. */
  private Thread lessee;

  private boolean isBusy;

  /** The id of the thread that is in without the lease, or 0. Only it changes the fields below. */
  private volatile long holder;

  private volatile boolean isLeased;
  private Thread last;
  private int streak;

  private static VarHandle handle(String name, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(Turnstile.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Turnstile has been altered", e);
    }
  }

  /** The thread that is in, or null; it may be out of date. */
  final Thread user() {
    Thread thread = last;
    if (thread != null && thread.getId() == holder) {
      return thread;
    }
    return (boolean) BUSY.getAcquire(this) ? lessee : null;
  }

  /** Returns false if this thread has no lease, or is in already. */
  final boolean passInByLease() {
    if (lessee != Thread.currentThread() || isBusy) {
      return false;
    }
    BUSY.setOpaque(this, true);
    if (isLeased) {
      return true;
    }
    passOutByLease();
    return false;
  }

  final void passOutByLease() {
    BUSY.setRelease(this, false);
  }

  private boolean isInByLease() {
    return lessee == Thread.currentThread() && isBusy;
  }

  /** Returns false if this thread is in already. */
  final boolean passIn() {
    return passInByLease() || (!isInByLease() && passInWithoutLease(Thread.currentThread()));
  }

  private boolean passInWithoutLease(Thread self) {
    if (!HOLDER.compareAndSet(this, 0L, self.getId())) {
      if (holder == self.getId()) {
        return false;
      }
      throw inUse();
    }
    if (lessee != null) {
      excludeLessee();
    }
    if (last != self) {
      last = self;
      streak = 0;
    }
    return true;
  }

  private void excludeLessee() {
    boolean isSettled = !isLeased;
    try {
      if (!isSettled) {
        isLeased = false;
        streak = 0;
        isSettled = lessee.getStackTrace() != null;
      }
      if ((boolean) BUSY.getVolatile(this)) {
        throw inUse();
      }
    } catch (RuntimeException | Error e) {
      isLeased = !isSettled;
      holder = 0;
      throw e;
    }
  }

  private static IllegalStateException inUse() {
    return new IllegalStateException(
        "another thread is using this instance; give each its own, or use a Pool");
  }

  final void passOut() {
    if (isInByLease()) {
      passOutByLease();
      return;
    }
    if (++streak == CALLS_FOR_A_LEASE && (lessee == null || lessee == last)) {
      lessee = last;
      isLeased = true;
    }
    HOLDER.setRelease(this, 0L);
  }
}
