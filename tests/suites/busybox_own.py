"""BusyBox's own tests of its applets and of ash, on Debian's static build.

qemu can't exec a MIPS program, so there the host's shell drives them, and `busybox` is a script that starts qemu.
As a JAR, BusyBox drives them itself, inside one JVM for each group of tests.
"""

import json
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from tests.suites.case import Case, MismatchError, Settings, SkipError
from tests.support.cache import cached, digest
from tests.support.debian import busybox, source_package
from tests.support.guest import jar_command, translate
from tests.support.java import java
from tests.support.process import Command, check, run
from tests.support.toolchain import FERRY
from tests.support.user import as_ordinary_user

_QEMU_SCRIPT = '#!/bin/sh\nexec qemu-mipsel -0 "$0" "{}" "$@"\n'
_ENVIRONMENT = {"SKIP_INTERNET_TESTS": "1", "LC_ALL": "C.UTF-8", "TZ": "UTC"}
_SECONDS = 300
# These would reach outside the machine.
_LEFT_OUT = {"wget", "hostname"}

Verdicts = dict[str, bool]


@dataclass(frozen=True)
class Suite:
    name: str
    folder: str
    driver: str
    groups: Callable[[Path], set[str]]
    line: re.Pattern[str]  # of the driver's output: a test's `name`, and `passed` if it did


_SUITES = [
    Suite(
        "applets",
        "testsuite",
        "./runtest",
        lambda folder: {path.stem for path in folder.iterdir() if path.is_dir() or path.suffix == ".tests"},
        re.compile(r"^(?:(?P<passed>PASS)|FAIL|SKIPPED|UNTESTED): (?P<name>.*)", re.MULTILINE),
    ),
    Suite(
        "ash",
        "shell/ash_test",
        "./run-all",
        lambda folder: {path.name for path in folder.glob("ash-*")},
        re.compile(r"^ash-\w+/(?P<name>\S+):(?P<passed> ok)?", re.MULTILINE),
    ),
]


def _helpers() -> Path:
    """The small programs that the drivers would otherwise build for each group."""

    def build(folder: Path) -> None:
        for name in ("printenv", "recho", "zecho"):
            check(["gcc", "-O2", "-w", source_package("busybox") / f"shell/ash_test/{name}.c", "-o", folder / name])
        check(["gcc", "-O2", "-w", source_package("busybox") / "scripts/echo.c", "-o", folder / "echo-ne"])

    return cached("busybox/helpers", build)


def _play(suite: Suite, group: str, root: Path, shell: Command) -> Verdicts:
    """`root` has `busybox` in it already."""
    source = source_package("busybox")
    shutil.copytree(source / suite.folder, root / suite.folder)
    shutil.copytree(_helpers(), root / suite.folder, dirs_exist_ok=True)
    shutil.copy(source / "debian/config/pkg/static", root / ".config")
    command = as_ordinary_user([*shell, suite.driver, group], root)
    outcome = run(command, cwd=root / suite.folder, env={**_ENVIRONMENT, "HOME": str(root)}, timeout=_SECONDS)
    seen: Counter[str] = Counter()
    verdicts = {}
    for match in suite.line.finditer(outcome.stdout.decode(errors="replace")):
        name = re.sub(r"\s+", "_", match["name"])
        seen[name] += 1
        verdicts[name if seen[name] == 1 else f"{name}#{seen[name]}"] = bool(match["passed"])
    return verdicts


def _under_qemu(suite: Suite, group: str) -> Verdicts:
    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
            root = Path(scratch)
            (root / "busybox").write_text(_QEMU_SCRIPT.format(shutil.copy(busybox(), root / "mips")))
            (root / "busybox").chmod(0o755)
            (folder / "verdicts").write_text(json.dumps(_play(suite, group, root, ["sh"])))

    folder = cached(f"verdicts/{suite.name}/{group}-{digest(busybox())}", fill)
    return dict(json.loads((folder / "verdicts").read_text()))


def _jar(settings: Settings) -> Path:
    options = [*settings.translate_options, f"--with=/bin/sh={busybox()}"]
    key = digest(Path(FERRY), Path(FERRY).parents[1] / "lib/ferry/ferry-runtime.jar", busybox(), *options)
    return cached(f"busybox/jar-{key}", lambda to: translate(busybox(), to / "busybox.jar", *options)) / "busybox.jar"


def _group_cases(suite: Suite, group: str) -> list[Case]:
    expected = _under_qemu(suite, group)
    by_jdk: dict[int, Verdicts] = {}
    lock = Lock()

    def as_jar(settings: Settings, jdk: int, scratch: Path) -> Verdicts:
        with lock:
            if jdk not in by_jdk:
                root = scratch / str(jdk)
                root.mkdir()
                scratch.chmod(0o755)
                jar = Path(shutil.copy(_jar(settings), root))
                jar.chmod(0o755)
                (root / "busybox").symlink_to(jar)
                found = _play(suite, group, root, [*jar_command(jar, java(jdk)), "sh"])
                # The host's shell prints some names differently, so a whole run is matched by its order.
                is_whole = len(found) == len(expected)
                by_jdk[jdk] = dict(zip(expected, found.values(), strict=True)) if is_whole else found
            return by_jdk[jdk]

    def case(name: str) -> Case:
        def prepare() -> None:
            if not expected[name]:
                raise SkipError("it doesn't pass under qemu, or this build of BusyBox lacks what it tests")

        def play(settings: Settings, scratch: Path) -> None:
            prepare()
            for jdk in settings.jdks:
                if not as_jar(settings, jdk, scratch).get(name):
                    raise MismatchError(f"on JDK {jdk}")

        return Case(f"{suite.name}/{group}/{name}", prepare, play)

    return [case(name) for name in expected]


def _finder(suite: Suite) -> Callable[[], list[Case]]:
    def find() -> list[Case]:
        groups = sorted(suite.groups(source_package("busybox") / suite.folder) - _LEFT_OUT)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return [case for cases in pool.map(lambda group: _group_cases(suite, group), groups) for case in cases]

    return find


SUITES = {suite.name: _finder(suite) for suite in _SUITES}
