"""plan --export. The full tier does what each file says, with the real tools and no gpuready."""

import json
import os
import re
import shutil
import subprocess

import by_hand
import pytest
from systems import GTX_1050, RTX_4090

NEW_CARD = ["--for", "RTX 4090", "--driver", "580.65"]
OLD_CARD = ["--for", "GTX 1050", "--driver", "460.91", "--tensorflow", "2.10"]

COUNT_GPUS = """
import os, shlex, tensorflow as tf
folder = shlex.split(os.environ["XLA_FLAGS"])[0].split("=", 1)[1]
assert os.path.isfile(folder + "/nvvm/libdevice/libdevice.10.bc")
assert any(name.startswith("ptxas") for name in os.listdir(folder + "/bin"))
print(len(tf.config.list_physical_devices("GPU")))
"""


def export(system, form, *wishes):
    run = system.run("plan", "--export", form, *wishes)
    assert run.code == 0, run.err
    return run.out


def without_comments(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def code_under(words, text):
    """The lines to paste that follow the comment with these words."""
    block = re.search(re.escape(words) + r".*\n((?:#   .*\n)+)", text)[1]
    return "".join(line[4:] for line in block.splitlines(keepends=True))


@pytest.mark.parametrize("described", ["linux", "windows", "wsl"])
def test_each_format_holds_the_whole_plan(system, described):
    wishes = [*NEW_CARD, "--os", described, "--with", "pandas<3"]
    answer = system.run("plan", "--json", "--export", "requirements", *wishes).json
    plan, text = answer["plan"], answer["export"]["text"]
    packages = [line for line in without_comments(text) if not line.startswith("--only-binary=")]
    assert packages == [*plan["pins"], "pandas<3"]
    assert all(package in text for package in plan["conda"]) and "XLA_FLAGS" in text

    lines = without_comments(export(system, "conda", *wishes))
    items = [line.strip().removeprefix("- ").strip('"') for line in lines]
    assert {f"python={plan['python']}", *plan["conda"], *packages} <= set(items)


def test_what_cannot_be_exported_leaves_standard_output_empty(system, tmp_path):
    for wishes, code, words in [
        (["dockerfile", *NEW_CARD, "--os", "windows"], 1, "--os wsl"),
        (["dockerfile", *NEW_CARD, "--os", "linux", "--route", "system"], 1, "by hand"),
        (["dockerfile", *NEW_CARD, "--os", "linux", "--with", tmp_path], 1, "this computer only"),
        (["conda", *NEW_CARD, "--tensorflow", "1.15"], 1, "No plan fits"),
        (["yaml"], 2, "requirements, conda or dockerfile"),
    ]:
        run = system.run("plan", "--export", *wishes)
        assert (run.code, run.out) == (code, "") and words in run.err, run.err


def test_a_users_requirements_stay_text_and_keep_their_secrets(linux, tmp_path):
    marked = """six; python_version > '3' and os_name != "$(x)\""""
    (tmp_path / "r.txt").write_text(
        f"--extra-index-url https://me:secret@example.com/simple\n{marked}\nidna --hash=sha256:00\n"
    )
    text = export(linux, "dockerfile", *NEW_CARD, "-r", tmp_path / "r.txt")
    assert "secret" not in text and "stars" in text and "hashes" in text
    command = re.search(r"RUN (printf.*?)> /tmp", text.replace("\\\n", ""))[1]
    assert {marked, "idna --hash=sha256:00"} <= set(
        subprocess.check_output(["sh", "-c", command], text=True).splitlines()
    )


def bash(script, folder, store, variables):
    caches = {"CONDA_PKGS_DIRS": str(store / "cache/pkgs"), "MAMBA_REGISTER_ENVS": "false"}
    variables = {**os.environ, **caches, **variables, "CODE": COUNT_GPUS}
    command = ["bash", "-ec", script]
    run = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout.splitlines()[-1]


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.full
def test_the_requirements_give_a_tensorflow_that_lists_the_gpu(linux, store, folder):
    answer = linux.run("plan", "--json", "--export", "requirements", *NEW_CARD).json
    text, prefix = answer["export"]["text"], folder / "my env"
    (folder / "requirements.txt").write_text(text)
    by_hand.conda(store, prefix, [f"python={answer['plan']['python']}"])
    by_hand.uv_install(store, "--python", prefix / "bin/python", "-r", folder / "requirements.txt")
    variables = {**linux.with_driver(RTX_4090), "PATH": f"{prefix}/bin:{os.defpath}"}
    script = code_under("finds CUDA", text) + 'python -c "$CODE"'
    assert bash(script, folder, store, variables) == "1"


@pytest.mark.full
def test_the_environment_file_gives_a_tensorflow_that_lists_the_gpu(linux, store, folder):
    text = export(linux, "conda", *OLD_CARD)
    (folder / "environment.yml").write_text(text)
    script = """
        micromamba env create --yes --quiet -f environment.yml
        eval "$(micromamba shell hook --shell bash)"
        micromamba activate tf2.10
    """
    script += code_under("finds CUDA", text) + 'python -c "$CODE"'
    variables = {**linux.with_driver(GTX_1050), "MAMBA_ROOT_PREFIX": str(folder / "root")}
    assert bash(script, folder, store, variables) == "1"


@pytest.mark.full
@pytest.mark.parametrize("route", ["wheels", "conda"])
def test_the_dockerfiles_steps_give_a_tensorflow_that_lists_the_gpu(linux, store, folder, route):
    """With no Docker engine, a folder stands in for the image, and a shell runs RUN and ENV."""
    text = export(linux, "dockerfile", *NEW_CARD, "--route", route).replace("\\\n", "")
    root = folder / "root"
    text = re.sub("/usr/local|/opt/conda", str(root), text.replace("/tmp/", "./"))
    image, *steps, last = (line.split(" ", 1) for line in without_comments(text))
    assert (image[0], last[0], json.loads(last[1])) == ("FROM", "CMD", ["python"])
    variables = {"MAMBA_ROOT_PREFIX": str(root), **RTX_4090}
    if python := re.fullmatch(r"python:(.*)-slim", image[1]):
        by_hand.conda(store, root, [f"python={python[1]}", "pip"])
        variables["PATH"] = f"{root}/bin:{os.defpath}"
    else:
        (root / "conda-meta").mkdir(parents=True)
        (root / "conda-meta/history").touch()
    script = [{"RUN": "", "ENV": "export "}[word] + rest for word, rest in steps]
    # Its "clean" would empty the caches of whoever runs the tests.
    script = [line.split("&& micromamba clean")[0] for line in script]
    # The Container Toolkit brings the driver.
    driver = linux.with_driver(RTX_4090)["LD_LIBRARY_PATH"]
    script.append(f'LD_LIBRARY_PATH=$LD_LIBRARY_PATH:{driver} python -c "$CODE"')
    assert bash("\n".join(script), folder, store, variables) == "1"


@pytest.mark.full
def test_on_windows_the_packages_and_the_lines_for_python_list_the_gpu(wine, store, folder):
    text = export(wine, "requirements", *OLD_CARD)
    (folder / "requirements.txt").write_text(text)
    prefix = folder / "my env"
    specs = re.search(r"conda-forge (.*)", code_under("pip cannot bring", text))[1]
    by_hand.conda(store, prefix, specs.replace('"', "").split(), "--platform", "win-64")
    shutil.rmtree(prefix / "lib", ignore_errors=True)
    foreign = ["--python-platform", "windows", "--python-version", "3.10", "--target"]
    by_hand.uv_install(
        store, *foreign, prefix / "Lib/site-packages", "-r", folder / "requirements.txt"
    )
    code = code_under("finds CUDA", text) + COUNT_GPUS
    run = wine.python(wine.path(prefix / "python.exe"), code, wine.with_driver(GTX_1050))
    assert run.out.strip() == "1", run.err
