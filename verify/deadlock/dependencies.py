"""The channel dependency graph: c leads to c' if a reachable packet on c may take c' next.

It also does if c ends the route of a packet that may cause one whose route starts with c'.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topocert.verify.delivery.explore import Exploration, StateGraph
from topocert.verify.delivery.paths import FailedRoute, dead_end, smallest, without_failures
from topocert.verify.graphs.links import NONE, Ints, Links, distinct, spans
from topocert.verify.graphs.rows import Rows
from topocert.verify.messages import ByMessage, Chains, Messages
from topocert.verify.model import Model
from topocert.verify.routing import MAX_VCS
from topocert.verify.runtime.errors import refuse_above

MAX_TURNS = 2**32
"""Pairs of channels that meet at a node. Each takes a byte."""


@dataclass(frozen=True, eq=False)
class Dependencies:
    resources: Ints
    """Sorted: what the channels in use hold, by `Model.resource`. They are the vertices of the graph."""
    graph: Links
    vcs: int
    """In all virtual networks together."""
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
    ends: tuple[Ints, ...] = ()
    """The first and the last hops of routes, each numbered by its kind, virtual channel and link."""


def consecutive_offers(graph: StateGraph) -> tuple[Ints, Ints]:
    """Each pair of offers that a packet can take one after the other."""
    held = np.flatnonzero(graph.successor != NONE)
    row = graph.successor[held]
    if graph.offers.state is None:
        return held, row
    counts = graph.start[row + 1] - graph.start[row]
    return np.repeat(held, counts), spans(graph.start[row], counts)


class _Survey(NamedTuple):
    """The channels that packets use. Each is a column of two rows: its link and its virtual channel."""

    used: Ints
    held: Ints
    wanted: Ints
    """Straight after the held one."""
    first: Ints
    last: Ints
    """Under messages, those on which routes start and end, with the kind of the flow in a third row."""
    hops: int
    with_choices: bool


def find_dependencies(exploration: Exploration, model: Model) -> Dependencies | FailedRoute:
    """The graph, or a dead end. A packet that loops shows as a cycle."""
    links, traffic = exploration.routing.network.links, exploration.traffic
    survey = _survey_by_one_class(exploration) or _survey(exploration, isinstance(traffic, Messages))
    if isinstance(survey, FailedRoute):
        return survey
    used, held, wanted, first, last, hops, with_choices = survey
    if isinstance(traffic, Messages):
        arrivals, starts = (
            last[2] * links.size + links.head[last[0]],
            first[2] * links.size + links.tail[first[0]],
        )
        arrival, start = traffic.matches(arrivals, starts)
        held, wanted = np.hstack((held, last[:2, arrival])), np.hstack((wanted, first[:2, start]))
    resources = distinct(model.resource(links, *used))
    tail, head = (np.searchsorted(resources, model.resource(links, *end)) for end in (held, wanted))
    size = len(resources)
    graph = Links(size, *np.divmod(distinct(tail * size + head), size))
    return Dependencies(resources, graph, int(used[1].max()) + 1, hops, with_choices)


def _survey_by_one_class(exploration: Exploration) -> _Survey | None:
    """None unless all classes take the same routes, and meet no dead end."""
    routing, traffic, one = exploration.routing, exploration.traffic, exploration.of_one_class
    if one is None or isinstance(survey := _survey(one, with_ends=True), FailedRoute):
        return None
    assert isinstance(routing, ByMessage) and isinstance(traffic, Chains)
    kinds = range(len(traffic.classes))

    def of_each_kind(channels: Ints) -> Ints:
        link, vc, *kind = channels
        return np.hstack([[link, routing.lanes(vc, k), *(row + k for row in kind)] for k in kinds])

    return _Survey._make((*map(of_each_kind, survey[:5]), survey.hops * len(kinds), survey.with_choices))


def _survey(exploration: Exploration, with_ends: bool) -> _Survey | FailedRoute:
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

    def ends_in(graph: StateGraph, offers: Ints | slice) -> Ints:
        end = graph.offers.link[offers]
        if graph.offers.vc is not None:
            end = end + graph.vc[offers] * len(links)
        if isinstance(exploration.traffic, Messages):
            end = end + exploration.traffic.kind(graph.states.dst[graph.owner[offers]]) * MAX_VCS * len(links)
        return end

    def found_in(graph: StateGraph) -> _Turns | FailedRoute:
        if isinstance(turns := turns_in(graph), FailedRoute) or not with_ends:
            return turns
        first = graph.injected if graph.offers.state is None else int(graph.start[graph.injected])
        ends = ends_in(graph, slice(first)), ends_in(graph, np.flatnonzero(graph.arrives))
        return turns._replace(ends=ends)

    seen, ends = (Rows(), Rows()), ([np.empty(0, np.int64)], [np.empty(0, np.int64)])
    used, taken = np.zeros((0, len(links)), bool), np.zeros((0, 0, first_turn[-1]), bool)
    failures, with_choices, hops = list[FailedRoute](), False, 0
    for found in without_failures(exploration, found_in, "Collecting dependencies", failures):
        with_choices, hops = with_choices or found.with_choices, hops + len(found.link)
        for rows, known, end in zip(seen, ends, found.ends, strict=False):
            known.append(end[rows.assign(end)[1]])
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
    vc_held, vc_wanted, turn = np.unravel_index(np.flatnonzero(taken), np.maximum(taken.shape, 1))
    held = np.searchsorted(first_turn, turn, side="right") - 1
    first, last = (
        np.stack((end % len(links), end // len(links) % MAX_VCS, end // len(links) // MAX_VCS))
        for end in map(np.concatenate, ends)
    )
    before, after = np.stack((held, vc_held)), np.stack((turn - turn_base[held], vc_wanted))
    return _Survey(np.stack(np.nonzero(used)[::-1]), before, after, first, last, hops, with_choices)
