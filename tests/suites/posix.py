"""The Open POSIX Test Suite's tests of threads, semaphores, signals and fork. Each passes by its status."""

import shutil
import tempfile
from pathlib import Path
from threading import Lock

from tests.suites.case import Case, MismatchError, Settings, SkipError
from tests.support.cache import cached, digest
from tests.support.debian import source_package
from tests.support.guest import jar_command, qemu_command, translate
from tests.support.java import java
from tests.support.process import run
from tests.support.toolchain import MIPS_GCC, fingerprint
from tests.support.user import as_ordinary_user

_FOLDERS = ("pthread_*", "sem_*", "sig*", "kill*", "raise", "fork")
# As in its own Makefile, but for the warnings.
_FLAGS = ("-O2", "-w", "-std=gnu99", "-D_POSIX_C_SOURCE=200112L", "-D_GNU_SOURCE")
_SECONDS = 240


def _case(root: Path, source: Path, turn: Lock) -> Case:
    name = f"posix/{source.parent.name}/{source.stem}"

    def fill(folder: Path) -> None:
        if run([*MIPS_GCC.cc, *_FLAGS, f"-I{root / 'include'}", source, "-o", folder / "guest"]).status != 0:
            (folder / "skipped").write_text("Debian's compiler can't build it")
            return
        with tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
            command = qemu_command(Path(shutil.copy(folder / "guest", scratch)))
            status = run(as_ordinary_user(command, Path(scratch)), cwd=Path(scratch), timeout=_SECONDS).status
        if status != 0:
            (folder / "skipped").write_text("it doesn't pass under qemu, as an ordinary user")

    def prepare() -> Path:
        folder = cached(f"verdicts/{name}-{digest(fingerprint(MIPS_GCC), source, *_FLAGS)}", fill)
        if (folder / "skipped").exists():
            raise SkipError((folder / "skipped").read_text())
        return folder / "guest"

    def play(settings: Settings, scratch: Path) -> None:
        jar = translate(prepare(), scratch / "guest.jar", *settings.translate_options)
        for jdk in settings.jdks:
            outcome = run(as_ordinary_user(jar_command(jar, java(jdk)), scratch), cwd=scratch, timeout=_SECONDS)
            if outcome.status != 0:
                raise MismatchError(f"on JDK {jdk}: {outcome.describe()}")

    def play_in_turn(settings: Settings, scratch: Path) -> None:
        with turn:
            play(settings, scratch)

    return Case(name, prepare, play_in_turn if source.parent.name.startswith("sem_") else play)


def cases() -> list[Case]:
    root = source_package("posixtestsuite")
    folders = sorted(folder for pattern in _FOLDERS for folder in (root / "conformance/interfaces").glob(pattern))
    turn = Lock()  # The tests of semaphores share names in /dev/shm.
    return [_case(root, source, turn) for folder in folders for source in sorted(folder.glob("[0-9]*-[0-9]*.c"))]
