"""Which packets are sent. Every verdict on a routing is about some traffic."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import Floats, Ints, among_distinct, distinct, offsets, spans
from topocert.verify.network import Address, Network


class Flow(NamedTuple):
    source: int
    """The node at which its packets enter."""
    dst: int
    label: int
    """What the routing reads as `src`."""


class Traffic(ABC):
    """Flows, grouped by destination.

    Usually a destination is a node and a flow's label is its source. A subclass may give a node several
    destinations, and labels another meaning, as InfiniBand does with addresses and service levels.
    """

    network: Network
    description: str
    subject = "this instance"
    """The words with which the scope of a verdict on this traffic begins."""
    count: int
    """The number of flows."""

    @property
    def scope(self) -> str:
        """What a verdict under this traffic covers, in words."""
        return f"{self.subject}, {self.description}"

    @property
    @abstractmethod
    def destinations(self) -> Ints: ...

    @abstractmethod
    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        """The flows to some destinations: their sources, places in `block`, and labels. None starts where it ends."""

    def target(self, dst: Ints) -> Ints:
        """The node at which packets for each destination arrive."""
        return dst

    def ends(self, flow: Flow) -> tuple[Address, Address]:
        """The flow in the user's names."""
        return self.network.address(flow.source), self.network.address(flow.dst)


class AllPairs(Traffic):
    """From each endpoint to each other one. Unless they are listed, the endpoints are the network's senders."""

    def __init__(self, network: Network, endpoints: Ints | None = None, description: str = "") -> None:
        self.network = network
        if endpoints is None and network.senders is not None:
            endpoints = np.arange(network.links.size)[network.senders]
        self.endpoints = None if endpoints is None else distinct(endpoints)
        size = network.size if self.endpoints is None else len(self.endpoints)
        self.count = size * (size - 1)
        self._usual = size == network.size and not description
        between = "nodes" if self._usual else f"{size} endpoints"
        self.description = description or f"all pairs of {between}"

    @property
    def scope(self) -> str:
        return self.subject if self._usual else super().scope

    @property
    def destinations(self) -> Ints:
        return np.arange(self.network.size) if self.endpoints is None else self.endpoints

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        ends = self.destinations
        source = np.where(ends[:-1] < block[:, None], ends[:-1], ends[1:]).ravel()
        return source, np.repeat(np.arange(len(block)), len(ends) - 1), source


def own_traffic(network: Network, all_paths: bool) -> AllPairs:
    """With `all_paths`, the nodes that only pass packets on send and receive too."""
    return AllPairs(network, np.arange(network.links.size) if all_paths and network.senders else None)


class Flows(Traffic):
    """The listed pairs of node numbers. A flow from a node to itself never enters the network."""

    def __init__(self, network: Network, source: Ints, dst: Ints, *, rates: Floats | None = None) -> None:
        self.network, size = network, network.links.size
        self.has_rates, self._listed = rates is not None, (source, dst, rates)
        self.dst, self.source = np.divmod(distinct((dst * size + source)[source != dst]), size)
        self.count = len(self.source)
        self.description = f"{self.count} given flow{'s' * (self.count != 1)}"
        self._start = offsets(self.dst, network.size)

    def rate(self, source: Ints, dst: Ints) -> Floats:
        """What each of these flows sends: the sum of its listed rates, or without any, 1 for each listing."""
        pairs, sums = self._rates
        return sums[np.searchsorted(pairs, dst * self.network.size + source)]

    @cached_property
    def _rates(self) -> tuple[Ints, Floats]:
        source, dst, rates = self._listed
        pairs, place = among_distinct(dst * self.network.size + source)
        return pairs, np.bincount(place, rates).astype(float)

    @property
    def destinations(self) -> Ints:
        return distinct(self.dst)

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        counts = self._start[block + 1] - self._start[block]
        source = self.source[spans(self._start[block], counts)]
        return source, np.repeat(np.arange(len(block)), counts), source
