"""Deadlock as a formula. A checked proof shows only that the formula has no solution, so this file is trusted.

A solution is a set of packets, at least one, that hold no resource twice and whose headers are all blocked.
A *place* is a channel together with the state of the packet on it.
Each packet holds a path of places: one place under packet switching, and its whole route under circuit switching.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

from topocert.verify.deadlock.table import HopTable, PacketPlace, Worm
from topocert.verify.graphs.links import Ints
from topocert.verify.model import Model
from topocert.verify.runtime.sat import at_most

Clause = list[int]


class Encoding:
    """Packets may use only the given hops, none of which arrives."""

    def __init__(self, table: HopTable, model: Model, hops: Ints) -> None:
        self._table, self._model, self.fresh = table, model, count(1).__next__
        self.held: dict[int, int] = defaultdict(self.fresh)
        """For each resource: some packet holds it."""
        self._at = {place: self.fresh() for place in dict.fromkeys(table.places(hops))}
        self._sources = set(table.places(hops[table.depth[table.owner[hops]] == 0]))
        self._on: dict[int, list[PacketPlace]] = defaultdict(list)
        self._next: dict[PacketPlace, dict[PacketPlace, int]] = {}
        """For two places: one packet holds both, the second straight after the first."""

    def clauses(self) -> Iterator[Clause]:
        table, switching = self._table, self._model.switching
        blocked: dict[int, int] = defaultdict(self.fresh)
        fed: dict[PacketPlace, list[int]] = defaultdict(list)
        for place, here in self._at.items():
            self._on[place.resource].append(place)
            onward = () if switching == "packet" else table.places(table.hops_of(place.state))
            self._next[place] = {ahead: self.fresh() for ahead in onward if ahead in self._at}
            for ahead, both in self._next[place].items():
                fed[ahead].append(both)
                yield from ([-both, here], [-both, self._at[ahead]])
            yield [-here, self.held[place.resource]]
            yield [-here, blocked[place.state], *self._next[place].values()]
            yield from at_most(1, list(self._next[place].values()), self.fresh)
        for place, here in self._at.items():
            yield from at_most(1, fed[place], self.fresh)
            if switching == "circuit" and place not in self._sources:
                yield [-here, *fed[place]]
        for state, stuck in blocked.items():
            wanted = [self.held[resource] for resource in table.wanted(state)]
            yield from [[-stuck, *wanted]] if self._model.tied else ([-stuck, each] for each in wanted)
        for resource, held in self.held.items():
            holders = [self._at[place] for place in self._on[resource]]
            yield [-held, *holders]
            yield from at_most(1, holders, self.fresh)
        yield list(self.held.values())

    def excluding(self, worms: Sequence[Worm]) -> list[Clause]:
        """Clauses that every reachable deadlock satisfies, given that these packets cannot all be in place.

        The first forbids them, also as parts of longer worms: a part could have got there alone, by the same
        moves. The second is true of any set of resources: the last of them to be filled is entered from a
        source or from another resource, for what its packet leaves is left empty.
        """
        exact = [-self._at[place] for worm in worms for place in worm]
        exact += [-self._next[place][ahead] for worm in worms for place, ahead in pairwise(worm)]
        inside = {place.resource for worm in worms for place in worm}
        last_in = [-self.held[resource] for resource in inside]
        for place in (place for resource in inside for place in self._on[resource]):
            flow, before = self._table.entries(place)
            if flow or any(earlier.resource not in inside for earlier in before):
                last_in.append(self._at[place])
        return [exact, last_in]

    def worms(self, solution: Iterable[int]) -> list[Worm]:
        true = {literal for literal in solution if literal > 0}
        places = [place for place, here in self._at.items() if here in true]
        ahead = {p: q for p in places for q, both in self._next[p].items() if both in true}
        worms = []
        for tail in sorted(set(places) - set(ahead.values())):
            worm = [tail]
            while worm[-1] in ahead:
                worm.append(ahead[worm[-1]])
            worms.append(tuple(worm))
        return worms
