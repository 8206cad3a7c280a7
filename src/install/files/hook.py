"""Lets TensorFlow find this environment's own CUDA without activation. Written by gpuready.

It runs whenever this Python starts, so it imports nothing heavy and sleeps until TensorFlow is
imported. It must work on Python 3.5.
"""

import os
import site
import sys

OWN_FOLDER = ".gpuready"


def _prefix() -> str:
    levels = 3 if sys.platform == "win32" else 4
    folder = os.path.abspath(__file__)
    for _ in range(levels):
        folder = os.path.dirname(folder)
    return folder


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


def _point_xla_at(folder: str) -> None:
    flags = os.environ.get("XLA_FLAGS", "")
    # Keep a folder that the user chose, but not one inherited from another environment's Python.
    if "--xla_gpu_cuda_data_dir" not in flags or OWN_FOLDER in flags:
        escaped = folder.replace("\\", "\\\\").replace('"', '\\"')
        flag = '--xla_gpu_cuda_data_dir="' + escaped + '"'
        # A value that does not start with "--" names a file of flags, and cannot be added to.
        if flag not in flags and flags.lstrip()[:2] in ("", "--"):
            _set_for_tensorflow("XLA_FLAGS", (flags + " " + flag).strip())
    # Most releases try PATH before that folder. Its bin holds nothing but the assembler.
    programs = os.path.join(folder, "bin")
    path = os.environ.get("PATH", os.defpath)
    if os.path.isdir(programs) and not path.startswith(programs):
        os.environ["PATH"] = programs + os.pathsep + path


def _prepare() -> None:
    import json

    prefix = _prefix()
    try:
        with open(os.path.join(prefix, OWN_FOLDER, "manifest.json"), encoding="utf-8") as file:
            manifest = json.load(file)
    except (OSError, ValueError):
        return
    if manifest["state"] == "incomplete":
        raise ImportError("gpuready did not finish this environment: run gpuready setup again")
    _load_libraries([os.path.join(prefix, *path.split("/")) for path in manifest["libraries"]])
    cuda = os.path.join(prefix, OWN_FOLDER, "cuda")
    if os.path.isdir(cuda):
        _point_xla_at(cuda)
    if manifest["plan"]["compiles_ptx"]:
        # The driver's default cache is too small to keep all of TensorFlow's compiled code.
        os.environ.setdefault("CUDA_CACHE_MAXSIZE", str(4 * 1024**3))


class _Trigger:
    """An import finder that finds nothing: it only notices the first import of TensorFlow."""

    prepared = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "tensorflow" and not self.prepared:
            _prepare()
            self.prepared = True


_ignore_user_packages()
sys.meta_path.insert(0, _Trigger())
