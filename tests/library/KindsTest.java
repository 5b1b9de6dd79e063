import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import demo.Kinds;
import ferry.runtime.GuestException;
import ferry.runtime.Instance;
import ferry.runtime.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KindsTest {
  private final Kinds kinds = create();

  private static Kinds create() {
    return Kinds.create((name, x) -> name.length() + x / 2.0);
  }

  @AfterEach
  void close() {
    kinds.close();
  }

  @Test
  void numbers() {
    assertEquals(5, kinds.add(2, 3));
    assertEquals(-7, kinds.negate8((byte) 7));
    assertEquals(201, kinds.next8(200));
    assertEquals(0, kinds.next16(65535));
    assertEquals(4_000_000_001L, kinds.next32(4_000_000_000L));
    assertThrows(IllegalArgumentException.class, () -> kinds.next8(256));
    assertTrue(kinds.is_odd((1L << 40) + 1));
    assertEquals(
        (1L << 40) - (1L << 35) + 3, kinds.mix(1, 1L << 40, 2.5f, 4.5, (short) -4, -1L << 35));
    assertEquals(3.75f, kinds.scale(1.5f, 2.5f));
    assertEquals(8.25, kinds.blend(1, 2.5f, 3, 0.25));
    assertEquals(2, kinds.class_(5, 3));
  }

  @Test
  void constantsAndVariables() {
    assertEquals(
        List.of(0, -3, 1L << 31, 5_000_000_000L, 0.25, "kïnds \"1\"\n"),
        List.of(
            Kinds.KINDS_OK,
            Kinds.KINDS_ERROR,
            Kinds.KINDS_MASK,
            Kinds.KINDS_WIDE,
            Kinds.KINDS_RATIO,
            Kinds.KINDS_NAME));
    assertEquals(Kinds.BLUE, kinds.after(Kinds.GREEN));
    assertEquals(6.25, kinds.tau());
    kinds.calls(kinds.calls() + 10);
    kinds.add(0, 0);
    assertEquals(111, kinds.calls());
    try (Kinds other = create()) {
      assertEquals(100, other.calls());
    }
  }

  @Test
  void onlyTheHeaderIsExported() {
    assertThrows(NoSuchMethodException.class, () -> Kinds.class.getMethod("not_in_header"));
    assertThrows(NoSuchMethodException.class, () -> Kinds.Counter.class.getMethod("value"));
  }

  @Test
  void strings() {
    assertEquals("héllo😀!", kinds.shout("héllo😀"));
    assertNull(kinds.shout(null));
    assertThrows(IllegalArgumentException.class, () -> kinds.shout("a\0b"));
    assertEquals("β", kinds.pick(new String[] {"α", "β"}, 1));
    for (int i = 0; i < 100; i++) {
      assertEquals(
          1 << 20,
          kinds.repeat("a".repeat(1 << 16), 16).length()); // More than the limit, unless freed.
    }
  }

  @Test
  void arraysOfEverySize() {
    Random random = new Random(1);
    for (int size : new int[] {0, 1, 63, 2048, 2049, 4096, 1 << 20}) {
      byte[] bytes = new byte[size];
      random.nextBytes(bytes);
      long total = 0;
      for (byte b : bytes) {
        total += b & 0xff;
      }
      assertEquals(total, kinds.sum(bytes));
      assertEquals(total, kinds.sum(ByteBuffer.allocateDirect(size).put(bytes).flip()));
    }
    assertThrows(GuestException.Limit.class, () -> kinds.sum(new byte[65 << 20]));
    assertEquals(3, kinds.sum(new byte[] {1, 2}));
  }

  @Test
  void changesComeBack() {
    byte[] text = "abcd".getBytes(UTF_8);
    kinds.upper(ByteBuffer.wrap(text, 1, 2));
    assertEquals("aBCd", new String(text, UTF_8));
    double[] values = {1.5, -2};
    kinds.twice(values);
    assertArrayEquals(new double[] {3, -4}, values);
    int[] quotient = {0};
    long[] rest = {0};
    kinds.divide(-17, 5, quotient, rest);
    assertEquals(List.of(-3, -2L), List.of(quotient[0], rest[0]));
    kinds.move(text, text);
    assertEquals('B', text[0]);
  }

  @Test
  void aLengthThatCSetsIsChecked() {
    byte[] target = new byte[4];
    int[] size = {4};
    kinds.fill(target, size);
    assertArrayEquals(new byte[] {7, 7, 0, 0}, target);
    assertEquals(2, size[0]);
    assertThrows(IndexOutOfBoundsException.class, () -> kinds.fill(target, new int[] {5}));
  }

  @Test
  void structsAndUnions() {
    try (var points = Kinds.Point.allocate(kinds, 2);
        var cell = Kinds.Cell.allocate(kinds)) {
      points.element(1).x(4);
      points.element(1).y(1.5);
      kinds.stretch(points.element(1), 2);
      Kinds.Point middle = kinds.middle(points, points.element(1));
      kinds.stretch(middle, 10);
      assertEquals(List.of(40, 15.0), List.of(middle.x(), middle.y()));
      assertThrows(IndexOutOfBoundsException.class, () -> points.element(2).x());
      cell.word(Float.floatToIntBits(2.5f));
      assertEquals(2.5f, kinds.real_of(cell));
    }
  }

  @Test
  void fields() {
    var shape = Kinds.Shape.allocate(kinds);
    shape.corner().x(10);
    shape.sides(31);
    shape.tilt(-2);
    shape.small((short) 5);
    shape.next(Kinds.Shape.allocate(kinds));
    shape.next().tilt(3);
    shape.name(kinds.instance().allocate("tri"));
    shape.area(sides -> sides * 2);
    assertEquals(316, kinds.perimeter(shape));
    assertEquals(62, kinds.area_of(shape));
    assertEquals(
        List.of(31L, -2, "tri", ""),
        List.of(shape.sides(), shape.tilt(), shape.name(), shape.label().getString(0)));
  }

  @Test
  void staleAndForeignHandlesThrow() {
    Kinds.Counter[] opened = {null};
    kinds.counter_open(opened);
    assertEquals(41, kinds.counter_next(opened[0]));
    try (Kinds other = create()) {
      assertThrows(IllegalArgumentException.class, () -> other.counter_next(opened[0]));
    }
    kinds.counter_free(opened[0]);
    assertThrows(IllegalStateException.class, () -> kinds.counter_next(opened[0]));
    Kinds.Counter owned = kinds.counter_new(1);
    owned.close();
    assertThrows(IllegalStateException.class, () -> kinds.counter_next(owned));
    var shape = Kinds.Shape.allocate(kinds);
    var view = shape.corner();
    kinds.close();
    assertThrows(IllegalStateException.class, view::x);
    assertThrows(IllegalStateException.class, () -> kinds.add(1, 1));
  }

  @Test
  void errnoAndVariadics() {
    assertEquals(Kinds.KINDS_ERROR, kinds.fail_with_errno("/missing"));
    assertEquals(2, kinds.errno());
    byte[] text = new byte[40];
    int length = kinds.format(text, "%d %.1f %s %lld %c", 1, 2.5f, "é", 1L << 40, 'x');
    assertEquals("1 2.5 é 1099511627776 x", new String(text, 0, length, UTF_8));
  }

  @Test
  void callbacksNest() {
    List<Object> seen = new ArrayList<>();
    assertEquals(
        6,
        kinds.visit(
            (word, weight, serial) -> {
              seen.addAll(List.of(kinds.shout(word), weight, serial));
              return kinds.add(1, 2);
            }));
    assertEquals(List.of("one!", 1.5, 1L << 40, "twö!", -2.0, -1L), seen);
    int[] values = new Random(2).ints(500).toArray();
    int[] expected = Arrays.stream(values).sorted().toArray();
    kinds.sort(values, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
    assertArrayEquals(expected, values);
    assertEquals(4.5, kinds.ask_java(5));
  }

  @Test
  void aCallbacksExceptionReachesTheCaller() {
    RuntimeException thrown = new IndexOutOfBoundsException("mine");
    assertSame(
        thrown,
        assertThrows(
            RuntimeException.class,
            () ->
                kinds.visit(
                    (word, weight, serial) -> {
                      throw thrown;
                    })));
    assertEquals(2, kinds.add(1, 1));
  }

  @Test
  void onlyCallbacksThatCKeepsStayAlive() {
    int offset = kinds.add(3, 4);
    kinds.keep(x -> x + offset);
    var first = new java.lang.ref.WeakReference<>(visitOnce(0));
    for (int i = 1; i < 20_000; i++) {
      visitOnce(i);
    }
    System.gc();
    assertNull(first.get());
    assertEquals(8, kinds.call_kept(1));
  }

  private Kinds.Visitor visitOnce(int result) {
    Kinds.Visitor visitor = (word, weight, serial) -> result;
    assertEquals(2 * result, kinds.visit(visitor));
    return visitor;
  }

  @Test
  void thePlainApi() {
    Instance instance = kinds.instance();
    assertEquals(5, instance.call("add", 2, 3));
    assertEquals(8.25, instance.callDouble("blend", 1.0, 2.5f, 3, 0.25));
    try (Pointer text = instance.allocate("abc")) {
      kinds.raw().upper(text, 2);
      assertEquals("ABc", text.getString(0));
      assertThrows(IndexOutOfBoundsException.class, () -> text.getInt(1));
    }
    assertThrows(IllegalArgumentException.class, () -> instance.call("missing"));
    assertThrows(IndexOutOfBoundsException.class, () -> instance.pointer(8).getInt(0));
    instance.close();
    assertFalse(instance.isUsable());
  }
}
