package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Mappings and growth. */
final class AddressSpaceTest {
  private static final int PAGE = AddressSpace.PAGE;

  private record Mapping(int address, int size, int fill) {}

  @Test
  void mappingsStartAsZerosAndKeepTheirBytes() throws Errno {
    AddressSpace space = TestProgram.idleGuest().space;
    List<Mapping> live = new ArrayList<>();
    Random random = new Random(1);
    for (int step = 0; step < 3000; step++) {
      int size = PAGE * (1 + random.nextInt(40));
      int kept = 0;
      int address;
      if (live.size() < 10 + random.nextInt(40)) {
        address = space.map(size);
      } else {
        Mapping old = live.remove(random.nextInt(live.size()));
        expectFill(space.memory, old.address, old.size, old.fill);
        if (random.nextBoolean()) {
          space.unmap(old.address, old.size);
          continue;
        }
        address = MemoryCalls.mremap(space, old.address, old.size, size, 1);
        kept = Math.min(size, old.size);
        expectFill(space.memory, address, kept, old.fill);
      }
      expectFill(space.memory, address + kept, size - kept, 0);
      live.add(new Mapping(address, size, 1 + step % 255));
      space.memory.fill(address, size, 1 + step % 255);
    }
    assertTrue(space.memory.end() - TestProgram.BASE < 20 << 20, "freed pages are reused");
  }

  private static void expectFill(Memory memory, int address, int size, int fill) {
    for (int at = 0; at < size; at += PAGE) {
      assertEquals(fill, memory.getByte(address + at));
      assertEquals(fill, memory.getByte(address + at + PAGE - 1));
    }
  }

  @Test
  void growthReachesTheCpuAndStopsAtTheLimit() {
    Guest guest = TestProgram.idleGuest();
    int address = guest.space.map(30 << 20);
    guest.memory.putByte(address + (29 << 20), 7);
    assertEquals(7, guest.tasks.get(0).cpu.memory[address + (29 << 20) - TestProgram.BASE]);
    assertEquals(0, guest.space.map(40 << 20));
    assertEquals(0, guest.space.map(1L << 32));
  }

  @Test
  void theBreakStopsAtAMappingAndGivesBackZeros() {
    AddressSpace space = TestProgram.idleGuest().space;
    int start = space.brk(0);
    assertEquals(start + 100, space.brk(start + 100));
    space.memory.putByte(start, 1);
    assertEquals(start + 100, space.brk(space.map(PAGE) + 1));
    space.brk(start);
    space.brk(start + 100);
    assertEquals(0, space.memory.getByte(start));
  }

  @Test
  void byteOrderFollowsTheProgram() {
    for (boolean bigEndian : new boolean[] {false, true}) {
      Memory memory = new Memory(PAGE, new byte[PAGE], PAGE, bigEndian);
      memory.putLong(PAGE, 0x8102030405060788L);
      assertEquals(bigEndian ? 0x8102 : 0x0788, memory.getShort(PAGE));
      assertEquals(0x8102030405060788L, memory.pair(memory.getInt(PAGE), memory.getInt(PAGE + 4)));
    }
  }
}
