"""Each of the language's static rules, and what the compiler makes of files as people save them."""

import re

import pytest

from tests.support.limbo import limbo, output_of, program

PICK = "P: adt { pick { A => x: int; B => } };"
POINT = "Point: adt { x: int; f: fn(p: self Point); }; Point.f(p: self Point) { }"
OTHER = "M: module { d: int; f: fn(); T: adt { g: fn(); }; };"
GENERIC = "Box: adt[T] { v: T; }; same[T](x: T): T { return x; }"
NEEDS = "less[T](x: T) for { T => lt: fn(a: self T): int; } { }"

# (declarations, statements, part of the message)
RULES = [
    # Words
    ("", "x := 8r9;", "a digit is too big for base 8"),
    ("", "x := 99999999999999999999;", "doesn't fit in 64 bits"),
    ("", "x := 37r1;", "a base must be from 2 to 36"),
    ("", "x := 0xff;", "16rFF"),
    ("", 'x := "\\u12";', "four hexadecimal digits"),
    ("", "x := 1 @ 2;", "U+0040"),
    ("", "x :=\u00a01;", "no-break space"),
    ("", "x := \u201chi\u201d;", "curly"),
    ("", "x := \u2018h\u2019;", "curly"),
    # Grammar
    ("", "x := ;", "expected an expression"),
    ("", "x := 1", "expected ';'"),
    ("", "x := array[] of int;", "the array has no size"),
    ("", "case 1 { exit; }", "needs a qualifier"),
    ("", "x := " + "(" * 5000 + "1" + ")" * 5000 + ";", "nested more than"),
    ('include "absent.m";', "", "cannot include"),
    ("implement Test;", "", "only one 'implement'"),
    ("P: adt { pick { A => } pick { B => } };", "", "only one pick"),
    # Declarations
    ("", "x := y;", "'y' is not declared"),
    ("", "x := 1; x := 2;", "already declared"),
    ("x: int; x: string;", "", "already declared"),
    ("a: con b; b: con a;", "", "in terms of itself"),
    ("T: adt { t: T; };", "", "contain itself"),
    ("v: int; c: con v;", "", "is not a constant"),
    ("v: int; w := v;", "", "must be made of constants"),
    ("v := 1; v = 2;", "", "already has an initial value"),
    ("v: int; w: v;", "", "is not a type"),
    ("T: adt { f: fn(); };", "T.f();", "never defined"),
    ("f() { } f() { }", "", "already"),
    ("T: adt { x: int; }; T.f() { }", "", "declares no function"),
    ("T: adt { f: fn(); }; T.f(x: int) { }", "", "is defined as"),
    ("f(x: self int) { }", "", "self argument"),
    ("T: adt { f: fn(x: self int); }; T.f(x: self int) { }", "", "self must be"),
    ("f(s: string, *) { }", "", "only a built-in function"),
    ("T: adt { x: cyclic list of int; };", "", "can't lead back"),
    ("x: ref int;", "", "ref applies to"),
    ("F: type fixed(0.0);", "", "above zero"),
    ("F: type fixed(0.001, 1e9);", "", "don't fit in 32 bits"),
    ("", "x := iota;", "iota"),
    # Operators
    ("", "x := 1 + 1.0;", "'+' doesn't apply to int and real"),
    ("", "x := 1 + big 1;", "doesn't apply to int and big"),
    ("", 'x := "a" - "b";', "doesn't apply to string and string"),
    ("", "x := 1.0 % 2.0;", "doesn't apply"),
    ("", "x := ~1.0;", "doesn't apply to real"),
    ("", "x := hd 1;", "doesn't apply to int"),
    ("", "x := len 1;", "doesn't apply to int"),
    ("", "x := <-1;", "doesn't apply to int"),
    ("", 'c := chan of int; c <-= "a";', "doesn't apply"),
    ("", "x := 1 :: argv;", "doesn't apply"),
    ("", "x := argv < argv;", "doesn't apply"),
    ("", "x := 1 / 0;", "divides by zero"),
    ("", "x := ref 1;", "ref applies to"),
    ("", "x := tagof argv;", "tagof applies to"),
    ("", "x := int argv;", "can't be converted"),
    ("", "x := int;", "expected"),
    ("", "x := Sys;", "is a type"),
    # Assignment
    ("", "1 = 2;", "can't be assigned to"),
    ("c: con 1;", "c++;", "can't be assigned to"),
    ("", 'x := 1; x = "a";', "can't be given string"),
    ("", "x := nil;", "can't be worked out from nil"),
    ("", "(a, b) := (1, 2, 3);", "taken apart into 2"),
    ("", "a := array[2] of int; a[0:1] = a;", "slice with no end"),
    # Collections
    ("", "x := argv[0];", "can be indexed"),
    ("", 'x := "a"[1.0];', "an index must be int"),
    ("", 'x := array["a"] of int;', "a size must be int"),
    ("", 'x := list of {1, "a"};', "the elements before it"),
    ("", "x := array[] of {nil};", "from nil"),
    ("", "x := array[2] of {5 => 1};", "outside the array"),
    # Adts and picks
    (POINT, "p: Point; p.y = 1;", "has no member 'y'"),
    (POINT, "x := Point.x;", "is a field"),
    (POINT, "p := Point(1, 2);", "takes 1 argument"),
    (POINT, "p: Point; Point.f(p);", "has a self argument"),
    ("", "x := argv.y;", "'.' applies to"),
    (PICK, "p: P;", "only through ref"),
    (PICK, "p := ref P(1, 2);", "needs a tag"),
    (PICK, "p: ref P; x := p.x;", "needs a pick statement"),
    (PICK, "p: ref P; pick q := p { C => ; }", "not a tag"),
    ("", "pick q := argv { * => ; }", "pick takes a ref"),
    # Calls
    ("f(x: int) { }", "f();", "takes 1 argument, not 0"),
    ("f(x: int) { }", 'f("a");', "argument 1 of 'f' must be int"),
    ("f() { }", "x := f();", "gives no value"),
    ("", "argv();", "can't be called"),
    ("", 'sys->print("%d");', "no argument for '%d'"),
    ("", 'sys->print("%d", "a");', "can't print string"),
    ("", 'sys->print("a", 1);', "nothing that prints"),
    ("f(): int { return 1; }", "spawn f();", "spawn takes"),
    # Modules
    ("", 'Sys->print("a");', "only an interface"),
    (OTHER, "x := M->d;", "needs a loaded module"),
    (OTHER, "M->T.g();", "loaded module"),
    ("", "sys->absent();", "has no member"),
    ("", "argv->f();", "'->' applies to a module"),
    (POINT, 'x := load Point "a";', "load takes a module's type"),
    ("", "x := load Sys 1;", "a module's path"),
    ("", "f: import argv;", "import takes"),
    # Statements
    ("", 'if ("a") ;', "a condition must be int"),
    ("", "break;", "break must be in"),
    ("", "case 1 { 1 => continue; }", "continue must be in a loop"),
    ("", "for (;;) break out;", "has the label 'out'"),
    ("", "a: for (;;) a: for (;;) ;", "already in use"),
    ("", "return 1;", "has no result"),
    ("f(): int { return; }", "", "must return int"),
    ('f(): int { return "a"; }', "", "the result must be int"),
    ("f(): int { }", "f();", "without returning"),
    ("", "case 1.0 { * => ; }", "case takes"),
    ("", "case 1 { 1 to 3 => ; 2 => ; }", "overlaps"),
    ("", "case 1 { 3 to 1 => ; }", "range is empty"),
    ("", "case 1 { * => ; * => ; }", "already a '*'"),
    ("", "x := 1; case 1 { x => ; }", "must be a constant"),
    ("", "alt { 1 => ; }", "must send or receive"),
    # Exceptions
    ("", "raise;", "outside a handler"),
    ("", "raise 1;", "what is raised"),
    ("E: exception(int);", "raise E;", "values in parentheses"),
    ("", "{ } exception { 1 => ; }", "handler's guard"),
    ("f() raises (sys) { }", "", "names of exceptions"),
    # Polymorphism
    (GENERIC, "b: Box[int];", "must be a reference"),
    (GENERIC, "b: Box[string, string];", "takes 1 type arguments, not 2"),
    (GENERIC, "same(1);", "must be a reference"),
    (POINT, "p: Point[string];", "not a polymorphic adt"),
    (NEEDS + POINT, "less(ref Point(1));", "has no function 'lt'"),
]


@pytest.mark.parametrize(("declarations", "body", "message"), RULES, ids=[rule[2] for rule in RULES])
def test_a_broken_rule_is_reported(tmp_path, declarations, body, message):
    (tmp_path / "test.b").write_text(program(body, declarations))
    outcome = limbo(tmp_path, "test.b")
    first = outcome.stderr.decode().partition("\n")[0]
    assert outcome.status == 1 and re.match(r"test\.b:[12]: error: ", first) and message in first, outcome.describe()
    assert not (tmp_path / "test.dis").exists()


def test_each_error_has_its_line_and_a_caret(tmp_path):
    (tmp_path / "test.b").write_text(program('\n\té := absent;\n\tif ("a") ;'))
    assert limbo(tmp_path, "test.b").stderr.decode().splitlines() == [
        "test.b:2: error: 'absent' is not declared",
        "\té := absent;",
        "\t     ^",
        "test.b:3: error: a condition must be int, not string",
        '\tif ("a") ;',
        "\t    ^",
    ]


@pytest.mark.parametrize(("mark", "newline"), [("", "\r\n"), ("\ufeff", "\n"), ("\ufeff", "\r\n")])
def test_a_file_from_windows_compiles_the_same(tmp_path, mark, newline):
    source = program('\n# A comment.\nsys->print(`two\nlines`);\nx := "é";')
    outputs = []
    for text in (source, mark + source.replace("\n", newline)):
        (tmp_path / "test.b").write_bytes(text.encode())
        output_of(limbo(tmp_path, "-g", "test.b"))
        outputs.append([(tmp_path / name).read_bytes() for name in ("test.dis", "test.sbl")])
    assert outputs[0] == outputs[1]
