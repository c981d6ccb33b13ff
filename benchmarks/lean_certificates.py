"""How many of the routings in lean_routings.py get a certificate that Lean accepts, and in what time.

    python benchmarks/lean_certificates.py [NAME ...]

It needs `lean` on PATH. The seconds are processor time, for z3's proof and Lean's check together.
"""

import os
import sys
import tempfile
from pathlib import Path

from lean_routings import MESH, TORUS

import topocert


def seconds_so_far() -> float:
    return sum(os.times()[:4])


def main(names: list[str]) -> None:
    cases = [("mesh", routing) for routing in MESH] + [("torus", routing) for routing in TORUS]
    cases = [(family, routing) for family, routing in cases if not names or routing.__name__ in names]
    accepted = 0
    with tempfile.TemporaryDirectory() as folder:
        for family, routing in cases:
            start = seconds_so_far()
            result = topocert.deadlock(
                family + ":{a}x{b}", routing, for_=["a=2..", "b=2.."], certificate=Path(folder, "proof.lean")
            )
            checked = bool(result.facts.get("lean_checked"))
            accepted += checked
            outcome = "accepted" if checked else f"{result.verdict.value}. {result.details[-1]}"
            print(f"{family:6}{routing.__name__:24}{seconds_so_far() - start:6.1f} s  {outcome}", flush=True)
    print(f"Lean accepts {accepted} of {len(cases)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
