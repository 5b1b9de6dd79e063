package ferry.runtime;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what goes wrong in translated code into signals. */
final class Faults {
  static final int STACK_OVERFLOW = 0;

  /** The detail is the instruction word. */
  static final int UNKNOWN_INSTRUCTION = 1;

  /** The detail is the code of the trap or break instruction. */
  static final int TRAP = 2;

  /** The detail is the address that was jumped to. */
  static final int NO_CODE = 3;

  /** A function that must not return did. */
  static final int RETURNED = 4;

  static final String OVERFLOW = "stack overflow";

  private static final int TRAP_OVERFLOW = 6;
  static final int TRAP_DIVISION = 7;

  /** An address this near to 0 is taken for a field or element of a null pointer. */
  private static final int NULL_REACH = 64 << 10;

  /** The index in the JDK's messages: "Index -4 out of bounds...", "...source index -4 out...". */
  private static final Pattern INDEX = Pattern.compile("-?\\d+");

  private Faults() {}

  /** Returns the end of a guest whose code found a fault, after its handler, if any, has run. */
  static RuntimeException raise(Cpu cpu, int kind, int detail) {
    Termination end =
        switch (kind) {
          case STACK_OVERFLOW -> new Termination(Signal.SEGV, OVERFLOW, null);
          case UNKNOWN_INSTRUCTION ->
              new Termination(Signal.ILL, "unknown instruction " + hex(detail), null);
          case TRAP -> trap(detail);
          case NO_CODE -> new Termination(Signal.SEGV, noCode(cpu.space.program, detail), null);
          default -> new Termination(Signal.ILL, "a function that must not return did", null);
        };
    int code =
        kind == TRAP && detail == TRAP_OVERFLOW ? SignalInfo.FPE_INTOVF : SignalInfo.SI_FAULT;
    return handle(cpu, end, code, kind == NO_CODE ? detail : 0);
  }

  private static Termination trap(int code) {
    return switch (code) {
      case TRAP_DIVISION -> new Termination(Signal.FPE, "division by zero", null);
      case TRAP_OVERFLOW -> new Termination(Signal.FPE, "integer overflow", null);
      default -> new Termination(Signal.TRAP, "trap with code " + code, null);
    };
  }

  private static String noCode(Program program, int address) {
    if (isNearNull(address)) {
      return "call through a null pointer (address " + hex(address) + ")";
    }
    if (address < program.textStart
        || address >= program.textStart + 4L * program.functions.length) {
      return "jump into data at " + hex(address) + "; code made at run time can't be translated";
    }
    return "jump to "
        + hex(address)
        + ", an address with no translated code"
        + " (if a function starts there, name it with --entry)";
  }

  /** Returns the end of a guest whose code threw a Java exception, which has unwound it. */
  static Termination escaped(Cpu cpu, Throwable thrown) {
    Integer address = faultAddress(cpu.space.memory, thrown);
    Termination end = explain(thrown, address);
    try {
      return handle(cpu, end, SignalInfo.SI_FAULT, address == null ? 0 : address);
    } catch (Termination byHandler) {
      return byHandler.signal == end.signal ? end : byHandler;
    } catch (RuntimeException | VirtualMachineError e) {
      return end; // The handler faulted too, or jumped to a frame that is gone.
    }
  }

  private static Termination explain(Throwable thrown, Integer address) {
    if (thrown instanceof IndexOutOfBoundsException) {
      return new Termination(Signal.SEGV, badAccess(address), thrown);
    } else if (thrown instanceof ArithmeticException) {
      return new Termination(Signal.FPE, "division by zero", thrown);
    } else if (thrown instanceof StackOverflowError) {
      return new Termination(Signal.SEGV, OVERFLOW, thrown);
    } else if (thrown instanceof OutOfMemoryError) {
      return new Termination(Signal.KILL, "the JVM is out of memory; raise -Xmx", thrown);
    } else if (thrown instanceof InternalError) {
      return new Termination(Signal.BUS, "a mapped file has been cut short", thrown);
    } else if (thrown instanceof Jump) {
      return new Termination(Signal.SEGV, "longjmp to a frame that has returned", thrown);
    }
    return new Termination(Signal.ABRT, "internal error in Ferry: " + thrown, thrown);
  }

  private static Integer faultAddress(Memory memory, Throwable thrown) {
    if (!(thrown instanceof IndexOutOfBoundsException) || thrown.getMessage() == null) {
      return null;
    }
    Matcher index = INDEX.matcher(thrown.getMessage());
    return index.find() ? memory.addressOfIndex((int) Long.parseLong(index.group())) : null;
  }

  private static String badAccess(Integer address) {
    if (address == null) {
      return "access outside guest memory";
    }
    String what = isNearNull(address) ? "null pointer" : "access outside guest memory";
    return what + " (address " + hex(address) + ")";
  }

  private static Termination handle(Cpu cpu, Termination end, int code, int address) {
    if (cpu.task.guest.signals != null) {
      TaskSignals.handleFault(cpu.task, new SignalInfo(end.signal, code, address, 0, 0));
    }
    return end;
  }

  /** Says why a command's process died. A child's parent tells of the signals that it was sent. */
  static void report(Task task, Termination end) {
    boolean isRoutine = end.signal == Signal.PIPE || end.signal == Signal.INT;
    if (end.isFault || (task.guest == task.kernel.first && !isRoutine)) {
      String path = Host.decode(task.guest.executable);
      String name =
          path.substring(
              path.lastIndexOf('/') + 1, path.length() - (path.endsWith(".jar") ? 4 : 0));
      String stack = CallStack.format(task.cpu.space.program.getClass(), end.getStackTrace());
      System.err.print(name + ": " + end.getMessage() + "\n" + stack);
    }
  }

  private static boolean isNearNull(int address) {
    return Math.abs((long) address) < NULL_REACH;
  }

  private static String hex(int value) {
    return "0x" + HexFormat.of().toHexDigits(value);
  }
}
