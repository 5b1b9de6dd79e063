import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import javax.tools.ToolProvider;

/**
 * A javac that stays warm. Each line of input holds its arguments, separated by NULs. Each answer
 * is a line with the status and the length of the messages, which follow.
 */
final class Javac {
  public static void main(String[] unused) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      var messages = new ByteArrayOutputStream();
      int status =
          ToolProvider.getSystemJavaCompiler().run(null, messages, messages, line.split("\0"));
      System.out.println(status + " " + messages.size());
      messages.writeTo(System.out);
      System.out.flush();
    }
  }
}
