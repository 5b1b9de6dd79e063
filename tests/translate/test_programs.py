"""C programs, compiled and translated in several ways, behave as they do under qemu."""

from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, jar_command, translate
from tests.support.process import check, run
from tests.translate.modes import FIXED, TRANSLATIONS

GUESTS = Path(__file__).with_name("guests")
STATUSES = {"calls": 42, "jumps": 0, "values": 0}
BUILDS = {
    "O0-pic": (("-O0",), "default"),
    "O1-fixed": (("-O1", *FIXED), "default"),
    "O2-pic": (("-O2", "-fPIC"), "default"),
    "O3-fixed": (("-O3", *FIXED), "default"),
    "Os-pic": (("-Os",), "default"),
    "O2-mips2-likely": (("-O2", "-march=mips2", "-mbranch-likely", *FIXED), "default"),
    "O2-mips1": (("-O2", "-march=mips1", "-mfp32", "-mllsc"), "default"),
    "O2-pic-split": (("-O2",), "split"),
    "O0-fixed-split": (("-O0", *FIXED), "split"),
    "O2-fixed-unoptimized": (("-O2", *FIXED), "unoptimized"),
}


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("guest", STATUSES)
def test_agrees_with_qemu(tmp_path, guest, build):
    flags, translation = BUILDS[build]
    executable = build_guest(GUESTS / f"{guest}.c", *flags)
    jar = translate(executable, tmp_path / "guest.jar", *TRANSLATIONS[translation])
    assert assert_same_as_qemu(executable, jar).status == STATUSES[guest]


@pytest.mark.parametrize("build", ["O0-pic", "O2-pic", "O3-fixed"])
@pytest.mark.parametrize("guest", ["pointers", "labels", "own_strlen", "backtrace", "conventions"])
def test_unusual_code_agrees_with_qemu(tmp_path, guest, build):
    executable = build_guest(GUESTS / f"{guest}.c", *BUILDS[build][0])
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check")).status == 0


@pytest.mark.parametrize(
    ("guest", "stripping"),
    [
        ("calls", "-s"),
        ("jumps", "-s"),
        ("labels", "-s"),
        ("labels", "-Wl,-x"),
        *((guest, "--remove-section=.pdr") for guest in ("calls", "jumps", "labels", "nested")),
    ],
)
def test_stripped_code_agrees_with_qemu(tmp_path, guest, stripping):
    by_linker = not stripping.startswith("--")
    executable = build_guest(GUESTS / f"{guest}.c", "-O2", *FIXED, stripping if by_linker else "-s")
    if not by_linker:
        check(["mipsel-linux-gnu-strip", stripping, executable, "-o", tmp_path / "guest"])
        executable = tmp_path / "guest"
    assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check"))


LOST_TABLE = r"""
int pick(const int *table, int i);
extern const int cases[];
__asm__(".pushsection .text\n .globl pick, cases\n .ent pick\n pick:\n"
        ".set noreorder\n .cpload $25\n .set reorder\n"
        "sll $5, 2\n addu $4, $5\n lw $2, ($4)\n addu $2, $28\n" HIDE "jr $2\n"
        "$Lone: li $2, 11\n jr $31\n $Ltwo: li $2, 22\n jr $31\n .end pick\n .popsection\n"
        ".pushsection .rodata\n .align 2\n cases: .gpword $Lone\n .gpword $Ltwo\n .popsection");
int main(void) { return pick(cases, 0) + pick(cases, 1); }
"""


@pytest.mark.parametrize("hide", ["", "xor $2, $4; xor $2, $4;"], ids=["table", "target"])
def test_a_relative_jump_table_whose_address_is_unknown(tmp_path, hide):
    executable = build_guest(LOST_TABLE, "-O2", f'-DHIDE="{hide}"')
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 33


@pytest.mark.parametrize("kind", ["mutual", "indirect"])
@pytest.mark.parametrize("flags", [FIXED, ()], ids=["fixed", "pic"])
def test_tail_calls_take_no_stack(tmp_path, flags, kind):
    executable = build_guest(GUESTS / "tail_calls.c", "-O2", *flags)
    # qemu is slow at these, and the answer doesn't depend on the CPU.
    check(["gcc", "-O2", GUESTS / "tail_calls.c", "-o", tmp_path / "native"])
    jar = translate(executable, tmp_path / "guest.jar")
    assert check([*jar_command(jar, flags=()), kind]) == check([tmp_path / "native", kind])


@pytest.mark.parametrize("translation", TRANSLATIONS)
def test_unaligned_access_works_as_on_linux(tmp_path, translation):
    jar = translate(build_guest(GUESTS / "unaligned.c", "-O2"), tmp_path / "guest.jar", *TRANSLATIONS[translation])
    assert check(jar_command(jar)) == "40 of 40\n"


@pytest.fixture(scope="module")
def faults_jar(tmp_path_factory):
    return translate(
        build_guest(GUESTS / "faults.c", "-O1", "-g", *FIXED), tmp_path_factory.mktemp("faults") / "guest.jar"
    )


@pytest.mark.parametrize(
    ("how", "status"), [("null", 139), ("wild", 139), ("divide", 136), ("abort", 134), ("jump", 139), ("call", 139)]
)
def test_a_fault_shows_the_c_call_stack(faults_jar, how, status):
    lines = (GUESTS / "faults.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith(f"// {how}"))
    outcome = run([*jar_command(faults_jar), how])
    message = outcome.stderr.decode()
    assert outcome.status == status, message
    assert f"faults.c:{line}" in message
    assert message.index("go_wrong") < message.index("middle") < message.rindex("main")
    assert "java." not in message


def test_recursion_that_fits_8_megabytes_works(faults_jar):
    assert check([*jar_command(faults_jar, flags=()), "fits"]) == ""


def test_endless_recursion_is_a_segmentation_fault(faults_jar):
    outcome = run([*jar_command(faults_jar, flags=()), "overflow"])
    assert outcome.status == 139
    assert b"recurse" in outcome.stderr
    assert b"java." not in outcome.stderr
    assert len(outcome.stderr) < 20_000
