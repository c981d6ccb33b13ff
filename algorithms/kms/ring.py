"""A Hamiltonian cycle of the KMS-cube, with a formula for the node at each position.

That one exists follows from Li, Peng and Chu's cycle in the metacube. Here each value of the fields starts as
a ring through the classes in Gray order. The field bits are paired into blocks, two columns that are adjacent
on that ring. Block by block, four copies of the cycle so far are cut open between those two classes and
joined through the block's values 00, 01, 11, 10. The free bits then stack layers of the result.
"""

from functools import partial
from typing import Any

import numpy as np

from topocert.algorithms.family import MAX_ARRAY_NODES, Construction, Impossible, traits
from topocert.algorithms.kms.network import layout
from topocert.algorithms.kms.routing import gray
from topocert.verify.graphs.links import Ints
from topocert.verify.network import Network

BIPARTITE = "Each link flips one bit, so each cycle has an even number of links."


def slot(block: int, t: int) -> int:
    """The place on the ring of classes after which the block cuts. Field 0 has the even places."""
    field, pair = block >> (t - 1), block & ((1 << (t - 1)) - 1)
    return 2 * pair + (field > 0)


def _position(position: int, cuts: list[int], t: int) -> int:
    """Where the node with empty fields at this position on the ring comes, once these cuts are made."""
    for block, cut in enumerate(cuts):
        position = (position - cut) & ((1 << (t + 2 * block)) - 1)
    return position


def plan_cuts(m: int, t: int) -> tuple[int, ...]:
    """For each block, the position just after its cut in the cycle so far. Last, the position of node 0.

    A block cuts the ring in which the block before it is 11 and all earlier ones are 00.
    """
    cuts: list[int] = []
    for block in range((m << t) // 2 if t else 0):
        third_copy = 1 << (t + 2 * block - 1) if block else 0
        cuts.append(_position((slot(block, t) + 1) % (1 << t), cuts, t) + third_copy)
    return (*cuts, _position(0, cuts, t))


def block_bits(copy: int, block: int, k: int, t: int) -> int:
    """The field bits that tell apart the four copies which a block joins."""
    field, after = k + (block >> (t - 1) << t), slot(block, t)
    return (gray(copy) & 1) << (field + gray(after)) | (copy >> 1) << (field + gray((after + 1) % (1 << t)))


def descend(position: int, block: int, t: int, cuts: tuple[int, ...]) -> int:
    """From a position in the cycle that this block makes, to that in its copy. Odd copies run backwards."""
    bits = t + 2 * block
    return ((position ^ -(position >> bits & 1)) + cuts[block]) & ((1 << bits) - 1)


def layer_node(position: int, blocks: int, k: int, t: int, cuts: tuple[int, ...]) -> int:
    """The node at a position of the cycle that the first blocks make. Its other bits are 0."""
    node = 0
    for block in range(blocks - 1, -1, -1):
        node |= block_bits(position >> (t + 2 * block), block, k, t)
        position = descend(position, block, t, cuts)
    return node | gray(position)


def cycle_node(position: int, k: int, t: int, cuts: tuple[int, ...]) -> int:
    """The node at a position of the Hamiltonian cycle. It runs on arrays of positions too.

    >>> [cycle_node(position, 2, 1, plan_cuts(1, 1)) for position in range(16)]
    [0, 4, 5, 13, 12, 8, 9, 1, 3, 11, 10, 14, 15, 7, 6, 2]
    """
    blocks = len(cuts) - 1
    layer = position >> (t + 2 * blocks)
    return layer_node(descend(position, blocks, t, cuts), blocks, k, t, cuts) | (gray(layer) << t)


def cycle_position(copy: int, node: int, out: int, gap: int) -> int:
    """Copies take `out` positions each from the start of the cycle. The nodes after those come back along the
    cycle's end, which mirrors its start across the highest free bit. `gap` is what the first copy skips.
    """
    return node + copy * out + (node >= out) * (gap - 2 * copy * out)


def place(copy: int, node: int, out: int, gap: int, k: int, t: int, cuts: tuple[int, ...]) -> int:
    return cycle_node(cycle_position(copy, node, out, gap), k, t, cuts)


def _images(copy: int, formula: Any, n: int) -> Ints:
    return np.asarray(formula(copy, np.arange(n)))


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """As many disjoint paths or rings as fit. None for other guests, and for short rings in a metacube."""
    if not traits(guest).is_line:
        return None
    n, (k, m, t) = guest.size, layout(host)
    if n > host.size:
        return Impossible(f"{guest.name} has {n} nodes, and {host.name} has only {host.size}", ())
    closed = traits(guest).wraps and n > 2
    if closed and n % 2:
        return Impossible(f"{guest.name} has odd length, and {host.name} is bipartite", (BIPARTITE,))
    if closed and n < host.size and 0 < t == k:
        return None
    out = n // 2 if closed and n < host.size else n
    formula = partial(place, out=out, gap=host.size - n, k=k, t=t, cuts=plan_cuts(m, t))
    images = partial(_images, formula=formula, n=n) if host.size <= MAX_ARRAY_NODES else None
    return Construction("Hamiltonian cycle", formula, host.size // n, images)
