"""A secret is planted in every place that takes one, and sought in all that may be shared."""

import base64
import random
import urllib.parse

import pytest
from small_index import SETUP, make_package, publish


def make_secrets(seed):
    """Each has an awkward character, between letters that stand nowhere else."""
    chance = random.Random(seed)
    while True:
        ends = ["".join(chance.choices("GHJKQVWXZ", k=4)) + "q7" for _ in range(2)]
        yield chance.choice("/@:+!*=~").join(ends)


def assert_clean(text, secrets, where):
    squeezed = "".join(text.split())
    for secret in secrets:
        for piece in (secret[:6], secret[-6:], base64.b64encode(f"me:{secret}".encode()).decode()):
            assert piece not in squeezed, f"{where}: {text[-2000:]}"


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.full) for n in (2, 3, 4))])
def test_no_output_and_no_shared_file_holds_one(world, seed):
    system, folder, host = world.system, world.folder, world.site.url.removeprefix("http://")
    source, secrets = make_secrets(seed), []

    def secret(escaped=True):
        secrets.append(next(source))
        return urllib.parse.quote(secrets[-1], safe="") if escaped else secrets[-1]

    def plain():
        secrets.append(secret(False)[:6] + secrets.pop()[-6:] + "Tok3n")
        return secrets[-1]

    wheel = make_package(world.wheels, "direct")
    publish(world.site, wheel)
    address = f"http://me:{secret()}@{host}/simple/files/{wheel.name}?jwt={plain()}"
    lines = [f"--extra-index-url http://{host}/t/{plain()}/simple", f"direct @ {address}"]
    lines += [f"--extra-index-url http://me:${{TEAM_PASS}}@{host}/team"]
    (folder / "r.txt").write_text("\n".join(lines))
    (folder / "bad.txt").write_text(f"-i http://me:{secret(False)}@127.0.0.1:9/simple\nsix")
    (folder / "pip.conf").write_text(f"[global]\nextra-index-url = http://me:{secret()}@{host}/x\n")
    world.variables |= {
        "UV_DEFAULT_INDEX": f"http://me:{secret()}@{host}/simple",
        "PIP_CONFIG_FILE": system.path(folder / "pip.conf"),
        "TEAM_PASS": plain(),
        "CUDA_MIRROR": f"https://h.example/{plain()}/python/simple?pwd={secret()}",
    }
    proxy = {"HTTP_PROXY": f"me:{secret(False)}@127.0.0.1:9", "NO_PROXY": "", "no_proxy": ""}
    wrapped = f"ERROR: Could not find a version that satisfies the requirement a from {address}"
    (folder / "log").write_text("\n    ".join(wrapped[i : i + 76] for i in range(0, 300, 76)))
    lock = system.home / "envs/e/gpuready.lock"

    runs = [world.run(*SETUP, "e", "-r", "r.txt", "--verbose")]
    assert lock.exists(), runs[0].out
    for command in (
        [*SETUP, "e", "-r", "bad.txt", "--verbose"],
        [*SETUP, "f", "--mirror", f"http://me:{secret()}@127.0.0.1:9/simple"],
        ["plan", "--lock", lock],
        *(["plan", "-r", file, *how] for file in ("r.txt", "bad.txt") for how in ([], ["--json"])),
        *(["plan", "-r", "r.txt", "--export", one] for one in ("requirements", "conda")),
        ["plan", "-r", "bad.txt", "--export", "dockerfile", "--os", "linux"],
        ["mirror", "list"],
        ["doctor", "e", "--json", "--verbose"],
        ["report", "e"],
        ["explain", "log", "--json"],
    ):
        runs.append(world.run(*command, UV_HTTP_RETRIES="0"))
    runs.append(world.run("mirror", "test", "http://127.0.0.1:9/simple", **proxy))

    for run in runs:
        assert_clean(run.out + run.err, secrets, "output")
    for file in (lock, *(one for one in lock.parent.glob(".gpuready/*") if one.is_file())):
        assert_clean(file.read_text(), secrets, file)
    assert "***" in lock.read_text()
    if system.name == "linux":
        for file in system.home.rglob("*"):
            readable = file.exists() and all(
                one.stat().st_mode & 4
                for one in [file, *file.parents]
                if one.is_relative_to(system.home)
            )
            if (
                file.suffix in (".json", ".http", ".txt", ".log", "")
                and file.is_file()
                and readable
            ):
                assert_clean(file.read_text(errors="replace")[:99999], secrets, file)


def test_an_export_keeps_what_is_no_secret_and_no_path_of_this_computer(fresh, tmp_path):
    wheel = make_package(tmp_path / "private-folder", "own")
    kept = ["a @ git+ssh://git@h.example/a.git", "b @ git+https://${GIT_TOKEN}@h.example/b.git"]
    kept += ["six==1.16.0 --hash=sha256:00"]
    (tmp_path / "c.txt").write_text("six<2")
    (tmp_path / "r.txt").write_text("\n".join([*kept, f"private-folder/{wheel.name}", "-c c.txt"]))
    lines = fresh.run("plan", "-r", tmp_path / "r.txt", "--export", "requirements").out.splitlines()
    assert {*kept, f"./{wheel.name}", "-c ./c.txt"} <= set(lines)
    assert not [line for line in lines if tmp_path.name in line]
