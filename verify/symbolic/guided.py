"""What is proved of a routing that offers one hop, chosen by the node and the destination alone.

The statements are about the running functions. A paper supplies a guide: a distance, a rank, and lemmas that help z3.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.lean_steps import PROGRESS_RULES_OUT_LOOPS, RANK_RULES_OUT_DEADLOCK, ROUTES_ARE_SHORTEST
from topocert.verify.model import ASSUMPTIONS
from topocert.verify.network import Address, FormulaNetwork
from topocert.verify.result import Result
from topocert.verify.routing import Claim, statement
from topocert.verify.routing_failures import Detour
from topocert.verify.symbolic.by_theorems import all_proved
from topocert.verify.symbolic.refutations import not_minimal
from topocert.verify.symbolic.states import address_type
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import assume, theorem

MAX_COUNTED_BITS = 40


class Guide(NamedTuple):
    """If a part is wrong, or calls `assume`, the proof fails. Each `recall` calls `use` on lemmas that help z3."""

    port: Callable[[Address, Address], int]
    """The port that leads from a node to its neighbour."""
    distance: Callable[[Address, Address], int]
    to_go: Callable[[Address, Address], int]
    rank: Callable[[Address, Hop], tuple[int, int]]
    recall_hop: Callable[[Address, Address], None] = lambda node, dst: None
    recall_rank: Callable[[Address, Address], None] = lambda node, dst: None
    recall_link: Callable[[Address, Address, int], None] = lambda node, dst, port: None


class Routed(NamedTuple):
    """A network and a routing on it, as the running functions."""

    is_node: Callable[[Address], bool]
    neighbour: Callable[[Address, int], Address]
    ports: int
    route: Callable[[Address, Address], Any]
    guide: Guide


def hop_of(net: Routed, node: Address, dst: Address) -> Hop:
    offered = net.route(node, dst)
    return offered if isinstance(offered, Hop) else Hop(offered)


def assume_a_packet(net: Routed, node: Address, dst: Address) -> None:
    assume(net.is_node(node) and net.is_node(dst) and node != dst)


def is_link(net: Routed, node: Address, ahead: Address) -> bool:
    port = net.guide.port(node, ahead)
    return (
        net.is_node(ahead) and 0 <= port < net.ports and net.neighbour(node, port) == ahead and ahead != node
    )


def delivers(net: Routed, node: Address, dst: Address) -> bool:
    """The hop is a link, and lowers a number that is never negative. So every packet arrives."""
    net.guide.recall_hop(node, dst)
    ahead = hop_of(net, node, dst).next
    return is_link(net, node, ahead) and 0 <= net.guide.to_go(ahead, dst) < net.guide.to_go(node, dst)


def counts_down(net: Routed, count: Callable[[Address, Address], int], node: Address, dst: Address) -> bool:
    """The route has exactly `count` hops."""
    net.guide.recall_hop(node, dst)
    return count(dst, dst) == 0 and count(hop_of(net, node, dst).next, dst) == count(node, dst) - 1


def distance_is_a_lower_bound(net: Routed, node: Address, dst: Address, port: int) -> bool:
    """No link lowers the distance by more than 1, so no route has fewer hops."""
    assume(0 <= port < net.ports)
    net.guide.recall_link(node, dst, port)
    there, distance = net.neighbour(node, port), net.guide.distance
    return net.is_node(there) and distance(dst, dst) == 0 and distance(node, dst) <= distance(there, dst) + 1


COUNTING_BITS = "a route that flips each differing bit once, where a link flips one bit, is a shortest one"


def flips_a_differing_bit(net: Routed, node: int, dst: int, port: int) -> bool:
    """Minimality on a hypercube, short of counting the bits, which is slow for a solver."""
    assume(0 <= port < net.ports)
    flipped = node ^ hop_of(net, node, dst).next
    return bool(net.neighbour(node, port) ^ node == 1 << port and flipped & (node ^ dst) == flipped)


def rank_rises(net: Routed, node: Address, dst: Address, half_duplex: bool) -> bool:
    """The next channel outranks this one, so the dependencies have no cycle.

    In half duplex, the rank must also be the same in both directions of the link.
    """
    net.guide.recall_rank(node, dst)
    first, rank = hop_of(net, node, dst), net.guide.rank
    if first.vc not in (0, 1) or (half_duplex and rank(node, first) != rank(first.next, Hop(node, first.vc))):
        return False
    return first.next == dst or rank(node, first) < rank(first.next, hop_of(net, first.next, dst))


def _called_with_dst_alone(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(dst=dst)


def _called_with_both(function: Callable[..., Any], node: Address, dst: Address) -> Any:
    return function(node=node, dst=dst)


class GuidedProof:
    """The verdicts on one routing on one network. The solver knows the functions in `hide` only by lemmas."""

    def __init__(self, routing: FunctionRouting, guide: Guide, hide: Sequence[Callable[..., Any]]) -> None:
        network = routing.network
        assert isinstance(network, FormulaNetwork) and not routing.reads
        self.routing, self.network, self._hide, self._prover = routing, network, hide, Prover(shrink=False)
        call = _called_with_both if "node" in routing.arguments else _called_with_dst_alone
        route = partial(call, routing.function)
        self.net = Routed(network.numbering.is_node, network.neighbour, network.ports, route, guide)

    def _prove(
        self, name: str, holds: Callable[[Address, Address, int], bool], *written: str, on_port: bool = False
    ) -> Result:
        """With `on_port`, `holds` opens with an assumption of its own: that the port exists."""
        net, types = self.net, dict.fromkeys(("node", "dst"), address_type(self.network))

        @theorem(
            calls_of_assume=2 if on_port else 1, name=name, types=types, hide=self._hide, written=written
        )
        def for_every_packet(node: Address, dst: Address, port: int) -> bool:
            assume_a_packet(net, node, dst)
            return holds(node, dst, port)

        return self._prover.prove(for_every_packet)

    def _delivery(self) -> Result:
        net = self.net
        return self._prove("each hop is a link and makes progress", lambda u, t, _: delivers(net, u, t))

    def deadlock(self, half_duplex: bool) -> Result:
        """Holds if the guide's rank rises along every route. Otherwise it is unknown."""
        net, delivery = self.net, self._delivery()
        rank = self._prove(
            "the rank of the channels rises along every route",
            lambda u, t, _: rank_rises(net, u, t, half_duplex),
        )
        words = statement(self.routing.name, self.network.name, "deadlock") + " (half duplex)" * half_duplex
        return all_proved(words, [delivery, rank], {}, (*ASSUMPTIONS, RANK_RULES_OUT_DEADLOCK))

    def paths(self, claim: Claim, far: Sequence[Address], near: Sequence[Address]) -> Result:
        """From the first node, one of `far` should be the farthest, and a packet for one of `near` may stray."""
        assert claim != "deadlock" and all(node in self.network for node in (*far, *near))
        net, network, origin = self.net, self.network, self.network.address(0)
        hops = ((dst, hop_of(net, origin, dst).next) for dst in near if is_link(net, origin, dst))
        detour = next((Detour(origin, dst, 1, next=ahead) for dst, ahead in hops if ahead != dst), None)
        if claim == "minimal" and detour:
            return not_minimal(self.routing, detour)
        delivery, count = self._delivery(), net.guide.to_go if detour else net.guide.distance
        if network.is_hypercube and network.ports > MAX_COUNTED_BITS:
            flips, most = partial(flips_a_differing_bit, net), network.ports
            lengths = [self._prove("each hop flips a differing bit", flips, COUNTING_BITS, on_port=True)]
        else:
            most, bound = max(count(origin, dst) for dst in far), partial(distance_is_a_lower_bound, net)
            counted = self._prove(
                "the hops are as counted",
                lambda u, t, _: counts_down(net, count, u, t) and count(u, t) <= most,
            )
            lengths = [counted]
            if not detour:
                lengths.insert(0, self._prove("no route beats the distance", bound, on_port=True))
        facts: dict[str, Any] = {"pairs": network.size * (network.size - 1)}
        if all(lengths):
            facts |= {"max_hops": most, "minimal": not detour}
        elif detour:
            facts["minimal"] = False
        proofs = [delivery, *lengths] if claim == "minimal" or all(lengths) else [delivery]
        step = ROUTES_ARE_SHORTEST if facts.get("minimal") else PROGRESS_RULES_OUT_LOOPS
        return all_proved(statement(self.routing.name, network.name, claim), proofs, facts, [step])
