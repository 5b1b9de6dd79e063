"""A sample of the suites that `make check-all` runs in full."""

import pytest

from tests.suites.__main__ import SUITES, run_cases
from tests.suites.case import Settings


# The strides are odd, and not multiples of five, so that they meet every optimisation level.
@pytest.mark.parametrize(
    ("suite", "stride", "least"),
    [
        ("torture", 171, 18),
        ("csmith", 151, 5),
        ("stripped", 427, 4),
        ("big-endian", 571, 3),
        ("zig", 429, 3),
        ("source", 429, 4),
        ("cxx", 73, 2),
        ("fortran", 77, 3),
        ("objc", 51, 2),
        ("blas", 13, 1),
        ("pascal", 3, 1),
        ("busybox", 3, 2),
    ],
)
def test_sample(suite, stride, least):
    kinds = [result.kind for result in run_cases(SUITES[suite]()[::stride], Settings(), jobs=1, verbose=True)]
    assert "failed" not in kinds
    assert kinds.count("passed") >= least
