package ferry.runtime;

/** The syscalls that describe the process, its group and its machine. */
final class ProcessCalls {
  private static final int RLIMIT_STACK = 3;
  private static final int RLIMIT_CORE = 4;
  private static final int RLIMIT_NOFILE = 5;
  private static final int RLIMIT_NPROC = 8;
  private static final int RLIMIT_SIGPENDING = 11;
  private static final int RLIMIT_COUNT = 16;
  private static final long UNLIMITED = -1;
  private static final int UTS_FIELD = 65;
  private static final int SYSINFO_SIZE = 64;

  private ProcessCalls() {}

  private static Guest find(Guest caller, int pid) throws Errno {
    Guest guest = pid == 0 ? caller : caller.kernel.processes.get(pid);
    Errno.require(guest != null, Errno.ESRCH);
    return guest;
  }

  static int getppid(Guest guest) {
    if (guest.parent != null) {
      return guest.parent.pid;
    }
    return guest == guest.kernel.first ? Identity.read(guest.kernel, "PPid", "0")[0] : 1;
  }

  static int getpgid(Guest caller, int pid) throws Errno {
    return find(caller, pid).group;
  }

  static int getsid(Guest caller, int pid) throws Errno {
    return find(caller, pid).session;
  }

  static int setpgid(Guest caller, int pid, int group) throws Errno {
    Errno.require(group >= 0, Errno.EINVAL);
    Guest guest = find(caller, pid);
    Errno.require(guest == caller || guest.parent == caller, Errno.ESRCH);
    Errno.require(guest == caller || !guest.hasExeced, Errno.EACCES);
    int wanted = group == 0 ? guest.pid : group;
    boolean leadsSession = guest.session == guest.pid && guest != guest.kernel.first;
    boolean mayJoin = wanted == guest.pid;
    for (Guest other : guest.kernel.processes.values()) {
      mayJoin |= other.group == wanted && other.session == guest.session;
    }
    Errno.require(mayJoin && !leadsSession && guest.session == caller.session, Errno.EPERM);
    guest.group = wanted;
    return 0;
  }

  static int setsid(Guest guest) throws Errno {
    Errno.require(!guest.kernel.hasGroup(guest.pid), Errno.EPERM);
    guest.group = guest.pid;
    guest.session = guest.pid;
    return guest.pid;
  }

  /** Linux gives 20 less the niceness, so that no result is negative. */
  static int getpriority(Guest caller, int which, int pid) throws Errno {
    Errno.require(which == 0, Errno.EINVAL);
    return 20 - find(caller, pid).niceness;
  }

  static int setpriority(Guest caller, int which, int pid, int niceness) throws Errno {
    Errno.require(which == 0, Errno.EINVAL);
    find(caller, pid).niceness = Math.max(-20, Math.min(niceness, 19));
    return 0;
  }

  static int uname(Guest guest, int result) {
    String host = guest.kernel.seesHost ? Host.read("/proc/sys/kernel/hostname").trim() : "";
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
      case RLIMIT_NPROC -> guest.kernel.maxTasks;
      case RLIMIT_SIGPENDING -> PendingSignals.LIMIT;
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
}
