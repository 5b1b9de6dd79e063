package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Starting, ending and containing guests. */
final class GuestTest {
  private static final int EXIT = 4246;
  private static final int WRITE = 4004;
  private static final int OPEN = 4005;
  private static final int SOCKET = 4183;

  @Test
  void startsWithLinuxsStack() {
    List<String> seen = new ArrayList<>();
    Guest guest =
        TestProgram.guest(
            (cpu, sp) -> {
              Memory memory = cpu.space.memory;
              for (int at = sp + 4; at <= sp + 20; at += 4) {
                seen.add(memory.getInt(at) == 0 ? "-" : memory.getString(memory.getInt(at), 99));
              }
              return cpu.syscall(EXIT, memory.getInt(sp) + sp % 16, 0, 0, 0, sp);
            });
    assertEquals(2, TestProgram.run(guest, new String[] {"a", ""}, new String[] {"X=1"}).status);
    assertEquals(List.of("a", "", "-", "X=1", "-"), seen);
  }

  @Test
  void writesToTheStreamItIsGiven() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Guest guest = TestProgram.idleGuest();
    guest.descriptors.put(1, new StreamFile(null, out), false);
    assertEquals(6, TestProgram.syscall(guest, WRITE, 1, TestProgram.GREETING, 6));
    assertEquals(-Errno.EFAULT, TestProgram.syscall(guest, WRITE, 1, 0, 6));
    assertEquals("hello\377", out.toString(StandardCharsets.ISO_8859_1));
  }

  @Test
  void hasNoFilesUnlessGranted() {
    Guest guest = TestProgram.idleGuest();
    assertEquals(-Errno.EBADF, TestProgram.syscall(guest, WRITE, 1, TestProgram.GREETING, 1));
    guest.memory.putString(TestProgram.SCRATCH, "/etc/passwd");
    assertEquals(-Errno.ENOENT, TestProgram.syscall(guest, OPEN, TestProgram.SCRATCH, 0));
    assertEquals(
        -Errno.EROFS, TestProgram.syscall(guest, OPEN, TestProgram.GREETING, OpenFile.O_CREAT));
    assertEquals(
        -Errno.EACCES, TestProgram.syscall(guest, SOCKET, Socket.AF_INET, Socket.SOCK_STREAM));
  }

  @Test
  void anIdleGuestTakesUnderOneMegabyte() {
    Program program = new TestProgram((cpu, sp) -> 0);
    List<Guest> guests = new ArrayList<>();
    long before = heapInUse();
    for (int i = 0; i < 200; i++) {
      guests.add(TestProgram.guest(program));
      guests.get(i).memory.putInt(TestProgram.SCRATCH, i);
    }
    long each = (heapInUse() - before) / guests.size();
    assertTrue(each < 1 << 20, each + " bytes each");
    for (int i = 0; i < guests.size(); i++) {
      assertEquals(i, guests.get(i).memory.getInt(TestProgram.SCRATCH));
    }
  }

  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void javaExceptionsBecomeSignals() {
    expect(139, "null pointer (address 0x00000008)", (cpu, sp) -> cpu.memory[8 - TestProgram.BASE]);
    expect(139, "null pointer (address 0x00000004)", (cpu, sp) -> cpu.space.memory.getInt(4));
    expect(139, "outside guest memory (address 0x50400000)", (cpu, sp) -> cpu.memory[0x50000000]);
    expect(136, "division by zero", (cpu, sp) -> sp / cpu.tls);
    expect(139, "stack overflow", (cpu, sp) -> recurse(sp));
  }

  private static int recurse(int n) {
    return n == 0 ? 0 : recurse(n + 1) + 1;
  }

  @Test
  void onlyAlignedAddressesWithCodeCanBeCalled() {
    for (int address :
        new int[] {TestProgram.ENTRY + 2, TestProgram.ENTRY + 4, TestProgram.GREETING, -1 << 20}) {
      expect(
          139,
          address < TestProgram.GREETING && address > 0 ? "--entry" : "jump into data",
          (cpu, sp) -> cpu.function(address).call(cpu, sp, 0, 0, 0, 0));
    }
    expect(132, "must not return", (cpu, sp) -> 0);
  }

  private static void expect(int status, String message, TestProgram.Body body) {
    Termination end = TestProgram.run(body);
    assertEquals(status, end.status);
    assertTrue(end.getMessage().contains(message), end.getMessage());
  }

  @Test
  void noArgumentsMakeASyscallThrow() {
    // These end the guest or wait.
    Set<Integer> left =
        Set.of(
            4001, 4246, 4029, 4199, 4142, 4188, 4301, 4302, 4413, 4414, 4166, 4265, 4407, 4197,
            4421, 4238, 4422, 4042, 4328, 4037, 4236, 4266, 4198, 4332, 4168, 4334);
    int[] values = {
      0,
      1,
      2,
      16,
      4096,
      -1,
      -100,
      -4096,
      Integer.MIN_VALUE,
      Integer.MAX_VALUE,
      0x7ffff000,
      TestProgram.SCRATCH,
      TestProgram.GREETING,
      0x470000
    };
    Random random = new Random(1);
    for (int number = 4000; number < 4460; number++) {
      Guest guest = TestProgram.idleGuest();
      guest.tasks.get(0).signals().setBlocked(BitSet.valueOf(new long[] {-1, -1}));
      guest.descriptors.put(
          1, new StreamFile(InputStream.nullInputStream(), OutputStream.nullOutputStream()), false);
      for (int i = 0; i < 300 && !left.contains(number); i++) {
        int[] arguments = random.ints(6, 0, values.length).map(at -> values[at]).toArray();
        int result = TestProgram.syscall(guest, number, arguments);
        assertTrue(result > -4096, number + Arrays.toString(arguments));
      }
    }
  }
}
