import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import demo.Unruly;
import ferry.runtime.GuestException;
import ferry.runtime.Pool;
import ferry.runtime.Sandbox;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainmentTest {
  private static <T extends GuestException> T breaks(
      Class<T> kind, Sandbox sandbox, Consumer<Unruly> misdeed) {
    try (Unruly bystander = Unruly.create();
        Unruly guest = Unruly.create(sandbox)) {
      T thrown = assertThrows(kind, () -> misdeed.accept(guest));
      Thread.interrupted();
      assertThrows(IllegalStateException.class, guest::answer);
      assertEquals(42, bystander.answer());
      return thrown;
    }
  }

  private static List<String> functions(Throwable thrown) {
    return Arrays.stream(thrown.getStackTrace()).map(StackTraceElement::getMethodName).toList();
  }

  @Test
  void wildPointersFault() {
    for (long address : new long[] {0, 0x7ff00000, 0xfffffff0L}) {
      var fault =
          breaks(GuestException.Fault.class, new Sandbox(), guest -> guest.write_wild(address));
      assertEquals(List.of("poke", "write_wild", "write_wild"), functions(fault).subList(0, 3));
      assertTrue(fault.getStackTrace()[0].getFileName().endsWith("unruly.c"));
    }
    breaks(GuestException.Fault.class, new Sandbox(), Unruly::scribble);
    breaks(GuestException.Fault.class, new Sandbox(), guest -> guest.divide(1, 0));
    breaks(GuestException.Fault.class, new Sandbox(), Unruly::give_up);
  }

  @Test
  void exitEndsOnlyTheInstance() {
    var exit = breaks(GuestException.Exit.class, new Sandbox(), guest -> guest.leave(3));
    assertEquals(3, exit.status());
    assertEquals("C", exit.getStackTrace()[0].getClassName());
  }

  @Test
  void endlessRecursionMeetsALimit() {
    for (int stack : new int[] {32 << 10, 32 << 20}) {
      assertTrue(
          functions(
                  breaks(
                      GuestException.Limit.class,
                      new Sandbox().stackLimit(stack),
                      guest -> guest.recurse(0)))
              .contains("recurse"));
    }
  }

  @Test
  void aTimeLimitStopsLoopsAndSleeps() {
    Sandbox sandbox = new Sandbox().timeLimit(Duration.ofMillis(500));
    assertEquals(
        "spin", functions(breaks(GuestException.Limit.class, sandbox, Unruly::spin)).get(0));
    breaks(GuestException.Limit.class, sandbox, Unruly::doze);
  }

  @Test
  void anInterruptStopsLoopsAndSleeps() {
    for (Consumer<Unruly> endless : List.<Consumer<Unruly>>of(Unruly::spin, Unruly::doze)) {
      breaks(
          GuestException.Interrupted.class,
          new Sandbox(),
          guest -> {
            CompletableFuture.delayedExecutor(200, java.util.concurrent.TimeUnit.MILLISECONDS)
                .execute(Thread.currentThread()::interrupt);
            endless.accept(guest);
          });
    }
  }

  @Test
  void mallocFailsAtTheMemoryLimit() {
    try (Unruly guest = Unruly.create(new Sandbox().memoryLimit(16 << 20))) {
      int megabytes = guest.hoard_megabytes();
      assertTrue(megabytes >= 12 && megabytes < 16, megabytes + " MB");
      assertThrows(GuestException.Limit.class, () -> guest.instance().allocate(2 << 20));
    }
  }

  @Test
  void onlyGrantedFilesAreReached(@TempDir Path folder) throws Exception {
    Path secret = Files.writeString(folder.resolve("secret"), "s");
    Path open = Files.createDirectory(folder.resolve("open"));
    Files.writeString(open.resolve("é"), "A");
    Files.createSymbolicLink(open.resolve("link"), secret);
    try (Unruly bare = Unruly.create();
        Unruly reader = Unruly.create(new Sandbox().mountReadOnly("/data", open))) {
      assertEquals(-2, bare.first_byte(secret.toString()));
      assertTrue(bare.create_(folder + "/new") < 0);
      assertEquals('A', reader.first_byte("/data/é"));
      assertEquals(-2, reader.first_byte("/data/../secret"));
      assertEquals(-2, reader.first_byte("/data/link"));
      assertEquals(-30, reader.create_("/data/new"));
    }
    assertFalse(Files.exists(folder.resolve("new")) || Files.exists(open.resolve("new")));
    try (Unruly writer = Unruly.create(new Sandbox().mount("/data", open).directory("/data"))) {
      assertEquals(0, writer.create_("new"));
    }
    assertTrue(Files.exists(open.resolve("new")));
  }

  @Test
  void socketsNeedAGrant() throws Exception {
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Unruly bare = Unruly.create();
        Unruly granted = Unruly.create(new Sandbox().allowNetwork())) {
      assertEquals(-13, bare.dial_loopback(server.getLocalPort()));
      assertEquals(0, granted.dial_loopback(server.getLocalPort()));
      server.accept().close();
    }
  }

  @Test
  void environmentOutputAndTasksNeedGrants() {
    var output = new ByteArrayOutputStream();
    try (Unruly bare = Unruly.create();
        Unruly granted =
            Unruly.create(new Sandbox().environment("A", "é").output(output).taskLimit(4))) {
      assertNull(bare.variable("PATH"));
      assertEquals("é", granted.variable("A"));
      assertEquals(-11, bare.square_in_thread(7));
      assertEquals(49, granted.square_in_thread(7));
      assertEquals(-11, bare.try_fork());
      granted.say("flushed at close");
    }
    assertEquals("flushed at close", output.toString(StandardCharsets.UTF_8));
  }

  @Test
  void anInstanceSeesNothingOfAClosedOne() {
    int address;
    try (Unruly first = Unruly.create()) {
      address = first.instance().allocate(1).address() + 64;
      first.instance().pointer(address).putInt(0, 7);
    }
    try (Unruly second = Unruly.create()) {
      second.instance().allocate(1); // Now the address exists, but nothing has cleared it.
      assertEquals(0, second.instance().pointer(address).getInt(0));
    }
  }

  @Test
  void aThreadThatCallsOftenIsStillContained() {
    for (Consumer<Unruly> misdeed :
        List.<Consumer<Unruly>>of(Unruly::spin, guest -> guest.recurse(0))) {
      breaks(
          GuestException.Limit.class,
          new Sandbox().timeLimit(Duration.ofMillis(500)),
          guest -> {
            for (int i = 0; i < 50_000; i++) {
              assertEquals(42, guest.answer());
            }
            misdeed.accept(guest);
          });
    }
  }

  @Test
  void aLongjmpPassesThroughACallback() {
    try (Unruly guest = Unruly.create()) {
      assertEquals(1, guest.guard(guest::jump_out));
      assertEquals(0, guest.guard(() -> {}));
    }
  }

  @Test
  void aSecondThreadIsRefused() {
    try (Unruly guest = Unruly.create()) {
      guest.guard(
          () ->
              CompletableFuture.runAsync(
                      () -> assertThrows(IllegalStateException.class, guest::answer))
                  .join());
      assertEquals(42, CompletableFuture.supplyAsync(guest::answer).join());
    }
  }

  /** On virtual threads, where the JVM has them. */
  private static ExecutorService threads() throws ReflectiveOperationException {
    return Runtime.version().feature() < 21
        ? Executors.newFixedThreadPool(8)
        : (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  @Test
  void aPoolReplacesBrokenInstances() throws Exception {
    ExecutorService threads = threads();
    try (var pool =
        new Pool<>(3, () -> Unruly.create(new Sandbox().timeLimit(Duration.ofSeconds(2))))) {
      Callable<Integer> work =
          () -> {
            assertThrows(GuestException.Fault.class, () -> pool.with(guest -> guest.write_wild(0)));
            return pool.with(guest -> guest.guard(Thread::yield) + guest.answer());
          };
      for (Future<Integer> result : threads.invokeAll(Collections.nCopies(100, work))) {
        assertEquals(42, result.get());
      }
      threads
          .submit(
              () ->
                  assertThrows(
                      GuestException.Limit.class,
                      () -> pool.with(guest -> guest.guard(guest::spin))))
          .get();
    } finally {
      threads.shutdown();
    }
  }
}
