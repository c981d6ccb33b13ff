"""Keep note of the turns that packets take. A turn is a channel that is held and one that is wanted straight after."""

from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints, Links
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.jit import ArrayLoop, at, rows_of

MAX_TURNS = 2**32
"""Each takes a byte."""


class Marks:
    """A set of numbers that are not negative."""

    def __init__(self, page: int) -> None:
        """It grows by `page` numbers at a time."""
        self._page, self._flags = page, np.zeros(1, bool)  # The last flag is never set.

    def add(self, numbers: Ints) -> None:
        if (highest := int(numbers.max(initial=-1))) + 1 >= len(self._flags):
            count = (highest // self._page + 1) * self._page
            refuse_above(MAX_TURNS, count, "the channels make {} turns", "Try fewer virtual channels.")
            self._flags = np.pad(self._flags, (0, count + 1 - len(self._flags)))
        self._flags[numbers] = True

    def listed(self) -> Ints:
        return np.flatnonzero(self._flags)


class Turns(Marks):
    """Each pair of virtual channels has a page of numbers, with one for each pair of links that meet."""

    def __init__(self, links: Links) -> None:
        self._first = np.concatenate(([0], np.cumsum(links.degree[links.head])))
        self._base = self._first[:-1] - links.start[links.head]
        """The number of a turn on its page is this, of the first link, plus the second link."""
        super().__init__(max(1, int(self._first[-1])))

    def new(self, link: Ints, vc: Ints | None, held: Ints | slice, wanted: Ints) -> Ints:
        """The turns from the hops at `held` to those at `wanted`, or NONE, but for those that were added already.

        With no `vc`, all hops are on channel 0. Any thread may ask, while one adds.
        """
        turn, is_new = np.empty(len(wanted), np.int64), np.empty(len(wanted), bool)
        first = link[held], None if vc is None else vc[held]
        _look_up(*first, link, vc, wanted, self._base, self._page, _PAGE, self._flags, turn, is_new)
        return turn[is_new]

    def channels(self) -> tuple[Ints, Ints]:
        """The held and the wanted channel of each turn that was added, as a row of links and one of VCs."""
        turn = self.listed()
        page = turn // self._page
        turn -= page * self._page
        held = np.searchsorted(self._first, turn, side="right") - 1
        pair = _PAIR.take(page)
        return np.stack((held, pair // MAX_VCS)), np.stack((turn - self._base[held], pair % MAX_VCS))


@ArrayLoop
def _look_up(
    held_link: Ints,
    held_vc: Any,
    link: Ints,
    vc: Ints | None,
    wanted: Ints,
    base: Ints,
    page: int,
    page_of: Ints,
    flags: Flags,
    turn: Ints,
    is_new: Flags,
) -> None:
    for pair in rows_of(wanted):
        after = at(wanted[pair])
        number = base[at(held_link[pair])] + link[after]
        if vc is not None:
            number += page_of[at(held_vc[pair] * MAX_VCS + vc[after])] * page
        turn[pair] = number
        is_known = flags[at(np.minimum(np.maximum(number, 0), len(flags) - 1))]
        is_new[pair] = (wanted[pair] != NONE) & ~is_known


# A pair of virtual channels is numbered held * MAX_VCS + wanted. Those with low channels get the first pages.
_PAIR = np.argsort(np.maximum.outer(*[np.arange(MAX_VCS, dtype=np.uint8)] * 2).ravel(), kind="stable")
_PAGE = np.empty_like(_PAIR)
_PAGE[_PAIR] = np.arange(len(_PAIR))
