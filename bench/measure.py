"""Timing a driver's repetitions, and whole processes."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.process import Command, CommandError, check, run


@dataclass(frozen=True)
class Repetitions:
    seconds: list[float]
    checksums: set[str]
    settled: bool

    @property
    def first(self) -> float:
        return self.seconds[0]

    @property
    def warm(self) -> float:
        return min(self.seconds)


def repeat(command: Command, stdin: bytes, budget: float) -> Repetitions:
    outcome = run([*command, str(budget)], stdin=stdin, timeout=budget + 300)
    if outcome.status != 0:
        raise CommandError(f"{command[-1]}: {outcome.describe()}")
    lines = outcome.stdout.decode().splitlines()
    rows = [line.split() for line in lines if line != "settled"]
    return Repetitions([float(row[0]) for row in rows], {row[1] for row in rows}, "settled" in lines)


def best_process_seconds(command: Command, runs: int, expected_output: str) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        output = check(command)
        times.append(time.perf_counter() - start)
        if output != expected_output:
            raise CommandError(f"{command[-1]} printed {output!r}")
    return min(times)


def peak_megabytes(command: Command) -> float:
    # Not wait4 from here: a child's peak starts at the size of the Python that forked it.
    with tempfile.NamedTemporaryFile() as report:
        check(["time", "--format=%M", f"--output={report.name}", *command])
        return int(Path(report.name).read_text()) * 1024 / 1e6
