"""`--emit java` gives sources that javac compiles without a warning, and that behave as the JAR does."""

import re
from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, jar_command, jar_of_sources, translate
from tests.support.java import QUICK_START
from tests.support.process import check, run
from tests.support.toolchain import FERRY
from tests.translate import probes
from tests.translate.modes import FIXED, TRANSLATIONS
from tests.translate.test_output import HUGE_METHOD, huge_program, method_sizes

GUESTS = Path(__file__).with_name("guests")


def emit(executable, folder, *options):
    return run([FERRY, "translate", executable, "--emit", "java", "-o", folder, *options])


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def awkward():
    return build_guest(GUESTS / "awkward.c", "-O1", "-nostdlib", *FIXED)


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        (GUESTS / "jumps.c", "split"),
        (probes.guest_source([*probes.integer_probes(), *probes.float_probes(), *probes.nan_probes()]), "default"),
        (huge_program("tangle"), "default"),
    ],
    ids=["long-jumps", "instructions", "tangle"],
)
def test_agrees_with_qemu_in_small_methods(tmp_path, source, translation):
    executable = build_guest(source, "-O2", *FIXED)
    jar = translate(executable, tmp_path / "guest.jar", "--emit=java", "--check", *TRANSLATIONS[translation])
    assert assert_same_as_qemu(executable, jar).status == 0
    assert max(method_sizes(jar)) < HUGE_METHOD


def test_cxx_exceptions(tmp_path):
    check([FERRY, "cc", "-O2", GUESTS / "exceptions.cpp", "-o", tmp_path / "guest"])
    jar = translate(tmp_path / "guest", tmp_path / "guest.jar", "--emit=java")
    assert assert_same_as_qemu(tmp_path / "guest", jar).status == 3
    assert max(method_sizes(jar)) < HUGE_METHOD


def test_the_folder_compiles_alone_and_shows_the_jars_call_stacks(tmp_path):
    source = tmp_path / "a \\u000a.c"
    source.write_text((GUESTS / "faults.c").read_text().replace("middle", "native"))
    for output in (["-o", "app.jar"], ["--emit", "java", "-o", "app"]):
        # The class has the name of one that the code needs.
        check([FERRY, "cc", "-O1", "-g", source.name, "--class", "org.example.Cpu", *output], cwd=tmp_path)
    check(["javac", "-Xlint:all", "-Werror", "org/example/Cpu.java"], cwd=tmp_path / "app")
    for how in ("null", "wild", "divide", "call"):
        expected = run([*jar_command(tmp_path / "app.jar"), how])
        actual = run(["java", *QUICK_START, "-cp", tmp_path / "app", "org.example.Cpu", how])
        assert b"at native (a \\u000a.c:" in actual.stderr
        assert (actual.status, actual.stderr.partition(b":")[2]) == (
            expected.status,
            expected.stderr.partition(b":")[2],
        )


def test_awkward_names_and_data_in_readable_code(tmp_path, awkward):
    assert emit(awkward, tmp_path / "app").status == 0
    jar = jar_of_sources(tmp_path / "app", tmp_path / "guest.jar")
    assert len(assert_same_as_qemu(awkward, jar).stdout) == 4
    text = (tmp_path / "app/Main$C0.java").read_text(encoding="ascii")
    methods = dict(re.findall(r"^  static \w+ (\S+)\((.*?)^  }", text, re.MULTILINE | re.DOTALL))
    assert {"class$", "_$", "getInt$", "hashCode", "a_b", "a_b$1"} <= methods.keys()
    assert "} while (" in methods["__start"]
    assert re.search(r"if \(.* && .* && .*\) {", methods["both"])
    assert not re.search("break|continue|switch", methods["__start"] + methods["both"])
    assert "switch" not in methods["tangled"]
    assert "switch (entry" in methods["knotted"]


def test_a_folder_of_ours_is_replaced_whole(tmp_path, awkward):
    assert emit(awkward, tmp_path / "fresh").status == 0
    assert emit(awkward, f"{tmp_path}/app/", "--class", "old.Name").status == 0
    (tmp_path / "app/old/Name$L0$T1.class").write_text("compiled")
    (tmp_path / "link").symlink_to("app")
    assert emit(awkward, tmp_path / "link").status == 0
    assert contents(tmp_path / "app") == contents(tmp_path / "fresh")
    assert {path.name for path in tmp_path.iterdir()} == {"app", "fresh", "link"}


@pytest.mark.parametrize("name", ["notes.txt", "Main.java", "Mine.class", "ferry/runtime/Cpu.java"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_file_is_never_lost(tmp_path, awkward, name, was_ours):
    if was_ours:
        assert emit(awkward, tmp_path).status == 0
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    outcome = emit(awkward, tmp_path)
    assert outcome.status == 1
    assert f"it holds {name.partition('/')[0]}".encode() in outcome.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--class", "int.App"], "reserved word"),
        (["--emit", "kotlin"], "class or java"),
        (["-o", "missing/app"], "No such file"),
        (["-o", "."], "current folder"),
    ],
)
def test_a_failure_leaves_nothing(tmp_path, awkward, options, cause):
    outcome = run([FERRY, "translate", awkward, "--emit=java", "-o", "app", *options], cwd=tmp_path)
    assert outcome.status != 0
    assert cause in outcome.stderr.decode()
    assert contents(tmp_path) == {}
