"""Six real programs: a JAR must print and write the same bytes as the native build, on each JDK."""

import shlex
import shutil
from collections.abc import Callable
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.guest import difference, jar_command, translate
from tests.support.java import java
from tests.support.process import Command, Outcome, run
from tests.support.programs import FONTS, PACKAGES, command
from tests.support.toolchain import FERRY_CC, NATIVE

INPUTS = Path(__file__).with_name("inputs")

# Each case is a few command lines that run in one folder; `< FILE` at the end gives standard input.
SCRIPTS = {
    "zlib": [
        "minigzip -1 < text",
        "minigzip -h < sample1.ref",
        "minigzip -r < testorig.ppm",
        "minigzip -9 text",
        "minigzip -d -c text.gz",
    ],
    "bzip2": [
        "bzip2 -1 < sample1.ref",
        "bzip2 -3 < sample3.ref",
        "bzip2 -9 text",
        "bzip2 -d -k text.bz2",
        "bzip2 -d -s < sample2.bz2",
    ],
    "jpeg": [
        "cjpeg -outfile plain.jpg testorig.ppm",
        "cjpeg -progressive -optimize -quality 95 -sample 1x1 -outfile progressive.jpg testorig.ppm",
        "cjpeg -arithmetic -dct fast -smooth 20 -outfile arithmetic.jpg testorig.ppm",
        "cjpeg -dct float -grayscale < testorig.ppm",
        "djpeg plain.jpg",
        "djpeg -dct float -bmp progressive.jpg",
        "djpeg -scale 5/8 -nosmooth -targa arithmetic.jpg",
        "djpeg -colors 64 -gif < testorig.jpg",
    ],
    "freetype": [
        "ftdump -n -p DejaVuSerif.ttf",
        "ftlint 14 DejaVuSans.ttf",
        "ftlint -f 20 -r 3 23 DejaVuSansMono.ttf",
        "ftlint -r 2 11 DejaVuSerif.ttf",
        "ftlint -i 0-300 700 DejaVuSerif.ttf",
    ],
    "lua": ["lua language.lua one 'two words'", "lua - < language.lua"],
    "sqlite": [
        "sqlite3 shop.db < shop.sql",
        "sqlite3 -json shop.db 'select * from revenue order by total desc, name limit 20'",
        "sqlite3 shop.db 'delete from sale where id % 3 = 0' vacuum .sha3sum",
        "sqlite3 shop.db .dump",
    ],
}

Launcher = Callable[[str], Command]


def _inputs(package: str) -> dict[str, Path]:
    samples = PACKAGES["bzip2"].source().glob("sample*")
    images = PACKAGES["jpeg"].source().glob("testimages/testorig.*")
    fonts = [FONTS / f"DejaVu{name}.ttf" for name in ("Sans", "SansMono", "Serif")] if package == "freetype" else []
    files = {path.name: path for path in (*samples, *images, *fonts, *INPUTS.iterdir())}
    return {**files, "text": PACKAGES["sqlite"].source() / "shell.c"}


def _play(package: str, folder: Path, launch: Launcher) -> list[Outcome]:
    folder.mkdir()
    for name, path in _inputs(package).items():
        shutil.copyfile(path, folder / name)
    outcomes = []
    for line in SCRIPTS[package]:
        words, _, source = line.partition(" < ")
        name, *arguments = shlex.split(words)
        stdin = (folder / source).read_bytes() if source else b""
        outcomes.append(run([*launch(name), *arguments], cwd=folder, stdin=stdin, timeout=600))
    return outcomes


def _compare_folders(expected: Path, actual: Path) -> None:
    wanted, found = ({path.name: path.read_bytes() for path in folder.iterdir()} for folder in (expected, actual))
    if names := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
        raise MismatchError(f"{actual.name}: these files differ from the native build's: {', '.join(names)}")


def _check_databases(folder: Path) -> None:
    for database in folder.glob("*.db"):
        outcome = run([command("sqlite3", NATIVE), "-readonly", database, "pragma integrity_check"])
        if outcome.stdout != b"ok\n":
            raise MismatchError(
                f"{folder.name}: {database.name} fails the native integrity check: {outcome.describe()}"
            )


def compare(package: str, scratch: Path, launchers: dict[str, Launcher]) -> None:
    """Plays the package's script natively, and then through each launcher."""
    expected = _play(package, scratch / "native", lambda name: [command(name, NATIVE)])
    for label, launch in launchers.items():
        actual = _play(package, scratch / label, launch)
        for line, wanted, found in zip(SCRIPTS[package], expected, actual, strict=True):
            if wanted.status != 0:
                raise MismatchError(f"the native `{line}` failed: {wanted.describe()}")
            if problem := difference(wanted, found):
                raise MismatchError(f"{label}: `{line}`: {problem}")
        _check_databases(scratch / label)
        _compare_folders(scratch / "native", scratch / label)


def _case(package: str) -> Case:
    names = PACKAGES[package].commands

    def prepare() -> list[Path]:
        return [command(name, toolchain) for name in names for toolchain in (NATIVE, FERRY_CC)]

    def play(settings: Settings, scratch: Path) -> None:
        for name in names:
            translate(command(name, FERRY_CC), scratch / f"{name}.jar", *settings.translate_options)

        def launcher(version: int) -> Launcher:
            return lambda name: jar_command(scratch / f"{name}.jar", java(version), flags=())

        compare(package, scratch, {f"jdk{version}": launcher(version) for version in settings.jdks})

    return Case(f"programs/{package}", prepare, play)


def cases() -> list[Case]:
    return [_case(package) for package in SCRIPTS]
