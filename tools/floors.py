"""Holds each folder of src/ to its floor: it includes only from itself and from floors below."""

from pathlib import Path

from tools.project import Result, includes, sources, verdict

FLOORS = [
    ["base"],
    ["ir", "mips", "elf", "classfile", "jar", "disfile", "styx", "tls"],
    ["bytecode", "native"],
    ["toolchain", "translate", "jvm", "limbo", "dis"],
    ["cli"],
]
FLOOR_OF = {folder: floor for floor, folders in enumerate(FLOORS, 1) for folder in folders}


def problem(folder: str, included: str) -> str | None:
    """What is wrong with a file in src/`folder` that includes `included`."""
    parts = Path(included).parts
    if folder not in FLOOR_OF:
        return f"src/{folder} has no floor in tools/floors.py"
    if parts[0] not in FLOOR_OF or ".." in parts:
        return f'name "{included}" by its path from src/'
    if parts[0] != folder and FLOOR_OF[parts[0]] >= FLOOR_OF[folder]:
        return f"{folder} (floor {FLOOR_OF[folder]}) may not include {parts[0]} (floor {FLOOR_OF[parts[0]]})"
    return None


def floors() -> Result:
    return verdict(
        [
            f"{path}:{line}: error: {cause}"
            for path in sources("*.c", "*.h", "*.def", under="src")
            for line, name in includes(path)
            if (cause := problem(path.parts[1], name))
        ]
    )
