"""`paths`, `deadlock` and their sweeps beside a networkx script, on a small input, a usual one and ten times the work.

    python benchmarks/routes.py [JOB]

The script, routes_with_networkx.py, decides each state once and walks no route. It does less than topocert: it takes
any cycle for a deadlock, and seeks no shortest one.
"""

import inspect
import json
import os
import sys
import tempfile
from pathlib import Path

import networkx as nx
import routes_with_networkx
from measure import TOPOCERT, print_table, run

# The peer's job, our command, the fact on which they must agree, and three values of X.
ROWS = [
    ("paths", "paths regular-X.edges", "max_hops", (80, 700, 2200)),
    ("deadlock", "deadlock regular-X.edges", "dependencies", (80, 700, 2200)),
    ("minimal", "paths mesh:XxX --routing xy.py:xy --minimal", "max_hops", (8, 24, 43)),
    ("sizes", "deadlock mesh:{k}x{k} --for k=2..X --routing xy.py:xy", "sizes", (6, 16, 26)),
    ("faults", "paths torus:XxX --routing shortest --faults 1", "sets", (4, 9, 13)),
]


def cell(job: str, line: str, fact: str, size: int) -> str:
    ours = run([*TOPOCERT, *line.replace("X", str(size)).split(), "--json"], repeats=3)
    peer = run([sys.executable, routes_with_networkx.__file__, job, size], repeats=3)
    assert json.loads(ours.output)["facts"][fact] == int(peer.output), line
    return f"{ours.seconds:.2f} / {peer.seconds:.2f} = {peer.seconds / ours.seconds:.1f}×"


def main(only: str = "") -> None:
    Path("xy.py").write_text(inspect.getsource(routes_with_networkx.xy))
    for nodes in ROWS[0][3]:
        nx.write_edgelist(nx.random_regular_graph(5, nodes, seed=3), f"regular-{nodes}.edges", data=False)
    rows = (
        (f"`{line}`", ", ".join(map(str, sizes)), *(cell(job, line, fact, size) for size in sizes))
        for job, line, fact, sizes in ROWS
        if only in job
    )
    print_table(["Command", "X", "Small", "Usual", "Ten times"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(*sys.argv[1:])
