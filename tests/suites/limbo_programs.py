"""Random Limbo programs, compiled to machine code, against the interpreter; and the tests in each mode."""

import sys
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import ROOT
from tests.support.process import check
from tests.support.random_limbo import difference


def _case(seed: int) -> Case:
    def compare(_settings: Settings, folder: Path) -> None:
        if found := difference(seed, folder):
            raise MismatchError(found)

    return Case(f"dis-jit/{seed:05}", lambda: None, compare)


def _mode(option: str) -> Case:
    def run_tests(_settings: Settings, folder: Path) -> None:
        command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={folder}/tests", "tests/limbo", "tests/styx"]
        check(command, cwd=ROOT, env={"FERRY_DIS_OPTIONS": option})

    return Case(f"dis-modes/{option.removeprefix('--')}", lambda: None, run_tests)


def modes() -> list[Case]:
    return [_mode("--no-jit"), _mode("--compile-always")]


def cases() -> list[Case]:
    return [_case(seed) for seed in range(10_000)]
