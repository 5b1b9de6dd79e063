"""Fortran, Objective-C and C++ through `ferry cc`."""

from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import assert_same_as_qemu, jar_command, translate
from tests.support.process import check, run
from tests.support.toolchain import FERRY

GUESTS = Path(__file__).with_name("guests")
EXAMPLES = ROOT / "examples"
HEAT = b"   0.000  25.000  37.500  25.000   0.000\nMean temperature: 2.29167E+01\n"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "flags", "stdin"),
    [
        ("classic.f", ["-O2", "-std=legacy"], b"  4  1.50\n"),
        ("modern.f90", ["-O2"], b"&settings calls=5, x=2*1.5, -2e10, 3e-7, z=(1,2) /\n"),
        ("messages.m", ["-O2"], b""),
    ],
    ids=["fortran77", "fortran2008", "objc"],
)
def test_a_program_behaves_as_under_qemu(tmp_path, source, flags, stdin):
    check([FERRY, "cc", *flags, GUESTS / source, "-o", "guest"])
    jar = translate(tmp_path / "guest", tmp_path / "guest.jar")
    assert assert_same_as_qemu(tmp_path / "guest", jar, stdin=stdin).status == 3


def test_the_fortran_example_links_from_object_files_alone():
    check([FERRY, "cc", "-O2", "-c", *(EXAMPLES / "fortran").iterdir()])
    check([FERRY, "cc", "heat.o", "simpson.o", "-o", "heat.jar"])
    assert run(jar_command(Path("heat.jar")), stdin=b"5 2\n").stdout == HEAT


def test_the_objc_example_builds_beside_c_without_a_warning():
    Path("other.c").write_text("int other;\n")
    built = run([FERRY, "cc", "-O2", "-Wall", EXAMPLES / "objc/account.m", "other.c", "-o", "account.jar"])
    assert (built.status, built.stderr) == (0, b"")
    assert check(jar_command(Path("account.jar"))) == "Balance: 100\nOverdraft of 30\nClosing balance: 100\n"


def test_the_cxx_example_links_from_an_archive():
    check([FERRY, "cc", "-O2", "-c", EXAMPLES / "cxx/words.cpp"])
    check(["mipsel-linux-gnu-ar", "rc", "words.a", "words.o"])
    check([FERRY, "cc", "words.a", "-o", "words.jar"])
    assert run(jar_command(Path("words.jar")), stdin=b"to be or to\n").stdout == b"   1 be\n   1 or\n   2 to\n"
    assert run(jar_command(Path("words.jar"))).stdout == b"error: there are no words to count\n"


def test_a_number_that_points_into_musls_start_hides_no_call():
    Path("a.c").write_text("extern char __start[]; char *volatile p; int main(void) { p = __start + 24; return 3; }")
    check([FERRY, "cc", "--libc=musl", "-O2", "a.c", "-o", "a.jar"])
    assert run(jar_command(Path("a.jar"))).status == 3
