"""Prints what a TensorFlow wheel says of itself, for a row of data/tensorflow.toml.

python tools/wheel_facts.py tensorflow 2.22.0 linux
"""

from __future__ import annotations

import re
import sys
import zipfile

from package_index import open_wheel, wheels


def _member(archive: zipfile.ZipFile, suffix: str) -> str:
    names = [name for name in archive.namelist() if name.endswith(suffix)]
    return archive.read(names[0]).decode() if names else ""


def metadata(archive: zipfile.ZipFile, field: str) -> list[str]:
    return re.findall(rf"^{field}: (.*?)\r?$", _member(archive, "info/METADATA"), re.M)


def requirements(archive: zipfile.ZipFile) -> list[str]:
    return metadata(archive, "Requires-Dist")


def _build_files(archive: zipfile.ZipFile) -> str:
    """2.22 has its settings in the header only, and old releases for Windows have no header."""
    return _member(archive, "platform/build_info.py") + _member(archive, "/cuda_config.h")


def build_settings(archive: zipfile.ZipFile) -> dict[str, str]:
    """The versions of NVIDIA's libraries, by the name of their setting."""
    setting = r"(?i)\b((?:TF_)?cu[a-z]+_version\w*)['\"]?[ ,:=]+['\"]([\d._]+)"
    return dict(re.findall(setting, _build_files(archive)))


def cuda_and_cudnn(settings: dict[str, str]) -> tuple[str, str]:
    """Such as ("11.2", "8"), which on Windows are written 64_112 and 64_8. Empty if not said."""

    def setting(name: str) -> str:
        keys = (f"TF_{name.upper()}_VERSION", f"{name}_version", f"{name}_version_number")
        return next((settings[key] for key in keys if key in settings), "")

    cuda = re.sub(r"^64_(\d+)(\d)$", r"\1.\2", setting("cuda"))
    return ".".join(cuda.split(".")[:2]), setting("cudnn").removeprefix("64_").partition(".")[0]


def declared_capabilities(archive: zipfile.ZipFile) -> list[int]:
    """The compute capabilities (61 for 6.1) in the build's settings. Old releases have none."""
    text = _build_files(archive)
    if targets := re.findall(r"'(?:sm|compute)_(\d+)'", text):
        return sorted(set(map(int, targets)))
    line = "".join(re.findall(r"#define TF_CUDA_\w*CAPABILITIES(.*)", text))
    return sorted({int(target) for target in re.findall(r"\d+", line.replace(".", ""))})


def main(package: str, version: str, platform: str) -> None:
    matching = [w for w in wheels(package) if (w.version, w.platform) == (version, platform)]
    if not matching:
        sys.exit(f"{package} {version} has no wheel for {platform}")
    archive = open_wheel(matching[-1])
    settings = (f"{name} {value}" for name, value in build_settings(archive).items())
    print(*requirements(archive), *settings, sep="\n")
    print("capabilities", declared_capabilities(archive))


if __name__ == "__main__":
    main(*sys.argv[1:])
