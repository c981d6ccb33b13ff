"""The channel dependency graph: c leads to c' if a reachable packet on c may take c' next.

It also does if c ends the route of a packet that may cause one whose route starts with c'.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topocert.verify.deadlock.turns import Turns
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import FailedRoute, dead_end, smallest, without_failures
from topocert.verify.delivery.state_graph import StateGraph
from topocert.verify.graphs.links import NONE, Ints, Links, distinct, spans
from topocert.verify.graphs.rows import Rows
from topocert.verify.messages import ByMessage, Chains, Messages
from topocert.verify.model import Model
from topocert.verify.routing import MAX_VCS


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


class _Found(NamedTuple):
    """What one state graph adds to a survey."""

    hops: int
    with_choices: bool
    turns: Ints
    """Only those that were not yet known."""
    ends: tuple[Ints, ...]
    """If asked for, the first and the last hops of routes, each numbered by its kind, virtual channel and link."""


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
    vertex = np.empty((vcs := int(used[1].max()) + 1, len(links)), np.int64)
    vertex[used[1], used[0]] = np.searchsorted(resources, model.resource(links, *used))
    tail, head = (vertex.take(vc * len(links) + link) for link, vc in (held, wanted))
    size = len(resources)
    graph = Links(size, *np.divmod(distinct(tail * size + head), size))
    return Dependencies(resources, graph, vcs, hops, with_choices)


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
    turns = Turns(links)

    def ends_in(graph: StateGraph, offers: Ints | slice) -> Ints:
        end = graph.offers.link[offers]
        if graph.offers.vc is not None:
            end = end + graph.vc[offers] * len(links)
        if isinstance(exploration.traffic, Messages):
            end = end + exploration.traffic.kind(graph.states.dst[graph.owner[offers]]) * MAX_VCS * len(links)
        return end

    def found_in(graph: StateGraph) -> _Found | FailedRoute:
        if failure := dead_end(graph):
            return failure
        state, link, vc, _ = graph.offers
        if state is None:
            new = turns.new(link, vc, slice(None), graph.successor)
        else:
            last = np.flatnonzero(graph.successor == NONE)
            pairs = consecutive_offers(graph), (last, graph.successor[last])
            new = np.concatenate([turns.new(link, vc, *pair) for pair in pairs])
        ends: tuple[Ints, ...] = ()
        if with_ends:
            first = graph.injected if state is None else int(graph.start[graph.injected])
            ends = ends_in(graph, slice(first)), ends_in(graph, np.flatnonzero(graph.arrives))
        choices = len(link) > len(graph) or graph.ejects is not None
        return _Found(len(link), choices, new, ends)

    seen, ends = (Rows(), Rows()), ([np.empty(0, np.int64)], [np.empty(0, np.int64)])
    failures, with_choices, hops = list[FailedRoute](), False, 0
    for found in without_failures(exploration, found_in, "Collecting dependencies", failures):
        with_choices, hops = with_choices or found.with_choices, hops + found.hops
        for rows, known, end in zip(seen, ends, found.ends, strict=False):
            known.append(end[rows.assign(end)[1]])
        turns.add(found.turns)
    if failure := smallest(failures):
        return failure
    # With no dead end, each hop either ends a route or is held while another is wanted.
    final, held, wanted = turns.channels()
    is_used = np.zeros((max(final[1].max(initial=0), held[1].max(initial=0)) + 1, len(links)), bool)
    is_used[final[1], final[0]] = is_used[held[1], held[0]] = True
    first, last = (
        np.stack((end % len(links), end // len(links) % MAX_VCS, end // len(links) // MAX_VCS))
        for end in map(np.concatenate, ends)
    )
    return _Survey(np.stack(np.nonzero(is_used)[::-1]), held, wanted, first, last, hops, with_choices)
