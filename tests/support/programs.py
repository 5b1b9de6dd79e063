"""Real programs, built unmodified from Debian's sources, by their own build systems where those can cross."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.cache import cached, digest
from tests.support.debian import source_package
from tests.support.process import check
from tests.support.toolchain import Toolchain, fingerprint

FONTS = Path("/usr/share/fonts/truetype/dejavu")


@dataclass(frozen=True)
class Build:
    """A package's source, and the folder where one toolchain builds it."""

    toolchain: Toolchain
    source: Path
    folder: Path
    flags: tuple[str, ...]

    def run(self, *command: str | Path) -> None:
        environment = self.toolchain.environment()
        check(command, cwd=self.folder, env={**environment, "CFLAGS": " ".join([environment["CFLAGS"], *self.flags])})

    def cc(self, *arguments: str | Path) -> None:
        self.run(*self.toolchain.cc, "-O2", *self.flags, *arguments)

    def archive(self, name: str, sources: Sequence[Path], *flags: str) -> None:
        self.cc(*flags, "-c", *sources)
        self.run(self.toolchain.ar, "rcs", name, *(f"{source.stem}.o" for source in sources))

    def cmake(self, target: str, *options: str) -> None:
        self.run("cmake", "-GNinja", "-DCMAKE_BUILD_TYPE=None", *self.toolchain.cmake_system, *options, self.source)
        self.run("ninja", "-j1", target)


@dataclass(frozen=True)
class Package:
    source: Callable[[], Path]
    build_library: Callable[[Build], None]
    archive: str
    includes: tuple[str, ...]  # folders of the source
    commands: dict[str, tuple[str, ...]]  # each command's own files in the source, and flags
    flags: tuple[str, ...] = ()  # for the library


def _zlib(build: Build) -> None:
    build.run(build.source / "configure", "--static")
    build.run("make", "libz.a")


def _bzip2(build: Build) -> None:
    tools = [f"{name}={value}" for name, value in build.toolchain.environment().items() if name != "CFLAGS"]
    flags = " ".join(["CFLAGS=-O2", *build.flags])
    build.run("make", "-f", build.source / "Makefile", f"VPATH={build.source}", *tools, flags, "libbz2.a")


def _jpeg(build: Build) -> None:
    # No SIMD, so that every build runs the same C.
    build.cmake("jpeg-static", "-DWITH_SIMD=OFF", "-DENABLE_SHARED=OFF", "-DWITH_TURBOJPEG=OFF", "-DBUILD=debian")


def _freetype(build: Build) -> None:
    build.cmake("freetype", *(f"-DFT_DISABLE_{name}=ON" for name in ("ZLIB", "BZIP2", "PNG", "HARFBUZZ", "BROTLI")))


def _lua(build: Build) -> None:
    # Debian's build generates this header, which only adds to the search path for modules.
    (build.folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "any"\n')
    sources = sorted(path for path in (build.source / "src").glob("*.c") if path.stem not in ("lua", "luac"))
    build.archive("liblua.a", sources, "-I.")


def _sqlite_amalgamation() -> Path:
    def generate(folder: Path) -> None:
        check([source_package("sqlite3") / "configure", "--disable-tcl", "--disable-readline"], cwd=folder)
        check(["make", "sqlite3.c", "shell.c"], cwd=folder)

    return cached("sources/sqlite3-amalgamation", generate)


def _sqlite(build: Build) -> None:
    build.archive("libsqlite3.a", [build.source / "sqlite3.c"])


def _xz(build: Build) -> None:
    build.cmake("xz", "-DCREATE_XZ_SYMLINKS=OFF", "-DCREATE_LZMA_SYMLINKS=OFF")
    build.run(build.toolchain.ar, "qcs", "libxz.a", *sorted(build.folder.glob("CMakeFiles/*.dir/src/**/*.o")))


def _zstd(build: Build) -> None:
    folders = ("lib/common", "lib/compress", "lib/decompress", "programs")
    sources = [path for folder in folders for path in sorted((build.source / folder).glob("*.c"))]
    parts = ("-DZSTD_MULTITHREAD", "-DZSTD_NOBENCH", "-DZSTD_NODICT", "-DZSTD_NOTRACE", "-DZSTD_DISABLE_ASM")
    build.archive("libzstd.a", sources, *parts)


_JPEG_FORMATS = ("-DBMP_SUPPORTED", "-DGIF_SUPPORTED", "-DPPM_SUPPORTED", "-DTARGA_SUPPORTED", "cdjpeg.c", "rdswitch.c")
_FREETYPE_COMMON = ("ft2demos/src/common.c", "ft2demos/src/mlgetopt.c")

PACKAGES = {
    "zlib": Package(
        lambda: source_package("zlib"),
        _zlib,
        "libz.a",
        (".",),
        {"minigzip": ("test/minigzip.c",)},
    ),
    "bzip2": Package(
        lambda: source_package("bzip2"), _bzip2, "libbz2.a", (".",), {"bzip2": ("-D_FILE_OFFSET_BITS=64", "bzip2.c")}
    ),
    "jpeg": Package(
        lambda: source_package("libjpeg-turbo"),
        _jpeg,
        "libjpeg.a",
        (".",),
        {
            "cjpeg": (*_JPEG_FORMATS, "cjpeg.c", "rdbmp.c", "rdgif.c", "rdppm.c", "rdtarga.c"),
            "djpeg": (*_JPEG_FORMATS, "djpeg.c", "rdcolmap.c", "wrbmp.c", "wrgif.c", "wrppm.c", "wrtarga.c"),
        },
    ),
    "freetype": Package(
        lambda: source_package("freetype"),
        _freetype,
        "libfreetype.a",
        ("include",),
        {
            "ftlint": (*_FREETYPE_COMMON, "ft2demos/src/ftlint.c", "ft2demos/src/md5.c"),
            "ftdump": (*_FREETYPE_COMMON, "ft2demos/src/ftdump.c", "ft2demos/src/output.c"),
        },
        # Curves are flattened one way on x86-64 and ARM64, and another way elsewhere. This macro only picks the first.
        flags=("-D_M_ARM64",),
    ),
    "lua": Package(
        lambda: source_package("lua5.4"),
        _lua,
        "liblua.a",
        ("src",),
        {"lua": ("-DLUA_USE_POSIX", "src/lua.c")},
        flags=("-DLUA_USE_POSIX",),
    ),
    "sqlite": Package(
        _sqlite_amalgamation,
        _sqlite,
        "libsqlite3.a",
        (".",),
        {"sqlite3": ("shell.c",)},
        # long double has a different width on each target.
        flags=("-DLONGDOUBLE_TYPE=double",),
    ),
    # These two archives hold their commands' own code too.
    "xz": Package(lambda: source_package("xz-utils"), _xz, "libxz.a", (), {"xz": ()}),
    "zstd": Package(lambda: source_package("libzstd"), _zstd, "libzstd.a", (), {"zstd": ()}),
}


def library(name: str, toolchain: Toolchain, flags: tuple[str, ...] = ()) -> list[str]:
    """Builds the package's library, and returns the compiler arguments that use it."""
    package = PACKAGES[name]
    source = package.source()
    flags = (*package.flags, *flags)
    key = digest(fingerprint(toolchain), *flags)
    folder = cached(
        f"libraries/{name}-{toolchain.name}-{key}",
        lambda folder: package.build_library(Build(toolchain, source, folder, flags)),
    )
    includes = [f"-I{path}" for path in (folder, *(source / include for include in package.includes))]
    return [*includes, str(folder / package.archive), "-lm"]


def command(name: str, toolchain: Toolchain) -> Path:
    """Builds one of the packages' commands, and returns the executable."""
    package_name, package = next(item for item in PACKAGES.items() if name in item[1].commands)

    def link(folder: Path) -> None:
        arguments = [*package.commands[name], *library(package_name, toolchain)]
        check([*toolchain.cc, "-O2", *arguments, "-o", folder / name], cwd=package.source())

    key = digest(fingerprint(toolchain), *package.flags, *package.commands[name])
    return cached(f"commands/{name}-{toolchain.name}-{key}", link) / name
