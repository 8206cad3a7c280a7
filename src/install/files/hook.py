"""Lets TensorFlow find this environment's own CUDA without activation. Written by gpuready.

It runs whenever this Python starts, so it imports nothing heavy and sleeps until TensorFlow is
imported. It must work on Python 3.5.
"""

import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN_FOLDER = ".gpuready"


def _prefix() -> str:
    levels = 3 if sys.platform == "win32" else 4
    folder = os.path.abspath(__file__)
    for _ in range(levels):
        folder = os.path.dirname(folder)
    return folder


def _decode_own_paths_again() -> None:
    """Without a locale, Python 3.7 decodes its own paths as ASCII before it switches to UTF-8.

    TensorFlow and protobuf then fail under a folder with Chinese in its name.
    """
    for paths in (sys.path, site.PREFIXES):
        paths[:] = [os.fsdecode(os.fsencode(path)) for path in paths]
    for name in ("prefix", "exec_prefix", "base_prefix", "base_exec_prefix", "executable"):
        setattr(sys, name, os.fsdecode(os.fsencode(getattr(sys, name))))


def _ignore_user_packages() -> None:
    """Packages from `pip install --user` would hide the pinned ones; a venv ignores them too."""
    if site.ENABLE_USER_SITE and site.USER_SITE:
        user_site = os.path.abspath(site.USER_SITE)
        sys.path[:] = [path for path in sys.path if not path.startswith(user_site)]
        site.ENABLE_USER_SITE = False


def _load_libraries(paths: "list[str]") -> None:
    """Once a library is loaded, every request for its name gets this copy."""
    import ctypes

    for path in paths:
        try:
            ctypes.CDLL(path)
        except OSError as error:
            sys.stderr.write("gpuready: cannot load " + path + ": " + str(error) + "\n")


def _set_for_tensorflow(name: str, value: str) -> None:
    os.environ[name] = value
    if sys.platform == "win32" and any(ord(character) > 127 for character in value):
        # TensorFlow takes what getenv returns for UTF-8, and the C runtime gives it the ANSI page.
        import ctypes

        ctypes.cdll.ucrtbase._putenv((name + "=" + value).encode("utf-8"))


def _put_first_on_path(folder: str) -> None:
    path = os.environ.get("PATH", os.defpath)
    if os.path.isdir(folder) and not path.startswith(folder):
        os.environ["PATH"] = folder + os.pathsep + path


def _point_xla_at(folder: str) -> None:
    flags = os.environ.get("XLA_FLAGS", "")
    escaped = folder.replace("\\", "\\\\").replace('"', '\\"')
    flag = '--xla_gpu_cuda_data_dir="' + escaped + '"'
    # The last such flag wins. A value without a leading "--" names a file and cannot be added to.
    if not flags.endswith(flag) and flags.lstrip()[:2] in ("", "--"):
        _set_for_tensorflow("XLA_FLAGS", (flags + " " + flag).strip())
    # Most releases try PATH before that folder. Its bin holds nothing but the assembler.
    _put_first_on_path(os.path.join(folder, "bin"))


def _read_manifest() -> "Any":
    import json

    try:
        with open(os.path.join(_prefix(), OWN_FOLDER, "manifest.json"), encoding="utf-8") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def _prepare(manifest: "Any") -> None:
    prefix = _prefix()
    _load_libraries([os.path.join(prefix, *path.split("/")) for path in manifest["libraries"]])
    cuda = os.path.join(prefix, OWN_FOLDER, "cuda")
    if os.path.isdir(cuda):
        _point_xla_at(cuda)
    if manifest["plan"]["compiles_ptx"]:
        # The driver's default cache is too small to keep all of TensorFlow's compiled code.
        os.environ.setdefault("CUDA_CACHE_MAXSIZE", str(4 * 1024**3))


class _Finder:
    """Finds TensorFlow as Python would, and prepares for it just before its code runs.

    Not when it is found: libraries look for TensorFlow without importing it, and a PyTorch in the
    same process must not be handed our cuDNN for that.
    """

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        manifest = _read_manifest() if name == "tensorflow" else None
        if manifest is None:
            return None
        if manifest["state"] == "incomplete":
            raise ImportError("gpuready did not finish this environment: run gpuready setup again")
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def prepare_and_execute(module: "Any") -> None:
            _prepare(manifest)
            execute(module)

        spec.loader.exec_module = prepare_and_execute  # type: ignore[method-assign]
        return spec


if sys.version_info < (3, 8):
    _decode_own_paths_again()
_ignore_user_packages()
sys.meta_path.insert(0, _Finder())
if sys.platform == "win32" and sys.version_info < (3, 8):
    # These Pythons find their own OpenSSL and SQLite only through PATH.
    _put_first_on_path(os.path.join(_prefix(), "Library", "bin"))
