"""Runs the long outside suites, and reports the cases found, run, skipped and passed."""

import argparse
import os
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from tests.suites import (
    applications,
    blas,
    busybox,
    busybox_own,
    csmith,
    gcc_languages,
    jtreg,
    library,
    limbo_programs,
    ninefans,
    pascal,
    posix,
    programs,
    random_methods,
    system,
    torture,
)
from tests.suites.case import Case, MismatchError, Settings, SkipError
from tests.support.process import CommandError

SUITES = {
    "programs": programs.cases,
    **torture.SUITES,
    "csmith": csmith.cases,
    **gcc_languages.SUITES,
    "blas": blas.cases,
    "pascal": pascal.cases,
    "busybox": busybox.cases,
    **busybox_own.SUITES,
    "posix": posix.cases,
    "system": system.cases,
    "ninefans": ninefans.cases,
    "dis-jit": limbo_programs.cases,
    "dis-modes": limbo_programs.modes,
    "applications": applications.cases,
    "random-java": random_methods.cases,
    "jtreg": jtreg.cases,
    "library": library.cases,
}
EXCEPTIONS = Path(__file__).with_name("exceptions.txt")
MAX_EXCEPTED_SHARE = 0.01
# These test a whole kernel, parts of which no JVM can give.
MAX_EXCEPTED_SHARES = dict.fromkeys([*busybox_own.SUITES, "posix", "jtreg"], 0.05)


@dataclass(frozen=True)
class Result:
    kind: Literal["passed", "skipped", "failed", "excepted"]
    detail: str = ""


def known_reason(name: str) -> str | None:
    rows = [line.split(maxsplit=1) for line in EXCEPTIONS.read_text().splitlines() if line and line[0] != "#"]
    return next((reason for pattern, reason in rows if fnmatch(name, pattern)), None)


def attempt(case: Case, settings: Settings | None) -> Result:
    """Without settings, only prepares the case."""
    try:
        if settings is None:
            case.prepare()
            return Result("passed")
        with tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
            case.run(settings, Path(scratch))
    except SkipError as skip:
        return Result("skipped", str(skip))
    except (MismatchError, CommandError) as failure:
        reason = known_reason(case.name)
        return Result("excepted", reason) if reason else Result("failed", str(failure))
    reason = known_reason(case.name)
    is_stale = reason and not reason.startswith("At times")
    return Result("failed", f"passes, but {EXCEPTIONS.name} lists it") if is_stale else Result("passed")


def run_cases(cases: list[Case], settings: Settings | None, jobs: int, verbose: bool) -> list[Result]:
    results = []
    pool = ThreadPoolExecutor(jobs)
    try:
        for case, result in zip(cases, pool.map(lambda case: attempt(case, settings), cases), strict=True):
            results.append(result)
            if verbose or result.kind in ("failed", "excepted"):
                print(f"{result.kind.upper()} {case.name} {result.detail}".replace("\n", "\n    "), flush=True)
            if sys.stderr.isatty():
                print(f"{len(results)}/{len(cases)}", end="\r", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def report(suite: str, found: int, results: list[Result]) -> bool:
    counts = Counter(result.kind for result in results)
    ran = len(results) - counts["skipped"]
    selected = f"{len(results)} selected, " if len(results) < found else ""
    print(
        f"{suite}: {found} found, {selected}{ran} run, {counts['skipped']} skipped, {counts['passed']} passed, "
        f"{counts['excepted']} known exceptions, {counts['failed']} failed"
    )
    for reason, count in Counter(result.detail for result in results if result.kind == "skipped").most_common():
        print(f"    {count} skipped: {reason}")
    too_many_exceptions = not selected and counts["excepted"] > ran * MAX_EXCEPTED_SHARES.get(suite, MAX_EXCEPTED_SHARE)
    return ran > 0 and counts["failed"] == 0 and not too_many_exceptions


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.suites", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(SUITES)}, or the start of a name: torture/ieee/, csmith/00",
    )
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("-v", "--verbose", action="store_true", help="print every case")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run only every Nth case")
    parser.add_argument("--jdk", type=int, action="append", help="default: 17, and for the programs 25 too")
    parser.add_argument("--translate", default="", metavar="OPTIONS", help="such as --translate='--no-optimize'")
    parser.add_argument("--emit", choices=["class", "java"], default="class", help="java: go through sources and javac")
    parser.add_argument("--prepare", action="store_true", help="only fetch, build and ask the oracles")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name.partition("/")[0] not in SUITES:
            parser.error(f"{name} is in none of the suites {', '.join(SUITES)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    settings = Settings(
        (f"--emit={arguments.emit}", *shlex.split(arguments.translate)), tuple(arguments.jdk or Settings.jdks)
    )
    verdicts = []
    for suite, find in SUITES.items():
        prefixes = tuple(name for name in arguments.names or SUITES if name.partition("/")[0] == suite)
        if not prefixes:
            continue
        found = find()
        cases = [case for case in found if case.name.startswith(prefixes)][:: arguments.every]
        if cases and cases[0].run_together and not arguments.prepare:
            cases[0].run_together(cases)
        results = run_cases(cases, None if arguments.prepare else settings, arguments.jobs, arguments.verbose)
        verdicts.append(report(f"{suite} (prepared only)" if arguments.prepare else suite, len(found), results))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(f"error: {error}")
