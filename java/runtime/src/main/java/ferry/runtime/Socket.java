package ferry.runtime;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.NetworkChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What all kinds of socket share. As with any file, none of their methods waits. */
abstract class Socket extends OpenFile {
  static final int AF_UNIX = 1;
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int SOCK_DGRAM = 1;
  static final int SOCK_STREAM = 2;
  static final int SOCK_SEQPACKET = 5;

  /** What goes with the bytes of a send or a receive. */
  static final class Envelope {
    SocketAddress address;
    List<OpenFile> files = new ArrayList<>();
    boolean peeks;

    /** The size of a datagram, which may be more than was received. */
    int size;
  }

  final int family;
  final int type;

  /** Those that the guest has set, for any channel that the socket comes to have. */
  final Map<SocketOption<?>, Object> options = new HashMap<>();

  long receiveTimeout = Wait.FOREVER;
  long sendTimeout = Wait.FOREVER;
  boolean isListening;

  /** An error that the next call is to report, or 0. */
  int error;

  Socket(int family, int type) {
    super(O_RDWR);
    this.family = family;
    this.type = type;
  }

  abstract void bind(Task task, SocketAddress address) throws IOException;

  void listen(int backlog) throws IOException {
    throw new Errno(Errno.EOPNOTSUPP);
  }

  /** Returns null if no connection waits. */
  Socket accept() throws IOException {
    throw new Errno(Errno.EOPNOTSUPP);
  }

  /**
   * Returns false if the connection is under way; the socket then polls writable when it is over.
   */
  abstract boolean connect(Task task, SocketAddress address) throws IOException;

  abstract void shutdown(boolean reading, boolean writing) throws IOException;

  /** These two give null for none. */
  abstract SocketAddress localAddress() throws IOException;

  abstract SocketAddress peerAddress() throws IOException;

  abstract int send(ByteBuffer source, Envelope envelope) throws IOException;

  abstract int receive(ByteBuffer target, Envelope envelope) throws IOException;

  /** The host's socket, or null. */
  NetworkChannel network() {
    return null;
  }

  @SuppressWarnings("unchecked")
  final <T extends NetworkChannel> T applyOptions(T channel) throws IOException {
    for (Map.Entry<SocketOption<?>, Object> option : options.entrySet()) {
      if (channel.supportedOptions().contains(option.getKey())) {
        channel.setOption((SocketOption<Object>) option.getKey(), option.getValue());
      }
    }
    return channel;
  }

  final void reportError() throws Errno {
    int pending = error;
    error = 0;
    Errno.require(pending == 0, pending);
  }

  @Override
  final Stat stat() {
    return Stat.ofOwn(Stat.S_IFSOCK | 0777, this);
  }

  @Override
  final int read(ByteBuffer target) throws IOException {
    Envelope envelope = new Envelope();
    int count = receive(target, envelope);
    for (OpenFile file : envelope.files) {
      file.release();
    }
    return count;
  }

  @Override
  final int write(ByteBuffer source) throws IOException {
    return send(source, new Envelope());
  }

  @Override
  final Wait newWait(Task task, boolean writes) {
    long limit = writes ? sendTimeout : receiveTimeout;
    return new Wait(task, limit, limit == Wait.FOREVER ? Errno.RESTART : Errno.EINTR);
  }

  /** Moves what fits, and leaves it in the source too if this is only a peek. */
  static int move(ByteBuffer source, ByteBuffer target, boolean peeks) {
    int count = Math.min(source.remaining(), target.remaining());
    target.put(source.slice(source.position(), count));
    source.position(source.position() + (peeks ? 0 : count));
    return count;
  }
}
