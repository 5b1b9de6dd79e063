"""What must hold in compiled code as it does in the interpreter."""

import re

import pytest

from tests.support.limbo import DIS, dis, limbo, output_of, program, run_source
from tests.support.process import run
from tests.support.random_limbo import difference
from tests.support.toolchain import FERRY


def compiled(folder, source, *options):
    """Runs it by the default policy, which must compile something. Returns the output and the other messages."""
    outcome = run_source(folder, source, "--statistics", *options)
    assert outcome.status is not None, outcome.describe()
    if "--no-jit" not in DIS:
        assert re.search(r"\n[1-9]\d* functions and loops compiled, 0 left", outcome.stderr.decode()), (
            outcome.describe()
        )
    return outcome.stdout.decode(), outcome.stderr.decode().partition("heap peak")[0]


@pytest.mark.parametrize("seed", range(30))
def test_a_random_program_agrees_with_the_interpreter(tmp_path, seed):
    assert difference(seed, tmp_path) is None


def test_a_short_command_compiles_nothing(tmp_path):
    outcome = run([FERRY, "dis", "--statistics", "sh", "-c", "echo a | cat; ls"], cwd=tmp_path)
    assert b"\n0 functions and loops compiled" in outcome.stderr


def test_a_stack_trace_passes_through_compiled_calls(tmp_path):
    functions = """at(a: array of int, i: int): int {
        return a[i];
    }
    sum(a: array of int): int {
        for (i := n := 0;; i++)
            n += at(a, i);
    }"""
    _, trace = compiled(tmp_path, program("\nsum(array[50000] of {* => 1});", functions))
    assert "array bounds error" in trace
    assert re.findall(r"in Test\.(\w+) at test.b:(\d+)", trace) == [("at", "2"), ("sum", "6"), ("init", "8")]


def test_a_handler_sees_variables_that_were_in_registers(tmp_path):
    body = """(i, sum, x) := (0, big 0, 0.0);
        { for (;; i++) { sum += big i; x += 0.5; sum += big (0 / (50000 - i)); } }
        exception { "zero divide" => sys->print("%d %bd %g", i, sum, x); }"""
    assert compiled(tmp_path, program(body)) == ("50000 1250025000 25000.5", "")


@pytest.mark.parametrize("busy", ["while (!stop) ;", "while (!stop) calls(20);", "calls(99);"])
def test_compiled_code_gives_way(tmp_path, busy):
    threads = f"stop := 0; calls(n: int) {{ if (n && !stop) {{ calls(n - 1); calls(n - 1); }} }} busy() {{ {busy} }}"
    body = 'spawn busy(); spawn busy(); sys->sleep(20); stop = 1; sys->print("done");'
    assert compiled(tmp_path, program(body, threads)) == ("done", "")


def test_variables_in_registers_outlast_a_turn(tmp_path):
    worker = """sum(c: chan of string) { (total, x, b) := (big 0, 0.0, byte 0);
        for (i := 0; i < 300000; i++) { total += big i; x += 0.5; b++; }
        c <-= sys->sprint("%bd %g %d ", total, x, int b); }"""
    body = 'spawn sum(c := chan of string); spawn sum(c); sys->print("%s%s", <-c, <-c);'
    assert compiled(tmp_path, program(body, worker)) == ("44999850000 150000 224 " * 2, "")


def test_a_lone_busy_thread_is_killed(tmp_path):
    body = 'spawn busy(); sys->sleep(20); sys->fprint(sys->open("/prog/2/ctl", Sys->OWRITE), "kill");'
    assert compiled(tmp_path, program(body, "busy() { for (;;) ; }")) == ("", "")


def test_recursion_goes_deeper_than_the_hosts_stack(tmp_path):
    depth = "depth(n: int): int { if (n == 0) return 0; return 1 + depth(n - 1); }"
    assert compiled(tmp_path, program('sys->print("%d", depth(1000000));', depth)) == ("1000000", "")


def test_compiled_code_frees_at_once_and_collects_cycles(tmp_path):
    body = """for (i := 0; i < 100000; i++) {
        r := ref Ring(nil); r.next = ref Ring(r);
        if (i % 10 == 0 && sys->open("/dev/null", Sys->OREAD).fd != 3) raise "a file stayed open"; }"""
    assert compiled(tmp_path, program(body, "Ring: adt { next: cyclic ref Ring; };"), "--heap=1M") == ("", "")


def test_each_instance_keeps_its_own_data(tmp_path):
    (tmp_path / "m.b").write_text(
        "implement M; M: module { f: fn(): int; }; a := array[1] of {0}; n := 0; f(): int { return a[0]++ + n++; }"
    )
    output_of(limbo(tmp_path, "m.b"))
    body = """for (k := 0; k < 3; k++) { m := load M "m.dis"; for (i := 0; i < 9000; i++) m->f();
        sys->print("%d ", m->f()); }"""
    assert compiled(tmp_path, program(body, "M: module { f: fn(): int; };")) == ("18000 " * 3, "")


def test_compiled_code_follows_the_rounding_mode(tmp_path):
    body = """m := load Math Math->PATH; for (i := n := 0; i < 90000; i++) {
        m->FPcontrol(Math->RND_PINF, Math->RND_MASK); up := one / three;
        m->FPcontrol(Math->RND_NINF, Math->RND_MASK); n += up > one / three; }
        sys->print("%d", n);"""
    assert compiled(tmp_path, program(body, 'include "math.m"; one := 1.0; three := 3.0;')) == ("90000", "")


# Inferno's compiler makes a dense `case` like this, with the table's length before it.
COMPUTED_JUMP = """
	movw $0,40(fp)
	movw $0,44(fp)
	andw $1,40(fp),48(fp)
	goto 48(fp),4(mp)
	addw $3,44(fp)
	addw $1,44(fp)
	addw $1,40(fp)
	bltw 40(fp),$30000,$2
	subw $75000,44(fp)
	bnew 44(fp),$0,$11
	ret
	divw $0,44(fp)
	ret
	entry 0,1
	desc $0,12,""
	desc $1,56,"00c0"
	var @mp,12
	word @mp+0,2,4,5
	module T
	link 1,0,0x4244b354,"init"
"""


def test_a_computed_jump_is_compiled(tmp_path):
    (tmp_path / "jump.s").write_text(COMPUTED_JUMP)
    assert output_of(dis(tmp_path, "--compile-always", "jump.s")) == ""


def test_the_debugger_stops_in_hot_code(tmp_path):
    (tmp_path / "test.b").write_text(program("for (i := 0; i < 9000; i++)\nif (i == 8000)\nargv = nil;"))
    assert "i: int = 8000" in output_of(dis(tmp_path, "--debug", "test.b", stdin=b"break 3\ncontinue\nprint i\n"))
