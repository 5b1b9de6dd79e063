"""C programs with one giant function each, of the kinds that generators write."""

import random

_PRELUDE = """
#include <stdio.h>
static unsigned seed = 1;
static __attribute__((noinline)) unsigned next(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }
"""


def lexer(states: int) -> str:
    """As re2c writes one: a label for each state, which switches on a character and goes to another."""
    rng = random.Random(states)
    lines = ["static __attribute__((noinline)) unsigned scan(const char *p, const char *end) {"]
    lines.append("const char *marker = p; unsigned sum = 0, accept = 0;")
    for state in range(states):
        lines.append(f"s{state}: if (p == end) return sum + {state};")
        if rng.random() < 0.2:
            lines.append(f"accept = {state}; marker = p;")
        targets = [(state + 1) % states, *(rng.randrange(states) for _ in range(rng.choice([1, 2, 7])))]
        letters = rng.sample("abcdefgh", len(targets))
        cases = " ".join(f"case '{letter}': goto s{target};" for letter, target in zip(letters, targets, strict=True))
        lines.append(f"switch (*p++) {{ {cases} default: goto token; }}")
    lines.append("token: sum = sum * 31 + accept + (p - marker); goto s0; }")
    lines.append("static char text[100000]; int main(void) {")
    lines.append("for (unsigned i = 0; i < sizeof text; i++) text[i] = 'a' + next() % 8;")
    lines.append('printf("%u\\n", scan(text, text + sizeof text)); }')
    return _PRELUDE + "\n".join(lines)


def _statement(rng: random.Random) -> str:
    target, left, right = (f"v{rng.randrange(12)}" for _ in range(3))
    operand = rng.choice([right, f"table[{rng.randrange(64)}]", f"({right} >> {rng.randrange(1, 9)})"])
    if rng.random() < 0.2:
        return f"table[{left} & 63] += {operand} + 1;"
    return f"{target} += ({left} {rng.choice('+-^*')} {operand}) + {rng.randrange(1000)};"


def _looping(turns: int, body: list[str]) -> str:
    names = [f"v{number}" for number in range(12)]
    return "\n".join(
        [
            _PRELUDE,
            "volatile unsigned table[64]; int main(void) {",
            *(f"unsigned {name} = next();" for name in names),
            f"for (int turn = 0; turn < {turns}; turn++) {{",
            *body,
            "}",
            *(f'printf("%u\\n", {name});' for name in names),
            "}",
        ]
    )


def switch(cases: int) -> str:
    rng = random.Random(cases)
    arms = [f"case {key}: {_statement(rng)} {'break;' if rng.random() < 0.9 else ''}" for key in range(cases)]
    return _looping(20 * cases, [f"switch (next() % {cases + 1}) {{", *arms, "default: v0++; }"])


def straight(statements: int) -> str:
    rng = random.Random(statements)
    return _looping(3, [_statement(rng) for _ in range(statements)])
