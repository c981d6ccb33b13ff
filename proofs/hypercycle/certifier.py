"""Verdicts on one hypercycle or mesh of any size, by running the solver on its own functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from topocert.algorithms.hypercycle import routing as hypercycle_routing
from topocert.algorithms.hypercycle.family import complete, hypercube, mesh, path, ring
from topocert.algorithms.hypercycle.network import factors
from topocert.proofs.hypercycle import routes
from topocert.proofs.hypercycle.jams import find_jam, on_axis
from topocert.proofs.hypercycle.routes import Routed, Scheme
from topocert.proofs.verdicts import all_proved, deadlocked, in_words, not_minimal, pairs
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.model import ASSUMPTIONS
from topocert.verify.network import Address, FormulaNetwork, plain, show
from topocert.verify.result import Result
from topocert.verify.statement import Claim
from topocert.verify.symbolic.states import address_type
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import theorem

MAX_AXES = 128
MAX_COUNTED_BITS = 40

Statement = Callable[[Address, Address, int], bool]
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


def _called_with_dst_alone(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(dst=dst)


def _called_with_both(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(node=node, dst=dst)


class Instance:
    """The theorems about one routing on one network."""

    def __init__(self, routing: FunctionRouting, network: FormulaNetwork, scheme: Scheme) -> None:
        self.routing, self.network, self.prover = routing, network, Prover(shrink=False)
        self.factors, options = factors(network), routing.function.keywords
        tie = options.get("tie", hypercycle_routing.BLOCK)
        self.is_product = network.family not in (hypercube, complete)
        if self.is_product:
            shape, reach = zip(*self.factors, strict=True)
            order = options.get("order", hypercycle_routing.LONG_FIRST)
            guide = routes.guide(scheme, shape, reach, tie, order)
        else:
            guide = routes.CUBE if network.is_hypercube else routes.complete_guide(network.size)
        call = _called_with_both if "node" in routing.arguments else _called_with_dst_alone
        route = partial(call, routing.function)
        self.net = Routed(network.numbering.is_node, network.neighbour, network.ports, route, guide)
        self.origin, self.last = network.address(0), network.address(network.size - 1)

    def _prove(self, claim: str, statement: Statement, *written: str) -> Result:
        net, address = self.net, address_type(self.network)

        @theorem(name=claim, types={"node": address, "dst": address}, hide=routes.hidden(), written=written)
        def for_every_packet(node: Address, dst: Address, port: int) -> bool:
            routes.assume_a_packet(net, node, dst)
            return statement(node, dst, port)

        return self.prover.prove(for_every_packet)

    def delivery(self) -> Result:
        net = self.net
        return self._prove(
            "each hop is a link and makes progress", lambda u, t, _: routes.delivers(net, u, t)
        )

    def rank(self, half_duplex: bool) -> Result:
        net = self.net
        return self._prove(
            "the rank of the channels rises along every route",
            lambda u, t, _: routes.rank_rises(net, u, t, half_duplex),
        )

    def lower_bound(self) -> Result:
        return self._prove("no route beats the distance", partial(routes.distance_is_a_lower_bound, self.net))

    def longest_route(self, count: Callable[[Address, Address], int]) -> tuple[Result, int]:
        """That each route has `count` hops, and that none has more than the number given."""
        net, halves = self.net, tuple(m // 2 for m, _ in self.factors)
        half_way = halves if isinstance(self.origin, tuple) else halves[0]
        most = max(count(self.origin, far) for far in (half_way, self.last))

        def statement(node: Address, dst: Address, port: int) -> bool:
            return routes.counts_down(net, count, node, dst) and count(node, dst) <= most

        return self._prove("the hops are as counted", statement), most

    def bits_flipped(self) -> Result:
        statement = partial(routes.flips_a_differing_bit, self.net)
        return self._prove("each hop flips a differing bit", statement, routes.COUNTING_BITS)

    def detour(self) -> tuple[Address, Address] | None:
        """A neighbour of the first node, and a hop by which a packet for it sets off elsewhere."""
        for axis, (m, rho) in enumerate(self.factors if self.is_product else ()):
            for dst in (on_axis(self.origin, axis, x) for x in (rho % m, m - 1)):
                if dst != self.origin and routes.is_link(self.net, self.origin, dst):
                    ahead = routes.hop_of(self.net, self.origin, dst).next
                    if ahead != dst:
                        return dst, ahead
        return None


def _deadlock(instance: Instance, half_duplex: bool) -> Result:
    factors = instance.factors if instance.is_product else []
    if jam := find_jam(instance.net, instance.origin, factors, half_duplex):
        return deadlocked(instance.routing, jam, half_duplex)
    proofs = [instance.delivery(), instance.rank(half_duplex)]
    return all_proved(in_words(instance.routing, "deadlock", half_duplex), proofs, {}, ASSUMPTIONS)


def _paths(instance: Instance, claim: Claim) -> Result:
    routing, guide, detour = instance.routing, instance.net.guide, instance.detour()
    if claim == "minimal" and detour:
        dst, ahead = detour
        return not_minimal(routing, instance.origin, dst, f"goes first to {show(ahead)}.", next=plain(ahead))
    delivery = instance.delivery()
    if instance.network.is_hypercube and instance.network.ports > MAX_COUNTED_BITS:
        lengths, most = [instance.bits_flipped()], instance.network.ports
    else:
        counted, most = instance.longest_route(guide.to_go if detour else guide.distance)
        lengths = [counted] if detour else [instance.lower_bound(), counted]
    facts = pairs(routing)
    if all(lengths):
        facts |= {"max_hops": most, "minimal": not detour}
    elif detour:
        facts["minimal"] = False
    proofs = [delivery, *lengths] if claim == "minimal" or all(lengths) else [delivery]
    return all_proved(in_words(routing, claim), proofs, facts)


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Decide the claim for all pairs of nodes without listing them. None if no theorem covers the routing."""
    network, scheme = routing.network, _scheme(routing)
    if not isinstance(network, FormulaNetwork) or network.size < 2 or scheme is None or routing.reads:
        return None
    if "dst" not in routing.arguments or (network.numbering.length or 0) > MAX_AXES:
        return None
    instance = Instance(routing, network, scheme)
    return _deadlock(instance, half_duplex) if claim == "deadlock" else _paths(instance, claim)
