"""A network, its routing and its traffic after some links have failed."""

import copy
from collections.abc import Sequence

import numpy as np

from topocert.verify.links import NONE, Flags, Ints, Links
from topocert.verify.network import ListedNetwork, Network, show
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.traffic import Traffic


def cables(links: Links) -> Ints:
    """One link of each cable. When a cable fails, so do both its directions."""
    return np.flatnonzero((links.reverse == NONE) | (links.reverse > np.arange(len(links))))


def without(network: Network, failed: Sequence[int]) -> tuple[ListedNetwork, Flags]:
    """The network that is left, and which of the links it keeps."""
    links, gone = network.links, np.array(failed, np.int64)
    kept = np.ones(len(links), bool)
    kept[gone] = False
    kept[[back for back in links.reverse[gone] if back != NONE]] = False
    ports = None if links.ports is None else links.ports[kept]
    rest = Links(
        links.size, links.tail[kept], links.head[kept], ports, _renumbered(kept)[links.reverse[kept]]
    )
    names = ", ".join(
        f"{show(network.address(links.tail[i]))}–{show(network.address(links.head[i]))}" for i in gone
    )
    left = ListedNetwork(
        f"{network.name} without {names or 'failures'}", network.addresses, rest, network.directed
    )
    left.parameters = network.parameters
    return left, kept


def _renumbered(kept: Flags) -> Ints:
    """The new number of each link. The extra last entry maps NONE to itself."""
    return np.append(np.cumsum(kept) - 1, NONE)


class Unchanged(Routing):
    """A routing that knows nothing of the failures. Its hops over failed links are no longer offered."""

    def __init__(self, routing: Routing, network: Network, kept: Flags) -> None:
        self.name, self.network, self.reads, self.oblivious = (
            routing.name,
            network,
            routing.reads,
            routing.oblivious,
        )
        self.assumptions = routing.assumptions
        self._routing, self._alive = routing, np.append(kept, True)
        self._old, self._new = np.append(np.flatnonzero(kept), NONE), _renumbered(kept)

    def offers(self, states: States) -> Offers:
        state, link, vc = self._routing.offers(
            states if states.via is None else states._replace(via=self._old[states.via])
        )
        alive = np.flatnonzero(self._alive[link])
        return Offers(
            alive if state is None else state[alive],
            self._new[link[alive]],
            None if vc is None else vc[alive],
        )

    def accelerated(self, states: int) -> Routing | None:
        return self if self._routing.accelerated(0) else None


def after_failure(routing: Routing, traffic: Traffic, failed: Sequence[int]) -> tuple[Routing, Traffic]:
    """A routing that is computed from the graph is computed again. Any other stays as it is."""
    if not failed:
        return routing, traffic
    network, kept = without(routing.network, failed)
    traffic = copy.copy(traffic)
    traffic.network = network
    return routing.recomputed(network, kept) or Unchanged(routing, network, kept), traffic
