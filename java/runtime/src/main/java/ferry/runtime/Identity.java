package ferry.runtime;

/** A system's user, and the syscalls about it. The JVM can't change its user, so no guest can. */
final class Identity {
  /** For a system that doesn't see the host's user, or whose host has none. */
  static final int DEFAULT_ID = 1000;

  private static final String DEFAULT_IDS = DEFAULT_ID + " " + DEFAULT_ID + " " + DEFAULT_ID;

  /** The real, effective and saved ids. */
  final int[] users;

  final int[] groups;
  private final int[] otherGroups;

  private Identity(Kernel kernel) {
    users = read(kernel, "Uid", DEFAULT_IDS);
    groups = read(kernel, "Gid", DEFAULT_IDS);
    otherGroups = read(kernel, "Groups", Integer.toString(DEFAULT_ID));
  }

  static Identity of(Kernel kernel) {
    Identity identity = kernel.part(Identity.class);
    return identity != null ? identity : kernel.addPart(new Identity(kernel));
  }

  static int[] read(Kernel kernel, String key, String otherwise) {
    String[] words = kernel.seesHost ? Host.status(key, otherwise) : otherwise.split(" ", -1);
    int[] ids = new int[words.length];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = Integer.parseUnsignedInt(words[i]);
    }
    return ids;
  }

  static int get(Memory memory, int[] ids, int... results) {
    for (int i = 0; i < results.length; i++) {
      memory.putInt(results[i], ids[i]);
    }
    return 0;
  }

  /** Only a change to the present one succeeds. */
  static int set(int[] ids, int... wanted) throws Errno {
    for (int id : wanted) {
      Errno.require(id == -1 || id == ids[1], Errno.EPERM);
    }
    return 0;
  }

  int getgroups(Memory memory, int size, int list) throws Errno {
    Errno.require(size == 0 || size >= otherGroups.length, Errno.EINVAL);
    for (int i = 0; size != 0 && i < otherGroups.length; i++) {
      memory.putInt(list + 4 * i, otherGroups[i]);
    }
    return otherGroups.length;
  }
}
