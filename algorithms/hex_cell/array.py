"""Paths and rings in a hex-cell. The linear array goes round each level in turn, from the outside in.

Qatawneh, "New Efficient Algorithm for Mapping Linear Array into Hex-Cell Network", with the inner loop
bounded by its own level. The rings are not in that paper.
"""

from collections.abc import Iterator
from functools import partial
from itertools import repeat
from math import isqrt

import numpy as np

from topocert.algorithms.family import MAX_ARRAY_NODES, Construction, Impossible, traits
from topocert.algorithms.hex_cell.network import Node, node_number, ring_size, size
from topocert.verify.graphs.links import Ints
from topocert.verify.network import FormulaNetwork, Network


def visit_levels(d: int, as_printed: bool = False) -> Iterator[Node]:
    """The paper's double loop. As printed, it gives every level as many positions as the outermost."""
    for level in range(d, 0, -1):
        for position in range(1, ring_size(d if as_printed else level) + 1):
            yield level, position


def array_node(index: int, d: int) -> Node:
    """The node at an index of the array, from 0.

    >>> [array_node(index, 3) for index in (0, 29, 30, 53)]
    [(3, 1), (3, 30), (2, 1), (1, 6)]
    """
    level = isqrt((size(d) - 1 - index) // 6) + 1
    return level, index - (size(d) - size(level)) + 1


def array_index(node: Node, d: int) -> int:
    """The inverse of `array_node`."""
    level, position = node
    return size(d) - size(level) + position - 1


def fold(node: int, n: int) -> int:
    """Lay a ring of n nodes along a line: out by the even places and back by the odd ones."""
    return 2 * node if 2 * node < n else 2 * (n - node) - 1


def place_path(copy: int, node: int, n: int, d: int) -> Node:
    return array_node(copy * n + node, d)


def place_ring(copy: int, node: int, n: int, d: int) -> Node:
    return place_path(copy, fold(node, n), n, d)


def place_level(copy: int, node: int, level: int) -> Node:
    return level, node + 1


def _numbers_along(copy: int, n: int, d: int, folded: bool) -> Ints:
    """A whole copy at once. `place_path` is asked once on each level, as node numbers rise by 1 along it."""
    line, node = np.empty(n, np.int64), 0
    while node < n:
        level, position = place_path(copy, node, n, d)
        count = min(n - node, ring_size(level) - position + 1)
        line[node : node + count] = node_number((level, position)) + np.arange(count)
        node += count
    return line[np.fromiter(map(fold, range(n), repeat(n)), np.int64, n)] if folded else line


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """Paths with dilation 1. Rings with dilation 2, or 1 if they match a level. None for other guests."""
    if not isinstance(host, FormulaNetwork) or not traits(guest).is_line:
        return None
    n, d = guest.size, host.parameters["d"]
    if n > host.size:
        return Impossible(f"{guest.name} has {n} nodes, and {host.name} has only {host.size}", ())
    level = (n + 6) // 12
    if not traits(guest).wraps or n <= 2:
        name, place, dilation = "the linear array", place_path, 1
    elif n == ring_size(level) and level <= d:
        return Construction(f"the ring of level {level}", partial(place_level, level=level))
    else:
        name, place, dilation = "the linear array, folded", place_ring, 2
    whole_copy = (
        partial(_numbers_along, n=n, d=d, folded=place is place_ring)
        if host.size <= MAX_ARRAY_NODES
        else None
    )
    return Construction(name, partial(place, n=n, d=d), host.size // n, whole_copy, dilation)


def why_not_dilation_one(guest: Network, host: Network) -> Impossible | None:
    """Why a ring's dilation of 2 is the least possible, where that is known."""
    if not (traits(guest).is_line and traits(guest).wraps) or guest.size <= 2:
        return None
    if guest.size % 2:
        step = "written argument: each link changes the parity of a node's lattice coordinates"
        return Impossible(f"{host.name} is bipartite, so it has no cycle of odd length", (step,))
    if guest.size == host.size and host.parameters["d"] > 1:
        reason = (
            f"every link of the outer level of {host.name} ends at a node of degree 2, so a cycle through "
            "all nodes would contain that whole level and close too early"
        )
        step = "written argument: a cycle through all nodes uses both links of each node of degree 2"
        return Impossible(reason, (step,))
    return None
