"""The project's files, and running a tool over them."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
REPORTS = BUILD / "reports"
JAVA_TOOLS = BUILD / "java-tools"
CORES = len(os.sched_getaffinity(0))

# Java tools that run for seconds are faster without the optimising compiler.
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


@dataclass(frozen=True)
class Result:
    """What a step found. A check of the sources counts as one case."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    output: str = ""

    def __add__(self, other: "Result") -> "Result":
        counts = self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        return Result(*counts, self.output + other.output)


def verdict(problems: list[str]) -> Result:
    return Result(int(not problems), int(bool(problems)), output="".join(f"{problem}\n" for problem in problems))


def sources(*patterns: str, under: str = "") -> list[Path]:
    """The matching files, as paths from the root."""
    folders = [under] if under else ["bench", "examples", "java", "src", "tests", "tools"]
    return sorted(p.relative_to(ROOT) for f in folders for pattern in patterns for p in (ROOT / f).rglob(pattern))


def includes(path: Path) -> list[tuple[int, str]]:
    """The line and the name of each `#include "name"`."""
    lines = enumerate((ROOT / path).read_text().splitlines(), 1)
    return [(number, match[1]) for number, line in lines if (match := re.match(r'\s*#\s*include\s*"(.+?)"', line))]


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> Result:
    """Runs a tool in the root, as one case that passes if its status is 0."""
    try:
        process = subprocess.run(
            command,
            cwd=ROOT,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except FileNotFoundError:
        return verdict([f"{command[0]} is not installed; tools/packages.txt lists what the tests need"])
    failed = int(process.returncode != 0)
    return Result(1 - failed, failed, output=process.stdout.decode(errors="replace"))


def run_module(name: str, *arguments: str | Path) -> Result:
    return run(sys.executable, "-m", name, *arguments)
