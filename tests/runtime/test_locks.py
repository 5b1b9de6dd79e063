"""Record locks, as another process sees them."""

import fcntl
import random
import subprocess
from contextlib import contextmanager

import pytest

SIZE = 12


@contextmanager
def locker(command, folder):
    """Starts guests/locks.c, and gives a function that sends it a request and returns the answer."""
    folder.mkdir(exist_ok=True)
    (folder / "file").touch()
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(request, meanwhile=lambda: None):
            print(request, file=process.stdin, flush=True)
            meanwhile()
            return process.stdout.readline().strip()

        yield ask


def can_lock(file, mode, start, length=1):
    try:
        fcntl.lockf(file, mode | fcntl.LOCK_NB, length, start)
    except BlockingIOError:
        return False
    return True


def seen_by(file):
    """Which bytes we could share and which we could own. It leaves us with no locks."""
    seen = [can_lock(file, mode, byte) for byte in range(SIZE + 2) for mode in (fcntl.LOCK_SH, fcntl.LOCK_EX)]
    fcntl.lockf(file, fcntl.LOCK_UN)
    return seen


def random_history(command, folder, seed):
    rng = random.Random(seed)
    history = []
    with locker(command, folder) as ask, (folder / "file").open("r+b") as file:
        for _ in range(300):
            if rng.random() < 0.5:
                can_lock(file, rng.choice([fcntl.LOCK_SH, fcntl.LOCK_EX]), rng.randrange(SIZE), rng.randrange(3))
            verb = rng.choice(["set r", "set w", "set u", "set r", "set w", "get r", "get w"])
            request = "reopen" if rng.random() < 0.03 else f"{verb} {rng.randrange(SIZE)} {rng.randrange(7)}"
            history.append((request, ask(request), seen_by(file)))
    return history


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_random_requests_act_as_on_linux(guest, tmp_path, seed):
    expected = random_history(guest("locks").qemu, tmp_path / "qemu", seed)
    assert {answer for _, answer, _ in expected} == {"ok", "held", "EAGAIN"}
    assert random_history(guest("locks").jar, tmp_path / "jar", seed) == expected


def test_waits_for_a_lock(guest, tmp_path):
    with locker(guest("locks").jar, tmp_path) as ask, (tmp_path / "file").open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        assert ask("set w 0 0") == "EAGAIN"
        assert ask("wait w 0 0", meanwhile=lambda: fcntl.lockf(file, fcntl.LOCK_UN)) == "ok"
        assert not can_lock(file, fcntl.LOCK_SH, 5)


def test_no_writer_gets_in_while_a_lock_changes_its_kind(guest, tmp_path):
    with locker(guest("locks").jar, tmp_path) as ask, (tmp_path / "file").open("r+b") as file:

        def intrude():
            assert not any(can_lock(file, fcntl.LOCK_EX, 0, 0) for _ in range(300))

        assert ask("set r 0 0") == "ok"
        for kind in "wr" * 200:
            assert ask(f"set {kind} 0 0", meanwhile=intrude) == "ok"
