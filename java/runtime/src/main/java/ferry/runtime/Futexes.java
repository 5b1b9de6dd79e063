package ferry.runtime;

import java.util.ArrayList;
import java.util.List;

/** The futex syscall, and a system's threads that wait in it. */
final class Futexes {
  private static final int WAIT = 0;
  private static final int WAKE = 1;
  private static final int REQUEUE = 3;
  private static final int CMP_REQUEUE = 4;
  private static final int WAIT_BITSET = 9;
  private static final int WAKE_BITSET = 10;
  private static final int PRIVATE = 0x80;
  private static final int CLOCK_REALTIME = 0x100;

  /** A process outside the JVM can change a mapped file's word, but can't wake us. */
  private static final long RECHECK_NANOS = 20_000_000;

  /** A word: at an address of a memory, or at an offset of what a shared mapping shows. */
  static final class Word {
    final Object home;
    final long offset;

    Word(Object home, long offset) {
      this.home = home;
      this.offset = offset;
    }

    boolean is(Word other) {
      return offset == other.offset && home.equals(other.home);
    }
  }

  private static final class Waiter {
    Task task;
    Word word;
    int bits;
    boolean isWoken;
  }

  private final List<Waiter> waiters = new ArrayList<>();

  static Futexes of(Kernel kernel) {
    Futexes futexes = kernel.part(Futexes.class);
    return futexes != null ? futexes : kernel.addPart(new Futexes());
  }

  private static Word word(AddressSpace space, int address) {
    Word shared = space.shared == null ? null : space.shared.word(address);
    return shared != null ? shared : new Word(space, address);
  }

  /** {@code fourth} is a timeout or a second count. */
  int call(
      Task task,
      int address,
      int operation,
      int value,
      int fourth,
      int other,
      int last,
      boolean wide)
      throws Errno {
    AddressSpace space = task.guest.space;
    int command = operation & ~(PRIVATE | CLOCK_REALTIME);
    Errno.require(
        address % 4 == 0 && (last != 0 || (command != WAIT_BITSET && command != WAKE_BITSET)),
        Errno.EINVAL);
    return switch (command) {
      case WAIT ->
          await(task, address, value, -1, TimeCalls.readTimeout(space.memory, fourth, wide));
      case WAIT_BITSET -> {
        long due = TimeCalls.readTimeout(space.memory, fourth, wide);
        int clock =
            (operation & CLOCK_REALTIME) != 0
                ? TimeCalls.CLOCK_REALTIME
                : TimeCalls.CLOCK_MONOTONIC;
        yield await(
            task, address, value, last, fourth == 0 ? due : due - TimeCalls.now(task, clock));
      }
      case WAKE -> wake(space, address, value, -1);
      case WAKE_BITSET -> wake(space, address, value, last);
      case REQUEUE, CMP_REQUEUE -> {
        Errno.require(command == REQUEUE || space.memory.getInt(address) == last, Errno.EAGAIN);
        yield wake(space, address, value, -1)
            + requeue(word(space, address), word(space, other), fourth);
      }
      default -> -Errno.ENOSYS;
    };
  }

  private int await(Task task, int address, int expected, int bits, long nanos) throws Errno {
    AddressSpace space = task.guest.space;
    Errno.require(space.memory.getInt(address) == expected, Errno.EAGAIN);
    Waiter waiter = new Waiter();
    waiter.task = task;
    waiter.word = word(space, address);
    waiter.bits = bits;
    boolean isShared = waiter.word.home != space;
    waiters.add(waiter);
    try (Wait wait = new Wait(task, nanos, nanos == Wait.FOREVER ? Errno.RESTART : Errno.EINTR)) {
      while (!waiter.isWoken && (!isShared || space.memory.getInt(address) == expected)) {
        Errno.require(wait.sleep(isShared ? RECHECK_NANOS : Wait.FOREVER), Errno.ETIMEDOUT);
        space.synchronize();
      }
    } finally {
      waiters.remove(waiter);
    }
    return 0;
  }

  int wake(AddressSpace space, int address, int most, int bits) {
    Word word = word(space, address);
    int count = 0;
    for (int i = 0; i < waiters.size() && count < most; i++) {
      Waiter waiter = waiters.get(i);
      if (!waiter.isWoken && (waiter.bits & bits) != 0 && waiter.word.is(word)) {
        waiter.isWoken = true;
        waiter.task.wake();
        count++;
      }
    }
    return count;
  }

  private int requeue(Word from, Word to, int most) {
    int count = 0;
    for (Waiter waiter : waiters) {
      if (count < most && !waiter.isWoken && waiter.word.is(from)) {
        waiter.word = to;
        count++;
      }
    }
    return count;
  }
}
