"""Cases that compare a JAR with qemu-user. Executables and qemu's verdicts are cached."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings, SkipError
from tests.support.cache import cached, digest
from tests.support.guest import difference, jar_command, qemu_command, translate
from tests.support.java import java
from tests.support.process import Outcome, check, run
from tests.support.toolchain import MIPS_GCC, fingerprint

_KILLED = 137


def _record_verdict(folder: Path, cpu_seconds: int) -> None:
    # The limit is on CPU time, so that a busy machine doesn't change a verdict that is kept.
    outcome = run(["prlimit", f"--cpu={cpu_seconds}", *qemu_command(folder / "guest")], cwd=folder, timeout=900)
    if outcome.status in (None, _KILLED):
        raise SkipError(f"qemu doesn't finish it in {cpu_seconds} s")
    if outcome.status != 0:
        raise SkipError(f"under qemu it ends with status {outcome.status}")
    (folder / "stdout").write_bytes(outcome.stdout)


def ask_qemu(name: str, inputs: Sequence[str | Path], build: Callable[[Path], None], *, cpu_seconds: int) -> Path:
    """Returns a folder with `guest` and its `stdout`. `build` makes the executable from `inputs` and nothing else."""

    def fill(folder: Path) -> None:
        try:
            build(folder / "guest")
            _record_verdict(folder, cpu_seconds)
        except SkipError as reason:
            (folder / "skipped").write_text(str(reason))

    folder = cached(f"verdicts/{name}-{digest(fingerprint(MIPS_GCC), *inputs)}", fill)
    if (folder / "skipped").exists():
        raise SkipError((folder / "skipped").read_text())
    return folder


def oracle_case(name: str, ask: Callable[[], Path], *, options: Sequence[str] = (), strip: Sequence[str] = ()) -> Case:
    """`ask` calls `ask_qemu`. `options` are the translator's. With flags in `strip`, a stripped copy is translated."""

    def compare(settings: Settings, scratch: Path) -> None:
        folder = ask()
        executable = (scratch if strip else folder) / "guest"
        if strip:
            check(["mipsel-linux-gnu-strip", *strip, folder / "guest", "-o", executable])
        jar = translate(executable, scratch / "guest.jar", *settings.translate_options, *options)
        actual = run(jar_command(jar, java(settings.jdks[0])), cwd=scratch)
        if problem := difference(Outcome(0, (folder / "stdout").read_bytes(), b""), actual):
            raise MismatchError(f"{folder / 'guest'}\n{problem}")

    return Case(name, ask, compare)
