"""The states that packets can reach, found a block of destinations at a time.

A state holds only what the routing reads, so a routing of node and destination has one state for each
pair. Time is linear in the reachable states, and memory in those of one block.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from topocert.verify.delivery.pairs import from_every_node, is_memoryless
from topocert.verify.delivery.state_graph import StateGraph, joined
from topocert.verify.delivery.steady import ask_again, refusing_randomness
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.graphs.rows import Rows
from topocert.verify.headers import most_changes, unbounded
from topocert.verify.messages import ByMessage, Chains, Messages
from topocert.verify.routing import EJECTED, MAX_VCS, Routing, States
from topocert.verify.runtime.errors import NothingThere, refuse_above
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.runtime.threads import in_order
from topocert.verify.traffic import AllPairs, Traffic

R = TypeVar("R")

MAX_FLOWS = 2**34
MAX_INTERPRETED_FLOWS = 2**29
MAX_BLOCK_STATES = 2**24
BLOCK_STATES = 2**16
"""Few enough to stay in the processor's cache."""
BLOCK_WIDTH = 8
"""The fewest destinations in a block whose states share what they look up about a node."""
FEW_STATES, MANY_STATES = 2**17, 2**23
"""Between these, a sample is timed to see whether compiling the routing pays."""
KEPT_HOPS = 2**21
"""An exploration no larger than this is kept for a second pass."""


def explore(routing: Routing, traffic: Traffic, block: Ints) -> StateGraph:
    """Breadth-first search from every flow to the destinations in `block`."""
    links, reads = routing.network.links, routing.reads
    if is_memoryless(routing, traffic) and (np.diff(block) == 1).all():
        return from_every_node(routing, block)
    node, group, labels = traffic.sent_to(block)
    dst, src = block, None
    if "src" in reads:
        # Packets with different labels never share a state.
        group, firsts = Rows().assign(labels * len(block) + (place := group))
        dst, src = block[place[firsts]], labels[firsts]
    target, rows = traffic.target(dst), Rows()
    positions = links.size + (len(links) if "prev" in reads else 0)

    def arrive(
        group: Ints, node: Ints, via: Ints | None, vc: Ints | None, header: Ints | None
    ) -> tuple[Ints, Ints]:
        key = group * positions
        key += via + links.size if "prev" in reads and via is not None else node
        if "vc" in reads and vc is not None:
            key += vc * (len(dst) * positions)
        if header is not None:
            stride = len(dst) * positions * (MAX_VCS if "vc" in reads else 1)
            _limit_states(stride * len(routing.headers.values), 2**63)
            key += header * stride
        return rows.assign(key)

    header, known_headers = None, 0
    if "header" in reads:
        flow, header = routing.first_headers(node, dst[group])
        group, node, labels = group[flow], node[flow], labels[flow]
    fresh = arrive(group, node, None, None, header)[1]
    if len(fresh) < len(node):
        group, node, labels, header = group[fresh], node[fresh], labels[fresh], _some(header, fresh)
    via = np.full(len(node), NONE) if "prev" in reads else None
    vc = np.zeros_like(node) if "vc" in reads else None
    levels: list[StateGraph] = []
    while len(node) or not levels:
        check_time()
        _limit_states(rows.count, MAX_BLOCK_STATES)
        states = States(node, dst[group], None if src is None else src[group], via, vc, header)
        if header is not None and len(levels).bit_count() == 1:
            if len(levels) >= 4 and len(routing.headers.values) > known_headers:
                _refuse_endless_changes(routing, states.take([header.argmax()]))
            known_headers = len(routing.headers.values)
        offers = routing.offers(states)
        if offers.state is not None:
            group = group[offers.state]
        heads = links.head.take(offers.link, mode="clip") if len(links) else offers.link
        goes_on = offers.link >= 0
        moving = np.flatnonzero(goes_on & (heads != target[group]) if header is None else goes_on)
        group, node, header = group[moving], heads[moving], _some(offers.header, moving)
        via = None if via is None else offers.link[moving]
        vc = None if vc is None else routing.vc_of(offers.vcs[moving])
        successor = np.full(len(heads), NONE)
        successor[moving], fresh = arrive(group, node, via, vc, header)
        levels.append(StateGraph(states, len(labels), labels, offers, successor))
        group, node = group[fresh], node[fresh]
        via, vc, header = _some(via, fresh), _some(vc, fresh), _some(header, fresh)
    return joined(levels) if header is None else _without_ejections(joined(levels), traffic)


def _some(column: Ints | None, rows: Ints) -> Ints | None:
    return None if column is None else column[rows]


def _limit_states(count: int, limit: int) -> None:
    refuse_above(limit, count, "a few destinations have {} states", "Try a smaller network.")


def _refuse_endless_changes(routing: Routing, state: States) -> None:
    """Follow one packet for as long as it can get a header that it has not had. That is quicker than to follow all."""
    links, had, idle = routing.network.links, set[int](), 0
    while idle <= links.size:
        check_time()
        offers = routing.offers(state)
        assert offers.header is not None
        if not len(hops := np.flatnonzero(offers.link >= 0)):
            return
        hop = hops[[offers.header[hops].argmax()]]
        link, header = offers.link[hop], int(offers.header[hop][0])
        idle = idle + 1 if header in had else 0
        had.add(header)
        if len(had) > (most := most_changes(links.size)):
            what = f"one packet gets more than {most:,} different ones"
            raise unbounded(routing.name, what, routing.headers.values[header])
        label = state.node if state.src is None else state.src
        vc = routing.vc_of(offers.vcs[hop])
        state = routing.states(links.head[link], state.dst, label, link, vc, offers.header[hop])


def _without_ejections(found: StateGraph, traffic: Traffic) -> StateGraph:
    """A packet that can only be ejected has arrived. To eject it at another node is a hop over no link."""
    states, offers, owner = found.states, found.offers, found.owner
    leaving = np.flatnonzero(offers.link == EJECTED)
    leaving = leaving[states.node[owner[leaving]] == traffic.target(states.dst[owner[leaving]])]
    is_hop, ejects = np.ones(len(owner), bool), np.zeros(len(found), bool)
    is_hop[leaving], ejects[owner[leaving]] = False, True
    kept = ~ejects
    kept[owner[is_hop]] = True
    row = np.append(np.where(kept, kept.cumsum() - 1, NONE), NONE)
    offers = offers.take(is_hop)
    offers = offers._replace(state=row[offers.rows], link=np.maximum(offers.link, NONE))
    graph = StateGraph(states.take(kept), found.injected, found.labels, offers, row[found.successor[is_hop]])
    return replace(
        joined([graph]), ejects=ejects[kept] if (ejects & kept).any() else None, with_ejections=found
    )


def refuse_many_flows(traffic: Traffic) -> None:
    what = f"{traffic.network.name} has {{}} pairs to enumerate"
    refuse_above(MAX_FLOWS, traffic.count, what, "Try a smaller network.")


class Exploration:
    """All reachable states of a routing under some traffic, as a series of state graphs."""

    def __init__(self, routing: Routing, traffic: Traffic | None = None, jobs: int | None = None) -> None:
        network = routing.network
        if isinstance(traffic, Messages) and not isinstance(routing, ByMessage):
            routing = ByMessage(routing, traffic)
        routing.require_askable()
        self.routing, self.traffic, self.jobs = routing, traffic or AllPairs(network), jobs
        self.of_one_class: Exploration | None = None
        """Where all classes of messages take the same routes, they are explored only once."""
        if isinstance(traffic, Chains) and isinstance(routing, ByMessage) and routing.treats_alike:
            self.of_one_class = Exploration(routing.given, traffic.pairs, jobs)
            self.small: bool = self.of_one_class.small
            return
        flows, what = self.traffic.count, f"{network.name} has {{}} pairs to enumerate"
        if flows == 0:
            raise NothingThere(
                f"there is nothing to check: no packet is sent from one node of {network.name} to another"
            )
        refuse_many_flows(self.traffic)
        # A routing that reads the source has a state for each hop of each flow.
        spread = network.size.bit_length() if "src" in routing.reads else 1
        destinations = self.traffic.destinations
        if "header" in routing.reads:
            source = self.traffic.sent_to(destinations[:1])[0][:1]
            starts = refusing_randomness(
                routing.name, partial(routing.first_headers, source, destinations[: len(source)])
            )
            spread *= len(starts[0]) + 1
            refuse_above(
                MAX_FLOWS, flows * spread, f"{routing.name} has about {{}} states", "Try a smaller network."
            )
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
            if (
                flows * spread > FEW_STATES
            ):  # Where states offer many hops, it is the hops that fill the cache.
                each = max(each, len(explore(self._fast, self.traffic, destinations[:1]).successor))
            step = max(BLOCK_WIDTH if is_memoryless(routing, self.traffic) else 1, BLOCK_STATES // each)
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
        if self.of_one_class:
            each = self.of_one_class.each(lambda graph: [*map(function, self._by_class(graph))], description)
            yield from chain.from_iterable(each)
            return

        def work(number: int) -> tuple[StateGraph | None, R]:
            graph = self._kept[number] if self._kept else self._explore(number)
            # The memory of a graph that is let go at once is still in the cache for the next one.
            return graph if self.small else None, function(graph)

        count, kept, hops = len(self._blocks), list[StateGraph](), 0
        answers = in_order(work, range(count), self.jobs if self._fast and not self.small else 1)
        for graph, answer in tracked(answers, count, description):
            if graph is not None and (hops := hops + len(graph.successor)) <= KEPT_HOPS:
                kept.append(graph)
            else:
                kept.clear()
            yield answer
        if len(kept) == count:
            self._kept = kept

    def _by_class(self, graph: StateGraph) -> Iterator[StateGraph]:
        routing, messages = self.routing, self.traffic
        assert isinstance(routing, ByMessage) and isinstance(messages, Chains)

        def of_kind(graph: StateGraph, kind: int) -> StateGraph:
            states = graph.states._replace(dst=graph.states.dst + kind * routing.network.size)
            offers = graph.offers._replace(vc=routing.lanes(graph.vc, kind))
            found = None if graph.with_ejections is None else of_kind(graph.with_ejections, kind)
            return replace(graph, states=states, offers=offers, with_ejections=found)

        return (of_kind(graph, kind) for kind in range(len(messages.classes)))

    def _explore(self, number: int) -> StateGraph:
        routing, fast = self.routing, self._fast
        work = partial(explore, fast or routing, self.traffic, self._blocks[number])
        if fast is routing or (fast is None and routing.built_in):
            return work()
        graph = work() if fast and "header" not in routing.reads else refusing_randomness(routing.name, work)
        if number.bit_count() <= 1:
            ask_again(routing, *graph.asked)
        if number in (0, len(self._blocks) - 1):
            routing.confirm_unchanged()
        return graph
