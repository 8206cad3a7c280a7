"""Results that cannot be written, signals, and input as people give it."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from systems import Linux, Wine

COUNT_SIGNALS = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print(flush=True)
count = 0
while signal.sigtimedwait([signal.SIGINT], 0.5 if count else 60):
    count += 1
print(count)
"""


def default_interrupt():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("command", [["plan"], ["plan", "--json"], ["report"], ["--version"]])
def test_a_result_that_cannot_be_written_is_a_failure(fresh, command):
    with open("/dev/full", "w") as full:
        streams = {"stdout": full, "stderr": subprocess.PIPE, "env": fresh.variables()}
        run = subprocess.run([*fresh.launcher, fresh.program, *command], **streams)
    assert run.returncode == 1 and b"could not be written" in run.stderr


def test_so_is_the_lost_output_of_a_command_that_succeeds():
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([Linux.program, "run", "--", "echo", "a"], stdout=full).returncode == 1
        )


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_one_signal_reaches_the_command_once(send):
    command = [Linux.program, "run", "--", sys.executable, "-c", COUNT_SIGNALS]
    for _ in range(4):
        settings = {"start_new_session": True, "preexec_fn": default_interrupt}
        with subprocess.Popen(command, stdout=subprocess.PIPE, **settings) as run:
            run.stdout.readline()
            send(run.pid, signal.SIGINT)
            assert run.stdout.read() == b"1\n"


@pytest.mark.parametrize("command", ["run -- sh -c 'echo Paste; exec sleep 60'", "explain"])
def test_ctrl_c_ends_a_shells_loop(command):
    child, terminal = pty.fork()
    if child == 0:
        default_interrupt()
        os.execvp("bash", ["bash", "-c", f"for i in 1; do {Linux.program} {command}; done; exit 0"])
    while b"Paste" not in os.read(terminal, 999):
        pass
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGINT
    os.close(terminal)


def test_a_signal_stops_the_read_of_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "r.txt")
    command = [Linux.program, "plan", "-r", tmp_path / "r.txt"]
    with subprocess.Popen(command) as run, open(tmp_path / "r.txt", "w"):
        run.terminate()
        assert run.wait(60) == 1


def test_piped_json_is_ascii_on_windows(tmp_path):
    run = Wine(tmp_path / "张三😀").run("plan", "--json", "--lang", "zh-Hans", "--with", "./张三😀")
    assert run.out.isascii() and "张三😀" in run.json["error"]["message"]


def test_a_report_is_found_in_the_text_of_an_issue(fresh, tmp_path):
    as_json, as_markdown = (fresh.run("report", *how).out for how in (["--json"], []))
    quoted = "".join(f"> {line}\n" for line in as_json.splitlines())
    for text in (
        f'My "snapshot" {{:\n\n```json\n{as_json}```\nIs this "snapshot" enough?',
        '```json\n{"epochs": 3}\n```\n' + as_markdown,
        f"You wrote:\r\n{quoted}",
    ):
        (tmp_path / "issue.md").write_text(text)
        run = fresh.run("doctor", "--json", "--from", tmp_path / "issue.md")
        assert run.json["summary"] == json.loads(as_json)["summary"]


ERROR = "Could not load dynamic library 'cudnn64_8.dll'; dlerror: cudnn64_8.dll not found\r\n"


@pytest.mark.parametrize("filler", [1, 3000])
@pytest.mark.parametrize(
    "encodings", [("utf-16", "utf-8"), ("utf-8", "utf-16-le"), ("gbk", "utf-16")]
)
def test_a_log_that_two_shells_wrote(fresh, tmp_path, encodings, filler):
    first, second = encodings
    parts = [("开始 epoch 1\r\n" * filler, first), (ERROR, second), ("第二次 done\r\n", first)]
    (tmp_path / "log").write_bytes(b"".join(text.encode(how) for text, how in parts))
    finding = fresh.run("explain", "--json", tmp_path / "log").finding("cudnn-missing")
    assert finding["evidence"] == [ERROR.strip(), "第二次 done"]


def test_a_notebook_in_any_order_of_keys(fresh, tmp_path):
    cell = {"source": ["# CUDA_ERROR_OUT_OF_MEMORY"], "outputs": [{"text": [ERROR]}]}
    notebook = {"metadata": {"widgets": {"state": "x" * 99999}}, "cells": [cell]}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    run = fresh.run("explain", "--json", tmp_path / "a.ipynb")
    assert [one["id"] for one in run.json["findings"]] == ["cudnn-missing"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2.10", "--tensorflow 2.10"),
        ("3.9 --jupyter", "--jupyter --python-version 3.9"),
        ("tensorflow==2.4.0", "--tensorflow 2.4.0"),
        ("requirements.txt", "-r requirements.txt"),
        ("--with requirements.txt", "-r requirements.txt"),
        ("--with pandas work", "work --with pandas"),
        ("--with pip install six", "--with six"),
        ("--with six python=3.8", "--with six --python-version 3.8"),
    ],
)
def test_a_word_that_is_plainly_something_else_gets_the_command(fresh, tmp_path, typed, meant):
    (fresh.home / "names").mkdir(parents=True)
    record = {"gpuready": "name", "format": 1, "folder": fresh.path(tmp_path / "work")}
    (fresh.home / "names/work.json").write_text(json.dumps(record))
    run = fresh.run("setup", *typed.split())
    assert run.code == 2 and run.err.strip().endswith("gpuready setup " + meant)


def test_of_stacked_environments_the_first_on_path_is_examined(stand_in):
    s = stand_in
    other = s.folder / "other" / s.python.relative_to(s.prefix)
    s.write(other, "")
    if s.system.name == "windows":
        s.search[:0] = [s.python.parent, other.parent]
    else:
        s.variables["PATH"] = f"{s.python.parent}:{other.parent}"
    s.variables["GPUREADY_PREFIX"] = s.system.path(s.folder / "other")
    s.variables["VIRTUAL_ENV"] = s.system.path(s.prefix)
    assert s.run("doctor", "--json").json["python"] == s.system.path(s.python)


def test_another_plans_command_keeps_the_added_packages(fresh):
    run = fresh.run("plan", "--for", "H100", "--driver", "535", "--os", "linux", "--with", "six")
    assert "--with six --tensorflow" in run.out
