"""The states of the packets for some destinations, and the hops that lead from each to the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints, offsets
from topocert.verify.routing import Offers, States
from topocert.verify.traffic import Flow

Channel = tuple[int, int]
"""A link and a virtual channel on it."""


class Route(NamedTuple):
    """A flow, and the channels that one of its packets has taken so far."""

    flow: Flow
    channels: tuple[Channel, ...]
    headers: tuple[int, ...] = ()
    """If the routing reads `header`, the numbers of the packet's: at its source, and after each channel."""

    def up_to(self, hops: int) -> "Route":
        return Route(self.flow, self.channels[:hops], self.headers[: hops + 1])


@dataclass(frozen=True, eq=False)
class StateGraph:
    """The reachable states of packets that have not arrived, nearest to injection first, and their hops."""

    states: States
    injected: int
    """The first rows, this many, are the states in which packets start."""
    labels: Ints
    """For each of those, the label of one flow that starts in it."""
    offers: Offers
    successor: Ints
    """For each offer, the row that it leads to, or NONE if the packet arrives or the hop is no link."""
    ejects: Flags | None = None
    """The rows in which a packet is at its destination and may leave or go on, if there are any."""
    with_ejections: "StateGraph | None" = None
    """If the routing reads `header`, the graph as it was found: with the states and offers that only eject."""

    def __len__(self) -> int:
        return len(self.states.node)

    @cached_property
    def owner(self) -> Ints:
        """For each offer, the row that makes it."""
        return self.offers.rows

    @cached_property
    def start(self) -> Ints:
        """The offers of row r are `start[r] .. start[r + 1] - 1`."""
        return offsets(self.owner, len(self))

    @cached_property
    def vc(self) -> Ints:
        return self.offers.vcs

    @property
    def asked(self) -> tuple[States, Offers]:
        """Each state in which the routing was asked, and its answers."""
        graph = self if self.with_ejections is None else self.with_ejections
        return graph.states, graph.offers

    @cached_property
    def arrives(self) -> Flags:
        """For each offer, whether the packet may leave the network after it. There must be no dead end."""
        if self.ejects is None:
            return np.asarray(self.successor == NONE)
        return np.asarray(np.append(self.ejects, True)[self.successor])

    @cached_property
    def _first_way_in(self) -> Ints:
        way = np.full(len(self) + 1, len(self.successor))
        np.minimum.at(way, self.successor, np.arange(len(self.successor)))
        return way

    def channel(self, offer: int) -> Channel:
        return int(self.offers.link[offer]), int(self.vc[offer])

    def route_to(self, row: int, *then: int) -> Route:
        """A shortest way for a packet to reach the state, followed by the given offers."""
        taken = list(reversed(then))
        while row >= self.injected:
            taken.append(self._first_way_in[row])
            row = self.owner[taken[-1]]
        flow = Flow(int(self.states.node[row]), int(self.states.dst[row]), int(self.labels[row]))
        taken.reverse()
        first, written = self.states.header, self.offers.header
        headers = () if first is None or written is None else (int(first[row]), *written[taken].tolist())
        return Route(flow, tuple(map(self.channel, taken)), headers)


def joined(levels: list[StateGraph]) -> StateGraph:
    """The levels of a search as one graph, without the columns that say nothing."""
    graph = levels[0]
    states, offers, successor = graph.states, graph.offers, graph.successor
    if len(levels) > 1:
        columns = zip(*(level.states for level in levels), strict=True)
        states = States._make(None if parts[0] is None else np.concatenate(parts) for parts in columns)
        firsts = np.cumsum([0, *map(len, levels)])
        parts = [
            (level.owner + first, level.offers.link, level.vc, level.successor)
            for level, first in zip(levels, firsts, strict=False)
        ]
        owner, link, vc, successor = map(np.concatenate, zip(*parts, strict=True))
        written = [level.offers.header for level in levels if level.offers.header is not None]
        offers = Offers(owner, link, vc, np.concatenate(written) if written else None)
    if offers.state is not None and np.array_equal(offers.state, np.arange(len(states.node))):
        offers = offers._replace(state=None)
    if offers.vc is not None and not offers.vc.any():
        offers = offers._replace(vc=None)
    return StateGraph(states, graph.injected, graph.labels, offers, successor)
