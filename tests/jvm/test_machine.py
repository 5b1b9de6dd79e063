"""Ferry's JVM against HotSpot, and at its limits."""

from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.guest import difference
from tests.support.java import java
from tests.support.jvm import EAGER, FERRY_JVM, compile_java, ferry_java, hotspot, jdk_home, jni_includes
from tests.support.process import check, run
from tests.support.toolchain import FERRY

HERE = Path(__file__).parent
SAMPLES = sorted((HERE / "samples").glob("*.java"))
ASM = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED"
WAYS = {
    "plain": [],
    "collect-always": ["-XX:+CollectAlways", *EAGER, "-XX:+FewRegisters", "-XX:+CheckIR"],
    "interpreted": ["-Xint"],
    "compiled": ["-Xcomp"],
}
EACH_WAY = pytest.mark.parametrize("flags", WAYS.values(), ids=WAYS)


@pytest.fixture(scope="module")
def classes():
    others = [HERE / "native/Natives.java", HERE / "programs/Damage.java", HERE / "programs/Limits.java"]
    return compile_java(*SAMPLES, *others, flags=[ASM])


def assert_same_as_hotspot(arguments, flags=()):
    expected = run([*hotspot(), *arguments])
    assert expected.status == 0 and expected.stdout, expected.describe()
    problem = difference(expected, run([*ferry_java(*flags), *arguments], timeout=60))
    assert problem is None, problem


@EACH_WAY
@pytest.mark.parametrize("sample", [source.stem for source in SAMPLES])
def test_sample(classes, sample, flags):
    assert_same_as_hotspot(["-Xmx32m", "-ea", ASM, "-cp", classes, sample], flags)


@EACH_WAY
def test_native_methods(classes, tmp_path, flags):
    check(["gcc", "-shared", "-fPIC", *jni_includes(), HERE / "native/natives.c", "-o", tmp_path / "libnatives.so"])
    assert_same_as_hotspot([f"-Djava.library.path={tmp_path}", "-cp", classes, "Natives"], flags)


def test_a_program_can_create_the_machine(tmp_path):
    link = [f"-L{FERRY_JVM}", f"-Wl,-rpath,{FERRY_JVM}", "-ljvm"]
    check(["gcc", *jni_includes(), HERE / "native/embed.c", *link, "-o", tmp_path / "embed"])
    assert check([tmp_path / "embed"], env={"JAVA_HOME": str(jdk_home())}) == "42 -5\n"


def test_damaged_classes_get_hotspots_errors(classes):
    assert_same_as_hotspot(["-cp", classes, "Damage", "3000"])


def test_the_heap_fills_to_its_limit_and_the_program_goes_on(classes):
    megabytes = check([*ferry_java("-Xmx32m"), "-cp", classes, "Limits", "heap"]).split()
    assert len(megabytes) == 3 and all(27 <= int(each) <= 32 for each in megabytes)


def test_the_stack_follows_its_option(classes):
    small, large = (
        check([*ferry_java(size, "-Xint"), "-cp", classes, "Limits", "stack"]).split()
        for size in ("-Xss256k", "-Xss1m")
    )
    assert small[1] == large[1] == "0"
    assert 3.5 < int(large[0]) / int(small[0]) < 4.5


def test_a_signal_runs_the_shutdown_hooks(classes):
    outcome = run([*ferry_java(), "-cp", classes, "Limits", "signal"])
    assert (outcome.status, outcome.stdout) == (143, b"hook\n")


def test_the_command_runs_a_jar_that_ferry_made(tmp_path):
    check([FERRY, "cc", "-O2", ROOT / "examples/hello/hello.c", "-o", tmp_path / "hello.jar"])
    environment = {"JAVA_HOME": str(jdk_home())}
    assert check([FERRY, "java", "-jar", tmp_path / "hello.jar"], env=environment) == check(
        [*hotspot(), "-jar", tmp_path / "hello.jar"]
    )
    assert b"Ferry" in run([FERRY, "java", "-version"], env=environment).stderr


def test_another_jdk_is_refused_plainly(tmp_path):
    newer = java(25).resolve().parents[1]
    for home, cause in ((newer, b"needs the class library of Java 17"), (tmp_path, b"is not a JDK")):
        outcome = run([FERRY, "java", "-version"], env={"JAVA_HOME": str(home)})
        assert outcome.status == 1 and cause in outcome.stderr


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("-Djava.ext.dirs=a", b"not supported"),
        ("-Xmx1q", b"Invalid maximum heap size"),
        ("-Xodd", b"Unrecognized option"),
        ("-javaagent:a.jar", b"agents"),
    ],
)
def test_a_bad_option_is_named(option, cause):
    outcome = run([*ferry_java(option), "-version"])
    assert outcome.status == 1 and cause in outcome.stderr
