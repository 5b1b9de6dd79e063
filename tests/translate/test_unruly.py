"""Code that breaks the calling convention."""

import re
from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, translate
from tests.support.process import check
from tests.support.toolchain import FERRY
from tests.translate.modes import FIXED, TRANSLATIONS

GUESTS = Path(__file__).with_name("guests")


@pytest.mark.parametrize(
    ("flags", "stripping", "translation"),
    [("-O1", "--strip-debug", "default"), ("-O2 -EB", "--strip-all", "split"), ("-O2", "-R.pdr", "default")],
)
def test_handwritten_routines(tmp_path, flags, stripping, translation):
    executable = tmp_path / "guest"
    check([FERRY, "cc", *flags.split(), GUESTS / "unruly.c", GUESTS / "unruly.S", "-o", executable])
    check(["mipsel-linux-gnu-strip", stripping, executable])
    jar = translate(executable, tmp_path / "guest.jar", "--check", *TRANSLATIONS[translation])
    routines = re.findall(r"^ +TRY\((\w+)\)", (GUESTS / "unruly.c").read_text(), re.MULTILINE)
    assert routines
    for routine in routines:
        assert assert_same_as_qemu(executable, jar, routine).status == 0


@pytest.mark.parametrize("flags", [("-O2", *FIXED), ("-O0", "-s")], ids=["fixed", "stripped-pic"])
def test_profiling_hooks_that_pop_their_callers_stack(tmp_path, flags):
    executable = build_guest(GUESTS / "calls.c", "-pg", *flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == 42
