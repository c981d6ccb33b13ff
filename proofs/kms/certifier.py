"""Theorems on KMS-cubes and metacubes. They are stated for one network at a time, whatever its parameters.

The library has them for each network of the slides and some beyond. A command proves them for its own.
"""

from topocert.algorithms.family import Construction, traits
from topocert.algorithms.hypercycle.family import path, ring
from topocert.algorithms.kms.family import ROUTINGS, kms, metacube
from topocert.algorithms.kms.network import diameter, layout
from topocert.algorithms.kms.ring import construct, plan_cuts
from topocert.proofs.kms import witnesses
from topocert.proofs.kms.distance import distance_falls, errands_follow_links
from topocert.proofs.kms.ring import embeds, layer_is_a_cycle
from topocert.proofs.kms.routes import PLANS, farthest, rank_of_channel, rank_rises
from topocert.proofs.theorem import Theorem
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Claim
from topocert.verify.symbolic.by_theorems import delivering, embedded, free_of_deadlock
from topocert.verify.symbolic.compiling import compile_if_safe
from topocert.verify.symbolic.refutations import deadlocked, walked_detour

FAMILIES = (kms, metacube)


def routing_on(network: FormulaNetwork, name: str) -> FunctionRouting:
    named = ROUTINGS[name]
    constants = named.prepare(network) if named.prepare else {}
    return FunctionRouting(network, named.function, name, constants, built_in=True, compiler=compile_if_safe)


def arrives(routing: FunctionRouting, network: FormulaNetwork) -> Theorem | None:
    plan = PLANS.get(routing.arguments)
    return rank_rises(routing, network, plan) if plan else distance_falls(routing, network)


def _deadlock(routing: FunctionRouting, network: FormulaNetwork, half_duplex: bool) -> Result | None:
    if jam := witnesses.jam(routing, network):
        return deadlocked(routing, jam, half_duplex)
    plan = PLANS.get(routing.arguments)
    if half_duplex or plan is None:
        return None
    return free_of_deadlock(routing, rank_rises(routing, network, plan._replace(rank=rank_of_channel)))


def _paths(routing: FunctionRouting, network: FormulaNetwork, claim: Claim) -> Result | None:
    shape, plan, detour = layout(network), PLANS.get(routing.arguments), witnesses.detour(routing)
    if claim == "minimal" and detour:
        return walked_detour(routing, *detour)
    theorems = [rank_rises(routing, network, plan)] if plan else []
    if not (plan and detour):
        if (shortest := distance_falls(routing, network)) is None:
            return None
        theorems.append(shortest)
    bound, last_class = (plan.hops(shape) if plan else diameter(*shape)), (1 << shape.t) - 1
    far = [(src, src | farthest(shape)) for src in (0, last_class)]
    return delivering(routing, claim, theorems, not detour, bound, far)


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Decide the claim for all pairs of nodes without listing them. None if no theorem covers it."""
    network = routing.network
    if not isinstance(network, FormulaNetwork) or network.family not in FAMILIES or network.size < 2:
        return None
    return (
        _deadlock(routing, network, half_duplex) if claim == "deadlock" else _paths(routing, network, claim)
    )


def certify_embedding(
    guest: FormulaNetwork, host: FormulaNetwork, construction: Construction
) -> Result | None:
    """Prove every copy of a ring or a path that is cut from the Hamiltonian cycle."""
    if not traits(guest).is_line or guest.size < 2:
        return None
    if (theorem := embeds(guest, host, construction)) is None:
        return None
    return embedded(theorem, guest, construction.copies, dilation=1)


def embedding_theorem(guest: FormulaNetwork, host: FormulaNetwork) -> Theorem | None:
    construction = construct(guest, host)
    return embeds(guest, host, construction) if isinstance(construction, Construction) else None


def routing_theorem(name: str, k: int, m: int, s: int) -> Theorem | None:
    network = kms(k, m, s)
    return arrives(routing_on(network, name), network)


FIGURES = [(2, 1, 1), (2, 2, 1)]
TABLE = [(1, 7, 0), (3, 3, 1), (1, 11, 0), (3, 5, 1), (1, 15, 0), (3, 7, 1)]
TRACE = (5, 3, 2)
HYPERCUBES = [(3, 2, 3), (3, 0, 1)]
BEYOND = [(3, 15, 1), (4, 2, 0), (5, 1, 0)]

THEOREMS = [
    *(
        routing_theorem(name, *parameters)
        for name in ("tour", "two-vc")
        for parameters in (*FIGURES, *HYPERCUBES, *TABLE, TRACE, *BEYOND)
    ),
    *(routing_theorem("shortest", *p) for p in (*FIGURES, *HYPERCUBES, (1, 15, 0), (3, 7, 1))),
    errands_follow_links(kms(3, 2, 1)),
    layer_is_a_cycle(kms(3, 2, 1), 3, 2, plan_cuts(2, 2)),
    *(embedding_theorem(guest, kms(4, 2, 2)) for guest in (ring(2**12), ring(6), path(5))),
    embedding_theorem(ring(2**31), kms(3, 7, 1)),
]
