package ferry.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Lets one thread at a time into an instance, and refuses any other. An atomic operation costs more
 * than all the rest of a small call, so a thread that has come many times in a row gets a lease,
 * with which it needs none. It marks the lease busy and then checks that it still holds; a thread
 * that revokes it does the reverse. Neither can miss the other, since the second also takes the
 * first one's stack trace in between, and for that a JVM must stop the thread and see its stores.
 */
final class Turnstile {
  /** Enough calls to pay for revoking. */
  static final int CALLS_FOR_A_LEASE = 20_000;

  private static final VarHandle HOLDER = handle(Turnstile.class, "holder", long.class);
  private static final VarHandle BUSY = handle(Lease.class, "isBusy", boolean.class);

  private static final class Lease {
    final Thread thread = Thread.currentThread();
    volatile boolean isRevoked;
    boolean isBusy;
  }

  /** The id of the thread that is in without a lease, or 0. Only that thread changes the others. */
  private volatile long holder;

  private Thread last;
  private int streak;
  private Lease lease;

  private static VarHandle handle(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Turnstile has been altered", e);
    }
  }

  /** The thread that is in, or null; it may be out of date. */
  Thread user() {
    Lease held = lease;
    return holder != 0 || (held != null && (boolean) BUSY.getAcquire(held)) ? last : null;
  }

  /** Returns false if this thread is in already. */
  boolean enter() {
    Lease held = lease;
    if (held != null && held.thread == Thread.currentThread()) {
      if (held.isBusy) {
        return false;
      }
      BUSY.setOpaque(held, true);
      if (!held.isRevoked) {
        return true;
      }
      BUSY.setRelease(held, false);
    }
    return enterWithoutLease(Thread.currentThread());
  }

  private boolean enterWithoutLease(Thread self) {
    if (!HOLDER.compareAndSet(this, 0L, self.getId())) {
      if (holder == self.getId()) {
        return false;
      }
      throw inUse();
    }
    if (lease != null) {
      revoke();
    }
    if (last != self) {
      last = self;
      streak = 0;
    }
    return true;
  }

  private void revoke() {
    try {
      lease.isRevoked = true;
      if (lease.thread.getStackTrace() != null && (boolean) BUSY.getVolatile(lease)) {
        throw inUse();
      }
    } catch (RuntimeException | Error e) {
      holder = 0;
      throw e;
    }
    lease = null;
    streak = 0;
  }

  private static IllegalStateException inUse() {
    return new IllegalStateException(
        "another thread is using this instance; give each its own, or use a Pool");
  }

  void leave() {
    Lease held = lease;
    if (held != null) {
      BUSY.setRelease(held, false);
      return;
    }
    if (++streak >= CALLS_FOR_A_LEASE) {
      lease = new Lease();
    }
    HOLDER.setRelease(this, 0L);
  }
}
