package ferry.runtime;

import java.net.ConnectException;
import java.net.PortUnreachableException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.ReadOnlyFileSystemException;
import java.util.Map;

/** Finds the errno behind an exception from the JDK, which keeps only its class and its text. */
final class HostErrors {
  private static final Map<String, Integer> BY_TEXT =
      Map.ofEntries(
          Map.entry("Operation not permitted", Errno.EPERM),
          Map.entry("No such file or directory", Errno.ENOENT),
          Map.entry("No such device or address", Errno.ENXIO),
          Map.entry("Bad file descriptor", Errno.EBADF),
          Map.entry("Resource temporarily unavailable", Errno.EAGAIN),
          Map.entry("Cannot allocate memory", Errno.ENOMEM),
          Map.entry("Permission denied", Errno.EACCES),
          Map.entry("Device or resource busy", Errno.EBUSY),
          Map.entry("File exists", Errno.EEXIST),
          Map.entry("Invalid cross-device link", Errno.EXDEV),
          Map.entry("Not a directory", Errno.ENOTDIR),
          Map.entry("Is a directory", Errno.EISDIR),
          Map.entry("Invalid argument", Errno.EINVAL),
          Map.entry("Too many open files in system", Errno.ENFILE),
          Map.entry("Too many open files", Errno.EMFILE),
          Map.entry("Text file busy", Errno.ETXTBSY),
          Map.entry("File too large", Errno.EFBIG),
          Map.entry("No space left on device", Errno.ENOSPC),
          Map.entry("Illegal seek", Errno.ESPIPE),
          Map.entry("Read-only file system", Errno.EROFS),
          Map.entry("Too many links", Errno.EMLINK),
          Map.entry("Broken pipe", Errno.EPIPE),
          Map.entry("No locks available", Errno.ENOLCK),
          Map.entry("File name too long", Errno.ENAMETOOLONG),
          Map.entry("Directory not empty", Errno.ENOTEMPTY),
          Map.entry("Operation not supported", Errno.EOPNOTSUPP),
          Map.entry("Connection reset by peer", Errno.ECONNRESET),
          Map.entry("Connection reset", Errno.ECONNRESET),
          Map.entry("Connection refused", Errno.ECONNREFUSED),
          Map.entry("Connection timed out", Errno.ETIMEDOUT),
          Map.entry("Address already in use", Errno.EADDRINUSE),
          Map.entry("Cannot assign requested address", Errno.EADDRNOTAVAIL),
          Map.entry("Network is unreachable", Errno.ENETUNREACH),
          Map.entry("No route to host", Errno.EHOSTUNREACH),
          Map.entry("Message too long", Errno.EMSGSIZE),
          Map.entry("Transport endpoint is not connected", Errno.ENOTCONN),
          Map.entry("Exec format error", Errno.ENOEXEC),
          Map.entry("Stale file handle", Errno.ESTALE),
          Map.entry("Disk quota exceeded", Errno.EDQUOT));

  private HostErrors() {}

  /** Returns the errno for an exception: EIO if nothing better is known. */
  static int errno(Exception e) {
    if (e instanceof Errno errno) {
      return errno.number;
    } else if (e instanceof NoSuchFileException) {
      return Errno.ENOENT;
    } else if (e instanceof AccessDeniedException) {
      return Errno.EACCES;
    } else if (e instanceof FileAlreadyExistsException) {
      return Errno.EEXIST;
    } else if (e instanceof DirectoryNotEmptyException) {
      return Errno.ENOTEMPTY;
    } else if (e instanceof NotDirectoryException) {
      return Errno.ENOTDIR;
    } else if (e instanceof NotLinkException) {
      return Errno.EINVAL;
    } else if (e instanceof AtomicMoveNotSupportedException) {
      return Errno.EXDEV;
    } else if (e instanceof PortUnreachableException) {
      return Errno.ECONNREFUSED;
    } else if (e instanceof ReadOnlyFileSystemException) {
      return Errno.EROFS;
    } else if (e instanceof UnsupportedOperationException) {
      return Errno.EOPNOTSUPP;
    } else if (e instanceof IllegalArgumentException) {
      return Errno.EINVAL;
    }
    String text =
        String.valueOf(e instanceof FileSystemException f ? f.getReason() : e.getMessage());
    // The JDK adds words of its own to this one.
    if (text.contains("symbolic link") || text.contains("NOFOLLOW_LINKS")) {
      return Errno.ELOOP;
    }
    for (Map.Entry<String, Integer> entry : BY_TEXT.entrySet()) {
      // java.io puts it in brackets after the file's name, and java.net before the address.
      if (text.endsWith("(" + entry.getKey() + ")") || text.startsWith(entry.getKey() + ":")) {
        return entry.getValue();
      }
    }
    return BY_TEXT.getOrDefault(
        text, e instanceof ConnectException ? Errno.ECONNREFUSED : Errno.EIO);
  }
}
