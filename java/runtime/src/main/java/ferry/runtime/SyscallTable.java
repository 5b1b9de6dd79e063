package ferry.runtime;

import java.io.IOException;
import java.util.concurrent.locks.Lock;

/**
 * Sends each syscall that {@link Syscalls} doesn't serve to a class that is loaded on first use.
 *
 * <p>The translator reads these switches, to leave out of a JAR the classes that only other
 * syscalls need. The manual's table is made from the comments.
 */
final class SyscallTable {
  private static final int CWD = PathCalls.AT_FDCWD;
  private static final int NOFOLLOW = PathCalls.AT_SYMLINK_NOFOLLOW;
  private static final int CREAT = OpenFile.O_CREAT | OpenFile.O_WRONLY | OpenFile.O_TRUNC;

  /** What a switch gives for a number that it doesn't have. No syscall gives it. */
  private static final int ABSENT = Integer.MIN_VALUE;

  private SyscallTable() {}

  static int call(Task task, int number, int a0, int a1, int a2, int a3, int sp)
      throws IOException {
    // Linux too reads these for every call, and fails with EFAULT if it can't.
    int a4 = task.guest.memory.getInt(sp + 16);
    int a5 = task.guest.memory.getInt(sp + 20);
    int result = onDescriptors(task, number, a0, a1, a2, a3, a4, a5);
    result = result != ABSENT ? result : onProcesses(task, number, a0, a1, a2, a3, a4, sp);
    result = result != ABSENT ? result : onSignalsAndTime(task, number, a0, a1, a2, a3, sp);
    result = result != ABSENT ? result : onSockets(task, number, a0, a1, a2, a3, a4, a5);
    return result != ABSENT ? result : onNamesSafely(task, number, a0, a1, a2, a3, a4);
  }

  private static int onDescriptors(
      Task task, int number, int a0, int a1, int a2, int a3, int a4, int a5) throws IOException {
    Guest guest = task.guest;
    Memory memory = guest.memory;
    Descriptors fds = guest.descriptors;
    return switch (number) {
      // close
      case 4006 -> fds.close(a0);
      // dup
      case 4041 -> DescriptorCalls.fcntl(task, a0, DescriptorCalls.F_DUPFD, 0);
      // pipe: Holds 64 KB.
      case 4042 -> DescriptorCalls.pipe(task.cpu, 0);
      // ioctl: FIONREAD, FIONBIO and FIOCLEX; a terminal's modes, size and foreground group.
      case 4054 -> DescriptorCalls.ioctl(guest, a0, a1, a2);
      // fcntl, fcntl64: Copies, flags, and record and open-file locks.
      case 4055, 4220 -> DescriptorCalls.fcntl(task, a0, a1, a2);
      // dup2
      case 4063 -> DescriptorCalls.dup2(fds, a0, a1);
      // dup3
      case 4327 -> DescriptorCalls.dup3(fds, a0, a1, a2);
      // pipe2
      case 4328 -> DescriptorCalls.pipe2(task.cpu, a0, a1);
      // close_range: No flags.
      case 4436 -> DescriptorCalls.closeRange(fds, a0, a1, a2);
      // _newselect: No exceptional conditions.
      case 4142 -> PollCalls.select(task, a0, new int[] {a1, a2, a3}, a4);
      // poll
      case 4188 -> PollCalls.poll(task, a0, a1, a2);
      // pselect6, pselect6_time64
      case 4301, 4413 ->
          PollCalls.pselect(task, a0, new int[] {a1, a2, a3}, a4, a5, number == 4413);
      // ppoll, ppoll_time64
      case 4302, 4414 -> PollCalls.ppoll(task, a0, a1, a2, a3, number == 4414);
      // lseek: A file has no holes to seek.
      case 4019 -> IoCalls.lseek(fds.get(a0), a1, a2);
      // ftruncate
      case 4093 -> IoCalls.ftruncate(fds.get(a0), a1);
      // fsync, fdatasync
      case 4118, 4152 -> IoCalls.fsync(task, fds.get(a0), number == 4118);
      // _llseek
      case 4140 -> IoCalls.llseek(fds.get(a0), memory, a1, a2, a3, a4);
      // flock: A record lock on the whole file, as on NFS.
      case 4143 -> LockCalls.flock(task, fds.get(a0), a1);
      // readv, writev
      case 4145, 4146 -> IoCalls.vector(task, fds.get(a0), a1, a2, IoCalls.CURRENT, number == 4146);
      // pread64
      case 4200 -> IoCalls.pread(fds.get(a0), memory, a1, a2, memory.pair(a4, a5));
      // pwrite64
      case 4201 -> IoCalls.pwrite(fds.get(a0), memory, a1, a2, memory.pair(a4, a5));
      // sendfile, sendfile64: From a regular file, 128 KB at a time.
      case 4207, 4237 -> IoCalls.sendfile(task, fds.get(a0), fds.get(a1), a2, a3, number == 4237);
      // ftruncate64
      case 4212 -> IoCalls.ftruncate(fds.get(a0), memory.pair(a2, a3));
      // fstat64
      case 4215 -> fds.get(a0).stat().writeStat64(memory, a1);
      // readahead, fadvise64: No effect.
      case 4223, 4254 -> fds.find(a0) == null ? -Errno.EBADF : 0;
      // fallocate: Mode 0 alone, by writing zeros past the end.
      case 4320 -> IoCalls.fallocate(fds.get(a0), a1, memory.pair(a2, a3), memory.pair(a4, a5));
      // preadv, pwritev
      case 4330, 4331 ->
          a4 < 0
              ? -Errno.EINVAL
              : IoCalls.vector(
                  task,
                  fds.get(a0),
                  a1,
                  a2,
                  ((long) a4 << 32) | Integer.toUnsignedLong(a3),
                  number == 4331);
      // mmap: A private file mapping is a copy; a shared one is kept in step. Hints are ignored.
      case 4090 -> MemoryCalls.mmap(guest, a0, a1, a2, a3, a4, Integer.toUnsignedLong(a5));
      // mmap2
      case 4210 ->
          MemoryCalls.mmap(
              guest, a0, a1, a2, a3, a4, Integer.toUnsignedLong(a5) * AddressSpace.PAGE);
      // munmap: The pages can still be read.
      case 4091 -> MemoryCalls.munmap(guest.space, a0, a1);
      // msync
      case 4144 -> MemoryCalls.msync(guest.space, a0, a1, a2);
      // cacheflush: No effect.
      case 4147 -> 0;
      // mremap: Only private, anonymous mappings grow.
      case 4167 -> MemoryCalls.mremap(guest.space, a0, a1, a2, a3);
      // madvise: MADV_DONTNEED clears anonymous pages; other advice has no effect.
      case 4218 -> MemoryCalls.madvise(guest.space, a0, a1, a2);
      default -> ABSENT;
    };
  }

  private static int onProcesses(
      Task task, int number, int a0, int a1, int a2, int a3, int a4, int sp) throws IOException {
    Guest guest = task.guest;
    Kernel kernel = task.kernel;
    Memory memory = guest.memory;
    return switch (number) {
      // fork: EAGAIN past 512 threads and processes, or when the Java heap is full.
      case 4002 -> CloneCalls.clone(task, Signal.CHLD, 0, 0, 0, 0, sp);
      // clone: A thread, a fork or a vfork. Processes share neither descriptors nor handlers.
      case 4120 -> CloneCalls.clone(task, a0, a1, a2, a3, a4, sp);
      // execve: A program of the JAR, a script, a MIPS executable or, for a command, a host's
      // program.
      case 4011 -> ExecCalls.execve(task, a0, a1, a2);
      // waitpid, wait4: The usage has only the user time.
      case 4007, 4114 -> WaitCalls.wait4(task, a0, a1, a2, number == 4114 ? a3 : 0);
      // waitid
      case 4278 -> WaitCalls.waitid(task, a0, a1, a2, a3, a4);
      // futex, futex_time64: Waits, wakes and requeues; no priority inheritance.
      case 4238, 4422 ->
          Futexes.of(kernel).call(task, a0, a1, a2, a3, a4, memory.getInt(sp + 20), number == 4422);
      // getppid: 1 for an orphan.
      case 4064 -> ProcessCalls.getppid(guest);
      // getpgrp
      case 4065 -> guest.group;
      // getpgid
      case 4132 -> ProcessCalls.getpgid(guest, a0);
      // setpgid
      case 4057 -> ProcessCalls.setpgid(guest, a0, a1);
      // getsid
      case 4151 -> ProcessCalls.getsid(guest, a0);
      // setsid
      case 4066 -> ProcessCalls.setsid(guest);
      // getpriority: Of a process alone.
      case 4096 -> ProcessCalls.getpriority(guest, a0, a1);
      // setpriority: Only remembered.
      case 4097 -> ProcessCalls.setpriority(guest, a0, a1, a2);
      // setrlimit: Only RLIMIT_NOFILE (1,024 at first, 65,536 at most) can change.
      case 4075 -> ProcessCalls.prlimit(guest, 0, a0, a1, 0, false);
      // prlimit64: Of the caller alone.
      case 4338 -> ProcessCalls.prlimit(guest, a0, a1, a2, a3, true);
      // sysinfo: The memory is what the guest could get.
      case 4116 -> ProcessCalls.sysinfo(memory, a0);
      // uname
      case 4122 -> ProcessCalls.uname(guest, a0);
      // getuid, geteuid: A command has the JVM's; any other system has 1000.
      case 4024, 4049 -> Identity.of(kernel).users[number == 4024 ? 0 : 1];
      // getgid, getegid
      case 4047, 4050 -> Identity.of(kernel).groups[number == 4047 ? 0 : 1];
      // getresuid
      case 4186 -> Identity.get(memory, Identity.of(kernel).users, a0, a1, a2);
      // getresgid
      case 4191 -> Identity.get(memory, Identity.of(kernel).groups, a0, a1, a2);
      // setuid, setreuid, setresuid: EPERM for any but the present user.
      case 4023, 4070, 4185 ->
          Identity.set(
              Identity.of(kernel).users, a0, number == 4023 ? -1 : a1, number == 4185 ? a2 : -1);
      // setgid, setregid, setresgid: EPERM for any but the present group.
      case 4046, 4071, 4190 ->
          Identity.set(
              Identity.of(kernel).groups, a0, number == 4046 ? -1 : a1, number == 4190 ? a2 : -1);
      // getgroups
      case 4080 -> Identity.of(kernel).getgroups(memory, a0, a1);
      // setgroups, chroot, mount, umount2, mknod, mknodat: EPERM.
      case 4081, 4061, 4021, 4052, 4014, 4290 -> -Errno.EPERM;
      // sched_yield
      case 4162 -> ThreadCalls.yieldProcessor(task);
      // sched_getaffinity: As many processors as the JVM has, up to 32.
      case 4240 -> ThreadCalls.getaffinity(guest, a0, a1, a2);
      // sched_setparam
      case 4158 -> ThreadCalls.setscheduler(guest, a0, 0, a1);
      // sched_getparam
      case 4159 -> ThreadCalls.getparam(guest, a0, a1);
      // sched_setscheduler: EPERM for any policy but SCHED_OTHER.
      case 4160 -> ThreadCalls.setscheduler(guest, a0, a1, a2);
      // sched_getscheduler
      case 4161 -> ThreadCalls.getscheduler(kernel, a0);
      // sched_get_priority_max, sched_get_priority_min
      case 4163, 4164 -> ThreadCalls.priorityBound(a0, number == 4163 ? 99 : 1);
      default -> ABSENT;
    };
  }

  private static int onSignalsAndTime(Task task, int number, int a0, int a1, int a2, int a3, int sp)
      throws IOException {
    Guest guest = task.guest;
    Memory memory = guest.memory;
    return switch (number) {
      // pause
      case 4029 -> SignalCalls.sigsuspend(task, 0);
      // kill: A command can also look for, terminate or kill one of the host's processes.
      case 4037 -> SignalCalls.kill(guest, a0, a1);
      // rt_sigaction: A handler's ucontext_t has the mask, but no registers.
      case 4194 -> SignalCalls.sigaction(guest, a0, a1, a2, a3);
      // rt_sigprocmask
      case 4195 -> SignalCalls.sigprocmask(task, a0, a1, a2, a3);
      // rt_sigpending
      case 4196 -> SignalCalls.sigpending(task, a0);
      // rt_sigtimedwait, rt_sigtimedwait_time64
      case 4197, 4421 -> SignalCalls.sigtimedwait(task, a0, a1, a2, number == 4421);
      // rt_sigqueueinfo: EAGAIN past 4,096 that wait, and EPERM to a host's process.
      case 4198 -> SignalCalls.sigqueueinfo(guest, a0, 0, a1, a2);
      // rt_tgsigqueueinfo
      case 4332 -> SignalCalls.sigqueueinfo(guest, a0, a1, a2, a3);
      // rt_sigsuspend
      case 4199 -> SignalCalls.sigsuspend(task, a0);
      // sigaltstack
      case 4206 -> SignalCalls.sigaltstack(task, a0, a1, sp);
      // tkill
      case 4236 -> SignalCalls.tgkill(guest, 0, a0, a1);
      // tgkill
      case 4266 -> SignalCalls.tgkill(guest, a0, a1, a2);
      // alarm
      case 4027 -> Timers.of(guest).alarm(task, a0);
      // setitimer
      case 4104 -> Timers.of(guest).setitimer(task, a0, a1, a2);
      // getitimer
      case 4105 -> Timers.of(guest).setitimer(task, a0, 0, a1);
      // timer_create: At most 1,024 in a process.
      case 4257 -> Timers.of(guest).create(task, a0, a1, a2);
      // timer_settime, timer_settime64
      case 4258, 4409 ->
          a2 == 0
              ? -Errno.EINVAL
              : Timers.of(guest).settime(memory, a0, a1, a2, a3, number == 4409);
      // timer_gettime, timer_gettime64
      case 4259, 4408 -> Timers.of(guest).settime(memory, a0, 0, 0, a1, number == 4408);
      // timer_getoverrun
      case 4260 -> Timers.of(guest).getoverrun(a0);
      // timer_delete
      case 4261 -> Timers.of(guest).delete(a0);
      // time
      case 4013 -> TimeCalls.time(task, a0);
      // gettimeofday
      case 4078 -> TimeCalls.gettimeofday(task, a0, a1);
      // times: All CPU time counts as the user's.
      case 4043 -> CpuTime.times(guest, a0);
      // getrusage: Only the CPU time and the memory's size.
      case 4077 -> CpuTime.getrusage(task, a0, a1);
      // nanosleep
      case 4166 -> TimeCalls.clockNanosleep(task, TimeCalls.CLOCK_MONOTONIC, 0, a0, a1, false);
      // clock_gettime, clock_gettime64: CPU clocks need the java.management module.
      case 4263, 4403 -> TimeCalls.clockGettime(task, a0, a1, number == 4403);
      // clock_getres, clock_getres_time64
      case 4264, 4406 -> TimeCalls.clockGetres(task, a0, a1, number == 4406);
      // clock_nanosleep, clock_nanosleep_time64
      case 4265, 4407 -> TimeCalls.clockNanosleep(task, a0, a1, a2, a3, number == 4407);
      // settimeofday, clock_settime, clock_settime64: EPERM.
      case 4079, 4262, 4404 -> -Errno.EPERM;
      default -> ABSENT;
    };
  }

  private static int onSockets(
      Task task, int number, int a0, int a1, int a2, int a3, int a4, int a5) throws IOException {
    return switch (number) {
      // socket: TCP and UDP over IPv4 and IPv6, and Unix sockets.
      case 4183 -> SocketCalls.socket(task, a0, a1, a2);
      // socketpair
      case 4184 -> SocketCalls.socketpair(task, a0, a1, a2, a3);
      // bind
      case 4169 -> SocketCalls.bind(task, a0, a1, a2);
      // listen
      case 4174 -> SocketCalls.listen(task, a0, a1);
      // accept, accept4
      case 4168, 4334 -> SocketCalls.accept(task, a0, a1, a2, number == 4334 ? a3 : 0);
      // connect
      case 4170 -> SocketCalls.connect(task, a0, a1, a2);
      // getpeername, getsockname
      case 4171, 4172 -> SocketCalls.name(task, a0, a1, a2, number == 4171);
      // getsockopt
      case 4173 -> SocketOptions.get(task, a0, a1, a2, a3, a4);
      // setsockopt: Those that Java has, and time-outs; any other gives ENOPROTOOPT.
      case 4181 -> SocketOptions.set(task, a0, a1, a2, a3, a4);
      // shutdown
      case 4182 -> SocketCalls.shutdown(task, a0, a1);
      // recv, recvfrom: No out-of-band data.
      case 4175, 4176 -> MessageCalls.recvfrom(task, a0, a1, a2, a3, number == 4176 ? a4 : 0, a5);
      // send, sendto
      case 4178, 4180 -> MessageCalls.sendto(task, a0, a1, a2, a3, number == 4180 ? a4 : 0, a5);
      // recvmsg
      case 4177 -> MessageCalls.recvmsg(task, a0, a1, a2);
      // sendmsg: Descriptors can be passed, but only within the system.
      case 4179 -> MessageCalls.sendmsg(task, a0, a1, a2);
      // sendmmsg
      case 4343 -> MessageCalls.sendmmsg(task, a0, a1, a2, a3);
      default -> ABSENT;
    };
  }

  private static int onNamesSafely(Task task, int number, int a0, int a1, int a2, int a3, int a4)
      throws IOException {
    if (task.kernel.seesHost || number <= SpimCalls.LAST) {
      return onNames(task, number, a0, a1, a2, a3, a4);
    }
    boolean movesLinks =
        number == 4038 || number == 4295 || number == 4351 || number == 4083 || number == 4297;
    Lock lock = Mounts.lock(movesLinks);
    lock.lock();
    try {
      return onNames(task, number, a0, a1, a2, a3, a4);
    } finally {
      lock.unlock();
    }
  }

  private static int onNames(Task task, int number, int a0, int a1, int a2, int a3, int a4)
      throws IOException {
    Guest guest = task.guest;
    Memory memory = guest.memory;
    Descriptors fds = guest.descriptors;
    return switch (number) {
      // open: No O_TMPFILE. Opening /dev/fd/N copies the descriptor.
      case 4005 -> PathCalls.open(task, CWD, a0, a1, a2);
      // creat
      case 4008 -> PathCalls.open(task, CWD, a0, CREAT, a1);
      // openat
      case 4288 -> PathCalls.open(task, a0, a1, a2, a3);
      // link
      case 4009 -> PathCalls.link(guest, CWD, a0, CWD, a1, 0);
      // linkat
      case 4296 -> PathCalls.link(guest, a0, a1, a2, a3, a4);
      // unlink, rmdir
      case 4010, 4040 ->
          PathCalls.unlink(guest, CWD, a0, number == 4040 ? PathCalls.AT_REMOVEDIR : 0);
      // unlinkat
      case 4294 -> PathCalls.unlink(guest, a0, a1, a2);
      // chdir
      case 4012 -> PathCalls.chdir(guest, PathCalls.find(guest, CWD, a0, 0));
      // fchdir
      case 4133 ->
          fds.get(a0).place == null ? -Errno.ENOTDIR : PathCalls.chdir(guest, fds.get(a0).place);
      // getcwd: The name that the directory had when it was entered, or that a guest has since
      // given it.
      case 4203 -> PathCalls.getcwd(guest, a0, a1);
      // access
      case 4033 -> PathCalls.access(PathCalls.find(guest, CWD, a0, 0), a1);
      // faccessat, faccessat2
      case 4300, 4439 ->
          PathCalls.access(PathCalls.find(guest, a0, a1, number == 4439 ? a3 : 0), a2);
      // rename: EXDEV between mounts.
      case 4038 -> PathCalls.rename(guest, CWD, a0, CWD, a1, 0);
      // renameat, renameat2: RENAME_NOREPLACE isn't atomic against other processes.
      case 4295, 4351 -> PathCalls.rename(guest, a0, a1, a2, a3, number == 4351 ? a4 : 0);
      // mkdir
      case 4039 -> PathCalls.mkdir(guest, CWD, a0, a1);
      // mkdirat
      case 4289 -> PathCalls.mkdir(guest, a0, a1, a2);
      // symlink
      case 4083 -> PathCalls.symlink(guest, a0, CWD, a1);
      // symlinkat
      case 4297 -> PathCalls.symlink(guest, a0, a1, a2);
      case 4085 -> PathCalls.readlink(guest, CWD, a0, a1, a2);
      // readlinkat
      case 4298 -> PathCalls.readlink(guest, a0, a1, a2, a3);
      // truncate
      case 4092 -> PathCalls.truncate(task, a0, a1);
      // truncate64
      case 4211 -> PathCalls.truncate(task, a0, memory.pair(a2, a3));
      // getdents64: The listing is made at the first read.
      case 4219 -> IoCalls.getdents(guest, fds.get(a0), a1, a2);
      // stat64, lstat64
      case 4213, 4214 ->
          PathCalls.find(guest, CWD, a0, number == 4214 ? NOFOLLOW : 0)
              .stat()
              .writeStat64(memory, a1);
      // fstatat64
      case 4293 ->
          (Syscalls.isOfDescriptor(memory, a0, a1, a3)
                  ? fds.get(a0).stat()
                  : PathCalls.find(guest, a0, a1, a3).stat())
              .writeStat64(memory, a2);
      case 4366 -> PathCalls.find(guest, a0, a1, a2).stat().writeStatx(memory, a4);
      // statfs64: Only the sizes.
      case 4255 -> AttributeCalls.statfs(memory, PathCalls.find(guest, CWD, a0, 0), a1, a2);
      // fstatfs64
      case 4256 -> AttributeCalls.statfs(memory, fds.get(a0).currentPlace(), a1, a2);
      // umask
      case 4060 -> AttributeCalls.umask(guest, a0);
      // chmod: A file system keeps what it can of a mode.
      case 4015 -> AttributeCalls.chmod(PathCalls.find(guest, CWD, a0, 0), a1);
      // fchmod: ESTALE once a process outside the system has renamed the file; so too fchown.
      case 4094 -> AttributeCalls.chmod(fds.get(a0).currentPlace(), a1);
      // fchmodat
      case 4299 -> AttributeCalls.chmod(PathCalls.find(guest, a0, a1, 0), a2);
      // lchown, chown
      case 4016, 4202 ->
          AttributeCalls.chown(
              PathCalls.find(guest, CWD, a0, number == 4016 ? NOFOLLOW : 0), a1, a2);
      // fchown
      case 4095 -> AttributeCalls.chown(fds.get(a0).currentPlace(), a1, a2);
      // fchownat
      case 4291 -> AttributeCalls.chown(PathCalls.find(guest, a0, a1, a4), a2, a3);
      // utimensat, utimensat_time64: EBUSY for a locked file, whose locks the JDK would drop.
      case 4316, 4412 -> AttributeCalls.utimensat(guest, a0, a1, a2, a3, number == 4412);
      case 1,
          2,
          3,
          4,
          5,
          6,
          7,
          8,
          9,
          10,
          11,
          12,
          13,
          14,
          15,
          16,
          17,
          30,
          31,
          32,
          33,
          34,
          35,
          36,
          40,
          41,
          42,
          43,
          44,
          50,
          51,
          52,
          53,
          54,
          55,
          56,
          57,
          58,
          59 ->
          SpimCalls.call(task.cpu, number, a0, a1, a2);
      default -> -Errno.ENOSYS;
    };
  }
}
