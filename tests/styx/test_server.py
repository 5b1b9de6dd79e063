"""`export`, as a client that writes its own bytes sees it."""

import random
import struct
from contextlib import closing

import pytest

from tests.support import styx
from tests.support.cache import ROOT
from tests.support.limbo import DIS, dis
from tests.support.styx import StyxError, dial, exporting, serving, text


def fid(number):
    return struct.pack("<I", number)


def create(client, number, name, permissions=0o644):
    client.walk(number)
    client.call(styx.CREATE, fid(number) + text(name) + struct.pack("<IB", permissions, 0 if permissions >> 31 else 2))


def change(client, number, **changes):
    packed = styx.stat(**changes)
    client.call(styx.WSTAT, fid(number) + struct.pack("<H", len(packed)) + packed)


def names_in(data):
    while data:
        size, length = struct.unpack_from("<H39xH", data)
        yield data[43 : 43 + length].decode()
        data = data[size + 2 :]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "secret").write_text("outside")
    (tmp_path / "root/sub").mkdir(parents=True)
    (tmp_path / "root/file").write_text("content")
    return tmp_path / "root"


@pytest.fixture
def address(root):
    with exporting(root, "-w") as (address, _):
        yield address


@pytest.fixture
def client(address):
    with closing(dial(address)) as connection:
        yield connection.attach()


@pytest.fixture
def room(tmp_path):
    """A client of the chat room, whose reads of fid 1 wait."""
    command = [*DIS, "--collect-always", ROOT / "examples/limbo/chat.b", styx.ANY_PORT]
    with serving(command, tmp_path) as (address, _), closing(dial(address)) as connection:
        connection.attach().open(1, "messages")
        connection.open(2, "say", mode=1)
        yield connection


@pytest.mark.parametrize(
    ("size", "version", "agreed"),
    [(300, "9P2000", (300, "9P2000")), (1 << 30, "9P2000.L", (131096, "9P2000")), (8192, "9P1", (8192, "unknown"))],
)
def test_a_version_is_agreed(address, size, version, agreed):
    with closing(dial(address)) as client:
        assert client.call(styx.VERSION, fid(size) + text(version), styx.NO_TAG) == fid(agreed[0]) + text(agreed[1])


def test_a_new_version_ends_the_session_and_bounds_reads(root, client):
    (root / "long").write_bytes(bytes(1000))
    client.open(1, "long")
    client.attach(300).open(1, "long")
    assert len(client.read(1, 1 << 31)) == 300 - 24


def test_files_are_made_changed_and_removed(root, client):
    create(client, 1, "new é")
    client.write(1, b"acknowledged")
    assert (root / "new é").read_text() == "acknowledged"
    change(client, 1)
    change(client, 1, name="moved", mode=0o600, length=3)
    assert ((root / "moved").read_text(), (root / "moved").stat().st_mode & 0o777) == ("ack", 0o600)
    assert [*names_in(client.call(styx.STAT, fid(1))[2:])] == ["moved"]
    create(client, 2, "folder", 1 << 31 | 0o755)
    for number in (1, 2):
        client.call(styx.REMOVE, fid(number))
    client.open(1, "file", mode=0x40)
    client.call(styx.CLUNK, fid(1))
    assert [path.name for path in root.iterdir()] == ["sub"]


def test_a_change_keeps_what_styx_cannot_say_and_refuses_another_group(root, client):
    (root / "sub").chmod(0o1755)
    client.walk(1, "sub")
    change(client, 1, mode=1 << 31 | 0o700, group=(root / "sub").group())
    assert (root / "sub").stat().st_mode & 0o7777 == 0o1700
    with pytest.raises(StyxError, match="can't be changed"):
        change(client, 1, group="another")


def test_an_export_of_an_inferno_tree_has_only_its_own_libraries(root):
    (root / "dis/lib").mkdir(parents=True)
    with exporting(root) as (address, _), closing(dial(address)) as client:
        client.attach().open(1, "dis", "lib")
        assert client.read(1) == b""


def test_a_directory_is_read_in_whole_entries_and_has_no_devices(root, client):
    wanted = {"file", "sub", *(f"name{number}" for number in range(50))}
    for name in wanted:
        (root / name).touch()
    client.open(1)
    data = b""
    while part := client.read(1, 200, len(data)):
        data += part
    assert sorted(names_in(data)) == sorted(wanted)
    for name in ("net", "prog", "dev", "fd", "env", "#c"):
        with pytest.raises(StyxError, match="does not exist"):
            client.walk(2, name)


def test_a_walk_that_stops_short_makes_no_fid(client):
    assert len(client.walk(1, "sub", "absent")) == 1
    assert client.walk(1, "sub", "..", "..", "file")[3] == client.walk(2, "file")[0]


def test_nothing_leads_out_of_the_root(root, client):
    (root / "out").symlink_to("../secret")
    (root / "up").symlink_to(root.parent)
    (root / "inside").symlink_to("file")
    (root / "peer.ferrykey").write_text("private")
    (root / "alias").symlink_to("peer.ferrykey")
    for name in ("out", "up", "../secret", "sub/../../secret", "", "peer.ferrykey", "alias"):
        with pytest.raises(StyxError):
            client.walk(1, name)
    assert len(client.walk(1, "..", "secret")) == 1
    client.open(1, "inside")
    assert client.read(1) == b"content"
    for number, name in enumerate(("../made", "..", "out"), 2):
        with pytest.raises(StyxError):
            create(client, number, name)
    with pytest.raises(StyxError):
        change(client, 1, name="../moved")
    client.walk(9, "file")
    (root / "file").unlink()
    (root / "file").symlink_to("../secret")
    with pytest.raises(StyxError, match="permission denied"):
        client.call(styx.OPEN, fid(9) + b"\0")
    assert sorted(path.name for path in root.parent.iterdir()) == ["root", "secret"]


def test_no_link_leads_out_of_an_exported_folder(root):
    (root / "sub/up").symlink_to("..")
    (root / "sub/here").symlink_to(".")
    with (
        serving([*DIS, "export", "-v", styx.ANY_PORT, "sub"], root) as (address, _),
        closing(dial(address)) as client,
    ):
        client.attach().open(1, "here", "..", "..")
        assert [*names_in(client.read(1))] == ["here"]
        with pytest.raises(StyxError, match="permission denied"):
            client.walk(2, "up")


@pytest.mark.parametrize(
    "attempt",
    [
        *(lambda client, mode=mode: client.open(2, "file", mode=mode) for mode in (1, 2, 0x10, 0x40)),
        lambda client: create(client, 2, "new"),
        lambda client: change(client, 1, length=0),
        lambda client: client.call(styx.REMOVE, fid(1)),
    ],
)
def test_an_export_is_read_only_by_default(root, attempt):
    with exporting(root) as (address, _), closing(dial(address)) as client:
        client.attach().walk(1, "file")
        with pytest.raises(StyxError, match="read-only"):
            attempt(client)
    assert (root / "file").read_text() == "content" and not (root / "new").exists()


def test_without_keys_an_export_is_only_for_loopback(root):
    outcome = dis(root, "export", "tcp!*!0", "/")
    assert outcome.status == 1 and b"not a loopback" in outcome.stderr


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        (styx.READ, fid(0) + bytes(12), "inappropriate use"),
        (styx.READ, fid(1) + b"\xff" * 12, "negative"),
        (styx.WRITE, fid(1) + bytes(12), "inappropriate use"),
        (styx.OPEN, fid(1) + b"\0", "already open"),
        (styx.WALK, fid(1) + fid(2) + bytes(2), "already open"),
        (styx.WALK, fid(0) + fid(1) + bytes(2), "fid in use"),
        (styx.CLUNK, fid(7), "unknown fid"),
        (styx.REMOVE, fid(0), "permission denied"),
        (styx.AUTH, fid(2) + text("") * 2, "not required"),
        (styx.WSTAT, fid(1) + text("junk"), "malformed"),
        (styx.WALK, fid(0) + fid(2) + b"\x11\0" + text("sub") * 17, "malformed"),
        (styx.WALK, fid(0) + fid(2) + b"\1\0" + text("file\0x"), "malformed"),
        (styx.WRITE, fid(1) + bytes(8) + fid(1000), "malformed"),
        (styx.CLUNK, fid(1) + b"more", "malformed"),
        (styx.CLUNK + 1, b"", "malformed"),
        (200, b"", "malformed"),
    ],
)
def test_a_bad_request_gets_an_error(client, kind, body, cause):
    client.open(1, "file")
    with pytest.raises(StyxError, match=cause):
        client.call(kind, body)
    assert client.read(1) == b"content"


def test_a_request_before_the_version_gets_an_error(address):
    with closing(dial(address)) as early, pytest.raises(StyxError, match="version"):
        early.call(styx.ATTACH, fid(0) + fid(styx.NO_FID) + text("") * 2)


@pytest.mark.parametrize("size", [0, 6, 8193, 0xFFFFFFFF])
def test_a_bad_size_ends_only_that_connection(address, client, size):
    with closing(dial(address)) as bad, pytest.raises(ConnectionError):
        bad.attach().socket.sendall(fid(size))
        bad.receive()
    assert client.walk(1, "file")


def test_each_damaged_request_is_answered(client):
    chance = random.Random(1)
    bodies = [fid(0) + fid(1) + b"\1\0" + text("sub"), fid(1), fid(1) + b"\0", fid(1) + bytes(8) + fid(99)]
    for tag in range(5000):
        body = bytearray(chance.choice(bodies))
        body[chance.randrange(len(body))] ^= chance.choice([0, 1, 255])
        client.send(chance.randrange(styx.AUTH, 130), tag, body)
        assert client.receive()[1] == tag


def test_a_client_that_stalls_holds_up_no_other(root, address, client):
    (root / "long").write_bytes(bytes(1 << 17))
    with closing(dial(address)) as deaf, closing(dial(address)) as slow:
        deaf.attach(1 << 17).open(1, "long")
        deaf.socket.sendall(
            b"".join(styx.message(styx.READ, tag, fid(1) + bytes(8) + fid(1 << 17)) for tag in range(300))
        )
        slow.socket.sendall(b"\x13\0")
        assert client.walk(1, "file")
        assert [deaf.receive()[:2] for _ in range(300)] == [(styx.READ + 1, tag) for tag in range(300)]


def test_fids_have_a_limit(client):
    for number in range(1, 4096):
        client.walk(number)
    with pytest.raises(StyxError, match="too many fids"):
        client.walk(4096)
    client.call(styx.CLUNK, fid(1))
    client.walk(4096)


WAITING_READ = fid(1) + bytes(8) + fid(100)


def test_a_request_that_waits_is_passed_and_then_answered(room):
    room.send(styx.READ, 5, WAITING_READ)
    room.call(styx.STAT, fid(0))
    room.send(styx.WRITE, 6, fid(2) + bytes(8) + fid(2) + b"hi")
    assert {room.receive(), room.receive()} == {(styx.READ + 1, 5, fid(2) + b"hi"), (styx.WRITE + 1, 6, fid(2))}


def test_a_flushed_request_has_no_reply_and_frees_its_tag(room):
    room.send(styx.READ, 5, WAITING_READ)
    for tag, old in ((6, 5), (7, 5), (8, 8), (9, 99)):
        room.call(styx.FLUSH, struct.pack("<H", old), tag)
    room.call(styx.STAT, fid(0), 5)


def test_a_tag_in_use_ends_the_connection(room):
    room.send(styx.READ, 5, WAITING_READ)
    with pytest.raises(ConnectionError):
        room.call(styx.STAT, fid(0), 5)


def test_requests_in_flight_have_a_limit(room):
    for number in range(10, 10 + 1024):
        room.open(number, "messages")
        room.send(styx.READ, number, fid(number) + WAITING_READ[4:])
    with pytest.raises(StyxError, match="too many requests"):
        room.call(styx.STAT, fid(0))
    room.call(styx.FLUSH, struct.pack("<H", 10))
    room.call(styx.STAT, fid(0))


def test_a_client_cannot_remove_a_served_file(room):
    with pytest.raises(StyxError, match="permission denied"):
        room.call(styx.REMOVE, fid(2))
