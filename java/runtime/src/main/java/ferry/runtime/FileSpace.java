package ferry.runtime;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;

/** The files that a guest can name: turns its byte strings into Java paths, and back. */
final class FileSpace {
  /** Always a real, absolute path. */
  Path workingDirectory;

  int umask;

  /** The mask that the host applies to each new file, whatever the guest's is. */
  final int hostUmask;

  private FileSpace(Path workingDirectory, int umask) {
    this.workingDirectory = workingDirectory;
    this.umask = umask;
    this.hostUmask = umask;
  }

  static FileSpace ofHost() throws IOException {
    // The JVM's own idea of the directory is wrong if its locale can't spell the name.
    Path exact = Path.of("/proc/self/cwd");
    Path directory = Files.isDirectory(exact) ? exact.toRealPath() : Path.of("").toRealPath();
    return new FileSpace(directory, Integer.parseInt(Host.status("Umask", "022")[0], 8));
  }

  /** Returns the path of a name in a directory. The host resolves links and "..". */
  Path resolve(Path directory, String name) throws IOException {
    Errno.require(!name.isEmpty(), Errno.ENOENT);
    Path path = directory.resolve(toPath(name));
    // Java drops a final slash, which asks for a directory.
    Errno.require(
        !name.endsWith("/") || Files.isDirectory(path) || !Files.exists(path), Errno.ENOTDIR);
    return path;
  }

  /** Returns the path, relative or absolute, that has exactly the bytes of a name. */
  Path toPath(String name) throws Errno {
    try {
      if (File.separatorChar != '/' && !name.startsWith("/")) {
        Errno.require(Host.encode(Host.decode(name)).equals(name), Errno.EILSEQ);
        return Path.of(Host.decode(name));
      } else if (File.separatorChar == '/' && Host.isAscii(name)) {
        return Path.of(name);
      }
      // A URI's escapes reach the kernel as they are, whatever the JVM's locale.
      Path absolute = Path.of(URI.create("file://" + escape("/" + name)));
      return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    } catch (IllegalArgumentException e) {
      throw new Errno(Errno.EILSEQ);
    }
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
  String toName(Path path) {
    String text = path.toString();
    if (File.separatorChar != '/' && !path.isAbsolute()) {
      return Host.encode(text.replace(File.separatorChar, '/'));
    } else if (File.separatorChar == '/' && Host.isAscii(text)) {
      return text;
    }
    String name = unescape(workingDirectory.getRoot().resolve(path).toUri().getRawPath());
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

  /** Returns the attributes that give a new file a mode, less the umask. */
  FileAttribute<?>[] creationAttributes(Path path, int mode) {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return new FileAttribute<?>[0];
    }
    StringBuilder letters = new StringBuilder("rwxrwxrwx");
    for (int i = 0; i < letters.length(); i++) {
      if ((mode & ~umask & (0400 >> i)) == 0) {
        letters.setCharAt(i, '-');
      }
    }
    return new FileAttribute<?>[] {
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(letters.toString()))
    };
  }

  /** Gives a new file the mode bits that the host's umask or Java's API held back. */
  void completeMode(Path path, int mode) throws IOException {
    int missing = mode & ~umask & (07000 | hostUmask);
    if (missing != 0) {
      setMode(path, Stat.of(path, true).mode | missing);
    }
  }

  static void setMode(Path path, int mode) throws IOException {
    if (path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      Files.setAttribute(path, "unix:mode", mode & 07777);
    } else {
      Files.setAttribute(path, "dos:readonly", (mode & 0200) == 0);
    }
  }
}
