"""A guest that goes wrong ends as a native program would, and says why and where."""

import re
from pathlib import Path

import pytest

from tests.support.guest import jar_command
from tests.support.java import java
from tests.support.process import run

FAULTS = [
    ("null_read", 139, "Segmentation fault: null pointer (address 0x00000004)"),
    ("wild_write", 139, "Segmentation fault: access outside guest memory (address 0x70000000)"),
    ("null_call", 139, "Segmentation fault: call through a null pointer"),
    ("data_call", 139, "jump into data"),
    ("endless", 139, "Segmentation fault: stack overflow"),
    ("roundabout", 139, "Segmentation fault: stack overflow"),
    ("divide", 136, "Floating point exception: division by zero"),
    ("overflow", 136, "Floating point exception: integer overflow"),
    ("unknown", 132, "Illegal instruction: unknown instruction 0x7000003e"),
    ("trap", 133, "Trace/breakpoint trap"),
    ("failed_assert", 134, "faults: Aborted"),
    ("user_signal", 138, "User defined signal 1"),
]


@pytest.mark.parametrize(("name", "status", "message"), FAULTS)
def test_status_message_and_stack(guest, name, status, message):
    outcome = run([*guest("faults").jar, name])
    report = outcome.stderr.decode()
    assert outcome.status == status, report
    assert message in report
    assert re.search(rf"^    at {name} \(.*faults\.c:\d+\)$", report, re.MULTILINE), report
    assert "java." not in report
    assert len(report.splitlines()) < 20


@pytest.mark.parametrize("jdk", [17, 25])
def test_stack_has_the_faulting_line_and_its_callers(guest, jdk):
    source = (Path(__file__).parent / "guests" / "faults.c").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "the line of null_read" in text)
    report = run([*jar_command(guest("faults").path, java(jdk)), "null_read"]).stderr.decode().splitlines()
    assert report[0] == "faults: Segmentation fault: null pointer (address 0x00000004)"
    assert report[1].endswith(f"faults.c:{line})")
    assert report[2].startswith("    at main (")


def test_handler_of_a_fault_runs(guest):
    assert run([*guest("faults").jar, "handled"]).status == run([*guest("faults").qemu, "handled"]).status == 11


@pytest.mark.parametrize("flags", [[], ["-Xint"]])
def test_recursion_that_fits_8_mb(guest, flags):
    outcome = run([*jar_command(guest("faults").path, flags=flags), "deep"])
    assert outcome.status == 0, outcome.describe()


@pytest.mark.parametrize(("heap", "least", "most"), [("128m", 32, 128), ("5g", 1900, 2048)])
def test_malloc_returns_null_when_memory_runs_out(guest, heap, least, most):
    outcome = run([*jar_command(guest("faults").path, flags=[f"-Xmx{heap}"]), "exhaust"])
    assert outcome.status == 0, outcome.describe()
    assert least <= int(outcome.stdout) < most


def test_heap_too_small_to_start(guest):
    outcome = run([*jar_command(guest("faults").path, flags=["-Xmx8m"]), "deep"])
    assert outcome.status == 126
    assert outcome.stderr.decode().endswith("raise -Xmx\n")
