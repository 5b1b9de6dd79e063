"""Running outside tests as an ordinary user: given root, some would set the clock or mount file systems."""

import os
from pathlib import Path

from tests.support.process import Command, check

_NOBODY = "65534"


def as_ordinary_user(command: Command, folder: Path) -> Command:
    """Gives that user the folder, which must hold all that the command needs beyond the system's own files."""
    if os.geteuid() != 0:
        return command
    check(["chown", "-R", "--no-dereference", f"{_NOBODY}:{_NOBODY}", folder])
    return ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", *command]
