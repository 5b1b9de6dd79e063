"""Compiling Limbo and running it on the Dis machine."""

import os
from pathlib import Path

from tests.support.process import Outcome, run
from tests.support.toolchain import FERRY

DIS = [FERRY, "dis", *os.environ.get("FERRY_DIS_OPTIONS", "").split()]
# Line 1 of what follows it is line 1 of the file.
PRELUDE = (
    'implement Test; include "sys.m"; include "draw.m"; sys: Sys;'
    " Test: module { init: fn(context: ref Draw->Context, argv: list of string); }; "
)


def program(body: str, declarations: str = "") -> str:
    """A whole source, whose `init` loads `sys` and then runs the body."""
    return (
        f"{PRELUDE}{declarations} init(nil: ref Draw->Context, argv: list of string)"
        f" {{ sys = load Sys Sys->PATH; {body}\n}}\n"
    )


def limbo(folder: Path, *arguments: str | Path) -> Outcome:
    return run([FERRY, "limbo", *arguments], cwd=folder, timeout=30)


def dis(folder: Path, *arguments: str | Path, stdin: bytes = b"") -> Outcome:
    return run([*DIS, *arguments], cwd=folder, stdin=stdin, timeout=30)


def run_source(folder: Path, source: str, *options: str, stdin: bytes = b"") -> Outcome:
    (folder / "test.b").write_text(source)
    return dis(folder, *options, "test.b", stdin=stdin)


def output_of(outcome: Outcome) -> str:
    """What a run printed, which must have gone well."""
    assert outcome.status == 0 and not outcome.stderr, outcome.describe()
    return outcome.stdout.decode()


def sh(folder: Path, commands: str, *options: str | Path) -> Outcome:
    return dis(folder, *options, "sh", "-c", commands)
