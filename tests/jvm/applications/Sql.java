import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Fills and queries the database at a JDBC address, and then opens it again. */
public class Sql {
  public static void main(String[] args) throws Exception {
    try (Connection database = DriverManager.getConnection(args[0]);
        Statement statement = database.createStatement()) {
      database.setAutoCommit(false);
      statement.execute("create table t(id int primary key, name varchar(40), price double)");
      PreparedStatement insert = database.prepareStatement("insert into t values(?, ?, ?)");
      for (int i = 0; i < 3000; i++) {
        insert.setInt(1, i);
        insert.setString(2, "é" + i * 31 % 17);
        insert.setDouble(3, i / 8.0);
        insert.execute();
      }
      database.commit();
      try {
        insert.execute();
      } catch (SQLException e) {
        System.out.println(e.getErrorCode());
      }
    }
    try (Connection database = DriverManager.getConnection(args[0]);
        ResultSet rows =
            database
                .createStatement()
                .executeQuery(
                    "select name, count(*), sum(price) from t group by name order by 1")) {
      while (rows.next()) {
        System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getDouble(3));
      }
    }
  }
}
