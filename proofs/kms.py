"""Theorems on KMS-cubes and metacubes. They are stated for one network at a time, whatever its parameters.

The library has them for each network of the slides and some beyond. A command proves them for its own.
"""

from dataclasses import replace
from typing import Any

from topocert.algorithms.family import Construction
from topocert.algorithms.hypercycle import path, ring
from topocert.algorithms.kms import ROUTINGS, diameter, kms, layout
from topocert.algorithms.kms_ring import construct, plan_cuts
from topocert.proofs import kms_witnesses as witnesses
from topocert.proofs.kms_distance import distance_falls, errands_follow_links
from topocert.proofs.kms_ring import embeds, layer_is_a_cycle
from topocert.proofs.kms_routes import PLANS, farthest, rank_of_channel, rank_rises
from topocert.verify.deadlock.model import ASSUMPTIONS
from topocert.verify.network import FormulaNetwork
from topocert.verify.paths import Claim
from topocert.verify.proof import Prover
from topocert.verify.replay import show_path
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import FunctionRouting
from topocert.verify.theorem import Theorem
from topocert.verify.walk import walk

RANK_RULES_OUT_DEADLOCK = (
    "written argument: if the rank of the channels rises along every route, no cycle of packets can wait"
)


def routing_on(network: FormulaNetwork, name: str) -> FunctionRouting:
    named = ROUTINGS[name]
    constants = named.prepare(network) if named.prepare else {}
    return FunctionRouting(network, named.function, name, constants, built_in=True)


def arrives(routing: FunctionRouting, network: FormulaNetwork) -> Theorem | None:
    plan = PLANS.get(routing.arguments)
    return rank_rises(routing, network, plan) if plan else distance_falls(routing, network)


def _verdict(claim: str, theorems: list[Theorem], facts: dict[str, Any], *assumed: str) -> Result:
    """Holds if every theorem is proved. One that fails may only have a wrong witness, so that is unknown."""
    prover, proofs = Prover(shrink=False), []
    for theorem in theorems:
        if not (proof := prover.prove(theorem)):
            reason = f"It is not proved that {theorem.claim}. {proof.reason or 'The usual argument fails.'}"
            return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)
        proofs.append(proof)
    assumptions = (*assumed, *(line for proof in proofs for line in proof.assumptions))
    details = tuple(f"Proved: {proof.claim}." for proof in proofs)
    return Result(claim, Verdict.HOLDS, method="smt", assumptions=assumptions, facts=facts, details=details)


def _deadlock(routing: FunctionRouting, network: FormulaNetwork, half_duplex: bool) -> Result | None:
    subject = f"{routing.name} routing on {network.name}"
    claim = f"{subject} delivers every packet and cannot deadlock"
    if jam := witnesses.jam(routing, network):
        return Result(
            claim,
            Verdict.REFUTED,
            method="replay",
            assumptions=ASSUMPTIONS,
            counterexample={**jam.as_json(), "smallest": False},
            headline=f"{subject} can deadlock",
            details=(*jam.as_text(), "A shorter cycle may exist."),
        )
    plan = PLANS.get(routing.arguments)
    if half_duplex or plan is None:
        return None
    theorem = rank_rises(routing, network, plan._replace(rank=rank_of_channel))
    return _verdict(claim, [theorem], {}, *ASSUMPTIONS, RANK_RULES_OUT_DEADLOCK)


def _not_minimal(routing: FunctionRouting, claim: str, src: int, dst: int) -> Result:
    if not (walked := walk(routing, src, dst)):
        return replace(walked, claim=claim)
    route, hops = walked.facts["path"], walked.facts["hops"]
    return Result(
        claim,
        Verdict.REFUTED,
        method="replay",
        facts={"minimal": False},
        counterexample={
            "kind": "not-minimal",
            "flow": [src, dst],
            "path": route,
            "hops": hops,
            "distance": 1,
        },
        headline=f"{routing.name} routing on {routing.network.name} takes a detour",
        details=(f"A packet from {src} to its neighbour {dst} takes {hops} hops: {show_path(route)}",),
    )


def _paths(routing: FunctionRouting, network: FormulaNetwork, minimal: bool) -> Result | None:
    claim = (
        f"{routing.name} routing on {network.name} delivers every packet{' by a shortest route' * minimal}"
    )
    shape, plan, detour = layout(network), PLANS.get(routing.arguments), witnesses.detour(routing)
    if minimal and detour:
        return _not_minimal(routing, claim, *detour)
    theorems = [rank_rises(routing, network, plan)] if plan else []
    if not (plan and detour):
        if (shortest := distance_falls(routing, network)) is None:
            return None
        theorems.append(shortest)
    result = _verdict(claim, theorems, {"pairs": network.size * (network.size - 1), "minimal": not detour})
    if not result:
        return result
    # The proved bound is the most hops only if some route takes that many.
    bound, last_class = (plan.hops(shape) if plan else diameter(*shape)), (1 << shape.t) - 1
    longest = max(walk(routing, src, src | farthest(shape)).facts["hops"] for src in (0, last_class))
    return replace(result, facts={**result.facts, "max_hops" if longest == bound else "hops_at_most": bound})


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Decide the claim for all pairs of nodes without listing them. None if no theorem covers it."""
    network = routing.network
    if (
        not isinstance(network, FormulaNetwork)
        or network.family not in ("kms", "metacube")
        or network.size < 2
    ):
        return None
    if claim == "deadlock":
        return _deadlock(routing, network, half_duplex)
    return _paths(routing, network, claim == "minimal")


def certify_embedding(
    guest: FormulaNetwork, host: FormulaNetwork, construction: Construction
) -> Result | None:
    """Prove every copy of a ring or a path that is cut from the Hamiltonian cycle."""
    if guest.family not in ("ring", "path") or guest.size < 2:
        return None
    if (theorem := embeds(guest, host, construction)) is None:
        return None
    return _verdict(theorem.claim, [theorem], {"dilation": 1, "congestion": 1, "copies": construction.copies})


def embedding_theorem(guest: FormulaNetwork, host: FormulaNetwork) -> Theorem | None:
    construction = construct(guest, host)
    return embeds(guest, host, construction) if isinstance(construction, Construction) else None


def routing_theorem(name: str, k: int, m: int, s: int) -> Theorem | None:
    network = kms(k, m, s)
    return arrives(routing_on(network, name), network)


FIGURES = [(2, 1, 1), (2, 2, 1)]
TABLE = [(1, 7, 0), (3, 3, 1), (1, 11, 0), (3, 5, 1), (1, 15, 0), (3, 7, 1)]
TRACE = (5, 3, 2)
HYPERCUBES = [(3, 2, 3), (3, 0, 1)]
BEYOND = [(3, 15, 1), (4, 2, 0), (5, 1, 0)]

THEOREMS = [
    *(
        routing_theorem(name, *parameters)
        for name in ("tour", "two-vc")
        for parameters in (*FIGURES, *HYPERCUBES, *TABLE, TRACE, *BEYOND)
    ),
    *(routing_theorem("shortest", *p) for p in (*FIGURES, *HYPERCUBES, (1, 15, 0), (3, 7, 1))),
    errands_follow_links(kms(3, 2, 1)),
    layer_is_a_cycle(kms(3, 2, 1), 3, 2, plan_cuts(2, 2)),
    *(embedding_theorem(guest, kms(4, 2, 2)) for guest in (ring(2**12), ring(6), path(5))),
    embedding_theorem(ring(2**31), kms(3, 7, 1)),
]
