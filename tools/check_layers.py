"""Fails if a folder of src/ includes one that it may not use, or has #if outside src/os."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def faults() -> Iterator[str]:
    modules = re.findall(r"^add_module\((.*)\)", (SOURCE / "CMakeLists.txt").read_text(), re.M)
    allowed = {line.split()[0]: set(line.split()) for line in modules}
    allowed["cli"] = set(allowed)
    for file in sorted(SOURCE.rglob("*.[ch]pp")):
        name = file.relative_to(SOURCE)
        text = file.read_text(encoding="utf-8")
        for used in set(re.findall(r'^#include "(\w+)/', text, re.M)) - allowed[name.parts[0]]:
            yield f"src/{name} may not use src/{used}"
        if name.parts[0] != "os" and re.search(r"^\s*#\s*if", text, re.M):
            yield f"src/{name} has conditional compilation, which belongs in src/os"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
