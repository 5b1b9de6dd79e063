"""The reference BLAS, and its own test programs for levels 1 to 3 in each of the four precisions."""

import re
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import cached
from tests.support.debian import source_package
from tests.support.guest import jar_command, translate
from tests.support.java import java
from tests.support.process import check, run
from tests.support.toolchain import FERRY_CC, fingerprint


def _source() -> Path:
    return source_package("lapack") / "BLAS"


def _build_library(folder: Path) -> None:
    check([*FERRY_CC.cc, "-O2", "-c", *sorted((_source() / "SRC").glob("*.f*"))], cwd=folder)
    check([FERRY_CC.ar, "rcs", "libblas.a", *sorted(folder.glob("*.o"))], cwd=folder)


def _tester(name: str) -> Path:
    def link(folder: Path) -> None:
        library = cached(f"libraries/blas-{fingerprint(FERRY_CC)}", _build_library) / "libblas.a"
        check([*FERRY_CC.cc, "-O2", _source() / f"TESTING/{name}.f", library, "-o", folder / name])

    return cached(f"commands/{name}-{fingerprint(FERRY_CC)}", link) / name


def _check_report(report: str, routines: int, passed: int) -> None:
    # The testers end with status 0 whatever they find.
    if not 0 < routines == passed or re.search(r"FAIL|SUSPECT|\*\*\*", report):
        raise MismatchError(f"{passed} of {routines} routines passed:\n{report[:3000]}")


def _case(name: str) -> Case:
    def play(settings: Settings, scratch: Path) -> None:
        jar = translate(_tester(name), scratch / "tester.jar", *settings.translate_options)
        plan = b"" if name.endswith("1") else (_source() / f"TESTING/{name}.in").read_bytes()
        outcome = run(jar_command(jar, java(settings.jdks[0]), flags=()), cwd=scratch, stdin=plan, timeout=900)
        if outcome.status != 0:
            raise MismatchError(outcome.describe())
        if plan:
            report = (scratch / f"{name}.out").read_text()
            _check_report(report, plan.count(b" T PUT F FOR NO TEST"), report.count("PASSED THE COMPUTATIONAL TESTS"))
        else:
            report = outcome.stdout.decode()
            _check_report(report, report.count("Test of subprogram"), report.count("- PASS -"))

    return Case(f"blas/{name}", lambda: _tester(name), play)


def cases() -> list[Case]:
    return [_case(f"{precision}blat{level}") for level in "123" for precision in "sdcz"]
