"""Each group of syscalls gives the same results as under qemu."""

import pytest

from tests.support.guest import difference, jar_command
from tests.support.java import java
from tests.support.process import run

ARGUMENTS = ["", "two words", "héllo 日本", b"not utf-8 \xff"]


@pytest.mark.parametrize(("jdk", "locale"), [(17, "C"), (17, "C.UTF-8"), (25, "C")])
@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("files", 0),
        ("names", 0),
        ("descriptors", 0),
        ("mappings", 0),
        ("signals", 134),
        ("process", 42),
        ("forks", 0),
        ("threads", 9),
        ("timers", 142),
        ("sharing", 0),
        ("sockets", 0),
    ],
)
def test_same_as_qemu(guest, tmp_path, name, status, jdk, locale):
    def run_in(folder, command):
        (tmp_path / folder).mkdir()
        return run([*command, *ARGUMENTS], cwd=tmp_path / folder, env={"LC_ALL": locale, "GREETING": "grüß"})

    expected = run_in("qemu", guest(name).qemu)
    actual = run_in("jar", jar_command(guest(name).path, java(jdk)))
    assert expected.status == status
    assert difference(expected, actual) is None, difference(expected, actual)
