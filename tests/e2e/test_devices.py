"""--device counts within the visible GPUs, and NVML and CUDA are matched by UUID."""

import pytest
from systems import BUILD

# CUDA counts these from the last, as it does when that is the fastest.
FOUR_GPUS = {"MOCK_GPUS": "A:8.9:16;B:8.9:32;C:8.9:48;D:8.9:64", "MOCK_REVERSED": "1"}


def uuid(place):
    return f"GPU-0{place}abcdef-0102-0304-0506-0708090a0b0c"


def variables(system, visible, **more):
    limit = {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
    return system.with_driver({**FOUR_GPUS, **limit, **more}, BUILD / system.name / "mock-math")


def shown_to_child(system, visible, device, **more):
    child = (BUILD / system.name / "test_child", "variable", "CUDA_VISIBLE_DEVICES")
    return system.run(
        "run", "--device", device, "--", *child, env=variables(system, visible, **more)
    )


@pytest.mark.parametrize(
    ("visible", "device", "shown"),
    [
        (None, "2,0", f"{uuid(2)},{uuid(0)}"),
        ("2,3", "0", "2"),
        ("3, 1", "1,0", "1,3"),
        (f"{uuid(3)},GPU-01ab", "1", "GPU-01ab"),
        ("MIG-a,MIG-b", "1", "MIG-b"),
    ],
)
def test_run_counts_among_the_visible_gpus(system, visible, device, shown):
    assert shown_to_child(system, visible, device).out == shown


@pytest.mark.parametrize(
    ("visible", "device"), [("2,3", "2"), ("-1", "0"), ("0,-1,2", "1"), ("1,7,2", "1")]
)
@pytest.mark.parametrize("faults", ["", "nvmlInit_v2=9"])
def test_it_never_reaches_outside_them(linux, visible, device, faults):
    run = shown_to_child(linux, visible, device, MOCK_FAULTS=faults)
    assert (run.code, run.out) == (2, "") and "CUDA_VISIBLE_DEVICES" in run.err


def test_without_nvml_cuda_gives_the_uuids(linux):
    assert shown_to_child(linux, None, "1", MOCK_FAULTS="nvmlInit_v2=9").out == uuid(1)


@pytest.mark.parametrize(("visible", "place"), [(None, 1), ("2,3", 0), (f"{uuid(0)},{uuid(2)}", 2)])
def test_a_check_of_one_gpu_starts_cuda_on_that_one(system, tmp_path, visible, place):
    env = variables(system, visible, MOCK_STARTS=system.path(tmp_path / "starts"))
    run = system.run("verify", "--native", "--json", "--device", "1", env=env)
    query = run.steps["device-query"]
    assert (run.code, query["gpu"], query["readings"]["uuid"]) == (0, place, uuid(place))
    assert set((tmp_path / "starts").read_text().split()) == {str(place)}


def test_watch_shows_the_gpu_that_run_would_choose(system):
    run = system.run("watch", "--once", "--json", "--device", "1", env=variables(system, "2,3"))
    assert [gpu["name"] for gpu in run.json["gpus"]] == ["A"]


def test_each_gpu_gets_its_own_free_memory(linux):
    env = variables(linux, None, MOCK_GPUS="Twin:8.9:4096;Twin:8.9:8192")
    gpus = linux.run("plan", "--json", env=env).json["machine"]["gpus"]
    assert [gpu["memory"] >> 30 for gpu in gpus] == [8, 4]
    assert all(gpu["memory"] / 4 < gpu["free_memory"] <= gpu["memory"] / 2 for gpu in gpus)
