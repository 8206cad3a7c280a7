"""`setup PATH`: real projects' code runs in what it makes, and it changes nothing of theirs."""

import csv
import json
import os
import shutil
import subprocess
import tarfile

import pytest
from small_index import SETUP, make_package, publish, site_of
from stored import sample
from systems import BUILD, Linux, Wine, snapshot_of

PROJECTS = BUILD.parent / "tests/projects"
with (PROJECTS / "cases.tsv").open() as table:
    CASES = {row["project"]: row for row in csv.DictReader(table, delimiter="\t")}
QUICK = {("linux", "graph-and-session")}
UNDER_WINE = ("silent-rate", "source-layout", "conda-export")

THROUGH_KERNEL = """
import json, sys
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel(kernel_name=sys.argv[2])
for cell in json.load(open(sys.argv[1]))["cells"]:
    assert client.execute_interactive("".join(cell["source"]))["content"]["status"] == "ok"
manager.shutdown_kernel()
"""


def numbers(version):
    return tuple(map(int, version.split(".")))


def write(folder, **files):
    """A name's last underscore stands for its full stop."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)
    return folder


def changes(run):
    return {
        one["requirement"]: (one["action"], one["to"]) for one in run.json["project"]["changes"]
    }


@pytest.mark.parametrize("name", CASES)
def test_each_case_is_planned_in_its_range_without_a_network(system, name, tmp_path):
    folder = shutil.copytree(PROJECTS / name, tmp_path / "我的 项目")
    offline = {"HTTPS_PROXY": "http://127.0.0.1:9", "HTTP_PROXY": "http://127.0.0.1:9"}
    run = system.run("plan", ".", "--json", cwd=folder, env=offline)
    planned = numbers(run.json["plan"]["framework"]["version"])
    assert numbers(CASES[name]["lowest"]) <= planned < numbers(CASES[name]["below"]), run.out
    assert run.json["project"]["unknown_imports"] == run.json["project"]["unmet"] == []


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, name, marks=() if (kind.name, name) in QUICK else pytest.mark.full)
        for kind, names in ((Linux, CASES), (Wine, UNDER_WINE))
        for name in names
    ],
)
def test_its_own_code_runs(kind, name, space, tmp_path):
    system = kind(space / kind.name)
    folder = shutil.copytree(PROJECTS / name, tmp_path / "我的 项目" / name)
    before = snapshot_of(folder)
    jupyter = {"JUPYTER_DATA_DIR": system.path(tmp_path / "jupyter")}
    run = system.run("setup", ".", "--yes", "--json", cwd=folder, env=jupyter)
    assert run.code == 0 and run.steps["imports"]["status"] == "pass", run.out + run.err
    assert run.json["environment"]["name"] == name and snapshot_of(folder) == before

    script = [CASES[name]["run"]]
    if script[0].endswith(".ipynb"):
        script = ["-c", THROUGH_KERNEL, *script, run.json["kernel"]["name"]]
    ran = system.run("run", "--", "python", *script, cwd=folder, env=jupyter)
    assert ran.code == 0 and ran.out.split()[-1] == "OK", ran.err
    assert system.run("doctor", ".", "--json", cwd=folder).errors == []

    # The same Python does not suit a project that needs more.
    other = write(tmp_path / "other", main_py="import keras, cv2\nkeras.ops.sum\nkeras.engine")
    (other / "old.py").write_text("import tensorflow as tf\ntf.keras.layers.AugMix")
    python = run.json["environment"]["python"]
    doctor = system.run("doctor", other, "--python", python, "--json")
    assert "main.py:1 imports cv2" in doctor.finding("project-package-missing")["evidence"]
    assert ("project-version-mismatch" in doctor.errors) == (name != "modern")
    if kind is Linux:
        verify = system.run("verify", other, "--python", python, "--json")
        assert verify.code == 1 and "project-package-missing" in verify.errors
    assert system.run("remove", name, "--yes", "--json").json["removed"]["kept"] == []


@pytest.mark.slow_under_wine
def test_what_cannot_be_met_gives_way_and_is_remembered(world):
    for name, version, *needs in [
        ("rain", "1.0.0"),
        ("rain", "2.0.0"),
        ("wind", "1.0.0", "numpy>=9"),
        ("wind", "1.0.1"),
        ("wind", "3.0.0"),
        ("frost", "1"),
        ("stranger", "1"),
    ]:
        publish(world.site, make_package(world.wheels, name, version, *needs))
    folder = write(
        world.folder / "weather",
        requirements_txt="rain==1.0.0\nwind==1.0.0\nno-such-thing==2\n",
        main_py="import rain, stranger, tensorflow",
    )
    first = world.run(*SETUP, folder)
    assert changes(first) == {
        "wind==1.0.0": ("relaxed", "wind==1.0.*"),
        "no-such-thing==2": ("skipped", None),
    }
    assert first.json["project"]["unknown_imports"] == ["stranger"]
    prefix = world.system.host_path(first.json["environment"]["prefix"])
    installed = {one.name for one in site_of(prefix).iterdir()}
    assert {"rain-1.0.0.dist-info", "wind-1.0.1.dist-info"} <= installed
    assert "stranger" not in installed

    [pointer] = (world.system.home / "projects").iterdir()
    assert (
        json.loads(pointer.read_text()).keys() == sample("project-1", world.system, folder).keys()
    )
    again = world.run("plan", "--json", folder)
    assert again.json["actions"] == [] and changes(again) == changes(first)

    with (folder / "requirements.txt").open("a") as file:
        file.write("frost\n")
    later = world.run("setup", "--yes", "--json", folder)
    assert later.json["environment"]["name"] == "weather"
    assert (site_of(prefix) / "frost").exists()

    # It is found from a folder below, although there is another environment.
    world.setup("other")
    (folder / "below").mkdir()
    doctor = world.system.run("doctor", "--json", cwd=folder / "below")
    assert doctor.json["python"] == first.json["environment"]["python"]


def test_a_conflict_of_the_users_own_stops_before_any_large_download(world):
    publish(world.site, make_package(world.wheels, "sleet", "1", "numpy>=9"))
    folder = write(world.folder / "weather", main_py="import tensorflow")
    run = world.run(*SETUP, folder, "--with", "sleet")
    assert run.code == 1 and "sleet conflicts with numpy" in run.json["error"]["message"]
    assert not (world.system.home / "envs").exists()


@pytest.mark.slow_under_wine
def test_a_source_package_that_does_not_build_is_left_out(world):
    source = write(world.folder / "fog-1.0", setup_py="raise SystemExit('no compiler')")
    with tarfile.open(world.wheels / "fog-1.0.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)
    publish(world.site, world.wheels / "fog-1.0.tar.gz")
    folder = write(world.folder / "weather", requirements_txt="tensorflow\nfog==1.0\n")
    run = world.run(*SETUP, folder)
    assert "environment" in run.json and changes(run) == {"fog==1.0": ("skipped", None)}, run.out


def commit(folder, date):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm.", "--date", date]):
        subprocess.run(["git", *words], cwd=folder, check=True)


def test_code_from_before_keras_2_gets_keras_1(linux, tmp_path):
    folder = write(tmp_path / "old", main_py="import keras")
    commit(folder, "2016-11-01T12:00")
    assert "keras==1.2.2" in linux.run("plan", folder, "--json").json["extras"]


def test_the_date_is_that_of_the_last_change_of_code(linux, tmp_path):
    folder = write(tmp_path / "old", main_py="import tensorflow, pandas")
    commit(folder, "2021-07-01T12:00")
    write(folder, LICENSE_txt="later")
    commit(folder, "2026-06-01T12:00")
    run = linux.run("plan", folder, "--json")
    assert run.json["plan"]["framework"]["version"].startswith("2.5.")
    assert run.json["project"]["packages_from"].startswith("2021-")


def test_nothing_of_a_project_is_run_or_read_outside_it(system, tmp_path):
    outside = write(tmp_path / "outside", old_py="import tensorflow.contrib", more_txt="secret==1")
    folder = write(
        tmp_path / "project",
        setup_py=f"open({str(tmp_path / 'ran')!r}, 'w')",
        main_py="import tensorflow",
        requirements_txt="-r ../outside/more.txt\n--trusted-host a.test\n-i https://a.test/${TOKEN}",
    )
    if system.name == "linux":
        (folder / "link.py").symlink_to(outside / "old.py")
        (folder / "linked").symlink_to(outside)
        os.mkfifo(folder / "pipe.py")
    run = system.run("plan", folder, "--json")
    assert run.json["extras"] == [] and len(changes(run)) == 3, run.out
    assert run.json["project"]["evidence"] == [] and not (tmp_path / "ran").exists()


def test_a_path_is_a_project_and_a_bare_word_is_a_name(system, tmp_path):
    folder = write(tmp_path / "paper", train_py="import tensorflow.contrib")
    assert "project" not in system.run("plan", "paper", "--json", cwd=tmp_path).json
    for words, cwd in [
        (["./paper"], tmp_path),
        (["--project", "paper"], tmp_path),
        (["train.py"], folder),
    ]:
        assert system.run("plan", *words, "--json", cwd=cwd).json["plan"]["python"] == "3.7"
    absent = system.run("plan", "./absent", cwd=tmp_path)
    assert absent.code == 2 and "There is no folder or file" in absent.err
    home = system.run("plan", folder, env={"HOME": system.path(folder)})
    assert system.name == "windows" or (home.code == 2 and "home folder" in home.err)


def test_a_gpu_that_the_code_cannot_use_is_said_and_the_cpu_offered(system):
    folder = PROJECTS / "graph-and-session"
    run = system.run("setup", folder, "--for", "RTX 4090", "--bridge", "off", "--yes")
    assert run.code == 1 and "This project needs TensorFlow 1.15" in run.out
    assert "main.py:" in run.out and "uses tf.contrib, which TensorFlow 2 has removed" in run.out
    [offer] = [line for line in run.out.splitlines() if " --project " in line]
    assert offer.endswith("--route cpu")


def test_a_pytorch_project_gets_pytorch(system, tmp_path):
    folder = write(tmp_path / "torchy", main_py="import torch\nnote = 'as tf.contrib did'")
    plan = system.run("plan", folder, "--json").json["plan"]
    assert (plan["framework"]["name"], plan["other_frameworks"]) == ("pytorch", [])


@pytest.mark.full
def test_a_bundle_carries_a_projects_packages(tmp_path):
    here, there = Linux(tmp_path / "here"), Linux(tmp_path / "there")
    folder = shutil.copytree(PROJECTS / "silent-rate", tmp_path / "project")
    made = here.run("bundle", ".", "-o", tmp_path / "all.zip", cwd=folder)
    assert made.code == 0, made.out + made.err
    bare = there.without_installers(tmp_path / "path")
    run = there.setup(folder, "--from-bundle", tmp_path / "all.zip", env=bare)
    assert run.code == 0 and "sklearn" in run.steps["imports"]["detail"], run.out
    shutil.rmtree(tmp_path)
