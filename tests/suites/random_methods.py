"""Random Java programs, which must give HotSpot's checksums when Ferry's JVM interprets and compiles them."""

from functools import partial
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.jvm import random_difference

BATCH = 500
PROGRAMS = 10_000


def compare(seeds: range, _settings: Settings, scratch: Path) -> None:
    if problem := random_difference(seeds, scratch):
        raise MismatchError(problem)


def cases() -> list[Case]:
    batches = [range(first, first + BATCH) for first in range(0, PROGRAMS, BATCH)]
    return [
        Case(f"random-java/{seeds[0]:04}-{seeds[-1]:04}", lambda: None, partial(compare, seeds)) for seeds in batches
    ]
