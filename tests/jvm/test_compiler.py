"""The JIT: random programs, its options, and what it does when it can't compile."""

import re
from pathlib import Path

import pytest

from tests.support.jvm import EAGER, compile_java, ferry_java, hotspot, random_difference
from tests.support.process import check, run


@pytest.fixture(scope="module")
def guesses():
    return ["-cp", compile_java(Path(__file__).parent / "samples/Guesses.java"), "Guesses"]


def compiler_log(arguments, *flags):
    outcome = run([*ferry_java("-XX:+PrintCompilation", *EAGER, *flags), *arguments])
    assert outcome.stdout.decode() == check([*hotspot(), *arguments]), outcome.describe()
    return outcome.stderr.decode()


def test_random_programs_give_hotspots_checksums(tmp_path):
    assert random_difference(range(40), tmp_path) is None


def test_it_says_what_it_compiled_and_why(guesses):
    log = compiler_log(guesses)
    assert re.search(r"Guesses\.sum: called often; \d+ bytes", log)
    assert re.search(r"Guesses\.main @\d+: a long loop", log)


def test_a_full_cache_leaves_the_rest_to_the_interpreter(guesses):
    assert "declined, as the code cache is full" in compiler_log(guesses, "-XX:ReservedCodeCacheSize=64k")


def test_the_optional_passes_are_optional(guesses):
    assert "Guesses.sum" in compiler_log(guesses, "-XX:-Optimize", "-XX:+CheckIR")


@pytest.mark.parametrize(
    ("method", "operation"),
    [
        ("neverMade", " allocate "),
        ("inlined", " call @divide"),
        ("sum", " guard ult "),
        ("throughHandles", " call @guard"),
    ],
)
def test_optimisations_leave_no(guesses, method, operation):
    first = compiler_log(guesses, f"-XX:CompileOnly=Guesses.{method}(", "-XX:PrintIR=all").partition("[jit")[0]
    assert "function Guesses" in first and operation not in first.rpartition("; after")[2]


@pytest.fixture(scope="module")
def limits():
    return ["-cp", compile_java(Path(__file__).parent / "programs/Limits.java"), "Limits"]


def test_calls_to_and_from_the_interpreter_can_go_deep(limits):
    assert check([*ferry_java("-Xcomp", "-XX:CompileOnly=Limits.ping("), *limits, "mixed"]) == "12000\n"


def test_perf_gets_a_map_and_no_page_is_writable_code(limits):
    pid, mappings = check([*ferry_java("-XX:+PerfMap", *EAGER), *limits, "maps"]).split("\n", 1)
    symbols = Path(f"/tmp/perf-{pid}.map")
    text = symbols.read_text()
    symbols.unlink()
    assert re.search(r"(?m)^[0-9a-f]+ [0-9a-f]+ java\.lang\.String\.hashCode$", text)
    assert "ferry-code" in mappings and " rwx" not in mappings
