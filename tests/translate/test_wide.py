"""64-bit arithmetic on pairs of registers becomes the JVM's own, and gives what qemu gives."""

import re

import pytest

from tests.support.guest import FERRY, assert_same_as_qemu, build_guest, jar_command, translate
from tests.support.process import run
from tests.translate import wide_programs
from tests.translate.modes import FIXED, TRANSLATIONS

SIGFPE = 136

# The body of a function, and operations that it must become.
KERNELS = {
    "add": ("p[0] = p[1] + p[2] - p[3];", {"add", "sub"}),
    "negate": ("p[0] = -p[1] + 1;", {"sub"}),
    "bits": ("p[0] = (p[1] & ~p[2]) | (p[3] ^ p[4]);", {"and", "or", "xor"}),
    "shifts": ("p[0] = p[1] << 5 ^ p[2] >> 9 ^ (s64)p[3] >> 3;", {"shl", "shr", "sar"}),
    "variable_shifts": ("p[0] = p[1] << n ^ p[2] >> n ^ (s64)p[3] >> n;", {"shl", "shr", "sar"}),
    "rotation": ("p[0] = rotate(p[1], 13) ^ rotate(p[1], 41);", {"rotr"}),
    "product": ("p[0] = p[1] * p[2] + p[3] * p[3] + p[4] * 0x9e3779b97f4a7c15;", {"mul"}),
    "loop": ("u64 x = p[1]; while (n--) x += x << 13, x ^= x >> 7; p[0] = x;", {"phi"}),
    "division": ("p[0] = p[1] / p[2] + p[3] % p[4];", {"call"}),
}


@pytest.mark.parametrize("seed, level", list(enumerate(["-O1", "-O2", "-Os", "-O3"])))
@pytest.mark.parametrize("mode", ["default", "split"])
def test_generated_programs(tmp_path, seed, level, mode):
    executable = build_guest(wide_programs.program(seed, 60), level, *FIXED)
    jar = translate(executable, tmp_path / "guest.jar", "--check", *TRANSLATIONS[mode])
    assert assert_same_as_qemu(executable, jar).stdout.count(b"\n") == 60


def dump(executable, jar, name):
    return run([FERRY, "translate", executable, "-o", jar, "--check", "--dump", name]).stderr.decode()


def function_text(text, name):
    return re.search(rf"^function \S+\.{name} .*?(?=^; after|\Z)", text, re.M | re.S)[0]


@pytest.fixture(scope="module")
def kernel_dump(tmp_path_factory):
    lines = [wide_programs.PRELUDE]
    for name, (body, _) in KERNELS.items():
        lines.append(f"__attribute__((noipa)) void kernel_{name}(u64 *p, int n) {{ {body} }}")
    calls = " ".join(f"kernel_{name}((u64 *)words, count);" for name in KERNELS)
    lines.append(f"int main(int count, char **words) {{ {calls} return puts(*words); }}")
    executable = build_guest("\n".join(lines), "-O2", *FIXED)
    return dump(executable, tmp_path_factory.mktemp("kernels") / "guest.jar", "widen")


@pytest.mark.parametrize("name", KERNELS)
def test_no_halves_are_left(kernel_dump, name):
    text = function_text(kernel_dump, f"kernel_{name}")
    made = set(re.findall(r"= (i32|i64) (\w+)", text))
    assert KERNELS[name][1] <= {op for kind, op in made if kind == "i64"}, text
    assert {op for kind, op in made if kind == "i32"} <= {"param", "phi", "add"}, text
    assert text.count("store") == 1, text


@pytest.mark.parametrize("kind", ["long long", "unsigned long long"])
@pytest.mark.parametrize("operator", ["/", "%"])
def test_division_by_zero_traps(tmp_path, kind, operator):
    source = f"volatile {kind} x = 5, y; int main(void) {{ return x {operator} y; }}"
    outcome = run(jar_command(translate(build_guest(source, "-O2", *FIXED), tmp_path / "guest.jar")))
    assert outcome.status == SIGFPE
    assert b"main" in outcome.stderr


def test_frame_words_are_forwarded_round_loops(tmp_path):
    source = """
    __attribute__((noipa)) int kernel(int n) {
        volatile int cells[4] = {1, 2, 3, 4};
        cells[n & 3] = 5;
        cells[0] = n;
        while (n--) cells[0] = cells[0] * 3 + n;
        return cells[0];
    }
    int main(int count) { return kernel(count + 8) & 63; }
    """
    executable = build_guest(source, "-O2", *FIXED)
    jar = tmp_path / "guest.jar"
    loads = [function_text(dump(executable, jar, name), "kernel").count("load") for name in ("simplify", "forward")]
    assert loads[1] == loads[0] - 1
    assert_same_as_qemu(executable, jar)
