"""Compiling Java sources, with every warning an error."""

import atexit
import subprocess
import threading
from functools import cache
from pathlib import Path

from tests.support.process import CommandError

_TIME_LIMIT = 900
_turn = threading.Lock()


@cache
def _server() -> subprocess.Popen[bytes]:
    """Starting javac costs more than most compilations, so one serves them all."""
    command = ["java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms256m", Path(__file__).with_name("Javac.java")]
    server = subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(server.communicate)
    return server


def _ask(request: str) -> tuple[int, bytes]:
    server = _server()
    assert server.stdin and server.stdout
    watchdog = threading.Timer(_TIME_LIMIT, server.kill)
    watchdog.start()
    server.stdin.write(f"{request}\n".encode())
    server.stdin.flush()
    answer = server.stdout.readline()
    watchdog.cancel()
    if not answer:
        _server.cache_clear()
        return 1, b"it died or timed out"
    status, length = map(int, answer.split())
    return status, server.stdout.read(length)


def javac(class_path: Path, *sources: Path) -> None:
    arguments = ["-Xlint:all", "-Werror", "-proc:none", "-cp", *(path.absolute() for path in (class_path, *sources))]
    with _turn:
        status, messages = _ask("\0".join(map(str, arguments)))
    if status != 0:
        raise CommandError(f"javac: {messages[:3000].decode(errors='replace')}")
