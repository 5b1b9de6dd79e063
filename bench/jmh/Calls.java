package calls;

import com.sun.jna.Native;
import demo.Small;
import demo.Sqlite;
import demo.Zlib;
import ferry.runtime.Sandbox;
import java.nio.file.Path;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import run.endive.compiler.MachineFactoryCompiler;
import run.endive.runtime.ByteArrayMemory;
import run.endive.runtime.ExportFunction;
import run.endive.runtime.ImportValues;
import run.endive.runtime.Instance;
import run.endive.runtime.Machine;
import run.endive.wasi.WasiPreview1;
import run.endive.wasm.Parser;
import run.endive.wasm.WasmModule;

/**
 * The cost of crossing from Java to C. Each name is the job, then the engine. Files are in the
 * current folder.
 */
@State(Scope.Thread)
public class Calls {
  int a = 2;
  int b = 3;

  static final class Jni {
    static {
      System.load(Path.of("libsmall.so").toAbsolutePath().toString());
    }

    static native int add(int a, int b);

    static native int ends(byte[] bytes);
  }

  /** JNA's direct mapping, which is its fastest. */
  static final class Jna {
    static {
      Native.register(Jna.class, Path.of("libsmall.so").toAbsolutePath().toString());
    }

    static native int add(int a, int b);

    static native int ends(byte[] bytes, int size);
  }

  /** A module that the peer has already compiled. */
  static final class Compiled {
    final WasmModule module;
    final Function<Instance, Machine> machine;
    final ImportValues imports =
        ImportValues.builder()
            .addFunction(WasiPreview1.builder().build().toHostFunctions())
            .build();

    Compiled(String name) {
      module = Parser.parse(Path.of(name + ".wasm"));
      machine = MachineFactoryCompiler.compile(module);
    }

    Instance start() {
      return Instance.builder(module)
          .withMachineFactory(machine)
          .withMemoryFactory(ByteArrayMemory::new)
          .withImportValues(imports)
          .withStart(false)
          .build();
    }
  }

  @State(Scope.Thread)
  public static class Ours {
    final Small small = Small.create(new Sandbox().memoryLimit(256 << 20));
  }

  @State(Scope.Thread)
  public static class Peer {
    final Instance instance = new Compiled("small").start();
    final ExportFunction add = instance.export("add");
    final ExportFunction ends = instance.export("ends");
    final int buffer = instance.memory().grow(1024) << 16;
  }

  @State(Scope.Thread)
  public static class PeerLibraries {
    final Compiled zlib = new Compiled("zlib");
    final Compiled sqlite = new Compiled("sqlite");
  }

  @State(Scope.Thread)
  public static class Buffer {
    @Param({"64", "67108864"})
    int size;

    byte[] bytes;
    byte[] target;

    @Setup
    public void allocate() {
      bytes = new byte[size];
      target = new byte[size];
    }
  }

  @Benchmark
  public int add_ferry(Ours ours) {
    return ours.small.add(a, b);
  }

  @Benchmark
  public int add_jni() {
    return Jni.add(a, b);
  }

  @Benchmark
  public int add_jna() {
    return Jna.add(a, b);
  }

  @Benchmark
  public long add_peer(Peer peer) {
    return peer.add.apply(a, b)[0];
  }

  @Benchmark
  public int buffer_ferry(Ours ours, Buffer buffer) {
    return ours.small.ends(buffer.bytes);
  }

  @Benchmark
  public int buffer_jni(Buffer buffer) {
    return Jni.ends(buffer.bytes);
  }

  @Benchmark
  public int buffer_jna(Buffer buffer) {
    return Jna.ends(buffer.bytes, buffer.size);
  }

  /** Into a place that was set aside before. */
  @Benchmark
  public long buffer_peer(Peer peer, Buffer buffer) {
    peer.instance.memory().write(peer.buffer, buffer.bytes);
    return peer.ends.apply(peer.buffer, buffer.size)[0];
  }

  @Benchmark
  public void buffer_arraycopy(Buffer buffer) {
    System.arraycopy(buffer.bytes, 0, buffer.target, 0, buffer.size);
  }

  @Benchmark
  public void newZlib_ferry() {
    Zlib.create().close();
  }

  /** With none closed before it, whose memory it could take. */
  @Benchmark
  public Zlib freshZlib_ferry() {
    return Zlib.create();
  }

  @Benchmark
  public Sqlite freshSqlite_ferry() {
    return Sqlite.create();
  }

  @Benchmark
  public void newSqlite_ferry() {
    Sqlite.create().close();
  }

  @Benchmark
  public Instance freshZlib_peer(PeerLibraries peer) {
    return peer.zlib.start();
  }

  @Benchmark
  public Instance freshSqlite_peer(PeerLibraries peer) {
    return peer.sqlite.start();
  }
}
