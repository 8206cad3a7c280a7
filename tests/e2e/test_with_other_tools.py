"""An environment, as the real Jupyter, conda and micromamba use it."""

import json
import os
import shlex
import shutil

import by_hand
import pytest
from stand_ins import windows_python
from systems import assert_trained_on_cpu, snapshot_of
from test_setup import make_once

CELLS = [
    """
import numpy as np, tensorflow as tf
model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[1])])
model.compile(optimizer=tf.keras.optimizers.SGD(0.2), loss="mse")
model.fit(np.array([-1.0, 1.0]), np.array([-2.0, 2.0]), epochs=30, verbose=0)
print(round(float(model(np.array([[7.0]])))))
""",
    "import sys; print(ascii(sys.prefix))",
    '!python -c "import sys, numpy; print(ascii(sys.prefix))"',
    "import shutil; print(shutil.which('pip').startswith(sys.prefix))",
]

RUN_NOTEBOOK = """
import json, os, sys, nbclient, nbformat
# As in a server that was started with these.
os.environ["PYTHONHOME"] = sys.prefix
cells = [nbformat.v4.new_code_cell(code) for code in json.loads(os.environ["CELLS"])]
notebook = nbformat.v4.new_notebook(cells=cells)
nbclient.execute(notebook, kernel_name=os.environ["KERNEL"], startup_timeout=600)
texts = [[out.text for out in cell.outputs if out.get("name") == "stdout"] for cell in cells]
print(json.dumps(["".join(text).strip() for text in texts]))
"""


def run_notebook(system, store, kernel, variables):
    """From another Python, whose PYTHONPATH holds a NumPy that cannot be imported."""
    packages = store / f"jupyter-{system.name}"
    python = "/usr/bin/python3"
    options = ["--python", python]
    if system.name == "windows":
        python = system.path(windows_python(store) / "python.exe")
        options += ["--python-platform", "windows", "--python-version", "3.10"]
    by_hand.uv_install(store, *options, "--target", packages, "nbclient")
    (packages / "numpy.py").write_text("raise ImportError('the server has leaked in')")
    variables = {**variables, "CELLS": json.dumps(CELLS), "KERNEL": kernel}
    run = system.python(python, RUN_NOTEBOOK, {**variables, "PYTHONPATH": system.path(packages)})
    assert run.code == 0, run.err
    return json.loads(run.out.splitlines()[-1])


@pytest.mark.full
def test_a_notebook_trains_through_the_kernel_of_an_existing_environment(
    system, space, store, tmp_path
):
    made = make_once(system, space)
    variables = {"JUPYTER_DATA_DIR": system.path(tmp_path / "数据")}
    run = system.setup("main", "--jupyter", env=variables)
    assert_trained_on_cpu(run)
    prefix = ascii(made["prefix"])
    outputs = run_notebook(system, store, run.json["kernel"]["name"], variables)
    assert outputs == ["14", prefix, prefix, "True"]
    findings = system.run("doctor", "main", "--json", env=variables).json["findings"]
    assert "kernel-other-python" not in [finding["id"] for finding in findings]


@pytest.mark.full
def test_conda_and_micromamba_activate_it_by_name_until_it_is_removed(linux, store, tmp_path):
    by_hand.conda(store, tmp_path / "conda", ["conda"])
    micromamba = shutil.which("micromamba")
    user = tmp_path / "user"
    theirs = {
        **linux.user_folders(user),
        "CONDA_EXE": str(tmp_path / "conda/bin/conda"),
        "MAMBA_ROOT_PREFIX": str(user / "mamba"),
        "XDG_DATA_HOME": str(user / "data"),
    }
    hooks = {
        "conda": f". {tmp_path}/conda/etc/profile.d/conda.sh",
        "micromamba": f'eval "$({micromamba} shell hook --shell bash)"',
    }

    def activate(command):
        code = "import os, sys, tensorflow; print(os.path.realpath(sys.prefix))"
        script = f"{hooks[command[0]]}\n{shlex.join(command)} && python -c '{code}'"
        return linux.execute("bash", "-c", script, env={**theirs, "PATH": os.defpath})

    prefix = linux.setup(
        "显卡", "--tensorflow", "2.10", "--jupyter", env={"XDG_DATA_HOME": theirs["XDG_DATA_HOME"]}
    ).json["environment"]["prefix"]
    run = linux.setup("显卡", env=theirs)
    commands = run.json["conda"]["activate"]
    assert commands == [["conda", "activate", "显卡"], ["micromamba", "activate", "显卡"]]
    for command in commands:
        assert activate(command).out.strip() == prefix
    before = snapshot_of(user), snapshot_of(linux.home / "connections")
    text = linux.run("setup", "显卡", "--jupyter", env=theirs).out
    assert "conda activate '显卡'" in text and "TensorFlow 2.10.1 (显卡)" in text
    assert (snapshot_of(user), snapshot_of(linux.home / "connections")) == before

    assert linux.run("remove", "显卡", "--yes").code == 0
    for folder in (".conda/envs", "mamba/envs", "data/jupyter/kernels"):
        assert not list((user / folder).iterdir())
    assert activate(commands[0]).code != 0
    shutil.rmtree(tmp_path)
