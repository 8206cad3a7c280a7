"""Old code on a newer TensorFlow: it prints the numbers of its own release, or is refused."""

import json
import shutil
import sys

import pytest
from rehearsal import Rehearsal
from small_index import make_package
from systems import BUILD, Linux, Wine

sys.path.append(str(BUILD.parent / "tools"))
import bridge_cases

OLD_PROJECT = BUILD.parent / "tests/projects/graph-and-session"
ON_CPU = ("--bridge", "on", "--route", "cpu")
full = pytest.mark.full


def made(run):
    assert run.code == 0, run.out + run.err
    return run.json["environment"]


def assert_original_numbers(system, python, scripts, folder):
    for script in scripts:
        # Unactivated, and with next to no variables.
        run = system.execute(
            system.host_path(python),
            "-B",
            system.path(bridge_cases.FOLDER / script.file),
            env=system.bare_variables(),
            cwd=folder,
        )
        assert script.misses(run.out) == {}, run.err[-3000:]


@pytest.mark.parametrize(
    ("kind", "bridge", "host"),
    [
        *(
            pytest.param(Linux, *one, marks=() if one == ("tf1", "2.10.1") else full)
            for one in bridge_cases.hosts()
        ),
        (Wine, "tf1", "2.10.1"),
        pytest.param(Wine, "keras2", "2.16.2", marks=full),
    ],
)
@pytest.mark.slow_under_wine
def test_scripts_print_the_numbers_of_their_own_release(request, kind, bridge, host, space):
    system = kind(space / kind.name)
    environments = list(bridge_cases.environments(bridge, host).items())
    for arguments, scripts in environments[: None if request.config.getoption("--full") else 1]:
        run = system.setup("桥 接", *arguments)
        assert run.json["plan"]["bridge"] == bridge
        assert run.json["plan"]["framework"]["version"] == host
        assert_original_numbers(system, made(run)["python"], scripts, space)
        assert system.run("remove", "桥 接", "--yes", "--json").json["removed"]["kept"] == []


def test_a_project_gets_it_only_where_its_own_release_cannot_use_the_gpu(system):
    def plan(gpu, *more):
        return system.run("plan", OLD_PROJECT, "--for", gpu, "--json", *more).json["plan"]

    assert plan("GTX 1080")["bridge"] is None
    assert plan("RTX 4090")["bridge"] == "tf1"
    assert plan("RTX 4090", "--bridge", "off") is None
    shown = system.run("plan", OLD_PROJECT, "--for", "RTX 4090").out
    assert "TensorFlow 1.15 code, bridged to 2.10.1, on the GPU" in shown
    assert "other random numbers" in shown
    exported = system.run("plan", OLD_PROJECT, "--for", "RTX 4090", "--export", "requirements")
    assert exported.code == 2 and "cannot be exported" in exported.err


@pytest.mark.full
def test_a_bridged_project_from_day_to_day(linux, tmp_path):
    folder = shutil.copytree(OLD_PROJECT, tmp_path / "tides")

    def run(*words):
        return linux.run(*words, cwd=folder)

    first = run("setup", ".", "--yes", "--json", *ON_CPU)
    prefix = linux.host_path(made(first)["prefix"])
    assert first.steps["import"]["detail"] == "TensorFlow 1.15.5"
    assert run("run", "main.py").out.split()[-1] == "OK"
    again = run("plan", ".", "--json").json
    assert again["plan"]["bridge"] == "tf1" and again["actions"] == []
    doctor = run("doctor", ".", "--json")
    assert doctor.errors == [] and doctor.json["bridge"] == "tf1"

    # A library that requires TensorFlow 1 and an old Keras replaces neither.
    library = make_package(tmp_path, "old_layers", "1", "tensorflow-gpu<2", "keras==2.2.4")
    assert run("add", library, "--yes").code == 0
    lock = json.loads((prefix / "gpuready.lock").read_text())
    assert {"old-layers==1", "keras==2.10.0", "tensorflow-cpu==2.10.1"} <= set(lock["pip"])
    assert "Keras-2.2.4" in " ".join(one["file"] for one in lock["plan"]["bridged"]["originals"])
    assert "Keras comes from the bridge" in run("add", "keras==2.1.6", "--yes").err

    (prefix / ".gpuready/bridge/originals/keras/keras/models.py").unlink()
    damaged = run("doctor", "--json")
    assert damaged.errors == ["bridge-damaged"] == run("verify", "--json").errors
    [command] = damaged.finding("bridge-damaged")["fix"]["commands"]
    assert run(*command[1:], "--yes").code == 0 and run("doctor", "--json").errors == []

    (prefix / ".gpuready/bridge/notes.txt").write_text("mine")
    kept = run("remove", "tides", "--yes", "--json").json["removed"]["kept"]
    assert kept == [".gpuready/bridge/notes.txt"]
    shutil.rmtree(prefix)


@full
@pytest.mark.parametrize("kind", [Linux, Wine])
def test_compare_shows_where_the_numbers_part(kind, space, tmp_path):
    system = kind(space / kind.name)
    made(system.setup("compared", "--tensorflow", "1.15", *ON_CPU))
    script = tmp_path / "loss.py"
    start = "import sys, tensorflow as tf\nprint('loss', tf.Session().run(tf.exp(1.0)))\n"

    def compare(text):
        script.write_text(text)
        return system.run("verify", "compared", "--compare", script, "--yes", "--json")

    same = compare(start)
    assert same.code == 0 and same.json["comparison"] == {"agreeing": 1, "parting": None}, same.out
    other = compare(start + "print('host', int('gpuready_bridge' in sys.modules))")
    assert other.code == 1
    assert other.json["comparison"]["parting"] == {
        "line": 2,
        "original": "host 0",
        "bridged": "host 1",
    }
    assert "printed no number" in compare("print('done')").json["error"]["message"]
    assert system.run("verify", same.json["original"], "--compare", script).code == 2
    for name in ("compared", same.json["original"]):
        system.run("remove", name, "--yes")


@full
def test_a_lock_a_bundle_and_an_upgrade_keep_the_bridge(tmp_path):
    here, there = Linux(tmp_path / "here"), Linux(tmp_path / "there")
    sees = (
        "import keras, tensorflow as tf; print(tf.__version__, keras.__version__, tf.contrib.rnn)"
    )
    first = made(here.setup("first", "--tensorflow", "1.15", *ON_CPU, "--with", "keras==2.1.6"))
    bundle = here.run("bundle", "--lock", first["lock"], "-o", tmp_path / "all.zip")
    assert bundle.code == 0, bundle.err
    offline = {**there.without_installers(tmp_path / "path"), "ALL_PROXY": "http://127.0.0.1:9"}
    copies = [
        made(here.setup("second", "--lock", first["lock"])),
        made(there.setup("--from-bundle", tmp_path / "all.zip", env=offline)),
    ]
    upgraded = here.run("upgrade", "first", "--bridge-host", "2.15", "--yes", "--json")
    assert upgraded.json["plan"]["framework"]["version"] == "2.15.1"
    for environment in (*copies, made(upgraded)):
        assert here.python(environment["python"], sees).out.startswith("1.15.5 2.1.6 ")
    shutil.rmtree(tmp_path)


@full
def test_a_notebooks_kernel_sees_the_old_release(linux, tmp_path):
    jupyter = {"JUPYTER_DATA_DIR": str(tmp_path)}
    run = linux.setup("noted", "--tensorflow", "1.15", *ON_CPU, "--jupyter", env=jupyter)
    cell = "import tensorflow as tf; tf.Session().run(tf.contrib.layers.flatten([[[1.0]]]))"
    code = f"""
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel(kernel_name={run.json["kernel"]["name"]!r})
print(client.execute_interactive({cell!r}, output_hook=id)["content"]["status"])
manager.shutdown_kernel()
"""
    assert linux.python(made(run)["python"], code, env=jupyter).out.strip() == "ok"
    linux.run("remove", "noted", "--yes", env=jupyter)


@full
@pytest.mark.parametrize(
    ("gpu", "capability", "release"),
    [("H100", "9.0", "1.15"), ("RTX 5090", "12.0", "1.15"), ("RTX 5090", "12.0", "2.10")],
)
def test_it_passes_its_rehearsal(linux, tmp_path, gpu, capability, release):
    try:
        run = linux.setup("rehearsed", "--for", gpu, "--tensorflow", release, "--bridge", "on")
        stage = Rehearsal(linux, run.json["environment"], tmp_path / "rehearsal")
        # TensorFlow 1 has no step for XLA.
        steps = ["list-devices", "matmul", "house-price", "save-load"] + ["xla"] * (release > "2")
        outcome = stage.run([capability], "13.0", steps)
        outcome.assert_ran(steps)
        assert outcome.reports["import"]["version"].startswith("1.15") == (release == "1.15")
    finally:
        linux.run("remove", "rehearsed", "--cache", "--yes")
