"""Pajek networks.

networkx's reader is not used: it needs a line for each vertex, merges vertices that have one label, and reads
every section after the first as more of the first.
"""

import re
from pathlib import Path

import numpy as np

from topocert.formats.graphs.listing import MAX_COUNTED_NODES, labels_or_ids, listed_network
from topocert.formats.text import bad_line, quoted
from topocert.verify.network import ListedNetwork
from topocert.verify.runtime.errors import refuse_above

_WORD = re.compile(r'"[^"]*"|\S+')
_ONE_WAY = {"*arcs": True, "*arcslist": True, "*edges": False, "*edgeslist": False}


def _number(path: Path, line: int, word: str, most: int) -> int:
    if not re.fullmatch("[0-9]{1,18}", word) or not 0 < int(word) <= most:
        raise bad_line(path, line, f"expected a number from 1 to {most:,}, not {quoted(word)}")
    return int(word)


def read(path: Path, text: str) -> ListedNetwork:
    """Arcs are one-way and edges two-way. A link that is given again is a parallel one."""
    size, section = 0, ""
    labels: dict[int, str] = {}
    ends: list[int] = []
    one_way: list[bool] = []
    for line, content in enumerate(text.split("\n"), 1):
        first, *rest = _WORD.findall(content) or ["%"]
        if first.startswith("%") or (first.lower() == "*network" and not size):
            continue
        if first.lower() == "*vertices" and not size:
            size, section = _number(path, line, "".join(rest[:1]), 10**18), "*vertices"
            refuse_above(MAX_COUNTED_NODES, size, f"{path} has {{}} nodes", "Try a smaller network.")
        elif not size:
            what = f"a Pajek network starts with *Vertices, not {quoted(content)}"
            raise bad_line(path, line, f"{what}. End an edge list's name in .edges")
        elif first.startswith("*"):
            if (section := first.lower()) not in _ONE_WAY:
                known = "*Arcs, *Edges, *Arcslist and *Edgeslist"
                raise bad_line(
                    path, line, f"the sections read after *Vertices are {known}, not {quoted(first)}"
                )
        elif section == "*vertices":
            if (vertex := _number(path, line, first, size)) in labels:
                raise bad_line(path, line, f"the vertex {vertex} is declared twice")
            labels[vertex] = "".join(rest[:1]).strip('"')
        else:
            for head in rest if section.endswith("list") else rest[:1] or [""]:
                ends += _number(path, line, first, size) - 1, _number(path, line, head, size) - 1
                one_way.append(_ONE_WAY[section])
    if section not in _ONE_WAY:
        raise bad_line(path, text.rstrip().count("\n") + 1, "the file ends before *Arcs or *Edges")
    names = labels_or_ids([labels[vertex] for vertex in sorted(labels)], range(1, size + 1))
    return listed_network(path, names, np.array(ends, np.int64), np.array(one_way, bool))
