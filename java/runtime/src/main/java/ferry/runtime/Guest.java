package ferry.runtime;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One process. Strings that it sees are byte strings, with one character for each byte. */
final class Guest {
  final Kernel kernel;
  final int pid;
  final Descriptors descriptors = new Descriptors(this);
  final List<Task> tasks = new ArrayList<>();
  final List<Guest> children = new ArrayList<>();

  /** What an exec replaces. */
  AddressSpace space;

  Memory memory;

  /** The target of /proc/self/exe. */
  String executable;

  /** Null for the first process and for orphans. */
  Guest parent;

  int group;
  int session;
  int niceness;
  boolean hasExeced;

  /** The signal that tells the parent of its end. */
  int exitSignal;

  /** Whether its parent waits for it to exec or end. */
  boolean holdsParent;

  boolean isStopped;

  /** A stop or continuation that the parent has yet to wait for, as a wait status; or 0. */
  int unreportedChange;

  /** Null while it lives. */
  volatile Termination ending;

  /** CPU time in nanoseconds: of its threads that have ended, and of the children it has reaped. */
  long spentTime;

  long childrenTime;

  /** These three are null until first used. */
  Signals signals;

  Timers timers;
  private WaitQueue childChanges;

  /** A path with no links in it; null for the one that the system starts in. */
  String directory;

  /** Negative for the one that the system starts with. */
  int umask = -1;

  Guest(Kernel kernel, int pid, AddressSpace space) {
    this.kernel = kernel;
    this.pid = pid;
    group = pid;
    session = pid;
    use(space);
    kernel.processes.put(pid, this);
    kernel.countLiving(1);
  }

  void use(AddressSpace next) {
    space = next;
    memory = next.memory;
  }

  Signals signals() {
    if (signals == null) {
      signals = new Signals(this);
    }
    return signals;
  }

  WaitQueue childChanges() {
    if (childChanges == null) {
      childChanges = new WaitQueue();
    }
    return childChanges;
  }

  String directory() throws IOException {
    return directory != null ? directory : kernel.mounts().firstDirectory;
  }

  int umask() throws IOException {
    return umask >= 0 ? umask : kernel.mounts().hostUmask;
  }

  /** Ends the process, unless it has ended. Its threads find out at their next syscall or poll. */
  void end(Termination how) {
    if (ending != null) {
      return;
    }
    ending = how;
    isStopped = false;
    for (Task task : tasks) {
      task.kill();
    }
    space.synchronize();
    descriptors.closeRange(0, Integer.MAX_VALUE);
    if (timers != null) {
      timers.deleteAll(true);
    }
    if (parent != null || !children.isEmpty()) {
      WaitCalls.announceEnd(this);
    } else {
      kernel.processes.remove(pid);
    }
    kernel.countLiving(-1);
  }
}
