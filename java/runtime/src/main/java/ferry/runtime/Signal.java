package ferry.runtime;

/** Linux's signals on MIPS: their numbers, names and default actions. */
final class Signal {
  static final int HUP = 1;
  static final int INT = 2;
  static final int ILL = 4;
  static final int TRAP = 5;
  static final int ABRT = 6;
  static final int FPE = 8;
  static final int KILL = 9;
  static final int BUS = 10;
  static final int SEGV = 11;
  static final int PIPE = 13;
  static final int ALRM = 14;
  static final int TERM = 15;
  static final int USR1 = 16;
  static final int CHLD = 18;
  static final int WINCH = 20;
  static final int URG = 21;
  static final int STOP = 23;
  static final int TSTP = 24;
  static final int CONT = 25;
  static final int TTIN = 26;
  static final int TTOU = 27;
  static final int VTALRM = 28;
  static final int PROF = 29;
  static final int MAX = 127;

  /** A signal that ends a process by default, with the number that most other CPUs give it. */
  private record Fatal(int commonNumber, String text) {}

  private Signal() {}

  private static Fatal fatal(int signal) {
    return switch (signal) {
      case HUP -> new Fatal(1, "Hangup");
      case INT -> new Fatal(2, "Interrupt");
      case 3 -> new Fatal(3, "Quit");
      case ILL -> new Fatal(4, "Illegal instruction");
      case TRAP -> new Fatal(5, "Trace/breakpoint trap");
      case ABRT -> new Fatal(6, "Aborted");
      case 7 -> new Fatal(7, "EMT trap");
      case FPE -> new Fatal(8, "Floating point exception");
      case KILL -> new Fatal(9, "Killed");
      case BUS -> new Fatal(7, "Bus error");
      case SEGV -> new Fatal(11, "Segmentation fault");
      case 12 -> new Fatal(31, "Bad system call");
      case PIPE -> new Fatal(13, "Broken pipe");
      case ALRM -> new Fatal(14, "Alarm clock");
      case TERM -> new Fatal(15, "Terminated");
      case USR1 -> new Fatal(10, "User defined signal 1");
      case 17 -> new Fatal(12, "User defined signal 2");
      case 19 -> new Fatal(30, "Power failure");
      case 22 -> new Fatal(29, "I/O possible");
      case VTALRM -> new Fatal(26, "Virtual timer expired");
      case PROF -> new Fatal(27, "Profiling timer expired");
      case 30 -> new Fatal(24, "CPU time limit exceeded");
      case 31 -> new Fatal(25, "File size limit exceeded");
      default -> new Fatal(signal, "Real-time signal " + signal);
    };
  }

  static boolean isIgnoredByDefault(int signal) {
    return signal == CHLD || signal == WINCH || signal == URG || signal == CONT;
  }

  static boolean stopsByDefault(int signal) {
    return signal >= STOP && signal <= TTOU && signal != CONT;
  }

  /** The signal that ended a process of the host, from the status that Java gives it; or 0. */
  static int ofExitStatus(int status) {
    for (int signal = 1; signal <= TERM; signal++) {
      if (exitStatus(signal) == status) {
        return signal;
      }
    }
    return 0;
  }

  /** The status that a shell on the user's machine shows for a death by this signal. */
  static int exitStatus(int signal) {
    return 128 + fatal(signal).commonNumber();
  }

  static String describe(int signal, String detail) {
    return detail == null ? fatal(signal).text() : fatal(signal).text() + ": " + detail;
  }
}
