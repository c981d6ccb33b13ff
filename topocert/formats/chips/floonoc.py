"""FlooNoC's YAML, as floogen builds it. The nodes are its routers and its endpoints, by their names."""

import re
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from topocert.algorithms.routing.floonoc import (
    ByDestination,
    BySource,
    DimensionOrder,
    FlooRouting,
    PortRule,
    Stream,
)
from topocert.formats.text import counted
from topocert.verify.described.network import DescribedNetwork, Doubt
from topocert.verify.graphs.links import Flags, Ints, Links
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.traffic import Flows, Traffic

_DIRECTIONS = ("North", "East", "South", "West", "Eject")
_X_FIRST = {
    "XY": (True, True),
    "YX": (False, False),
    "XY_MIRRORED": (True, False),
    "YX_MIRRORED": (False, True),
}
"""For requests, and for responses."""


class FlooNetwork(DescribedNetwork):
    buffers = "shared"
    routing: FlooRouting

    def routings(self) -> Mapping[str, Callable[[], Routing]]:
        return {self.routing.name: lambda: self.routing}

    def traffic(self, all_paths: bool) -> Traffic:
        if all_paths:
            raise InputError(f"--all-paths does not apply to {self.name}, whose routers have no address")
        requests = self.routing.streams[0]
        manager, subordinate = np.meshgrid(
            np.flatnonzero(requests.senders), np.flatnonzero(requests.receivers)
        )
        flows = Flows(self, np.append(manager, subordinate), np.append(subordinate, manager))
        flows.description = "from each manager to each subordinate but itself, and back"
        return flows


class _Parts:
    """A built design, with a number for each node. An endpoint and its network interface are one node."""

    def __init__(self, path: Path, design: Any) -> None:
        graph, self.routing = design.graph, design.routing
        self.routers = graph.get_rt_nodes()
        endpoints = graph.get_ep_nodes(with_name=True)
        self.interfaces = [graph.get_node_obj(endpoint.get_ni_name(name)) for name, endpoint in endpoints]
        self.names = [router.name for router in self.routers] + [name for name, _ in endpoints]
        self.number = {part.name: number for number, part in enumerate(self.routers + self.interfaces)}
        for (name, _), interface in zip(endpoints, self.interfaces, strict=True):
            if sum(map(graph.is_link_edge, graph.out_edges(interface.name))) != 1:
                raise InputError(
                    f"{path} connects {name} more than once, but floogen wires only one link to it"
                )

    def flags(self, test: Callable[[Any], object]) -> Flags:
        return np.array([False] * len(self.routers) + [bool(test(part)) for part in self.interfaces])

    def links(self) -> tuple[Links, Ints]:
        """The links, and the number of the port that each leaves by."""
        graph = [router.outgoing for router in self.routers] + [[part.mgr_link] for part in self.interfaces]
        rows = [
            (tail, self.number[link.dest], port)
            for tail, outgoing in enumerate(graph)
            for port, link in enumerate(outgoing)
            if link is not None
        ]
        tail, head, port = np.array(sorted(rows), np.int64).reshape(-1, 3).T
        return Links(len(self.names), tail, head), port

    def dimension_order(self, x_first: bool) -> PortRule:
        routing = self.routing
        ids = [part.id - routing.xy_id_offset for part in self.routers + self.interfaces]
        masks = list(map(_mask, (routing.num_x_bits, routing.num_y_bits, routing.port_id_bits)))
        cut = [(id_.x & masks[0], id_.y & masks[1], id_.port_id & masks[2]) for id_ in ids]
        ports = [_mask((router.degree - 1).bit_length()) for router in self.routers]
        return DimensionOrder(np.array(cut).T, np.array(ports), x_first)

    def by_destination(self) -> PortRule:
        """An id that no rule covers leaves by port 0. A rule's port is only as wide as an id."""
        ports = np.zeros((len(self.routers), len(self.interfaces)), np.int64)
        for row, router in zip(ports, self.routers, strict=True):
            for rule in router.table.rules:
                row[rule.addr_range.start : rule.addr_range.end] = rule.dest.id & _mask(
                    self.routing.num_id_bits
                )
        return ByDestination(
            ports, np.array([0] * len(self.routers) + [part.id.id for part in self.interfaces])
        )

    def by_source(self) -> PortRule:
        with_id, steps = {part.id.id: self.number[part.name] for part in self.interfaces}, list[int]()
        for source in self.interfaces:
            for rule in source.table.routes:
                link = source.mgr_link
                for port, _ in rule.route or ():
                    node = self.number[link.dest]
                    steps += (self.number[source.name], with_id[rule.id.id], node, port)
                    link = self.routers[node].outgoing[port]
        return BySource(len(self.names), np.array(steps, np.int64).reshape(-1, 4).T)


def _mask(bits: int) -> int:
    """floogen declares a field of no bits as [-1:0], which has two."""
    return (1 << min(bits, 32)) - 1 if bits > 0 else 3


def read(path: Path, text: str) -> FlooNetwork:
    if not re.search(r"""\b(route_algo|network_type)["']?\s*:""", text):
        raise InputError(
            f"{path} is YAML, of which topocert reads only floogen's designs, and it has no route_algo. Give a "
            "network by its name, or as an edge list (.csv), GraphML or another format of docs/formats.md"
        )
    try:
        from topocert.formats.chips.floogen_design import built
    except ImportError as error:
        raise InputError(
            f"{path} is a design for floogen, which needs the extra floogen. In a clone: pip install '.[floogen]'"
        ) from error
    parts = _Parts(path, built(path, text))
    (links, port), algorithm = parts.links(), parts.routing.route_algo.name
    is_router = ~parts.flags(lambda _: True)
    if algorithm in _X_FIRST:
        there, back = map(parts.dimension_order, _X_FIRST[algorithm])
    elif algorithm in ("ID", "SRC"):
        there = back = parts.by_destination() if algorithm == "ID" else parts.by_source()
    else:
        raise InputError(f"{path} has the route_algo {algorithm}, which topocert does not know")
    named = _DIRECTIONS if algorithm in _X_FIRST else ()
    labels = [
        named[number] if routes and number < len(named) else number
        for number, routes in zip(port.tolist(), is_router[links.tail], strict=True)
    ]
    links = Links(links.size, links.tail, links.head, np.array(labels, object))
    network = FlooNetwork(str(path), parts.names, links)
    streams, remarks = _streams(parts, there, back)
    network.routing = FlooRouting(network, algorithm.lower().replace("_", "-"), port, is_router, streams)
    crossed = [f"In {path}, {what}." for what in _crossed(parts)][:1]
    network.routing.assumptions = (*remarks, *_faults_of_tables(parts), *crossed)
    network.doubts = (
        *(Doubt(f"In {path}, {what}.", FlooRouting) for what in _unmodelled(parts.routing)),
        *(Doubt(what, FlooRouting, only_harms=True) for what in crossed),
    )
    network.reading = (
        f"{counted(len(parts.routers), 'router')} and {counted(len(parts.interfaces), 'endpoint')}, "
        f"of which {streams[0].senders.sum():,} send requests and {streams[0].receivers.sum():,} answer them"
    )
    return network


def _streams(parts: _Parts, there: PortRule, back: PortRule) -> tuple[list[Stream], list[str]]:
    """The kinds of packet, requests first, and what is taken for granted about them."""
    managers, subordinates = parts.flags(lambda part: part.is_mgr()), parts.flags(lambda part: part.is_sbr())
    streams = [Stream(managers, subordinates, 0, there), Stream(subordinates, managers, 1, back)]
    names = "0 is req and 1 is rsp"
    if (wide := parts.flags(lambda part: getattr(part, "mgr_wide_port", None))).any():
        apart = str(parts.routing.decouple_rw) == "Phys"
        streams += [Stream(wide, subordinates, 2, there), Stream(subordinates, wide, 2 + apart, back)]
        names = "0 is req, 1 is rsp" + (
            ", 2 is wide writes and 3 is wide reads"
            if apart
            else " and 2 is wide, for writes and read data alike"
        )
    return streams, [
        f"The virtual channels stand for FlooNoC's physical links: {names}.",
        "As in the RTL that floogen writes, an endpoint passes nothing on, and a router has no way back through "
        "the port that a packet came by"
        + (", nor from the second dimension to the first." if isinstance(there, DimensionOrder) else "."),
    ]


def _faults_of_tables(parts: _Parts) -> Iterator[str]:
    """Where floogen's ID tables do not do what they seem to. Both are modelled, and explain a lost packet."""
    if parts.routing.route_algo.name == "ID":
        for node in np.flatnonzero(parts.flags(lambda part: part.is_only_mgr()))[:1]:
            yield (
                f"floogen's tables have no rule for an endpoint that is only a manager, such as {parts.names[node]}, "
                "so each router sends its responses out of port 0."
            )
        bits = parts.routing.num_id_bits
        if any(rule.dest.id > _mask(bits) for router in parts.routers for rule in router.table.rules):
            yield f"floogen's tables keep only {counted(bits, 'bit')} of a port's number, which is too few here."


def _crossed(parts: _Parts) -> Iterator[str]:
    for router in parts.routers:
        for port, (arriving, leaving) in enumerate(zip(router.incoming, router.outgoing, strict=True)):
            if arriving and leaving and arriving.source != leaving.dest:
                yield (
                    f"floogen wires port {port} of {router.name} from {arriving.source} but to {leaving.dest}, which "
                    "crosses its handshakes and responses. The design is judged as it was meant; src_dir and dst_dir "
                    "on that router's connections mend the wiring"
                )


def _unmodelled(routing: Any) -> Iterator[str]:
    if routing.en_collective:
        yield "multicast, barriers or reductions are enabled, which topocert does not model"
    if (
        routing.num_vc_id_bits
        or str(routing.decouple_rw) == "Vc"
        or str(routing.vc_impl) not in ("None", "VcNaive")
    ):
        yield "num_vc_id_bits, decouple_rw or vc_impl asks for virtual channels, which topocert does not model"
    if not routing.use_id_table:
        yield "use_id_table is false, so destinations are cut from addresses, which topocert does not model"
    if routing.route_algo.is_dor_algo and routing.port_id_bits < 1:
        yield "port_id_bits leaves out a field that FlooNoC's routers read"
    if not (found := version("floogen")).startswith("0.9."):
        yield f"the routes are those of floogen {found}, but topocert knows only the routers of 0.9"
