"""Makes docs/syscalls.md from the comments in the runtime's two tables. As a check, sees that it is current."""

import re
from pathlib import Path

from tools.project import ROOT, Result, verdict

_HEADER = Path("/usr/mipsel-linux-gnu/include/asm/unistd_o32.h")
_SOURCES = [ROOT / f"java/runtime/src/main/java/ferry/runtime/{name}.java" for name in ("Syscalls", "SyscallTable")]
_PAGE = ROOT / "docs" / "syscalls.md"
_CASE = re.compile(r"((?: *//.*\n)+) *case (4\d\d\d(?:,\s+4\d\d\d)*) ->")
_INTRODUCTION = """\
# Syscalls

`python3 -m tools.syscalls` makes this page from the runtime's source. A syscall does what its Linux manual page says,
but for the notes here and in [the runtime's page](runtime.md). A bad pointer gives EFAULT, and a bad descriptor EBADF.

| Syscall | Number | Notes |
|---|---|---|
"""


def page() -> str:
    defined = re.findall(r"#define __NR_(\w+) \(__NR_Linux \+ (\d+)\)", _HEADER.read_text())
    unserved = {4000 + int(number): name for name, number in defined}
    rows = []
    for comment, numbers in (case for source in _SOURCES for case in _CASE.findall(source.read_text())):
        names, _, note = " ".join(comment.replace("//", "").split()).partition(": ")
        for name, number in zip(names.split(", "), map(int, numbers.split(",")), strict=True):
            if unserved.pop(number) != name:
                raise ValueError(f"syscall {number} is not {name}")
            rows.append((name.lstrip("_"), f"| `{name}` | {number} | {note} |\n"))
    rest = sorted(name for name in unserved.values() if not name.startswith(("unused", "reserved")))
    return f"{_INTRODUCTION}{''.join(row for _, row in sorted(rows))}\nThe rest give ENOSYS: {', '.join(rest)}.\n"


def is_current() -> Result:
    return verdict([] if _PAGE.read_text() == page() else ["docs/syscalls.md is stale: run python3 -m tools.syscalls"])


if __name__ == "__main__":
    _PAGE.write_text(page())
