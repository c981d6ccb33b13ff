"""Hypercube routings, as people write them."""

import topocert
from topocert import Hop

ESCAPE, ADAPTIVE = 0, 1


def lowest(node, dst):
    diff = node ^ dst
    return node ^ (diff & -diff)


def highest(node, dst):
    return node ^ (1 << ((node ^ dst).bit_length() - 1))


def lowest_by_length(node, dst):
    diff = node ^ dst
    d = (diff & -diff).bit_length() - 1
    return node ^ 2**d


def upwards(node, dst, n):
    for d in range(n):
        if (node ^ dst) >> d & 1:
            return node ^ (1 << d)


def downwards(node: int, dst: int, n: int) -> int:
    """With two bits compared."""
    for d in range(n - 1, -1, -1):
        if (node >> d) & 1 != (dst >> d) & 1:
            return node ^ (1 << d)
    raise ValueError(f"{node} has arrived")


def by_masks(node, dst, n):
    for d in reversed(range(n)):
        mask = 1 << d
        if node & mask == dst & mask:
            continue
        return node - mask if node & mask else node + mask
    return node


def mirrored(node, dst, n):
    for i in range(n):
        d = n - 1 - i
        if (node ^ dst) & (1 << d):
            break
    return node ^ (1 << d)


def last_found(node, dst, n):
    found = None
    for d in range(n):
        if node >> d & 1 != dst >> d & 1:
            found = d
    return None if found is None else flip(node, found)


def first_found(node, dst, n):
    found = None
    for d in range(n):
        if found is None and (node ^ dst) >> d & 1:
            found = d
    return flip(node, found)


def index_scan(node, dst):
    diff, d = node ^ dst, 0
    while not (diff >> d) & 1:
        d += 1
    return node ^ (1 << d)


def index_scan_down(node, dst, n):
    d = n - 1
    while d >= 0:
        if bit(node, d) != bit(dst, d):
            return flip(node, d)
        d = d - 1


def mask_scan(node, dst):
    mask = 1
    while (node ^ dst) & mask == 0:
        mask <<= 1
    return node ^ mask


def mask_scan_down(node, dst, n):
    mask = 1 << (n - 1)
    while mask and not (node ^ dst) & mask:
        mask >>= 1
    return node ^ mask


def mask_past_the_top(node, dst):
    diff, mask = node ^ dst, 1
    while mask <= diff:
        mask *= 2
    return node ^ (mask >> 1)


def shifted_out(node, dst):
    diff = node ^ dst
    d = 0
    while diff % 2 == 0:
        diff >>= 1
        d += 1
    return node ^ (1 << d)


def bit(word, d):
    return (word >> d) & 1


def flip(word, d):
    return word ^ (1 << d)


def differing(a, b, n):
    return [d for d in range(n) if bit(a, d) ^ bit(b, d)]


def first_listed(node, dst, n):
    return flip(node, differing(node, dst, n)[0])


def largest_listed(node, dst, n):
    return flip(node, max(differing(node, dst, n)))


def first_generated(node, dst, n):
    return flip(node, next(d for d in range(n) if bit(node ^ dst, d)))


def p_cube(node, dst, n):
    allowed = node & ~dst
    if allowed == 0:
        allowed = ~node & dst & ((1 << n) - 1)
    for d in range(n):
        if allowed >> d & 1:
            yield node ^ (1 << d)


def negative_first(node, dst, n):
    hops = []
    for d in range(n):
        if bit(node, d) and not bit(dst, d):
            hops.append(flip(node, d))
    if len(hops) > 0:
        return hops
    return [flip(node, d) for d in range(n) if bit(node, d) < bit(dst, d)]


def p_cube_by_set_bits(node, dst):
    rest = (node & ~dst) or (dst & ~node)
    while rest:
        low = rest & -rest
        yield node ^ low
        rest ^= low


def duato_downwards(node, dst, n):
    yield topocert.Hop(downwards(node, dst, n), vc=ESCAPE)
    yield from (Hop(flip(node, d), ADAPTIVE) for d in differing(node, dst, n))


def duato_on_three(node, dst, n):
    hops = [Hop(lowest(node, dst), 2)]
    for lane in range(2):
        for d in range(n):
            if (node ^ dst) >> d & 1:
                hops.append(Hop(node ^ (1 << d), lane))
    return hops


def duato_in_a_list(node, dst, n):
    if node == dst:
        return []
    hops = [Hop(highest(node, dst), ESCAPE)]
    hops += [Hop(flip(node, d), ADAPTIVE) for d in range(n) if bit(node, d) > bit(dst, d)]
    hops.extend(Hop(flip(node, d), ADAPTIVE) for d in range(n) if bit(node, d) < bit(dst, d))
    return hops


def duato_for_good(node, dst, prev, vc, n):
    """A packet that has taken the escape stays on it."""
    yield Hop(upwards(node, dst, n), ESCAPE)
    if vc == ADAPTIVE or prev == node:
        for d in differing(node, dst, n):
            yield Hop(flip(node, d), ADAPTIVE)


def duato_with_a_flag(node, dst, n):
    first = True
    for d in range(n):
        if (node ^ dst) >> d & 1:
            if first:
                yield Hop(flip(node, d), ESCAPE)
                first = False
            yield Hop(flip(node, d), ADAPTIVE)


def either_order(node, dst, prev, vc):
    for lane in (0, 1):
        if prev == node or vc == lane:
            yield Hop(highest(node, dst) if lane else lowest(node, dst), lane)


def ignores_its_source(node, dst, src, prev, vc):
    return Hop(lowest(node, dst), 0)
