"""Routings to prove for every size, and two that fail only on large networks.

topocert deadlock 'torus:{a}x{b}' --for a=2.. --for b=2.. --routing examples/all_sizes.py:dateline
"""

from topocert import Hop, replace


def step(node, dst, axis):
    return replace(node, axis, node[axis] + (1 if dst[axis] > node[axis] else -1))


def dateline(node, dst, prev, vc, shape):
    """On a torus, as a router does it: start each axis on virtual channel 0, and take 1 from the wrap-around on."""
    for axis, side in enumerate(shape):
        x = node[axis]
        if x != dst[axis]:
            way = 1 if (dst[axis] - x) % side <= side // 2 else -1
            wraps = not 0 <= x + way < side
            lane = 1 if wraps else vc if prev[axis] != x else 0
            return Hop(replace(node, axis, (x + way) % side), lane)


def o1turn(node, dst, prev, vc):
    """On a mesh: the source picks XY on virtual channel 0 or YX on 1, and the packet keeps to that."""
    for lane in (0, 1) if prev == node else (vc,):
        yield Hop(step(node, dst, lane if node[lane] != dst[lane] else 1 - lane), lane)


def highest_bit_first(node, dst, n):
    """On a hypercube."""
    for bit in reversed(range(n)):
        if (node ^ dst) >> bit & 1:
            return node ^ (1 << bit)


def west_first_up_to_37(node, dst):
    """Broken: from column 37 on, a packet may turn to the west."""
    if dst[0] != node[0]:
        yield step(node, dst, 0)
    if dst[1] != node[1] and (dst[0] >= node[0] or node[0] >= 37):
        yield step(node, dst, 1)


def xy_in_16_bits(node, dst):
    """Broken: the header has 16 bits for the destination's column."""
    column = dst[0] % 65536
    if node[0] != column:
        return step(node, (column, dst[1]), 0)
    return step(node, dst, 1)
