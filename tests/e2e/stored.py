"""The samples in tests/stored: KIND-FORMAT.json, each written by a real run, with its folder
renamed to /samples. A sample is never changed; a new format gets a new one beside it."""

import json
from pathlib import Path

STORED = Path(__file__).resolve().parents[1] / "stored"


def sample(name, system, root):
    """The document, as that system would have written it under `root`."""

    def moved(value):
        if isinstance(value, dict):
            return {key: moved(member) for key, member in value.items()}
        if isinstance(value, list):
            return [moved(item) for item in value]
        if isinstance(value, str) and value.startswith("/samples/"):
            return system.path(root / value.removeprefix("/samples/"))
        return value

    return moved(json.loads((STORED / f"{name}.json").read_text(encoding="utf-8")))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def lay_out_environment(system, root):
    """The environment "work" in root/home, with a few files in place of Python and its packages."""
    prefix = root / "home/envs/work"
    for name, path in {
        "name-1": root / "home/names/work.json",
        "cache-1": root / "home/caches/cache.json",
        "connections-1": root / "home/connections/work.json",
        "kernel-1": root / "kernels/gpuready-work/kernel.json",
        "manifest-1": prefix / ".gpuready/manifest.json",
        "lock-1": prefix / "gpuready.lock",
    }.items():
        save(path, sample(name, system, root))
    files = ["bin/python", "conda-meta/history", "lib/a/b.py", "lib/c.py", "share/d"]
    for file in files:
        save(prefix / file, file)
    save(prefix / "conda-meta/python-3.10-0.json", {"files": files})
    save(prefix / ".gpuready/setup.log", "log")
    save(prefix / "notebook.ipynb", "mine")
    save(root / "home/cache/uv/simple-v1/page", "kept")
    return prefix
