"""GCC's gcc.c-torture/execute, with its ieee and builtins folders, at -O0 and -O2, and in four more ways at -O2."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from tests.suites.case import Case, SkipError
from tests.suites.oracle import ask_qemu, oracle_case
from tests.support.debian import gcc_testsuite
from tests.support.process import Command, run
from tests.support.toolchain import FERRY_CC, MIPS_GCC, fingerprint
from tests.support.zig import zig_environment, zig_version

LEVELS = ("-O0", "-O2")

# What GCC's own drivers add in each folder. The builtins tests define library functions again.
_FOLDER_FLAGS = {
    "execute": "",
    "ieee": "-fno-inline",
    "builtins": "-fno-tree-dse -fno-tree-loop-distribute-patterns -fno-tracer -fno-ipa-ra -fno-inline-functions"
    " -Wl,--allow-multiple-definition",
}
_GCC_ONLY = _FOLDER_FLAGS["builtins"].split()
# Clang takes for errors much that these old programs do.
_OLD_C = (
    "-Wno-implicit-int",
    "-Wno-implicit-function-declaration",
    "-Wno-int-conversion",
    "-Wno-return-mismatch",
    "-Wno-incompatible-function-pointer-types",
)
_DIRECTIVE = re.compile(r'\{\s*dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"(.*)')
_SCRIPT_FLAGS = re.compile(r"^(?:set|lappend) additional_flags (.*)", re.MULTILINE)
_OUR_TARGET = re.compile(r"\btarget\s+(fpic|mips)")


def own_flags(source: Path) -> list[str]:
    """The flags that the test's directives, or the script beside it, ask for on this target."""
    flags = []
    for options, selector in _DIRECTIVE.findall(source.read_text(errors="replace")):
        if "target" not in selector or _OUR_TARGET.search(selector):
            flags += shlex.split(options)
    script = source.with_suffix(".x")
    if script.exists():
        flags += shlex.split(" ".join(_SCRIPT_FLAGS.findall(script.read_text())))
    return flags


@dataclass(frozen=True)
class _Test:
    name: str
    sources: tuple[Path, ...]

    def _ask(self, suite: str, level: str, cc: Command, *keys: str, env: Mapping[str, str] | None = None) -> Path:
        """`keys` are what the executable depends on, besides the test and Debian's compiler."""
        flags = [level, "-w", *_FOLDER_FLAGS[self.sources[0].parent.name].split(), *own_flags(self.sources[0])]
        flags = [flag for flag in flags if suite != "zig" or flag not in _GCC_ONLY]

        def build(executable: Path) -> None:
            if run([*cc, *flags, *self.sources, "-lm", "-o", executable], env=env, timeout=900).status != 0:
                raise SkipError("the compiler can't build it for this target")

        return ask_qemu(f"{suite}/{self.name}{level}", [*keys, *self.sources, *flags], build, cpu_seconds=60)

    def gcc(self, level: str = "-O2") -> Path:
        return self._ask("torture", level, MIPS_GCC.cc)

    def big_endian(self) -> Path:
        return self._ask("big-endian", "-O2", [*FERRY_CC.cc, "-EB"], fingerprint(FERRY_CC))

    def zig(self) -> Path:
        cc = [*FERRY_CC.cc, "--toolchain=zig", "-std=gnu17", *_OLD_C]
        return self._ask("zig", "-O2", cc, zig_version(), *cc[2:], env=zig_environment())

    def smallest(self) -> Path:
        """glibc is 100,000 lines of Java, the same in each test. musl leaves javac little but the test itself."""
        try:
            return self.zig()
        except SkipError:
            return self.gcc()


def _tests() -> Iterator[_Test]:
    root = gcc_testsuite("gcc.c-torture/execute", "gcc.dg") / "gcc.c-torture" / "execute"
    for folder in (".", "ieee", "builtins"):
        for source in sorted((root / folder).glob("*.c")):
            helpers = [source.with_name(f"{source.stem}-lib.c"), source.parent / "lib/main.c"]
            if not source.stem.endswith("-lib"):
                name = str(source.relative_to(root).with_suffix(""))
                yield _Test(name, (source, *(helpers if folder == "builtins" else [])))


def cases() -> list[Case]:
    return [
        oracle_case(f"torture/{test.name}{level}", partial(test.gcc, level)) for test in _tests() for level in LEVELS
    ]


def _stripped() -> list[Case]:
    # strip leaves .pdr, which tells where functions start, so every second test loses that too.
    ways = cycle([["--strip-all"], ["--strip-all", "--remove-section=.pdr"]])
    return [oracle_case(f"stripped/{test.name}", test.gcc, strip=next(ways)) for test in _tests()]


SUITES: dict[str, Callable[[], list[Case]]] = {
    "torture": cases,
    "stripped": _stripped,
    "big-endian": lambda: [oracle_case(f"big-endian/{test.name}", test.big_endian) for test in _tests()],
    "zig": lambda: [oracle_case(f"zig/{test.name}", test.zig) for test in _tests()],
    "source": lambda: [oracle_case(f"source/{test.name}", test.smallest, options=["--emit=java"]) for test in _tests()],
}
