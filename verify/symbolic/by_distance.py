"""Prove that a routing takes shortest routes on one huge network or at every size, given a formula for its distances.

The theorem is stated here, about the running functions. A paper supplies only the formula and lemmas that help z3.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.lean_steps import COUNT_IS_THE_DISTANCE
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Claim, statement
from topocert.verify.smt.domains import U64
from topocert.verify.symbolic.states import address_type
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import assume, theorem


class Distances(NamedTuple):
    """What a paper knows of its network. With a wrong formula, port or pair, the proof fails."""

    between: Callable[[Address, Address], int]
    farthest: tuple[Address, Address]
    """Two nodes that are as far apart as any."""
    recall: Callable[[Address, Address, int], None] = lambda node, dst, port: None
    """Calls `use` on the lemmas about a node, a destination and a port. If it calls `assume`, the proof fails."""
    hide: Sequence[Callable[..., Any]] = ()
    port_taken: Callable[[Address, Address], int] | None = None
    """Without it, each port is tried."""
    in_64_bits: bool = False
    """Whether the lemmas take addresses as words of 64 bits."""


def prove_shortest(
    routing: FunctionRouting, claim: Claim, distances: Distances, varying: str | None = None
) -> Result | None:
    """A result that holds, or None if this argument does not decide the claim.

    With `varying`, the proof covers each value from 1 of that parameter, in the network's functions, the routing
    and `recall`. The caller answers for those being the networks that its verdict names.
    """
    network, (distance, farthest, recall, hide, port_taken, in_64_bits) = routing.network, distances
    if claim == "deadlock" or routing.arguments != ("node", "dst") or not isinstance(network, FormulaNetwork):
        return None
    if network.size < 2 or not all(end in network for end in farthest):
        return None
    if in_64_bits and (network.numbering.length is not None or network.size > 1 << 64):
        return None
    route, cross, is_node, ports = (
        routing.function,
        network.neighbour,
        network.numbering.is_node,
        network.ports,
    )
    address, most = U64 if in_64_bits else address_type(network), distance(*farthest)
    types = {"node": address, "dst": address, "port": Annotated[int, range(ports)]}

    def at(size: int, function: Callable[..., Any]) -> Callable[..., Any]:
        return function if varying is None else partial(function, **{varying: size})

    @theorem(types=types, hide=hide, written=[COUNT_IS_THE_DISTANCE])
    def every_route_is_shortest(node: Address, dst: Address, port: int, size: int) -> bool:
        has, leads = at(size, is_node), at(size, cross)
        assume((varying is None or size >= 1) and has(node) and has(dst) and node != dst)
        at(size, recall)(node, dst, port)
        hops, step, rival = distance(node, dst), at(size, route)(node=node, dst=dst), leads(node, port)
        assert distance(dst, dst) == 0 and hops >= 1 and (varying is not None or hops <= most)
        assert has(rival) and distance(rival, dst) >= hops - 1
        ways = range(ports) if port_taken is None else [port_taken(node, dst)]
        is_link = any(0 <= way < ports and leads(node, way) == step for way in ways)
        return is_link and distance(step, dst) == hops - 1

    if not (proof := Prover().prove(every_route_is_shortest)):
        return None
    facts = {"pairs": network.size * (network.size - 1), "max_hops": most, "minimal": True}
    words = statement(routing.name, network.name, claim)
    return replace(proof, claim=words, name=None, scope=Result.scope, facts=facts)
