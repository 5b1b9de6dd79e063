"""A throw and a fork through split methods, as IR in the shape that C++ exceptions and fork need.

Each frame stirs a state of an i32, an i64 and an f64 before its call and after it. Python does the same sums.
"""

import struct
import zipfile
from pathlib import Path

import pytest

from tests.support.guest import jar_command
from tests.support.java import java
from tests.support.process import check, run
from tests.support.toolchain import FERRY

BUILD = Path(FERRY).parents[1]
DEPTH = 6
# Addresses in the program's image.
SCRATCH, RESUMING, FRAMES = 0x400100, 0x400200, 0x400300

FRAME = "Main$C0.frame function reads+writes+moves ( i32 i32 ) ( i32 i64 )"
DECLARATIONS = f"""
declare {FRAME}
declare Main$C0.show function reads+writes+moves ( i32 i32 ) ( )
declare Main$C0.fork function reads+writes ( ) ( i32 )
declare syscall context reads+writes+moves ( i32 i32 i32 i32 i32 i32 ) ( i32 )
declare longJump context writes ( i32 i32 i32 i32 ) ( )
declare jumpFurther context writes ( ) ( )
declare jumpTarget context pure ( ) ( i32 )
"""
SHOW = f"""
function Main$C0.show function reads+writes+moves ( i32 i32 ) ( )
b0:
  %tag = i32 param #0
  %value = i32 param #1
  store full #0 i32:{SCRATCH} %tag
  store full #4 i32:{SCRATCH} %value
  %count = i32 call @syscall i32:4004 i32:1 i32:{SCRATCH} i32:8 i32:0 i32:0
  return
"""
ENTRY = "function call function reads+writes+moves ( i32 i32 i32 i32 i32 ) ( i32 )"
EXIT = "%status = i32 call @syscall i32:4246 i32:0 i32:0 i32:0 i32:0 i32:0\n unreachable"

# The limit, and the steps in each stirring. The last two limits are never met, so frames first come out huge.
MODES = {"whole": (3000, 4), "outlined": (150, 40), "retried": (1000000, 130), "flattened": (1000000, 400)}


def stirring(source, name, steps):
    """From the state %source.a, .b and .c to %name.a, .b and .c."""
    lines = []
    for step in range(steps):
        new = name if step == steps - 1 else f"{name}{step}"
        lines.append(f"""
            %{new}.low = i32 low %{source}.b
            %{new}.product = i32 mul %{source}.a i32:{2 * step + 3}
            %{new}.a = i32 add %{new}.product %{new}.low
            %{new}.wide = i64 zext %{new}.a
            %{new}.b = i64 add %{source}.b %{new}.wide
            %{new}.real = f64 convert %{new}.a
            %{new}.c = f64 add %{source}.c %{new}.real""")
        source = new
    return "".join(lines)


def stir(state, steps):
    a, b, c = state
    for step in range(steps):
        a = (a * (2 * step + 3) + b) % 2**32
        b += a
        c += a - 2**32 * (a >> 31)
    return a, b, c


def opening(steps):
    return f"""
        %start.a = i32 add %seed %depth
        %start.b = i64 zext %seed
        %start.c = f64 convert %depth
        {stirring("start", "before", steps)}"""


def opened(depth, seed, steps):
    return stir(((seed + depth) % 2**32, seed, depth), steps)


def closing(source, name, given, steps):
    """Stirs in the i32 `given`, and leaves %name.sum, which depends on all of the state."""
    return f"""
        %{name}.in.a = i32 xor %{source}.a {given}
        %{name}.in.b = i64 add %{source}.b i64:1
        %{name}.in.c = f64 neg %{source}.c
        {stirring(f"{name}.in", name, steps)}
        %{name}.whole = i64 convert %{name}.c
        %{name}.part = i32 low %{name}.whole
        %{name}.sum = i32 add %{name}.a %{name}.part"""


def closed(state, given, steps):
    a, b, c = stir((state[0] ^ given, state[1] + 1, -state[2]), steps)
    return (a + c) % 2**32, b


def results_of(call):
    return f"""
        %second = i64 result #1 {call}
        %high = i32 high %second
        %given = i32 add {call} %high"""


def combined(results):
    return (results[0] + (results[1] >> 32)) % 2**32


def run_program(folder, version, mode, *functions):
    """Returns the pairs that it shows."""
    paths = [folder / f"{number}.ir" for number in range(len(functions) + 1)]
    for path, text in zip(paths, [SHOW, *functions], strict=True):
        path.write_text(DECLARATIONS + text)
    jar = folder / "program.jar"
    tool = BUILD / "tests" / "bytecode" / "compile_tool"
    check([tool, BUILD / "lib" / "ferry" / "ferry-runtime.jar", jar, str(MODES[mode][0]), *paths])
    with zipfile.ZipFile(jar) as archive:
        code = archive.read("Main$C0.class")
    assert (b"frame$p0" in code) == (mode != "whole")
    assert (b"ferry/runtime/Slots" in code) == (mode == "flattened")
    outcome = run(jar_command(jar, java(version)))
    assert (outcome.status, outcome.stderr) == (0, b"")
    return list(struct.iter_unpack("<II", outcome.stdout))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("version", [17, 25])
def test_a_throw_runs_each_landing_pad_until_it_is_caught(version, mode, tmp_path):
    """The innermost frame throws the depth that is to catch. The frames between clean up, and pass it on."""
    steps = MODES[mode][1]
    frame = f"""
        function {FRAME}
        b0:
          %depth = i32 param #0
          %seed = i32 param #1
          {opening(steps)}
          branch eq %depth i32:0 -> b1 b2
        b1:
          %catcher = i32 load full #0 i32:{FRAMES}
          call @longJump %catcher i32:0 i32:0 i32:0
          unreachable
        b2:
          %deeper = i32 add %depth i32:-1
          %first = i32 call @Main$C0.frame %deeper %before.a
          try -> b3 b4
        b3:
          {results_of("%first")}
          {closing("before", "after", "%given", steps)}
          return %after.sum %after.b
        b4:
          %thrown = i32 get @jumpTarget
          {closing("before", "pad", "%thrown", steps)}
          call @Main$C0.show %depth %pad.sum
          branch eq %thrown %depth -> b5 b6
        b5:
          return %pad.sum %pad.b
        b6:
          call @jumpFurther
          unreachable"""
    entry = f"""
        {ENTRY}
        b0:
          jump -> b1
        b1:
          %catcher = i32 phi b0:i32:1 b1:%next
          store full #0 i32:{FRAMES} %catcher
          %sum = i32 call @Main$C0.frame i32:{DEPTH} %catcher
          call @Main$C0.show i32:100 %sum
          %next = i32 add %catcher i32:1
          branch le %next i32:{DEPTH} -> b1 b2
        b2:
          {EXIT}"""
    expected = []

    def call(depth, seed, catcher):
        state = opened(depth, seed, steps)
        inner = call(depth - 1, state[0], catcher) if depth > 1 else None
        if inner:
            return closed(state, combined(inner), steps)
        results = closed(state, catcher, steps)
        expected.append((depth, results[0]))
        return results if depth == catcher else None

    for catcher in range(1, DEPTH + 1):
        expected.append((100, call(DEPTH, catcher, catcher)[0]))
    assert run_program(tmp_path, version, mode, frame, entry) == expected


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("version", [17, 25])
def test_a_fork_saves_each_frame_and_resumes_it_twice(version, mode, tmp_path):
    """`fork` throws. Each frame saves its call site and live values; its entry then switches on the saved site."""
    steps = MODES[mode][1]
    fork = f"""
        function Main$C0.fork function reads+writes ( ) ( i32 )
        b0:
          %pid = i32 load full #0 i32:{RESUMING}
          branch eq %pid i32:0 -> b1 b2
        b1:
          call @longJump i32:0 i32:0 i32:0 i32:0
          unreachable
        b2:
          return %pid"""
    frame = f"""
        function {FRAME}
        b0:
          %depth = i32 param #0
          %seed = i32 param #1
          %record = i32 mul %depth i32:32
          %site = i32 load full #{FRAMES} %record
          %saved.a = i32 load full #{FRAMES + 4} %record
          %saved.b = i64 load full #{FRAMES + 8} %record
          %saved.bits = i64 load full #{FRAMES + 16} %record
          %saved.c = f64 bitcast %saved.bits
          switch %site -> b1 1:b2 2:b4
        b1:
          {opening(steps)}
          call @Main$C0.show %depth %before.a
          branch eq %depth i32:0 -> b2 b4
        b2:
          %one.a = i32 phi b0:%saved.a b1:%before.a
          %one.b = i64 phi b0:%saved.b b1:%before.b
          %one.c = f64 phi b0:%saved.c b1:%before.c
          %pid = i32 call @Main$C0.fork
          try -> b3 b6
        b3:
          {closing("one", "forked", "%pid", steps)}
          return %forked.sum %forked.b
        b4:
          %two.a = i32 phi b0:%saved.a b1:%before.a
          %two.b = i64 phi b0:%saved.b b1:%before.b
          %two.c = f64 phi b0:%saved.c b1:%before.c
          %deeper = i32 add %depth i32:-1
          %first = i32 call @Main$C0.frame %deeper %two.a
          try -> b5 b6
        b5:
          {results_of("%first")}
          {closing("two", "after", "%given", steps)}
          return %after.sum %after.b
        b6:
          %live.site = i32 phi b2:i32:1 b4:i32:2
          %live.a = i32 phi b2:%one.a b4:%two.a
          %live.b = i64 phi b2:%one.b b4:%two.b
          %live.c = f64 phi b2:%one.c b4:%two.c
          %live.bits = i64 bitcast %live.c
          store full #{FRAMES} %record %live.site
          store full #{FRAMES + 4} %record %live.a
          store full #{FRAMES + 8} %record %live.b
          store full #{FRAMES + 16} %record %live.bits
          call @jumpFurther
          unreachable"""
    entry = f"""
        {ENTRY}
        b0:
          %never = i32 call @Main$C0.frame i32:{DEPTH} i32:7
          try -> b2 b1
        b1:
          %pid = i32 phi b0:i32:101 b1:%next
          store full #0 i32:{RESUMING} %pid
          %sum = i32 call @Main$C0.frame i32:{DEPTH} i32:0
          call @Main$C0.show %pid %sum
          %next = i32 add %pid i32:1
          branch eq %pid i32:101 -> b1 b2
        b2:
          {EXIT}"""
    states = [opened(DEPTH, 7, steps)]
    for depth in reversed(range(DEPTH)):
        states.append(opened(depth, states[-1][0], steps))
    expected = [(DEPTH - index, state[0]) for index, state in enumerate(states)]
    for pid in (101, 102):
        results = (pid, 0)
        for state in reversed(states):
            results = closed(state, combined(results), steps)
        expected.append((pid, results[0]))
    assert run_program(tmp_path, version, mode, fork, frame, entry) == expected
