package ferry.runtime;

import java.util.concurrent.locks.LockSupport;

/** The syscalls that describe the process, its user and its machine. */
final class ProcessCalls {
  private static final int RLIMIT_STACK = 3;
  private static final int RLIMIT_CORE = 4;
  private static final int RLIMIT_NOFILE = 5;
  private static final int RLIMIT_COUNT = 16;
  private static final long UNLIMITED = -1;
  private static final int UTS_FIELD = 65;
  private static final int SYSINFO_SIZE = 64;
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final int FUTEX_WAIT_BITSET = 9;
  private static final int FUTEX_WAKE_BITSET = 10;
  private static final int FUTEX_COMMAND = 0x7f;
  private static final int FUTEX_CLOCK_REALTIME = 0x100;

  /** The user and group of a guest that doesn't see the host's, or whose host has none. */
  private static final String DEFAULT_IDS = "1000 1000 1000";

  private ProcessCalls() {}

  /** Returns the real (0), effective (1) or saved (2) id of the kind "Uid" or "Gid". */
  static int id(Guest guest, String kind, int which) {
    return Integer.parseUnsignedInt(status(guest, kind, DEFAULT_IDS)[which]);
  }

  private static String[] status(Guest guest, String key, String otherwise) {
    return guest.seesHost ? Host.status(key, otherwise) : otherwise.split(" ", -1);
  }

  static int getresid(Guest guest, String kind, int... results) {
    for (int i = 0; i < results.length; i++) {
      guest.memory.putInt(results[i], id(guest, kind, i));
    }
    return 0;
  }

  /** The JVM can't change its user, so only a change to the present one succeeds. */
  static int setid(Guest guest, String kind, int... ids) throws Errno {
    for (int wanted : ids) {
      Errno.require(wanted == -1 || wanted == id(guest, kind, 1), Errno.EPERM);
    }
    return 0;
  }

  static int getgroups(Guest guest, int size, int list) throws Errno {
    String[] groups = status(guest, "Groups", "1000");
    Errno.require(size == 0 || size >= groups.length, Errno.EINVAL);
    for (int i = 0; size != 0 && i < groups.length; i++) {
      guest.memory.putInt(list + 4 * i, Integer.parseUnsignedInt(groups[i]));
    }
    return groups.length;
  }

  static int getppid(Guest guest) {
    return Integer.parseInt(status(guest, "PPid", "0")[0]);
  }

  /** A guest leads its own process group and session. */
  static int getpgid(Guest guest, int pid) throws Errno {
    Errno.require(pid == 0 || pid == guest.pid, Errno.ESRCH);
    return guest.pid;
  }

  static int uname(Guest guest, int result) {
    String host = guest.seesHost ? Host.read("/proc/sys/kernel/hostname").trim() : "";
    String[] fields = {
      "Linux", host.isEmpty() ? "localhost" : host, "6.1.0", "Ferry", "mips", "(none)"
    };
    guest.memory.fill(result, fields.length * UTS_FIELD, 0);
    for (int i = 0; i < fields.length; i++) {
      guest.memory.putLatin1(result + i * UTS_FIELD, fields[i]);
    }
    return 0;
  }

  /** Reports, as the machine's memory, as much as the guest could get. */
  static int sysinfo(Memory memory, int result) {
    int base = memory.addressOfIndex(0);
    long total = Math.min(memory.limit() - base, Runtime.getRuntime().maxMemory());
    memory.fill(result, SYSINFO_SIZE, 0);
    memory.putInt(result, (int) (System.nanoTime() / TimeCalls.SECOND));
    memory.putInt(result + 16, (int) total);
    memory.putInt(result + 20, (int) (total - (memory.end() - base)));
    memory.putShort(result + 40, 1);
    memory.putInt(result + 52, 1);
    return 0;
  }

  /** A guest has one thread, so it is told of one processor. */
  static int getaffinity(Memory memory, int size, int mask) throws Errno {
    Errno.require(size >= 4 && size % 4 == 0, Errno.EINVAL);
    memory.putInt(mask, 1);
    return 4;
  }

  static int yieldProcessor() {
    LockSupport.parkNanos(1);
    return 0;
  }

  /** Only the limit on descriptors can be changed. Wide limits have 64 bits. */
  static int prlimit(Guest guest, int pid, int resource, int wanted, int old, boolean wide)
      throws Errno {
    Errno.require(pid == 0 || pid == guest.pid, Errno.ESRCH);
    Errno.require(resource >= 0 && resource < RLIMIT_COUNT, Errno.EINVAL);
    Memory memory = guest.memory;
    int field = wide ? 8 : 4;
    long hard = hardLimit(guest, resource);
    long soft = resource == RLIMIT_NOFILE ? guest.descriptors.limit : hard;
    if (wanted != 0) {
      long newSoft = readLimit(memory, wanted, wide);
      long newHard = readLimit(memory, wanted + field, wide);
      Errno.require(Long.compareUnsigned(newSoft, newHard) <= 0, Errno.EINVAL);
      Errno.require(Long.compareUnsigned(newHard, hard) <= 0, Errno.EPERM);
      Errno.require(resource == RLIMIT_NOFILE || newSoft == soft, Errno.EPERM);
      if (resource == RLIMIT_NOFILE) {
        guest.descriptors.limit = (int) newSoft;
      }
    }
    if (old != 0) {
      writeLimit(memory, old, wide, soft);
      writeLimit(memory, old + field, wide, hard);
    }
    return 0;
  }

  private static long hardLimit(Guest guest, int resource) {
    return switch (resource) {
      case RLIMIT_STACK -> guest.space.stackSize();
      case RLIMIT_CORE -> 0;
      case RLIMIT_NOFILE -> Descriptors.MAX_LIMIT;
      default -> UNLIMITED;
    };
  }

  private static long readLimit(Memory memory, int address, boolean wide) {
    if (wide) {
      return memory.getLong(address);
    }
    return memory.getInt(address) == Integer.MAX_VALUE ? UNLIMITED : memory.getInt(address);
  }

  private static void writeLimit(Memory memory, int address, boolean wide, long limit) {
    if (wide) {
      memory.putLong(address, limit);
    } else {
      memory.putInt(address, limit == UNLIMITED ? Integer.MAX_VALUE : (int) limit);
    }
  }

  /** With one thread, nobody is there to wake or be woken, so a wait can only time out. */
  static int futex(Memory memory, int word, int operation, int expected, int timeout, boolean wide)
      throws Errno {
    int command = operation & FUTEX_COMMAND;
    if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
      return 0;
    }
    Errno.require(command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET, Errno.ENOSYS);
    Errno.require(memory.getInt(word) == expected, Errno.EAGAIN);
    long nanos = TimeCalls.readTimeout(memory, timeout, wide);
    int clock =
        (operation & FUTEX_CLOCK_REALTIME) != 0
            ? TimeCalls.CLOCK_REALTIME
            : TimeCalls.CLOCK_MONOTONIC;
    TimeCalls.sleep(command == FUTEX_WAIT || timeout == 0 ? nanos : nanos - TimeCalls.now(clock));
    throw new Errno(Errno.ETIMEDOUT);
  }
}
