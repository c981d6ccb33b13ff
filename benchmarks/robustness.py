"""Embeddings under failures, and connectivity beside networkx.

python benchmarks/robustness.py
"""

import sys
import tempfile
from pathlib import Path

from measure import TOPOCERT, print_table, run

EMBEDDINGS = [
    "ring:all crossed-cube:4 --node-faults 2",
    "ring:all crossed-cube:4 --faults 3",
    "path:all crossed-cube:4 --between all --faults 1",
    "mesh:2x3 mesh:3x3 --pin 0,0=1,1",
    "ring:all crossed-cube:6 --node-faults 3",
]
NETWORKS = ["crossed-cube:10", "torus:32x32"]
NETWORKX = (
    "import sys, networkx as nx; graph = nx.read_graphml(sys.argv[1]); "
    "print(f'connectivity {nx.node_connectivity(graph)}, link connectivity {nx.edge_connectivity(graph)}')"
)


def embedding(line: str) -> list[object]:
    ours = run([*TOPOCERT, "embed", *line.split()])
    return [f"`embed {line}`", ours.output.split()[0].lower(), ours.seconds, ours.cpu_seconds]


def connectivity(name: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        run([*TOPOCERT, "convert", name, file := Path(folder, "network.graphml")])
        ours = run([*TOPOCERT, "info", file, "--connectivity"])
        theirs = run([sys.executable, "-c", NETWORKX, file])
    if theirs.status or f"{theirs.output.strip()}\n" not in ours.output:
        raise RuntimeError(f"the two disagree on {name}")
    return [name, ours.cpu_seconds, theirs.cpu_seconds, theirs.cpu_seconds / ours.cpu_seconds]


if __name__ == "__main__":
    print_table(["Question", "Verdict", "Seconds", "CPU seconds"], map(embedding, EMBEDDINGS))
    print()
    print_table(["Network", "topocert, CPU seconds", "networkx", "Ratio"], map(connectivity, NETWORKS))
