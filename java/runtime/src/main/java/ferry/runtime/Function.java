package ferry.runtime;

/** The translated code at one guest address, as the target of an indirect call. */
public abstract class Function {
  /** Runs the code with the given stack pointer and argument registers, and returns v0. */
  public abstract int call(Cpu cpu, int sp, int a0, int a1, int a2, int a3);
}
