"""The table routing of gem5's Garnet, which follows the weights of the links.

Of the links that begin a path of least weight to the destination, a router keeps the lightest. It draws one of
those at random, and the packet then waits for that one.
"""

from collections.abc import Mapping

import numpy as np

from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import ListedNetwork, Network, show
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.runtime.errors import InputError

MAX_WEIGHT = 2**30
"""Sums of such weights are exact in floating point."""


class LightestLinks(ShortestPaths):
    """Garnet's rule on one virtual network. A link of weight 0 is not part of it."""

    built_in = False

    def __init__(self, network: Network, weight: Ints) -> None:
        super().__init__(network, every=True)
        self.name, self.buffers, self.weight = "garnet", "one-packet", weight

    def __reduce__(self) -> tuple[type, tuple[Network, object]]:
        return LightestLinks, (self.network, self.weight)

    def recomputed(self, network: Network, kept: Flags) -> Routing:
        return LightestLinks(network, self.weight[kept])

    def weights_to(self, dsts: Ints) -> Ints:
        """For each destination, the least weight of a path from each node, or NONE."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        links, used = self.network.links, self.weight > 0
        backwards = csr_array((self.weight[used], (links.head[used], links.tail[used])), (links.size,) * 2)
        return np.nan_to_num(dijkstra(backwards, indices=dsts), posinf=NONE).astype(np.int64)

    def offered_towards(self, dsts: Ints) -> Flags:
        links, far = self.network.links, self.weights_to(dsts)
        ahead = far[:, links.head]
        on_the_way = (self.weight > 0) & (ahead >= 0) & (ahead + self.weight == far[:, links.tail])
        candidates, busy = np.where(on_the_way, self.weight, MAX_WEIGHT + 1), np.flatnonzero(links.degree)
        lightest = np.minimum.reduceat(candidates, links.start[busy], axis=1)
        return np.asarray(on_the_way & (candidates == lightest.repeat(links.degree[busy], axis=1)))


def by_stated_weights(network: Network) -> LightestLinks:
    """The rule on any network whose file or graph gives each link a weight."""
    stated = network.weights if isinstance(network, ListedNetwork) else {}
    links, weights = network.links, []
    if links.has_parallel:
        raise InputError(f"{network.name} has parallel links, which garnet routing does not allow")
    for ends in zip(*(map(network.address, end.tolist()) for end in (links.tail, links.head)), strict=True):
        values = {_whole(value) for value in stated.get(ends, [None])}
        if len(values) > 1 or not 1 <= (weight := values.pop()) <= MAX_WEIGHT:
            given = " and ".join(map(repr, stated.get(ends, [None])))[:80]
            raise InputError(
                f"garnet routing needs one weight, a positive whole number, on each link of {network.name}, "
                f"but the link from {show(ends[0])} to {show(ends[1])} has {given.replace('None', 'none')}"
            )
        weights.append(weight)
    return LightestLinks(network, np.array(weights, np.int64))


def _whole(value: object) -> int:
    try:
        return int(number) if (number := float(str(value))).is_integer() else 0
    except ValueError:
        return 0


class VirtualNetworks(Routing):
    """Several routings by destination, side by side. Each keeps to the virtual channel that is its key.

    A source may send on any that `members` says both it and the destination are attached to.
    """

    reads = frozenset({"prev", "vc"})
    choice = "oblivious"

    def __init__(self, name: str, parts: Mapping[int, Routing], members: Mapping[int, Flags]) -> None:
        first = next(iter(parts.values()))
        self.name, self.network, self.buffers = name, first.network, first.buffers
        self.parts, self.members = parts, members

    def recomputed(self, network: Network, kept: Flags) -> Routing | None:
        parts = {vc: again for vc, part in self.parts.items() if (again := part.recomputed(network, kept))}
        return VirtualNetworks(self.name, parts, self.members) if len(parts) == len(self.parts) else None

    def offers(self, states: States) -> Offers:
        assert states.via is not None
        found = []
        for vc, part in self.parts.items():
            sends = self.members[vc][states.node] & self.members[vc][states.dst]
            rows = np.flatnonzero(np.where(states.via == NONE, sends, states.vc == vc))
            offers = part.offers(States(states.node[rows], states.dst[rows], None, None, None))
            # The hops of the other virtual networks must not hide that this one has none.
            stuck = np.delete(rows, offers.rows)
            row, link = np.append(rows[offers.rows], stuck), np.append(offers.link, np.full_like(stuck, NONE))
            found.append(np.stack((row, link, np.full_like(row, vc))))
        every = np.concatenate(found, axis=1)
        return Offers(*every[:, np.argsort(every[0], kind="stable")])
