"""Routing in hypercycles: correct the lowest differing coordinate, by a rule for one factor G(m, rho).

The paper names neither the tie-break nor the order of long and short hops, so both are options here.
"""

from topocert.verify.hop import Hop, replace

Node = tuple[int, ...]

BLOCK, PLUS, PARITY, NOWRAP = range(4)
LONG_FIRST, LONG_LAST = range(2)


def wrap(x: int, m: int) -> int:
    """x mod m for -m <= x < 2m, with no division and no branch."""
    return x + m * (x < 0) - m * (x >= m)


def tie_goes_up(x: int, m: int, rho: int, tie: int) -> bool:
    """Which way to go from x to the node that is opposite it."""
    if tie == PLUS:
        return True
    if tie == PARITY:
        return x % 2 == 0
    if tie == NOWRAP:
        return 2 * x < m
    return x % (2 * rho) < rho  # x // rho is even


def way(x: int, t: int, m: int, rho: int, tie: int) -> int:
    """The signed number of places from x to t, the shorter way round."""
    up = wrap(t - x, m)
    if 2 * up < m or (2 * up == m and tie_goes_up(x, m, rho, tie)):
        return up
    return up - m


def hops_to_cover(places: int, rho: int) -> int:
    return (places - 1) // rho + 1


def short_hop(places: int, rho: int) -> int:
    """The places that are left, from 1 to rho, when all hops but one are of length rho."""
    return (places - 1) % rho + 1


def factor_distance(x: int, t: int, m: int, rho: int) -> int:
    """The hops of a shortest route in G(m, rho). It has no branch, so it works on arrays too."""
    return hops_to_cover((m - abs(m - 2 * abs(t - x))) // 2, rho)


def clamp(places: int, longest: int) -> int:
    return max(-longest, min(places, longest))


def crosses_dateline(x: int, places: int, m: int) -> bool:
    """Whether the way ahead passes between m - 1 and 0."""
    return not 0 <= x + places < m


def greedy_step(x: int, t: int, m: int, rho: int, tie: int, order: int) -> int:
    """The next node of a shortest route. Its one short hop comes last or first, as `order` says."""
    places = way(x, t, m, rho, tie)
    longest = rho if order == LONG_FIRST else short_hop(abs(places), rho)
    return wrap(x + clamp(places, longest), m)


def dateline_vc(x: int, t: int, m: int, rho: int, tie: int) -> int:
    return 0 if crosses_dateline(x, way(x, t, m, rho, tie), m) else 1


def line_step(x: int, t: int, rho: int) -> int:
    """Never cross the dateline."""
    return x + clamp(t - x, rho)


def two_length_step(x: int, t: int, m: int, rho: int, tie: int) -> int:
    """Hops of length rho stand in for virtual channel 0, and hops of rho - 1 for virtual channel 1."""
    places = way(x, t, m, rho, tie)
    complete = 2 * rho + 1 >= m
    longest = rho if complete or crosses_dateline(x, places, m) else rho - 1
    return wrap(x + clamp(places, longest), m)


def first_difference(node: Node, dst: Node) -> int:
    for axis in range(len(node) - 1):
        if node[axis] != dst[axis]:
            return axis
    return len(node) - 1


def e_cube(
    node: Node, dst: Node, shape: Node, reach: Node, tie: int = BLOCK, order: int = LONG_FIRST
) -> Node:
    """Shortest routes on one virtual channel. With the block tie-break, free of deadlock iff m <= 4 rho.

    >>> e_cube((0, 0), (3, 1), shape=(8, 4), reach=(2, 1))
    (2, 0)
    """
    i = first_difference(node, dst)
    return replace(node, i, greedy_step(node[i], dst[i], shape[i], reach[i], tie, order))


def dateline(
    node: Node, dst: Node, shape: Node, reach: Node, tie: int = BLOCK, order: int = LONG_FIRST
) -> Hop:
    """The routes of e-cube, on virtual channel 0 while the dateline is ahead and on 1 after it."""
    i = first_difference(node, dst)
    vc = dateline_vc(node[i], dst[i], shape[i], reach[i], tie)
    return Hop(e_cube(node, dst, shape, reach, tie, order), vc)


def line(node: Node, dst: Node, reach: Node) -> Node:
    """One virtual channel and no wrap-around links. On a mesh this is dimension-order routing."""
    i = first_difference(node, dst)
    return replace(node, i, line_step(node[i], dst[i], reach[i]))


def two_length(node: Node, dst: Node, shape: Node, reach: Node, tie: int = BLOCK) -> Node:
    """One virtual channel, the shorter way round, in nearly the fewest hops."""
    i = first_difference(node, dst)
    return replace(node, i, two_length_step(node[i], dst[i], shape[i], reach[i], tie))


def ring_e_cube(node: int, dst: int, n: int, tie: int = BLOCK) -> int:
    return greedy_step(node, dst, n, 1, tie, LONG_FIRST)


def ring_dateline(node: int, dst: int, n: int, tie: int = BLOCK) -> Hop:
    return Hop(ring_e_cube(node, dst, n, tie), dateline_vc(node, dst, n, 1, tie))


def ring_line(node: int, dst: int) -> int:
    return line_step(node, dst, 1)


def cube_e_cube(node: int, dst: int) -> int:
    """Flip the lowest differing bit."""
    differing = node ^ dst
    return node ^ (differing & -differing)


def direct(dst: int) -> int:
    return dst
