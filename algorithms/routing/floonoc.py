"""FlooNoC's routers, as hw/floo_route_select.sv and hw/floo_router.sv have them.

A router picks an output port by its number. Each connection has several physical links side by side, such as one for
requests and one for responses. Here each of those is a virtual channel, which a packet keeps.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from topocert.verify.graphs.links import NONE, Flags, Ints
from topocert.verify.network import Network
from topocert.verify.routing import Offers, Routing, States

NORTH, EAST, SOUTH, WEST, EJECT = range(5)


class PortRule(Protocol):
    reads: frozenset[str]

    def port(self, states: States, entry: Ints) -> Ints:
        """The port by which each packet leaves, given the one by which it came. NONE if it cannot leave."""


class DimensionOrder:
    reads = frozenset[str]()

    def __init__(self, ids: Ints, port_mask: Ints, x_first: bool) -> None:
        """`ids` has the rows x, y and port_id, by node. A router keeps the bits of a port that `port_mask` has."""
        self.ids, self.port_mask, self.x_first = ids, port_mask, x_first

    def port(self, states: States, entry: Ints) -> Ints:
        x, y, local = self.ids
        dx, dy = x[states.dst] - x[states.node], y[states.dst] - y[states.node]
        along_x = dx != 0 if self.x_first else dy == 0
        port = np.where(along_x, np.where(dx < 0, WEST, EAST), np.where(dy < 0, SOUTH, NORTH))
        port = np.where((dx == 0) & (dy == 0), EJECT + local[states.dst], port) & self.port_mask[states.node]
        # The crossbar has no wires from the second dimension back to the first. The ports along x are odd.
        turns_back = (
            (entry < EJECT) & (port < EJECT) & (entry % 2 != self.x_first) & (port % 2 == self.x_first)
        )
        return np.where(turns_back, NONE, port)


class ByDestination:
    reads = frozenset[str]()

    def __init__(self, ports: Ints, ids: Ints) -> None:
        """`ports` has a row for each node, and a column for each id that `ids` gives a destination."""
        self.ports, self.ids = ports, ids

    def port(self, states: States, entry: Ints) -> Ints:
        return self.ports[states.node, self.ids[states.dst]]


class BySource:
    reads = frozenset({"src"})

    def __init__(self, size: int, steps: Ints) -> None:
        """`steps` has the rows source, destination, router and port. No route passes a router twice."""
        self.size = size
        keys = self._keys(*steps[:3])
        order = np.argsort(keys)
        self.keys, self.ports = np.append(keys[order], size**3), np.append(steps[3, order], NONE)

    def _keys(self, src: Ints, dst: Ints, node: Ints) -> Ints:
        return (dst * self.size + src) * self.size + node

    def port(self, states: States, entry: Ints) -> Ints:
        assert states.src is not None
        keys = self._keys(states.src, states.dst, states.node)
        place = np.searchsorted(self.keys, keys)
        return np.where(self.keys[place] == keys, self.ports[place], NONE)


class Stream(NamedTuple):
    """One kind of packet: who sends it to whom, on which physical link, and by which rule."""

    senders: Flags
    receivers: Flags
    vc: int
    rule: PortRule


class FlooRouting(Routing):
    choice = "oblivious"
    buffers = "shared"
    parts_classes = True

    def __init__(
        self, network: Network, name: str, port: Ints, is_router: Flags, streams: Sequence[Stream]
    ) -> None:
        """`port` is the number of the port by which each link leaves. Streams on one physical link share a rule."""
        self.network, self.name, self.is_router, self.streams = network, name, is_router, streams
        self.reads = frozenset({"prev", "vc"}).union(*(stream.rule.reads for stream in streams))
        links = network.links
        self._entry = port[links.reverse]
        # The last column stands for every port that leads nowhere.
        self._link_at = np.full((network.size, port.max(initial=0) + 2), NONE)
        self._link_at[links.tail, port] = np.arange(len(links))

    def offers(self, states: States) -> Offers:
        assert states.via is not None and states.vc is not None
        fresh, found = np.flatnonzero(states.via == NONE), []
        # An endpoint passes nothing on, so a packet that comes to the wrong one ends there.
        passing = (states.via != NONE) & self.is_router[states.node]
        for vc, rule in {stream.vc: stream.rule for stream in self.streams}.items():
            sent = np.zeros(len(fresh), bool)
            for stream in self.streams:
                if stream.vc == vc:
                    sent |= stream.senders[states.node[fresh]] & stream.receivers[states.dst[fresh]]
            starting, rows = fresh[sent], np.flatnonzero(passing & (states.vc == vc))
            entry = self._entry[states.via[rows]]
            port = rule.port(states.take(rows), entry)
            wired = (port != NONE) & (port != entry)
            row = np.append(starting, rows[wired])
            port = np.append(np.zeros_like(starting), port[wired]).clip(max=self._link_at.shape[1] - 1)
            found.append(np.stack((row, self._link_at[states.node[row], port], np.full_like(row, vc))))
        every = np.concatenate(found, axis=1)
        return Offers(*every[:, np.argsort(every[0], kind="stable")])
