"""Adjacency lists, read by networkx: a line for each node, with its name and then its neighbours."""

import re
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np

from topocert.formats.graph_objects import ends_of
from topocert.formats.graphs.listing import SAYS_DIRECTED, declared_ends, listed_network
from topocert.formats.text import bad_line, quoted
from topocert.verify.network import ListedNetwork


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way unless the file says otherwise. All are listed from both ends, or all from one."""
    directed = bool(SAYS_DIRECTED.match(text))
    text = re.sub(r"(?m)(?<!\S)#.*|^[ \t]*%.*", "", text)
    # Where spaces part the names, a comma inside one belongs to it, as in 3,1.
    text = re.sub(r"[,;:](?!\S)" if re.search(r"\S[ \t]+\S", text) else "[,;]", " ", text)
    rows = {line: names for line, content in enumerate(text.split("\n"), 1) if (names := content.split())}
    lines, nodes = list(rows), [names[0] for names in rows.values()]
    # networkx would make a node of each word in a title, and cut a name at a #.
    pairs = [(line, names[0], other) for line, names in rows.items() for other in names[1:]]
    known = set(nodes)
    for line, _, other in pairs:
        if other not in known:
            raise bad_line(
                path, line, f"{quoted(other)} has no line of its own. Give each node one, and no title"
            )
    declared_ends(path, nodes, [], lines.__getitem__, lines.__getitem__)
    graph = nx.parse_adjlist(map(" ".join, rows.values()), "\0", create_using=nx.MultiDiGraph)
    listed = Counter(graph.edges())
    mirrored = not directed and any(u != v and (v, u) in listed for u, v in listed)
    for line, node, other in pairs if mirrored else ():
        if listed[node, other] > listed[other, node]:
            what = f"{quoted(other)} does not list {quoted(node)} in return, as other nodes do"
            raise bad_line(path, line, f"{what}. For one-way links, open the file with '# Directed'")
    ends = ends_of(graph).reshape(-1, 2)
    ends = ends[ends[:, 0] <= ends[:, 1]] if mirrored else ends
    choices = [f"each is listed from {'both ends' if mirrored else 'one end'}"] * (not directed)
    return listed_network(path, list(graph), ends, np.full(len(ends), directed), choices=choices)
