package ferry.runtime;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One system: a first process, all that descend from it, and what they share. It has nothing of the
 * host's until it is granted. One lock guards all of its state; a thread holds it during a syscall,
 * except while it waits.
 */
final class Kernel {
  /** Threads and unreaped processes together. */
  static final int MAX_TASKS = 512;

  private static final int PID_RANGE = 1 << 14;

  /** Linux's own pids lie below this. */
  static final int HOST_PID_LIMIT = 1 << 22;

  private static final int MAX_SPARES = 4;
  private static final int MAX_SPARE_SIZE = 64 << 20;

  final ReentrantLock lock = new ReentrantLock();
  final int stackSize;
  final int maxMemory;

  /** Until they are reaped. */
  final Map<Integer, Guest> processes = new HashMap<>();

  final Map<Integer, Task> tasks = new HashMap<>();

  /** The programs that the JAR holds, by the path that runs each. */
  final Map<String, Program> programs = new HashMap<>();

  /** Whether it is a command, which has the host's files, user, programs and signals. */
  boolean seesHost;

  boolean allowsNetwork;
  int maxTasks = MAX_TASKS;
  Guest first;

  /** The process group that the terminal's signals go to. */
  int foreground;

  private final Map<Class<?>, Object> parts = new HashMap<>();
  private final ArrayDeque<byte[]> spares = new ArrayDeque<>();
  private Mounts mounts;
  private int lastPid;
  private int living;

  Kernel(int stackSize, int maxMemory) {
    this.stackSize = stackSize;
    this.maxMemory = maxMemory;
  }

  /** Makes the first process, which has yet to be run. */
  Guest boot(Program program, int pid, String executable) {
    first = new Guest(this, pid, new AddressSpace(program, stackSize, maxMemory, null));
    first.executable = executable;
    foreground = pid;
    programs.put(executable, program);
    if (program.hasCompanions()) {
      Companions.add(program, programs);
    }
    return first;
  }

  Mounts mounts() throws IOException {
    if (mounts == null) {
      mounts = seesHost ? Mounts.ofHost(this) : new Mounts(this);
    }
    return mounts;
  }

  /** Returns a part of the kernel that most programs never load, or null if it isn't made yet. */
  <T> T part(Class<T> kind) {
    return kind.cast(parts.get(kind));
  }

  <T> T addPart(T part) {
    parts.put(part.getClass(), part);
    return part;
  }

  /** Programs name files after their pids, so each command's are unlike the host's and others'. */
  int newId() throws Errno {
    int zombies = processes.size() - living;
    Errno.require(tasks.size() + zombies < maxTasks, Errno.EAGAIN);
    int base = seesHost ? HOST_PID_LIMIT + first.pid % 16000 * PID_RANGE : 1;
    int id;
    do {
      lastPid = lastPid % (PID_RANGE - 1) + 1;
      id = base + lastPid;
    } while (processes.containsKey(id) || tasks.containsKey(id) || hasGroup(id));
    return id;
  }

  boolean hasGroup(int group) {
    for (Guest guest : processes.values()) {
      if (guest.group == group) {
        return true;
      }
    }
    return false;
  }

  synchronized void countLiving(int change) {
    living += change;
    if (living == 0) {
      notifyAll();
    }
  }

  /** Ends every process. The caller must not hold the lock. */
  void endAll(Termination how) {
    lock.lock();
    try {
      for (Guest guest : processes.values().toArray(new Guest[0])) {
        guest.end(how);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns once every process has ended. */
  synchronized void awaitEnd() throws InterruptedException {
    while (living > 0) {
      wait();
    }
  }

  /** Keeps a dead process's memory for the next, since most of a new one's cost is clearing it. */
  void keepSpare(byte[] bytes) {
    if (living > 0 && bytes.length <= MAX_SPARE_SIZE) {
      spares.addFirst(bytes);
      if (spares.size() > MAX_SPARES) {
        spares.removeLast();
      }
    }
  }

  /** Returns used memory of about a size and no less, or null. */
  byte[] takeSpare(int size) {
    for (byte[] spare : spares) {
      if (spare.length >= size && spare.length <= 2L * size) {
        spares.remove(spare);
        return spare;
      }
    }
    return null;
  }
}
