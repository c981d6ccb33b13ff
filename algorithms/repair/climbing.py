"""Finds the shortest routes that climb a given order of channels, and searches for an order that shortens them.

A route *climbs* an order if each of its channels comes later in it than the one before.
"""

from typing import Any

import numpy as np

from topocert.algorithms.repair.merging import appearances
from topocert.verify.graphs.distance import distances_from, distances_to
from topocert.verify.graphs.links import NONE, Flags, Ints, Links, distinct
from topocert.verify.network import Network
from topocert.verify.routing import MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import check_time
from topocert.verify.traffic import Traffic

FAR = 2**20
"""The length of a route that does not exist."""


@HotLoop
def _first_channels(tail: Any, head: Any, hops: Any, first: Any, following: Any, width: int) -> None:
    """Go down the order. For each node and destination, keep the fewest hops on the channels so far, and the first."""
    for place in range(len(tail) - 1, -1, -1):
        here, there = tail[place] * width, head[place] * width
        for column in range(width):
            following[place * width + column] = first[there + column]
            if hops[there + column] + 1 < hops[here + column]:
                hops[here + column], first[here + column] = hops[there + column] + 1, place


def _at_the_start(size: int, dsts: Ints) -> Any:
    hops = np.full((size, len(dsts)), FAR, np.int32)
    hops[dsts, np.arange(len(dsts))] = 0
    return hops.ravel()


class Climbing(Routing):
    """Take the channel, above the one held, that leaves the fewest hops; of those, the highest.

    If every route is a shortest one, a node's first choice is always above the channel held. The routing then
    need not read which that is, and `memory` may be false.
    """

    name = "repaired"

    def __init__(self, network: Network, order: Ints, memory: bool) -> None:
        self.network, self._order, self._vc = network, order, appearances(order)
        self.reads = frozenset({"prev", "vc"} if self._vc.any() else {"prev"}) if memory else frozenset()
        self._by_channel = np.argsort(order * MAX_VCS + self._vc)
        self._channels = (order * MAX_VCS + self._vc)[self._by_channel]

    def offers(self, states: States) -> Offers:
        links, order, dsts = self.network.links, self._order, distinct(states.dst)
        width, column = len(dsts), np.searchsorted(dsts, states.dst)
        first, following = np.full(links.size * width, NONE), np.empty(len(order) * width, np.int64)
        _first_channels.expect(len(following))
        _first_channels(
            links.tail[order], links.head[order], _at_the_start(links.size, dsts), first, following, width
        )
        place = first[states.node * width + column]
        if states.via is not None:
            channel = states.via * MAX_VCS + (0 if states.vc is None else states.vc)
            held = self._by_channel[np.searchsorted(self._channels, channel) % len(order)]
            place = np.where(states.via == NONE, place, following[held * width + column])
        offered = np.flatnonzero(place != NONE)
        return Offers(offered, order[place[offered]], self._vc[place[offered]])


def up_then_down(links: Links, root: int) -> Ints:
    """Towards the root and then away from it. Where links are two-way, each appears once and every pair has a route."""
    to_root, from_root = (
        search(links, np.array([root]))[0].astype(np.int64) for search in (distances_to, distances_from)
    )
    parts = []
    for level, sign in ((to_root, -1), (from_root, 1)):
        height = sign * (np.where(level == NONE, links.size, level) * links.size + np.arange(links.size))
        chosen = np.flatnonzero(height[links.head] > height[links.tail])
        parts.append(chosen[np.argsort(height[links.tail[chosen]], kind="stable")])
    return np.concatenate(parts)


def filled_to(order: Ints, vcs: int, links: int) -> Ints:
    """An order in which each link appears exactly `vcs` times. It keeps the lowest appearances."""
    kept = order[appearances(order) < vcs]
    return np.concatenate((kept, np.repeat(np.arange(links), vcs - np.bincount(kept, minlength=links))))


@HotLoop
def _anneal(
    tail: Any,
    head: Any,
    order: Any,
    best: Any,
    record: Any,
    blank: Any,
    hops: Any,
    shortest: Any,
    moves: Any,
    slack: Any,
    tied: Any,
) -> None:
    """Move one channel at a time. `record` is the current cost, then the best's worst and total extra hops."""
    width = len(blank) // record[3]
    for move in range(len(slack)):
        source, target = moves[2 * move], moves[2 * move + 1]
        step = 1 if target > source else -1
        for place in range(source, target, step):
            if len(tied) and tied[order[place] * len(tail) + order[place + step]]:
                target = place
                break
            order[place], order[place + step] = order[place + step], order[place]
        for cell in range(len(blank)):
            hops[cell] = blank[cell]
        for place in range(len(order) - 1, -1, -1):
            here = hops[tail[order[place]] * width : (tail[order[place]] + 1) * width]
            there = hops[head[order[place]] * width : (head[order[place]] + 1) * width]
            for column in range(width):
                here[column] = min(here[column], there[column] + 1)
        worst, total, cost = 0, 0, 0
        for cell in range(len(blank)):
            extra = max(hops[cell] - shortest[cell], 0)
            worst, total, cost = max(worst, extra), total + extra, cost + min(extra, 64) ** 2
        if worst < record[1] or (worst == record[1] and total < record[2]):
            record[1], record[2] = worst, total
            for place in range(len(order)):
                best[place] = order[place]
            if worst == 0:
                return
        if cost <= record[0] + slack[move]:
            record[0] = cost
        else:
            for place in range(target, source, -step):
                order[place], order[place - step] = order[place - step], order[place]


class Lengths:
    """Judges orders by the extra hops that they cost some traffic: first the worst flow's, then the total."""

    tied: Flags = np.zeros(0, bool)
    """For each pair of links, if any are tied: whether their channels must stay in the same order."""

    def __init__(self, traffic: Traffic) -> None:
        self.links, dsts = traffic.network.links, traffic.destinations
        source, place, _ = traffic.sent_to(dsts)
        self._blank = _at_the_start(self.links.size, dsts)
        self._shortest = np.full_like(self._blank, FAR)  # which excuses the pairs that send nothing
        self._shortest[source * len(dsts) + place] = distances_to(self.links, dsts)[place, source]
        self._width = len(dsts)

    def extra(self, order: Ints) -> tuple[int, int]:
        """The extra hops of the worst flow and of all flows. The first is near FAR if some flow has no route."""
        return self.improve(order, np.random.default_rng(0), 0)[1]

    def improve(self, order: Ints, rng: np.random.Generator, steps: int) -> tuple[Ints, tuple[int, int]]:
        """Anneal for about this many steps of work."""
        each = (len(order) + 3 * self.links.size) * self._width
        count = 1 + min(steps // each, 40 * len(order) ** 2)
        moves = rng.integers(len(order), size=2 * count)
        moves[:2] = 0
        slack = rng.exponential(size=count) * np.geomspace(2.0, 0.1, count)
        order, best, hops = order.copy(), order.copy(), np.empty_like(self._blank)
        record = np.array([2**60, 2**60, 2**60, self.links.size])
        ends = np.ascontiguousarray(self.links.tail), np.ascontiguousarray(self.links.head)
        _anneal.expect(count * each)
        for first in range(0, count, stride := 1 + 2**28 // each):
            check_time()
            some = moves[2 * first : 2 * (first + stride)], slack[first : first + stride]
            _anneal(*ends, order, best, record, self._blank, hops, self._shortest, *some, self.tied)
            if record[1] == 0:
                break
        return best, (int(record[1]), int(record[2]))
