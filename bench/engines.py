"""The three ways to run a driver: natively, as a Ferry JAR, and as WebAssembly on the peer."""

import datetime
import os
import re
import shutil
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from tests.support.cache import cached, digest
from tests.support.guest import translate
from tests.support.process import Command, CommandError, check, run
from tests.support.programs import PACKAGES, library
from tests.support.toolchain import FERRY_CC, NATIVE, Toolchain, fingerprint

HERE = Path(__file__).parent
_POM = HERE / "java" / "pom.xml"

# With the later WebAssembly features that the peer implements and gains from.
WASI = Toolchain(
    "wasi",
    ("clang", "--target=wasm32-wasi", "-mbulk-memory", "-msign-ext", "-mnontrapping-fptoint"),
    "llvm-ar",
    "llvm-ranlib",
    ("-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_SYSTEM_PROCESSOR=wasm32"),
)
_LANGUAGE_LIBRARIES = {".c": (), ".cpp": ("-lstdc++",), ".f90": ("-lgfortran",)}
_WASI_LIBRARY_FLAGS = {
    "lua": (
        "-ULUA_USE_POSIX",
        "-ftls-model=local-exec",
        "-D_WASI_EMULATED_SIGNAL",
        "-D_WASI_EMULATED_PROCESS_CLOCKS",
        "-DL_tmpnam=32",
    ),
    "sqlite": ("-DSQLITE_OS_OTHER", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"),
}


def _wasi_arguments(name: str) -> list[str]:
    header = HERE / "wasi" / "setjmp.h"
    include = cached(f"bench/include-{digest(header)}", lambda folder: shutil.copy(header, folder))
    arguments = [f"-I{include}", "-Wl,-z,stack-size=1048576", "-lwasi-emulated-process-clocks"]
    if name in PACKAGES:
        arguments += library(name, WASI, (f"-I{include}", *_WASI_LIBRARY_FLAGS.get(name, ())))
    return arguments


def build_driver(name: str, toolchain: Toolchain) -> Path:
    sources = [path for suffix in _LANGUAGE_LIBRARIES if (path := HERE / "drivers" / f"{name}{suffix}").exists()]
    if name != "hello":
        sources.append(HERE / "drivers" / "harness.c")
    if toolchain is WASI:
        sources += (HERE / "wasi").glob(f"{name}_*.c")
        arguments = _wasi_arguments(name)
    else:
        arguments = library(name, toolchain) if name in PACKAGES else [*_LANGUAGE_LIBRARIES[sources[0].suffix], "-lm"]
    key = digest(fingerprint(toolchain), HERE / "drivers" / "harness.h", *sources, *arguments)
    folder = cached(
        f"bench/{name}-{toolchain.name}-{key}",
        lambda folder: check([*toolchain.cc, "-O2", *sources, *arguments, "-o", folder / name], cwd=folder),
    )
    return folder / name


def compile_java(java: Path, class_name: str, source: str, class_path: str = ".") -> Path:
    """Returns the folder that holds the class."""

    def build(folder: Path) -> None:
        (folder / f"{class_name}.java").write_text(source)
        check([java.with_name("javac"), "--release", "17", "-cp", class_path, f"{class_name}.java"], cwd=folder)

    return cached(f"bench/{class_name}-{digest(source, class_path)}", build)


def _compiler_versions(jars: Iterable[Path]) -> list[str]:
    return [match[1] for jar in jars if (match := re.fullmatch(r"compiler-(.*)", jar.stem))]


def _fetch_peer(folder: Path) -> None:
    """A mirror may list releases of which it lacks some part, so this takes the newest that is whole."""
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    copy: Command = ["mvn", "-B", "-q", "-f", _POM, goal]
    below = ""
    while True:
        outcome = run([*copy, f"-DoutputDirectory={folder / 'newest'}", f"-Dpeer.version=[1.1.0,{below})"], timeout=900)
        lacking = re.findall(r"run\.endive:[\w-]+:(?:jar|pom):([\d.]+)", outcome.stdout.decode())
        if outcome.status == 0:
            break
        if not lacking or lacking[-1] == below:
            raise CommandError(f"cannot fetch the peer: {outcome.describe()}")
        below = lacking[-1]
    [version] = _compiler_versions((folder / "newest").iterdir())
    check([*copy, f"-DoutputDirectory={folder}", f"-Dpeer.version={version}"])


class Engine(Protocol):
    def command(self, driver: str) -> Command:
        """Builds the driver, and returns the command that runs it."""


class Native:
    def command(self, driver: str) -> Command:
        return [build_driver(driver, NATIVE)]


@dataclass
class Ferry:
    java: Path
    jvm_flags: list[str]
    translate_options: list[str]
    jar_folder: Path

    def command(self, driver: str) -> Command:
        jar = translate(build_driver(driver, FERRY_CC), self.jar_folder / f"{driver}.jar", *self.translate_options)
        return [self.java, *self.jvm_flags, "-jar", jar]


@dataclass
class Peer:
    java: Path
    jvm_flags: list[str]
    named_class_path: str | None

    @cached_property
    def jars(self) -> list[Path]:
        """Endive's newest release, looked up once a day, unless the user named a class path."""
        if self.named_class_path:
            entries = [Path(entry).absolute() for entry in self.named_class_path.split(os.pathsep)]
            return [jar for e in entries for jar in (sorted(e.parent.glob("*.jar")) if e.name == "*" else [e])]
        folder = cached(f"bench/peer-{datetime.date.today()}-{digest(_POM)}", _fetch_peer)
        return sorted(folder.glob("*.jar"))

    @cached_property
    def is_chicory(self) -> bool:
        """Chicory is Endive's earlier name; its classes differ only in their package."""
        return any(zipfile.Path(jar, "com/dylibso/chicory/").exists() for jar in self.jars if jar.is_file())

    def title(self) -> str:
        return " ".join(["Chicory" if self.is_chicory else "Endive", *_compiler_versions(self.jars)])

    def adapt(self, source: str) -> str:
        return source.replace("run.endive", "com.dylibso.chicory") if self.is_chicory else source

    def command(self, driver: str) -> Command:
        source = self.adapt((HERE / "java" / "Peer.java").read_text())
        class_path = os.pathsep.join(map(str, self.jars))
        classes = compile_java(self.java, "Peer", source, class_path)
        wasm = build_driver(driver, WASI)
        return [self.java, *self.jvm_flags, "-cp", f"{classes}{os.pathsep}{class_path}", "Peer", wasm]
