"""Big-endian programs, other compilers, each floating-point mode, and what is refused."""

from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import assert_same_as_qemu, jar_command, translate
from tests.support.process import check, run
from tests.support.toolchain import FERRY


@pytest.mark.parametrize(
    ("guest", "flags", "status"),
    [
        ("translate/guests/values.c", "-EB -O2 -mfp32", 0),
        ("translate/guests/values.c", "-EB -O2 -mfp64", 0),
        ("translate/guests/values.c", "-O2 -mfp64", 0),
        ("translate/guests/calls.c", "-EB -O0 -mfpxx -s", 42),
        ("translate/guests/jumps.c", "-EB -O2 -fPIC", 0),
        ("translate/guests/nested.c", "-EB -O2", 16),
        ("runtime/guests/files.c", "-EB -O2", 0),
        ("runtime/guests/signals.c", "-EB -O2", 134),
    ],
)
def test_agrees_with_qemu(tmp_path, guest, flags, status):
    executable = tmp_path / "guest"
    check([FERRY, "cc", *flags.split(), ROOT / "tests" / guest, "-lm", "-o", executable])
    assert ("big endian" in check(["mipsel-linux-gnu-readelf", "-h", executable])) == ("-EB" in flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == status


def test_soft_float_is_not_linked_with_a_hard_float_library(tmp_path):
    outcome = run([FERRY, "cc", "-msoft-float", ROOT / "examples/hello/hello.c", "-o", tmp_path / "app.jar"])
    assert outcome.status == 1 and b"use --toolchain zig" in outcome.stderr


@pytest.mark.parametrize("flags", ["-O2 -fno-pic", "-O1 -fPIC -s -fuse-ld=lld"])
def test_clang_with_glibc(tmp_path, flags):
    executable = tmp_path / "guest"
    source = ROOT / "tests/translate/guests/calls.c"
    check(["clang", "--target=mipsel-linux-gnu", "-static", *flags.split(), source, "-lm", "-o", executable])
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == 42


@pytest.mark.parametrize(
    ("flags", "mode"),
    [
        ("-mfp32 -march=mips1", "floating point: fp32, legacy"),
        ("-mfpxx -EB", "floating point: fpxx"),
        ("-mfp64 -modd-spreg -mnan=2008", "floating point: fp64, 2008"),
        ("-mfp64 -mno-odd-spreg", "floating point: fp64a"),
        ("-msingle-float -mfp32", "floating point: single"),
    ],
)
def test_each_floating_point_mode_without_a_library(tmp_path, flags, mode):
    executable = tmp_path / "guest"
    source = Path(__file__).with_name("guests") / "bare.c"
    check([FERRY, "cc", "-O2", "-nostdlib", *flags.split(), source, "-o", executable])
    assert mode in check([FERRY, "inspect", executable])
    check(["mipsel-linux-gnu-strip", "-R.pdr", executable])
    assert len(assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).stdout) > 100


@pytest.mark.parametrize(
    ("flag", "name"), [("-mips16", b"MIPS16"), ("-mmicromips", b"microMIPS"), ("-march=mips32r6", b"release 6")]
)
def test_an_instruction_set_that_cannot_be_translated_is_named(tmp_path, flag, name):
    outcome = run([FERRY, "cc", flag, ROOT / "examples/hello/hello.c", "-o", tmp_path / "app.jar"])
    assert outcome.status == 1 and name in outcome.stderr
    assert not (tmp_path / "app.jar").exists()


def test_code_made_at_run_time_is_named_twice(tmp_path):
    source = tmp_path / "maker.c"
    source.write_text(
        "int code[] = {0x03e00008, 0};\n"
        "int main(void) { __builtin___clear_cache(code, code + 2); return ((int (*)(void))code)(); }\n"
    )
    built = run([FERRY, "cc", source, "-o", tmp_path / "app.jar"])
    assert built.status == 0 and b"warning: the program can make code at run time" in built.stderr
    ran = run(jar_command(tmp_path / "app.jar"))
    assert ran.status == 139 and b"code made at run time can't be translated" in ran.stderr


@pytest.mark.parametrize("flag", ["-fno-pic", "-fPIC"])
def test_trampolines_get_no_warning(tmp_path, flag):
    built = run([FERRY, "cc", "-O2", flag, ROOT / "tests/translate/guests/nested.c", "-o", tmp_path / "app.jar"])
    assert built.status == 0 and b"run time" not in built.stderr
