package ferry.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A file's attributes: read from any Java file system, and written in Linux's layouts. */
final class Stat {
  static final int S_IFMT = 0xf000;
  static final int S_IFIFO = 0x1000;
  static final int S_IFCHR = 0x2000;
  static final int S_IFDIR = 0x4000;
  static final int S_IFBLK = 0x6000;
  static final int S_IFREG = 0x8000;
  static final int S_IFLNK = 0xa000;
  static final int S_IFSOCK = 0xc000;

  private static final String UNIX_ATTRIBUTES =
      "unix:mode,ino,dev,rdev,nlink,uid,gid,size,lastAccessTime,lastModifiedTime,ctime";
  private static final int BLOCK_SIZE = 4096;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final long SECOND = 1_000_000_000L;

  /** Device numbers on Linux: consoles and serial lines, /dev/tty, and pseudo-terminals. */
  private static final int TTY_MAJOR = 4;

  private static final int TTY_AUX_MAJOR = 5;
  private static final int PTS_MAJOR = 136;
  private static final int PTS_MAJORS = 8;

  int mode;
  int links = 1;
  int uid;
  int gid;
  long device;
  long inode;
  long specialDevice;
  long size;

  /** Times are in nanoseconds since 1970. */
  long accessed;

  long modified;
  long changed;

  static Stat of(Path path, boolean follow) throws IOException {
    LinkOption[] options = options(follow);
    if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return ofBasic(path, Files.readAttributes(path, BasicFileAttributes.class, options));
    }
    Map<String, Object> unix = Files.readAttributes(path, UNIX_ATTRIBUTES, options);
    Stat stat = new Stat();
    stat.mode = (Integer) unix.get("mode");
    stat.links = (Integer) unix.get("nlink");
    stat.uid = (Integer) unix.get("uid");
    stat.gid = (Integer) unix.get("gid");
    stat.device = Names.isHostUnix(path.getFileSystem()) ? (Long) unix.get("dev") : deviceOf(path);
    stat.inode = ((Number) unix.get("ino")).longValue();
    stat.specialDevice = ((Number) unix.get("rdev")).longValue();
    stat.size = (Long) unix.get("size");
    stat.accessed = nanos(unix.get("lastAccessTime"));
    stat.modified = nanos(unix.get("lastModifiedTime"));
    stat.changed = nanos(unix.get("ctime"));
    return stat;
  }

  /** A new file in a ZIP has no attributes until it is closed. */
  static Stat ofNew(Path path) throws IOException {
    try {
      return of(path, true);
    } catch (NoSuchFileException e) {
      Stat stat = ofOwn(S_IFREG | 0755, path.toAbsolutePath().toString());
      stat.device = deviceOf(path);
      return stat;
    }
  }

  private static long deviceOf(Path path) {
    return System.identityHashCode(path.getFileSystem());
  }

  static LinkOption[] options(boolean follow) {
    return follow ? new LinkOption[0] : new LinkOption[] {LinkOption.NOFOLLOW_LINKS};
  }

  /** Makes up what a file system without Unix's attributes lacks. */
  private static Stat ofBasic(Path path, BasicFileAttributes basic) throws IOException {
    Stat stat = new Stat();
    int type = basic.isDirectory() ? S_IFDIR : basic.isSymbolicLink() ? S_IFLNK : S_IFREG;
    stat.uid = Identity.DEFAULT_ID;
    stat.gid = Identity.DEFAULT_ID;
    stat.mode = type | (Files.isWritable(path) ? 0755 : 0555);
    Object key =
        basic.fileKey() != null
            ? basic.fileKey()
            : path.toRealPath(options(type != S_IFLNK)).toString();
    stat.device = deviceOf(path);
    stat.inode = inodeOf(key);
    stat.size = basic.size();
    stat.accessed = nanos(basic.lastAccessTime());
    stat.modified = nanos(basic.lastModifiedTime());
    stat.changed = stat.modified;
    return stat;
  }

  private static long nanos(Object time) {
    return ((FileTime) time).to(TimeUnit.NANOSECONDS);
  }

  /** For a file of the kernel's own, known by its name or by an object. */
  static Stat ofOwn(int mode, Object key) {
    Stat stat = new Stat();
    stat.mode = mode;
    stat.inode = inodeOf(key);
    return stat;
  }

  /** Locks go by this, and the 32 bits of a name's own hash would too often be another's. */
  private static long inodeOf(Object key) {
    long hash = key instanceof String ? 0xcbf29ce484222325L : key.hashCode();
    for (int i = 0; key instanceof String name && i < name.length(); i++) {
      hash = (hash ^ name.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }

  /** Notes that the file's name has gone. */
  Stat unlinked() {
    links = 0;
    return this;
  }

  /** Describes a descriptor of the JVM. Without /dev/fd, it is a terminal or else a pipe. */
  static Stat ofHostDescriptor(int fd, Object identity) {
    try {
      return of(Path.of("/dev/fd/".concat(Integer.toString(fd))), true);
    } catch (IOException e) {
      Stat stat = ofOwn(S_IFIFO | 0600, identity);
      if (hasConsole()) {
        stat.mode = S_IFCHR | 0600;
        stat.specialDevice = TTY_AUX_MAJOR << 8;
      }
      return stat;
    }
  }

  /** JDK 22 to 24 make up a console where there is none, so theirs tells nothing. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean hasConsole() {
    int jdk = Runtime.version().feature();
    return (jdk < 22 || jdk > 24) && System.console() != null;
  }

  int type() {
    return mode & S_IFMT;
  }

  boolean isDirectory() {
    return type() == S_IFDIR;
  }

  boolean isSameFile(Stat other) {
    return device == other.device && inode == other.inode;
  }

  boolean isTerminal() {
    int major = major(specialDevice);
    return type() == S_IFCHR
        && (major == TTY_MAJOR || major == TTY_AUX_MAJOR || (major & -PTS_MAJORS) == PTS_MAJOR);
  }

  /** The inode number in 31 bits: a program without large-file support fails on any wider one. */
  long guestInode() {
    return inode >>> 31 == 0 ? inode : (inode * 0x9e3779b97f4a7c15L) >>> 33;
  }

  private static int major(long device) {
    return (int) (((device >>> 8) & 0xfff) | ((device >>> 32) & ~0xfff));
  }

  private static int minor(long device) {
    return (int) ((device & 0xff) | ((device >>> 12) & 0xffffff00L));
  }

  /** Java doesn't tell the space in use, so holes count as data. */
  private long blocks() {
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * (BLOCK_SIZE / 512);
  }

  /** Writes a struct statx. */
  int writeStatx(Memory memory, int address) {
    memory.fill(address, 256, 0);
    memory.putInt(address, STATX_BASIC_STATS);
    memory.putInt(address + 4, BLOCK_SIZE);
    memory.putInt(address + 16, links);
    memory.putInt(address + 20, uid);
    memory.putInt(address + 24, gid);
    memory.putShort(address + 28, mode);
    memory.putLong(address + 32, guestInode());
    memory.putLong(address + 40, size);
    memory.putLong(address + 48, blocks());
    long[] times = {accessed, 0, changed, modified};
    for (int i = 0; i < times.length; i++) {
      memory.putLong(address + 64 + 16 * i, Math.floorDiv(times[i], SECOND));
      memory.putInt(address + 72 + 16 * i, (int) Math.floorMod(times[i], SECOND));
    }
    memory.putInt(address + 128, major(specialDevice));
    memory.putInt(address + 132, minor(specialDevice));
    memory.putInt(address + 136, major(device));
    memory.putInt(address + 140, minor(device));
    return 0;
  }

  /** Writes a struct stat64. */
  int writeStat64(Memory memory, int address) {
    memory.fill(address, 104, 0);
    memory.putInt(address, (int) device);
    memory.putLong(address + 16, guestInode());
    memory.putInt(address + 24, mode);
    memory.putInt(address + 28, links);
    memory.putInt(address + 32, uid);
    memory.putInt(address + 36, gid);
    memory.putInt(address + 40, (int) specialDevice);
    memory.putLong(address + 56, size);
    TimeCalls.writeTimespec(memory, address + 64, false, accessed);
    TimeCalls.writeTimespec(memory, address + 72, false, modified);
    TimeCalls.writeTimespec(memory, address + 80, false, changed);
    memory.putInt(address + 88, BLOCK_SIZE);
    memory.putLong(address + 96, blocks());
    return 0;
  }
}
