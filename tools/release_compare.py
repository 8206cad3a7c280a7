"""Compares the tables in data/ with what each wheel of a TensorFlow series says of itself."""

import re
import zipfile
from collections.abc import Iterator

import wheel_facts
from list_wheels import PACKAGES, PLATFORMS, real_wheels
from package_index import Wheel, open_wheel
from pages import Row, covers, data, gpu_modules_of, numbers, series_of, within
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
from release_program import Workplace
from release_results import Status

# TensorFlow uses a GPU without these parts of its and-cuda extra.
OPTIONAL = ("tensorrt", "nvidia-nvshmem")

# What was compared, the tables' value, and the wheel's.
Fact = tuple[str, object, object]


def listing_facts(listed: list[str], wheels: list[Wheel]) -> Iterator[Fact]:
    yield "Pythons", listed[1].split(), list(dict.fromkeys(wheel.python for wheel in wheels))
    yield "glibc", listed[2], wheels[-1].glibc


def python_facts(archive: zipfile.ZipFile, pythons: list[str]) -> Iterator[Fact]:
    if declared := wheel_facts.metadata(archive, "Requires-Python"):
        yield "Requires-Python", pythons, list(SpecifierSet(declared[0]).filter(pythons))


def version_facts(archive: zipfile.ZipFile, build: Row, system: str) -> Iterator[Fact]:
    settings = wheel_facts.build_settings(archive)
    cuda, cudnn = wheel_facts.cuda_and_cudnn(settings)
    if cuda:
        yield "CUDA", build["cuda"], cuda
    if cudnn:
        yield "cuDNN", build["cudnn"].partition(".")[0], cudnn
    for row in data("cuda.toml")["libraries"]:
        for library in row.get(system, []) if within(row["cuda"], build["cuda"]) else []:
            name = re.split(r"64_|\.so", library.removeprefix("lib"))[0]
            if version := settings.get(f"TF_{name.upper()}_VERSION"):
                named = f"{name}{version}.dll" if system == "windows" else f"lib{name}.so.{version}"
                yield "library names", library, named


def code_facts(archive: zipfile.ZipFile, wheel: Wheel) -> Iterator[Fact]:
    """list_gpu_code.py has read the modules. This holds them against what the build declares."""
    if declared := wheel_facts.declared_capabilities(archive):
        modules = gpu_modules_of(wheel.version, wheel.platform)
        ours = sorted({target for module in modules for target in module[0].split()}, key=numbers)
        yield "GPU code", ours, [f"{target // 10}.{target % 10}" for target in declared]


def nvidia_facts(archive: zipfile.ZipFile, build: Row, stack: Row) -> Iterator[Fact]:
    """A pin may be newer than the extra's, within its major version: one stack serves several."""
    pins = dict(pin.split("==") for pin in stack["pip"])
    for line in wheel_facts.requirements(archive):
        wanted = Requirement(line)
        if "and-cuda" not in str(wanted.marker) or wanted.name.startswith(OPTIONAL):
            continue
        lowest = min((limit.version for limit in wanted.specifier), key=numbers, default="0")
        pin = numbers(pins.get(wanted.name, "0"))
        fits = numbers(lowest) <= pin and pin[0] == numbers(lowest)[0]
        ours = f"{wanted.name}=={pins.get(wanted.name)}"
        yield "NVIDIA requirements", ours, ours if fits else f"{wanted.name}{wanted.specifier}"
        if wanted.name.startswith("nvidia-cudnn"):
            yield "cuDNN", build["cudnn"], series_of(lowest)


def build_of(wheel: Wheel, package: str) -> Row | None:
    """None for a wheel from which the planner makes no GPU plan."""
    if package != ("tensorflow-gpu" if numbers(wheel.version) < (2, 1) else "tensorflow"):
        return None
    builds: list[Row] = data("tensorflow.toml")["build"]
    return next((row for row in builds if covers(row, wheel.version, wheel.platform)), None)


def release_facts(listed: list[str], wheels: list[Wheel], build: Row | None) -> Iterator[Fact]:
    wheel = wheels[-1]
    archive = open_wheel(wheel)
    yield from listing_facts(listed, wheels)
    yield from python_facts(archive, listed[1].split())
    if build is None:
        return
    yield from version_facts(archive, build, wheel.platform)
    yield from code_facts(archive, wheel)
    for stack in data("stacks.toml")["stack"]:
        if stack["route"] == "wheels" and covers(stack, wheel.version, wheel.platform):
            yield from nvidia_facts(archive, build, stack)


def compare(package: str, platform: str, series: str) -> Row | None:
    listed = {
        release[0]: release
        for row in data("wheels.toml")["wheels"]
        if (row["package"], row["platform"]) == (package, platform)
        for release in row["releases"]
        if series_of(release[0]) == series
    }
    served: dict[str, list[Wheel]] = {}
    for wheel in real_wheels(package, platform):
        if series_of(wheel.version) == series:
            served.setdefault(wheel.version, []).append(wheel)
    if not listed and not served:
        return None

    differences = [f"{version} is not in the tables" for version in served if version not in listed]
    builds = {
        version: build_of(wheels[-1], package)
        for version, wheels in served.items()
        if version in listed
    }
    compared = set()
    for version, build in builds.items():
        facts = release_facts(listed[version], served[version], build)
        for name, ours, theirs in facts:
            compared.add(name)
            if ours != theirs:
                differences.append(f"{version}, {name}: the tables say {ours}, the wheel {theirs}")

    row: Row = {"os": platform, "package": package, "status": Status.PASS}
    if differences:
        row |= {"status": Status.FAIL, "detail": "; ".join(differences)}
    elif absent := [version for version in listed if version not in served]:
        row |= {"status": Status.NOT_SERVED, "detail": "the index lacks " + ", ".join(absent)}
    return row | {"versions": list(builds), "compared": sorted(compared)}


def check(_place: Workplace, series: str) -> list[Row]:
    rows = (compare(package, platform, series) for package in PACKAGES for platform in PLATFORMS)
    return [row for row in rows if row]
