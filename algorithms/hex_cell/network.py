"""The hex-cell network HC(d): the corners and sides of a hexagon and of d - 1 layers of hexagons round it.

A node is (level, position), both from 1. Level X is a ring of six sides of 2X - 1 nodes, numbered clockwise.
Position 1 ends the last side, the only start (up to rotation) that gives the linear array dilation 1.
That start is reconstructed; the rest is from Qatawneh, "New Efficient Algorithm for Mapping Linear Array into
Hex-Cell Network".
"""

from math import isqrt
from typing import Any

import numpy as np

Node = tuple[int, int]
Point = tuple[int, int, int]

CLOCKWISE, ANTICLOCKWISE, SPOKE = 0, 1, 2
PORTS = 3


def ring_size(level: int) -> int:
    return 6 * (2 * level - 1)


def size(d: int) -> int:
    return 6 * d * d


def is_node(node: Node, d: int) -> bool:
    level, position = node
    return 1 <= level <= d and 1 <= position <= ring_size(level)


def side_and_offset(node: Node) -> tuple[int, int]:
    """The side, 0 to 5, and the place along it. Subtracting, not dividing, keeps the proofs linear."""
    level, position = node
    side, offset = 0, position - 2 + _only(position == 1, ring_size(level))
    for _ in range(5):
        beyond = offset >= 2 * level - 1
        side, offset = side + beyond, offset - _only(beyond, 2 * level - 1)
    return side, offset


def _only(condition: bool, amount: int) -> int:
    """`amount if condition else 0`, in a form that also runs on arrays."""
    return condition * amount


def _round_ring(level: int, position: int) -> Node:
    around = ring_size(level)
    return level, position + _only(position < 1, around) - _only(position > around, around)


def neighbour(node: Node, port: int, d: int) -> Node:
    """Round the ring either way, or along the spoke: inwards from an odd offset, and otherwise outwards.

    >>> [neighbour((2, 1), port, 3) for port in range(3)]
    [(2, 2), (2, 18), (3, 30)]
    """
    level, position = node
    if port != SPOKE:
        return _round_ring(level, position + 1 if port == CLOCKWISE else position - 1)
    side, offset = side_and_offset(node)
    inwards, outwards = offset % 2 == 1, (offset % 2 == 0) & (level < d)
    # Each side of a ring is two nodes longer than that of the ring inside it.
    shift = 2 * side + 1
    position = (
        position + _only(position == 1, ring_size(level)) + _only(outwards, shift) - _only(inwards, shift)
    )
    return _round_ring(level + outwards - inwards, position)


def point(node: Node) -> Point:
    """The node on the honeycomb lattice: (a, b, c) with a + b + c = 1 or 2. A link changes one of them by 1.

    >>> point((3, 16))
    (-2, 3, 0)
    """
    level = node[0]
    side, offset = side_and_offset(node)
    a, b, c = level, 1 - level + (offset + 1) // 2, -(offset // 2)
    for turn in range(5):
        if turn < side:
            a, b, c = 1 - b, 1 - c, 1 - a
    return a, b, c


def lattice_distance(p: Point, q: Point) -> int:
    return abs(p[0] - q[0]) + abs(p[1] - q[1]) + abs(p[2] - q[2])


def distance(node: Node, dst: Node) -> int:
    """The length of a shortest path, which does not depend on the depth."""
    return lattice_distance(point(node), point(dst))


def shortest(node: Node, dst: Node, d: int) -> Node:
    """The least neighbour that is nearer to `dst`."""
    target = point(dst)
    hops, best = lattice_distance(point(node), target), node
    for port in range(PORTS):
        step = neighbour(node, port, d)
        if (best == node or step < best) and lattice_distance(point(step), target) < hops:
            best = step
    return best


def diameter(d: int) -> int:
    return 4 * d - 1


def node_number(node: Node) -> int:
    return size(node[0] - 1) + node[1] - 1


def node_address(number: int) -> Node:
    return _outside(isqrt(number // 6), number)


def _outside(levels: int, number: int) -> Node:
    return levels + 1, number - size(levels) + 1


def address_or_addresses(number: Any) -> Node:
    if not isinstance(number, np.ndarray):
        return node_address(number)
    # The rounded root of a number below 2**60 is right or one too large.
    levels: Any = np.rint(np.sqrt(number // 6)).astype(np.int64)
    return _outside(levels - (size(levels) > number), number)  # type: ignore[arg-type]
