package ferry.runtime;

import java.io.IOException;

/** The syscalls that send and receive on sockets. */
final class MessageCalls {
  private static final int MSG_OOB = 1;
  private static final int MSG_PEEK = 2;
  private static final int MSG_CTRUNC = 8;
  private static final int MSG_TRUNC = 0x20;
  private static final int MSG_DONTWAIT = 0x40;
  private static final int MSG_WAITALL = 0x100;
  private static final int MSG_ERRQUEUE = 0x2000;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;
  private static final int SOL_SOCKET = 0xffff;
  private static final int SCM_RIGHTS = 1;
  private static final int MAX_RIGHTS = 253;
  private static final int MAX_MESSAGES = 1024;

  // The fields of a struct msghdr, and of the mmsghdr around it.
  private static final int NAME = 0;
  private static final int NAME_SIZE = 4;
  private static final int VECTOR = 8;
  private static final int VECTOR_COUNT = 12;
  private static final int CONTROL = 16;
  private static final int CONTROL_SIZE = 20;
  private static final int FLAGS = 24;
  private static final int SENT = 28;
  private static final int MMSGHDR_SIZE = 32;
  private static final int CMSGHDR_SIZE = 12;

  private MessageCalls() {}

  /** Moves a datagram, or bytes of a stream. An error after some of those gives a short count. */
  private static int transfer(
      Task task,
      Socket socket,
      Memory memory,
      int address,
      int length,
      int flags,
      Socket.Envelope envelope,
      boolean sends)
      throws IOException {
    Errno.require((flags & MSG_OOB) == 0, Errno.EOPNOTSUPP);
    Errno.require((flags & MSG_ERRQUEUE) == 0, Errno.EAGAIN);
    boolean wantsAll =
        socket.type == Socket.SOCK_STREAM
            && (sends || (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL);
    envelope.peeks = (flags & MSG_PEEK) != 0;
    int done = 0;
    socket.references++;
    try (Wait wait = socket.newWait(task, sends)) {
      for (int count = OpenFile.BLOCKS;
          count == OpenFile.BLOCKS || (wantsAll && count > 0 && done < length);
          done += Math.max(count, 0)) {
        count =
            sends
                ? socket.send(memory.window(address + done, length - done), envelope)
                : socket.receive(memory.window(address + done, length - done), envelope);
        boolean mayWait = !socket.isNonBlocking() && (flags & MSG_DONTWAIT) == 0;
        Errno.require(
            count != OpenFile.BLOCKS || (mayWait && wait.sleepOn(socket.changes())), Errno.EAGAIN);
      }
    } catch (IOException e) {
      if (HostErrors.errno(e) == Errno.EPIPE && (flags & MSG_NOSIGNAL) == 0) {
        SignalCalls.brokenPipe(task);
      }
      if (done == 0) {
        throw e;
      }
    } finally {
      socket.release();
    }
    return done;
  }

  private static Socket.Envelope addressed(Memory memory, Socket socket, int name, int size)
      throws IOException {
    Socket.Envelope envelope = new Socket.Envelope();
    envelope.address =
        name == 0 || size == 0 ? null : SocketAddresses.read(memory, socket.family, name, size);
    return envelope;
  }

  static int sendto(Task task, int fd, int buffer, int length, int flags, int name, int size)
      throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    return transfer(
        task,
        socket,
        memory,
        buffer,
        Transfers.usable(memory, buffer, length),
        flags,
        addressed(memory, socket, name, size),
        true);
  }

  static int sendmsg(Task task, int fd, int header, int flags) throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    Socket.Envelope envelope =
        addressed(memory, socket, memory.getInt(header + NAME), memory.getInt(header + NAME_SIZE));
    readRights(
        task.guest,
        memory.getInt(header + CONTROL),
        memory.getInt(header + CONTROL_SIZE),
        envelope);
    Vectors vectors =
        new Vectors(memory, memory.getInt(header + VECTOR), memory.getInt(header + VECTOR_COUNT));
    int length = Math.min(vectors.size, Memory.MAX_TRANSFER);
    Memory scratch = Memory.scratch(length);
    vectors.copy(0, scratch, length, true);
    return transfer(task, socket, scratch, 0, length, flags, envelope, true);
  }

  private static void readRights(Guest guest, int control, int size, Socket.Envelope envelope)
      throws Errno {
    Memory memory = guest.memory;
    for (int at = 0, length; size - at >= CMSGHDR_SIZE; at += (length + 3) & -4) {
      length = memory.getInt(control + at);
      boolean isRights =
          memory.getInt(control + at + 4) == SOL_SOCKET
              && memory.getInt(control + at + 8) == SCM_RIGHTS;
      Errno.require(isRights && length >= CMSGHDR_SIZE && length <= size - at, Errno.EINVAL);
      for (int field = CMSGHDR_SIZE; field + 4 <= length; field += 4) {
        Errno.require(envelope.files.size() < MAX_RIGHTS, Errno.EINVAL);
        envelope.files.add(guest.descriptors.get(memory.getInt(control + at + field)));
      }
    }
  }

  static int sendmmsg(Task task, int fd, int headers, int count, int flags) throws IOException {
    int sent = 0;
    try {
      for (; sent < Math.min(Integer.toUnsignedLong(count), MAX_MESSAGES); sent++) {
        int header = headers + sent * MMSGHDR_SIZE;
        task.guest.memory.putInt(header + SENT, sendmsg(task, fd, header, flags));
      }
    } catch (IOException e) {
      if (sent == 0) {
        throw e;
      }
    }
    return sent;
  }

  private static void writeSender(
      Memory memory, Socket socket, Socket.Envelope envelope, int name, int sizeAddress)
      throws Errno {
    if (name != 0 && envelope.address != null) {
      SocketAddresses.write(memory, socket.family, envelope.address, name, sizeAddress);
    } else if (name != 0) {
      memory.putInt(sizeAddress, 0);
    }
  }

  static int recvfrom(
      Task task, int fd, int buffer, int length, int flags, int name, int sizeAddress)
      throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    Socket.Envelope envelope = new Socket.Envelope();
    int count =
        transfer(
            task,
            socket,
            memory,
            buffer,
            Transfers.usable(memory, buffer, length),
            flags,
            envelope,
            false);
    writeRights(task.guest, 0, 0, envelope, flags);
    writeSender(memory, socket, envelope, name, sizeAddress);
    return (flags & MSG_TRUNC) != 0 ? Math.max(count, envelope.size) : count;
  }

  static int recvmsg(Task task, int fd, int header, int flags) throws IOException {
    Socket socket = SocketCalls.get(task, fd);
    Memory memory = task.guest.memory;
    Vectors vectors =
        new Vectors(memory, memory.getInt(header + VECTOR), memory.getInt(header + VECTOR_COUNT));
    int room = memory.getInt(header + CONTROL_SIZE);
    memory.check(memory.getInt(header + CONTROL), room);
    Memory scratch = Memory.scratch(Math.min(vectors.size, Memory.MAX_TRANSFER));
    Socket.Envelope envelope = new Socket.Envelope();
    int count = transfer(task, socket, scratch, 0, scratch.end(), flags, envelope, false);
    vectors.copy(0, scratch, count, false);
    int passed = writeRights(task.guest, memory.getInt(header + CONTROL), room, envelope, flags);
    memory.putInt(header + CONTROL_SIZE, passed == 0 ? 0 : CMSGHDR_SIZE + 4 * passed);
    memory.putInt(
        header + FLAGS,
        (envelope.size > count ? MSG_TRUNC : 0)
            | (passed < envelope.files.size() ? MSG_CTRUNC : 0));
    writeSender(memory, socket, envelope, memory.getInt(header + NAME), header + NAME_SIZE);
    return (flags & MSG_TRUNC) != 0 ? Math.max(count, envelope.size) : count;
  }

  /** Returns how many files got descriptors. The others are closed. */
  private static int writeRights(
      Guest guest, int control, int room, Socket.Envelope envelope, int flags) throws IOException {
    int passed = 0;
    for (OpenFile file : envelope.files) {
      try {
        if (CMSGHDR_SIZE + 4 * (passed + 1) <= room) {
          guest.memory.putInt(
              control + CMSGHDR_SIZE + 4 * passed,
              guest.descriptors.add(file, (flags & MSG_CMSG_CLOEXEC) != 0));
          guest.memory.putInt(control, CMSGHDR_SIZE + 4 * ++passed);
          guest.memory.putInt(control + 4, SOL_SOCKET);
          guest.memory.putInt(control + 8, SCM_RIGHTS);
        }
      } catch (Errno e) {
        room = 0; // The table is full.
      }
      file.release();
    }
    return passed;
  }
}
