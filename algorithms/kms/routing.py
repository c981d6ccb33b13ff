"""Routing in the KMS-cube. `network.py` defines an address's class, fields and columns.

To *mend* bits is to make them the destination's. Column j can be mended only in class j, so routes tour classes.
Throughout, t is the number of class bits, `column` is the mask of column 0, and a bit is given as its mask.
"""

from typing import Protocol

from topocert.verify.hop import Hop


class FlipTable(Protocol):
    """For each `errand`, the class bits that start a shortest walk. It may be computed on demand."""

    def __getitem__(self, index: int, /) -> int: ...


def first_column(k: int, m: int, t: int) -> int:
    column = 0
    for field in range(m):
        column |= 1 << (k + (field << t))
    return column


def lowest_bit(word: int) -> int:
    return word & -word


def highest_bit(word: int, width: int) -> int:
    """For a word of at most `width` bits."""
    for step in range(width):
        if 1 << step >= width:
            break
        word |= word >> (1 << step)
    return word ^ (word >> 1)


def parity(word: int, width: int) -> int:
    odd = 0
    for bit in range(width):
        odd ^= word >> bit
    return odd & 1


def gray(position: int) -> int:
    return position ^ (position >> 1)


def gray_position(code: int, width: int) -> int:
    position = 0
    for bit in range(width):
        position ^= code >> bit
    return position


def path_flip(here: int, end: int, t: int) -> int:
    """The bit to flip at `here` on a Hamiltonian path of the t-cube from 0 to `end`, which has odd parity.

    The path covers the half that holds its start, crosses the highest dimension in which its ends differ,
    and covers the other half. It leaves the first half one step from its start, along the lowest dimension.
    """
    start, dimensions = 0, (1 << t) - 1
    for _ in range(t - 1):
        crossing = highest_bit(start ^ end, t)
        dimensions ^= crossing
        turn = start ^ lowest_bit(dimensions)
        if here == turn:
            return crossing
        if (here ^ start) & crossing:
            start = turn ^ crossing
        else:
            end = turn
    return dimensions


def tour(node: int, dst: int, src: int, prev: int, k: int, t: int, column: int) -> int:
    """The slides' routing: visit every class, mend each column on the way, and mend the free bits last.

    No Hamiltonian path joins two classes of equal parity. Their tour ends one hop short, at the class that
    differs from the destination's in bit 0, and then visits the destination's class a second time.
    """
    classes = (1 << t) - 1
    wrong = node ^ dst
    if wrong & (column << (node & classes)):
        return node ^ lowest_bit(wrong & (column << (node & classes)))
    here, goal = (node ^ src) & classes, (dst ^ src) & classes
    end = goal ^ 1 ^ parity(goal, t)
    came_by = node ^ prev
    if t == 0 or (here == goal and (goal == end or came_by == 1 or classes < came_by < 1 << k)):
        return node ^ lowest_bit(wrong)
    return node ^ (1 if here == end else path_flip(here, end, t))


def two_vc(node: int, dst: int, prev: int, vc: int, k: int, t: int, column: int) -> Hop:
    """Free of deadlock, in at most 2t hops more than the diameter.

    A packet with a column to mend clears its class, and goes once round the Gray code of the classes on
    virtual channel 1. Then it clears surplus class bits, sets the missing ones, and mends the free bits.
    """
    classes = (1 << t) - 1
    here, wrong = node & classes, node ^ dst
    on_round = (node ^ prev) >> k != 0 or (vc == 1 and here != 0)
    if on_round or (here == 0 and wrong >> k != 0):
        if wrong & (column << here):
            return Hop(node ^ lowest_bit(wrong & (column << here)), 0)
        if t > 0:
            return Hop(node ^ here ^ gray((gray_position(here, t) + 1) & classes), 1)
    surplus = here if wrong >> k else here & wrong
    return Hop(node ^ lowest_bit(surplus if surplus else wrong), 0)


def errand(node: int, dst: int, k: int, m: int, t: int) -> int:
    """What is left of a walk through the classes: the set still to visit, above the t bits of the class.

    Classes are numbered relative to the destination's, so that every walk ends at 0.
    """
    classes = (1 << t) - 1
    columns = 0
    for field in range(m):
        columns |= (node ^ dst) >> (k + (field << t))
    needed = 0
    for relative in range(1 << t):
        needed |= ((columns >> (relative ^ (dst & classes))) & 1) << relative
    return (needed << t) | ((node ^ dst) & classes)


def shortest(node: int, dst: int, k: int, m: int, t: int, column: int, flips: FlipTable) -> int:
    """Of the neighbours that are nearer to the destination, the first in node order.

    The distance is the number of wrong bits outside the class, plus the length of the shortest walk that
    runs the errand. `flips` gives, for each errand, the class bits that start such a walk.
    """
    classes = (1 << t) - 1
    mendable = (column << (node & classes)) | ((1 << k) - 1 - classes)
    nearer = ((node ^ dst) & mendable) | flips[errand(node, dst, k, m, t)]
    if node & nearer:
        return node ^ highest_bit(node & nearer, k + (m << t))
    return node ^ lowest_bit(nearer)
