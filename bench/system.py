"""The kernel's speed: BusyBox's shell natively, under qemu and as a JAR; and two compressors on two threads."""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.support.debian import busybox, native_busybox
from tests.support.guest import qemu_command, translate
from tests.support.process import Command, CommandError, check, run
from tests.support.programs import PACKAGES, command
from tests.support.toolchain import FERRY_CC, NATIVE

_SCRIPT = Path(__file__).with_name("workloads") / "system.sh"
_ROUNDS = 15
# By job: its unit, and how to get there from a round's seconds.
_JOBS: dict[str, tuple[str, Callable[[float], float]]] = {
    "forks": ("ms for a fork, exit and wait", lambda seconds: seconds * 1000 / 200),
    "pipe": ("MB/s", lambda seconds: 268.4 / seconds),
    "file": ("MB/s written and read", lambda seconds: 2 * 134.2 / seconds),
    "script": ("ms", lambda seconds: seconds * 1000),
}


def _best_round(shell: Command, job: str) -> tuple[float, set[str]]:
    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        rows = [
            line.split() for line in check([*shell, "sh", _SCRIPT, job, str(_ROUNDS)], cwd=Path(folder)).splitlines()
        ]
    return min(float(end) - float(start) for start, end, _ in rows), {checksum for _, _, checksum in rows}


def _time_compressor(words: Command, text: bytes) -> tuple[float, float, bytes]:
    """The wall time, the cores that were busy, and the output."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    outcome = run(words, stdin=text, timeout=600)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if outcome.status != 0:
        raise CommandError(f"{words[-1]}: {outcome.describe()}")
    return seconds, (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / seconds, outcome.stdout


def _run_compressors(java: Path, jars: Path) -> None:
    text = (PACKAGES["sqlite"].source() / "sqlite3.c").read_bytes() * 3
    for name, options in {"xz": ["-3", "--block-size=2M"], "zstd": ["-13", "--zstd=wlog=19"]}.items():
        jar: Command = [java, "-jar", translate(command(name, FERRY_CC), jars / f"{name}.jar")]
        native, _, expected = _time_compressor([command(name, NATIVE), "-T2", *options], text)
        alone, _, _ = _time_compressor([*jar, "-T1", *options], text)
        seconds, cores, output = _time_compressor([*jar, "-T2", *options], text)
        if output != expected:
            raise CommandError(f"{name}: the outputs differ")
        print(f"  {name} -T2: {seconds:.2f} s on {cores:.2f} cores; -T1 {alone:.2f} s; native {native:.2f} s")


def run_system(java: Path, jars: Path) -> None:
    shells: dict[str, Command] = {
        "native": [native_busybox()],
        "qemu": qemu_command(busybox()),
        "ferry": [java, "-jar", translate(busybox(), jars / "busybox.jar")],
    }
    print(f"BusyBox's shell, best of {_ROUNDS} rounds:")
    for job, (unit, figure) in _JOBS.items():
        results = {name: _best_round(shell, job) for name, shell in shells.items()}
        if len({checksum for _, checksums in results.values() for checksum in checksums}) != 1:
            raise CommandError(f"{job}: the checksums differ: {results}")
        print(f"  {job:7}", *(f"{name} {figure(seconds):8.2f} " for name, (seconds, _) in results.items()), unit)
    _run_compressors(java, jars)
