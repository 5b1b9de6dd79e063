"""The programs in programs/ check themselves. Each runs in every way that a module can be made and run."""

import re
from pathlib import Path

import pytest

from tests.support.limbo import dis, limbo, output_of

PROGRAMS = Path(__file__).parent / "programs"
MODES = [
    ["--no-jit"],
    ["--no-jit", "--collect-always"],
    ["--compile-always"],
    ["--compile-always", "--collect-always", "--few-registers"],
]
each_program = pytest.mark.parametrize("source", sorted(PROGRAMS.glob("*.b")), ids=lambda path: path.stem)


@pytest.fixture
def folder(tmp_path):
    output_of(limbo(tmp_path, *PROGRAMS.glob("library/*.b")))
    return tmp_path


@each_program
@pytest.mark.parametrize("options", MODES, ids=" ".join)
def test_a_program_passes(folder, source, options):
    assert re.fullmatch(r"[1-9]\d* passed\n", output_of(dis(folder, *options, source)))


@each_program
def test_assembly_reads_back_as_the_same_module(tmp_path, source):
    output_of(limbo(tmp_path, "-o", "direct.dis", source))
    output_of(limbo(tmp_path, "-S", "-o", "text.s", source))
    output_of(limbo(tmp_path, "text.s"))
    assert (tmp_path / "text.dis").read_bytes() == (tmp_path / "direct.dis").read_bytes()
