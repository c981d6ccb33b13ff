"""Events per second of `topocert simulate` beside a plain SimPy model of the same thing, both on one core.

SimPy is given a shorter duration, so that it finishes. The last column shows that the two models agree.
"""

import json
import sys
from pathlib import Path

from measure import TOPOCERT, print_table, run

RUNS = 2
CASES = [
    # dimensions, strategies, loads, duration for topocert, duration for SimPy
    (4, "e-cube,origin,random,persist,persist-length,mixed", "0.1,0.2,0.3", 100_000, 2000),
    (4, "e-cube", "0.1,0.2,0.3", 1_000_000, 10_000),
    (7, "origin,mixed", "0.2", 30_000, 500),
]


def compare(n, strategies, loads, duration, peers_duration):
    options = ["--strategy", strategies, "--loads", loads, "--duration", duration, "--runs", RUNS]
    ours = run([*TOPOCERT, "simulate", f"hypercube:{n}", "--half-duplex", "--jobs", 1, "--json", *options])
    peer_script = Path(__file__).with_name("simulate_with_simpy.py")
    peer = run([sys.executable, peer_script, n, strategies, loads, peers_duration, RUNS])
    found, expected = json.loads(ours.output)["facts"], json.loads(peer.output)
    pairs = zip(found["points"], expected["points"], strict=True)
    gap = max(abs(theirs["delay"] / mine["delay"] - 1) for mine, theirs in pairs)
    rate, peers_rate = found["events"] / ours.seconds, expected["events"] / peer.seconds
    name = f"hypercube:{n}, {'all strategies' if strategies.count(',') == 5 else strategies}"
    return name, rate, peers_rate, rate / peers_rate, f"{gap:.1%}"


if __name__ == "__main__":
    run([*TOPOCERT, "simulate", "hypercube:3", "--loads", "0.2"])  # fills numba's cache
    header = ["case", "topocert, events/s", "SimPy, events/s", "ratio", "largest gap in delay"]
    print_table(header, (compare(*case) for case in CASES))
