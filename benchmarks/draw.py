"""`topocert draw` beside networkx's drawing with matplotlib, from the same edge list to a file.

networkx uses its spring layout. As topocert does, it labels small networks and embeds TrueType fonts in a PDF.
"""

import sys
import tempfile
from pathlib import Path

import networkx as nx
from measure import TOPOCERT, print_table, run

PEER = """
import sys, matplotlib
matplotlib.use("Agg")
matplotlib.rcParams["pdf.fonttype"] = 42
import matplotlib.pyplot as plt, networkx as nx
graph = nx.read_edgelist(sys.argv[1])
small = len(graph) <= 100
nx.draw(graph, nx.spring_layout(graph, seed=0), with_labels=small, node_size=300 if small else 5)
plt.savefig(sys.argv[2], dpi=300)
"""
CASES = [(30, "svg"), (30, "png"), (30, "pdf"), (300, "svg"), (3000, "svg"), (3000, "png")]
TIMEOUT = 40


def compare(folder, nodes, kind):
    links, picture = folder / "links.edgelist", folder / f"picture.{kind}"
    nx.write_edgelist(nx.connected_watts_strogatz_graph(nodes, 4, 0.05, seed=1), links, data=False)
    repeats = 3 if nodes < 1000 else 1
    ours = run([*TOPOCERT, "draw", links, "--output", picture], repeats)
    peer = run([sys.executable, "-c", PEER, links, picture], repeats, TIMEOUT)
    assert ours.status == 0 and peer.status <= 0
    ratio = peer.seconds / ours.seconds
    if peer.status:
        return nodes, kind, ours.seconds, f"over {TIMEOUT}", f"over {ratio:.3g}"
    return nodes, kind, ours.seconds, peer.seconds, ratio


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["nodes", "format", "topocert, s", "networkx, s", "ratio"]
        print_table(header, (compare(Path(scratch), *case) for case in CASES))
