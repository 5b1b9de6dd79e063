"""Running a command to its end, under a time limit."""

import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# Many guests are meant to crash, and qemu would leave a core file for each.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@dataclass(frozen=True)
class Outcome:
    status: int | None  # as a shell gives it (128 + a fatal signal); None after a time-out
    stdout: bytes
    stderr: bytes

    def describe(self) -> str:
        ending = "timed out" if self.status is None else f"status {self.status}"
        text = self.stderr[:3000] or self.stdout[-500:]
        return f"{ending}\n{text.decode(errors='replace')}".strip()


class CommandError(Exception):
    """A step that had to succeed did not."""


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> Outcome:
    """Runs `command` with `env` added to our environment. A time-out ends its children too."""
    pipe = subprocess.PIPE
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(
        command, cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return Outcome(None, *process.communicate())
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return Outcome(process.returncode if process.returncode >= 0 else 128 - process.returncode, stdout, stderr)


def check(
    command: Command, *, cwd: Path | None = None, env: Mapping[str, str] | None = None, timeout: float = 3600
) -> str:
    """Runs a build step, which may be long, and returns its output."""
    outcome = run(command, cwd=cwd, env=env, timeout=timeout)
    if outcome.status != 0:
        raise CommandError(f"{shlex.join(map(str, command))}: {outcome.describe()}")
    return outcome.stdout.decode(errors="replace")
