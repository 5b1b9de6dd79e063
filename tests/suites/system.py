"""Real programs that need a whole kernel: a forking server, threads, and a database that is killed or shared."""

import random
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

from tests.suites.case import Case, MismatchError, Settings
from tests.support.debian import busybox
from tests.support.guest import difference, jar_command, translate
from tests.support.java import java
from tests.support.process import Command, check, run
from tests.support.programs import PACKAGES, command
from tests.support.toolchain import FERRY_CC, NATIVE

_REQUESTS = 1000
_KILLS = 200
_SHARED_ROWS = 1500


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise MismatchError(complaint)


def _jar(executable: Path, settings: Settings, scratch: Path) -> Path:
    return translate(executable, scratch / f"{executable.name}.jar", *settings.translate_options)


@contextmanager
def _running(words: Command, folder: Path, stdin: int | None = None) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(words, cwd=folder, stdin=stdin, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _footprint(jdk: int, pid: int) -> tuple[int, int, int]:
    """The bytes of live objects, the guests' threads, and the open descriptors."""
    histogram = check([java(jdk).with_name("jcmd"), str(pid), "GC.class_histogram"])
    names = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/comm")]
    return int(histogram.split()[-1]), names.count("guest\n"), len(list(Path(f"/proc/{pid}/fd").iterdir()))


def _httpd(settings: Settings, scratch: Path) -> None:
    page = "".join(f"line {i}\n" for i in range(5000))
    (scratch / "page.txt").write_text(page)
    jar = _jar(busybox(), settings, scratch)
    for jdk in settings.jdks:
        address = f"127.0.0.1:{_free_port()}"
        curl = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*"]
        with _running([*jar_command(jar, java(jdk), ()), "httpd", "-f", "-p", address], scratch) as server:
            check([*curl, "--retry", "30", "--retry-delay", "1", "--retry-connrefused", f"{address}/page.txt"])
            footprints = []
            for _ in range(2):
                _require(check([*curl, f"{address}/page.txt?[1-{_REQUESTS}]"]) == page * _REQUESTS, "a page differs")
                footprints.append(_footprint(jdk, server.pid))
        # The kernel keeps up to four dead processes' memory for the next.
        spare = 4 * 12 << 20
        before, after = footprints
        _require(after[0] <= before[0] + spare and after[0] < 2 * spare, f"memory grew: {footprints}")
        _require(after[1] == 1 and after[2] <= before[2], f"threads or descriptors grew: {footprints}")


def _wget(settings: Settings, scratch: Path) -> None:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    content = random.Random(1).randbytes(3 << 20)
    (scratch / "file").write_bytes(content)
    jar = _jar(busybox(), settings, scratch)
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(scratch))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for jdk in settings.jdks:
            url = f"http://localhost:{server.server_port}/file"
            outcome = run([*jar_command(jar, java(jdk)), "wget", "-Y", "off", "-q", "-O", "-", url])
            _require(outcome.stdout == content, outcome.describe())
        server.shutdown()


def _compress(name: str, options: list[str], settings: Settings, scratch: Path) -> None:
    text = (PACKAGES["sqlite"].source() / "sqlite3.c").read_bytes()
    expected = run([command(name, NATIVE), *options], stdin=text)
    jar = _jar(command(name, FERRY_CC), settings, scratch)
    for jdk in settings.jdks:
        actual = run([*jar_command(jar, java(jdk), ()), *options], stdin=text, timeout=600)
        _require(expected.status == 0 and not difference(expected, actual), f"JDK {jdk}: status {actual.status}")
        back = run([*jar_command(jar, java(jdk), ()), "-d", "-T2"], stdin=actual.stdout, timeout=600)
        _require(back.stdout == text, f"JDK {jdk} can't undo it: status {back.status}")


def _native_sql(database: Path, statements: str) -> str:
    return check([command("sqlite3", NATIVE), database, statements]).strip()


def _kill_sqlite(mode: str, settings: Settings, scratch: Path) -> None:
    """Each row is reported only once it is committed. The next run of the JAR does the recovery."""
    jar = _jar(command("sqlite3", FERRY_CC), settings, scratch)
    database = scratch / "db"
    _native_sql(database, f"pragma journal_mode={mode}; create table t(id integer primary key, filler)")
    generator = random.Random(1)
    reported = set()
    for turn in range(_KILLS):
        rows = range(turn * 1000, turn * 1000 + 300)
        script = "".join(f"insert into t values({row}, randomblob({row % 9000})); select {row};\n" for row in rows)
        words = [*jar_command(jar, java(settings.jdks[turn % len(settings.jdks)])), "-bail", database]
        with _running(words, scratch, subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            process.stdin.write(f"pragma wal_autocheckpoint=20;\n{script}".encode())
            process.stdin.flush()
            lines = [process.stdout.readline() for _ in range(generator.randrange(2, 12))]
            time.sleep(generator.random() / 50)
            process.kill()
            _require(all(lines), f"run {turn} stopped by itself")
            reported |= {int(line) for line in [*lines[1:], *process.stdout] if line.endswith(b"\n")}
    _require(_native_sql(database, "pragma integrity_check") == "ok", "the database is damaged")
    lost = reported - set(map(int, _native_sql(database, "select id from t").split()))
    _require(not lost, f"{len(lost)} of {len(reported)} committed rows are lost")


def _share_sqlite(mode: str, settings: Settings, scratch: Path) -> None:
    """A JAR and a native process each add to one count, and check on the way that it agrees with the rows."""
    jar = _jar(command("sqlite3", FERRY_CC), settings, scratch)
    step = (
        "begin immediate; update n set n = n + 1; insert into t values(randomblob(500)); commit;"
        "select 'torn' from n where n != (select max(rowid) from t);\n"
    )
    script = f".timeout 100000\npragma synchronous=off;\n{step * _SHARED_ROWS}".encode()
    native: Command = [command("sqlite3", NATIVE), "-bail"]
    for jdk in settings.jdks:
        database = scratch / f"db{jdk}"
        _native_sql(database, f"pragma journal_mode={mode}; create table t(x); create table n as select 0 as n")
        with ThreadPoolExecutor(1) as pool:
            translated = pool.submit(run, [*jar_command(jar, java(jdk)), "-bail", database], stdin=script, timeout=900)
            outcomes = []
            while not translated.done():
                outcomes.append(run([*native, database], stdin=b"".join(script.splitlines(True)[:22])))
        for outcome in (translated.result(), *outcomes):
            _require(outcome.status == 0 and not outcome.stdout, outcome.describe())
        total = _SHARED_ROWS + 20 * len(outcomes)
        found = _native_sql(database, "pragma integrity_check; select n from n; select count(*) from t")
        _require(re.split(r"\s", found) == ["ok", str(total), str(total)], f"expected {total} rows: {found}")


def cases() -> list[Case]:
    plays: dict[str, Callable[[Settings, Path], None]] = {
        "httpd": _httpd,
        "wget": _wget,
        "xz": partial(_compress, "xz", ["-T2", "-2", "--block-size=1M"]),
        "zstd": partial(_compress, "zstd", ["-T2", "-5", "--zstd=wlog=18"]),
    }
    for mode in ("wal", "delete"):
        plays[f"sqlite-killed-{mode}"] = partial(_kill_sqlite, mode)
        plays[f"sqlite-shared-{mode}"] = partial(_share_sqlite, mode)
    return [Case(f"system/{name}", busybox, play) for name, play in plays.items()]
