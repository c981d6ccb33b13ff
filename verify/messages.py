"""Messages that cause messages, and the virtual networks that keep their classes apart.

A packet that causes another keeps its channels until the other can take its first one. The other may also be sent
of its own accord, so it reaches no new state. All that changes is what a packet can wait for when it has arrived.
"""

import copy
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from topocert.verify.graphs.links import Ints, distinct, spans
from topocert.verify.network import Address, Network
from topocert.verify.routing import MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import AllPairs, Flow, Flows, Traffic


class Messages(Traffic):
    """Each flow is of some *kind*, which has a class and may cause certain other kinds.

    On arrival, a packet may cause any flow of those kinds that starts where it ends.
    A destination is a kind and a node: `kind * network.size + node`. A flow's label is its source.
    """

    classes: tuple[str, ...]
    class_of: Ints
    """For each kind, its place in `classes`."""
    causes: Sequence[Sequence[int]]
    """For each kind."""
    pairs: Traffic
    """Who sends to whom, whatever the class."""
    vnets: Mapping[str, int] | None = None
    """The virtual network of each class. By default they share one."""
    _what: str

    def on(self, vnets: Mapping[str, int]) -> Self:
        """The same messages on these virtual networks."""
        known = set(self.classes)
        if unknown := [name for name in vnets if name not in known]:
            raise InputError(
                f"--vnets names '{unknown[0]}', but the classes are {', '.join(self.classes):.200}"
            )
        if missing := [name for name in self.classes if name not in vnets]:
            raise InputError(f"--vnets gives no virtual network for the class '{missing[0]}'")
        messages = copy.copy(self)
        messages.vnets = {name: vnets[name] for name in self.classes}
        return messages

    @property
    def vnet_numbers(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.vnets.values()))) if self.vnets else (0,)

    @property
    def description(self) -> str:  # type: ignore[override]
        return on_vnets(self._what, self.vnets)

    def kind(self, dst: Ints) -> Ints:
        return dst // self.network.size

    def target(self, dst: Ints) -> Ints:
        return dst % self.network.size

    def ends(self, flow: Flow) -> tuple[Address, Address]:
        return self.network.address(flow.source), self.network.address(flow.dst % self.network.size)

    def message(self, flow: Flow) -> str:
        return self.classes[int(self.class_of[flow.dst // self.network.size])]

    def name(self, flow: Flow) -> str:
        """What the user calls the flow."""
        return self.message(flow)

    @abstractmethod
    def _nodes_from(self, source: int, kind: int) -> Ints:
        """Where the flows of that kind from that node end."""

    def caused(self, dst: int) -> Ints:
        """The destinations of the flows that a packet for `dst` may cause."""
        kind, node = divmod(dst, self.network.size)
        each = [self._nodes_from(node, other) + other * self.network.size for other in self.causes[kind]]
        return np.concatenate([np.empty(0, np.int64), *each])

    def matches(self, arrivals: Ints, starts: Ints) -> tuple[Ints, Ints]:
        """The places of each pair in which an arrival may cause a start. Each is `kind * network.size + node`."""
        size, counts = self.network.size, np.array(list(map(len, self.causes)), np.int64)
        caused = np.array([kind for kinds in self.causes for kind in kinds], np.int64)
        kind, order = self.kind(arrivals), np.argsort(starts, kind="stable")
        arrival = np.arange(len(arrivals)).repeat(counts[kind])
        wanted = (
            caused[spans((counts.cumsum() - counts)[kind], counts[kind])] * size + arrivals[arrival] % size
        )
        first, last = (np.searchsorted(starts[order], wanted, side) for side in ("left", "right"))
        return arrival.repeat(last - first), order[spans(first, last - first)]


def show_vnets(vnets: Mapping[str, int]) -> str:
    return ",".join(f"{name}={number}" for name, number in vnets.items())


def on_vnets(what: str, vnets: Mapping[str, int] | None) -> str:
    if vnets is None or len(set(vnets.values())) == 1:
        return f"{what}, on one virtual network"
    return f"{what}, on the virtual networks {show_vnets(vnets)}"


def show_chains(chains: Sequence[Sequence[str]], pairs: str) -> str:
    return f"the messages {', '.join(map('>'.join, chains))} between {pairs}"


class Chains(Messages):
    """Every class is sent between all the pairs, and may cause the next class of its chain. A kind is a class."""

    def __init__(self, pairs: Traffic, chains: Sequence[Sequence[str]]) -> None:
        _ = pairs.network.links  # A network that is too large is refused before its nodes are listed.
        if not np.array_equal(pairs.target(pairs.destinations), pairs.destinations):
            raise InputError(f"--messages needs traffic between nodes, not {pairs.description}")
        self.network, self.pairs, self.subject = pairs.network, pairs, pairs.subject
        self.classes = tuple(dict.fromkeys(name for chain in chains for name in chain))
        self.class_of, self.count = np.arange(len(self.classes)), pairs.count * len(self.classes)
        steps = dict.fromkeys(step for chain in chains for step in pairwise(chain))
        self.causes = [[self.classes.index(b) for a, b in steps if a == name] for name in self.classes]
        self._what = show_chains(chains, pairs.description)

    @property
    def destinations(self) -> Ints:
        return (self.class_of[:, None] * self.network.size + self.pairs.destinations).ravel()

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        return self.pairs.sent_to(self.target(block))

    def _nodes_from(self, source: int, kind: int) -> Ints:
        ends = self.pairs.destinations
        if type(self.pairs) is AllPairs:
            return np.compress(ends != source, ends)
        sources, place, _ = self.pairs.sent_to(ends)
        return distinct(ends[place[sources == source]])


class NamedFlow(NamedTuple):
    name: str
    source: int
    target: int
    message: str
    causes: tuple[int, ...]
    """Places in the list of flows. Each of them starts where this one ends."""


class CausedFlows(Messages):
    """Only the listed flows. Those with the same class, end and effects are of one kind."""

    def __init__(self, network: Network, flows: Sequence[NamedFlow]) -> None:
        assert all(flow.source != flow.target for flow in flows)
        assert all(flows[other].source == flow.target for flow in flows for other in flow.causes)
        self.network, size = network, network.links.size
        classes = {name: place for place, name in enumerate(dict.fromkeys(flow.message for flow in flows))}
        keys = [(classes[flow.message], flow.target, flow.causes) for flow in flows]
        kinds = {key: kind for kind, key in enumerate(dict.fromkeys(keys))}
        self.classes = tuple(classes)
        self.class_of, self._ends = np.array([key[:2] for key in kinds], np.int64).T
        self.causes = [sorted({kinds[keys[other]] for other in causes}) for _, _, causes in kinds]
        self._names = {(kinds[key], flow.source): flow.name for key, flow in zip(keys, flows, strict=True)}
        self._kind, self._source = np.divmod(distinct(np.array([k * size + s for k, s in self._names])), size)
        self.pairs, self.count = Flows(network, self._source, self._ends[self._kind]), len(self._source)
        causing = sum(bool(flow.causes) for flow in flows)
        self._what = f"{len(flows)} given flow{'s' * (len(flows) != 1)}, of which {causing} may cause another"

    @property
    def destinations(self) -> Ints:
        return np.asarray(np.arange(len(self._ends)) * self.network.size + self._ends)

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        first, last = (np.searchsorted(self._kind, self.kind(block) + step) for step in (0, 1))
        source = self._source[spans(first, last - first)]
        return source, np.arange(len(block)).repeat(last - first), source

    def name(self, flow: Flow) -> str:
        return self._names[flow.dst // self.network.size, flow.source]

    def _nodes_from(self, source: int, kind: int) -> Ints:
        return np.array([self._ends[kind]] if (kind, source) in self._names else [], np.int64)


class ByMessage(Routing):
    """A routing for the destinations of some messages. Each virtual network has its own copy of its channels."""

    def __init__(self, given: Routing, messages: Messages) -> None:
        self.given, self._messages, self.vnets = given, messages, messages.vnet_numbers
        self.name, self.network, self.reads = given.name, given.network, given.reads - {"message"}
        self.assumptions, self.built_in = given.assumptions, given.built_in
        if "header" in self.reads:
            self.headers = given.headers
        self.treats_alike = "message" not in given.reads
        self._routings = [given] if self.treats_alike else list(map(given.for_message, messages.classes))
        place = {number: place for place, number in enumerate(self.vnets)}
        by_class = np.array(
            [place[messages.vnets[name]] if messages.vnets else 0 for name in messages.classes]
        )
        self._vnet = by_class[messages.class_of]

    def lanes(self, vc: Ints, kind: Ints | int) -> Ints:
        """What `Offers.vc` holds for these virtual channels of the given routing."""
        if (vcs := int(vc.max(initial=0)) + 1) * len(self.vnets) > MAX_VCS:
            raise InputError(
                f"{len(self.vnets)} virtual networks of {vcs} each need more than {MAX_VCS} virtual channels"
            )
        lanes: Ints = vc * len(self.vnets) + self._vnet[kind]
        return lanes

    def _by_class(self, dst: Ints) -> list[tuple[Routing, Ints]]:
        """Each routing that serves some of the destinations, and their places."""
        if self.treats_alike or not len(dst):
            return [(self._routings[0], np.arange(len(dst)))]
        of = self._messages.class_of[self._messages.kind(dst)]
        return [(self._routings[number], np.flatnonzero(of == number)) for number in distinct(of).tolist()]

    def offers(self, states: States) -> Offers:
        by_node, parts = states._replace(dst=self._messages.target(states.dst)), []
        for routing, rows in self._by_class(states.dst):
            some = routing.offers(by_node.take(rows))
            parts.append((rows[some.rows], some.link, some.vcs, *[some.header] * ("header" in self.reads)))
        offers = Offers(*map(np.concatenate, zip(*parts, strict=True)))
        offers = offers.take(np.argsort(offers.rows, kind="stable")) if len(parts) > 1 else offers
        return offers._replace(vc=self.lanes(offers.vcs, self._messages.kind(states.dst[offers.rows])))

    def first_headers(self, source: Ints, dst: Ints) -> tuple[Ints, Ints]:
        parts = []
        for routing, rows in self._by_class(dst):
            flow, header = routing.first_headers(source[rows], self._messages.target(dst[rows]))
            parts.append((rows[flow], header))
        flow, header = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(flow, kind="stable")
        return flow[order], header[order]

    def confirm_unchanged(self) -> None:
        self.given.confirm_unchanged()

    def accelerated(self, seconds: float) -> Routing | None:
        fast = copy.copy(self)
        fast._routings = []
        for routing in self._routings:
            if (quicker := routing.accelerated(seconds / len(self._routings))) is None:
                return None
            fast._routings.append(quicker)
        return self if fast._routings == self._routings else fast
