package ferry.runtime;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The Java code that an instance can call, each at an address outside its memory. C may keep a
 * function pointer for as long as it likes, so one is dropped only once no word of memory holds it.
 */
final class Callbacks implements IntFunction<Function> {
  /** The stubs that the linker gives undefined functions jump to the first ones. */
  private static final int FIRST = 0xf3a00000;

  private static final int MIN_BEFORE_COLLECTING = 4096;

  /** Carries a callback's exception through the C frames, apart from any fault of theirs. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(Throwable cause) {
      super(null, cause, false, false);
    }
  }

  /** One object may stand for several interfaces, and each has a class of adapter. */
  private record Key(Object object, Class<?> adapter) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key that && that.object == object && that.adapter == adapter;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }

  private final class Entry extends Function {
    final Key key;
    final Callback body;

    Entry(Key key, Callback body) {
      this.key = key;
      this.body = body;
    }

    @Override
    public int call(Cpu cpu, int sp, int a0, int a1, int a2, int a3) {
      if (cpu != instance.cpu) {
        throw new Termination(Signal.ABRT, "a thread that C made can't call Java", null);
      }
      return run(body, new Upcall(instance, sp, a0, a1, a2, a3), sp);
    }
  }

  boolean isCollectionDue;

  private final Instance instance;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Key, Integer> indexes = new HashMap<>();
  private final BitSet used = new BitSet(0);

  /** The imports, and any that a struct outside the instance's memory has held. */
  private final BitSet pinned = new BitSet(0);

  private int collectAt = MIN_BEFORE_COLLECTING;

  Callbacks(Instance instance) {
    this.instance = instance;
  }

  void addImports(Callback[] bodies) {
    for (Callback body : bodies) {
      address(new Object(), body);
    }
    pinned.set(0, bodies.length);
  }

  /** The same object always gives the same address. */
  int address(Object object, Callback body) {
    Key key = new Key(object, body.getClass());
    Integer index = indexes.get(key);
    if (index == null) {
      index = used.nextClearBit(0);
      if (index == entries.size()) {
        entries.add(null);
      }
      entries.set(index, new Entry(key, body));
      indexes.put(key, index);
      used.set(index);
      isCollectionDue = indexes.size() >= collectAt;
    }
    return FIRST + 4 * index;
  }

  /** Returns null if the address is no callback's. */
  @Override
  public Function apply(int address) {
    int index = Program.slot(address, FIRST);
    return index >= 0 && index < entries.size() ? entries.get(index) : null;
  }

  private int run(Callback body, Upcall call, int sp) {
    int outerSp = instance.sp;
    instance.sp = sp;
    if (instance.cpu.shares) {
      instance.task.inUserMode = false;
    }
    try {
      body.run(call);
      instance.refuseIfBroken();
    } catch (Jump jump) {
      throw jump; // A longjmp from a nested call, to a frame further out.
    } catch (RuntimeException | Error e) {
      throw new Failure(e);
    } finally {
      instance.sp = outerSp;
    }
    if (instance.cpu.shares || !instance.isUsable()) {
      instance.task.enter();
      instance.task.leave();
    }
    return call.result;
  }

  /** Called between calls, when no C frame or register can hold one. */
  void collect() {
    isCollectionDue = false;
    if (instance.cpu.shares || instance.cpu.contexts != null) {
      return;
    }
    byte[] memory = instance.cpu.memory;
    BitSet held = (BitSet) pinned.clone();
    mark(memory, held);
    for (int index = used.nextSetBit(0); index >= 0; index = used.nextSetBit(index + 1)) {
      if (!held.get(index)) {
        indexes.remove(entries.set(index, null).key);
        used.clear(index);
      }
    }
    collectAt = 2 * indexes.size() + Math.max(MIN_BEFORE_COLLECTING, memory.length >> 10);
  }

  void pinAllIn(Memory struct) {
    mark(struct.bytes(), pinned);
  }

  private void mark(byte[] memory, BitSet held) {
    boolean isBig = instance.cpu.space.program.isBigEndian();
    for (int at = 0; at + 4 <= memory.length; at++) {
      int word = LittleEndian.getInt(memory, at);
      int index = Program.slot(isBig ? Integer.reverseBytes(word) : word, FIRST);
      if (index >= 0 && index < entries.size()) {
        held.set(index);
      }
    }
  }
}
