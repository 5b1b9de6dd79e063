"""The formatters. They check in `make test`, and rewrite the sources when this module is run."""

import sys

from tools.project import JAVA_TOOLS, QUICK_JVM, Result, run, run_module, sources


def clang_format(rewrite: bool = False) -> Result:
    mode = ["-i"] if rewrite else ["--dry-run", "--Werror"]
    return run("clang-format-14", *mode, *sources("*.c", "*.h", "*.cpp"))


def google_java_format(rewrite: bool = False) -> Result:
    mode = ["--replace"] if rewrite else ["--dry-run", "--set-exit-if-changed"]
    return run("java", *QUICK_JVM, "-jar", JAVA_TOOLS / "google-java-format.jar", *mode, *sources("*.java"))


def ruff_format(rewrite: bool = False) -> Result:
    return run_module("ruff", "format", "--quiet", *([] if rewrite else ["--diff"]), *sources("*.py"))


if __name__ == "__main__":
    total = clang_format(rewrite=True) + google_java_format(rewrite=True) + ruff_format(rewrite=True)
    print(total.output, end="")
    sys.exit(total.failed)
