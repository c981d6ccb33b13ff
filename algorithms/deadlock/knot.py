"""A greedy search for a few packets that block each other. If it finds none, that proves nothing."""

from collections.abc import Iterator

import numpy as np

from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.exhaust import core
from topocert.verify.deadlock.reach import way_out
from topocert.verify.deadlock.table import HopTable, Worm
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.model import Model
from topocert.verify.runtime.limits import check_time

SHORTLIST = 4
"""Packets of each length that are looked at closely, for one resource."""


class Grower:
    """Puts a packet on a resource, then on each that it waits for, and so on, always near where it began."""

    def __init__(self, table: HopTable, model: Model, escapes: Escapes) -> None:
        self._table, self._model, self._links = table, model, table.links
        self._unsafe, self._open = escapes.rank == 0, escapes.open_hops(table)
        self._dice = np.random.default_rng(0)
        self._head = table.links.head[table.link_of]

    def attempts(self, count: int) -> Iterator[list[Worm]]:
        """The blocked sets found in `count` tries. Every other try starts inside the last set that was found."""
        anywhere, best = np.flatnonzero(self._unsafe), self._table.resources
        nearby: list[int] = []
        for attempt in range(count):
            seed = self._dice.choice(nearby if attempt % 2 and nearby else anywhere)
            if grown := self._grow(int(seed), 2 * best + 50):
                worms = core(self._table, self._model, grown)
                nearby, best = [worm[-1].resource for worm in worms], min(best, sum(map(len, worms)))
                yield worms

    def _grow(self, seed: int, most: int) -> list[Worm] | None:
        distance = distances_from(self._links, self._head[[seed]])[0][self._head]
        distance[distance == NONE] = self._links.size
        # The price of waiting for a resource: nothing if it is held or promised, else 1, and a little by distance.
        price = 1 + (distance + self._dice.random(len(distance)) / 2) / (4 * distance.max() + 4)
        price[~self._unsafe] = np.inf
        held, promised, worms = np.zeros(len(price), bool), [seed], []
        price[seed] = 0
        while promised:
            check_time()
            if held[resource := promised.pop()]:
                continue
            worm = self._cheapest(resource, held, price)
            if worm is None or (most := most - len(worm)) < 0:
                return None
            worms.append(worm)
            own = [place.resource for place in worm]
            held[own], price[own] = True, 0
            wanted = sorted(self._table.wanted(worm[-1].state), key=price.__getitem__)
            wanted = wanted[:1] if self._model.tied else wanted
            promised += wanted
            price[wanted] = 0
        return worms

    def _cheapest(self, resource: int, held: Flags, price: np.ndarray) -> Worm | None:
        """Breadth-first search from all packets on the resource at once, for a header that is cheap to block."""
        table, whole = self._table, self._model.switching == "circuit"
        hops = table.over.of_one(resource)
        hops = hops[self._open[hops]]
        spent = table.depth[table.owner[hops]] * (1.0 if whole else 0.01)
        levels: list[tuple[Ints, Ints]] = []
        parent, best, best_cost = hops, None, np.inf
        while len(hops):
            levels.append((hops, parent))
            onward, parent, firsts = table.leaving(table.successor[hops])
            prices = price[table.resource[onward]]
            cost = spent + (np.minimum if self._model.tied else np.add).reduceat(prices, firsts)
            for pick in np.argsort(cost)[:SHORTLIST].tolist():
                if cost[pick] < best_cost and (worm := self._worm(levels, pick, held)):
                    best, best_cost = worm, cost[pick]
            if self._model.switching == "packet":
                break
            # A longer worm is in the way of others, even where its resources are promised anyway.
            spent = spent[parent] + np.maximum(prices, 0.5)
            usable = np.flatnonzero(self._open[onward] & ~held[table.resource[onward]] & (spent < best_cost))
            usable = usable[np.argsort(spent[usable])]
            usable = usable[np.unique(table.successor[onward[usable]], return_index=True)[1]]
            hops, parent, spent = onward[usable], parent[usable], spent[usable]
        return best

    def _worm(self, levels: list[tuple[Ints, Ints]], pick: int, held: Flags) -> Worm | None:
        taken = []
        for hops, parent in reversed(levels):
            taken.append(hops[pick])
            pick = parent[pick]
        worm = tuple(self._table.places(np.array(taken[::-1])))
        if self._model.switching == "circuit":
            if (way := way_out(self._table, worm[:1], held.__getitem__)) is None:
                return None
            worm = (*(place for earlier in reversed(way) for place in earlier), *worm)
        return worm if len({place.resource for place in worm}) == len(worm) else None
