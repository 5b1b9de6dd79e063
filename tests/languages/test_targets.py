"""Big-endian programs, and each floating-point mode."""

import pytest

from tests.support.cache import ROOT
from tests.support.guest import assert_same_as_qemu, translate
from tests.support.process import check, run
from tests.support.toolchain import FERRY


@pytest.mark.parametrize(
    ("guest", "flags", "status"),
    [
        ("translate/guests/values.c", "-EB -O2 -mfp32", 0),
        ("translate/guests/values.c", "-EB -O2 -mfp64", 0),
        ("translate/guests/values.c", "-O2 -mfp64", 0),
        ("translate/guests/calls.c", "-EB -O0 -mfpxx -s", 42),
        ("translate/guests/jumps.c", "-EB -O2 -fPIC", 0),
        ("translate/guests/nested.c", "-EB -O2", 16),
        ("runtime/guests/files.c", "-EB -O2", 0),
        ("runtime/guests/signals.c", "-EB -O2", 134),
    ],
)
def test_agrees_with_qemu(tmp_path, guest, flags, status):
    executable = tmp_path / "guest"
    check([FERRY, "cc", *flags.split(), ROOT / "tests" / guest, "-lm", "-o", executable])
    assert ("big endian" in check(["mipsel-linux-gnu-readelf", "-h", executable])) == ("-EB" in flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == status


def test_soft_float_is_not_linked_with_a_hard_float_library(tmp_path):
    outcome = run([FERRY, "cc", "-msoft-float", ROOT / "examples/hello/hello.c", "-o", tmp_path / "app.jar"])
    assert outcome.status == 1 and b"use --toolchain zig" in outcome.stderr
