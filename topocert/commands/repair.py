"""Find a routing that cannot deadlock."""

from dataclasses import replace

import numpy as np

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.repair.plans import Plan, Rerouting, forced_cycle, keep_routes, on_one_vc
from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.formats.output import PathLike, check_writable
from topocert.formats.tables.table_writing import write_routing_table
from topocert.names import NetworkLike, RoutingLike, load_network, load_routing
from topocert.questions.answering import Posed, answer
from topocert.questions.deciding import certified, require_positive
from topocert.questions.routing import FlowsLike, load_flows
from topocert.sweeps.ranges import RangesLike
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.replay import require
from topocert.verify.described import DescribedNetwork
from topocert.verify.doubts import heeding_files
from topocert.verify.model import Model
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time
from topocert.verify.traffic import AllPairs, Traffic

MAX_CELLS = 2**25
"""Nodes times destinations."""

_STRICTEST = Model(choice="oblivious", buffers="shared")
_BY_SOLVER = "z3 is right that no routing without cyclic dependencies does better. Only it vouches for that."


def repair(
    network: NetworkLike,
    routing: RoutingLike = None,
    *,
    vcs: int | None = None,
    minimal: bool = False,
    flows: FlowsLike = None,
    all_paths: bool = False,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    seed: int = 0,
    timeout: float | None = None,
    for_: RangesLike = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    draw: PathLike | None = None,
    save_test: PathLike | None = None,
) -> Result:
    """Find a routing that cannot deadlock, and verify it.

    By default the given routes are kept, on the fewest virtual channels. With --vcs or --minimal the routes
    are chosen afresh.

    Args:
        network: A name such as torus:8x4, or files.
        routing: The routes to keep: NAME[:option=value,…], FILE.py:NAME or TABLE.csv. The default is the
            network's own.
        vcs: Use at most this many virtual channels, and lengthen routes as little as possible.
        minimal: Use shortest routes only.
        flows: A CSV file with the columns src,dst. The default is all pairs.
        all_paths: In a fabric, switches send and receive too.
        output: Write the routing table to this .csv file.
        certificate: Write a certificate that the table cannot deadlock to this file.
        seed: For the heuristics.
        timeout: Seconds. The exact search takes most of them, or 10 if none are given.
        for_: A range for a {name} in the arguments: k=2..8, k=4,8,16, or k=2.. for all sizes. Repeatable.
        jobs: Cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to spread a sweep over its cluster.
        draw: Draw the result to this .svg, .png or .pdf file.
        save_test: If the claim is refuted, write a pytest file that fails until it is mended.

    >>> repair("ring:5").facts["vcs"], repair("ring:5", vcs=1).facts["max_hops"]
    (2, 3)
    """
    require_positive(vcs=vcs)
    check_writable(output)
    if output and not str(output).lower().endswith(".csv"):
        raise InputError(f"a routing table is written as a .csv file, not as {output}")

    def pose() -> Posed:
        loaded = load_network(network)
        given, traffic = load_routing(loaded, routing), load_flows(loaded, flows)
        traffic = traffic or (
            loaded.traffic(all_paths) if isinstance(loaded, DescribedNetwork) else AllPairs(loaded)
        )
        cells = loaded.size * (len(traffic.destinations) if loaded.size <= MAX_CELLS else 1)
        refuse_above(MAX_CELLS, cells, "the table has {} entries or more", "Try a smaller network.")
        by_node = loaded.by_node if isinstance(loaded, DescribedNetwork) else ""
        rng = np.random.default_rng(abs(seed))
        if vcs is None and not minimal:
            claim = f"the routes of {given.name} routing on {loaded.name} can be made free of deadlock"
        else:
            claim = f"{loaded.name} has a {'minimal ' * minimal}routing that cannot deadlock"
            claim += f" on {vcs} virtual channel{'s' * (vcs != 1)}" if vcs else ""

        def decide() -> Result:
            afresh = vcs is not None or minimal
            result = (
                _reroute(given, traffic, vcs and min(vcs, MAX_VCS), minimal, rng)
                if afresh
                else _keep(given, traffic, rng)
            )
            assumed = tuple(dict.fromkeys([*given.assumptions * (not afresh), *result.assumptions]))
            result = replace(result, claim=claim, scope=result.scope + by_node, assumptions=assumed)
            result = heeding_files(result, loaded, None if afresh else given)
            if result and output and isinstance(result.evidence, DeadlockEvidence):
                rows = write_routing_table(output, result.evidence.exploration.routing, traffic)
                result = replace(result, details=(*result.details, f"Table: {output}, {rows:,} rows"))
            return certified(result, certificate)

        return Posed(claim, (loaded,), decide)

    return answer(repair, locals(), pose)


def _decided(routing: Routing, traffic: Traffic, model: Model) -> Result:
    """`check_deadlock` answers unknown when time runs out, which must not pass for a failed check."""
    result = check_deadlock(routing, traffic, model)
    if result.verdict is Verdict.UNKNOWN:
        check_time()
    return result


def _keep(given: Routing, traffic: Traffic, rng: np.random.Generator) -> Result:
    if not (delivery := check_paths(given, traffic)):
        advice = "Virtual channels cannot mend this. Give --minimal or --vcs to choose the routes afresh."
        return replace(delivery, details=(*delivery.details, advice))
    routes = on_one_vc(given, traffic)
    on_one = _decided(routes, traffic, _STRICTEST)
    if on_one and isinstance(on_one.evidence, DeadlockEvidence) and on_one.evidence.rank is not None:
        plan = Plan(routes, least=1, optimal=True)
    else:
        plan = keep_routes(routes, traffic, Plan(least=1 + (on_one.verdict is Verdict.REFUTED), rng=rng))
    return _verified(plan, traffic, "vcs", f"The routes are those of {given.name} routing.")


def _reroute(
    given: Routing, traffic: Traffic, vcs: int | None, minimal: bool, rng: np.random.Generator
) -> Result:
    every = ShortestPaths(traffic.network, every=True)
    if not (delivery := check_paths(ShortestPaths(traffic.network), traffic)):
        return replace(
            delivery, headline=f"{traffic.network.name} has no path for some packets", evidence=None
        )
    if minimal and vcs == 1 and (forced := forced_cycle(traffic)):
        # These packets have no other hops in any minimal routing, so their deadlock is one of them all.
        stuck = _decided(every, forced, Model())
        require(stuck.verdict is Verdict.REFUTED, "forced flows do not deadlock")
        return replace(
            stuck,
            scope=delivery.scope,
            facts={},
            headline=f"every minimal routing on {traffic.network.name} can deadlock with one virtual channel",
            details=(*stuck.details, "Each of these packets has no other shortest way to go on."),
            evidence=None,
        )
    search = Rerouting(traffic, [given] if check_paths(given, traffic, minimal=True) else [], rng)
    if vcs is None:
        return _verified(search.minimal(), traffic, "vcs", "Every route is a shortest one.")
    plan = search.within(vcs, 0) if minimal else search.within(vcs)
    if plan.routing is not None:
        worst, total = plan.extra
        lengths = f"Routes take {total:,} extra hops in all, and at most {worst} each."
        result = _verified(
            plan, traffic, "extra_hops", lengths if worst else "Every route is a shortest one."
        )
        require(
            result.facts["vcs"] <= vcs and result.facts["minimal"] == (worst == 0),
            "the repair breaks its limits",
        )
        return replace(result, facts={**result.facts, "extra_hops": worst, "total_extra_hops": total})
    if plan.least > (0 if minimal else traffic.network.size):
        reason = "Every such routing has cyclic dependencies."
        assumptions = (_BY_SOLVER, "A routing counts as a repair only if its dependencies have no cycle.")
        found = {"kind": "deadlock", "cycle": [], "reason": reason}
        headline = (
            f"every {'minimal ' * minimal}routing on {traffic.network.name} needs more virtual channels"
        )
        return Result(
            "", Verdict.REFUTED, delivery.scope, "smt", assumptions, {}, found, reason, headline=headline
        )
    return Result(
        "", Verdict.UNKNOWN, reason="The heuristics found none, and the exact search did not finish."
    )


def _verified(plan: Plan, traffic: Traffic, minimised: str, about: str) -> Result:
    """A table with rising ranks is safe in every full-duplex model, so it is checked in the strictest."""
    assert plan.routing is not None
    safe, delivery = _decided(plan.routing, traffic, _STRICTEST), check_paths(plan.routing, traffic)
    require(safe and delivery, "the repaired routing fails its check")
    facts = {
        "vcs": safe.facts["vcs"],
        "max_hops": delivery.facts["max_hops"],
        "minimal": delivery.facts["minimal"],
    }
    facts |= {"optimal": plan.optimal, f"{minimised}_lower_bound": plan.least}
    return replace(
        safe,
        facts=facts,
        assumptions=(*safe.assumptions, "Links are full duplex.", *[_BY_SOLVER] * plan.by_solver),
        details=(about,),
    )
