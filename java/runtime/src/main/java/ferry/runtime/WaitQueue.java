package ferry.runtime;

import java.util.ArrayList;
import java.util.List;

/** The threads that wait for something to change. It needs no lock of the kernel's. */
final class WaitQueue {
  private final List<Task> tasks = new ArrayList<>();

  synchronized void add(Task task) {
    tasks.add(task);
  }

  synchronized void remove(Task task) {
    tasks.remove(task);
  }

  synchronized void wakeAll() {
    for (int i = 0; i < tasks.size(); i++) {
      tasks.get(i).wake();
    }
  }
}
