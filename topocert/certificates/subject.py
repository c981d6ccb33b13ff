"""List what a certificate is about: a network, a routing's table and its traffic."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from topocert.algorithms.families import is_built_in
from topocert.verify.certificates.listing import ADVICE, describe_network, limit_items, nullable
from topocert.verify.delivery.explore import BLOCK_STATES, Exploration
from topocert.verify.delivery.state_graph import Route
from topocert.verify.graphs.links import NONE, Ints, distinct, offsets, spans
from topocert.verify.graphs.rows import Rows
from topocert.verify.headers import MAX_HEADERS
from topocert.verify.messages import Messages
from topocert.verify.network import Network, plain
from topocert.verify.routing import EJECTED, MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import tracked
from topocert.verify.traffic import AllPairs, Traffic

MAX_ROWS = 2**27
"""Of a table and its listed flows together. Each is a few characters."""
_SHIFT = 32
"""Bits that hold any node, rule or channel within these limits."""


def _limit_rows(count: int) -> None:
    refuse_above(MAX_ROWS, count, "the certificate needs {} rows or more", ADVICE)


def _blocks(destinations: Ints, network: Network) -> list[Ints]:
    """A few destinations at a time."""
    step = BLOCK_STATES // network.size + 1
    return [destinations[first : first + step] for first in range(0, len(destinations), step)]


class _Rules:
    """The distinct pairs of a state and its hops, whatever the destination, in the order in which they are met."""

    def __init__(self, network: Network) -> None:
        self.listed: list[list[Any]] = []
        self._size, self._places = network.size, network.size + len(network.links)
        self._states, self._beginnings, self._whole = Rows(), Rows(), Rows()
        self._places_met, self._hops = Rows(), Rows()

    def number(self, states: States, offers: Offers) -> Ints:
        """The rule of each state."""
        node, _, label, via, lane, header = states
        key = node if via is None else np.where(via == NONE, node, via + self._size)
        key = key if lane is None else key + lane * self._places
        key = key if label is None else key + label * self._places * MAX_VCS
        vc = offers.vcs
        channel = (offers.link - EJECTED) * MAX_VCS + vc
        if header is not None and offers.header is not None:
            key = self._places_met.assign(key)[0] * MAX_HEADERS + header
            channel = self._hops.assign(channel * MAX_HEADERS + offers.header)[0]
        start = offsets(offers.rows, len(node))
        # A state has an even number. With each further hop it gets an odd one, which stands for all so far.
        so_far, counts = 2 * self._states.assign(key)[0], np.diff(start)
        for hop in range(counts.max(initial=0)):
            rows = np.flatnonzero(counts > hop)
            so_far[rows] = (
                2 * self._beginnings.assign(so_far[rows] << _SHIFT | channel[start[rows] + hop])[0] + 1
            )
        numbers, fresh = self._whole.assign(so_far)
        limit_items(self._whole.count, "rules")
        counts = counts[fresh]
        taken = spans(start[fresh], counts)
        written = [] if offers.header is None else [offers.header[taken].tolist()]
        hops: list[Any] = list(
            map(list, zip(nullable(offers.link[taken]), vc[taken].tolist(), *written, strict=True))
        )
        for hop in np.flatnonzero(offers.link[taken] == EJECTED).tolist():
            hops[hop] = "eject"
        columns = [[None] * len(fresh) if c is None else nullable(c[fresh]) for c in (node, label, via, lane)]
        offered = (hops[first:last] for first, last in pairwise([0, *counts.cumsum().tolist()]))
        self.listed += map(
            list, zip(*columns, offered, *([] if header is None else [header[fresh].tolist()]), strict=True)
        )
        return numbers


class _Numerals:
    """Writes sets of numbers as text, making each numeral only once."""

    def __init__(self) -> None:
        self._numerals = np.empty(0, object)

    def grouped(self, group: Ints, member: Ints) -> Iterator[tuple[int, str]]:
        """Each group, with its distinct members."""
        if (needed := member.max(initial=0) + 1) > len(self._numerals):
            self._numerals = np.array(
                [*self._numerals, *map(str, range(len(self._numerals), 2 * needed))], object
            )
        pairs = distinct(group << _SHIFT | member)
        group, words = pairs >> _SHIFT, self._numerals[pairs & (2**_SHIFT - 1)].tolist()
        firsts = np.flatnonzero(np.diff(group, prepend=NONE))
        texts = (" ".join(words[first:last]) for first, last in pairwise([*firsts.tolist(), len(words)]))
        return zip(group[firsts].tolist(), texts, strict=True)


def routing_subject(exploration: Exploration, routes: list[Route] | None = None) -> dict[str, Any]:
    """The table has every reachable state or, for a refutation, those along its routes."""
    routing, traffic = exploration.routing, exploration.traffic
    all_pairs, rows = type(traffic) is AllPairs, 0
    if routes is None:
        _limit_rows(traffic.count)
        all_pairs = all_pairs or _amounts_to_all_pairs(routing, traffic)
        rows = 0 if all_pairs else traffic.count
        _limit_rows(rows + traffic.count)
        destinations = traffic.destinations
        pieces = exploration.each(lambda graph: graph.asked, "Listing the table")
    else:
        destinations = distinct(np.array([route.flow.dst for route in routes]))
        pieces = _along(routes, routing, traffic)
    network = describe_network(routing.network, is_built_in(routing.network))
    rules, numerals = _Rules(routing.network), _Numerals()
    table: list[tuple[int, str]] = []
    for states, offers in pieces:
        _limit_rows(rows := rows + len(states.dst))
        table += numerals.grouped(states.dst, rules.number(states, offers))
    # What is listed for messages is a routing on all their virtual networks, which no built-in is.
    built_in = routing.built_in and not isinstance(traffic, Messages)
    named: dict[str, Any] = {"name": routing.name, "built_in": built_in, "reads": sorted(routing.reads)}
    sent = traffic.destinations.tolist() if all_pairs else _flows(traffic, destinations)
    if "header" in routing.reads:
        named["first_headers"] = _first_headers(routing, traffic, destinations)
        named["headers"] = list(map(plain, routing.headers.values))
    causes = {}
    if isinstance(traffic, Messages):
        named["vnets"], causes["causes"] = len(routing.vnets), _causes(traffic, destinations)
    return {
        "network": network,
        "routing": named | {"rules": rules.listed, "table": table},
        "traffic": {"endpoints" if all_pairs else "flows": sent},
        **causes,
    }


def _first_headers(routing: Routing, traffic: Traffic, destinations: Ints) -> list[list[Any]]:
    """Each is a destination, some sources, and the headers from which each of those may pick."""
    listed: list[list[Any]] = []
    for dst in tracked(destinations.tolist(), len(destinations), "Listing the headers"):
        source = distinct(traffic.sent_to(np.array([dst]))[0])
        flow, header = routing.first_headers(source, np.full(len(source), dst))
        sources: dict[tuple[int, ...], list[str]] = {}
        for node, some in zip(
            source.tolist(), np.split(header, offsets(flow, len(source))[1:-1]), strict=True
        ):
            sources.setdefault(tuple(some.tolist()), []).append(str(node))
        listed += [[dst, " ".join(names), list(some)] for some, names in sources.items()]
    return listed


def _causes(messages: Messages, destinations: Ints) -> list[list[Any]]:
    each = (
        (dst, np.intersect1d(messages.caused(dst), destinations).tolist()) for dst in destinations.tolist()
    )
    return [[dst, others] for dst, others in each if others]


def _along(routes: list[Route], routing: Routing, traffic: Traffic) -> Iterator[tuple[States, Offers]]:
    head, rows = routing.network.links.head, []
    for (source, dst, label), channels, headers in routes:
        stops = [(source, NONE, 0), *((head[link], link, routing.vc_of(lane)) for link, lane in channels)]
        rows += [
            (node, dst, label, link, vc, header)
            for (node, link, vc), header in zip(stops, headers or repeat(0), strict=False)
        ]
    passed = routing.states(*np.array(rows, np.int64).T)
    if passed.header is None:
        passed = passed.take(passed.node != traffic.target(passed.dst))
    for block in _blocks(distinct(passed.dst), routing.network):
        states = passed.take(np.isin(passed.dst, block))
        yield states, routing.offers(states)


def _amounts_to_all_pairs(routing: Routing, traffic: Traffic) -> bool:
    """As a fabric's traffic does, if it has one LID for each port and no use for service levels."""
    ends = traffic.destinations
    if (
        "src" in routing.reads
        or isinstance(traffic, Messages)
        or not np.array_equal(traffic.target(ends), ends)
    ):
        return False
    pairs = AllPairs(traffic.network, ends)
    return all(
        np.array_equal(traffic.sent_to(block)[:2], pairs.sent_to(block)[:2])
        for block in _blocks(ends, traffic.network)
    )


def _flows(traffic: Traffic, destinations: Ints) -> list[list[Any]]:
    flows: list[list[Any]] = []
    numerals, parts, rows = _Numerals(), _blocks(destinations, traffic.network), 0
    for block in tracked(parts, len(parts), "Listing the flows"):
        source, place, label = traffic.sent_to(block)
        ends = list(zip(block.tolist(), nullable(traffic.target(block)), strict=True))
        for group, sources in numerals.grouped(label * len(block) + place, source):
            dst, target = ends[group % len(block)]
            flows.append([sources, dst, group // len(block), target])
        _limit_rows(rows := rows + len(source))
        limit_items(len(flows), "flows")
    return flows
