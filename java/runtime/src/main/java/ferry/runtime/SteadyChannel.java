package ferry.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * A host file's channel that an interrupt doesn't close, for guests that run on their embedder's
 * threads. A close would drop every lock that the JVM has on the file. It works only by position.
 */
final class SteadyChannel extends FileChannel {
  /** On Unix an asynchronous channel does ordinary I/O on its executor's threads. */
  private static final class CallingThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable work) {
      work.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }

  private final AsynchronousFileChannel channel;
  private final Path path;
  private final Set<OpenOption> access = new HashSet<>();

  /** The same file, opened for mapping. */
  private final List<FileChannel> others = new ArrayList<>();

  private SteadyChannel(Path path, Set<OpenOption> options, FileAttribute<?>[] creation)
      throws IOException {
    this.path = path;
    channel =
        AsynchronousFileChannel.open(
            path,
            options,
            Names.isHostUnix(path.getFileSystem()) ? new CallingThread() : null,
            creation);
    access.addAll(options);
    access.removeAll(ChannelFile.CREATING);
  }

  static FileChannel openSteady(Path path, Set<OpenOption> options, FileAttribute<?>[] creation)
      throws IOException {
    return new SteadyChannel(path, options, creation);
  }

  private static <T> T await(Future<T> result) throws IOException {
    boolean wasInterrupted = false;
    try {
      while (true) {
        try {
          return result.get();
        } catch (InterruptedException e) {
          wasInterrupted = true;
        } catch (ExecutionException e) {
          throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    return await(channel.read(target, position));
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return await(channel.write(source, position));
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    channel.truncate(size);
    return this;
  }

  @Override
  public void force(boolean metadata) throws IOException {
    channel.force(metadata);
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    return channel.tryLock(position, size, shared);
  }

  /** Only a plain channel can map, so it is used on a thread that nobody interrupts. */
  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) throws IOException {
    FutureTask<MappedByteBuffer> mapping =
        new FutureTask<>(() -> mapper().map(mode, position, size));
    Background.WORKERS.execute(mapping);
    return await(mapping);
  }

  /** The caller has seen to it that the path still leads to the file. */
  private FileChannel mapper() throws IOException {
    if (others.isEmpty()) {
      others.add(FileChannel.open(path, access));
    }
    return others.get(0);
  }

  @Override
  protected void implCloseChannel() throws IOException {
    channel.close();
    for (FileChannel other : others) {
      other.close();
    }
  }

  @Override
  public int read(ByteBuffer target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int write(ByteBuffer source) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long position() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileChannel position(long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long position, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }
}
