/** Plain Java's hello world, the yardstick for start-up. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) {
    System.out.println("Hello, world!");
  }
}
