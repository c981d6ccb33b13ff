"""Check a topocert certificate, with the standard library alone:  python checker.py CERTIFICATE.json

Exit status: 0 valid, whichever verdict it certifies; 1 invalid; 2 not a certificate, or no way to answer.

This file shares no code with topocert, and trusts nothing but the subject: the links, the routing table or
map, and the flows. From these it derives the reachable states and their dependencies itself. It never runs
anything that the file holds. It visits each row once, and searches only to show that no embedding exists.
The names in the file are only labels: it cannot tell whether what is listed deserves them.
"""

import gc
import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cache, cached_property
from itertools import count, filterfalse, repeat
from math import inf
from typing import Any

FORMAT = "topocert-certificate/2"
EXTENDED_FORMAT = (
    "topocert-certificate/3"  # The same, and it may have headers, messages or the choice "port".
)
EJECT = ("eject", 0, None)  # in place of a hop
MAX_TRIES = 2**20  # at placing a part of a guest

Channel = tuple[Any, int]  # a link, or None for a hop over no link; and a virtual channel
Hop = tuple[Any, int, Any]  # a channel, and the header after it or None
Hops = dict[Hop, int]  # the state to which each hop leads


class Unreadable(Exception):
    """The text is not a certificate at all."""


class Invalid(Exception):
    """The certificate does not prove its verdict."""


class TooLong(Invalid):
    """The checker gave up."""


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def whole(value: Any, below: float = inf) -> int:
    if type(value) is not int or not 0 <= value < below:
        raise Invalid(f"{value!r:.40} is not a whole number below {below}")
    return value


class Graph:
    """Nodes and one-way links are numbered by their places. "opposite" has a link's other direction, or null."""

    def __init__(self, network: Any, built_in: bool) -> None:
        self.size, links = len(network["nodes"]), network["links"]
        need(len(set(map(repr, network["nodes"]))) == self.size > 0, "the nodes are missing or repeated")
        self.tail, self.head, self.opposite = [*links["tail"]], [*links["head"]], [*links["opposite"]]
        for ends in (self.tail, self.head):
            need(set(map(type, ends)) <= {int} and set(ends) <= set(range(self.size)), "a link ends nowhere")
        for link, (u, v, back) in enumerate(zip(self.tail, self.head, self.opposite, strict=True)):
            if u == v or (back is not None and (self.opposite[whole(back)] != link or self.head[back] != u)):
                raise Invalid(f"link {link} is a loop, or has the wrong opposite")
        kind = "the built-in" if built_in else "the listed network, labelled"
        self.title = f"{kind} {network['name']!r} ({self.size} nodes)"

    def links(self) -> Iterator[tuple[int, int]]:
        return zip(self.tail, self.head, strict=True)

    @cached_property
    def into(self) -> list[list[int]]:
        into: list[list[int]] = [[] for _ in range(self.size)]
        for u, v in self.links():
            into[v].append(u)
        return into

    def distances_to(self, target: int, limit: float = inf) -> dict[int, int]:
        distance, queue = {target: 0}, [target]
        for node in queue:
            for other in self.into[node]:
                if other not in distance and distance[node] < limit:
                    distance[other] = distance[node] + 1
                    queue.append(other)
        return distance


class Routing:
    """A rule is a state, [node, label, previous link, virtual channel], and then its hops. What the routing does
    not read is null, as is the previous link at injection. The table names the rules for each destination.

    If the routing reads a header, that ends each rule and each hop, and a packet arrives only by the hop "eject".
    With several virtual networks, the routing reads a hop's virtual channel divided by their number.
    """

    def __init__(self, subject: Any, built_in: Container[str]) -> None:
        self.graph = graph = Graph(subject["network"], "network" in built_in)
        routing, traffic = subject["routing"], subject["traffic"]
        self.reads = set(routing["reads"])
        need(self.reads <= {"src", "prev", "vc", "header"}, "the routing reads something unknown")
        self.has_header, self.vnets = "header" in self.reads, whole(routing.get("vnets", 1) - 1) + 1
        self.states_at: dict[int | str | None, dict[Any, int]] = defaultdict(dict)
        self.unused_numbers = count()
        self.rules = {str(name): self.rule(*rule) for name, rule in enumerate(routing["rules"])}
        self.table = {whole(dst): names for dst, names in routing["table"]}
        need(len(self.table) == len(routing["table"]), "a destination has two tables")

        need(len(traffic) == 1, "the traffic must be either endpoints or flows")
        self.target: dict[int, Any] = {whole(node, graph.size): node for node in traffic.get("endpoints", ())}
        self.endpoints = {node: self.state(node, node, None, 0, None) for node in self.target}
        self.sources: dict[int, dict[int, str]] = defaultdict(dict)  # by destination and label
        nodes, flows = set(map(str, range(graph.size))), len(self.endpoints) * (len(self.endpoints) - 1)
        for sources, dst, label, target in traffic.get("flows", ()):
            need(whole(label) not in self.sources[whole(dst)], "flows are listed twice")
            self.sources[dst][label], names = sources, set(sources.split())
            need(names and names <= nodes and str(target) not in names, "a flow starts in the wrong place")
            need(self.target.setdefault(dst, target) == target, "a flow ends in the wrong place")
            need(target is None or whole(target) < graph.size, "a flow ends at no node")
            flows += len(names)
        need(flows > 0, "no packet is sent")
        self.first_headers: dict[tuple[int, int], list[int]] = {}  # by destination and source
        for dst, sources, headers in routing["first_headers"] if self.has_header else ():
            need(headers := list(map(whole, headers)), "a flow has no header")
            for source in map(int, sources.split()):
                need(
                    self.first_headers.setdefault((dst, source), headers) is headers,
                    "headers are listed twice",
                )
        self.causes: dict[int, list[int]] = {whole(dst): others for dst, others in subject.get("causes", ())}
        need(len(self.causes) == len(subject.get("causes", ())), "causes are listed twice")
        kind = "the built-in routing" if "routing" in built_in else "the listed routing, labelled"
        sent = "all pairs" if len(self.endpoints) == graph.size else f"{flows} listed flows"
        sent += ", with the listed causes" * bool(self.causes) + ", with the listed headers" * self.has_header
        self.title = f"{kind} {routing['name']!r} on {graph.title}, for {sent}"

    def number(self, node: int | str | None, *known: int | None) -> int:
        return self.states_at[node].setdefault(known, next(self.unused_numbers))

    def state(self, node: int | None, label: int, link: int | None, vc: int, header: int | None) -> int:
        src, prev, lane = "src" in self.reads, "prev" in self.reads, "vc" in self.reads
        known = label if src else None, link if prev else None, vc // self.vnets if lane else None
        return self.number(node, *known, header)

    def hop(self, link: int | None, vc: int, *header: int) -> Hop:
        need(len(header) == self.has_header, "a header is missing, or is not read")
        return link if link is None else whole(link), whole(vc), whole(header[0]) if header else None

    def rule(
        self, node: int, label: int, via: int, lane: int, offered: Any, *header: int
    ) -> tuple[int, Hops]:
        """To offer nothing counts as a hop over no link. That leads to a state at no node, which has no rule.

        So does ejection, unless this node is the destination.
        """
        hops: Hops = {}
        for listed in [*offered] or [(None, 0, *header)]:
            if self.has_header and listed == "eject":
                hops[EJECT] = self.number(f"out of {node}")
                continue
            link, vc, written = hop = self.hop(*listed)
            need(link is None or self.graph.tail[link] == node, "a rule takes another node's link")
            hops[hop] = self.state(None if link is None else self.graph.head[link], label, link, vc, written)
        return self.number(
            whole(node, self.graph.size), label, via, lane, self.hop(None, 0, *header)[2]
        ), hops

    def arrivals(self, dst: int) -> Any:
        """The states of a packet that has arrived."""
        return self.states_at[f"out of {self.target[dst]}" if self.has_header else self.target[dst]].values()

    def starts(self, source: int, dst: int, label: int) -> list[int]:
        headers = self.first_headers[dst, source] if self.has_header else [None]
        return [self.state(source, label, None, 0, header) for header in headers]

    def is_sent(self, source: int, dst: int, label: int) -> bool:
        pair = label == source != dst and source in self.endpoints and dst in self.endpoints
        return pair or str(source) in self.sources[dst].get(label, "").split()

    def rows(self, dst: int, rules: dict[str, tuple[int, Any]]) -> dict[int, Any]:
        """What `rules` says about each state in the table of one destination."""
        names = self.table[dst].split()
        rows = dict(map(rules.__getitem__, names))
        need(len(rows) == len(names), "a state has two rules")
        return rows

    def climb(self, rank: Any, floor_of: Any, stretches: bool) -> Iterator[tuple[int, dict[int, float]]]:
        """Search depth first from every source: each packet must arrive, and each hop rank below the next floor.

        A state's floor is `floor_of` its hops or, if a packet stretches or is ejected, any lower floor ahead of it.
        On arrival it is infinite or, if the packet may cause others, the lowest that their first hops give.
        Yield each destination with the floor of each state that is reached.
        """
        ranked = {}
        for name, (state, hops) in self.rules.items():
            ranked[name] = state, (floor_of(hops), [(rank(hop), hops[hop]) for hop in hops])
        on_arrival, causing = dict.fromkeys(self.target, inf), defaultdict(list)
        for dst, others in self.causes.items():
            for other in others:
                causing[other].append(dst)
        for other, dsts in causing.items():
            rows = self.rows(other, ranked)
            for dst in dsts:
                need(self.is_sent(node := self.target[dst], other, node), "a flow that is caused is not sent")
                on_arrival[dst] = min(on_arrival[dst], *(rows[s][0] for s in self.starts(node, other, node)))
        start = cache(lambda source, label: self.state(int(source), label, None, 0, None))
        for dst, target in self.target.items():
            need(target is not None, "a destination is at no node")
            rows, floor = self.rows(dst, ranked), dict.fromkeys(self.arrivals(dst), on_arrival[dst])
            if self.has_header:
                flows = [(node, node) for node in self.endpoints if node != dst]
                flows += [
                    (int(s), label) for label, names in self.sources[dst].items() for s in names.split()
                ]
                starts = [state for source, label in flows for state in self.starts(source, dst, label)]
            else:
                starts = [*self.endpoints.values()]
                for label, sources in self.sources[dst].items():
                    starts += map(start, sources.split(), repeat(label))
            for state in filterfalse(floor.__contains__, starts):
                path = [state]
                while path:
                    lowest, moves = rows[path[-1]]
                    for height, after in moves:
                        if (ahead := floor.get(after)) is None:
                            if after not in rows or len(path) == len(rows):
                                raise Invalid("a packet can loop, or reach a state that has no hop")
                            path.append(after)
                            break
                        if ahead <= height:
                            raise Invalid("a packet can wait for no higher rank")
                        if ahead < lowest and (stretches or height < 0):
                            lowest = ahead
                    else:
                        floor[path.pop()] = lowest
            yield dst, floor

    def follow(self, packet: Any) -> tuple[list[int], Hops, bool]:
        """The states along a packet's route, the hops that it is then offered, and whether it may arrive."""
        source, dst, label = map(whole, packet["flow"])
        need(self.is_sent(source, dst, label), "a flow is not sent")
        rows, arrivals = self.rows(dst, self.rules), set(self.arrivals(dst))
        states = [self.state(source, label, None, 0, whole(packet["header"]) if self.has_header else None)]
        need(states[0] in self.starts(source, dst, label), "no source picks that header")
        hops = rows[states[0]]
        for listed in packet["route"]:
            hop = self.hop(*listed)
            need(hop[0] is not None and hop in hops, "a packet takes a hop that it is not offered")
            states.append(hops[hop])
            hops = {} if states[-1] in arrivals else rows[states[-1]]
        return states, hops, not hops or hops.get(EJECT) in arrivals


def check_delivered(routing: Routing, minimal: bool) -> None:
    for dst, floor in routing.climb(lambda _: 0, lambda _: 1, stretches=False):
        if minimal:
            graph, rows = routing.graph, routing.rows(dst, routing.rules)
            distance, on_the_way = (
                graph.distances_to(routing.target[dst]),
                floor.keys() - routing.arrivals(dst),
            )
            taken = {hop[0] for state in on_the_way for hop in rows[state] if hop != EJECT}
            nearer = all(distance[graph.head[link]] < distance[graph.tail[link]] for link in taken)
            need(nearer, "a hop brings its packet no nearer")


def check_undelivered(routing: Routing, packet: Any, minimal: bool) -> None:
    (*earlier, last), hops, arrives = routing.follow(packet)
    if last in earlier or any(hop[0] is None for hop in hops) or (EJECT in hops and not arrives):
        return
    need(arrives, "the packet is not shown to fail")
    distance = routing.graph.distances_to(routing.target[packet["flow"][1]])[packet["flow"][0]]
    need(minimal and len(earlier) > distance, "the packet arrives as claimed")


def resource(graph: Graph, claim: Any, channel: Any) -> Channel:
    """What a packet on the channel holds. In half duplex both directions of a link are one."""
    link, vc = whole(channel[0], len(graph.tail)), whole(channel[1])
    back = graph.opposite[link] if claim["half_duplex"] else None
    return link if back is None else min(link, back), vc


def is_tied(claim: Any, short_packets: bool = True) -> bool:
    """Whether a packet can be left waiting for one hop while another is free.

    A shared buffer is granted again, though full, once a packet is wholly inside it. A circuit has no buffers.
    """
    queues = claim["buffers"] == "shared" and claim["switching"] != "circuit"
    return bool(claim["choice"] == "oblivious" or (queues and short_packets))


def waits(claim: Any, tied: bool, hops: Hops) -> list[list[Hop]]:
    """The sets of hops among which a packet may be left waiting for one to become free."""
    if tied:
        return [[hop] for hop in hops]
    if claim["choice"] == "port":
        return [[hop for hop in hops if hop[0] == link] for link in {hop[0] for hop in hops}]
    return [list(hops)]


def check_rank(routing: Routing, claim: Any, witness: Any) -> None:
    """Wherever its header waits, a packet can take a hop that ranks above all that it holds. So the holder of the
    highest channel in use can move. This is Duato's condition, and for a packet with no choice, Dally and Seitz's.
    """
    rank = {resource(routing.graph, claim, channel): whole(height) for *channel, height in witness["rank"]}
    need(len(rank) == len(witness["rank"]), "a channel has two ranks")

    @cache
    def rank_of(hop: Hop) -> float:  # Nothing is above a hop with no rank, so none may be reached.
        if hop == EJECT:  # It holds no channel.
            return -1
        return inf if hop[0] is None else rank.get(resource(routing.graph, claim, hop), inf)

    def floor_of(hops: Hops) -> float:  # Ejection never has to wait, unless for a packet that it causes.
        each = waits(claim, is_tied(claim), hops)
        return min(inf if EJECT in some else max(map(rank_of, some)) for some in each)

    for _ in routing.climb(rank_of, floor_of, claim["switching"] != "packet"):
        pass


def check_deadlock(routing: Routing, claim: Any, witness: Any) -> None:
    """Replay the moves from the empty network. A packet holds the last "holds" channels that it has taken."""
    packets, held = witness["packets"], set()
    routes = [[resource(routing.graph, claim, channel) for channel in packet["route"]] for packet in packets]
    progress = [0] * len(packets)
    for number in map(whole, witness["moves"]):
        step, route, length = progress[number], routes[number], whole(packets[number]["holds"])
        need(route[step] not in held, "a packet takes a channel that is not free")
        held.add(route[step])
        if step >= length:
            held.remove(route[step - length])
        progress[number] += 1
    need(packets and progress == list(map(len, routes)), "the moves do not complete the routes")
    tied = is_tied(claim, short_packets=all(packet["holds"] == 1 for packet in packets))
    for packet, route in zip(packets, routes, strict=True):
        lengths = {"packet": [1], "circuit": [len(route)], "wormhole": range(1, len(route) + 1)}
        need(route and packet["holds"] in lengths[claim["switching"]], "a packet's length does not fit")
        _, hops, arrives = routing.follow(packet)
        if sends := packet.get("sends"):
            dst, (source, other, label) = packet["flow"][1], sends["flow"]
            causes = arrives and source == label == routing.target[dst] and other in routing.causes[dst]
            need(causes and not sends["route"], "a packet causes no such packet")
            hops = routing.follow(sends)[1]
        need(hops, "a packet has arrived")
        busy = {hop for hop in hops if hop != EJECT and resource(routing.graph, claim, hop) in held}
        need(any(map(busy.issuperset, waits(claim, tied, hops))), "a packet can still move")


def check_routing(claim: Any, holds: bool, subject: Any, witness: Any, built_in: Container[str]) -> str:
    routing = Routing(subject, built_in)
    if claim["property"] == "delivery":
        need(len(claim) == 2 and type(claim["minimal"]) is bool, "the claim is malformed")
        if holds:
            need(witness == {}, "delivery needs no witness")
            check_delivered(routing, claim["minimal"])
        else:
            check_undelivered(routing, witness["undelivered"], claim["minimal"])
        return f"{routing.title}, delivers every packet{' by a shortest route' * claim['minimal']}"
    need(claim["switching"] in ("wormhole", "packet", "circuit"), "the switching is unknown")
    need(claim["choice"] in ("adaptive", "oblivious", "port"), "the choice is unknown")
    need(claim["buffers"] in ("one-packet", "shared"), "the buffers are unknown")
    need(len(claim) == 5 and type(claim["half_duplex"]) is bool, "the claim is malformed")
    if holds:
        check_rank(routing, claim, witness)
    elif "undelivered" in witness:
        check_undelivered(routing, witness["undelivered"], minimal=False)
    else:
        check_deadlock(routing, claim, witness)
    model = "{switching} switching, {choice} choice, {buffers} buffers".format_map(claim)
    model += ", half duplex" * claim["half_duplex"]
    return f"{routing.title}, delivers every packet and cannot deadlock ({model})"


class Embedding:
    """A link counts once for both directions, unless one of the networks has one-way links."""

    def __init__(self, claim: Any, subject: Any, built_in: Container[str] = ()) -> None:
        self.guest, self.host = (Graph(subject[key], key in built_in) for key in ("guest", "host"))
        self.copies = whole(claim["copies"])
        self.dilation = inf if claim["dilation"] is None else whole(claim["dilation"])
        self.congestion = inf if claim["congestion"] is None else whole(claim["congestion"])
        self.two_way, may_be = subject["two_way"], None not in self.guest.opposite + self.host.opposite
        need(self.two_way is False or self.two_way is may_be, "two_way is malformed, or a link is one-way")

    def link(self, u: int, v: int) -> tuple[int, int]:
        return (v, u) if self.two_way and v < u else (u, v)

    def placed(self, images: Any) -> tuple[bool, list[tuple[int, int]]]:
        """Whether the map is one-to-one, and the ends of each guest link that it places apart."""
        need(len(images) == self.copies and set(map(len, images)) == {self.guest.size}, "the map has gaps")
        used = {whole(node, self.host.size) for copy in images for node in copy}
        links = [(u, v) for u, v in self.guest.links() if u < v or not self.two_way]
        pairs = [(copy[u], copy[v]) for copy in images for u, v in links if copy[u] != copy[v]]
        return len(used) == self.copies * self.guest.size, pairs

    def check_paths(self, pairs: list[tuple[int, int]], inner: Any) -> None:
        """`inner` has the nodes between the ends of each path, or is null if no path has any."""
        steps: list[tuple[int, int]] = []
        inner = [()] * len(pairs) if inner is None else inner
        for (u, v), between in zip(pairs, inner, strict=True):
            need(len(between) < self.dilation, "a path is too long")
            steps += map(self.link, [u, *map(whole, between)], [*between, v])
        load = Counter(steps)
        parallel = Counter(filter(load.__contains__, self.host.links()))
        need(len(parallel) == len(load), "a path uses a link that the host lacks")
        need(all(load[link] <= self.congestion * parallel[link] for link in load), "a link carries too much")

    def crossings(self, u: int, v: int, narrow: set[tuple[int, int]]) -> float:
        """The fewest narrow links on a path from u to v within the dilation. Infinite if there is no such path."""
        least, changed, hops = {v: 0}, {v: 0}, 0
        while changed and hops < self.dilation and min(changed.values()) < least.get(u, inf):
            frontier, changed, hops = changed, {}, hops + 1
            for node, crossed in frontier.items():
                for other in self.host.into[node]:
                    if (total := crossed + (self.link(other, node) in narrow)) < least.get(other, inf):
                        least[other] = changed[other] = total
        return least.get(u, inf)

    def check_overloaded(self, pairs: list[tuple[int, int]], witness: Any) -> None:
        """Some guest links cannot be routed at all, or must cross the narrow links more often than those allow."""
        chosen, narrow = set(map(whole, witness["links"])), {self.link(u, v) for u, v in witness["narrow"]}
        forced = sum(self.crossings(*pairs[number], narrow) for number in chosen)
        room = sum(link in narrow for link in self.host.links())
        need(forced == inf or (room and forced > room * self.congestion), "the bounds are not shown to fail")

    def check_impossible(self, witness: Any) -> None:
        guest, host, reason, hops = self.guest, self.host, witness["reason"], self.dilation
        need(self.copies > 0, "no copy is asked for")
        if self.copies * guest.size > host.size:
            return
        guest_out, host_out = Counter(guest.tail), Counter(host.tail)
        wanted = [guest_out[node] for node in range(guest.size)]
        room = [host_out[node] * self.congestion for node in range(host.size)]
        if self.copies * guest.size == host.size and max(room) <= min(wanted) + self.two_way:
            # Each host node holds a guest node, whose links leave no room to pass through.
            hops = min(hops, 1)
        if reason == "crowding":  # Nodes within r hops of a node are placed within r * hops of its image.
            radius = whole(witness["radius"] - 1) + 1
            wanted = [len(guest.distances_to(node, radius)) for node in range(guest.size)]
            room = [len(host.distances_to(node, radius * hops)) for node in range(host.size)]
        if reason in ("degrees", "crowding"):
            pairs = zip(sorted(wanted * self.copies)[::-1], sorted(room)[::-1], strict=False)
            need(any(want > have for want, have in pairs), "the guest may fit")
        elif reason == "parity":
            self.check_parity(hops, whole(witness["node"], guest.size), set(map(whole, witness["side"])))
        else:
            need(reason == "part", "the guest may fit")
            self.check_part(hops, list(map(whole, witness["nodes"])), witness["symmetries"])

    def check_parity(self, hops: float, node: int, side: set[int]) -> None:
        """Every link changes side, so the nodes at odd distance from one node go on one side, the rest on the other."""
        need(hops <= 1 and all((u in side) != (v in side) for u, v in self.host.links()), "a link keeps side")
        odd = {other: distance % 2 for other, distance in self.guest.distances_to(node).items()}
        if all(odd[u] != odd[v] for u, v in self.guest.links() if u in odd and v in odd):
            some, left = sum(odd.values()), sum(other in side for other in range(self.host.size))
            ways = (k * some + (self.copies - k) * (len(odd) - some) for k in range(self.copies + 1))
            total, right = self.copies * len(odd), self.host.size - left
            need(all(way > left or total - way > right for way in ways), "the classes may fit")

    def check_part(self, hops: float, nodes: list[int], symmetries: list[list[int]]) -> None:
        """Try each way to place the nodes in turn. No symmetry of the host lowers the least one that fits."""
        size, everywhere, links = self.guest.size, set(range(self.host.size)), set(self.host.links())
        place = {node: i for i, node in enumerate(nodes)}
        need(len(place) == len(nodes) and max(nodes) < self.copies * size, "the part is not in the guest")
        for to in symmetries:
            kept = {(to[u], to[v]) for u, v in links} == links
            need(kept and sorted(map(whole, to)) == sorted(everywhere), "a symmetry is none")
        into = [set(self.host.distances_to(node, hops)) for node in range(self.host.size)]
        out_of = [{other for other in everywhere if node in into[other]} for node in range(self.host.size)]
        ties: list[list[Any]] = [[] for _ in nodes]  # earlier neighbours, and where each leaves a node to go
        for v, i in place.items():
            for u in self.guest.into[v % size]:
                if (j := place.get(v - v % size + u)) is not None:
                    ties[max(i, j)].append((j, out_of) if j < i else (i, into))
        pending: list[tuple[tuple[int, ...], list[list[int]]]] = [((), symmetries)]
        for _ in range(MAX_TRIES):
            if not pending:
                return
            placed, fixing = pending.pop()
            need(len(placed) < len(nodes), "the part fits")
            allowed = (near[placed[i]] for i, near in ties[len(placed)])
            for node in everywhere.intersection(*allowed).difference(placed):
                if all(to[node] >= node for to in fixing):
                    pending.append(((*placed, node), [to for to in fixing if to[node] == node]))
        raise TooLong(f"the part is not settled in {MAX_TRIES} tries")


def check_embedding(claim: Any, holds: bool, subject: Any, witness: Any, built_in: Container[str]) -> str:
    """For "map", the subject holds the map. For "embedding", which claims that there is one, the witness does."""
    need(claim.keys() == {"property", "copies", "dilation", "congestion"}, "the claim is malformed")
    embedding, given = Embedding(claim, subject, built_in), claim["property"] == "map"
    if holds:
        one_to_one, pairs = embedding.placed((subject if given else witness)["map"])
        need(given or one_to_one, "two guest nodes share a host node")
        embedding.check_paths(pairs, witness["paths"])
    elif given:
        embedding.check_overloaded(embedding.placed(subject["map"])[1], witness)
    else:
        embedding.check_impossible(witness)
    what = f"{'the listed map places' if given else 'some one-to-one map places'} {claim['copies']} × "
    bounds = f"dilation at most {embedding.dilation} and congestion at most {embedding.congestion}"
    each_way = "" if embedding.two_way else " each way"
    return f"{what}{embedding.guest.title} in {embedding.host.title} with {bounds}{each_way}"


CHECKS = dict.fromkeys(("delivery", "deadlock-freedom"), check_routing)
CHECKS |= dict.fromkeys(("embedding", "map"), check_embedding)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def read(path: Any) -> Any:
    try:
        with open(path, encoding="utf-8-sig") as file:
            certificate = json.load(file, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is cut short or is not JSON ({error})") from None
    if not isinstance(certificate, dict) or certificate.get("format") not in (FORMAT, EXTENDED_FORMAT):
        raise Unreadable(f"its format is not {FORMAT} or {EXTENDED_FORMAT}")
    return certificate


def format_for(claim: Any, subject: Any) -> str:
    """The oldest format that holds them. A checker of that alone would pass over what it does not know."""
    routing = subject.get("routing", {})
    is_new = claim.get("choice") == "port" or "causes" in subject or "vnets" in routing
    return EXTENDED_FORMAT if is_new or "header" in routing.get("reads", ()) else FORMAT


def check(certificate: Any, built_in: Container[str] = ()) -> str:
    """Raise Invalid, or give the claim that the certificate's verdict is about, in words.

    `built_in` has the parts of the subject whose names the caller confirms. It changes only the words.
    """
    try:
        need(certificate.keys() == {"format", "claim", "verdict", "subject", "witness"}, "its keys are wrong")
        claim, verdict, subject = certificate["claim"], certificate["verdict"], certificate["subject"]
        need(verdict in ("holds", "refuted"), "the verdict must be holds or refuted")
        need(certificate["format"] in (format_for(claim, subject), EXTENDED_FORMAT), "its format is too old")
        return CHECKS[claim["property"]](claim, verdict == "holds", subject, certificate["witness"], built_in)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise Invalid(f"a part is missing or malformed ({type(error).__name__}: {error})") from None


def say(stream: int, text: str, status: int) -> int:
    """Write in ASCII, which any terminal shows. A failure to write must not pass for "invalid"."""
    try:
        os.write(stream, f"{text}\n".replace("×", "x").encode("ascii", "backslashreplace"))
    except OSError as error:
        return say(2, f"cannot write to standard output: {error.strerror}", 2) if stream == 1 else 2
    return status


def main(path: str) -> int:
    gc.disable()  # Millions of lists are made, and none is garbage.
    try:
        claim = check(certificate := read(path))
    except (OSError, MemoryError, Unreadable) as error:
        return say(2, f"cannot read the certificate: {error!a}", 2)
    except Invalid as error:
        return say(1, f"INVALID: {str(error)!a}", 1)
    return say(1, f"VALID: it is {'true' if certificate['verdict'] == 'holds' else 'false'} that {claim}", 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else say(2, str(__doc__), 2))
