"""How a fabric forwards: by destination LID, and into the lane that the service level maps to."""

import numpy as np

from topocert.verify.delivery.state_graph import Route
from topocert.verify.fabric.model import (
    ANY,
    DROP,
    NO_ENTRY,
    UNKNOWN,
    Forwarding,
    LaneMaps,
    ServiceLevels,
    Settings,
    Wiring,
)
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.hop import Hop
from topocert.verify.network import Network
from topocert.verify.routing import Offers, Routing, State, States

PORTS = 256
LANE_ASSUMPTION = "Senders use the SL that is listed for a path, and each lane that a table names is enabled."
HOST_ASSUMPTION = (
    "No host maps an SL in use to VL15. The SL-to-VL tables cover switches only, so hosts are shown on VL0."
)


def _tables_alone(settings: Settings) -> str:
    """The assumption that the tables tell the whole routing, with what the files say of it."""
    assumed = (
        "The dumps show one moment, and switches forward by these tables alone, with no adaptive routing"
    )
    if settings.doubt:
        return f"{assumed}, although {settings.doubt}."
    if settings.static:
        return f"{assumed}: {settings.static}, which is static."
    return (
        f"{assumed}. No file names the routing engine, so it is taken to be static, which NVIDIA's default "
        "is not. To have that checked, add an opensm.log that goes back to when the tables were configured."
    )


class ByLid(Routing):
    """The tables as a routing. A destination is a LID, by its place in `Addresses`, and a label is an SL.

    With no `lanes`, all are merged into one. A packet that the fabric discards is offered no hop, and so is
    one that meets a row that no file gives.
    """

    name = "table"
    assumptions: tuple[str, ...]

    def __init__(
        self,
        network: Network,
        subnet: Wiring,
        forwarding: Forwarding,
        settings: Settings,
        lanes: LaneMaps | None,
    ) -> None:
        self.network, self.subnet, self.forwarding, self.lanes = network, subnet, forwarding, lanes
        self.settings = settings
        self.assumptions = (_tables_alone(settings), *forwarding.assumptions)
        if lanes:
            self.assumptions += (LANE_ASSUMPTION, *[HOST_ASSUMPTION] * lanes.hosts_assumed)
            by_level = len(lanes.distinct_levels) > 1
            self.reads = frozenset(["src"] * by_level + ["prev"] * lanes.depend_on_in_port)
        links, switches, nodes = subnet.links, subnet.switches, np.arange(subnet.size)
        self._column = np.minimum(nodes, switches)
        self._first_exit = self._column * PORTS + nodes - self._column
        self._exit = np.full(switches * PORTS + subnet.size - switches, NONE)
        self._exit[self._first_exit[links.tail] + subnet.out_port * (links.tail < switches)] = np.arange(
            len(links)
        )
        self._host_at = np.append(np.where(links.head < switches, NONE, links.head), subnet.size)
        """The host to which each link leads, or NONE. The last entry, for no link, is no destination's owner."""
        owner = forwarding.addresses.owner
        keeps = forwarding.port[np.arange(len(owner)), self._column[owner]] == 0
        self.target = np.where(keeps, owner, NONE)
        """Where each destination's packets arrive: nowhere, if a switch does not send its own LID to port 0."""

    def link(self, node: Ints, dst: Ints) -> Ints:
        """The link out of the port that the table gives, or NONE."""
        table = self.forwarding.port
        return np.asarray(
            self._exit[self._first_exit[node] + table.take(dst * table.shape[1] + self._column[node])]
        )

    def offers(self, states: States) -> Offers:
        link, lane = self.link(states.node, states.dst), None
        host = self._host_at[link]
        sent = (host == NONE) | (host == self.forwarding.addresses.owner[states.dst])
        if self.lanes and len(self.subnet.links):
            via = None if states.via is None else np.where(sent, states.via, NONE)
            lane = self.lanes.lane(link, via, states.src).astype(np.int64)
            sent &= lane < DROP
        if sent.all():
            return Offers(None, link, lane)
        rows = np.flatnonzero(sent)
        return Offers(rows, link[rows], None if lane is None else lane[rows])

    def why_stuck(self, route: Route) -> tuple[str, bool]:
        """Why a packet is offered no hop at the end of its route, and whether the files settle that."""
        subnet, (source, dst, sl) = self.subnet, route.flow
        via = route.channels[-1][0] if route.channels else NONE
        node = source if via == NONE else subnet.links.head[via]
        name, lid = subnet.names[node], self.forwarding.addresses.lid[dst]
        port, link = (
            self.forwarding.port[dst, self._column[node]],
            self.link(np.array([node]), np.array([dst])),
        )
        if self._host_at[link[0]] in (NONE, self.forwarding.addresses.owner[dst]):
            assert self.lanes
            ports = f" from port {subnet.in_port[via]} to port {port}" * int(node < subnet.switches)
            if self.lanes.lane(link, np.array([via]), np.array([sl]))[0] == UNKNOWN:
                files = " or ".join(self.lanes.files[:3])
                return (
                    f"The SL-to-VL table of {name}{ports} is not in {files} (a whole opensm-sl2vl.dump has it).",
                    False,
                )
            return f"{name} maps SL {sl}{ports} to VL15, which discards data.", True
        if link[0] != NONE:
            fault = f"sends LID {lid} to {subnet.names[subnet.links.head[link[0]]]}, which does not own it"
        elif node >= subnet.switches:
            fault = "has no active link"
        elif port == NO_ENTRY:
            fault = f"has no entry for LID {lid}"
        else:
            fault = f"sends LID {lid} to port {port}, which {'has no active link' if port else 'is the switch itself'}"
        where = f" (its table starts at {self.forwarding.places[node]})" if node < subnet.switches else ""
        return f"{name} {fault}{where}.", True


class FabricRouting(Routing):
    """A fabric's own routing, from node to node: a packet goes to the base LID, on its path's SL.

    A verdict on all traffic covers every LID, and so uses `laned`, or `merged`, which puts all lanes in one.
    """

    name = ByLid.name

    def __init__(
        self, merged: ByLid, lanes: LaneMaps | None, levels: ServiceLevels | None, unchecked: tuple[str, ...]
    ) -> None:
        """`unchecked` is what the files hold that no verdict on the tables covers."""
        self.network, self.merged, self.levels, self.unchecked = merged.network, merged, levels, unchecked
        self.laned = (
            ByLid(merged.network, merged.subnet, merged.forwarding, merged.settings, lanes)
            if lanes
            else merged
        )
        self.reads, self.assumptions = self.laned.reads, merged.assumptions
        if len(merged.forwarding.addresses.lid) > merged.network.size:
            self.assumptions += ("Of the LIDs of a port, only the base LID is followed.",)
        if lanes or levels or merged.settings.lanes:
            self.assumptions += (
                "A packet whose SL or lane is in no file is not discarded, and is shown on VL0.",
            )

    def offers(self, states: States) -> Offers:
        offers, lanes = self.merged.offers(states), self.laned.lanes
        if lanes is None or not len(offers.link):
            return offers
        rows = offers.rows
        _, dst, src, via, *_ = states.take(rows)
        sl = np.full(len(rows), 0 if src is None else ANY)
        if src is not None and self.levels:
            sl[:] = self.levels.of(src, dst)
        lane = np.where(sl == ANY, 0, lanes.lane(offers.link, via, sl % ANY) % UNKNOWN).astype(np.int64)
        return Offers(rows[lane != DROP], offers.link[lane != DROP], lane[lane != DROP])

    def hops(self, state: State) -> tuple[Hop, ...]:
        network = self.network
        node, dst, src, prev = (np.array([network.number(address)]) for address in state[:4])
        # Of parallel links, the packet came by the one in the previous node's table.
        via = np.array([NONE]) if state.prev == state.node else self.merged.link(prev, dst)
        offers = self.offers(self.states(node, dst, src, via, node * 0))
        lanes = offers.vcs
        return tuple(
            Hop(network.address(head), lane)
            for head, lane in zip(network.links.head[offers.link].tolist(), lanes.tolist(), strict=True)
            if self.merged.subnet.lid[dst] and (head != dst or self.merged.target[dst] == dst)
        )
