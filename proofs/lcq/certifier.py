"""Uses the formula for distances to decide a claim on one Linear Crossed Cube too large to enumerate."""

from topocert.algorithms.lcq.network import distance
from topocert.proofs.lcq.network import farthest_from_zero
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.result import Result
from topocert.verify.routing import Claim
from topocert.verify.symbolic.by_distance import Distances, prove_shortest


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Shortest routes, by the formula for distances. None if that does not decide the claim."""
    n = routing.network.size
    distances = Distances(lambda node, dst: distance(node, dst, n), (0, farthest_from_zero(n)))
    return prove_shortest(routing, claim, distances)
