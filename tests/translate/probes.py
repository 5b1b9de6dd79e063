"""A few lines of assembly for each instruction, and the guest that runs them.

An integer probe finds its operands in t0, t1 and t2, and leaves results in t2 and t3. A floating-point one finds them
in f0, f2 and f4 (and their low words in t0 to t2), and leaves its result in f4. a2 points to 32 bytes of memory.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CONDITIONS = ["f", "un", "eq", "ueq", "olt", "ult", "ole", "ule", "sf", "ngle", "seq", "ngl", "lt", "nge", "le", "ngt"]
SIGNED_IMMEDIATES = (0, 1, -1, 0x7FFF, -0x8000)
CONSTANTS = (0, 1, -1, 5, 32, 0x7FFFFFFF, -0x80000000)


@dataclass(frozen=True)
class Probe:
    code: str  # instructions, separated by semicolons; it is also the probe's name
    operands: str = "i"  # kinds of value, as in probe_runner.h
    result: str = "i"


def _arithmetic() -> Iterator[Probe]:
    logic, shifts_by_register = ("and", "or", "xor", "nor"), ("sllv", "srlv", "srav", "rotrv")
    for op in ("addu", "subu", "mul", "slt", "sltu", "movz", "movn", *logic, *shifts_by_register):
        for registers in ("t2,t0,t1", "t2,t2,t2", "t2,t0,zero", "t2,zero,t1", "zero,t0,t1; move t3,zero"):
            yield Probe(f"{op} {registers}")
        # Constants reach the simplifier's rules, on either side and on both.
        yield Probe("; ".join(f"li t4,{k}; {op} t2,t0,t4; MIX; {op} t2,t4,t1; MIX" for k in CONSTANTS))
        yield Probe("; ".join(f"li t4,{a}; li t5,{b}; {op} t2,t4,t5; MIX" for a in CONSTANTS for b in CONSTANTS[2:]))
    for op in ("add", "sub"):
        yield Probe(f"sra t0,t0,1; sra t1,t1,1; {op} t2,t0,t1")
    yield from (Probe(f"sra t0,t0,1; addi t2,t0,{k}") for k in SIGNED_IMMEDIATES)
    yield from (Probe(f"{op} t2,t0,{k}") for op in ("addiu", "slti", "sltiu") for k in SIGNED_IMMEDIATES)
    yield from (Probe(f"{op} t2,t0,{k}") for op in ("andi", "ori", "xori") for k in (0, 0xFF, 0x8000, 0xFFFF))
    yield Probe("lui t2,0x8001; lui t3,0")
    shifts = ("sll", "srl", "sra", "rotr")
    yield from (Probe(f"{op} t2,t0,{k}") for op in shifts for k in (0, 1, 16, 31))
    for first in shifts:
        pairs = ((24, 24), (16, 16), (3, 7), (20, 13))
        yield Probe("; ".join(f"{first} t2,t0,{a}; {second} t2,t2,{b}; MIX" for second in shifts for a, b in pairs))
    yield from (Probe(f"{op} t2,t0") for op in ("clz", "clo", "wsbh", "seb", "seh"))
    yield Probe("wsbh t2,t0; rotr t2,t2,16")
    for op in ("ext", "ins"):
        yield from (Probe(f"{op} t2,t0,{field}") for field in ("0,32", "0,1", "31,1", "1,31", "0,31", "5,11"))


def _multiplication() -> Iterator[Probe]:
    for op in ["mult", "multu", "madd", "maddu", "msub", "msubu"]:
        yield Probe(f"mtlo t2; mthi t1; {op} t0,t1; mflo t2; mfhi t3")
        yield Probe(f"mult t2,t0; {op} t0,t1; {op} t1,t2; mthi t0; {op} t2,t2; mflo t2; mfhi t3")
    for op in ("div", "divu"):
        yield Probe(f"beq t1,zero,1f; nop; {op} zero,t0,t1; mflo t2; mfhi t3; 1:")
        # Compilers divide first and check afterwards, so a zero divisor must not trap by itself.
        yield Probe(f"{op} zero,t0,t1; mflo t2; mfhi t3; movz t2,zero,t1; movz t3,zero,t1")
        yield Probe("; ".join(f"li t4,{k}; {op} zero,t0,t4; mflo t2; MIX; mfhi t2; MIX" for k in CONSTANTS[1:]))


def _branches() -> Iterator[Probe]:
    tests = ["beq t0,t1", "bne t0,t1", "beq t0,t0", "bne zero,zero", "bgez zero", "bltz zero"]
    for test in [*tests, "blez t0", "bgtz t0", "bltz t0", "bgez t0"]:
        for branch in (test, test.replace(" ", "l ")):
            # The delay slot changes a register that the branch tested.
            yield Probe(f"{branch},1f; nor t0,t0,zero; addiu t3,t3,5; 1: move t2,t0")
    for op in ("bltzal", "bgezal", "bltzall", "bgezall"):
        yield Probe(f"{op} t0,add_seven; addiu t3,t3,1; addu t2,v0,t3")
    yield Probe("jal add_seven; move v0,t0; move t2,v0")
    yield Probe("bal 1f; nop; 1: la t4,1b; subu t2,ra,t4")
    yield Probe("la t9,add_seven; jalr t9; move v0,t0; move t2,v0")
    yield Probe("la t9,add_seven; move v0,t0; jalr.hb t9; move t9,zero; move t2,v0")
    yield Probe("j 1f; addiu t2,t0,1; addiu t2,t2,2; 1:")
    yield Probe("la t4,1f; jr t4; addiu t4,t0,1; addiu t4,t4,2; 1: move t2,t4")
    # A branch into another branch's delay slot, and a loop whose last instruction is annulled on exit.
    yield Probe("bltz t0,1f; nop; beq t1,zero,2f; 1: addiu t3,t3,1; addiu t3,t3,2; 2:")
    yield Probe("andi t0,t0,7; 1: addiu t0,t0,-1; bgezl t0,1b; addu t3,t3,t1")
    # Two entries to one loop.
    yield Probe("andi t0,t0,7; bltz t1,2f; nop; 1: addiu t3,t3,3; 2: sll t3,t3,1; bgtz t0,1b; addiu t0,t0,-1")


def _traps_not_taken() -> Iterator[Probe]:
    for op, compare, skip in (
        ("tge", "slt", "beq"),
        ("tgeu", "sltu", "beq"),
        ("tlt", "slt", "bne"),
        ("tltu", "sltu", "bne"),
        ("teq", "xor", "beq"),
        ("tne", "xor", "bne"),
    ):
        yield Probe(f"{compare} t2,t0,t1; {skip} t2,zero,1f; nop; {op} t0,t1; 1:")
        immediate_op = f"{op[:3]}i{op[3:]}"
        yield Probe(f"li t1,-2; {compare} t2,t0,t1; {skip} t2,zero,1f; nop; {immediate_op} t0,-2; 1:")


def _memory() -> Iterator[Probe]:
    for ops, mask in (("lb lbu sb lwl lwr swl swr", 15), ("lh lhu sh", 14), ("lw sw", 12)):
        for op in ops.split():
            yield Probe(f"andi t1,t1,{mask}; addu t1,t1,a2; addiu t1,t1,12; move t2,t0; {op} t2,-4(t1)")
    for left, right in (("lwl", "lwr"), ("swl", "swr")):
        setup = "andi t1,t1,15; addu t1,t1,a2"
        yield Probe(f"{setup}; {left} t2,3(t1); {right} t2,0(t1)")
        yield Probe(f"{setup}; {right} t2,1(t1); {left} t2,4(t1)")
        yield Probe(f"{setup}; {left} t2,3(t1); sb t0,2(t1); {right} t2,0(t1)")
        yield Probe(f"{setup}; {left} t2,3(t1); move t3,t2; addiu t1,t1,1; {right} t2,0(t1)")
        yield from (Probe(f"{op} t2,{offset}(sp); lw t3,16(sp)") for op in (left, right) for offset in range(16, 20))
    # Stores that overlap a later load, through the stack and through a pointer into it.
    yield Probe("sw t0,16(sp); sb t1,17(sp); lw t2,16(sp); lh t3,18(sp)")
    yield Probe("sw t0,16(sp); andi t4,t1,4; addu t4,t4,sp; sw t1,16(t4); lw t2,16(sp)")
    yield Probe("lw zero,0(a2); sw zero,4(a2); move t2,zero")
    yield Probe("sync; 1: ll t2,8(a2); addu t3,t2,t0; sc t3,8(a2); beq t3,zero,1b; nop; sync")
    yield Probe("pref 0,0(t0); prefx 1,t0(t1); synci 0(a2)")
    yield Probe(
        "rdhwr v1,$29; lui t4,%tprel_hi(local); addu t4,t4,v1; lw t2,%tprel_lo(local)(t4); sw t0,%tprel_lo(local)(t4)"
    )


def _float_arithmetic(f: str) -> Iterator[Probe]:
    real = f.upper()
    yield from (Probe(f"{op}.{f} f4,f0,f2", f, real) for op in ("add", "sub", "mul", "div"))
    yield from (Probe(f"{op}.{f} f4,f0", f, real) for op in ("sqrt", "abs", "neg", "recip", "rsqrt"))
    yield from (Probe(f"{op}.{f} f4,f4,f0,f2", f, real) for op in ("madd", "msub", "nmadd", "nmsub"))
    yield Probe(f"mov.{f} f4,f0", f, f)
    yield from (Probe(f"{op}.{f} f4,f0,t1", f, f) for op in ("movz", "movn"))
    yield from (Probe(f"c.olt.{f} $fcc3,f0,f2; {op}.{f} f4,f0,$fcc3", f, f) for op in ("movf", "movt"))
    for condition in CONDITIONS:
        yield Probe(f"c.{condition}.{f} f0,f2; movt t2,t0,$fcc0; bc1t 1f; nop; li t3,1; 1:", f)
    for op in ("bc1f", "bc1t", "bc1fl", "bc1tl"):
        compare = f"c.ule.{f} $fcc7,f0,f2; c.eq.{f} $fcc1,f0,f0"
        yield Probe(f"{compare}; {op} $fcc7,1f; c.f.{f} $fcc1,f0,f0; li t3,1; 1: movf t2,t0,$fcc1", f)


def _conversions(integer: str) -> Iterator[Probe]:
    kind = "i" if integer == "w" else "l"
    for f in "sd":
        for op in ("cvt", "round", "trunc", "ceil", "floor"):
            yield Probe(f"{op}.{integer}.{f} f4,f0", f, "s" if integer == "w" else "d")
        yield Probe(f"cvt.{f}.{integer} f4,f0", kind, f)


def _float_moves() -> Iterator[Probe]:
    yield from (Probe("cvt.s.d f4,f0", "d", "S"), Probe("cvt.d.s f4,f0", "s", "D"))
    yield Probe("mfc1 t2,f0; mfhc1 t3,f0", "d")
    yield Probe("mtc1 t0,f4; mthc1 t1,f4", "i", "d")
    yield Probe("mthc1 t1,f4", "d", "d")
    yield Probe("mtc1 t0,f6; mthc1 t1,f6; add.d f4,f6,f6", "i", "D")
    yield Probe("bltz t0,1f; mov.d f6,f0; mtc1 t1,f6; mthc1 t0,f6; 1: mfhc1 t2,f6; mfc1 t3,f6", "d")
    yield Probe("swc1 f0,4(a2); lwc1 f4,8(a2)", "s", "s")
    yield Probe("sdc1 f0,8(a2); ldc1 f4,16(a2)", "d", "d")
    yield Probe("andi t1,t2,12; swxc1 f0,t1(a2); xori t1,t1,4; lwxc1 f4,t1(a2)", "s", "s")
    yield Probe("andi t1,t2,24; sdxc1 f0,t1(a2); xori t1,t1,8; ldxc1 f4,t1(a2)", "d", "d")


def _float_control() -> Iterator[Probe]:
    yield Probe("andi t0,t0,3; ctc1 t0,$31; cfc1 t2,$31; ctc1 zero,$31")
    yield Probe("ctc1 zero,$31; c.un.d $fcc0,f0,f2; c.olt.d $fcc5,f0,f2; cfc1 t2,$31; srl t2,t2,23; cfc1 t3,$25", "d")
    yield Probe("srl t0,t0,25; sll t0,t0,25; ctc1 t0,$31; movt t2,t1,$fcc1; movf t3,t1,$fcc7; ctc1 zero,$31")
    # MIPS I has no trunc, so compilers set the rounding mode around a cvt.
    for f in "sd":
        yield from (Probe(f"li t4,{mode}; ctc1 t4,$31; cvt.w.{f} f4,f0; ctc1 zero,$31", f, "s") for mode in (1, 2, 3))


def integer_probes() -> list[Probe]:
    return [*_arithmetic(), *_multiplication(), *_branches(), *_traps_not_taken(), *_memory()]


def float_probes() -> list[Probe]:
    return [*_float_arithmetic("s"), *_float_arithmetic("d"), *_conversions("w"), *_float_moves(), *_float_control()]


def fp32_probes() -> list[Probe]:
    """With 32-bit registers, the odd one of a pair is a double's high word."""
    return [
        Probe("mfc1 t2,f0; mfc1 t3,f1", "d"),
        Probe("mtc1 t0,f4; mtc1 t1,f5", "i", "d"),
        Probe("swc1 f1,0(a2); lwc1 f5,8(a2)", "d", "d"),
        Probe("mov.s f5,f1; mov.s f4,f3", "d", "d"),
        Probe("add.s f7,f0,f2; mul.s f6,f0,f0; sub.s f4,f7,f6", "s", "S"),
    ]


def fp64_probes() -> list[Probe]:
    """With 64-bit registers, odd ones stand alone, and 64-bit integers fit."""
    return [
        *_conversions("l"),
        Probe("add.d f5,f0,f2; mul.d f1,f0,f4; sub.d f3,f5,f1; add.d f4,f3,f0", "d", "D"),
        Probe("andi t1,t2,15; suxc1 f0,t1(a2); xori t1,t1,9; luxc1 f4,t1(a2)", "d", "d"),
    ]


def nan_probes() -> list[Probe]:
    """The bits of the NaN that an invalid operation makes: MIPS marks a quiet NaN with a clear top bit."""
    zero = "mtc1 zero,f6; cvt.{f}.w f6,f6"
    minus_one = "li t4,-1; mtc1 t4,f6; cvt.{f}.w f6,f6"
    infinity = f"{minus_one}; sub.{{f}} f8,f6,f6; div.{{f}} f6,f6,f8"
    shapes = [f"{zero}; div.{{f}} f4,f6,f6", f"{minus_one}; sqrt.{{f}} f4,f6", f"{infinity}; sub.{{f}} f4,f6,f6"]
    return [Probe(shape.format(f=f), f, f) for shape in shapes for f in "sd"]


def _function(index: int, probe: Probe) -> str:
    load = "ldc1" if probe.operands in "dl" else "lwc1"
    store = {"i": "sw t2,0(a1); sw t3,4(a1)", "s": "swc1 f4,0(a1)", "d": "sdc1 f4,0(a1)"}[probe.result.lower()]
    code = probe.code.replace("MIX", "rotr t3,t3,5; addu t3,t3,t2")
    return f"""
        .ent probe_{index}; .type probe_{index},@function; probe_{index}:
        addiu sp,sp,-32; sw ra,28(sp); lw t0,0(a0); lw t1,8(a0); lw t2,16(a0); move t3,zero; move v0,zero
        sw t1,16(sp); {load} f0,0(a0); {load} f2,8(a0); {load} f4,16(a0)
        {code}
        {store}; lw ra,28(sp); jr ra; addiu sp,sp,32
        .end probe_{index}; .size probe_{index},.-probe_{index}"""


def guest_source(probes: list[Probe]) -> str:
    assembly = f"""
        .text; .set push; .set noreorder
        .ent add_seven; .type add_seven,@function; add_seven: jr ra; addiu v0,v0,7; .end add_seven
        {"".join(_function(index, probe) for index, probe in enumerate(probes))}
        .set pop"""
    assembly = re.sub(r"\b(zero|sp|ra|[atvf]\d)\b", r"$\1", assembly)
    return "\n".join(
        [
            (Path(__file__).with_name("guests") / "probe_runner.h").read_text(),
            "__thread int local = 77;",
            f"__asm__({json.dumps(assembly)});",
            *(f"void probe_{index}(const uint64_t *, uint64_t *, uint8_t *);" for index in range(len(probes))),
            "static const Probe probes[] = {",
            *(f"{{\"{p.code}\", probe_{index}, '{p.operands}', '{p.result}'}}," for index, p in enumerate(probes)),
            "};",
            "int main(int argc, char **argv) { return run_probes(probes, COUNT(probes), argv[1]); }",
        ]
    )
