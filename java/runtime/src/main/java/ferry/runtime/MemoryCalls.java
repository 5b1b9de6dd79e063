package ferry.runtime;

import java.io.IOException;
import java.nio.channels.FileChannel;

/** The syscalls that map memory. Protections are accepted and not enforced. */
final class MemoryCalls {
  private static final int PAGE = AddressSpace.PAGE;
  private static final int PROT_WRITE = 2;
  private static final int MAP_PRIVATE = 2;
  private static final int MAP_TYPE = 0xf;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x800;
  private static final int MAP_FIXED_NOREPLACE = 0x100000;
  private static final int MREMAP_MAYMOVE = 1;
  private static final int MADV_DONTNEED = 4;

  private MemoryCalls() {}

  static int mmap(Guest guest, int hint, int length, int protection, int flags, int fd, long offset)
      throws IOException {
    Errno.require(length != 0 && offset % PAGE == 0 && (flags & MAP_TYPE) != 0, Errno.EINVAL);
    FileChannel source =
        (flags & MAP_ANONYMOUS) != 0 ? null : source(guest.descriptors.get(fd), protection, flags);
    long size = AddressSpace.roundUp(length);
    int address = place(guest.space, hint, size, flags);
    try {
      if (source != null) {
        guest.space.markFilled(address, size);
        IoCalls.readFully(source, offset, guest.memory, address, (int) size);
      }
    } catch (IOException e) {
      guest.space.unmap(address, size);
      throw e;
    }
    return address;
  }

  /** A file mapping is a copy, so one that must stay in step with the file is refused. */
  private static FileChannel source(OpenFile file, int protection, int flags) throws IOException {
    Errno.require(file.isReadable(), Errno.EACCES);
    FileChannel channel = file.requireChannel(Errno.ENODEV);
    if ((flags & MAP_TYPE) != MAP_PRIVATE) {
      Errno.require((protection & PROT_WRITE) == 0 || file.isWritable(), Errno.EACCES);
      Errno.require(!file.isWritable() && !FileLocks.isLocked(file.stat()), Errno.ENODEV);
    }
    return channel;
  }

  private static int place(AddressSpace space, int hint, long size, int flags) throws Errno {
    if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0) {
      int address = space.map(size);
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
      if (!space.isFilled(address, size)) {
        space.memory.fill(address, (int) size, 0);
      }
    }
    return 0;
  }
}
