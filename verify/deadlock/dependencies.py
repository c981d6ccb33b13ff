"""The channel dependency graph: c leads to c' if a reachable packet on c may take c' next."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topocert.verify.delivery.explore import Exploration, StateGraph
from topocert.verify.delivery.paths import FailedRoute, dead_end, smallest, without_failures
from topocert.verify.graphs.links import NONE, Ints, Links, distinct, spans
from topocert.verify.model import Model
from topocert.verify.runtime.errors import refuse_above

MAX_TURNS = 2**32
"""Pairs of channels that meet at a node. Each takes a byte."""


@dataclass(frozen=True, eq=False)
class Dependencies:
    resources: Ints
    """Sorted: what the channels in use hold, by `Model.resource`. They are the vertices of the graph."""
    graph: Links
    vcs: int
    hops: int = 0
    """How many are offered, in all states together."""
    with_choices: bool = False
    """Whether some state offers more than one, or one as well as ejection."""


class _Turns(NamedTuple):
    """What one state graph adds. A turn is numbered by its first link and the place of its second."""

    with_choices: bool
    link: Ints
    turn: Ints
    vcs: tuple[Ints, Ints, Ints] | None = None
    """Of each link, and of the two links of each turn, unless all are 0."""


def consecutive_offers(graph: StateGraph) -> tuple[Ints, Ints]:
    """Each pair of offers that a packet can take one after the other."""
    held = np.flatnonzero(graph.successor != NONE)
    row = graph.successor[held]
    if graph.offers.state is None:
        return held, row
    counts = graph.start[row + 1] - graph.start[row]
    return np.repeat(held, counts), spans(graph.start[row], counts)


def find_dependencies(exploration: Exploration, model: Model) -> Dependencies | FailedRoute:
    """The graph, or a dead end. A packet that loops shows as a cycle."""
    links = exploration.routing.network.links
    first_turn = np.concatenate(([0], np.cumsum(links.degree[links.head])))
    turn_base = first_turn[:-1] - links.start[links.head]

    def turns_in(graph: StateGraph) -> _Turns | FailedRoute:
        if failure := dead_end(graph):
            return failure
        state, link, vc, _ = graph.offers
        choices = len(link) > len(graph) or graph.ejects is not None
        if state is None and vc is None:
            turn = turn_base.take(link) + link.take(graph.successor)
            return _Turns(choices, link, turn[graph.successor != NONE])
        held, wanted = consecutive_offers(graph)
        turn = turn_base.take(link).take(held) + link.take(wanted)
        return _Turns(choices, link, turn, None if vc is None else (vc, vc.take(held), vc.take(wanted)))

    used, taken = np.zeros((0, len(links)), bool), np.zeros((0, 0, first_turn[-1]), bool)
    failures, with_choices, hops = list[FailedRoute](), False, 0
    for found in without_failures(exploration, turns_in, "Collecting dependencies", failures):
        with_choices, hops = with_choices or found.with_choices, hops + len(found.link)
        if (more := (int(found.vcs[0].max()) if found.vcs else 0) + 1 - len(used)) > 0:
            used = np.pad(used, ((0, more), (0, 0)))
        # Flat indices are several times as fast as an index for each axis.
        used.reshape(-1)[found.vcs[0] * len(links) + found.link if found.vcs else found.link] = True
        if len(turn := found.turn):
            if (more := len(used) - len(taken)) > 0:
                count = len(used) ** 2 * int(first_turn[-1])
                refuse_above(MAX_TURNS, count, "the channels make {} turns", "Try fewer virtual channels.")
                taken = np.pad(taken, ((0, more), (0, more), (0, 0)))
            if found.vcs:
                turn += (found.vcs[1] * len(taken) + found.vcs[2]) * first_turn[-1]
            taken.reshape(-1)[turn] = True
    if failure := smallest(failures):
        return failure
    vc, link = np.nonzero(used)
    resources = distinct(model.resource(links, link, vc))
    vc_held, vc_wanted, turn = np.unravel_index(np.flatnonzero(taken), np.maximum(taken.shape, 1))
    held = np.searchsorted(first_turn, turn, side="right") - 1
    tail = np.searchsorted(resources, model.resource(links, held, vc_held))
    head = np.searchsorted(resources, model.resource(links, turn - turn_base[held], vc_wanted))
    size = len(resources)
    graph = Links(size, *np.divmod(distinct(tail * size + head), size))
    return Dependencies(resources, graph, len(used), hops, with_choices)
