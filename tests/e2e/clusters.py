"""Real Slurm and a real sshd, in a network namespace of their own. Only the GPUs are mocks."""

import contextlib
import os
import pwd
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from networks import wait_until
from systems import BUILD, Linux

USER = pwd.getpwnam("nobody")
AS_USER = ("setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups")
SSHD = BUILD / "tools/openssh-server/usr/sbin/sshd"
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool-%n
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/%n.pid
SlurmctldLogFile={0}/controller.log
SlurmdLogFile={0}/%n.log
TaskProlog={0}/prolog
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=1
GresTypes=gpu
NodeName=DEFAULT CPUs=4 RealMemory=16000
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 Gres=gpu:2
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 Gres=gpu:a100:2
NodeName=n3 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17003 Gres=gpu:2
PartitionName=gpu Nodes=n[1-3] Default=YES State=UP
PartitionName=good Nodes=n[1-2] State=UP
"""
GRES_CONF = """\
NodeName=n1,n3 Name=gpu File={0}/gpu[0-1] Flags=nvidia_gpu_env
NodeName=n2 Name=gpu Type=a100 File={0}/gpu[0-1] Flags=nvidia_gpu_env
"""


def two(gpu):
    return f"{gpu};{gpu}"


OLD_NODE = {"MOCK_GPUS": two("Tesla M40:5.2:12288"), "MOCK_DRIVER": "470.57.02"}
OLD_NODE |= {"MOCK_CUDA": "11040"}
NEW_NODE = {"MOCK_GPUS": two("NVIDIA A100-SXM4-40GB:8.0:40960")}
BROKEN_NODE = {"MOCK_GPUS": two("Tesla V100-SXM2-16GB:7.0:16384"), "MOCK_INIT": "803"}
NODES = {"n1": OLD_NODE, "n2": NEW_NODE, "n3": BROKEN_NODE}
HOSTS = {"pc1": NEW_NODE, "pc2": BROKEN_NODE}


class Network(Linux):
    """Runs gpuready as an ordinary user, from a folder that every machine can read."""

    def __init__(self, stack):
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab-")))
        self.folder.chmod(0o755)
        self.user = self.own_folder("user")
        super().__init__(self.user / "gpuready")
        self.program = Path(shutil.copy(Linux.program, self.folder))
        for mock in ("mock-driver", "mock-math"):
            shutil.copytree(BUILD / "linux" / mock, self.folder / "mocks", dirs_exist_ok=True)
        # Without a second address, getaddrinfo takes the machine for one without IPv4.
        prepare = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost"
        holder = self.keep("unshare", "-n", "-u", "sh", "-c", f"{prepare} && exec sleep 3600")
        wait_until(lambda: Path(f"/proc/{holder.pid}/comm").read_text() == "sleep\n")
        self.inside = ("nsenter", "-n", "-u", "-t", str(holder.pid))
        self.launcher = (*self.inside, *AS_USER)

    def own_folder(self, name):
        folder = self.folder / name
        folder.mkdir()
        os.chown(folder, USER.pw_uid, USER.pw_gid)
        return folder

    def keep(self, *command, env=None):
        """Starts a server, which ends with the network."""
        process = subprocess.Popen(command, env=env, start_new_session=True, **QUIET)
        self.stack.enter_context(process)
        self.stack.callback(self.end, process)
        return process

    @staticmethod
    def end(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def variables(self):
        found = {"PATH": "/usr/bin:/bin:/usr/sbin", "LANG": "C.UTF-8", "HOME": str(self.user)}
        return found | {"GPUREADY_HOME": str(self.home), "SLURM_CONF": f"{self.folder}/slurm.conf"}

    def run(self, *arguments, env=None, cwd=None):
        return super().run(*arguments, env=env, cwd=cwd or self.user)

    def as_root(self, *command):
        done = subprocess.run(
            [*self.inside, *map(str, command)], env=self.variables(), capture_output=True, text=True
        )
        return done.stdout

    def on_gpus(self, gpus):
        return gpus | {"LD_LIBRARY_PATH": str(self.folder / "mocks")}


class Cluster(Network):
    def __init__(self, stack):
        super().__init__(stack)
        folder = self.folder
        (folder / "slurm.conf").write_text(SLURM_CONF.format(folder))
        (folder / "gres.conf").write_text(GRES_CONF.format(folder))
        # Slurm uses no cgroups here, but its plugin for version 2 would still need systemd.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "state").mkdir()
        for number in range(2):
            os.mknod(folder / f"gpu{number}", 0o20666, os.makedev(1, 3 + 2 * number))
        # What a task's prolog exports, the task has.
        (folder / "prolog").write_text(f"#!/bin/sh\n/bin/cat {folder}/$SLURMD_NODENAME.exports\n")
        (folder / "prolog").chmod(0o755)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        files = [f"--{one}-file={folder}/munge.{one}" for one in ("key", "pid", "seed")]
        self.serve("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        self.serve("slurmctld", "-D")
        for node in NODES:
            self.serve("slurmd", "-D", "-N", node)
        self.reset()

    def serve(self, *command):
        self.keep(*self.inside, *command, env=self.variables())

    def equip(self, node, gpus):
        lines = [f"export {name}={value}\n" for name, value in self.on_gpus(gpus).items()]
        (self.folder / f"{node}.exports").write_text("".join(lines))

    def states(self):
        lines = self.as_root("sinfo", "-hN", "-p", "gpu", "-o", "%N %T").splitlines()
        return dict(line.split() for line in lines)

    def jobs(self):
        return self.as_root("squeue", "-h", "-o", "%j %T").splitlines()

    def occupy(self, node, gpus):
        self.serve(
            "srun", "-J", "other", "-w", node, f"--gres=gpu:{gpus}", "--mem=1", "sleep", "600"
        )
        wait_until(lambda: self.states()[node] != "idle")

    def reset(self):
        for node, gpus in NODES.items():
            self.equip(node, gpus)
        self.as_root("scancel", "--partition=gpu")
        self.as_root("scontrol", "update", "nodename=n[1-3]", "state=resume")
        wait_until(lambda: list(self.states().values()) == ["idle"] * 3)


class Lab(Network):
    """Each host is an sshd with its own home and GPUs. Nothing listens for the host `down`."""

    def __init__(self, stack):
        super().__init__(stack)
        self.key = self.user / "key"
        for key in (self.key, self.folder / "host-key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        os.chown(self.key, USER.pw_uid, USER.pw_gid)
        host_key = (self.folder / "host-key.pub").read_text()
        lines, known = ["down ansible_port=2200"], []
        for port, (host, gpus) in enumerate(HOSTS.items(), 2201):
            self.start_host(host, port, gpus)
            lines.append(f"{host} ansible_port={port}")
            known.append(f"[127.0.0.1]:{port} {host_key}")
        (self.folder / "known").write_text("".join(known))
        self.inventory = self.folder / "hosts.ini"
        self.inventory.write_text(
            "\n".join([*lines, "[all:vars]", "ansible_host=127.0.0.1", "ansible_user=lab"])
            + f"\nansible_ssh_private_key_file={self.key}\n"
            + "ansible_python_interpreter=/usr/bin/python3\n"
            + f"ansible_ssh_common_args=-oUserKnownHostsFile={self.folder}/known\n"
        )

    def start_host(self, host, port, gpus):
        home = self.own_folder(host)
        exports = " ".join(
            shlex.quote(f"{name}={value}") for name, value in self.on_gpus(gpus).items()
        )
        login = self.folder / f"{host}.sh"
        login.write_text(f'export {exports}\nexec sh -c "$SSH_ORIGINAL_COMMAND"\n')
        # Each host has its own list of users, in a mount namespace.
        users = self.folder / f"{host}.passwd"
        users.write_text(
            "root:*:0:0::/root:/bin/sh\nsshd:*:999:999::/run/sshd:/bin/false\n"
            f"lab:*:{USER.pw_uid}:{USER.pw_gid}::{home}:/bin/sh\n"
        )
        settings = {"ListenAddress": f"127.0.0.1:{port}", "HostKey": self.folder / "host-key"}
        settings |= {"AuthorizedKeysFile": f"{self.key}.pub", "StrictModes": "no"}
        settings |= {"PidFile": self.folder / f"{host}.pid", "ForceCommand": f"sh {login}"}
        settings |= {"Subsystem": "sftp /usr/lib/openssh/sftp-server"}
        options = [f"-o{name}={value}" for name, value in settings.items()]
        own_files = 'mount --bind "$0" /etc/passwd && mount -t tmpfs none /run && mkdir /run/sshd'
        start = ("unshare", "--mount", "sh", "-c", f'{own_files} && exec "$@"', users)
        self.keep(*self.inside, *start, SSHD, "-D", "-f", "/dev/null", *options)
        wait_until(settings["PidFile"].exists)
