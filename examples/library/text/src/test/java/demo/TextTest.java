package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TextTest {
  @Test
  void addsAndShouts() {
    try (var text = Text.create()) {
      assertEquals(5, text.add(2, 3));
      assertEquals("HéLLO", text.shout("héllo"));
    }
  }
}
