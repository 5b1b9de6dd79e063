"""Times Styx over loopback, with the client and the server in processes of their own."""

import socket

from bench.limbo.machine import WORK, Emu, prepare
from tests.support.process import Command, CommandError, check, run
from tests.support.styx import exporting, serving
from tests.support.toolchain import FERRY

LARGE = 64 << 20
# A job's count, and how much it must get done for each.
JOBS = {"stats": (30000, 1), "reads": (8, LARGE), "crowd": (1000, 100)}


def rate(client: Command, address: str, job: str) -> float:
    count, each = JOBS[job]
    rates = []
    for _ in range(3):
        outcome = run([*client, address, job, str(count)], cwd=WORK)
        figures = outcome.stdout.decode().split()
        if figures[:1] != [str(count * each)]:
            raise CommandError(f"{job} on {address}: {outcome.describe()}")
        rates.append(count * each / int(figures[1]) * 1000)
    return max(rates)


def report(title: str, client: Command, address: str) -> None:
    stats, reads = rate(client, address, "stats"), rate(client, address, "reads")
    print(f"Styx, {title}: {stats:,.0f} stats a second from one client, reads at {reads / 1e6:,.0f} MB/s")


def run_emu(emu: Emu) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"tcp!127.0.0.1!{spare.getsockname()[1]}"
    script = f"listen -A {address} {{export /served &}}; echo {address}; sleep 1000"
    with serving(emu.arguments("/dis/sh.dis", "-c", script), WORK):
        report("emu", emu.command("/remote.dis"), address)


def run_styx(emu: Emu | None) -> None:
    prepare(emu)
    for name in ("mnt", "served"):
        (WORK / name).mkdir()
    (WORK / "served/small").write_bytes(b"x")
    (WORK / "served/large").write_bytes(bytes(range(256)) * (LARGE // 256))
    check([FERRY, "keys", "server", "client"], cwd=WORK)
    client: Command = [FERRY, "dis", "--keys=client.ferrykey", "remote.dis"]
    with exporting(WORK / "served") as (address, _):
        report("TCP", client, address)
        print(f"Styx, 1,000 clients at once: {rate(client, address, 'crowd'):,.0f} stats a second in all")
    with exporting(WORK / "served", address="tls!127.0.0.1!0", machine=["--keys=../server.ferrykey"]) as (address, _):
        report("TLS", client, address)
    if emu:
        run_emu(emu)
