"""What an embedding is: copies of a guest placed on a host, and a host path for each guest link."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import Ints
from topocert.verify.network import MAX_LINKS, FormulaNetwork, Network
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import tracked


@dataclass(frozen=True, eq=False)
class Placement:
    guest: Network
    host: Network
    copies: int
    place_copy: Callable[[int], Ints]
    """The host number of each guest number, in one copy. Python integers where the host needs more than 62 bits."""
    name: str = "the map"

    @cached_property
    def images(self) -> Ints:
        """A row for each copy."""
        advice = "Try fewer copies, a smaller guest, or --method smt."
        refuse_above(MAX_LINKS, self.copies * self.guest.size, "there are {} guest nodes to place", advice)
        images: Ints = np.empty((self.copies, self.guest.size), number_type(self.host))
        for copy in tracked(range(self.copies), self.copies, "Placing the guest"):
            images[copy] = self.place_copy(copy)
        return images

    @property
    def two_way(self) -> bool:
        """Whether a link counts once for both directions. If either network is directed, each counts alone."""
        return not (self.guest.directed or self.host.directed)

    @cached_property
    def guest_links(self) -> tuple[Ints, Ints]:
        tail, head = self.guest.links.tail, self.guest.links.head
        return (tail[tail < head], head[tail < head]) if self.two_way else (tail, head)


def number_type(network: Network) -> type:
    return np.int64 if network.size <= 2**62 else object


def listable(network: Network, most: int = MAX_LINKS) -> bool:
    """Whether the network's links are few enough to list. One-way links always count, as only a list leads back."""
    if not isinstance(network, FormulaNetwork) or network.directed:
        return True
    return network.size * max(network.ports, 1) <= most


def around(network: Network, node: int) -> list[int]:
    """The numbers of a node's neighbours."""
    return list(map(network.number, network.neighbours(network.address(node))))


def listed(guest: Network, host: Network, copies: Sequence[Ints], name: str = "the map") -> Placement:
    """A placement from an array of host nodes for each copy."""
    return Placement(guest, host, len(copies), copies.__getitem__, name)


class Demand(NamedTuple):
    """Pairs of host nodes that need a path: one for each guest link whose ends are placed apart."""

    host: Network
    two_way: bool
    source: Ints
    target: Ints
    distance: Ints
    longest: int | None
    """The most hops that a path may have, if there is a bound."""
    congestion: int | None
    """What is asked for, if anything."""


class Paths(NamedTuple):
    """Path i is `nodes[start[i] : start[i + 1]]`, with both ends."""

    start: Ints
    nodes: Ints

    def hops(self) -> tuple[Ints, Ints]:
        inner = np.ones(len(self.nodes), bool)
        inner[self.start[1:] - 1] = False
        return self.nodes[inner], self.nodes[np.flatnonzero(inner) + 1]


PathFinder = Callable[[Demand], Paths]
"""Untrusted: what it gives is checked."""
