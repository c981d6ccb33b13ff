"""Disjoint tori and meshes that fill a crossed cube, with dilation 1, for every shape that can.

The sides are 2**bits[axis]. The first longest axis is the *long* one, of s bits, and the *short* ones have
r bits in all. A step along an axis flips one bit of its Gray code, and each such bit has a *label*: the
port that the step takes. The m = n - r - s bits that are no label tell the 2**m copies apart.

The short axes take the labels 1, 3, .., 2r-1 and the long axis takes the top s. In a *tight* layout those
overlap in 2r-1, and the long axis takes 2r-2 instead.

This is a reconstruction from the abstract of Lai, Tsai, Hsu and Li (doi 10.1016/j.ins.2010.08.029).
"""

from functools import partial

import numpy as np

from topocert.algorithms.crossed_cube.network import neighbour, odd_bits
from topocert.algorithms.family import Construction, Impossible, traits
from topocert.algorithms.hypercycle.network import factors
from topocert.verify.graphs.links import Ints
from topocert.verify.network import FormulaNetwork, Network

NO_LABEL = -1
MAX_ARRAY_BITS = 62

COUNTING_ARGUMENT = (
    "written argument: opposite links of a square have one label, and the two labels commute; so if 2i is "
    "the least even label in use, then i <= m and the other axes share the labels 1, 3, .., 2i+1"
)


def fits(r: int, s: int, n: int, wraps: bool) -> bool:
    """Whether the shape embeds. In a tight layout a long axis of 4 nodes does not close into a ring."""
    return 2 * r + s <= n or (2 * r + s == n + 1 and min(r, s) > 0 and not (wraps and s == 2))


def gray(x: int) -> int:
    return x ^ (x >> 1)


def spread(word: int, n: int) -> int:
    """Move bit i to bit 2i, for each whole pair of an n-bit word."""
    moved = 0
    for i in range(n // 2):
        moved |= ((word >> i) & 1) << 2 * i
    return moved


def parity_above(word: int, n: int) -> int:
    """Bit j is the parity of the bits above j in an n-bit word."""
    parity = word >> 1
    for doubling in range(n.bit_length()):
        parity ^= parity >> (1 << doubling)
    return parity


def short_label(bit: int) -> int:
    return 2 * bit + 1


def long_label(bit: int, r: int, s: int, n: int) -> int:
    label = n - s + bit
    return label - 1 if label < 2 * r else label


def origin(copy: int, r: int, n: int) -> int:
    """Where a copy starts: the bits of its number, in the positions that are no label."""
    high = copy >> r
    return spread(copy ^ (high << r), n) | (high << 2 * r)


def at_labels(short: int, long: int, r: int, s: int, n: int) -> int:
    """The Gray codes of the short axes and of the long axis, each bit moved to its label."""
    return (spread(short, n) << 1) | ((long >> 1) << (n - s + 1)) | ((long & 1) << long_label(0, r, s, n))


def twisted(start: int, flips: int, overlap: int, n: int) -> int:
    """Where a walk along Gray codes from `start` ends, if it takes these labels an odd number of times."""
    return start ^ flips ^ ((start << 1) & odd_bits(n) & parity_above(flips, n)) ^ ((flips >> 1) & overlap)


def overlap_bit(r: int, s: int, n: int) -> int:
    """Bit 2r-1 in a tight layout, and otherwise 0."""
    return (1 << 2 * r) >> 1 if 2 * r + s > n else 0


def image(copy: int, short: int, long: int, r: int, s: int, n: int) -> int:
    """The closed form, from the Gray codes of the short axes and of the long axis."""
    return twisted(origin(copy, r, n), at_labels(short, long, r, s, n), overlap_bit(r, s, n), n)


def with_axis(short: int, r: int, x: int) -> int:
    """Put the Gray code of one more short coordinate above the r bits of those before it."""
    return short | (gray(x) << r)


def place(copy: int, node: tuple[int, ...], bits: tuple[int, ...], long_axis: int, n: int) -> int:
    """The image of one node of a torus or mesh.

    >>> place(11, (100, 5, 3), (7, 3, 2), 0, 16)
    44269
    """
    short, r = 0, 0
    for axis in range(len(bits)):
        if axis != long_axis:
            short, r = with_axis(short, r, node[axis]), r + bits[axis]
    return image(copy, short, gray(node[long_axis]), r, bits[long_axis], n)


def place_line(copy: int, node: int, s: int, n: int) -> int:
    """The image of one node of a ring or path."""
    return image(copy, 0, gray(node), 0, s, n)


def place_cube(copy: int, node: int, r: int, n: int) -> int:
    """The image of one node of a hypercube of r + 1 dimensions. Its lowest bit is the long axis."""
    return image(copy, node >> 1, node & 1, r, 1, n)


def skeleton(labels: list[int]) -> list[int]:
    """The reflected sequence R(j) = R(j-1), label j, R(j-1), which traces a path from any node.

    With the last label once more it is a *cycle skeleton*, if the last two labels commute.

    >>> skeleton([2, 4, 5])
    [2, 4, 2, 5, 2, 4, 2]
    """
    sequence: list[int] = []
    for label in labels:
        sequence = [*sequence, label, *sequence]
    return sequence


def second_half(node: int, label: int, previous: int, before_that: int, n: int) -> int:
    """Where the second half of R(j) starts, given labels j, j-1 and j-2, or NO_LABEL for those it lacks.

    Lower labels cancel in pairs, so all of R(j-1) leads where its middle three steps do.
    """
    if before_that != NO_LABEL:
        node = neighbour(neighbour(neighbour(node, before_that, n), previous, n), before_that, n)
    elif previous != NO_LABEL:
        node = neighbour(node, previous, n)
    return neighbour(node, label, n)


def along_axis(table: Ints, labels: tuple[int, ...], n: int) -> Ints:
    """Replace each entry by the path that the skeleton of these labels traces from it.

    Each round halves every skeleton, and finds the starts of the second halves from those of the first.
    """
    padded = (NO_LABEL, NO_LABEL, *labels)
    for j in reversed(range(len(labels))):
        # `second_half` does not branch on the node, so it runs on a whole array.
        halfway = second_half(table, padded[j + 2], padded[j + 1], padded[j], n)  # type: ignore[arg-type]
        table = np.column_stack((table, halfway)).ravel()
    return table


def images(copy: int, bits: tuple[int, ...], long_axis: int, n: int) -> Ints:
    """The dynamic programme: a whole copy in row-major order, at under two hops for each node."""
    s = bits[long_axis]
    r, used = sum(bits) - s, 0
    table = np.array([origin(copy, r, n)], np.int64)
    for axis in range(len(bits)):
        if axis == long_axis:
            table = along_axis(table, tuple(long_label(bit, r, s, n) for bit in range(s)), n)
        else:
            table = along_axis(table, tuple(short_label(used + bit) for bit in range(bits[axis])), n)
            used += bits[axis]
    return table


def images_of_cube(copy: int, r: int, n: int) -> Ints:
    """The same for a hypercube, whose axes are its bits from the highest down."""
    table = np.array([origin(copy, r, n)], np.int64)
    for bit in reversed(range(r)):
        table = along_axis(table, (short_label(bit),), n)
    return along_axis(table, (long_label(0, r, 1, n),), n)


def side_bits(guest: Network) -> tuple[int, ...] | None:
    """The logarithm of each side, if the guest is a torus or a mesh whose sides are powers of two."""
    kind = traits(guest)
    if not isinstance(guest, FormulaNetwork) or not (kind.is_grid or kind.addresses == "coordinates"):
        return None
    if any(reach != 1 or side.bit_count() != 1 for side, reach in factors(guest)):
        return None
    return tuple(side.bit_length() - 1 for side, _ in factors(guest)) or (0,)


def construct(guest: Network, host: Network) -> Construction | Impossible | None:
    """As many copies as fill the host, or the reason why not even one fits. None for other guests."""
    bits = side_bits(guest)
    if bits is None:
        return None
    n, s = host.parameters["n"], max(bits)
    r = sum(bits) - s
    if not fits(r, s, n, wraps=traits(guest).wraps):
        return _why_not(guest, host, r, s)
    whole_copy = partial(images, bits=bits, long_axis=bits.index(s), n=n)
    if "shape" in guest.parameters:
        closed_form = partial(place, bits=bits, long_axis=bits.index(s), n=n)
    elif guest.is_hypercube and s:
        closed_form, whole_copy = partial(place_cube, r=r, n=n), partial(images_of_cube, r=r, n=n)
    else:
        closed_form = partial(place_line, s=s, n=n)
    copies = 1 << (n - r - s)
    return Construction("cycle skeletons", closed_form, copies, whole_copy if n <= MAX_ARRAY_BITS else None)


def _why_not(guest: Network, host: Network, r: int, s: int) -> Impossible:
    m = host.parameters["n"] - r - s
    if m < 0:
        return Impossible(f"{guest.name} has 2^{r + s} nodes, and {host.name} has only 2^{r + s + m}", ())
    if r > m + 1:
        what = f"the sides of {guest.name}, less the longest, multiply to 2^{r}"
    else:
        what = (
            f"{guest.name} is a hypercube of {r + s} dimensions, and the sides of that, less one, "
            f"multiply to 2^{r + s - 1}"
        )
    room = f"a grid that fills 1/2^m of a crossed cube allows at most 2^(m+1), and here m = {m}"
    return Impossible(f"{what}; {room}", (COUNTING_ARGUMENT,))
