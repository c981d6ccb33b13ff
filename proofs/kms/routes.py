"""Theorems on one routing of one KMS-cube, for all sources and destinations, about the very functions given.

The invariant is that a column is mended once the packet has passed its class. It speaks of every column, so
a theorem assumes it of the columns that it needs, and proves it of an arbitrary one.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from topocert.algorithms.kms.network import AddressParts, diameter, layout
from topocert.algorithms.kms.routing import first_column, lowest_bit, parity, path_flip
from topocert.proofs.kms import schedules
from topocert.proofs.theorem import Theorem, assume, theorem, use
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.lean_steps import PROGRESS_RULES_OUT_LOOPS
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import State

MAX_BITS_IN_ONE_PIECE = 4
"""With more class bits, a lemma on the path through the classes saves time."""


def below(limit: int) -> Any:
    return Annotated[int, range(limit)]


def label(network: FormulaNetwork) -> str:
    return "-".join(str(network.parameters[name]) for name in "kms")


def farthest(shape: AddressParts) -> int:
    """From node 0: every bit outside the class is wrong."""
    return (1 << shape.bits) - (1 << shape.t)


def port_between(tail: int, head: int, network: FormulaNetwork) -> int:
    bit, k, s = schedules.flipped_bit(tail, head), network.parameters["k"], network.parameters["s"]
    port: int = bit if bit < k else k + ((bit - k) >> (k - s))
    return port % network.ports


def is_link(tail: int, head: int, network: FormulaNetwork) -> bool:
    port = port_between(tail, head, network)
    return network.numbering.is_node(head) and tail != head and network.neighbour(tail, port) == head


def _tour_hop(route: Callable[..., int], at: State) -> Hop:
    return Hop(route(node=at.node, dst=at.dst, src=at.src, prev=at.prev))


def _two_vc_hop(route: Callable[..., Hop], at: State) -> Hop:
    return route(node=at.node, dst=at.dst, prev=at.prev, vc=at.vc)


def rank_of_channel(at: State, then: State, shape: AddressParts) -> int:
    """It reads the channel alone, which is what rules out deadlock."""
    return schedules.channel_rank(at.node, then.node, then.vc, shape)


class Plan(NamedTuple):
    """How to call a routing, and the reasons why it arrives."""

    hop: Callable[[Callable[..., Any], State], Hop]
    has_passed: Callable[[State, int, AddressParts], bool]
    rank: Callable[[State, State, AddressParts], int]
    detour: int
    """The hops that it may take beyond the diameter, for each class bit."""

    def hops(self, shape: AddressParts) -> int:
        return diameter(*shape) + self.detour * shape.t


TOUR = Plan(_tour_hop, schedules.tour_has_passed, schedules.tour_rank, 0)
TWO_VC = Plan(_two_vc_hop, schedules.round_has_passed, rank_of_channel, 2)
PLANS: dict[tuple[str, ...], Plan] = {
    ("node", "dst", "src", "prev"): TOUR,
    ("node", "dst", "prev", "vc"): TWO_VC,
}
"""By the arguments that the routing names."""


def on_schedule(at: State, column: int, plan: Plan, shape: AddressParts) -> bool:
    return (
        not plan.has_passed(at, column, shape) or (at.node ^ at.dst) & (first_column(*shape) << column) == 0
    )


def a_wrong_column(at: State, shape: AddressParts) -> int:
    return schedules.flipped_bit(0, lowest_bit((at.node ^ at.dst) >> shape.k)) & ((1 << shape.t) - 1)


def _step(at: State, route: Callable[..., Any], plan: Plan) -> State:
    hop = plan.hop(route, at)
    return State(hop.next, at.dst, at.src, at.node, hop.vc)


def states(network: FormulaNetwork) -> dict[str, Any]:
    return {**dict.fromkeys(("node", "dst", "src", "prev"), below(network.size)), "vc": below(2)}


def path_is_hamiltonian(t: int) -> Theorem:
    position, last = schedules.path_position, (1 << t) - 1

    @theorem(name=f"class-path-{t}", types=dict.fromkeys(("here", "other", "end"), below(1 << t)))
    def visits_each_class_once(here: int, other: int, end: int) -> bool:
        assume(parity(end, t) == 1)
        assert position(0, end, t) == 0 and position(end, end, t) == last
        assert here == other or position(here, end, t) != position(other, end, t)
        if here == end:
            return True
        flip = path_flip(here, end, t)
        return (
            flip == lowest_bit(flip) <= last and position(here ^ flip, end, t) == position(here, end, t) + 1
        )

    return visits_each_class_once


def rank_rises(routing: FunctionRouting, network: FormulaNetwork, plan: Plan) -> Theorem:
    route, shape = routing.function, layout(network)
    ranks, rank = plan.hops(shape), plan.rank
    of = "channel" if rank is rank_of_channel else "hop"
    by_lemma = plan is TOUR and shape.t > MAX_BITS_IN_ONE_PIECE
    class_path, classes = path_is_hamiltonian(shape.t), (1 << shape.t) - 1

    def compare(at: State, *others: int) -> None:
        for other in (*others, at.src ^ schedules.path_end(at, shape.t)) if by_lemma else ():
            here = (at.node ^ at.src) & classes
            use(class_path, here, (other ^ at.src) & classes, schedules.path_end(at, shape.t))

    @theorem(
        name=f"{routing.name}-{label(network)}",
        claim=f"{routing.name} routing on {network.name} takes links, and the rank of its {of}s rises, "
        f"so it arrives within {ranks} hops",
        types={**states(network), "column": below(1 << shape.t)},
        hide=[path_flip, schedules.path_position] if by_lemma else [],
        written=[PROGRESS_RULES_OUT_LOOPS],
    )
    def arrives(node: int, dst: int, src: int, prev: int, vc: int, column: int) -> bool:
        start, at = State(src, dst, src, src, 0), State(node, dst, src, prev, vc)
        compare(start)
        assert on_schedule(start, column, plan, shape)
        assume(node != dst and on_schedule(at, column, plan, shape))
        assume(on_schedule(at, a_wrong_column(at, shape), plan, shape))
        then = _step(at, route, plan)
        compare(at, column, a_wrong_column(at, shape))
        compare(then, column)
        assert is_link(node, then.node, network) and 0 <= then.vc <= 1
        assert 0 <= rank(at, then, shape) < ranks
        assert on_schedule(then, column, plan, shape)
        if then.node == dst or column != a_wrong_column(then, shape):
            return True
        return rank(at, then, shape) < rank(then, _step(then, route, plan), shape)

    return arrives
