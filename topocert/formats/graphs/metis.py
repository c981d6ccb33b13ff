"""METIS graphs: the counts of vertices and edges, then a line for each vertex that lists its neighbours from 1."""

import re
from pathlib import Path

import numpy as np

from topocert.formats.graphs.listing import listed_network
from topocert.formats.text import bad_line, quoted
from topocert.verify.network import ListedNetwork

_NUMBERS = re.compile(r"(?>[ \t]*+[0-9]{1,18}\b)*+[ \t]*")


def read(path: Path, text: str) -> ListedNetwork:
    """An empty line is a vertex with no neighbour. Sizes and weights are passed over."""
    top = len(text) - len(text.lstrip())
    numbered = enumerate(text[top:].split("\n"), text.count("\n", 0, top) + 1)
    lines = [(line, content) for line, content in numbered if not content.lstrip().startswith("%")]
    for line, content in lines:
        if not _NUMBERS.fullmatch(content):
            raise bad_line(path, line, f"a METIS graph has only whole numbers, not {quoted(content)}")
    start = next((place for place, (_, content) in enumerate(lines) if content.strip()), 0)
    (first, counts), *rows = lines[start:] or [(1, "")]
    numbers = list(map(int, counts.split()))
    size, edges, flags, constraints = (*numbers, 0, 0, 0, 0)[:4]
    if not 2 <= len(numbers) <= 4 or not size or not re.fullmatch("[01]{3}", f"{flags:03}"):
        what = f"a METIS graph starts with its counts of vertices and edges, not {quoted(counts)}"
        raise bad_line(path, first, f"{what}. End an edge list's name in .edges")
    if len(rows) < size or any(content.strip() for _, content in rows[size:]):
        given = sum(bool(content.strip()) for _, content in rows)
        raise bad_line(path, first, f"this METIS graph counts {size:,} vertices, but has lines for {given:,}")
    sized, weighted_vertices, weighted_edges = map(int, f"{flags:03}")
    before = sized + weighted_vertices * (constraints or 1)
    neighbours = []
    for vertex, (line, content) in enumerate(rows[:size], 1):
        values = list(map(int, content.split()))
        if len(values) < before or (len(values) - before) % (1 + weighted_edges):
            raise bad_line(path, line, f"vertex {vertex} lacks a weight that line {first} promises")
        listed = values[before :: 1 + weighted_edges]
        if len(set(listed) - {vertex}) < len(listed) or not all(0 < other <= size for other in listed):
            raise bad_line(
                path, line, f"vertex {vertex} must list other vertices from 1 to {size}, each once"
            )
        neighbours.append(listed)
    tail = np.repeat(np.arange(size), list(map(len, neighbours)))
    head = np.array([other - 1 for listed in neighbours for other in listed], np.int64)
    for arc in np.flatnonzero(~np.isin(head * size + tail, tail * size + head))[:1]:
        what = f"vertex {tail[arc] + 1} lists {head[arc] + 1}, which does not list it"
        raise bad_line(path, rows[tail[arc]][0], what)
    if len(tail) != 2 * edges:
        raise bad_line(path, first, f"this METIS graph counts {edges:,} edges, but lists {len(tail) // 2:,}")
    ends = np.stack((tail, head), axis=1)[tail < head]
    return listed_network(path, range(1, size + 1), ends, np.zeros(edges, bool))
