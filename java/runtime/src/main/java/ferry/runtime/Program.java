package ferry.runtime;

import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;

/** A translated executable: its layout, data and code. All guests that run it share one. */
public abstract class Program {
  private static final int BIG_ENDIAN = 1;
  private static final int HAS_COMPANIONS = 2;
  private static final int IS_LIBRARY = 4;
  private static final int MAX_SPARE_HEAP = 1 << 20;

  final int base;
  final int imageEnd;
  final int entry;
  final int textStart;
  final int phdr;
  final int phnum;
  final int flags;

  /** A slot per instruction, filled on first use. Functions have no state, so races are benign. */
  final Function[] functions;

  private volatile Map<String, Integer> symbols;

  /** A closed instance's memory. Clearing it is several times quicker than getting more. */
  private byte[] spare;

  protected Program(
      int base,
      int imageEnd,
      int entry,
      int textStart,
      int textEnd,
      int phdr,
      int phnum,
      int flags) {
    this.base = base;
    this.imageEnd = imageEnd;
    this.entry = entry;
    this.textStart = textStart;
    this.phdr = phdr;
    this.phnum = phnum;
    this.flags = flags;
    this.functions = new Function[(textEnd - textStart + 3) >>> 2];
  }

  final boolean isBigEndian() {
    return (flags & BIG_ENDIAN) != 0;
  }

  /** Writes the executable's initialised data into a new guest's memory. */
  protected abstract void load(Memory m);

  /** Returns a new {@link Function} for a code address, or null if it has no translated code. */
  protected abstract Object link(int address);

  /** Opens a file that the translator left for a program's class; null if there is none. */
  static InputStream resource(Class<?> main, String extension) {
    return main.getResourceAsStream("/META-INF/ferry/" + main.getName() + "." + extension);
  }

  final synchronized void keep(byte[] memory) {
    if (memory.length <= imageEnd - base + MAX_SPARE_HEAP) {
      spare = memory;
    }
  }

  private synchronized byte[] takeSpare() {
    byte[] taken = spare;
    spare = null;
    return taken;
  }

  final byte[] zeros(int size, int maxSize) {
    byte[] memory = takeSpare();
    if (memory == null || memory.length < size || memory.length > maxSize) {
      return new byte[size];
    }
    Arrays.fill(memory, (byte) 0);
    return memory;
  }

  final boolean isLibrary() {
    return (flags & IS_LIBRARY) != 0;
  }

  /** A library's exports, by name. */
  final Map<String, Integer> symbols() {
    if (symbols == null) {
      symbols = Companions.readSymbols(this);
    }
    return symbols;
  }

  final boolean hasCompanions() {
    return (flags & HAS_COMPANIONS) != 0;
  }

  /** Returns the function at an address, or null if there is none. */
  final Function function(int address) {
    int slot = slot(address, textStart);
    if (slot < 0 || slot >= functions.length) {
      return null;
    }
    Function function = functions[slot];
    if (function == null) {
      function = (Function) link(address);
      functions[slot] = function;
    }
    return function;
  }

  /** The rotation puts an unaligned address far outside the table. */
  static int slot(int address, int textStart) {
    return Integer.rotateRight(address - textStart, 2);
  }
}
