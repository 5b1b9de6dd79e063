import demo.Zlib;
import java.nio.file.Files;
import java.nio.file.Path;

/** Compresses one file into another, in zlib's format. */
public final class Main {
  public static void main(String[] args) throws Exception {
    byte[] plain = Files.readAllBytes(Path.of(args[0]));
    try (var zlib = Zlib.create()) {
      byte[] packed = new byte[(int) zlib.compressBound(plain.length)];
      int[] size = {packed.length};
      int status = zlib.compress2(packed, size, plain, Zlib.Z_BEST_COMPRESSION);
      if (status != Zlib.Z_OK) {
        throw new IllegalStateException(zlib.zError(status));
      }
      Files.write(Path.of(args[1]), java.util.Arrays.copyOf(packed, size[0]));
      System.out.printf("CRC %08x%n", zlib.crc32(0, plain));
    }
  }
}
