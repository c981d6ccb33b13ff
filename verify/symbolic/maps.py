"""Prove a map between two networks that are defined by formula, however large they are."""

from collections.abc import Callable
from typing import Annotated, Any

from topocert.verify.counterexample import Counterexample
from topocert.verify.embedding.failures import Collision, Outside, UnlinkedEnds
from topocert.verify.functions.call import GuardedCall
from topocert.verify.network import Address, FormulaNetwork, show
from topocert.verify.result import Result, Verdict
from topocert.verify.symbolic.states import address_type
from topocert.verify.theorems.failing_values import FailingValues
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import Proposition, assume, theorem

MAX_PORTS = 4096
"""The most ports that a host node may have, since each is tried for each guest link."""
MAX_CASES = 256


def prove_map(
    guest: FormulaNetwork,
    host: FormulaNetwork,
    place: Callable[..., Address],
    name: str = "the map",
    copies: int | None = None,
    one_to_one: bool = True,
) -> Result:
    """Decide whether the map lands in the host, is one-to-one, and puts each guest link on a host link.

    It is called as `place(node)`, or, if `copies` is given, as `place(copy, node)`; the copies must then be
    disjoint. Without `one_to_one`, linked nodes may share a host node, and nothing is said of congestion.
    """
    what = guest.name if (copies or 1) == 1 else f"{copies} disjoint copies of {guest.name}"
    claim = f"{name} places {what} in {host.name}"
    claim += (
        " one-to-one with dilation and congestion at most 1" if one_to_one else " with dilation at most 1"
    )
    if host.ports > MAX_PORTS:
        reason = f"A node of {host.name} has more than {MAX_PORTS:,} ports, which are too many to try."
        return Result(claim, Verdict.UNKNOWN, method="smt", reason=reason)

    def image(copy: int, node: Address) -> Address:
        return place(node) if copies is None else place(copy, node)

    prover, obligations = Prover(), 0
    for statement in _theorems(guest, host, image, copies or 1):
        if one_to_one or statement.name != "collision":
            result = prover.prove(statement)
            if isinstance(result.failure, FailingValues):
                failure = _explain(guest, image, name, statement, result.failure)
                return Result(
                    claim, Verdict.REFUTED, method="smt", failure=failure, reason=failure.words()[0]
                )
            if not result:
                return Result(claim, Verdict.UNKNOWN, method="smt", reason=result.reason)
            obligations += result.facts.get("obligations", 0)
    # Different guest links have different pairs of ends, so one-to-one they lie on different host links.
    most = int(guest.size > 1)
    facts = {"dilation": most, "congestion": most} if one_to_one else {}
    return Result(
        claim, Verdict.HOLDS, method="smt", facts={**facts, "copies": copies or 1, "obligations": obligations}
    )


def _theorems(
    guest: FormulaNetwork, host: FormulaNetwork, image: Callable[..., Address], copies: int
) -> list[Proposition]:
    is_guest, is_host, length = guest.numbering.is_node, host.numbering.is_node, host.numbering.length
    step, hop, ports = guest.neighbour, host.neighbour, host.ports
    node_type, copy_type = address_type(guest), Annotated[int, range(copies)]
    one = {"copy": copy_type, "node": node_type}

    @theorem(types=one)
    def outside(copy: int, node: Any) -> bool:
        assume(is_guest(node))
        at = image(copy, node)
        if length is None:
            return isinstance(at, int) and is_host(at)
        well_formed = isinstance(at, tuple) and len(at) == length
        return well_formed and all(isinstance(part, int) for part in at) and is_host(at)

    @theorem(types={**one, "other_copy": copy_type, "other": node_type})
    def collision(copy: int, node: Any, other_copy: int, other: Any) -> bool:
        assume(is_guest(node) and is_guest(other))
        return (copy, node) == (other_copy, other) or bool(image(copy, node) != image(other_copy, other))

    @theorem(
        name="long-link",
        types={**one, "port": Annotated[int, range(max(guest.ports, 1))]},
        cases={"port": range(guest.ports)} if guest.ports <= MAX_CASES else {},
    )
    def long_link(copy: int, node: Any, port: int) -> bool:
        assume(is_guest(node))
        here, there = image(copy, node), image(copy, step(node, port))
        return here == there or any([hop(here, way) == there for way in range(ports)])  # noqa: C419

    return [outside, collision, *([long_link] if guest.ports else [])]


def _explain(
    guest: FormulaNetwork,
    image: Callable[..., Address],
    name: str,
    statement: Proposition,
    failed: FailingValues,
) -> Counterexample:
    """A theorem's counterexample, which Python has replayed, in the words of embeddings."""
    values = {argument: failed.argument(argument) for argument in failed.values}
    copy, node = values["copy"], values["node"]
    other = guest.neighbour(node, values["port"]) if "port" in values else values.get("other", node)
    other_copy = values.get("other_copy", copy)
    with GuardedCall(name).blamed(lambda: {"node": node}):
        at, other_at = image(copy, node), image(other_copy, other)
    if statement.name == "outside":
        return Outside(node, show(at))
    if statement.name == "collision":
        return Collision((node, other), (copy, other_copy), at)
    return UnlinkedEnds((node, other), (at, other_at), copy)
