"""`verify --native` over the mock driver and stand-ins for cuBLAS and cuDNN, with no GPU."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from systems import BUILD

CHECKS = ["driver", "device-query", "bandwidth", "kernel", "cublas", "cudnn"]
# With little memory the copies are small, and the tests quick.
SMALL_GPU = {"MOCK_GPUS": "NVIDIA GeForce RTX 4090:8.9:16:128"}
THREE_GPUS = {"MOCK_GPUS": "First:8.9:16;Second:6.1:16;Third:9.0:16"}


def climb(system, *arguments, math=None, **settings):
    math = math or BUILD / system.name / "mock-math"
    variables = system.with_driver({**SMALL_GPU, **settings}, math)
    return system.run("verify", "--native", *arguments, env=variables)


def statuses(run):
    return " ".join(step["status"] for step in run.json["steps"])


def causes(run):
    return [finding["id"] for finding in run.json["findings"]]


def test_a_healthy_gpu_passes_every_check_with_its_readings(fresh):
    run = climb(fresh, "--json")
    assert (run.code, run.json["verdict"], causes(run)) == (0, "gpu", [])
    assert [(step["id"], step["status"]) for step in run.json["steps"]] == [
        (check, "pass") for check in CHECKS
    ]
    assert run.steps["driver"]["detail"] == "580.65.06, runs CUDA up to 13.0"
    gpu = run.steps["device-query"]["readings"]
    assert (gpu["multiprocessors"], gpu["cores"], gpu["clock_mhz"]) == (128, 16384, 2520)
    # The mock's clock runs at 80% of a PCIe 4.0 x16 link, and at 450 GB/s on the GPU.
    rates = run.steps["bandwidth"]["readings"]
    assert rates["pinned"] == {"host_to_device_gb_s": 25.22, "device_to_host_gb_s": 26.22}
    assert rates["pageable"] == {"host_to_device_gb_s": 12.61, "device_to_host_gb_s": 6.3}
    assert (rates["on_device_gb_s"], rates["memory_peak_gb_s"]) == (900, 1008.1)
    assert rates["link"]["peak_gb_s"] == 31.5
    for check, version in (("cublas", "12.9.1"), ("cudnn", "9.10.2")):
        assert run.steps[check]["readings"]["version"] == version
        assert "mock-math" in run.steps[check]["readings"]["library"]


# The setting that spoils a check, and the cause when it gives an error and when its data is wrong.
FAULTS = {
    "driver": ("cuDeviceGetCount", 803, "driver-library-mismatch", "no-visible-device"),
    "device-query": ("cuDeviceTotalMem_v2", 999, "driver-init-failed", "wrong-result"),
    "bandwidth": ("cuMemcpyDtoD_v2", 214, "gpu-memory-faulty", "wrong-result"),
    "kernel": ("cuLaunchKernel", 700, "computation-failed", "wrong-result"),
    "cublas": ("cublasSgemm_v2", 3, "gpu-out-of-memory", "wrong-result"),
    "cudnn": ("cudnnConvolutionForward", 3007, "cudnn-dropped-gpu", "wrong-result"),
}


@pytest.mark.parametrize(
    ("fresh", "how"),
    [
        *(("linux", how) for how in ("error", "wrong", "crash", "hang")),
        ("windows", "crash"),
        *(pytest.param("windows", h, marks=pytest.mark.full) for h in ("error", "wrong", "hang")),
    ],
    indirect=["fresh"],
)
def test_each_check_can_fail_in_each_way(fresh, how):
    def spoil(check):
        function, code = FAULTS[check][:2]
        limit = ["--time-limit", "3" if fresh.name == "linux" else "6"] if how == "hang" else []
        faults = f"{function}={code if how == 'error' else how}"
        return climb(fresh, "--json", "--require-gpu", *limit, MOCK_FAULTS=faults)

    with ThreadPoolExecutor(len(CHECKS)) as pool:
        runs = list(pool.map(spoil, CHECKS))
    for place, (check, run) in enumerate(zip(CHECKS, runs, strict=True)):
        function, code, by_error, by_data = FAULTS[check]
        cause, words = {
            "error": (by_error, f"{function} gave error {code}"),
            "wrong": (by_data, "no GPU" if check == "driver" else "is wrong"),
            "crash": ("native-crash", "SIGILL" if fresh.name == "linux" else "0xC000001D"),
            "hang": ("step-timed-out", "did not finish in time"),
        }[how]
        if check == "driver" and how in ("crash", "hang"):
            cause = "driver-init-failed"
        after = "skip" if check == "driver" or how == "hang" else "pass"
        assert statuses(run).split() == ["pass"] * place + ["fail"] + [after] * (5 - place), check
        assert (run.code, run.json["verdict"], causes(run)) == (1, "broken", [cause]), check
        assert words in run.steps[check]["detail"]
        assert run.json["findings"][0]["subject"] == check
        assert run.json["findings"][0]["fix"]["summary"]


@pytest.mark.slow_under_wine
@pytest.mark.parametrize(
    ("settings", "expected", "cause"),
    [
        ("cuMemcpyHtoDAsync_v2=wrong", "fail pass pass pass", "wrong-result"),
        ("cuMemcpyDtoHAsync_v2=wrong", "fail pass pass pass", "wrong-result"),
        ("cuEventElapsedTime=wrong", "fail pass pass pass", "wrong-result"),
        ("cuMemcpyDtoH_v2=wrong", "fail fail fail fail", "wrong-result"),
        ("cuMemAlloc_v2=2", "fail fail fail fail", "gpu-out-of-memory"),
        ("cuDevicePrimaryCtxRetain=46", "fail skip skip skip", "gpu-busy"),
        ("cuModuleLoadDataEx=221", "pass fail pass pass", "ptx-compile-failed"),
        ("cublasCreate_v2=1", "pass pass fail pass", "cublas-init-failed"),
        ("cudnnCreate=4000", "pass pass pass fail", "cudnn-init-failed"),
        ("cudnnCreate=1002", "pass pass pass fail", "cudnn-version-mismatch"),
        ("cudnnCreate=wrong", "pass pass pass fail", "cudnn-sublibrary-missing"),
        ("cudnnGetConvolutionForwardWorkspaceSize=3000@1", "pass pass pass pass", None),
        ("nvmlInit_v2=9", "pass pass pass pass", None),
        ({"MOCK_CUDNN": "7605:10000", "MOCK_GPUS": "Old:6.1:16"}, "pass pass pass pass", None),
        ({"MOCK_GPUS": "Fermi:2.1:16"}, "pass skip pass pass", None),
        ({"MOCK_GPUS": "Busy:8.9:8192", "MOCK_LOAD": "99:8186"}, "pass pass pass pass", None),
        ({"MOCK_PCIE": "3:1:16:80"}, "pass pass pass pass", "pcie-link-narrow"),
        ({"MOCK_PCIE": "4:16:16:20"}, "pass pass pass pass", "bandwidth-low"),
        ({"MOCK_PCIE": "4:1:16:2000"}, "pass pass pass pass", None),
        (
            {"MOCK_CUDA": "11040", "MOCK_FAULTS": "cublasCreate_v2=1"},
            "pass pass fail pass",
            "driver-too-old",
        ),
    ],
    ids=str,
)
def test_faults_are_decoded(fresh, settings, expected, cause):
    settings = settings if isinstance(settings, dict) else {"MOCK_FAULTS": settings}
    run = climb(fresh, "--json", **settings)
    assert (statuses(run), causes(run)) == (f"pass pass {expected}", [cause] if cause else [])
    assert run.code == ("fail" in expected)


@pytest.mark.slow_under_wine
def test_a_library_older_than_the_gpu_is_announced_and_blamed(fresh):
    run = climb(fresh, "--json", MOCK_CUDNN="7605:10000", MOCK_FAULTS="cudnnConvolutionF*=wrong")
    assert run.err.count("The first run can take 30 minutes") == 1
    assert causes(run) == ["gpu-too-new"] and run.steps["cudnn"]["readings"]["version"] == "7.6.5"
    for cublas, capability, is_older in (
        ("12.1.3", "12.0", True),
        ("12.8.4", "12.0", False),
        ("11.4.1", "9.0", True),
        ("11.11.3", "9.0", False),
        ("11.4.1", "8.9", False),
    ):
        run = climb(fresh, MOCK_CUBLAS=cublas, MOCK_GPUS=f"GPU:{capability}:16")
        assert (run.code, "30 minutes" in run.err) == (0, is_older), (cublas, capability)


@pytest.mark.slow_under_wine
def test_each_gpu_is_checked_under_the_number_that_watch_gives_it(fresh):
    def seen(*arguments, **settings):
        run = climb(fresh, "--json", *arguments, **THREE_GPUS, MOCK_REVERSED="1", **settings)
        steps = run.json["steps"]
        names = [(s["gpu"], s["readings"]["name"]) for s in steps if s["id"] == "device-query"]
        return names, [(step["gpu"], step["id"]) for step in steps if step["status"] != "pass"]

    every = [(0, "First"), (1, "Second"), (2, "Third")]
    assert seen(MOCK_FAULTS="cuLaunchKernel=crash@1") == (every, [(1, "kernel")])
    assert seen("--device", "2") == (every[2:], [])
    # The user's own variable counts in CUDA's order.
    assert seen(CUDA_VISIBLE_DEVICES="0") == (every[2:], [])
    absent = climb(fresh, "--json", "--device", "3", **THREE_GPUS)
    assert absent.code == 2 and "the last is GPU 2" in absent.json["error"]["message"]


@pytest.mark.slow_under_wine
def test_without_a_gpu_the_checks_are_skipped_unless_one_is_required(fresh):
    skipped = climb(fresh, "--json", CUDA_VISIBLE_DEVICES="-1")
    assert (skipped.code, skipped.json["verdict"]) == (0, "cpu-only")
    assert statuses(skipped) == "skip skip skip skip skip skip"
    required = climb(fresh, "--require-gpu", CUDA_VISIBLE_DEVICES="-1")
    assert required.code == 1 and "FAIL  driver" in required.out and "SKIP  cudnn" in required.out


@pytest.mark.slow_under_wine
def test_a_driver_that_can_only_list_fails_cleanly(fresh):
    variables = fresh.search_path(BUILD / fresh.name / "mock-listing-driver")
    run = fresh.run("verify", "--native", "--json", env=variables)
    assert statuses(run) == "pass pass fail skip skip skip"
    assert "has no function cuDevicePrimaryCtxRetain" in run.steps["bandwidth"]["detail"]


@pytest.mark.slow_under_wine
def test_libraries_that_are_damaged_or_absent(fresh, tmp_path):
    for library in (BUILD / fresh.name / "mock-math").glob("*cu*[0-9l]"):
        shutil.copy(next((BUILD / fresh.name / "fixtures").glob("*leaf*")), tmp_path / library.name)
    next(tmp_path.glob("*cublas*")).write_bytes(b"not a library")
    run = climb(fresh, "--json", math=tmp_path)
    assert (statuses(run), causes(run)) == ("pass pass pass pass fail fail", ["library-damaged"])
    assert "has no function cudnnCreate" in run.steps["cudnn"]["detail"]
    # No release on any system is meant for so old a driver.
    run = climb(fresh, "--json", math=tmp_path / "absent", MOCK_CUDA="7050")
    assert (run.code, statuses(run)) == (0, "pass pass pass skip skip skip")


@pytest.mark.parametrize(
    ("settings", "import_status", "expected"),
    [
        ({"MOCK_FAULTS": "cuLaunchKernel=crash"}, "fail", "native-crash tensorflow-not-installed"),
        ({"MOCK_INIT": "crash"}, "skip", "driver-init-failed"),
    ],
)
def test_the_framework_is_tried_unless_the_driver_died(linux, settings, import_status, expected):
    variables = linux.with_driver({**SMALL_GPU, **settings})
    run = linux.run("verify", "--json", "--python", sys.executable, env=variables)
    assert (run.steps["import"]["status"], causes(run)) == (import_status, expected.split())
    assert run.steps["cudnn"]["status"] == "skip"
