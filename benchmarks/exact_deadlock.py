"""Exact verdicts on adaptive routings under wormhole switching, against a budget of 10 s and 1 GB for each.

There is no peer to run beside it: the last column is the share of the budget that the run took.
Usage: python benchmarks/exact_deadlock.py [SIDE]
"""

import json
import sys
from pathlib import Path

from measure import TOPOCERT, print_table, run

SECONDS, MEGABYTES = 10, 1024
EXAMPLES = Path(__file__).parents[1] / "examples" / "routings.py"
CASES = [
    ("torus", "duato", "holds"),
    ("torus", f"{EXAMPLES}:torus_duato", "holds"),
    ("torus", f"{EXAMPLES}:duato_without_dateline", "refuted"),
    ("mesh", f"{EXAMPLES}:north_last_with_a_spare", "refuted"),
]


def measure(side, family, routing, expected):
    network = f"{family}:{side}x{side}"
    ours = run([*TOPOCERT, "deadlock", network, "--routing", routing, "--json"])
    result = json.loads(ours.output)
    if result["verdict"] != expected:
        sys.exit(f"{routing} on {network}: {result['verdict']}, not {expected}")
    held = [packet["holds"] for packet in (result["counterexample"] or {}).get("packets", ())]
    witness = f"{len(held)} packets on {sum(held)} channels" if held else "escape channels"
    share = max(ours.seconds / SECONDS, ours.megabytes / MEGABYTES)
    return (
        network,
        Path(routing).name,
        expected,
        witness,
        ours.seconds,
        ours.cpu_seconds,
        ours.megabytes,
        f"{share:.0%}",
    )


if __name__ == "__main__":
    side = int(sys.argv[1]) if len(sys.argv) > 1 else 32
    header = [
        "network",
        "routing",
        "verdict",
        "witness",
        "seconds",
        "processor seconds",
        "MB",
        "of the budget",
    ]
    print_table(header, (measure(side, *case) for case in CASES))
