"""Random C programs from Csmith, each of which prints a checksum of its state."""

import tempfile
from pathlib import Path

from tests.suites.case import Case
from tests.suites.oracle import ask_qemu, oracle_case
from tests.support.process import check
from tests.support.toolchain import MIPS_GCC

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
# About one program in eight never ends, so this many leave over 1,000 to compare.
SEEDS = range(1, 1201)


def _case(version: str, seed: int) -> Case:
    level = LEVELS[seed % len(LEVELS)]

    def build(executable: Path) -> None:
        check(["csmith", "--seed", str(seed), "--output", "guest.c"], cwd=executable.parent)
        check([*MIPS_GCC.cc, level, "-w", "-I/usr/include/csmith", "guest.c", "-o", executable], cwd=executable.parent)

    name = f"csmith/{seed:04}{level}"
    return oracle_case(name, lambda: ask_qemu(name, [version], build, cpu_seconds=1))


def cases() -> list[Case]:
    with tempfile.TemporaryDirectory() as folder:  # it leaves a file wherever it runs
        version = check(["csmith", "--version"], cwd=Path(folder))
    return [_case(version, seed) for seed in SEEDS]
