"""`mount`, on Ferry's servers and on one that follows a script."""

import random
import socket
import ssl
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext

import pytest

from tests.support import styx
from tests.support.cache import ROOT
from tests.support.limbo import DIS, output_of, sh
from tests.support.process import check, run
from tests.support.styx import Connection, dial, exporting, serving, text
from tests.support.toolchain import FERRY

DIRECTORY, FILE = b"\x80" + bytes(12), bytes(5) + b"\1" + bytes(7)


@pytest.fixture
def far(tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/file").write_text("content\n")
    return tmp_path / "far"


@pytest.fixture
def keys(tmp_path):
    check([FERRY, "keys", "server", "laptop"], cwd=tmp_path)
    check([FERRY, "keys", "phone"], cwd=tmp_path)
    (tmp_path / "other").mkdir()
    check([FERRY, "keys", "laptop"], cwd=tmp_path / "other")
    return lambda name: f"--keys={tmp_path / name}.ferrykey"


@pytest.mark.parametrize("address", [styx.ANY_PORT, "tcp!localhost!0", "unix!socket", "tls!127.0.0.1!0"])
def test_a_tree_is_copied_there_and_back(tmp_path, far, keys, address):
    data = random.Random(1).randbytes(3_000_001)
    (tmp_path / "tree/a b").mkdir(parents=True)
    (tmp_path / "tree/a b/é").write_bytes(data)
    with exporting(far, "-w", address=address, machine=[keys("server")]) as (found, _):
        commands = f"""mount -c {found.replace("unix!", "unix!far/")} /n/remote; cd /n/remote
            cp -r /tree .; cp -r tree /back; rm file; ls tree/*"""
        assert output_of(sh(tmp_path, commands, keys("laptop"))) == "é\n"
    assert (far / "tree/a b/é").read_bytes() == (tmp_path / "back/a b/é").read_bytes() == data
    assert not (far / "file").exists()


def test_a_unix_socket_is_private_and_may_be_reused(far):
    for _ in range(2):
        with exporting(far, address="unix!socket"):
            assert (far / "socket").stat().st_mode & 0o77 == 0
    (far / "sub").mkdir()
    with exporting(far, address="unix!socket"):
        assert b"does not exist" in sh(far / "sub", "mount unix!../socket /n/remote").stderr


def test_a_mounted_tree_is_exported_again(tmp_path, far):
    with exporting(far) as (first, _):
        relay = [*DIS, "sh", "-c", f"mount {first} /n/remote; export -v {styx.ANY_PORT} /n"]
        with serving(relay, tmp_path) as (second, _):
            commands = f"mount {second} /n/local; ls /n/local/remote; cat /n/local/remote/file"
            assert output_of(sh(tmp_path, commands)) == "file\ncontent\n"


def test_a_chat_reaches_other_processes(tmp_path):
    with serving([*DIS, ROOT / "examples/limbo/chat.b", styx.ANY_PORT], tmp_path) as (address, server):
        mount = f"mount {address} /n/remote; cd /n/remote;"
        with serving([*DIS, "sh", "-c", mount + "echo ready; cat messages >[2=1]; sleep 99"], tmp_path) as (
            _,
            reader,
        ):
            output_of(sh(tmp_path, mount + "echo one > say; echo two > say"))
            assert [reader.stdout.readline() for _ in range(2)] == [b"one\n", b"two\n"]
            server.kill()
            assert reader.stdout.readline() == b"cat: cannot read messages: i/o on hungup channel\n"


def test_tls_admits_only_the_authoritys_peers(tmp_path, far, keys):
    assert (tmp_path / "laptop.ferrykey").stat().st_mode & 0o77 == 0
    with exporting(far, "-p", "laptop", address="tls!127.0.0.1!0", machine=[keys("server")]) as (address, _):

        def attempt(options, *machine, to=address):
            outcome = sh(tmp_path, f"mount {options} {to} /n/remote && cat /n/remote/file", *machine)
            return (outcome.stdout + outcome.stderr).decode()

        with closing(dial(address)):  # a caller that says nothing
            assert attempt("-p server", keys("laptop")) == "content\n"
        assert "doesn't have the key of phone" in attempt("-p phone", keys("laptop"))
        assert "cannot mount" in attempt("", keys("phone"))
        assert "not from our authority" in attempt("", keys("other/laptop"))
        assert "needs keys" in attempt("")
        assert "cannot mount" in attempt("", to=address.replace("tls", "tcp"))


@pytest.mark.parametrize(
    ("key", "version", "is_served"),
    [("laptop", 3, True), ("laptop", 2, False), ("other/laptop", 3, False), (None, 3, False)],
)
def test_the_server_demands_tls_1_3_and_a_key(tmp_path, far, keys, key, version, is_served):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.load_verify_locations(tmp_path / "laptop.ferrykey")
    context.maximum_version = getattr(ssl.TLSVersion, f"TLSv1_{version}")
    if key:
        context.load_cert_chain(tmp_path / f"{key}.ferrykey")
    with (
        exporting(far, address="tls!127.0.0.1!0", machine=[keys("server")]) as (address, _),
        closing(dial(address)) as plain,
        nullcontext() if is_served else pytest.raises((ssl.SSLError, ConnectionError)),
        closing(Connection(context.wrap_socket(plain.socket.dup()))) as client,
    ):
        assert client.attach().walk(1, "file")


def test_keys_are_never_replaced(tmp_path, keys):
    before = (tmp_path / "laptop.ferrykey").read_bytes()
    assert run([FERRY, "keys", "laptop"], cwd=tmp_path).status == 1
    assert run([FERRY, "keys", "../laptop"], cwd=tmp_path).status == 2
    assert (tmp_path / "laptop.ferrykey").read_bytes() == before
    (tmp_path / "bad.ferrykey").write_text("junk")
    assert b"bad.ferrykey: error: cannot use as keys" in sh(tmp_path, "", keys("bad")).stderr


@contextmanager
def scripted(folder, commands, size=8192):
    """Runs the commands on a mount whose server's side is the caller's, from just after the attach."""
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(20)
        outcome = pool.submit(sh, folder, f"mount tcp!127.0.0.1!{listener.getsockname()[1]} /n/remote; {commands}")
        with closing(Connection(listener.accept()[0])) as server:
            answer(server, styx.VERSION, struct.pack("<I", size) + text("9P2000"))
            answer(server, styx.ATTACH, DIRECTORY)
            yield server, outcome


def expect(server, wanted):
    while (request := server.receive())[0] == styx.CLUNK != wanted:
        server.send(styx.CLUNK + 1, request[1], b"")
    assert request[0] == wanted
    return request[1:]


def answer(server, wanted, body):
    tag, request = expect(server, wanted)
    server.send(wanted + 1, tag, body)
    return request


def let_open(server):
    answer(server, styx.WALK, b"\1\0" + FILE)
    answer(server, styx.OPEN, FILE + bytes(4))


def test_writes_keep_to_the_agreed_size(tmp_path):
    with scripted(tmp_path, f"echo -n {'x' * 400} > /n/remote/file", 300) as (server, outcome):
        answer(server, styx.WALK, bytes(2))
        let_open(server)
        assert [len(answer(server, styx.WRITE, struct.pack("<I", count))) - 16 for count in (276, 124)] == [276, 124]
        output_of(outcome.result())


@pytest.mark.parametrize(
    "reply",
    [
        lambda tag: styx.message(styx.READ + 1, tag + 9, bytes(4)),
        lambda tag: styx.message(styx.WRITE + 1, tag, bytes(4)),
        lambda tag: styx.message(styx.READ + 1, tag, struct.pack("<I", 99)),
        lambda tag: styx.message(styx.READ + 1, tag, struct.pack("<I", 8180) + bytes(8180)),
        lambda tag: b"HTTP/1.1 400",
    ],
    ids=["tag", "type", "short", "more than was asked", "size"],
)
def test_a_bad_reply_is_an_error(tmp_path, reply):
    with scripted(tmp_path, "cat /n/remote/file") as (server, outcome):
        let_open(server)
        server.socket.sendall(reply(expect(server, styx.READ)[0]))
        assert outcome.result().status == 1 and b"cannot read /n/remote/file" in outcome.result().stderr


def test_a_killed_reader_flushes_and_its_late_reply_is_harmless(tmp_path):
    commands = "{cat < /n/remote/file} & sleep 0.3; kill -g $apid; wait; echo > /n/remote/next"
    with scripted(tmp_path, commands) as (server, outcome):
        let_open(server)
        waiting = expect(server, styx.READ)[0]
        tag, request = expect(server, styx.FLUSH)
        assert request == struct.pack("<H", waiting)
        server.send(styx.READ + 1, waiting, struct.pack("<I", 4) + b"late")
        server.send(styx.FLUSH + 1, tag, b"")
        server.send(styx.ERROR, expect(server, styx.WALK)[0], text("no room"))
        assert (outcome.result().stdout, outcome.result().stderr) == (b"", b"sh: cannot open /n/remote/next: no room\n")
