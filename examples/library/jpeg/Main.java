import demo.Jpeg;
import ferry.runtime.Pointer;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Turns a JPEG file into a BufferedImage, and saves that as PNG. */
public final class Main {
  public static void main(String[] args) throws Exception {
    ImageIO.write(decode(Files.readAllBytes(Path.of(args[0]))), "png", new File(args[1]));
  }

  /** Closing the instance frees all that was allocated in it. */
  private static BufferedImage decode(byte[] file) {
    try (var jpeg = Jpeg.create()) {
      var errors = jpeg.jpeg_std_error(Jpeg.JpegErrorMgr.allocate(jpeg));
      errors.error_exit(
          common -> {
            throw new IllegalArgumentException("libjpeg's error " + errors.msg_code());
          });
      var decoder = Jpeg.JDecompressPtr.allocate(jpeg);
      decoder.err(errors);
      jpeg.jpeg_CreateDecompress(decoder, Jpeg.JPEG_LIB_VERSION, Jpeg.JDecompressPtr.SIZE);

      // The library keeps this pointer, so a copy that lasts for one call won't do.
      Pointer input = jpeg.instance().allocate(file.length);
      input.write(0, file, 0, file.length);
      jpeg.raw().jpeg_mem_src(decoder, input, file.length);
      jpeg.jpeg_read_header(decoder, 1);
      decoder.out_color_space(Jpeg.JCS_EXT_BGR);
      jpeg.jpeg_start_decompress(decoder);

      var image =
          new BufferedImage(
              (int) decoder.output_width(),
              (int) decoder.output_height(),
              BufferedImage.TYPE_3BYTE_BGR);
      byte[] pixels = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
      int rowSize = 3 * image.getWidth();
      Pointer[] row = {jpeg.instance().allocate(rowSize)};
      for (int y = 0; y < image.getHeight(); y++) {
        jpeg.jpeg_read_scanlines(decoder, row, 1);
        row[0].read(0, pixels, y * rowSize, rowSize);
      }
      return image;
    }
  }
}
