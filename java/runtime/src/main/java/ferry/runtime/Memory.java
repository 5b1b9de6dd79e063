package ferry.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A guest's bytes. They are held in one array, whose index is the address less the image's base, so
 * that a null pointer falls outside it. An access outside the array throws {@link
 * IndexOutOfBoundsException}, before any byte is moved.
 */
public final class Memory {
  /** Addresses stay positive, and a page count never overflows. */
  private static final int ADDRESS_LIMIT = 0x7fff0000;

  /** The JDK copies each transfer through a native buffer of the same size. */
  static final int MAX_TRANSFER = 1 << 20;

  private final int base;
  private final int limit;
  private final boolean bigEndian;
  private final List<Cpu> cpus = new ArrayList<>();
  private byte[] bytes;

  /** Makes memory that starts as {@code bytes} at {@code base}, and can grow to {@code maxSize}. */
  Memory(int base, byte[] bytes, int maxSize, boolean bigEndian) {
    this.base = base;
    this.limit = (int) Math.min((long) base + maxSize, ADDRESS_LIMIT);
    this.bigEndian = bigEndian;
    this.bytes = bytes;
  }

  /** A buffer of the kernel's own, with addresses from 0. */
  static Memory scratch(int size) {
    return new Memory(0, new byte[size], size, false);
  }

  /** The same, in this memory's byte order. */
  Memory scratchLike(int size) {
    return new Memory(0, new byte[size], size, bigEndian);
  }

  /** Another memory at the same addresses. */
  Memory sibling(byte[] other) {
    return new Memory(base, other, limit - base, bigEndian);
  }

  /** The array itself, until the next growth. */
  byte[] bytes() {
    return bytes;
  }

  /** Keeps a thread's view of memory current from now on. */
  void attach(Cpu cpu) {
    cpus.add(cpu);
    cpu.memory = bytes;
  }

  /** Returns whether that was the last thread. */
  boolean detach(Cpu cpu) {
    cpus.remove(cpu);
    return cpus.isEmpty();
  }

  List<Cpu> cpus() {
    return cpus;
  }

  /** The address past the last byte that exists now. */
  int end() {
    return base + bytes.length;
  }

  /** The address that memory can never grow past. */
  int limit() {
    return limit;
  }

  /** Grows to hold all addresses below {@code end}; false if the limit or the JVM forbids it. */
  boolean growTo(long end) {
    if (end <= end()) {
      return true;
    }
    // The old array and the new one are both live during the copy.
    long most = Math.min(limit - base, Runtime.getRuntime().maxMemory() - bytes.length);
    long needed = end - base;
    if (needed > most) {
      return false;
    }
    long wanted = Math.min(most, Math.max(needed + needed / 8, 2L * bytes.length));
    for (long spare = wanted - needed; !resize((int) (needed + spare)); spare /= 4) {
      if (spare < MAX_TRANSFER) {
        return spare > 0 && resize((int) needed);
      }
    }
    return true;
  }

  /** Each comes into the kernel at its next poll, and waits there for the lock that we hold. */
  private void stopOtherThreads() {
    for (Cpu cpu : cpus) {
      for (int tries = 1; cpus.size() > 1 && cpu.task.inUserMode; tries++) {
        cpu.attention = true;
        Atomics.pause(tries);
      }
    }
  }

  private boolean resize(int size) {
    stopOtherThreads();
    try {
      bytes = Arrays.copyOf(bytes, size);
    } catch (OutOfMemoryError e) {
      return false;
    }
    for (Cpu cpu : cpus) {
      cpu.memory = bytes;
    }
    return true;
  }

  /** Throws unless the whole range exists. An empty range may be anywhere. */
  void check(int address, int length) {
    index(address, length);
  }

  private int index(int address, int length) {
    int index = address - base;
    if (length == 0) {
      return 0;
    }
    if (index < 0 || length < 0 || (long) index + length > bytes.length) {
      throw new ArrayIndexOutOfBoundsException(index < 0 ? index : Math.max(index, bytes.length));
    }
    return index;
  }

  /** The address that an index in an out-of-bounds exception stands for. */
  int addressOfIndex(int index) {
    return base + index;
  }

  long get(int address, int size) {
    int index = index(address, size);
    long value = 0;
    for (int i = 0; i < size; i++) {
      value = (value << 8) | (bytes[index + (bigEndian ? i : size - 1 - i)] & 0xff);
    }
    return value;
  }

  void put(int address, int size, long value) {
    int index = index(address, size);
    for (int i = 0; i < size; i++) {
      bytes[index + (bigEndian ? size - 1 - i : i)] = (byte) (value >>> (8 * i));
    }
  }

  /** Reads an unsigned byte. */
  public int getByte(int address) {
    return bytes[address - base] & 0xff;
  }

  /** Reads an unsigned halfword. */
  public int getShort(int address) {
    return (int) get(address, 2);
  }

  public int getInt(int address) {
    return (int) get(address, 4);
  }

  public long getLong(int address) {
    return get(address, 8);
  }

  public void putByte(int address, int value) {
    bytes[address - base] = (byte) value;
  }

  public void putShort(int address, int value) {
    put(address, 2, value);
  }

  public void putInt(int address, int value) {
    put(address, 4, value);
  }

  public void putLong(int address, long value) {
    put(address, 8, value);
  }

  /** Joins the two argument words of a 64-bit value, which come in memory order. */
  long pair(int first, int second) {
    return ((long) (bigEndian ? first : second) << 32)
        | ((bigEndian ? second : first) & 0xffffffffL);
  }

  /** Stores each character of a string as one byte, with no terminator. */
  @SuppressWarnings("deprecation") // This overload is the one that copies without a temporary.
  public void putLatin1(int address, String text) {
    text.getBytes(0, text.length(), bytes, index(address, text.length()));
  }

  /** Stores a C string, a character per byte. */
  void putString(int address, String text) {
    putLatin1(address, text);
    putByte(address + text.length(), 0);
  }

  /** Reads a C string, a character per byte, but no more than {@code maxLength} of them. */
  String getString(int address, int maxLength) {
    int length = 0;
    while (length < maxLength && getByte(address + length) != 0) {
      length++;
    }
    return new String(bytes, index(address, length), length, StandardCharsets.ISO_8859_1);
  }

  public void getBytes(int address, byte[] target, int offset, int length) {
    System.arraycopy(bytes, index(address, length), target, offset, length);
  }

  public void putBytes(int address, byte[] source, int offset, int length) {
    System.arraycopy(source, offset, bytes, index(address, length), length);
  }

  /** Copies as {@code memmove} does. */
  public void copy(int target, int source, int length) {
    System.arraycopy(bytes, index(source, length), bytes, index(target, length), length);
  }

  public void fill(int address, int length, int value) {
    int index = index(address, length);
    Arrays.fill(bytes, index, index + length, (byte) value);
  }

  /**
   * Returns a view of a whole range, in the guest's byte order, which is good until the next
   * growth.
   */
  ByteBuffer view(int address, int length) {
    return ByteBuffer.wrap(bytes, index(address, length), length)
        .order(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns a view of a range's start, which is good until the next growth. */
  ByteBuffer window(int address, int length) {
    return ByteBuffer.wrap(bytes, index(address, length), Math.min(length, MAX_TRANSFER));
  }
}
