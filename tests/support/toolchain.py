"""The C compilers that outside programs are built with."""

import os
import shlex
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.support.cache import ROOT, digest
from tests.support.process import check

FERRY = os.environ.get("FERRY", str(ROOT / "build" / "bin" / "ferry"))


@dataclass(frozen=True)
class Toolchain:
    name: str
    cc: tuple[str, ...]
    ar: str
    ranlib: str
    cmake_system: tuple[str, ...] = ()

    def environment(self) -> dict[str, str]:
        """What configure scripts and CMake read."""
        return {"CC": shlex.join(self.cc), "CFLAGS": "-O2", "AR": self.ar, "RANLIB": self.ranlib}


NATIVE = Toolchain("native", ("gcc",), "ar", "ranlib")
_MIPS_TOOLS = ("mipsel-linux-gnu-ar", "mipsel-linux-gnu-ranlib")
_MIPS_SYSTEM = ("-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=mips")
MIPS_GCC = Toolchain("mips", ("mipsel-linux-gnu-gcc", "-static"), *_MIPS_TOOLS, _MIPS_SYSTEM)
FERRY_CC = Toolchain("mips", (FERRY, "cc"), *_MIPS_TOOLS, _MIPS_SYSTEM)


@cache
def fingerprint(toolchain: Toolchain) -> str:
    """Changes with the compiler, its default flags or its C library, but not with each new build of `ferry`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "probe.c").write_text('#include <stdio.h>\nint main(void) { return puts("probe"); }\n')
        record_flags = [] if toolchain.cc[0] == "clang" else ["-frecord-gcc-switches"]
        check([*toolchain.cc, "-O2", *record_flags, "-c", "probe.c", "-o", "probe.o"], cwd=folder)
        check([*toolchain.cc, "probe.o", "-o", "probe"], cwd=folder)
        return digest(folder / "probe")
