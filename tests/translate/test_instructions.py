"""Each instruction computes what qemu computes, and traps as it does on Linux."""

import re

import pytest

from tests.support.cache import ROOT
from tests.support.guest import build_guest, jar_command, qemu_command, translate
from tests.support.process import check, run
from tests.translate import probes
from tests.translate.modes import FIXED, TRANSLATIONS

GROUPS = {
    "integer": (probes.integer_probes(), ()),
    "float": (probes.float_probes(), ()),
    "nan": (probes.nan_probes(), ()),
    "fp32": (probes.fp32_probes(), ("-mfp32", "-modd-spreg")),
    "fp64": (probes.fp64_probes(), ("-mfp64", "-modd-spreg")),
}

SIGILL, SIGTRAP, SIGFPE = 132, 133, 136
# These are the statuses on Linux; qemu 7.2 raises SIGTRAP whatever a trap's code.
# t0 holds the largest integer, t1 holds 1 and t2 holds -2.
TRAPS = {
    "add $t3,$t0,$t1": SIGFPE,
    "add $zero,$t0,$t0": SIGFPE,
    "addi $t3,$t0,1": SIGFPE,
    "sub $t3,$t2,$t0": SIGFPE,
    "teq $t1,$t1,7": SIGFPE,
    "tne $t0,$t1,6": SIGFPE,
    "break 7": SIGFPE,
    "break": SIGTRAP,
    "teq $zero,$zero": SIGTRAP,
    "tge $t1,$t2": SIGTRAP,
    "tgeu $t2,$t1": SIGTRAP,
    "tlt $t2,$t1": SIGTRAP,
    "tltu $t1,$t2": SIGTRAP,
    "teqi $t2,-2": SIGTRAP,
    "tnei $t2,2": SIGTRAP,
    "tgei $t2,-2": SIGTRAP,
    "tgeiu $t2,1": SIGTRAP,
    "tlti $t2,1": SIGTRAP,
    "tltiu $t0,-1": SIGTRAP,
    "bne $t0,$t1,1f; teq $t1,$t1,7; 1:": SIGFPE,
    "beql $t0,$t1,1f; teq $t1,$t1,7; 1:": 0,
    ".word 0xec000000": SIGILL,
    "mfc0 $t3,$12": SIGILL,
    "li $v0,4246; move $a0,$t1; syscall": 1,
}


def first_wrong_case(executable, jar, name):
    expected, actual = (
        run([*command, name]).stdout.decode() for command in (qemu_command(executable), jar_command(jar))
    )
    pairs = zip(expected.splitlines(), actual.splitlines(), strict=False)
    return next((f"qemu: {a}\n    JAR:  {b}" for a, b in pairs if a != b), "it doesn't finish")


@pytest.mark.parametrize("translation", TRANSLATIONS)
@pytest.mark.parametrize("group", GROUPS)
def test_probes_agree_with_qemu(tmp_path, group, translation):
    group_probes, flags = GROUPS[group]
    executable = build_guest(probes.guest_source(group_probes), "-O2", *FIXED, *flags)
    expected = check(qemu_command(executable)).splitlines()
    assert len(expected) == len(group_probes)
    jar = translate(executable, tmp_path / "guest.jar", *TRANSLATIONS[translation])
    actual = check(jar_command(jar)).splitlines()
    wrong = [probe.code for probe, a, b in zip(group_probes, expected, actual, strict=True) if a != b]
    details = [f"{name[:200]}\n    {first_wrong_case(executable, jar, name)}" for name in wrong[:8]]
    assert not wrong, "\n".join([f"{len(wrong)} probes differ", *details, *(name[:100] for name in wrong[8:])])


def test_traps_end_the_guest_with_their_signal(tmp_path):
    cases = "\n".join(
        f'case {index}: __asm__ volatile(".set push; .set noreorder; lw $t0,0(%0); lw $t1,4(%0); lw $t2,8(%0); {code};'
        ' .set pop" :: "r"(values) : "t0", "t1", "t2", "t3", "v0", "a0", "memory"); break;'
        for index, code in enumerate(TRAPS)
    )
    source = f"""#include <stdlib.h>
        int values[] = {{0x7fffffff, 1, -2}};
        int main(int argc, char **argv) {{ switch (atoi(argv[1])) {{ {cases} }} return 0; }}"""
    executable = build_guest(source, "-O1", *FIXED)
    jar = translate(executable, tmp_path / "guest.jar")
    assert {code: run([*jar_command(jar), str(index)]).status for index, code in enumerate(TRAPS)} == TRAPS


def test_every_instruction_of_the_table_is_tried():
    table = set(re.findall(r'^INSN\(\w+, *"([^"]+)"', (ROOT / "src/mips/instructions.def").read_text(), re.MULTILINE))
    code = " ".join([*(probe.code for group, _ in GROUPS.values() for probe in group), *TRAPS])
    tried = set(re.findall(r"[\w.]+", re.sub(r"\bc\.\w+\.", "c.", code)))
    assert len(table) > 180
    assert table - tried == set()
