"""Each default plan on the oldest driver that it is offered for. See rehearsal.py."""

import contextlib
import functools
import sys

import pytest
from rehearsal import STEPS, Rehearsal
from systems import BUILD, Linux

sys.path.append(str(BUILD.parent / "tools"))
import release_results
from pages import data, numbers, series_of

pytestmark = pytest.mark.full

# One of each kind of GPU that the builds tell apart, from Maxwell to Blackwell.
GPUS = ("5.2", "6.1", "7.0", "7.5", "8.0", "8.9", "9.0", "10.0", "12.0")
FIRST_CUDA = {row["capability"]: row["first_cuda"] for row in data("gpus.toml")["family"]}
TOOLKITS = [row for row in data("cuda.toml")["toolkits"] if numbers(row["cuda"]) >= (11,)]
# Every plan that some GPU of these gets by default, on route wheels.
# A test below keeps the list whole.
DEFAULTS = [("linux", one) for one in ("2.22", "2.21", "2.18", "2.16", "2.14")]
DEFAULTS += [("windows", "2.10")]


def plan_for(os, gpu, cuda, *wishes):
    """Under the newest driver of the branch for that CUDA."""
    driver = next(row[os] for row in TOOLKITS if row["cuda"] == cuda).split(".")[0]
    # On Windows the branch for CUDA 11.0 went on from 451 to 452.
    driver = driver.replace("451", "452")
    machine = ("--os", os, "--for", gpu, "--driver", driver)
    return Linux("/nonexistent").run("plan", "--json", *machine, *wishes).json["plan"]


@functools.cache
def oldest_offers():
    """For each system and series, the oldest CUDA at which each GPU gets it by default."""
    offers = {}
    for os in ("linux", "windows"):
        for gpu in GPUS:
            for cuda in (row["cuda"] for row in TOOLKITS):
                plan = plan_for(os, gpu, cuda)
                if plan and plan["route"] == "wheels":
                    series = series_of(plan["framework"]["version"])
                    offers.setdefault((os, series), {}).setdefault(gpu, cuda)
    return offers


@contextlib.contextmanager
def installed(system, folder, *arguments):
    try:
        run = system.setup("rehearsed", *arguments)
        assert "environment" in run.json, run.out
        yield Rehearsal(system, run.json["environment"], folder / "rehearsal")
    finally:
        system.run("remove", "rehearsed", "--cache", "--yes")


def test_every_default_plan_is_rehearsed():
    assert sorted(oldest_offers()) == sorted(DEFAULTS)


def assert_one_driver_older_is_refused(rehearsal, os, series, gpu, cuda):
    older = [row["cuda"] for row in TOOLKITS if numbers(row["cuda"]) < numbers(cuda)][-1:]
    # A driver that is older than the GPU does not show it at all.
    if not older or numbers(older[0]) < numbers(FIRST_CUDA[gpu]):
        return
    assert plan_for(os, gpu, older[0], "--tensorflow", series) is None
    if numbers(older[0])[0] < numbers(cuda)[0]:
        outcome = rehearsal.run([gpu], older[0], STEPS[:2], real_runtime=True)
        assert "driver version is insufficient" in outcome.reports["matmul"]["error"]
    else:
        outcome = rehearsal.run([gpu], older[0], STEPS[:3])
        assert outcome.refusals == {"shipped 222"} and "error" in outcome.reports["house-price"]


@pytest.mark.parametrize(("os", "series"), DEFAULTS)
def test_it_runs_on_its_oldest_driver_and_on_no_older(request, tmp_path, os, series):
    system = request.getfixturevalue("wine" if os == "windows" else "linux")
    offers = oldest_offers()[os, series]
    with installed(system, tmp_path, "--for", next(iter(offers)), "--tensorflow", series) as stage:
        for gpu, cuda in offers.items():
            assert plan_for(os, gpu, cuda)["pins"] == stage.plan["pins"]
            stage.run([gpu], cuda).assert_ran()
            assert_one_driver_older_is_refused(stage, os, series, gpu, cuda)
        # Older builds have NCCL inside them, where no stand-in can take its place.
        if (os, series) == DEFAULTS[0]:
            two = stage.run([gpu, gpu], cuda, ["all-reduce"]).reports["all-reduce"]
            assert (two.get("error"), two.get("replicas")) == (None, 2)
            # Why a B200 gets an older one.
            assert "does not support target 'sm_100'" in stage.run(["10.0"], "13.0").output

    rows = [{"os": os, "gpu": g, "cuda": c, "status": "pass"} for g, c in offers.items()]
    if request.config.getoption("--record"):
        release_results.record(series, "rehearse", rows)
    recorded = release_results.load()[series]["rehearse"]
    assert [{key: row[key] for key in rows[0]} for row in recorded] == rows


@pytest.mark.parametrize(
    ("series", "needs_nvml", "needs_vmm"),
    [("2.22", True, True), ("2.21", True, False), ("2.20", False, False)],
)
def test_doctor_predicts_what_happens_without_nvml_or_vmm(
    linux, tmp_path, series, needs_nvml, needs_vmm
):
    with installed(linux, tmp_path, "--for", "8.9", "--tensorflow", series) as stage:

        def doctor(**settings):
            variables = stage.variables(["8.9"], "13.0", **settings)
            return linux.run("doctor", "rehearsed", "--json", env=variables)

        listed = stage.run(["8.9"], "13.0", STEPS[:1], nvml=False).reports["list-devices"]["gpus"]
        assert bool(listed) == doctor(nvml=False).json["lists_gpu"] == (not needs_nvml)
        assert doctor(nvml=False).errors == ["nvml-missing"] * needs_nvml

        outcome = stage.run(["8.9"], "13.0", STEPS[:2], MOCK_VMM="0")
        error = outcome.reports["matmul"].get("error", "")
        assert ("VMM is required" in error) == needs_vmm
        assert doctor(MOCK_VMM="0").errors == ["vmm-unsupported"] * needs_vmm
        if needs_vmm:
            (tmp_path / "log").write_text(error)
            assert linux.run("explain", "--json", tmp_path / "log").errors == ["vmm-unsupported"]
