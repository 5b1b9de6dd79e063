"""A folder of downloads and build products, named by what went into them."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("FERRY_CACHE", ROOT / "build" / "cache")).resolve()


def digest(*parts: str | bytes | Path) -> str:
    """A short hash of strings, bytes and the contents of files."""
    total = hashlib.sha256()
    for part in parts:
        data = part.read_bytes() if isinstance(part, Path) else part.encode() if isinstance(part, str) else part
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()[:16]


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder `name`, which `fill` fills unless an earlier call finished doing so."""
    folder = CACHE / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{folder.name}.state").open("a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        state.seek(0)
        if state.read() != "complete" or not folder.is_dir():
            state.truncate(0)
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            fill(folder)
            state.write("complete")
    return folder
