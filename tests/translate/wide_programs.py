"""Generates C programs of 64-bit arithmetic with no undefined behaviour."""

import random

VARIABLES = ("a", "b", "c", "d")
EDGES = [0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 1 << 32, (1 << 32) + 1, 0x100000001B3, (1 << 63) - 1, 1 << 63]
EDGES += [0xFFFFFFFF00000000, (1 << 64) - 1]

PRELUDE = """
#include <stdio.h>
typedef unsigned long long u64;
typedef long long s64;
typedef unsigned u32;
typedef u32 __attribute__((may_alias)) word;
typedef u64 __attribute__((may_alias, aligned(4))) cell;
static inline u64 rotate(u64 x, int n) { return x >> n | x << (64 - n); }
static inline u64 join(u32 low, u32 high) { return (u64)high << 32 | low; }
"""

# `p` and `q` overlap in every way, by whole values and by single words.
MAIN = """
int main(void) {
    enum { COUNT = sizeof inputs / sizeof *inputs };
    for (unsigned f = 0; f < sizeof functions / sizeof *functions; f++) {
        u64 sum = 0;
        for (unsigned i = 0; i < COUNT * COUNT; i++) {
            cell memory[8];
            for (unsigned j = 0; j < 8; j++) memory[j] = inputs[(i / 3 + j * 5) % COUNT];
            cell *q = (cell *)((word *)memory + i % 5);
            sum = sum * 31 + functions[f](inputs[i / COUNT], inputs[i % COUNT], memory + 1, q, i % 4);
            for (unsigned j = 0; j < 8; j++) sum = rotate(sum, 7) ^ memory[j];
        }
        printf("f%u %llx\\n", f, sum);
    }
}
"""

FORMS = (
    *(f"({{x}} {operator} {{y}})" for operator in "++--**&|^^"),
    "(~{x})",
    "(-{x})",
    "({x} << {n})",
    "({x} >> {n})",
    "(u64)((s64){x} >> {n})",
    "rotate({x}, {n})",
    "({x} << ({y} & 63))",
    "({x} >> ({y} & 63))",
    "(u64)((s64){x} >> ({y} & 63))",
    "(u64)(u32){x}",
    "(u64)(int){x}",
    "join({x} >> 32, {y})",
    "({v} * {v})",
    "({x} == {y} ? {v} : {k})",
    "({x} < {y} ? {v} : {k})",
    "((s64){x} < (s64){y} ? {k} : {v})",
    "({x} & 4 ? {y} : {v})",
    "({v} ? {x} / {v} : {k})",
    "({v} ? {x} % {v} : {k})",
    "({v} + 1 > 1 ? (u64)((s64){x} / (s64){v}) : {k})",
    "({v} + 1 > 1 ? (u64)((s64){x} % (s64){v}) : {k})",
)


def constant(rng: random.Random) -> str:
    return f"{rng.choice([rng.choice(EDGES), rng.getrandbits(64), rng.getrandbits(12)]):#x}ULL"


def place(rng: random.Random) -> str:
    pointer = rng.choice(["p", "q", "local"])
    shifted = f"((cell *)((word *){pointer} + 1))[{rng.randrange(2)}]"
    return rng.choice([f"{pointer}[{rng.randrange(3)}]", shifted])


def word(rng: random.Random) -> str:
    return f"((volatile word *){rng.choice(['p', 'p', 'local'])})[{rng.randrange(4)}]"


def expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice([*VARIABLES, constant(rng), place(rng), place(rng)])
    x, y = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    return rng.choice(FORMS).format(x=x, y=y, n=rng.randrange(1, 64), v=rng.choice(VARIABLES), k=constant(rng))


def word_shuffle(rng: random.Random) -> str:
    """Single words in a fixed order, so that stores fall between the halves of loads and the other way round."""
    steps = []
    for _ in range(8):
        name = rng.choice(VARIABLES)
        steps.append(rng.choice([f"{word(rng)} = {name};", f"{word(rng)} = {name} >> 32;", f"{{}} = {word(rng)};"]))
    body = " ".join(step.format(rng.choice(["low", "high"])) for step in steps)
    return f"{{ u32 low = a, high = b; {body} c += join(low, high); }}"


def statement(rng: random.Random, depth: int) -> str:
    kind = rng.randrange(8 if depth else 6)
    value = expression(rng, rng.randrange(4))
    if kind < 5:
        return f"{rng.choice(VARIABLES) if kind < 3 else place(rng)} {rng.choice(['=', '+=', '^=', '-='])} {value};"
    if kind == 5:
        return word_shuffle(rng)
    body = " ".join(statement(rng, depth - 1) for _ in range(3))
    return f"if ({value} & 0x100000002) {{ {body} }}" if kind == 6 else f"for (int i = 0; i < n; i++) {{ {body} }}"


def program(seed: int, count: int) -> str:
    rng = random.Random(seed)
    lines = [PRELUDE]
    for index in range(count):
        body = "\n    ".join(statement(rng, 2) for _ in range(4))
        lines.append(f"static u64 f{index}(u64 a, u64 b, cell *p, cell *q, int n) {{")
        lines.append("    u64 c = p[0], d = q[1];\n    cell local[4] = {a, d, b, c};")
        if index % 2:  # then the frame stays in memory, and `q` may point into it
            lines.append("    if (a & 1) q = (cell *)((word *)local + (b & 1));")
        lines.append(f"    {body}\n    return a + b + (c ^ d) + (local[0] ^ local[1] ^ local[2]);\n}}")
    inputs = [*EDGES, *(rng.getrandbits(64) for _ in range(4))]
    lines.append(f"static const u64 inputs[] = {{{', '.join(f'{value:#x}ULL' for value in inputs)}}};")
    names = ", ".join(f"f{index}" for index in range(count))
    lines.append(f"u64 (*functions[])(u64, u64, cell *, cell *, int) = {{{names}}};")
    return "\n".join([*lines, MAIN])
