"""From a proof that each hop lowers an exact distance, to a verdict on all the routes of one network."""

from dataclasses import replace

from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import FunctionRouting, Routing

BY_INDUCTION = (
    "a count that is 0 only at the destination, that no link lowers by more than 1 and that some link lowers "
    "by 1 is the distance, by induction on the hops"
)


def covered_network(routing: FunctionRouting, claim: str) -> FormulaNetwork | None:
    """The routing's network, if a proof by distances can decide the claim."""
    network = routing.network
    applies = claim != "deadlock" and routing.arguments == ("node", "dst")
    return network if applies and isinstance(network, FormulaNetwork) else None


def all_routes_shortest(proof: Result, routing: Routing, minimal: bool, diameter: int) -> Result | None:
    """The proof in the words of `paths`, or None if it did not go through."""
    if not proof:
        return None
    network = routing.network
    return replace(
        proof,
        claim=f"{routing.name} routing on {network.name} delivers every packet"
        + " by a shortest route" * minimal,
        name=None,
        scope="this instance",
        facts={"pairs": network.size * (network.size - 1), "max_hops": diameter, "minimal": True},
    )
