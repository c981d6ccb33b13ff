"""Why the KMS-cube's routings arrive: by when each column is corrected, and a rank that rises with each hop.

Nothing here is trusted. A mistake can only make a theorem fail.
"""

from topocert.algorithms.family import MAX_ADDRESS_BITS
from topocert.algorithms.kms.network import AddressParts
from topocert.algorithms.kms.routing import gray_position, highest_bit, lowest_bit, parity
from topocert.verify.routing import State

# Mask i has the bits whose own number has bit i set.
_PLACES = tuple(
    ((1 << MAX_ADDRESS_BITS) - 1) // ((1 << run) + 1) << run
    for run in (1 << i for i in range(MAX_ADDRESS_BITS.bit_length() - 1))
)


def flipped_bit(tail: int, head: int) -> int:
    """The number of the one bit in which two words differ. Its formula is far smaller than bit_length's."""
    number = 0
    for i, places in enumerate(_PLACES):
        number |= ((tail ^ head) & places != 0) << i
    return number


def _turn(position: int, bit: int, cube: AddressParts) -> int:
    """Each class of a tour has a turn for each field, and then one for the hop to the next class."""
    return position * (cube.m + 1) + ((bit - cube.k) >> cube.t if bit >= cube.k else cube.m)


def _turns(cube: AddressParts) -> int:
    return (cube.m + 1) << cube.t if cube.t else cube.m


def path_position(here: int, end: int, t: int) -> int:
    """The place of a class on the Hamiltonian path from 0 to `end`."""
    start, dimensions, position = 0, (1 << t) - 1, 0
    for _ in range(t):
        crossing = highest_bit(start ^ end, t)
        dimensions ^= crossing
        turn = start ^ lowest_bit(dimensions)
        if (here ^ start) & crossing:
            start, position = turn ^ crossing, position << 1 | 1
        else:
            end, position = turn, position << 1
    return position


def path_end(at: State, t: int) -> int:
    goal: int = (at.dst ^ at.src) & ((1 << t) - 1)
    return goal ^ 1 ^ parity(goal, t)


def _tour_position(word: int, at: State, t: int) -> int:
    return path_position((word ^ at.src) & ((1 << t) - 1), path_end(at, t), t)


def tour_has_passed(at: State, column: int, cube: AddressParts) -> bool:
    """Whether the packet has left a column's class behind. On a second visit to its last class, it has."""
    classes, came_by = (1 << cube.t) - 1, at.node ^ at.prev
    again = (
        cube.t > 0
        and (at.node ^ at.dst) & classes == 0
        and (came_by == 1 or classes < came_by < 1 << cube.k)
        and parity((at.dst ^ at.src) & classes, cube.t) == 0
    )
    return again or _tour_position(column, at, cube.t) < _tour_position(at.node, at, cube.t)


def tour_rank(at: State, then: State, cube: AddressParts) -> int:
    bit = flipped_bit(at.node, then.node)
    if cube.t <= bit < cube.k:
        return _turns(cube) + bit - cube.t
    return _turn(_tour_position(at.node, at, cube.t), bit, cube)


def round_has_passed(at: State, column: int, cube: AddressParts) -> bool:
    here = at.node & ((1 << cube.t) - 1)
    if at.vc == 1 and here == 0:
        return True
    on_round = at.vc == 1 or (at.node ^ at.prev) >> cube.k != 0
    return on_round and gray_position(column, cube.t) < gray_position(here, cube.t)


def channel_rank(tail: int, head: int, vc: int, cube: AddressParts) -> int:
    """Hops that clear class bits, then the round, then hops that set class bits or mend free ones."""
    bit = flipped_bit(tail, head)
    if vc == 1 or bit >= cube.k:
        return cube.t + _turn(gray_position(tail & ((1 << cube.t) - 1), cube.t), bit, cube)
    return bit if bit < cube.t and head < tail else cube.t + _turns(cube) + bit
