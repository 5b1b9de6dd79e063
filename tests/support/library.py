"""Building libraries and the examples that use them, and running Java against them."""

import os
import shutil
from pathlib import Path

from tests.support.cache import CACHE, ROOT, cached, digest
from tests.support.java import QUICK_START, java
from tests.support.javac import javac
from tests.support.process import check
from tests.support.programs import PACKAGES, library
from tests.support.toolchain import FERRY, NATIVE

EXAMPLES = ROOT / "examples" / "library"
HOME = Path(FERRY).parents[1]
RUNTIME = HOME / "lib/ferry/ferry-runtime.jar"
UTF8 = {"LC_ALL": "C.UTF-8"}


def class_path(*entries: Path) -> Path:
    return Path(os.pathsep.join(map(str, entries)))


def _arguments(name: str) -> list[str | Path]:
    if name == "lua":
        # Debian's patches need a header that its own build generates.
        header = Path(next(word[2:] for word in library(name, NATIVE) if word.startswith("-I")))
        return [PACKAGES[name].source() / "src", f"-I{header}"]
    return [PACKAGES[name].source()] if name in PACKAGES else []


def example_jar(name: str) -> Path:
    """What the example's own script builds."""
    path = {"PATH": f"{HOME / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    key = digest(Path(FERRY), RUNTIME, *sorted((EXAMPLES / name).iterdir()))
    folder = cached(
        f"examples/{name}-{key}",
        lambda folder: check([EXAMPLES / name / "build.sh", *_arguments(name)], cwd=folder, env=path),
    )
    return folder / f"{name}.jar"


def compile_against(source: Path, folder: Path, *jars: Path) -> Path:
    """Returns the class path that runs it."""
    javac(class_path(*jars), Path(shutil.copy(source, folder)))
    return class_path(folder, *jars)


def run_example(name: str, folder: Path, *arguments: str | Path, jdk: int = 17) -> str:
    path = compile_against(EXAMPLES / name / "Main.java", folder, example_jar(name))
    return check([java(jdk), *QUICK_START, "-cp", path, "Main", *arguments], env=UTF8, timeout=300)


def maven_jars(pom: Path) -> list[Path]:
    """The dependencies that a POM names."""
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    folder = cached(
        f"jars/{digest(pom)}", lambda folder: check(["mvn", "-B", "-q", "-f", pom, goal, f"-DoutputDirectory={folder}"])
    )
    return sorted(folder.glob("*.jar"))


def maven(project: Path, *goals: str) -> list[str]:
    """The command for a project. It takes Ferry's artifacts afresh, and leaves the user's own repository alone."""
    local = CACHE / "maven-local"
    if not (project / "target").exists():
        shutil.rmtree(local / "ferry", ignore_errors=True)
    return ["mvn", "--batch-mode", f"-Dmaven.repo.local={local}", "--file", str(project / "pom.xml"), *goals]
