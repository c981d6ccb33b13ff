"""The verdicts that each family's `certify_routing` gives on a network too large to enumerate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.model import ASSUMPTIONS
from topocert.verify.network import Address, FormulaNetwork, plain, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing
from topocert.verify.statement import Claim, statement

SHOWN = 8
BY_INDUCTION = (
    "a count that is 0 only at the destination, that no link lowers by more than 1 and that some link lowers "
    "by 1 is the distance, by induction on the hops"
)


def in_words(routing: Routing, claim: Claim, half_duplex: bool = False) -> str:
    return statement(routing.name, routing.network.name, claim) + _duplex(half_duplex)


def _duplex(half_duplex: bool) -> str:
    return " (half duplex)" * half_duplex


def pairs(routing: Routing) -> dict[str, Any]:
    size = routing.network.size
    return {"pairs": size * (size - 1)}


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


def measured_network(routing: FunctionRouting, claim: Claim) -> FormulaNetwork | None:
    """The routing's network, if a proof that each hop lowers the distance can decide the claim."""
    network = routing.network
    applies = claim != "deadlock" and routing.arguments == ("node", "dst")
    return network if applies and isinstance(network, FormulaNetwork) else None


def all_routes_shortest(proof: Result, routing: Routing, claim: Claim, diameter: int) -> Result | None:
    """That proof in the words of `paths`, or None if it did not go through."""
    facts = {**pairs(routing), "max_hops": diameter, "minimal": True}
    words = in_words(routing, claim)
    return replace(proof, claim=words, name=None, scope=Result.scope, facts=facts) if proof else None


def not_minimal(routing: Routing, src: Address, dst: Address, story: str, **found: Any) -> Result:
    """A packet does not take the link to its neighbour."""
    return Result(
        in_words(routing, "minimal"),
        Verdict.REFUTED,
        method="replay",
        facts={"minimal": False},
        counterexample={"kind": "not-minimal", "flow": [plain(src), plain(dst)], **found, "distance": 1},
        headline=f"{routing.name} routing on {routing.network.name} takes a detour",
        details=(f"A packet from {show(src)} to its neighbour {show(dst)} {story}",),
    )


class Packet(NamedTuple):
    """It has taken one hop from its source, so it holds just that channel under any switching."""

    src: Address
    dst: Address
    holds: Hop
    wants: Hop


class Jam(NamedTuple):
    length: int
    packets: list[Packet]
    """Each waits for the next. Of a cycle that the solver proved, they are only the first few."""


def deadlocked(routing: Routing, jam: Jam, half_duplex: bool) -> Result:
    complete = len(jam.packets) == jam.length
    cycle = [
        {"from": plain(src), "to": plain(holds.next), "vc": holds.vc, "flow": [plain(src), plain(dst)]}
        for src, dst, holds, _ in jam.packets
    ]
    about = {"length": jam.length, "complete": complete, "smallest": False}
    return Result(
        in_words(routing, "deadlock", half_duplex),
        Verdict.REFUTED,
        method="replay" if complete else "smt",
        assumptions=ASSUMPTIONS,
        counterexample={"kind": "deadlock", "cycle": cycle, **about},
        headline=f"{routing.name} routing on {routing.network.name} can deadlock{_duplex(half_duplex)}",
        details=tuple(_story(jam, complete)),
    )


def _story(jam: Jam, complete: bool) -> Iterator[str]:
    for src, dst, holds, wants in jam.packets[:SHOWN]:
        here, there = show(src), show(holds.next)
        yield f"{here}→{show(dst)} holds {here}→{there} and waits for {there}→{show(wants.next)}"
    if jam.length > SHOWN:
        how = "each replayed" if complete else "proved by the solver"
        yield f"… and so on, round a cycle of {jam.length:,} channels, {how}."
    if jam.length > 2:
        yield "A shorter cycle may exist."
