import demo.Sqlite;
import ferry.runtime.Sandbox;
import java.nio.file.Path;

/** Adds a note to notes.db in a folder, which is all that SQLite can see, and lists the notes. */
public final class Main {
  public static void main(String[] args) {
    try (var sqlite = Sqlite.create(new Sandbox().mount("/data", Path.of(args[0])))) {
      Sqlite.Sqlite3[] db = {null};
      if (sqlite.sqlite3_open("/data/notes.db", db) != Sqlite.SQLITE_OK) {
        throw new IllegalStateException(sqlite.sqlite3_errmsg(db[0]));
      }
      run(sqlite, db[0], "create table if not exists note (text)");
      run(sqlite, db[0], "insert into note values (?)", args[1]);
      run(sqlite, db[0], "select rowid || ': ' || text from note");
      sqlite.sqlite3_close_v2(db[0]);
    }
  }

  private static void run(Sqlite sqlite, Sqlite.Sqlite3 db, String sql, String... values) {
    Sqlite.Sqlite3Stmt[] statement = {null};
    sqlite.sqlite3_prepare_v2(db, sql, statement);
    for (int i = 0; i < values.length; i++) {
      sqlite.sqlite3_bind_text(statement[0], i + 1, values[i]);
    }
    while (sqlite.sqlite3_step(statement[0]) == Sqlite.SQLITE_ROW) {
      System.out.println(sqlite.sqlite3_column_text(statement[0], 0));
    }
    if (statement[0] == null || sqlite.sqlite3_finalize(statement[0]) != Sqlite.SQLITE_OK) {
      throw new IllegalStateException(sqlite.sqlite3_errmsg(db));
    }
  }
}
