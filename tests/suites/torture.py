"""GCC's gcc.c-torture/execute, with its ieee and builtins folders, at -O0 and -O2."""

import re
import shlex
from pathlib import Path

from tests.suites.case import Case, SkipError
from tests.suites.oracle import oracle_case
from tests.support.debian import gcc_testsuite
from tests.support.process import run
from tests.support.toolchain import MIPS_GCC

LEVELS = ("-O0", "-O2")

# What GCC's own drivers add in each folder. The builtins tests define library functions again.
_FOLDER_FLAGS = {
    "execute": "",
    "ieee": "-fno-inline",
    "builtins": "-fno-tree-dse -fno-tree-loop-distribute-patterns -fno-tracer -fno-ipa-ra -fno-inline-functions"
    " -Wl,--allow-multiple-definition",
}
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


def _case(root: Path, source: Path, level: str) -> Case:
    sources = [source]
    if source.parent.name == "builtins":
        sources += [source.with_name(f"{source.stem}-lib.c"), source.parent / "lib" / "main.c"]
    flags = [level, "-w", *_FOLDER_FLAGS[source.parent.name].split(), *own_flags(source)]

    def build(executable: Path) -> None:
        if run([*MIPS_GCC.cc, *flags, *sources, "-lm", "-o", executable], timeout=900).status != 0:
            raise SkipError("Debian's compiler can't build it for this target")

    name = f"torture/{source.relative_to(root).with_suffix('')}{level}"
    return oracle_case(name, [*sources, *flags], build, qemu_cpu_seconds=60)


def cases() -> list[Case]:
    root = gcc_testsuite("gcc.c-torture/execute", "gcc.dg") / "gcc.c-torture" / "execute"
    sources = [path for folder in (".", "ieee", "builtins") for path in sorted((root / folder).glob("*.c"))]
    return [_case(root, source, level) for source in sources if not source.stem.endswith("-lib") for level in LEVELS]
