package ferry.runtime;

import java.util.Arrays;
import java.util.BitSet;

/** A process's signal actions, and the sending of signals to it. {@link TaskSignals} takes them. */
final class Signals {
  static final int SIG_DFL = 0;
  static final int SIG_IGN = 1;
  static final int SA_NOCLDSTOP = 1;
  static final int SA_NOCLDWAIT = 0x10000;

  /** What sigaction sets. */
  record Action(int flags, int handler, BitSet mask) {}

  private static final Action DEFAULT = new Action(0, SIG_DFL, new BitSet());
  private static final int CONTINUED = 0xffff;

  /** Those that any of its threads may take. */
  final PendingSignals pending = new PendingSignals();

  private final Guest guest;
  private final Action[] actions = new Action[Signal.MAX + 1];

  Signals(Guest guest) {
    this.guest = guest;
    Arrays.fill(actions, DEFAULT);
  }

  void inherit(Signals parent) {
    System.arraycopy(parent.actions, 0, actions, 0, actions.length);
  }

  /** A new program has none of the old one's handlers, but ignores what that did. */
  void dropHandlers() {
    for (int signal = 1; signal <= Signal.MAX; signal++) {
      actions[signal] = actions[signal].handler() == SIG_IGN ? actions[signal] : DEFAULT;
    }
  }

  Action action(int signal) {
    return actions[signal];
  }

  void setAction(int signal, Action action) {
    actions[signal] = action;
    if (isIgnored(signal)) {
      discard(signal, signal);
    }
  }

  private void discard(int first, int last) {
    pending.discard(first, last);
    for (Task task : guest.tasks) {
      task.signals().pending.discard(first, last);
    }
  }

  boolean isIgnored(int signal) {
    int handler = actions[signal].handler();
    return handler == SIG_IGN || (handler == SIG_DFL && Signal.isIgnoredByDefault(signal));
  }

  /**
   * Sends a signal to one thread, or if that is null to any. Returns false if the queue is full.
   */
  boolean post(SignalInfo info, Task target) {
    int signal = info.signal;
    if (guest.ending != null) {
      return true;
    }
    if (signal == Signal.CONT) {
      discard(Signal.STOP, Signal.TSTP);
      discard(Signal.TTIN, Signal.TTOU);
      proceed();
    } else if (Signal.stopsByDefault(signal)) {
      discard(Signal.CONT, Signal.CONT);
    }
    Task taker =
        target == null ? findTaker(signal) : target.signals().accepts(signal) ? target : null;
    boolean actsNow = taker != null && !taker.signals().awaits(signal);
    if (actsNow && (isIgnored(signal) || actAtOnce(info))) {
      return true;
    }
    if (!(target == null ? pending : target.signals().pending).add(info)) {
      return false;
    }
    if (taker != null) {
      taker.alert();
    }
    return true;
  }

  /** A signal from outside needs no thread to act by default, so none can hold it up. */
  private boolean actAtOnce(SignalInfo info) {
    boolean waits = guest.isStopped && info.signal != Signal.KILL;
    if (actions[info.signal].handler() != SIG_DFL || info.first == guest.pid || waits) {
      return false;
    }
    if (Signal.stopsByDefault(info.signal)) {
      stop(info.signal);
    } else {
      guest.end(new Termination(info.signal, null, null));
    }
    return true;
  }

  private Task findTaker(int signal) {
    Task taker = null;
    for (Task task : guest.tasks) {
      if (task.signals().awaits(signal)) {
        return task;
      }
      taker = taker == null && task.signals().accepts(signal) ? task : taker;
    }
    return taker;
  }

  /** Finds takers for the pending signals again, after a thread has changed its mask or ended. */
  void redirect() {
    BitSet set = pending.set();
    for (int signal = set.nextSetBit(0); signal >= 0; signal = set.nextSetBit(signal + 1)) {
      Task taker = findTaker(signal);
      if (taker != null) {
        taker.alert();
      }
    }
  }

  void stop(int signal) {
    if (!guest.isStopped) {
      guest.isStopped = true;
      for (Task task : guest.tasks) {
        task.alert();
      }
      WaitCalls.announceChange(guest, signal << 8 | 0x7f);
    }
  }

  private void proceed() {
    if (guest.isStopped) {
      guest.isStopped = false;
      for (Task task : guest.tasks) {
        task.wake();
      }
      WaitCalls.announceChange(guest, CONTINUED);
    }
  }
}
