package ferry.runtime;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import java.util.function.Consumer;

/**
 * Name look-up where a guest has no /etc/resolv.conf, as on Windows or when contained. Its C
 * library then asks the loopback address by DNS (RFC 1035), and this answers from the JVM's own
 * resolver.
 */
final class NameService {
  private static final int PORT = 53;
  private static final int HEADER_SIZE = 12;
  private static final int MAX_SIZE = 512;
  private static final int TYPE_A = 1;
  private static final int TYPE_AAAA = 28;
  private static final int CLASS_IN = 1;
  private static final int RECURSIVE_ANSWER = 0x8180;
  private static final int FORMAT_ERROR = 1;
  private static final int NO_SUCH_NAME = 3;
  private static final int NAME_OF_QUESTION = 0xc000 | HEADER_SIZE;
  private static final int RECORD_SIZE = 12;

  private NameService() {}

  static boolean serves(Guest guest, InetSocketAddress to) {
    try {
      return to.getPort() == PORT
          && to.getAddress().isLoopbackAddress()
          && PathCalls.find(guest, PathCalls.AT_FDCWD, "/etc/resolv.conf", true).stat == null;
    } catch (IOException e) {
      return true;
    }
  }

  /** Gives the answer later, under the kernel's lock. */
  static void ask(Kernel kernel, ByteBuffer query, Consumer<ByteBuffer> taker) {
    ByteBuffer message = ByteBuffer.allocate(MAX_SIZE);
    int size = Socket.move(query, message, false);
    Background.WORKERS.execute(
        () -> {
          ByteBuffer answer = answer(message.limit(Math.max(size, HEADER_SIZE)));
          kernel.lock.lock();
          try {
            taker.accept(answer);
          } finally {
            kernel.lock.unlock();
          }
        });
  }

  /** Turns a query into its answer. */
  static ByteBuffer answer(ByteBuffer message) {
    int status = 0;
    int count = 0;
    try {
      String name = readName(message.position(HEADER_SIZE));
      int type = (message.getInt() >>> 16);
      message.limit(MAX_SIZE);
      for (InetAddress address : InetAddress.getAllByName(name)) {
        byte[] bytes = address.getAddress();
        if (type == (bytes.length == 4 ? TYPE_A : TYPE_AAAA)
            && message.remaining() >= RECORD_SIZE + bytes.length) {
          message
              .putShort((short) NAME_OF_QUESTION)
              .putShort((short) type)
              .putShort((short) CLASS_IN)
              .putInt(0);
          message.putShort((short) bytes.length).put(bytes);
          count++;
        }
      }
    } catch (UnknownHostException e) {
      status = NO_SUCH_NAME;
    } catch (BufferUnderflowException e) {
      status = FORMAT_ERROR;
    }
    return message
        .putShort(2, (short) (RECURSIVE_ANSWER | status))
        .putShort(6, (short) count)
        .putInt(8, 0)
        .flip();
  }

  private static String readName(ByteBuffer message) {
    StringJoiner name = new StringJoiner(".");
    for (int size = message.get() & 0xff; size != 0; size = message.get() & 0xff) {
      byte[] label = new byte[size];
      message.get(label);
      name.add(new String(label, StandardCharsets.US_ASCII));
    }
    return name.toString();
  }
}
