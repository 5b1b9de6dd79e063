"""Styx against an independent 9P2000 implementation, the Go module 9fans.net/go, as its server and as its client."""

import random
import shutil
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import cached, digest
from tests.support.conda import conda_prefix
from tests.support.limbo import sh
from tests.support.process import check
from tests.support.styx import exporting, serving

SOURCE = Path(__file__).parents[1] / "styx" / "ninefans"
DATA = random.Random(1).randbytes(300_000)


def peer() -> Path:
    def build(folder: Path) -> None:
        go = shutil.which("go") or conda_prefix("go", "go-nocgo", "install Go 1.23 or later") / "bin" / "go"
        check([go, "build", "-o", folder / "peer", "."], cwd=SOURCE, env={"CGO_ENABLED": "0"})

    return cached(f"ninefans/{digest(*sorted(SOURCE.iterdir()))}", build) / "peer"


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise MismatchError(f"found {found!r:.300}, and wanted {wanted!r:.300}")


def as_client(_settings: Settings, folder: Path) -> None:
    (folder / "given").write_bytes(DATA)
    with exporting(folder, "-w") as (address, _):
        seen = check([peer(), "use", address.removeprefix("tcp!").replace("!", ":")], timeout=60)
    expect(seen, "199 é 299999 --rw------- file does not exist\n")
    wanted = {"é" if number == 1 else str(number): DATA[number:] for number in range(200) if number != 2}
    expect({path.name: path.read_bytes() for path in (folder / "folder").iterdir()}, wanted)


def as_server(_settings: Settings, folder: Path) -> None:
    (folder / "tree/deep").mkdir(parents=True)
    wanted = {f"é {number}": DATA[: number * 1500] for number in range(200)}
    for name, data in wanted.items():
        (folder / "tree/deep" / name).write_bytes(data)
    with serving([peer(), "serve"], folder) as (address, _):
        mount = f"mount -c {address} /n/remote; cd /n/remote;"
        there = sh(folder, mount + "cp -r /tree .; echo a > a & echo b > b & wait; ls; cat a b; rm a")
        expect((there.stdout, there.stderr), (b"a\nb\ntree\na\nb\n", b""))
        back = sh(folder, mount + "cp -r tree /back; ls")
        expect((back.stdout, back.stderr), (b"b\ntree\n", b""))
        expect(sh(folder, mount + "cat a").status, 1)
    expect({path.name: path.read_bytes() for path in (folder / "back/deep").iterdir()}, wanted)


def cases() -> list[Case]:
    return [Case("ninefans/client", peer, as_client), Case("ninefans/server", peer, as_server)]
