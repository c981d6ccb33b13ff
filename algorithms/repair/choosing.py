"""Choose the kind of repair that a claim calls for, and hand what it finds to the checker."""

from dataclasses import replace

import numpy as np

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.repair.keeping import repair_around
from topocert.algorithms.repair.plans import RepairPlan, Rerouting, forced_cycle, keep_routes, on_one_vc
from topocert.algorithms.repair.virtual_networks import fewest_vnets
from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.replay import require
from topocert.verify.model import Model
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time
from topocert.verify.symbolic.keeping import RepairKeeping
from topocert.verify.symbolic.repair import BY_SOLVER, STRICTEST, Repair
from topocert.verify.traffic import Traffic

MAX_CELLS = 2**23
"""Nodes times destinations. Each takes up to about 500 bytes."""
_SHORTEST = "Every route is a shortest one."


def find_repair(repair: Repair, seed: int) -> Result:
    """The verdict on the claim. Where it holds, its evidence has the repaired routing."""
    size = repair.traffic.network.size
    cells = size * (len(repair.traffic.destinations) if size <= MAX_CELLS else 1)
    refuse_above(MAX_CELLS, cells, "the table has {} entries or more", "Try a smaller network.")
    if repair.keeps_routes and (unkept := repair.given.reads & {"header", "message"}):
        if repair.messages and (result := _with_messages(repair, repair.given, None)):
            return result
        raise InputError(
            f"{repair.given.name} reads `{min(unkept)}`, so its hops cannot be given new virtual channels. "
            "Give --minimal or --vcs to choose the routes afresh"
        )
    rng = np.random.default_rng(abs(seed))
    if isinstance(repair, RepairKeeping):
        result = repair_around(repair, rng)
    else:
        result = _keep(repair, rng) if repair.keeps_routes else _reroute(repair, rng)
    if not (result and repair.messages):
        return result
    assert isinstance(result.evidence, DeadlockEvidence)
    return _with_messages(repair, result.evidence.exploration.routing, result)


def _with_messages(repair: Repair, routing: Routing, alone: Result | None) -> Result:
    """`alone` is the verdict on the repaired routing for one class of messages. Without it, the routing is as given."""
    assert repair.messages is not None
    found = fewest_vnets(routing, repair.messages, STRICTEST)
    result = repair.by_vnets(routing, found.vnets if found else None)
    if not (found and result):
        return result
    facts = {**(alone.facts if alone else {}), **result.facts, "vnets_optimal": found.optimal}
    details = (*(alone.details if alone else ["The routing is kept as it is."]), *result.details)
    by_solver = alone is not None and BY_SOLVER in alone.assumptions
    return replace(result, facts=facts, details=details).assuming(*[BY_SOLVER] * by_solver)


def _decided(routing: Routing, traffic: Traffic, model: Model) -> Result:
    """`check_deadlock` answers unknown when time runs out, which must not pass for a failed check."""
    result = check_deadlock(routing, traffic, model)
    if result.verdict is Verdict.UNKNOWN:
        check_time()
    return result


def _keep(repair: Repair, rng: np.random.Generator) -> Result:
    given, traffic = repair.given, repair.traffic
    if not (delivery := check_paths(given, traffic)):
        return repair.by_lost_packet(delivery)
    routes = on_one_vc(given, traffic)
    on_one = _decided(routes, traffic, STRICTEST)
    if on_one and isinstance(on_one.evidence, DeadlockEvidence) and on_one.evidence.rank is not None:
        plan = RepairPlan(routes, least=1, optimal=True)
    else:
        plan = keep_routes(
            routes, traffic, RepairPlan(least=1 + (on_one.verdict is Verdict.REFUTED), rng=rng)
        )
    return _checked(repair, plan, "vcs", f"The routes are those of {given.name} routing.")


def _reroute(repair: Repair, rng: np.random.Generator) -> Result:
    given, traffic, network = repair.given, repair.traffic, repair.traffic.network
    if not (delivery := check_paths(ShortestPaths(network), traffic)):
        return repair.by_lost_packet(delivery)
    if repair.minimal and repair.vcs == 1 and (forced := forced_cycle(traffic)):
        return repair.by_forced_flows(forced, _decided(ShortestPaths(network, every=True), forced, Model()))
    is_hint = not given.reads & {"header", "message"} and check_paths(given, traffic, minimal=True)
    search = Rerouting(traffic, [given] if is_hint else [], rng)
    if repair.vcs is None:
        return _checked(repair, search.minimal(), "vcs", _SHORTEST)
    vcs = min(repair.vcs, MAX_VCS)
    plan = search.within(vcs, 0) if repair.minimal else search.within(vcs)
    if plan.routing is None:
        return repair.by_solver(plan.exact if vcs == repair.vcs else None)
    worst, total = plan.extra
    lengths = f"Routes take {total:,} extra hops in all, and at most {worst} each."
    result = _checked(repair, plan, "extra_hops", lengths if worst else _SHORTEST)
    if not result:
        return result
    require(result.facts["minimal"] == (worst == 0), "the extra hops are miscounted")
    return replace(result, facts={**result.facts, "extra_hops": worst, "total_extra_hops": total})


def _checked(repair: Repair, plan: RepairPlan, minimised: str, about: str) -> Result:
    """The verdict on the plan's routing, with what the search knows of how good it is."""
    assert plan.routing is not None
    result = repair.by_routing(plan.routing).assuming(*[BY_SOLVER] * plan.by_solver)
    if not result:  # The files behind the network leave it in doubt.
        return result
    facts = {**result.facts, "optimal": plan.optimal, f"{minimised}_lower_bound": plan.least}
    return replace(result, facts=facts, details=(about, *result.details))
