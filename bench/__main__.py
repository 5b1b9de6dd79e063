"""Times translated programs beside native code and the peer, first run and warm, and compares their checksums."""

import argparse
import shlex
import sys
from pathlib import Path
from statistics import geometric_mean

from bench import machines
from bench.calls import run_calls
from bench.engines import HERE, Engine, Ferry, Native, Peer, compile_java
from bench.limbo.machine import Emu, run_machine
from bench.limbo.styx import run_styx
from bench.measure import Repetitions, best_process_seconds, peak_megabytes, repeat
from bench.system import run_system
from bench.workloads import WORKLOADS, Workload
from tests.support.cache import ROOT
from tests.support.java import java
from tests.support.process import CommandError
from tests.support.programs import command
from tests.support.toolchain import FERRY, FERRY_CC

ENGINES = ("native", "ferry", "peer")
NAMES = (*(workload.name for workload in WORKLOADS), "hello", "translation", "system", "limbo", "styx", "calls", "jvm")
JARS = ROOT / "build" / "bench"
# Native code has nothing to warm up, so it gets this share of the time.
NATIVE_SHARE = 0.15
GREETING = "Hello, world!\n"

Row = dict[str, Repetitions]


def measure(workload: Workload, engines: dict[str, Engine], arguments: argparse.Namespace) -> Row:
    commands = {name: engine.command(workload.name) for name, engine in engines.items()}
    row = {}
    for name, driver in commands.items():
        row[name] = repeat(driver, workload.input(), arguments.seconds * (NATIVE_SHARE if name == "native" else 1))
        if arguments.verbose:
            print(f"  {name}:", *(f"{seconds * 1000:.0f}" for seconds in row[name].seconds))
    if len({checksum for runs in row.values() for checksum in runs.checksums}) != 1:
        found = {name: sorted(runs.checksums) for name, runs in row.items()}
        raise CommandError(f"{workload.name}: the checksums differ: {found}")
    return row


def ratio(rows: list[Row], engine: str, base: str, phase: str) -> float:
    return geometric_mean(getattr(row[engine], phase) / getattr(row[base], phase) for row in rows)


def cell(row: Row, engine: str, phase: str) -> str:
    text = f"{getattr(row[engine], phase) * 1000:.0f} ms"
    if engine != "native" and "native" in row:
        text += f" {ratio([row], engine, 'native', phase):6.2f}x"
    return text + ("*" if phase == "warm" and not row[engine].settled else " ")


def print_line(title: str, cells: list[str]) -> None:
    print(f"{title:10}" + "".join(f"{text:>19}" for text in cells), flush=True)


def run_workloads(workloads: list[Workload], engines: dict[str, Engine], arguments: argparse.Namespace) -> None:
    columns = [(engine, phase) for phase in ("warm", "first") for engine in engines]
    print_line("", [f"{engine} {phase} " for engine, phase in columns])
    rows = []
    for workload in workloads:
        rows.append(measure(workload, engines, arguments))
        print_line(workload.name, [cell(rows[-1], *column) for column in columns])
    if not all(runs.settled for row in rows for runs in row.values()):
        print("* The time ran out before the repetitions had settled.")
    print("The checksums agree. Geometric means of the time ratios:")
    for engine, base in (("ferry", "native"), ("peer", "native"), ("peer", "ferry")):
        if engine in engines and base in engines:
            warm, first = (ratio(rows, engine, base, phase) for phase in ("warm", "first"))
            print(f"  {engine} / {base}: {warm:.2f} warm, {first:.2f} on the first run")


def run_hello(engines: dict[str, Engine], jdk: int) -> None:
    classes = compile_java(java(jdk), "Hello", (HERE / "java" / "Hello.java").read_text())
    plain = best_process_seconds([java(jdk), "-cp", classes, "Hello"], 20, GREETING)
    print(f"Hello world, whole process, best of 20: plain Java {plain * 1000:.0f} ms")
    for name, engine in engines.items():
        if name != "native":
            seconds = best_process_seconds(engine.command("hello"), 20, GREETING)
            note = ", its translation included" if name == "peer" else ""
            print(f"  {name}: {seconds * 1000:.0f} ms, {seconds / plain:.2f} times plain Java{note}")


def run_translation(options: list[str]) -> None:
    jar = JARS / "sqlite3.jar"
    translation = [FERRY, "translate", str(command("sqlite3", FERRY_CC)), "-o", str(jar), *options]
    seconds = best_process_seconds(translation, 3, "")
    print(
        f"Translating SQLite's shell, best of 3: {seconds:.2f} s, {peak_megabytes(translation):.0f} MB at peak, "
        f"a JAR of {jar.stat().st_size / 1e6:.2f} MB"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=NAMES, help=f"any of: {', '.join(NAMES)}")
    parser.add_argument("-e", "--engines", default=",".join(ENGINES), help="default: %(default)s")
    parser.add_argument("-s", "--seconds", type=float, default=20, help="the most for one program on one engine")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each repetition's milliseconds")
    parser.add_argument("--jdk", type=int, default=17)
    parser.add_argument("--jvm", default="", metavar="FLAGS", help="for experiments: --jvm='-XX:-TieredCompilation'")
    parser.add_argument("--translate", default="", metavar="OPTIONS", help="for experiments: --translate=--no-optimize")
    parser.add_argument("--peer-class-path", help="Chicory's or Endive's JARs, in place of Endive's newest release")
    parser.add_argument("--emu", nargs=2, type=Path, metavar=("PROGRAM", "TREE"), help="Inferno's emu, and its root")
    arguments = parser.parse_args()
    if unknown := {*arguments.names} - {*NAMES} | {*arguments.engines.split(",")} - {*ENGINES}:
        parser.error(f"unknown program or engine: {', '.join(sorted(unknown))}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    jvm, jvm_flags, options = java(arguments.jdk), shlex.split(arguments.jvm), shlex.split(arguments.translate)
    JARS.mkdir(parents=True, exist_ok=True)
    peer = Peer(jvm, jvm_flags, arguments.peer_class_path)
    available: dict[str, Engine] = {"native": Native(), "ferry": Ferry(jvm, jvm_flags, options, JARS), "peer": peer}
    engines = {name: engine for name, engine in available.items() if name in arguments.engines.split(",")}
    if {*arguments.names} - {"limbo", "styx"}:
        print(f"JDK {arguments.jdk}, {arguments.jvm or 'default flags'}. Native is gcc -O2.", end=" ")
        print(f"The peer is {peer.title()}." if "peer" in engines else "")
    chosen = [workload for workload in WORKLOADS if workload.name in arguments.names]
    if in_c := [workload for workload in chosen if workload.is_c]:
        run_workloads(in_c, engines, arguments)
    without_peer = {name: engine for name, engine in engines.items() if name != "peer"}
    if without_peer and (others := [workload for workload in chosen if not workload.is_c]):
        run_workloads(others, without_peer, arguments)
    if "hello" in arguments.names:
        run_hello(engines, arguments.jdk)
    if "translation" in arguments.names and "ferry" in engines:
        run_translation(options)
    if "system" in arguments.names:
        run_system(jvm, JARS)
    emu = Emu(*arguments.emu) if arguments.emu else None
    if "limbo" in arguments.names:
        run_machine(emu)
    if "styx" in arguments.names:
        run_styx(emu)
    if "calls" in arguments.names:
        run_calls(peer, JARS)
    if "jvm" in arguments.names:
        machines.run_machines([*machines.JOBS, "hello"], list(machines.MACHINES), arguments.seconds)


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(f"error: {error}")
