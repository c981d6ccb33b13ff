"""Withhold a verdict where the files behind a network leave it in doubt."""

from topocert.verify.delivery.paths import DeliveryEvidence
from topocert.verify.described.network import DescribedNetwork, Doubt
from topocert.verify.network import Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing, statement
from topocert.verify.routing_failures import Undelivered


def heeding_files(result: Result, network: Network, routing: Routing | None) -> Result:
    """The result with the network's assumptions, or unknown if a doubt bears on it.

    `routing` is None if the claim is about no given routing, as when routes are chosen afresh.
    """
    doubts = [Doubt(routing.flaw, only_harms=True)] if routing and routing.flaw else []
    if isinstance(network, DescribedNetwork):
        result = result.assuming(*network.assumptions)
        doubts += network.doubts
    for doubt in doubts:
        applies = doubt.about is None or isinstance(routing, doubt.about)
        refutes = result.verdict is Verdict.REFUTED and doubt.only_harms
        if applies and not refutes and not (doubt.only_adds_routes and is_misrouted(result)):
            finding = f"Apart from that, the claim {'holds' if result else 'fails'}. {doubt.advice}".strip()
            if result.verdict is Verdict.UNKNOWN:
                finding = result.reason or ""
            return withheld(result, routing, f"{doubt.why} {finding}")
    return result


def is_misrouted(result: Result) -> bool:
    """Whether a packet is lost or takes a detour."""
    if isinstance(result.evidence, DeliveryEvidence):
        return result.evidence.failure is not None
    return isinstance(result.failure, Undelivered)


def withheld(result: Result, routing: Routing | None, reason: str) -> Result:
    """An unknown in place of the result. Its counts are left out, since they rest on what is in doubt."""
    claim = result.claim
    if routing and "dependencies" in result.facts:  # Such a claim ends with a count of virtual channels.
        claim = statement(routing.name, routing.network.name, "deadlock")
    return Result(claim, Verdict.UNKNOWN, result.scope, assumptions=result.assumptions, reason=reason)
