"""Pascal through `ferry cc`. The oracle is a native build, since qemu refuses the run time's unaligned loads."""

import shutil
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import difference, jar_command
from tests.support.process import check, run
from tests.support.toolchain import FERRY

GUESTS = Path(__file__).with_name("guests")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("flags", [["-O0", "-g"], ["-O2"], ["-O2", "-s"]], ids="".join)
def test_agrees_with_a_native_build(flags):
    check(["fpc", "-dLOUD", "-FE.", GUESTS / "features.pas"])
    expected = run(["./features"])
    assert expected.status == 217 and expected.stdout.startswith(b"HELLO\n")
    for compiled in [*Path().glob("*.o"), *Path().glob("*.ppu")]:
        compiled.unlink()
    check([FERRY, "cc", *flags, "-D", "LOUD", GUESTS / "features.pas", "-o", "app.jar"])
    assert difference(expected, run(jar_command(Path("app.jar")))) is None


def test_the_example_with_odd_names():
    source, jar = "it's $(touch x) é.pas", Path('a "b"; $(touch x).jar')
    shutil.copy(ROOT / "examples/pascal/ranking.pas", source)
    check([FERRY, "cc", "-O2", source, "-o", jar])
    assert run(jar_command(jar), stdin=b"3\nx\n9\n").stdout == b'Skipped: "x" is an invalid integer\n1. 9\n2. 3\n'
    assert {path.name for path in Path().iterdir()} == {source, jar.name}


def test_an_error_names_its_line():
    Path("bad.pas").write_text("begin\n  nothing\nend.\n")
    outcome = run([FERRY, "cc", "bad.pas", "-o", "app.jar"])
    assert outcome.status == 1 and b"bad.pas:2:" in outcome.stderr
    assert not Path("app.jar").exists()
