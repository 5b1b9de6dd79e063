package ferry.runtime;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Facts about the JVM's own process, as byte strings. Linux's /proc gives them exactly and quickly;
 * elsewhere they come from the JDK.
 */
final class Host {
  private Host() {}

  /** Returns a string's UTF-8 bytes, a character for each. */
  static String encode(String text) {
    return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
  }

  /** The inverse of {@link #encode}. */
  static String decode(String bytes) {
    return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }

  /** The name by which a command's guests know a file: C:\dir is /c/dir. */
  static String guestName(File file) {
    String path = file.getAbsolutePath().replace(File.separatorChar, '/');
    return encode(
        path.startsWith("/")
            ? path
            : "/" + Character.toLowerCase(path.charAt(0)) + path.substring(2));
  }

  static boolean isAscii(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length == text.length();
  }

  /**
   * Returns argv. The JVM has replaced any bytes that its locale can't decode; this undoes that.
   */
  static String[] arguments(String name, String[] decoded) {
    String[] argv = new String[1 + decoded.length];
    argv[0] = encode(name);
    String[] raw = null;
    for (int i = 0; i < decoded.length; i++) {
      argv[1 + i] = encode(decoded[i]);
      if (!isAscii(decoded[i])) {
        raw = raw != null ? raw : split(read("/proc/self/cmdline"));
        int at = raw.length - decoded.length + i;
        // An @file of the launcher's puts arguments in main that the command line lacks.
        if (at > 0 && asciiPart(raw[at]).equals(asciiPart(decoded[i]))) {
          argv[1 + i] = raw[at];
        }
      }
    }
    return argv;
  }

  private static String asciiPart(String text) {
    StringBuilder part = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < 0x80) {
        part.append(text.charAt(i));
      }
    }
    return part.toString();
  }

  static String[] environment() {
    String raw = read("/proc/self/environ");
    if (!raw.isEmpty()) {
      return split(raw);
    }
    List<String> entries = new ArrayList<>();
    for (Map.Entry<String, String> entry : System.getenv().entrySet()) {
      entries.add(encode(entry.getKey() + "=" + entry.getValue()));
    }
    return entries.toArray(new String[0]);
  }

  /** Splits a run of C strings. */
  private static String[] split(String strings) {
    List<String> parts = new ArrayList<>();
    for (int start = 0, end; (end = strings.indexOf(0, start)) >= 0; start = end + 1) {
      parts.add(strings.substring(start, end));
    }
    return parts.toArray(new String[0]);
  }

  static int pid() {
    try {
      return Integer.parseInt(new File("/proc/self").getCanonicalFile().getName());
    } catch (IOException | NumberFormatException e) {
      return (int) ProcessHandle.current().pid();
    }
  }

  /** Returns the words of a line of /proc/self/status, such as "Uid". */
  static String[] status(String key, String otherwise) {
    String status = read("/proc/self/status");
    int line = status.indexOf("\n" + key + ":");
    int start = line + key.length() + 2;
    String value = line < 0 ? otherwise : status.substring(start, status.indexOf('\n', start));
    return value.isBlank() ? new String[0] : value.trim().replace('\t', ' ').split(" ", -1);
  }

  /** Returns a small file's bytes, or nothing if the host has no such file. */
  static String read(String path) {
    try (InputStream in = new FileInputStream(path)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    // SecureRandom reads the same device, but takes tens of milliseconds to start.
    try (InputStream in = File.separatorChar == '/' ? new FileInputStream("/dev/urandom") : null) {
      if (in != null && in.readNBytes(bytes, 0, count) == count) {
        return bytes;
      }
    } catch (IOException e) {
      // No such device here.
    }
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }
}
