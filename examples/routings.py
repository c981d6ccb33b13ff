"""Routings to copy and change. Each function names what it reads, and returns one hop or yields several.

    topocert deadlock mesh:8x8 --routing examples/routings.py:west_first

A node of a mesh or torus is (x, y). East is x + 1, and north is y + 1.
"""

from topocert import Hop, replace, routing


def step(node, dst, axis):
    """One hop along an axis of a mesh, towards the destination."""
    return replace(node, axis, node[axis] + (1 if dst[axis] > node[axis] else -1))


def xy(node, dst):
    return step(node, dst, 0 if node[0] != dst[0] else 1)


def west_first(node, dst):
    if dst[0] != node[0]:
        yield step(node, dst, 0)
    if dst[1] != node[1] and dst[0] >= node[0]:
        yield step(node, dst, 1)


def north_last(node, dst):
    if dst[0] != node[0]:
        yield step(node, dst, 0)
    if dst[1] < node[1] or dst[0] == node[0]:
        yield step(node, dst, 1)


def negative_first(node, dst):
    falling = dst[0] < node[0] or dst[1] < node[1]
    for axis in range(2):
        if dst[axis] < node[axis] or (dst[axis] > node[axis] and not falling):
            yield step(node, dst, axis)


def odd_even(node, dst, src):
    """As Chiu gives it. The built-in one reads `prev` in place of `src`, which is quicker to check."""
    east, north, odd = dst[0] - node[0], dst[1] - node[1], node[0] % 2 == 1
    if east == 0:
        yield step(node, dst, 1)
    elif east < 0:
        yield step(node, dst, 0)
        if north != 0 and not odd:
            yield step(node, dst, 1)
    else:
        if north == 0 or east > 1 or dst[0] % 2 == 1:
            yield step(node, dst, 0)
        if north != 0 and (odd or node[0] == src[0]):
            yield step(node, dst, 1)


def ecmp(node, dst):
    """Every shortest route of a mesh. It can deadlock. Check it with --choice oblivious."""
    for axis in range(2):
        if dst[axis] != node[axis]:
            yield step(node, dst, axis)


def up_down(node, dst, prev, n):
    """Up*/down* on a ring with the root 0. Only at the node furthest from it can a route turn from down to up."""
    bottom = (n + 1) // 2
    if prev != node:
        return (2 * node - prev) % n
    forward, to_bottom = (dst - node) % n, (bottom - node) % n
    if to_bottom == 0 or to_bottom == forward:
        return (node + 1) % n if 2 * forward <= n else (node - 1) % n
    return (node + 1) % n if forward < to_bottom else (node - 1) % n


@routing(choice="adaptive", buffers="one-packet")
def duato(node, dst):
    """On a mesh: any shortest route on virtual channel 1, with XY on 0 as the escape."""
    yield Hop(xy(node, dst), 0)
    for axis in range(2):
        if dst[axis] != node[axis]:
            yield Hop(step(node, dst, axis), 1)


def step_round(node, dst, shape, axis):
    """One hop along an axis of a torus, the shorter way round; and whether the dateline is still ahead."""
    x, side = node[axis], shape[axis]
    if 2 * ((dst[axis] - x) % side) <= side:
        return replace(node, axis, (x + 1) % side), dst[axis] < x
    return replace(node, axis, (x - 1) % side), dst[axis] > x


@routing(choice="adaptive", buffers="one-packet")
def torus_duato(node, dst, shape):
    """Virtual channel 2 is adaptive. The escape is XY, on 0 while the dateline is ahead and then on 1."""
    escape, dateline_ahead = step_round(node, dst, shape, 0 if node[0] != dst[0] else 1)
    yield Hop(escape, 0 if dateline_ahead else 1)
    for axis in range(2):
        if dst[axis] != node[axis]:
            yield Hop(step_round(node, dst, shape, axis)[0], 2)


@routing(choice="adaptive", buffers="one-packet")
def duato_without_dateline(node, dst, shape):
    """Broken: on a torus, the escape channels of each row form a ring."""
    yield Hop(step_round(node, dst, shape, 0 if node[0] != dst[0] else 1)[0], 0)
    for axis in range(2):
        if dst[axis] != node[axis]:
            yield Hop(step_round(node, dst, shape, axis)[0], 1)


def north_last_with_a_spare(node, dst):
    """Broken for worms only: north-last, but a second virtual channel may go north at any time.

    Its escape channels depend on each other indirectly, through that one.
    """
    if dst[0] != node[0]:
        yield Hop(step(node, dst, 0), 0)
    if dst[1] < node[1] or dst[0] == node[0]:
        yield Hop(step(node, dst, 1), 0)
    if dst[1] > node[1]:
        yield Hop(step(node, dst, 1), 1)
