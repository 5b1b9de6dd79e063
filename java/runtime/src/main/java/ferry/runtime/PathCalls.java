package ferry.runtime;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** The syscalls that look up, make and remove names. */
final class PathCalls {
  static final int AT_FDCWD = -100;
  static final int AT_SYMLINK_NOFOLLOW = 0x100;
  static final int AT_REMOVEDIR = 0x200;

  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int RENAME_NOREPLACE = 1;
  private static final int PATH_MAX = 4096;
  private static final List<String> STANDARD_NAMES =
      List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");
  private static final List<String> DESCRIPTOR_FOLDERS = List.of("/dev/fd/", "/proc/self/fd/");

  private PathCalls() {}

  private static String readName(Guest guest, int address) throws Errno {
    String name = guest.memory.getString(address, PATH_MAX);
    Errno.require(name.length() < PATH_MAX, Errno.ENAMETOOLONG);
    return name;
  }

  static Path resolve(Guest guest, int dirfd, int name) throws IOException {
    return resolve(guest, dirfd, readName(guest, name));
  }

  private static Path resolve(Guest guest, int dirfd, String name) throws IOException {
    FileSpace files = guest.files();
    if (dirfd == AT_FDCWD || name.startsWith("/")) {
      return files.resolve(files.workingDirectory, name);
    }
    OpenFile directory = guest.descriptors.get(dirfd);
    Errno.require(directory instanceof DirectoryFile, Errno.ENOTDIR);
    return files.resolve(directory.path, name);
  }

  /** Returns the guest's open file that a name such as /dev/fd/3 stands for, or null. */
  private static OpenFile namedDescriptor(Guest guest, String name) {
    for (String folder : DESCRIPTOR_FOLDERS) {
      if (name.startsWith(folder) && name.substring(folder.length()).matches("\\d{1,9}")) {
        return guest.descriptors.find(Integer.parseInt(name.substring(folder.length())));
      }
    }
    return guest.descriptors.find(STANDARD_NAMES.indexOf(name));
  }

  static int open(Guest guest, int dirfd, int address, int flags, int mode) throws IOException {
    Errno.require((flags & OpenFile.O_TMPFILE) == 0, Errno.EOPNOTSUPP);
    String name = readName(guest, address);
    int fd = guest.descriptors.findFree(0);
    OpenFile file = namedDescriptor(guest, name);
    if (file == null) {
      Errno.require((flags & OpenFile.O_CREAT) == 0 || !name.endsWith("/"), Errno.EISDIR);
      file = open(guest.files(), resolve(guest, dirfd, name), flags, mode);
    }
    return guest.descriptors.put(fd, file, (flags & OpenFile.O_CLOEXEC) != 0);
  }

  private static OpenFile open(FileSpace files, Path path, int flags, int mode) throws IOException {
    boolean creates = (flags & OpenFile.O_CREAT) != 0;
    boolean follows = (flags & OpenFile.O_NOFOLLOW) == 0;
    if (creates && ((flags & OpenFile.O_EXCL) != 0 || !Files.exists(path, Stat.options(follows)))) {
      Errno.require((flags & OpenFile.O_EXCL) == 0 || !Files.exists(path), Errno.EEXIST);
      OpenFile file = new ChannelFile(path, flags, files.creationAttributes(path, mode));
      files.completeMode(path, mode);
      return file;
    }
    Stat stat = Stat.of(path, follows);
    Errno.require(stat.isDirectory() || (flags & OpenFile.O_DIRECTORY) == 0, Errno.ENOTDIR);
    if ((flags & OpenFile.O_PATH) != 0) {
      return new DirectoryFile(stat.isDirectory() ? path.toRealPath() : path, flags);
    } else if (!stat.isDirectory()) {
      Errno.require(stat.type() != Stat.S_IFLNK, Errno.ELOOP);
      return new ChannelFile(path, flags & ~(OpenFile.O_CREAT | OpenFile.O_EXCL));
    }
    Errno.require((flags & OpenFile.O_ACCMODE) == OpenFile.O_RDONLY && !creates, Errno.EISDIR);
    Errno.require(Files.isReadable(path), Errno.EACCES);
    return new DirectoryFile(path.toRealPath(), flags);
  }

  static int truncate(Guest guest, int name, long size) throws IOException {
    OpenFile file = open(guest.files(), resolve(guest, AT_FDCWD, name), OpenFile.O_WRONLY, 0);
    try {
      return IoCalls.ftruncate(file, size);
    } finally {
      file.close();
    }
  }

  static Stat stat(Guest guest, int dirfd, int address, int flags) throws IOException {
    String name = readName(guest, address);
    boolean follows = (flags & AT_SYMLINK_NOFOLLOW) == 0 || name.endsWith("/");
    OpenFile file = follows ? namedDescriptor(guest, name) : null;
    if (file != null) {
      return file.stat();
    }
    boolean itself = name.isEmpty() && (flags & Syscalls.AT_EMPTY_PATH) != 0;
    return Stat.of(resolve(guest, dirfd, itself ? "." : name), follows);
  }

  static int access(Guest guest, int dirfd, int name, int mode, int flags) throws IOException {
    Errno.require((mode & ~7) == 0, Errno.EINVAL);
    Path path = resolve(guest, dirfd, name);
    Stat stat = Stat.of(path, (flags & AT_SYMLINK_NOFOLLOW) == 0);
    if (mode == 0 || stat.type() == Stat.S_IFLNK) {
      return 0;
    }
    List<AccessMode> modes = new ArrayList<>();
    List<AccessMode> byBit = List.of(AccessMode.EXECUTE, AccessMode.WRITE, AccessMode.READ);
    for (int bit = 0; bit < byBit.size(); bit++) {
      if ((mode & (1 << bit)) != 0) {
        modes.add(byBit.get(bit));
      }
    }
    path.getFileSystem().provider().checkAccess(path, modes.toArray(new AccessMode[0]));
    return 0;
  }

  static int readlink(Guest guest, int dirfd, int address, int buffer, int size)
      throws IOException {
    String name = readName(guest, address);
    OpenFile file = STANDARD_NAMES.contains(name) ? null : namedDescriptor(guest, name);
    Path target =
        file != null ? file.currentPath() : Files.readSymbolicLink(resolve(guest, dirfd, name));
    return Syscalls.putLink(guest.memory, guest.files().toName(target), buffer, size);
  }

  static int mkdir(Guest guest, int dirfd, int name, int mode) throws IOException {
    Path path = resolve(guest, dirfd, name);
    Files.createDirectory(path, guest.files().creationAttributes(path, mode));
    guest.files().completeMode(path, mode & 01777);
    return 0;
  }

  static int unlink(Guest guest, int dirfd, int name, int flags) throws IOException {
    Path path = resolve(guest, dirfd, name);
    boolean wantsDirectory = (flags & AT_REMOVEDIR) != 0;
    // Java has one call for both kinds.
    Errno.require(
        Stat.of(path, false).isDirectory() == wantsDirectory,
        wantsDirectory ? Errno.ENOTDIR : Errno.EISDIR);
    Files.delete(path);
    return 0;
  }

  static int rename(Guest guest, int fromDirfd, int fromName, int toDirfd, int toName, int flags)
      throws IOException {
    Errno.require((flags & ~RENAME_NOREPLACE) == 0, Errno.EINVAL);
    Path from = withRealParent(resolve(guest, fromDirfd, fromName));
    Path to = withRealParent(resolve(guest, toDirfd, toName));
    Errno.require(flags == 0 || !Files.exists(to, LinkOption.NOFOLLOW_LINKS), Errno.EEXIST);
    Errno.require(
        !readName(guest, toName).endsWith("/") || Stat.of(from, false).isDirectory(),
        Errno.ENOTDIR);
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);

    // Open files and the working directory are known by name, so they must follow.
    FileSpace files = guest.files();
    files.workingDirectory = moved(files.workingDirectory, from, to);
    for (int fd = 0; fd < guest.descriptors.size(); fd++) {
      OpenFile file = guest.descriptors.find(fd);
      if (file != null && file.path != null) {
        file.path = moved(file.path, from, to);
      }
    }
    return 0;
  }

  private static Path withRealParent(Path path) throws IOException {
    return path.getParent() == null
        ? path
        : path.getParent().toRealPath().resolve(path.getFileName());
  }

  private static Path moved(Path path, Path from, Path to) {
    if (path.equals(from)) {
      return to;
    }
    return path.startsWith(from)
        ? to.resolve(path.subpath(from.getNameCount(), path.getNameCount()))
        : path;
  }

  static int link(Guest guest, int fromDirfd, int fromName, int toDirfd, int toName, int flags)
      throws IOException {
    Path from = resolve(guest, fromDirfd, fromName);
    Files.createLink(
        resolve(guest, toDirfd, toName),
        (flags & AT_SYMLINK_FOLLOW) != 0 ? from.toRealPath() : from);
    return 0;
  }

  static int symlink(Guest guest, int target, int dirfd, int name) throws IOException {
    String text = readName(guest, target);
    Errno.require(!text.isEmpty(), Errno.ENOENT);
    Files.createSymbolicLink(resolve(guest, dirfd, name), guest.files().toPath(text));
    return 0;
  }

  static int chdir(Guest guest, Path path) throws IOException {
    Errno.require(path != null && Stat.of(path, true).isDirectory(), Errno.ENOTDIR);
    Errno.require(Files.isExecutable(path), Errno.EACCES);
    guest.files().workingDirectory = path.toRealPath();
    return 0;
  }

  static int getcwd(Guest guest, int buffer, int size) throws IOException {
    String name = guest.files().toName(guest.files().workingDirectory);
    Errno.require(Integer.toUnsignedLong(size) > name.length(), Errno.ERANGE);
    guest.memory.putString(buffer, name);
    return name.length() + 1;
  }
}
