package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class TurnstileTest {
  private final Turnstile turnstile = new Turnstile();
  private long count;
  private volatile boolean isDone;

  private int tryToCount() {
    try {
      assertTrue(turnstile.passIn());
    } catch (IllegalStateException refused) {
      return 0;
    }
    count++;
    turnstile.passOut();
    return 1;
  }

  @Test
  void aLeaseKeepsOthersOutOnlyDuringACall() {
    for (int i = 0; i < Turnstile.CALLS_FOR_A_LEASE; i++) {
      assertEquals(1, tryToCount());
    }
    assertTrue(turnstile.passIn());
    CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, turnstile::passIn))
        .join();
    assertFalse(turnstile.passIn());
    assertEquals(Thread.currentThread(), turnstile.user());
    turnstile.passOut();
    assertEquals(1, CompletableFuture.supplyAsync(this::tryToCount).join());
    assertEquals(1, tryToCount());
  }

  @Test
  void noCountIsLostWhileLeasesAreRevoked() {
    CompletableFuture<Long> steady =
        CompletableFuture.supplyAsync(
            () -> {
              long made = 0;
              while (!isDone) {
                made += tryToCount();
              }
              return made;
            });
    long made = 0;
    for (int i = 0; i < 1000; i++) {
      LockSupport.parkNanos(300_000);
      made += tryToCount() + tryToCount();
    }
    isDone = true;
    assertEquals(made + steady.join(), count);
  }
}
