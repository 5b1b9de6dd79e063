package ferry.runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One call from Java to C: it takes the arguments in order, lays them out by the o32 convention,
 * and holds copies of strings and arrays until it is closed.
 */
public final class Call implements AutoCloseable {
  /** A larger copy goes in pages of its own, not on the stack. */
  private static final int MAX_ON_STACK = 2048;

  /**
   * Its target is what it goes back to, or else the address of a function that frees it, or null.
   */
  private record Copy(int address, int mappedSize, Object target) {}

  private final Instance instance;
  private final Cpu cpu;

  /** Null while there are none. */
  private List<Copy> copies;

  private int a0, a1, a2, a3;

  /** The arguments after those. */
  private int[] more;

  private int count;

  /** How many of the arguments so far are floating point, while all of them are. */
  private int leadingFloats;

  private int sp;

  Call(Instance instance) {
    this.instance = instance;
    cpu = instance.cpu;
  }

  Call start(int top) {
    sp = top;
    count = 0;
    leadingFloats = 0;
    return this;
  }

  @Override
  public void close() {
    try {
      if (copies != null) {
        releaseCopies();
      }
    } finally {
      instance.end();
    }
  }

  static float single(double register) {
    return Float.intBitsToFloat((int) Double.doubleToRawLongBits(register));
  }

  static double register(float single) {
    return Double.longBitsToDouble(Integer.toUnsignedLong(Float.floatToRawIntBits(single)));
  }

  static String checkText(String text) {
    if (text.indexOf(0) >= 0) {
      throw new IllegalArgumentException("C would cut this string short at its zero character");
    }
    return text;
  }

  static byte[] utf8(String text) {
    return checkText(text).getBytes(StandardCharsets.UTF_8);
  }

  Memory memory() {
    return cpu.space.memory;
  }

  public Call put(int word) {
    int index = count++;
    if (index == 0) {
      a0 = word;
    } else if (index == 1) {
      a1 = word;
    } else if (index == 2) {
      a2 = word;
    } else if (index == 3) {
      a3 = word;
    } else {
      putOnStack(index - 4, word);
    }
    leadingFloats = 2;
    return this;
  }

  private void putOnStack(int index, int word) {
    more = more == null ? new int[8] : index == more.length ? Arrays.copyOf(more, 2 * index) : more;
    more[index] = word;
  }

  public Call put(long value) {
    boolean isBig = cpu.space.program.isBigEndian();
    return align(8)
        .put((int) (isBig ? value >> 32 : value))
        .put((int) (isBig ? value : value >> 32));
  }

  private Call align(int size) {
    return size == 8 && count % 2 != 0 ? put(0) : this;
  }

  public Call put(float value) {
    int before = leadingFloats;
    return put(Float.floatToRawIntBits(value)).alsoInRegister(before, register(value));
  }

  public Call put(double value) {
    int before = leadingFloats;
    return put(Double.doubleToRawLongBits(value)).alsoInRegister(before, value);
  }

  private Call alsoInRegister(int floatsBefore, double value) {
    if (floatsBefore == 0) {
      cpu.f12 = value;
      leadingFloats = 1;
    } else if (floatsBefore == 1) {
      cpu.f14 = value;
    }
    return this;
  }

  /** Null is NULL, here and for all that follow. */
  public Call putPointer(Pointer pointer) {
    if (pointer == null || !pointer.isDetached()) {
      return put(Pointer.addressIn(instance, pointer));
    }
    Pointer whole = pointer.whole();
    int address = copyOf(whole);
    if (address == 0) {
      address = reserve(whole.size, whole);
      memory().putBytes(address, whole.memory().bytes(), 0, whole.size);
    }
    return put(address + pointer.address());
  }

  /**
   * The address of something's copy, or 0. Were there two, one's changes would undo the other's.
   */
  private int copyOf(Object target) {
    for (int i = 0; copies != null && i < copies.size(); i++) {
      if (copies.get(i).target() == target) {
        return copies.get(i).address();
      } else if (ArrayCopies.overlap(copies.get(i).target(), target)) {
        throw new IllegalArgumentException("two buffers that C may change overlap");
      }
    }
    return 0;
  }

  /** For a pointer that C gave back, which may be to one of this call's copies. */
  public Pointer pointer(int address) {
    boolean isOfCopy = address >= sp && address < instance.sp;
    for (int i = 0; copies != null && i < copies.size(); i++) {
      Copy copy = copies.get(i);
      int offset = address - copy.address();
      if (copy.target() instanceof Pointer struct && offset >= 0 && offset < struct.size) {
        return struct.from(offset);
      }
      isOfCopy |= offset >= 0 && offset < copy.mappedSize();
    }
    Pointer pointer = instance.pointer(address);
    if (isOfCopy) {
      pointer.forget();
    }
    return pointer;
  }

  public String string(int address) {
    return instance.string(address);
  }

  /** Passes a struct by value. */
  public Call putStruct(Pointer struct, int size, int alignment) {
    Memory padded = memory().scratchLike((size + 3) & -4);
    padded.putBytes(0, struct.read(0, size), 0, size);
    align(alignment);
    for (int at = 0; at < size; at += 4) {
      put(padded.getInt(at));
    }
    return this;
  }

  /** Passes room for a struct that is returned by value, and gives what will hold a copy of it. */
  public Pointer putResult(int size) {
    Pointer result = Pointer.detached(instance, size);
    putPointer(result);
    return result;
  }

  public Call putString(String text) {
    return put(copy(text));
  }

  private int copy(String text) {
    if (text == null) {
      return 0;
    }
    byte[] bytes = utf8(text);
    int address = reserve(bytes.length + 1L, null);
    memory().putBytes(address, bytes, 0, bytes.length);
    memory().putByte(address + bytes.length, 0);
    return address;
  }

  /** Passes a copy of an array of numbers, or of what remains of a ByteBuffer. */
  public Call putArray(Object array, boolean copiesBack) {
    if (array == null) {
      return put(0);
    }
    boolean isWritable = copiesBack && !(array instanceof ByteBuffer buffer && buffer.isReadOnly());
    int address = isWritable ? copyOf(array) : 0;
    if (address == 0) {
      long size = ArrayCopies.size(array);
      address = reserve(size + 1, isWritable ? array : null);
      ArrayCopies.move(memory(), address, array, true);
      memory().putByte(address + (int) size, 0); // Old C takes its strings as char *.
    }
    return put(address);
  }

  /** For {@code void *}: a pointer, a handle, or a copy of a string, an array or a buffer. */
  public Call putAny(Object value, boolean copiesBack) {
    if (value instanceof Pointer || value instanceof Handle) {
      return putPointer(Handle.pointerOf(value));
    }
    return value instanceof String text ? putString(text) : putArray(value, copiesBack);
  }

  /** Passes the address of a copy of a number, as Fortran takes its arguments. */
  public Call putByReference(long value, int size) {
    int address = reserve(size, null);
    memory().put(address, size, value);
    return put(address);
  }

  public Call putByReference(float value, int size) {
    return putByReference(Float.floatToRawIntBits(value), size);
  }

  public Call putByReference(int value, int size) {
    return putByReference((long) value, size);
  }

  public Call putByReference(double value, int size) {
    return putByReference(Double.doubleToRawLongBits(value), size);
  }

  /**
   * Passes a vector of strings, with a NULL after it. C may point its entries at other strings,
   * which a function frees, unless its address is 0.
   */
  public Call putStrings(String[] texts, int freeAddress) {
    if (texts == null) {
      return put(0);
    }
    int[] before = new int[texts.length];
    Arrays.setAll(before, i -> copy(texts[i]));
    return putVector(
        before,
        (index, address) -> {
          texts[index] = instance.string(address);
          if (address != 0 && freeAddress != 0) {
            copies.add(new Copy(address, 0, freeAddress));
          }
        });
  }

  /** Passes an array of pointers or handles, whose entries C may set. */
  public <T> Call putPointers(T[] values, java.util.function.Function<Pointer, T> wrap) {
    if (values == null) {
      return put(0);
    }
    int[] before = new int[values.length];
    Arrays.setAll(before, i -> Pointer.addressIn(instance, Handle.pointerOf(values[i])));
    return putVector(
        before,
        (index, address) -> values[index] = address == 0 ? null : wrap.apply(pointer(address)));
  }

  private interface Setter {
    void set(int index, int address);
  }

  private static final class Vector {
    int[] before;
    Setter setter;
  }

  private Call putVector(int[] before, Setter setter) {
    Vector vector = new Vector();
    vector.before = before;
    vector.setter = setter;
    int address = reserve(4L * before.length + 4, vector);
    ArrayCopies.move(memory(), address, Arrays.copyOf(before, before.length + 1), true);
    return put(address);
  }

  /** {@code key} is the user's own object, so that passing it again gives the same pointer. */
  public Call putCallback(Object key, Callback body) {
    return put(key == null ? 0 : instance.callbacks.address(key, body));
  }

  /** Passes each by its class. For a variadic function, a float becomes a double, as in C. */
  public Call putAll(Object[] arguments, boolean isVariadic) {
    leadingFloats = isVariadic ? 2 : leadingFloats;
    for (Object argument : arguments == null ? new Object[1] : arguments) {
      putObject(
          argument instanceof Float single && isVariadic
              ? (Object) single.doubleValue()
              : argument);
    }
    return this;
  }

  private Call putObject(Object value) {
    if (value instanceof Long number) {
      return put(number.longValue());
    } else if (value instanceof Double number) {
      return put(number.doubleValue());
    } else if (value instanceof Float number) {
      return put(number.floatValue());
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return put(((Number) value).intValue());
    } else if (value instanceof Character || value instanceof Boolean) {
      return put(value instanceof Character letter ? letter : (Boolean) value ? 1 : 0);
    }
    return value instanceof Callback body ? putCallback(body, body) : putAny(value, true);
  }

  private int reserve(long size, Object target) {
    boolean isSmall = size <= MAX_ON_STACK && sp - size - MAX_ON_STACK > cpu.stackLimit;
    int address = isSmall ? (sp -= ((int) size + 7) & -8) : map(size);
    if (target != null || !isSmall) {
      copies = copies != null ? copies : new ArrayList<>(2);
      copies.add(
          new Copy(address, isSmall ? 0 : (int) AddressSpace.roundUp((int) size + 1), target));
    }
    return address;
  }

  private int map(long size) {
    instance.task.kernel.lock.lock();
    instance.task.inUserMode = false;
    try {
      int address =
          size >= Integer.MAX_VALUE ? 0 : cpu.space.map(AddressSpace.roundUp((int) size + 1), 0);
      if (address == 0) {
        throw new GuestException.Limit(
            "the memory limit leaves no room for an argument of " + size + " bytes");
      }
      return address;
    } finally {
      instance.task.leave();
    }
  }

  private void releaseCopies() {
    List<Copy> done = copies;
    copies = null;
    for (Copy copy : done) {
      if (copy.target() instanceof Integer freeAddress && instance.isUsable()) {
        instance.invoke(freeAddress, copy.address(), 0, 0, 0);
      } else if (copy.mappedSize() != 0) {
        instance.task.inUserMode = false;
        instance.task.kernel.lock.lock();
        try {
          cpu.space.unmap(copy.address(), copy.mappedSize());
        } finally {
          instance.task.leave();
        }
      }
    }
  }

  private void copyBack() {
    for (int i = 0, made = copies.size(); i < made; i++) {
      int address = copies.get(i).address();
      Object target = copies.get(i).target();
      if (target instanceof Pointer pointer) {
        memory().getBytes(address, pointer.memory().bytes(), 0, pointer.size);
        instance.callbacks.pinAllIn(pointer.memory());
      } else if (target instanceof Vector vector) {
        for (int index = 0; index < vector.before.length; index++) {
          if (memory().getInt(address + 4 * index) != vector.before[index]) {
            vector.setter.set(index, memory().getInt(address + 4 * index));
          }
        }
      } else if (target != null) {
        ArrayCopies.move(memory(), address, target, false);
      }
    }
  }

  /** Calls the function at an address, and returns what it leaves in v0. */
  public int invoke(int address) {
    int bottom = (sp - 4 * Math.max(count, 4)) & -8;
    for (int i = 4; i < count; i++) {
      memory().putInt(bottom + 4 * i, more[i - 4]);
    }
    int result = instance.run(address, bottom, a0, a1, a2, a3);
    if (copies != null) {
      copyBack();
    }
    return result;
  }

  public long invokeLong(int address) {
    return memory().pair(invoke(address), cpu.v1);
  }

  public float invokeFloat(int address) {
    return single(invokeDouble(address));
  }

  public double invokeDouble(int address) {
    invoke(address);
    return cpu.f0;
  }

  /** Reads a string that a call returned, and has a function free it. */
  public String takeString(int address, int freeAddress) {
    String text = instance.string(address);
    if (text != null) {
      instance.invoke(freeAddress, address, 0, 0, 0);
    }
    return text;
  }

  /** Returns a pointer that the function frees when it is closed. */
  public Pointer take(int address, int freeAddress) {
    return address == 0 ? null : Pointer.owning(instance, address, Pointer.UNBOUNDED, freeAddress);
  }
}
