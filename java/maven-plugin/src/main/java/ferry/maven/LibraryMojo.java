package ferry.maven;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** Turns a folder of C, C++ or Fortran into a class with typed methods. */
@Mojo(name = "library", defaultPhase = LifecyclePhase.GENERATE_SOURCES, threadSafe = true)
public final class LibraryMojo extends AbstractMojo {
  private static final Pattern SOURCE =
      Pattern.compile("(?i)[^.].*\\.(c|cc|cpp|cxx|f|for|f90|f95|f03|f08|m|s|o|a)");

  /** The class to make, such as com.example.Text. */
  @Parameter(required = true)
  private String className;

  /** Every source here is compiled, in the order of their paths. A *.ferry file has annotations. */
  @Parameter(defaultValue = "${project.basedir}/src/main/c")
  private File sourceDirectory;

  /** More for ferry cc, one to an element. Paths are from the project's folder. */
  @Parameter private List<String> arguments = List.of();

  @Parameter(defaultValue = "${project}", readonly = true)
  private MavenProject project;

  @Override
  public void execute() throws MojoExecutionException, MojoFailureException {
    if (!className.matches("[\\w$]+(\\.[\\w$]+)*")) {
      throw new MojoFailureException(
          "className takes a name such as com.example.Text, not '" + className + "'");
    }
    if (project.getDependencies().stream()
        .noneMatch(d -> d.getArtifactId().equals("ferry-runtime"))) {
      throw new MojoFailureException(
          "the library needs ferry:ferry-runtime among the project's dependencies");
    }
    Path work = Path.of(project.getBuild().getDirectory(), "ferry", className);
    Path bindings =
        Path.of(project.getBuild().getDirectory(), "generated-sources", "ferry-" + className);
    try {
      build(work, bindings);
    } catch (IOException e) {
      throw new MojoExecutionException("cannot build " + className + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MojoExecutionException("interrupted", e);
    }
    project.addCompileSourceRoot(bindings.toString());
  }

  private void build(Path work, Path bindings)
      throws IOException, InterruptedException, MojoFailureException {
    Path jar = work.resolve("library.jar");
    Path stamp = work.resolve("inputs");
    Path classes = Path.of(project.getBuild().getOutputDirectory());
    List<String> words = words(jar, bindings);
    String inputs = Trees.digest(words, inputs());
    if (Files.exists(stamp)
        && Files.readString(stamp).equals(inputs)
        && Files.exists(jar)
        && Files.exists(bindings)) {
      getLog().info(className + " is up to date");
      Trees.unpack(jar, classes);
      return;
    }
    getLog().info("Building " + className);
    Files.deleteIfExists(stamp);
    Trees.removeUnpacked(jar, classes);
    Files.createDirectories(bindings.getParent());
    Trees.unpack(tool(), work.resolve("tool"));
    run(work, words);
    Trees.unpack(jar, classes);
    Files.writeString(stamp, inputs);
  }

  /** Paths from the project's folder mean the same to the translator and to the compiler. */
  private String relative(Path path) {
    return "./"
        + project
            .getBasedir()
            .toPath()
            .relativize(path)
            .toString()
            .replace(File.separatorChar, '/');
  }

  private List<String> words(Path jar, Path bindings) throws IOException, MojoFailureException {
    List<String> words =
        new ArrayList<>(List.of("cc", "--library", "--runtime", "none", "--class", className));
    words.addAll(
        List.of(
            "--bindings",
            relative(bindings),
            "-o",
            relative(jar),
            "-I" + relative(sourceDirectory.toPath())));
    int fixed = words.size();
    for (Path file : Trees.files(sourceDirectory.toPath())) {
      String name = file.getFileName().toString();
      if (SOURCE.matcher(name).matches()) {
        words.add(relative(file));
      } else if (name.endsWith(".ferry") && !name.startsWith(".")) {
        words.addAll(List.of("--annotations", relative(file)));
      }
    }
    if (words.size() == fixed && arguments.isEmpty()) {
      throw new MojoFailureException("there are no sources in " + sourceDirectory);
    }
    words.addAll(arguments);
    return words;
  }

  /** The tool, the sources, and any file or folder that an argument names. */
  private List<Path> inputs() throws IOException {
    Path output = Path.of(project.getBuild().getDirectory());
    List<Path> files = new ArrayList<>(List.of(tool()));
    files.addAll(Trees.files(sourceDirectory.toPath()));
    for (String argument : arguments) {
      File named = new File(argument.replaceFirst("^(@|-[IL]|--[a-z]+=)", ""));
      named = named.isAbsolute() ? named : new File(project.getBasedir(), named.getPath());
      if (named.exists()) {
        Path root = named.toPath().normalize();
        Trees.files(root).stream()
            .filter(file -> root.startsWith(output) || !file.startsWith(output))
            .forEach(files::add);
      }
    }
    return files;
  }

  /** The archive that holds ferry.jar and musl, on which this plugin depends. */
  private static Path tool() throws IOException {
    return Trees.archiveOf(LibraryMojo.class.getResource("/ferry.jar"));
  }

  private void run(Path work, List<String> words)
      throws IOException, InterruptedException, MojoFailureException {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> command =
        new ArrayList<>(
            List.of(java.toString(), "-jar", work.resolve("tool/ferry.jar").toString()));
    command.addAll(words);
    Process process =
        new ProcessBuilder(command)
            .directory(project.getBasedir())
            .redirectErrorStream(true)
            .start();
    process.getOutputStream().close();
    try (BufferedReader output = process.inputReader()) {
      List<String> lines = output.lines().toList();
      if (process.waitFor() != 0) {
        throw new MojoFailureException(
            "cannot build " + className + ":\n" + String.join("\n", lines));
      }
      lines.forEach(getLog()::warn);
    }
  }
}
