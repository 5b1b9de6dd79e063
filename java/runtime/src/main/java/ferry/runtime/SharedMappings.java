package ferry.runtime;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An address space's shared mappings. An array can't alias a file or another array, so each is a
 * copy, with a twin that shows what the guest has changed. At syscalls, barriers and atomic
 * operations those bytes go out, and others' changes come in. A program that orders its accesses
 * can't tell the difference.
 */
final class SharedMappings {
  private static final int PAGE = AddressSpace.PAGE;
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  /** What a mapping shows: part of a file, or memory of its own. Children share it. */
  private static final class Backing {
    final int size;
    final long offset;

    /** Null for anonymous memory. */
    final ChannelFile file;

    /** Only as much as the file holds. */
    volatile ByteBuffer bytes;

    Backing(ChannelFile file, long offset, int size) throws IOException {
      this.file = file;
      this.offset = offset;
      this.size = size;
      bytes = ByteBuffer.allocateDirect(file == null ? size : 0);
      followGrowth();
    }

    /** To map past the end would lengthen the file. */
    void followGrowth() throws IOException {
      long length = bytes.capacity() < size ? Math.min(size, file.channel().size() - offset) : 0;
      if (length > bytes.capacity()) {
        bytes =
            file.channel()
                .map(
                    file.isWritable()
                        ? FileChannel.MapMode.READ_WRITE
                        : FileChannel.MapMode.READ_ONLY,
                    offset,
                    length);
      }
    }

    Object identity() {
      return file == null ? this : FileLocks.key(file.known());
    }
  }

  private static final class Region {
    final int address;
    final int size;
    final Backing backing;

    /** Where it starts in its backing. */
    final int offset;

    /** The bytes as they were when last in step. */
    byte[] twin;

    Region(int address, int size, Backing backing, int offset, byte[] twin) {
      this.address = address;
      this.size = size;
      this.backing = backing;
      this.offset = offset;
      this.twin = twin;
      if (backing.file != null) {
        backing.file.references++;
      }
    }

    Region part(int from, int to) {
      byte[] kept =
          Arrays.copyOfRange(
              twin, Math.min(from - address, twin.length), Math.min(to - address, twin.length));
      return new Region(from, to - from, backing, offset + from - address, kept);
    }
  }

  /** Whether a {@link Refresher} looks after them. */
  boolean isRefreshed;

  private final Memory memory;
  private final List<Region> regions = new ArrayList<>();

  SharedMappings(Memory memory) {
    this.memory = memory;
  }

  synchronized SharedMappings copyFor(Memory copy) {
    SharedMappings child = new SharedMappings(copy);
    for (Region region : regions) {
      child.regions.add(region.part(region.address, region.address + region.size));
    }
    return child;
  }

  synchronized long size() {
    long size = 0;
    for (Region region : regions) {
      size += region.twin.length;
    }
    return size;
  }

  /** Maps a file, or new memory if it is null, over pages that hold zeros. */
  synchronized void add(int address, int size, ChannelFile file, long offset) throws IOException {
    regions.add(new Region(address, size, new Backing(file, offset, size), 0, new byte[0]));
    synchronize();
  }

  synchronized void remove(int from, long to) {
    synchronize();
    for (Region region : regions.toArray(new Region[0])) {
      int end = region.address + region.size;
      if (region.address < to && from < end) {
        regions.remove(region);
        if (region.address < from) {
          regions.add(region.part(region.address, from));
        }
        if (to < end) {
          regions.add(region.part((int) to, end));
        }
        release(region.backing.file);
      }
    }
  }

  private static void release(ChannelFile file) {
    try {
      if (file != null) {
        file.release();
      }
    } catch (IOException e) {
      // Nothing is written by the close, and munmap has no way to report it.
    }
  }

  /** Returns once the mapped files of a range are on the disk. */
  synchronized void force(int from, long to) {
    for (Region region : regions) {
      if (region.address < to
          && from < region.address + region.size
          && region.backing.file != null) {
        ((MappedByteBuffer) region.backing.bytes).force();
      }
    }
  }

  private Region regionAt(int address) {
    for (Region region : regions) {
      if (address >= region.address && address - region.address <= region.twin.length - 4) {
        return region;
      }
    }
    return null;
  }

  /** Returns null for a word that isn't shared. */
  synchronized Futexes.Word word(int address) {
    Region region = regionAt(address);
    return region == null
        ? null
        : new Futexes.Word(
            region.backing.identity(),
            region.backing.offset + region.offset + address - region.address);
  }

  synchronized boolean compareAndSet(int address, int expected, int value) {
    Region region = regionAt(address);
    ByteBuffer bytes = region == null || address % 4 != 0 ? null : region.backing.bytes;
    if (bytes == null || bytes.isReadOnly()) {
      throw new ArrayIndexOutOfBoundsException(address - memory.addressOfIndex(0));
    }
    synchronize();
    boolean stored =
        WORDS.compareAndSet(bytes, region.offset + address - region.address, expected, value);
    synchronize();
    return stored;
  }

  synchronized void synchronize() {
    for (Region region : regions) {
      followGrowth(region);
      exchange(region, true);
    }
    VarHandle.fullFence();
    for (Region region : regions) {
      exchange(region, false);
    }
  }

  private static void followGrowth(Region region) {
    try {
      region.backing.followGrowth();
    } catch (IOException e) {
      throw new InternalError(e);
    }
    int length =
        Math.max(0, Math.min(region.size, region.backing.bytes.capacity() - region.offset));
    region.twin = length > region.twin.length ? Arrays.copyOf(region.twin, length) : region.twin;
  }

  /** Goes through the pages that the guest has changed, or else those that others have. */
  private void exchange(Region region, boolean outward) {
    byte[] twin = region.twin;
    ByteBuffer bytes = region.backing.bytes;
    ByteBuffer changing = outward ? ByteBuffer.wrap(memory.bytes()) : bytes;
    int start = outward ? region.address - memory.addressOfIndex(0) : region.offset;
    for (int at = 0; at < twin.length && !(outward && bytes.isReadOnly()); ) {
      int same =
          changing
              .slice(start + at, twin.length - at)
              .mismatch(ByteBuffer.wrap(twin, at, twin.length - at));
      if (same < 0) {
        return;
      }
      at = (at + same) & -4;
      for (int end = Math.min(twin.length, (at | (PAGE / 16 - 1)) + 1); at < end; at += 4) {
        exchangeWord(region, bytes, at, outward);
      }
    }
  }

  /** Only the bytes that changed move, since a word's others may be changing elsewhere. */
  private void exchangeWord(Region region, ByteBuffer bytes, int at, boolean outward) {
    byte[] guest = memory.bytes();
    int index = region.address - memory.addressOfIndex(0) + at;
    int size = Math.min(4, region.twin.length - at);
    int theirs = 0;
    int mine = 0;
    int changed = 0;
    for (int i = 0; i < size; i++) {
      int value = guest[index + i] & 0xff;
      mine |= value << (8 * i);
      changed |= outward && value != (region.twin[at + i] & 0xff) ? 0xff << (8 * i) : 0;
    }
    if (size == 4) {
      do {
        theirs = (int) WORDS.getVolatile(bytes, region.offset + at);
      } while (changed != 0
          && !WORDS.compareAndSet(
              bytes, region.offset + at, theirs, (theirs & ~changed) | (mine & changed)));
    }
    for (int i = 0; i < size; i++) {
      byte value = size == 4 ? (byte) (theirs >> (8 * i)) : bytes.get(region.offset + at + i);
      if ((changed >> (8 * i) & 1) != 0) {
        region.twin[at + i] = (byte) (mine >> (8 * i));
        if (size < 4) {
          bytes.put(region.offset + at + i, region.twin[at + i]);
        }
      } else if (!outward && value != region.twin[at + i]) {
        guest[index + i] = value;
        region.twin[at + i] = value;
      }
    }
  }
}
