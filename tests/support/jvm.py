"""Ferry's JVM, and its peers."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tests.support.cache import cached, digest
from tests.support.debian import source_package
from tests.support.java import QUICK_START, java
from tests.support.process import Command, check
from tests.support.random_java import write_programs
from tests.support.toolchain import FERRY

# The folder that holds Ferry's libjvm.so.
FERRY_JVM = Path(FERRY).resolve().parents[1] / "lib" / "ferry"
DEBIAN_JARS = Path("/usr/share/java")
MODES = {"adaptive": "-Xmixed", "interpreted": "-Xint", "compiled": "-Xcomp"}
# Compiles early, on thin profiles, and at the same points in each run.
EAGER = ["-Xbatch", "-XX:CompileThreshold=20"]


def jdk_home() -> Path:
    return java(17).resolve().parents[1]


def hotspot(*flags: str) -> Command:
    return [java(17), *QUICK_START, *flags]


def ferry_java(*flags: str) -> Command:
    return [java(17), f"-XXaltjvm={FERRY_JVM}", *flags]


@cache
def zero_home() -> Path:
    """The same JDK with Zero as its JVM. Zero's package is only unpacked, since it would upgrade the JDK."""
    home = jdk_home()

    def assemble(folder: Path) -> None:
        check(["apt-get", "download", "openjdk-17-jre-zero"], cwd=folder)
        check(["dpkg-deb", "--extract", *folder.glob("*.deb"), "package"], cwd=folder)
        check(["cp", "--recursive", "--symbolic-link", home, folder / "jdk"])
        [zero] = folder.glob("package/usr/lib/jvm/*/lib/zero/libjvm.so")
        # Each of these finds the JDK from where it really is.
        real = {"lib/server/libjvm.so": zero, "lib/libjli.so": home / "lib/libjli.so"}
        for name, source in (real | {f"bin/{tool.name}": tool for tool in (home / "bin").iterdir()}).items():
            (folder / "jdk" / name).unlink()
            shutil.copy(source, folder / "jdk" / name)
        for archive in folder.glob("jdk/lib/server/*.jsa"):
            archive.unlink()

    return cached(f"zero-{digest(home / 'release')}", assemble) / "jdk"


def compile_java(*sources: Path, class_path: str = "", flags: Sequence[str] = ()) -> Path:
    """A folder of their classes. It is cached, so don't change it."""
    flags = [*(f"-J{flag}" for flag in QUICK_START), "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", *flags]
    return cached(
        f"java-classes/{digest(class_path, *flags, *sources)}",
        lambda folder: check([jdk_home() / "bin/javac", *flags, "-cp", class_path or folder, "-d", folder, *sources]),
    )


def jni_includes() -> list[str]:
    return [f"-I{jdk_home() / 'include'}", f"-I{jdk_home() / 'include/linux'}"]


def gson_sources() -> list[Path]:
    """A real project for javac: 16,000 lines."""
    sources = (source_package("libgoogle-gson-java") / "gson/src/main").rglob("*.java")
    return sorted(source for source in sources if source.name != "module-info.java")


def random_difference(seeds: range, folder: Path) -> str | None:
    """The first random program whose checksum is not HotSpot's, in any of several ways to run it."""
    javac: Command = [
        jdk_home() / "bin/javac",
        *(f"-J{flag}" for flag in QUICK_START),
        "-nowarn",
        "-proc:none",
        "-d",
        folder,
    ]
    check([*javac, *write_programs(seeds, folder)], timeout=600)
    arguments: Command = ["-cp", folder, "RandomBase", str(seeds.start), str(seeds.stop)]
    expected = check([*hotspot(), *arguments], timeout=600).splitlines()
    for flags in (["-Xint"], ["-Xcomp"], EAGER, [*EAGER, "-XX:+FewRegisters", "-XX:+CheckIR", "-Xmn128k"]):
        found = check([*ferry_java(*flags), *arguments], timeout=600).splitlines()
        for theirs, ours in zip(expected, found, strict=True):
            if theirs != ours:
                return f"with {' '.join(flags)}: expected {theirs}, found {ours}"
    return None
