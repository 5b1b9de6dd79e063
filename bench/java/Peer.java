import java.nio.file.Path;
import java.util.List;
import run.endive.compiler.MachineFactoryCompiler;
import run.endive.runtime.ByteArrayMemory;
import run.endive.runtime.ImportValues;
import run.endive.runtime.Instance;
import run.endive.wasi.WasiOptions;
import run.endive.wasi.WasiPreview1;
import run.endive.wasm.Parser;

/** Runs a WASI command through the peer's bytecode compiler, on its fastest memory. */
public final class Peer {
  private Peer() {}

  public static void main(String[] args) {
    WasiOptions options =
        WasiOptions.builder().inheritSystem().withArguments(List.of(args)).build();
    try (WasiPreview1 wasi = WasiPreview1.builder().withOptions(options).build()) {
      Instance.builder(Parser.parse(Path.of(args[0])))
          .withMachineFactory(MachineFactoryCompiler::compile)
          .withMemoryFactory(ByteArrayMemory::new)
          .withImportValues(ImportValues.builder().addFunction(wasi.toHostFunctions()).build())
          .build();
    }
  }
}
