package ferry.runtime;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;

/** Gives files as much of a mode as their file system can keep. */
final class Modes {
  private Modes() {}

  private static boolean hasView(Path path, String view) {
    return path.getFileSystem().supportedFileAttributeViews().contains(view);
  }

  /** The constants are in the order of the bits, from the top. */
  private static Set<PosixFilePermission> permissions(int mode) {
    Set<PosixFilePermission> set = EnumSet.noneOf(PosixFilePermission.class);
    int bit = 0400;
    for (PosixFilePermission permission : PosixFilePermission.values()) {
      if ((mode & bit) != 0) {
        set.add(permission);
      }
      bit >>= 1;
    }
    return set;
  }

  /** Returns the attributes that give a new file a mode. */
  static FileAttribute<?>[] forCreation(Path path, int mode) {
    return hasView(path, "posix")
        ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions(mode))}
        : new FileAttribute<?>[0];
  }

  /** Gives a new file the mode bits that the host's umask or Java's API held back. */
  static void complete(Path path, int mode, int hostUmask) throws IOException {
    int missing = mode & (07000 | hostUmask);
    if (missing != 0 && Names.isHostUnix(path.getFileSystem())) {
      set(path, Stat.of(path, true).mode | missing);
    }
  }

  static void set(Path path, int mode) throws IOException {
    FileSystem system = path.getFileSystem();
    if (Names.isHostUnix(system)) {
      Files.setAttribute(path, "unix:mode", mode & 07777);
    } else if (hasView(path, "posix")) {
      Files.setPosixFilePermissions(path, permissions(mode));
    } else if (hasView(path, "dos")) {
      Files.setAttribute(path, "dos:readonly", (mode & 0200) == 0);
    }
  }
}
