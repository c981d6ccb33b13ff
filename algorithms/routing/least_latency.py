"""BookSim's `min` routing on an anynet, with its tie-breaks, on which deadlock depends.

Each router runs Dijkstra's algorithm on the latencies. It settles the router with the least (distance,
number) and keeps the first predecessor found. Only the first hop of each route goes into its table.
"""

from functools import partial
from heapq import heappop, heappush
from typing import Any

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import Network
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.runtime.limits import tracked

MAX_ROUTERS = 2**14
"""The table has an entry for each pair. With latencies below 2^30, a distance and a number share a word."""


@partial(HotLoop, allocates=True)
def _first_hops(start: Any, head: Any, latency: Any, source: int, distance: Any, exit_: Any) -> None:
    """For each router, the place among the source's links of the one that leads there."""
    for router in range(len(distance)):
        distance[router] = 1 << 48
    distance[source] = 0
    unsettled = [source]
    while len(unsettled):
        least = heappop(unsettled)
        far, router = least >> 14, least & 16383
        if far == distance[router]:
            for link in range(start[router], start[router + 1]):
                other, farther = head[link], far + latency[link]
                if farther < distance[other]:
                    distance[other] = farther
                    exit_[other] = link - start[source] if router == source else exit_[router]
                    heappush(unsettled, farther << 14 | other)


class LeastLatency(Routing):
    name = "min"

    def __init__(self, network: Network, latency: Ints) -> None:
        self.network, self._latency = network, latency
        refuse_above(MAX_ROUTERS, network.size, f"{network.name} has {{}} routers", "Try --routing shortest.")
        self._exits = np.full((network.size, network.size), NONE, np.int16)
        self._known = np.zeros(network.size, bool)

    def recomputed(self, network: Network, kept: Flags) -> Routing:
        routing = LeastLatency(network, self._latency[kept])
        routing.assumptions = self.assumptions
        return routing

    def _fill(self, routers: Ints) -> None:
        links = self.network.links
        _first_hops.expect(len(routers) * (len(links) + 4 * links.size))
        distance = np.empty(links.size, np.int64)
        for router in tracked(routers.tolist(), len(routers), "Building BookSim's tables"):
            exits = np.full(links.size, NONE, np.int16)
            _first_hops(links.start, links.head, self._latency, router, distance, exits)
            self._exits[router], self._known[router] = exits, True

    def accelerated(self, seconds: float) -> Routing:
        self._fill(np.flatnonzero(~self._known))
        return self

    def offers(self, states: States) -> Offers:
        if not self._known.all():
            self._fill(np.unique(states.node[~self._known[states.node]]))
        exits = self._exits[states.node, states.dst]
        routed = np.flatnonzero(exits != NONE)
        link = self.network.links.start[states.node] + exits
        return Offers(None, link, None) if len(routed) == len(exits) else Offers(routed, link[routed], None)
