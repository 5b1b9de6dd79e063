"""The linters and the type checker."""

import hashlib
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.project import BUILD, CORES, JAVA_TOOLS, QUICK_JVM, ROOT, Result, includes, run, run_module, sources, verdict

JUNIT = JAVA_TOOLS / "junit-platform-console-standalone.jar"


def _with_headers(path: Path, found: set[Path]) -> set[Path]:
    if path.is_file() and path not in found:
        found.add(path)
        for _, name in includes(path):
            for folder in (ROOT / "src", ROOT / "tests", path.parent):
                _with_headers((folder / name).resolve(), found)
    return found


def _tidy_one(entry: dict[str, str]) -> Result:
    """A pass is remembered until the file, its headers, its flags or the checks change."""
    files = sorted(_with_headers(Path(entry["file"]), {ROOT / ".clang-tidy"}))
    key = hashlib.sha256(b"\0".join([entry["command"].encode(), *(file.read_bytes() for file in files)]))
    stamp = BUILD / "tidy-cache" / key.hexdigest()
    if stamp.exists():
        return Result(passed=1)
    result = run("clang-tidy-14", "--quiet", "-p", BUILD, entry["file"])
    if result.passed:
        stamp.parent.mkdir(exist_ok=True)
        stamp.touch()
    return result


def clang_tidy() -> Result:
    """Covers the C that CMake builds for this machine. Guest programs misbehave on purpose."""
    configured = run("cmake", "--build", BUILD, "--target", "build.ninja")
    if configured.failed:
        return configured
    with ThreadPoolExecutor(CORES) as pool:
        results = pool.map(_tidy_one, json.loads((BUILD / "compile_commands.json").read_text()))
    return verdict([result.output for result in results if result.failed])


def error_prone() -> Result:
    packages = ["api", "code", "comp", "file", "main", "model", "parser", "processing", "tree", "util"]
    jvm = [*QUICK_JVM, *(f"--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED" for name in packages)]
    libraries = [JUNIT, JAVA_TOOLS / "jimfs.jar", "/usr/share/java/jna.jar", *JAVA_TOOLS.glob("maven-*.jar")]
    with tempfile.TemporaryDirectory() as classes:
        return run(
            "javac",
            *(f"-J{flag}" for flag in jvm),
            *["-XDcompilePolicy=simple", "--should-stop=ifError=FLOW", "-proc:none", "-Werror"],
            # The tests' Java programs are single files, and the JVM's guests misbehave on purpose.
            "-Xplugin:ErrorProne -Xep:DefaultPackage:OFF -XepExcludedPaths:.*tests/jvm/.*",
            *["-processorpath", f"{JAVA_TOOLS}/error_prone_core.jar:{JAVA_TOOLS}/dataflow-errorprone.jar"],
            "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
            *["-encoding", "UTF-8", "-cp", ":".join(map(str, libraries)), "-d", classes],
            *sources("*.java", under="java"),
            *(path for path in sources("*.java", under="tests") if "library" not in path.parts),  # they need built JARs
        )


def ruff() -> Result:
    return run_module("ruff", "check", "--quiet", *sources("*.py"))


def mypy() -> Result:
    """Tests need no annotations; the code that supports them does."""
    return run_module("mypy", *(path for path in sources("*.py") if not path.name.startswith(("test_", "conftest"))))


def shellcheck() -> Result:
    return run("shellcheck", ".ci/run", *sources("*.sh"))
