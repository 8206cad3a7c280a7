"""`setup` and what follows it, for the other two frameworks."""

import json
import shutil

import pytest
from small_index import make_package, publish, site_of
from systems import BUILD, RTX_4090, Linux

GTX_1080 = {"MOCK_GPUS": "NVIDIA GeForce GTX 1080:6.1:8192"}

LOOK = """
import json, {module}
loaded = {{line.split(None, 5)[5].strip() for line in open("/proc/self/maps") if ".so" in line}}
print(json.dumps(sorted(loaded)))
"""


def assert_trains(run):
    assert (run.code, run.json.get("verdict")) == (0, "cpu-only"), run.out
    assert {run.steps[step]["status"] for step in ("house-price", "convolution")} == {"pass"}


def test_jax_trains_and_doctor_mends_it(linux):
    run = linux.setup("j", "--framework", "jax", "--python-version", "3.12")
    assert_trains(run)
    python = run.json["environment"]["python"]
    again = linux.setup("j")
    assert again.json["plan"]["framework"]["name"] == "jax" and not again.json["actions"]
    assert linux.run("upgrade", "j", "--python-version", "3.12", "--json").json["upgraded"] is False

    assert linux.run("add", "--env", "j", "keras", "--yes").code == 0
    assert linux.python(python, "import keras; print(keras.backend.backend())").out == "jax\n"

    assert linux.run("run", "--env", "j", "pip", "uninstall", "--yes", "numpy").code == 0
    assert linux.python(python, "import jax").code == 1
    assert linux.run("doctor", "j", "--json").errors == ["numpy-incompatible"]
    assert linux.run("doctor", "j", "--fix", "--yes").code == 0
    assert linux.python(python, "import jax").code == 0
    assert linux.run("remove", "j", "--yes").code == 0


@pytest.mark.slow_under_wine
def test_pytorchs_own_index_serves_only_its_own_packages(world):
    for name, version in (("torch", "2.7.1"), ("torchvision", "0.22.1"), ("torchaudio", "2.7.1")):
        publish(world.site, make_package(world.wheels, name, version))
        own = make_package(world.wheels, name, version + "+cu118", "numpy")
        publish(world.site, own, "/whl/cu118")
    publish(world.site, make_package(world.wheels, "numpy", "9"), "/whl/cu118")
    world.variables["GPUREADY_PYTORCH_INDEX"] = world.site.url + "/whl"

    def installed(*arguments):
        run = world.run("setup", "--yes", "--json", "--for", "RTX 4090", *arguments)
        assert "environment" in run.json, run.out
        prefix = world.system.host_path(run.json["environment"]["prefix"])
        assert run.json["plan"]["framework"]["variant"] == "cu118"
        return prefix, {one.stem for one in site_of(prefix).glob("[tn]*.dist-info")}

    prefix, first = installed("a", "--pytorch", "2.7.1+cu118", "--python-version", "3.10")
    assert first == {"torch-2.7.1+cu118", "torchvision-0.22.1+cu118", "numpy-1"}
    added = world.run("add", "--env", "a", "torchaudio", "--yes", "--json")
    assert added.code == 0, added.out
    _, second = installed("b", "--lock", prefix / "gpuready.lock")
    assert second == first | {"torchaudio-2.7.1+cu118"}


@pytest.mark.full
def test_pytorch_trains_on_the_cpu(system):
    try:
        # From 3.12 on, Python asks Windows for what Wine 8 lacks.
        python = ("--python-version", "3.11") if system.name == "windows" else ()
        # So does Intel's OpenMP, if it may tie its threads to cores.
        free = {"KMP_AFFINITY": "disabled"}
        assert_trains(system.setup("t", "--framework", "pytorch", *python, env=free))
    finally:
        system.run("remove", "t", "--cache", "--yes")


@pytest.mark.full
@pytest.mark.parametrize(
    ("wishes", "gpu"),
    [
        (["--framework", "pytorch"], RTX_4090),
        (["--framework", "pytorch"], GTX_1080),
        (["--framework", "jax"], RTX_4090),
        (["--framework", "jax"], GTX_1080),
        (["--with", "torch"], RTX_4090),
    ],
    ids=["pytorch", "pytorch-pascal", "jax", "jax-pascal", "with-tensorflow"],
)
def test_real_cuda_packages_load_and_cover_the_card(tmp_path, wishes, gpu):
    linux = Linux(tmp_path / "home")
    try:
        run = linux.setup("g", *wishes, env=linux.with_driver(gpu))
        plan, environment = run.json["plan"], run.json["environment"]
        # Another CUDA comes first on the search path, under the very names that are wanted.
        for name in plan["libraries"]:
            shutil.copy(BUILD / "linux/fixtures/libleaf.so.1", tmp_path / name)
        variables = linux.with_driver(gpu, tmp_path)
        for one in [plan["framework"], *plan["other_frameworks"]]:
            module = one["name"].removeprefix("py")
            looked = linux.python(environment["python"], LOOK.format(module=module), variables)
            # A part of the newest cuDNN is linked to functions of the driver that the mock lacks.
            unloaded = [line for line in looked.err.splitlines() if "cannot load" in line]
            assert looked.code == 0 and all("symbol: cuModule" in one for one in unloaded), (
                looked.err
            )
            own = [path for path in json.loads(looked.out) if environment["prefix"] in path]
            for name in plan["libraries"]:
                assert any(name in path for path in own + unloaded), name
            doctor = linux.run("doctor", "g", "--framework", one["name"], "--json", env=variables)
            assert (doctor.json["verdict"], doctor.errors) == ("gpu", []), doctor.out
            if module == "torch":
                code = "import torch; print(torch._C._cuda_getArchFlags())"
                targets = linux.python(environment["python"], code, variables).out.split()
                major, minor = gpu["MOCK_GPUS"].split(":")[1].split(".")
                assert any(f"sm_{major}{older}" in targets for older in range(int(minor) + 1))
        site = site_of(tmp_path / "home/envs/g")
        assert len(list(site.glob("nvidia_cudnn_cu*.dist-info"))) == 1
    finally:
        shutil.rmtree(tmp_path)
