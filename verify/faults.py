"""A network, its routing and its traffic after some links have failed."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from topocert.verify.counterexample import Counterexample
from topocert.verify.delivery.replay import channel_json
from topocert.verify.graphs.links import NONE, Flags, Ints, Links
from topocert.verify.network import Address, ListedNetwork, Network, show
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.traffic import Traffic


def _other_way(network: Network) -> Ints:
    """The link that fails together with each. In a directed network, each fails alone."""
    return np.arange(len(network.links)) if network.directed else network.links.reverse


def cables(network: Network) -> Ints:
    """What can fail: one link of each cable."""
    return np.flatnonzero(_other_way(network) >= np.arange(len(network.links)))


def link_json(network: Network, link: int) -> list[Any]:
    """Its two ends, and its port where the network names ports."""
    channel = channel_json(network, (link, 0))
    return [channel[key] for key in ("from", "to", "port") if key in channel]


def show_link(network: Network, link: int) -> str:
    ends = (show(network.address(end[link])) for end in (network.links.tail, network.links.head))
    return ("→" if network.directed else "–").join(ends)


def without(
    network: Network, failed: Sequence[int], nodes: Sequence[int] = ()
) -> tuple[ListedNetwork, Flags]:
    """The network that is left when these links and nodes have failed, and which of the links it keeps."""
    links, gone, addresses = network.links, np.array(failed, np.int64), list(network.addresses)
    alive = np.ones(network.size, bool)
    for node in sorted(nodes, reverse=True):
        alive[node] = False
        del addresses[node]
    kept, number = alive[links.tail] & alive[links.head], np.cumsum(alive) - 1
    kept[gone] = kept[_other_way(network)[gone]] = False
    ports = None if links.ports is None else links.ports[kept]
    ends = number[links.tail[kept]], number[links.head[kept]]
    rest = Links(len(addresses), *ends, ports, _renumbered(kept)[links.reverse[kept]])
    lost = [f"node {show(network.address(node))}" for node in nodes]
    names = ", ".join(lost + [show_link(network, link) for link in failed])
    left = ListedNetwork(f"{network.name} without {names or 'failures'}", addresses, rest, network.directed)
    left.parameters = network.parameters
    return left, kept


def _renumbered(kept: Flags) -> Ints:
    """The new number of each link, or NONE. The extra last entry maps NONE to itself."""
    return np.append(np.where(kept, np.cumsum(kept) - 1, NONE), NONE)


class Unchanged(Routing):
    """A routing on the whole network, less its hops over failed links."""

    def __init__(self, routing: Routing, network: Network, kept: Flags) -> None:
        self.name, self.network, self.reads = routing.name, network, routing.reads
        self.assumptions = routing.assumptions
        self._routing, self._alive = routing, np.append(kept, True)
        self._old, self._new = np.append(np.flatnonzero(kept), NONE), _renumbered(kept)
        if "header" in self.reads:
            self.headers = routing.headers

    def for_message(self, message: str) -> Routing:
        return Unchanged(self._routing.for_message(message), self.network, self._alive[:-1])

    def confirm_unchanged(self) -> None:
        self._routing.confirm_unchanged()

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        return self._routing.first_headers(source, dst)

    def offers(self, states: States) -> Offers:
        offers = self._routing.offers(
            states if states.via is None else states._replace(via=self._old[states.via])
        )
        offers = offers.take(np.flatnonzero(self._alive[np.maximum(offers.link, NONE)]))
        link = offers.link
        return offers._replace(link=np.where(link < 0, link, self._new[np.maximum(link, NONE)]))

    def accelerated(self, seconds: float) -> Routing | None:
        if (fast := self._routing.accelerated(0)) is self._routing:
            return self
        return None if fast is None else Unchanged(fast, self.network, self._alive[:-1])


def _failed_hops(network: Network, kept: Flags) -> frozenset[tuple[Address, Address]]:
    """Of several links between two nodes, a function's hop takes the first, so only that one counts."""
    links, gone = network.links, np.flatnonzero(~kept)
    gone = gone[links.find(links.tail[gone], links.head[gone]) == gone]
    return frozenset((network.address(links.tail[link]), network.address(links.head[link])) for link in gone)


def after_failure(routing: Routing, traffic: Traffic, failed: Sequence[int]) -> tuple[Routing, Traffic]:
    """A routing that is computed from the graph is computed again. One that reads `failed` is told."""
    if not failed:
        return routing, traffic
    network, kept = without(routing.network, failed)
    traffic = copy.copy(traffic)
    traffic.network = network
    if routing.sees_failures:
        routing = routing.told_of(_failed_hops(routing.network, kept))
    return routing.recomputed(network, kept) or Unchanged(routing, network, kept), traffic


@dataclass(frozen=True)
class WithFailedLinks(Counterexample):
    """A counterexample in the network that is left when some links, and perhaps nodes, have failed."""

    failure: Counterexample
    links: list[list[Any]]
    nodes: list[Any]

    def to_json(self) -> dict[str, Any]:
        return {**self.failure.to_json(), "failed_links": self.links, "failed_nodes": self.nodes}

    def words(self) -> tuple[str, ...]:
        return self.failure.words()
