"""The class reader, verifier and printer agree with HotSpot and javap."""

import os
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from tests.support.cache import cached, digest
from tests.support.java import QUICK_START, java
from tests.support.process import check, run
from tests.support.toolchain import FERRY

HERE = Path(__file__).parent
TOOL = Path(FERRY).parents[1] / "sanitize" / "tests" / "classfile" / "verify_tool"
MUTANTS = int(os.environ.get("FERRY_MUTANTS", 15000))


def write_jar(path, classes):
    with zipfile.ZipFile(path, "w") as jar:
        for name, content in classes.items():
            jar.writestr(name, content)
    return path


def read_jar(path, prefix=""):
    with zipfile.ZipFile(path) as jar:
        return {name.removeprefix(prefix): jar.read(name) for name in jar.namelist() if name.endswith(".class")}


@pytest.fixture(scope="module")
def jars():
    """A folder with the compiled oracle, specimens.jar, and library.jar, which also holds all of java.base."""
    sources = [HERE / "Oracle.java", HERE / "Specimens.java"]
    home = java(17).parents[1]

    def build(folder):
        check([home / "bin/javac", "-g", "-parameters", "-encoding", "UTF-8", "-d", folder, *sources])
        specimens = {path.name: path.read_bytes() for path in sorted(folder.glob("Specimens*.class"))}
        write_jar(folder / "specimens.jar", specimens)
        write_jar(folder / "library.jar", read_jar(home / "jmods/java.base.jmod", "classes/") | specimens)

    return cached(f"specimens/{digest(*sources, home / 'release')}", build)


def verdicts(output):
    """From each class to its verdict and the cause."""
    return {name: (verdict, cause) for name, verdict, cause in (line.split(" ", 2) for line in output.split("\n")[:-1])}


def hotspot_verdicts(jars, jar):
    return verdicts(check([java(17), *QUICK_START, "-cp", jars, "Oracle", jars / "specimens.jar", jar], cwd=jar.parent))


def test_all_of_java_base_verifies(jars):
    ours = verdicts(check([TOOL, jars / "library.jar", jars / "library.jar"]))
    assert len(ours) > 6000
    assert {name: cause for name, (verdict, cause) in ours.items() if verdict != "ok"} == {}


@pytest.mark.parametrize("seed", [1, 2])
def test_damaged_classes_get_hotspots_verdict(jars, tmp_path, seed):
    mutants = tmp_path / "mutants.jar"
    ours = verdicts(check([TOOL, jars / "library.jar", jars / "specimens.jar", str(seed), str(MUTANTS), mutants]))
    theirs = hotspot_verdicts(jars, mutants)
    assert len(ours) == len(theirs) == MUTANTS
    counts = Counter(verdict for verdict, _ in theirs.values())
    assert counts["other"] < MUTANTS / 20 < min(counts["ok"], counts["format"], counts["verify"])
    # HotSpot calls some faults in a stack map or a local variable table format errors, though its verifier finds them.
    differences = [
        f"{name}: {ours[name]}, but HotSpot: {verdict} {cause[:300]}"
        for name, (verdict, cause) in theirs.items()
        if verdict != "other" and ours[name][0] not in ({"format", "verify"} if verdict == "format" else {verdict})
    ]
    assert not differences, f"{len(differences)} differ:\n" + "\n".join(differences[:30])


def test_each_version_allows_what_hotspot_allows(jars, tmp_path):
    classes = {
        f"{major}.{minor}/{name}": content[:4] + bytes([0, minor, 0, major]) + content[8:]
        for name, content in read_jar(jars / "specimens.jar").items()
        for major in range(44, 63)
        for minor in (0, 3)
    }
    jar = write_jar(tmp_path / "versions.jar", classes)
    ours = verdicts(check([TOOL, jars / "library.jar", jar]))
    theirs = {name: verdict for name, (verdict, _) in hotspot_verdicts(jars, jar).items() if verdict != "other"}
    assert len(theirs) > 300
    assert {name for name in theirs if ours[name][0] == "format"} == {
        name for name in theirs if theirs[name] == "format"
    }


def instructions(listing):
    """The offset, the name and any number that follows, for each instruction."""
    found = re.findall(r"^ +(\d+): (?!default)([a-z]\w*) *(-?\d+(?:, -?\d+)?)?", listing, re.MULTILINE)
    return [
        (offset, re.sub(r"(load|store|iinc)_w", r"\1", name), "" if "ldc" in name else number)
        for offset, name, number in found
    ]


def test_disassembly_matches_javap(jars):
    names = [
        name
        for name in read_jar(jars / "library.jar")
        if re.match(r"Specimens|java/(math/|util/DualPivot|lang/(Math|FdLibm))", name)
    ]
    ours = instructions(check([FERRY, "inspect", jars / "library.jar", *names]))
    urls = [f"jar:{(jars / 'library.jar').as_uri()}!/{name}" for name in names]
    assert ours == instructions(check([java(17).with_name("javap"), "-c", "-p", *urls]))
    assert len({name for _, name, _ in ours}) > 170


def test_inspect_shows_constants_members_and_handlers(jars):
    listing = check([FERRY, "inspect", jars / "specimens.jar"])
    for expected in [
        "class Specimens$Sequence extends java/util/AbstractList implements Specimens$Shape, java/lang/Cloneable\n",
        "  static final BIG:J = 1099511627776L\n",
        '  static final TEXT:Ljava/lang/String; = "\\u00e9\\u20ac\\u0000"\n',
        "  static final HALF:F = 0.5F\n",
        "attribute SourceFile Specimens.java\n",
        ": invokespecial java/io/FilterInputStream.read:()I\n",
        "    catch java/io/IOException in ",
        " case -100 -> ",
    ]:
        assert expected in listing


def test_inspect_names_a_truncated_class(jars, tmp_path):
    path = tmp_path / "Cut.class"
    path.write_bytes((jars / "Oracle.class").read_bytes()[:-9])
    outcome = run([FERRY, "inspect", path])
    assert (outcome.status, outcome.stderr.decode()) == (1, f"{path}: error: the class file is truncated\n")
    assert "class Oracle extends" in check([FERRY, "inspect", jars / "Oracle.class"])
