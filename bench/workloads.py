"""The benchmark's programs: each is a C driver, perhaps a library, and the bytes that it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import FONTS, PACKAGES

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Workload:
    name: str
    input: Callable[[], bytes]
    # Debian's WebAssembly toolchain has neither Fortran nor C++ exceptions, so the peer runs only C.
    is_c: bool = True


def _text() -> bytes:
    return (PACKAGES["sqlite"].source() / "sqlite3.c").read_bytes()[-1_300_000:]


def _text_and_binary() -> bytes:
    return _text() + _font()


def _font() -> bytes:
    return (FONTS / "DejaVuSerif.ttf").read_bytes()


def _sql() -> bytes:
    statements = (
        f"insert into sale values (null, {i}, {i % 500}, {i % 7}, '2024-01-{i % 28 + 1:02}', 'late');"
        f"select name, count(*) from customer join sale on customer = customer.id where customer.id = {i * 3};"
        f"update product set price = price + 0.25 where id = {i % 500};\n"
        for i in range(1, 600)
    )
    return (HERE / "workloads" / "mixed.sql").read_bytes() + "".join(statements).encode()


WORKLOADS = [
    Workload("zlib", _text_and_binary),
    Workload("bzip2", _text_and_binary),
    Workload("jpeg", lambda: (PACKAGES["jpeg"].source() / "testimages" / "testorig.jpg").read_bytes()),
    Workload("freetype", _font),
    Workload("lua", (HERE / "workloads" / "mixed.lua").read_bytes),
    Workload("sqlite", _sql),
    Workload("float", lambda: b"seed"),
    Workload("int64", lambda: b"seed"),
    Workload("cxx", _text, is_c=False),
    Workload("fortran", lambda: b"seed", is_c=False),
]
