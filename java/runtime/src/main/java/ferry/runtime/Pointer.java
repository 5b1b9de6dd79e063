package ferry.runtime;

import java.util.Objects;

/**
 * A place in an instance's memory, read and written where it lies. Offsets are in bytes. Using one
 * after its instance or its allocation is closed throws {@link IllegalStateException}, and going
 * outside the allocation or the memory throws {@link IndexOutOfBoundsException}.
 */
@SuppressWarnings("try") // A call is held only to keep other threads out.
public final class Pointer implements AutoCloseable {
  static final int UNBOUNDED = -1;

  /** What all pointers into one allocation or handle share. */
  private static final class Origin {
    Pointer owner;

    /** The address of the function that frees it. */
    int release;

    boolean isGone;

    /** The bytes of a struct that was returned by value, and lies in no instance. */
    Memory detached;
  }

  final int size;

  private final Instance instance;
  private final int address;
  private final Origin origin;

  Pointer(Instance instance, int address, int size, Pointer within) {
    this.instance = instance;
    this.address = address;
    this.size = size;
    origin = within != null ? within.origin : new Origin();
  }

  static Pointer owning(Instance instance, int address, int size, int release) {
    Pointer pointer = new Pointer(instance, address, size, null);
    pointer.origin.owner = pointer;
    pointer.origin.release = release;
    return pointer;
  }

  static Pointer detached(Instance instance, int size) {
    Pointer pointer = new Pointer(instance, 0, size, null);
    pointer.origin.owner = pointer;
    pointer.origin.detached = instance.cpu.space.memory.scratchLike(size);
    return pointer;
  }

  int knownSize() {
    if (size == UNBOUNDED) {
      throw new IllegalArgumentException("this pointer's length is unknown; pass a slice of it");
    }
    return size;
  }

  /** All of the struct that a detached pointer is part of. */
  Pointer whole() {
    return origin.owner;
  }

  boolean isDetached() {
    return origin.detached != null;
  }

  /** Returns the address to give C for a pointer or null, if that may be given to this instance. */
  public static int addressIn(Instance instance, Pointer pointer) {
    if (pointer != null && (pointer.instance != instance || pointer.isDetached())) {
      throw new IllegalArgumentException(
          pointer.isDetached()
              ? "a struct that was returned by value has no lasting address"
              : "the pointer belongs to another instance");
    }
    return pointer == null ? 0 : pointer.at(0, 0);
  }

  public Instance instance() {
    return instance;
  }

  public int address() {
    return address;
  }

  /** Returns a view of a part, which is good for as long as this pointer is. */
  public Pointer slice(int offset, int length) {
    return new Pointer(instance, at(offset, length), length, this);
  }

  /** The same, for all from an offset on. */
  public Pointer from(int offset) {
    return new Pointer(instance, at(offset, 0), size == UNBOUNDED ? size : size - offset, this);
  }

  private int at(int offset, int length) {
    if (origin.isGone) {
      throw new IllegalStateException(
          "what this points to has been freed, or was a copy for one call");
    }
    if (size != UNBOUNDED) {
      Objects.checkFromIndexSize(offset, length, size);
    }
    return address + offset;
  }

  Memory memory() {
    return isDetached() ? origin.detached : instance.cpu.space.memory;
  }

  private Call hold() {
    return isDetached() ? null : instance.begin();
  }

  /** Reads an unsigned number of 1, 2, 4 or 8 bytes. */
  private long get(int offset, int length) {
    try (Call held = hold()) {
      return memory().get(at(offset, length), length);
    }
  }

  private void put(int offset, int length, long value) {
    try (Call held = hold()) {
      memory().put(at(offset, length), length, value);
    }
  }

  public byte getByte(int offset) {
    return (byte) get(offset, 1);
  }

  public short getShort(int offset) {
    return (short) get(offset, 2);
  }

  public int getInt(int offset) {
    return (int) get(offset, 4);
  }

  public long getLong(int offset) {
    return get(offset, 8);
  }

  public float getFloat(int offset) {
    return Float.intBitsToFloat(getInt(offset));
  }

  public double getDouble(int offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  /** Returns null for NULL. */
  public Pointer getPointer(int offset) {
    return instance.pointer(getInt(offset));
  }

  public void putByte(int offset, byte value) {
    put(offset, 1, value);
  }

  public void putShort(int offset, short value) {
    put(offset, 2, value);
  }

  public void putInt(int offset, int value) {
    put(offset, 4, value);
  }

  public void putLong(int offset, long value) {
    put(offset, 8, value);
  }

  public void putFloat(int offset, float value) {
    putInt(offset, Float.floatToRawIntBits(value));
  }

  public void putDouble(int offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  public void putPointer(int offset, Pointer value) {
    putInt(offset, addressIn(instance, value));
  }

  /** Stores a function pointer; see {@link Call#putCallback}. */
  public void putCallback(int offset, Object key, Callback body) {
    try (Call held = instance.begin()) {
      putInt(offset, key == null ? 0 : instance.callbacks.address(key, body));
      if (isDetached()) {
        instance.callbacks.pinAllIn(origin.detached);
      }
    }
  }

  /** Reads a bit field, which starts {@code first} bits into the memory, in its byte order. */
  public long getBits(int first, int count, boolean isSigned) {
    long value = 0;
    for (int i = 0; i < count; i++) {
      value |= (long) (getByte((first + i) / 8) >> place(first + i, 8) & 1) << place(i, count);
    }
    return isSigned ? value << (64 - count) >> (64 - count) : value;
  }

  public void putBits(int first, int count, long value) {
    if (count < 64) {
      Values.checkFits(value, count);
    }
    for (int i = 0; i < count; i++) {
      int mask = 1 << place(first + i, 8);
      int others = getByte((first + i) / 8) & ~mask;
      putByte(
          (first + i) / 8, (byte) ((value >> place(i, count) & 1) != 0 ? others | mask : others));
    }
  }

  private int place(int bit, int width) {
    return instance.cpu.space.program.isBigEndian() ? width - 1 - bit % width : bit % width;
  }

  /** Reads UTF-8 up to a zero byte, or to the end of the allocation. */
  public String getString(int offset) {
    try (Call held = hold()) {
      return Values.decode(
          memory().getString(at(offset, 0), size == UNBOUNDED ? Integer.MAX_VALUE : size - offset));
    }
  }

  public byte[] read(int offset, int length) {
    try (Call held = hold()) {
      memory().check(at(offset, length), length);
      byte[] bytes = new byte[length];
      memory().getBytes(address + offset, bytes, 0, length);
      return bytes;
    }
  }

  public void read(int offset, byte[] target, int start, int length) {
    try (Call held = hold()) {
      memory().getBytes(at(offset, length), target, start, length);
    }
  }

  public void write(int offset, byte[] source, int start, int length) {
    try (Call held = hold()) {
      memory().putBytes(at(offset, length), source, start, length);
    }
  }

  void forget() {
    origin.isGone = true;
  }

  /**
   * Frees it, if it came from {@link Instance#allocate} or is a result that is {@code freed-by}
   * something. Any other pointer is C's to free.
   */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() {
    if (origin.owner == this && !isDetached() && !origin.isGone && instance.isUsable()) {
      instance.invoke(origin.release, address, 0, 0, 0);
      forget();
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(Object other) {
    return other instanceof Pointer that
        && that.instance == instance
        && that.address == address
        && that.origin.detached == origin.detached;
  }

  @Override
  public int hashCode() {
    return address;
  }

  @Override
  public String toString() {
    return "0x" + Integer.toHexString(address);
  }
}
