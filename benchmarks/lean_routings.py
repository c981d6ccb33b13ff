"""Thirty routings for 2-D meshes and tori, which lean_certificates.py runs.

The printer and the tactic were not tuned to them. If either is mended for one of them, put a new one in its place.
"""

from topocert import Hop, replace, routing

with_escapes = routing(choice="adaptive", buffers="one-packet")


def sign(x):
    return (x > 0) - (x < 0)


def moved(node, dst, axis):
    return replace(node, axis, node[axis] + sign(dst[axis] - node[axis]))


def nearer(node, dst):
    return [moved(node, dst, axis) for axis in (0, 1) if node[axis] != dst[axis]]


def yx(node, dst):
    x, y = node
    if y != dst[1]:
        return (x, y + sign(dst[1] - y))
    return (x + sign(dst[0] - x), y)


def east_first(node, dst):
    if dst[0] > node[0]:
        return [(node[0] + 1, node[1])]
    return nearer(node, dst)


def south_first(node, dst):
    if dst[1] < node[1]:
        yield (node[0], node[1] - 1)
    else:
        yield from nearer(node, dst)


def north_first(node, dst):
    (x, y), (p, q) = node, dst
    if q != y:
        yield x, y + (1 if q > y else -1)
    if p != x and q <= y:
        yield x + (1 if p > x else -1), y


def south_last(node, dst):
    hops = []
    if node[0] != dst[0]:
        hops.append(moved(node, dst, 0))
    if dst[1] > node[1] or not hops:
        hops.append(moved(node, dst, 1))
    return hops


def east_last(node, dst):
    others = [hop for hop in nearer(node, dst) if hop[0] <= node[0]]
    return others if others else [(node[0] + 1, node[1])]


def west_last(node, dst):
    dx, dy = dst[0] - node[0], dst[1] - node[1]
    if dy:
        yield node[0], node[1] + max(-1, min(1, dy))
    if dx > 0 or dy == 0:
        yield node[0] + max(-1, min(1, dx)), node[1]


def east_south_first(node, dst):
    ways = [sign(t - x) for x, t in zip(node, dst, strict=True)]
    early = [way == first for way, first in zip(ways, (1, -1), strict=True)]
    for axis, way in enumerate(ways):
        if early[axis] or (way and not any(early)):
            yield moved(node, dst, axis)


def west_north_first(node, dst):
    early = []
    if dst[0] < node[0]:
        early.append((node[0] - 1, node[1]))
    if dst[1] > node[1]:
        early.append((node[0], node[1] + 1))
    return early or nearer(node, dst)


def west_south_east_north(node, dst):
    for axis, step in ((0, -1), (1, -1), (0, 1), (1, 1)):
        if sign(dst[axis] - node[axis]) == step:
            return replace(node, axis, node[axis] + step)
    raise ValueError("the packet has arrived")


def west_first_longer_side(node, dst):
    dx, dy = dst[0] - node[0], dst[1] - node[1]
    return moved(node, dst, 0 if dx < 0 or dx >= abs(dy) else 1)


def west_first_checkered(node, dst):
    if dst[0] < node[0] or dst[1] == node[1]:
        return moved(node, dst, 0)
    if dst[0] == node[0]:
        return moved(node, dst, 1)
    return moved(node, dst, (node[0] + node[1]) % 2)


def odd_even_by_rows(node, dst, src):
    up, across = dst[1] - node[1], dst[0] - node[0]
    if up == 0:
        yield moved(node, dst, 0)
    elif up < 0:
        yield moved(node, dst, 1)
        if across and node[1] % 2 == 0:
            yield moved(node, dst, 0)
    else:
        if across == 0 or up > 1 or dst[1] % 2 == 1:
            yield moved(node, dst, 1)
        if across and (node[1] % 2 == 1 or node[1] == src[1]):
            yield moved(node, dst, 0)


def even_odd(node, dst, prev):
    east, odd, level = dst[0] - node[0], node[0] & 1, dst[1] == node[1]
    if east < 0 or (east > 0 and (level or east > 1 or odd)):
        yield moved(node, dst, 0)
    if not level and (east == 0 or (odd if east < 0 else not odd or prev[0] == node[0])):
        yield moved(node, dst, 1)


def o1turn(node, dst, prev, vc):
    first = Hop(moved(node, dst, 0 if node[0] != dst[0] else 1), 0)
    second = Hop(yx(node, dst), 1)
    if prev == node:
        return [first, second]
    return [second] if vc else [first]


def order_by_destination(node, dst):
    if dst[0] % 2:
        return Hop(yx(node, dst), 1)
    return Hop(nearer(node, dst)[0], 0)


def double_y(node, dst, src):
    for hop in nearer(node, dst):
        yield Hop(hop, int(hop[0] == node[0] and dst[0] < src[0]))


def two_planes(node, dst):
    return [Hop(hop, 0 if dst[1] < node[1] else 1) for hop in nearer(node, dst)]


def xy_on_any_channel(node, dst):
    for vc in range(3):
        yield Hop(nearer(node, dst)[0], vc)


@with_escapes
def duato_yx(node, dst):
    return [Hop(hop, 0) for hop in nearer(node, dst)] + [Hop(yx(node, dst), 1)]


@with_escapes
def duato_two_adaptive(node, dst):
    hops = nearer(node, dst)
    yield Hop(hops[0], 0)
    for hop in hops:
        yield Hop(hop, 1)
        yield Hop(hop, 2)


@with_escapes
def escape_for_good(node, dst, prev, vc):
    yield Hop(yx(node, dst), 1)
    if vc == 0 or prev == node:
        for hop in nearer(node, dst):
            yield Hop(hop, 0)


MESH = (
    *(yx, east_first, south_first, north_first, south_last, east_last, west_last, east_south_first),
    *(west_north_first, west_south_east_north, west_first_longer_side, west_first_checkered),
    *(odd_even_by_rows, even_odd, o1turn, order_by_destination, double_y, two_planes, xy_on_any_channel),
    *(duato_yx, duato_two_adaptive, escape_for_good),
)


def way_round(x, t, side):
    return 1 if (t - x) % side <= (x - t) % side else -1


def round_hop(node, dst, shape, axis):
    """The shorter way round, on channel 0 while the dateline is ahead."""
    x, t = node[axis], dst[axis]
    step = way_round(x, t, shape[axis])
    return Hop(replace(node, axis, (x + step) % shape[axis]), 0 if sign(t - x) != step else 1)


def dateline_yx(node, dst, shape):
    return round_hop(node, dst, shape, 1 if node[1] != dst[1] else 0)


def one_way_dateline(node, dst, shape):
    (x, y), (width, height) = node, shape
    if x != dst[0]:
        return Hop(((x + 1) % width, y), int(x < dst[0]))
    return Hop((x, (y + 1) % height), int(y < dst[1]))


def backwards_dateline(node, dst, shape):
    axis = int(node[0] == dst[0])
    to = node[axis] - 1 if node[axis] else shape[axis] - 1
    return Hop(replace(node, axis, to), 1 if dst[axis] < node[axis] else 0)


def dateline_by_source(node, dst, src, shape):
    axis = 0 if node[0] != dst[0] else 1
    return Hop(replace(node, axis, (node[axis] + 1) % shape[axis]), int(node[axis] < src[axis]))


def dateline_by_distance(node, dst, shape):
    axis = 0 if node[0] != dst[0] else 1
    gap = dst[axis] - node[axis]
    wraps = 2 * abs(gap) > shape[axis]
    step = -sign(gap) if wraps else sign(gap)
    return Hop(replace(node, axis, (node[axis] + step) % shape[axis]), 0 if wraps else 1)


def dateline_half_side(node, dst, shape):
    for axis in range(2):
        ahead = (dst[axis] - node[axis]) % shape[axis]
        if ahead:
            step = 1 if ahead <= shape[axis] // 2 else -1
            low = dst[axis] < node[axis] if step == 1 else dst[axis] > node[axis]
            return Hop(replace(node, axis, (node[axis] + step) % shape[axis]), 0 if low else 1)
    return None


def wraps_in_x_only(node, dst, shape):
    return round_hop(node, dst, shape, 0) if node[0] != dst[0] else Hop(moved(node, dst, 1), 0)


@with_escapes
def torus_duato_yx(node, dst, shape):
    yield dateline_yx(node, dst, shape)
    for axis in range(2):
        if node[axis] != dst[axis]:
            yield Hop(round_hop(node, dst, shape, axis).next, 2)


TORUS = (
    *(dateline_yx, one_way_dateline, backwards_dateline, dateline_by_source, dateline_by_distance),
    *(dateline_half_side, wraps_in_x_only, torus_duato_yx),
)
