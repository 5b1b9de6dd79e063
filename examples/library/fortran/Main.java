import demo.Fit;

/** Calls a Fortran subroutine. */
public final class Main {
  public static void main(String[] args) {
    double[] slope = {0};
    double[] offset = {0};
    try (var library = Fit.create()) {
      library.fit(new double[] {0, 1, 2, 3}, new double[] {1, 3, 5, 7}, slope, offset);
    }
    System.out.println("y = " + slope[0] + " x + " + offset[0]);
  }
}
