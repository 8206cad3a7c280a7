"""Sums up a thousand reports, and ten thousand. Needs the Linux build with its tests.

    python3 bench/fleet.py [--rounds N] [--report FILE]

Each is a copy of one report with its own name. One in ten has a fault, and one in twenty another
driver or package.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import GPUREADY, measure
from scale import make_machine


def usual_report() -> str:
    """Of a machine with 200 packages and 8 GPUs, with their checks."""
    with tempfile.TemporaryDirectory() as folder:
        machine = make_machine(Path(folder), 1, 200, 10, 8)
        command = [str(GPUREADY), "report", "--named", "--proof", "native"]
        return measure(command, machine).output.decode()


def write_reports(text: str, folder: Path, count: int) -> None:
    for number in range(count):
        report = json.loads(text) | {"host": f"node{number}"}
        machine = report["machine"]
        if number % 10 == 0:
            machine["driver"] |= {"state": "failing", "error_code": 803}
        elif number % 40 == 1:
            machine["driver"]["version"] = "570.133.20"
        elif number % 40 == 2:
            machine["software"]["python"]["packages"][number % 100]["version"] = "9.9"
        (folder / f"{number}.json").write_text(json.dumps(report, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--report", type=Path, help="a report of your own to copy")
    given = parser.parse_args()
    text = given.report.read_text() if given.report else usual_report()
    print(f"Each report has {len(text) / 1000:.0f} kB.")
    for count in (1000, 10000):
        with tempfile.TemporaryDirectory() as reports, tempfile.TemporaryDirectory() as out:
            write_reports(text, Path(reports), count)
            files = [f"--output={out}/all.{ending}" for ending in ("html", "json", "prom")]
            for title, more in (("terminal", []), ("JSON", ["--json"]), ("all three files", files)):
                command = [str(GPUREADY), "doctor", "--from", reports, *more]
                runs = [measure(command) for _ in range(given.rounds)]
                if b"node10" not in runs[0].output:
                    sys.exit(f"There is no summary: {runs[0].output[:500]!r}")
                seconds = statistics.median(run.seconds for run in runs)
                peak = max(run.peak_mib for run in runs) * 1.048576
                print(f"{count:6} reports, {title:16}{seconds:7.2f} s{peak:7.0f} MB")


if __name__ == "__main__":
    main()
