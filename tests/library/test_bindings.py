"""The typed classes, through the JUnit tests beside this file, and `--library`'s command line."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.java import QUICK_START, java
from tests.support.library import EXAMPLES, RUNTIME, UTF8, class_path, compile_against, run_example
from tests.support.process import check, run
from tests.support.toolchain import FERRY
from tests.support.zig import zig_environment

HERE = Path(__file__).parent
GUESTS = HERE / "guests"
JUNIT = ROOT / "build/java-tools/junit-platform-console-standalone.jar"
KINDS = ["--class", "demo.Kinds", "--header", GUESTS / "kinds.h", "--annotations", GUESTS / "kinds.ferry"]


def library(folder, *arguments, name="library.jar", env=None):
    check([FERRY, "cc", "--library", *arguments, "-o", folder / name], cwd=folder, env=env)
    return folder / name


def assert_junit_passes(name, jar, jdk=17):
    source = HERE / f"{name}.java"
    path = compile_against(source, jar.parent, jar, JUNIT)
    command = [java(jdk), *QUICK_START, "-Xmx2g", "-cp", path, "org.junit.platform.console.ConsoleLauncher"]
    report = run([*command, "execute", "--disable-ansi-colors", "-c", name], env=UTF8, timeout=300).stdout.decode()
    assert re.search(rf" {source.read_text().count('@Test')} tests successful", report), report


def source_of(jar):
    with zipfile.ZipFile(jar.with_name(f"{jar.stem}-sources.jar")) as archive:
        return archive.read(archive.namelist()[-1]).decode()


def run_statements(folder, statements, *jars):
    (folder / "in").mkdir()
    source = folder / "in" / "Use.java"
    source.write_text(f"class Use {{ public static void main(String[] args) throws Exception {{ {statements} }} }}")
    return check(["java", *QUICK_START, "-cp", compile_against(source, folder, *jars), "Use"], env=UTF8)


@pytest.mark.parametrize("flags", ["--libc=musl", "-EB", "--toolchain=zig"])
def test_every_kind_of_export(tmp_path, flags):
    env = zig_environment() if "zig" in flags else None
    assert_junit_passes("KindsTest", library(tmp_path, *KINDS, flags, GUESTS / "kinds.c", env=env))


@pytest.mark.parametrize(("libc", "jdk"), [("musl", 17), ("glibc", 25)])
def test_containment(tmp_path, libc, jdk):
    jar = library(tmp_path, "--class=demo.Unruly", f"--libc={libc}", GUESTS / "unruly.c")
    assert_junit_passes("ContainmentTest", jar, jdk)


def test_corners_of_c(tmp_path):
    jar = library(tmp_path, "--class=demo.Corners", "--annotations", GUESTS / "corners.ferry", GUESTS / "corners.c")
    assert_junit_passes("CornersTest", jar)
    with zipfile.ZipFile(jar) as archive:
        assert len({name.lower() for name in archive.namelist()}) == len(archive.namelist())


def test_corners_of_fortran(tmp_path):
    statements = f"""
        try (var f = F.create(new ferry.runtime.Sandbox().mount("/out", java.nio.file.Path.of("{tmp_path}")))) {{
            var made = new ferry.runtime.Pointer[1];
            int[] n = {{0}};
            f.make(made);
            f.first(n);
            f.second(n);
            f.note(5);
            System.out.print(java.util.List.of(f.twin2(2), f.width(new byte[12], 4), made[0].getInt(0), n[0]));
            System.out.print(f.given(1, true));
            try {{ f.trimmed(new byte[2]); }} catch (IllegalArgumentException e) {{ System.out.print(" short"); }}
        }}"""
    jar = library(tmp_path, "--class=F", GUESTS / "corners.f90")
    assert run_statements(tmp_path, statements, jar) == "[131, 4, 42, 3]1 short"
    assert (tmp_path / "notes").read_text() == "5\n"


def test_a_header_that_holds_its_code(tmp_path):
    (tmp_path / "lib/include").mkdir(parents=True)
    (tmp_path / "lib/include/one.h").write_text("#define ONE 1\nint one(void) { return ONE; }\n")
    (tmp_path / "one.c").write_text('#include "lib/include/one.h"\n')
    for options in ([], ["--header=lib/include/one.h"]):
        library(tmp_path, "--class=One", "--bindings=source", *options, tmp_path / "one.c")
        assert re.search(r"int one\(\).*int ONE = 1;", (tmp_path / "source/One.java").read_text(), re.DOTALL)


def test_an_archive_from_another_build_keeps_its_c_library(tmp_path):
    check([FERRY, "cc", "--libc=musl", "-O2", "-g", "-c", GUESTS / "kinds.c"], cwd=tmp_path)
    check(["mipsel-linux-gnu-ar", "rcs", "kinds.a", "kinds.o"], cwd=tmp_path)
    jar = library(tmp_path, *KINDS, "kinds.a", "--notice", GUESTS / "kinds.ferry")
    assert source_of(jar).count("KINDS_") == 6
    with zipfile.ZipFile(jar) as archive:
        assert "musl: MIT" in archive.read("META-INF/ferry/demo.KindsProgram.NOTICE").decode()
        assert b"Permission is hereby granted" in archive.read("META-INF/licenses/musl")
        assert archive.read("META-INF/licenses/1/kinds.ferry") == (GUESTS / "kinds.ferry").read_bytes()


def test_cxx_exports_what_is_extern_c(tmp_path):
    (tmp_path / "a.cpp").write_text("""#include <string>
        static std::string start = "ab";
        struct Named { std::string name; };
        int mangled(int x) { return x; }
        extern "C" int by_value(Named n) { return n.name.size(); }
        extern "C" int parse(const char *s) { try { return std::stoi(s); } catch (...) { return start.size(); } }
        extern "C" void run(void (*body)()) { std::string held = start; body(); }""")
    jar = library(tmp_path, "--class=A", "-std=c++17", "a.cpp")
    assert not re.search("mangled|by_value", source_of(jar))
    statements = """try (var a = A.create()) {
        System.out.print(a.parse("17") + " " + a.parse("x") + " ");
        try { a.run(() -> { throw new ArithmeticException(); }); }
        catch (ArithmeticException e) { System.out.print(a.instance().isUsable()); } }"""
    assert run_statements(tmp_path, statements, jar) == "17 2 false"


def test_fortran_example(tmp_path):
    assert run_example("fortran", tmp_path) == "y = 2.0 x + 1.0\n"


def test_libraries_share_a_module_path(tmp_path):
    text = EXAMPLES / "text/src/main/c/text.c"
    jars = [library(tmp_path, f"--class={name}.Text", "--runtime=none", text, name=f"{name}.jar") for name in "ab"]
    (tmp_path / "Use.java").write_text(
        "class Use { public static void main(String[] args) {"
        'System.out.print(a.Text.create().add(1, 2) + b.Text.create().shout("x")); } }'
    )
    modules = ["-p", class_path(RUNTIME, *jars), "--add-modules=ferry.runtime,a,b"]
    assert check(["java", *QUICK_START, *modules, tmp_path / "Use.java"]) == "3X"


def test_a_library_as_java_source(tmp_path):
    text = EXAMPLES / "text/src/main/c/text.c"
    folder = library(tmp_path, "--class=Text", "--emit=java", "--runtime=none", text, name="out")
    check(["javac", "-Xlint:all", "-Werror", "-cp", RUNTIME, *folder.glob("*.java")])
    assert run_statements(tmp_path, "System.out.print(Text.create().add(2, 3));", folder, RUNTIME) == "5"


def test_annotations_as_windows_saves_them_give_the_same_jar(tmp_path):
    plain = library(tmp_path, *KINDS, GUESTS / "kinds.c", name="plain.jar")
    saved = tmp_path / "my notes é.txt"
    saved.write_bytes(b"\xef\xbb\xbf" + (GUESTS / "kinds.ferry").read_bytes().strip().replace(b"\n", b" \r\n"))
    assert library(tmp_path, *KINDS[:-1], saved, GUESTS / "kinds.c").read_bytes() == plain.read_bytes()


@pytest.mark.parametrize(
    ("source", "annotation", "option", "message"),
    [
        ("static int f(void) { return 1; }", "", "-w", "nothing to export"),
        ("extern int v; int f(void) { return v; }", "", "-w", "nothing defines 'v'"),
        ("int g(int, ...); int f(void) { return g(1); }", "", "-w", "Java can't supply a function that is variadic"),
        ("int f(int n) { return n; }", "", "--export=g*", "'g*' matches no function"),
        ("int f(int n) { return n; }", "", "--header=no.h", "no.h"),
        ("int f(int n) { return n; }", "", "--class=Pointer", "none of these"),
        ("int f(int n) { return n; }", "\n\ng n in", "-w", "notes:3: error: the library exports no function 'g'"),
        ("int f(int n) { return n; }", "f m in", "-w", "notes:1: error: f has no parameter 'm'"),
        ("int f(int n) { return n; }", "f n string", "-w", "'string' needs a pointer to bytes or void"),
        ("int f(char c) { return c; }", "f c is 300", "-w", "300 doesn't fit in 8 bits"),
        ("int g(); int f(void) { return g(1); }", "", "-w", "must be a function with a prototype"),
        ("int f(int n) { return n; }", "f n long", "-w", "expected length-of"),
    ],
)
def test_errors_name_their_cause_and_leave_nothing(tmp_path, source, annotation, option, message):
    (tmp_path / "a.c").write_text(source)
    (tmp_path / "notes").write_text(annotation)
    outcome = run(
        [FERRY, "cc", "--library", "--class=A", "--annotations=notes", option, "a.c", "-oa.jar"], cwd=tmp_path
    )
    assert outcome.status == 1
    assert message in outcome.stderr.decode()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.c", "notes"]


def test_executables_are_translated_at_run_time(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    library(tmp_path, EXAMPLES / "text/src/main/c/text.c", name="text.elf")
    (tmp_path / "echo.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        'int main(int n, char **v) { printf("%s %s %c ", v[1], getenv("A"), getchar()); return 7; }'
    )
    check([FERRY, "cc", "--libc=musl", "echo.c", "-o", "echo.elf"], cwd=tmp_path)
    read = 'java.nio.file.Files.readAllBytes(java.nio.file.Path.of("' + str(tmp_path) + '/{}.elf"))'
    statements = f"""
        var sandbox = new ferry.runtime.Sandbox().environment("A", "b").output(System.out);
        sandbox.input(new java.io.ByteArrayInputStream(new byte[] {{'c'}}));
        System.out.print(sandbox.start(ferry.runtime.Sandbox.translate({read.format("echo")}), "echo", "a").waitFor());
        var text = ferry.runtime.Sandbox.translateLibrary({read.format("text")});
        System.out.print(ferry.runtime.Instance.start(text, sandbox).call("add", 1, 2));"""
    translator = Path(shutil.copy(RUNTIME.with_name("ferry.jar"), tmp_path))
    assert run_statements(tmp_path, statements, translator) == "a b c 73"
