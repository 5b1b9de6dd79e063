"""The ways to compile and to translate that tests run under."""

# Debian's compiler makes position-independent code by default; `ferry cc` doesn't.
FIXED = ("-fno-pie", "-mno-shared", "-mplt")

TRANSLATIONS = {
    "default": (),
    "split": ("--method-limit", "200", "--check"),
    "unoptimized": ("--no-optimize", "--check"),
}
