"""An environment holds what it says, and shares no file with another."""

import hashlib
import json
import shutil
import zipfile

import pytest
from small_index import SETUP, make_package, publish, site_of

only_linux = pytest.mark.parametrize("fresh", ["linux"], indirect=True)


@pytest.mark.slow_under_wine
def test_no_file_is_shared_whatever_the_users_settings_say(world):
    prefix = world.setup("a", UV_LINK_MODE="symlink", MAMBA_ALWAYS_SOFTLINK="true")
    names = {}
    for path in prefix.rglob("*"):
        assert path.resolve().is_relative_to(prefix), path
        if path.is_file() and not path.is_symlink():
            names.setdefault(path.stat().st_ino, []).append(path)
    assert [same for same in names.values() if same[0].stat().st_nlink > len(same)] == []
    assert not (prefix / ".gpuready/uv").exists()


@only_linux
def test_setup_looks_at_what_is_there_now(world):
    for version in ("1", "2"):
        publish(world.site, make_package(world.wheels, "extra", version))
    site = site_of(world.setup("e", "--with", "extra>=2"))
    assert world.run(*SETUP, "e", "--with", "extra>=2").json["actions"] == []
    (site / "extra-2.dist-info").rename(site / "extra-1.dist-info")
    assert world.run("plan", *SETUP[2:], "e", "--with", "extra>=2").json["actions"]
    for lost in ("six-1.dist-info", "_gpuready_hook.py"):
        shutil.move(site / lost, world.folder)
        world.setup("e")
        assert (site / lost).exists()


@only_linux
def test_a_resumed_one_has_the_python_that_was_asked_for(world):
    assert "error" in world.run(*SETUP, "e", "--with", "absent").json
    prefix = world.setup("e", "--python-version", "3.8")
    assert (
        world.system.python(prefix / "bin/python", "import sys; print(sys.version)").out[:4]
        == "3.8."
    )
    assert not (prefix / "lib/python3.10").exists()


@pytest.mark.slow_under_wine
def test_a_lock_never_takes_the_indexs_package_for_the_users_build(world):
    publish(world.site, make_package(world.wheels, "lib_a", code="THEIRS = 1"))
    mine = make_package(world.folder / "own", "lib_a", code="MINE = 1")
    locked = ("setup", "--yes", "--json", "--lock")
    lock = world.setup("a", "--with", mine) / "gpuready.lock"
    world.run(*locked, lock, "b")
    assert (site_of(world.system.home / "envs/b") / "lib_a/__init__.py").read_text() == "MINE = 1"

    moved = mine.parent.rename(world.folder / "moved")
    refused = world.run(*locked, lock, "c")
    assert refused.code == 2 and '--with "lib-a @ file:' in refused.json["error"]["hint"]

    (world.folder / "r.txt").write_text("--find-links moved\nlib_a==1")
    del world.site.files["/simple/lib-a/"]
    lock = world.setup("d", "-r", "r.txt") / "gpuready.lock"
    publish(world.site, world.wheels / mine.name)
    assert "lib-a 1 is not the build" in world.run(*locked, lock, "e").json["error"]["message"]
    assert moved.exists()


@only_linux
def test_hashes_and_constraints_reach_the_installer(world):
    wheels = [make_package(world.wheels, "extra", version) for version in ("1", "2")]
    for wheel in wheels:
        publish(world.site, wheel)
    (world.folder / "c.txt").write_text("# 版本\nextra<2", encoding="gbk")
    (world.folder / "r.txt").write_text("-c c.txt\nextra")
    assert (site_of(world.setup("a", "-r", "r.txt")) / "extra-1.dist-info").exists()

    digest = hashlib.sha256(wheels[0].read_bytes()).hexdigest()
    (world.folder / "r.txt").write_text(f"tensorflow-cpu==2.10.1 --hash=sha256:{digest}")
    assert "ash mismatch" in world.run(*SETUP, "b", "-r", "r.txt").json["error"]["output"]


def test_a_wheel_on_a_processor_without_avx_gets_a_clear_word(fresh, tmp_path):
    machine = fresh.run("plan", "--json").json["machine"]
    machine["system"]["avx"] = False
    (tmp_path / "machine.json").write_text(json.dumps(machine))
    tag = f"cp310-cp310-{fresh.wheel_tag}"
    with zipfile.ZipFile(wheel := tmp_path / f"tensorflow-2.10.1-{tag}.whl", "w") as archive:
        archive.writestr("tensorflow-2.10.1.dist-info/WHEEL", f"Tag: {tag}")
    run = fresh.run("plan", "--json", "--from", tmp_path / "machine.json", "--wheel", wheel)
    assert "lacks AVX" in run.json["warnings"][0]
