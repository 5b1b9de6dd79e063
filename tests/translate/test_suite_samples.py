"""A sample of the suites that `make check-all` runs in full."""

import pytest

from tests.suites import csmith, torture
from tests.suites.__main__ import run_cases
from tests.suites.case import Settings


# The strides are odd, and not multiples of five, so that they meet every optimisation level.
@pytest.mark.parametrize(
    ("suite", "stride", "least"), [(torture, 171, 18), (csmith, 151, 5)], ids=["torture", "csmith"]
)
def test_sample(suite, stride, least):
    kinds = [result.kind for result in run_cases(suite.cases()[::stride], Settings(), jobs=1, verbose=True)]
    assert "failed" not in kinds
    assert kinds.count("passed") >= least
