"""A Hamiltonian cycle of the KMS-cube, with a formula for the node at each position.

That one exists follows from Li, Peng and Chu's cycle in the metacube. Here each value of the fields starts as
a ring through the classes in Gray order. The field bits are paired into blocks, two columns that are adjacent
on that ring. Block by block, four copies of the cycle so far are cut open between those two classes and
joined through the block's values 00, 01, 11, 10. The free bits then stack layers of the result.
"""

from functools import partial
from typing import Any

import numpy as np

from topocert.algorithms.family import Construction, Impossible
from topocert.algorithms.kms import layout
from topocert.algorithms.kms_routing import gray
from topocert.verify.links import Ints
from topocert.verify.network import Network

MAX_ARRAY_BITS = 60
BIPARTITE = "Each link flips one bit, so each cycle has an even number of links."


def slot(block: int, t: int) -> int:
    """The place on the ring of classes after which the block cuts. Field 0 has the even places."""
    field, pair = block >> (t - 1), block & ((1 << (t - 1)) - 1)
    return 2 * pair + (field > 0)


def _position(place: int, cuts: list[int], t: int) -> int:
    """Where the node with empty fields at this place on the ring comes, once these cuts are made."""
    for block, cut in enumerate(cuts):
        place = (place - cut) & ((1 << (t + 2 * block)) - 1)
    return place


def plan_cuts(m: int, t: int) -> tuple[int, ...]:
    """For each block, the position just after its cut in the cycle so far. Last, the position of node 0.

    A block cuts the ring in which the block before it is 11 and all earlier ones are 00.
    """
    cuts: list[int] = []
    for block in range((m << t) // 2 if t else 0):
        third_copy = 1 << (t + 2 * block - 1) if block else 0
        cuts.append(_position((slot(block, t) + 1) % (1 << t), cuts, t) + third_copy)
    return (*cuts, _position(0, cuts, t))


def layer_node(position: int, k: int, t: int, cuts: tuple[int, ...]) -> int:
    """The node at a position, taken modulo its length, of the cycle in which the free bits are 0."""
    classes, blocks = (1 << t) - 1, len(cuts) - 1
    position, node = position + cuts[blocks], 0
    for done in range(blocks):
        block = blocks - 1 - done
        copy = (position >> (t + 2 * block)) & 3
        field, place = k + (block >> (t - 1) << t), slot(block, t)
        node |= (gray(copy) & 1) << (field + gray(place))
        node |= (copy >> 1) << (field + gray((place + 1) & classes))
        # Odd copies run backwards.
        position = (position ^ -(copy & 1)) + cuts[block]
    return node | gray(position & classes)


def cycle_node(position: int, k: int, m: int, t: int, cuts: tuple[int, ...]) -> int:
    """The node at a position of the Hamiltonian cycle. It runs on arrays of positions too.

    >>> [cycle_node(position, 2, 1, 1, plan_cuts(1, 1)) for position in range(16)]
    [0, 4, 5, 13, 12, 8, 9, 1, 3, 11, 10, 14, 15, 7, 6, 2]
    """
    if t == 0:
        return gray(position)
    layer = position >> (t + (m << t))
    return layer_node(position ^ -(layer & 1), k, t, cuts) | (gray(layer) << t)


def place_path(copy: int, node: int, n: int, k: int, m: int, t: int, cuts: tuple[int, ...]) -> int:
    return cycle_node(copy * n + node, k, m, t, cuts)


def place_ring(copy: int, node: int, n: int, k: int, m: int, t: int, cuts: tuple[int, ...]) -> int:
    """Out along the first half of the cycle, and back along its mirror image across the highest free bit."""
    position = copy * (n // 2) + node
    return cycle_node(
        position + (2 * node >= n) * ((1 << (k + (m << t))) - n - 2 * (position - node)), k, m, t, cuts
    )


def _images(copy: int, place: Any, n: int) -> Ints:
    return np.asarray(place(copy, np.arange(n)))


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """As many disjoint paths or rings as fit. None for other guests, and for short rings in a metacube."""
    if host.family not in ("kms", "metacube") or guest.family not in ("ring", "path"):
        return None
    n, shape = guest.size, layout(host)
    k, m, t = shape
    if n > host.size:
        return Impossible(f"{guest.name} has {n} nodes, and {host.name} has only {host.size}", ())
    closed = guest.family == "ring" and n > 2
    if closed and n % 2:
        return Impossible(f"{guest.name} has odd length, and {host.name} is bipartite", (BIPARTITE,))
    if closed and n < host.size and 0 < t == k:
        return None
    formula = place_ring if closed and n < host.size else place_path
    place = partial(formula, n=n, k=k, m=m, t=t, cuts=plan_cuts(m, t))
    images = partial(_images, place=place, n=n) if shape.bits <= MAX_ARRAY_BITS else None
    return Construction("Hamiltonian cycle", place, host.size // n, images)
