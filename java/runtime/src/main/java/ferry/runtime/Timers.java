package ferry.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;

/** A process's timers, and their syscalls: the three of setitimer, and those of timer_create. */
final class Timers {
  private static final int LIMIT = 1024;
  private static final int SIGEV_SIGNAL = 0;
  private static final int SIGEV_NONE = 1;
  private static final int SIGEV_THREAD_ID = 4;

  /** The clocks and signals of ITIMER_REAL, ITIMER_VIRTUAL and ITIMER_PROF. */
  private static final int[][] INTERVAL_TIMERS = {
    {TimeCalls.CLOCK_MONOTONIC, Signal.ALRM},
    {TimeCalls.CLOCK_PROCESS_CPUTIME, Signal.VTALRM},
    {TimeCalls.CLOCK_PROCESS_CPUTIME, Signal.PROF}
  };

  /** Looking more often would keep the guest from running. */
  private static final long MIN_DELAY = 50_000;

  /** By id; those of setitimer are negative. */
  private final Map<Integer, Timer> timers = new HashMap<>();

  private static final class Timer implements Runnable {
    final Task owner;
    final int id;
    final int clock;
    int signal;
    int value;
    Task target;
    long due;
    long interval;

    /** Null while it is disarmed. */
    Future<?> alarm;

    SignalInfo sent;

    Timer(Task owner, int id, int clock, int signal) {
      this.owner = owner;
      this.id = id;
      this.clock = clock;
      this.signal = signal;
      this.value = id;
    }

    long remaining() throws Errno {
      return alarm == null ? 0 : Math.max(1, due - TimeCalls.now(owner, clock));
    }

    void disarm() {
      if (alarm != null) {
        alarm.cancel(false);
        alarm = null;
      }
    }

    void set(long nanos, long nextInterval, boolean isAbsolute) throws Errno {
      disarm();
      interval = nextInterval;
      if (nanos != 0) {
        long now = TimeCalls.now(owner, clock);
        due = isAbsolute ? nanos : now + Math.min(nanos, Long.MAX_VALUE / 2);
        alarm = Background.after(due - now, this);
      }
    }

    @Override
    public void run() {
      owner.kernel.lock.lock();
      try {
        if (alarm != null) {
          expire(TimeCalls.now(owner, clock));
        }
      } catch (Errno e) {
        disarm(); // The clock's thread has ended.
      } finally {
        owner.kernel.lock.unlock();
      }
    }

    /** A CPU clock may not have got there yet. */
    private void expire(long now) {
      disarm();
      long count = now < due ? 0 : interval == 0 ? 1 : (now - due) / interval + 1;
      due += count * Math.min(interval, Long.MAX_VALUE / 2);
      if (due > now) {
        alarm = Background.after(Math.max(due - now, MIN_DELAY), this);
      }
      if (count > 0 && sent != null && sent.isPending) {
        sent.second = (int) Math.min(sent.second + count, Integer.MAX_VALUE);
      } else if (count > 0 && signal != 0) {
        int overruns = (int) Math.min(count - 1, Integer.MAX_VALUE);
        sent =
            id < 0
                ? new SignalInfo(signal, SignalInfo.SI_KERNEL, 0, 0, 0)
                : new SignalInfo(signal, SignalInfo.SI_TIMER, id, overruns, value);
        owner.guest.signals().post(sent, target);
      }
    }
  }

  static Timers of(Guest guest) {
    if (guest.timers == null) {
      guest.signals(); // From now on a wait can be interrupted.
      guest.timers = new Timers();
    }
    return guest.timers;
  }

  /** Those of setitimer outlive an exec. */
  void deleteAll(boolean withIntervalTimers) {
    for (Timer timer : timers.values().toArray(new Timer[0])) {
      if (withIntervalTimers || timer.id >= 0) {
        timers.remove(timer.id).disarm();
      }
    }
  }

  private Timer intervalTimer(Task task, int which) throws Errno {
    Errno.require(which >= 0 && which < INTERVAL_TIMERS.length, Errno.EINVAL);
    timers.putIfAbsent(
        ~which, new Timer(task, ~which, INTERVAL_TIMERS[which][0], INTERVAL_TIMERS[which][1]));
    return timers.get(~which);
  }

  int alarm(Task task, int seconds) throws Errno {
    Timer timer = intervalTimer(task, 0);
    long left = timer.remaining();
    timer.set(Integer.toUnsignedLong(seconds) * TimeCalls.SECOND, 0, false);
    return left == 0
        ? 0
        : (int)
            Math.max(
                1, Math.min((left + TimeCalls.SECOND / 2) / TimeCalls.SECOND, Integer.MAX_VALUE));
  }

  /** Either pointer may be null. */
  int setitimer(Task task, int which, int setting, int old) throws Errno {
    Memory memory = task.guest.memory;
    Timer timer = intervalTimer(task, which);
    long interval = timer.interval;
    long left = timer.remaining();
    if (setting != 0) {
      timer.set(
          TimeCalls.readTimeval(memory, setting + 8),
          TimeCalls.readTimeval(memory, setting),
          false);
    }
    if (old != 0) {
      TimeCalls.writeTimeval(memory, old, interval);
      TimeCalls.writeTimeval(memory, old + 8, left == 0 ? 0 : Math.max(left, 1000));
    }
    return 0;
  }

  int create(Task task, int clock, int event, int result) throws Errno {
    Memory memory = task.guest.memory;
    TimeCalls.now(task, clock);
    int id = 0;
    while (timers.containsKey(id)) {
      id++;
    }
    Errno.require(id < LIMIT, Errno.EAGAIN);
    Timer timer = new Timer(task, id, clock, Signal.ALRM);
    if (event != 0) {
      readEvent(task, event, timer);
    }
    memory.putInt(result, id);
    timers.put(id, timer);
    return 0;
  }

  private static void readEvent(Task task, int event, Timer timer) throws Errno {
    Memory memory = task.guest.memory;
    int kind = memory.getInt(event + 8);
    timer.value = memory.getInt(event);
    timer.signal = kind == SIGEV_NONE ? 0 : memory.getInt(event + 4);
    timer.target =
        kind == SIGEV_THREAD_ID ? task.kernel.tasks.get(memory.getInt(event + 12)) : null;
    boolean hasTarget =
        kind == SIGEV_SIGNAL || (timer.target != null && timer.target.guest == task.guest);
    Errno.require(
        kind == SIGEV_NONE || (hasTarget && timer.signal > 0 && timer.signal <= Signal.MAX),
        Errno.EINVAL);
  }

  private Timer find(int id) throws Errno {
    Errno.require(id >= 0 && timers.containsKey(id), Errno.EINVAL);
    return timers.get(id);
  }

  /** Either pointer may be null. */
  int settime(Memory memory, int id, int flags, int setting, int old, boolean wide) throws Errno {
    Timer timer = find(id);
    int size = wide ? 16 : 8;
    long interval = timer.interval;
    long left = timer.remaining();
    if (setting != 0) {
      long value = TimeCalls.readTimespec(memory, setting + size, wide);
      timer.set(
          value,
          TimeCalls.readTimespec(memory, setting, wide),
          (flags & TimeCalls.TIMER_ABSTIME) != 0);
    }
    if (old != 0) {
      TimeCalls.writeTimespec(memory, old, wide, interval);
      TimeCalls.writeTimespec(memory, old + size, wide, left);
    }
    return 0;
  }

  int getoverrun(int id) throws Errno {
    SignalInfo sent = find(id).sent;
    return sent == null ? 0 : sent.second;
  }

  int delete(int id) throws Errno {
    timers.remove(find(id).id).disarm();
    return 0;
  }
}
