"""Every command that the README shows is run, and every link of the manual leads somewhere.

Without a terminal gpuready cannot ask, so a command that would ask is given --yes."""

import contextlib
import json
import os
import re
import shlex
import shutil
import tomllib

import pytest
from clusters import Cluster
from networks import Site, make_authority, serving
from small_index import make_package, publish, site_of
from systems import BUILD, Linux, assert_trained_on_cpu, snapshot_of
from test_mirror import MIRRORS, User, host_of

ROOT = BUILD.parent
PAGES = sorted([*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")])
CODE_BLOCK = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
TWO_GPUS = {"MOCK_GPUS": "NVIDIA GeForce RTX 4090:8.9:24564;Tesla T4:7.5:15360"}
COVERED = set()


def commands_in(page):
    """The lines of its code blocks, a table's first column, and commands in its sentences."""
    text = page.read_text()
    lines = [line for block in CODE_BLOCK.findall(text) for line in block.splitlines()]
    prose = CODE_BLOCK.sub("", text)
    for cell in re.findall(r"^\|([^|]*)", prose, re.MULTILINE):
        lines += re.findall(r"`([^`]+)`", cell)
    lines += re.findall(r"`((?:gpuready\b|scripts/\w)[^`]*)`", prose)
    return {line.partition(" #")[0].strip() for line in lines if line.strip()}


def runs(*lines):
    """Gives a test the words of these commands of the README, and counts them as covered."""
    COVERED.update(lines)
    return pytest.mark.parametrize("shown", [[shlex.split(line) for line in lines]], ids=["readme"])


def arguments(command):
    assert command[0] == "gpuready"
    return command[1:]


def test_each_command_of_the_readme_has_a_test_here():
    assert commands_in(ROOT / "README.md") == COVERED


def test_the_chinese_readme_shows_the_same_commands():
    assert commands_in(ROOT / "README.zh-Hans.md") == commands_in(ROOT / "README.md")


def anchors_in(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", CODE_BLOCK.sub("", page.read_text()))
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readmes_list_every_page():
    for readme in ROOT.glob("README*.md"):
        listed = set(re.findall(r"\(docs/([\w-]+\.md)", readme.read_text()))
        assert listed == {page.name for page in ROOT.glob("docs/*.md")}, readme.name


@runs("scripts/test")
def test_ci_runs_the_tests_as_the_readme_does(shown):
    """It is what runs this test, so it cannot be run from here."""
    assert shlex.join(shown[0]) in (ROOT / ".ci/run").read_text().splitlines()


def assert_proves_and_measures(system, verify, bench):
    assert_trained_on_cpu(system.run(*arguments(verify), "--json"))
    run = system.run(*arguments(bench), "--json")
    measured = {one["network"]: one["samples_per_second"]["median"] for one in run.json["results"]}
    assert run.code == 0 and measured["dense"] > measured["convolutional"] > 0, run.out


@runs("scripts/gpuready setup", "gpuready verify", "gpuready bench")
def test_from_a_clone_to_a_tensorflow_that_trains(shown, tmp_path):
    (script, *words), verify, bench = shown
    linux = Linux(tmp_path / "home")
    run = linux.execute(ROOT / script, *words, "--yes", env=linux.variables(), cwd=ROOT)
    assert run.code == 0 and "x = 7 predicts 14.0" in run.out, run.out + run.err
    assert str(next(linux.home.glob("envs/*/bin/python"))) in run.out
    assert_proves_and_measures(linux, verify, bench)
    shutil.rmtree(linux.home)


@pytest.mark.full
@runs(
    "gpuready bundle --tensorflow 2.10 -o tf.zip",
    "gpuready setup --from-bundle tf.zip",
    "gpuready verify",
    "gpuready bench",
)
def test_a_bundle_gives_a_tensorflow_that_trains(shown, fresh, tmp_path):
    pack, install, verify, bench = shown
    run = fresh.run(*arguments(pack), cwd=tmp_path)
    assert run.code == 0, run.out + run.err
    other = type(fresh)(tmp_path / "other")
    bare = other.without_installers(tmp_path / "path")
    assert_trained_on_cpu(other.run(*arguments(install), "--yes", "--json", env=bare, cwd=tmp_path))
    assert_proves_and_measures(other, verify, bench)


@runs("gpuready setup --tensorflow 2.10 --jupyter --with pandas")
def test_setup_adds_a_kernel_and_a_package(shown, world):
    """The small world's TensorFlow cannot pass the proof; all before it is real."""
    for name in ("pandas", "ipykernel"):
        publish(world.site, make_package(world.wheels, name))
    jupyter = world.folder / "jupyter"
    run = world.run(
        *arguments(shown[0]), "--yes", "--json", JUPYTER_DATA_DIR=world.system.path(jupyter)
    )
    assert run.json["plan"]["framework"]["version"] == "2.10.1", run.out
    python = json.loads(next(jupyter.glob("kernels/*/kernel.json")).read_text())["argv"][0]
    assert python == run.json["environment"]["python"]
    assert world.system.python(python, "import ipykernel, pandas").code == 0


@runs("gpuready setup .", "gpuready add pandas", "gpuready run train.py")
def test_setup_reads_the_project_here(shown, world):
    """test_projects.py runs the code of real ones."""
    publish(world.site, make_package(world.wheels, "tqdm"))
    (world.folder / "requirements.txt").write_text("tensorflow==2.10.1\ntqdm\n")
    python = world.run(*arguments(shown[0]), "--yes", "--json").json["environment"]["python"]
    assert world.system.python(python, "import tqdm").code == 0
    publish(world.site, make_package(world.wheels, "pandas"))
    (site_of(world.system.home / "envs" / world.folder.name) / "tensorflow.py").touch()
    assert world.run(*arguments(shown[1]), "--yes").code == 0
    (world.folder / "train.py").write_text("import pandas, tqdm")
    assert world.run(*arguments(shown[2])).code == 0


@runs("gpuready", "gpuready doctor --fix", "gpuready undo")
def test_a_fault_is_named_mended_and_put_back(shown, stand_in):
    s, (doctor, fix, undo) = stand_in, map(arguments, shown)
    s.variables["VIRTUAL_ENV"] = s.system.path(s.prefix)
    deep = s.move("*cudnn*", s.toolkit / "cuda" / s.system.libraries_folder)
    before = snapshot_of(s.prefix)
    run = s.run(*doctor)
    assert run.code == 1 and "cuDNN is missing" in run.out, run.out
    assert s.run(*fix, "--yes").code == 0
    assert s.really_loaded(s.name("cudnn")) == str(deep / s.name("cudnn"))
    assert s.run(*undo, "--yes").code == 0 and snapshot_of(s.prefix) == before


@runs("gpuready explain train.log")
def test_explain_names_the_cause(shown, fresh, tmp_path):
    (tmp_path / "train.log").write_text(
        "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0.\n"
        "FAILED_PRECONDITION: DNN library initialization failed.\n"
    )
    run = fresh.run(*arguments(shown[0]), cwd=tmp_path)
    assert run.code == 1 and "Cause: cuDNN is of the wrong version." in run.out, run.out


@runs('gpuready plan --for "GTX 1050" --os windows')
def test_plan_describes_another_machine(shown, fresh):
    run = fresh.run(*arguments(shown[0]))
    assert run.code == 0 and "TensorFlow 2.10.1" in run.out and "GTX 1050" in run.out, run.out
    assert not fresh.home.exists()


@runs("gpuready plan --framework pytorch")
def test_plan_shows_a_build_of_pytorch(shown, fresh):
    run = fresh.run(*arguments(shown[0]))
    assert run.code == 0 and "The plan: PyTorch 2." in run.out, run.out


@runs("gpuready mirror use auto")
def test_the_mirror_that_answers_is_set(shown, fresh, tmp_path):
    """A proxy on loopback plays every mirror, and only Tsinghua's has anything."""
    hosts = {host_of(row[half]) for row in MIRRORS.values() for half in ("index", "channel")}
    authority, tls = make_authority(tmp_path / "authority", hosts)
    with serving(Site(tls)) as proxy:
        user = User(fresh, tmp_path / "user", proxy, authority)
        user.publish("tsinghua")
        user.change(*arguments(shown[0]))
    texts, index = user.texts(), MIRRORS["tsinghua"]["index"]
    assert tomllib.loads(texts["uv"])["index"][0]["url"] == index
    assert index in texts["pip"] and host_of(index) in texts["conda"]


@pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")
@runs("gpuready setup --slurm", "gpuready fleet check --slurm")
def test_a_cluster_is_planned_for_and_checked(shown):
    """There is no index here, so setup stops at its question. test_fleet.py goes on."""
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack)
        setup, check = (cluster.run(*arguments(command)) for command in shown)
    assert "held back by n1" in setup.out and "Add --yes" in setup.err, setup.err
    assert check.code == 1 and "n3: the driver's library" in check.out, check.out


@runs("gpuready watch")
def test_watch_shows_each_gpu(shown, system):
    run = system.run(*arguments(shown[0]), env=system.with_driver(TWO_GPUS))
    assert run.code == 0 and "RTX 4090" in run.out and "Tesla T4" in run.out, run.out


@runs("gpuready run --device 1 -- python train.py")
def test_run_gives_a_script_the_second_gpu(shown, stand_in):
    s = stand_in
    s.variables |= TWO_GPUS
    if s.system.name == "windows":
        s.search.append(s.python.parent)
    else:
        s.variables["PATH"] = str(s.python.parent)
    (s.cwd / "train.py").write_text("import os; print(os.environ['CUDA_VISIBLE_DEVICES'])")
    second = s.run("watch", "--once", "--json").json["gpus"][1]
    run = s.run(*arguments(shown[0]))
    assert (run.code, run.out.strip()) == (0, second["uuid"]), run.err
