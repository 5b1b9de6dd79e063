"""`ferry cc` as a cross compiler, on its own and under build systems."""

import os
import shlex
import shutil
import signal
import subprocess
import zipfile

import pytest

from tests.support.guest import jar_command, qemu_command
from tests.support.process import check, run
from tests.support.toolchain import FERRY

MAIN = '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d\\n", answer()); }\n'
# `new` is a keyword in C++.
ANSWER = "int answer(void) { int new = 42; return new; }\n"
CC = {"CC": f"{shlex.quote(FERRY)} cc"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with two sources. Temporary files go to its tmp/, and none may be left."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "answer.c").write_text(ANSWER)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield tmp_path
    assert not list((tmp_path / "tmp").iterdir())


def output_of(program):
    return check(jar_command(program) if program.suffix == ".jar" else qemu_command(program))


@pytest.mark.parametrize("output", [["-o", "app.jar"], ["-oapp.jar"], ["--output=app.jar"], ["@arguments"]])
def test_each_spelling_of_a_jar_output_translates(project, output):
    (project / "arguments").write_text("-o\r\n'ap'\"p\"\\.jar\r\n")
    check([FERRY, "cc", "-O2", "main.c", "answer.c", *output])
    assert output_of(project / "app.jar") == "42\n"


def test_odd_names_stay_text_and_give_the_same_jar_each_time(project):
    source, jar = "it's $(touch x) é.c", project / 'a "b"; é.jar'
    shutil.copy("main.c", source)
    builds = []
    for zone in ("UTC0", "EAST-14"):
        check([FERRY, "cc", source, "answer.c", "-o", jar, "--class", "demo.App"], env={"TZ": zone})
        builds.append(jar.read_bytes())
    assert builds[0] == builds[1]
    assert b"Main-Class: demo.App\r\n" in zipfile.ZipFile(jar).read("META-INF/MANIFEST.MF")
    assert not (project / "x").exists()


@pytest.mark.parametrize("flags", [[], ["-fPIC"], ["-fPIE", "-pie", "-rdynamic"], ["--class", "Ignored"]])
def test_any_other_output_is_a_static_executable(project, flags):
    check([FERRY, "cc", *flags, "main.c", "answer.c"])
    assert output_of(project / "a.out") == "42\n"
    headers = check(["mipsel-linux-gnu-readelf", "--program-headers", "a.out"])
    assert "EXEC (Executable file)" in headers and "INTERP" not in headers


def test_each_file_is_compiled_in_its_own_language(project):
    (project / "main.cpp").write_text(
        '#include <iostream>\nextern "C" int answer();\nint main() { std::cout << answer(); }\n'
    )
    check([FERRY, "cc", "main.cpp", "answer.c", "-o", "app"])
    assert output_of(project / "app") == "42"


def test_an_options_value_is_not_taken_for_an_option(project):
    assert check([FERRY, "cc", "-MM", "-MT", "--check", "-MT", "-oa.jar", "answer.c"]) == "--check -oa.jar: answer.c\n"


def test_a_compile_error_keeps_the_old_jar(project):
    (project / "app.jar").write_text("old")
    (project / "main.c").write_text("int main(void) { return nothing; }\n")
    outcome = run([FERRY, "cc", "main.c", "-o", "app.jar"])
    assert outcome.status == 1
    assert b"main.c:1:" in outcome.stderr
    assert (project / "app.jar").read_text() == "old"


def test_a_program_that_cannot_be_translated_is_named_by_its_output(project):
    outcome = run([FERRY, "cc", "-mips16", "main.c", "answer.c", "-o", "app.jar"])
    assert outcome.status == 1
    assert outcome.stderr.startswith(b"app.jar: error: holds MIPS16 code")


@pytest.mark.parametrize(
    ("installed", "source", "package"),
    [([], "main.c", "gcc"), (["gcc"], "a.cpp", "g++"), (["gcc"], "a.f90", "gfortran")],
)
@pytest.mark.parametrize("output", ["app", "app.jar"])
def test_a_missing_compiler_is_named_with_its_package(project, installed, source, package, output):
    for tool in installed:
        (project / f"mipsel-linux-gnu-{tool}").symlink_to(shutil.which(f"mipsel-linux-gnu-{tool}"))
    outcome = run([FERRY, "cc", source, "-o", output], env={"PATH": str(project)})
    [line] = outcome.stderr.decode().splitlines()
    assert outcome.status == 1
    assert line.endswith(f"is not on PATH; install it with `apt install {package}-mipsel-linux-gnu`")


def test_ctrl_c_leaves_nothing_behind(project):
    os.mkfifo("slow.c")
    command = [FERRY, "cc", "slow.c", "-o", "app.jar"]
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, **options) as process, open("slow.c", "w"):  # opens once the compiler reads it
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    for left_by_gcc in (project / "tmp").glob("cc*"):
        left_by_gcc.unlink()
    assert not (project / "app.jar").exists()


def test_under_make(project):
    (project / "Makefile").write_text("app.jar: main.o answer.o\n\t$(CC) $^ -o $@\n")
    check(["make"], env=CC)
    assert output_of(project / "app.jar") == "42\n"


def test_under_autoconf(project):
    (project / "configure.ac").write_text(
        "AC_INIT([a], [1])\nAC_PROG_CC\nAC_CHECK_SIZEOF([long])\nAC_CHECK_FUNCS([strdup no_such_function])\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    )
    (project / "Makefile.in").write_text("# @DEFS@\napp.jar:\n\t@CC@ @CFLAGS@ main.c answer.c -o $@\n")
    check(["autoconf"])
    check(["./configure", "--host=mipsel-linux-gnu"], env=CC)
    makefile = (project / "Makefile").read_text()
    assert "-DSIZEOF_LONG=4" in makefile and "HAVE_STRDUP" in makefile and "NO_SUCH" not in makefile
    check(["make"])
    assert output_of(project / "app.jar") == "42\n"


def test_under_cmake(project):
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_library(answer answer.c)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app answer)\n"
        "set_target_properties(app PROPERTIES SUFFIX .jar)\n"
    )
    log = check(["cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_SYSTEM_NAME=Linux"], env=CC)
    assert "The C compiler identification is GNU" in log
    check(["cmake", "--build", "build"])
    assert output_of(project / "build" / "app.jar") == "42\n"
