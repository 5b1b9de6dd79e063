"""Finding Java installations."""

import os
import re
import shutil
from functools import cache
from pathlib import Path

from tests.support.conda import conda_prefix

# For short runs that check results, not speed.
QUICK_START = ("-Xshare:auto", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def _major_version(home: Path) -> int | None:
    release = home / "release"
    match = re.search(r'^JAVA_VERSION="(\d+)', release.read_text(), re.MULTILINE) if release.exists() else None
    return int(match[1]) if match else None


def _known_homes() -> list[Path]:
    """Those that FERRY_JDKS lists (separated by colons), the one on PATH, and the system's."""
    named = [Path(home) for home in os.environ.get("FERRY_JDKS", "").split(os.pathsep) if home]
    on_path = [Path(path).resolve().parents[1] for path in [shutil.which("java")] if path]
    return [*named, *on_path, *sorted(Path("/usr/lib/jvm").glob("*"))]


@cache
def java(version: int) -> Path:
    """The `java` command of a JDK, which comes from conda-forge if the machine has none of that version."""
    for home in _known_homes():
        if _major_version(home) == version:
            return home / "bin" / "java"
    otherwise = f"no JDK {version}: name its home in FERRY_JDKS"
    return conda_prefix(f"jdk-{version}", f"openjdk={version}", otherwise) / "lib" / "jvm" / "bin" / "java"
