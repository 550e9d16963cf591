"""The frozen copy of ABI 1, and copies of it with a change."""

import re
import shutil
from pathlib import Path

FROZEN = Path(__file__).resolve().parent / "1"
SIZED_STRUCT = re.compile(
    r"(typedef struct \w+ \{\n    size_t struct_size;.*?\n)(\} \w+;)", re.DOTALL
)


def copy_of(include: Path, folder: Path) -> Path:
    return Path(shutil.copytree(include, folder / "include"))


def grow_every_sized_struct(include: Path) -> int:
    """Gives how many there are."""
    total = 0
    for header in include.rglob("*.h"):
        text, count = SIZED_STRUCT.subn(r"\1    void *later[3];\n\2", header.read_text())
        header.write_text(text)
        total += count
    return total
