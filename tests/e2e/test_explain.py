"""`gpuready explain`: the causes, logs as people have them, and input that is no log."""

import gzip
import html
import json
import os
import pty
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from systems import Run

ROOT = Path(__file__).resolve().parents[2]


def read_cases():
    for path in sorted((ROOT / "tests/logs").glob("*.txt")):
        cases = ("\n" + path.read_text(encoding="utf-8")).split("\n=== ")[1:]
        for number, case in enumerate(cases, 1):
            head, _, log = case.partition("\n")
            ids, _, words = head.partition(" | ")
            yield pytest.param(ids.split(), words, log + "\n", id=f"{path.stem}-{number}")


CASES = list(read_cases())
MISMATCH = (
    "E cuda_dnn.cc:522] Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0.\n"
)


def explain(system, log, *arguments):
    done = subprocess.run(
        [*system.launcher, system.program, "explain", *arguments],
        input=log if isinstance(log, bytes) else log.encode(),
        env=system.variables(),
        capture_output=True,
        timeout=30,
    )
    return Run(done.returncode, done.stdout.decode(), done.stderr.decode())


def first_finding(system, log):
    findings = explain(system, log, "--json").json["findings"]
    return findings[0] if findings else {"id": "unknown", "severity": "info"}


@pytest.mark.parametrize(("ids", "words", "log"), CASES)
def test_names_the_root_cause_and_not_its_consequences(linux, ids, words, log):
    run = explain(linux, log, "--json")
    findings = run.json["findings"]
    marks = {"error": "", "warning": "?"}
    found = [one["id"] + marks[one["severity"]] for one in findings if one["severity"] != "info"]
    if findings and findings[0]["id"] == "none":
        found.insert(0, "none")
    assert (found or ["unknown"]) == ids
    is_broken = ids[0] not in ("none", "unknown") and not ids[0].endswith("?")
    assert (run.code, run.json["verdict"] == "broken") == (int(is_broken), is_broken)
    if ids == ["unknown"]:
        assert (run.json["verdict"], run.json["next"]) == ("unknown", ["gpuready", "doctor"])
        return
    assert words in findings[0]["message"]
    for finding in findings:
        assert finding["fix"]["summary"]
        assert finding["evidence"] or finding["id"] == "none"
        assert all(line in log for line in finding["evidence"])


def wrapped_at(columns):
    return lambda log: "\n".join(
        line[at : at + columns] for line in log.split("\n") for at in range(0, len(line), columns)
    )


def each_line(change):
    return lambda log: "\n".join(map(change, log.split("\n")))


def notebook(log):
    cells = [
        {"cell_type": "markdown", "source": ["If you see `No space left on device`, stop.\n"]},
        {
            "cell_type": "code",
            "source": ["# Illegal instruction\n"],
            "outputs": [
                {"output_type": "display_data", "data": {"image/png": "SIGSEGV+" * 9000}},
                {"output_type": "stream", "name": "stderr", "text": log.splitlines(True)},
            ],
        },
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


FORMS = {
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "utf-16": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "console-80": wrapped_at(80),
    "word-wrap": each_line(lambda line: textwrap.fill(line, 70, break_long_words=False)),
    "quoted": each_line(lambda line: "> " + line),
    "compose": each_line(lambda line: "trainer-1  | " + line),
    "colours": lambda log: log.replace(" ", "\x1b[0m \x1b[0;31m"),
    "lost-escapes": lambda log: log.replace(" ", "\ufffd[0m [1;31m"),
    "progress-bars": each_line(lambda line: " 12%|█▏   | 3/25 [00:01<00:07]\b\b\b\r" + line),
    "curly-quotes": lambda log: log.replace("'", "’").replace('"', "”"),
    "markdown": lambda log: log.replace("_", "\\_"),
    "html": html.escape,
    "run-together": lambda log: " ".join(log.split()),
    "notebook": notebook,
}
# These logs depend on where a line begins or ends, which the form destroys.
NEEDS_ITS_LINES = ("Killed", "\n[]", "[]\n", "No Python at", "--> 239")


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_log_does_not_change_its_cause(linux, form):
    wrong = {}
    for case in CASES:
        ids, _, log = case.values
        if form in ("compose", "run-together") and any(word in log for word in NEEDS_ITS_LINES):
            continue
        finding = first_finding(linux, FORMS[form](log))
        found = finding["id"] if finding["severity"] != "info" else "harmless"
        if found != {"none": "harmless", "unknown": "harmless"}.get(ids[0], ids[0].rstrip("?")):
            wrong[case.id] = found
    assert not wrong


@pytest.mark.parametrize(
    ("encoding", "line", "cause"),
    [
        ("gbk", "ImportError: DLL load failed: 找不到指定的模块。", "dll-load-failed"),
        ("gbk", "'pip' 不是内部或外部命令，也不是可运行的程序", "command-not-on-path"),
        (
            "big5",
            "ImportError: DLL load failed: 分頁檔太小，無法完成操作。",
            "paging-file-too-small",
        ),
        ("big5", "ImportError: DLL load failed: 找不到指定的模組。", "dll-load-failed"),
        ("cp932", "'pip' は、内部コマンドまたは外部コマンド、", "command-not-on-path"),
        ("cp949", "OSError: 액세스가 거부되었습니다", "permission-denied"),
        ("cp866", '"pip" не является внутренней или внешней', "command-not-on-path"),
        ("cp1252", "ImportError: DLL load failed: Le module spécifié est", "dll-load-failed"),
        ("utf-16-be", "ImportError: DLL load failed: 找不到指定的模块。🙂", "dll-load-failed"),
    ],
)
def test_quotes_a_log_in_its_own_encoding(system, encoding, line, cause):
    finding = first_finding(system, f"Traceback\r\n{line}\r\n".encode(encoding))
    assert (finding["id"], finding["evidence"]) == (cause, [line])


def test_reads_utf_16_that_powershell_appended_to_utf_8(linux):
    log = "Epoch 1/2 ✓\r\n".encode() * 40 + MISMATCH.encode("utf-16-le")
    assert first_finding(linux, log)["id"] == "cudnn-version-mismatch"


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (b"", "empty"),
        (b"\xff\xfe\r\x00\n\x00", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(64), "screenshot"),
        (gzip.compress(MISMATCH.encode()), "Unpack"),
        (random.Random(1).randbytes(5000), "binary"),
        (b'{"cells": [{"cell_type": "code", "source": ["1"], "outputs": []}]}', "no outputs"),
    ],
    ids=["empty", "blank", "png", "gzip", "noise", "notebook"],
)
def test_what_is_no_log_is_exit_2_with_the_reason(system, log, words):
    run = explain(system, log, "--json")
    assert run.code == 2
    assert words in run.json["error"]["message"] + run.json["error"]["hint"]


def test_reads_a_file_and_says_why_it_cannot(system, tmp_path):
    log = tmp_path / "训练 log.txt"
    log.write_text(MISMATCH + "FAILED_PRECONDITION: DNN library initialization failed.\n")
    run = system.run("explain", log)
    assert run.code == 1
    assert run.out.startswith("Cause: cuDNN is of the wrong version.")
    assert run.out.index("9.1.0") < run.out.index("follows from it") < run.out.index("Fix: ")
    for path, words in (
        (tmp_path / "absent.log", "absent.log"),
        (tmp_path, "a folder"),
        (system.program, "binary"),
        ("ImportError: DLL load failed", "paste the text"),
    ):
        run = system.run("explain", path)
        assert (run.code, words in run.err) == (2, True), run.err


def test_the_fix_is_for_the_system_of_the_log_and_else_for_this_one(system):
    def fix(line):
        return first_finding(system, line)["fix"]["summary"]

    assert "on PATH" in fix("dlerror: cudnn64_8.dll not found")
    assert "LD_LIBRARY_PATH" in fix("libcudnn.so.8: cannot open shared object file")
    assert ("TMPDIR" in fix("No space left on device")) == (system.name == "linux")


def test_an_unknown_error_is_quoted_and_leads_to_doctor(linux):
    run = explain(linux, "KeyError: 'loss'\n")
    assert run.code == 0
    assert all(words in run.out for words in ("unknown", "KeyError: 'loss'", " doctor"))


def test_a_later_error_is_not_blamed_on_the_missing_gpu(linux):
    log = "failed call to cuInit: UNKNOWN ERROR (303)\nKeyError: 'loss'\n"
    assert explain(linux, log, "--json").json["unexplained"] == ["KeyError: 'loss'"]


def test_shows_neither_passwords_nor_escape_codes(linux):
    log = "Could not fetch URL https://kim:hunter2@example.org/simple/x/ \x1b]0;title\x07\x1b[2J\n"
    run = explain(linux, log)
    assert "example.org" in run.out
    assert "hunter2" not in run.out and "\x1b" not in run.out


@pytest.mark.parametrize("arguments", [(), ("--json",), ("--verbose",)])
def test_shows_no_part_of_a_password_wherever_its_line_is_wrapped(linux, arguments):
    for room in range(0, 32, 3):
        line = "Could not fetch URL".ljust(79 - room, ".") + " https://kim:ZQZQ/ZQ@example.org/x/"
        run = explain(linux, f"{line[:80]}\n{line[80:]}\n", *arguments)
        assert "Could not fetch URL" in run.out
        assert "Z" not in run.out + run.err and "kim" not in run.out


def test_a_log_cannot_turn_the_terminal_s_text_round(linux):
    run = explain(linux, MISMATCH.replace("E ", "E \u202e\u2066\x9b\x90 "))
    assert "cuda_dnn.cc:522]" in run.out
    assert not set(run.out) & set("\u202e\u2066\x9b\x90")


def test_reads_what_is_pasted_at_its_prompt(linux):
    terminal, inside = pty.openpty()
    with subprocess.Popen(
        [linux.program, "explain"], stdin=inside, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        os.write(terminal, b"Epoch 1/2\n\n\n" + MISMATCH.encode() + b"\x04")
        out, err = process.communicate(timeout=30)
    os.close(terminal)
    os.close(inside)
    assert b"Ctrl-D" in err
    assert out.startswith(b"Cause: cuDNN is of the wrong version.")


def test_finds_a_cause_inside_an_endless_line(system):
    filler = "".join(f"No module named m{number} " for number in range(60000))
    finding = first_finding(system, filler + MISMATCH.strip() + " " + filler)
    assert finding["id"] == "cudnn-version-mismatch"
    assert all(len(line) < 1200 for line in finding["evidence"])


def tool(name, *arguments):
    command = [sys.executable, ROOT / "tools" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("page", ["errors", "compatibility"])
def test_the_generated_pages_are_not_stale(page):
    done = tool(f"write_{page}_page.py", "--check")
    assert done.returncode == 0, done.stderr


def test_the_score_counts_wrong_causes_and_false_alarms(tmp_path):
    (tmp_path / "a.log").write_text(MISMATCH)
    labels = ("disk-full|cudnn-version-mismatch", "disk-full", "none", "cudnn-version-mismatch")
    (tmp_path / "cases.tsv").write_text("file\tcause\n" + "".join(f"a.log\t{x}\n" for x in labels))
    done = tool("score_logs.py", tmp_path)
    assert done.returncode == 1
    assert "2 of 4 (50.0%)" in done.stdout and "with an error: 1 of 1" in done.stdout
