"""Any Java file system can be mounted, and no name leads out of the mounts."""

import re
import zipfile
from pathlib import Path

import pytest

from tests.support.cache import ROOT
from tests.support.java import QUICK_START
from tests.support.process import check, run
from tests.support.toolchain import FERRY

LIBRARIES = [ROOT / "build" / "java-tools" / f"{name}.jar" for name in ("jimfs", "guava", "failureaccess")]

CONTAINED = """\
open("../secret", O_RDONLY) = -1 ENOENT
open("/work/../../../secret", O_RDONLY) = -1 ENOENT
open("/data/relative", O_RDONLY) = -1 ENOENT
open("/data/absolute", O_RDONLY) = -1 ENOENT
open("..\\\\secret", O_RDONLY) < 0 = 1
symlink("../../..", "up") | symlink("..", "parent") = 0
up has data dev proc program work
open("parent/secret", O_RDONLY) = -1 ENOENT
open("parent/made", O_WRONLY | O_CREAT, 0600) = -1 EROFS
rmdir("/work/swapped") | symlink("..", "/work/swapped") = 0
open("secret", O_RDONLY) = -1 ENOENT
openat(directory, "secret", O_RDONLY) = -1 ENOENT
getdents64(directory, entries, sizeof entries) = -1 ENOENT
fchmod(directory, 0777) = -1 ESTALE
/data/déjà holds 'vu'
open("/data/déjà", O_WRONLY) = -1 EROFS
open("/data/déjà", O_RDONLY | O_TRUNC) = -1 EROFS
unlink("/data/déjà") = -1 EROFS
chmod("/data/déjà", 0) = -1 EROFS
mkdir("/data/new", 0700) = -1 EROFS
link("/data/déjà", "hard") = -1 EXDEV
rename("inner/日本", "out") = -1 EXDEV
rmdir("inner") = -1 EBUSY
open("inner/\\xff", O_WRONLY | O_CREAT, 0600) = -1 EILSEQ
inner/日本 holds 'written'
inner has 日本
/ has data dev proc program work
"""


@pytest.fixture(scope="module")
def mounted(guest, tmp_path_factory):
    classes = tmp_path_factory.mktemp("mounted")
    class_path = ":".join(map(str, [classes, Path(FERRY).parents[1] / "lib/ferry/ferry-runtime.jar", *LIBRARIES]))
    check(["javac", "-cp", class_path, "-d", classes, Path(__file__).with_name("Mounted.java")])

    def play(name, *mounts):
        outcome = run(
            ["java", *QUICK_START, "-cp", f"{class_path}:{guest(name).path}", "ferry.runtime.Mounted", *mounts]
        )
        assert outcome.status == 0, outcome.describe()
        return outcome.stdout.decode()

    return play


def without_unix_attributes(text):
    """Modes, owners and link counts, the execute bit, and what a link's own size is."""
    text = re.sub(r"(mode 12\d+ links \d+) size \d+", r"\1", text)
    return re.sub(r"(mode \d+)\d{4}( links \d+)?| owner \d+:\d+|X_OK, 0\) = .*", r"\1", text)


@pytest.mark.parametrize("system", ["windows", "macos", "host"])
@pytest.mark.parametrize("name", ["files", "names"])
def test_files_work_as_under_qemu(guest, mounted, tmp_path, name, system):
    for folder in ("qemu", "host", "tmp"):
        (tmp_path / folder).mkdir()
    expected = run([*guest(name).qemu, "portable"], cwd=tmp_path / "qemu").stdout.decode()
    work, temporary = (tmp_path / "host", tmp_path / "tmp") if system == "host" else (system, system)
    actual = mounted(name, f"/work={work}", f"/tmp={temporary}")
    assert without_unix_attributes(actual).splitlines() == without_unix_attributes(expected).splitlines()


@pytest.mark.parametrize("work", ["host", "windows", "macos"])
@pytest.mark.parametrize("data", ["folder", "zip"])
def test_nothing_leads_out_of_the_mounts(mounted, tmp_path, work, data):
    (tmp_path / "secret").write_text("secret")
    for folder in ("host", "folder"):
        (tmp_path / folder).mkdir()
    (tmp_path / "folder" / "déjà").write_text("vu")
    (tmp_path / "folder" / "relative").symlink_to("../secret")
    (tmp_path / "folder" / "absolute").symlink_to(tmp_path / "secret")
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("déjà", "vu")
    output = mounted(
        "mounts",
        f"/work={tmp_path / 'host' if work == 'host' else work}",
        f"/data:ro={tmp_path / ('folder' if data == 'folder' else 'data.zip')}",
        f"/work/inner={tmp_path / 'inner.zip'}",
    )
    assert [line.rstrip() for line in output.splitlines()] == CONTAINED.splitlines()
    assert zipfile.ZipFile(tmp_path / "inner.zip", metadata_encoding="utf-8").read("日本") == b"written"
