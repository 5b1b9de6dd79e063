"""Seeded, random Java programs that always end. Each prints a checksum of its results, state and exceptions."""

import random
from collections.abc import Callable
from pathlib import Path

from tests.support.cache import ROOT

TYPES = ("int", "int", "long", "float", "double")
EDGES = {
    "int": ("0", "1", "-1", "2", "7", "31", "32", "255", "-129", "65536", "Integer.MIN_VALUE", "Integer.MAX_VALUE"),
    "long": ("0L", "1L", "-1L", "3L", "64L", "1000000007L", "4294967296L", "Long.MIN_VALUE", "Long.MAX_VALUE"),
    "float": ("0f", "-0f", "1f", "-2.5f", "3e9f", "1e-40f", "Float.NaN", "Float.NEGATIVE_INFINITY"),
    "double": ("0d", "-0d", "0.1", "-7.5", "1e19", "4e-320", "Double.NaN", "Double.POSITIVE_INFINITY"),
}
ARRAYS = {"int": ("ints", "bytes", "chars", "shorts"), "long": ("longs",), "float": ("floats",), "double": ("doubles",)}
# The base class of the programs, and their driver.
SUPPORT = ROOT / "tests/jvm/programs/RandomBase.java"
METHOD_COUNT = 3


class _Method:
    """The body of `long mN(int int0, long long0, float float0, double double0, Box box0)`."""

    def __init__(self, chance: random.Random, number: int) -> None:
        self.chance, self.number = chance, number
        self.counters: list[str] = []
        self.names = 0

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.chance.choice(makers)()

    def box(self) -> str:
        return self.chance.choice(("box0", "box1", "box1", "kept"))

    def index(self) -> str:
        if self.counters and self.chance.random() < 0.7:
            return self.chance.choice(self.counters) + self.chance.choice(("", "", " + 1", " - 1"))
        return f"{self.expression('int', 1)} & {self.chance.choice((7, 7, 7, 15))}"

    def place(self, kind: str) -> str:
        def local() -> str:
            return f"{kind}{self.chance.randrange(3)}"

        return self.one_of(
            *[local] * 4,
            lambda: f"{self.box()}.{kind}Field",
            lambda: f"{kind}Static",
            lambda: f"{self.chance.choice(ARRAYS[kind])}[{self.index()}]",
        )

    def condition(self, depth: int) -> str:
        kind = self.chance.choice(TYPES)
        sign = self.chance.choice(("<", "<=", ">", ">=", "==", "!="))

        def comparison() -> str:
            return f"{self.expression(kind, depth)} {sign} {self.expression(kind, depth)}"

        return self.one_of(
            *[comparison] * 4,
            lambda: f"!({comparison()}) {self.chance.choice(('&&', '||'))} {comparison()}",
            lambda: f"round {self.chance.choice('<>')} {self.chance.randrange(60)}",
            lambda: f"{self.box()} {self.chance.choice(('== null', '!= kept', 'instanceof Odd', 'instanceof Marked'))}",
        )

    def call(self, depth: int) -> str:
        if not self.number or self.counters:
            return f"{self.box()}.weigh({self.expression('int', depth)})"
        arguments = ", ".join(self.expression(kind, 0) for kind in TYPES[1:])
        return f"m{self.chance.randrange(self.number)}({arguments}, {self.box()})"

    def expression(self, kind: str, depth: int) -> str:
        if depth <= 0:
            constant = self.chance.random() < 0.3
            return self.chance.choice(EDGES[kind]) if constant else f"({kind}) {self.place(kind)}"
        signs = ["+", "-", "*"] * 2 + ["/", "%"] + (["&", "|", "^", "<<", ">>", ">>>"] if kind in TYPES[:3] else [])

        def part() -> str:
            return self.expression(kind, depth - 1)

        def binary() -> str:
            return f"({part()} {self.chance.choice(signs)} {part()})"

        narrow = self.chance.choice(("", "", "(byte) ", "(char) ", "(short) "))
        return self.one_of(
            *[binary] * 5,
            part,
            lambda: f"(- {part()})",
            lambda: f"({kind}) {narrow}({self.expression(self.chance.choice(TYPES), depth - 1)})",
            lambda: f"({self.condition(depth - 1)} ? {part()} : {part()})",
            lambda: f"Math.{self.chance.choice(('min', 'max'))}({part()}, Math.abs({part()}))",
            lambda: f"({kind}) {self.call(depth - 1)}",
        )

    def assignment(self) -> str:
        kind = self.chance.choice(TYPES)
        place, sign = self.place(kind), self.chance.choice(("=", "+=", "-=", "*="))
        return f"{place} {'+=' if '[' in place else sign} {self.expression(kind, self.chance.randrange(3))};"

    def object_statement(self) -> str:
        made = f"new {self.chance.choice(('Box', 'Box', 'Odd', 'Even'))}({self.expression('int', 1)})"
        other = self.box()
        value = self.chance.choice(
            (made, made, made, other, f"{other}.next", f"(Odd) {other}", f"boxes[{self.index()}]")
        )
        return f"{self.chance.choice(('box1', 'box1', 'box0', 'box1.next', 'boxes[round & 7]'))} = {value};"

    def loop(self, depth: int) -> str:
        self.names += 1
        name = f"i{self.names}"
        limit = self.chance.choice(("3", "7", "ints.length", "(round & 15)"))
        self.counters.append(name)
        jump = self.chance.choice(("", "", "break", "continue"))
        body = (f"if ({self.condition(0)}) {jump};" if jump else "") + self.block(depth)
        self.counters.pop()
        return self.chance.choice(
            (
                f"for (int {name} = {self.chance.randrange(2)}; {name} < {limit}; {name}++) {{ {body} }}",
                f"for (int {name} = 7; {name} > 0; {name} -= 2) {{ {body} }}",
                f"int {name} = 0; do {{ {body} }} while (++{name} < {limit});",
            )
        )

    def switch(self, depth: int) -> str:
        keys = self.chance.sample(self.chance.choice((range(8), range(-200, 200, 25))), self.chance.randrange(1, 7))
        cases = "".join(
            f"case {key}: {self.statement(depth - 1)} {self.chance.choice(('', 'break;'))} " for key in keys
        )
        return f"switch ({self.expression('int', 1)} % {self.chance.choice((8, 201))}) {{ {cases}default: }}"

    def attempt(self, depth: int) -> str:
        self.names += 1
        name = f"e{self.names}"
        caught = self.chance.choice(("RuntimeException",) * 4 + ("ArithmeticException", "NullPointerException"))
        ending = self.chance.choice(("", f"finally {{ {self.assignment()} }}"))
        return f"try {{ {self.block(depth)} }} catch ({caught} {name}) {{ note({name}); }} {ending}"

    def statement(self, depth: int) -> str:
        if depth <= 0:
            return self.one_of(*[self.assignment] * 3, self.object_statement)
        return self.one_of(
            self.assignment,
            lambda: f"if ({self.condition(1)}) {{ {self.block(depth)} }} else {{ {self.statement(0)} }}",
            lambda: f"if ({self.condition(1)}) {self.chance.choice(('return long1;', 'throw new Thrown();'))}",
            *[lambda: self.loop(depth), lambda: self.attempt(depth)] * 2,
            lambda: self.switch(depth),
            lambda: f"synchronized (kept) {{ {self.block(depth)} }}",
        )

    def block(self, depth: int) -> str:
        return "\n".join(self.statement(depth - 1) for _ in range(self.chance.randint(1, 3)))

    def text(self) -> str:
        parameters = ", ".join(f"{kind} {kind}0" for kind in TYPES[1:])
        start = "".join(f"{kind} {kind}1 = {kind}0 + round, {kind}2 = {EDGES[kind][3]}; " for kind in TYPES[1:])
        result = " + ".join(f"mix({kind}0) + mix({kind}1) * 3 + mix({kind}2) * 5" for kind in TYPES[1:])
        return (
            f"{self.chance.choice(('', '', '', 'synchronized '))}long m{self.number}({parameters}, Box box0) {{\n"
            f"{start}Box box1 = new Box(int0);\n{self.attempt(3)}\n{self.attempt(1)}\n"
            f"return {result} + (box1 == null ? 1 : box1.intField + mix(box1.doubleField)); }}\n"
        )


def write_programs(seeds: range, folder: Path) -> list[Path]:
    """The sources. Run them by `RandomBase FIRST END`."""
    classes = []
    for seed in seeds:
        chance = random.Random(seed)
        methods = "".join(_Method(chance, number).text() for number in range(METHOD_COUNT))
        classes.append(f"class Program{seed} extends RandomBase {{\n{methods}}}\n")
    (folder / "Programs.java").write_text("".join(classes))
    return [folder / "Programs.java", SUPPORT]
