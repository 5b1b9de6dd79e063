"""Assembly: programs for the SPIM and MARS simulators, and for Linux."""

from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import jar_command
from tests.support.process import check, run
from tests.support.toolchain import FERRY
from tests.translate.modes import TRANSLATIONS

GUESTS = Path(__file__).with_name("guests")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_and_run(*arguments, stdin=b""):
    check([FERRY, "cc", *arguments, "-o", "app.jar"])
    return run(jar_command(Path("app.jar")), stdin=stdin)


def write(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize("translation", TRANSLATIONS)
def test_a_program_behaves_as_under_spim(translation):
    stdin = b"-12\nAda\n"
    expected = run(["spim", "-file", GUESTS / "student.s"], stdin=stdin)
    actual = build_and_run(GUESTS / "student.s", *TRANSLATIONS[translation], stdin=stdin)
    _, _, after_banner = expected.stdout.partition(b"exceptions.s\n")
    assert (actual.status, actual.stdout) == (3, after_banner)


def test_mars_macros_floats_and_files():
    outcome = build_and_run(GUESTS / "mars.asm", stdin=b"2.5\r\n1e2\nx")
    assert (outcome.status, outcome.stdout) == (0, b"floats1.25 99.9985 10xfffffffdx8notenote-1")
    assert Path("notes.txt").read_text() == "notenote"


def test_the_example_as_windows_saves_it():
    text = (ROOT / "examples/spim/factorial.s").read_text()
    name = write('my "first" é.s', "\ufeff" + text.replace("\n", "\r\n").rstrip())
    assert build_and_run(name, stdin=b"10\r\n").stdout == b"Number? Its factorial is 3628800\n"
    refused = run(jar_command(Path("app.jar")), stdin=b"ten\n")
    assert refused.status == 134 and b"syscall 5 read no valid number" in refused.stderr


def test_files_share_only_their_global_labels():
    first = write("a.s", ".globl show\nshow: li $v0,1\nnext: syscall\njr $ra\n")
    second = write("b.s", "main: move $s0,$ra\nnext: jal show\nmove $ra,$s0\njr $ra\n")
    check([FERRY, "cc", first, second, "-o", "app.jar"])
    assert check([*jar_command(Path("app.jar")), "one", "two"]) == "2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("main:\n\n  lod $t0, 1\n", b"bad.asm:3: Error: unrecognized opcode"),
        ("main:\n.macro m\n", b"bad.asm:2: error: .macro needs a name, and an .end_macro"),
        (".macro m\nm\n.end_macro\nm\n", b"bad.asm:2: error: macros or included files nest more than 64 deep"),
        ('\n.include "absent"\n', b"bad.asm:2: error: cannot open ./absent"),
    ],
)
def test_an_error_names_its_line(text, message):
    outcome = run([FERRY, "cc", write("bad.asm", text), "-o", "app.jar"])
    assert outcome.status == 1 and message in outcome.stderr
    assert not Path("app.jar").exists()


def test_assembly_for_linux_keeps_its_delay_slots():
    text = ".set noreorder\n.globl __start\n__start: b 1f\nli $a0,7\n1: li $v0,4001\nsyscall\n"
    assert build_and_run("-nostdlib", write("linux.s", text)).status == 7
