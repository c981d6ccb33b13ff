"""Up*/down* routing: free of deadlock on one virtual channel, in any network of two-way links.

Schroeder and others, "Autonet: a high-speed, self-configuring local area network using point-to-point links".
"""

from functools import cached_property

import numpy as np

from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import NONE, Flags, Ints, Links
from topocert.verify.network import ListedNetwork, Network
from topocert.verify.routing import Offers, Routing, States


def leads_up(links: Links) -> Flags:
    """For each link, whether its head is nearer to the root, or as near and earlier in node order.

    The root is the first node, and in a network that is not connected, the first of each part.
    """
    level = np.where(links.degree > 0, NONE, 0)
    while (level == NONE).any():
        level = np.where(level == NONE, distances_from(links, np.array([level.argmin()]))[0], level)
    height = level * links.size + np.arange(links.size)
    return np.asarray(height[links.head] < height[links.tail])


class UpDown(Routing):
    """A shortest route that never goes up after it has gone down. Ties go to the first neighbour."""

    name = "up-down"
    reads = frozenset({"prev"})
    built_in = True

    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def _legal(self) -> tuple[Flags, Ints, Routing]:
        """Made at first use, so that a network too large to check is refused before any work."""
        network, links = self.network, self.network.links
        up = leads_up(links)
        gone_down = np.append(~up, False)  # The last entry is NONE's, for injection.
        # The legal routes are the paths of a graph with two copies of each node u: 2u, from which a packet
        # may still go up, and 2u + 1, from which it may not, and where it ends.
        link = np.tile(np.arange(len(links)), 2)
        second, up = np.arange(len(link)) >= len(links), up[link]
        tail = 2 * links.tail[link] + (second & ~up)
        head = 2 * links.head[link] + ~(second & up)
        order = np.lexsort((head, tail))
        legal = Links(2 * links.size, tail[order], head[order])
        doubled = ListedNetwork(network.name, range(legal.size), legal, directed=True)
        return gone_down, link[order], ShortestPaths(doubled)

    def recomputed(self, network: Network, kept: Flags) -> Routing:
        return UpDown(network)

    def offers(self, states: States) -> Offers:
        gone_down, link, shortest = self._legal
        copy = 2 * states.node + gone_down[states.via]
        offers = shortest.offers(States(copy, 2 * states.dst + 1, None, None, None))
        return offers._replace(link=link[offers.link])
