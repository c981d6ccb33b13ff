"""Shortest walks in the t-cube of classes that visit a given set and end at class 0.

This is a travelling salesman's problem. It is tabulated for up to 8 classes, and searched beyond that.
"""

from functools import cache, lru_cache

from topocert.algorithms.kms.routing import FlipTable
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import check_time

MAX_TABULATED_BITS = 3
MAX_DENSE_BITS = 5
MAX_SPARSE_COLUMNS = 20
"""Among more than 32 classes, those to visit lie far apart, and the bounds of the search prune little."""


@lru_cache(maxsize=2**16)
def _members(needed: int) -> tuple[int, ...]:
    return tuple(member for member in range(needed.bit_length()) if needed >> member & 1)


@lru_cache(maxsize=2**16)
def _spanning_tree(needed: int) -> int:
    """The length of a least spanning tree of the set and class 0, by Prim's algorithm."""
    gaps, length = {member: member.bit_count() for member in _members(needed)}, 0
    while gaps:
        nearest = min(gaps, key=gaps.__getitem__)
        length += gaps.pop(nearest)
        gaps = {member: min(gap, (member ^ nearest).bit_count()) for member, gap in gaps.items()}
    return length


@lru_cache(maxsize=2**20)
def _can_walk(here: int, needed: int, hops: int) -> bool:
    """Whether `hops` suffice. It has the parity of `here`, and `needed` holds neither `here` nor 0."""
    if not needed:
        return here.bit_count() <= hops
    check_time()
    members = _members(needed)
    odd = sum(member.bit_count() & 1 for member in members)
    # Odd and even classes alternate, and the last one is 0.
    if odd > hops // 2 or len(members) - odd > (hops - 1) // 2:
        return False
    spare = hops - _spanning_tree(needed)
    steps = sorted(((here ^ member).bit_count(), member) for member in members)
    return any(
        _can_walk(member, needed ^ 1 << member, hops - step) for step, member in steps if step <= spare
    )


def _within(here: int, needed: int, hops: int) -> bool:
    return _can_walk(here, needed & ~(1 << here | 1), hops)


def walk_length(errand: int, t: int) -> int:
    """The fewest hops that run an errand, as `routing.errand` gives it."""
    needed, here = divmod(errand, 1 << t)
    if t > MAX_DENSE_BITS:
        advice = "A shortest route is a travelling salesman's tour of them. Try the routing tour."
        refuse_above(MAX_SPARSE_COLUMNS, needed.bit_count(), "the two addresses differ in {} columns", advice)
    hops = here.bit_count()
    while not _within(here, needed, hops):
        hops += 2
    return hops


class _Searched:
    def __init__(self, t: int) -> None:
        self._t = t

    def __getitem__(self, errand: int) -> int:
        needed, here = divmod(errand, 1 << self._t)
        hops = walk_length(errand, self._t)
        # A class that is left with its column unmended must be visited again, so it stays in the set.
        return sum(1 << bit for bit in range(self._t) if _within(here ^ 1 << bit, needed, hops - 1))


@cache
def shortening_flips(t: int) -> FlipTable:
    """For each errand, the class bits whose flip makes its shortest walk one hop shorter."""
    searched = _Searched(t)
    return (
        searched
        if t > MAX_TABULATED_BITS
        else bytes(searched[errand] for errand in range(1 << t << (1 << t)))
    )
