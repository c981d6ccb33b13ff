"""A verdict on a fabric's own tables, which says no more than the files allow.

Where lane data is incomplete, the claim holds if it does with every SL that a path might have, and is
refuted by a fault that does not depend on the missing data. Anything else is unknown.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from topocert.verify.deadlock.dependencies import Dependencies
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.explore import Exploration, Route
from topocert.verify.delivery.paths import DeliveryEvidence
from topocert.verify.fabric.model import ANY, DROP
from topocert.verify.fabric.routing import ByLid, FabricRouting
from topocert.verify.fabric.traffic import NO_LEVELS, LidFlows, OneHostPerGroup
from topocert.verify.graphs.digraph import ranks, rises
from topocert.verify.graphs.links import Ints
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.traffic import AllPairs, Traffic

Check = Callable[[Routing, Traffic], Result]

WORTH_REDUCING = 2**14
"""Flows."""
LEVEL_ZERO = np.zeros(1, np.int64)

NO_PATH_SLS = "the file of path SLs is missing (path-sl.txt, with lines of source GUID, LID and SL)"
NO_LANE_MAPS = "The SL-to-VL tables are missing (opensm-sl2vl.dump, which OpenSM writes when QoS is on)."


def decide(check: Check, routing: FabricRouting, pairs: Traffic) -> Result:
    result, doubt = _by_the_tables(check, routing, pairs), routing.merged.settings.doubt
    if _is_misrouted(result):
        return result
    if doubt:
        finding = result.reason or f"By the tables the claim {'holds' if result else 'fails'}."
        if result.verdict is not Verdict.UNKNOWN:
            finding += " For a verdict on them alone, copy the dumps to a folder of their own."
        return _unknown(result, f"Packets may take routes that no table lists, as {doubt}. {finding}")
    if result and (why := _doubt_about_lanes(result, routing.laned)):
        return _unknown(result, f"{why} Apart from that, the claim holds.")
    return result


def _doubt_about_lanes(held: Result, routing: ByLid) -> str | None:
    """Why a claim that holds on the lanes given may not hold on those that the fabric has."""
    lanes, settings, evidence = routing.lanes, routing.settings, held.evidence
    if lanes is None:
        return None
    if settings.lane_limit and held.facts.get("vcs", 1) > settings.lane_limit[0]:
        return f"The routes use {held.facts['vcs']} lanes, but {settings.lane_limit[1]}, which enables fewer."
    if lanes.hosts_assumed:
        missing = "The SL-to-VL tables of the hosts are missing (opensm-sl2vl.dump has them)"
        if settings.discards:
            return f"{missing}, and {settings.discards}."
        # In full duplex a host's link is on no cycle, so its lane can neither make nor break one.
        if isinstance(evidence, DeadlockEvidence) and (evidence.model.half_duplex or evidence.rank is None):
            return f"{missing}, and in this model they may make a difference."
    return None


def _by_the_tables(check: Check, routing: FabricRouting, pairs: Traffic) -> Result:
    lanes, levels, settings = routing.laned.lanes, routing.levels, routing.merged.settings

    @cache
    def merged() -> Result:
        return _run(check, LidFlows(routing.merged, pairs, None, LEVEL_ZERO))

    if lanes is None:
        if levels is not None:
            return _unless_lanes_matter(merged(), NO_LANE_MAPS)
        if settings.lanes is None:
            return _within(merged(), "on one lane, as there is no lane data")
        if settings.discards is None and _holds_without_cycle(merged()):
            return _within(merged(), "with all lanes merged, if no SL in use is mapped to VL15")
        why = f"Lanes may be in use, as {settings.discards or settings.lanes}."
        return _unless_lanes_matter(merged(), f"{why} {NO_LANE_MAPS}")

    # A cycle of lanes is also one of links, and merging costs a fraction of trying every level.
    never_dropped = lanes.in_use.max(initial=0) < DROP
    if levels is None and never_dropped and len(lanes.distinct_levels) > 1 and _holds_without_cycle(merged()):
        return _within(merged(), f"whatever SL each path has, as {NO_PATH_SLS}: shown with all lanes merged")

    paths = LidFlows(routing.laned, pairs, levels, lanes.distinct_levels)
    result = _run(check, paths)
    if result.verdict is Verdict.HOLDS:
        gap = _first_unknown_level(paths)
        return _within(
            result, f"whatever SL each unlisted path has, as {gap}" if gap else "on the lanes given"
        )
    missing = _what_it_rests_on(result, paths)
    if missing is None:
        return _within(result, "on the lanes given")
    known = LidFlows(routing.laned, pairs, levels, NO_LEVELS)
    if levels and _first_unknown_level(paths) and (given := _given_destinations(known)) is not None:
        known.destinations = given
        certain = _run(check, known, reduce=False)
        if certain.verdict is Verdict.REFUTED and _what_it_rests_on(certain, known) is None:
            return _within(replace(certain, facts={}), "by the paths whose SL is given")
    return _unless_lanes_matter(merged(), missing)


def _holds_without_cycle(result: Result) -> bool:
    """A cycle that is harmless on one lane need not be so on several."""
    if isinstance(result.evidence, DeadlockEvidence):
        return bool(result) and result.evidence.rank is not None
    return bool(result) and isinstance(result.evidence, DeliveryEvidence)


def _within(result: Result, lanes: str) -> Result:
    return replace(result, scope=f"{result.scope}, {lanes}")


def _unless_lanes_matter(merged: Result, missing: str) -> Result:
    """No choice of lanes brings a lost packet home, or shortens a route."""
    if _is_misrouted(merged):
        return _within(merged, "whatever the lanes")
    finding = (
        merged.reason or "With all lanes merged there is a credit loop, which the lanes may or may not break."
    )
    if merged:
        finding = "With all lanes merged the claim holds, but a path might be mapped to VL15."
    return _unknown(merged, f"{missing} {finding}")


def _is_misrouted(result: Result) -> bool:
    return result.counterexample is not None and result.counterexample["kind"] != "deadlock"


def _unknown(result: Result, reason: str) -> Result:
    claim = result.claim.removesuffix(f" ({result.claim.rpartition(' (')[2]}")
    return Result(claim, Verdict.UNKNOWN, result.scope, assumptions=result.assumptions, reason=reason)


def _routes(result: Result) -> list[Route]:
    """The packets of a counterexample."""
    evidence = result.evidence
    if isinstance(evidence, DeadlockEvidence) and evidence.deadlock:
        return [packet.route for packet in evidence.deadlock.packets]
    if isinstance(evidence, DeliveryEvidence) and evidence.failure:
        return [evidence.failure.route]
    return []


def _is_stuck(result: Result) -> bool:
    """Whether the tables themselves stop a packet. A fault sweep names its own cause."""
    found = result.counterexample or {}
    return found.get("cause") == "no-hop" and not found.get("failed_links")


def _what_it_rests_on(result: Result, paths: LidFlows) -> str | None:
    """The missing data without which a counterexample may not be real, or None."""
    routes, gap = _routes(result), _first_unknown_level(paths)
    gap = gap and f"The SL of some paths is not known: {gap}."
    if _is_stuck(result):
        story, settled = paths.routing.why_stuck(routes[0])
        if not settled:
            return f"{story} {gap}" if gap else story
    if routes:
        source, dst, _ = np.array([route.flow for route in routes]).T
        if not (paths.level(source, dst) == ANY).any():
            return None
    return gap


def _first_unknown_level(paths: LidFlows) -> str | None:
    """A path whose level could make a difference and is not given."""
    if "src" not in paths.routing.reads:
        return None
    if paths.levels is None:
        return NO_PATH_SLS
    subnet, addresses, destinations = (
        paths.routing.subnet,
        paths.routing.forwarding.addresses,
        paths.destinations,
    )
    for block in np.array_split(destinations, len(destinations) // 64 + 1):
        check_time()
        source, place, _ = paths.pairs.sent_to(addresses.owner[block])
        if (unknown := paths.levels.of(source, block[place]) == ANY).any():
            path = f"{subnet.names[source[unknown.argmax()]]} to LID {addresses.lid[block[place[unknown.argmax()]]]}"
            files = " and ".join(paths.levels.files[:3])
            return f"{files} lacks the path from {path} (a whole path-sl.txt has it)"
    return None


def _given_destinations(known: LidFlows) -> Ints | None:
    assert known.levels
    listed = known.destinations[known.levels.listed[known.destinations]]
    given = [
        dst for dst in tracked(listed, len(listed), "Finding the SLs") if len(known.sent_to(dst[None])[0])
    ]
    return np.array(given) if given else None


def _run(check: Check, paths: LidFlows, reduce: bool = True) -> Result:
    """Hosts on one switch with the same lanes route alike, so check one of each group where that is enough."""
    result = None
    if reduce and type(paths.pairs) is AllPairs and paths.count > WORTH_REDUCING:
        few = OneHostPerGroup(paths, paths.pairs)
        result = _for_all_hosts(check(paths.routing, paths.among(few)), few, paths)
    return _in_fabric_terms(check(paths.routing, paths) if result is None else result, paths)


def _for_all_hosts(result: Result, few: OneHostPerGroup, paths: LidFlows) -> Result | None:
    evidence = result.evidence
    if not isinstance(evidence, DeliveryEvidence | DeadlockEvidence):
        return None
    if isinstance(evidence, DeliveryEvidence) and evidence.failure:
        return result
    evidence = replace(evidence, exploration=Exploration(paths.routing, paths, evidence.exploration.jobs))
    if isinstance(evidence, DeliveryEvidence):
        return replace(result, evidence=evidence)
    # In half duplex a host's link can be on a cycle, and then one host is not as good as another.
    if evidence.model.half_duplex or evidence.dependencies is None:
        return None
    found = few.for_all_hosts(evidence.dependencies, paths.routing.subnet.switches)
    rank = None if result.verdict is Verdict.REFUTED else ranks(found.graph)
    if rank is not None and not rises(found.graph, rank):
        return None
    facts = {**result.facts, "channels": found.graph.size, "dependencies": len(found.graph)}
    return replace(result, facts=facts, evidence=replace(evidence, dependencies=found, rank=rank))


def _between_switches(found: Dependencies, routing: ByLid) -> dict[str, int]:
    links, link = routing.subnet.links, found.resources // MAX_VCS
    inner = np.maximum(links.tail[link], links.head[link]) < routing.subnet.switches
    count = np.count_nonzero(inner[found.graph.tail] & inner[found.graph.head])
    return {"switch_channels": int(inner.sum()), "switch_dependencies": int(count)}


def _in_fabric_terms(result: Result, paths: LidFlows) -> Result:
    """Add the LIDs and SLs of a counterexample, the cause of a lost packet, and the counts between switches."""
    routing, evidence, routes, facts = paths.routing, result.evidence, _routes(result), dict(result.facts)
    if "pairs" in facts:
        facts["pairs"] = paths.count
    if isinstance(evidence, DeadlockEvidence) and evidence.dependencies:
        facts |= _between_switches(evidence.dependencies, routing)
    if not routes or result.counterexample is None:
        return replace(result, facts=facts)
    found, details = dict(result.counterexample), list(result.details)
    headers = [{"lid": int(routing.forwarding.addresses.lid[route.flow.dst])} for route in routes]
    if routing.lanes:
        headers = [
            header | {"sl": int(route.flow.label)} for header, route in zip(headers, routes, strict=True)
        ]
    if "packets" in found:
        found["packets"] = [packet | header for packet, header in zip(found["packets"], headers, strict=True)]
    else:
        found |= headers[0]
    if _is_stuck(result):
        found["why"] = routing.why_stuck(routes[0])[0]
        details.insert(1, found["why"])
    else:
        shown = [
            " on ".join(f"{key.upper()} {value}" for key, value in header.items()) for header in headers[:40]
        ]
        details.append(f"Sent to: {', '.join(shown)}{', …' * (len(headers) > 40)}")
    return replace(result, facts=facts, counterexample=found, failure=None, details=tuple(details))
