"""Translated code doesn't trip C2's miscompilation of two comparisons of one value (JDK-8376400)."""

from pathlib import Path

import pytest

from tests.support.guest import build_guest, jar_command, qemu_command, translate
from tests.support.java import java
from tests.support.process import check

GUESTS = Path(__file__).with_name("guests")


def test_the_shape_trips_plain_java(tmp_path):
    """Shows that the guest's shape means something on this JVM."""
    check([java(17).with_name("javac"), "-d", tmp_path, GUESTS / "RangeCheck.java"])
    assert check([java(17), "-Xint", "-cp", tmp_path, "RangeCheck"]) == "right\n"
    verdict = check([java(17), "-Xbatch", "-cp", tmp_path, "RangeCheck"])
    if verdict == "right\n":
        pytest.skip("this JDK 17 doesn't have the fault")
    assert verdict == "wrong\n"


@pytest.mark.parametrize("level", ["-O1", "-O2"])
def test_the_shape_is_safe_in_a_guest(tmp_path, level):
    executable = build_guest(GUESTS / "range_check.c", level, "-fno-pie", "-mno-shared", "-mplt")
    jar = translate(executable, tmp_path / "guest.jar")
    expected = check(qemu_command(executable))
    # -Xbatch waits for each compilation, so that warm-up is sure to end in C2's code.
    for flags in ([], ["-Xbatch"]):
        assert check(jar_command(jar, java(17), flags)) == expected
