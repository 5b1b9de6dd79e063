package ferry.runtime;

import java.nio.file.Path;

/** What a name led to: a mounted file, one of the kernel's own, or nothing yet. */
final class Place {
  /** The guest's absolute name for it, with no links before its last part. */
  final String name;

  /** Both are null for one of the kernel's own. */
  final Mounts.Mount mount;

  final Path path;

  /** Null if nothing is there. */
  Stat stat;

  /** The target, if it is one of the kernel's own links. */
  String link;

  /** The open file, if it stands for one of the guest's descriptors. */
  OpenFile descriptor;

  Place(String name, Mounts.Mount mount, Path path, Stat stat) {
    this.name = name;
    this.mount = mount;
    this.path = path;
    this.stat = stat;
  }

  /** The attributes of a file that must exist. */
  Stat stat() throws Errno {
    Errno.require(stat != null, Errno.ENOENT);
    return stat;
  }

  boolean is(int type) {
    return stat != null && stat.type() == type;
  }

  /** The path of a file that is to be made or changed. */
  Path writablePath() throws Errno {
    Errno.require(mount != null && !mount.isReadOnly, Errno.EROFS);
    return path;
  }

  /** The same, for one that is to lose its name. */
  Path removablePath() throws Errno {
    Errno.require(mount == null || !mount.name.equals(name), Errno.EBUSY);
    return writablePath();
  }
}
