import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Monitors, waiting, parking, interrupts and shutdown hooks, with threads that allocate as they go.
 */
public class Threads {
  interface Task {
    void run() throws Exception;
  }

  static int count;

  static Thread start(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception e) {
                System.out.println(e);
              }
            });
    thread.start();
    return thread;
  }

  static void nest(Object lock, int depth) {
    synchronized (lock) {
      if (depth > 0) {
        nest(lock, depth - 1);
      } else {
        count++;
      }
    }
  }

  static void contend() throws Exception {
    Object lock = new Object();
    ConcurrentHashMap<Integer, Integer> hashes = new ConcurrentHashMap<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(
          start(
              () -> {
                for (int j = 0; j < 300; j++) {
                  nest(lock, j);
                  hashes.merge(lock.hashCode(), 1, Integer::sum);
                }
              }));
    }
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println(count + " " + hashes.values());
  }

  static void handOver() throws Exception {
    ArrayDeque<int[]> queue = new ArrayDeque<>();
    Thread producer =
        start(
            () -> {
              for (int i = 0; i < 100; i++) {
                synchronized (queue) {
                  while (!queue.isEmpty()) {
                    queue.wait();
                  }
                  queue.add(new int[] {i});
                  queue.notifyAll();
                }
              }
            });
    long sum = 0;
    for (int i = 0; i < 100; i++) {
      synchronized (queue) {
        while (queue.isEmpty()) {
          queue.wait();
        }
        sum += queue.remove()[0] * i;
        queue.notifyAll();
      }
    }
    producer.join();
    System.out.println(sum);
  }

  static void interrupt(Thread.State state, Task task) throws Exception {
    Thread thread = start(task);
    while (thread.getState() != state) {
      Thread.sleep(1);
    }
    thread.interrupt();
    thread.join();
    System.out.println(thread.getState() + " " + thread.isAlive());
  }

  public static void main(String[] args) throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    contend();
    handOver();
    Object lock = new Object();
    interrupt(Thread.State.TIMED_WAITING, () -> Thread.sleep(1000000));
    interrupt(
        Thread.State.WAITING,
        () -> {
          synchronized (lock) {
            lock.wait();
          }
        });
    interrupt(
        Thread.State.WAITING,
        () -> {
          while (!Thread.interrupted()) {
            LockSupport.park();
          }
        });
    Thread spinner =
        new Thread(
            () -> {
              while (true) {
                count++;
              }
            });
    spinner.setDaemon(true);
    spinner.start();
    System.gc();
    Thread main = Thread.currentThread();
    start(
        () -> {
          main.join();
          System.out.println("after main");
        });
  }
}
