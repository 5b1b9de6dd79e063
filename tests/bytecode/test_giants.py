"""Giant functions translate, and do what they do under qemu. FERRY_GIANTS=10 makes them ten times as big."""

import os

import pytest

from tests.bytecode import giants
from tests.support.guest import assert_same_as_qemu, build_guest, translate

SCALE = int(os.environ.get("FERRY_GIANTS", "1"))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("generate", "size"), [(giants.lexer, 200), (giants.switch, 500), (giants.straight, 2000)])
def test_a_giant_function_runs(generate, size, level, tmp_path):
    executable = build_guest(generate(size * SCALE), level)
    outcome = assert_same_as_qemu(executable, translate(executable, tmp_path / "giant.jar", "--check"))
    assert outcome.status == 0
    assert outcome.stdout
