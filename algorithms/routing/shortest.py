"""Shortest-path routing on any network, computed from its links."""

import threading

import numpy as np

from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import Flags, Ints, among_distinct, offsets, spans
from topocert.verify.network import Network
from topocert.verify.routing import Offers, Routing, States


class ShortestPaths(Routing):
    """Go to the first neighbour, in node order, that is nearer; or with `every`, offer all that are (ECMP)."""

    built_in = True

    def __init__(self, network: Network, every: bool = False) -> None:
        self.network, self.choice = network, "oblivious" if every else None
        self.name = "ecmp" if every else "shortest"
        self._every = every
        self._latest = threading.local()

    def __reduce__(self) -> tuple[type, tuple[Network, object]]:
        return ShortestPaths, (self.network, self._every)

    def recomputed(self, network: Network, kept: Flags) -> Routing:
        return ShortestPaths(network, self._every)

    def offered_towards(self, dsts: Ints) -> Flags:
        """For each destination, which links lead nearer to it."""
        links = self.network.links
        distance = distances_to(links, dsts)
        ahead = distance.take(links.head, axis=1)
        return np.asarray((ahead < distance.take(links.tail, axis=1)) & (ahead >= 0))

    def _nearer_links(self, dsts: Ints) -> tuple[Ints, Ints, Ints]:
        """The destinations covered; the links offered; and where those of each (destination, node) start."""
        latest: tuple[Ints, Ints, Ints] | None = getattr(self._latest, "table", None)
        if latest is None or not np.isin(dsts, latest[0]).all():
            links = self.network.links
            found = np.flatnonzero(self.offered_towards(dsts))
            row = found // max(len(links), 1)  # Several times as fast as divmod.
            link = found - row * len(links)
            start = offsets(row * links.size + links.tail.take(link), len(dsts) * links.size)
            latest = self._latest.table = dsts, link, start
        return latest

    def offers(self, states: States) -> Offers:
        wanted, place = among_distinct(states.dst)
        dsts, link, start = self._nearer_links(wanted)
        entry = (np.searchsorted(dsts, wanted) * self.network.size).take(place) + states.node
        first = start.take(entry)
        counts = start.take(entry + 1) - first
        if not self._every:
            if counts.all():
                return Offers(None, link.take(first), None)
            counts = np.minimum(counts, 1)
        return Offers(np.repeat(np.arange(len(entry)), counts), link[spans(first, counts)], None)
