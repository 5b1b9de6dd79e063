"""What holds for every JAR: small methods, no dead weight, and the same bytes each time."""

import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.guest import assert_same_as_qemu, build_guest, translate
from tests.support.process import check
from tests.support.toolchain import FERRY, MIPS_GCC
from tests.translate.modes import FIXED

GUESTS = Path(__file__).with_name("guests")
# HotSpot never compiles a method of this many bytes.
HUGE_METHOD = 8000
# The bytes that follow each constant's tag, for all but Utf8.
CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}


def code_sizes(class_file):
    """Reads the class independently of Ferry's own reader."""
    stream = io.BytesIO(class_file[8:])

    def number(size):
        return int.from_bytes(stream.read(size), "big")

    constants, count = [None], number(2)
    while len(constants) < count:
        tag = number(1)
        constants += [stream.read(number(2) if tag == 1 else CONSTANT_SIZES[tag])] * (2 if tag in (5, 6) else 1)
    stream.read(6)
    stream.read(2 * number(2))
    for _fields_then_methods in range(2):
        for _member in range(number(2)):
            stream.read(6)
            for _attribute in range(number(2)):
                name, body = constants[number(2)], stream.read(number(4))
                if name == b"Code":
                    yield int.from_bytes(body[4:8], "big")


def method_sizes(jar):
    with zipfile.ZipFile(jar) as archive:
        return [
            size for name in archive.namelist() if name.endswith(".class") for size in code_sizes(archive.read(name))
        ]


def statements(generator, count):
    def one():
        a, b, c = (f"v{generator.randrange(12)}" for _ in range(3))
        return generator.choice(
            [
                f"{a} += {b} ^ {generator.getrandbits(32)}u;",
                f"{a} ^= cells[{b} & 255] + ({c} >> 3);",
                f"cells[{a} & 255] = {b} * {c} + 1;",
                f"real = real * 0.5 + ({a} & 1023);",
                f"wide += (unsigned long long){a} * {b};",
            ]
        )

    return " ".join(one() for _ in range(count))


def huge_program(shape, called=True):
    generator = random.Random(7)
    if shape == "block":
        body = statements(generator, 2500)
    elif shape == "switch":
        cases = "\n".join(f"case {i}: {statements(generator, 1)} break;" for i in range(2500))
        body = f"switch (step * 7 % 2503) {{ {cases} }}"
    else:
        body = "\n".join(
            f"l{i}: {statements(generator, 4)} if (v{i % 12} % 8 == 0 && fuel-- > 0) goto l{generator.randrange(400)};"
            for i in range(400)
        )
    call = f"huge({6000 if shape == 'switch' else 20});" if called else ""
    return f"""#include <stdio.h>
        unsigned cells[256];
        __attribute__((noipa)) void huge(int steps) {{
            unsigned {", ".join(f"v{i} = steps + {i}" for i in range(12))};
            double real = 0; unsigned long long wide = 0; int fuel = 5000;
            for (int step = 0; step < steps; step++) {{ {body} }}
            printf("%u %a %llu\\n", {" ^ ".join(f"v{i}" for i in range(12))}, real, wide);
        }}
        int main(void) {{ printf("%d\\n", cells[0]); {call} }}"""


@pytest.mark.parametrize("shape", ["block", "switch", "tangle"])
def test_a_huge_function_runs_as_small_methods(tmp_path, shape):
    executable = build_guest(huge_program(shape), "-O1", *FIXED)
    jar = translate(executable, tmp_path / "guest.jar", "--check")
    assert assert_same_as_qemu(executable, jar).status == 0
    assert max(method_sizes(jar)) < HUGE_METHOD


def test_thousands_of_functions_and_megabytes_of_data(tmp_path):
    """More constants than one class can hold, all reached through pointers."""
    generator = random.Random(3)
    count, size = 4000, 4_000_000

    def function(index):
        steps = "".join(f"li $t0,{generator.getrandbits(32)}; addu $a0,$a0,$t0; rotr $a0,$a0,3; " for _ in range(20))
        return f".type f{index},@function; f{index}: {steps} move $v0,$a0; jr $ra; .size f{index},.-f{index}; "

    (tmp_path / "data").write_bytes(generator.randbytes(size))
    (tmp_path / "guest.c").write_text(f"""#include <stdio.h>
        __asm__(".text; {"".join(map(function, range(count)))}"
            ".data; .balign 4; functions: .word {",".join(f"f{index}" for index in range(count))}; "
            "bytes: .incbin " {json.dumps('"data"')} "; .text");
        extern unsigned (*functions[])(unsigned);
        extern unsigned char bytes[];
        int main(void) {{
            unsigned sum = 0;
            for (int i = 0; i < {count}; i++) sum = functions[i](sum);
            for (int i = 0; i < {size}; i++) sum = sum * 31 + bytes[i];
            return printf("%u", sum) < 0;
        }}""")
    executable = tmp_path / "guest"
    check([*MIPS_GCC.cc, "-O1", *FIXED, "guest.c", "-o", executable], cwd=tmp_path)
    jar = translate(executable, tmp_path / "guest.jar")
    assert assert_same_as_qemu(executable, jar).status == 0
    assert max(method_sizes(jar)) < HUGE_METHOD


@pytest.mark.parametrize("flags", [FIXED, ()], ids=["fixed", "pic"])
def test_unreachable_code_is_left_out(tmp_path, flags):
    used, unused = (
        sum(method_sizes(translate(build_guest(huge_program("block", called), "-O1", *flags), tmp_path / "guest.jar")))
        for called in (True, False)
    )
    assert used - unused > 20_000


def test_the_same_input_gives_the_same_bytes(tmp_path):
    executable = build_guest(GUESTS / "jumps.c", "-O2", "-g")
    first = translate(executable, tmp_path / "guest.jar")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    shutil.copy(executable, elsewhere / "guest")
    environment = {"TZ": "Pacific/Auckland", "LC_ALL": "C", "MALLOC_PERTURB_": "165"}
    check([FERRY, "translate", "guest", "-o", "guest.jar"], cwd=elsewhere, env=environment)
    assert (elsewhere / "guest.jar").read_bytes() == first.read_bytes()
    assert max(method_sizes(first)) < HUGE_METHOD
