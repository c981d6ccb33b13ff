"""Which routings get a certificate that Lean accepts, and in what time.

    python benchmarks/lean_certificates.py [NAME ...]

It needs `lean` on PATH. First come the built-in routings and those of examples/, on which the tactic was tuned, and
then the thirty of lean_routings.py. Each time is that of the whole command: z3's proof, and Lean's check.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lean_routings

ROOT = Path(__file__).parents[1]
WANTED_SECONDS, MOST_SECONDS = 60, 180
ON_MESHES = ("west-first", "north-last", "negative-first", "odd-even", "duato")
NAMED = [
    *(("mesh", name) for name in ON_MESHES),
    *(("torus", name) for name in ("dateline", "duato")),
    *(("mesh", f"examples/routings.py:{name.replace('-', '_')}") for name in ON_MESHES),
    ("torus", "examples/all_sizes.py:dateline"),
    ("torus", "examples/routings.py:torus_duato"),
]
NEW = [
    (family, f"benchmarks/lean_routings.py:{routing.__name__}")
    for family, routings in (("mesh", lean_routings.MESH), ("torus", lean_routings.TORUS))
    for routing in routings
]


def seconds_if_accepted(family: str, routing: str) -> float | None:
    """Runs the command, and prints its row."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "topocert", "deadlock", family + ":{a}x{b}", "--routing", routing]
        command += ["--for", "a=2..", "--for", "b=2..", "--certificate", os.path.join(folder, "proof.lean")]
        command += ["--timeout", str(MOST_SECONDS), "--json"]
        start, used = time.perf_counter(), sum(os.times()[:4])
        said = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False).stdout
        wall, processor = time.perf_counter() - start, sum(os.times()[:4]) - used
    result = json.loads(said)
    checked = result["facts"].get("lean_checked")
    outcome = "accepted" if checked else " ".join([f"{result['verdict']}.", *result["details"][-1:]])
    name = routing.rpartition("/")[2].removeprefix("lean_routings.py:")
    print(f"{family:6}{name:28}{processor:6.1f} s CPU{wall:7.1f} s wall  {outcome}", flush=True)
    return wall if checked else None


def main(names: list[str]) -> None:
    for title, all_cases in (("named routings", NAMED), ("new routings", NEW)):
        cases = [case for case in all_cases if not names or case[1].rpartition(":")[2] in names]
        times = [seconds for case in cases if (seconds := seconds_if_accepted(*case)) is not None]
        in_time = sum(seconds <= WANTED_SECONDS for seconds in times)
        print(f"Lean accepts {len(times)} of {len(cases)} {title}, {in_time} within {WANTED_SECONDS} s.\n")


if __name__ == "__main__":
    main(sys.argv[1:])
