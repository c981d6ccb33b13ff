"""Ask z3 whether some routing has rising channel ranks within given limits. A no proves a repair optimal.

Each link gets one rank for each virtual channel, and each state the highest rank that a packet can take from
it. Any routing without cyclic dependencies gives a solution, whatever it reads.
"""

from typing import Any, NamedTuple

import numpy as np

from topocert.verify.delivery.explore import Exploration
from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Ints, offsets
from topocert.verify.smt.solver import solve
from topocert.verify.smt.terms import and_, implies, le, lt, or_, variable
from topocert.verify.traffic import Traffic


class Choices(NamedTuple):
    """The hops of all states, state after state. They form no loop."""

    start: Ints
    link: Ints
    successor: Ints
    """NONE where the packet arrives."""
    sources: Ints
    """The states in which packets start."""
    keep_all: bool
    """Whether a routing must keep every hop of a state, or may pick one."""

    @property
    def owner(self) -> Ints:
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))


def choices_of(exploration: Exploration, keep_all: bool) -> Choices:
    owner, link, successor, sources, first = [], [], [], [], 0
    for graph in exploration.each(lambda graph: graph, "Listing the routes"):
        owner.append(graph.owner + first)
        link.append(graph.offers.link)
        successor.append(np.where(graph.successor == NONE, NONE, graph.successor + first))
        sources.append(np.arange(graph.injected) + first)
        first += len(graph)
    start = offsets(np.concatenate(owner), first)
    return Choices(start, np.concatenate(link), np.concatenate(successor), np.concatenate(sources), keep_all)


def walks_within(traffic: Traffic, extra: int) -> Choices:
    """Every walk with at most `extra` hops more than a shortest. A state is (destination, node, hops to spare)."""
    links, block = traffic.network.links, traffic.destinations
    distance, heads = distances_to(links, block).tolist(), links.head.tolist()
    sources, places, _ = traffic.sent_to(block)
    states = [(place, source, extra) for place, source in zip(places.tolist(), sources.tolist(), strict=True)]
    rows = {state: row for row, state in enumerate(states)}
    start, taken, successor = [0], [], []
    for place, node, spare in states:
        left = distance[place]
        for link in range(links.start[node], links.start[node + 1]):
            after = place, heads[link], spare - (left[heads[link]] + 1 - left[node])
            if left[heads[link]] != NONE and after[2] >= 0:
                if left[heads[link]] and after not in rows:
                    rows[after] = len(states)
                    states.append(after)
                taken.append(link)
                successor.append(rows.get(after, NONE))
        start.append(len(taken))
    return Choices(np.array(start), np.array(taken), np.array(successor), np.arange(len(sources)), False)


def find_order(choices: Choices, vcs: int) -> Ints | None:
    """An order that serves every source, or None if there is none."""
    start, link, successor = choices.start.tolist(), choices.link.tolist(), choices.successor.tolist()
    rank = {used: [variable(f"rank_{used}_{vc}") for vc in range(vcs)] for used in sorted(set(link))}
    top = [variable(f"top_{state}") for state in range(len(start) - 1)]
    served: list[Any] = [lt(0, variable(f"served_{state}")) for state in range(len(top))]
    for state in choices.sources.tolist():
        served[state] = True
    facts = [lt(ranks[vc - 1], ranks[vc]) for ranks in rank.values() for vc in range(1, vcs)]
    for state, highest in enumerate(top):
        usable = []
        for hop in range(start[state], start[state + 1]):
            after = successor[hop]
            fits = (and_(le(highest, r), after == NONE or lt(r, top[after])) for r in rank[link[hop]])
            usable.append(and_(after == NONE or served[after], or_(*fits)))
        facts.append(implies(served[state], and_(*usable) if choices.keep_all else or_(*usable)))
    model = solve(facts)
    if model is None:
        return None
    return np.array(
        [used for _, used in sorted((model[r], used) for used, ranks in rank.items() for r in ranks)]
    )


class ExactRerouting:
    """Asks for any routing on so many virtual channels, and remembers what the solver has ruled out."""

    def __init__(self, traffic: Traffic, vcs: int) -> None:
        self.traffic, self.vcs = traffic, vcs
        self.ruled_out = -1
        """No routing keeps every flow within this many extra hops."""

    def order_within(self, extra: int, most_hops: int) -> Ints | None:
        """None if there is no order, or if the question has more than `most_hops` and is not asked."""
        choices = walks_within(self.traffic, extra)
        if len(choices.link) * self.vcs > most_hops:
            return None
        if (order := find_order(choices, self.vcs)) is None:
            self.ruled_out = max(self.ruled_out, extra)
        return order
