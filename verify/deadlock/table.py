"""Every reachable state and its hops in one table, for the questions that a dependency graph cannot answer.

Time and memory are linear in the hops: about 50 bytes for each.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from topocert.verify.deadlock.dependencies import Dependencies
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import (
    FailedRoute,
    longest_route,
    shortest_loop,
    smallest,
    without_failures,
)
from topocert.verify.delivery.state_graph import Channel, Route, StateGraph
from topocert.verify.graphs.links import NONE, Ints, Links, narrowed, offsets, spans
from topocert.verify.messages import Messages
from topocert.verify.model import Model
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.jit import HotLoop
from topocert.verify.traffic import Flow

MAX_HOPS = 2**27

Column = NDArray[Any]
"""Integers, of 32 bits or fewer where that is enough."""


class PacketPlace(NamedTuple):
    """A packet on a channel: the resource that it holds, and the state that the channel has brought it to."""

    resource: int
    state: int


Worm = tuple[PacketPlace, ...]
"""What one packet holds, from its tail to its header."""


@HotLoop
def _counting_sort(column: Any, start: Any, hops: Any) -> None:
    """While the hops are placed, `start[key + 1]` moves from the start of that key's run to its end."""
    for key in column:
        if key >= 0:
            start[key + 2] += 1
    for key in range(2, len(start)):
        start[key] += start[key - 1]
    for hop in range(len(column)):
        if column[hop] >= 0:
            hops[start[column[hop] + 1]] = hop
            start[column[hop] + 1] += 1


class Groups(NamedTuple):
    """The hops, grouped by some column."""

    start: Column
    hops: Column

    @classmethod
    def by(cls, column: Ints, size: int) -> "Groups":
        """Hops with NONE in the column are left out."""
        start, hops = np.zeros(size + 2, np.int32), np.empty(len(column), np.int32)
        _counting_sort.expect(2 * len(column))
        _counting_sort(np.ascontiguousarray(column), start, hops)
        return cls(start[:-1], hops)

    def of(self, keys: Ints) -> Ints:
        return self.hops[spans(self.start[keys], self.start[keys + 1] - self.start[keys])]

    def of_one(self, key: int) -> Ints:
        return self.hops[self.start[key] : self.start[key + 1]]


@dataclass(frozen=True, eq=False)
class HopTable:
    """Each state has a hop, and no packet can loop. A resource is a vertex of the dependency graph."""

    links: Links
    link_of: Ints
    """For each resource."""
    # For each state:
    node: Column
    dst: Column
    label: Column
    """That of a flow that starts in the state, if one does."""
    depth: Column
    """The fewest hops that bring a packet to the state. It is 0 only where a flow starts."""
    # For each hop, state after state:
    owner: Column
    link: Column
    vc: Column
    resource: Column
    successor: Column
    """NONE if the packet arrives."""
    # If the routing reads `header`:
    header: Column | None = None
    """For each state."""
    ejects: Column | None = None
    """For each state, whether its packet may leave the network instead."""
    written: Column | None = None
    """For each hop, the header after it."""
    # Under messages:
    arrives: Column | None = None
    """For each hop, whether its packet may leave the network after it."""
    sending_from: int | None = None
    """In the states from this one on, a packet has arrived, and waits to send one that starts as the row says."""
    _entries: dict[PacketPlace, tuple[Flow | None, list[PacketPlace]]] = field(default_factory=dict)

    @property
    def states(self) -> int:
        return len(self.node)

    @property
    def resources(self) -> int:
        return len(self.link_of)

    @cached_property
    def start(self) -> Column:
        return narrowed(offsets(self.owner, self.states))

    @cached_property
    def into(self) -> Groups:
        return Groups.by(self.successor, self.states)

    @cached_property
    def over(self) -> Groups:
        return Groups.by(self.resource, self.resources)

    def hops_of(self, state: int) -> range:
        return range(self.start[state], self.start[state + 1])

    def leaving(self, states: Ints) -> tuple[Ints, Ints, Ints]:
        """The hops of the states; for each, its state's place among them; and where those of each begin."""
        counts = self.start[states + 1] - self.start[states]
        return (
            spans(self.start[states], counts),
            np.repeat(np.arange(len(states)), counts),
            counts.cumsum() - counts,
        )

    def channel(self, hop: int) -> Channel:
        return int(self.link[hop]), int(self.vc[hop])

    def wanted(self, state: int) -> list[int]:
        """The resources that the state offers."""
        return list(map(int, self.resource[self.start[state] : self.start[state + 1]]))

    def places(self, hops: Ints | range) -> Iterator[PacketPlace]:
        return map(PacketPlace, self.resource[hops].tolist(), self.successor[hops].tolist())

    def hops_to(self, place: PacketPlace) -> Column:
        """They all take the same channel, from states that differ in where the packet was before."""
        hops = self.into.of_one(place.state)
        return np.compress(self.resource[hops] == place.resource, hops)

    def start_in(self, state: int) -> Route:
        """A packet that starts in the state."""
        flow = Flow(int(self.node[state]), int(self.dst[state]), int(self.label[state]))
        return Route(flow, (), () if self.header is None else (int(self.header[state]),))

    def sends(self, state: int) -> Route | None:
        """The packet that one in this state waits to send, if any."""
        return None if self.sending_from is None or state < self.sending_from else self.start_in(state)

    def route_through(self, places: Sequence[PacketPlace]) -> Route:
        """A packet whose first hop leads to the first of the places, and which goes on through the others."""
        first = self.hops_to(places[0])
        hops = [first[self.depth[self.owner[first]] == 0][0]]
        for before, place in pairwise(places):
            ways = self.hops_to(place)
            hops.append(ways[self.owner[ways] == before.state][0])
        start = self.start_in(self.owner[hops[0]])
        written = () if self.written is None else self.written[hops].tolist()
        return Route(start.flow, tuple(map(self.channel, hops)), (*start.headers, *written))

    def entries(self, place: PacketPlace) -> tuple[Flow | None, list[PacketPlace]]:
        """A flow whose first hop may lead to the place, if there is one; and the places that come before it."""
        if place not in self._entries:
            owners = self.owner[self.hops_to(place)]
            sources = owners[self.depth[owners] == 0][:1]
            flows = (self.start_in(source).flow for source in sources)
            self._entries[place] = next(flows, None), list(dict.fromkeys(self.places(self.into.of(owners))))
        return self._entries[place]


def depths(graph: StateGraph) -> Ints:
    """For each state, the fewest hops from injection. The rows are in that order."""
    furthest = np.maximum.accumulate(graph.successor)
    ends = [0, graph.injected]
    while ends[-1] < len(graph):
        ends.append(int(furthest[graph.start[ends[-1]] - 1]) + 1)
    return np.repeat(np.arange(len(ends) - 1), np.diff(ends))


def tabulate(exploration: Exploration, found: Dependencies, model: Model) -> HopTable | FailedRoute:
    """The table, or a packet that loops. There must be no dead end, and at most MAX_HOPS hops."""
    links = exploration.routing.network.links
    every_link, every_vc = np.divmod(np.arange(len(links) * found.vcs), found.vcs)
    vertex = np.searchsorted(found.resources, model.resource(links, every_link, every_vc)).astype(np.int32)

    def columns(graph: StateGraph) -> dict[str, Ints] | FailedRoute:
        if longest_route(graph) is None:
            return shortest_loop(graph)
        extra: dict[str, Column] = {}
        if graph.states.header is not None and graph.offers.header is not None:
            extra["header"] = graph.states.header.astype(np.int32)
            extra["written"] = graph.offers.header.astype(np.int32)
            extra["ejects"] = np.zeros(len(graph), bool) if graph.ejects is None else graph.ejects
        if isinstance(exploration.traffic, Messages):
            extra["arrives"] = graph.arrives
        return extra | {
            "node": graph.states.node.astype(np.int32),
            "dst": graph.states.dst,
            "label": np.pad(graph.labels, (0, len(graph) - graph.injected)),
            "depth": depths(graph).astype(np.int32),
            "owner": graph.owner.astype(np.int32),
            "link": graph.offers.link.astype(np.int32),
            "vc": graph.vc.astype(np.uint8),
            "resource": vertex[graph.offers.link * found.vcs + graph.vc],
            "successor": graph.successor.astype(np.int32),
        }

    # Filled in place, since joining blocks would take the memory twice. Pages that stay empty take none.
    whole: dict[str, Column] = {}
    filled: Counter[str] = Counter()
    loops: list[FailedRoute] = []
    for block in without_failures(exploration, columns, "Listing every state", loops):
        block["owner"] += filled["node"]
        block["successor"][block["successor"] != NONE] += filled["node"]
        for name, column in block.items():
            if name not in whole:
                whole[name] = np.empty(found.hops, column.dtype)
            whole[name][filled[name] : filled[name] + len(column)] = column
            filled[name] += len(column)
    if loop := smallest(loops):
        return loop
    joined: dict[str, Any] = {name: column[: filled[name]] for name, column in whole.items()}
    return HopTable(links, found.resources // MAX_VCS, **joined, _entries={})
