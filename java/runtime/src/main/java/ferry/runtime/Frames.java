package ferry.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Takes a thread's frames off the JVM's stack for a fork, and finishes them afterwards, from the
 * innermost outward. The translator's suspend.h has the other half.
 */
final class Frames {
  /** The key of a frame of {@link Cpu#finishTailCalls}. */
  static final long TAIL_CALLS = 0;

  /** A saved frame. Parent and child share it. */
  record Frame(long key, List<Long> values, Frame outer) {}

  private final Cpu cpu;

  /** What the frame that is being left has saved, or the results of one that has finished. */
  private List<Long> saving = new ArrayList<>();

  /** What the frame that is being resumed had saved, and then its callee's results. */
  private List<Long> resuming;

  private boolean calleeThrew;

  /** The frames left so far, innermost first; null unless they are being saved. */
  private List<Frame> saved;

  /** The number and arguments of the syscall that they are saved for. */
  private int[] request;

  /** The frames for a child to resume, during that syscall. */
  private Frame forChild;

  Frames(Cpu cpu) {
    this.cpu = cpu;
  }

  RuntimeException startSaving(int... syscall) {
    request = syscall;
    saved = new ArrayList<>();
    return Jump.INSTANCE;
  }

  boolean isSaving() {
    return saved != null;
  }

  void save(long value) {
    saving.add(value);
  }

  /** Returns only if the frame is being left by a long jump. */
  void saveFrame(long key) {
    List<Long> values = takeSaved();
    if (saved != null) {
      saved.add(new Frame(key, values, null));
      throw Jump.INSTANCE;
    }
  }

  private List<Long> takeSaved() {
    List<Long> values = saving;
    saving = new ArrayList<>();
    return values;
  }

  long saved(int index) {
    return resuming.get(index);
  }

  void resume() {
    if (calleeThrew) {
      throw Jump.INSTANCE;
    }
  }

  /** Null if the syscall came from code that can't save its frames. */
  Frame takeForChild() {
    Frame frames = forChild;
    forChild = null;
    return frames;
  }

  void resumeChild(Frame top) {
    finish(top, Arrays.asList(0L));
  }

  /**
   * Makes the syscall, runs the saved frames to their end, and returns the outermost one's result.
   */
  int forkAndFinish() {
    return finish(null, null);
  }

  /** {@code results} are those of the call that the top frame is in; null if it threw. */
  private int finish(Frame top, List<Long> results) {
    while (saved != null || top != null) {
      try {
        if (saved != null) {
          top = pushSaved(top);
          results = Arrays.asList((long) fork(top));
        } else {
          Frame frame = top;
          top = top.outer();
          results = run(frame, results);
        }
      } catch (Jump e) {
        results = null;
      }
    }
    if (results == null) {
      throw Jump.INSTANCE;
    }
    return results.get(0).intValue();
  }

  private Frame pushSaved(Frame top) {
    for (int i = saved.size() - 1; i >= 0; i--) {
      top = new Frame(saved.get(i).key(), saved.get(i).values(), top);
    }
    saved = null;
    return top;
  }

  private int fork(Frame top) {
    int[] call = request;
    forChild = top;
    return cpu.syscall(call[0], call[1], call[2], call[3], call[4], call[5]);
  }

  private List<Long> run(Frame frame, List<Long> results) {
    calleeThrew = results == null;
    resuming = new ArrayList<>(frame.values());
    if (!calleeThrew) {
      resuming.addAll(results);
    }
    if (frame.key() == TAIL_CALLS) {
      resume();
      cpu.tailSp = (int) saved(0);
      return Arrays.asList((long) cpu.finishTailCalls((int) saved(2), (int) saved(1)));
    }
    int place = (int) frame.key();
    cpu.function((int) (frame.key() >>> 32)).call(cpu, 0, place >>> 24, place & 0xffffff, 0, 0);
    return takeSaved();
  }
}
