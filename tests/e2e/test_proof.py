"""Which processes the proof starts, and with what settings. The framework is a stand-in."""

import json

import pytest

# It takes the place of gpuready's own probe for TensorFlow, and notes what each process was given.
FRAMEWORK = """
import json, os, sys
__version__ = "2.10.1"
shown = os.environ.get("CUDA_VISIBLE_DEVICES", "all")
NUMBERS = {"matmul": [22, 28, 49, 64], "house_price": [14], "convolution": [0.529, 0.486],
           "xla": [-16.735], "save_load": [14], "recurrent": [0.282, 0.204], "all_reduce": [3, 3]}
class Probe:
    def list_devices(self):
        return {"gpus": ["GPU"] * (int(os.environ["LISTED"]) if shown == "all" else 1)}
    def __getattr__(self, step):
        is_wrong = step == "recurrent" and shown.startswith(os.environ.get("WRONG_ON", "none"))
        values = [0] if is_wrong else NUMBERS[step]
        return lambda: {"values": values, "device": "gpu", "replicas": 2}
def make_probe(*_):
    return Probe()
sys.modules["tensorflow_probe"] = sys.modules[__name__]
with open(os.environ["NOTES"], "a") as notes:
    print(json.dumps(dict(os.environ, SHOWN=shown)), file=notes)
"""


@pytest.fixture
def verify(stand_in):
    s = stand_in
    s.write(s.package / "__init__.py", FRAMEWORK)
    s.search, notes = [], s.folder / "notes"

    def run(gpus, *arguments, **more):
        notes.write_text("")
        s.variables |= {"MOCK_GPUS": gpus, "NOTES": s.system.path(notes), "MOCK_LOAD": "0:0"}
        s.variables |= {"LISTED": str(gpus.count(";") + 1), **more}
        done = s.run("verify", "--python", s.python, *arguments)
        assert notes.read_text(), done.out + done.err
        return done, [json.loads(line) for line in notes.read_text().splitlines()]

    return run


def test_it_runs_with_the_users_own_settings(verify):
    run, (seen,) = verify("A:8.9:16", "--json", KERAS_BACKEND="mine")
    assert (run.code, run.json["remarks"], seen["KERAS_BACKEND"]) == (0, [], "mine")
    changed = (
        "TF_FORCE_GPU_ALLOW_GROWTH",
        "CUDA_CACHE_MAXSIZE",
        "CUDA_VISIBLE_DEVICES",
        "CUDA_DEVICE_ORDER",
    )
    assert not set(changed) & set(seen)
    assert list(run.steps)[-2:] == ["save-load", "recurrent"]


def test_beside_a_running_job_it_takes_little_memory_and_says_so(verify):
    run, (seen,) = verify("A:8.9:4096", MOCK_LOAD="90:3000")
    assert seen["TF_FORCE_GPU_ALLOW_GROWTH"] == "true"
    assert run.code == 0 and "Another program is using GPU 0" in run.out


def test_every_gpu_that_is_listed_is_proven_and_then_all_together(verify):
    run, seen = verify("A:8.9:16;Small:6.1:16:3;C:8.9:16", "--json", LISTED="2")
    assert (run.code, run.json["verdict"]) == (0, "gpu"), run.out
    assert [[gpu[:6] for gpu in one["SHOWN"].split(",")] for one in seen] == [
        ["all"],
        ["GPU-02"],
        ["GPU-00", "GPU-02"],
    ]
    assert [step["gpu"] for step in run.json["steps"] if step["id"] == "recurrent"] == [0, 2]
    assert run.steps["all-reduce"]["status"] == "pass"


def test_a_fault_on_the_second_gpu_fails_the_proof(verify):
    run, _ = verify("A:8.9:16;B:8.9:16", "--json", WRONG_ON="GPU-01")
    assert (run.code, run.json["verdict"], run.errors) == (1, "broken", ["wrong-result"])
    assert run.finding("wrong-result")["message"].startswith("GPU 1: ")
    assert run.steps["all-reduce"]["status"] == "skip"
