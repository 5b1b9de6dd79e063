"""Reading ELF files: what `ferry inspect` shows agrees with binutils, and bad input gets its one line."""

import random
import re

import pytest

from tests.support.guest import build_guest
from tests.support.process import check, run
from tests.support.toolchain import FERRY

PROGRAM = """int counter = 3;
static __attribute__((noinline)) int bump(void) {
    return ++counter;
}
int main(void) { return bump() - 4; }
"""
BARE = "void __start(void) { for (;;); }\n"


def compile_bare(tmp_path, *flags, compiler="mipsel-linux-gnu-gcc"):
    (tmp_path / "bare.c").write_text(BARE)
    check([compiler, "-nostdlib", "-Wl,-e,__start", *flags, "bare.c", "-o", "bare"], cwd=tmp_path)
    return tmp_path / "bare"


def refusal(path):
    jar = path.with_name("out.jar")
    outcome = run([FERRY, "translate", path, "-o", jar])
    assert outcome.status == 1
    assert not jar.exists()
    [line] = outcome.stderr.decode().splitlines()
    assert line.startswith(f"{path}: error: ")
    return line.removeprefix(f"{path}: error: ")


@pytest.mark.parametrize(
    ("flags", "cause", "remedy"),
    [
        ("-c", "object file", "link it"),
        ("-shared -fPIC", "shared library", "-static"),
        ("-pie -fPIE", "dynamically linked", "-static"),
        ("-static -mabi=64 -march=mips64r2", "64-bit", "rebuild"),
        ("-static -mabi=n32 -march=mips64r2", "n32", "-mabi=32"),
        ("-static -mips16", "MIPS16", "without -mips16"),
        ("-static -mmicromips", "microMIPS", "without -mmicromips"),
        ("-static -march=mips32r6", "release 6", "-march=mips32r2"),
        ("-static -Wl,-e,0", "entry point", "link it"),
    ],
)
def test_unusable_mips_files(tmp_path, flags, cause, remedy):
    assert re.search(f"{cause}.*; .*{remedy}", refusal(compile_bare(tmp_path, *flags.split())))


def test_another_architecture(tmp_path):
    assert "not MIPS; rebuild" in refusal(compile_bare(tmp_path, "-static", compiler="gcc"))


@pytest.mark.parametrize(
    "content", [b"", b"\x7f", b"#!/bin/sh\necho a script, and longer than an ELF header is long\n"]
)
def test_not_elf(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert "not an ELF file" in refusal(tmp_path / "file")


def test_missing_file_and_folder(tmp_path):
    assert "No such file" in refusal(tmp_path / "missing")
    (tmp_path / "folder").mkdir()
    assert "not a regular file" in refusal(tmp_path / "folder")


@pytest.mark.parametrize("length", [4, 20, 52, 100, 5000, 300_000, -1])
def test_truncated(tmp_path, length):
    (tmp_path / "cut").write_bytes(build_guest(PROGRAM, "-O1", "-g").read_bytes()[:length])
    assert "truncated" in refusal(tmp_path / "cut")


def test_damaged_files_give_a_listing_or_an_error(tmp_path):
    original = compile_bare(tmp_path, "-static", "-g").read_bytes()
    generator = random.Random(1)
    statuses = set()
    for _ in range(300):
        damaged = bytearray(original)
        for _ in range(4):
            damaged[generator.randrange(len(damaged))] = generator.choice([0, 1, 0x7F, 0xFF])
        (tmp_path / "damaged").write_bytes(damaged)
        statuses.add(run([FERRY, "inspect", tmp_path / "damaged"]).status)
    assert statuses == {0, 1}


def test_listing_agrees_with_binutils():
    executable = build_guest(PROGRAM, "-O1", "-g")
    listing = check([FERRY, "inspect", executable])
    symbols = {row[-1]: row[0] for row in map(str.split, check(["mipsel-linux-gnu-nm", executable]).splitlines())}
    assert f"entry 0x{symbols['__start']}, gp 0x{symbols['_gp']}," in listing
    assert "floating point: fpxx, legacy NaNs" in listing
    assert re.search(rf"{symbols['counter']} +4 object +global counter\n", listing)
    assert re.search(rf"{symbols['bump']} +\d+ function local +bump\n", listing)
    assert re.search(r"\n  \w{8}  \w{8}  (jal|bgezal) \S+ <bump>\n", listing)
    places = re.findall(r"  # (\S+)\n  (\w{8})", listing)
    assert "guest.c:3" in dict(places)
    answers = check(["mipsel-linux-gnu-addr2line", "-s", "-e", executable, *(address for _, address in places)])
    assert [place.rpartition("/")[2] for place, _ in places] == [line.split()[0] for line in answers.splitlines()]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-c", "ELF object file, 32-bit little-endian"),
        ("-static -EB", "ELF static executable, 32-bit big-endian"),
        ("-static -mfp64 -modd-spreg -mnan=2008", "floating point: fp64, 2008 NaNs"),
        ("-static -msoft-float", "floating point: soft, legacy NaNs"),
    ],
)
def test_other_kinds_of_file_are_listed(tmp_path, flags, expected):
    listing = check([FERRY, "inspect", compile_bare(tmp_path, *flags.split())])
    assert expected in listing
    assert re.search(r"__start:\n(.*\n)*?.* addiu sp,sp,-8\n", listing)


def test_code_is_listed_without_section_headers(tmp_path):
    data = bytearray(compile_bare(tmp_path, "-static").read_bytes())
    data[32:36], data[48:52] = bytes(4), bytes(4)  # e_shoff; e_shnum and e_shstrndx
    (tmp_path / "bare").write_bytes(data)
    listing = check([FERRY, "inspect", tmp_path / "bare"])
    assert "Sections: 0" in listing
    assert "addiu sp,sp,-8" in listing
