"""Adjacency lists: a line for each node, with its name and then its neighbours."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from topocert.formats.graphs.link_properties import ONE_WAY, way_in_comments
from topocert.formats.graphs.listing import declared_ends, listed_network
from topocert.formats.text import bad_line, quoted
from topocert.verify.network import ListedNetwork

_NAME = re.compile(r"\([^()]*\)|\S+")
"""networkx writes a tuple as (0, 1)."""


def read(path: Path, text: str) -> ListedNetwork:
    """Links are two-way unless the file says otherwise. All are listed from both ends, or all from one."""
    directed = way_in_comments(path, text) == ONE_WAY
    text = re.sub(r"(?m)(?<!\S)#.*|^[ \t]*%.*", "", text)
    # Where spaces part the names, a comma inside one belongs to it, as in 3,1.
    gaps = r"[,;:](?!\S)" if re.search(r"\S[ \t]+\S", text) else "[,;]"
    text = re.sub(rf"(\([^()\n]*\))|{gaps}", lambda found: found[1] or " ", text)
    rows = {line: names for line, row in enumerate(text.split("\n"), 1) if (names := _NAME.findall(row))}
    lines, nodes = list(rows), [names[0] for names in rows.values()]
    pairs = [(line, names[0], other) for line, names in rows.items() for other in names[1:]]
    known = set(nodes)
    for line, _, other in pairs:
        if other not in known:
            raise bad_line(
                path, line, f"{quoted(other)} has no line of its own. Give each node one, and no title"
            )
    names = [name for pair in pairs for name in pair[1:]]
    ends = declared_ends(path, nodes, names, lines.__getitem__, lines.__getitem__).reshape(-1, 2)
    listed = Counter(pair[1:] for pair in pairs)
    mirrored = not directed and any(u != v and (v, u) in listed for u, v in listed)
    for line, node, other in pairs if mirrored else ():
        if listed[node, other] > listed[other, node]:
            what = f"{quoted(other)} does not list {quoted(node)} in return, as other nodes do"
            raise bad_line(path, line, f"{what}. For one-way links, open the file with '# Directed'")
    ends = ends[ends[:, 0] <= ends[:, 1]] if mirrored else ends
    choices = [f"each is listed from {'both ends' if mirrored else 'one end'}"] * (not directed)
    return listed_network(path, nodes, ends, np.full(len(ends), directed), choices=choices)
