"""`--toolchain zig`: Clang and musl. Its first use of each target builds the C library, so `make test` has only two."""

import shutil
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import assert_same_as_qemu, jar_command, translate
from tests.support.process import check, run
from tests.support.toolchain import FERRY
from tests.support.zig import zig_environment

HELLO = ROOT / "examples/hello/hello.c"


@pytest.mark.parametrize(
    ("guest", "flags", "status"),
    [("values.c", "-O2", 0), ("calls.c", "-O0", 42), ("values.c", "-O2 -EB -msoft-float", 0)],
)
def test_agrees_with_qemu(tmp_path, guest, flags, status):
    executable = tmp_path / "guest"
    source = ROOT / "tests/translate/guests" / guest
    # zig builds its libraries again for each level of the link, which takes a minute.
    zig = [FERRY, "cc", "--toolchain", "zig", *flags.split()]
    check([*zig, "-c", source, "-o", tmp_path / "guest.o"], env=zig_environment())
    check([*zig, "-O2", tmp_path / "guest.o", "-o", executable], env=zig_environment())
    if flags == "-O0":
        check(["mipsel-linux-gnu-strip", executable])
    assert ("floating point: soft" in check([FERRY, "inspect", executable])) == ("-msoft-float" in flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == status


def test_it_is_chosen_when_it_is_the_only_one(tmp_path):
    zig = Path(shutil.which("zig", path=zig_environment()["PATH"]))
    (tmp_path / "zig").symlink_to(zig)
    check([FERRY, "cc", HELLO, "-o", tmp_path / "zig.jar"], env={**zig_environment(), "PATH": str(tmp_path)})
    check([FERRY, "cc", HELLO, "-o", tmp_path / "gcc.jar"], env=zig_environment())
    assert check(jar_command(tmp_path / "zig.jar")) == check(jar_command(tmp_path / "gcc.jar"))
    assert (tmp_path / "zig.jar").stat().st_size * 2 < (tmp_path / "gcc.jar").stat().st_size


@pytest.mark.parametrize(("source", "cause"), [(HELLO, b"zig is not on PATH"), ("x.f90", b"zig can't build Fortran")])
def test_what_is_lacking_is_named(tmp_path, source, cause):
    outcome = run([FERRY, "cc", "--toolchain=zig", source, "-o", tmp_path / "app.jar"], env={"PATH": str(tmp_path)})
    assert outcome.status == 1 and cause in outcome.stderr
