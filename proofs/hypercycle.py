"""Verdicts on one hypercycle or mesh of any size, by running the solver on its own functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from topocert.algorithms import hypercycle_routing
from topocert.algorithms.hypercycle import factors
from topocert.proofs import hypercycle_routes as routes
from topocert.proofs.hypercycle_jams import find_jam, on_axis
from topocert.proofs.hypercycle_routes import Routed, Scheme
from topocert.verify.deadlock.model import ASSUMPTIONS
from topocert.verify.network import Address, FormulaNetwork, plain, show
from topocert.verify.paths import Claim
from topocert.verify.proof import Prover
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import FunctionRouting
from topocert.verify.smt.states import address_type
from topocert.verify.theorem import theorem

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
    if family in ("mesh", "path"):
        return routes.MESH
    return routes.GREEDY if (family, name) == ("ring", "two-length") else _SCHEMES.get(name)


def _called_with_dst_alone(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(dst=dst)


def _called_with_both(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(node=node, dst=dst)


class Instance:
    """The theorems about one routing on one network."""

    def __init__(self, routing: FunctionRouting, network: FormulaNetwork, scheme: Scheme) -> None:
        self.network, self.prover = network, Prover(shrink=False)
        self.subject = f"{routing.name} routing on {network.name}"
        self.factors, options = factors(network), routing.function.keywords
        tie = options.get("tie", hypercycle_routing.BLOCK)
        self.is_product = network.family not in ("hypercube", "complete")
        if self.is_product:
            shape, reach = zip(*self.factors, strict=True)
            order = options.get("order", hypercycle_routing.LONG_FIRST)
            guide = routes.guide(scheme, shape, reach, tie, order)
        else:
            guide = routes.CUBE if network.family == "hypercube" else routes.complete_guide(network.size)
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
        return self._prove("the rank rises", lambda u, t, _: routes.rank_rises(net, u, t, half_duplex))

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


def _verdict(claim: str, parts: list[Result], **fields: Any) -> Result:
    """Holds if every part is proved. A failed proof refutes only its own witness, so it is unknown."""
    if gap := [part for part in parts if not part]:
        why = gap[0].reason or "The usual argument fails here."
        return Result(
            claim, Verdict.UNKNOWN, method="smt", reason=f"It is not proved that {gap[0].name}. {why}"
        )
    assumptions = (*fields.pop("assumptions", ()), *(line for part in parts for line in part.assumptions))
    details = (f"Proved for every node and destination: {'; '.join(str(part.name) for part in parts)}.",)
    return Result(claim, Verdict.HOLDS, method="smt", assumptions=assumptions, details=details, **fields)


def _deadlock(instance: Instance, half_duplex: bool) -> Result:
    duplex = " (half duplex)" * half_duplex
    claim = f"{instance.subject} delivers every packet and cannot deadlock{duplex}"
    if instance.is_product and (
        jam := find_jam(instance.net, instance.origin, instance.factors, half_duplex)
    ):
        return Result(
            claim,
            Verdict.REFUTED,
            method="replay" if len(jam.packets) == jam.length else "smt",
            assumptions=ASSUMPTIONS,
            counterexample=jam.as_json(),
            headline=f"{instance.subject} can deadlock{duplex}",
            details=tuple(jam.as_text()),
        )
    return _verdict(claim, [instance.delivery(), instance.rank(half_duplex)], assumptions=ASSUMPTIONS)


def _paths(instance: Instance, minimal: bool) -> Result:
    claim = f"{instance.subject} delivers every packet{' by a shortest route' * minimal}"
    guide, size, detour = instance.net.guide, instance.network.size, instance.detour()
    if minimal and detour:
        src, (dst, ahead) = instance.origin, detour
        found = {"kind": "not-minimal", "flow": [plain(src), plain(dst)], "next": plain(ahead), "distance": 1}
        return Result(
            claim,
            Verdict.REFUTED,
            method="replay",
            facts={"minimal": False},
            counterexample=found,
            headline=f"{instance.subject} takes a detour",
            details=(f"A packet from {show(src)} to its neighbour {show(dst)} goes first to {show(ahead)}.",),
        )
    delivery = instance.delivery()
    if instance.network.family == "hypercube" and instance.network.ports > MAX_COUNTED_BITS:
        lengths, most = [instance.bits_flipped()], instance.network.ports
    else:
        counted, most = instance.longest_route(guide.to_go if detour else guide.distance)
        lengths = [counted] if detour else [instance.lower_bound(), counted]
    facts: dict[str, Any] = {"pairs": size * (size - 1)}
    if all(lengths):
        facts |= {"max_hops": most, "minimal": not detour}
    elif detour:
        facts["minimal"] = False
    return _verdict(claim, [delivery, *lengths] if minimal or all(lengths) else [delivery], facts=facts)


def certify_routing(routing: FunctionRouting, claim: Claim, half_duplex: bool = False) -> Result | None:
    """Decide the claim for all pairs of nodes without listing them. None if no theorem covers the routing."""
    network, scheme = routing.network, _scheme(routing)
    if not isinstance(network, FormulaNetwork) or network.size < 2 or scheme is None or routing.reads:
        return None
    if "dst" not in routing.arguments or (network.numbering.length or 0) > MAX_AXES:
        return None
    instance = Instance(routing, network, scheme)
    return _deadlock(instance, half_duplex) if claim == "deadlock" else _paths(instance, claim == "minimal")
