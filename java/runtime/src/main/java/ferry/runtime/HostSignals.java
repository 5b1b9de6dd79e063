package ferry.runtime;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Optional;

/**
 * Signals between a command and the host. Until a guest cares about one, the JVM's own default is
 * the same as the guest's. Only {@code sun.misc.Signal} can catch them, and it is optional.
 */
final class HostSignals implements Runnable, InvocationHandler {
  /** By MIPS number. The JVM needs QUIT and USR2 for itself. */
  private static final String[] NAMES = new String[Signal.WINCH + 1];

  private static final BitSet FORWARDED = new BitSet();

  static {
    NAMES[Signal.HUP] = "HUP";
    NAMES[Signal.INT] = "INT";
    NAMES[Signal.ALRM] = "ALRM";
    NAMES[Signal.TERM] = "TERM";
    NAMES[Signal.USR1] = "USR1";
    NAMES[Signal.WINCH] = "WINCH";
  }

  private final Kernel kernel;
  private final int signal;

  private HostSignals(Kernel kernel, int signal) {
    this.kernel = kernel;
    this.signal = signal;
  }

  /** Setting that up takes longer than a short program does, so another thread does it. */
  static void forward(Kernel kernel, int signal) {
    if (signal < NAMES.length && NAMES[signal] != null && !FORWARDED.get(signal)) {
      FORWARDED.set(signal);
      Thread thread = new Thread(new HostSignals(kernel, signal), "ferry signals");
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void run() {
    try {
      Class<?> signalClass = Class.forName("sun.misc.Signal");
      Class<?> handlerClass = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handlerClass}, this);
      Object named = signalClass.getConstructor(String.class).newInstance(NAMES[signal]);
      signalClass.getMethod("handle", signalClass, handlerClass).invoke(null, named, handler);
    } catch (ReflectiveOperationException e) {
      // This JVM or host has no such signal to give.
    }
  }

  /** A terminal's signals go to its foreground group, and any other to the first process. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) {
    boolean isTerminals = signal == Signal.INT || signal == Signal.WINCH;
    kernel.lock.lock();
    try {
      for (Guest guest : new ArrayList<>(kernel.processes.values())) {
        if (kernel.first.ending != null
            || (isTerminals ? guest.group == kernel.foreground : guest == kernel.first)) {
          guest.signals().post(new SignalInfo(signal, SignalInfo.SI_KERNEL, 0, 0, 0), null);
        }
      }
    } finally {
      kernel.lock.unlock();
    }
    return null;
  }

  /** Java can only look for another process, ask it to end, or kill it. */
  static int send(Kernel kernel, int pid, int signal) throws Errno {
    Optional<ProcessHandle> process =
        pid < Kernel.HOST_PID_LIMIT ? ProcessHandle.of(pid) : Optional.empty();
    Errno.require(process.isPresent(), Errno.ESRCH);
    boolean isOurs = process.get().info().user().equals(ProcessHandle.current().info().user());
    Errno.require(isOurs || Identity.of(kernel).users[1] == 0, Errno.EPERM);
    boolean sent =
        signal == 0
            || (signal == Signal.TERM && process.get().destroy())
            || (signal == Signal.KILL && process.get().destroyForcibly());
    return sent ? 0 : -Errno.EPERM;
  }
}
