package ferry.runtime;

import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * A host's TCP or Unix stream socket. Java can't ask whether one is ready without a selector, so a
 * poll accepts or reads ahead.
 */
final class StreamSocket extends Socket {
  private static final int INBOX_SIZE = 8 << 10;

  /**
   * One of the two is null. Java wants to know which before it binds, and a guest says so after.
   */
  private SocketChannel channel;

  private ServerSocketChannel server;
  private SocketChannel accepted;
  private final ByteBuffer inbox = ByteBuffer.allocate(INBOX_SIZE).limit(0);
  private boolean inputEnded;
  private boolean outputEnded;

  StreamSocket(int family) throws IOException {
    this(family, SocketChannel.open(SocketAddresses.protocolFamily(family)));
  }

  private StreamSocket(int family, SocketChannel channel) throws IOException {
    super(family, SOCK_STREAM);
    this.channel = channel;
    channel.configureBlocking(false);
  }

  @Override
  NetworkChannel network() {
    return server != null ? server : channel;
  }

  @Override
  void bind(Task task, SocketAddress address) throws IOException {
    Errno.require(localAddress() == null, Errno.EINVAL);
    if (family == AF_UNIX) {
      serve(address, 0); // Its file can be bound only once.
    } else {
      channel.bind(address);
    }
  }

  @Override
  void listen(int backlog) throws IOException {
    if (server == null) {
      Errno.require(!channel.isConnected() && !channel.isConnectionPending(), Errno.EINVAL);
      serve(channel.getLocalAddress(), backlog);
    }
    isListening = true;
  }

  private void serve(SocketAddress address, int backlog) throws IOException {
    Readiness.close(channel);
    ServerSocketChannel opened = ServerSocketChannel.open(SocketAddresses.protocolFamily(family));
    try {
      applyOptions(opened).bind(address, Math.max(backlog, 0)).configureBlocking(false);
    } catch (IOException e) {
      opened.close();
      renew();
      throw e;
    }
    server = opened;
    channel = null;
  }

  /** Java closes a channel that fails to connect, and a guest may try again. */
  private void renew() throws IOException {
    Readiness.close(channel);
    Readiness.close(server);
    server = null;
    channel = applyOptions(SocketChannel.open(SocketAddresses.protocolFamily(family)));
    channel.configureBlocking(false);
  }

  private boolean hasAccepted() throws IOException {
    accepted = accepted != null ? accepted : server.accept();
    if (accepted == null) {
      Readiness.watch(server, SelectionKey.OP_ACCEPT, changes());
    }
    return accepted != null;
  }

  @Override
  Socket accept() throws IOException {
    Errno.require(isListening, Errno.EINVAL);
    if (!hasAccepted()) {
      return null;
    }
    SocketChannel connection = accepted;
    accepted = null;
    StreamSocket socket = new StreamSocket(family, applyOptions(connection));
    socket.options.putAll(options);
    return socket;
  }

  @Override
  boolean connect(Task task, SocketAddress address) throws IOException {
    Errno.require(!isListening, Errno.EISCONN);
    if (server != null) {
      renew();
    }
    Errno.require(!isConnecting(), Errno.EALREADY);
    reportError();
    Errno.require(!channel.isConnected(), Errno.EISCONN);
    try {
      return channel.connect(address);
    } catch (IOException e) {
      renew();
      throw e;
    }
  }

  private boolean isConnecting() throws IOException {
    try {
      if (channel.isConnectionPending() && !channel.finishConnect()) {
        Readiness.watch(channel, SelectionKey.OP_CONNECT, changes());
        return true;
      }
    } catch (IOException e) {
      error = HostErrors.errno(e);
      renew();
    }
    return false;
  }

  private boolean isConnected() throws IOException {
    return channel != null && !isConnecting() && channel.isConnected();
  }

  @Override
  void shutdown(boolean reading, boolean writing) throws IOException {
    Errno.require(isListening || isConnected(), Errno.ENOTCONN);
    isListening &= !reading;
    if (writing && channel != null) {
      channel.shutdownOutput();
    }
    inputEnded |= reading;
    outputEnded |= writing;
    changes().wakeAll();
  }

  @Override
  SocketAddress localAddress() throws IOException {
    return network().getLocalAddress();
  }

  @Override
  SocketAddress peerAddress() throws IOException {
    return isConnected() ? channel.getRemoteAddress() : null;
  }

  @Override
  int send(ByteBuffer source, Envelope envelope) throws IOException {
    Errno.require(envelope.files.isEmpty(), Errno.EOPNOTSUPP);
    if (channel != null && isConnecting()) {
      return BLOCKS;
    }
    reportError();
    Errno.require(isConnected() && !outputEnded, Errno.EPIPE);
    int count = channel.write(source);
    if (source.hasRemaining()) {
      Readiness.watch(channel, SelectionKey.OP_WRITE, changes());
    }
    return count == 0 && source.hasRemaining() ? BLOCKS : count;
  }

  private int readInto(ByteBuffer target) throws IOException {
    try {
      int count = inputEnded ? -1 : channel.read(target);
      inputEnded = count < 0;
      if (count == 0) {
        Readiness.watch(channel, SelectionKey.OP_READ, changes());
      }
      return Math.max(count, 0);
    } catch (IOException e) {
      error = HostErrors.errno(e);
      inputEnded = true;
      return 0;
    }
  }

  private void readAhead() throws IOException {
    if (inbox.remaining() < INBOX_SIZE) {
      readInto(inbox.compact());
      inbox.flip();
    }
  }

  @Override
  int receive(ByteBuffer target, Envelope envelope) throws IOException {
    if (channel != null && isConnecting()) {
      return BLOCKS;
    }
    Errno.require(error != 0 || isConnected(), Errno.ENOTCONN);
    if (envelope.peeks && error == 0) {
      readAhead();
    }
    int count = move(inbox, target, envelope.peeks);
    count += envelope.peeks || !target.hasRemaining() || error != 0 ? 0 : readInto(target);
    if (count == 0) {
      reportError();
    }
    return count > 0 || inputEnded || !target.hasRemaining() ? count : BLOCKS;
  }

  @Override
  int poll() throws IOException {
    if (server != null) {
      return !isListening ? POLLHUP : hasAccepted() ? POLLIN : 0;
    } else if (isConnecting()) {
      return 0;
    } else if (!channel.isConnected()) {
      return POLLOUT | POLLHUP | (error != 0 ? POLLERR | POLLIN : 0);
    } else if (!inbox.hasRemaining()) {
      readAhead();
    }
    return (inbox.hasRemaining() || inputEnded ? POLLIN : 0)
        | (Readiness.isWatching(channel, SelectionKey.OP_WRITE) ? 0 : POLLOUT)
        | (inputEnded && outputEnded ? POLLHUP : 0)
        | (error != 0 ? POLLERR : 0);
  }

  @Override
  long available() throws IOException {
    if (isConnected()) {
      readAhead();
    }
    return inbox.remaining();
  }

  @Override
  void close() throws IOException {
    Readiness.close(accepted);
    Readiness.close(server);
    Readiness.close(channel);
  }
}
