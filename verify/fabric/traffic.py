"""A fabric's flows: from a port to each LID of another, on the path's service level."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from topocert.verify.deadlock.dependencies import Dependencies
from topocert.verify.fabric.model import ANY, ServiceLevels, Wiring
from topocert.verify.fabric.routing import ByLid
from topocert.verify.graphs.links import Flags, Ints, Links, distinct, offsets, spans
from topocert.verify.network import Address, Network
from topocert.verify.routing import MAX_VCS
from topocert.verify.traffic import AllPairs, Flow, Traffic

NO_LEVELS = np.zeros(0, np.int64)


def pairs_of_ports(network: Network, subnet: Wiring, sends: Flags) -> AllPairs:
    """All pairs of the nodes that send, with a description that counts each kind of them."""
    switches, inside = sends[: subnet.switches].sum(), sends[subnet.aggregates]
    description = f"all pairs of {sends.sum() - switches - inside.sum()} host ports"
    if inside.any():
        description += f", {inside.sum()} aggregation nodes"
    elif len(inside) and not switches:
        description += f" (the {len(inside)} aggregation nodes inside switches count only with --all-paths)"
    description += f" and {switches} switches" if switches else ""
    return AllPairs(network, np.flatnonzero(sends), description)


class LidFlows(Traffic):
    """The flows between some pairs of nodes. One whose level is not known is sent on each of the `guesses`."""

    subject = "unicast in this fabric"

    def __init__(self, routing: ByLid, pairs: Traffic, levels: ServiceLevels | None, guesses: Ints) -> None:
        self.network, self.description = pairs.network, pairs.description
        self.routing, self.pairs, self.levels, self.guesses = routing, pairs, levels, guesses
        self._owner = routing.forwarding.addresses.owner
        lids, ends = np.bincount(self._owner), pairs.destinations
        if lids[ends].max(initial=1) == 1:
            self.count = pairs.count
        elif isinstance(pairs, AllPairs):
            self.count = int(lids[ends].sum()) * (len(ends) - 1)
        else:
            self.count = sum(int(lids[end]) * len(pairs.sent_to(end[None])[0]) for end in ends)

    @cached_property
    def destinations(self) -> Ints:
        wanted = np.zeros(self.network.size, bool)
        wanted[self.pairs.destinations] = True
        return np.flatnonzero(wanted[self._owner])

    def target(self, dst: Ints) -> Ints:
        return self.routing.target[dst]

    def ends(self, flow: Flow) -> tuple[Address, Address]:
        return self.network.address(flow.source), self.network.address(self._owner[flow.dst])

    def level(self, source: Ints, dst: Ints) -> Ints:
        return (
            np.full(len(source), ANY) if self.levels is None else self.levels.of(source, dst).astype(np.int64)
        )

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        source, place, _ = self.pairs.sent_to(self._owner[block])
        if self.levels is None and len(self.guesses) == 1:
            return source, place, np.full(len(source), self.guesses[0])
        level = self.level(source, block[place])
        if not (unknown := level == ANY).any():
            return source, place, level
        copies = np.where(unknown, len(self.guesses), 1)
        level = np.repeat(level, copies)
        level[level == ANY] = np.tile(self.guesses, np.count_nonzero(unknown))
        return np.repeat(source, copies), np.repeat(place, copies), level

    def among(self, pairs: Traffic) -> "LidFlows":
        return LidFlows(self.routing, pairs, self.levels, self.guesses)


class OneHostPerGroup(Traffic):
    """All pairs, less the flows that repeat another's from the second hop on.

    Hosts are alike if they hang on one switch, use the same service level for each destination beyond it,
    and have those levels mapped to the same lanes. The first of them sends for all. To destinations on its
    own switch every host sends for itself.
    """

    def __init__(self, paths: LidFlows, pairs: AllPairs) -> None:
        self.network, self.description = pairs.network, pairs.description
        subnet, lanes, links = paths.routing.subnet, paths.routing.lanes, pairs.network.links
        self._ends, self._home = pairs.destinations, subnet.attachment[0]
        home_of_lid = self._home[paths.routing.forwarding.addresses.owner[paths.destinations]]
        self.first_of_group = np.arange(subnet.size)
        first: dict[tuple[int, bytes, bytes], int] = {}
        hosts = self._ends[self._ends >= subnet.switches]
        hosts = hosts[(links.degree[hosts] > 0) & (self._home[hosts] < subnet.switches)]
        for host, home in zip(hosts.tolist(), self._home[hosts].tolist(), strict=True):
            levels = b""
            if paths.levels and "src" in paths.routing.reads:
                levels = paths.levels.row(host)[paths.destinations][home_of_lid != home].tobytes()
            lanes_of_host = lanes.lanes_of_host(links.start[host]) if lanes else b""
            self.first_of_group[host] = first.setdefault((home, lanes_of_host, levels), host)
        is_first = self.first_of_group[self._ends] == self._ends
        self._firsts, others = self._ends[is_first], self._ends[~is_first]
        self._others = others[np.argsort(self._home[others], kind="stable")]
        self._start = offsets(self._home[self._others], subnet.size)
        local = np.diff(self._start)[self._home[self._ends]].sum()
        self.count = int(len(self._ends) * (len(self._firsts) - 1) + local)

    @property
    def destinations(self) -> Ints:
        return self._ends

    def sent_to(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        home, places = self._home[block], np.arange(len(block))
        counts = self._start[home + 1] - self._start[home]
        source = np.concatenate(
            (np.tile(self._firsts, len(block)), self._others[spans(self._start[home], counts)])
        )
        place = np.concatenate((np.repeat(places, len(self._firsts)), np.repeat(places, counts)))
        sent = source != block[place]
        source = source[sent]
        return source, place[sent], source

    def for_all_hosts(self, found: Dependencies, switches: int) -> Dependencies:
        """Give each host the dependencies that the first of its group has on the links between switches."""
        links, resources, graph = self.network.links, found.resources, found.graph
        link, lane = np.divmod(resources, MAX_VCS)
        sender = links.tail[link]
        onward = np.flatnonzero(
            ((sender >= switches)[graph.tail]) & ((links.head[link] < switches)[graph.head])
        )
        start = offsets(sender[graph.tail[onward]], links.size)
        counts = np.diff(start)[self.first_of_group[self._others]]
        copied = onward[spans(start[self.first_of_group[self._others]], counts)]
        held = np.repeat(links.start[self._others], counts) * MAX_VCS + lane[graph.tail[copied]]
        every = distinct(np.concatenate((resources, held)))
        number = np.searchsorted(every, resources)
        tail = np.concatenate((number[graph.tail], np.searchsorted(every, held)))
        head = number[np.concatenate((graph.head, graph.head[copied]))]
        return replace(found, resources=every, graph=Links.between(len(every), tail, head))
