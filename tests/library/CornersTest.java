import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import demo.Corners;
import ferry.runtime.GuestException;
import ferry.runtime.Sandbox;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CornersTest {
  private final Corners c =
      Corners.create(new Sandbox().timeLimit(ChronoUnit.FOREVER.getDuration()));

  @Test
  void constants() {
    assertEquals(
        List.of("2.1", 25, 199, 10, Integer.MIN_VALUE, 1 << 27),
        List.of(
            Corners.VERSION,
            Corners.JOINED,
            Corners.SMALL,
            Corners.WHOLE,
            Corners.HIGH,
            Corners.SHIFTED));
  }

  @Test
  void closingRunsExitHandlers() {
    var output = new ByteArrayOutputStream();
    try (var other = Corners.create(new Sandbox().output(output))) {
      other.register_farewell();
    }
    assertEquals("bye", output.toString(StandardCharsets.UTF_8));
  }

  @Test
  void oneObjectServesTwoInterfaces() {
    List<Object> seen = new ArrayList<>();
    class Both implements Corners.OnNumber, Corners.OnText {
      @Override
      public void call(int number) {
        seen.add(number);
      }

      @Override
      public void call(String text) {
        seen.add(text);
      }
    }
    Both both = new Both();
    c.parse(both, both);
    assertEquals(List.of(1, "a"), seen);
  }

  @Test
  void structsThatWereReturnedByValue() {
    var v = c.vec_make(1, 2);
    c.vec_add(v, v, c.vec_make(10, 20));
    var same = c.vec_twice(v);
    c.vec_make(100, 100);
    assertEquals(List.of(22, 22), List.of(v.x(), same.x()));
    var config = c.config_default();
    int hundred = 100 + c.frees();
    config.step(x -> hundred);
    for (int i = 0; i < 5000; i++) {
      int own = i;
      c.apply(x -> own);
    }
    assertEquals(100, c.config_run(config));
    assertThrows(IllegalArgumentException.class, () -> config.small(9));
  }

  @Test
  void copies() {
    assertThrows(IllegalStateException.class, () -> c.find(new byte[] {1, 2, 3, 4}, 3).getByte(0));
    assertEquals(16, c.old_length("x".repeat(16).getBytes(StandardCharsets.UTF_8)));
    assertEquals(3, c.old_length(new byte[] {1, 2, 3}));
    byte[] bytes = {1, 2};
    assertThrows(
        IllegalArgumentException.class,
        () -> c.swap_first(ByteBuffer.wrap(bytes), ByteBuffer.wrap(bytes, 1, 1)));
    c.swap_first(ByteBuffer.wrap(bytes, 0, 1), ByteBuffer.wrap(bytes, 1, 1));
    assertEquals(2, bytes[0]);
  }

  @Test
  void packedStructsByValue() {
    var packed = Corners.Packed.allocate(c);
    packed.d(2);
    packed.e(3);
    assertEquals(6, c.sum_packed(1, packed));
    assertEquals(6, c.sum_aligned(1, Corners.Aligned.at(packed.pointer())));
  }

  @Test
  void eachIsFreedOnce() {
    try (var thing = c.thing_new(null)) {
      c.thing_free(thing);
    }
    String[] message = {null};
    assertEquals(1L << 40, c.complain(message));
    assertEquals(List.of("no", 2), List.of(message[0], c.frees()));
  }

  @Test
  void timeThatRunsOutInACallbackEndsThatCall() {
    try (var other = Corners.create(new Sandbox().timeLimit(Duration.ofMillis(500)))) {
      assertThrows(
          GuestException.Limit.class,
          () ->
              other.apply(
                  x -> {
                    while (other.instance().isUsable()) {
                      Thread.yield();
                    }
                    return 0;
                  }));
      assertFalse(other.instance().isUsable());
    }
  }
}
