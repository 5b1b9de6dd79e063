"""The start-up archive makes itself, and mends itself."""

import os
from pathlib import Path

import pytest

from tests.support.jvm import compile_java, ferry_java
from tests.support.process import check


@pytest.fixture
def start(tmp_path):
    classes = compile_java(Path(__file__).parents[2] / "bench/java/Hello.java")

    def classes_from_image(*flags):
        command = [*ferry_java("-verbose:class", *flags), "-cp", classes, "Hello"]
        log = check(command, env={"XDG_CACHE_HOME": str(tmp_path)})
        assert "Hello, world!" in log
        return log.count("source: jrt:")

    return classes_from_image


def test_the_second_run_needs_no_image(start, tmp_path):
    assert start("-Xshare:off") > 300 and not list(tmp_path.iterdir())
    assert start() > 300
    assert start() == 0
    assert start("-Xshare:off") > 300


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 0x10
    path.write_bytes(data)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: flip(path, 9),
        lambda path: flip(path, 20_000),
        lambda path: flip(path, 1_000_000),
        lambda path: os.truncate(path, 500_000),
        lambda path: os.truncate(path, 0),
        lambda path: path.chmod(0o666),
    ],
    ids=["another-jdk", "index", "class", "truncated", "empty", "open-to-others"],
)
def test_a_bad_archive_is_replaced(start, tmp_path, spoil):
    start()
    [archive] = tmp_path.glob("ferry/*")
    spoil(archive)
    assert start() > 0
    assert start() == 0


def test_no_cache_folder_is_needed(start, tmp_path):
    (tmp_path / "ferry").touch()
    assert start() == start() > 300
