"""What the graph formats share: building a network from lists of nodes and links, and writing such lists."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count, repeat
from pathlib import Path
from typing import TextIO

import numpy as np

from topocert.formats.graph_objects import from_pairs, note_weights
from topocert.formats.text import bad_line, counted, quoted
from topocert.verify.graphs.links import NONE, Flags, Ints, distinct
from topocert.verify.network import Address, ListedNetwork, Network, show

AS_YED_DRAWS = "directions as yEd draws them, one-way only with one arrowhead"
MAX_COUNTED_NODES = 2**24
"""The limit for formats that give the number of nodes without listing them."""

_WHOLE_NUMBERS = re.compile(r"(?>-?[0-9]{1,18}\n)++")


def declared_ends(
    path: Path,
    nodes: Sequence[Address],
    ends: Sequence[Address],
    node_line: Callable[[int], int],
    link_line: Callable[[int], int],
) -> Ints:
    """The place of each end among the nodes. The ends are the tail and then the head of each link."""
    if len(set(nodes)) < len(nodes):
        first: dict[Address, int] = {}
        again = next(place for place, node in enumerate(nodes) if first.setdefault(node, place) != place)
        raise bad_line(path, node_line(again), f"the node {quoted(show(nodes[again]))} is declared twice")
    number = dict(zip(nodes, count()))
    places = np.fromiter(map(number.get, ends, repeat(NONE)), np.int64, len(ends))
    for end in np.flatnonzero(places == NONE)[:1].tolist():
        what = f"this link ends at {quoted(show(ends[end]))}, which is not declared as a node"
        raise bad_line(path, link_line(end // 2), what)
    return places


def whole_numbers(names: Sequence[Address]) -> Ints | None:
    """The names as numbers, if all are whole numbers."""
    lines = "\n".join(map(str, names)) + "\n"
    whole = _WHOLE_NUMBERS.fullmatch(lines) and lines.count("\n") == len(names)
    return np.fromstring(lines, np.int64, sep=" ") if whole else None


def labels_or_ids(labels: Sequence[Address], ids: Sequence[Address]) -> Sequence[Address]:
    """Labels are the names if each node has one of its own."""
    return labels if len(set(map(str, labels)) - {""}) == len(ids) else ids


def listed_network(
    path: Path,
    names: Sequence[Address],
    ends: Ints,
    one_way: Flags,
    merge: bool = False,
    choices: Iterable[str] = (),
    weights: Sequence[object] = (),
) -> ListedNetwork:
    """Names that are all whole numbers become integers, in rising order.

    With `merge`, a link that is given again is the same link, and not a parallel one. The `choices` that the
    reader made, and those made here, are left in the network's `reading`.
    """
    if not names:
        raise bad_line(path, 1, "the graph has no nodes")
    addresses, values = list(names), whole_numbers(names)
    if values is not None and len(rising := distinct(values)) == len(names):
        addresses, ends = rising.tolist(), np.searchsorted(rising, values)[ends]
    tail, head = ends.reshape(-1, 2).T
    apart, said, given_ways = tail != head, list(choices), one_way
    if not apart.all():
        said.append(f"{counted(int((~apart).sum()), 'loop')} left out")
        tail, head, one_way = tail[apart], head[apart], one_way[apart]
    directed = bool(one_way.any())
    if directed and not one_way.all():
        said.append("each two-way link counted as two one-way links")
        tail, head = np.append(tail, head[~one_way]), np.append(head, tail[~one_way])
    if merge:
        if not directed:
            tail, head = np.minimum(tail, head), np.maximum(tail, head)
        given = len(tail)
        tail, head = np.divmod(distinct(tail * len(names) + head), len(names))
        if len(tail) < given:
            said.append(f"{counted(given - len(tail), 'repeated link')} merged")
    network = from_pairs(str(path), addresses, tail, head, directed)
    note_weights(network, ends, given_ways, weights)
    network.reading = "; ".join(said)
    return network


def links_once(network: Network) -> tuple[Ints, Ints]:
    """The tails and the heads, with a two-way link given in one direction."""
    tail, head = network.links.tail, network.links.head
    return (tail, head) if network.directed else (tail[tail < head], head[tail < head])


def write_links(file: TextIO, template: str, network: Network, names: Sequence[str]) -> None:
    """Write the template for each link, with the names of its ends in place of the two %s."""
    file.writelines(template % (names[u], names[v]) for u, v in zip(*links_once(network), strict=True))


def write_adjacency(file: TextIO, fronts: Iterable[str], items: list[str], start: Ints, end: Ints) -> None:
    """Write a line for each node: its text in `fronts`, and then the items from its `start` to its `end`."""
    stretches = zip(fronts, start.tolist(), end.tolist(), strict=True)
    file.writelines(f"{front}{''.join(items[first:last])}\n" for front, first, last in stretches)
