"""The run tests of GCC's C++, Fortran and Objective-C folders, built by `ferry cc` at -O2."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.suites.case import Case, SkipError
from tests.suites.oracle import ask_qemu, oracle_case
from tests.suites.torture import own_flags
from tests.support.debian import gcc_testsuite
from tests.support.process import run
from tests.support.toolchain import FERRY_CC, fingerprint

# By suite: its folders, the names of its tests, and what GCC's own driver adds.
_SUITES = {
    "cxx": (("g++.dg/eh", "g++.dg/torture"), "*.C", ("-pthread",)),
    "fortran": (("gfortran.fortran-torture/execute",), "*.[fF]*", ()),
    "objc": (("objc/execute",), "*.m", ("-fgnu-runtime", "-fobjc-exceptions")),
}
_HELPERS = ("objc-obj-c++-shared",)
_IS_RUN = re.compile(r"\{\s*dg-do\s+run")
_MORE_SOURCES = re.compile(r'\{\s*dg-additional-sources\s+"?([^"}]*)')


def _case(suite: str, root: Path, source: Path) -> Case:
    text = source.read_text(errors="replace")
    sources = [source, *(source.with_name(name) for names in _MORE_SOURCES.findall(text) for name in names.split())]
    flags = ["-O2", "-w", *_SUITES[suite][2], *own_flags(source)]

    def build(executable: Path) -> None:
        if run([*FERRY_CC.cc, *flags, *sources, "-lm", "-o", executable], cwd=executable.parent, timeout=900).status:
            raise SkipError("Debian's compiler can't build it for this target")

    name = f"{suite}/{source.relative_to(root).with_suffix('').as_posix().partition('/')[2]}"
    return oracle_case(name, lambda: ask_qemu(name, [fingerprint(FERRY_CC), *sources, *flags], build, cpu_seconds=60))


def _cases(suite: str) -> list[Case]:
    root = gcc_testsuite(*(folder for folders, _, _ in _SUITES.values() for folder in folders), *_HELPERS)
    folders, pattern, _ = _SUITES[suite]
    sources = [source for folder in folders for source in sorted((root / folder).rglob(pattern))]
    # Most of the C++ tests are only meant to be compiled.
    runnable = [source for source in sources if suite != "cxx" or _IS_RUN.search(source.read_text(errors="replace"))]
    return [_case(suite, root, source) for source in runnable]


SUITES: dict[str, Callable[[], list[Case]]] = {suite: partial(_cases, suite) for suite in _SUITES}
