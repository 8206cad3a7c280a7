"""`run`, `add`, `remove --package`, `upgrade`, `undo`, `shell` and `notebook`."""

import json
import re
import shutil
import signal
import subprocess

import pytest
from faults import Tracer
from small_index import make_package, publish, site_of
from stored import STORED, lay_out_environment, save
from systems import GTX_1050, Linux, Wine, snapshot_of
from terminals import Terminal
from wsl_host import WindowsWithWsl

SHOW = "import sys, tensorflow as tf; print(tf.__version__, sys.version_info[1], sys.argv[1:])"


@pytest.mark.parametrize("kind", [Linux, pytest.param(Wine, marks=pytest.mark.full)])
def test_a_users_week(kind, space, tmp_path):
    system = kind(space / kind.name)
    folder = tmp_path / "week"
    save(folder / "requirements.txt", "tensorflow==2.8.4")
    save(folder / "train.py", SHOW)
    variables = {"JUPYTER_DATA_DIR": system.path(tmp_path / "jupyter")}

    def do(*words, code=0):
        run = system.run(*words, cwd=folder, env=variables)
        assert run.code == code, run.out + run.err
        return run

    environment = do("setup", ".", "--python", "3.9", "--yes", "--json").json["environment"]
    prefix = system.host_path(environment["prefix"])
    assert do("run", "train.py", "--json", "-h").out.strip() == "2.8.4 9 ['--json', '-h']"

    save(folder / "plot.py", "import yaml")
    assert " add --env week pyyaml" in do("run", "plot.py", code=1).err
    do("add", "pyyaml", "--yes")
    do("run", "plot.py")
    assert "pyyaml==" in (prefix / "gpuready.lock").read_text()

    before = snapshot_of(site_of(prefix) / "numpy")
    assert "This would fit: gpuready add numpy==1." in do("add", "numpy>=2", "--yes", code=1).err
    assert "constraint" in do("run", "pip", "install", "numpy>=2", code=1).out
    assert snapshot_of(site_of(prefix) / "numpy") == before
    do("run", "pip", "install", "tabulate")

    save(prefix / "notes/mine.txt", "mine")
    save(folder / "requirements.txt", "tensorflow==2.10.1")
    upgraded = do("upgrade", "--yes", "--json").json
    assert upgraded["upgraded"] and upgraded["environment"]["python"] == environment["python"]
    assert do("run", "train.py").out.startswith("2.10.1 10")
    do("run", "python", "-c", "import yaml, tabulate, ssl; ssl.create_default_context()")
    # These scripts were made in another folder.
    assert "week" in do("run", "pip", "--version").out and do("run", "tabulate", "--help").out
    assert not do("upgrade", "--yes", "--json").json["upgraded"]

    save(prefix / "notes/more.txt", "more")
    do("undo", "--yes")
    assert do("run", "train.py").out.startswith("2.8.4 9")
    do("remove", "--package", "pyyaml", "--yes")
    do("run", "plot.py", code=1)

    [listed] = [one for one in do("list", "--json").json["environments"] if one["name"] == "week"]
    assert listed["project"] == system.path(folder) and listed["bytes"] > 500 << 20
    assert do("remove", "week", "--yes", "--json").json["removed"]["kept"] == ["notes"]
    assert {path.name for path in (prefix / "notes").iterdir()} == {"mine.txt", "more.txt"}
    assert not list(prefix.parent.glob(".gpuready-old-*")) + list(prefix.parent.glob("wee~"))


def with_weather(world):
    for name, version, *needs in [
        ("dew", "1"),
        ("dew", "2"),
        ("rain", "1", "dew>=2", "cloud"),
        ("cloud", "1"),
    ]:
        publish(
            world.site,
            make_package(world.wheels, name, version, *needs, code=f"VERSION = {version}"),
        )
    prefix = world.setup("--with", "dew<3")
    save(site_of(prefix) / "tensorflow.py", "")
    return prefix


def packages_in(prefix):
    return {path.name.removesuffix(".dist-info") for path in site_of(prefix).glob("*.dist-info")}


def test_packages_come_and_go_and_each_step_is_undone(world):
    prefix = with_weather(world)
    # As 0.1.0 left it.
    manifest = json.loads((prefix / ".gpuready/manifest.json").read_text())
    old_keys = json.loads((STORED / "manifest-1.json").read_text()).keys()
    save(prefix / ".gpuready/manifest.json", {k: v for k, v in manifest.items() if k in old_keys})
    for path in [*prefix.glob("pip.*"), prefix / ".gpuready/constraints.txt"]:
        path.unlink()
    start = snapshot_of(site_of(prefix) / "dew")

    assert world.run("add", "dew==1", "--yes", "--json").json["packages"]["removed"] == ["dew==2"]
    assert len(list(prefix.glob("pip.*"))) == 1
    refused = world.run("add", "rain", "--yes")
    assert refused.code == 1 and "dew" in refused.err and "rain-1" not in packages_in(prefix)
    assert world.run("add", "rain", "dew", "--yes").code == 0
    assert world.run("run", "rain-tool").code == 1, "it starts, and finds no main"
    assert "needed by rain" in world.run("remove", "--package", "cloud", "--yes").err
    assert "needed by TensorFlow" in world.run("remove", "--package", "numpy", "--yes").err
    removed = world.run("remove", "--package", "rain", "--yes", "--json").json["packages"]
    assert removed["removed"] == ["cloud==1", "rain==1"]
    assert world.run("run", "rain-tool").code == 2 and not (site_of(prefix) / "rain").exists()

    for expected in ({"rain-1", "dew-2"}, {"dew-1"}, {"dew-2"}):
        assert world.run("undo", "--yes").code == 0
        assert expected <= packages_in(prefix)
    assert snapshot_of(site_of(prefix) / "dew") == start and "rain-1" not in packages_in(prefix)

    publish(world.site, make_package(world.wheels, "tensorflow", "2.10.1"))
    publish(world.site, make_package(world.wheels, "sky", "1", "tensorflow"))
    added = world.run("add", "sky", "--yes", "--json").json["packages"]
    assert added["installed"] == ["sky==1"]

    for stand_in in [site_of(prefix) / "tensorflow.py", *prefix.rglob("tensorflow.*.pyc")]:
        stand_in.unlink()
    everything = world.run("remove", "--all", "--yes", "--json")
    assert everything.json["kept"] == [] and not world.system.home.exists(), everything.out


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_a_package_that_breaks_the_import_is_taken_out_again(world):
    prefix = with_weather(world)
    save(site_of(prefix) / "tensorflow.py", "import dew\nassert dew.VERSION == 2")
    run = world.run("add", "dew==1", "--yes")
    assert run.code == 1 and "cannot be imported" in run.err and "dew-2" in packages_in(prefix)


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_a_killed_add_leaves_what_was_there_working(world, request):
    prefix = with_weather(world)
    assert world.run("add", "dew==1", "--yes").code == 0
    tracer = Tracer(world.system, world.system.variables() | world.variables, world.folder)
    words, start = ["add", "rain", "dew", "--yes"], packages_in(prefix)
    points = [point for point in tracer.points(words) if point[0].startswith("rename")]
    assert world.run("undo", "--yes").code == 0
    for point in points[: 30 if request.config.getoption("--full") else 6]:
        assert tracer.stop(words, point, "KILL") == -signal.SIGKILL
        assert world.system.python(prefix / "bin/python", "import dew, tensorflow").code == 0, point
        assert world.run("run", "python", "-c", "").code == 0
        assert packages_in(prefix) == start, point


@pytest.mark.full
def test_a_killed_upgrade_leaves_the_old_environment_or_the_new(tmp_path):
    linux = Linux(tmp_path / "home")
    python = linux.setup("a", "--tensorflow", "2.8").json["environment"]["python"]
    mine = save(linux.home / "envs/a/mine.txt", "mine")
    tracer = Tracer(linux, linux.variables(), tmp_path)
    words = ["upgrade", "--tensorflow", "2.9", "--yes"]
    points = tracer.points(words)
    assert linux.run("undo", "--yes").code == 0
    last = max(number for call, number in points if call == "rename")
    swap = [("renameat2", 1), *(("rename", last - back) for back in range(3))]
    for point in [*swap, *points[:3]]:
        tracer.stop(words, point, "KILL")
        assert linux.python(python, SHOW).out[:3] in ("2.8", "2.9"), point
        linux.run("undo", "--yes")
        assert linux.python(python, SHOW).out[:3] == "2.8" and mine.read_text() == "mine", point
        assert [path.name for path in linux.home.glob("envs/*")] == ["a"], point
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_a_failed_proof_leaves_the_old_environment(world):
    prefix = with_weather(world)
    before = snapshot_of(prefix)
    run = world.run("upgrade", "--cpu", "--tensorflow", "2.10", "--with", "cloud", "--yes")
    assert run.code == 1 and "is as it was" in run.out, run.out + run.err
    assert snapshot_of(prefix) == before and list(prefix.parent.iterdir()) == [prefix]


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_doctor_names_upgrade_after_a_new_gpu(world):
    prefix = with_weather(world)
    manifest = json.loads((prefix / ".gpuready/manifest.json").read_text())
    old = ["--for", "GTX 1050", "--tensorflow", "2.10"]
    manifest["plan"] = world.run("plan", "other", *old, "--json").json["plan"]
    save(prefix / ".gpuready/manifest.json", manifest)

    # As on a login node, where the only plan would be for the CPU.
    refused = world.run("upgrade", "--yes")
    assert refused.code == 1 and "this machine shows none" in refused.err

    def doctor(gpu):
        return world.run("doctor", manifest["name"], "--json", **world.system.with_driver(gpu))

    found = doctor({"MOCK_GPUS": "NVIDIA GeForce RTX 5090:12.0:32607"}).finding("upgrade-needed")
    assert found["fix"]["commands"] == [["gpuready", "upgrade", manifest["name"]]]
    assert (
        "upgrade-needed"
        not in doctor(GTX_1050 | {"MOCK_DRIVER": "580.65", "MOCK_CUDA": "13000"}).out
    )


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_shells_a_prompt_and_a_debugger_have_the_terminal(world):
    prefix = world.setup("mine")
    save(world.folder / ".bashrc", "PS1='own> '; PATH=/usr/bin:/bin")
    save(world.folder / ".zshrc", "PS1='own> '; PATH=/usr/bin:/bin")
    # Without this folder, fish starts a job that outlives it.
    (world.folder / ".local/share/fish/generated_completions").mkdir(parents=True)
    script = save(world.folder / "stop.py", "depth = 41\nbreakpoint()\nprint('on')")
    variables = world.system.variables() | {"HOME": str(world.folder)}
    with Terminal(world.folder, variables, columns=200) as terminal:
        terminal.type("PS1='ready> '")
        for shell in ("bash", "zsh", "fish", "dash"):
            terminal.start("env", f"SHELL={shutil.which(shell)}", world.system.program, "shell")
            terminal.wait_for("(mine) own>" if shell in ("bash", "zsh") else "(mine) ")
            terminal.type("python -c 'import sys; print(sys.prefix)'; exit")
            terminal.wait_for(
                lambda screen: f"{prefix}\n" in screen and screen.rstrip().endswith("ready>")
            )
            terminal.type("clear")
            terminal.wait_for(lambda screen: screen.strip() == "ready>")
        terminal.start(world.system.program, "run", script)
        terminal.wait_for("(Pdb)")
        terminal.type("interact")
        terminal.wait_for("*interactive*")
        terminal.type("depth + 1")
        terminal.wait_for("42")


def test_cmd_gets_the_environment(wine, tmp_path):
    system = Wine(tmp_path / "home")
    prefix = lay_out_environment(system, tmp_path)
    command = [*wine.launcher, wine.program, "shell"]
    typed = "echo %PATH%& exit 3\r\n"  # Wine's cmd reads only one line from a pipe.
    done = subprocess.run(
        command, input=typed, env=system.variables(), capture_output=True, text=True
    )
    assert done.returncode == 3 and f">{system.path(prefix)};" in done.stdout


def test_cmd_is_given_a_prompt(tmp_path):
    """By a stand-in, as Wine's cmd overwrites the PROMPT that it inherits."""
    system = Linux(tmp_path / "home")
    lay_out_environment(system, tmp_path)
    cmd = save(tmp_path / "cmd", '#!/bin/sh\necho "$PROMPT"')
    cmd.chmod(0o755)
    assert system.run("shell", env={"SHELL": str(cmd)}).out == "(work) $P$G\n"


@pytest.mark.full
def test_commands_reach_an_environment_inside_wsl(tmp_path):
    linux = Linux(tmp_path / "linux-home")
    windows = WindowsWithWsl(tmp_path, linux)
    try:
        python = linux.setup("paper", "--tensorflow", "2.10", "--cpu").json["environment"]["python"]
        guest = json.loads((STORED / "guest-1.json").read_text())
        guest["guest"] |= {"gpuready": str(linux.program), "python": python}
        save(windows.home / "guests/paper.json", guest)
        script = save(tmp_path / "code/train.py", "import tabulate; print('inside')")
        assert "inside WSL2, in Ubuntu" in windows.run("list").out
        assert windows.run("add", "tabulate", "--yes", "--json").json["packages"]["installed"]
        assert windows.run("run", script).out == "inside\n"
        assert windows.run("undo", "--yes").code == 0
        assert windows.run("run", script).code == 1
    finally:
        windows.close()
        shutil.rmtree(tmp_path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("setpu --yes", "gpuready setup --yes"),
        ("plan --tensorflwo=2.10", "gpuready plan --tensorflow=2.10"),
        ("doctor --fx", "gpuready doctor --fix"),
        ("install pandas", "gpuready add pandas"),
        ("install tensorflow", "gpuready setup"),
        ("activate work", "gpuready shell work"),
        ("train.py 3", "gpuready run train.py 3"),
    ],
)
def test_a_slip_gets_the_command_that_was_meant(system, typed, meant):
    run = system.run(*typed.split())
    assert run.code == 2 and f"Did you mean: {meant}\n" in re.sub("[\r\"']", "", run.err)


def test_other_tools_words_do_what_was_meant(system):
    assert system.run("version").out == system.run("--version").out
    assert system.run("help", "add").out == system.run("add", "--help").out
    assert (
        "Every day:" in system.run("help").out and "gpuready run train.py" in system.run("help").out
    )
    plan = system.run("plan", "--cpu", "--python", "3.10", "--for", "RTX 4090", "--json").json[
        "plan"
    ]
    assert (plan["route"], plan["python"]) == ("cpu", "3.10")


def test_a_home_that_cannot_be_written_names_the_variable(tmp_path):
    run = Linux(save(tmp_path / "file", "") / "home").run(
        "setup", "--yes", "--prefix", tmp_path / "a"
    )
    assert run.code == 1 and "GPUREADY_HOME" in run.err


@pytest.mark.full
def test_a_cell_runs_in_a_browser_and_a_notebook_under_run(tmp_path):
    from selenium import webdriver
    from selenium.webdriver.support.ui import WebDriverWait

    linux = Linux(tmp_path / "home")
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cell["source"] = "import sys, tensorflow as tf\nprint('got', int(tf.add(40, 2)), sys.prefix)"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    save(tmp_path / "paper/a.ipynb", notebook)
    # Settings that would open it to everyone.
    open_to_all = "c.ServerApp.ip = '0.0.0.0'\nc.IdentityProvider.token = ''"
    save(tmp_path / "settings/jupyter_server_config.py", open_to_all)
    variables = {
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "settings"),
    }
    prefix = linux.setup(tmp_path / "paper", env=variables).json["environment"]["prefix"]
    assert linux.run("run", tmp_path / "paper/a.ipynb").out == f"got 42 {prefix}\n"
    assert linux.run("notebook").code == 2, "it asks before it installs"

    command = (linux.program, "notebook", "--yes", "--no-browser")
    options = webdriver.ChromeOptions()
    for option in ("--headless=new", "--no-sandbox", "--disable-background-networking"):
        options.add_argument(option)
    with linux.start(*command, env=linux.variables() | variables) as server:
        try:
            address = next(line for line in server.stdout if line.startswith("http")).strip()
            assert any("is running at" in line for line in server.stderr)
            root, token = address.split("/lab?")
            assert root.startswith("http://127.0.0.1:")
            assert subprocess.run(["curl", "-sf", f"{root}/api/contents"]).returncode == 22
            service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
            with webdriver.Chrome(service=service, options=options) as browser:
                browser.get(f"{root}/lab/tree/a.ipynb?{token}")
                wait = WebDriverWait(browser, 180)
                wait.until(lambda _: "Idle" in browser.find_element("tag name", "body").text)
                editor = browser.find_element("css selector", ".jp-Cell .cm-content")
                editor.send_keys(webdriver.Keys.SHIFT, webdriver.Keys.ENTER)
                wait.until(lambda _: f"got 42 {prefix}" in browser.page_source)
        finally:
            server.kill()
    shutil.rmtree(tmp_path)
