package ferry.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The files that a system can name. Names are followed here, a part at a time, and never by the
 * mounted file system, so neither ".." nor a link can lead anywhere but to another mount.
 */
final class Mounts {
  private static final int MAX_LINKS = 40;
  private static final int NAME_MAX = 255;

  /** Keeps one system from putting a link in the way between another's look-up and its use. */
  private static final ReadWriteLock NAMES = new ReentrantReadWriteLock();

  /** A folder or file of any Java file system, under a guest's name. */
  static final class Mount {
    final String name;
    final Path root;
    final boolean isReadOnly;

    Mount(String name, Path root, boolean isReadOnly) {
      this.name = name;
      this.root = root;
      this.isReadOnly = isReadOnly;
    }
  }

  String firstDirectory = "/";

  /** The mask that the host applies to each new file, whatever a guest's is. */
  int hostUmask = 022;

  private final Kernel kernel;
  private final Map<String, Mount> table = new HashMap<>();

  /** The directories that exist for the sake of what lies in them, if no mount has them. */
  private final Set<String> ancestors = new HashSet<>();

  /** All names that the mounted file systems know nothing of. */
  private final Set<String> extras = new HashSet<>();

  Mounts(Kernel kernel) {
    this.kernel = kernel;
    for (String name : OwnFiles.NAMES) {
      addName(name);
    }
    for (String name : kernel.programs.keySet()) {
      addName(name);
    }
  }

  static Mounts ofHost(Kernel kernel) throws IOException {
    Mounts mounts = new Mounts(kernel);
    for (File root : File.listRoots()) {
      String name = Host.guestName(root);
      name = name.substring(0, Math.max(1, name.length() - 1));
      mounts.addName(name);
      mounts.table.put(name, new Mount(name, root.toPath(), false));
    }
    // The JVM's own idea of the directory is wrong if its locale can't spell the name.
    Path exact = Path.of("/proc/self/cwd");
    mounts.firstDirectory =
        Files.isDirectory(exact)
            ? Names.toName(exact.toRealPath())
            : Host.guestName(new File("").getCanonicalFile());
    mounts.hostUmask = Integer.parseInt(Host.status("Umask", "022")[0], 8);
    if (File.separatorChar != '/') {
      mounts.add("/tmp", Path.of(System.getProperty("java.io.tmpdir")), false);
    }
    return mounts;
  }

  /** Returns what a contained system must hold while it uses names. */
  static Lock lock(boolean movesLinks) {
    return movesLinks ? NAMES.writeLock() : NAMES.readLock();
  }

  /** Mounts a folder or a file at an absolute name with no empty, "." or ".." parts. */
  void add(String name, Path root, boolean isReadOnly) throws IOException {
    if (!name.matches("/|(/(?!\\.\\.?(/|$))[^/]+)+")) {
      throw new IllegalArgumentException(
          "a mount needs a plain absolute name, not " + Host.decode(name));
    }
    table.put(
        name, new Mount(name, root.toRealPath(), isReadOnly || root.getFileSystem().isReadOnly()));
    addName(name);
  }

  private void addName(String name) {
    extras.add(name);
    for (String above = name; !above.equals("/"); ) {
      above = Names.parent(above);
      ancestors.add(above);
      extras.add(above);
    }
  }

  /** The entries of a directory that its own file system may not have. */
  Set<String> extrasIn(Guest guest, String directory) {
    Set<String> entries = new TreeSet<>(OwnFiles.descriptorsIn(guest, directory));
    for (String name : extras) {
      if (!name.equals("/") && Names.parent(name).equals(directory)) {
        entries.add(name.substring(name.lastIndexOf('/') + 1));
      }
    }
    return entries;
  }

  /** Follows a name from a directory. Only its last part may be missing. */
  Place find(Guest guest, String directory, String name, boolean followsLast) throws IOException {
    Errno.require(!name.isEmpty(), Errno.ENOENT);
    if (kernel.programs.containsKey(name)) {
      return look(guest, name, null); // whatever links the host has on the way
    }
    ArrayDeque<String> rest = new ArrayDeque<>();
    push(rest, name);
    boolean isRelative = !name.startsWith("/");
    if (isRelative && !kernel.seesHost) {
      push(rest, directory); // A link may have taken the directory's place.
    }
    Place place =
        walk(
            guest,
            isRelative && kernel.seesHost ? directory : "/",
            rest,
            followsLast || name.endsWith("/"));
    Errno.require(
        !name.endsWith("/") || place.stat == null || place.is(Stat.S_IFDIR), Errno.ENOTDIR);
    return place;
  }

  private static void push(ArrayDeque<String> parts, String name) {
    for (int end = name.length(), start; end > 0; end = start - 1) {
      start = name.lastIndexOf('/', end - 1) + 1;
      if (start < end) {
        parts.push(name.substring(start, end));
      }
    }
  }

  /** {@code place} is null while the walk is in a directory that it hasn't had to look at. */
  private Place walk(Guest guest, String directory, ArrayDeque<String> rest, boolean followsLast)
      throws IOException {
    Place place = null;
    for (int links = 0; !rest.isEmpty(); ) {
      Errno.require(place == null || place.stat().isDirectory(), Errno.ENOTDIR);
      String part = rest.pop();
      Errno.require(part.length() <= NAME_MAX, Errno.ENAMETOOLONG);
      if (part.equals(".") || part.equals("..")) {
        directory = part.equals(".") ? directory : Names.parent(directory);
        place = null;
        continue;
      }
      place = look(guest, Names.join(directory, part), place);
      if (!place.is(Stat.S_IFLNK) || (rest.isEmpty() && !followsLast)) {
        directory = place.name;
      } else if (place.descriptor != null && !(place.descriptor instanceof DirectoryFile)) {
        place.stat = place.descriptor.stat();
      } else {
        Errno.require(++links <= MAX_LINKS, Errno.ELOOP);
        String target = readLink(place);
        push(rest, target);
        directory = target.startsWith("/") ? "/" : directory;
        place = null;
      }
    }
    return place != null ? place : look(guest, directory, null);
  }

  static String readLink(Place place) throws IOException {
    Errno.require(place.stat().type() == Stat.S_IFLNK, Errno.EINVAL);
    return place.link != null ? place.link : Names.toName(Files.readSymbolicLink(place.path));
  }

  /** Looks at a name that has no links before its last part. Its directory's place may be null. */
  private Place look(Guest guest, String name, Place directory) throws IOException {
    Mount mount = mountOf(name);
    Place own = table.containsKey(name) ? null : OwnFiles.find(guest, name);
    if (own != null) {
      return own;
    }
    boolean follows = OwnFiles.isHostLink(kernel, name);
    boolean hasParent = directory != null && directory.mount == mount && !table.containsKey(name);
    Path path =
        mount == null
            ? null
            : hasParent
                ? Names.child(directory.path, name.substring(name.lastIndexOf('/') + 1))
                : pathOf(mount, name);
    Stat stat = path == null ? null : statIfThere(path, follows);
    if (stat == null && ancestors.contains(name)) {
      return new Place(name, null, null, Stat.ofOwn(Stat.S_IFDIR | 0555, name));
    }
    boolean isProgram =
        kernel.programs.containsKey(name) && (stat == null || stat.type() != Stat.S_IFREG);
    return isProgram
        ? new Place(name, null, null, Stat.ofOwn(Stat.S_IFREG | 0555, name))
        : new Place(name, mount, path, stat);
  }

  private static Stat statIfThere(Path path, boolean follows) throws IOException {
    try {
      return Stat.of(path, follows);
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private Mount mountOf(String name) {
    Mount best = null;
    for (Mount mount : table.values()) {
      if (Names.isWithin(name, mount.name)
          && (best == null || mount.name.length() > best.name.length())) {
        best = mount;
      }
    }
    return best;
  }

  private static Path pathOf(Mount mount, String name) throws Errno {
    ArrayDeque<String> parts = new ArrayDeque<>();
    push(parts, name.substring(mount.name.length()));
    Path path = mount.root;
    for (String part : parts) {
      path = Names.child(path, part);
    }
    return path;
  }

  /** Open files and working directories are known by name, so they must follow a rename. */
  void followRename(Place from, Place to) throws Errno {
    for (Guest guest : kernel.processes.values()) {
      String current = guest.directory != null ? guest.directory : firstDirectory;
      if (Names.isWithin(current, from.name)) {
        guest.directory = to.name + current.substring(from.name.length());
      }
      for (int fd = 0; fd < guest.descriptors.size(); fd++) {
        OpenFile file = guest.descriptors.find(fd);
        if (file != null
            && file.place != null
            && file.place.mount == from.mount
            && Names.isWithin(file.place.name, from.name)) {
          String name = to.name + file.place.name.substring(from.name.length());
          file.place = new Place(name, to.mount, pathOf(to.mount, name), file.place.stat);
        }
      }
    }
  }
}
