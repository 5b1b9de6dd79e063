package ferry.runtime;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;

/** A host's UDP socket. */
final class DatagramSocket extends Socket {
  private static final int MAX_SIZE = 65535;

  private record Datagram(ByteBuffer bytes, SocketAddress from) {}

  private final Guest owner;
  private final DatagramChannel channel;
  private final ArrayDeque<Datagram> inbox = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(MAX_SIZE);

  DatagramSocket(Guest owner, int family) throws IOException {
    super(family, SOCK_DGRAM);
    this.owner = owner;
    channel = DatagramChannel.open(SocketAddresses.protocolFamily(family));
    channel.configureBlocking(false);
  }

  @Override
  NetworkChannel network() {
    return channel;
  }

  @Override
  void bind(Task task, SocketAddress address) throws IOException {
    Errno.require(localAddress() == null, Errno.EINVAL);
    channel.bind(address);
  }

  /** A null address ends the connection. Java can't connect to port 0, as getaddrinfo likes to. */
  @Override
  boolean connect(Task task, SocketAddress address) throws IOException {
    channel.disconnect();
    if (address instanceof InetSocketAddress to) {
      channel.connect(to.getPort() == 0 ? new InetSocketAddress(to.getAddress(), 9) : to);
    }
    return true;
  }

  @Override
  void shutdown(boolean reading, boolean writing) throws Errno {
    Errno.require(channel.isConnected(), Errno.ENOTCONN);
  }

  @Override
  SocketAddress localAddress() throws IOException {
    return channel.getLocalAddress();
  }

  @Override
  SocketAddress peerAddress() throws IOException {
    return channel.getRemoteAddress();
  }

  @Override
  int send(ByteBuffer source, Envelope envelope) throws IOException {
    reportError();
    SocketAddress to = envelope.address != null ? envelope.address : peerAddress();
    Errno.require(to != null, Errno.EDESTADDRREQ);
    Errno.require(!channel.isConnected() || to.equals(peerAddress()), Errno.EISCONN);
    int size = source.remaining();
    if (NameService.serves(owner, (InetSocketAddress) to)) {
      NameService.ask(owner.kernel, source, answer -> deliver(answer, to));
    } else if (channel.send(source, to) == 0 && size > 0) {
      Readiness.watch(channel, SelectionKey.OP_WRITE, changes());
      return BLOCKS;
    }
    return size;
  }

  private void deliver(ByteBuffer bytes, SocketAddress from) {
    inbox.add(new Datagram(bytes, from));
    changes().wakeAll();
  }

  private boolean hasDatagram() throws IOException {
    try {
      SocketAddress from =
          inbox.isEmpty() && localAddress() != null ? channel.receive(buffer.clear()) : null;
      if (from != null) {
        inbox.add(
            new Datagram(ByteBuffer.allocate(buffer.position()).put(buffer.flip()).flip(), from));
      } else if (inbox.isEmpty()) {
        Readiness.watch(channel, SelectionKey.OP_READ, changes());
      }
    } catch (IOException e) {
      error = HostErrors.errno(e);
    }
    return !inbox.isEmpty();
  }

  @Override
  int receive(ByteBuffer target, Envelope envelope) throws IOException {
    if (!hasDatagram()) {
      reportError();
      return BLOCKS;
    }
    Datagram datagram = envelope.peeks ? inbox.peek() : inbox.remove();
    envelope.address = datagram.from();
    envelope.size = datagram.bytes().remaining();
    return move(datagram.bytes(), target, true);
  }

  @Override
  int poll() throws IOException {
    return (hasDatagram() ? POLLIN : 0) | POLLOUT | (error != 0 ? POLLERR : 0);
  }

  @Override
  long available() throws IOException {
    return hasDatagram() ? inbox.peek().bytes().remaining() : 0;
  }

  @Override
  void close() throws IOException {
    Readiness.close(channel);
  }
}
