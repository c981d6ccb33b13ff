"""A verdict on a fabric's own tables, which says no more than the files allow.

Where lane data is incomplete, the claim holds if it does with every SL that a path might have, and is
refuted by a fault that does not depend on the missing data. Anything else is unknown.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.paths import DeliveryEvidence
from topocert.verify.described.doubts import is_misrouted, withheld
from topocert.verify.described.network import Check
from topocert.verify.fabric.checking import is_stuck, routes_of, run_check
from topocert.verify.fabric.model import ANY, DROP
from topocert.verify.fabric.routing import ByLid, FabricRouting
from topocert.verify.fabric.traffic import NO_LEVELS, LidFlows, pairs_of_ports
from topocert.verify.graphs.links import Ints
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import check_time, tracked
from topocert.verify.traffic import AllPairs, Traffic

LEVEL_ZERO = np.zeros(1, np.int64)

NO_PATH_SLS = "the file of path SLs is missing (path-sl.txt, with lines of source GUID, LID and SL)"
NO_LANE_MAPS = "The SL-to-VL tables are missing (opensm-sl2vl.dump, which OpenSM writes when QoS is on)."


def decide_fabric(check: Check, routing: FabricRouting, pairs: Traffic) -> Result:
    """Run a check on the flows to every LID of the pairs' destinations, on the lanes that the files give."""
    network, subnet, ends = routing.network, routing.merged.subnet, pairs.destinations
    unchecked = list(routing.unchecked)
    if len(without := ends[subnet.lid[ends] == 0]):
        name = subnet.names[without[0]]
        if not isinstance(pairs, AllPairs):
            raise InputError(f"a flow goes to {name}, which has no LID")
        unchecked.append(f"{name}{f' and {len(without) - 1} more' * (len(without) > 1)}, with no LID")
        pairs = pairs_of_ports(network, subnet, np.isin(np.arange(subnet.size), ends) & (subnet.lid > 0))
    result = _by_the_tables(check, routing, pairs)
    if result and (why := _doubt_about_lanes(result, routing.laned)):
        result = withheld(result, routing, f"{why} Apart from that, the claim holds.")
    if routing.levels and routing.levels.by_host:
        result = result.assuming(
            "An SL that is listed once for a host's node GUID is that of each of its ports."
        )
    return (
        replace(result, scope=f"{result.scope}. Not checked: {'; '.join(unchecked)}") if unchecked else result
    )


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
        return run_check(check, LidFlows(routing.merged, pairs, None, LEVEL_ZERO))

    if lanes is None:
        if levels is not None:
            return _unless_lanes_matter(merged(), routing, NO_LANE_MAPS)
        if settings.lanes is None:
            return _within(merged(), "on one lane, as there is no lane data")
        if settings.discards is None and _holds_without_cycle(merged()):
            return _within(merged(), "with all lanes merged, if no SL in use is mapped to VL15")
        why = f"Lanes may be in use, as {settings.discards or settings.lanes}."
        return _unless_lanes_matter(merged(), routing, f"{why} {NO_LANE_MAPS}")

    # A cycle of lanes is also one of links, and merging costs a fraction of trying every level.
    never_dropped = lanes.in_use.max(initial=0) < DROP
    if levels is None and never_dropped and len(lanes.distinct_levels) > 1 and _holds_without_cycle(merged()):
        return _within(merged(), f"whatever SL each path has, as {NO_PATH_SLS}: shown with all lanes merged")

    paths = LidFlows(routing.laned, pairs, levels, lanes.distinct_levels)
    result = run_check(check, paths)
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
        certain = run_check(check, known, reduce=False)
        if certain.verdict is Verdict.REFUTED and _what_it_rests_on(certain, known) is None:
            return _within(replace(certain, facts={}), "by the paths whose SL is given")
    return _unless_lanes_matter(merged(), routing, missing)


def _holds_without_cycle(result: Result) -> bool:
    """Whether the claim holds with no cycle of dependencies. One that is harmless on one lane may not be on two."""
    if isinstance(result.evidence, DeadlockEvidence):
        return bool(result) and result.evidence.rank is not None
    return bool(result) and isinstance(result.evidence, DeliveryEvidence)


def _within(result: Result, lanes: str) -> Result:
    return replace(result, scope=f"{result.scope}, {lanes}")


def _unless_lanes_matter(merged: Result, routing: Routing, missing: str) -> Result:
    """The verdict where lane data is missing. Only a lost packet or a detour stands, as no lane can mend those."""
    if is_misrouted(merged):
        return _within(merged, "whatever the lanes")
    finding = (
        merged.reason or "With all lanes merged there is a credit loop, which the lanes may or may not break."
    )
    if merged:
        finding = "With all lanes merged the claim holds, but a path might be mapped to VL15."
    return withheld(merged, routing, f"{missing} {finding}")


def _what_it_rests_on(result: Result, paths: LidFlows) -> str | None:
    """The missing data without which a counterexample may not be real, or None."""
    routes, gap = routes_of(result), _first_unknown_level(paths)
    gap = gap and f"The SL of some paths is not known: {gap}."
    if is_stuck(result, paths):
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
