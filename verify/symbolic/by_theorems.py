"""Verdicts on one huge network from theorems that are stated outside verify/.

z3 proves each theorem here. That it says what the verdict says is trusted, but only for the functions in TRUSTED.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from topocert.verify.delivery.walk import walk
from topocert.verify.lean_steps import RANK_RULES_OUT_DEADLOCK
from topocert.verify.model import ASSUMPTIONS
from topocert.verify.network import Address, Network
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing, statement
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import Proposition

TRUSTED = {
    "topocert.proofs.kms.routes.rank_rises": ("paths", "deadlock"),
    "topocert.proofs.kms.distance.distance_falls": ("paths", "minimal"),
    "topocert.proofs.kms.ring.embeds": ("embedding",),
    "topocert.proofs.hex_cell.certifier.along_the_array": ("embedding",),
}
"""Each function that states a theorem, and the claims that its theorem may establish."""


def all_proved(
    claim: str, proofs: Iterable[Result], facts: Mapping[str, Any], assumed: Sequence[str] = ()
) -> Result:
    """Holds if each proof does. One that fails may only have a wrong witness, so that is unknown."""
    details = []
    for proof in proofs:
        if not proof:
            reason = (
                f"It is not proved that {proof.claim}. {proof.reason or 'The usual argument fails here.'}"
            )
            return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)
        assumed = (*assumed, *proof.assumptions)
        details.append(f"Proved: {proof.claim}.")
    return Result(
        claim, Verdict.HOLDS, method="smt", assumptions=tuple(assumed), facts=facts, details=tuple(details)
    )


def _establishes(theorem: Proposition, claim: str) -> bool:
    maker = theorem.function.__qualname__.partition(".")[0]
    return claim in TRUSTED.get(f"{theorem.function.__module__}.{maker}", ())


def _proofs(theorems: Sequence[Proposition], claim: str) -> Iterable[Result]:
    if not any(_establishes(theorem, claim) for theorem in theorems):
        raise ValueError(f"none of {theorems} is trusted to establish {claim}")
    return map(Prover(shrink=False).prove, theorems)


def free_of_deadlock(routing: Routing, rank_rises: Proposition) -> Result:
    """From a theorem that a rank of the channels rises along every route, in full duplex."""
    words = statement(routing.name, routing.network.name, "deadlock")
    return all_proved(words, _proofs([rank_rises], "deadlock"), {}, (*ASSUMPTIONS, RANK_RULES_OUT_DEADLOCK))


def delivering(
    routing: Routing,
    claim: Claim,
    theorems: Sequence[Proposition],
    minimal: bool,
    bound: int,
    far: Iterable[tuple[Address, Address]],
) -> Result:
    """From theorems that each packet arrives within `bound` hops. Packets are sent between the `far` pairs."""
    assert claim == "paths" or (claim == "minimal" and minimal)
    size, proofs = routing.network.size, _proofs(theorems, "minimal" if minimal else "paths")
    words = statement(routing.name, routing.network.name, claim)
    if not (result := all_proved(words, proofs, {"pairs": size * (size - 1), "minimal": minimal})):
        return result
    # The proved bound is the most hops only if some route takes that many.
    longest = max(walk(routing, src, dst).facts["hops"] for src, dst in far)
    return replace(result, facts={**result.facts, "max_hops" if longest == bound else "hops_at_most": bound})


def embedded(
    theorem: Proposition, guest: Network, copies: int, dilation: int, lemmas: Sequence[Proposition] = ()
) -> Result:
    """From a theorem that the copies are disjoint, and that dilation and congestion are both as given."""
    measure = dilation if guest.size > 1 else 0
    facts = {"dilation": measure, "congestion": measure, "copies": copies}
    return all_proved(theorem.claim, _proofs([theorem, *lemmas], "embedding"), facts)
