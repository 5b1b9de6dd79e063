"""Times calls of a library with JMH, beside JNI, JNA and the peer."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

from bench.engines import HERE, WASI, Peer, build_driver
from tests.support.library import class_path, example_jar, maven_jars
from tests.support.process import Command, check
from tests.support.toolchain import FERRY

JMH = HERE / "jmh"
ENGINES = ("ferry", "jni", "jna", "peer", "arraycopy")


def _build(peer: Peer, folder: Path) -> Path:
    """Returns the class path."""
    include = peer.java.resolve().parents[1] / "include"
    library: Command = ["--library", "--class=demo.Small", "--annotations", JMH / "small.ferry", JMH / "small.c"]
    check([FERRY, "cc", *library, "-o", folder / "small.jar"])
    native = ["-O2", "-shared", "-fPIC", f"-I{include}", f"-I{include / 'linux'}"]
    check(["gcc", *native, JMH / "jni.c", "-o", folder / "libsmall.so"])
    exports = "-Wl,--no-entry,--export=add,--export=ends"
    check([*WASI.cc, "-O2", "-nostdlib", exports, JMH / "small.c", "-o", folder / "small.wasm"])
    for name in ("zlib", "sqlite"):
        shutil.copy(build_driver(name, WASI), folder / f"{name}.wasm")
    ours = [folder / "small.jar", example_jar("zlib"), example_jar("sqlite")]
    path = class_path(folder / "classes", *ours, *peer.jars, *maven_jars(JMH / "pom.xml"))
    (folder / "Calls.java").write_text(peer.adapt((JMH / "Calls.java").read_text()))
    compiler: Command = [peer.java.with_name("javac"), "-processor", "org.openjdk.jmh.generators.BenchmarkProcessor"]
    check([*compiler, "-cp", path, "-d", folder / "classes", folder / "Calls.java"])
    return path


def _time(nanoseconds: float) -> str:
    unit = min(2, len(str(int(nanoseconds // 10))) // 3)
    return f"{nanoseconds / 1000**unit:.1f} {('ns', 'µs', 'ms')[unit]}"


def run_calls(peer: Peer, jars: Path) -> None:
    folder = jars / "calls"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    plan = ["-f", "1", "-wi", "3", "-i", "3", "-w", "1s", "-r", "1s", "-bm", "avgt", "-tu", "ns", "-foe", "true"]
    check([peer.java, "-cp", _build(peer, folder), "org.openjdk.jmh.Main", *plan, "-rf", "json"], cwd=folder)
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for result in json.loads((folder / "jmh-result.json").read_text()):
        job, engine = result["benchmark"].rpartition(".")[2].split("_")
        rows[f"{job} {result.get('params', {}).get('size', '')}"][engine] = _time(result["primaryMetric"]["score"])
    print(f"{'Calls, by JMH':18}" + "".join(f"{engine:>12}" for engine in ENGINES))
    for job, times in rows.items():
        print(f"{job:18}" + "".join(f"{times.get(engine, ''):>12}" for engine in ENGINES))
