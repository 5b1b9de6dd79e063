"""The standard streams as pipes, files and terminals."""

import os
import pty
import random
import subprocess
from subprocess import DEVNULL, PIPE

import pytest

from tests.support.process import run


@pytest.fixture
def commands(guest):
    return guest("streams").jar, guest("streams").qemu


def test_pipes_carry_binary_data(commands):
    data = random.Random(1).randbytes(1_000_000)
    actual, expected = (run([*command, "copy"], stdin=data) for command in commands)
    assert actual == expected
    assert actual.stdout == data


def test_files_seek_and_share_their_position(commands, tmp_path):
    def attempt(command):
        (tmp_path / "in").write_text("first\nlast!\n")
        with (tmp_path / "in").open("rb", 0) as source, (tmp_path / "out").open("wb", 0) as target:
            source.seek(1)
            done = subprocess.run([*command, "seek"], stdin=source, stdout=target, stderr=PIPE, check=True, timeout=60)
            return done.stderr, source.tell(), target.tell(), (tmp_path / "out").read_text()

    actual, expected = map(attempt, commands)
    assert actual == expected
    assert actual[-1] == ".ok.last!\n"


def test_null_device_is_no_terminal(commands):
    actual, expected = (
        subprocess.run([*command, "copy"], stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, check=True, timeout=60).stderr
        for command in commands
    )
    assert actual == expected


def test_terminal_is_line_buffered(commands):
    def attempt(command):
        ours, theirs = pty.openpty()
        os.write(ours, b"typed\n")
        done = subprocess.run([*command, "prompt"], stdin=theirs, stdout=theirs, stderr=PIPE, check=True, timeout=60)
        os.write(theirs, b"end")
        screen = b""
        while not screen.endswith(b"end"):
            screen += os.read(ours, 1000)
        os.close(ours)
        os.close(theirs)
        return done.stderr, screen

    actual, expected = map(attempt, commands)
    assert actual == expected
    assert b"got typed" in actual[1]


def test_closed_pipe_ends_the_guest_quietly(guest):
    with subprocess.Popen([*guest("streams").jar, "flood"], stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as process:
        assert process.stdout.readline() == b"yes\n"
        process.stdout.close()
        assert process.wait(60) == 141
        assert [line[:2] for line in process.stderr] == [b"0:", b"1:"]
