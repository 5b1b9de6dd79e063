package ferry.runtime;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;

/** getsockopt and setsockopt. An option's key here is its level and then 16 bits of its name. */
final class SocketOptions {
  private static final int SOL_SOCKET = 0xffff0000;
  private static final int SO_REUSEADDR = SOL_SOCKET | 4;
  private static final int SO_KEEPALIVE = SOL_SOCKET | 8;
  private static final int SO_BROADCAST = SOL_SOCKET | 0x20;
  private static final int SO_RCVTIMEO_NEW = SOL_SOCKET | 66;
  private static final int SO_SNDTIMEO_NEW = SOL_SOCKET | 67;
  private static final int SO_LINGER = SOL_SOCKET | 0x80;
  private static final int SO_REUSEPORT = SOL_SOCKET | 0x200;
  private static final int SO_SNDBUF = SOL_SOCKET | 0x1001;
  private static final int SO_RCVBUF = SOL_SOCKET | 0x1002;
  private static final int SO_SNDTIMEO = SOL_SOCKET | 0x1005;
  private static final int SO_RCVTIMEO = SOL_SOCKET | 0x1006;
  private static final int SO_ERROR = SOL_SOCKET | 0x1007;
  private static final int SO_TYPE = SOL_SOCKET | 0x1008;
  private static final int SO_ACCEPTCONN = SOL_SOCKET | 0x1009;
  private static final int SO_DOMAIN = SOL_SOCKET | 0x1029;
  private static final int IP_TOS = 1;
  private static final int IP_RECVERR = 11;
  private static final int IP_MULTICAST_TTL = 33;
  private static final int IP_MULTICAST_LOOP = 34;
  private static final int TCP_NODELAY = 6 << 16 | 1;
  private static final int IPV6_RECVERR = 41 << 16 | 25;
  private static final int IPV6_V6ONLY = 41 << 16 | 26;
  private static final int LOCAL_BUFFER_SIZE = 208 << 10;

  private SocketOptions() {}

  private static SocketOption<?> ofJava(int key) throws Errno {
    return switch (key) {
      case SO_REUSEADDR -> StandardSocketOptions.SO_REUSEADDR;
      case SO_KEEPALIVE -> StandardSocketOptions.SO_KEEPALIVE;
      case SO_BROADCAST -> StandardSocketOptions.SO_BROADCAST;
      case SO_LINGER -> StandardSocketOptions.SO_LINGER;
      case SO_REUSEPORT -> StandardSocketOptions.SO_REUSEPORT;
      case SO_SNDBUF -> StandardSocketOptions.SO_SNDBUF;
      case SO_RCVBUF -> StandardSocketOptions.SO_RCVBUF;
      case IP_TOS -> StandardSocketOptions.IP_TOS;
      case IP_MULTICAST_TTL -> StandardSocketOptions.IP_MULTICAST_TTL;
      case IP_MULTICAST_LOOP -> StandardSocketOptions.IP_MULTICAST_LOOP;
      case TCP_NODELAY -> StandardSocketOptions.TCP_NODELAY;
      default -> throw new Errno(Errno.ENOPROTOOPT);
    };
  }

  private static int key(int level, int name) throws Errno {
    Errno.require((level | name) >>> 16 == 0, Errno.ENOPROTOOPT);
    return level << 16 | name;
  }

  static int set(Task task, int fd, int level, int name, int value, int size) throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    int key = key(level, name);
    Errno.require(size >= 4, Errno.EINVAL);
    int number = memory.getInt(value);
    switch (key) {
      case SO_RCVTIMEO, SO_RCVTIMEO_NEW ->
          socket.receiveTimeout = readTimeout(memory, value, size, key == SO_RCVTIMEO_NEW);
      case SO_SNDTIMEO, SO_SNDTIMEO_NEW ->
          socket.sendTimeout = readTimeout(memory, value, size, key == SO_SNDTIMEO_NEW);
      case IP_RECVERR, IPV6_RECVERR -> {} // A connected socket reports them anyway; glibc insists.
      case IPV6_V6ONLY -> Errno.require(number == 0, Errno.ENOPROTOOPT);
      case SO_LINGER -> setOfJava(socket, ofJava(key), number == 0 ? -1 : memory.getInt(value + 4));
      default -> setOfJava(socket, ofJava(key), number);
    }
    return 0;
  }

  private static void setOfJava(Socket socket, SocketOption<?> option, int number)
      throws IOException {
    socket.options.put(
        option, option.type() == Boolean.class ? (Object) (number != 0) : (Object) number);
    try {
      if (socket.network() != null) {
        socket.applyOptions(socket.network());
      }
    } catch (IOException | IllegalArgumentException e) {
      socket.options.remove(option);
      throw e;
    }
  }

  private static long readTimeout(Memory memory, int value, int size, boolean wide) throws Errno {
    Errno.require(size >= (wide ? 16 : 8), Errno.EINVAL);
    long nanos =
        wide
            ? Math.min(memory.getLong(value), Integer.MAX_VALUE) * TimeCalls.SECOND
                + memory.getLong(value + 8) * 1000
            : TimeCalls.readTimeval(memory, value);
    return nanos == 0 ? Wait.FOREVER : nanos;
  }

  static int get(Task task, int fd, int level, int name, int value, int sizeAddress)
      throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    int room = memory.getInt(sizeAddress);
    Errno.require(room >= 0, Errno.EINVAL);
    Memory encoded = memory.scratchLike(16);
    int size = Math.min(room, encode(socket, key(level, name), encoded));
    memory.putBytes(value, encoded.bytes(), 0, size);
    memory.putInt(sizeAddress, size);
    return 0;
  }

  private static int encode(Socket socket, int key, Memory encoded) throws IOException {
    long timeout =
        key == SO_RCVTIMEO || key == SO_RCVTIMEO_NEW ? socket.receiveTimeout : socket.sendTimeout;
    timeout = timeout == Wait.FOREVER ? 0 : timeout;
    switch (key) {
      case SO_RCVTIMEO, SO_SNDTIMEO -> TimeCalls.writeTimeval(encoded, 0, timeout);
      case SO_RCVTIMEO_NEW, SO_SNDTIMEO_NEW -> {
        encoded.putLong(0, timeout / TimeCalls.SECOND);
        encoded.putLong(8, timeout % TimeCalls.SECOND / 1000);
        return 16;
      }
      case SO_LINGER -> {
        encoded.putInt(0, number(socket, key) >= 0 ? 1 : 0);
        encoded.putInt(4, Math.max(number(socket, key), 0));
      }
      default -> {
        encoded.putInt(0, number(socket, key));
        return 4;
      }
    }
    return 8;
  }

  private static int number(Socket socket, int key) throws IOException {
    return switch (key) {
      case SO_TYPE -> socket.type;
      case SO_DOMAIN -> socket.family;
      case SO_ACCEPTCONN -> socket.isListening ? 1 : 0;
      case IPV6_V6ONLY -> 0;
      case SO_ERROR -> {
        socket.poll();
        int error = socket.error;
        socket.error = 0;
        yield error;
      }
      default -> {
        SocketOption<?> option = ofJava(key);
        NetworkChannel channel = socket.network();
        Object unset =
            key == SO_SNDBUF || key == SO_RCVBUF ? LOCAL_BUFFER_SIZE : key == SO_LINGER ? -1 : 0;
        boolean isHosts =
            channel != null && channel.supportedOptions().contains(option) && key != SO_REUSEADDR;
        Object value =
            isHosts ? channel.getOption(option) : socket.options.getOrDefault(option, unset);
        yield value instanceof Boolean flag ? (flag ? 1 : 0) : (Integer) value;
      }
    };
  }
}
