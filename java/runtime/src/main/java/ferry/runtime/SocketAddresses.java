package ferry.runtime;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;

/** A struct sockaddr, to and from Java's addresses. */
final class SocketAddresses {
  private static final int MAX_SIZE = 128;
  private static final int INET_SIZE = 16;
  private static final int INET6_SIZE = 28;
  private static final int UNIX_SIZE = 110;

  /** A Unix socket's name as the guest gave it. An abstract one starts with a zero. */
  static final class Local extends SocketAddress {
    private static final long serialVersionUID = 1;

    final String name;

    Local(String name) {
      this.name = name;
    }
  }

  private SocketAddresses() {}

  static ProtocolFamily protocolFamily(int family) {
    return family == Socket.AF_UNIX
        ? StandardProtocolFamily.UNIX
        : family == Socket.AF_INET ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
  }

  /** Returns null for AF_UNSPEC. */
  static SocketAddress read(Memory memory, int family, int address, int size) throws IOException {
    Errno.require(size >= 2 && size <= MAX_SIZE, Errno.EINVAL);
    byte[] bytes = new byte[size];
    memory.getBytes(address, bytes, 0, size);
    if (memory.getShort(address) == 0) {
      return null;
    }
    Errno.require(
        memory.getShort(address) == family,
        family == Socket.AF_UNIX ? Errno.EINVAL : Errno.EAFNOSUPPORT);
    if (family == Socket.AF_UNIX) {
      Errno.require(size > 2 && size <= UNIX_SIZE, Errno.EINVAL);
      return new Local(
          bytes[2] == 0
              ? new String(bytes, 2, size - 2, StandardCharsets.ISO_8859_1)
              : memory.getString(address + 2, size - 2));
    }
    boolean isSix = family == Socket.AF_INET6;
    Errno.require(size >= (isSix ? INET6_SIZE - 4 : INET_SIZE), Errno.EINVAL);
    byte[] host = new byte[isSix ? 16 : 4];
    memory.getBytes(address + (isSix ? 8 : 4), host, 0, host.length);
    int scope = isSix && size >= INET6_SIZE ? memory.getInt(address + 24) : 0;
    InetAddress inet =
        scope > 0 ? Inet6Address.getByAddress(null, host, scope) : InetAddress.getByAddress(host);
    return new InetSocketAddress(inet, (bytes[2] & 0xff) << 8 | (bytes[3] & 0xff));
  }

  /** Writes as much as {@code sizeAddress} says there is room for, and there the whole size. */
  static void write(Memory memory, int family, SocketAddress name, int address, int sizeAddress)
      throws Errno {
    int room = memory.getInt(sizeAddress);
    Errno.require(room >= 0, Errno.EINVAL);
    Memory encoded = memory.scratchLike(MAX_SIZE + 2);
    encoded.putShort(0, family);
    int size =
        family == Socket.AF_UNIX
            ? encodeLocal(encoded, name)
            : encodeInet(encoded, family, (InetSocketAddress) name);
    memory.putBytes(address, encoded.bytes(), 0, Math.min(room, size));
    memory.putInt(sizeAddress, size);
  }

  private static int encodeLocal(Memory encoded, SocketAddress name) {
    String text =
        name instanceof Local local
            ? local.name
            : name instanceof UnixDomainSocketAddress host ? Names.toName(host.getPath()) : "";
    encoded.putLatin1(2, text);
    return 2 + text.length() + (text.isEmpty() || text.charAt(0) == 0 ? 0 : 1);
  }

  private static int encodeInet(Memory encoded, int family, InetSocketAddress name) {
    boolean isSix = family == Socket.AF_INET6;
    if (name != null) {
      byte[] host = name.getAddress().getAddress();
      encoded.putByte(2, name.getPort() >> 8);
      encoded.putByte(3, name.getPort());
      if (isSix && host.length == 4) {
        encoded.putShort(18, 0xffff); // an IPv4 address, mapped
      }
      encoded.putBytes(isSix ? 24 - host.length : 4, host, 0, isSix ? host.length : 4);
      encoded.putInt(24, name.getAddress() instanceof Inet6Address six ? six.getScopeId() : 0);
    }
    return isSix ? INET6_SIZE : INET_SIZE;
  }
}
