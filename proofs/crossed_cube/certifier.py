"""Verdicts on one crossed cube that is too large to enumerate, from the theorems in this folder."""

from topocert.algorithms.crossed_cube.network import (
    diameter,
    distance,
    first_nearer_port,
    neighbour,
    shortest,
)
from topocert.algorithms.family import Construction
from topocert.proofs.crossed_cube.network import (
    WORD,
    Port,
    cubes_are_nested,
    diameter_is_the_greatest_distance,
    distance_is_a_lower_bound,
    routing_is_shortest,
)
from topocert.proofs.verdicts import all_routes_shortest, measured_network
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.statement import Claim
from topocert.verify.symbolic.maps import prove_map
from topocert.verify.theorems.theorem import U64, assume, theorem, use


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Prove that these very functions route by shortest paths."""
    if (network := measured_network(routing, claim)) is None:
        return None
    route, cross, inside = routing.function, network.neighbour, network.numbering.is_node
    n, ports = network.parameters["n"], network.ports
    if network.size > 1 << WORD:
        return None

    @theorem(hide=[shortest, first_nearer_port, distance, neighbour])
    def every_route_is_shortest(u: U64, v: U64, port: Port) -> bool:
        assume(inside(u) and inside(v) and u != v and port < ports)
        taken = first_nearer_port(u, v, n)
        use(routing_is_shortest, u, v, port, n)
        use(diameter_is_the_greatest_distance, u, v, n)
        use(distance_is_a_lower_bound, u, v, port, n)
        use(cubes_are_nested, u, port, n)
        hops, step, rival = distance(u, v, n), route(node=u, dst=v), cross(u, port)
        assert 1 <= hops <= diameter(n) and inside(rival) and distance(rival, v, n) >= hops - 1
        return 0 <= taken < ports and step == cross(u, taken) and distance(step, v, n) == hops - 1

    return all_routes_shortest(every_route_is_shortest.prove(), routing, claim, diameter(n))


def certify_embedding(
    guest: FormulaNetwork, host: FormulaNetwork, construction: Construction
) -> Result | None:
    """With its shape fixed, the closed form needs no lemma, and so n may be above 64."""
    return prove_map(guest, host, construction.place, construction.name, construction.copies) or None
