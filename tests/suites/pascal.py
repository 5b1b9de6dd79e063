"""Free Pascal's compiler, built for MIPS and translated, must write the same assembly as its native build."""

from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import ROOT, cached, digest
from tests.support.debian import source_package
from tests.support.guest import jar_command, translate
from tests.support.java import java
from tests.support.process import Command, check
from tests.support.toolchain import FERRY, FERRY_CC

INSTALLED = Path(FERRY).parents[1] / "lib/ferry/pascal"


def _source() -> Path:
    return source_package("fpc") / "fpcsrc/compiler"


def _folders() -> list[Path]:
    return [_source(), _source() / "mips", _source() / "systems"]


def _compiler() -> Path:
    """Beside it are the files that its build generates."""

    def build(folder: Path) -> None:
        check(["fpc", "-FE.", _source() / "utils/msg2inc.pp"], cwd=folder)
        check(["./msg2inc", _source() / "msg/errore.msg", "msg", "msg"], cwd=folder)
        (folder / "version.inc").write_text(f"'{check(['fpc', '-iV']).strip()}'\n")
        includes = [f"-I{path}" for path in (folder, *_folders())]
        check([*FERRY_CC.cc, "-O2", "-w", "-Dmipsel", *includes, _source() / "pp.pas", "-o", "pp"], cwd=folder)

    return cached(f"commands/fpc-mips-{digest(INSTALLED / 'ppcmipsel')}", build) / "pp"


def _assembly(compiler: Command, program: Path, folder: Path) -> dict[str, bytes]:
    folder.mkdir()
    paths = [f"-F{kind}{path}" for kind in "iu" for path in (INSTALLED / "units", _compiler().parent, *_folders())]
    check([*compiler, "-n", "-Tlinux", "-O2", "-Sg", "-dmipsel", "-a", "-s", "-FE.", *paths, program], cwd=folder)
    return {path.name: path.read_bytes() for path in folder.glob("*.s")}


def _compare(program: Path, settings: Settings, scratch: Path) -> None:
    jar = translate(_compiler(), scratch / "pp.jar", *settings.translate_options)
    expected = _assembly([INSTALLED / "ppcmipsel"], program, scratch / "native")
    actual = _assembly(jar_command(jar, java(settings.jdks[0]), flags=()), program, scratch / "translated")
    different = sorted(name for name in expected | actual if expected.get(name) != actual.get(name))
    if different or not expected:
        raise MismatchError(f"of {len(expected)} assembly files, these differ: {', '.join(different)}")


def cases() -> list[Case]:
    features = ROOT / "tests/languages/guests/features.pas"
    return [
        Case("pascal/features", _compiler, lambda settings, scratch: _compare(features, settings, scratch)),
        Case("pascal/itself", _compiler, lambda settings, scratch: _compare(_source() / "pp.pas", settings, scratch)),
    ]
