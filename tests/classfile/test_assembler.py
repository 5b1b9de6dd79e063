"""HotSpot runs what the assembler and the JAR writer make."""

from pathlib import Path

from tests.support.process import check
from tests.support.toolchain import FERRY

TOOL = Path(FERRY).parents[1] / "tests" / "classfile" / "assemble_tool"


def test_an_assembled_class_runs(tmp_path):
    check([TOOL, tmp_path / "demo.jar"])
    assert check(["java", "-jar", tmp_path / "demo.jar"], env={"LC_ALL": "C.UTF-8"}).splitlines() == [
        *map(str, [-2, -256, 65534, -80000, -(2**63), -0.0, 3.141592653589793]),
        str(ord("a") + 0x80 + 0xFF),
        "€😀",
        "6",
        "démo.Main.main(demo.c:7)",
    ]
