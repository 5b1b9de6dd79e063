"""Styx as bytes on a socket, and servers that last for a `with` block."""

import os
import select
import signal
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from tests.support.limbo import DIS
from tests.support.process import Command, CommandError

VERSION, AUTH, ATTACH, ERROR, FLUSH, WALK, OPEN = 100, 102, 104, 107, 108, 110, 112
CREATE, READ, WRITE, CLUNK, REMOVE, STAT, WSTAT = 114, 116, 118, 120, 122, 124, 126
NO_FID, NO_TAG = 0xFFFFFFFF, 0xFFFF
ANY_PORT = "tcp!127.0.0.1!0"


class StyxError(Exception):
    """The server's error."""


def text(value: str) -> bytes:
    return struct.pack("<H", len(value.encode())) + value.encode()


def message(kind: int, tag: int, body: bytes) -> bytes:
    return struct.pack("<IBH", 7 + len(body), kind, tag) + body


def stat(name: str = "", mode: int = 0xFFFFFFFF, length: int = 2**64 - 1, group: str = "") -> bytes:
    """A packed stat, whose other fields say to change nothing."""
    body = b"\xff" * 19 + struct.pack("<I", mode) + b"\xff" * 8 + struct.pack("<Q", length)
    body += text(name) + text("") + text(group) + text("")
    return struct.pack("<H", len(body)) + body


class Connection:
    """Either end."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.socket.settimeout(20)
        self.input = connected.makefile("rb")

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def send(self, kind: int, tag: int, body: bytes) -> None:
        self.socket.sendall(message(kind, tag, body))

    def receive(self) -> tuple[int, int, bytes]:
        header = self.input.read(7)
        if not header:
            raise ConnectionError("closed")
        size, kind, tag = struct.unpack("<IBH", header)
        return kind, tag, self.input.read(size - 7)

    def call(self, kind: int, body: bytes, tag: int = 0) -> bytes:
        self.send(kind, tag, body)
        reply = self.receive()
        if reply[:2] != (kind + 1, tag):
            raise StyxError(reply[2][2:].decode() if reply[:2] == (ERROR, tag) else repr(reply))
        return reply[2]

    def attach(self, size: int = 8192) -> "Connection":
        """The root is then fid 0."""
        self.call(VERSION, struct.pack("<I", size) + text("9P2000"), NO_TAG)
        self.call(ATTACH, struct.pack("<II", 0, NO_FID) + text("tester") + text(""))
        return self

    def walk(self, fid: int, *names: str, start: int = 0) -> list[bytes]:
        reply = self.call(WALK, struct.pack("<IIH", start, fid, len(names)) + b"".join(map(text, names)))
        return [reply[at : at + 13] for at in range(2, len(reply), 13)]

    def open(self, fid: int, *names: str, mode: int = 0) -> None:
        self.walk(fid, *names)
        self.call(OPEN, struct.pack("<IB", fid, mode))

    def read(self, fid: int, count: int = 1000, offset: int = 0) -> bytes:
        return self.call(READ, struct.pack("<IQI", fid, offset, count))[4:]

    def write(self, fid: int, data: bytes) -> None:
        self.call(WRITE, struct.pack("<IQI", fid, 0, len(data)) + data)


def dial(address: str) -> Connection:
    _, host, port = address.split("!")
    connected = socket.create_connection((host, int(port)))
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Connection(connected)


@contextmanager
def serving(command: Command, folder: Path) -> Iterator[tuple[str, "subprocess.Popen[bytes]"]]:
    """Starts a server whose first line is its address. It must still be there at the end, unless it was killed."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        try:
            assert process.stdout
            address = (
                process.stdout.readline().decode().strip() if select.select([process.stdout], [], [], 20)[0] else ""
            )
            if not address:
                raise CommandError(f"{command[0]} gave no address")
            yield address, process
            if process.poll() not in (None, -signal.SIGKILL):
                raise CommandError(f"{command[0]} ended with status {process.returncode}")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def exporting(
    folder: Path, *options: str, address: str = ANY_PORT, machine: Command = ()
) -> AbstractContextManager[tuple[str, "subprocess.Popen[bytes]"]]:
    return serving([*DIS, *machine, "export", "-v", *options, address, "/"], folder)
