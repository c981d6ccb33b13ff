"""Repair by keeping the routes, or by choosing new ones. Each tries heuristics, then z3 on a small network."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from topocert.algorithms.repair.climbing import FAR, Climbing, Lengths, filled_to, up_then_down
from topocert.algorithms.repair.merging import assign, merge, vcs_in
from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.algorithms.routing.table import TableRouting
from topocert.verify.delivery.explore import Exploration
from topocert.verify.graphs.digraph import shortest_cycle
from topocert.verify.graphs.links import Ints, Links, distinct
from topocert.verify.routing import Routing, States
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import OutOfTime, seconds_left, time_limit
from topocert.verify.symbolic.channel_orders import Choices, ExactRerouting, choices_of, find_order
from topocert.verify.traffic import Flows, Traffic

MAX_HOPS = 2**26
EXACT_HOPS = 6000
"""Hops times virtual channels. Above this the solver is not asked."""
EXACT_SECONDS = 10.0
"""What the solver gets in all, where the user sets no time limit."""
MERGED_HOPS = 3 * 10**6
"""Merging is tried again until it has handled this many hops."""
KEPT_HOPS = 4 * 10**4
"""Likewise where the routes are given, and a later try gains only on a small network."""
ANNEALING_STEPS = 8 * 10**9


@dataclass
class RepairPlan:
    routing: Routing | None = None
    least: int = 0
    """A proved lower bound on what was minimised: virtual channels, or the extra hops of the worst flow."""
    optimal: bool = False
    extra: tuple[int, int] = (0, 0)
    """The extra hops of the worst flow, and of all together."""
    by_solver: bool = False
    """Whether the bound rests on the solver's word."""
    exact: ExactRerouting | None = None
    """What the solver was asked, where routes may be lengthened."""
    rng: np.random.Generator = field(default_factory=np.random.default_rng)


def _exact_time() -> float:
    """Leave a fifth of the user's time for checking and writing the result."""
    return EXACT_SECONDS if seconds_left() == float("inf") else max(0.8 * seconds_left(), 1e-9)


def _listed(routing: Routing, traffic: Traffic, keep_all: bool) -> Choices:
    choices = choices_of(Exploration(routing, traffic), keep_all)
    refuse_above(MAX_HOPS, len(choices.link), "the routes have {} hops to order", "Try a smaller network.")
    return choices


def _merged(candidates: Sequence[Choices], links: int, enough: int, rng: np.random.Generator) -> Ints:
    """The best of several tries, on each of several sets of routes."""
    budget = KEPT_HOPS if all(choices.keep_all for choices in candidates) else MERGED_HOPS
    tries = max(1, min(30, budget // sum(len(choices.link) for choices in candidates)))
    best = None
    for attempt, choices in product(range(tries), candidates):
        order = merge(choices, links, rng, noise=0.3 * attempt / tries)
        best = order if best is None or vcs_in(order) < vcs_in(best) else best
        if vcs_in(best) <= enough:
            break
    assert best is not None
    return best


def _fewer_vcs(choices: Choices, order: Ints, plan: RepairPlan) -> Ints:
    """Lower the count one at a time, until the solver finds that it cannot be."""
    with suppress(OutOfTime), time_limit(_exact_time()):
        while plan.least <= (vcs := vcs_in(order) - 1) and len(choices.link) * vcs <= EXACT_HOPS:
            if (found := find_order(choices, vcs)) is None:
                plan.least, plan.by_solver = vcs + 1, True
            else:
                order = found
    plan.optimal = vcs_in(order) <= plan.least
    return order


def _table(exploration: Exploration) -> tuple[States, Ints]:
    """A row for each hop, in the order of `choices_of`."""
    parts = list(
        exploration.each(
            lambda graph: (*graph.states.take(graph.owner), graph.offers.link), "Listing the routes"
        )
    )
    *states, link = (
        None if column[0] is None else np.concatenate(column) for column in zip(*parts, strict=True)
    )
    assert link is not None
    return States._make(states), link


def on_one_vc(routing: Routing, traffic: Traffic) -> TableRouting:
    """The same routes with their virtual channels forgotten."""
    states, link = _table(Exploration(routing, traffic))
    table = TableRouting(routing.network, "repaired", states._replace(vc=None), link)
    table.choice = routing.choice
    if states.vc is not None:
        given = TableRouting(routing.network, "given", states, link).offers(states)
        if len(given.link) != len(table.offers(states).link):
            raise InputError(
                f"where {routing.name} routing sends a packet depends on its virtual channel, so its routes cannot "
                "be kept under new ones. Give --minimal or --vcs to choose the routes afresh"
            )
    return table


def keep_routes(routing: Routing, traffic: Traffic, plan: RepairPlan) -> RepairPlan:
    """Give the hops of a routing that delivers every packet the fewest virtual channels."""
    choices = _listed(routing, traffic, keep_all=True)
    order = _merged([choices], len(routing.network.links), plan.least, plan.rng)
    order = _fewer_vcs(choices, order, plan)
    states, link = _table(Exploration(routing, traffic))
    plan.routing = TableRouting(routing.network, "repaired", states, link, assign(choices, order))
    plan.routing.choice = routing.choice
    return plan


def forced_cycle(traffic: Traffic) -> Flows | None:
    """Flows whose first two hops are the same in every minimal routing, and wait for each other in a cycle."""
    network, found = traffic.network, []
    for graph in Exploration(ShortestPaths(network, every=True), traffic).each(
        lambda graph: graph, "Listing the routes"
    ):
        forced = np.append(np.diff(graph.start) == 1, False)
        rows = np.flatnonzero(forced[: graph.injected])
        rows = rows[forced[graph.successor[graph.start[rows]]]]
        first = graph.start[rows]
        turn = (
            graph.offers.link[first] * len(network.links)
            + graph.offers.link[graph.start[graph.successor[first]]]
        )
        found.append((turn, graph.states.node[rows], graph.states.dst[rows]))
    turn, source, dst = map(np.concatenate, zip(*found, strict=True))
    size = len(network.links)
    cycle = shortest_cycle(Links(size, *np.divmod(distinct(turn), size)))
    if cycle is None:
        return None
    by_turn = np.argsort(turn, kind="stable")
    chosen = by_turn[np.searchsorted(turn[by_turn], np.array(cycle) * size + np.roll(cycle, -1))]
    return Flows(network, source[chosen], dst[chosen])


class Rerouting:
    """Choose the routes too. Every flow must have some route. `hints` are minimal routings to try first."""

    def __init__(self, traffic: Traffic, hints: Sequence[Routing], rng: np.random.Generator) -> None:
        self.traffic, self.network, self.rng = traffic, traffic.network, rng
        self.lengths, self.links = Lengths(traffic), len(traffic.network.links)
        self.forced = forced_cycle(traffic)
        self.every = _listed(ShortestPaths(self.network, every=True), traffic, keep_all=False)
        self.candidates = [*(_listed(hint, traffic, keep_all=True) for hint in hints), self.every]

    def minimal(self) -> RepairPlan:
        """Shortest routes on the fewest virtual channels."""
        plan = RepairPlan(least=2 if self.forced else 1)
        order = _merged(self.candidates, self.links, plan.least, self.rng)
        while (vcs := vcs_in(order) - 1) >= plan.least:
            shorter, extra = self._searched(order, vcs)
            if extra[0]:
                break
            order = shorter
        plan.routing = Climbing(self.network, _fewer_vcs(self.every, order, plan), memory=False)
        return plan

    def within(self, vcs: int, most_extra: int = FAR // 2) -> RepairPlan:
        """The least extra hops on this many virtual channels. No routing if the worst flow's are above `most_extra`."""
        plan = RepairPlan(least=int(vcs == 1 and self.forced is not None))
        if plan.least > most_extra:
            return plan
        order = _merged(self.candidates, self.links, vcs, self.rng)
        if vcs_in(order) > vcs:
            order, plan.extra = self._searched(order, vcs)
        if (exact := self._solved(vcs, min(most_extra, plan.extra[0] - 1), plan)) is not None:
            order, plan.extra = self.lengths.improve(
                filled_to(exact, vcs, self.links), self.rng, ANNEALING_STEPS
            )
        plan.optimal = plan.extra[0] <= plan.least
        if plan.extra[0] <= most_extra:
            plan.routing = Climbing(self.network, order, memory=plan.extra[0] > 0)
        return plan

    def _searched(self, merged: Ints, vcs: int) -> tuple[Ints, tuple[int, int]]:
        links, dsts = self.network.links, self.traffic.destinations
        roots = self.rng.permutation(dsts)[: max(2, 10**9 // (len(dsts) * self.links * vcs * 8))][:64]
        # The highest channels of a minimal order serve the last hops of most routes. Below them, one round of
        # up and down makes sure that every flow has a route.
        highest = filled_to(merged[::-1], vcs - 1, self.links)[::-1]
        seeds = [np.concatenate((up_then_down(links, root), highest)) for root in roots.tolist()]
        seeds.append(filled_to(merged[::-1], vcs, self.links)[::-1])
        seed = min((filled_to(seed, vcs, self.links) for seed in seeds), key=self.lengths.extra)
        return self.lengths.improve(seed, self.rng, ANNEALING_STEPS)

    def _solved(self, vcs: int, most_extra: int, plan: RepairPlan) -> Ints | None:
        """Raise the lower bound until the solver meets it. A shortest climbing route visits no node twice."""
        exact = plan.exact = ExactRerouting(self.traffic, vcs)
        with suppress(OutOfTime), time_limit(_exact_time()):
            while (
                plan.least <= min(most_extra, self.network.size) and len(self.every.link) * vcs <= EXACT_HOPS
            ):
                found = exact.order_within(plan.least, EXACT_HOPS)
                if exact.ruled_out < plan.least:
                    return found
                plan.least, plan.by_solver = plan.least + 1, True
        return None
