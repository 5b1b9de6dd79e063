package ferry.runtime;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs the class Main contained, in /work. Each argument is a mount: NAME=SOURCE, or
 * NAME:ro=SOURCE. The source is a host's path, a ZIP file, or the kind of system that Jimfs is to
 * be like.
 */
final class Mounted {
  private Mounted() {}

  private static Path root(String source, List<FileSystem> opened) throws IOException {
    Configuration kind =
        Map.of(
                "unix",
                Configuration.unix(),
                "macos",
                Configuration.osX(),
                "windows",
                Configuration.windows())
            .get(source);
    if (kind != null) {
      return Files.createDirectory(Jimfs.newFileSystem(kind).getPath("mounted").toAbsolutePath());
    } else if (source.endsWith(".zip") || source.endsWith(".jar")) {
      opened.add(FileSystems.newFileSystem(Path.of(source), Map.of("create", "true")));
      return opened.get(opened.size() - 1).getPath("/");
    }
    return Path.of(source);
  }

  public static void main(String[] mounts) throws Exception {
    Kernel kernel = new Kernel(1 << 20, 256 << 20);
    kernel.allowsNetwork = true;
    Guest guest =
        kernel.boot(Companions.instantiate(Mounted.class.getClassLoader(), "Main"), 1, "/program");
    List<FileSystem> opened = new ArrayList<>();
    for (String mount : mounts) {
      String[] parts = mount.split("=", 2);
      kernel
          .mounts()
          .add(parts[0].replace(":ro", ""), root(parts[1], opened), parts[0].endsWith(":ro"));
    }
    for (int fd = 0; fd < 3; fd++) {
      guest.descriptors.put(fd, StreamFile.standard(fd), false);
    }
    guest.directory = "/work";
    Task task = new Task(guest, guest.pid);
    task.start =
        InitialStack.build(guest.space, new String[] {"program", "portable"}, new String[0]);
    task.launch();
    kernel.awaitEnd();
    for (FileSystem system : opened) {
      system.close();
    }
    if (guest.ending.signal != 0) {
      throw guest.ending;
    }
    System.exit(guest.ending.status);
  }
}
