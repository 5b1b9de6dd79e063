"""Help, versions, wrong command lines, and an install that is moved."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import build_guest, jar_command
from tests.support.process import check, run
from tests.support.toolchain import FERRY

HELLO = ROOT / "examples" / "hello" / "hello.c"


@pytest.mark.parametrize("command", [[], ["cc"], ["translate"], ["inspect"]])
def test_help_and_version(command):
    assert check([FERRY, *command, "--help"]).startswith(" ".join(["Usage: ferry", *command]))
    assert re.match(r"ferry \d+\.\d+\.\d+\n", check([FERRY, *command, "--version"]))


def test_the_manual_has_every_option():
    options = set(re.findall(r"--[a-z-]+", check([FERRY, "translate", "--help"])))
    assert options and options <= set(re.findall(r"--[a-z-]+", (ROOT / "docs" / "commands.md").read_text()))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("frobnicate", 2, "unknown command 'frobnicate'"),
        ("translate a", 2, "name a program and a JAR"),
        ("translate a -o", 2, "name a program and a JAR"),
        ("translate a b -o c.jar", 2, "not both 'a' and 'b'"),
        ("translate a -o c.jar --fast", 2, "unknown option '--fast'"),
        ("translate a -o c.jar --class", 2, "--class needs a value"),
        ("translate a -o c.jar --class a..b", 2, "Java class name"),
        ("translate a -o c.jar --class=a/b", 2, "Java class name"),
        ("translate a -o c.jar --class java.lang.App", 2, "under java."),
        ("translate a -o c.jar --class ferry.runtime.Cpu", 2, "under ferry.runtime."),
        ("translate a -o c.jar --entry main", 2, "hexadecimal address"),
        ("translate a -o c.jar --entry 0x400002", 2, "hexadecimal address"),
        ("translate a -o c.jar --entry 100000000", 2, "hexadecimal address"),
        ("translate a -o c.jar --method-limit 0", 2, "number of bytes"),
        ("translate a -o c.jar", 1, "a: error: cannot open: No such file"),
        ("cc a.c -o", 2, "-o needs a value"),
        ("cc -c a.c -o a.jar", 2, "-c links no program"),
        ("cc -shared a.c -o a.so", 1, "build a static library"),
        ("inspect", 2, "name a file"),
        ("inspect a", 1, "a: error: cannot open: No such file"),
        ("inspect .", 1, "Is a directory"),
    ],
)
def test_a_wrong_command_gets_one_line(tmp_path, arguments, status, cause):
    outcome = run([FERRY, *arguments.split()], cwd=tmp_path)
    [line] = outcome.stderr.decode().splitlines()
    assert cause in line
    assert (outcome.status, outcome.stdout, list(tmp_path.iterdir())) == (status, b"", [])


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "not an ELF, class, JAR"), (b"PK\3\4cut", "cannot open as a JAR")]
)
def test_inspect_names_a_file_that_it_cannot_read(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    outcome = run([FERRY, "inspect", "file"], cwd=tmp_path)
    assert outcome.status == 1
    assert outcome.stderr.decode().startswith(f"file: error: {cause}")


def test_a_full_disk_is_reported():
    with open("/dev/full", "w") as full:
        process = subprocess.run([FERRY, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert process.returncode == 1
    assert "No space left" in process.stderr


def test_the_input_is_never_overwritten(tmp_path):
    program = Path(shutil.copy(build_guest(HELLO), tmp_path))
    outcome = run([FERRY, "translate", program, "-o", program.name], cwd=tmp_path)
    assert outcome.status == 1
    assert program.read_bytes() == build_guest(HELLO).read_bytes()


def test_an_install_works_after_a_move_and_through_a_link(tmp_path):
    check(["cmake", "--install", Path(FERRY).parents[1], "--prefix", tmp_path / "first"])
    moved = (tmp_path / "first").rename(tmp_path / "the second")
    (tmp_path / "ferry").symlink_to(moved / "bin" / "ferry")
    command = [tmp_path / "ferry", "cc", HELLO, "-o", tmp_path / "hello.jar"]
    check(command)
    assert check([*jar_command(tmp_path / "hello.jar"), "you"]).startswith("Hello, you!")
    shutil.rmtree(moved / "lib")
    assert b"install Ferry again" in run(command).stderr
