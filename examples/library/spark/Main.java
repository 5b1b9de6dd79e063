import demo.Collatz;
import ferry.runtime.Pool;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** A C function in Spark SQL. Executors need only the JAR, whatever machines they are on. */
public final class Main {
  /** Each executor has its own. */
  private static final Pool<Collatz> POOL = new Pool<>(16, Collatz::create);

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark
          .udf()
          .register(
              "steps",
              (UDF1<Long, Integer>) n -> POOL.with(c -> c.steps(n)),
              DataTypes.IntegerType);
      spark
          .udf()
          .register(
              "pid",
              functions
                  .udf((UDF0<Long>) () -> ProcessHandle.current().pid(), DataTypes.LongType)
                  .asNondeterministic());
      Row row =
          spark
              .sql(
                  "select max(n), count(distinct p) from "
                      + "(select steps(id) n, pid() p from range(1, 1000000, 1, 32))")
              .first();
      System.out.println("At most " + row.get(0) + " steps, found by " + row.get(1) + " executors");
    }
  }
}
