package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.util.Arrays;

/** A program whose entry point is Java code, with the means to make syscalls from a test. */
final class TestProgram extends Program {
  static final int BASE = 0x400000;
  static final int ENTRY = BASE + 0x100;
  static final int GREETING = BASE + 0x2000;
  static final int SCRATCH = BASE + 0x3000;
  static final int STACK_SIZE = 64 << 10;

  interface Body {
    int run(Cpu cpu, int sp);
  }

  private final Body body;

  TestProgram(Body body) {
    super(BASE, BASE + (256 << 10), ENTRY, BASE, BASE + 0x1000, BASE + 52, 1, 0);
    this.body = body;
  }

  static Guest guest(Body body) {
    return guest(new TestProgram(body));
  }

  /** The first process of a system that has been granted nothing. */
  static Guest guest(Program program) {
    Guest guest = new Kernel(STACK_SIZE, 64 << 20).boot(program, 1, "/program");
    new Task(guest, guest.pid).thread = Thread.currentThread();
    return guest;
  }

  static Guest idleGuest() {
    return guest((cpu, sp) -> 0);
  }

  static Termination run(Body body) {
    return run(guest(body), new String[] {"test"}, new String[0]);
  }

  static Termination run(Guest guest, String[] arguments, String[] environment) {
    Task task = guest.tasks.get(0);
    task.start = assertDoesNotThrow(() -> InitialStack.build(guest.space, arguments, environment));
    task.run();
    return guest.ending;
  }

  static int syscall(Guest guest, int number, int... arguments) {
    int[] a = Arrays.copyOf(arguments, 6);
    int sp = guest.space.stackLimit + 1024;
    guest.memory.putInt(sp + 16, a[4]);
    guest.memory.putInt(sp + 20, a[5]);
    return guest.tasks.get(0).cpu.syscall(number, a[0], a[1], a[2], a[3], sp);
  }

  @Override
  protected void load(Memory m) {
    m.putLatin1(GREETING, "hello\377");
  }

  @Override
  protected Object link(int address) {
    if (address != ENTRY) {
      return null;
    }
    return new Function() {
      @Override
      public int call(Cpu cpu, int sp, int a0, int a1, int a2, int a3) {
        return body.run(cpu, sp);
      }
    };
  }
}
