"""Times the Limbo compiler and the Dis machine, beside C and beside Inferno's emu."""

import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.measure import best_process_seconds, peak_megabytes
from tests.support.cache import ROOT
from tests.support.process import Command, CommandError, check, run
from tests.support.toolchain import FERRY

HERE = Path(__file__).parent
WORK = ROOT / "build" / "bench" / "limbo"
ROUNDS = {"loops": 60, "calls": 40, "floats": 80, "strings": 100, "allocation": 60}
ROUND_TRIPS = 5_000_000


@dataclass(frozen=True)
class Emu:
    program: Path
    tree: Path

    def arguments(self, *arguments: str, jit: bool = False) -> Command:
        return [self.program, f"-r{WORK}", f"-c{int(jit)}", "-pheap=1000000000", "-pmain=1000000000", *arguments]

    def command(self, *arguments: str, jit: bool = False) -> Command:
        """It ends by killing its process group, so it gets a session of its own."""
        return ["setsid", "--wait", "timeout", "--signal=KILL", "100", *self.arguments(*arguments, jit=jit)]

    def seconds(self, name: str, size: int, expected: str, jit: bool = False) -> float:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            outcome = run(self.command(f"/{name}.dis", str(size), jit=jit))
            times.append(time.perf_counter() - start)
            if outcome.stdout.decode() != expected:
                raise CommandError(f"emu on {name}: {outcome.describe()}")
        return min(times)


def prepare(emu: Emu | None) -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    check([FERRY, "limbo", *HERE.glob("*.b"), ROOT / "examples/limbo/hello.b"], cwd=WORK)
    if emu:
        shutil.copytree(emu.tree / "dis", WORK / "dis")


def dis(name: str, size: int, *options: str) -> Command:
    return [FERRY, "dis", *options, WORK / f"{name}.dis", str(size)]


def run_programs(emu: Emu | None) -> None:
    check(["gcc", "-O2", HERE / "native.c", "-o", WORK / "native"])
    titles = ["C", "ferry", "ferry --no-jit", *(["emu", "emu's JIT"] if emu else [])]
    print(f"{'':12}" + "".join(f"{title:>19}" for title in titles))
    rows = []
    for name, rounds in ROUNDS.items():
        native: Command = [WORK / "native", name, str(rounds)]
        checksum = check(native)
        commands = (native, dis(name, rounds), dis(name, rounds, "--no-jit"))
        row = [best_process_seconds(command, 5, checksum) for command in commands]
        rows.append(row + [emu.seconds(name, rounds, checksum, jit) for jit in (False, True) if emu])
        print(f"{name:12}" + "".join(f"{seconds * 1000:8.0f} ms {seconds / row[0]:6.1f}x" for seconds in rows[-1]))
    means = [geometric_mean(row[column] / row[0] for row in rows) for column in range(len(titles))]
    print(f"{'mean':12}" + "".join(f"{mean:18.1f}x" for mean in means))


def run_large(emu: Emu) -> None:
    """Inferno's Limbo compiler, which is written in Limbo, compiles itself five times."""
    for name, source in (("module", "module"), ("compiler", "appl/cmd/limbo")):
        shutil.copytree(emu.tree / source, WORK / name)
    script = "limbo -o /built.dis /compiler/limbo.b;" * 5
    ferry: Command = [FERRY, "dis", "--root", WORK]
    engines = {
        "ferry": [*ferry, "sh", "-c", script],
        "ferry --no-jit": [*ferry, "--no-jit", "sh", "-c", script],
        "emu": emu.command("/dis/sh.dis", "-c", script),
        "emu's JIT": emu.command("/dis/sh.dis", "-c", script, jit=True),
    }
    built, figures = set(), []
    for title, command in engines.items():
        start = time.perf_counter()
        run(command)
        figures.append(f"{title} {time.perf_counter() - start:.2f} s")
        built.add((WORK / "built.dis").read_bytes())
        (WORK / "built.dis").unlink()
    if len(built) != 1:
        raise CommandError("the machines built different modules")
    print(f"Inferno's compiler, on itself: {', '.join(figures)}")


def run_threads(emu: Emu | None) -> None:
    million = dis("threads", 10**6)
    seconds = best_process_seconds(million, 3, "1000000\n")
    print(f"A million threads: {seconds:.2f} s, {peak_megabytes(million):.0f} MB")
    answer = f"{ROUND_TRIPS}\n"
    line = f"{best_process_seconds(dis('channels', ROUND_TRIPS), 3, answer) / ROUND_TRIPS * 1e9:.0f} ns"
    if emu:
        line += f"; emu {emu.seconds('channels', ROUND_TRIPS, answer) / ROUND_TRIPS * 1e9:.0f} ns"
    print(f"A round trip on channels: {line}")


def run_rings() -> None:
    outcome = run(dis("rings", 2 * 10**6, "--heap=16M", "--statistics"))
    found = re.search(r"peak (\d+) bytes.* longest (\d+) ns", outcome.stderr.decode())
    if outcome.status != 0 or not found:
        raise CommandError(f"rings: {outcome.describe()}")
    print(
        f"Two million rings in 16 MB: {int(found[1]) / 1e6:.1f} MB at peak, longest pause {int(found[2]) / 1e6:.2f} ms"
    )


def run_hello() -> None:
    hello = dis("hello", 0, "--heap=1M")
    seconds = best_process_seconds(hello, 200, check(hello))
    floor = best_process_seconds(["true"], 200, "")
    print(f"Hello world in --heap 1M: {seconds * 1000:.2f} ms, beside {floor * 1000:.2f} ms for `true`")


def run_compiler(title: str, sources: list[Path], *options: str | Path) -> None:
    """Counts the lines of the sources named, and not of the interfaces that each includes."""
    lines = sum(path.read_bytes().count(b"\n") for path in sources)
    times = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            check([FERRY, "limbo", *options, *sources], cwd=Path(folder))
            times.append(time.perf_counter() - start)
    print(f"Compiling {title}, {len(sources)} sources of {lines} lines: {lines / min(times):,.0f} lines a second")


def run_compilers(emu: Emu | None) -> None:
    run_compiler("Ferry's own", [path for part in ("limbo", "tests/limbo") for path in (ROOT / part).rglob("*.b")])
    if emu:
        options = ["-I", str(emu.tree / "module")]
        found = (emu.tree / "appl" / "cmd").glob("*.b")
        programs = [path for path in found if run([FERRY, "limbo", *options, "-o", "/dev/null", path]).status == 0]
        run_compiler("Inferno's commands", programs, *options)


def run_machine(emu: Emu | None) -> None:
    prepare(emu)
    run_programs(emu)
    if emu:
        run_large(emu)
    run_threads(emu)
    run_rings()
    run_hello()
    run_compilers(emu)
