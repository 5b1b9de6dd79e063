import java.util.concurrent.Callable;

/**
 * Repeats one job, and prints each repetition's seconds and checksum. Usage: JOB [ARGUMENT] SECONDS
 */
public class Driver {
  private static final double GAIN = 0.98;

  public static void main(String[] args) throws Exception {
    Callable<Object> job = Kernels.named(args[0]);
    job = job != null ? job : Applications.named(args[0], args[1]);
    double budget = Double.parseDouble(args[args.length - 1]);
    double best = Double.MAX_VALUE;
    double elapsed = 0;
    double lastGain = 0;
    do {
      long start = System.nanoTime();
      Object checksum = job.call();
      double seconds = (System.nanoTime() - start) / 1e9;
      System.out.println(new StringBuilder().append(seconds).append(' ').append(checksum));
      elapsed += seconds;
      lastGain = seconds < best * GAIN ? elapsed : lastGain;
      best = Math.min(best, seconds);
      if (budget > 0 && elapsed - lastGain > budget / 4 && elapsed > budget / 3) {
        System.out.println("settled");
        return;
      }
    } while (elapsed < budget);
  }
}
