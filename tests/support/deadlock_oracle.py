"""Deadlock by brute force: play every move from the empty network. It shares no code with the checker."""

import itertools
import json
from functools import cache
from typing import NamedTuple

import networkx as nx
import numpy as np

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.certificates.building import certificate_of
from topocert.verify import checker
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.functions.stated_router import routing as stating
from topocert.verify.graphs.links import Links
from topocert.verify.hop import EJECT, Hop
from topocert.verify.messages import CausedFlows, Chains, NamedFlow
from topocert.verify.model import Model
from topocert.verify.network import ListedNetwork
from topocert.verify.traffic import Flows

MODELS = [
    Model(*setting)
    for setting in itertools.product(
        ("wormhole", "packet", "circuit"),
        ("adaptive", "oblivious", "port"),
        (False, True),
        ("one-packet", "shared"),
    )
]


class Sent(NamedTuple):
    """All about a packet but its channels."""

    src: int
    dst: int
    header: object = 0
    message: str = ""
    causes: tuple = ()
    """The places in `Case.flows` of those that it may cause."""


class Case(NamedTuple):
    links: list
    flows: list
    """Each is (src, dst), or (src, dst, class, causes)."""
    reads: tuple
    table: dict
    """From (node, dst, and what else is read) to a list of EJECT, (next, vc) or (next, vc, header)."""
    headers: dict | None = None
    """From (src, dst) to the headers that a packet may start with."""
    vnets: dict | None = None
    chains: list | None = None
    """If the flows are just what these chains of classes make of some pairs."""

    def offered(self, channel, sent):
        prev, node, (vc, _) = channel
        if node == sent.dst and "header" not in self.reads:
            return [EJECT]
        known = {**sent._asdict(), "prev": prev, "vc": vc}
        return self.table.get((node, sent.dst, *(known[name] for name in self.reads)), [])

    def hops_after(self, channel, sent):
        """Each is a channel, (tail, head, (vc, virtual network)), and the packet as it is then."""
        vnet = (self.vnets or {}).get(sent.message, 0)
        hops = [hop for hop in self.offered(channel, sent) if hop is not EJECT]
        return [
            ((channel[1], to, (vc, vnet)), sent._replace(header=header[0]) if header else sent)
            for to, vc, *header in hops
        ]

    def starts(self, flows=None):
        """For each way in which a packet of those flows can start, it and a channel that stands for its source."""
        for src, dst, *rest in self.flows if flows is None else map(self.flows.__getitem__, flows):
            for header in self.headers[src, dst] if self.headers else [0]:
                yield (src, src, (0, 0)), Sent(src if "src" in self.reads else -1, dst, header, *rest)

    def waits(self, channel, sent):
        """Each list holds the channels among which a packet may have to find a free one. EJECT is always free."""
        own = [hop for hop, _ in self.hops_after(channel, sent)]
        if EJECT not in self.offered(channel, sent):
            return [own]
        caused = [[hop for hop, _ in self.hops_after(*start)] for start in self.starts(sent.causes)]
        return [[*own, EJECT], *caused]

    def routing(self):
        size = max(map(max, self.links)) + 1
        links = Links.between(size, *np.array(self.links).T)
        network = ListedNetwork("the graph", range(size), links, directed=True)
        arguments = ", ".join(("node", "dst", *self.reads))
        hops = {
            state: [h if h is EJECT else Hop(*h[:2], header=h[2] if h[2:] else None) for h in offered]
            for state, offered in self.table.items()
        }
        function = eval(f"lambda {arguments}: table.get(({arguments}), [])", {"table": hops})
        if headers := self.headers:
            function = stating(headers=lambda src, dst: headers[src, dst])(function)
        return FunctionRouting(network, function, "the table")

    def check(self, model):
        routing = self.routing()
        traffic = Flows(routing.network, *np.array([flow[:2] for flow in self.flows]).T)
        if self.chains:
            traffic = Chains(traffic, self.chains)
        elif len(self.flows[0]) > 2:
            traffic = CausedFlows(routing.network, [NamedFlow(str(flow), *flow) for flow in self.flows])
        return check_deadlock(routing, traffic.on(self.vnets) if self.vnets else traffic, model)


def resource(channel, model):
    if channel is EJECT:
        return EJECT
    tail, head, vc = channel
    return (min(tail, head), max(tail, head), vc) if model.half_duplex else channel


def moves_of(case):
    """The graph of (channel, packet), with an edge for each hop; and whether every packet arrives."""
    graph, fine = nx.DiGraph(), True
    stack = list(case.starts())
    sources = set(stack)
    while stack:
        channel, sent = position = stack.pop()
        fine &= position in sources or channel[:2] in case.links
        offered, onward = case.offered(*position), case.hops_after(*position)
        fine &= bool(offered) and (EJECT not in offered or channel[1] == sent.dst)
        fine &= all(hop[0] != hop[1] for hop, _ in onward)
        stack += [ahead for ahead in onward if ahead not in graph]
        graph.add_edges_from((position, ahead) for ahead in onward)
    graph.remove_nodes_from(sources)
    return graph, fine and nx.is_directed_acyclic_graph(graph)


def dependency_graph(case, model):
    moves, graph = moves_of(case)[0], nx.DiGraph()
    graph.add_nodes_from(resource(channel, model) for channel, _ in moves)
    for position in moves:
        wanted = {hop for hops in case.waits(*position) for hop in hops} - {EJECT}
        graph.add_edges_from((resource(position[0], model), resource(hop, model)) for hop in wanted)
    return graph


def can_deadlock(case, model, most=30_000):
    """None if there are more than `most` configurations.

    A packet is (what was sent, the channels that it holds, whether its tail is still at its source). One that is
    ejected drains away, though if it causes another, not before that has a channel. The other could as well have
    been sent of its own accord. Any part of a configuration can be reached too, so only total standstill is sought.
    """
    waits, hops_after = cache(case.waits), cache(case.hops_after)

    def can_wait(position):
        return waits(*position) != [[EJECT]]

    first = dict.fromkeys(filter(can_wait, (hop for start in case.starts() for hop in hops_after(*start))))
    entering = [(sent, (hop,), model.switching != "packet") for hop, sent in first]
    seen, stack = {frozenset()}, [frozenset()]
    while stack:
        if len(seen) > most:
            return None
        packets = stack.pop()
        held = {resource(channel, model) for packet in packets for channel in packet[1]}
        tails = {resource(packet[1][0], model) for packet in packets}
        following, standstill = [], bool(packets)
        for packet in packets:
            (sent, channels, at_source), others = packet, packets - {packet}
            standstill &= any(_is_blocked(hops, held, tails, model) for hops in waits(channels[-1], sent))
            for hop, then in filter(can_wait, hops_after(channels[-1], sent)):
                if resource(hop, model) in held:
                    continue
                if at_source:
                    following.append(others | {(then, (*channels, hop), True)})
                if model.switching != "circuit":
                    following.append(others | {(then, (*channels[1:], hop), False)})
        if standstill:
            return True
        following += [packets | {packet} for packet in entering if resource(packet[1][0], model) not in held]
        for configuration in following:
            if configuration not in seen:
                seen.add(configuration)
                stack.append(configuration)
    return False


def _is_blocked(hops, held, tails, model):
    busy = [hop for hop in hops if resource(hop, model) in held]
    free_links = {hop[:2] for hop in hops if hop not in busy and hop is not EJECT}
    queues = model.buffers == "shared" and model.switching != "circuit"
    return (
        len(busy) == len(hops)
        or (model.choice == "oblivious" and bool(busy))
        or (model.choice == "port" and any(hop[:2] not in free_links for hop in busy))
        or (queues and any(resource(hop, model) in tails for hop in hops))
    )


def case_of_routes(routes, reads=("src", "prev", "vc")):
    """Each route is a list of nodes, or of (node, vc) where it comes by another virtual channel than 0."""
    links, flows, table = set(), set(), {}
    for route in routes:
        stops = [stop if isinstance(stop, tuple) else (stop, 0) for stop in route]
        src, dst = stops[0][0], stops[-1][0]
        flows.add((src, dst))
        for (prev, _), (node, vc), hop in zip(stops[:1] + stops, stops, stops[1:], strict=False):
            known = {"src": src, "prev": prev, "vc": vc}
            hops = table.setdefault((node, dst, *(known[name] for name in reads)), [])
            hops += [hop] * (hop not in hops)
            links.add((node, hop[0]))
    return Case(sorted(links), sorted(flows), reads, table)


def compare(case, model, most=30_000):
    """How the checker reached its verdict. Raises AssertionError if brute force disagrees, and
    checker.Invalid if the certificate does not stand.
    """
    result = case.check(model)
    if result.verdict != "unknown" and (certificate := certificate_of(result)):
        checker.check(json.loads(json.dumps(certificate)))
    kind = (result.counterexample or {}).get("kind")
    assert (kind == "undelivered") == (not moves_of(case)[1])
    if kind == "undelivered":
        return kind
    graph = dependency_graph(case, model)
    assert (result.facts["channels"], result.facts["dependencies"]) == (len(graph), graph.number_of_edges())
    if result.verdict == "unknown":
        return "unknown"
    truth = can_deadlock(case, model, most)
    if truth is None:
        return "too large for brute force"
    assert truth == (kind == "deadlock")
    if truth:
        return "deadlock"
    assert (result.evidence.rank is not None) == nx.is_directed_acyclic_graph(graph)
    if result.method == "sat":
        return "holds by SAT, out of reach" if "cannot get into place" in str(result) else "holds by SAT"
    return "holds by escapes" if "escape_channels" in result.facts else "holds by a rank"
