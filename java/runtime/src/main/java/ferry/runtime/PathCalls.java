package ferry.runtime;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The syscalls that look up, make and remove names. */
final class PathCalls {
  static final int AT_FDCWD = -100;
  static final int AT_SYMLINK_NOFOLLOW = 0x100;
  static final int AT_REMOVEDIR = 0x200;
  static final int X_OK = 1;

  private static final int W_OK = 2;
  private static final int R_OK = 4;
  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int RENAME_NOREPLACE = 1;
  private static final int PATH_MAX = 4096;

  private PathCalls() {}

  static String readName(Guest guest, int address) throws Errno {
    String name = guest.memory.getString(address, PATH_MAX);
    Errno.require(name.length() < PATH_MAX, Errno.ENAMETOOLONG);
    return name;
  }

  /** Heeds AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
  static Place find(Guest guest, int dirfd, int address, int flags) throws IOException {
    String name = readName(guest, address);
    boolean itself = name.isEmpty() && (flags & Syscalls.AT_EMPTY_PATH) != 0;
    if (itself && dirfd != AT_FDCWD) {
      return guest.descriptors.get(dirfd).currentPlace();
    }
    return find(guest, dirfd, itself ? "." : name, (flags & AT_SYMLINK_NOFOLLOW) == 0);
  }

  static Place find(Guest guest, int dirfd, String name, boolean follows) throws IOException {
    String directory = guest.directory();
    if (dirfd != AT_FDCWD && !name.startsWith("/")) {
      OpenFile file = guest.descriptors.get(dirfd);
      Errno.require(file instanceof DirectoryFile && file.place.is(Stat.S_IFDIR), Errno.ENOTDIR);
      directory = file.place.name;
    }
    return guest.kernel.mounts().find(guest, directory, name, follows);
  }

  /** Finds where a new name is to go. */
  static Path vacancy(Guest guest, int dirfd, String name) throws IOException {
    Place place = find(guest, dirfd, name, false);
    Errno.require(place.stat == null, Errno.EEXIST);
    return place.writablePath();
  }

  static int open(Task task, int dirfd, int address, int flags, int mode) throws IOException {
    Guest guest = task.guest;
    Errno.require((flags & OpenFile.O_TMPFILE) == 0, Errno.EOPNOTSUPP);
    String name = readName(guest, address);
    boolean creates = (flags & OpenFile.O_CREAT) != 0;
    boolean mustBeNew = creates && (flags & OpenFile.O_EXCL) != 0;
    Errno.require(!creates || !name.endsWith("/"), Errno.EISDIR);
    guest.descriptors.findFree(0);
    Place place = find(guest, dirfd, name, !mustBeNew && (flags & OpenFile.O_NOFOLLOW) == 0);
    Errno.require(!mustBeNew || place.stat == null, Errno.EEXIST);
    OpenFile file =
        creates && place.stat == null
            ? create(guest, place, flags, mode)
            : open(task, place, flags);
    return guest.descriptors.add(file, (flags & OpenFile.O_CLOEXEC) != 0);
  }

  private static OpenFile create(Guest guest, Place place, int flags, int mode) throws IOException {
    Path path = place.writablePath();
    int allowed = mode & ~guest.umask() & 07777;
    OpenFile file = new ChannelFile(guest.kernel, place, flags, Modes.forCreation(path, allowed));
    Modes.complete(path, allowed, guest.kernel.mounts().hostUmask);
    return file;
  }

  static OpenFile open(Task task, Place place, int flags) throws IOException {
    Stat stat = place.stat();
    boolean writes = (flags & OpenFile.O_ACCMODE) != OpenFile.O_RDONLY;
    Errno.require(stat.isDirectory() || (flags & OpenFile.O_DIRECTORY) == 0, Errno.ENOTDIR);
    if (place.descriptor != null && !place.is(Stat.S_IFLNK)) {
      return place.descriptor;
    } else if ((flags & OpenFile.O_PATH) != 0) {
      return new DirectoryFile(place, flags);
    } else if (stat.isDirectory()) {
      Errno.require(!writes && (flags & OpenFile.O_CREAT) == 0, Errno.EISDIR);
      Errno.require(place.path == null || Files.isReadable(place.path), Errno.EACCES);
      return new DirectoryFile(place, flags);
    }
    Errno.require(!place.is(Stat.S_IFLNK), Errno.ELOOP);
    Errno.require(!place.is(Stat.S_IFSOCK), Errno.ENXIO);
    if (place.path == null) {
      Errno.require(place.is(Stat.S_IFCHR), Errno.EACCES);
      return new Device(place, flags);
    } else if (writes || (flags & OpenFile.O_TRUNC) != 0) {
      place.writablePath();
    }
    if (place.is(Stat.S_IFIFO) || place.is(Stat.S_IFCHR)) {
      // Opening one can block for good, which no contained guest may do to the others.
      Errno.require(task.kernel.seesHost, Errno.EACCES);
      return StreamFile.open(task, place, flags);
    }
    return new ChannelFile(task.kernel, place, flags & ~(OpenFile.O_CREAT | OpenFile.O_EXCL));
  }

  static int truncate(Task task, int name, long size) throws IOException {
    OpenFile file = open(task, find(task.guest, AT_FDCWD, name, 0), OpenFile.O_WRONLY);
    file.references++;
    try {
      return IoCalls.ftruncate(file, size);
    } finally {
      file.release();
    }
  }

  static int access(Place place, int mode) throws IOException {
    Errno.require((mode & ~(R_OK | W_OK | X_OK)) == 0, Errno.EINVAL);
    Stat stat = place.stat();
    Errno.require(
        (mode & W_OK) == 0 || place.mount == null || !place.mount.isReadOnly, Errno.EROFS);
    if (place.path == null || !Names.isHostUnix(place.path.getFileSystem())) {
      Errno.require((stat.mode >> 6 & mode) == mode, Errno.EACCES);
      return 0;
    }
    AccessMode[] byBit = {AccessMode.EXECUTE, AccessMode.WRITE, AccessMode.READ};
    for (int bit = 0; bit < byBit.length && !place.is(Stat.S_IFLNK); bit++) {
      if ((mode & (1 << bit)) != 0) {
        place.path.getFileSystem().provider().checkAccess(place.path, byBit[bit]);
      }
    }
    return 0;
  }

  static int readlink(Guest guest, int dirfd, int name, int buffer, int size) throws IOException {
    String target = Mounts.readLink(find(guest, dirfd, name, AT_SYMLINK_NOFOLLOW));
    return Syscalls.putLink(guest.memory, target, buffer, size);
  }

  static int mkdir(Guest guest, int dirfd, int name, int mode) throws IOException {
    Path path = vacancy(guest, dirfd, readName(guest, name));
    int allowed = mode & ~guest.umask() & 01777;
    Files.createDirectory(path, Modes.forCreation(path, allowed));
    Modes.complete(path, allowed, guest.kernel.mounts().hostUmask);
    return 0;
  }

  /** A final slash doesn't make these follow a link, and "." and ".." name no entry. */
  private static Place entry(Guest guest, int dirfd, int address) throws IOException {
    String name = readName(guest, address);
    int end = name.length();
    while (end > 1 && name.charAt(end - 1) == '/') {
      end--;
    }
    String last = name.substring(name.lastIndexOf('/', end - 1) + 1, end);
    Errno.require(!last.equals(".") && !last.equals(".."), Errno.EINVAL);
    Place place = find(guest, dirfd, name.substring(0, end), false);
    Errno.require(
        end == name.length() || place.stat == null || place.is(Stat.S_IFDIR), Errno.ENOTDIR);
    return place;
  }

  static int unlink(Guest guest, int dirfd, int name, int flags) throws IOException {
    Errno.require((flags & ~AT_REMOVEDIR) == 0, Errno.EINVAL);
    Place place = entry(guest, dirfd, name);
    // Java has one call for both kinds.
    Errno.require(
        place.stat().isDirectory() == (flags != 0), flags != 0 ? Errno.ENOTDIR : Errno.EISDIR);
    Files.delete(place.removablePath());
    return 0;
  }

  static int rename(Guest guest, int fromDirfd, int fromName, int toDirfd, int toName, int flags)
      throws IOException {
    Errno.require((flags & ~RENAME_NOREPLACE) == 0, Errno.EINVAL);
    Place from = entry(guest, fromDirfd, fromName);
    Place to = entry(guest, toDirfd, toName);
    boolean isDirectory = from.stat().isDirectory();
    Errno.require(from.mount == to.mount, Errno.EXDEV);
    Errno.require(flags == 0 || to.stat == null, Errno.EEXIST);
    Errno.require(isDirectory || !readName(guest, toName).endsWith("/"), Errno.ENOTDIR);
    Errno.require(
        to.stat == null || to.stat.isDirectory() == isDirectory,
        isDirectory ? Errno.ENOTDIR : Errno.EISDIR);
    Errno.require(!Names.isWithin(Names.parent(to.name), from.name), Errno.EINVAL);
    Files.move(
        from.removablePath(),
        to.removablePath(),
        StandardCopyOption.ATOMIC_MOVE,
        StandardCopyOption.REPLACE_EXISTING);
    guest.kernel.mounts().followRename(from, to);
    return 0;
  }

  static int link(Guest guest, int fromDirfd, int fromName, int toDirfd, int toName, int flags)
      throws IOException {
    Place from =
        find(
            guest, fromDirfd, fromName, (flags & AT_SYMLINK_FOLLOW) != 0 ? 0 : AT_SYMLINK_NOFOLLOW);
    Place to = find(guest, toDirfd, toName, AT_SYMLINK_NOFOLLOW);
    Errno.require(!from.stat().isDirectory(), Errno.EPERM);
    Errno.require(to.stat == null, Errno.EEXIST);
    Errno.require(from.mount == to.mount, Errno.EXDEV);
    // Some hosts link to what a symbolic link leads to, which may lie outside the mount.
    Errno.require(guest.kernel.seesHost || !from.is(Stat.S_IFLNK), Errno.EPERM);
    Files.createLink(to.writablePath(), from.path);
    return 0;
  }

  static int symlink(Guest guest, int target, int dirfd, int name) throws IOException {
    String text = readName(guest, target);
    Errno.require(!text.isEmpty(), Errno.ENOENT);
    Path path = vacancy(guest, dirfd, readName(guest, name));
    Files.createSymbolicLink(path, Names.toPath(path.getFileSystem(), text));
    return 0;
  }

  static int chdir(Guest guest, Place place) throws IOException {
    Errno.require(place.stat().isDirectory(), Errno.ENOTDIR);
    access(place, X_OK);
    guest.directory = place.name;
    return 0;
  }

  static int getcwd(Guest guest, int buffer, int size) throws IOException {
    String name = guest.directory();
    Errno.require(Integer.toUnsignedLong(size) > name.length(), Errno.ERANGE);
    guest.memory.putString(buffer, name);
    return name.length() + 1;
  }
}
