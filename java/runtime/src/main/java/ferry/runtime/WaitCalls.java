package ferry.runtime;

/** Parents and children: telling of a child's end or stop, and the syscalls that wait for one. */
final class WaitCalls {
  private static final int WNOHANG = 1;
  private static final int WSTOPPED = 2;
  private static final int WEXITED = 4;
  private static final int WCONTINUED = 8;
  private static final int WNOWAIT = 0x1000000;

  /** __WNOTHREAD, __WALL and __WCLONE, which make no difference here. */
  private static final int THREAD_OPTIONS = 0xe0000000;

  private static final int P_ALL = 0;
  private static final int P_PID = 1;
  private static final int P_PGID = 2;
  private static final int CLD_EXITED = 1;
  private static final int CLD_KILLED = 2;
  private static final int CLD_STOPPED = 5;
  private static final int CLD_CONTINUED = 6;
  private static final int CONTINUED = 0xffff;

  private record Report(Guest child, int status) {}

  private WaitCalls() {}

  static void announceEnd(Guest guest) {
    for (Guest child : guest.children) {
      child.parent = null;
      if (child.ending != null) {
        guest.kernel.processes.remove(child.pid);
      }
    }
    guest.children.clear();
    guest.holdsParent = false;
    Guest parent = guest.parent;
    Signals.Action action = parent == null ? null : parent.signals().action(Signal.CHLD);
    if (parent == null
        || action.handler() == Signals.SIG_IGN
        || (action.flags() & Signals.SA_NOCLDWAIT) != 0) {
      reap(guest);
    }
    if (parent != null) {
      tell(parent, describe(guest, guest.exitSignal, guest.ending.waitStatus()));
    }
  }

  static void announceChange(Guest guest, int status) {
    guest.unreportedChange = status;
    if (guest.parent != null) {
      boolean isQuiet =
          (guest.parent.signals().action(Signal.CHLD).flags() & Signals.SA_NOCLDSTOP) != 0;
      tell(guest.parent, describe(guest, isQuiet ? 0 : Signal.CHLD, status));
    }
  }

  private static void tell(Guest parent, SignalInfo info) {
    parent.childChanges().wakeAll();
    if (info.signal != 0) {
      parent.signals().post(info, null);
    }
  }

  private static SignalInfo describe(Guest child, int signal, int status) {
    int low = status & 0xff;
    int code =
        status == CONTINUED
            ? CLD_CONTINUED
            : low == 0x7f ? CLD_STOPPED : low == 0 ? CLD_EXITED : CLD_KILLED;
    int detail = code == CLD_CONTINUED ? Signal.CONT : code == CLD_KILLED ? low : status >> 8;
    return new SignalInfo(signal, code, child.pid, Identity.of(child.kernel).users[0], detail);
  }

  private static void reap(Guest child) {
    child.kernel.processes.remove(child.pid);
    if (child.parent != null) {
      child.parent.children.remove(child);
    }
  }

  static int wait4(Task task, int pid, int status, int options, int usage) throws Errno {
    Errno.require(
        (options & ~(WNOHANG | WSTOPPED | WCONTINUED | THREAD_OPTIONS)) == 0, Errno.EINVAL);
    int kind = pid == -1 ? P_ALL : pid > 0 ? P_PID : P_PGID;
    Report report = await(task, kind, Math.abs(pid), options | WEXITED, usage);
    if (report != null && status != 0) {
      task.guest.memory.putInt(status, report.status());
    }
    return report == null ? 0 : report.child().pid;
  }

  static int waitid(Task task, int kind, int id, int info, int options, int usage) throws Errno {
    int states = WEXITED | WSTOPPED | WCONTINUED;
    Errno.require(
        (options & states) != 0 && (options & ~(states | WNOHANG | WNOWAIT | THREAD_OPTIONS)) == 0,
        Errno.EINVAL);
    Errno.require(
        kind == P_ALL || (kind == P_PID && id > 0) || (kind == P_PGID && id >= 0), Errno.EINVAL);
    Report report = await(task, kind, id, options, usage);
    if (info != 0 && report == null) {
      task.guest.memory.fill(info, SignalInfo.SIZE, 0);
    } else if (info != 0) {
      describe(report.child(), Signal.CHLD, report.status()).write(task.guest.memory, info);
    }
    return 0;
  }

  private static Report await(Task task, int kind, int id, int options, int usage) throws Errno {
    Guest guest = task.guest;
    CpuTime.isWanted |= usage != 0;
    Report report;
    try (Wait wait = new Wait(task)) {
      while ((report = find(guest, kind, id, options)) == null && (options & WNOHANG) == 0) {
        wait.sleepOn(guest.childChanges());
      }
    }
    if (report == null) {
      return null;
    }
    Guest child = report.child();
    long time = child.spentTime + child.childrenTime;
    if ((options & WNOWAIT) == 0) {
      child.unreportedChange = 0;
      if (child.ending != null) {
        guest.childrenTime += time;
        reap(child);
      }
    }
    if (usage != 0) {
      CpuTime.writeUsage(guest.memory, usage, time);
    }
    return report;
  }

  private static Report find(Guest parent, int kind, int id, int options) throws Errno {
    boolean any = false;
    for (Guest child : parent.children) {
      if (kind == P_ALL
          || (kind == P_PID ? child.pid == id : child.group == (id == 0 ? parent.group : id))) {
        any = true;
        int change = child.unreportedChange;
        if (child.ending != null && (options & WEXITED) != 0) {
          return new Report(child, child.ending.waitStatus());
        } else if (change != 0 && (options & (change == CONTINUED ? WCONTINUED : WSTOPPED)) != 0) {
          return new Report(child, change);
        }
      }
    }
    Errno.require(any, Errno.ECHILD);
    return null;
  }
}
