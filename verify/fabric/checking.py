"""One run of a check on a fabric's flows, with its counts and counterexample in the fabric's terms."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from topocert.verify.counterexample import Counterexample
from topocert.verify.deadlock.dependencies import Dependencies
from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import DeliveryEvidence
from topocert.verify.delivery.state_graph import Route
from topocert.verify.described.network import Check
from topocert.verify.fabric.routing import ByLid
from topocert.verify.fabric.traffic import LidFlows, OneHostPerGroup
from topocert.verify.graphs.digraph import ranks, rises
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS
from topocert.verify.traffic import AllPairs

WORTH_REDUCING = 2**14
"""With more flows than this, it pays to check only one of each group of hosts that route alike."""
_HEADERS_SHOWN = 40


@dataclass(frozen=True)
class Addressed(Counterexample):
    """A counterexample in a fabric, with the LID and, where there are lanes, the SL of each of its packets."""

    failure: Counterexample
    headers: tuple[dict[str, int], ...]
    why: str | None
    """The entry of a table that stops the packet, if one does."""

    def to_json(self) -> dict[str, Any]:
        found = self.failure.to_json()
        if "packets" not in found:
            return found | self.headers[0] | ({"why": self.why} if self.why else {})
        return found | {"packets": [a | b for a, b in zip(found["packets"], self.headers, strict=True)]}

    def words(self) -> tuple[str, ...]:
        return self.added_to(self.failure.words())

    def added_to(self, lines: tuple[str, ...]) -> tuple[str, ...]:
        if self.why:
            return (*lines[:1], self.why, *lines[1:])
        shown = [
            " on ".join(f"{key.upper()} {value}" for key, value in header.items())
            for header in self.headers[:_HEADERS_SHOWN]
        ]
        return (*lines, f"Sent to: {', '.join(shown)}{', …' * (len(self.headers) > _HEADERS_SHOWN)}")


def run_check(check: Check, paths: LidFlows, reduce: bool = True) -> Result:
    """Hosts on one switch with the same lanes route alike, so check one of each group where that is enough."""
    result = None
    if reduce and type(paths.pairs) is AllPairs and paths.count > WORTH_REDUCING:
        few = OneHostPerGroup(paths, paths.pairs)
        result = _for_all_hosts(check(paths.routing, paths.among(few)), few, paths)
    return _in_fabric_terms(check(paths.routing, paths) if result is None else result, paths)


def _for_all_hosts(result: Result, few: OneHostPerGroup, paths: LidFlows) -> Result | None:
    """The result for all hosts, from that for one of each group, or None if it does not carry over."""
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
    routing, evidence, routes, facts = paths.routing, result.evidence, routes_of(result), dict(result.facts)
    if "pairs" in facts:
        facts["pairs"] = paths.count
    if isinstance(evidence, DeadlockEvidence) and evidence.dependencies:
        facts |= _between_switches(evidence.dependencies, routing)
    if not routes or result.failure is None:
        return replace(result, facts=facts)
    lids = routing.forwarding.addresses.lid
    headers = tuple(
        {"lid": int(lids[flow.dst])} | ({"sl": int(flow.label)} if routing.lanes else {})
        for flow, *_ in routes
    )
    why = routing.why_stuck(routes[0])[0] if is_stuck(result, paths) else None
    failure = Addressed(result.failure, headers, why)
    return replace(result, facts=facts, failure=failure, details=failure.added_to(result.details))


def routes_of(result: Result) -> list[Route]:
    """The packets of a counterexample."""
    evidence = result.evidence
    if isinstance(evidence, DeadlockEvidence) and evidence.deadlock:
        return [packet.route for packet in evidence.deadlock.packets]
    if isinstance(evidence, DeliveryEvidence) and evidence.failure:
        return [evidence.failure.route]
    return []


def is_stuck(result: Result, paths: LidFlows) -> bool:
    """Whether the tables of the intact fabric offer a packet no hop. A fault sweep names its own cause."""
    evidence = result.evidence
    if not (isinstance(evidence, DeliveryEvidence) and evidence.failure):
        return False
    return evidence.failure.cause == "no-hop" and evidence.exploration.routing.network is paths.network
