"""Building a MIPS program, and running it under qemu and as a JAR."""

import difflib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.cache import cached, digest
from tests.support.java import QUICK_START
from tests.support.javac import javac
from tests.support.process import Command, Outcome, check, run
from tests.support.toolchain import FERRY, MIPS_GCC, fingerprint


def build_guest(source: Path | str, *flags: str, suffix: str = ".c") -> Path:
    """Links a static executable with Debian's compiler, from a file or text. It is cached, so don't change it."""
    text = source if isinstance(source, str) else source.read_text()
    name = f"guest{suffix}" if isinstance(source, str) else source.name
    headers = [] if isinstance(source, str) else sorted(source.parent.glob("*.h"))

    def build(folder: Path) -> None:
        (folder / name).write_text(text)
        for header in headers:
            (folder / header.name).write_bytes(header.read_bytes())
        check([*MIPS_GCC.cc, *flags, name, "-lm", "-o", "guest"], cwd=folder)

    return cached(f"guests/{digest(fingerprint(MIPS_GCC), name, text, *headers, *flags)}", build) / "guest"


def jar_of_sources(folder: Path, jar: Path) -> Path:
    """Compiles what `--emit java` wrote for the class Main. To save time, it takes the runtime ready compiled."""
    runtime = Path(FERRY).parents[1] / "lib/ferry/ferry-runtime.jar"
    javac(runtime, *folder.glob("*.java"))
    with zipfile.ZipFile(runtime) as classes, zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Main-Class: Main\n")
        for name in classes.namelist():
            if name.endswith(".class"):
                archive.writestr(name, classes.read(name))
        for path in [*folder.glob("*.class"), *folder.glob("META-INF/ferry/*")]:
            archive.write(path, path.relative_to(folder))
    return jar


def translate(executable: Path, jar: Path, *options: str) -> Path:
    """With `--emit=java`, the JAR holds what javac makes of the sources."""
    if "--emit=java" in options:
        with TemporaryDirectory(prefix="ferry-") as folder:
            check([FERRY, "translate", executable, "-o", folder, *options], timeout=300)
            return jar_of_sources(Path(folder), jar)
    check([FERRY, "translate", executable, "-o", jar, *options], timeout=300)
    return jar


def qemu_command(executable: Path) -> Command:
    big_endian = executable.read_bytes()[5] == 2
    return ["qemu-mips" if big_endian else "qemu-mipsel", executable]


def jar_command(jar: Path, java: Path | str = "java", flags: Sequence[str] = QUICK_START) -> Command:
    return [java, *flags, "-jar", jar]


def difference(expected: Outcome, actual: Outcome) -> str | None:
    """How status or standard output differ, if they do. Standard error is left out: each words a crash its own way."""
    if actual.status is not None and (expected.status, expected.stdout) == (actual.status, actual.stdout):
        return None
    before, after = (outcome.stdout.decode(errors="replace").splitlines() for outcome in (expected, actual))
    changes = difflib.unified_diff(before[:5000], after[:5000], "expected", "actual", n=0, lineterm="")
    shown = [line[:200] for line in changes][:40]
    return "\n".join([f"expected status {expected.status}, got {actual.describe()}", *shown])


def assert_same_as_qemu(executable: Path, jar: Path, *arguments: str, stdin: bytes = b"") -> Outcome:
    """Runs both, each in an empty folder, and returns what the JAR did."""
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        expected = run([*qemu_command(executable), *arguments], cwd=Path(first), stdin=stdin)
        actual = run([*jar_command(jar), *arguments], cwd=Path(second), stdin=stdin)
    problem = difference(expected, actual)
    assert problem is None, problem
    return actual
