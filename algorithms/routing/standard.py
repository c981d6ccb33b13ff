"""The standard routings of meshes, tori and hypercubes. All are minimal. East is x + 1, and north is y + 1.

Glass and Ni, "The turn model for adaptive routing"; Chiu, "The odd-even turn model for adaptive routing";
Duato, "A new theory of deadlock-free adaptive routing in wormhole networks".
"""

from collections.abc import Iterator

from topocert.algorithms.hypercycle.routing import (
    Node,
    cube_e_cube,
    dateline,
    line,
    line_step,
    ring_dateline,
    wrap,
)
from topocert.verify.functions.stated_router import routing
from topocert.verify.hop import Hop, replace

X, Y = 0, 1

# Duato's theorem is about routers on which a blocked packet can still take its escape channel.
_with_escapes = routing(choice="adaptive", buffers="one-packet")


def towards(node: Node, dst: Node, axis: int) -> Node:
    return replace(node, axis, line_step(node[axis], dst[axis], 1))


def west_first(node: Node, dst: Node) -> Iterator[Node]:
    """No turn to the west.

    >>> list(west_first((1, 1), (0, 2))), list(west_first((1, 1), (2, 2)))
    ([(0, 1)], [(2, 1), (1, 2)])
    """
    if dst[X] != node[X]:
        yield towards(node, dst, X)
    if dst[Y] != node[Y] and dst[X] >= node[X]:
        yield towards(node, dst, Y)


def north_last(node: Node, dst: Node) -> Iterator[Node]:
    """No turn out of the north."""
    if dst[X] != node[X]:
        yield towards(node, dst, X)
    if dst[Y] < node[Y] or dst[X] == node[X]:
        yield towards(node, dst, Y)


def negative_first(node: Node, dst: Node) -> Iterator[Node]:
    """No turn from a rising coordinate to a falling one, in any number of dimensions."""
    falling = False
    for axis in range(len(node)):
        falling = falling or dst[axis] < node[axis]
    for axis in range(len(node)):
        if dst[axis] < node[axis] or (dst[axis] > node[axis] and not falling):
            yield towards(node, dst, axis)


def odd_even(node: Node, dst: Node, prev: Node) -> Iterator[Node]:
    """No turn out of the east in an even column, and none to the west in an odd one.

    Chiu asks whether a packet is in its source's column. Asking whether it has just come east gives the same
    routes, with far fewer states.
    """
    east, even, level = dst[X] - node[X], node[X] % 2 == 0, dst[Y] == node[Y]
    if east < 0 or (east > 0 and (level or east > 1 or even)):
        yield towards(node, dst, X)
    if not level and (east == 0 or (even if east < 0 else not even or prev[X] == node[X])):
        yield towards(node, dst, Y)


@_with_escapes
def mesh_duato(node: Node, dst: Node, reach: Node) -> Iterator[Hop]:
    """Any hop that is nearer on virtual channel 1, with dimension order on 0 as the escape."""
    yield Hop(line(node, dst, reach), 0)
    for axis in range(len(node)):
        if dst[axis] != node[axis]:
            yield Hop(towards(node, dst, axis), 1)


def is_nearer(x: int, t: int, m: int, step: int) -> bool:
    """Whether a step of 1 or -1 round a ring of m nodes leads from x towards t."""
    return 0 < 2 * wrap(step * (t - x), m) <= m and (step == 1 or m > 2)


@_with_escapes
def torus_duato(node: Node, dst: Node, shape: Node, reach: Node) -> Iterator[Hop]:
    """Any hop that is nearer on virtual channel 2, with dateline routing on 0 and 1 as the escape."""
    yield dateline(node, dst, shape, reach)
    for axis in range(len(node)):
        for step in (1, -1):
            if is_nearer(node[axis], dst[axis], shape[axis], step):
                yield Hop(replace(node, axis, wrap(node[axis] + step, shape[axis])), 2)


@_with_escapes
def ring_duato(node: int, dst: int, n: int) -> Iterator[Hop]:
    yield ring_dateline(node, dst, n)
    for step in (1, -1):
        if is_nearer(node, dst, n, step):
            yield Hop(wrap(node + step, n), 2)


@_with_escapes
def cube_duato(node: int, dst: int, n: int) -> Iterator[Hop]:
    """Any differing bit on virtual channel 1, with e-cube on 0 as the escape."""
    yield Hop(cube_e_cube(node, dst), 0)
    for bit in range(n):
        if (node ^ dst) >> bit & 1:
            yield Hop(node ^ (1 << bit), 1)
