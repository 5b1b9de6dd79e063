"""The decoder and printer agree with binutils."""

import re
from pathlib import Path

from tests.support.process import check
from tests.support.toolchain import FERRY

TOOL = Path(FERRY).parents[1] / "tests" / "mips" / "sample_tool"

# Even with no-aliases, objdump has other names for some encodings.
SPELLINGS = [
    (r"^ror ", "rotr "),
    (r"^rorv ", "rotrv "),
    (r"^neg(u?) (\w+),", r"sub\1 \2,zero,"),
    (r"^(divu?) zero,", r"\1 "),
    (r"^(jalr(?:\.hb)?) (\w+)$", r"\1 ra,\2"),
    (r"^(bc1\w+) 0x", r"\1 $fcc0,0x"),
    (r"^(c\.\w+\.[sd]) \$f(\d)", r"\1 $fcc0,$f\2"),
    (r"^(t(?:eq|ne|geu?|ltu?) \w+,\w+)$", r"\1,0"),
    (r"^(syscall|break|sync) $", r"\1 0"),
]


def decimal(text):
    return re.sub(r"0x[0-9a-f]+", lambda number: str(int(number[0], 16)), text)


def in_our_spelling(text):
    for pattern, replacement in SPELLINGS:
        text = re.sub(pattern, replacement, text)
    if codes := re.fullmatch(r"break (\w+)(?:,(\w+))?", text):
        text = f"break {int(codes[1], 0) << 10 | int(codes[2] or '0', 0)}"
    return decimal(text)


def objdump(words, path):
    path.write_bytes(b"".join(int(word, 16).to_bytes(4, "little") for word in words))
    options = ["-Dz", "-EL", "-bbinary", "-mmips:isa32r2", "--adjust-vma=0x400000"]
    names = "-Mno-aliases,gpr-names=32,fpr-names=numeric,hwr-names=numeric,cp1-names=numeric"
    rows = [line.split("\t") for line in check(["mipsel-linux-gnu-objdump", *options, names, path]).splitlines()]
    return [f"{row[2]} {''.join(row[3:])}" for row in rows if len(row) > 2]


def test_every_word_prints_as_binutils_prints_it(tmp_path):
    words, ours = zip(*(line.split(" ", 1) for line in check([TOOL]).splitlines()), strict=True)
    theirs = [in_our_spelling(text) for text in objdump(words, tmp_path / "words")]
    mnemonics = {text.split()[0] for text in ours} - {".word"}
    assert len(mnemonics) > 200
    wrong = []
    for word, our, their in zip(words, ours, theirs, strict=True):
        # What we refuse must be no instruction of ours: privileged, another coprocessor's, or an extension's.
        foreign = their.split()[0] not in mnemonics or "$ac" in their
        # clz and clo name their destination twice, and are unpredictable when the two differ.
        if our.startswith("cl") and int(word, 16) >> 16 & 31 != int(word, 16) >> 11 & 31:
            continue
        if decimal(our) != their and not (our.startswith(".word") and foreign):
            wrong.append((word, our, their))
    assert not wrong, "\n".join(map(str, wrong[:40]))
