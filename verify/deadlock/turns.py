"""Keep note of the turns that packets take.

A turn is a channel that is held, and either one that is wanted straight after it or the end of the route.
"""

from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints, Links, narrowed
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.jit import ArrayLoop, at, rows_of

MAX_TURNS = 2**32

# A pair of virtual channels is numbered held * MAX_VCS + wanted. Those with low channels get the first pages.
_PAIR = np.argsort(np.maximum.outer(*[np.arange(MAX_VCS, dtype=np.uint8)] * 2).ravel(), kind="stable")
_PAGE = np.empty_like(_PAIR)
_PAGE[_PAIR] = np.arange(len(_PAIR))


class Turns:
    """A bit for each turn. Each pair of virtual channels has a page: first the ends, and then the pairs of links."""

    def __init__(self, links: Links) -> None:
        self._first = len(links) + np.concatenate(([0], np.cumsum(links.degree[links.head])))
        self._base = narrowed(self._first[:-1] - links.start[links.head])
        """A pair of links has this number, of the first, plus the second."""
        self._page = int(self._first[-1])
        self._bits = np.zeros(1, np.uint8)  # The last byte stays empty.

    def new(self, link: Ints, vc: Ints | None, held: Ints | slice, wanted: Ints) -> Ints:
        """The turns from the hops at `held` to those at `wanted`, or NONE, but for those that were added already.

        With no `vc`, all hops are on channel 0. Any thread may ask, while one adds.
        """
        held_link, held_vc, is_new = link[held], None if vc is None else vc[held], np.empty(len(wanted), bool)
        tables = self._base, self._page, _PAGE, self._bits
        _look_up(held_link, held_vc, link, vc, wanted, *tables, is_new, None)
        # Few are new, so it is quicker to number those again than to store all the numbers.
        turn = np.empty(len(new := np.flatnonzero(is_new)), np.int64)
        held_vc = None if held_vc is None else held_vc[new]
        _look_up(held_link[new], held_vc, link, vc, wanted[new], *tables, is_new[new], turn)
        return turn

    def add(self, turns: Ints) -> None:
        if (highest := int(turns.max(initial=NONE))) // 8 + 1 >= len(self._bits):
            count = (highest // self._page + 1) * self._page
            refuse_above(MAX_TURNS, count, "the channels make {} turns", "Try fewer virtual channels.")
            self._bits = np.append(self._bits, np.zeros(count // 8 + 2 - len(self._bits), np.uint8))
        np.bitwise_or.at(self._bits, turns >> 3, (1 << (turns & 7)).astype(np.uint8))

    def channels(self) -> tuple[Ints, Ints, Ints]:
        """Those that end a route; and of the other turns, the held and the wanted. A row of links, and one of VCs."""
        turn = np.flatnonzero(np.unpackbits(self._bits, bitorder="little").view(bool))
        page = turn // self._page
        turn -= page * self._page
        pair, ends = _PAIR.take(page), turn < len(self._base)
        last = np.stack((turn[ends], pair[ends] // MAX_VCS))
        turn, pair = turn[~ends], pair[~ends]
        held = np.searchsorted(self._first, turn, side="right") - 1
        return last, np.stack((held, pair // MAX_VCS)), np.stack((turn - self._base[held], pair % MAX_VCS))


@ArrayLoop
def _look_up(
    held_link: Ints,
    held_vc: Any,
    link: Ints,
    vc: Ints | None,
    wanted: Ints,
    base: Any,
    page: int,
    page_of: Ints,
    bits: Any,
    is_new: Flags,
    turn: Ints | None,
) -> None:
    for pair in rows_of(wanted):
        held, goes_on = held_link[pair], wanted[pair] != NONE
        after = at(wanted[pair] * goes_on)
        number = held + (base[at(held)] + link[after] - held) * goes_on
        if vc is not None:
            number += page_of[at(held_vc[pair] * MAX_VCS + vc[after] * goes_on)] * page
        is_new[pair] = bits[at(np.minimum(number >> 3, len(bits) - 1))] >> (number & 7) & 1 == 0
        if turn is not None:
            turn[pair] = number
