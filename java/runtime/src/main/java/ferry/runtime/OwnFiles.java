package ferry.runtime;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The files that the kernel itself keeps in /dev and /proc, whatever is mounted. */
final class OwnFiles {
  static final String SELF_EXE = "/proc/self/exe";

  private static final String DESCRIPTORS = "/proc/self/fd";

  static final List<String> NAMES =
      List.of(
          "/dev/null",
          "/dev/zero",
          "/dev/full",
          "/dev/random",
          "/dev/urandom",
          "/dev/fd",
          "/dev/stdin",
          "/dev/stdout",
          "/dev/stderr",
          SELF_EXE,
          "/proc/self/cwd",
          DESCRIPTORS);

  private OwnFiles() {}

  /** Returns null for any other name. */
  static Place find(Guest guest, String name) throws IOException {
    if (!name.startsWith("/dev/") && !name.startsWith("/proc/")) {
      return null;
    }
    return switch (name) {
      case "/dev/null" -> device(name, Device.NULL);
      case "/dev/zero" -> device(name, Device.ZERO);
      case "/dev/full" -> device(name, Device.FULL);
      case "/dev/random" -> device(name, Device.RANDOM);
      case "/dev/urandom" -> device(name, Device.URANDOM);
      case "/dev/fd" -> link(name, DESCRIPTORS);
      case "/dev/stdin" -> link(name, DESCRIPTORS + "/0");
      case "/dev/stdout" -> link(name, DESCRIPTORS + "/1");
      case "/dev/stderr" -> link(name, DESCRIPTORS + "/2");
      case SELF_EXE -> link(name, guest.executable);
      case "/proc/self/cwd" -> link(name, guest.directory());
      case DESCRIPTORS -> new Place(name, null, null, Stat.ofOwn(Stat.S_IFDIR | 0500, name));
      default -> Names.parent(name).equals(DESCRIPTORS) ? descriptor(guest, name) : null;
    };
  }

  /**
   * The host's own /proc/self, and a descriptor that the JVM inherited, only the host can follow.
   */
  static boolean isHostLink(Kernel kernel, String name) {
    return kernel.seesHost && (name.equals("/proc/self") || name.startsWith(DESCRIPTORS));
  }

  private static Place device(String name, int number) {
    Stat stat = Stat.ofOwn(Stat.S_IFCHR | 0666, name);
    stat.specialDevice = number;
    return new Place(name, null, null, stat);
  }

  private static Place link(String name, String target) {
    Place place = new Place(name, null, null, Stat.ofOwn(Stat.S_IFLNK | 0777, name));
    place.link = target;
    place.stat.size = target.length();
    return place;
  }

  private static Place descriptor(Guest guest, String name) {
    String number = name.substring(DESCRIPTORS.length() + 1);
    int fd = number.matches("\\d{1,9}") ? Integer.parseInt(number) : -1;
    OpenFile file = guest.descriptors.find(fd);
    if (file == null) {
      // The low ones that a guest lacks are the JVM's own. A shell passes others from 63 downward.
      return fd >= 32 && guest.kernel.seesHost ? null : new Place(name, null, null, null);
    }
    Place place = link(name, file.name());
    place.descriptor = file;
    return place;
  }

  static List<String> descriptorsIn(Guest guest, String directory) {
    List<String> names = new ArrayList<>();
    for (int fd = 0; fd < guest.descriptors.size() && directory.equals(DESCRIPTORS); fd++) {
      if (guest.descriptors.find(fd) != null) {
        names.add(Integer.toString(fd));
      }
    }
    return names;
  }
}
