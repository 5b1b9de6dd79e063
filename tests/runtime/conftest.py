from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.guest import build_guest, jar_command, qemu_command, translate


@pytest.fixture(scope="session")
def guest(tmp_path_factory):
    """Gives the two commands that run a program from guests/."""
    folder = tmp_path_factory.mktemp("jars")

    @cache
    def build(name):
        executable = build_guest(Path(__file__).parent / "guests" / f"{name}.c", "-O2", "-g")
        path = translate(executable, folder / f"{name}.jar")
        return SimpleNamespace(qemu=qemu_command(executable), jar=jar_command(path), path=path)

    return build
