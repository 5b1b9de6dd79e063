"""What qemu can't show of processes: limits, several programs in a JAR, outside signals, and frames in any shape."""

import os
import pty
import re
import signal
import subprocess
import termios
import zipfile
from pathlib import Path

import pytest

from tests.support.debian import busybox
from tests.support.guest import build_guest, difference, jar_command, qemu_command, translate
from tests.support.process import run
from tests.support.toolchain import FERRY, MIPS_GCC

GUESTS = Path(__file__).with_name("guests")
ECHO = '#include <stdio.h>\nint main(int n, char **v) { while (*v) printf("<%s>", *v++); return n; }\n'
RUNNER = (
    "#include <stdio.h>\n#include <unistd.h>\nint main(int n, char **v) { execvp(v[1], v + 1); perror(0); return 9; }\n"
)
HANDLER = r"""
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>
static volatile sig_atomic_t got;
static void note(int signal) { got = signal; }
int main(void) {
    struct termios modes;
    signal(SIGINT, note);
    signal(SIGTERM, note);
    if (tcgetattr(0, &modes) == 0) {
        modes.c_lflag &= ~(ECHO | ICANON);
        tcsetattr(0, TCSANOW, &modes);
    }
    sleep(2);
    write(1, "ready\n", 6);
    while (!got) {}
    return 40 + got;
}
"""


@pytest.mark.parametrize(
    ("flags", "options"),
    [(["-O0"], ["--method-limit=200", "--check"]), (["-Os", "-s"], ["--no-optimize"]), (["-O2"], ["--emit=java"])],
)
def test_a_fork_keeps_frames_of_any_shape(tmp_path, flags, options):
    executable = build_guest(GUESTS / "forks.c", *flags)
    jar = translate(executable, tmp_path / "forks.jar", *options)
    for folder in ("qemu", "jar"):
        (tmp_path / folder).mkdir()
    problem = difference(
        run(qemu_command(executable), cwd=tmp_path / "qemu"), run(jar_command(jar), cwd=tmp_path / "jar")
    )
    assert problem is None, problem


def test_a_bomb_or_a_leak_meets_a_limit(guest, tmp_path):
    outcome = run(jar_command(guest("limits").path, flags=["-Xmx600m"]), cwd=tmp_path)
    assert outcome.status == 0, outcome.describe()
    children, *others = outcome.stdout.decode().splitlines()
    assert re.fullmatch(r"\d\d children, then EAGAIN", children)
    assert others == ["511 threads, then EAGAIN", "1021 descriptors, then EMFILE"]


def test_exec_runs_the_jars_other_programs(tmp_path):
    echo = build_guest(ECHO)
    jar = translate(build_guest(RUNNER), tmp_path / "run.jar", f"--with=/bin/é cho={echo}", f"--with=/no/where={echo}")
    (tmp_path / "script").write_text("#!/no/where one argument\n")
    (tmp_path / "script").chmod(0o755)
    for words, printed in [
        (["/no/where", "a b"], "</no/where><a b>"),
        (["é cho"], "<é cho>"),
        (["./script", "x"], "</no/where><one argument><./script><x>"),
        (["/proc/self/exe", "/no/where"], "</no/where>"),
    ]:
        outcome = run([*jar_command(jar), *words], cwd=tmp_path, env={"PATH": f"/bin:{os.environ['PATH']}"})
        assert (outcome.stdout.decode(), outcome.status) == (printed, printed.count("<")), outcome.describe()


def test_exec_of_an_untranslated_program_names_the_remedy(tmp_path):
    jar = translate(build_guest(RUNNER.replace("execvp", "execv")), tmp_path / "run.jar")
    outcome = run([*jar_command(jar), build_guest(ECHO)])
    assert outcome.status == 9
    assert b"put ferry.jar beside this JAR" in outcome.stderr


def test_a_jar_has_only_the_runtime_that_it_can_reach(guest, tmp_path):
    plain = zipfile.ZipFile(translate(build_guest(ECHO), tmp_path / "echo.jar")).namelist()
    assert not [name for name in plain if re.search("Socket|Exec|Clone|Spim|resume", name)]
    assert "ferry/runtime/StreamSocket.class" in zipfile.ZipFile(guest("sockets").path).namelist()


@pytest.mark.parametrize("path", ["bin/sh", "/bin/../sh", "/bin/", "/bin/sh="])
def test_with_needs_a_plain_path(tmp_path, path):
    outcome = run([FERRY, "translate", "a", "-o", tmp_path / "a.jar", "--with", path if "=" in path else f"{path}=b"])
    assert outcome.status == 2
    assert b"--with takes a plain absolute path" in outcome.stderr


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_busy_loop_hears_the_host_and_the_terminal_is_restored(tmp_path, sent):
    jar = translate(build_guest(HANDLER, "-O2"), tmp_path / "handler.jar")
    master, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        jar_command(jar, flags=()), stdin=terminal, stdout=subprocess.PIPE, preexec_fn=default
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        during = termios.tcgetattr(terminal)
        process.send_signal(sent)
        assert process.wait(60) == 40 + sent
    assert during[3] == before[3] & ~(termios.ECHO | termios.ICANON)
    assert termios.tcgetattr(terminal) == before
    os.close(master)
    os.close(terminal)


def test_a_shell_runs_pipelines_and_background_jobs(tmp_path):
    jar = translate(busybox(), tmp_path / "busybox.jar")
    for lines, name in enumerate(["a.c", "b.c"], 1):
        (tmp_path / name).write_text("\n" * lines)
    script = 'find . -name "*.c" | xargs wc -l | sort -n > sizes & wait; (sleep 1; echo late >> sizes) & exit 3'
    assert run([*jar_command(jar), "sh", "-c", script], cwd=tmp_path).status == 3
    assert (tmp_path / "sizes").read_text().split() == ["1", "./a.c", "2", "./b.c", "3", "total", "late"]


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (
            "#include <future>\n#include <iostream>\n#include <thread>\n"
            "int main() { auto f = std::async(std::launch::async, [] { throw 7; }); std::thread([] {}).join();\n"
            "  try { f.get(); } catch (int n) { std::cout << n; } }\n",
            ["-xc++"],
        ),
        (
            "#include <omp.h>\n#include <stdio.h>\nint main(void) { long sum = 0; int most = 0;\n"
            "#pragma omp parallel for num_threads(3) reduction(+:sum) reduction(max:most)\n"
            "  for (int i = 0; i < 30000; i++) sum += i, most = omp_get_thread_num();\n"
            '  printf("%ld %d", sum, most); }\n',
            ["-xc", "-fopenmp"],
        ),
    ],
    ids=["std::thread", "OpenMP"],
)
def test_libraries_of_threads(tmp_path, source, flags):
    built = run([*MIPS_GCC.cc, "-O2", *flags, "-", "-lstdc++", "-lm", "-o", tmp_path / "guest"], stdin=source.encode())
    assert built.status == 0, built.describe()
    outcome = run(jar_command(translate(tmp_path / "guest", tmp_path / "guest.jar")))
    assert (outcome.status, outcome.stdout) == (0, b"7" if "-xc++" in flags else b"449985000 2"), outcome.describe()
