"""Check a topocert certificate, with the standard library alone:  python checker.py CERTIFICATE.json

Exit status: 0 valid, whichever verdict it certifies; 1 invalid; 2 not a certificate.

This file shares no code with topocert, and trusts nothing but the subject: the links, the routing table or
map, and the flows. From these it derives the reachable states and their dependencies itself. It never runs
anything that the file holds. It takes time in proportion to the file, or more to show that no embedding exists.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

FORMAT = "topocert-certificate/1"
MAX_TRIES = 2**20  # at placing a part of a guest

Channel = tuple[Any, int]  # a link, or None for a hop over no link; and a virtual channel
Flow = tuple[int, int, int, int]  # source node, destination, label, the node at which it arrives
State = tuple[Any, ...]  # destination, node, label, link from the previous node, virtual channel


class Unreadable(Exception):
    """The text is not a certificate at all."""


class Invalid(Exception):
    """The certificate does not prove its verdict."""


class TooLong(Invalid):
    """The checker gave up."""


def need(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def whole(value: Any, below: float = float("inf")) -> int:
    if type(value) is not int or not 0 <= value < below:
        raise Invalid(f"{value!r:.40} is not a whole number below {below}")
    return value


class Graph:
    """Nodes are numbered by their place in "nodes". A link is [tail, head, its other direction or null]."""

    def __init__(self, network: Any) -> None:
        self.size = len(network["nodes"])
        need(len(set(map(repr, network["nodes"]))) == self.size > 0, "the nodes are missing or repeated")
        self.links = [(whole(u, self.size), whole(v, self.size)) for u, v, _ in network["links"]]
        self.opposite = [back for _, _, back in network["links"]]
        self.out: list[list[int]] = [[] for _ in range(self.size)]
        self.into: list[list[int]] = [[] for _ in range(self.size)]
        for link, (u, v) in enumerate(self.links):
            need(u != v, f"link {link} is a loop")
            self.out[u].append(v)
            self.into[v].append(u)
            if (back := self.opposite[link]) is not None:
                paired = self.links[whole(back, len(self.links))] == (v, u) and self.opposite[back] == link
                need(paired, f"link {back} is not the other direction of link {link}")
        self.two_way = None not in self.opposite
        kind = "the built-in" if network["built_in"] is True else "the listed network, labelled"
        self.title = f"{kind} {network['name']!r} ({self.size} nodes)"

    def distances_to(self, target: int, limit: float = float("inf")) -> dict[int, int]:
        distance, queue = {target: 0}, [target]
        for node in queue:
            for other in self.into[node]:
                if other not in distance and distance[node] < limit:
                    distance[other] = distance[node] + 1
                    queue.append(other)
        return distance


class Routing:
    """A row of the table is [destination, node, label, previous link, virtual channel, hops].

    A column that the routing does not read is null, as is the previous link at injection.
    """

    def __init__(self, subject: Any) -> None:
        self.graph = graph = Graph(subject["network"])
        routing, traffic = subject["routing"], subject["traffic"]
        self.reads = set(routing["reads"])
        need(self.reads <= {"src", "prev", "vc"}, "the routing reads something unknown")
        self.table = {tuple(row[:5]): row[5] for row in routing["table"]}
        need(len(self.table) == len(routing["table"]), "a state has two rows")
        need(len(traffic) == 1, "the traffic must be either endpoints or flows")
        self.endpoints = {whole(node, graph.size) for node in traffic.get("endpoints", ())}
        self.listed: dict[int, set[Flow]] = defaultdict(set)
        self.target = {node: node for node in self.endpoints}
        for source, dst, label, target in traffic.get("flows", ()):
            self.listed[whole(dst)].add(
                (whole(source, graph.size), dst, whole(label), whole(target, graph.size))
            )
            need(self.target.setdefault(dst, target) == target != source, "a flow ends in the wrong place")
        count = len(self.endpoints) * (len(self.endpoints) - 1) + sum(map(len, self.listed.values()))
        need(count > 0, "no packet is sent")
        kind = "the built-in routing" if routing["built_in"] is True else "the listed routing, labelled"
        sent = "all pairs" if len(self.endpoints) == graph.size else f"{count} listed flows"
        self.title = f"{kind} {routing['name']!r} on {graph.title}, for {sent}"

    def flows_to(self, dst: int) -> set[Flow]:
        return (
            {(s, dst, s, dst) for s in self.endpoints if s != dst}
            if dst in self.endpoints
            else self.listed[dst]
        )

    def state(self, dst: int, node: int, label: int, link: int | None, vc: int) -> State:
        read = self.reads
        return (
            dst,
            node,
            label if "src" in read else None,
            link if "prev" in read else None,
            vc if "vc" in read else None,
        )

    def hops(self, state: State) -> list[Channel]:
        need(state in self.table, "the table has no row for a reachable state")
        for link, vc in self.table[state]:
            whole(vc)
            if link is not None and self.graph.links[whole(link, len(self.graph.links))][0] != state[1]:
                raise Invalid(f"the table takes link {link} from a node that it does not leave")
        return [(link, vc) for link, vc in self.table[state]]

    def after(self, state: State, hop: Channel) -> State | None:
        """None once the packet has arrived."""
        need(hop[0] is not None, "a reachable state offers a hop over no link")
        node = self.graph.links[hop[0]][1]
        return None if node == self.target[state[0]] else self.state(state[0], node, state[2], *hop)

    def reachable(self) -> Iterator[dict[State, dict[Channel, State | None]]]:
        """For each destination, where each hop of each reachable state leads. Every such state must offer one."""
        for dst in self.target:
            moves: dict[State, dict[Channel, State | None]] = {}
            pending = [self.state(dst, source, label, None, 0) for source, _, label, _ in self.flows_to(dst)]
            while pending:
                if (state := pending.pop()) not in moves:
                    moves[state] = {hop: self.after(state, hop) for hop in self.hops(state)}
                    need(moves[state], "a reachable state offers no hop")
                    pending += filter(None, moves[state].values())
            yield moves

    def follow(self, packet: Any) -> list[State | None]:
        """The states of a packet, {"flow": [source, destination, label], "route": channels}, along its route."""
        source, dst, label = map(whole, packet["flow"])
        need(
            dst in self.target and (source, dst, label, self.target[dst]) in self.flows_to(dst),
            "a flow is not sent",
        )
        states: list[State | None] = [self.state(dst, source, label, None, 0)]
        for link, vc in packet["route"]:
            if (state := states[-1]) is None or (whole(link), whole(vc)) not in self.hops(state):
                raise Invalid("a packet takes a hop that it is not offered")
            states.append(self.after(state, (link, vc)))
        return states


def ends_first(moves: dict[State, dict[Channel, State | None]]) -> list[State]:
    """The states, each after all that it leads to."""
    try:
        return list(
            TopologicalSorter({s: filter(None, hops.values()) for s, hops in moves.items()}).static_order()
        )
    except CycleError:
        raise Invalid("a packet can loop") from None


def check_delivered(routing: Routing, minimal: bool) -> None:
    for moves in routing.reachable():
        dst = ends_first(moves)[0][0]
        if minimal:
            distance = routing.graph.distances_to(routing.target[dst])
            taken = (routing.graph.links[link] for hops in moves.values() for link, _ in hops)
            need(all(distance[v] < distance[u] for u, v in taken), "a hop brings its packet no nearer")


def check_undelivered(routing: Routing, packet: Any, minimal: bool) -> None:
    *earlier, last = routing.follow(packet)
    if last is None:
        distance = routing.graph.distances_to(routing.target[packet["flow"][1]])[packet["flow"][0]]
        need(minimal and len(earlier) > distance, "the packet arrives as claimed")
    else:
        hops = routing.hops(last)
        need(
            last in earlier or not hops or any(link is None for link, _ in hops),
            "the packet is not shown to fail",
        )


def resource(graph: Graph, claim: Any, channel: Any) -> Channel:
    """What a packet on the channel holds. In half duplex both directions of a link are one."""
    link, vc = whole(channel[0], len(graph.links)), whole(channel[1])
    back = graph.opposite[link] if claim["half_duplex"] else None
    return link if back is None else min(link, back), vc


def is_tied(claim: Any, short_packets: bool = True) -> bool:
    """Whether a packet can be left waiting for one hop while another is free.

    A shared buffer is granted again, though full, once a packet is wholly inside it. A circuit has no buffers.
    """
    queues = claim["buffers"] == "shared" and claim["switching"] != "circuit"
    return bool(claim["choice"] == "oblivious" or (queues and short_packets))


def check_rank(routing: Routing, claim: Any, witness: Any) -> None:
    """Wherever its header waits, a packet can take a hop that ranks above all that it holds. So the holder of the
    highest channel in use can move. This is Duato's condition, and for a packet with no choice, Dally and Seitz's.
    """
    rank = {resource(routing.graph, claim, channel): whole(height) for *channel, height in witness["rank"]}
    need(len(rank) == len(witness["rank"]), "a channel has two ranks")
    pick, stretches = min if is_tied(claim) else max, claim["switching"] != "packet"
    for moves in routing.reachable():
        floor: dict[State, int] = {}  # a rank that it can take, here or wherever it stretches to from here
        for state in ends_first(moves):
            height = {hop: rank[resource(routing.graph, claim, hop)] for hop in moves[state]}
            ahead = {hop: floor[after] for hop, after in moves[state].items() if after}
            need(all(height[hop] < ahead[hop] for hop in ahead), "a packet can wait for no higher rank")
            floor[state] = min([pick(height.values()), *(ahead.values() if stretches else ())])


def check_deadlock(routing: Routing, claim: Any, witness: Any) -> None:
    """Replay the moves from the empty network. A packet holds the last "holds" channels that it has taken."""
    packets, held = witness["packets"], set()
    routes = [[resource(routing.graph, claim, channel) for channel in packet["route"]] for packet in packets]
    progress = [0] * len(packets)
    for number in witness["moves"]:
        step, route, length = (
            progress[whole(number, len(packets))],
            routes[number],
            whole(packets[number]["holds"]),
        )
        need(route[step] not in held, "a packet takes a channel that is not free")
        held.add(route[step])
        if step >= length:
            held.remove(route[step - length])
        progress[number] += 1
    need(packets and progress == list(map(len, routes)), "the moves do not complete the routes")
    tied = is_tied(claim, short_packets=all(packet["holds"] == 1 for packet in packets))
    for packet, route in zip(packets, routes, strict=True):
        lengths = {"packet": [1], "circuit": [len(route)], "wormhole": range(1, len(route) + 1)}
        need(
            route and packet["holds"] in lengths[claim["switching"]],
            "a packet's length does not fit the switching",
        )
        if (last := routing.follow(packet)[-1]) is None:
            raise Invalid("a packet has arrived")
        blocked = [resource(routing.graph, claim, hop) in held for hop in routing.hops(last)]
        need(any(blocked) if tied else all(blocked), "a packet can still move")


def check_routing(claim: Any, holds: bool, subject: Any, witness: Any) -> str:
    routing = Routing(subject)
    if claim["property"] == "delivery":
        need(
            claim.keys() == {"property", "minimal"} and type(claim["minimal"]) is bool,
            "the claim is malformed",
        )
        if holds:
            need(witness == {}, "delivery needs no witness")
            check_delivered(routing, claim["minimal"])
        else:
            check_undelivered(routing, witness["undelivered"], claim["minimal"])
        return f"{routing.title}, delivers every packet{' by a shortest route' * claim['minimal']}"
    words = {
        "switching": "wormhole packet circuit",
        "choice": "adaptive oblivious",
        "buffers": "one-packet shared",
    }
    known = (
        all(claim[key] in choices.split() for key, choices in words.items())
        and type(claim["half_duplex"]) is bool
    )
    need(known and len(claim) == 5, "the claim is malformed")
    if holds:
        check_rank(routing, claim, witness)
    elif "undelivered" in witness:
        check_undelivered(routing, witness["undelivered"], minimal=False)
    else:
        check_deadlock(routing, claim, witness)
    model = ", ".join(f"{claim[key]} {key}" for key in words) + (
        ", half duplex" if claim["half_duplex"] else ""
    )
    return f"{routing.title}, delivers every packet and cannot deadlock ({model})"


class Embedding:
    """A link counts once for both directions, unless one of the networks has one-way links."""

    def __init__(self, claim: Any, subject: Any) -> None:
        self.guest, self.host = Graph(subject["guest"]), Graph(subject["host"])
        self.copies = whole(claim["copies"])
        self.dilation, self.congestion = (
            float("inf") if claim[bound] is None else whole(claim[bound])
            for bound in ("dilation", "congestion")
        )
        self.two_way = subject["two_way"]
        may_be = self.guest.two_way and self.host.two_way
        need(self.two_way is False or self.two_way is may_be, "two_way is malformed, or a link is one-way")
        self.guest_links = [(u, v) for u, v in self.guest.links if u < v or not self.two_way]
        self.capacity = Counter((u, v) for u, v in self.host.links if u < v or not self.two_way)

    def link(self, u: int, v: int) -> tuple[int, int]:
        return (v, u) if self.two_way and v < u else (u, v)

    def placed(self, images: Any) -> tuple[bool, list[tuple[int, int]]]:
        """Whether the map is one-to-one, and the ends of each guest link that it places apart."""
        need(
            len(images) == self.copies > 0 and all(len(c) == self.guest.size for c in images),
            "the map is incomplete",
        )
        used = {whole(node, self.host.size) for copy in images for node in copy}
        pairs = [(copy[u], copy[v]) for copy in images for u, v in self.guest_links if copy[u] != copy[v]]
        return len(used) == self.copies * self.guest.size, pairs

    def check_paths(self, pairs: list[tuple[int, int]], inner: Any) -> None:
        """`inner` has the nodes between the ends of each path, or is null if no path has any."""
        load: Counter[tuple[int, int]] = Counter()
        inner = [[]] * len(pairs) if inner is None else inner
        for (u, v), between in zip(pairs, inner, strict=True):
            need(len(between) < self.dilation, "a path is too long")
            load.update(map(self.link, [u, *map(whole, between)], [*between, v]))
        need(load.keys() <= self.capacity.keys(), "a path uses a link that the host lacks")
        need(
            all(load[link] <= self.congestion * self.capacity[link] for link in load),
            "a link carries too much",
        )

    def crossings(self, u: int, v: int, narrow: set[tuple[int, int]]) -> float:
        """The fewest narrow links on a path from u to v within the dilation. Infinite if there is no such path."""
        least, changed, hops = {u: 0}, {u: 0}, 0
        while changed and hops < self.dilation and min(changed.values()) < least.get(v, float("inf")):
            frontier, changed, hops = changed, {}, hops + 1
            for node, count in frontier.items():
                for other in self.host.out[node]:
                    if (total := count + (self.link(node, other) in narrow)) < least.get(other, float("inf")):
                        least[other] = changed[other] = total
        return least.get(v, float("inf"))

    def check_overloaded(self, pairs: list[tuple[int, int]], witness: Any) -> None:
        """Some guest links cannot be routed at all, or must cross the narrow links more often than those allow."""
        chosen, narrow = set(map(whole, witness["links"])), {self.link(u, v) for u, v in witness["narrow"]}
        forced = sum(self.crossings(*pairs[number], narrow) for number in chosen)
        room = sum(self.capacity[link] for link in narrow)
        need(
            forced == float("inf") or (room and forced > room * self.congestion),
            "the bounds are not shown to fail",
        )

    def check_impossible(self, witness: Any) -> None:
        guest, host, reason, hops = self.guest, self.host, witness["reason"], self.dilation
        need(self.copies > 0, "no copy is asked for")
        if self.copies * guest.size > host.size:
            return
        wanted, room = [len(out) for out in guest.out], [len(out) * self.congestion for out in host.out]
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
        need(
            hops <= 1 and all((u in side) != (v in side) for u, v in self.host.links),
            "a link may keep its side",
        )
        odd = {other: distance % 2 for other, distance in self.guest.distances_to(node).items()}
        if all(odd[u] != odd[v] for u, v in self.guest.links if u in odd and v in odd):
            some, left = sum(odd.values()), sum(other in side for other in range(self.host.size))
            ways = (k * some + (self.copies - k) * (len(odd) - some) for k in range(self.copies + 1))
            right = self.host.size - left
            need(
                all(way > left or self.copies * len(odd) - way > right for way in ways), "the classes may fit"
            )

    def check_part(self, hops: float, nodes: list[int], symmetries: list[list[int]]) -> None:
        """Try each way to place the nodes in turn. No symmetry of the host lowers the least one that fits."""
        size, everywhere, links = self.guest.size, set(range(self.host.size)), set(self.host.links)
        place = {node: i for i, node in enumerate(nodes)}
        need(len(place) == len(nodes) and max(nodes) < self.copies * size, "the part is not in the guest")
        for to in symmetries:
            kept = {(to[u], to[v]) for u, v in links} == links
            need(kept and sorted(map(whole, to)) == sorted(everywhere), "a symmetry is none")
        into = [set(self.host.distances_to(node, hops)) for node in range(self.host.size)]
        out_of = [{other for other in everywhere if node in into[other]} for node in range(self.host.size)]
        ties = [  # Each earlier node that a node is linked to, and where that leaves it to go.
            [
                (place[other], near)
                for ends, near in ((self.guest.out, into), (self.guest.into, out_of))
                for v in ends[u % size]
                if place.get(other := u - u % size + v, i) < i
            ]
            for u, i in place.items()
        ]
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


def check_embedding(claim: Any, holds: bool, subject: Any, witness: Any) -> str:
    """For "map", the subject holds the map. For "embedding", which claims that there is one, the witness does."""
    need(claim.keys() == {"property", "copies", "dilation", "congestion"}, "the claim is malformed")
    embedding, given = Embedding(claim, subject), claim["property"] == "map"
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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def read(data: bytes) -> Any:
    try:
        certificate = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is cut short or is not JSON ({error})") from None
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Unreadable(f"its format is not {FORMAT}")
    return certificate


def check(certificate: Any) -> str:
    """Raise Invalid, or give the claim that the certificate's verdict is about, in words."""
    checks = {
        "delivery": check_routing,
        "deadlock-freedom": check_routing,
        "embedding": check_embedding,
        "map": check_embedding,
    }
    try:
        need(certificate.keys() == {"format", "claim", "verdict", "subject", "witness"}, "its keys are wrong")
        claim, verdict = certificate["claim"], certificate["verdict"]
        need(verdict in ("holds", "refuted"), "the verdict must be holds or refuted")
        return checks[claim["property"]](
            claim, verdict == "holds", certificate["subject"], certificate["witness"]
        )
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise Invalid(f"a part is missing or malformed ({type(error).__name__}: {error})") from None


def main(path: str) -> int:
    try:
        with open(path, "rb") as file:
            certificate = read(file.read())
        claim = check(certificate)
    except (OSError, Unreadable) as error:
        print(f"cannot read the certificate: {error!a}", file=sys.stderr)
        return 2
    except Invalid as error:
        print(f"INVALID: {str(error)!a}")
        return 1
    print(f"VALID: it is {'true' if certificate['verdict'] == 'holds' else 'false'} that {claim}")
    return 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    sys.exit(main(sys.argv[1]))
