"""Headers and messages, by enumeration. There is no peer, so each row gives its target.

Usage: python benchmarks/packets.py
"""

import sys
from pathlib import Path

from measure import TOPOCERT, print_table, run

VALIANT = f"{Path(__file__).parents[1] / 'examples' / 'valiant.py'}:on_mesh"
THREE = ("--messages", "req>fwd>rsp")
APART = (*THREE, "--vnets", "req=0,fwd=1,rsp=2")


def measure(status, *arguments):
    found = run([*TOPOCERT, "deadlock", *arguments, "--method", "exhaustive"])
    if found.status != status:
        sys.exit(f"deadlock {' '.join(arguments)} gave the status {found.status}, not {status}")
    return found


def rows():
    valiant = measure(0, "mesh:16x16", "--routing", VALIANT)
    yield "Valiant on mesh:16x16, a user's function", valiant.cpu_seconds, valiant.megabytes, "10 s, 1 GB"
    for network in ("mesh:16x16", "mesh:64x64"):
        one = measure(0, network)
        yield f"{network}, one class", one.cpu_seconds, one.megabytes, ""
        for name, status, options in (("apart", 0, APART), ("together, refuted", 1, THREE)):
            three = measure(status, network, *options)
            ratio = f"twice one class; it is {three.cpu_seconds / one.cpu_seconds:.2f} times"
            yield f"{network}, three classes {name}", three.cpu_seconds, three.megabytes, ratio


if __name__ == "__main__":
    print_table(["question", "processor seconds", "MB", "target"], rows())
