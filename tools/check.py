"""`make test`: runs every step, or those named as arguments, and ends with the totals."""

import shutil
import sys
import time
from collections.abc import Callable

from tools import floors, formatters, linters, runners, syscalls
from tools.project import REPORTS, Result

LINT: dict[str, Callable[[], Result]] = {
    "floors": floors.floors,
    "syscall-table": syscalls.is_current,
    "clang-format": formatters.clang_format,
    "google-java-format": formatters.google_java_format,
    "ruff-format": formatters.ruff_format,
    "ruff": linters.ruff,
    "mypy": linters.mypy,
    "shellcheck": linters.shellcheck,
    "clang-tidy": linters.clang_tidy,
    "error-prone": linters.error_prone,
}
STEPS = LINT | {"unit": runners.unit, "sanitized": runners.sanitized, "junit": runners.junit, "pytest": runners.pytest}


def run_step(name: str) -> Result:
    print(f"{name:<20}", end="", flush=True)
    start = time.monotonic()
    result = STEPS[name]()
    skipped = f", {result.skipped} skipped" if result.skipped else ""
    outcome = "FAILED" if result.failed else "ok"
    print(f"{outcome:<7}{result.passed:>5} passed{skipped} in {time.monotonic() - start:.0f} s")
    if result.failed or result.skipped:
        print(result.output)
    return result


def main(arguments: list[str]) -> int:
    names = [name for argument in arguments for name in (LINT if argument == "lint" else [argument])] or list(STEPS)
    if unknown := [name for name in names if name not in STEPS]:
        sys.exit(f"error: no step is called {unknown[0]}; there are: lint {' '.join(STEPS)}")
    shutil.rmtree(REPORTS, ignore_errors=True)
    REPORTS.mkdir(parents=True)
    total = sum(map(run_step, names), Result())
    totals = f"{total.passed} passed, {total.failed} failed"
    (REPORTS / "totals").write_text(f"{totals}\n")
    print(totals)
    return int(total.failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
