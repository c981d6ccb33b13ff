"""Decides a claim on one hypercycle or mesh that is too large to enumerate, by a proof or by a deadlock."""

from topocert.algorithms.hypercycle.family import complete, hypercube, mesh, path, ring
from topocert.algorithms.hypercycle.network import factors
from topocert.algorithms.hypercycle.routing import BLOCK, LONG_FIRST
from topocert.proofs.hypercycle import routes
from topocert.proofs.hypercycle.jams import find_jam, on_axis
from topocert.proofs.hypercycle.routes import Scheme
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Claim
from topocert.verify.symbolic.guided import Guide, GuidedProof
from topocert.verify.symbolic.refutations import deadlocked

MAX_AXES = 128
_SCHEMES = {
    "e-cube": routes.GREEDY,
    "dateline": routes.DATELINE,
    "line": routes.LINE,
    "two-length": routes.TWO_LENGTH,
}


def _scheme(routing: FunctionRouting) -> Scheme | None:
    """A guess from the names. A wrong one can only make the proof fail."""
    family, name = routing.network.family, routing.name.partition(":")[0]
    if family in (mesh, path):
        return routes.MESH if name == "e-cube" else None
    return routes.GREEDY if family is ring and name == "two-length" else _SCHEMES.get(name)


def _guide(routing: FunctionRouting, network: FormulaNetwork, scheme: Scheme) -> Guide:
    if network.family in (hypercube, complete):
        return routes.CUBE if network.is_hypercube else routes.complete_guide(network.size)
    shape, reach = zip(*factors(network), strict=True)
    tie = routing.function.keywords.get("tie", BLOCK)
    order = routing.function.keywords.get("order", LONG_FIRST)
    return routes.guide(scheme, shape, reach, tie, order)


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Decide the claim for all pairs of nodes without listing them. None if no theorem covers the routing."""
    network, scheme = routing.network, _scheme(routing)
    if not isinstance(network, FormulaNetwork) or network.size < 2 or scheme is None or routing.reads:
        return None
    if "dst" not in routing.arguments or (network.numbering.length or 0) > MAX_AXES:
        return None
    proof = GuidedProof(routing, _guide(routing, network, scheme), routes.hidden())
    origin, halves = network.address(0), tuple(m // 2 for m, _ in factors(network))
    axes = [] if network.family in (hypercube, complete) else factors(network)
    if claim == "deadlock":
        jam = find_jam(proof.net, origin, axes, half_duplex)
        return deadlocked(routing, jam, half_duplex) if jam else proof.deadlock(half_duplex)
    far = [halves if isinstance(origin, tuple) else halves[0], network.address(network.size - 1)]
    near = [on_axis(origin, axis, x) for axis, (m, rho) in enumerate(axes) for x in (rho % m, m - 1)]
    return proof.paths(claim, far, near)
