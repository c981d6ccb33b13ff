"""Every command on a small input, a usual one and ten times the work; and `info` beside networkx and igraph.

    python benchmarks/features.py [TEXT]     # only the rows whose command contains TEXT

A cell is the seconds of the whole process, and in brackets, of the Python function once everything is loaded.
"""

import importlib.util
import json
import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
from measure import TOPOCERT, print_table, run
from scipy.io import mmwrite

import topocert
from topocert.cli import parse

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "support"))
from gem5_configs import config, mesh_links  # noqa: E402

# A command, what X stands for, and three values of X. The last is about ten times the work of the one before.
ROWS = [
    ("info regular-X.edges", "nodes", (100, 3000, 10000)),
    ("route torus:XxX 0,0 9,9", "side", (10, 100, 1000)),
    ("paths regular-X.edges", "nodes", (100, 1000, 3000)),
    ("paths torus:XxX --minimal --method exhaustive", "side", (8, 36, 64)),
    ("deadlock regular-X.edges --routing up-down", "nodes", (100, 1000, 3000)),
    ("deadlock mesh:XxX --routing odd-even", "side", (8, 32, 57)),
    ("deadlock regular-X.edges --routing up-down --certificate cX.json", "nodes", (30, 100, 300)),
    ("check cX.json", "nodes", (30, 100, 300)),
    ("score regular-X.edges ring:X shuffle-X.json", "nodes", (100, 1000, 3000)),
    ("score regular-X.edges hypercube:14 shuffle-X.json", "nodes", (100, 1000, 10000)),
    ("embed ring:X crossed-cube:20 --method exhaustive", "nodes", (2**6, 2**16, 2**19)),
    ("deadlock mesh:{k}x{k} --for k=2..X", "largest side", (4, 12, 19)),
    ("paths torus:XxX --routing shortest --faults 1", "side", (4, 10, 15)),
    ("repair regular-X.edges", "nodes", (100, 300, 1000)),
    ("balance lcq:X", "nodes", (64, 1000, 10000)),
    ("simulate hypercube:X --loads 0.2", "dimensions", (3, 5, 8)),
    ("compare regular-X.edges hypercube:10", "nodes", (100, 3000, 10000)),
    ("convert torus:XxX out.graphml", "side", (10, 100, 316)),
    ("draw regular-X.edges --output out.svg", "nodes", (30, 100, 1000)),
    ("info families.py:ltq:X", "dimensions", (5, 10, 12)),
    ("info families.py:spidergon:X --connectivity", "nodes", (32, 1000, 3000)),
    ("paths families.py:ltq:X --routing families.py:ltq_highest_first", "dimensions", (5, 10, 12)),
    (
        "deadlock families.py:spidergon:X --routing families.py:across_first_dateline",
        "nodes",
        (32, 1000, 3000),
    ),
    (
        "deadlock families.py:augmented_cube:{n} --for n=1..X --routing families.py:mend_highest",
        "top",
        (4, 10, 12),
    ),
    ("embed ring:X torus:XxX --pin 0=1,1 --node-faults 1", "side", (4, 8, 16)),
    ("embed path:all crossed-cube:X --between all", "dimensions", (3, 5, 7)),
    ("deadlock mesh:XxX --routing valiant.py:on_mesh", "side", (4, 11, 16)),
    ("deadlock mesh:XxX --messages req>fwd>rsp", "side", (4, 16, 28)),
    ("deadlock torus:XxX --routing duato --choice port --buffers one-packet", "side", (4, 10, 18)),
    ("repair mesh:XxX --messages req>fwd>rsp", "side", (4, 16, 28)),
    ("paths mesh:XxX --routing around_failures.py:detour --faults 1 --connected-only", "side", (4, 6, 9)),
    ("deadlock dragonfly:X,4 --routing valiant", "routers in a group", (2, 8, 12)),
    ("deadlock fat-tree:X,3 --routing adaptive", "arity", (4, 16, 24)),
    ("load torus:XxX --routing dateline", "side", (8, 32, 57)),
    ("load mesh:XxX --routing odd-even --traffic worst", "side", (4, 12, 18)),
    ("deadlock garnet-X.ini", "side", (4, 18, 32)),
    ("deadlock mesh:XxX --routing netlist/routing.py:west_first", "side", (4, 9, 16)),
    ("info regular-X.mtx", "nodes", (100, 3000, 10000)),
]

PEERS = {
    "networkx": "import networkx as nx; print(nx.diameter(nx.read_edgelist('regular-10000.edges', nodetype=int)))",
    "igraph": "import igraph; print(igraph.Graph.Read_Edgelist('regular-10000.edges', directed=False).diameter())",
}


def write_inputs() -> None:
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    for side in (4, 18, 32):
        Path(f"garnet-{side}.ini").write_text(config(side**2, mesh_links(side)))
    for nodes in (30, 100, 300, 1000, 3000, 10000):
        graph = nx.random_regular_graph(4, nodes, seed=2)
        nx.write_edgelist(graph, f"regular-{nodes}.edges", data=False)
        mmwrite(f"regular-{nodes}.mtx", nx.adjacency_matrix(graph), field="pattern", symmetry="symmetric")
        images = random.Random(2).sample(range(nodes), nodes)
        Path(f"shuffle-{nodes}.json").write_text(json.dumps([list(enumerate(images))]))


def cell(line: str) -> str:
    command, *arguments = line.split()
    function, (positional, named, _) = getattr(topocert, command), parse(command, arguments)
    seconds = []
    while len(seconds) < 2 and sum(seconds) < 5:
        began = time.perf_counter()
        function(*positional, **named)
        seconds.append(time.perf_counter() - began)
    whole = run([*TOPOCERT, command, *arguments])
    assert whole.status in (0, 1), line
    return f"{whole.seconds:.2f} ({seconds[-1]:.3f})"


def main(only: str = "") -> None:
    write_inputs()
    print_table(
        ["Command", "X", "Small", "Usual", "Ten times"],
        (
            (
                f"`{line}`",
                f"{meaning}: {', '.join(map(str, sizes))}",
                *(cell(line.replace("X", str(x))) for x in sizes),
            )
            for line, meaning, sizes in ROWS
            if only in line
        ),
    )
    if only in "info":
        ours = run([*TOPOCERT, "info", "regular-10000.edges", "--json"], repeats=3)
        peers = {
            name: run([sys.executable, "-c", code])
            for name, code in PEERS.items()
            if importlib.util.find_spec(name)
        }
        assert {int(peer.output) for peer in peers.values()} == {json.loads(ours.output)["facts"]["diameter"]}
        print()
        rows = [
            (name, peer.seconds, ours.seconds, peer.seconds / ours.seconds) for name, peer in peers.items()
        ]
        print_table(["Diameter of 10,000 nodes, from a file", "s", "`topocert info`, s", "ratio"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(*sys.argv[1:])
