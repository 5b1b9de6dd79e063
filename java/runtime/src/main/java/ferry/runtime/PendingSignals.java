package ferry.runtime;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The signals that wait for a process or a thread. Only real-time ones wait more than once. */
final class PendingSignals {
  static final int LIMIT = 4096;

  private static final int FIRST_REAL_TIME = 32;

  private final List<SignalInfo> queue = new ArrayList<>();

  BitSet set() {
    BitSet set = new BitSet();
    for (SignalInfo info : queue) {
      set.set(info.signal);
    }
    return set;
  }

  /** Returns false if the queue is full. */
  boolean add(SignalInfo info) {
    if (info.signal < FIRST_REAL_TIME ? !set().get(info.signal) : queue.size() < LIMIT) {
      info.isPending = true;
      return queue.add(info);
    }
    return info.signal < FIRST_REAL_TIME;
  }

  /** Removes and returns the oldest of the lowest signal of a set, or null. */
  SignalInfo take(BitSet set) {
    int best = -1;
    for (int i = 0; i < queue.size(); i++) {
      int signal = queue.get(i).signal;
      if (set.get(signal) && (best < 0 || signal < queue.get(best).signal)) {
        best = i;
      }
    }
    if (best < 0) {
      return null;
    }
    queue.get(best).isPending = false;
    return queue.remove(best);
  }

  void discard(int first, int last) {
    BitSet range = new BitSet();
    range.set(first, last + 1);
    while (take(range) != null) {}
  }
}
