"""Many machines, through real Slurm and real Ansible. See clusters.py."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from clusters import NEW_NODE, USER, Cluster, Lab
from networks import Site, serving, wait_until
from small_index import SmallWorld, publish
from systems import BUILD, Linux

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")
# Another ordinary user, who is in the first one's group.
COLLEAGUE = ("setpriv", "--reuid=4321", "--regid=4321", f"--groups={USER.pw_gid}")


@pytest.fixture(scope="module")
def running_cluster():
    with contextlib.ExitStack() as stack:
        yield Cluster(stack)


@pytest.fixture
def cluster(running_cluster):
    yield running_cluster
    shutil.rmtree(running_cluster.home, ignore_errors=True)
    running_cluster.reset()


@pytest.fixture
def lab():
    with contextlib.ExitStack() as stack:
        yield Lab(stack)


@pytest.fixture(scope="module")
def small_bundle(tmp_path_factory, store, space):
    """Its TensorFlow is tiny, and fails the proof."""
    folder = tmp_path_factory.mktemp("bundle")
    with serving(Site()) as site:
        world = SmallWorld(Linux(folder / "home"), site, folder, store, space)
        pip = ("/usr/bin/python3", "-m", "pip", "download", "--quiet", "--only-binary=:all:")
        subprocess.run([*pip, "--dest", folder / "uv", "uv"], check=True)
        publish(site, next((folder / "uv").iterdir()))
        run = world.run("bundle", "--route", "cpu", "--tensorflow", "2.10", "-o", "small.zip")
    assert run.code == 0, run.err
    return folder / "small.zip"


@pytest.fixture(scope="module")
def real_bundle(tmp_path_factory, linux):
    file = tmp_path_factory.mktemp("bundle") / "real.zip"
    run = linux.run("bundle", "--route", "cpu", "--tensorflow", "2.10", "-o", file)
    assert run.code == 0, run.err
    return file


def verdicts(run):
    return {one["host"]: one["verdict"] for one in run.json["machines"]}


def groups(run):
    return {one["id"]: one["hosts"] for one in run.json["groups"]}


def machine(run, host):
    return next(one for one in run.json["machines"] if one["host"] == host)


def check(cluster, *more, env=None):
    return cluster.run("fleet", "check", "--native", "--json", "--slurm", *more, env=env)


def test_each_node_is_checked_and_the_broken_one_is_named(cluster):
    # What this variable hides on the login node, it must not hide on the others.
    run = check(cluster, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (run.code, verdicts(run)) == (1, {"n1": "gpu", "n2": "gpu", "n3": "broken"})
    assert groups(run) == {"driver-library-mismatch": ["n3"]}
    assert [(one["name"], one["status"]) for one in machine(run, "n1")["gpus"]] == [
        ("Tesla M40", "pass")
    ] * 2
    assert [(one["kind"], one["hosts"]) for one in run.json["differences"]] == [("driver", ["n1"])]
    assert check(cluster, "good").code == 0
    mistaken = check(cluster, "god")
    assert mistaken.code == 2 and "gpu, good" in mistaken.json["error"]["hint"]


def test_a_node_without_a_framework_cannot_train(cluster):
    run = cluster.run("fleet", "check", "--slurm", "good")
    assert run.code == 1 and run.out.startswith("0 of 2 machines can train on a GPU.")
    assert "n1, n2: this Python has no TensorFlow" in run.out
    assert "fleet setup --slurm good" in run.out


def test_wrong_results_a_slow_link_and_a_lost_gpu_are_seen(cluster):
    cluster.equip("n1", NEW_NODE | {"MOCK_FAULTS": "cuLaunchKernel=wrong@1"})
    cluster.equip("n3", {"MOCK_GPUS": "NVIDIA A100-SXM4-40GB:8.0:40960", "MOCK_PCIE": "4:16:16:40"})
    run = check(cluster)
    assert groups(run) == {"wrong-result": ["n1"]}
    assert [one["status"] for one in machine(run, "n1")["gpus"]] == ["pass", "fail"]
    assert [(one["kind"], one["hosts"]) for one in run.json["differences"]] == [
        ("bandwidth", ["n3"])
    ]
    assert "gpus-missing" in [one["id"] for one in machine(run, "n3")["findings"]]


def test_it_keeps_to_the_gpus_of_its_own_job(cluster):
    starts = cluster.user / "starts"
    cluster.equip("n2", NEW_NODE | {"MOCK_STARTS": starts})
    cluster.occupy("n2", 1)
    node = machine(check(cluster), "n2")
    assert node["verdict"] == "gpu" and len(node["gpus"]) == 1
    assert [one["id"] for one in node["findings"]] == ["gpus-unchecked"]
    assert set(starts.read_text().split()) == {str(node["gpus"][0]["number"])}
    assert starts.stat().st_uid == USER.pw_uid


def test_a_busy_or_drained_node_is_unknown(cluster):
    cluster.occupy("n2", 2)
    cluster.as_root("scontrol", "update", "nodename=n3", "state=drain", "reason=fan | <b>")
    for more in ([], ["--wait", "1"]):
        run = check(cluster, "gpu", *more)
        assert (run.code, verdicts(run)) == (1, {"n1": "gpu", "n2": "unknown", "n3": "unknown"})
        assert groups(run) == {"machine-busy": ["n2"], "machine-down": ["n3"]}
    assert "fan | <b>" in machine(run, "n3")["findings"][0]["message"]
    assert cluster.jobs() == ["other RUNNING"]
    # Slurm calls n2's GPUs a100, so the plan is for those all the same.
    planned = cluster.run("plan", "--slurm", "--json").json
    assert [one["gpus"] for one in planned["kinds"]] == [["Tesla M40"], ["A100"]]


def test_a_node_that_hangs_does_not_hold_up_the_rest(cluster):
    cluster.equip("n3", NEW_NODE | {"MOCK_FAULTS": "cuLaunchKernel=hang"})
    run = check(cluster, "gpu", "--time-limit", "4", "--wait", "2")
    assert verdicts(run) == {"n1": "gpu", "n2": "gpu", "n3": "unknown"}
    assert groups(run) == {"machine-slow": ["n3"]}
    wait_until(lambda: not cluster.jobs())


def test_ctrl_c_cancels_its_jobs_and_no_others(cluster):
    cluster.occupy("n2", 2)
    cluster.equip("n3", NEW_NODE | {"MOCK_FAULTS": "cuLaunchKernel=hang"})
    command = (cluster.program, "fleet", "check", "--native", "--slurm", "--wait", "600")
    with cluster.start(*command, env=cluster.variables(), cwd=cluster.user) as running:
        own_states = lambda: {one.split()[1] for one in cluster.jobs() if "gpuready" in one}  # noqa: E731
        wait_until(lambda: own_states() == {"PENDING", "RUNNING"})
        running.send_signal(signal.SIGINT)
        assert "Interrupted" in running.communicate(timeout=60)[1]
    assert own_states() <= {"COMPLETING"}
    wait_until(lambda: cluster.jobs() == ["other RUNNING"])


def test_inside_a_job_it_checks_that_job(cluster):
    inner = (cluster.program, "fleet", "check", "--native", "--json", "--slurm")
    job = ("salloc", "--quiet", "--nodelist=n1,n2", "--nodes=2", "--gpus=4")
    run = cluster.execute(*job, *inner, env=cluster.variables(), cwd=cluster.user)
    assert (run.code, verdicts(run)) == (0, {"n1": "gpu", "n2": "gpu"})
    assert len(machine(run, "n1")["gpus"]) == 2
    # From a job without GPUs, as where a cluster allows no work on its login node.
    run = cluster.execute(
        "salloc", "--quiet", "--mem=1", *inner, env=cluster.variables(), cwd=cluster.user
    )
    assert verdicts(run) == {"n1": "gpu", "n2": "gpu", "n3": "broken"}


@pytest.mark.full
def test_a_partition_that_refuses_the_user_or_the_time_is_no_obstacle(cluster):
    cluster.as_root("scontrol", "update", "partitionname=gpu", "allowgroups=root")
    cluster.as_root("scontrol", "update", "partitionname=good", "maxtime=10")
    try:
        run = cluster.run(
            "fleet", "check", "--native", "--json", "--slurm", "gpu,good", "--time-limit=3600"
        )
    finally:
        cluster.as_root("scontrol", "update", "partitionname=gpu", "allowgroups=ALL")
    assert verdicts(run) == {"n1": "gpu", "n2": "gpu", "n3": "unknown"}
    assert "not permitted" in machine(run, "n3")["findings"][0]["evidence"][0]


def test_a_gpu_that_another_program_holds_is_unknown(cluster):
    cluster.equip("n2", NEW_NODE | {"MOCK_FAULTS": "cuDevicePrimaryCtxRetain=46"})
    run = check(cluster, "good")
    assert (verdicts(run)["n2"], groups(run)) == ("unknown", {"gpu-busy": ["n2"]})


def test_the_plan_fits_every_working_node_and_names_the_one_that_holds_it_back(cluster):
    run = cluster.run("plan", "--slurm", "--json")
    assert run.json["plan"]["framework"]["version"] == "2.14.1"
    assert [one["hosts"] for one in run.json["kinds"]] == [["n1"], ["n2"]]
    assert [one["hosts"] for one in run.json["held_back_by"]] == [["n1"]]
    assert "Not planned for: n3" in run.err


def test_a_proof_that_fails_on_the_nodes_leaves_it_unproven(cluster, small_bundle):
    bundle = shutil.copy(small_bundle, cluster.folder)
    run = cluster.run("setup", "lab", "--slurm", "--from-bundle", bundle, "--yes", "--json")
    assert (run.code, run.json["environment"]["state"]) == (1, "unproven"), run.out
    assert verdicts(run) == {"n1": "broken", "n2": "broken", "n3": "broken"}
    assert not any(one["trained"] for one in run.json["machines"])


@pytest.mark.full
def test_it_installs_once_and_trains_on_each_kind_of_node(cluster, real_bundle):
    cluster.equip("n3", NEW_NODE)
    setup = ("setup", "lab", "--slurm", "--from-bundle", shutil.copy(real_bundle, cluster.folder))
    run = cluster.run(*setup, "--yes", "--json")
    assert (run.code, run.json["environment"]["state"]) == (0, "proven"), run.out
    assert [(one["host"], one["trained"]) for one in run.json["machines"]] == [
        ("n1", True),
        ("n2", True),
    ]
    again = cluster.run("fleet", *setup, "--json")
    assert again.json["actions"] == [] and list(verdicts(again)) == ["n1", "n2", "n3"]
    verified = cluster.run("fleet", "verify", "lab", "--slurm", "--json")
    assert verified.code == 0 and all(one["trained"] for one in verified.json["machines"])

    cluster.occupy("n1", 2)
    shown = cluster.run(*setup)
    assert shown.code == 0 and "Not planned for: n1" in shown.err
    assert "--exclude n1 " in shown.out


def test_a_group_that_cannot_write_uses_it_through_lmod(cluster, small_bundle):
    shared = cluster.own_folder("shared")
    prefix, modules = shared / 'the "env"', shared / "modules"
    setup = ("setup", "lab", "--from-bundle", shutil.copy(small_bundle, cluster.folder))
    setup += ("--prefix", prefix, "--no-proof", "--group", str(USER.pw_gid), "--module", modules)
    private = ("sh", "-c", 'umask 077 && exec "$@"', "sh", cluster.program)
    run = cluster.execute(*private, *setup, "--yes", "--json", env=cluster.variables())
    assert (run.code, run.json["environment"]["state"]) == (0, "unproven"), run.out

    def as_colleague(script):
        start = '. /usr/share/lmod/lmod/init/bash && module use "$0" && module load lab && '
        variables = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent", "G": str(cluster.program)}
        command = [*COLLEAGUE, "bash", "-c", start + script, modules]
        return subprocess.run(command, env=variables, cwd="/", capture_output=True, text=True)

    used = as_colleague('python -c "import sys, tensorflow_cpu.part1.file1; print(sys.prefix)"')
    assert used.stdout == f"{prefix}\n", used.stderr
    seen = json.loads(as_colleague('"$G" doctor --json --verbose').stdout)
    assert seen["machine"]["software"]["python"]["kind"] == "gpuready"
    assert as_colleague('find "$GPUREADY_PREFIX" -writable').stdout == ""
    assert as_colleague('cat "$GPUREADY_PREFIX/.gpuready/setup.log"').returncode == 1

    (prefix / "token").touch(0o600)
    assert cluster.run(*setup, "--yes").code == 0
    assert (prefix / "token").stat().st_mode & 0o077 == 0
    (shared / "lab.lua").write_text("-- mine\n")
    assert cluster.run(*setup, "--yes", "--module", shared).code == 2
    assert cluster.run("remove", "lab", "--yes").code == 0
    assert not (modules / "lab.lua").exists() and (shared / "lab.lua").exists()


def test_the_health_check_drains_a_node_with_the_cause_as_its_reason(cluster):
    folder = cluster.folder
    # As an administrator would install them. The mocks stand in for each node's own driver.
    (folder / "bin").mkdir()
    (folder / "bin/gpuready").write_text(
        "#!/bin/sh\n"
        f'while read -r _ one; do export "$one"; done <{folder}/$SLURMD_NODENAME.exports\n'
        f'exec {cluster.program} "$@"\n'
    )
    example = (BUILD.parent / "docs/slurm-health-check.sh").read_text()
    settings = folder / "slurm.conf"
    (folder / "bin/health").write_text(
        example.replace("PATH=/usr/local/bin", f"export SLURM_CONF={settings}\nPATH={folder}/bin")
    )
    for program in (folder / "bin").iterdir():
        program.chmod(0o755)
    cluster.equip("n1", NEW_NODE | {"MOCK_FAULTS": "cudnnCreate=1"})
    # Its first finding is no reason to drain it, and its second is.
    cluster.equip(
        "n3", NEW_NODE | {"MOCK_FAULTS": "cuDevicePrimaryCtxRetain=46@0;cuLaunchKernel=wrong@1"}
    )
    before = settings.read_text()
    settings.write_text(f"{before}HealthCheckProgram={folder}/bin/health\nHealthCheckInterval=1\n")
    try:
        cluster.as_root("scontrol", "reconfigure")
        wait_until(lambda: cluster.states()["n3"] == "drained")
        for node in ("n1", "n2"):
            script = ("env", "-i", f"SLURMD_NODENAME={node}", folder / "bin/health")
            assert subprocess.run([*cluster.inside, *script]).returncode == 0
        reasons = cluster.as_root("sinfo", "-hR", "-o", "%N %E")
        assert reasons == "n3 gpuready: wrong-result\n"
    finally:
        settings.write_text(before)
        cluster.as_root("scontrol", "reconfigure")
        cluster.equip("n3", NEW_NODE)
        time.sleep(2)


def through_ansible(lab, *arguments):
    return lab.run("fleet", *arguments, "--inventory", lab.inventory, "--json")


def files_on(lab, host):
    files = (lab.folder / host / ".local").rglob("*")
    return {one: one.lstat().st_mtime_ns for one in files if not one.is_dir()}


def test_ansible_checks_each_host_and_one_that_is_down_is_unknown(lab):
    run = through_ansible(lab, "check", "--native")
    assert (run.code, verdicts(run)) == (1, {"down": "unknown", "pc1": "gpu", "pc2": "broken"})
    assert groups(run) == {"driver-library-mismatch": ["pc2"], "machine-down": ["down"]}
    assert "Connection refused" in machine(run, "down")["findings"][0]["evidence"][0]
    assert [one.name for one in files_on(lab, "pc1")] == ["gpuready"]


def test_ansible_installs_a_bundle_once_and_not_in_check_mode(lab, small_bundle):
    name = "a {{ 7 + 7 }} $HOME 'b'"
    setup = ("setup", name, "--from-bundle", shutil.copy(small_bundle, lab.folder), "--no-proof")
    setup += ("--limit", "pc1")
    assert through_ansible(lab, *setup).code == 2
    rehearsed = through_ansible(lab, *setup, "--check")
    assert groups(rehearsed) == {"machine-skipped": ["pc1"]} and not files_on(lab, "pc1")

    first = through_ansible(lab, *setup, "--yes")
    assert machine(first, "pc1")["changed"] is True, first.out
    assert (lab.folder / "pc1/.local/share/gpuready/envs" / name / "bin/python").exists()
    made = files_on(lab, "pc1")
    assert machine(through_ansible(lab, *setup, "--yes"), "pc1")["changed"] is False
    assert files_on(lab, "pc1") == made and not files_on(lab, "pc2")


@pytest.mark.full
def test_hosts_that_share_a_home_folder_take_turns(lab, real_bundle):
    login = lab.folder / "pc2.sh"
    login.write_text(
        f"export GPUREADY_HOME={lab.folder}/pc1/.local/share/gpuready\n"
        + (lab.folder / "pc1.sh").read_text()
    )
    bundle = shutil.copy(real_bundle, lab.folder)
    run = through_ansible(lab, "setup", "--from-bundle", bundle, "--limit", "pc*", "--yes")
    assert run.code == 0 and all(one["trained"] for one in run.json["machines"]), run.out
    assert sorted(one["changed"] for one in run.json["machines"]) == [False, True]


@pytest.mark.parametrize("text", ["", "[lab\npc1 a\n"])
def test_an_inventory_that_is_empty_or_damaged_is_refused(lab, text):
    lab.inventory.write_text(text)
    run = through_ansible(lab, "check")
    assert run.code == 2 and str(lab.inventory) in run.json["error"]["message"]


@pytest.mark.full
def test_a_host_that_hangs_or_is_not_known_to_ssh_is_unknown(lab):
    login = lab.folder / "pc2.sh"
    login.write_text(login.read_text().replace("MOCK_INIT=803", "MOCK_FAULTS=cuLaunchKernel=hang"))
    run = through_ansible(lab, "verify", "nothing", "--time-limit", "10", "--limit", "pc*")
    assert groups(run) == {"environment-missing": ["pc1"], "machine-slow": ["pc2"]}
    (lab.folder / "known").write_text("")
    lab.inventory.write_text(lab.inventory.read_text() + "ansible_ssh_args=-oControlMaster=no\n")
    run = through_ansible(lab, "check", "--limit", "pc1")
    assert "Host key verification failed" in machine(run, "pc1")["findings"][0]["evidence"][0]


@pytest.mark.full
def test_the_role_serves_a_playbook_of_ones_own(lab, real_bundle):
    assert lab.run("fleet", "role", "./roles").code == 0
    role = {"role": "gpuready", "gpuready_action": "setup", "gpuready_program": str(lab.program)}
    role["gpuready_bundle"] = shutil.copy(real_bundle, lab.folder)
    play = {"hosts": "pc1,down", "gather_facts": False, "roles": [role]}
    (lab.user / "site.yml").write_text(json.dumps([play]))

    def recap(*more):
        command = ("ansible-playbook", "-i", lab.inventory, "site.yml", *more)
        lines = lab.execute(*command, env=lab.variables(), cwd=lab.user).out.splitlines()
        counts = {one.split()[0]: one.split()[2:] for one in lines if " : ok=" in one}
        assert "failed=1" in counts["down"] and "failed=0" in counts["pc1"], lines
        return counts["pc1"]

    assert "changed=3" in recap()
    assert "changed=0" in recap("--check") and "changed=0" in recap()
    run = lab.run("doctor", "--from", "gpuready-reports", "--json")
    assert verdicts(run) == {"down": "unknown", "pc1": "cpu-only"}
    assert machine(through_ansible(lab, "verify", "--limit", "pc1"), "pc1")["trained"]
