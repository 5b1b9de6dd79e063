package ferry.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Recovers the C call stack from a Java stack trace.
 *
 * <p>C functions are methods of the classes {@code <Main>$C<n>}, named up to their first '$'. A
 * method with "$p" in its name is a part of the function in a frame further out. A Java line number
 * is an index, from 1, into its class's table in the resource {@code lines}.
 */
final class CallStack {
  /** The longest cycle of functions that is folded. */
  private static final int MAX_PERIOD = 8;

  private static final int MIN_REPEATS = 4;
  private static final int MAX_LINES = 64;

  /** HotSpot records no more frames than this by default. */
  private static final int RECORDED_FRAMES = 1024;

  private CallStack() {}

  /** Returns a line for each C frame, innermost first, with recursion folded. */
  static String format(Class<?> main, StackTraceElement[] trace) {
    List<String> lines = new ArrayList<>();
    for (StackTraceElement frame : frames(main, trace)) {
      String place =
          frame.getFileName() == null
              ? ""
              : " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
      lines.add("at " + frame.getMethodName() + place);
    }
    lines = fold(lines);
    if (lines.size() > MAX_LINES || trace.length == RECORDED_FRAMES) {
      lines = new ArrayList<>(lines.subList(0, Math.min(lines.size(), MAX_LINES)));
      lines.add("... outer frames left out");
    }
    StringBuilder text = new StringBuilder();
    for (String line : lines) {
      text.append("    ").append(line).append('\n');
    }
    return text.toString();
  }

  /** Returns the C frames of the innermost call from Java, and then that call's own Java frames. */
  static StackTraceElement[] mixed(
      Class<?> main, StackTraceElement[] inner, StackTraceElement[] outer) {
    List<StackTraceElement> all = frames(main, inner);
    boolean isOutside = false;
    for (StackTraceElement frame : outer) {
      isOutside |= !frame.getClassName().startsWith(CallStack.class.getPackageName() + ".");
      if (isOutside) {
        all.add(frame);
      }
    }
    return all.toArray(new StackTraceElement[0]);
  }

  private static List<StackTraceElement> frames(Class<?> main, StackTraceElement[] trace) {
    Map<String, List<String>> tables = lineTables(main);
    String prefix = main.getName() + "$";
    List<StackTraceElement> frames = new ArrayList<>();
    boolean insidePart = false;
    for (StackTraceElement element : trace) {
      String owner = element.getClassName();
      if (owner.equals("ferry.runtime.Instance")) {
        break;
      }
      if (!owner.startsWith(prefix) || !owner.substring(prefix.length()).matches("C\\d+")) {
        continue;
      }
      String method = element.getMethodName();
      if (!insidePart) {
        List<String> table = tables.getOrDefault(owner.substring(prefix.length()), List.of());
        frames.add(frame(method.split("\\$", 2)[0], table, element.getLineNumber()));
      }
      insidePart = method.contains("$p");
    }
    return frames;
  }

  private static StackTraceElement frame(String function, List<String> table, int index) {
    String[] lineAndFile =
        (index < 1 || index > table.size() ? "" : table.get(index - 1)).split(" ", 2);
    return lineAndFile.length < 2
        ? new StackTraceElement("C", function, null, -1)
        : new StackTraceElement("C", function, lineAndFile[1], Integer.parseInt(lineAndFile[0]));
  }

  /** Reads the tables: a line "C<n>" starts one, and each of its rows is "<line> <file>". */
  private static Map<String, List<String>> lineTables(Class<?> main) {
    Map<String, List<String>> tables = new HashMap<>();
    try (InputStream in = Program.resource(main, "lines")) {
      String text = in == null ? "" : new String(in.readAllBytes(), StandardCharsets.UTF_8);
      List<String> table = new ArrayList<>();
      for (String row : text.split("\n", -1)) {
        if (row.startsWith("C")) {
          table = new ArrayList<>();
          tables.put(row, table);
        } else {
          table.add(row);
        }
      }
      return tables;
    } catch (IOException e) {
      return Map.of(); // The names alone are still worth showing.
    }
  }

  private static List<String> fold(List<String> frames) {
    List<String> lines = new ArrayList<>();
    int at = 0;
    while (at < frames.size()) {
      int period = 1;
      while (period <= MAX_PERIOD && repeats(frames, at, period) < MIN_REPEATS) {
        period++;
      }
      if (period > MAX_PERIOD) {
        lines.add(frames.get(at++));
        continue;
      }
      int repeats = repeats(frames, at, period);
      lines.addAll(frames.subList(at, at + period));
      String what = period == 1 ? "the frame above" : "the " + period + " frames above";
      lines.add("... " + what + " " + (repeats - 1) + " more times");
      at += period * repeats;
    }
    return lines;
  }

  /** Counts how many times in a row the frames from {@code start} on hold the same cycle. */
  private static int repeats(List<String> frames, int start, int period) {
    int end = start + period;
    while (end < frames.size() && frames.get(end).equals(frames.get(end - period))) {
      end++;
    }
    return (end - start) / period;
  }
}
