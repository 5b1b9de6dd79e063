package ferry.runtime;

/**
 * A terminal's ioctls. Java can't see or set its modes, so it always has the usual line editing.
 */
final class Terminal {
  private static final int TCGETS = 0x540d;
  private static final int TCSETS = 0x540e;
  private static final int TCSETSW = 0x540f;
  private static final int TCSETSF = 0x5410;
  private static final int TCSBRK = 0x5405;
  private static final int TIOCGWINSZ = 0x40087468;
  private static final int TIOCGPGRP = 0x40047477;

  /** The four flag words of a struct termios. */
  private static final int[] MODES = {
    0x500, // ICRNL IXON
    0x5, // OPOST ONLCR
    0xbf, // B38400 CS8 CREAD
    0xb3b, // ISIG ICANON ECHO ECHOE ECHOK IEXTEN ECHOCTL ECHOKE
  };

  /** c_line, then c_cc from VINTR to VEOF. */
  private static final byte[] CHARACTERS = {
    0, 3, 28, 127, 21, 1, 0, 0, 0, 17, 19, 26, 0, 18, 15, 23, 22, 4
  };

  private static final int TERMIOS_SIZE = 40;

  private Terminal() {}

  static int ioctl(Guest guest, int request, int argument) throws Errno {
    Memory memory = guest.memory;
    switch (request) {
      case TCGETS -> {
        memory.fill(argument, TERMIOS_SIZE, 0);
        for (int i = 0; i < MODES.length; i++) {
          memory.putInt(argument + 4 * i, MODES[i]);
        }
        memory.putBytes(argument + 4 * MODES.length, CHARACTERS, 0, CHARACTERS.length);
      }
      case TCSETS, TCSETSW, TCSETSF -> {
        // To pretend that echo is off would show a password.
        for (int i = 0; i < MODES.length; i++) {
          Errno.require(memory.getInt(argument + 4 * i) == MODES[i], Errno.EINVAL);
        }
      }
      case TCSBRK -> {} // tcdrain: nothing is buffered here.
      case TIOCGWINSZ -> memory.putLong(argument, 0); // A size of 0 means unknown.
      case TIOCGPGRP -> memory.putInt(argument, guest.pid);
      default -> throw new Errno(Errno.ENOTTY);
    }
    return 0;
  }
}
