package ferry.runtime;

import java.io.IOException;

/** The services of the SPIM and MARS teaching simulators. Where the two differ, MARS decides. */
final class SpimCalls {
  /** The highest number that either simulator uses. */
  static final int LAST = 59;

  private static final int MARS_WRITE = 1;
  private static final int MARS_APPEND = 9;

  // SPIM hands its flags to the host, so programs have those of Linux on x86.
  private static final int SPIM_CREATE = 0x40;
  private static final int SPIM_TRUNCATE = 0x200;
  private static final int SPIM_APPEND = 0x400;

  private SpimCalls() {}

  /** Returns the new v0, which is still the number after a service with no result. */
  static int call(Cpu cpu, int number, int a0, int a1, int a2) throws IOException {
    Task task = cpu.task;
    try {
      return switch (number) {
        case 5 -> Integer.parseInt(readLine(task, Integer.MAX_VALUE).trim());
        case 9 -> allocate(task.guest.space, a0);
        case 10 -> throw new Termination(0, false);
        case 12 -> readByte(task);
        case 13, 14, 15 -> useFile(task, number, a0, a1, a2);
        case 17 -> throw new Termination(a0, false);
        default -> {
          perform(cpu, number, a0, a1);
          yield number;
        }
      };
    } catch (NumberFormatException e) {
      throw new Termination(Signal.ABRT, "syscall " + number + " read no valid number", null);
    } catch (IndexOutOfBoundsException e) {
      throw new Termination(Signal.SEGV, "syscall " + number + " was given a bad address", null);
    }
  }

  private static void perform(Cpu cpu, int number, int a0, int a1) throws IOException {
    Task task = cpu.task;
    switch (number) {
      case 1 -> print(task, Integer.toString(a0));
      case 2 -> print(task, Float.toString(lowWord(cpu.f12)));
      case 3 -> print(task, Double.toString(cpu.f12));
      case 4 -> print(task, task.guest.memory.getString(a0, Integer.MAX_VALUE));
      case 6 -> cpu.f0 = withLowWord(cpu.f0, Float.parseFloat(readLine(task, Integer.MAX_VALUE)));
      case 7 -> cpu.f0 = Double.parseDouble(readLine(task, Integer.MAX_VALUE));
      case 8 -> readString(task, a0, a1);
      case 11 -> print(task, String.valueOf((char) (a0 & 0xff)));
      case 16 -> close(task.guest.descriptors, a0);
      case 34 -> print(task, "0x" + padded(Integer.toHexString(a0), 8));
      case 35 -> print(task, padded(Integer.toBinaryString(a0), 32));
      case 36 -> print(task, Integer.toUnsignedString(a0));
      default ->
          throw new Termination(
              Signal.ABRT, "MARS's syscall " + number + " is not available", null);
    }
  }

  private static String padded(String digits, int width) {
    return "0".repeat(width - digits.length()) + digits;
  }

  private static float lowWord(double pair) {
    return Float.intBitsToFloat((int) Double.doubleToRawLongBits(pair));
  }

  private static double withLowWord(double pair, float single) {
    long high = Double.doubleToRawLongBits(pair) & -1L << 32;
    return Double.longBitsToDouble(high | Integer.toUnsignedLong(Float.floatToRawIntBits(single)));
  }

  private static void print(Task task, String text) throws IOException {
    Memory buffer = Memory.scratch(text.length());
    buffer.putLatin1(0, text);
    for (int done = 0; done < text.length(); ) {
      done +=
          Transfers.write(task, task.guest.descriptors.get(1), buffer, done, text.length() - done);
    }
  }

  /** Returns -1 at the end of the input. Reading no further leaves the rest for syscall 14. */
  private static int readByte(Task task) throws IOException {
    Memory buffer = Memory.scratch(1);
    return Transfers.read(task, task.guest.descriptors.get(0), buffer, 0, 1) == 0
        ? -1
        : buffer.getByte(0) & 0xff;
  }

  /** Takes a whole line, and returns at most {@code limit} bytes of it, with a plain newline. */
  private static String readLine(Task task, int limit) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = readByte(task); next >= 0; next = next == '\n' ? -1 : readByte(task)) {
      if (next != '\r' && line.length() < limit) {
        line.append((char) next);
      }
    }
    return line.toString();
  }

  private static void readString(Task task, int address, int size) throws IOException {
    String line = readLine(task, size - 1);
    if (size > 0) {
      task.guest.memory.putString(address, line);
    }
  }

  private static int allocate(AddressSpace space, int size) {
    int start = space.brk(0);
    int end = start + ((size + 3) & -4);
    if (end < start || space.brk(end) != end) {
      throw new Termination(Signal.ABRT, "syscall 9 can't allocate " + size + " bytes", null);
    }
    return start;
  }

  private static int useFile(Task task, int number, int a0, int a1, int a2) {
    try {
      return switch (number) {
        case 13 -> PathCalls.open(task, PathCalls.AT_FDCWD, a0, linuxFlags(a1), 0666);
        case 14 -> Transfers.read(task, task.guest.descriptors.get(a0), task.guest.memory, a1, a2);
        default -> Transfers.write(task, task.guest.descriptors.get(a0), task.guest.memory, a1, a2);
      };
    } catch (IOException e) {
      return -1;
    }
  }

  private static int linuxFlags(int flags) {
    if (flags == MARS_WRITE || flags == MARS_APPEND) {
      int position = flags == MARS_WRITE ? OpenFile.O_TRUNC : OpenFile.O_APPEND;
      return OpenFile.O_WRONLY | OpenFile.O_CREAT | position;
    }
    return (flags & OpenFile.O_ACCMODE)
        | ((flags & SPIM_CREATE) != 0 ? OpenFile.O_CREAT : 0)
        | ((flags & SPIM_TRUNCATE) != 0 ? OpenFile.O_TRUNC : 0)
        | ((flags & SPIM_APPEND) != 0 ? OpenFile.O_APPEND : 0);
  }

  /** The console stays open. */
  private static void close(Descriptors descriptors, int fd) throws IOException {
    if (fd > 2 && descriptors.find(fd) != null) {
      descriptors.close(fd);
    }
  }
}
