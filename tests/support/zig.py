"""zig, for `ferry cc --toolchain zig`."""

import os
import shutil
from functools import cache

from tests.support.cache import CACHE
from tests.support.conda import conda_prefix
from tests.support.process import check


def zig_environment() -> dict[str, str]:
    """Puts zig on PATH. The libraries that it builds on first use stay in our cache."""
    path = os.environ["PATH"]
    if not shutil.which("zig"):
        path += os.pathsep + str(conda_prefix("zig", "zig=0.15", "no zig: put it on PATH") / "bin")
    return {"PATH": path, "ZIG_GLOBAL_CACHE_DIR": str(CACHE / "zig-built")}


@cache
def zig_version() -> str:
    return check(["zig", "version"], env=zig_environment())
