"""Seeded random Limbo programs. Each ends, and prints all of its state, with every exception that it met."""

import random
from collections.abc import Callable
from pathlib import Path

from tests.support.limbo import dis, limbo, output_of, program

# A kind's name is also the start of its variables' names. A list or array is `l` or `a` before its elements' kind.
TYPES = {
    "i": "int", "y": "byte", "b": "big", "r": "real", "s": "string", "t": "(int, string)", "A": "A", "R": "ref A",
    "li": "list of int", "lr": "list of real", "ls": "list of string", "lA": "list of A",
    "ai": "array of int", "ay": "array of byte", "ar": "array of real", "as": "array of string", "aR": "array of ref A",
}  # fmt: skip
FIELDS = ("i", "y", "s", "r", "t", "b", "ai")
CONSTANTS = {
    "i": ["0", "1", "2", "3", "-1", "7", "255", "100000", "16r7fffffff", "int 16r80000000"],
    "y": ["byte 0", "byte 1", "byte 9", "byte 200"],
    "b": ["big 0", "big -1", "big 12345", "big 1 << 40", "big 1 << 63"],
    "r": ["0.0", "0.5", "-3.5", "1e10", "1e300"],
    "s": ['""', '"ab"', '"12"', '"é☺q"'],
    "t": ['(9, "tt")'],
    "A": ["make(5)"],
    "R": ["ref make(6)"],
}
DECLARATIONS = """
A: adt { fi: int; fy: byte; fs: string; fr: real; ft: (int, string); fb: big; fai: array of int; };
make(k: int): A { return A(k, byte k, "m" + string k, real k, (k, "u"), big k, array[] of {k, 1, 2, 3}); }
clip(s: string): string { if (len s > 9) return s[len s - 7:]; return s; }
errors := 0; last: string;
Wide: adt { first, second, third: A; };
least(a, b: int): int { if (a < b) return a; return b; }
peek(r: ref A, k: int): int { if (r.fy == byte 9) return errors++; return r.fai[k] / r.fi; }
name(r: ref A, l: list of string): string { if (r == nil) return hd l; s := r.fs; return s; }
poke(r: ref A, s: string) { if (len s > 1) r.fs = s; }
done := 0; spin() { while (!done) ; }
relay(c: chan of int) { c <-= 3 * <-c; }
"""
FUNCTIONS = 3
# One program in ten runs a loop for long enough that the default policy compiles it.
FEW_TURNS, MANY_TURNS = 100, 30_000

Maker = Callable[[], str]


def shown(kind: str) -> str:
    """The body of a function that spells `x`."""
    if kind[0] == "l":
        return f"s := string len x; for (k := 0; x != nil && k++ < 5; x = tl x) s += show{kind[1:]}(hd x); return s;"
    if kind[0] == "a":
        return f's := "["; for (k := 0; k < len x; k++) s += show{kind[1:]}(x[k]); return s;'
    parts = {
        "t": "showi(x.t0) + x.t1",
        "A": " + ".join(f"show{field}(x.f{field})" for field in FIELDS),
        "R": "showA(*x)",
    }
    guard = 'if (x == nil) return "nil";' if kind == "R" else 'if (x != x) return "NaN";' if kind == "r" else ""
    return f'{guard} return {parts.get(kind, "string x")} + ",";'


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.turns = MANY_TURNS if seed % 20 < 2 else FEW_TURNS
        self.callable = 0  # functions call only those before them
        self.names = 0
        # Half of the programs mostly do sums, which stay in registers, in longer loops and beside a busy thread.
        self.is_plain = seed % 2 == 1
        # Few kinds make for much reuse of each variable.
        self.favourites = ["i", *("iybr" if self.is_plain else self.chance.sample(sorted(TYPES), 4))]

    def constant(self, kind: str) -> str:
        if kind in CONSTANTS:
            return f"({self.pick(CONSTANTS[kind])})"
        items = ", ".join(self.constant(kind[1:]) for _ in range(4))
        return f"(list of {{{items}}})" if kind[0] == "l" else f"(array[] of {{{items}}})"

    def index(self, depth: int) -> str:
        return f"{self.value('i', depth)} & {self.pick([3] * 9 + [7])}"

    def place(self, kind: str, depth: int) -> str:
        makers: list[Maker] = [lambda: f"{self.pick('gvvw')}{kind}"] * 2
        if depth > 0 and kind in FIELDS:
            makers += [lambda: f"{self.place('A', 0)}.f{kind}", lambda: f"{self.value('R', depth - 1)}.f{kind}"]
        if depth > 0 and f"a{kind}" in TYPES:
            makers.append(lambda: f"{self.value(f'a{kind}', depth - 1)}[{self.index(depth - 1)}]")
        return self.pick(makers)()

    def integers(self, kind: str, of: Callable[[str], str], depth: int) -> list[Maker]:
        pick = self.pick
        return [
            *[lambda: f"{of(kind)} {pick('+-*&|^')} {of(kind)}"] * 3,
            lambda: f"{of(kind)} {pick('/%')} {self.place(kind, 0)}",
            lambda: f"{self.place(kind, 0)} {pick('/%')} {self.constant(kind)}",
            lambda: f"{of(kind)} {pick(['<<', '>>'])} {of('i')}",
            lambda: f"{pick('-~')} {of(kind)}",
            lambda: f"{TYPES[kind]} {of(pick('iybrs'))}",
            lambda: f"{self.place(kind, depth)}{pick(['++', '--'])}",
        ]

    def tests(self, of: Callable[[str], str]) -> list[Maker]:
        pick, compared = self.pick, self.pick("iybrs")
        return [
            lambda: f"{of(compared)} {pick(['<', '<=', '==', '!=', '>', '>='])} {of(compared)}",
            lambda: f"{of('i')} {pick(['&&', '||'])} !{of('i')}",
            lambda: f"{of(pick(['R', 'li', 's']))} {pick(['==', '!='])} nil",
        ]

    def makers(self, kind: str, of: Callable[[str], str], depth: int) -> list[Maker]:
        pick, element = self.pick, kind[1:]
        special: dict[str, list[Maker]] = {
            "i": [
                *self.tests(of),
                lambda: f"least({of('i')}, {of('i')})",
                lambda: f"peek({of('R')}, {self.index(0)})",
                lambda: f"len {of(pick(['s', 'ai']))}",
                lambda: f"{of('s')}[{of('i')} & 1]",
            ],
            "r": [
                lambda: f"{of('r')} {pick('+-*/')} {of('r')}",
                lambda: f"real {of(pick('ib'))}",
                lambda: f"- {of('r')}",
            ],
            "s": [
                lambda: f"clip({of('s')} + {of('s')})",
                lambda: f"string {of(pick('iyb'))}",
                lambda: f"name({of('R')}, {of('ls')})",
                lambda: f'({of("s")} + "k")[{of("i")} & 1:]',
                lambda: f'clip(sys->sprint("%d%s", {of("i")}, {of("s")}))',
            ],
            "t": [lambda: f"({of('i')}, {of('s')})"],
            "A": [
                lambda: f"A({', '.join(map(of, FIELDS))})",
                lambda: f"*{of('R')}",
                lambda: f"(ref Wide(gA, {of('A')}, vA)).second",
            ],
            "R": [lambda: f"ref {of('A')}"],
            "l": [lambda: f"{of(element)} :: {of(kind)}", lambda: f"tl {of(kind)}"],
            "a": [lambda: f"array[4] of {{2 => {of(element)}, * => {of(element)}}}", lambda: f"{of(kind)}[0:]"],
        }
        return special.get(kind[0], []) + (self.integers(kind, of, depth) if kind in ("i", "y", "b") else [])

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0:
            return self.place(kind, 0) if self.chance.random() < 0.8 else self.constant(kind)

        def of(other: str) -> str:
            return self.value(other, depth - self.pick([1, 1, 2]))

        makers: list[Maker] = [
            *self.makers(kind, of, depth - 1),
            lambda: self.place(kind, depth),
            lambda: f"same{kind}({of(kind)})",
        ]
        if f"l{kind}" in TYPES:
            makers.append(lambda: f"hd {of(f'l{kind}')}")
        return f"({self.pick(makers)()})"

    def name(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def block(self, depth: int) -> str:
        return "{ " + "\n".join(self.statement(depth) for _ in range(self.chance.randint(1, 3))) + " }"

    def guarded(self, text: str) -> str:
        return f'{{ {text} }} exception e {{ "*" => errors += vi + 1; last = e; }}'

    def compound(self, depth: int) -> list[Maker]:
        def inner() -> str:
            return self.block(depth - 1)

        n, condition, turns = self.name(), self.value("i", 2), 600 if self.is_plain and depth == 1 else 3
        return [
            lambda: f"if ({condition}) {inner()} else {inner()}",
            lambda: f"for ({n} := 0; {n} < {turns}; {n}++) {{ vi += {n}; {inner()} }}",
            lambda: f"for ({n} := 0; {n} < 4; {n}++) {{ if ({condition}) continue; {inner()} if (vi & 1) break; }}",
            lambda: f"case {condition} & 7 {{ 0 or 2 => {inner()} 3 to {self.pick([5, 9999])} => {inner()} }}",
            lambda: f'case vs {{ "ab" => {inner()} "1" to "9" => {inner()} * => {inner()} }}',
            lambda: self.guarded(inner()),
        ]

    def statement(self, depth: int) -> str:
        kind, number, n = self.pick(self.favourites), self.pick("iyb"), self.name()
        if self.is_plain and not depth and self.chance.random() < 0.9:
            return f"{self.place(kind, 0)} = {self.value(kind, 1)}; vi += 7 / (wi++ & 511);"
        makers: list[Maker] = [
            *[lambda: f"{self.place(kind, 2)} = {self.value(kind, 3)};"] * 6,
            lambda: f"{self.place(number, 2)} {self.pick('+-*^')}= {self.value(number, 2)};",
            lambda: f"{self.place('s', 1)}[{self.index(1)}] = {self.value('i', 1)} & {self.pick([127, 1023])};",
            lambda: f"({self.place('i', 1)}, {self.place('s', 1)}) = {self.value('t', 2)};",
            lambda: f'if (vi % 7 == 1) {self.place("R", 0)} = nil; else if (wi % 11 == 1) raise "mine";',
            lambda: f"{n} := chan[1] of {TYPES[kind]}; {n} <-= v{kind}; alt {{ {self.place(kind, 1)} = <-{n} => ; }}",
            lambda: f"poke({self.value('R', 1)}, {self.value('s', 1)});",
            lambda: f"{{ spawn relay({n} := chan of int); {n} <-= vi; wi = <-{n}; }}",
        ]
        if self.callable:
            makers.append(lambda: f"wi += f{self.chance.randrange(self.callable)}({self.value('i', 1)}, vs);")
        return self.pick(self.compound(depth) if depth and self.chance.random() < 0.4 else makers)()

    def function(self, number: int) -> str:
        """Its `v` and `w` variables are locals for the favourite kinds, and globals for the rest."""
        self.callable = number
        kinds = sorted({*self.favourites} - {"i", "s"})
        own = " ".join(f"{prefix}{kind} := g{kind};" for kind in kinds for prefix in "vw")
        body = "\n".join(self.guarded(self.statement(2)) if self.pick([0, 1]) else self.statement(2) for _ in range(4))
        keep = " ".join(f"g{kind} = v{kind};" for kind in kinds)
        return f"f{number}(vi: int, vs: string): int {{ wi := gi; {own}\n{body}\n{keep} gs = vs; return vi + wi; }}\n"

    def source(self) -> str:
        parts = [DECLARATIONS]
        for kind, name in TYPES.items():
            parts.append(f"g{kind}, v{kind}, w{kind}: {name}; same{kind}(x: {name}): {name} {{ return x; }}")
            parts.append(f"show{kind}(x: {name}): string {{ {shown(kind)} }}\n")
        parts += map(self.function, range(FUNCTIONS))
        self.callable = 0
        hot = f"for (k := 0; k < {self.turns}; k++) {self.guarded(self.statement(0))}"
        calls = self.guarded(f"gi += f{self.chance.randrange(FUNCTIONS)}(k, gs) + f{FUNCTIONS - 1}(gi, ws);")
        return program(
            f"reset(); {'spawn spin();' * self.is_plain}\n{hot}\n"
            f"for (k = 0; k < 4; k++) {{ {calls} report(); }} done = 1;",
            "".join([*parts, *self.housekeeping()]),
        )

    def housekeeping(self) -> list[str]:
        """Each sets or prints the globals of every kind."""
        start = " ".join(f"g{kind} = v{kind} = w{kind} = {self.constant(kind)};" for kind in TYPES)
        state = ", ".join(f"show{kind}({prefix}{kind})" for kind in TYPES for prefix in "gvw")
        return [
            f"reset() {{ {start} }}",
            f'report() {{ sys->print("%d %s {"%s" * 3 * len(TYPES)}\\n", errors, last, {state}); }}',
        ]


def difference(seed: int, folder: Path) -> str | None:
    """Runs a program interpreted, by default, and compiled at once, the last under one of the stress modes.

    Some also run with each part compiled after a few runs, so that the two kinds of code call each other.
    """
    (folder / "test.b").write_text(Generator(seed).source())
    output_of(limbo(folder, "test.b"))
    wanted = output_of(dis(folder, "--no-jit", "test.dis"))
    stress = [[], ["--few-registers"], ["--collect-always"]][seed % 3]
    mixed = [[f"--compile-after={seed % 7 + 1}"]] if seed % 5 == 0 else []
    for options in ([], ["--compile-always", *stress], *mixed):
        outcome = dis(folder, *options, "test.dis")
        if (outcome.status, outcome.stdout.decode(), outcome.stderr) != (0, wanted, b""):
            return f"seed {seed} with {options}: {outcome.describe()}, where the interpreter gives {wanted}"
    return None
