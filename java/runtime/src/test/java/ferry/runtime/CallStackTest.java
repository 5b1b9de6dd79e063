package ferry.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** C call stacks from Java stack traces. */
final class CallStackTest {
  private static StackTraceElement frame(String owner, String method) {
    return new StackTraceElement(TestProgram.class.getName() + owner, method, null, -1);
  }

  private static String format(List<StackTraceElement> trace) {
    return CallStack.format(TestProgram.class, trace.toArray(new StackTraceElement[0]));
  }

  @Test
  void showsEachSplitFunctionOnceAndNothingElse() {
    assertEquals(
        "    at run\n    at main\n",
        format(
            List.of(
                frame("", "load32"),
                frame("$C1", "run$p2"),
                frame("$C0", "run$1"),
                frame("$F7", "call"),
                frame("$C12", "main"))));
  }

  @Test
  void foldsMutualRecursion() {
    List<StackTraceElement> trace = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      trace.add(frame("$C0", i % 2 == 0 ? "even" : "odd"));
    }
    trace.add(frame("$C0", "main"));
    assertEquals(
        "    at even\n    at odd\n    ... the 2 frames above 49 more times\n    at main\n",
        format(trace));
  }
}
