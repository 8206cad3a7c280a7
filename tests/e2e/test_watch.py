"""`watch` over the mock NVML, in pipes and in a real terminal."""

import json
import shutil
import subprocess
import sys

import pytest
from systems import BUILD, WINE_PREFIX
from terminals import Terminal

TWO_GPUS = {
    "MOCK_GPUS": "NVIDIA GeForce RTX 4090:8.9:24564;Tesla T4:7.5:15360",
    "MOCK_LOAD": "60:12000",
}


def watch(system, *arguments, **settings):
    return system.run("watch", *arguments, env=system.with_driver({**TWO_GPUS, **settings}))


def test_a_sample_has_every_reading_and_what_is_unsupported_is_unknown(system):
    faults = "nvmlDeviceGetFanSpeed=3@1;nvmlDeviceGetMemoryInfo_v2=3@1;nvmlDeviceGetCompute*=3@1"
    settings = {"MOCK_THROTTLE": str(0x64), "MOCK_PROCESSES": "4000001:-1", "MOCK_FAULTS": faults}
    run = watch(system, "--once", "--json", **settings)
    assert (run.code, run.json["driver"], run.json["cuda"]) == (0, "580.65.06", "13.0")
    first, second = run.json["gpus"]
    assert first == {
        "index": 0,
        "name": "NVIDIA GeForce RTX 4090",
        "uuid": "GPU-00abcdef-0102-0304-0506-0708090a0b0c",
        "bus_id": "00000000:01:00.0",
        "error": None,
        "utilisation_percent": 60,
        "memory_activity_percent": 30,
        "memory_used_bytes": 12000 << 20,
        "memory_total_bytes": 24564 << 20,
        "temperature_celsius": 60,
        "fan_percent": 60,
        "power_watts": 260.5,
        "power_limit_watts": 450,
        "clock_mhz": 2520,
        "performance_state": "P2",
        "display_attached": True,
        "throttling": ["power-cap", "heat"],
        "processes": [
            {
                "pid": 4000001,
                "type": "compute",
                "memory_bytes": None,
                "program": None,
                "arguments": [],
                "environment": None,
            }
        ],
    }
    assert (second["fan_percent"], second["processes"]) == (None, None)
    assert second["memory_used_bytes"] == 12400 << 20
    text = watch(system, "--device", "1", **settings).out
    assert "Fan          unknown" in text and "GPU 1  Tesla T4" in text and "GPU 0" not in text


def test_json_is_a_line_a_sample_and_ends_with_its_reader(system):
    variables = {**system.variables(), **system.with_driver(TWO_GPUS)}
    command = (system.program, "watch", "--json", "--interval", "0.05")
    with system.start(*command, env=variables) as process:
        times = [json.loads(process.stdout.readline())["time"] for _ in range(3)]
        process.stdout.close()
        process.wait(timeout=30)
    assert times[0] < times[1] < times[2]


def test_explain_says_why_memory_is_full_on_an_idle_gpu(linux):
    run = watch(linux, "--explain", MOCK_LOAD="0:14000")
    assert "GPU 1         Its memory is held" in run.out and "GPU 0         Its" not in run.out
    assert "It can be full while utilisation is zero" in run.out
    assert len(watch(linux, "--json", "--count", "2", "--interval", "0.05").out.splitlines()) == 2


def test_a_process_is_shown_with_its_python_environment(linux, tmp_path):
    prefix = tmp_path / "我的 project/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    waiting = ["-c", "print(flush=True); input()", "\x1b[2J"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        subprocess.Popen(["python", *waiting], env={"PATH": str(prefix / "bin")}, **pipes) as named,
        subprocess.Popen(["bin/python", *waiting], cwd=prefix, **pipes) as relative,
    ):
        assert named.stdout.readline() and relative.stdout.readline()
        strangers = ";".join(f"{4000001 + number}:1" for number in range(100))
        processes = f"{strangers};{named.pid}:2048;{relative.pid}:512"
        listed = watch(linux, "--once", "--json", MOCK_PROCESSES=processes).json["gpus"][0]
        text = watch(linux, MOCK_PROCESSES=processes).out
    assert len(listed["processes"]) == 102
    assert [one["environment"] for one in listed["processes"][:3]] == [*[str(prefix)] * 2, None]
    assert "2 GiB  (我的 project/.venv) python -c" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        ("nvmlInit_v2=9", "driver is not loaded"),
        ("nvmlInit_v2=18", "different versions"),
        ("nvmlDeviceGetFanSpeed=crash", "NVML crashed"),
    ],
)
def test_an_nvml_that_fails_is_an_error_that_says_so(system, faults, words):
    run = watch(system, "--once", "--json", MOCK_FAULTS=faults)
    assert run.code == 1 and words in run.json["error"]["message"]


def test_nvml_is_found_where_old_windows_drivers_keep_it(wine):
    folder = WINE_PREFIX / "drive_c/Program Files/NVIDIA Corporation/NVSMI"
    assert "no NVIDIA driver" in wine.run("watch", "--json").json["error"]["message"]
    folder.mkdir(parents=True)
    try:
        shutil.copy(BUILD / "windows/mock-driver/nvml.dll", folder)
        assert wine.run("watch", "--once", "--json").json["driver"] == "580.65.06"
    finally:
        shutil.rmtree(folder.parent)


@pytest.mark.parametrize(
    "arguments", ["--interval 0", "--interval nan", "--count 0", "--device x", "--device 2"]
)
def test_bad_options_are_refused(linux, arguments):
    run = watch(linux, "--json", *arguments.split())
    assert run.code == 2 and arguments.split()[1] in run.json["error"]["message"]


def live_terminal(system, folder, faults):
    settings = {**TWO_GPUS, "MOCK_FAULTS": faults, "MOCK_TRIGGER": system.path(folder / "now")}
    terminal = Terminal(folder, {**system.variables(), **system.with_driver(settings)})
    # Without this variable the Windows build takes the console for an old one, and draws in ASCII.
    terminal.type("unset TERM_PROGRAM")
    terminal.type('modes=$(stty -g); finish() { echo "code $? $(stty -g | grep -cxF $modes)"; }')
    terminal.start(*system.launcher, system.program, "watch", "--interval", "0.05", then="; finish")
    return terminal


def test_the_live_view_follows_the_gpus_and_gives_the_terminal_back(system, tmp_path):
    graph = "▅" * 5 if system.name == "linux" else "=" * 5
    with live_terminal(system, tmp_path, "nvmlDevice*=15@1") as terminal:
        screen = terminal.wait_for(lambda screen: graph in screen and "GPU 1" in screen)
        assert "11.7 GiB of 24 GiB" in screen and "display attached" in screen
        # Wine's console does not follow its terminal's size.
        if system.name == "linux":
            terminal.resize(70, 6)
            terminal.wait_for(" 1 Tesla T4")
            terminal.resize(2, 2)
            terminal.resize(100, 40)
            terminal.wait_for(lambda screen: len(screen.strip().splitlines()) > 30)
        (tmp_path / "now").touch()
        assert "GPU 1  Tesla T4" in terminal.wait_for("lost: it has dropped off the bus")
        (tmp_path / "now").unlink()
        terminal.wait_for(lambda screen: "lost" not in screen and "GPU 1" in screen)
        terminal.press("e")
        terminal.wait_for("What programs hold")
        terminal.press("q")
        assert "What programs hold" not in terminal.wait_for("code 0 1")
        assert terminal.is_as_found()


@pytest.mark.parametrize(("how", "code"), [("hang", 0), ("crash", 1), ("suspend", 0)])
def test_the_terminal_is_restored_whatever_happens(linux, tmp_path, how, code):
    with live_terminal(linux, tmp_path, f"nvmlDeviceGetFanSpeed={how}") as terminal:
        terminal.wait_for("q quits")
        if how == "suspend":
            terminal.press("C-z")
            terminal.wait_for("Stopped")
            assert terminal.is_as_found()
            terminal.type("fg; finish")
            terminal.wait_for("q quits")
            terminal.press("q")
        else:
            (tmp_path / "now").touch()
            terminal.wait_for("has not answered" if how == "hang" else "NVML crashed")
        if how == "hang":
            terminal.press("C-c")
        terminal.wait_for(f"code {code} 1")
        assert terminal.is_as_found()
