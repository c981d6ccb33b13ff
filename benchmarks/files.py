"""Reading and writing files, beside networkx and the csv module, in processor seconds of the whole process.

A network is read from each format and written as an edge list, and the other way round. networkx reads and
writes DOT through pydot, if that is installed. It has no anynet or Scotch format, so there it uses its own
adjacency list, which holds the same numbers. For tables, flows and maps, both sides only read the file and
turn its names into nodes. Name some rows, such as `gml table`, to run only those.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
from measure import TOPOCERT, print_table, run

import topocert
from topocert.formats.node_names import written
from topocert.names import load_network

TIMEOUT = 6
NODES = (50, 5_000, 50_000)
ADJACENCY = ("nx.read_adjlist(path)", "nx.write_adjlist(graph, path)")
NETWORKX = {
    "edges": ("nx.read_edgelist(path)", "nx.write_edgelist(graph, path, data=False)"),
    "csv": (
        "nx.read_edgelist(path, delimiter=',')",
        "nx.write_edgelist(graph, path, delimiter=',', data=False)",
    ),
    "graphml": ("nx.read_graphml(path)", "nx.write_graphml(graph, path)"),
    "gml": ("nx.read_gml(path)", "nx.write_gml(graph, path)"),
    "json": (
        "nx.node_link_graph(json.load(open(path)), edges='edges')",
        "open(path, 'w').write(json.dumps(nx.node_link_data(graph, edges='edges')))",
    ),
    "dot": ("nx.nx_pydot.read_dot(path)", "nx.nx_pydot.write_dot(graph, path)"),
    "g6": ("nx.read_graph6(path)", "nx.write_graph6(graph, path)"),
    "anynet": ADJACENCY,
    "grf": ADJACENCY,
}

OURS = """
import sys
from pathlib import Path
from topocert.names import load_network, load_routing
path, network = Path(sys.argv[1]), load_network(sys.argv[2])
"""
THEIRS = """
import csv, functools, json, sys
node = functools.cache(lambda text: tuple(map(int, text.split(","))))
file = open(sys.argv[1], newline="")
"""
ROWS = "rows = csv.reader(file); next(rows); "
READERS = {
    "table": (
        "load_routing(network, path)",
        ROWS + "table = {(node(at), node(dst)): node(to) for at, dst, to in rows}",
    ),
    "flows": (
        "from topocert.formats.tables.flows import read_flows; read_flows(path, network)",
        ROWS + "flows = {(node(src), node(dst)) for src, dst in rows}",
    ),
    "map": (
        "from topocert.formats.tables.maps import read_map; read_map(path, network, network)",
        ROWS + "places = {node(guest): node(host) for guest, host in rows}",
    ),
    "json-map": (
        "from topocert.formats.tables.maps import read_map; read_map(path, network, network)",
        "places = {tuple(guest): tuple(host) for guest, host in json.load(file)[0]}",
    ),
}
NETWORKS = {
    "table": ("mesh:4x4", "mesh:20x20", "mesh:36x36", "ring:1300"),
    "flows": ("mesh:4x4", "mesh:25x25", "mesh:45x45"),
    "map": ("mesh:8x8", "mesh:200x200", "mesh:632x632", "ring:400000"),
    "json-map": ("mesh:8x8", "mesh:200x200", "mesh:632x632"),
}


def compared(ours, theirs):
    ours = run(ours, repeats=3)
    assert ours.status == 0
    if theirs is None:
        return ours.cpu_seconds, "not installed", "-"
    theirs = run(theirs, timeout=TIMEOUT)
    assert theirs.status <= 0
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    if theirs.status:
        return ours.cpu_seconds, f"over {theirs.cpu_seconds:.2g}", f"over {ratio:.2g}"
    return ours.cpu_seconds, theirs.cpu_seconds, ratio


def by_networkx(source, target, kinds):
    if "dot" in kinds and not find_spec("pydot"):
        return None
    read, write = NETWORKX[kinds[0]][0], NETWORKX[kinds[1]][1]
    steps = f"path = sys.argv[1]; graph = {read}; path = sys.argv[2]; {write}"
    return [sys.executable, "-c", f"import json, sys, networkx as nx; {steps}", source, target]


def network_rows(folder, kind):
    # graph6 has a bit for every pair of nodes.
    for nodes in (50, 200, 2_000) if kind == "g6" else NODES:
        links, copy = folder / f"{nodes}.edges", folder / "copy.edges"
        if not links.exists():
            graph = nx.connected_watts_strogatz_graph(nodes, 4, 0.3, seed=nodes)
            nx.write_edgelist(graph, links, data=False)
        ours, theirs = folder / f"ours.{kind}", folder / f"theirs.{kind}"
        writers = [*TOPOCERT, "convert", links, ours], by_networkx(links, theirs, ("edges", kind))
        yield f"write .{kind}", f"{nodes:,} nodes", *compared(*writers)
        if kind != "edges":
            # Both read the file that networkx wrote, where it has the format.
            source = theirs if kind in ("graphml", "gml", "json", "g6") else ours
            their_source = theirs if NETWORKX[kind] is ADJACENCY else source
            readers = [*TOPOCERT, "convert", source, copy], by_networkx(their_source, copy, (kind, "edges"))
            yield f"read .{kind}", f"{nodes:,} nodes", *compared(*readers)


def write_rows(path, kind, network):
    """Write a file about the network, and give the number of its rows."""
    if kind == "table":
        return topocert.convert(network, path, "e-cube").facts["rows"]
    nodes, draw = load_network(network).addresses, random.Random(network)
    if kind == "flows":
        pairs = [draw.sample(nodes, 2) for _ in range(len(nodes) ** 2 // 4)]
    else:
        pairs = list(zip(nodes, draw.sample(nodes, len(nodes)), strict=True))
    with path.open("w", newline="") as file:
        if kind == "json-map":
            file.write(json.dumps([pairs]))
        else:
            csv.writer(file).writerow(["src", "dst"] if kind == "flows" else ["guest", "host"])
            csv.writer(file).writerows(map(written, pair) for pair in pairs)
    return len(pairs)


def reader_rows(folder, kind):
    path = folder / ("rows.json" if kind == "json-map" else "rows.csv")
    for network in NETWORKS[kind]:
        rows, (ours, theirs) = write_rows(path, kind, network), READERS[kind]
        ours = [sys.executable, "-c", OURS + ours, path, network]
        yield (
            f"read {kind}",
            f"{network}, {rows:,} rows",
            *compared(ours, [sys.executable, "-c", THEIRS + theirs, path]),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*NETWORKX, *READERS])
    with tempfile.TemporaryDirectory() as scratch:
        rows = (
            row
            for kind in parser.parse_args().kinds
            for row in (network_rows if kind in NETWORKX else reader_rows)(Path(scratch), kind)
        )
        print_table(["job", "size", "topocert, s", "peer, s", "ratio"], rows)
