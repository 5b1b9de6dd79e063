"""The examples of libraries, the Gradle recipe, many instances, and ferry.jar."""

import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import CACHE, ROOT
from tests.support.conda import conda_prefix
from tests.support.java import java
from tests.support.library import EXAMPLES, HOME, class_path, compile_against, example_jar, maven, run_example
from tests.support.process import Command, CommandError, check, run
from tests.support.programs import PACKAGES, command
from tests.support.toolchain import FERRY, FERRY_CC, NATIVE
from tests.support.zig import zig_environment

TESTS = ROOT / "tests" / "library"


def _expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise MismatchError(f"expected {expected!r:.500}, got {actual!r:.500}")


def _zlib(jdk: int, folder: Path) -> None:
    plain = PACKAGES["zlib"].source() / "zlib.h"
    _expect(run_example("zlib", folder, plain, folder / "z", jdk=jdk), f"CRC {zlib.crc32(plain.read_bytes()):08x}\n")
    _expect(zlib.decompress((folder / "z").read_bytes()), plain.read_bytes())


def _sqlite(jdk: int, folder: Path) -> None:
    run_example("sqlite", folder, folder, "it's é", jdk=jdk)
    _expect(run_example("sqlite", folder, folder, "two", jdk=jdk), "1: it's é\n2: two\n")
    with closing(sqlite3.connect(folder / "notes.db")) as database:
        _expect(database.execute("select * from note").fetchall(), [("it's é",), ("two",)])


def _jpeg(jdk: int, folder: Path) -> None:
    picture = PACKAGES["jpeg"].source() / "testimages/testorig.jpg"
    run_example("jpeg", folder, picture, folder / "out.png", jdk=jdk)
    pixels = run([java(jdk), TESTS / "Pixels.java", folder / "out.png"]).stdout
    _expect(pixels, run([command("djpeg", NATIVE), picture]).stdout)
    try:
        run_example("jpeg", folder, folder / "out.png", folder / "again.png", jdk=jdk)
    except CommandError as error:
        _expect("IllegalArgumentException: libjpeg's error" in str(error), True)
    else:
        raise MismatchError("a PNG file was taken for a JPEG")


def _lua(jdk: int, folder: Path) -> None:
    output = run_example("lua", folder, "print(power(2, 100)) print((pcall(power, 'x'))) print(power(3, 2))", jdk=jdk)
    _expect(output, f"{2**100}\nfalse\n9\n")


def _spark(_: int, folder: Path) -> None:
    [spark] = conda_prefix("spark", "pyspark=3.5", "no Spark").glob("lib/python3.??/site-packages/pyspark")
    jar = example_jar("spark")
    shutil.copy(EXAMPLES / "spark/Main.java", folder)
    check(["javac", "-proc:none", "-cp", class_path(jar, spark / "jars/*"), "Main.java"], cwd=folder)
    check(["jar", "cf", "main.jar", "Main.class"], cwd=folder)
    # Its workers write under Spark's home.
    (folder / "home").mkdir()
    for part in ("bin", "jars"):
        (folder / "home" / part).symlink_to(spark / part)
    (folder / "home/RELEASE").touch()
    env = {"SPARK_HOME": str(folder / "home"), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    env |= {"JAVA_HOME": str(java(17).parents[1]), "SPARK_SCALA_VERSION": "2.12"}
    settings = ["ui.enabled=false", "scheduler.minRegisteredResourcesRatio=1", "cores.max=2"]
    submit: Command = [
        spark / "bin/spark-submit",
        "--master",
        "local-cluster[2,1,1024]",
        "--class",
        "Main",
        "--jars",
        jar,
    ]
    output = check([*submit, *(f"--conf=spark.{s}" for s in settings), "main.jar"], cwd=folder, env=env, timeout=600)
    _expect(output.splitlines()[-1], "At most 524 steps, found by 2 executors")


def _gradle(_: int, folder: Path) -> None:
    shutil.copytree(EXAMPLES / "text", folder, dirs_exist_ok=True)
    gradle: Command = [conda_prefix("gradle", "gradle=9", "no Gradle") / "bin/gradle", "--no-daemon", "--console=plain"]
    env = {
        "FERRY_HOME": str(HOME),
        "JAVA_HOME": str(java(17).parents[1]),
        "GRADLE_USER_HOME": str(CACHE / "gradle-home"),
    }
    check([*gradle, "test"], cwd=folder, env=env)
    [report] = folder.glob("build/test-results/test/*.xml")
    _expect('tests="1" skipped="0" failures="0" errors="0"' in report.read_text(), True)
    _expect(":ferry UP-TO-DATE" in check([*gradle, "classes"], cwd=folder, env=env), True)


def _maven_with_zig(_: int, folder: Path) -> None:
    shutil.copytree(EXAMPLES / "text", folder, dirs_exist_ok=True)
    pom = (folder / "pom.xml").read_text()
    choice = "</className><arguments><argument>--toolchain=zig</argument></arguments>"
    (folder / "pom.xml").write_text(pom.replace("</className>", choice))
    output = check(maven(folder, "test"), env={"FERRY_HOME": str(HOME), **zig_environment()})
    _expect("Tests run: 1, Failures: 0, Errors: 0" in output, True)


def _many(jdk: int, folder: Path) -> None:
    path = compile_against(TESTS / "Many.java", folder, example_jar("zlib"))
    full, growth, threads = map(int, check([java(jdk), "-Xmx2g", "-cp", path, "Many"]).split())
    print(f"1,000 instances take {full >> 10} MB; a million more leave {growth} KB and {threads} threads")
    _expect(growth < 1024 and threads < 8, True)


def _entries(jar: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(jar) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _translator(jdk: int, folder: Path) -> None:
    for program in (command("sqlite3", FERRY_CC), HOME / "portable/ferry"):
        check([FERRY, "translate", program, "-o", folder / "native.jar"])
        check([java(jdk), "-jar", HOME / "lib/ferry/ferry.jar", "translate", program, "-o", folder / "java.jar"])
        _expect(_entries(folder / "java.jar") == _entries(folder / "native.jar"), True)


def _case(play: Callable[[int, Path], None], on_each_jdk: bool) -> Case:
    def on_jdks(settings: Settings, scratch: Path) -> None:
        for jdk in settings.jdks[: None if on_each_jdk else 1]:
            (scratch / str(jdk)).mkdir()
            play(jdk, scratch / str(jdk))

    return Case(f"library/{play.__name__[1:].replace('_', '-')}", lambda: None, on_jdks)


def cases() -> list[Case]:
    return [
        *(_case(play, True) for play in (_zlib, _sqlite, _jpeg, _lua)),
        *(_case(play, False) for play in (_translator, _spark, _gradle, _maven_with_zig, _many)),
    ]
