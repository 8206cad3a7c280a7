"""Brings data/gpu_code.toml up to date with data/wheels.toml.

python3 tools/list_gpu_code.py [SERIES...]

It downloads one wheel of each GPU release that the file lacks, or of the series that are named.
"""

from __future__ import annotations

import sys

from gpu_modules import modules_of
from list_wheels import real_wheels
from package_index import Wheel, download_wheel
from pages import ROOT, Row, covers, data, numbers, series_of

FILE = ROOT / "data/gpu_code.toml"
HEADER = """\
# Made by tools/list_gpu_code.py from the wheels; do not edit.
# The GPU code of each release, as kinds of module: the compute capabilities that such a module has
# machine code for, those that it has PTX for, and the version of that PTX. PTX for "9.0a" compiles
# for 9.0 alone. A kind is [machine code, PTX, PTX version].
"""

# The kinds of module, by system and release.
Table = dict[tuple[str, str], list[list[str]]]


def gpu_package(version: str) -> str:
    return "tensorflow-gpu" if numbers(version) < (2, 1) else "tensorflow"


def gpu_releases() -> list[tuple[str, str]]:
    """Every Linux release has GPU code. On Windows, only those of data/tensorflow.toml have."""
    builds: list[Row] = data("tensorflow.toml")["build"]
    return [
        (row["platform"], version)
        for row in data("wheels.toml")["wheels"]
        for version, *_ in row["releases"]
        if row["package"] == gpu_package(version)
        and (row["platform"] == "linux" or any(covers(b, version, row["platform"]) for b in builds))
    ]


def kinds_in(wheel: Wheel) -> list[list[str]]:
    with download_wheel(wheel) as archive:
        modules = modules_of(archive)
    return sorted([" ".join(one.code), " ".join(one.ptx), one.isa] for one in modules)


def load() -> Table:
    rows = data(FILE.name).get("code", []) if FILE.exists() else []
    return {(row["os"], version): row["modules"] for row in rows for version in row["tensorflow"]}


def text_of(table: Table) -> str:
    """Releases with the same code share a row."""
    rows: dict[tuple[str, str], list[str]] = {}
    for system, version in sorted(table, key=lambda key: (key[0], numbers(key[1]))):
        modules = "".join(f"  {kind},\n" for kind in table[system, version])
        rows.setdefault((system, modules), []).append(version)
    text = HEADER
    for (system, modules), versions in rows.items():
        text += f"\n[[code]]\nos = '{system}'\ntensorflow = {versions}\nmodules = [\n{modules}]\n"
    return text.replace("'", '"')


def main(*again: str) -> None:
    table = load()
    for system, version in sorted(gpu_releases(), key=lambda one: numbers(one[1]), reverse=True):
        if (system, version) in table and series_of(version) not in again:
            continue
        wheels = [
            one for one in real_wheels(gpu_package(version), system) if one.version == version
        ]
        table[system, version] = kinds_in(wheels[-1])
        print(system, version, table[system, version], flush=True)
        FILE.write_text(text_of(table), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
