import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Reflection, annotations, proxies, records, sealed classes, nests, and method and var handles. */
public class Language {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Tag {
    String value();

    long size() default 7;
  }

  sealed interface Shape permits Circle, Square {
    default String describe() {
      return "a " + this;
    }
  }

  record Circle(@Tag("r") double radius) implements Shape {}

  record Square(List<String> names, long side) implements Shape {
    @Override
    public String describe() {
      return Shape.super.describe() + "!";
    }
  }

  private static volatile long counter;

  @Tag("scale")
  private static double scale(double x, long factor) {
    return x * Math.toIntExact(factor);
  }

  static void reflect() throws Exception {
    Method scale = Language.class.getDeclaredMethod("scale", double.class, long.class);
    double total = 0;
    for (int i = 0; i < 20; i++) {
      total += (double) scale.invoke(null, 1.5f, i);
    } // past the point where it is compiled to a class
    System.out.println(total + " " + scale.getAnnotation(Tag.class).size());
    try {
      scale.invoke(null, 1, Long.MAX_VALUE);
    } catch (InvocationTargetException e) {
      System.out.println(e.getCause());
    }
    System.out.println(
        Arrays.toString(Shape.class.getPermittedSubclasses()) + Circle.class.getNestHost());
    System.out.println(
        Square.class.getRecordComponents()[0].getGenericType()
            + " "
            + Circle[][].class.getModifiers());
    System.out.println(
        Circle.class.getRecordComponents()[0].getAccessor().getAnnotation(Tag.class).value());
    System.out.println(new Object() {}.getClass().getEnclosingMethod());
    Object grid = Array.newInstance(long.class, 2, 3);
    Array.setInt(Array.get(grid, 1), 2, 9);
    System.out.println(Arrays.deepToString((Object[]) grid));
    Object proxy =
        Proxy.newProxyInstance(
            Language.class.getClassLoader(),
            new Class<?>[] {Supplier.class},
            (self, method, args) -> method.getName());
    System.out.println(((Supplier<?>) proxy).get());
  }

  static void handles() throws Throwable {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle describe =
        lookup.findVirtual(Shape.class, "describe", MethodType.methodType(String.class));
    MethodHandle circle =
        lookup.findConstructor(Circle.class, MethodType.methodType(void.class, double.class));
    System.out.println(
        describe.invoke(circle.invoke(2)) + " " + describe.invoke(new Square(List.of("x"), 3)));
    MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
    MethodHandle invoker = site.dynamicInvoker();
    site.setTarget(MethodHandles.constant(int.class, 2));
    System.out.println((int) invoker.invokeExact());
    VarHandle variable = lookup.findStaticVarHandle(Language.class, "counter", long.class);
    System.out.println(
        variable.compareAndSet(0L, 5L) + " " + (long) variable.getAndAdd(2L) + " " + counter);
  }

  public static void main(String[] args) throws Throwable {
    reflect();
    handles();
  }
}
