"""Real framework installs, made as guides make them: without gpuready.

They take about 45 GiB in all. Set BY_HAND_FOLDER to keep them between runs.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass, field

CUDA_11_WHEELS = [
    "nvidia-cuda-runtime-cu11==11.8.89",
    "nvidia-cublas-cu11==11.11.3.6",
    "nvidia-cufft-cu11==10.9.0.58",
    "nvidia-curand-cu11==10.3.0.86",
    "nvidia-cusolver-cu11==11.4.1.48",
    "nvidia-cusparse-cu11==11.7.5.86",
    "nvidia-cuda-nvcc-cu11==11.8.89",
    "nvidia-cudnn-cu11==8.9.5.29",
]


@dataclass
class Recipe:
    conda: list
    pip: list = field(default_factory=list)
    # CUDA in a folder of its own, as a toolkit that the user puts on LD_LIBRARY_PATH.
    toolkit: list = field(default_factory=list)


RECIPES = {
    "wheel-1.15": Recipe(
        ["python=3.7"],
        ["tensorflow-gpu==1.15.5", "protobuf<3.20", "h5py<3"],
        ["cudatoolkit=10.0", "cudnn=7.6"],
    ),
    "wheel-2.4": Recipe(
        ["python=3.8"], ["tensorflow==2.4.4", "protobuf<3.20"], ["cudatoolkit=11.0", "cudnn=8.0"]
    ),
    "wheel-2.10": Recipe(
        ["python=3.10"], ["tensorflow==2.10.1", "numpy<2"], ["cudatoolkit=11.2", "cudnn=8.1"]
    ),
    "wheel-2.15": Recipe(["python=3.11"], ["tensorflow[and-cuda]==2.15.1"]),
    "wheel-newest": Recipe(["python=3.12"], ["tensorflow[and-cuda]", "numpy<2.6"]),
    "conda-2.6": Recipe(
        ["tensorflow-base=2.6.2=cuda112*", "tensorflow-estimator=2.6", "cudatoolkit=11.2"]
    ),
    "conda-2.14": Recipe(["tensorflow-base=2.14.0=cuda118py311*", "numpy<2"]),
    "torch": Recipe(["python=3.12"], ["torch==2.5.1", "numpy"]),
    "jax": Recipe(["python=3.12"], ["jax[cuda12]"]),
}


def conda(folder, prefix, specs, *options):
    command = [shutil.which("micromamba"), "create", "--yes", "--quiet", "--override-channels"]
    command += ["--channel", "conda-forge", "--root-prefix", folder / "cache", "--prefix", prefix]
    variables = {**os.environ, "CONDA_OVERRIDE_CUDA": "11.8", "MAMBA_REGISTER_ENVS": "false"}
    subprocess.run([*command, *options, *specs], check=True, env=variables)


def uv_in(folder):
    uv = folder / "uv/bin/uv"
    if not uv.exists():
        conda(folder, folder / "uv", ["uv"])
    return uv


def uv_install(folder, *arguments):
    uv = uv_in(folder)
    command = [uv, "pip", "install", "--quiet", "--cache-dir", folder / "cache/uv", *arguments]
    subprocess.run(command, check=True)


def windows_uv_in(folder):
    """A folder that holds uv.exe."""
    if not (folder / "windows-uv").exists():
        foreign = ["--python-platform", "windows", "--python", "/usr/bin/python3"]
        uv_install(folder, *foreign, "--target", folder / "windows-uv", "uv")
    return next((folder / "windows-uv").rglob("uv.exe")).parent


def make(folder, name):
    """Gives the environment's prefix. Its toolkit, if it has one, is in `NAME-cuda` beside it."""
    prefix, recipe = folder / name, RECIPES[name]
    if not (prefix / "finished").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        conda(folder, prefix, [*recipe.conda, "pip"])
        if recipe.pip:
            uv_install(folder, "--python", prefix / "bin/python", *recipe.pip)
        if recipe.toolkit:
            conda(folder, folder / f"{name}-cuda", recipe.toolkit, "--no-deps")
        (prefix / "finished").touch()
    return prefix


def make_for_windows(folder):
    """TensorFlow 2.10, and NVIDIA's DLLs under `windows-cuda/nvidia`."""
    prefix = folder / "windows-2.10"
    if not (prefix / "finished").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        conda(folder, prefix, ["python=3.10"], "--platform", "win-64")
        shutil.rmtree(prefix / "lib", ignore_errors=True)
        foreign = ["--python-platform", "windows", "--python-version", "3.10", "--target"]
        uv_install(
            folder, *foreign, prefix / "Lib/site-packages", "tensorflow==2.10.1", "numpy<2", "pip"
        )
        uv_install(folder, *foreign, folder / "windows-cuda", *CUDA_11_WHEELS)
        (prefix / "finished").touch()
    return prefix
