import com.google.gson.Gson;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.mozilla.javascript.Context;

/**
 * Jobs for real programs. Each has a class of its own, so that a run loads only its own library.
 */
final class Applications {
  static Callable<Object> named(String name, String input) {
    return switch (name) {
      case "javac" -> () -> Javac.run(Files.readAllLines(Path.of(input)));
      case "rhino" -> () -> Rhino.run(Files.readString(Path.of(input)));
      case "h2" -> H2::run;
      case "json" -> Json::run;
      default -> throw new IllegalArgumentException(name);
    };
  }

  static final class Javac {
    static Object run(List<String> sources) throws Exception {
      JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
      ByteArrayOutputStream classes = new ByteArrayOutputStream();
      try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
        JavaFileManager inMemory =
            new ForwardingJavaFileManager<JavaFileManager>(files) {
              @Override
              public JavaFileObject getJavaFileForOutput(
                  Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(Path.of(name).toUri(), kind) {
                  @Override
                  public OutputStream openOutputStream() {
                    return classes;
                  }
                };
              }
            };
        List<String> flags = List.of("-proc:none", "-encoding", "UTF-8", "-cp", "/nonexistent");
        var units = files.getJavaFileObjectsFromStrings(sources);
        if (!compiler.getTask(null, inMemory, note -> {}, flags, null, units).call()) {
          throw new IllegalStateException("the sources don't compile");
        }
      }
      return Arrays.hashCode(classes.toByteArray());
    }
  }

  static final class Rhino {
    static Object run(String script) {
      try (Context context = Context.enter()) {
        context.setOptimizationLevel(
            -1); // its interpreter, so that a repetition runs no new classes
        Object result =
            context.evaluateString(context.initStandardObjects(), script, "job", 1, null);
        return Context.toString(result);
      }
    }
  }

  static final class H2 {
    static Object run() throws Exception {
      try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
          Statement statement = database.createStatement()) {
        statement.execute(
            "create table t(id int primary key, kind int, name varchar, price double)");
        statement.execute("create index kinds on t(kind)");
        PreparedStatement insert = database.prepareStatement("insert into t values(?, ?, ?, ?)");
        for (int i = 0; i < 5000; i++) {
          insert.setInt(1, i);
          insert.setInt(2, i * 31 % 211);
          insert.setString(3, "item " + i * 7919 % 1000);
          insert.setDouble(4, i % 100 / 4.0);
          insert.execute();
        }
        long hash = statement.executeUpdate("update t set price = price + 1 where kind < 50");
        for (int i = 0; i < 10; i++) {
          ResultSet rows =
              statement.executeQuery(
                  "select a.name, sum(b.price) from t a join t b on b.id = a.kind where a.name like"
                      + " '%"
                      + i
                      + "' group by a.name order by 2, 1");
          while (rows.next()) {
            hash = hash * 31 + rows.getString(1).hashCode() + rows.getLong(2);
          }
        }
        return hash;
      }
    }
  }

  static final class Json {
    static final class Order {
      long id;
      String customer;
      boolean paid;
      List<Integer> amounts;
      Map<String, String> notes;
    }

    private static final Gson GSON = new Gson();

    static Object run() {
      List<Order> orders = new ArrayList<>();
      for (int i = 0; i < 8000; i++) {
        Order order = new Order();
        order.id = i * 1_000_003L;
        order.customer = "Customer \"" + i + "\"";
        order.paid = i % 3 == 0;
        order.amounts = List.of(i, i * 7, i % 13);
        order.notes = Map.of("street", i + " Harbour Road");
        orders.add(order);
      }
      String text = GSON.toJson(orders);
      return GSON.toJson(GSON.fromJson(text, Order[].class)).hashCode();
    }
  }
}
