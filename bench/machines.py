"""Ferry's JVM beside HotSpot, its C1 compiler alone, and Zero."""

import argparse
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench.measure import best_process_seconds, peak_megabytes, repeat
from tests.support.java import java
from tests.support.jvm import DEBIAN_JARS, compile_java, ferry_java, gson_sources, zero_home
from tests.support.process import Command, CommandError

HERE = Path(__file__).with_name("jvm")
KERNELS = ("fft", "sor", "sparse", "lu", "montecarlo", "allocation", "collections", "locks")
JOBS = ("javac", "rhino", "h2", "json", *KERNELS)
MACHINES = ("hotspot", "c1", "ferry", "zero", "interpreter")
# Each is a peer and then one of ours.
PAIRS = (("hotspot", "ferry"), ("c1", "ferry"), ("zero", "interpreter"))
# These have nothing to warm up.
INTERPRETERS = ("zero", "interpreter")


@dataclass(frozen=True)
class Figures:
    warm: float
    process: float  # the seconds for one repetition, start-up included
    megabytes: float  # of that process


def machine(name: str) -> Command:
    if name == "zero":
        return [zero_home() / "bin/java"]
    if name in ("hotspot", "c1"):
        return [java(17), *(["-XX:TieredStopAtLevel=1"] if name == "c1" else [])]
    return ferry_java(*(["-Xint"] if name == "interpreter" else []))


def driver(job: str, folder: Path) -> Command:
    jars = ":".join(str(DEBIAN_JARS / name) for name in ("js.jar", "h2.jar", "gson.jar"))
    classes = compile_java(*sorted(HERE.glob("*.java")), class_path=jars)
    if job == "javac":
        (folder / "sources").write_text("\n".join(map(str, gson_sources())))
    return ["-cp", f"{classes}:{jars}", "Driver", job, folder / "sources" if job == "javac" else HERE / "mixed.js"]


def measure(job: str, names: list[str], seconds: float) -> dict[str, Figures]:
    row, checksums = {}, set()
    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        for name in names:
            command = [*machine(name), *driver(job, Path(folder))]
            runs = repeat(command, b"", seconds / 4 if name in INTERPRETERS else seconds)
            checksums |= runs.checksums
            processes = []
            for _ in range(1 if name in INTERPRETERS else 2):
                start = time.perf_counter()
                megabytes = peak_megabytes([*command, "0"])
                processes.append((time.perf_counter() - start, megabytes))
            row[name] = Figures(runs.warm, *min(processes))
    if len(checksums) != 1:
        raise CommandError(f"{job}: the checksums differ: {sorted(checksums)}")
    return row


def run_jobs(jobs: list[str], names: list[str], seconds: float) -> None:
    print("Milliseconds warm, milliseconds for a whole process that does the job once, and its peak megabytes:")
    print(f"{'':12}" + "".join(f"{name:>21}" for name in names))
    rows = []
    for job in jobs:
        rows.append(measure(job, names, seconds))
        cells = (f"{f.warm * 1000:9.1f}{f.process * 1000:7.0f}{f.megabytes:5.0f}" for f in rows[-1].values())
        print(f"{job:12}" + "".join(cells), flush=True)
    for peer, ours in PAIRS:
        for figure in ("warm", "process", "megabytes") if peer in names and ours in names else ():
            ratios = [getattr(row[peer], figure) / getattr(row[ours], figure) for row in rows]
            print(f"  {peer} / {ours}, {figure}: {geometric_mean(ratios):.2f} in the geometric mean,", end=" ")
            print(f"from {min(ratios):.2f} to {max(ratios):.2f}")


def run_hello(names: list[str]) -> None:
    classes = compile_java(HERE.with_name("java") / "Hello.java")
    print("Hello world, whole process, best of 20:")
    for name in names:
        command = [*machine(name), "-cp", classes, "Hello"]
        seconds = best_process_seconds(command, 20, "Hello, world!\n")
        print(f"  {name}: {seconds * 1000:.1f} ms, {peak_megabytes(command):.1f} MB")


def run_machines(jobs: list[str], names: list[str], seconds: float) -> None:
    if timed := [job for job in jobs if job != "hello"]:
        run_jobs(timed, names, seconds)
    if "hello" in jobs:
        run_hello(names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python3 -m bench.machines", description=__doc__)
    parser.add_argument("jobs", nargs="*", default=[*JOBS, "hello"], help=f"any of: {', '.join(JOBS)}, hello")
    parser.add_argument("-m", "--machines", default=",".join(MACHINES), help="default: %(default)s")
    parser.add_argument("-s", "--seconds", type=float, default=20, help="the most for one job on one machine")
    arguments = parser.parse_args()
    run_machines(arguments.jobs, arguments.machines.split(","), arguments.seconds)
