"""Repair round routes that must stay as they are: they get their channels first, and the others climb among them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.repair.climbing import FAR, Climbing, Lengths, filled_to, up_then_down
from topocert.algorithms.repair.merging import appearances, merge, vcs_in
from topocert.algorithms.repair.plans import ANNEALING_STEPS, RepairPlan, Rerouting, keep_routes, on_one_vc
from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.verify.deadlock.dependencies import Dependencies, find_dependencies
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import check_paths
from topocert.verify.graphs.links import Ints
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Offers, Routing, States
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.symbolic.keeping import RepairKeeping, pairs_of
from topocert.verify.symbolic.repair import STRICTEST
from topocert.verify.traffic import Flows, Traffic

MAX_LINKS = 2**14


class _Either(Routing):
    """One routing for the flows that are kept, and another for the rest."""

    name = "repaired"

    def __init__(self, kept: Traffic, first: Routing, second: Routing) -> None:
        self.network, self._pairs, self._routings = kept.network, pairs_of(kept), (first, second)
        self.reads, self.choice = first.reads | second.reads | {"src"}, first.choice

    def offers(self, states: States) -> Offers:
        assert states.src is not None
        is_kept = np.isin(states.dst * self.network.size + states.src, self._pairs)
        parts = [(states.node[:0],) * 3]
        for routing, chosen in zip(self._routings, (is_kept, ~is_kept), strict=True):
            if len(rows := np.flatnonzero(chosen)):
                some = routing.offers(routing.only_read(states.take(rows)))
                parts.append((rows[some.rows], some.link, some.vcs))
        offers = Offers(*map(np.concatenate, zip(*parts, strict=True)))
        return offers.take(np.argsort(offers.rows, kind="stable"))


class _LengthsAround(Lengths):
    """Considers only the orders that the kept routes climb."""

    def __init__(self, free: Traffic, kept: Dependencies) -> None:
        super().__init__(free)
        before, after = kept.resources[kept.graph.tail], kept.resources[kept.graph.head]
        self._needs, count = list(zip(before.tolist(), after.tolist(), strict=True)), len(self.links)
        self.tied = np.zeros(count * count, bool)
        for one, other in (before, after), (after, before):
            self.tied[one // MAX_VCS * count + other // MAX_VCS] = True

    def improve(self, order: Ints, rng: np.random.Generator, steps: int) -> tuple[Ints, tuple[int, int]]:
        import networkx as nx

        place = {channel: i for i, channel in enumerate((order * MAX_VCS + appearances(order)).tolist())}
        needs = nx.DiGraph(self._needs)
        needs.add_nodes_from(place)
        needs.add_edges_from((a, b) for a, b in pairwise(sorted(place)) if b % MAX_VCS)
        fitted = np.fromiter(nx.lexicographical_topological_sort(needs, place.__getitem__), np.int64)
        return super().improve(fitted // MAX_VCS, rng, steps)


class _ReroutingAround(Rerouting):
    def order(self, kept: Dependencies, most_vcs: int | None, most_extra: int) -> tuple[Ints, int] | None:
        """An order on `most_vcs` virtual channels, or else on as few as are found, and the extra hops that it costs."""
        self.lengths = _LengthsAround(self.traffic, kept)
        merged = min((merge(choices, self.links, self.rng, 0) for choices in self.candidates), key=vcs_in)
        below = np.arange(self.links).repeat(kept.vcs)
        for vcs in [most_vcs] if most_vcs else range(kept.vcs, MAX_VCS + 1):
            # Channels that no kept route takes can have any order, so with enough of them one of these serves.
            for above in merged, up_then_down(self.network.links, 0):
                seed = filled_to(np.concatenate((below, above)), vcs, self.links)
                order, (extra, _) = self.lengths.improve(seed, self.rng, 0)
                if extra == 0:
                    return order, 0
            found = [self._searched(merged, vcs)]
            if found[0][1][0] > min(extra, most_extra):
                found.append(self.lengths.improve(order, self.rng, ANNEALING_STEPS))
            order, (extra, _) = min(found, key=lambda pair: pair[1])
            if extra <= most_extra:
                return order, extra
        return None


def repair_around(repair: RepairKeeping, rng: np.random.Generator) -> Result:
    """The verdict on the claim. The search is a heuristic, so where it finds nothing the verdict is unknown."""
    given, kept, network = repair.given, repair.kept, repair.traffic.network
    refuse_above(MAX_LINKS, len(network.links), "--keep has {} links to order", "Try a smaller network.")
    if (refuted := repair.by_kept_route()) is not None:
        return refuted
    if not (delivery := check_paths(ShortestPaths(network), repair.traffic)):
        return repair.by_lost_packet(delivery)
    routes = on_one_vc(given, kept)
    if repair.vcs == 1 and (stuck := check_deadlock(routes, kept, STRICTEST)).verdict is Verdict.REFUTED:
        return repair.by_kept_deadlock(stuck)
    fixed = keep_routes(routes, kept, RepairPlan(least=repair.vcs or 1, rng=rng)).routing
    assert fixed is not None
    needs = find_dependencies(Exploration(fixed, kept), STRICTEST)
    assert isinstance(needs, Dependencies)
    if needs.vcs > (repair.vcs or MAX_VCS):
        return repair.unfound(
            f"The routes to keep were not fitted on fewer than {needs.vcs} virtual channels."
        )
    dst, source = np.divmod(np.setdiff1d(pairs_of(repair.traffic), pairs_of(kept)), network.size)
    if not (free := Flows(network, source, dst)).count:
        return repair.by_routing(fixed)
    search = _ReroutingAround(free, [given] if check_paths(given, free, minimal=True) else [], rng)
    found = search.order(needs, repair.vcs and min(repair.vcs, MAX_VCS), 0 if repair.minimal else FAR // 2)
    if found is None:
        return repair.unfound("The heuristics found none. Allow more virtual channels, or keep fewer routes.")
    order, extra = found
    result = repair.by_routing(_Either(kept, fixed, Climbing(network, order, memory=extra > 0)))
    if not result:
        return result
    facts = {
        **result.facts,
        "extra_hops": extra,
        "optimal": extra == 0 and bool(repair.vcs or result.facts["vcs"] == 1),
    }
    lengths = f"take at most {extra} extra hop{'s' * (extra > 1)} each" if extra else "are shortest ones"
    return replace(result, facts=facts, details=(f"The routes that are not kept {lengths}.", *result.details))
