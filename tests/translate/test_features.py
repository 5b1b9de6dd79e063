"""Exceptions, trampolines, fenv.h and the compiler's liberties with registers behave as they do under qemu."""

from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, translate
from tests.support.process import check, run
from tests.support.toolchain import FERRY
from tests.translate.modes import FIXED, TRANSLATIONS

GUESTS = Path(__file__).with_name("guests")


@pytest.mark.parametrize(
    ("flags", "translation"),
    [(("-O0",), "default"), (("-O2",), "default"), (("-O2", "-fPIC"), "split"), (("-O2", "-s"), "default")],
    ids=["O0", "O2", "pic-split", "stripped"],
)
def test_cxx_exceptions(tmp_path, flags, translation):
    check([FERRY, "cc", *flags, GUESTS / "exceptions.cpp", "-o", tmp_path / "guest"])
    jar = translate(tmp_path / "guest", tmp_path / "guest.jar", *TRANSLATIONS[translation])
    outcome = assert_same_as_qemu(tmp_path / "guest", jar)
    assert outcome.status == 3
    assert outcome.stdout.endswith(b"terminate\n")


@pytest.mark.parametrize("flags", [(), FIXED, ("-mno-abicalls", "-fno-pic")], ids=["pic", "fixed", "no-abicalls"])
def test_nested_functions(tmp_path, flags):
    executable = build_guest(GUESTS / "nested.c", "-O2", *flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 16


@pytest.mark.parametrize("flags", [(), ("-s",)], ids=["symbols", "stripped"])
def test_rounding_modes_and_exception_flags(tmp_path, flags):
    executable = build_guest(GUESTS / "fenv.c", "-O1", "-frounding-math", *flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 0


FUSED = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    for (int i = 0; i < 300; i++) {
        volatile double x = rand() / 7.0, y = rand() / 3.0, z = i % 2 ? 0x1p7 : ldexp(rand(), i % 40);
        printf("%a %a\n", fma(x, y, z), (double)fmaf(x, y, z));
    }
}
"""


def test_the_library_changes_the_mode_without_slowing_the_program(tmp_path):
    executable = build_guest(FUSED, "-O2")
    dump = run([FERRY, "translate", executable, "-o", tmp_path / "guest.jar", "--dump", "lift"]).stderr
    assert b"@operateInMode" in dump
    assert b"@operateExactly" not in dump
    assert assert_same_as_qemu(executable, tmp_path / "guest.jar").status == 0


# The callee's address comes back from the stack, so the call looks indirect; v0, v1, a0 and t0 live across it.
SPARED = """
    .text
    .ent spare
spare:
    addiu $a1, $a1, 1
    jr $ra
    .end spare
    .globl main
    .ent main
main:
    addiu $sp, $sp, -32
    sw $ra, 28($sp)
    la $t9, spare
    sw $t9, 20($sp)
    li $v0, 1
    li $v1, 2
    li $a0, 4
    li $t0, 8
    lw $t9, 20($sp)
    jalr $t9
    addu $v0, $v0, $v1
    addu $v0, $v0, $a0
    addu $v0, $v0, $t0
    lw $ra, 28($sp)
    addiu $sp, $sp, 32
    jr $ra
    .end main
"""


def test_registers_live_across_a_call_that_looks_indirect(tmp_path):
    executable = build_guest(SPARED, *FIXED, suffix=".s")
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 15


@pytest.mark.parametrize("flags", [("-O0",), ("-O2", *FIXED), ("-O2", "-s")], ids=["O0", "O2", "stripped"])
def test_coroutines(tmp_path, flags):
    executable = build_guest(GUESTS / "contexts.c", *flags)
    assert assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar")).status == 7


# Leaf functions, so that main keeps values in caller-saved registers across them.
LABELS = r"""
#include <stdio.h>
__attribute__((noinline)) static int by_address(int i) {
    void *places[] = {&&two, &&three, &&five};
    goto *places[i];
two: return 2;
three: return 3;
five: return 5;
}
__attribute__((noinline)) static int by_offset(const char *program) {
    static const int offsets[] = {&&twice - &&more, 0, &&end - &&more};
    int value = 1;
more: value++;
    goto *(&&more + offsets[*program++ - '0']);
twice: value *= 2;
    goto *(&&more + offsets[*program++ - '0']);
end: return value;
}
int main(int argc, char **argv) {
    int a = by_address(argc - 1), b = by_address(argc), c = by_offset("0101102");
    printf("%d %d %d %d\n", a, b, c, by_address(argc + 1));
}
"""


@pytest.mark.parametrize("flags", [("-O2",), ("-O2", *FIXED), ("-O0",)], ids=["pic", "fixed", "O0"])
def test_gotos_through_label_addresses_and_offsets(tmp_path, flags):
    executable = build_guest(LABELS, *flags)
    outcome = assert_same_as_qemu(executable, translate(executable, tmp_path / "guest.jar", "--check"))
    assert outcome.stdout == b"2 3 24 5\n"
