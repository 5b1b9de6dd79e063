package ferry.runtime;

/** The syscalls that make processes and threads. */
final class CloneCalls {
  private static final int SIGNAL_BITS = 0xff;
  private static final int CLONE_VM = 0x100;
  private static final int CLONE_FS = 0x200;
  private static final int CLONE_FILES = 0x400;
  private static final int CLONE_SIGHAND = 0x800;
  private static final int CLONE_VFORK = 0x4000;
  private static final int CLONE_THREAD = 0x10000;
  private static final int CLONE_SYSVSEM = 0x40000;
  private static final int CLONE_SETTLS = 0x80000;
  private static final int CLONE_PARENT_SETTID = 0x100000;
  private static final int CLONE_CHILD_CLEARTID = 0x200000;
  private static final int CLONE_DETACHED = 0x400000;
  private static final int CLONE_CHILD_SETTID = 0x1000000;

  /** A thread shares all of these with its process, and a process none with another. */
  private static final int OF_THREAD = CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;

  private static final int OPTIONAL =
      SIGNAL_BITS
          | CLONE_VM
          | CLONE_VFORK
          | CLONE_SYSVSEM
          | CLONE_SETTLS
          | CLONE_PARENT_SETTID
          | CLONE_CHILD_CLEARTID
          | CLONE_DETACHED
          | CLONE_CHILD_SETTID;

  private CloneCalls() {}

  static int clone(Task task, int flags, int stack, int parentWord, int tls, int childWord, int sp)
      throws Errno {
    Task.Start start = takeStart(task.cpu, flags, stack == 0 ? sp : stack, parentWord);
    boolean isThread = (flags & ~OPTIONAL) == OF_THREAD && (flags & CLONE_VM) != 0;
    Errno.require(
        isThread || ((flags & ~OPTIONAL) == 0 && (flags & SIGNAL_BITS) <= Signal.MAX),
        Errno.EINVAL);
    task.guest.memory.check(parentWord, (flags & CLONE_PARENT_SETTID) != 0 ? 4 : 0);
    task.guest.memory.check(childWord, (flags & CLONE_CHILD_SETTID) != 0 ? 4 : 0);
    int id = task.kernel.newId();
    Task child = new Task(isThread ? task.guest : copyProcess(task.guest, id, flags, sp), id);
    copyThread(task, child, flags, start);
    child.cpu.tls = (flags & CLONE_SETTLS) != 0 ? tls : task.cpu.tls;
    child.clearedAtEnd = (flags & CLONE_CHILD_CLEARTID) != 0 ? childWord : 0;
    if ((flags & CLONE_PARENT_SETTID) != 0) {
      task.guest.memory.putInt(parentWord, id);
    }
    if ((flags & CLONE_CHILD_SETTID) != 0) {
      child.guest.memory.putInt(childWord, id);
    }
    launch(child, isThread);
    try (Wait wait = new Wait(task, Wait.FOREVER, 0)) {
      while (!isThread && child.guest.holdsParent) {
        wait.sleepOn(task.guest.childChanges());
      }
    }
    return id;
  }

  /**
   * The translator prepares the calls that it can tell are forks or clones. Any other has no way.
   */
  private static Task.Start takeStart(Cpu cpu, int flags, int stack, int parentWord) throws Errno {
    Task.Start start =
        new Task.Start(
            cpu.childEntry, stack, flags, stack, parentWord, cpu.frames().takeForChild());
    cpu.childEntry = 0;
    Errno.require(start.address() != 0 || start.frames() != null, Errno.ENOSYS);
    return start;
  }

  private static Guest copyProcess(Guest parent, int pid, int flags, int sp) throws Errno {
    AddressSpace space = parent.space;
    try {
      space =
          (flags & CLONE_VM) != 0
              ? space
              : space.copy(parent.kernel, parent.tasks.size() == 1 ? sp : 0);
    } catch (OutOfMemoryError e) {
      throw new Errno(Errno.EAGAIN);
    }
    Guest child = new Guest(parent.kernel, pid, space);
    child.executable = parent.executable;
    child.parent = parent;
    child.group = parent.group;
    child.session = parent.session;
    child.niceness = parent.niceness;
    child.directory = parent.directory;
    child.umask = parent.umask;
    child.exitSignal = flags & SIGNAL_BITS;
    child.holdsParent = (flags & CLONE_VFORK) != 0;
    child.descriptors.inherit(parent.descriptors);
    child.signals().inherit(parent.signals());
    parent.children.add(child);
    if (space.shared != null && space != parent.space) {
      Refresher.start(parent.space, parent.kernel);
      Refresher.start(space, parent.kernel);
    }
    return child;
  }

  private static void copyThread(Task parent, Task child, int flags, Task.Start start) {
    child.start = start;
    child.cpu.copyRegisters(parent.cpu);
    child.cpu.callbacks = parent.cpu.callbacks;
    if (start.frames() == null) {
      child.cpu.v0 = 0;
      child.cpu.returnAddress = 0;
      child.cpu.stackLimit = child.guest.space.stackLimitFor(start.sp());
    }
    child.signals().setBlocked(parent.signals().blocked());
    if ((flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM) {
      // Memory may now have to move under a running thread, and a loop may wait for another's
      // store.
      Polls.turnOn();
      child.guest.space.share();
    } else {
      child.signals.alternateStack = parent.signals.alternateStack;
      child.signals.alternateSize = parent.signals.alternateSize;
    }
  }

  private static void launch(Task child, boolean isThread) throws Errno {
    try {
      child.launch();
    } catch (OutOfMemoryError e) {
      if (!isThread) {
        child.guest.parent.children.remove(child.guest);
        child.guest.parent = null;
      }
      child.finish(Termination.KILLED);
      throw new Errno(Errno.EAGAIN);
    }
  }
}
