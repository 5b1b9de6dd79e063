package ferry.runtime;

import java.util.concurrent.Future;

/** A whole program that runs in a {@link Sandbox}, with any processes that it makes. */
public final class GuestProcess implements AutoCloseable {
  private final Guest guest;
  private final Future<?> deadline;

  GuestProcess(Task task, long timeLimit) {
    guest = task.guest;
    task.launch();
    deadline =
        timeLimit == Wait.FOREVER
            ? null
            : Background.after(timeLimit, () -> guest.kernel.endAll(Termination.OUT_OF_TIME));
  }

  /**
   * Waits for all its processes, and returns the first one's exit status.
   *
   * @throws GuestException if that one died of a fault, a signal or a limit
   */
  public int waitFor() throws InterruptedException {
    guest.kernel.awaitEnd();
    close();
    if (guest.ending.signal != 0) {
      throw GuestException.of(guest.space.program, guest.ending, guest.ending);
    }
    return guest.ending.status;
  }

  public boolean isAlive() {
    return guest.ending == null;
  }

  /** Kills whatever is left of it. */
  @Override
  public void close() {
    if (deadline != null) {
      deadline.cancel(false);
    }
    guest.kernel.endAll(Termination.CLOSED);
  }
}
