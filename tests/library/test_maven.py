"""The guide's steps, from an install to a passing Maven test."""

import re

from tests.support.cache import ROOT
from tests.support.library import EXAMPLES, HOME, maven
from tests.support.process import check, run


def files_of_the_guide():
    guide = (ROOT / "docs/libraries.md").read_text()
    return dict(re.findall(r"^`([\w/.]+)`[^\n]*:\n\n```\w*\n(.*?)^```", guide, re.MULTILINE | re.DOTALL))


def test_the_guide(tmp_path):
    project, home = tmp_path / "my project", tmp_path / "home"
    check(["cmake", "--install", HOME, "--prefix", home])
    for name, text in files_of_the_guide().items():
        assert text == (EXAMPLES / "text" / name).read_text()
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    env = {"FERRY_HOME": str(home), "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    assert "Tests run: 1, Failures: 0, Errors: 0" in check(maven(project, "test"), env=env)

    source = project / "src/main/c/text.c"
    source.touch()
    assert "demo.Text is up to date" in check(maven(project, "generate-sources"), env=env)
    source.write_text("int broken(void) { return missing; }")
    outcome = run(maven(project, "generate-sources"), env=env)
    assert outcome.status == 1
    assert re.search(rb"src/main/c/text.c:1:\d+: error", outcome.stdout)
