"""The floor check can fail, and so can the count of test cases."""

import pytest

from tools import floors, runners
from tools.project import Result


@pytest.mark.parametrize(
    ("folder", "included"), [("cli", "base/vec.h"), ("jar", "jar/reader.h"), ("jvm", "native/a.h")]
)
def test_a_folder_may_include_itself_and_lower_floors(folder, included):
    assert floors.problem(folder, included) is None


@pytest.mark.parametrize(
    ("folder", "included"),
    [("base", "ir/ir.h"), ("jar", "classfile/code.h"), ("ir", "base/../cli/a.h"), ("ir", "a.h"), ("new", "base/a.h")],
)
def test_other_includes_are_refused(folder, included):
    assert floors.problem(folder, included)


def test_each_case_of_a_report_counts_once(tmp_path):
    cases = ["", "<system-out/>", "<failure/>", "<error/><skipped/>", "<skipped/>"]
    report = tmp_path / "report.xml"
    report.write_text(f"<testsuite>{''.join(f'<testcase>{case}</testcase>' for case in cases)}</testsuite>")
    assert runners.from_report(Result(failed=1), report) == Result(passed=2, failed=2, skipped=1)


def test_a_runner_that_reports_nothing_has_failed(tmp_path):
    assert runners.from_report(Result(passed=1), tmp_path / "missing.xml") == Result(failed=1)
