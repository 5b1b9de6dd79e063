"""The machine as `ferry dis` shows it: failures, limits, threads, bad modules and the debugger."""

import hashlib
import hmac
import random
import re
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.limbo import DIS, dis, limbo, output_of, program, run_source
from tests.support.process import run

HERE = Path(__file__).parent
EXAMPLES = ROOT / "examples" / "limbo"
each_mode = pytest.mark.parametrize("mode", ["--no-jit", "--compile-always"])


@pytest.mark.parametrize("name", ["sleeper", "timer"])
def test_an_example_prints_its_arguments(tmp_path, name):
    output_of(limbo(tmp_path, "-g", EXAMPLES / f"{name}.b"))
    assert output_of(dis(tmp_path, f"{name}.dis", "a", "b c")) == "a\nb c\n"


@each_mode
def test_the_instructions_that_no_source_gives(tmp_path, mode):
    assert output_of(dis(tmp_path, mode, HERE / "opcodes.s")) == "ok\n"


def test_every_opcode_is_in_some_test(tmp_path):
    output_of(limbo(tmp_path, "-S", *HERE.glob("programs/**/*.b")))
    text = "".join(path.read_text() for path in [*tmp_path.glob("*.s"), HERE / "opcodes.s"])
    names = set(re.findall(r'X\(\w+, (\w+), "', (ROOT / "src/disfile/opcodes.h").read_text()))
    assert len(names) == 175 and names - set(re.findall(r"^\t(\w+)", text, re.MULTILINE)) == set()


def test_signatures_are_infernos(tmp_path):
    (tmp_path / "test.b").write_text(program('sys->print(""); sys->stat(""); sys->listen(sys->announce("").t1);'))
    output_of(limbo(tmp_path, "-S", "test.b"))
    found = {name: number for number, name in re.findall(r',0x(\w+),"(\w+)"', (tmp_path / "test.s").read_text())}
    assert found == {
        "init": "4244b354",
        "print": "ac849033",
        "stat": "319328dd",
        "listen": "b97416e0",
        "announce": "b7c4ac0",
    }


def test_a_modules_data_lies_in_the_order_of_its_names(tmp_path):
    (tmp_path / "m.b").write_text(
        "implement M; M: module { z: int; b: big; a: byte; f: fn(m: M); }; f(m: M) { z = 11; m->z = 12; a = byte 13; }"
    )
    output_of(limbo(tmp_path, "-S", "m.b"))
    assert re.search(r"\$11,16\(mp\).*\$12,16\(\d+\(fp\)\).*\$13,0\(mp\)", (tmp_path / "m.s").read_text(), re.DOTALL)


def test_an_uncaught_exception_shows_the_stack(tmp_path):
    (tmp_path / "test.b").write_text(program("\nf(nil);", "f(a: array of int) {\n\ta[0] = 1;\n}"))
    output_of(limbo(tmp_path, "-g", "test.b"))
    outcome = dis(tmp_path, "test.dis")
    assert outcome.status == 1 and outcome.stderr.decode().splitlines() == [
        "test.b:2: error: uncaught exception in thread 1: array bounds error",
        "  in Test.f at test.b:2",
        "      a[0] = 1;",
        "  in Test.init at test.b:4",
        "      f(nil);",
    ]


def test_a_loaded_module_has_source_lines_too(tmp_path):
    (tmp_path / "inner.b").write_text(program('\nraise "inner";'))
    output_of(limbo(tmp_path, "-g", "inner.b"))
    outcome = run_source(tmp_path, program('(load Test "inner.dis")->init(nil, nil);'))
    assert 'in Test.init at inner.b:2\n      raise "inner";\n  in Test.init at test.b:1' in outcome.stderr.decode()


def test_a_deadlock_shows_each_thread(tmp_path):
    outcome = run_source(tmp_path, program("spawn f();\n<-chan of int;", "f() {\nchan of int <-= 1;\n}"))
    assert outcome.status == 1
    assert re.search(
        r"deadlock.*1 \(recv\)\n  in Test.init at test.b:4.*2 \(send\)\n  in Test.f at test.b:2",
        outcome.stderr.decode(),
        re.DOTALL,
    )


def test_a_busy_or_blocked_thread_holds_up_no_other(tmp_path):
    threads = "stop := 0; busy() { while (!stop) ; } blocked(fd: ref Sys->FD) { sys->read(fd, array[1] of byte, 1); }"
    body = "sys->pipe(p := array[2] of ref Sys->FD); spawn busy(); spawn blocked(p[0]); sys->sleep(5); stop = 1;"
    assert output_of(run_source(tmp_path, program(body + 'sys->print("done");', threads))) == "done"


@pytest.mark.parametrize("greed", ["l: list of int; for (;;) l = 1 :: l;", "x := array[1 << 30] of big;", "deep(0);"])
def test_running_out_of_memory_is_an_exception(tmp_path, greed):
    body = f"{{ {greed} }}"
    body += 'exception { "out of memory*" => sys->print("caught"); }'
    source = program(body, "deep(n: int): int { return deep(n + 1) + 1; }")
    assert output_of(run_source(tmp_path, source, "--heap", "1M")) == "caught"


def test_dropped_rings_are_collected(tmp_path):
    body = "for (i := 0; i < 300000; i++) { r := ref Ring(nil); r.next = ref Ring(r); }"
    outcome = run_source(tmp_path, program(body, "Ring: adt { next: cyclic ref Ring; };"), "--heap=1M", "--statistics")
    assert outcome.status == 0 and re.search(r", [1-9]\d* collections", outcome.stderr.decode()), outcome.describe()


def test_a_dropped_module_is_unloaded(tmp_path):
    output_of(limbo(tmp_path, HERE / "programs/library/counter.b"))
    body = "for (i := 0; i < 20000; i++) { c := load Counter Counter->PATH; c->add(1); }"
    source = program(body, 'include "counter.m";')
    assert output_of(run_source(tmp_path, source, "--heap=256K", "-I", str(HERE / "programs"))) == ""


def test_a_module_of_another_type_is_refused(tmp_path):
    body = 'm := load M "$Sys"; if (m != nil) m->sleep(""); sys->print("%r");'
    assert "link typecheck" in output_of(run_source(tmp_path, program(body, "M: module { sleep: fn(s: string); };")))


@pytest.mark.parametrize("name", ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "hmac_md5", "hmac_sha1"])
@pytest.mark.parametrize("key", ["key", "long" * 30])
def test_a_digest_is_pythons(tmp_path, name, key):
    keyed, algorithm = name.startswith("hmac"), name.removeprefix("hmac_")
    text = (key + "é").encode()
    wanted = (hmac.new(key.encode(), text, algorithm) if keyed else hashlib.new(algorithm, text)).digest()
    extra = "key, " if keyed else ""
    body = f"""k := load Keyring Keyring->PATH; key := array of byte "{key}"; out := array[{len(wanted)}] of byte;
        k->{name}(array of byte "é", 2, {extra}out, k->{name}(key, len key, {extra}nil, nil));
        sys->write(sys->fildes(1), out, len out);"""
    assert run_source(tmp_path, program(body, 'include "keyring.m";')).stdout == wanted


def test_a_module_that_is_cut_short_is_refused(tmp_path):
    output_of(limbo(tmp_path, EXAMPLES / "hello.b"))
    whole = (tmp_path / "hello.dis").read_bytes()
    for size in range(0, whole.rindex(b"print"), 3):
        (tmp_path / "cut.dis").write_bytes(whole[:size])
        outcome = dis(tmp_path, "cut.dis")
        assert outcome.status == 1 and outcome.stderr.startswith(b"cut.dis: error: "), size


@each_mode
def test_a_damaged_module_never_crashes_the_machine(tmp_path, mode):
    output_of(limbo(tmp_path, HERE / "programs/collections.b"))
    whole, chance, statuses = (tmp_path / "collections.dis").read_bytes(), random.Random(1), set()
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        (tmp_path / "damaged.dis").write_bytes(damaged)
        statuses.add(run([*DIS, mode, "--heap=4M", "damaged.dis"], cwd=tmp_path, timeout=0.5).status)
    assert statuses - {None} == {0, 1}  # damage may make an endless loop


@pytest.mark.parametrize("address", [8, 0x1FFFFFF0, -16])
@pytest.mark.parametrize("use", ["movw $1,0(40(fp))", "movp 40(fp),44(fp)", "movm 48(fp),$30000,0(40(fp))"])
@each_mode
def test_a_forged_reference_stops_the_machine(tmp_path, address, use, mode):
    lines = [
        f"movw ${address},40(fp)",
        use,
        "ret",
        "entry 0,0",
        'desc $0,56,"00c0"',
        "module T",
        'link 0,0,0x4244b354,"init"',
    ]
    (tmp_path / "forged.s").write_text("".join(f"\t{line}\n" for line in lines))
    outcome = dis(tmp_path, mode, "forged.s")
    assert outcome.status == 1 and b"forged" in outcome.stderr.removeprefix(b"forged.s"), outcome.describe()


DEBUGGED = """Point: adt { x: int; name: string; }; total := big 5;
worker(c: chan of int) {
	<-c;
}
twice(p: ref Point): int {
	words := "a" :: "b" :: nil;
	return 2 * p.x;
}"""
SESSION = [
    ("break twice", "breakpoint 1 at twice"),
    ("continue", "breakpoint 1: thread 1 in Test.twice at test.b:6"),
    ("next", "Test.twice at test.b:7"),
    ("locals", 'p: ref Point = ref Point(x: 21, name: "é")\nwords: list of string = list of {"a", "b"}'),
    ("print p.x", "p.x: int = 21"),
    ("globals", "total: big = 5"),
    ("stack", " 1 Test.init at test.b:10"),
    ("threads", " 2 recv in Test.worker at test.b:3"),
    ("finish", "Test.init at test.b:11"),
    ("print n", "n: int = 42"),
    ("continue", "is 42"),
]


def test_a_session_in_the_debugger(tmp_path):
    body = '\nspawn worker(chan of int); sys->sleep(1);\nn := twice(ref Point(21, "é"));\nsys->print("is %d", n);'
    (tmp_path / "test.b").write_text(program(body, DEBUGGED))
    output_of(limbo(tmp_path, "-g", "test.b"))
    commands = "".join(f"{command}\n" for command, _ in SESSION)
    rest = output_of(dis(tmp_path, "--debug", "test.dis", stdin=commands.encode()))
    for command, answer in SESSION:
        assert answer in rest, command
        rest = rest.partition(answer)[2]
