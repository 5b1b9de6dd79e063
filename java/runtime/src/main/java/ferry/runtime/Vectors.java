package ferry.runtime;

/**
 * An array of struct iovec. Its buffers are moved as one, so that a write to a pipe stays whole.
 */
final class Vectors {
  private static final int IOV_MAX = 1024;

  final int count;
  final int size;

  private final Memory memory;
  private final int[] addresses;
  private final int[] lengths;

  Vectors(Memory memory, int vector, int count) throws Errno {
    Errno.require(count >= 0 && count <= IOV_MAX, Errno.EINVAL);
    this.memory = memory;
    this.count = count;
    addresses = new int[count];
    lengths = new int[count];
    long total = 0;
    for (int i = 0; i < count; i++) {
      addresses[i] = memory.getInt(vector + 8 * i);
      lengths[i] = memory.getInt(vector + 8 * i + 4);
      total += Integer.toUnsignedLong(lengths[i]);
      Errno.require(total <= Integer.MAX_VALUE, Errno.EINVAL);
      memory.check(addresses[i], lengths[i]);
    }
    size = (int) total;
  }

  /**
   * Copies {@code length} bytes between the buffers, from {@code offset} on, and a scratch memory.
   */
  void copy(int offset, Memory scratch, int length, boolean gathers) {
    for (int i = 0, done = 0; i < count && done < length; offset -= lengths[i++]) {
      int skipped = Math.max(offset, 0);
      int part = Math.min(lengths[i] - skipped, length - done);
      if (part > 0 && gathers) {
        memory.getBytes(addresses[i] + skipped, scratch.bytes(), done, part);
      } else if (part > 0) {
        memory.putBytes(addresses[i] + skipped, scratch.bytes(), done, part);
      }
      done += Math.max(part, 0);
    }
  }
}
