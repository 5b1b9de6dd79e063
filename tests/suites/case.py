"""What a suite is made of: named cases, each of which passes, fails or is skipped for a stated reason."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


class SkipError(Exception):
    """The oracle has no answer for this case. The message is one of a few reasons, which the report counts."""


class MismatchError(Exception):
    """Ferry's answer is not the oracle's."""


@dataclass(frozen=True)
class Settings:
    translate_options: tuple[str, ...] = ()
    jdks: tuple[int, ...] = (17, 25)


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[], object]  # fills the cache with all that doesn't depend on the translator
    run: Callable[[Settings, Path], None]  # gets an empty folder to work in
    run_together: "Callable[[list[Case]], None] | None" = None  # called first, once, with all that were selected
