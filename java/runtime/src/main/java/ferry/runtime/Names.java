package ferry.runtime;

import java.io.File;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HexFormat;

/** Turns a guest's byte strings into a file system's paths, and back, exactly or not at all. */
final class Names {
  private static final String WINDOWS_DEVICES =
      "(?i)(con|prn|aux|nul|com\\d|lpt\\d|conin\\$|conout\\$)(\\..*)?";

  private Names() {}

  /** Only the host's own Unix file system has names made of bytes. */
  static boolean isHostUnix(FileSystem system) {
    return File.separatorChar == '/' && system == FileSystems.getDefault();
  }

  /** Returns the entry of a directory that has a name with no slash in it. */
  static Path child(Path directory, String name) throws Errno {
    FileSystem system = directory.getFileSystem();
    Path entry = toPath(system, name);
    if (!isHostUnix(system)) {
      // Elsewhere a name can hold a separator or a drive, or stand for another.
      boolean isWindows = system.getSeparator().equals("\\");
      boolean isAlias =
          isWindows && (name.endsWith(".") || name.endsWith(" ") || name.matches(WINDOWS_DEVICES));
      Errno.require(
          !isAlias
              && entry.getRoot() == null
              && entry.getNameCount() == 1
              && name.indexOf('\\') < 0,
          Errno.EINVAL);
    }
    return directory.resolve(entry);
  }

  static Path toPath(FileSystem system, String name) throws Errno {
    if (!isHostUnix(system)) {
      Errno.require(Host.encode(Host.decode(name)).equals(name), Errno.EILSEQ);
      return system.getPath(Host.decode(name));
    } else if (Host.isAscii(name)) {
      return system.getPath(name);
    }
    // A URI's escapes reach the kernel as they are, whatever the JVM's locale.
    Path absolute = Path.of(URI.create("file://" + escape("/" + name)));
    return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
  }

  private static String escape(String name) {
    StringBuilder uri = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c != '/') {
        uri.append('%').append(HexFormat.of().toHexDigits((byte) c));
      } else if (i == 0 || name.charAt(i - 1) != '/') {
        uri.append(c);
      }
    }
    return uri.toString();
  }

  /** The inverse of {@link #toPath}. */
  static String toName(Path path) {
    String text = path.toString();
    if (!isHostUnix(path.getFileSystem())) {
      return Host.encode(text.replace(path.getFileSystem().getSeparator(), "/"));
    } else if (Host.isAscii(text)) {
      return text;
    }
    String name = unescape(Path.of("/").resolve(path).toUri().getRawPath());
    int end = name.length() > 1 && name.endsWith("/") ? name.length() - 1 : name.length();
    return name.substring(path.isAbsolute() ? 0 : 1, end);
  }

  private static String unescape(String uri) {
    String bytes = Host.encode(uri);
    StringBuilder name = new StringBuilder();
    int at = 0;
    while (at < bytes.length()) {
      boolean escaped = bytes.charAt(at) == '%';
      name.append(
          escaped ? (char) HexFormat.fromHexDigits(bytes, at + 1, at + 3) : bytes.charAt(at));
      at += escaped ? 3 : 1;
    }
    return name.toString();
  }

  /** These three work on a guest's absolute names. */
  static String join(String directory, String name) {
    return directory.equals("/") ? "/".concat(name) : directory + "/" + name;
  }

  static String parent(String name) {
    return name.substring(0, Math.max(1, name.lastIndexOf('/')));
  }

  static boolean isWithin(String name, String directory) {
    return name.startsWith(directory)
        && (name.length() == directory.length()
            || directory.equals("/")
            || name.charAt(directory.length()) == '/');
  }
}
