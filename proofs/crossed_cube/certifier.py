"""Uses this folder's theorems to decide a claim on one crossed cube that is too large to enumerate."""

from topocert.algorithms.crossed_cube.network import (
    distance,
    first_nearer_port,
    neighbour,
    shortest,
)
from topocert.algorithms.family import Construction
from topocert.proofs.crossed_cube.network import (
    cubes_are_nested,
    diameter_is_the_greatest_distance,
    distance_is_a_lower_bound,
    routing_is_shortest,
)
from topocert.proofs.theorem import use
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Claim
from topocert.verify.symbolic.by_distance import Distances, prove_shortest
from topocert.verify.symbolic.maps import prove_map


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Shortest routes, by the formula for distances. None if that does not decide the claim."""
    n = routing.network.parameters["n"]

    def recall(u: int, v: int, port: int) -> None:
        use(routing_is_shortest, u, v, port, n)
        use(diameter_is_the_greatest_distance, u, v, n)
        use(distance_is_a_lower_bound, u, v, port, n)
        use(distance_is_a_lower_bound, v, v, port, n)
        use(cubes_are_nested, u, port, n)

    distances = Distances(
        lambda u, v: distance(u, v, n),
        (0, (1 << n) - 1),
        recall,
        hide=[shortest, first_nearer_port, distance, neighbour],
        port_taken=lambda u, v: first_nearer_port(u, v, n),
        in_64_bits=True,
    )
    return prove_shortest(routing, claim, distances)


def certify_embedding(
    guest: FormulaNetwork, host: FormulaNetwork, construction: Construction
) -> Result | None:
    """With its shape fixed, the closed form needs no lemma, and so n may be above 64."""
    return prove_map(guest, host, construction.place, construction.name, construction.copies) or None
