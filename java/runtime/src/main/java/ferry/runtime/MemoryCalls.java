package ferry.runtime;

import java.io.IOException;
import java.nio.file.FileSystems;

/** The syscalls that map memory. Protections are accepted and not enforced. */
final class MemoryCalls {
  static final int PROT_WRITE = 2;

  private static final int PAGE = AddressSpace.PAGE;

  private static final int MAP_PRIVATE = 2;
  private static final int MAP_TYPE = 0xf;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x800;
  private static final int MAP_STACK = 0x40000;
  private static final int MAP_FIXED_NOREPLACE = 0x100000;
  private static final int MREMAP_MAYMOVE = 1;
  private static final int MADV_DONTNEED = 4;

  private static final int MS_ASYNC = 1;
  private static final int MS_SYNC = 4;
  private static final int MS_FLAGS = 7;

  /**
   * A larger shared mapping of a read-only descriptor is a plain copy, unless the file is locked.
   */
  private static final int MAX_WATCHED_SIZE = 1 << 20;

  private MemoryCalls() {}

  static int mmap(Guest guest, int hint, int length, int protection, int flags, int fd, long offset)
      throws IOException {
    Errno.require(length != 0 && offset % PAGE == 0 && (flags & MAP_TYPE) != 0, Errno.EINVAL);
    OpenFile file =
        (flags & MAP_ANONYMOUS) != 0
            ? null
            : mappable(guest.descriptors.get(fd), protection, flags);
    long size = AddressSpace.roundUp(length);
    AddressSpace space = guest.space;
    int address = place(space, hint, size, flags, protection == 0 && (flags & MAP_STACK) != 0);
    space.markGuard(address, size, (protection & PROT_WRITE) == 0);
    boolean isShared = (flags & MAP_TYPE) != MAP_PRIVATE;
    try {
      if (file != null || isShared) {
        space.markFilled(address, size);
      }
      if (isShared && !servesAsCopy(file, size)) {
        share(space, address, (int) size, file, offset);
      } else if (file != null) {
        IoCalls.readFully(file.channel(), offset, guest.memory, address, (int) size);
      }
    } catch (IOException | UnsupportedOperationException | OutOfMemoryError e) {
      space.unmap(address, size);
      throw e instanceof IOException cause
          ? cause
          : new Errno(e instanceof Error ? Errno.ENOMEM : Errno.ENODEV);
    }
    return address;
  }

  /** Returns null for /dev/zero. */
  private static OpenFile mappable(OpenFile file, int protection, int flags) throws IOException {
    boolean changesFile = (flags & MAP_TYPE) != MAP_PRIVATE && (protection & PROT_WRITE) != 0;
    Errno.require(file.isReadable() && (!changesFile || file.isWritable()), Errno.EACCES);
    if (file instanceof Device device && device.number == Device.ZERO) {
      return null;
    }
    file.requireChannel(Errno.ENODEV);
    return file;
  }

  /** Keeping in step takes time for each byte, and some file systems can't map at all. */
  private static boolean servesAsCopy(OpenFile file, long size) throws IOException {
    if (file == null || file.isWritable() || FileLocks.isLocked(file.stat())) {
      return false;
    }
    return size > MAX_WATCHED_SIZE
        || !(file instanceof ChannelFile)
        || file.place.path.getFileSystem() != FileSystems.getDefault();
  }

  private static void share(AddressSpace space, int address, int size, OpenFile file, long offset)
      throws IOException {
    Errno.require(file == null || file instanceof ChannelFile, Errno.ENODEV);
    Errno.require(
        file == null || !(file.channel() instanceof SteadyChannel) || file.isStillNamed(),
        Errno.ENODEV);
    space.shared = space.shared != null ? space.shared : new SharedMappings(space.memory);
    space.share();
    space.shared.add(address, size, (ChannelFile) file, offset);
  }

  static int msync(AddressSpace space, int address, int length, int flags) throws Errno {
    boolean isKnown =
        (flags & ~MS_FLAGS) == 0 && (flags & (MS_ASYNC | MS_SYNC)) != (MS_ASYNC | MS_SYNC);
    Errno.require(address % PAGE == 0 && isKnown, Errno.EINVAL);
    Errno.require(
        address < space.stackTop || space.isMapped(address, AddressSpace.roundUp(length)),
        Errno.ENOMEM);
    if (space.shared != null && (flags & MS_SYNC) != 0) {
      space.shared.force(address, address + AddressSpace.roundUp(length));
    }
    return 0;
  }

  private static int place(AddressSpace space, int hint, long size, int flags, boolean isStack)
      throws Errno {
    if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0) {
      int address = isStack ? space.map(size, AddressSpace.CLEARED_STACK_PAGES) : space.map(size);
      Errno.require(address != 0, Errno.ENOMEM);
      return address;
    }
    Errno.require(hint % PAGE == 0, Errno.EINVAL);
    Errno.require((flags & MAP_FIXED_NOREPLACE) == 0 || space.isFree(hint, size), Errno.EEXIST);
    Errno.require(hint >= space.stackTop && space.memory.growTo(hint + size), Errno.ENOMEM);
    space.unmap(hint, size);
    space.mapIfFree(hint, size);
    return hint;
  }

  static int munmap(AddressSpace space, int address, int length) throws Errno {
    Errno.require(address >= 0 && address % PAGE == 0 && length > 0, Errno.EINVAL);
    space.unmap(address, AddressSpace.roundUp(length));
    return 0;
  }

  static int mremap(AddressSpace space, int address, int oldLength, int newLength, int flags)
      throws Errno {
    Errno.require(address % PAGE == 0 && oldLength != 0 && newLength != 0, Errno.EINVAL);
    Errno.require((flags & ~MREMAP_MAYMOVE) == 0, Errno.EINVAL);
    long oldSize = AddressSpace.roundUp(oldLength);
    long newSize = AddressSpace.roundUp(newLength);
    Errno.require(space.isMapped(address, oldSize), Errno.EFAULT);
    if (newSize <= oldSize) {
      space.unmap((int) (address + newSize), oldSize - newSize);
      return address;
    }
    // The file that the new pages should show is no longer known.
    Errno.require(!space.isFilled(address, oldSize), Errno.ENOMEM);
    if (space.mapIfFree((int) (address + oldSize), newSize - oldSize)) {
      return address;
    }
    int moved = flags == MREMAP_MAYMOVE ? space.map(newSize) : 0;
    Errno.require(moved != 0, Errno.ENOMEM);
    space.memory.copy(moved, address, (int) oldSize);
    space.unmap(address, oldSize);
    return moved;
  }

  static int madvise(AddressSpace space, int address, int length, int advice) throws Errno {
    Errno.require(address % PAGE == 0, Errno.EINVAL);
    long size = AddressSpace.roundUp(length);
    if (advice == MADV_DONTNEED) {
      Errno.require(space.isMapped(address, size), Errno.ENOMEM);
      space.discard(address, size);
    }
    return 0;
  }
}
