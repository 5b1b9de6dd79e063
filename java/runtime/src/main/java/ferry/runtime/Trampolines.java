package ferry.runtime;

/**
 * The only code made at run time that a guest can run: the four instructions that GCC writes on the
 * stack when a nested function's address is taken. They load the two words after them, the static
 * chain and the function, and jump.
 */
final class Trampolines {
  static final int STATIC_CHAIN = 16;
  static final int TARGET = 20;

  private static final int SIZE = 24;
  private static final int LW_AT_FROM_T9 = 0x8f210000 | TARGET;
  private static final int LUI_AT = 0x3c01;
  private static final int LW_T9_FROM_AT = 0x8c39;

  private Trampolines() {}

  /** Position-independent code finds the words from t9, and other code by their address. */
  static boolean isAt(Memory memory, int address) {
    if (address < memory.addressOfIndex(0) || address > memory.end() - SIZE) {
      return false;
    }
    int first = memory.getInt(address);
    return first == LW_AT_FROM_T9
        || (first >>> 16 == LUI_AT && memory.getInt(address + 4) >>> 16 == LW_T9_FROM_AT);
  }
}
