package ferry.runtime;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.FileSystems;

/** The syscalls that make, name and connect sockets. */
final class SocketCalls {
  private static final int TYPE_BITS = 0xf;
  private static final int FLAGS = OpenFile.O_NONBLOCK | OpenFile.O_CLOEXEC;
  private static final int IPPROTO_TCP = 6;
  private static final int IPPROTO_UDP = 17;

  private SocketCalls() {}

  static Socket get(Task task, int fd) throws Errno {
    if (task.guest.descriptors.get(fd) instanceof Socket socket) {
      return socket;
    }
    throw new Errno(Errno.ENOTSOCK);
  }

  private static int add(Task task, Socket socket, int flags) throws IOException {
    socket.flags |= flags & OpenFile.O_NONBLOCK;
    return task.guest.descriptors.add(socket, (flags & OpenFile.O_CLOEXEC) != 0);
  }

  private static LocalSocket newLocal(Task task, int typeAndFlags, int protocol) throws Errno {
    int type = typeAndFlags & TYPE_BITS;
    Errno.require((typeAndFlags & ~(TYPE_BITS | FLAGS)) == 0, Errno.EINVAL);
    boolean isKnown =
        type == Socket.SOCK_STREAM || type == Socket.SOCK_DGRAM || type == Socket.SOCK_SEQPACKET;
    Errno.require(isKnown && protocol == 0, Errno.EPROTONOSUPPORT);
    return new LocalSocket(task.guest, type);
  }

  static int socket(Task task, int family, int typeAndFlags, int protocol) throws IOException {
    if (family == Socket.AF_UNIX) {
      return add(task, newLocal(task, typeAndFlags, protocol), typeAndFlags);
    }
    int type = typeAndFlags & TYPE_BITS;
    Errno.require((typeAndFlags & ~(TYPE_BITS | FLAGS)) == 0, Errno.EINVAL);
    Errno.require(family == Socket.AF_INET || family == Socket.AF_INET6, Errno.EAFNOSUPPORT);
    Errno.require(task.kernel.allowsNetwork, Errno.EACCES);
    int only =
        type == Socket.SOCK_STREAM ? IPPROTO_TCP : type == Socket.SOCK_DGRAM ? IPPROTO_UDP : 0;
    Errno.require(only != 0 && (protocol == 0 || protocol == only), Errno.EPROTONOSUPPORT);
    try {
      return add(
          task,
          type == Socket.SOCK_STREAM
              ? new StreamSocket(family)
              : new DatagramSocket(task.guest, family),
          typeAndFlags);
    } catch (UnsupportedOperationException e) {
      throw new Errno(Errno.EAFNOSUPPORT);
    }
  }

  static int socketpair(Task task, int family, int typeAndFlags, int protocol, int result)
      throws IOException {
    Errno.require(family == Socket.AF_UNIX, Errno.EOPNOTSUPP);
    Memory memory = task.guest.memory;
    memory.check(result, 8);
    task.guest.descriptors.findFree(task.guest.descriptors.findFree(0) + 1);
    LocalSocket first = newLocal(task, typeAndFlags, protocol);
    LocalSocket second = newLocal(task, typeAndFlags, protocol);
    first.pairWith(second);
    memory.putInt(result, add(task, first, typeAndFlags));
    memory.putInt(result + 4, add(task, second, typeAndFlags));
    return 0;
  }

  /**
   * A Unix stream socket with a path on the host is the host's, so that its processes can use it.
   */
  private static Place hostPlace(Task task, Socket socket, SocketAddress address, boolean follows)
      throws IOException {
    if (!(address instanceof SocketAddresses.Local local)
        || local.name.startsWith("\0")
        || socket.type != Socket.SOCK_STREAM
        || !task.kernel.allowsNetwork) {
      return null;
    }
    Place place = PathCalls.find(task.guest, PathCalls.AT_FDCWD, local.name, follows);
    return place.path != null && place.path.getFileSystem() == FileSystems.getDefault()
        ? place
        : null;
  }

  /** Puts a host's socket in the place of one of ours that has yet to be used. */
  private static Socket onHost(Kernel kernel, Socket socket) throws IOException {
    if (!(socket instanceof LocalSocket)) {
      return socket;
    }
    Errno.require(socket.peerAddress() == null && !socket.isListening, Errno.EINVAL);
    Socket host = new StreamSocket(Socket.AF_UNIX);
    host.flags = socket.flags;
    host.receiveTimeout = socket.receiveTimeout;
    host.sendTimeout = socket.sendTimeout;
    for (Guest guest : kernel.processes.values()) {
      for (int fd = 0; fd < guest.descriptors.size(); fd++) {
        if (guest.descriptors.find(fd) == socket) {
          guest.descriptors.put(fd, host, guest.descriptors.closesOnExec(fd));
        }
      }
    }
    return host;
  }

  static int bind(Task task, int fd, int name, int size) throws IOException {
    Socket socket = get(task, fd);
    SocketAddress address = SocketAddresses.read(task.guest.memory, socket.family, name, size);
    Errno.require(address != null, Errno.EAFNOSUPPORT);
    Place place = hostPlace(task, socket, address, false);
    if (place != null) {
      Errno.require(place.stat == null, Errno.EADDRINUSE);
      address = UnixDomainSocketAddress.of(place.writablePath());
      socket = onHost(task.kernel, socket);
    }
    socket.bind(task, address);
    return 0;
  }

  static int listen(Task task, int fd, int backlog) throws IOException {
    get(task, fd).listen(backlog);
    return 0;
  }

  static int accept(Task task, int fd, int name, int size, int flags) throws IOException {
    Socket server = get(task, fd);
    Errno.require((flags & ~FLAGS) == 0, Errno.EINVAL);
    task.guest.descriptors.findFree(0);
    Socket socket;
    server.references++;
    try (Wait wait = server.newWait(task, false)) {
      while ((socket = server.accept()) == null) {
        Errno.require(!server.isNonBlocking() && wait.sleepOn(server.changes()), Errno.EAGAIN);
      }
    } finally {
      server.release();
    }
    int accepted = add(task, socket, flags);
    if (name != 0) {
      SocketAddresses.write(task.guest.memory, socket.family, socket.peerAddress(), name, size);
    }
    return accepted;
  }

  static int connect(Task task, int fd, int name, int size) throws IOException {
    Socket socket = get(task, fd);
    SocketAddress address = SocketAddresses.read(task.guest.memory, socket.family, name, size);
    Errno.require(address != null || socket.type == Socket.SOCK_DGRAM, Errno.EAFNOSUPPORT);
    Place place = hostPlace(task, socket, address, true);
    if (place != null && place.stat().type() != Stat.S_IFREG) {
      address = UnixDomainSocketAddress.of(place.path);
      socket = onHost(task.kernel, socket);
    }
    if (socket.connect(task, address)) {
      return 0;
    }
    socket.references++;
    try (Wait wait = new Wait(task, socket.sendTimeout, Errno.EINTR)) {
      while (socket.isNonBlocking() || (socket.poll() & OpenFile.POLLOUT) == 0) {
        Errno.require(!socket.isNonBlocking() && wait.sleepOn(socket.changes()), Errno.EINPROGRESS);
      }
      socket.reportError();
    } finally {
      socket.release();
    }
    return 0;
  }

  static int name(Task task, int fd, int name, int size, boolean ofPeer) throws IOException {
    Socket socket = get(task, fd);
    SocketAddress address = ofPeer ? socket.peerAddress() : socket.localAddress();
    Errno.require(address != null || !ofPeer, Errno.ENOTCONN);
    SocketAddresses.write(task.guest.memory, socket.family, address, name, size);
    return 0;
  }

  static int shutdown(Task task, int fd, int how) throws IOException {
    Socket socket = get(task, fd);
    Errno.require(how >= 0 && how <= 2, Errno.EINVAL);
    socket.shutdown(how != 1, how != 0);
    return 0;
  }
}
