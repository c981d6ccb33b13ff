"""Writing and checking certificates, beside networkx scripts that do the same: python benchmarks/certificates.py

The routing is up*/down* on a random 4-regular graph, and the embedding is of a ring in a hypercube. topocert's
write includes a run of the checker. `topocert check` also compares the table or links with the built-in's.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import TOPOCERT, print_table, run

NODES, DIMENSIONS = (30, 300, 1000), (8, 13, 16)
CHECKER = sys.executable, Path(__file__).parents[1] / "verify" / "checker.py"
PEER = sys.executable, Path(__file__).with_name("certificates_with_networkx.py")
GRAPH = "import networkx as nx; nx.write_edgelist(nx.random_regular_graph(4, {}, seed=7), {!r}, data=False)"
HEADER = ["subject", "MB of file", "job", "s", "CPU s", "MB", "networkx s", "networkx CPU s", "networkx MB"]


def measured(command):
    done = run(command, repeats=3)
    if done.status:
        sys.exit(f"{' '.join(map(str, command))} ended with {done.status}")
    return done


def compared(name, file, ours, theirs) -> Iterator[list[object]]:
    writing = measured([*TOPOCERT, *ours, "--certificate", file])
    checking = measured([*PEER, "check", file])
    jobs = {
        "write": (writing, measured([*PEER, *theirs, file.with_name("peer.json")])),
        "`topocert check`": (measured([*TOPOCERT, "check", file]), checking),
        "`python checker.py`": (measured([*CHECKER, file]), checking),
    }
    for job, (mine, peer) in jobs.items():
        yield [name, file.stat().st_size / 1e6, job, *mine[:3], *peer[:3], peer.seconds / mine.seconds]


def rows(folder: Path) -> Iterator[list[object]]:
    file, edges = folder / "c.json", folder / "regular.edges"
    for nodes in NODES:
        measured([sys.executable, "-c", GRAPH.format(nodes, str(edges))])
        ours = "deadlock", edges, "--routing", "up-down"
        yield from compared(f"up-down, {nodes:,} nodes", file, ours, ("write-rank", edges))
    for n in DIMENSIONS:
        ours = "embed", f"ring:{2**n}", f"hypercube:{n}"
        yield from compared(f"ring in hypercube:{n}", file, ours, ("write-ring", n))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_table([*HEADER, "times as fast"], rows(Path(temporary)))
