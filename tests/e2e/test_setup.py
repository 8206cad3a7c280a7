"""The main job with real installers and real TensorFlow, on the CPU."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from stand_ins import make_wheel
from systems import RTX_4090, Linux, assert_trained_on_cpu, snapshot_of

# Under Wine each proof takes half a minute.

PRINT_PREFIX = "import sys; print(ascii(sys.prefix))"


@pytest.fixture
def made(system, space):
    return make_once(system, space)


@functools.cache
def make_once(system, space):
    """TensorFlow 2.10.1 in a folder whose name is as awkward as the system allows."""
    awkward = "我的 环境 & 'a'" + (' "b" $HOME `c`' if system.name == "linux" else "")
    run = system.setup("main", "--tensorflow", "2.10", "--prefix", space / awkward / system.name)
    assert_trained_on_cpu(run)
    return run.json["environment"]


def test_with_no_wishes_the_newest_tensorflow_trains(linux, tmp_path):
    run = linux.run("setup", "--yes")
    assert run.code == 0, run.out + run.err
    assert "There is no NVIDIA GPU" in run.out and "x = 7 predicts 14.0" in run.out
    assert f"{linux.home}/envs/tf2." in run.out
    assert "SKIP" not in run.out and "PASS  save-load" in run.out and "PASS  recurrent" in run.out

    settings = tmp_path / "keras.json"
    settings.write_text('{"backend": "jax"}')
    python = next(linux.home.glob("envs/tf2.*-cpu/bin/python"))
    run = linux.run("verify", "--json", "--python", python, env={"KERAS_HOME": str(tmp_path)})
    assert run.errors == ["keras-other-backend"]


@pytest.mark.full
def test_tensorflow_1_trains(linux):
    run = linux.setup("--tensorflow", "1.15")
    assert_trained_on_cpu(run)
    assert run.json["plan"]["python"] == "3.7"


@pytest.mark.full
@pytest.mark.parametrize(
    "wishes", ["1.4", "1.12.0 --python-version 3.5", "2.0", "2.4.0", "2.13", "2.16"]
)
def test_other_generations_train(linux, wishes):
    run = linux.setup("generation", "--tensorflow", *wishes.split())
    linux.run("remove", "generation", "--yes")
    assert_trained_on_cpu(run)


def test_a_second_run_changes_nothing_and_need_not_ask(system, made):
    prefix = system.host_path(made["prefix"])
    before = snapshot_of(prefix), snapshot_of(system.home)
    run = system.run("setup", "main", "--json")
    assert_trained_on_cpu(run)
    assert run.json["actions"] == []
    assert (snapshot_of(prefix), snapshot_of(system.home)) == before
    assert system.state_of("main") == "proven"


@pytest.mark.slow_under_wine
def test_verify_fails_on_the_cpu_when_a_gpu_is_required(system, made):
    words = ["verify", "--json", "--require-gpu", "--python", made["python"]]
    assert system.run(*words, "--native").errors == ["driver-missing"]
    run = system.run(*words, env=system.with_driver(RTX_4090))
    assert run.code == 1 and run.json["verdict"] == "cpu-only"
    assert run.json["findings"][0]["id"] == "cpu-only-build"
    assert run.steps["matmul"]["status"] == "fail"


def test_activation_puts_python_and_pip_on_path(system, made, tmp_path):
    if system.name == "windows":
        (tmp_path / "try.bat").write_text(
            f'call "%ACTIVATE%"\npython -c "{PRINT_PREFIX}"\npip -V\n'
        )
        variables = {**system.variables(), "ACTIVATE": made["activate"].strip('"')}
        variables["PYTHONIOENCODING"] = "utf-8"
        outputs = [
            system.execute("cmd", "/c", system.path(tmp_path / "try.bat"), env=variables).out
        ]
    else:
        outputs = []
        for shell in ("dash", "bash", "fish", "tcsh"):
            command = activation_as_printed_to(system, shell, tmp_path)
            script = (
                f'{command}\npython -c "{PRINT_PREFIX}"\npip -V\ndeactivate\necho "after:$PATH"\n'
            )
            (tmp_path / "script").write_text(script)
            run = system.execute(shutil.which(shell), tmp_path / "script", env=system.variables())
            assert "我的" not in run.out.split("after:")[1], run.err
            outputs.append(run.out)
    for output in outputs:
        assert ascii(made["prefix"]) in output and "(python 3.10)" in output


@pytest.mark.full
def test_the_powershell_script_sets_and_restores_path(wine, space, tmp_path):
    """PowerShell does not run under Wine, so its Linux build runs the Windows script."""
    script = wine.host_path(make_once(wine, space)["prefix"]) / "Scripts/Activate.ps1"
    places = ["-r", tmp_path / "root", "-p", tmp_path / "pwsh"]
    create = ["micromamba", "create", "-qy", "-c", "conda-forge", *places, "powershell"]
    variables = {**os.environ, "MAMBA_REGISTER_ENVS": "false", "SCRIPT": str(script)}
    subprocess.run(create, env=variables, check=True)
    code = "& $env:SCRIPT; & $env:SCRIPT; $env:PATH; prompt; deactivate; $env:PATH; prompt"
    pwsh = ["micromamba", "run", *places, "pwsh", "-NoProfile", "-Command", code]
    active, prompt, restored, plain = subprocess.check_output(
        pwsh, env=variables, text=True
    ).splitlines()
    assert active.startswith(f"{script.parents[1]};") and active.endswith(f"Scripts;{restored}")
    assert prompt == f"(tf2.10) {plain}"
    shutil.rmtree(tmp_path)


def activation_as_printed_to(system, shell, folder):
    """gpuready spells the command for the shell that started it."""
    (folder / "ask").write_text(f"{system.program} list --json\ntrue\n")
    run = system.execute(shutil.which(shell), folder / "ask", env=system.variables())
    return next(one["activate"] for one in run.json["environments"] if one["name"] == "main")


@pytest.mark.slow_under_wine
def test_a_lock_makes_the_same_environment_and_remove_takes_it_away(system, made, tmp_path):
    original = json.loads(system.host_path(made["lock"]).read_text())
    # An older package than the resolver would pick shows that the lock decides.
    original["pip"] = [
        pin if "termcolor" not in pin else "termcolor==2.4.0" for pin in original["pip"]
    ]
    (tmp_path / "saved.lock").write_text(json.dumps(original), encoding="utf-16")
    run = system.setup("copy", "--lock", tmp_path / "saved.lock")
    assert_trained_on_cpu(run)
    copy = json.loads(system.host_path(run.json["environment"]["lock"]).read_text())
    assert (copy["conda"], copy["pip"]) == (original["conda"], original["pip"])

    prefix = system.host_path(run.json["environment"]["prefix"])
    assert system.run("remove", "copy").code == 2 and prefix.exists()
    assert system.run("remove", "copy", "--yes").code == 0
    assert not prefix.exists() and system.state_of("copy") is None


def test_packages_in_the_users_own_folder_do_not_leak_in(system, made, tmp_path):
    folder = "lib/python3.10" if system.name == "linux" else "Python310"
    (tmp_path / folder / "site-packages").mkdir(parents=True)
    (tmp_path / folder / "site-packages/numpy.py").write_text("__version__ = 'leaked'")
    variables = {"PYTHONUSERBASE": system.path(tmp_path)}
    run = system.python(made["python"], "import numpy; print(numpy.__version__)", variables)
    assert run.out.startswith("1.")


@pytest.mark.slow_under_wine
def test_a_failed_download_leaves_nothing_that_looks_whole_and_resumes(system, made, server):
    arguments = ("resumed", "--tensorflow", "2.10")
    index = server.url.replace("//", "//me:secret@")
    failed = system.setup(*arguments, env={"PIP_INDEX_URL": index})
    assert failed.code == 1 and "resume" in failed.json["error"]["hint"]
    assert system.state_of("resumed") == "incomplete"
    log = (system.home / "envs/resumed/.gpuready/setup.log").read_text(encoding="utf-8")
    assert "secret" not in failed.out + failed.err + log
    python = made["python"].replace(made["prefix"], system.path(system.home / "envs/resumed"))
    assert "did not finish this environment" in system.python(python, "import tensorflow").err

    resumed = system.setup(*arguments)
    assert_trained_on_cpu(resumed)
    assert resumed.json["actions"][0]["id"] == "install-packages"
    assert system.run("remove", "resumed", "--yes").code == 0


@pytest.mark.parametrize(
    "how", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.full)]
)
def test_a_stopped_run_leaves_no_child_and_the_next_recovers(linux, how):
    name = f"stopped-{how.name}"
    command = (linux.program, "setup", name, "--yes", "--verbose", "--tensorflow", "2.10")
    with linux.start(*command, env=linux.variables()) as process:
        assert any("Linking" in line or "Resolved" in line for line in process.stderr)
        process.send_signal(signal.SIGSTOP)
        rival = linux.setup(name, "--tensorflow", "2.10")
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
        process.communicate()
    assert "Another gpuready" in rival.json["error"]["message"]
    assert subprocess.run(["pgrep", "-f", f"envs/{name}"]).returncode == 1
    assert linux.state_of(name) == "incomplete"
    assert_trained_on_cpu(linux.setup(name, "--tensorflow", "2.10"))
    assert linux.run("remove", name, "--yes").code == 0


@pytest.mark.full
def test_a_package_that_broke_the_pins_is_put_back_and_the_users_own_stay(linux):
    environment = linux.setup("mended", "--tensorflow", "2.10").json["environment"]
    pip = (environment["python"], "-m", "pip", "install", "--no-compile", "numpy>=2", "iniconfig")
    assert linux.execute(*pip, env=linux.variables()).code == 0
    assert_trained_on_cpu(linux.setup("mended"))
    assert linux.python(environment["python"], "import iniconfig").code == 0


@pytest.mark.slow_under_wine
def test_added_packages_keep_the_pins_and_tensorflow_is_not_installed_twice(system, made, tmp_path):
    folder = tmp_path / "我的 wheels"
    folder.mkdir()
    make_wheel(folder, "addon", "tensorflow", "numpy")
    text = "# 注释\r\n-f '我的 wheels'\r\naddon\r\ntensorflow>=2\r\n"
    (tmp_path / "r.txt").write_text(text, encoding="utf-16")
    words = ("added", "--tensorflow", "2.10", "-r", tmp_path / "r.txt", "--with", "iniconfig")
    run = system.setup(*words)
    assert_trained_on_cpu(run)
    locked = json.loads(system.host_path(run.json["environment"]["lock"]).read_text())["pip"]
    assert {"addon", "iniconfig"} < {pin.split("==")[0] for pin in locked}
    assert "numpy==1.26.4" in locked and "tensorflow==2.10.1" not in locked
    assert system.run("plan", "--json", *words).json["actions"] == []
    assert system.run("remove", "added", "--yes").code == 0


def test_each_requirements_file_counts(system, tmp_path):
    for name in ("six", "pandas"):
        (tmp_path / name).write_text(name)
    run = system.run("plan", "--json", "-r", tmp_path / "six", "-r", tmp_path / "pandas", "name")
    assert run.json["extras"] == ["six", "pandas"]


def test_a_package_that_conflicts_is_named_and_changes_nothing(system, made, tmp_path):
    make_wheel(tmp_path, "modern", "numpy>=2")
    (tmp_path / "r.txt").write_text("-f .\niniconfig\nmodern\n")
    run = system.setup("main", "-r", tmp_path / "r.txt")
    assert run.code == 1, run.out
    assert run.json["error"]["message"] == "modern conflicts with numpy<2, which this plan needs."
    assert system.state_of("main") == "proven"
    assert system.run("plan", "main", "--json").json["actions"] == []


@pytest.mark.slow_under_wine
def test_the_tools_that_come_with_tensorflow_start(system, made):
    scripts = "Scripts" if system.name == "windows" else "bin"
    tool = system.host_path(made["prefix"]) / scripts / ("tensorboard" + system.program.suffix)
    run = system.execute(tool, "--version", env=system.bare_variables())
    assert (run.code, run.out.strip()) == (0, "2.10.1"), run.err


def test_the_users_files_in_an_unfinished_environment_survive(linux, tmp_path):
    arguments = ("unfinished", "--tensorflow", "2.10", "--prefix", tmp_path / "tf")
    no_installer = {"PATH": str(tmp_path), "GPUREADY_HOME": str(tmp_path / "home")}
    assert linux.setup(*arguments, env=no_installer).code == 1
    (tmp_path / "tf/scripts").mkdir()
    (tmp_path / "tf/scripts/train.py").write_text("mine")
    assert "stay in" in linux.setup(*arguments, env=no_installer).err
    assert linux.run("remove", "unfinished", "--yes", env=no_installer).code == 0
    assert [path.name for path in (tmp_path / "tf").rglob("*")] == ["scripts", "train.py"]


def test_a_python_without_tensorflow_is_said_to_have_none(tmp_path):
    run = Linux(tmp_path).run("verify", "--json", "--python", sys.executable)
    assert run.code == 1 and run.json["findings"][0]["id"] == "tensorflow-not-installed"
    assert run.steps["convolution"]["status"] == "skip"


@pytest.mark.parametrize("system", ["linux"], indirect=True)
def test_verify_goes_on_after_a_step_that_crashes(system, made, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "write = sys.stdout.write\n"
        "class Crashing:\n"
        "    flush = sys.stdout.flush\n"
        "    def write(self, text):\n"
        '        if \'"end": "matmul"\' in text:\n'
        "            os.abort()\n"
        "        write(text)\n"
        "sys.stdout = Crashing()\n"
    )
    run = system.run("verify", "main", "--json", env={"PYTHONPATH": str(tmp_path)})
    statuses = " ".join(step["status"] for step in run.json["steps"][6:])
    assert statuses == "pass pass fail pass pass pass pass pass"
    assert "SIGABRT" in run.json["findings"][0]["message"]


def test_run_finds_the_environments_python(system, made):
    run = system.run("run", "--env", "main", "--", "python", "-c", PRINT_PREFIX)
    assert (run.code, run.out.strip()) == (0, ascii(made["prefix"]))


@pytest.mark.parametrize("kind", ["conda", pytest.param("venv", marks=pytest.mark.full)])
def test_watch_names_the_environment_of_a_process(system, made, tmp_path, kind):
    python, prefix = system.host_path(made["python"]), made["prefix"]
    if kind == "venv":
        prefix = system.path(tmp_path / "venv")
        system.execute(python, "-m", "venv", "--without-pip", prefix, env=system.variables())
        python = next((tmp_path / "venv").glob("*/python" + ".exe" * (system.name == "windows")))
    code = "import os, sys, subprocess; os.environ['MOCK_PROCESSES'] = f'{os.getpid()}:1'; "
    code += "subprocess.run([sys.argv[1], 'watch', '--once', '--json'])"
    variables = {**system.variables(), **system.with_driver(RTX_4090)}
    run = system.execute(python, "-c", code, system.path(system.program), env=variables)
    assert run.json["gpus"][0]["processes"][0]["environment"] == prefix


@pytest.mark.slow_under_wine
@pytest.mark.full
def test_bench_measures_the_cpu_and_running_out_of_memory_is_a_result(system, made):
    sizes = ("--batch-sizes", "16777216,16,16777215")
    limit = ("prlimit", f"--as={24 << 30}", *system.launcher)
    command = [*limit, system.program, "bench", "main", "--json", *sizes]
    done = subprocess.run(command, env=system.variables(), capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["gpu"]) == (0, None), done.stdout
    statuses = [one["status"] for one in report["results"]]
    assert statuses == ["measured", "out-of-memory", "skipped"] * 2
    dense, convolutional = (one["samples_per_second"] for one in report["results"][::3])
    assert 0 < dense["lowest"] <= dense["median"] <= dense["highest"]
    assert convolutional["median"] < dense["median"]
    assert "only the CPU was measured" in report["conclusions"][0]
    assert "Stay at batch size 16" in report["findings"][0]["fix"]["summary"]


@pytest.mark.full
def test_on_another_drive_nothing_large_stays_at_home(tmp_path):
    drive = Path("/dev/shm") / tmp_path.name
    drive.mkdir()
    try:
        system = Linux(tmp_path / "home")
        (tmp_path / "tmp").mkdir()
        elsewhere = {name: str(tmp_path / "tmp") for name in ("TMPDIR", "UV_CACHE_DIR", "HOME")}
        assert_trained_on_cpu(system.setup("--prefix", drive / "tf", env=elsewhere))
        assert sum(path.stat().st_size for path in snapshot_of(tmp_path)) < 1 << 20
        assert (drive / ".gpuready-cache/wheels").is_dir()
        assert system.run("remove", "tf", "--cache", "--yes").code == 0
        assert list(drive.iterdir()) == []
    finally:
        shutil.rmtree(drive)


@pytest.mark.full
def test_a_wheel_from_disk_is_installed_and_locked(system, tmp_path):
    download = ["download", "-q", "--no-deps", "--python-version", "3.9", "-d", tmp_path]
    platform = ["--platform", system.wheel_tag, "tensorflow-cpu==2.9.3"]
    subprocess.run([sys.executable, "-m", "pip", *download, *platform], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    run = system.setup("from-disk", "--wheel", wheel, env=system.with_driver(RTX_4090))
    assert_trained_on_cpu(run)
    assert "CPU-only build" in run.json["reasons"][0]

    with wheel.open("ab") as file:
        file.write(b"changed")
    refused = system.setup("again", "--lock", run.json["environment"]["lock"])
    assert refused.code == 2 and "not the wheel" in refused.json["error"]["message"]
    wheel.unlink()


@pytest.mark.full
def test_the_main_job_needs_no_root():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        system = Linux(folder / "home")
        system.program = shutil.copy(system.program, folder)
        shutil.copy(shutil.which("micromamba"), folder)
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            system.launcher = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
        user = system.user_folders(folder)
        run = system.setup("mine", "--tensorflow", "2.10", env=user)
        assert_trained_on_cpu(run)
        assert Path(run.json["environment"]["lock"]).stat().st_uid != 0
        assert system.run("doctor", "mine", "--json", env=user).json["verdict"] == "cpu-only"
        assert system.run("remove", "mine", "--cache", "--yes", env=user).code == 0
