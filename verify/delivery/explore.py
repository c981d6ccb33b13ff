"""The states that packets can reach, found a block of destinations at a time.

A state holds only what the routing reads, so a routing of node and destination has one state for each
pair. Time is linear in the reachable states, and memory in those of one block.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from topocert.verify.delivery.steady import ask_again, refusing_randomness
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.graphs.links import NONE, Ints, offsets
from topocert.verify.graphs.rows import Rows
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.runtime.errors import NothingThere, refuse_above
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.runtime.threads import in_order
from topocert.verify.traffic import AllPairs, Flow, Traffic

R = TypeVar("R")

MAX_FLOWS = 2**34
MAX_INTERPRETED_FLOWS = 2**29
MAX_BLOCK_STATES = 2**24
BLOCK_STATES = 2**16
"""Few enough to stay in the processor's cache."""
FEW_STATES, MANY_STATES = 2**17, 2**23
"""Between these, a sample is timed to see whether compiling the routing pays."""
KEPT_HOPS = 2**21
"""An exploration no larger than this is kept for a second pass."""

Channel = tuple[int, int]
"""A link and a virtual channel on it."""


class Route(NamedTuple):
    """A flow, and the channels that one of its packets has taken so far."""

    flow: Flow
    channels: tuple[Channel, ...]


@dataclass(frozen=True, eq=False)
class StateGraph:
    """The reachable states of packets that have not arrived, nearest to injection first, and their hops."""

    states: States
    injected: int
    """The first rows, this many, are the states in which packets start."""
    labels: Ints
    """For each of those, the label of one flow that starts in it."""
    offers: Offers
    successor: Ints
    """For each offer, the row that it leads to, or NONE if the packet arrives or the hop is no link."""

    def __len__(self) -> int:
        return len(self.states.node)

    @cached_property
    def owner(self) -> Ints:
        """For each offer, the row that makes it."""
        return self.offers.rows

    @cached_property
    def start(self) -> Ints:
        """The offers of row r are `start[r] .. start[r + 1] - 1`."""
        return offsets(self.owner, len(self))

    @cached_property
    def vc(self) -> Ints:
        return self.offers.vcs

    @cached_property
    def _first_way_in(self) -> Ints:
        way = np.full(len(self) + 1, len(self.successor))
        np.minimum.at(way, self.successor, np.arange(len(self.successor)))
        return way

    def channel(self, offer: int) -> Channel:
        return int(self.offers.link[offer]), int(self.vc[offer])

    def route_to(self, row: int, *then: int) -> Route:
        """A shortest way for a packet to reach the state, followed by the given offers."""
        taken = list(reversed(then))
        while row >= self.injected:
            taken.append(self._first_way_in[row])
            row = self.owner[taken[-1]]
        flow = Flow(int(self.states.node[row]), int(self.states.dst[row]), int(self.labels[row]))
        return Route(flow, tuple(map(self.channel, reversed(taken))))


def explore(routing: Routing, traffic: Traffic, block: Ints) -> StateGraph:
    """Breadth-first search from every flow to the destinations in `block`."""
    links, reads = routing.network.links, routing.reads
    if not reads and type(traffic) is AllPairs and traffic.endpoints is None and len(links):
        return _from_every_node(routing, block)
    node, group, labels = traffic.sent_to(block)
    dst, src = block, None
    if "src" in reads:
        # Packets with different labels never share a state.
        group, firsts = Rows().assign(labels * len(block) + (place := group))
        dst, src = block[place[firsts]], labels[firsts]
    target, rows = traffic.target(dst), Rows()
    positions = links.size + (len(links) if "prev" in reads else 0)

    def arrive(group: Ints, node: Ints, via: Ints | None, vc: Ints | None) -> tuple[Ints, Ints]:
        key = group * positions
        key += via + links.size if "prev" in reads and via is not None else node
        if "vc" in reads and vc is not None:
            key += vc * (len(dst) * positions)
        return rows.assign(key)

    fresh = arrive(group, node, None, None)[1]
    if len(fresh) < len(node):
        group, node, labels = group[fresh], node[fresh], labels[fresh]
    via = np.full(len(node), NONE) if "prev" in reads else None
    vc = np.zeros_like(node) if "vc" in reads else None
    levels: list[StateGraph] = []
    while len(node) or not levels:
        check_time()
        refuse_above(
            MAX_BLOCK_STATES, rows.count, "a few destinations have {} states", "Try a smaller network."
        )
        states = States(node, dst[group], None if src is None else src[group], via, vc)
        offers = routing.offers(states)
        if offers.state is not None:
            group = group[offers.state]
        heads = links.head[offers.link] if len(links) else offers.link
        moving = np.flatnonzero((heads != target[group]) & (offers.link != NONE))
        group, node = group[moving], heads[moving]
        via = None if via is None else offers.link[moving]
        vc = None if vc is None else offers.vcs[moving]
        successor = np.full(len(heads), NONE)
        successor[moving], fresh = arrive(group, node, via, vc)
        levels.append(StateGraph(states, len(labels), labels, offers, successor))
        group, node = group[fresh], node[fresh]
        via, vc = None if via is None else via[fresh], None if vc is None else vc[fresh]
    return _joined(levels)


def _from_every_node(routing: Routing, block: Ints) -> StateGraph:
    """With no memory and every node a source, the states are just the pairs, so there is nothing to search for."""
    links, dst = routing.network.links, block[:, None]
    others = links.size - 1
    node = (np.arange(others) + (np.arange(others) >= dst)).ravel()
    states = States(node, block.repeat(others), None, None, None)
    offers = routing.offers(states)
    successor, first_row = links.head.take(offers.link), np.arange(len(block))[:, None] * others
    if offers.state is None:
        rows = successor.reshape(-1, others)
    else:
        rows, dst, first_row = successor, states.dst[offers.state], offers.state // others * others
    ended = (rows == dst).ravel() | (offers.link == NONE)
    rows -= rows > dst
    rows += first_row
    successor[ended] = NONE
    return _joined([StateGraph(states, len(node), node, offers, successor)])


def _joined(levels: list[StateGraph]) -> StateGraph:
    graph = levels[0]
    states, offers, successor = graph.states, graph.offers, graph.successor
    if len(levels) > 1:
        columns = zip(*(level.states for level in levels), strict=True)
        states = States._make(None if parts[0] is None else np.concatenate(parts) for parts in columns)
        firsts = np.cumsum([0, *map(len, levels)])
        parts = [
            (level.owner + first, level.offers.link, level.vc, level.successor)
            for level, first in zip(levels, firsts, strict=False)
        ]
        owner, link, vc, successor = map(np.concatenate, zip(*parts, strict=True))
        offers = Offers(owner, link, vc)
    if offers.state is not None and np.array_equal(offers.state, np.arange(len(states.node))):
        offers = offers._replace(state=None)
    if offers.vc is not None and not offers.vc.any():
        offers = offers._replace(vc=None)
    return StateGraph(states, graph.injected, graph.labels, offers, successor)


def refuse_many_flows(traffic: Traffic) -> None:
    what = f"{traffic.network.name} has {{}} pairs to enumerate"
    refuse_above(MAX_FLOWS, traffic.count, what, "Try a smaller network.")


class Exploration:
    """All reachable states of a routing under some traffic, as a series of state graphs."""

    def __init__(self, routing: Routing, traffic: Traffic | None = None, jobs: int | None = None) -> None:
        network = routing.network
        self.routing, self.traffic, self.jobs = routing, traffic or AllPairs(network), jobs
        flows, what = self.traffic.count, f"{network.name} has {{}} pairs to enumerate"
        if flows == 0:
            raise NothingThere(
                f"there is nothing to check: no packet is sent from one node of {network.name} to another"
            )
        refuse_many_flows(self.traffic)
        # A routing that reads the source has a state for each hop of each flow.
        spread = network.size.bit_length() if "src" in routing.reads else 1
        destinations = self.traffic.destinations
        ways_in = 4 if routing.reads & {"prev", "vc"} else 1
        each = max(network.size, flows // len(destinations) * spread) * ways_in
        step = max(1, BLOCK_STATES // 4 // each)
        self._fast = routing.accelerated(0)
        if self._fast is None and flows * spread > FEW_STATES:
            many = flows * spread > MANY_STATES
            self._fast = routing.accelerated(math.inf if many else self._seconds(destinations, step))
        if self._fast is None:
            advice = f"Try a smaller network, or write {routing.name} so that it can be compiled."
            refuse_above(MAX_INTERPRETED_FLOWS, flows, what, advice)
        else:
            step = max(1, BLOCK_STATES // each)
        self._blocks = [destinations[first : first + step] for first in range(0, len(destinations), step)]
        self._kept: list[StateGraph] | None = None
        self.small = flows * spread <= KEPT_HOPS

    def _seconds(self, destinations: Ints, step: int) -> float:
        """What the interpreter would need for all the destinations, judged by the first few."""
        _ = self.routing.network.links, self.routing.network.numbers
        began = time.thread_time()
        refusing_randomness(
            self.routing.name, partial(explore, self.routing, self.traffic, destinations[:step])
        )
        return (time.thread_time() - began) * len(destinations) / step

    def each(self, function: Callable[[StateGraph], R], description: str) -> Iterator[R]:
        """Apply the function to every state graph, on several threads, and give the answers in order."""

        def work(number: int) -> tuple[StateGraph, R]:
            graph = self._kept[number] if self._kept else self._explore(number)
            return graph, function(graph)

        count, kept, hops = len(self._blocks), list[StateGraph](), 0
        answers = in_order(work, range(count), self.jobs if self._fast and not self.small else 1)
        for graph, answer in tracked(answers, count, description):
            hops += len(graph.successor)
            if self.small and hops <= KEPT_HOPS:
                kept.append(graph)
            else:
                kept.clear()
            yield answer
        if len(kept) == count:
            self._kept = kept

    def _explore(self, number: int) -> StateGraph:
        routing, fast = self.routing, self._fast
        work = partial(explore, fast or routing, self.traffic, self._blocks[number])
        if fast is routing or (fast is None and routing.built_in):
            return work()
        graph = work() if fast else refusing_randomness(routing.name, work)
        if number.bit_count() <= 1:
            ask_again(routing, graph.states, graph.offers)
        is_first_or_last = number in (0, len(self._blocks) - 1)
        if is_first_or_last and isinstance(routing, FunctionRouting) and routing.user:
            routing.user.confirm_unchanged()
        return graph
