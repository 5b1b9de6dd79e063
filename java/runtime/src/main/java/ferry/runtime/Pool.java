package ferry.runtime;

import java.util.ArrayDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Lends instances of a library to threads, one each. One that breaks is replaced. */
public final class Pool<T extends Library> implements AutoCloseable {
  private final Supplier<T> factory;
  private final Semaphore permits;
  private final ArrayDeque<T> idle = new ArrayDeque<>();
  private boolean isClosed;

  /** Makes at most {@code size} instances, as they are needed. */
  public Pool(int size, Supplier<T> factory) {
    if (size < 1) {
      throw new IllegalArgumentException("a pool needs room for an instance");
    }
    this.factory = factory;
    permits = new Semaphore(size);
  }

  /** Waits for an instance, and has it do some work, which must not keep it or its pointers. */
  public <R> R with(java.util.function.Function<? super T, R> work) throws InterruptedException {
    permits.acquire();
    T library = null;
    try {
      library = takeIdle();
      library = library != null ? library : factory.get();
      return work.apply(library);
    } finally {
      boolean isKept = library == null || keep(library);
      permits.release();
      if (!isKept) {
        library.close();
      }
    }
  }

  private synchronized T takeIdle() {
    if (isClosed) {
      throw new IllegalStateException("the pool is closed");
    }
    return idle.pollFirst();
  }

  private synchronized boolean keep(T library) {
    return !isClosed && library.instance().isUsable() && idle.offerFirst(library);
  }

  /** Closes the idle instances now, and the others as they come back. */
  @Override
  public synchronized void close() {
    isClosed = true;
    while (!idle.isEmpty()) {
      idle.remove().close();
    }
  }
}
