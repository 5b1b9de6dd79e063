package ferry.runtime;

/** One call from C to Java: its arguments, laid out by the o32 convention, and its result. */
public final class Upcall {
  final Instance instance;
  int result;

  private final Cpu cpu;
  private final int sp;
  private final int[] registers;
  private int words;

  /** How many of the arguments so far are floating point, while all of them are. */
  private int leadingFloats;

  Upcall(Instance instance, int sp, int... registers) {
    this.instance = instance;
    this.cpu = instance.cpu;
    this.sp = sp;
    this.registers = registers;
  }

  public Instance instance() {
    return instance;
  }

  public int nextInt() {
    leadingFloats = 2;
    int word = words++;
    return word < registers.length ? registers[word] : cpu.space.memory.getInt(sp + 4 * word);
  }

  public long nextLong() {
    words += words % 2;
    return cpu.space.memory.pair(nextInt(), nextInt());
  }

  public float nextFloat() {
    if (leadingFloats >= 2) {
      return Float.intBitsToFloat(nextInt());
    }
    words++;
    return Call.single(leadingFloats++ == 0 ? cpu.f12 : cpu.f14);
  }

  public double nextDouble() {
    if (leadingFloats >= 2) {
      return Double.longBitsToDouble(nextLong());
    }
    words += words % 2 + 2;
    return leadingFloats++ == 0 ? cpu.f12 : cpu.f14;
  }

  public void give(int value) {
    result = value;
  }

  public void give(long value) {
    boolean isBig = cpu.space.program.isBigEndian();
    result = (int) (isBig ? value >> 32 : value);
    cpu.v1 = (int) (isBig ? value : value >> 32);
  }

  public void give(float value) {
    cpu.f0 = Call.register(value);
  }

  public void give(double value) {
    cpu.f0 = value;
  }
}
