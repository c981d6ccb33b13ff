"""Verdicts on one Linear Crossed Cube that is too large to enumerate, from the theorems in this folder."""

from topocert.algorithms.lcq.network import diameter, distance
from topocert.proofs.lcq.network import farthest_from_zero
from topocert.proofs.verdicts import BY_INDUCTION, all_routes_shortest, measured_network
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.result import Result
from topocert.verify.statement import Claim
from topocert.verify.theorems.theorem import assume, theorem


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Prove that these very functions route by shortest paths. Our distance serves only as a witness."""
    if (network := measured_network(routing, claim)) is None:
        return None
    route, cross, is_node = routing.function, network.neighbour, network.numbering.is_node
    n, ports = network.size, network.ports
    if n < 2 or network.numbering.length is not None:
        return None
    most, farthest = diameter(n), farthest_from_zero(n)

    @theorem(written=[BY_INDUCTION])
    def every_route_is_shortest(node: int, dst: int) -> bool:
        assume(is_node(node) and is_node(dst) and node != dst)
        hops, step = distance(node, dst, n), route(node=node, dst=dst)
        near = [cross(node, port) for port in range(ports)]
        assert distance(dst, dst, n) == 0 and 1 <= hops <= most
        assert is_node(0) and is_node(farthest) and distance(0, farthest, n) == most
        assert all(is_node(other) and distance(other, dst, n) >= hops - 1 for other in near)
        return step in near and distance(step, dst, n) == hops - 1

    return all_routes_shortest(every_route_is_shortest.prove(), routing, claim, most)
