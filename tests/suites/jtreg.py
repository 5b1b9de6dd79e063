"""OpenJDK's own tests of the library and the machine, run by jtreg on Ferry's JVM."""

import random
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings, SkipError
from tests.support.cache import cached
from tests.support.debian import source_package
from tests.support.java import QUICK_START
from tests.support.jvm import FERRY_JVM, MODES, jdk_home, jni_includes, zero_home
from tests.support.process import Command, CommandError, check, run

FOLDERS = {"jdk": ["java/lang", "java/util"], "hotspot/jtreg": ["runtime/verifier", "runtime/jni", "vmTestbase/jit"]}
HOTSPOT_ONLY = re.compile(
    r"-XX:|-Xlog|-Xshare|-Xcomp|-javaagent|-agentlib|WhiteBox|@requires[^\n]*\b(vm|jdk|docker|sun)\.|/manual|@ignore"
)
# These test the JVM's tool interfaces.
TOOL_FOLDERS = ("java/lang/instrument/", "java/lang/management/")
# These show that a test tripped over files that an earlier one left, so it is run again in a fresh folder.
SPOILED_SIGNS = ("agent.ModuleHelper.addModules", "Provider class CachingTest")
SPOILED = "an earlier test spoiled its folder"
SEED = 17

verdicts: dict[str, dict[str, str]] = {}  # by mode and then by test


def jtreg(*arguments: str | Path) -> Command:
    return [
        "env",
        f"JT_JAVA={jdk_home()}",
        f"JAVA_HOME={jdk_home()}",
        "jtreg",
        *(f"-J{flag}" for flag in QUICK_START),
        *arguments,
    ]


def lay_out(folder: Path) -> None:
    """Links the tests into a tree whose TEST.ROOT files don't ask HotSpot about itself, and lists them."""
    check(["cp", "--archive", "--link", source_package("openjdk-17") / "test", folder / "test"])
    check(["cp", "--archive", "--link", source_package("openjdk-17") / "make", folder / "make"])  # has data for them
    (folder / "native").mkdir()
    names = []
    for root, parts in FOLDERS.items():
        settings = folder / "test" / root / "TEST.ROOT"
        text = settings.read_text().replace("\\\n", " ")
        settings.unlink()
        settings.write_text(
            re.sub(r"(?m)^(requires\.|requiredVersion|groups).*", "", text) + "\nallowSmartActionArgs=true\n"
        )
        paths = [settings.parent / part for part in parts]
        listing = run(jtreg("-l", f"-w:{folder}/work-{settings.parent.name}", *paths), timeout=1800).stdout.decode()
        names += [f"{root}/{line}" for line in listing.splitlines() if line.startswith(tuple(parts))]
        for source in (source for path in paths for source in path.rglob("lib*.c")):
            library = folder / "native" / f"{source.stem}.so"
            run(["gcc", "-shared", "-fPIC", "-pthread", *jni_includes(), source, "-o", library])
    if not names:
        raise CommandError("jtreg lists no tests")
    (folder / "tests.txt").write_text("\n".join(names))


def tree() -> Path:
    return cached("jtreg", lay_out)


def reason_to_skip(name: str) -> str | None:
    if any(folder in name for folder in TOOL_FOLDERS):
        return "it tests agents or HotSpot's management beans"
    source = (tree() / "test" / name.partition("#")[0]).read_text(errors="replace")
    return "it needs HotSpot's own flags or properties, or a person" if HOTSPOT_ONLY.search(source) else None


def run_jtreg(names: list[str], work: Path, *options: str) -> dict[str, str]:
    """jtreg's one-line verdict on each test. The compiler and the harness run on HotSpot."""
    found = {}
    for root in FOLDERS:
        paths = [tree() / "test" / name for name in names if name.startswith(root)]
        if not paths:
            continue
        common = ["-conc:1", "-timeoutFactor:2", "-ea", "-esa", "-v1", "-noreport", "-retain:fail,error"]
        places = [f"-w:{work / root}", f"-compilejdk:{jdk_home()}", f"-nativepath:{tree() / 'native'}"]
        run(jtreg(*common, *places, *options, *paths), timeout=600 * len(paths))
        for result in (work / root).rglob("*.jtr"):
            text = result.read_text(errors="replace")
            test, status = (re.search(rf"(?m)^{key}=(.*)", text) for key in ("test", "execStatus"))
            if test and status:
                is_spoiled = any(sign in text for sign in SPOILED_SIGNS)
                found[f"{root}/{test[1]}".replace("\\", "")] = SPOILED if is_spoiled else status[1].replace("\\", "")
    return found


def run_all(cases: list[Case]) -> None:
    for mode in MODES:
        chosen = [case.name.split("/", 2)[2] for case in cases if case.name.startswith(f"jtreg/{mode}/")]
        if names := [name for name in chosen if not reason_to_skip(name)]:
            run_in_mode(mode, names)


def run_in_mode(mode: str, names: list[str]) -> None:
    """One jtreg runs them all, since it is slow to start. Zero is asked only about those that fail."""
    work = Path(tempfile.mkdtemp(prefix="ferry-jtreg-"))
    shutil.copy(FERRY_JVM / "libjvm.so", work)  # so that a build meanwhile changes nothing
    ours = [f"-jdk:{jdk_home()}", f"-javaoptions:-XXaltjvm={work} {MODES[mode]}"]
    found = verdicts[mode] = run_jtreg(names, work / "ferry", "-agentvm", *ours)
    if spoiled := [name for name in names if found.get(name) == SPOILED]:
        found |= run_jtreg(spoiled, work / "ferry" / "again", "-othervm", *ours)
    failed = [name for name in names if name in found and not found[name].startswith("Passed")]
    on_zero = run_jtreg(failed, work / "zero", "-othervm", f"-jdk:{zero_home()}") if failed else {}
    for name in failed:
        passes = on_zero.get(name, "").startswith("Passed")
        found[name] = f"{found[name]}\nsee {work}/ferry" if passes else "Zero"
    if all(found[name] == "Zero" for name in failed):
        shutil.rmtree(work)


def judge(mode: str, name: str, _settings: Settings, _scratch: Path) -> None:
    if reason := reason_to_skip(name):
        raise SkipError(reason)
    verdict = verdicts[mode].get(name, "jtreg gave no verdict")
    if verdict == "Zero":
        raise SkipError("it fails on Zero too")
    if not verdict.startswith("Passed"):
        raise MismatchError(verdict)


def cases() -> list[Case]:
    """In a seeded order, so that `--every N` is a random sample."""
    names = sorted((tree() / "tests.txt").read_text().split())
    random.Random(SEED).shuffle(names)
    return [Case(f"jtreg/{mode}/{name}", tree, partial(judge, mode, name), run_all) for mode in MODES for name in names]
