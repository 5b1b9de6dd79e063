package ferry.maven;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Folders and archives of files. */
final class Trees {
  private Trees() {}

  static List<Path> files(Path root) throws IOException {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static Path archiveOf(URL entry) throws IOException {
    try {
      return Path.of(((JarURLConnection) entry.openConnection()).getJarFileURL().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  private interface Action {
    void apply(Path entry, Path file) throws IOException;
  }

  private static void forEachEntry(Path archive, Path folder, Action action) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      for (Path entry : files(zip.getPath(""))) {
        if (!entry.endsWith("MANIFEST.MF")) {
          action.apply(entry, folder.resolve(entry.toString()));
        }
      }
    }
  }

  /** Leaves alone what is already right, so that later steps see no change. */
  static void unpack(Path archive, Path folder) throws IOException {
    forEachEntry(
        archive,
        folder,
        (entry, file) -> {
          if (!Files.exists(file) || Files.mismatch(entry, file) >= 0) {
            Files.createDirectories(file.getParent());
            Files.copy(entry, file, StandardCopyOption.REPLACE_EXISTING);
          }
        });
  }

  static void removeUnpacked(Path archive, Path folder) throws IOException {
    if (Files.exists(archive)) {
      forEachEntry(archive, folder, (entry, file) -> Files.deleteIfExists(file));
    }
  }

  static String digest(List<String> words, List<Path> files) throws IOException {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(String.join("\0", words).getBytes(StandardCharsets.UTF_8));
      for (Path file : files) {
        digest.update(("\0" + file + "\0").getBytes(StandardCharsets.UTF_8));
        digest.update(Files.readAllBytes(file));
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }
}
