package ferry.runtime;

/** Java code that C can call through a function pointer. Generated interfaces adapt to this. */
@FunctionalInterface
public interface Callback {
  /** Takes the arguments in order, and gives any result. */
  void run(Upcall call);
}
