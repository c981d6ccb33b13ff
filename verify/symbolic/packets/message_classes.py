"""Classes of messages between all pairs of nodes, as a proof sees them.

Suppose that no virtual network waits for itself by way of others. In a deadlock, take the last one that holds a stuck
packet. Those after it are free, so its packets wait only for each other. So each may be proved safe on its own.
"""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from topocert.verify.messages import on_vnets, show_chains

ORDER_OF_VNETS = (
    "If no virtual network waits for itself by way of others, a deadlock shows within one of them."
)


class MessageClasses(NamedTuple):
    chains: Sequence[Sequence[str]] = ()
    vnets: Mapping[str, int] | None = None
    """By default all classes share one."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for chain in self.chains for name in chain))

    @property
    def are_well_formed(self) -> bool:
        return self.vnets is None or set(self.vnets) == set(self.names) != set()

    @property
    def vnet_of(self) -> list[int]:
        """For each class."""
        return [0 if self.vnets is None else self.vnets[name] for name in self.names]

    @property
    def causes(self) -> list[tuple[int, int]]:
        """Places in `names`: the first may cause the second."""
        places = ([self.names.index(name) for name in chain] for chain in self.chains)
        return list(dict.fromkeys(step for chain in places for step in pairwise(chain)))

    @property
    def causes_within_a_vnet(self) -> list[tuple[int, int]]:
        return [(a, b) for a, b in self.causes if self.vnet_of[a] == self.vnet_of[b]]

    @property
    def vnets_are_ordered(self) -> bool:
        order, vnet = TopologicalSorter[int](), self.vnet_of
        for a, b in self.causes:
            order.add(vnet[b], *{vnet[a]} - {vnet[b]})
        try:
            order.prepare()
        except CycleError:
            return False
        return True

    @property
    def description(self) -> str:
        return on_vnets(show_chains(self.chains, "all pairs of nodes"), self.vnets)


NO_MESSAGES = MessageClasses()
