"""Runs an environment's real TensorFlow on the GPU of tests/mock/rehearsal.

TensorFlow makes a device of it, places its operations there, compiles with the environment's own
ptxas and loads its modules, which are refused by NVIDIA's rule. Kernels do nothing. So a rehearsal
shows that a plan can run, and never that it computes rightly.
"""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from systems import BUILD

PROBES = BUILD.parent / "src/prove"
# These need nothing of cuDNN, whose kernels are not rehearsed.
STEPS = ("list-devices", "matmul", "house-price", "xla", "save-load")
REPLACED = re.compile(r"(lib)?(cudart|cublas|cublasLt|cudnn|nccl)(64_\d+\.dll|\.so[.\d]+)")


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exports_of(library):
    if library.suffix == ".dll":
        table = output_of("x86_64-w64-mingw32-objdump", "-p", library)
        return set(re.findall(r"^\t\[ *\d+\] (_*(?:cu|nccl)\w+)$", table, re.M))
    table = output_of("nm", "--dynamic", "--defined-only", library)
    return set(re.findall(r" [TW] (_*(?:cu|nccl)\w+)", table))


def driver_functions(prefix):
    """Those of cuda.h, with the endings that its macros give them."""
    header = next(prefix.rglob("nvidia/cuda_runtime/include/cuda.h")).read_text(errors="replace")
    return set(re.findall(r"\bcu[A-Z]\w+", header))


def make_stand_in(file, names, core):
    """A library with these functions. Those that `core` lacks report success."""
    defined = exports_of(core)
    if file.suffix == ".dll":
        lines = (
            f"{one} = rehearsal.{one if one in defined else 'rehearsal_succeed'}" for one in names
        )
        source = file.with_suffix(".def")
        source.write_text("\n".join(["EXPORTS", *lines]))
        output_of("x86_64-w64-mingw32-gcc-posix", "-shared", source, "-o", file)
    else:
        source = file.with_name(file.name + ".c")
        source.write_text("".join(f"int {one}(void) {{ return 0; }}\n" for one in names - defined))
        link = f"-Wl,-soname,{file.name},--no-as-needed,-rpath,{core.parent}"
        output_of("gcc", "-shared", "-fPIC", source, link, core, "-o", file)


@dataclass
class Outcome:
    reports: dict
    # Such as "shipped 0" or "assembled 209".
    loads: list
    output: str

    @property
    def refusals(self):
        return {line for line in self.loads if not line.endswith(" 0")}

    def assert_ran(self, steps=STEPS):
        assert not self.refusals, self.output
        for step in steps:
            report = self.reports.get(step, {"error": "not reached"})
            assert "error" not in report, f"{step}: {report['error']}\n{self.output[-3000:]}"
            assert report.get("gpus") or report["device"] == "gpu", step
        assert "shipped 0" in self.loads
        assert "xla" not in steps or "assembled 0" in self.loads


class Rehearsal:
    def __init__(self, system, environment, folder):
        self.system, self.folder = system, folder
        self.python, prefix = (
            system.host_path(environment["python"]),
            system.host_path(environment["prefix"]),
        )
        manifest = json.loads((prefix / ".gpuready/manifest.json").read_text(encoding="utf-8"))
        self.plan = manifest["plan"]
        folder.mkdir(parents=True)
        on_windows = system.name == "windows"
        core = (
            BUILD
            / system.name
            / "rehearsal"
            / ("rehearsal.dll" if on_windows else "librehearsal.so")
        )
        self.core = Path(shutil.copy(core, folder))
        self.driver = folder / ("nvcuda.dll" if on_windows else "libcuda.so.1")
        make_stand_in(self.driver, driver_functions(prefix), self.core)
        self.stand_ins = []
        for real in (prefix / path for path in manifest["libraries"]):
            if REPLACED.fullmatch(real.name):
                self.stand_ins.append(folder / real.name)
                make_stand_in(self.stand_ins[-1], exports_of(real), self.core)
        nvml = "nvml.dll" if on_windows else "libnvidia-ml.so.1"
        shutil.copytree(PROBES, folder / "probes")
        (folder / "nvml").mkdir()
        shutil.copy(BUILD / system.name / "mock-driver" / nvml, folder / "nvml")

    def variables(self, gpus, cuda, nvml=True, real_runtime=False, **more):
        """`gpus` are compute capabilities, and `cuda` is the newest that the driver runs."""

        def number(version):
            major, minor = map(int, version.split("."))
            return str(major * 1000 + minor * 10)

        # Once a library is loaded, every request for its name gets that copy.
        first = [self.core, self.driver]
        first += [one for one in self.stand_ins if not (real_runtime and "cudart" in one.name)]
        loads = "".join(f"ctypes.CDLL({self.system.path(one)!r})\n" for one in first)
        (self.folder / "sitecustomize.py").write_text("import ctypes\n" + loads, encoding="utf-8")
        (self.folder / "loads").write_text("")
        return {
            **self.system.search_path(self.folder, *[self.folder / "nvml"] * nvml),
            "PYTHONPATH": self.system.path(self.folder),
            "MOCK_GPUS": ";".join(f"Rehearsal GPU:{one}:3072" for one in gpus),
            "MOCK_CUDA": number(cuda),
            "MOCK_RUNTIME": number(self.plan["cuda"]),
            "MOCK_CUDNN_VERSION": self.plan["cudnn"],
            "MOCK_LOADS": self.system.path(self.folder / "loads"),
            "MOCK_LOAD": "0:0",
            **more,
        }

    def run(self, gpus, cuda, steps=STEPS, **settings):
        """Takes the steps of gpuready's own proof, unactivated and with next to no variables."""
        variables = {**self.system.bare_variables(), **self.variables(gpus, cuda, **settings)}
        script = self.system.path(self.folder / "probes/probe_main.py")
        run = self.system.execute(
            self.python, script, "tensorflow", "auto", *steps, env=variables, cwd=self.folder
        )
        reports = [json.loads(line) for line in re.findall(r"^@gpuready (.*)", run.out, re.M)]
        ended = {report["end"]: report for report in reports if "end" in report}
        return Outcome(ended, (self.folder / "loads").read_text().splitlines(), run.err)
