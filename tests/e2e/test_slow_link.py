"""setup over a link that drops again and again, with the real installers."""

import hashlib
import json
import random
import zipfile

import pytest
from networks import Site, conda_package, serving
from stand_ins import make_wheel

SIZE, DROP = 12 << 20, 1 << 20
NOISE = random.Random(3).randbytes(SIZE)
SETUP = ("slow", "--tensorflow", "2.10")


@pytest.fixture
def site():
    with serving(Site()) as running:
        running.drops_after = DROP
        yield running


def publish_wheels(site, folder):
    versions = {"tensorflow_cpu": "2.10.1", "numpy": "1", "protobuf": "3", "setuptools": "1"}
    for name, version in versions.items():
        wheel = make_wheel(folder, name, version=version)
        if name == "tensorflow_cpu":
            with zipfile.ZipFile(wheel, "a") as archive:
                archive.writestr(f"{name}/large", NOISE)
        content = site.files[f"/files/{wheel.name}"] = wheel.read_bytes()
        link = f"../../files/{wheel.name}#sha256={hashlib.sha256(content).hexdigest()}"
        site.files[f"/simple/{name.replace('_', '-')}/"] = (
            f'<a href="{link}">{wheel.name}</a>'.encode()
        )
    return {"UV_DEFAULT_INDEX": site.url + "/simple"}


def publish_channel(site, system, padding=0):
    subdir, records = "win-64" if system.name == "windows" else "linux-64", {}
    for name, version, content in (
        ("python", "3.10.0", NOISE),
        ("pip", "1", b""),
        ("setuptools", "1", b""),
    ):
        record = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        files = {
            "info/index.json": json.dumps(record).encode(),
            "info/files": name.encode() + b".txt",
        }
        file = f"{name}-{version}-0.tar.bz2"
        package = conda_package(file, {**files, name + ".txt": content})
        site.files[f"/conda-forge/{subdir}/{file}"] = package
        digest = hashlib.sha256(package).hexdigest()
        records[file] = {**record, "subdir": subdir, "sha256": digest, "size": len(package)}
    site.files[f"/conda-forge/{subdir}/repodata.json"] = (
        json.dumps({"packages": records}).encode() + b" " * padding
    )
    site.files["/conda-forge/noarch/repodata.json"] = b'{"packages": {}}'
    return {"CONDA_CHANNELS": site.url + "/conda-forge"}


def assert_second_run_goes_on(system, site, variables, result):
    variables |= {"GPUREADY_TIMEOUT": "2"}
    site.dies_after = SIZE // 2
    first = system.setup(*SETUP, env=variables)
    assert first.code == 1 and "what has come so far is kept" in first.json["error"]["hint"], (
        first.out
    )

    site.dies_after = None
    system.setup(*SETUP, env=variables)
    assert next(system.home.glob(result)).read_bytes() == NOISE
    assert site.bytes_of_large < SIZE * 1.1


@pytest.mark.slow_under_wine
def test_a_large_wheel_arrives_and_none_of_it_comes_twice(fresh, site, tmp_path):
    variables = publish_wheels(site, tmp_path)
    assert_second_run_goes_on(fresh, site, variables, "envs/slow/**/tensorflow_cpu/large")
    fresh.setup("second", *SETUP[1:], env=variables)
    assert (
        list(fresh.home.glob("envs/second/**/tensorflow_cpu/large"))
        and site.bytes_of_large < SIZE * 1.1
    )


def test_so_does_a_conda_package(fresh, site):
    assert_second_run_goes_on(fresh, site, publish_channel(site, fresh), "envs/slow/python.txt")
    record = json.loads((fresh.home / "envs/slow/conda-meta/python-3.10.0-0.json").read_text())
    assert record["url"].startswith(site.url + "/conda-forge/")


def test_so_does_the_list_of_a_channels_packages(fresh, site):
    fresh.setup(*SETUP, env=publish_channel(site, fresh, padding=3 * DROP))
    assert (fresh.home / "envs/slow/python.txt").read_bytes() == NOISE


def test_a_package_that_the_channel_lacks_is_named(fresh, site):
    run = fresh.setup(*SETUP, "--python-version", "3.9", env=publish_channel(site, fresh))
    output = run.json["error"]["output"]
    assert "python =3.9" in output and "libmamba" not in output, run.out
