package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Record locks between guests of one JVM. */
final class FileLocksTest {
  @TempDir Path folder;

  private ChannelFile open(Guest guest, int fd) throws IOException {
    guest.kernel.mounts().add("/", folder, false);
    Place place = PathCalls.find(guest, PathCalls.AT_FDCWD, "file", true);
    ChannelFile file = new ChannelFile(guest.kernel, place, OpenFile.O_RDWR | OpenFile.O_CREAT);
    guest.descriptors.put(fd, file, false);
    return file;
  }

  private static FileLocks.Lock lock(Guest owner, int start, int end, FileLocks.Mode mode) {
    return new FileLocks.Lock(owner, start, end, mode);
  }

  /** Whether the JVM holds a byte against other processes. */
  private static boolean isHeld(ChannelFile file, int at) throws IOException {
    try {
      file.channel().tryLock(at, 1, true).release();
      return false;
    } catch (OverlappingFileLockException e) {
      return true;
    }
  }

  @Test
  void anInterruptReleasesNoLock() throws IOException {
    Guest guest = TestProgram.idleGuest();
    ChannelFile file = open(guest, 3);
    assertTrue(FileLocks.set(file, lock(guest, 0, 10, FileLocks.Mode.EXCLUSIVE)));
    Thread.currentThread().interrupt();
    assertEquals(6, TestProgram.syscall(guest, 4004, 3, TestProgram.GREETING, 6));
    assertEquals(6, TestProgram.syscall(guest, 4200, 3, TestProgram.SCRATCH, 9));
    assertEquals(0, TestProgram.syscall(guest, 4118, 3));
    assertEquals(6, file.channel().map(FileChannel.MapMode.READ_WRITE, 0, 6).capacity());
    assertTrue(Thread.interrupted());
    assertTrue(isHeld(file, 5));
    guest.descriptors.close(3);
  }

  @Test
  void guestsShareAndExcludeLikeProcesses() throws IOException {
    Guest a = TestProgram.idleGuest();
    Guest b = TestProgram.idleGuest();
    ChannelFile ofA = open(a, 3);
    ChannelFile ofB = open(b, 3);
    assertTrue(FileLocks.set(ofA, lock(a, 0, 10, FileLocks.Mode.SHARED)));
    assertTrue(FileLocks.set(ofB, lock(b, 5, 15, FileLocks.Mode.SHARED)));
    FileLocks.Lock upgrade = lock(b, 5, 15, FileLocks.Mode.EXCLUSIVE);
    assertFalse(FileLocks.set(ofB, upgrade));
    assertEquals(lock(a, 0, 10, FileLocks.Mode.SHARED), FileLocks.test(ofB, upgrade));

    // A's close drops its own locks, and must not drop B's.
    a.descriptors.close(3);
    assertTrue(ofA.channel().isOpen());
    assertFalse(isHeld(ofB, 4));
    assertTrue(isHeld(ofB, 5));
    assertTrue(FileLocks.set(ofB, upgrade));

    b.descriptors.close(3);
    assertFalse(ofA.channel().isOpen() || ofB.channel().isOpen());
  }
}
