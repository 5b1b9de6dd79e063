package ferry.runtime;

/** The routines that compilers call for 64-bit arithmetic, under their names in libgcc. */
public final class Longs {
  private Longs() {}

  public static long divdi3(Cpu cpu, long x, long y) {
    return x / divisor(cpu, y);
  }

  public static long moddi3(Cpu cpu, long x, long y) {
    return x % divisor(cpu, y);
  }

  public static long udivdi3(Cpu cpu, long x, long y) {
    return Long.divideUnsigned(x, divisor(cpu, y));
  }

  public static long umoddi3(Cpu cpu, long x, long y) {
    return Long.remainderUnsigned(x, divisor(cpu, y));
  }

  public static long ashldi3(long x, int count) {
    return x << count;
  }

  public static long lshrdi3(long x, int count) {
    return x >>> count;
  }

  public static long ashrdi3(long x, int count) {
    return x >> count;
  }

  private static long divisor(Cpu cpu, long y) {
    if (y == 0) {
      cpu.trap(Faults.TRAP, Faults.TRAP_DIVISION);
    }
    return y;
  }
}
