"""Runs the C, Java and Python tests, and counts their cases."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

from tools.linters import JUNIT
from tools.project import BUILD, CORES, QUICK_JVM, REPORTS, Result, run, run_module, sources


def _counted(process: Result, passed: int, failed: int, skipped: int) -> Result:
    """A runner that crashes, or finds no test, has failed even if no case says so."""
    return Result(passed, max(failed, process.failed, int(passed == 0)), skipped, process.output)


def from_report(process: Result, report: Path) -> Result:
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    outcomes = [{child.tag for child in case} & {"failure", "error", "skipped"} for case in cases]
    passed, skipped = outcomes.count(set()), outcomes.count({"skipped"})
    return _counted(process, passed, len(cases) - passed - skipped, skipped)


def _build_test_programs(preset: str, folder: Path) -> Result:
    configured = run("cmake", "--preset", preset)
    return configured if configured.failed else run("cmake", "--build", folder, "--target", "test-programs")


def _cmocka(preset: str, folder: Path) -> Result:
    built = _build_test_programs(preset, folder)
    if built.failed:
        return built
    process = run("ctest", "--test-dir", folder, "--parallel", str(CORES), "--timeout", "300", "--output-on-failure")
    log = (folder / "Testing/Temporary/LastTest.log").read_text(errors="replace")
    started, passed = (len(re.findall(rf"\[ +{word} +\]", log)) for word in ("RUN", "OK"))
    skipped = sum(map(int, re.findall(r"\[ +SKIPPED +\] (\d+) test", log)))
    return _counted(process, passed, started - passed - skipped, skipped)


def unit() -> Result:
    return _cmocka("default", BUILD)


def sanitized() -> Result:
    return _cmocka("sanitize", BUILD / "sanitize")


def junit() -> Result:
    classes = BUILD / "java-tests"
    shutil.rmtree(classes, ignore_errors=True)
    runtime = BUILD / "lib/ferry/ferry-runtime.jar"
    options = ["--release", "17", "-encoding", "UTF-8", "-Xlint:all", "-Werror", "-cp", f"{runtime}:{JUNIT}"]
    tests = sources("*.java", under="java/runtime/src/test/java")
    built = run("javac", *(f"-J{flag}" for flag in QUICK_JVM), *options, "-d", classes, *tests)
    if built.failed:
        return built
    process = run(
        *["java", "-ea", "-jar", str(JUNIT), "execute", "--disable-banner", "--disable-ansi-colors"],
        *["--details=summary", f"--class-path={runtime}:{classes}", f"--scan-class-path={classes}"],
        f"--reports-dir={REPORTS}",
    )
    return from_report(process, REPORTS / "TEST-junit-jupiter.xml")


def pytest() -> Result:
    built = _build_test_programs("default", BUILD) + _build_test_programs("sanitize", BUILD / "sanitize")
    if built.failed:
        return built
    report = REPORTS / "pytest.xml"
    options = ["--quiet", "-rfEs", "--tb=short", f"--numprocesses={CORES}", "--dist=worksteal", f"--junitxml={report}"]
    return from_report(run_module("pytest", *options), report)
