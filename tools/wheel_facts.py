"""Prints what a TensorFlow wheel says of itself, for a row of data/tensorflow.toml.

python tools/wheel_facts.py tensorflow 2.22.0 linux
"""

from __future__ import annotations

import collections
import re
import struct
import sys
import zipfile

from package_index import open_wheel, wheels

FATBIN_MAGIC = struct.pack("<IHH", 0xBA55ED50, 1, 16)
PTX, BINARY = 1, 2
# Statically linked NVIDIA libraries add a few entries for targets that TensorFlow itself lacks.
STRAY = 40


def _member(archive: zipfile.ZipFile, suffix: str) -> str:
    names = [name for name in archive.namelist() if name.endswith(suffix)]
    return archive.read(names[0]).decode() if names else ""


def requirements(archive: zipfile.ZipFile) -> list[str]:
    return re.findall(r"^Requires-Dist: (.*?)\r?$", _member(archive, "info/METADATA"), re.M)


def cuda_settings(archive: zipfile.ZipFile) -> list[str]:
    """The lines that name CUDA or cuDNN versions. 2.22 has them in a header only."""
    text = _member(archive, "platform/build_info.py") + _member(archive, "/cuda_config.h")
    return re.findall(r"(?i)cud(?:a|nn)_version\w*\W+[\d._]+", text)


def gpu_code(archive: zipfile.ZipFile) -> tuple[list[int], list[int]]:
    """The compute capabilities (61 for 6.1) with binaries and with PTX, from fatbin headers."""
    data = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    seen: collections.Counter[tuple[int, int]] = collections.Counter()
    start = data.find(FATBIN_MAGIC)
    while start >= 0:
        entry = start + 16
        end = min(entry + struct.unpack_from("<Q", data, start + 8)[0], len(data) - 32)
        while entry < end:
            kind, _, header, payload = struct.unpack_from("<HHIQ", data, entry)
            if kind not in (PTX, BINARY) or header == 0:
                break
            seen[kind, struct.unpack_from("<I", data, entry + 28)[0]] += 1
            entry += header + payload
        start = data.find(FATBIN_MAGIC, start + 16)

    def targets(wanted: int) -> list[int]:
        return sorted(arch for (kind, arch), n in seen.items() if kind == wanted and n > STRAY)

    return targets(BINARY), targets(PTX)


def main(package: str, version: str, platform: str) -> None:
    matching = [w for w in wheels(package) if (w.version, w.platform) == (version, platform)]
    if not matching:
        sys.exit(f"{package} {version} has no wheel for {platform}")
    archive = open_wheel(matching[-1])
    print(*requirements(archive), *cuda_settings(archive), sep="\n")
    code, ptx = gpu_code(archive)
    print("code", code, "ptx", ptx)


if __name__ == "__main__":
    main(*sys.argv[1:])
