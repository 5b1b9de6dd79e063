"""The shell and the commands."""

import os
import re

import pytest

from tests.support.limbo import dis, output_of, sh

SCRIPTS = [
    ("echo a  'b  c' 'it''s' '' x'*'y # comment", "a b  c it's  x*y\n"),
    ("echo a | cat | cat; echo -n b", "a\nb"),
    ("echo a > f; echo b >> f; cat < f; > g cat f f; cat g", "a\nb\n" * 3),
    (
        "cat absent >[2] f; cat absent >[2=1] | cat > g; cat f g",
        "cat: cannot open absent: 'absent' file does not exist\n" * 2,
    ),
    ("{echo a; echo b} | {cat; echo c}", "a\nb\nc\n"),
    ("{exit bad} > f && echo no || echo $status; echo a && echo b || echo no", "bad\na\nb\n"),
    ("mkdir d; cd d; x=a 'b c'; mkdir $x; ls; echo [$x] $unset.", "a\nb c\n[a b c] .\n"),
    ("mkdir -p d/e; > d/a.b; > d/c.b; > d/.h.b; echo d/*.b ?/? *.z 'd/*'", "d/a.b d/c.b d/e *.z d/*\n"),
    ("{sleep 0.05; echo late} & echo early; wait; echo end", "early\nlate\nend\n"),
    ("{sleep 99; echo no} & kill -g $apid; wait; echo end", "end\n"),
    ("cat /dev/zero | echo done", "done\n"),
    ("mkdir -p a/b; cd a/b; echo x > f; cd ..; cat b/f; cd; ls a", "x\nb\n"),
    ("mkdir a b; > a/1; > b/1; > b/2; bind -a b a; ls a; unmount b a; ls a b", "1\n2\na/1\nb/1\nb/2\n"),
    (
        "mkdir -p d/a; cd d; echo x > a/f; cp -r a b; cp a/f g; cp g b; rm -r a; rm -f absent; cat b/*; ls",
        "x\nx\nb\ng\n",
    ),
    ("echo 'echo $2 $*' > s; sh s a b", "b a b\n"),
    ("echo 'a\nb' |\n cat", "a\nb\n"),
    ("mkdir -p dis/lib; echo ok", "ok\n"),
    ("{\n# a comment\n{ echo 'a\n\n''b' &&\n\n echo c\n}\n} | cat\necho d", "a\n\n'b\nc\nd\n"),
]


@pytest.mark.parametrize(("commands", "output"), SCRIPTS)
def test_a_script_prints(tmp_path, commands, output):
    assert output_of(sh(tmp_path, commands)) == output


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("absent", "sh: cannot run absent"),
        ("echo 'a", "ends within a command"),
        ("{ rm f\n", "ends within a command"),
        ("echo }\nrm f", "unexpected }"),
        ("echo a | ; echo b", "expected a command"),
        ("echo }", "unexpected }"),
        ("cat < absent", "cannot open absent"),
        ("ls -z", "usage: ls"),
        ("ls absent | cat", "cannot list absent"),
        ("cp f ./f", "the same file"),
        ("cat f >> f", "is the output too"),
        ("mkdir d; cp -r d d/e; cp -r d d/e", "into itself"),
        ("mkdir f", "already exists"),
        ("kill 99", "cannot kill 99"),
        ("mount tcp!127.0.0.1!70000 /n/remote", "bad network address"),
    ],
)
def test_a_failure_has_a_cause_and_loses_nothing(tmp_path, commands, cause):
    (tmp_path / "f").write_text("kept")
    outcome = sh(tmp_path, commands)
    assert outcome.status == 1 and cause in outcome.stderr.decode() and (tmp_path / "f").read_text() == "kept"


def test_commands_come_from_the_input_as_windows_saves_it(tmp_path):
    (tmp_path / "dis/lib").mkdir(parents=True)
    assert output_of(dis(tmp_path, "sh", stdin="\ufeffecho a\r\n{\r\necho 'b\r\nc'\r\n}\r\n".encode())) == "a\nb\nc\n"


def test_a_host_file_with_a_devices_name_is_hidden(tmp_path):
    for name in ("chan", "dev", "dis", "env", "fd", "net", "prog"):
        (tmp_path / name).write_text("kept")
    assert output_of(sh(tmp_path, "x=set; echo $x | cat; echo > /dev/null; ls /net/cs")) == "set\n/net/cs\n"
    assert {path.read_text() for path in tmp_path.iterdir()} == {"kept"}


def test_rm_does_not_go_through_a_link(tmp_path):
    for name in ("kept", "doomed"):
        (tmp_path / name).mkdir()
    (tmp_path / "kept/file").touch()
    (tmp_path / "doomed/link").symlink_to("../kept")
    output_of(sh(tmp_path, "rm -r doomed"))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept"]


def test_ls_gives_details(tmp_path):
    (tmp_path / "f").write_text("abc")
    (tmp_path / "f").chmod(0o640)
    os.utime(tmp_path / "f", (0, 951827696))
    assert re.fullmatch(r"-rw-r----- \S+ \S+ +3 2000-02-29 12:34 f\n", output_of(sh(tmp_path, "ls -l f")))


def test_ps_and_ns_show_the_machine(tmp_path):
    output = output_of(
        sh(tmp_path, "sleep 99 & sleep 0.01; ps; cat /prog/$apid/stack; kill $apid; mkdir d; bind d /n/local; ns")
    )
    assert re.search(r"release +\d+K Sleep\n.*/dis/sleep.dis\n.*bind /d /n/local\ncd /\n", output, re.DOTALL)
