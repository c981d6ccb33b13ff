"""The Linear Crossed Cube LCQ(N): node i is linked to i + 2 and i + 3 (mod N).

The paper of that name defines the network. The distance, the routing and the diameter are worked out here.
"""

import math
from typing import NamedTuple

from topocert.algorithms.family import require
from topocert.algorithms.hypercycle.routing import wrap

PORTS = 4
Link = tuple[int, int]


def neighbour(node: int, port: int, n: int) -> int:
    """Ports 0 to 3 jump by +2, -2, +3 and -3. On one or two nodes, that comes to linking them all."""
    jump = 2 + port // 2 if n >= 3 else n - 1
    return wrap(node + jump if port % 2 == 0 else node - jump, n)


def distance(node: int, dst: int, n: int) -> int:
    """Three places a hop, the shorter way round. From five nodes on, one place takes two hops: +3, -2.

    >>> [distance(0, v, 15) for v in range(8)]
    [0, 2, 1, 1, 2, 2, 2, 3]
    """
    ahead = wrap(dst - node, n)
    places = min(ahead, n - ahead)
    if places == 1 and n >= 5:
        return 2
    return (places + 2) // 3


def shortest(node: int, dst: int, n: int) -> int:
    """The first neighbour, in node order, that is nearer to the destination."""
    first = n
    for port in range(PORTS):
        candidate = neighbour(node, port, n)
        if candidate < first and distance(candidate, dst, n) < distance(node, dst, n):
            first = candidate
    return first


def diameter(n: int) -> int:
    return 2 if 5 <= n <= 7 else (n + 4) // 6


def nodes_at(level: int) -> int:
    """Level k adds k nodes."""
    return level * (level + 1) // 2


def level_of(n: int) -> int:
    """The last level that n nodes complete."""
    return (math.isqrt(8 * n + 1) - 1) // 2


class Extension(NamedTuple):
    """The rewiring that makes a larger LCQ of a smaller one, whose nodes keep their numbers."""

    unplugged: list[Link]
    plugged: list[Link]
    """The new links that touch an old node. The others join new nodes to each other."""


def _links_at_the_ends(n: int, old: int) -> set[Link]:
    # No jump passes 3, so a node that is further than that from both ends of the old range keeps its links.
    ends = {node for node in (0, 1, 2, old - 3, old - 2, old - 1) if 0 <= node < old}
    links = ((u, neighbour(u, port, n)) for u in ends for port in range(PORTS))
    return {(min(u, v), max(u, v)) for u, v in links if u != v}


def extension(n: int, added: int) -> Extension:
    """How to grow LCQ(n) by `added` nodes.

    >>> extension(8, 1).unplugged
    [(0, 5), (1, 6), (2, 7)]
    """
    require(added >= 1, f"an extension by {added} nodes", "it must add at least 1")
    before, after = _links_at_the_ends(n, n), _links_at_the_ends(n + added, n)
    return Extension(sorted(before - after), sorted(after - before))
