"""`score`, `balance`, `info`, `compare` and easy `embed` searches, beside the script that a user would write.

    python benchmarks/maps.py [TEXT] [--limit SECONDS]     # only the rows whose command contains TEXT

Times are processor seconds of whole processes. A peer that passes the limit is stopped. Each peer reads its graphs
from edge lists, and must agree with topocert on one figure.

regular-N.edges is a random graph of degree 4, stencil-K.edges a K×K mesh, tree-N.edges a random tree, and the map
is a random one-to-one map.
"""

import argparse
import importlib.util
import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
from measure import TOPOCERT, Run, print_table, run

from topocert.algorithms.lcq.workloads import scatter
from topocert.names import load_network
from topocert.verify.network import plain

# A command with its networks, then the values that X takes. The last is about ten times the work of the one before.
ROWS = """
    score regular-X.edges ring:X                100 1000 3000
    score regular-X.edges hypercube:14          100 1000 10000
    score stencil-X.edges torus:XxX             8 32 64
    score stencil-X.edges regular-4096.edges    8 32 64
    score regular-X.edges stencil-64.edges      100 1000 4000
    balance lcq:X                               64 1000 10000
    balance regular-X.edges                     100 1000 10000
    info regular-X.edges                        100 3000 10000
    info stencil-X.edges                        10 100 316
    compare regular-X.edges hypercube:10        100 1000 3000
    embed stencil-4.edges stencil-X.edges       8 20 60
    embed tree-X.edges regular-1000.edges       10 30 100
    embed stencil-X.edges crossed-cube:10       3 6 8
"""

READ = {
    "networkx": "import networkx as nx\ngraphs = [nx.read_edgelist(file, nodetype=int) for file in files]",
    "igraph": "import igraph\ngraphs = [igraph.Graph.Read_Edgelist(file, directed=False) for file in files]",
    "scipy": "import numpy as np\ngraphs = [np.loadtxt(file, int) for file in files]",
}
SCORE = """
import collections, itertools, json
(guest, host), place = graphs, json.load(open("images.json"))
load = collections.Counter()
for path in {paths}:
    load.update((u, v) if u < v else (v, u) for u, v in itertools.pairwise(path))
print(max(load.values()), sum(load.values()))
"""
# MDS, and the lowest peak by bisection over maximum flows.
BALANCE = """
import json
for before in json.load(open("loads.json")):
    n, load = len(before), list(before)
    low = cap = -(-sum(before) // n)
    for u in range(n):
        for v in near[u] if load[u] > cap else ():
            tasks = max(0, min(load[u] - cap, cap - load[v]))
            load[u], load[v] = load[u] - tasks, load[v] + tasks
    high = max(load)
    while low < high:
        peak = (low + high) // 2
        low, high = (low, peak) if flow(before, peak) == sum(before) else (peak + 1, high)
print(low)
"""
FLOW_BY_NETWORKX = """
near = {u: sorted(graphs[0][u]) for u in graphs[0]}
def flow(loads, peak):
    ways = nx.DiGraph((u, ~v) for u in near for v in (u, *near[u]))
    ways.add_weighted_edges_from((("in", u, loads[u]) for u in near), "capacity")
    ways.add_weighted_edges_from(((~u, "out", peak) for u in near), "capacity")
    return nx.maximum_flow_value(ways, "in", "out")
"""
FLOW_BY_SCIPY = """
from scipy.sparse import csgraph, csr_array
n = graphs[0].max() + 1
nodes, (tail, head) = np.arange(n), np.concatenate((graphs[0], graphs[0][:, ::-1])).T
near = csr_array((np.ones(len(tail)), (tail, head))).tolil().rows
ends = np.int32([np.r_[tail, nodes, [2 * n] * n, n + nodes], np.r_[n + head, n + nodes, nodes, [2 * n + 1] * n]])
def flow(loads, peak):
    room = np.int32(np.r_[np.full(len(tail) + n, max(loads)), loads, np.full(n, peak)])
    return csgraph.maximum_flow(csr_array((room, ends), (2 * n + 2,) * 2), 2 * n, 2 * n + 1).flow_value
"""
DIAMETERS = {
    "networkx": "print([nx.diameter(graph, usebounds=True) for graph in graphs][0])",
    "igraph": "print([graph.diameter() for graph in graphs][0])",
}
PEERS = {
    "score": {
        "networkx": SCORE.format(
            paths="(nx.shortest_path(host, place[u], place[v]) for u, v in guest.edges)"
        ),
        "igraph": SCORE.format(
            paths="(host.get_shortest_path(place[u], place[v]) for u, v in guest.get_edgelist())"
        ),
    },
    "balance": {"networkx": FLOW_BY_NETWORKX + BALANCE, "scipy": FLOW_BY_SCIPY + BALANCE},
    "info": DIAMETERS,
    "compare": DIAMETERS,
    "embed": {"networkx": "print(+nx.isomorphism.GraphMatcher(*graphs[::-1]).subgraph_is_monomorphic())"},
}
FIGURE = {
    "score": lambda facts: facts["dilation_sum"],
    "balance": lambda facts: max(facts["optimal_loads"]),
    "info": lambda facts: facts["diameter"],
    "compare": lambda facts: facts["networks"][0]["diameter"],
    "embed": lambda facts: facts["copies"],
}
MAKERS = {
    "regular": lambda nodes: nx.random_regular_graph(4, nodes, seed=5),
    "stencil": lambda side: nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)),
    "tree": lambda nodes: nx.random_labeled_tree(nodes, seed=5),
}


def edge_list(name: str) -> str:
    """Write the network's file. A built-in one's has the node numbers."""
    if name.endswith(".edges"):
        kind, size = Path(name).stem.split("-")
        nx.write_edgelist(MAKERS[kind](int(size)), name, data=False)
        return name
    links = load_network(name).links
    np.savetxt(
        file := f"{name.replace(':', '-')}.edges",
        np.c_[links.tail, links.head][links.tail < links.head],
        "%d",
    )
    return file


def further_arguments(command: str, names: list[str]) -> list[str]:
    """Write the map or the loads too."""
    first, last = load_network(names[0]), load_network(names[-1])
    if command == "balance":
        workload = scatter(1)
        Path("loads.json").write_text(
            json.dumps([workload(stage, [0] * first.size) for stage in range(1, 11)], default=list)
        )
    if command != "score":
        return []
    images = random.Random(5).sample(range(last.size), first.size)
    Path("images.json").write_text(json.dumps(images))
    Path("map.json").write_text(
        json.dumps([[[node, plain(last.address(at))] for node, at in enumerate(images)]])
    )
    return ["map.json"]


def timed(command: list[object], limit: int) -> Run:
    """The better of two runs, if the first is short. The limit is on processor time."""
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -t {limit}; exec "$@"', "sh", *command]
    first = run(limited)
    return first if first.cpu_seconds > 0.4 else min(first, run(limited), key=lambda done: done.cpu_seconds)


def row(line: str, limit: int) -> Iterator[object]:
    command, *names = line.split()
    files = list(map(edge_list, names))
    arguments = [*TOPOCERT, command, *names, *further_arguments(command, names)]
    figure = FIGURE[command](json.loads(run([*arguments, "--json"]).output)["facts"])
    ours, peers = timed(arguments, 100).cpu_seconds, {}
    for name, code in PEERS[command].items():
        if importlib.util.find_spec(name):
            peers[name] = peer = timed(
                [sys.executable, "-c", f"files = {files}\n{READ[name]}\n{code}"], limit
            )
            assert peer.status < 0 or int(peer.output.split()[-1]) == figure, f"{name} disagrees on {line}"
    if command == "embed" and (glasgow := shutil.which("glasgow_subgraph_solver")):
        for number, file in enumerate(files):
            Path(f"{number}.csv").write_text(Path(file).read_text().replace(" ", ","))
        peers["Glasgow"] = peer = timed([glasgow, "--format", "csv", "0.csv", "1.csv"], limit)
        assert peer.status < 0 or "status = true" in peer.output, f"Glasgow disagrees on {line}"
    yield from (f"`{line}`", ours)
    for name, peer in peers.items():
        over = "> " * (peer.status < 0)
        yield from (f"{name} {over}{peer.cpu_seconds:.3g}", f"{over}{peer.cpu_seconds / ours:.3g}")
    yield from [""] * (4 - 2 * len(peers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="")
    parser.add_argument("--limit", type=int, default=2)
    options, lines = parser.parse_args(), []
    for *command, small, usual, large in map(str.split, ROWS.strip().splitlines()):
        lines += [" ".join(command).replace("X", size) for size in (small, usual, large)]
    print_table(
        ["Command", "s", "peer, s", "ratio", "second peer, s", "ratio"],
        (list(row(line, options.limit)) for line in lines if options.only in line),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
