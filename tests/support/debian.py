"""Debian source packages and MIPS programs, fetched from the machine's own mirrors without changing its apt set-up."""

import shutil
import sys
from pathlib import Path

from tests.support.cache import cached, digest
from tests.support.process import CommandError, check


def _apt_get(state: Path) -> list[str]:
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
    }
    return ["apt-get", "-q", *(f"-o{name}={path}" for name, path in settings.items())]


def _debian_mirrors() -> list[str]:
    targets = check(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Origin: Debian"])
    if not targets:
        raise CommandError("apt knows no Debian mirror; run `apt-get update` on a Debian system")
    return sorted(set(targets.splitlines()))


def _fetch_index(state: Path, kind: str = "deb-src", *options: str) -> None:
    for folder in ("parts", "lists/partial", "cache/archives/partial"):
        (state / folder).mkdir(parents=True)
    keyring = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
    (state / "sources.list").write_text("".join(f"{kind} {keyring} {mirror} main\n" for mirror in _debian_mirrors()))
    check([*_apt_get(state), *options, "update", "--error-on=any"])


def source_package(name: str) -> Path:
    """The package's source tree with Debian's patches applied. Treat it as read-only."""

    def fetch(folder: Path) -> None:
        check([*_apt_get(cached("apt", _fetch_index)), "source", "--download-only", "--only-source", name], cwd=folder)
        downloads = list(folder.iterdir())
        check(["dpkg-source", "--no-copy", "--extract", *folder.glob("*.dsc"), "tree"], cwd=folder)
        for download in downloads:
            download.unlink()

    return cached(f"sources/{name}", fetch) / "tree"


def mipsel_package(name: str) -> Path:
    """The files of Debian's own build of a package for little-endian MIPS."""
    options = ("-oAPT::Architecture=mipsel", "-oAPT::Architectures=mipsel")

    def fetch(folder: Path) -> None:
        state = cached("apt-mipsel", lambda state: _fetch_index(state, "deb", *options))
        check([*_apt_get(state), *options, "download", name], cwd=folder)
        check(["dpkg-deb", "--extract", *folder.glob("*.deb"), "tree"], cwd=folder)

    return cached(f"mipsel/{name}", fetch) / "tree"


def busybox() -> Path:
    """Debian's static, stripped BusyBox for little-endian MIPS. Its first argument names the applet."""
    return mipsel_package("busybox-static") / "bin" / "busybox"


def native_busybox() -> Path:
    """The same for this machine."""
    return unpacked("busybox-static") / "bin" / "busybox"


def unpacked(*names: str) -> Path:
    """The files of packages for this machine, in one tree, without installing them."""

    def fetch(folder: Path) -> None:
        check(["apt-get", "download", *names], cwd=folder)
        for package in folder.glob("*.deb"):
            check(["dpkg-deb", "--extract", package, "tree"], cwd=folder)
            package.unlink()

    return cached(f"native/{names[0]}-{digest(*names)}", fetch) / "tree"


def gcc_testsuite(*folders: str) -> Path:
    """The root of GCC's test suite. It is large, so only the named folders are unpacked."""

    def fetch(folder: Path) -> None:
        check(["apt-get", "download", "gcc-12-source"], cwd=folder)
        [package] = folder.glob("*.deb")
        check(["dpkg-deb", "--extract", package, "package"], cwd=folder)
        [archive] = folder.glob("package/usr/src/gcc-12/gcc-12*.tar.xz")
        members = [f"*/gcc/testsuite/{name}/*" for name in folders]
        check(["tar", "--extract", "--file", archive, "--strip-components=3", "--wildcards", *members], cwd=folder)
        shutil.rmtree(folder / "package")
        package.unlink()

    return cached(f"sources/gcc-testsuite-{digest(*folders)}", fetch)


if __name__ == "__main__":
    print({"source": source_package, "mipsel": mipsel_package}[sys.argv[1]](sys.argv[2]))
