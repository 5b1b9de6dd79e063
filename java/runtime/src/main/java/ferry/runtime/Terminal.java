package ferry.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A command's terminal, and its ioctls. Java can't see or set its modes, so stty does. */
final class Terminal {
  private static final int TCSBRK = 0x5405;
  private static final int TCFLSH = 0x5407;
  private static final int TCGETS = 0x540d;
  private static final int TCSETS = 0x540e;
  private static final int TCSETSW = 0x540f;
  private static final int TCSETSF = 0x5410;
  private static final int TIOCGWINSZ = 0x40087468;
  private static final int TIOCGPGRP = 0x40047477;
  private static final int TIOCSPGRP = 0x80047476;
  private static final int TERMIOS_SIZE = 40;
  private static final int ICANON = 2;

  /** stty's names for the bits of a struct termios's four flag words, from the lowest. */
  private static final String[] FLAG_NAMES = {
    "ignbrk brkint ignpar parmrk inpck istrip inlcr igncr icrnl - ixon ixany ixoff",
    "opost - onlcr ocrnl",
    "-",
    "isig icanon - echo echoe echok echonl noflsh iexten echoctl"
  };

  /** And for its characters. */
  private static final String[] CHARACTER_NAMES =
      "intr quit erase kill min time - - start stop susp - - - - - eof".split(" ", -1);

  private static final int VMIN = 4;
  private static final int VTIME = 5;

  /**
   * The modes, which start as a shell leaves them: ICRNL IXON; OPOST ONLCR; CS8; all line editing.
   */
  private int[] flags = {0x500, 0x5, 0xbf, 0xb3b};

  private byte[] characters = {3, 28, 127, 21, 1, 0, 0, 0, 17, 19, 26, 0, 18, 15, 23, 22, 4};
  private boolean restoresAtExit;

  private Terminal() {}

  static int ioctl(Guest guest, int request, int argument) throws IOException {
    Terminal terminal = guest.kernel.part(Terminal.class);
    terminal = terminal != null ? terminal : guest.kernel.addPart(new Terminal());
    Memory memory = guest.memory;
    switch (request) {
      case TCGETS -> terminal.getModes(memory, argument);
      case TCSETS, TCSETSW, TCSETSF -> terminal.setModes(guest, argument);
      case TCSBRK, TCFLSH -> {} // Nothing is buffered here.
      case TIOCGWINSZ -> getSize(guest, argument);
      case TIOCGPGRP -> memory.putInt(argument, guest.kernel.foreground);
      case TIOCSPGRP -> {
        Errno.require(guest.kernel.hasGroup(memory.getInt(argument)), Errno.EPERM);
        guest.kernel.foreground = memory.getInt(argument);
      }
      default -> throw new Errno(Errno.ENOTTY);
    }
    return 0;
  }

  private void getModes(Memory memory, int termios) {
    memory.fill(termios, TERMIOS_SIZE, 0);
    for (int i = 0; i < flags.length; i++) {
      memory.putInt(termios + 4 * i, flags[i]);
    }
    memory.putBytes(termios + 4 * flags.length + 1, characters, 0, characters.length);
  }

  /** To pretend that echo is off would show a password, so a change that stty can't make fails. */
  private void setModes(Guest guest, int termios) throws IOException {
    int[] newFlags = new int[flags.length];
    byte[] newCharacters = new byte[characters.length];
    for (int i = 0; i < flags.length; i++) {
      newFlags[i] = guest.memory.getInt(termios + 4 * i);
    }
    guest.memory.getBytes(termios + 4 * flags.length + 1, newCharacters, 0, characters.length);
    List<String> changes = changes(newFlags, newCharacters);
    if (!changes.isEmpty()) {
      if (!restoresAtExit) {
        String original = stty(guest.kernel, List.of("-g"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> restore(guest.kernel, original)));
        restoresAtExit = true;
      }
      stty(guest.kernel, changes);
    }
    flags = newFlags;
    characters = newCharacters;
  }

  private List<String> changes(int[] newFlags, byte[] newCharacters) {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < flags.length; i++) {
      String[] names = FLAG_NAMES[i].split(" ", -1);
      for (int bit = 0; bit < names.length; bit++) {
        if (((flags[i] ^ newFlags[i]) >> bit & 1) != 0 && !names[bit].equals("-")) {
          words.add((newFlags[i] >> bit & 1) != 0 ? names[bit] : "-" + names[bit]);
        }
      }
    }
    boolean turnsRaw = (flags[3] & ~newFlags[3] & ICANON) != 0;
    for (int i = 0; i < characters.length; i++) {
      int value = newCharacters[i] & 0xff;
      boolean isCount = i == VMIN || i == VTIME;
      if (!CHARACTER_NAMES[i].equals("-")
          && (newCharacters[i] != characters[i] || (isCount && turnsRaw))) {
        words.addAll(
            Arrays.asList(
                CHARACTER_NAMES[i],
                isCount
                    ? Integer.toString(value)
                    : value == 0 ? "undef" : "0" + Integer.toOctalString(value)));
      }
    }
    return words;
  }

  private static void restore(Kernel kernel, String modes) {
    try {
      stty(kernel, List.of(modes));
    } catch (IOException e) {
      // The terminal has gone.
    }
  }

  /** A size of 0 means unknown. */
  private static void getSize(Guest guest, int result) {
    guest.memory.putLong(result, 0);
    try {
      String[] size = stty(guest.kernel, List.of("size")).split(" ", -1);
      guest.memory.putShort(result, Integer.parseInt(size[0]));
      guest.memory.putShort(result + 2, Integer.parseInt(size[size.length - 1]));
    } catch (IOException | NumberFormatException e) {
      guest.memory.putLong(result, 0);
    }
  }

  private static String stty(Kernel kernel, List<String> arguments) throws IOException {
    Errno.require(kernel.seesHost, Errno.EINVAL);
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(List.of("stty")));
    builder.command().addAll(arguments);
    boolean inputIsTerminal = Stat.ofHostDescriptor(0, kernel).isTerminal();
    builder.redirectInput(
        inputIsTerminal
            ? ProcessBuilder.Redirect.INHERIT
            : ProcessBuilder.Redirect.from(new File("/dev/tty")));
    try {
      Process process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
      String output =
          new String(process.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
      Errno.require(process.waitFor() == 0, Errno.EINVAL);
      return output.strip();
    } catch (IOException | InterruptedException e) {
      throw new Errno(Errno.EINVAL);
    }
  }
}
