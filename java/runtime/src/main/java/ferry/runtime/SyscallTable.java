package ferry.runtime;

import java.io.IOException;

/**
 * Sends each syscall that {@link Syscalls} doesn't serve to a class that is loaded on first use.
 */
final class SyscallTable {
  private static final int CWD = PathCalls.AT_FDCWD;
  private static final int NOFOLLOW = PathCalls.AT_SYMLINK_NOFOLLOW;
  private static final int CREAT = OpenFile.O_CREAT | OpenFile.O_WRONLY | OpenFile.O_TRUNC;

  private SyscallTable() {}

  static int call(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp) throws IOException {
    Guest guest = cpu.guest;
    Memory memory = guest.memory;
    Descriptors fds = guest.descriptors;
    // Linux too reads these for every call, and fails with EFAULT if it can't.
    int a4 = memory.getInt(sp + 16);
    int a5 = memory.getInt(sp + 20);
    return switch (number) {
      // Descriptors
      case 4006 -> fds.close(a0);
      case 4041 -> DescriptorCalls.fcntl(guest, a0, DescriptorCalls.F_DUPFD, 0); // dup
      case 4042 -> DescriptorCalls.pipe(cpu, 0);
      case 4054 -> DescriptorCalls.ioctl(guest, a0, a1, a2);
      case 4055, 4220 -> DescriptorCalls.fcntl(guest, a0, a1, a2);
      case 4063 -> DescriptorCalls.dup2(fds, a0, a1);
      case 4327 -> DescriptorCalls.dup3(fds, a0, a1, a2);
      case 4328 -> DescriptorCalls.pipe2(cpu, a0, a1);
      case 4436 -> DescriptorCalls.closeRange(fds, a0, a1, a2);
      case 4142 -> PollCalls.select(guest, a0, new int[] {a1, a2, a3}, a4);
      case 4188 -> PollCalls.poll(guest, a0, a1, a2);
      case 4301, 4413 ->
          PollCalls.pselect(guest, a0, new int[] {a1, a2, a3}, a4, a5, number == 4413);
      case 4302, 4414 -> PollCalls.ppoll(guest, a0, a1, a2, a3, number == 4414);

      // Open files
      case 4019 -> IoCalls.lseek(fds.get(a0), a1, a2);
      case 4093 -> IoCalls.ftruncate(fds.get(a0), a1);
      case 4118, 4152 -> IoCalls.fsync(fds.get(a0), number == 4118); // fsync, fdatasync
      case 4140 -> IoCalls.llseek(fds.get(a0), memory, a1, a2, a3, a4);
      case 4143 -> LockCalls.flock(fds.get(a0), a1);
      case 4145, 4146 ->
          IoCalls.vector(fds.get(a0), memory, a1, a2, IoCalls.CURRENT, number == 4146);
      case 4200 -> IoCalls.pread(fds.get(a0), memory, a1, a2, memory.pair(a4, a5));
      case 4201 -> IoCalls.pwrite(fds.get(a0), memory, a1, a2, memory.pair(a4, a5));
      case 4212 -> IoCalls.ftruncate(fds.get(a0), memory.pair(a2, a3));
      case 4219 -> IoCalls.getdents(guest, fds.get(a0), a1, a2);
      case 4223, 4254 -> fds.find(a0) == null ? -Errno.EBADF : 0; // readahead, fadvise64
      case 4320 -> IoCalls.fallocate(fds.get(a0), a1, memory.pair(a2, a3), memory.pair(a4, a5));
      case 4330, 4331 -> // preadv, pwritev
          a4 < 0
              ? -Errno.EINVAL
              : IoCalls.vector(
                  fds.get(a0),
                  memory,
                  a1,
                  a2,
                  ((long) a4 << 32) | Integer.toUnsignedLong(a3),
                  number == 4331);

      // Names
      case 4005 -> PathCalls.open(guest, CWD, a0, a1, a2);
      case 4008 -> PathCalls.open(guest, CWD, a0, CREAT, a1);
      case 4009 -> PathCalls.link(guest, CWD, a0, CWD, a1, 0);
      case 4010 -> PathCalls.unlink(guest, CWD, a0, 0);
      case 4012 -> PathCalls.chdir(guest, PathCalls.resolve(guest, CWD, a0));
      case 4033 -> PathCalls.access(guest, CWD, a0, a1, 0);
      case 4038 -> PathCalls.rename(guest, CWD, a0, CWD, a1, 0);
      case 4039 -> PathCalls.mkdir(guest, CWD, a0, a1);
      case 4040 -> PathCalls.unlink(guest, CWD, a0, PathCalls.AT_REMOVEDIR);
      case 4083 -> PathCalls.symlink(guest, a0, CWD, a1);
      case 4092 -> PathCalls.truncate(guest, a0, a1);
      case 4133 -> PathCalls.chdir(guest, fds.get(a0).path);
      case 4203 -> PathCalls.getcwd(guest, a0, a1);
      case 4211 -> PathCalls.truncate(guest, a0, memory.pair(a2, a3));
      case 4288 -> PathCalls.open(guest, a0, a1, a2, a3);
      case 4289 -> PathCalls.mkdir(guest, a0, a1, a2);
      case 4294 -> PathCalls.unlink(guest, a0, a1, a2);
      case 4295, 4351 -> PathCalls.rename(guest, a0, a1, a2, a3, number == 4351 ? a4 : 0);
      case 4296 -> PathCalls.link(guest, a0, a1, a2, a3, a4);
      case 4297 -> PathCalls.symlink(guest, a0, a1, a2);
      case 4298 -> PathCalls.readlink(guest, a0, a1, a2, a3);
      case 4300, 4439 -> PathCalls.access(guest, a0, a1, a2, number == 4439 ? a3 : 0);

      // Attributes
      case 4015 -> AttributeCalls.chmod(PathCalls.resolve(guest, CWD, a0), a1);
      case 4016 -> AttributeCalls.chown(PathCalls.resolve(guest, CWD, a0), a1, a2, NOFOLLOW);
      case 4060 -> AttributeCalls.umask(guest.files(), a0);
      case 4094 -> AttributeCalls.chmod(fds.get(a0).currentPath(), a1);
      case 4095 -> AttributeCalls.chown(fds.get(a0).currentPath(), a1, a2, 0);
      case 4202 -> AttributeCalls.chown(PathCalls.resolve(guest, CWD, a0), a1, a2, 0);
      case 4213 -> PathCalls.stat(guest, CWD, a0, 0).writeStat64(memory, a1);
      case 4214 -> PathCalls.stat(guest, CWD, a0, NOFOLLOW).writeStat64(memory, a1);
      case 4215 -> fds.get(a0).stat().writeStat64(memory, a1);
      case 4255 -> AttributeCalls.statfs(memory, PathCalls.resolve(guest, CWD, a0), a1, a2);
      case 4256 -> AttributeCalls.statfs(memory, fds.get(a0).currentPath(), a1, a2);
      case 4291 -> AttributeCalls.chown(PathCalls.resolve(guest, a0, a1), a2, a3, a4);
      case 4293 -> Syscalls.statAt(guest, a0, a1, a3).writeStat64(memory, a2);
      case 4299 -> AttributeCalls.chmod(PathCalls.resolve(guest, a0, a1), a2);
      case 4316, 4412 -> AttributeCalls.utimensat(guest, a0, a1, a2, a3, number == 4412);

      // Memory
      case 4090 -> MemoryCalls.mmap(guest, a0, a1, a2, a3, a4, Integer.toUnsignedLong(a5));
      case 4091 -> MemoryCalls.munmap(guest.space, a0, a1);
      case 4144, 4147 -> 0; // msync, cacheflush: no mapping has anything to write back.
      case 4167 -> MemoryCalls.mremap(guest.space, a0, a1, a2, a3);
      case 4210 ->
          MemoryCalls.mmap(
              guest, a0, a1, a2, a3, a4, Integer.toUnsignedLong(a5) * AddressSpace.PAGE);
      case 4218 -> MemoryCalls.madvise(guest.space, a0, a1, a2);

      // Time
      case 4013 -> TimeCalls.time(memory, a0);
      case 4043 -> TimeCalls.times(memory, a0);
      case 4077 -> TimeCalls.getrusage(memory, a0, a1);
      case 4078 -> TimeCalls.gettimeofday(memory, a0, a1);
      case 4166 -> TimeCalls.clockNanosleep(memory, TimeCalls.CLOCK_MONOTONIC, 0, a0, false);
      case 4263, 4403 -> TimeCalls.clockGettime(memory, a0, a1, number == 4403);
      case 4264, 4406 -> TimeCalls.clockGetres(memory, a0, a1, number == 4406);
      case 4265, 4407 -> TimeCalls.clockNanosleep(memory, a0, a1, a2, number == 4407);

      // Signals
      case 4029 -> SignalCalls.sigsuspend(guest, 0); // pause
      case 4037 -> SignalCalls.kill(guest, a0, a1);
      case 4194 -> SignalCalls.sigaction(guest, a0, a1, a2, a3);
      case 4195 -> SignalCalls.sigprocmask(guest, a0, a1, a2, a3);
      case 4196 -> SignalCalls.sigpending(guest, a0);
      case 4197, 4421 -> SignalCalls.sigtimedwait(guest, a0, a1, a2, number == 4421);
      case 4198 -> SignalCalls.sigqueueinfo(guest, a0, a1, a2);
      case 4199 -> SignalCalls.sigsuspend(guest, a0);
      case 4206 -> SignalCalls.sigaltstack(guest, a0, a1, sp);
      case 4236 -> SignalCalls.tgkill(guest, guest.pid, a0, a1); // tkill
      case 4266 -> SignalCalls.tgkill(guest, a0, a1, a2);

      // The process and its user
      case 4007, 4114, 4278 -> -Errno.ECHILD; // waitpid, wait4, waitid
      case 4023 -> ProcessCalls.setid(guest, "Uid", a0);
      case 4024 -> ProcessCalls.id(guest, "Uid", 0);
      case 4046 -> ProcessCalls.setid(guest, "Gid", a0);
      case 4047 -> ProcessCalls.id(guest, "Gid", 0);
      case 4049 -> ProcessCalls.id(guest, "Uid", 1);
      case 4050 -> ProcessCalls.id(guest, "Gid", 1);
      case 4064 -> ProcessCalls.getppid(guest);
      case 4065 -> guest.pid; // getpgrp
      case 4075 -> ProcessCalls.prlimit(guest, 0, a0, a1, 0, false); // setrlimit
      case 4080 -> ProcessCalls.getgroups(guest, a0, a1);
      case 4116 -> ProcessCalls.sysinfo(memory, a0);
      case 4122 -> ProcessCalls.uname(guest, a0);
      case 4132, 4151 -> ProcessCalls.getpgid(guest, a0); // getpgid, getsid
      case 4162 -> ProcessCalls.yieldProcessor();
      case 4185 -> ProcessCalls.setid(guest, "Uid", a0, a1, a2);
      case 4186 -> ProcessCalls.getresid(guest, "Uid", a0, a1, a2);
      case 4190 -> ProcessCalls.setid(guest, "Gid", a0, a1, a2);
      case 4191 -> ProcessCalls.getresid(guest, "Gid", a0, a1, a2);
      case 4238, 4422 -> ProcessCalls.futex(memory, a0, a1, a2, a3, number == 4422);
      case 4240 -> ProcessCalls.getaffinity(memory, a1, a2);
      case 4338 -> ProcessCalls.prlimit(guest, a0, a1, a2, a3, true);
      default ->
          number > 0 && number <= SpimCalls.LAST
              ? SpimCalls.call(cpu, number, a0, a1, a2)
              : -Errno.ENOSYS;
    };
  }
}
