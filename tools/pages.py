"""What the tools that read data/ or write a page of docs/ share."""

import functools
import sys
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Row = dict[str, Any]


@functools.cache
def data(name: str) -> Row:
    return tomllib.loads((ROOT / "data" / name).read_text(encoding="utf-8"))


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def series_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def within(versions: str, version: str) -> bool:
    """A range such as "2.5-2.10" includes every patch of its last series."""
    first, _, last = versions.partition("-")
    lowest, highest = numbers(first), numbers(last or first)
    return lowest <= numbers(version) and numbers(version)[: len(highest)] <= highest


def covers(row: Row, version: str, system: str) -> bool:
    return within(row["tensorflow"], version) and system in row["os"]


def gpu_modules_of(version: str, system: str) -> list[list[str]]:
    """The kinds of module in data/gpu_code.toml; none for a release that it lacks."""
    rows = data("gpu_code.toml")["code"]
    return next(
        (r["modules"] for r in rows if r["os"] == system and version in r["tensorflow"]), []
    )


def table(head: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def write_or_check(name: str, text: str) -> int:
    """Writes docs/NAME. With --check it writes nothing, and fails if the page is stale."""
    page, tool = ROOT / "docs" / name, f"python3 tools/{Path(sys.argv[0]).name}"
    if sys.argv[1:] == []:
        page.write_text(text, encoding="utf-8")
    elif sys.argv[1:] != ["--check"]:
        print(f"usage: {tool} [--check]", file=sys.stderr)
        return 2
    elif not page.exists() or page.read_text(encoding="utf-8") != text:
        print(f"docs/{name} is stale. Run: {tool}", file=sys.stderr)
        return 1
    return 0
