"""Runs steps in a framework and reports what it saw. gpuready judges the numbers.

    python probe_main.py tensorflow|pytorch|jax cpu|auto STEP...

A step is a method of the framework's probe, then its arguments: `matmul`, `time:dense:64`.
This and the files beside it must work on Python 3.5.
"""

import importlib
import importlib.util
import json
import os
import sys
import time
import traceback
from typing import Any, Callable, Dict

MODULES = {"tensorflow": "tensorflow", "pytorch": "torch", "jax": "jax"}


def emit(**fields: Any) -> None:
    sys.stdout.write("\n@gpuready " + json.dumps(fields) + "\n")
    sys.stdout.flush()


def attempt(step: str, work: Callable[..., Dict[str, Any]], *arguments: str) -> bool:
    emit(begin=step)
    start = time.time()
    try:
        report = work(*arguments)
    except Exception as error:
        traceback.print_exc()
        sys.stderr.flush()
        report = {"error": type(error).__name__ + ": " + str(error)}
    emit(end=step, seconds=time.time() - start, **report)
    return "error" not in report


def keras_settings() -> str:
    folder = os.environ.get("KERAS_HOME", os.path.join(os.path.expanduser("~"), ".keras"))
    return os.path.join(folder, "keras.json")


def main(framework: str, mode: str, *steps: str) -> None:
    probes = []
    # Keras follows the user's settings. Where there are none it would write its defaults there.
    if not os.path.exists(keras_settings()):
        os.environ["KERAS_HOME"] = os.getcwd()

    def load() -> Dict[str, Any]:
        if importlib.util.find_spec(MODULES[framework]) is None:
            emit(others=[name for name in MODULES if importlib.util.find_spec(MODULES[name])])
        module = importlib.import_module(MODULES[framework])
        # An isolated Python leaves the script's folder off its path.
        sys.path.append(os.path.dirname(os.path.abspath(__file__)))
        make_probe = importlib.import_module(framework + "_probe").make_probe
        probes.append(make_probe(module, mode != "cpu"))
        return {"version": module.__version__}

    if not attempt("import", load):
        return
    for step in steps:
        name, *arguments = step.split(":")
        passed = attempt(step, getattr(probes[0], name.replace("-", "_")), *arguments)
        # Memory that ran out is not given back in full, so the next timing needs a new process.
        if not passed and name == "time":
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
