"""Language features that leave a function sideways or make code at run time behave as they do under qemu."""

from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, translate
from tests.support.process import check
from tests.support.toolchain import FERRY
from tests.translate.modes import FIXED, TRANSLATIONS

GUESTS = Path(__file__).with_name("guests")


@pytest.mark.parametrize(
    ("flags", "translation"),
    [(("-O0",), "default"), (("-O2",), "default"), (("-O2", "-fPIC"), "split"), (("-O2", "-s"), "default")],
    ids=["O0", "O2", "pic-split", "stripped"],
)
def test_cxx_exceptions(tmp_path, flags, translation):
    check([FERRY, "cc", *flags, GUESTS / "exceptions.cpp", "-o", tmp_path / "guest"])
    jar = translate(tmp_path / "guest", tmp_path / "guest.jar", *TRANSLATIONS[translation])
    outcome = assert_same_as_qemu(tmp_path / "guest", jar)
    assert outcome.status == 3
    assert outcome.stdout.endswith(b"terminate\n")


@pytest.mark.parametrize("flags", [(), FIXED, ("-mno-abicalls", "-fno-pic")], ids=["pic", "fixed", "no-abicalls"])
def test_nested_functions(tmp_path, flags):
    executable = build_guest(GUESTS / "nested.c", "-O2", *flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 16
