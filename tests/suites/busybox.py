"""Debian's own stripped BusyBox: applets that don't fork must print what they do under qemu."""

import shlex
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.debian import busybox, source_package
from tests.support.guest import difference, jar_command, qemu_command, translate
from tests.support.java import java
from tests.support.process import run

# Each stage of a pipeline runs alone. The first reads a long C file.
PIPELINES = {
    "sort": ["sort", "sort -u -r -k 2", "wc -L -w | sort -n", "sort -f | uniq -c | sort -g -s"],
    "sed": [r"sed -E 's/([a-z]+)_([a-z]+)/\2-\1/g; /^ *$/d'", "sed -n '/^local/,/^}/{y/abc/xyz/;H}; ${x;p}'"],
    "awk": [
        """awk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print n[w], w }' | sort""",
        """awk '/if/ { s += length($0) / 7 }; gsub(/[0-9]+/, "<&>") { printf "%6.2f %s\\n", s, toupper($0) }'""",
    ],
    "gzip": ["gzip -9 | gzip -d", "gzip -1 | gunzip", "bzip2 | bunzip2"],
    "sha256sum": ["sha256sum", "sha512sum", "sha3sum", "md5sum"],
    "others": [
        "grep -E -n -i 'str(eam|m)' | cut -d: -f2- | tr a-z A-Z | tac | od -x | base64",
        "factor 9007199254740993",
    ],
}


def _case(name: str) -> Case:
    def play(settings: Settings, scratch: Path) -> None:
        # BusyBox looks at its own name.
        jar = translate(busybox(), scratch / "busybox.jar", *settings.translate_options)
        for pipeline in PIPELINES[name]:
            text = (source_package("zlib") / "deflate.c").read_bytes()
            for stage in map(shlex.split, pipeline.split(" | ")):
                expected = run([*qemu_command(busybox()), *stage], stdin=text)
                if expected.status != 0 or not expected.stdout:
                    raise MismatchError(f"{stage} under qemu: {expected.describe()}")
                actual = run([*jar_command(jar, java(settings.jdks[0])), *stage], stdin=text)
                if problem := difference(expected, actual):
                    raise MismatchError(f"{stage}: {problem}")
                text = expected.stdout

    return Case(f"busybox/{name}", busybox, play)


def cases() -> list[Case]:
    return [_case(name) for name in PIPELINES]
