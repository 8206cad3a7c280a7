"""One plan, and one summary, from the reports of many machines."""

import copy
import json
import os
import shutil
import subprocess

import pytest
from networks import wait_until
from small_index import make_package, publish, site_of
from stand_ins import Setup
from stored import STORED
from systems import BUILD, Linux

PROMTOOL = BUILD / "tools/prometheus/usr/bin/promtool"
HOSTILE = '<img src=x onerror="document.title=1">\\"}\n\x1b[31m机房'


@pytest.fixture(scope="module")
def healthy(tmp_path_factory, store, space):
    """A real report, with the rates of its GPU."""
    folder = tmp_path_factory.mktemp("healthy")
    machine = Setup(Linux(folder / "home"), store, space, folder)
    machine.add_package("numpy", "1.26.4")
    run = machine.run("report", "--named", "--python", machine.python)
    assert run.json["verdict"] == "gpu" and run.json["host"] == os.uname().nodename, run.out
    # That toolkit's cuBLAS can be found, and cannot compute.
    machine.search = [BUILD / "linux/mock-math"]
    return run.json | {"proof": machine.run("verify", "--native", "--json").json}


def bandwidth_of(report):
    return next(one for one in report["proof"]["steps"] if one["id"] == "bandwidth")["readings"]


@pytest.fixture
def reports(healthy, tmp_path):
    """Ten machines, of which the last six are each unlike the others."""
    folder = tmp_path / "机房 reports"
    folder.mkdir()
    every = {f"pc{n}": copy.deepcopy(healthy) | {"host": f"pc{n}"} for n in range(1, 11)}
    for host in ("pc5", "pc10"):
        every[host]["machine"]["driver"] |= {"state": "failing", "error_code": 803}
        every[host]["proof"] = None
    every["pc6"]["machine"]["driver"]["version"] = "535.183.01"
    for package in every["pc7"]["machine"]["software"]["python"]["packages"]:
        package["version"] = package["version"].replace("1.26.4", "1.23.5")
    bandwidth_of(every["pc8"])["pinned"]["host_to_device_gb_s"] = 6.1
    for host, report in every.items():
        (folder / f"{host}.json").write_text(json.dumps(report))
    (folder / "pc9.json").write_text(json.dumps(every["pc9"])[:500])
    return folder


def summed(system, *arguments):
    return system.run("doctor", "--json", "--from", *arguments)


def test_machines_are_grouped_by_cause_and_held_against_their_peers(system, reports):
    run = summed(system, reports)
    assert run.code == 1
    verdicts = ["gpu"] * 4 + ["broken"] + ["gpu"] * 3 + ["unknown", "broken"]
    assert [(one["host"], one["verdict"]) for one in run.json["machines"]] == [
        (f"pc{n}", verdict) for n, verdict in enumerate(verdicts, 1)
    ]
    assert [(one["id"], one["hosts"]) for one in run.json["groups"]] == [
        ("driver-library-mismatch", ["pc5", "pc10"]),
        ("report-damaged", ["pc9"]),
    ]
    assert "pc9.json" in run.json["machines"][8]["findings"][0]["message"]
    assert [(one["kind"], one["value"], one["hosts"]) for one in run.json["differences"]] == [
        ("driver", "535.183.01", ["pc6"]),
        ("bandwidth", "6.1", ["pc8"]),
        ("package", "1.23.5", ["pc7"]),
    ]
    shown = system.run("doctor", "--from", reports).out
    assert shown.startswith("7 of 10 machines can train on a GPU.") and shown.count("Fix:") == 2
    two = summed(system, reports / "pc1.json", "--from", reports / "pc2.json")
    assert (two.code, two.json["groups"], len(two.json["machines"])) == (0, [], 2)


def test_reports_count_however_they_were_saved(system, healthy, tmp_path):
    plain = json.dumps({"machine": healthy["machine"]}, indent=2)
    (tmp_path / "powershell.JSON").write_text(plain.replace("\n", "\r\n"), encoding="utf-16")
    (tmp_path / "lab.2.json").write_text(plain, encoding="utf-8-sig")
    (tmp_path / "mail.txt").write_text("Here it is:\n> " + plain.replace("\n", "\n> "))
    (tmp_path / "mail.md").write_text(f"```json\n{plain}\n```\n")
    (tmp_path / "empty.json").touch()
    (tmp_path / "desktop.ini").touch()
    (tmp_path / "photo.png").touch()
    run = summed(system, tmp_path)
    assert {one["host"]: one["verdict"] for one in run.json["machines"]} == {
        "empty": "unknown",
        **dict.fromkeys(("lab.2", "mail", "mail (2)", "powershell"), "gpu"),
    }
    assert run.json["passed_over"] == [system.path(tmp_path / "photo.png")]
    (tmp_path / "none").mkdir()
    assert summed(system, tmp_path / "none").code == 2
    assert summed(system, tmp_path, "--from", tmp_path / "absent.json").code == 2


def test_what_a_machine_found_by_running_counts_in_its_report_alone_too(stand_in):
    stand_in.variables["MOCK_FAULTS"] = "cuLaunchKernel=wrong"
    report = ("report", "--python", stand_in.python, "--proof", "native", "-o", "pc.json")
    assert stand_in.run(*report).code == 2, "the proof's words would keep the user's name"
    assert stand_in.run(*report, "--named").code == 0
    run = stand_in.run("doctor", "--from", "pc.json", "--json")
    assert (run.code, run.errors) == (1, ["wrong-result"])
    text = (stand_in.cwd / "pc.json").read_text()
    (stand_in.cwd / "noisy.txt").write_text("  - Check the driver ...\n" + text)
    (stand_in.cwd / "cut.json").write_text(text.rstrip()[:-1])
    machines = stand_in.run("doctor", "--from", ".", "--json").json["machines"]
    assert sorted(one["verdict"] for one in machines) == ["broken", "broken", "unknown"]


def test_the_stored_answers_of_the_role_still_open(linux):
    run = summed(linux, STORED / "answer-1.json", "--from", STORED / "snapshot-1.json")
    assert {"machine-down": ["pc-07"]}.items() <= {
        one["id"]: one["hosts"] for one in run.json["groups"]
    }.items()


def add_hostile(reports, healthy):
    report = copy.deepcopy(healthy) | {"host": HOSTILE}
    report["proof"]["steps"][0]["readings"]["gpus"][0]["name"] = HOSTILE
    fix = {"summary": HOSTILE, "commands": [[HOSTILE]]}
    report["more_findings"] = [{"id": HOSTILE, "message": HOSTILE, "fix": fix}] * 2
    (reports / "odd.json").write_text(json.dumps(report))


def test_the_outputs_keep_names_as_text_and_replace_only_their_own(system, reports, healthy):
    add_hostile(reports, healthy)
    files = [reports / f"all.{ending}" for ending in ("prom", "json", "html")]
    command = ("doctor", "--from", reports, *(word for one in files for word in ("-o", one)))
    for _ in range(2):
        run = system.run(*command)
        assert run.code == 1 and "\x1b" not in run.out, run.err
    metrics, saved, page = (one.read_text() for one in files)
    checked = subprocess.run([PROMTOOL, "check", "metrics"], input=metrics, text=True)
    assert checked.returncode == 0
    assert 'gpuready_machines{verdict="broken"} 3\n' in metrics
    assert 'gpuready_machine_ready{host="pc9"} 0\n' in metrics
    assert 'direction="host_to_device"} 6100000000\n' in metrics
    assert len(json.loads(saved)["machines"]) == 11
    assert "<img" not in page and "机房" in page

    for other in (reports / "pc1.json", reports / "all.csv"):
        assert system.run("doctor", "--from", reports, "-o", other).code == 2
    assert json.loads((reports / "pc1.json").read_text())["host"] == "pc1"


@pytest.mark.full
def test_the_page_filters_its_machines_and_its_chart(linux, reports, healthy, tmp_path):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.support.select import Select

    add_hostile(reports, healthy)
    linux.run("doctor", "--from", reports, "-o", tmp_path / "lab.html")
    options = webdriver.ChromeOptions()
    for option in ("--headless", "--no-sandbox", "--window-size=1200,1500"):
        options.add_argument(option)
    with webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options
    ) as browser:

        def shown(selector):
            found = browser.find_elements("css selector", selector)
            return [one.text.split("\n")[0] for one in found if one.is_displayed()]

        browser.get((tmp_path / "lab.html").as_uri())
        browser.save_screenshot(str(BUILD / "fleet-page.png"))
        assert browser.title == "7 of 11 machines can train on a GPU."
        assert len(shown("article")) == 11 and shown("article")[0].startswith("<img src=x")
        assert shown("#chart .slow") == ["pc8, GPU 0"]
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        search = browser.find_element("css selector", "input")
        search.send_keys("ＧＴＸ 535.")
        assert (shown("article"), shown("#chart li")) == (["pc6"], ["pc6, GPU 0"])
        search.clear()
        Select(browser.find_element("css selector", "select")).select_by_value("unknown")
        assert (shown("article"), shown("output")) == (["pc9"], ["1 / 11"])


def test_several_gpus_get_one_plan(system):
    def plan(*words):
        return system.run("plan", "--os", "linux", "--json", *words).json

    for words in (["Tesla M40,A100"], ["A100", "--for", "M40"], ["A100， M40, 12 GB"]):
        both = plan("--for", *words)
        assert both["plan"]["framework"]["version"] == "2.16.2"
        assert [one["gpus"] for one in both["held_back_by"]] == [["Tesla M40"]]
    assert "kinds" not in plan("--for", "Tesla T4, 15360 MiB")
    assert "A1O0" in plan("--for", "M40,A1O0")["error"]["message"]


def test_reports_get_one_plan_or_the_name_of_the_machine_in_the_way(system, tmp_path):
    folder = tmp_path / "reports"
    folder.mkdir()

    def save(host, gpu, driver):
        run = system.run("plan", "--os", "linux", "--for", gpu, "--driver", driver, "--json")
        (folder / f"{host}.json").write_text(run.out)

    save("new", "RTX 5090", "580.65")
    save("middle", "A100", "535.183")
    run = system.run("plan", "--from", folder, "--json")
    assert run.code == 0 and [one["hosts"] for one in run.json["kinds"]] == [["middle"], ["new"]]
    (tmp_path / "joint.json").write_text(run.out)
    again = system.run("plan", "--from", tmp_path / "joint.json", "--json")
    assert again.json["plan"] == run.json["plan"]
    save("old", "K80", "470.57")
    refused = system.run("plan", "--from", folder)
    assert refused.code == 1 and "held back by old (Tesla K80, driver 470.57)" in refused.out
    (folder / "old.json").write_text("{")
    damaged = system.run("plan", "--from", folder)
    assert damaged.code == 2 and "old.json" in damaged.err


def test_without_a_proof_it_is_installed_and_unproven(world):
    run = world.run("setup", "image", "--yes", "--route=cpu", "--tensorflow=2.10", "--no-proof")
    assert run.code == 0 and "The proof was left out." in run.out, run.err
    assert world.system.state_of("image") == "unproven"
    # conda's own files would let the group write.
    files = (world.system.home / "envs/image/lib").rglob("*")
    assert not [one for one in files if not one.is_symlink() and one.stat().st_mode & 0o022]


@pytest.mark.parametrize("fresh", ["linux"], indirect=True)
def test_a_shared_environment_stays_so_when_a_package_is_added(world):
    publish(world.site, make_package(world.wheels, "weather"))
    before = os.umask(0o077)
    try:
        prefix = world.setup("lab", "--no-proof", "--group", str(os.getgid()))
        # add checks that this imports, and the tiny package has no such module.
        (site_of(prefix) / "tensorflow.py").touch()
        run = world.run("add", "weather", "--yes")
    finally:
        os.umask(before)
    assert run.code == 0, run.err
    for file in (site_of(prefix) / "weather/__init__.py", prefix / ".gpuready/manifest.json"):
        assert file.stat().st_mode & 0o070 == 0o040


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("fleet check", "--slurm or --inventory"),
        ("fleet doctor --slurm", "check, setup or verify"),
        ("fleet check --slurm --tensorflow 2.10", "--tensorflow"),
        ("fleet check --slurm --check", "--inventory"),
        ("fleet check --slurm -o all.txt", ".prom"),
        ("fleet setup --inventory hosts --project . --yes", "--from-bundle"),
        ("setup --wait 5", "--slurm"),
        ("doctor -o all.html", "--from"),
    ],
)
def test_a_mistaken_command_is_refused_before_any_work(linux, words, named):
    run = linux.run(*words.split())
    assert run.code == 2 and named in run.err


@pytest.mark.parametrize("way", ["--slurm", "--inventory=hosts"])
def test_windows_says_that_it_has_neither_slurm_nor_ansible(wine, way):
    run = wine.run("fleet", "check", way)
    assert run.code == 2 and "is not on PATH" in run.err


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting needs root")
def test_a_lock_holds_between_machines_whose_mounts_lock_only_locally(tmp_path):
    """Each of two FUSE mounts of one folder has its own locks, as NFS has under nolock."""
    (tmp_path / "server").mkdir()

    def command_on(host, *words):
        script = 'hostname "$0" && bindfs "$1/server" "$1/mount" && cd "$1" && shift && exec "$@"'
        alone = ["unshare", "--uts", "--mount", "--pid", "--fork", "--kill-child"]
        return [*alone, "sh", "-c", script, host, tmp_path, *words]

    (tmp_path / "mount").mkdir()
    holder = (BUILD / "linux/test_child", "lock", tmp_path / "mount/lock")
    claim = tmp_path / "server/lock.claim.lock"
    with subprocess.Popen(command_on("login1", *holder, "60")) as first:
        wait_until(lambda: claim.exists() and claim.stat().st_size)
        for host in ("login2", "login3"):
            assert subprocess.run(command_on(host, *holder, "0")).returncode == 1
        first.kill()
    assert subprocess.run(command_on("login2", *holder, "0")).returncode == 1
    left = claim.read_bytes()
    assert subprocess.run(command_on("login1", *holder, "0")).returncode == 0
    assert not claim.exists()
    claim.write_bytes(left)
    os.utime(claim, (claim.stat().st_mtime - 70,) * 2)
    assert subprocess.run(command_on("login2", *holder, "0")).returncode == 0
