package ferry.runtime;

import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A Unix socket between a system's own processes: a pair, or one with a name that only they know.
 */
final class LocalSocket extends Socket {
  private static final int CAPACITY = 208 << 10;

  /** What each message costs beyond its bytes, so that empty ones fill a socket too. */
  private static final int OVERHEAD = 256;

  private static final int MAX_BACKLOG = 4096;

  /** A system's bound sockets, by abstract name or by path. */
  private static final class Directory {
    final Map<String, LocalSocket> sockets = new HashMap<>();
  }

  private record Message(ByteBuffer bytes, List<OpenFile> files, SocketAddress from) {}

  private final Guest owner;
  private final ArrayDeque<Message> inbox = new ArrayDeque<>();
  private final ArrayDeque<LocalSocket> backlog = new ArrayDeque<>();

  /** The sockets that have found this one full. */
  private final ArrayDeque<LocalSocket> senders = new ArrayDeque<>();

  private int used;
  private SocketAddress name;
  private LocalSocket peer;
  private boolean inputEnded;
  private boolean outputEnded;

  LocalSocket(Guest owner, int type) {
    super(AF_UNIX, type);
    this.owner = owner;
  }

  void pairWith(LocalSocket other) {
    peer = other;
    other.peer = this;
  }

  private Map<String, LocalSocket> directory() {
    Directory directory = owner.kernel.part(Directory.class);
    return (directory != null ? directory : owner.kernel.addPart(new Directory())).sockets;
  }

  /** Returns null if no socket of this system has the name. */
  LocalSocket lookUp(Guest guest, SocketAddress address) throws IOException {
    String text = ((SocketAddresses.Local) address).name;
    if (text.startsWith("\0")) {
      return directory().get(text);
    }
    Place place = PathCalls.find(guest, PathCalls.AT_FDCWD, text, true);
    return place.stat().type() == Stat.S_IFREG ? directory().get(place.name) : null;
  }

  /** An empty file stands for one with a path. */
  @Override
  void bind(Task task, SocketAddress address) throws IOException {
    Errno.require(name == null, Errno.EINVAL);
    String key = ((SocketAddresses.Local) address).name;
    if (key.startsWith("\0")) {
      Errno.require(!directory().containsKey(key), Errno.EADDRINUSE);
    } else {
      Place place = PathCalls.find(task.guest, PathCalls.AT_FDCWD, key, false);
      Errno.require(place.stat == null, Errno.EADDRINUSE);
      Files.createFile(place.writablePath());
      key = place.name;
    }
    directory().put(key, this);
    name = address;
  }

  @Override
  void listen(int limit) throws Errno {
    Errno.require(type != SOCK_DGRAM, Errno.EOPNOTSUPP);
    Errno.require(name != null && peer == null, Errno.EINVAL);
    isListening = true;
  }

  @Override
  Socket accept() throws Errno {
    Errno.require(isListening, Errno.EINVAL);
    return backlog.poll();
  }

  private LocalSocket reach(Guest guest, SocketAddress address) throws IOException {
    LocalSocket other = lookUp(guest, address);
    Errno.require(other != null, Errno.ECONNREFUSED);
    Errno.require(other.type == type, Errno.EPROTOTYPE);
    return other;
  }

  @Override
  boolean connect(Task task, SocketAddress address) throws IOException {
    if (type == SOCK_DGRAM) {
      peer = address == null ? null : reach(task.guest, address);
      return true;
    }
    Errno.require(peer == null && !isListening, Errno.EISCONN);
    LocalSocket server = reach(task.guest, address);
    Errno.require(server.isListening, Errno.ECONNREFUSED);
    Errno.require(server.backlog.size() < MAX_BACKLOG, Errno.EAGAIN);
    pairWith(new LocalSocket(server.owner, type));
    peer.name = server.name;
    server.backlog.add(peer);
    server.changes().wakeAll();
    return true;
  }

  @Override
  void shutdown(boolean reading, boolean writing) {
    inputEnded |= reading;
    outputEnded |= writing;
    changes().wakeAll();
    wakeSenders();
    if (peer != null && type != SOCK_DGRAM) {
      peer.inputEnded |= writing;
      peer.outputEnded |= reading;
      peer.changes().wakeAll();
    }
  }

  @Override
  SocketAddress localAddress() {
    return name;
  }

  @Override
  SocketAddress peerAddress() {
    return peer == null ? null : peer.name != null ? peer.name : new SocketAddresses.Local("");
  }

  @Override
  int send(ByteBuffer source, Envelope envelope) throws IOException {
    LocalSocket to =
        type == SOCK_DGRAM && envelope.address != null ? reach(owner, envelope.address) : peer;
    Errno.require(to != null, Errno.ENOTCONN);
    Errno.require(!outputEnded, Errno.EPIPE);
    Errno.require(!to.inputEnded, Errno.ECONNREFUSED);
    int room = CAPACITY - OVERHEAD - to.used;
    int size =
        type == SOCK_STREAM ? Math.min(source.remaining(), Math.max(room, 1)) : source.remaining();
    Errno.require(size <= CAPACITY - OVERHEAD, Errno.EMSGSIZE);
    if (size > room) {
      return to.refuse(this);
    } else if (size > 0 || type != SOCK_STREAM) {
      for (OpenFile file : envelope.files) {
        file.references++;
      }
      ByteBuffer bytes = ByteBuffer.allocate(size);
      move(source, bytes, false);
      to.inbox.add(new Message(bytes.flip(), envelope.files, name));
      to.used += size + OVERHEAD;
      to.changes().wakeAll();
      envelope.files = List.of();
    }
    return size;
  }

  private int refuse(LocalSocket sender) {
    if (!senders.contains(sender)) {
      senders.add(sender);
    }
    return BLOCKS;
  }

  private void wakeSenders() {
    while (!senders.isEmpty()) {
      senders.remove().changes().wakeAll();
    }
  }

  @Override
  int receive(ByteBuffer target, Envelope envelope) throws Errno {
    Errno.require(peer != null || type == SOCK_DGRAM, Errno.ENOTCONN);
    int count = 0;
    boolean hasAny = false;
    for (Message message : inbox.toArray(new Message[0])) {
      if (hasAny && (type != SOCK_STREAM || !target.hasRemaining() || !envelope.files.isEmpty())) {
        break;
      }
      hasAny = true;
      envelope.address = type == SOCK_STREAM ? null : message.from();
      envelope.size = type == SOCK_STREAM ? 0 : message.bytes().remaining();
      count += move(message.bytes(), target, envelope.peeks);
      if (!envelope.peeks) {
        take(message, envelope);
      }
    }
    return hasAny || inputEnded ? count : BLOCKS;
  }

  private void take(Message message, Envelope envelope) {
    envelope.files.addAll(message.files());
    if (!message.files().isEmpty()) {
      message.files().clear();
    }
    if (type != SOCK_STREAM || !message.bytes().hasRemaining()) {
      used -= inbox.remove().bytes().capacity() + OVERHEAD;
      wakeSenders();
    }
  }

  @Override
  int poll() {
    boolean isFull =
        peer != null && !outputEnded && peer.used > CAPACITY / 2 && peer.refuse(this) == BLOCKS;
    boolean isIdle = peer == null && type != SOCK_DGRAM && !isListening;
    return (!inbox.isEmpty() || !backlog.isEmpty() || inputEnded ? POLLIN : 0)
        | (isFull || isListening ? 0 : POLLOUT)
        | (isIdle || (inputEnded && outputEnded) ? POLLHUP : 0);
  }

  @Override
  long available() {
    long count = 0;
    for (Message message : inbox) {
      count += message.bytes().remaining();
      if (type != SOCK_STREAM) {
        break;
      }
    }
    return count;
  }

  @Override
  void close() throws IOException {
    shutdown(true, true);
    isListening = false;
    directory().values().remove(this);
    while (!backlog.isEmpty()) {
      backlog.remove().close();
    }
    while (!inbox.isEmpty()) {
      for (OpenFile file : inbox.remove().files()) {
        file.release();
      }
    }
  }
}
