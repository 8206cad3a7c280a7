"""Writes data/pci.toml to standard output, from a copy of pci.ids.

python tools/list_pci_ids.py /usr/share/misc/pci.ids
"""

from __future__ import annotations

import collections
import re
import sys
import textwrap
import tomllib
from pathlib import Path

HEADER = """\
# Made by tools/list_pci_ids.py; do not edit. The device ids and names of NVIDIA's GPUs are from
# the PCI ID Repository (pci-ids.ucw.cz, version {version}), by Martin Mares, Albert Pool and its
# volunteers. The compute capability follows from the chip, by the `chips` of gpus.toml.
"""
BEFORE_FERMI = re.compile(r"NV\d|G\d\d|GT\d|C\d\d|MCP\d|ION")
NOT_A_GPU = re.compile(r"Audio|USB|NVSwitch|bridge|PCIe host|Controller|Reserved", re.I)


def main(pci_ids: str) -> None:
    text = Path(pci_ids).read_text(encoding="utf-8")
    families = tomllib.loads((Path(__file__).parents[1] / "data/gpus.toml").read_text())["family"]
    vendor = re.split(r"\n(?=[0-9a-f])", text[text.index("\n10de ") + 1 :], maxsplit=1)[0]
    devices: dict[str, list[str]] = collections.defaultdict(list)
    older = []
    for device, label in re.findall(r"^\t([0-9a-f]{4})  (.*)$", vendor, re.M):
        if NOT_A_GPU.search(label):
            continue
        family = next((f for f in families if label.startswith(tuple(f["chips"]))), None)
        if family:
            name = re.sub(r"^.*?\[|\].*$", "", label).split(" / ")[0]
            devices[family["capability"]].append(f'  "{device} {name}",')
        elif BEFORE_FERMI.match(label) and "[" in label:
            older.append(device)

    print(HEADER.format(version=re.findall(r"Version: (\S+)", text)[0]))
    print('before_fermi = """', *textwrap.wrap(" ".join(older), 100), '"""', sep="\n")
    for family in families:
        print(f'\n[[family]]\ncapability = "{family["capability"]}"')
        print("devices = [", *devices[family["capability"]], "]", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
