"""Routes are shortest. The distance is the wrong bits outside the class, plus a walk through the classes.

The table of the walks' lengths is not trusted: the theorem shows that the sum is the distance.
"""

from functools import cache

from topocert.algorithms.kms.network import AddressParts, diameter, layout
from topocert.algorithms.kms.routing import errand, first_column
from topocert.algorithms.kms.walks import MAX_TABULATED_BITS, shortening_flips, walk_length
from topocert.proofs.kms.routes import (
    PLANS,
    a_wrong_column,
    below,
    farthest,
    is_link,
    label,
    on_schedule,
    port_between,
    states,
)
from topocert.proofs.kms.schedules import flipped_bit
from topocert.proofs.theorem import Theorem, assume, theorem, use
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.lean_steps import ROUTES_ARE_SHORTEST
from topocert.verify.network import FormulaNetwork
from topocert.verify.routing import State


def _count(word: int) -> int:
    return word.bit_count()


def _length(job: int, lengths: bytes) -> int:
    return lengths[job]


def _distance(node: int, dst: int, shape: AddressParts, lengths: bytes) -> int:
    return _count((node ^ dst) >> shape.t) + _length(errand(node, dst, *shape), lengths)


def _own_class(job: int, t: int) -> int:
    """The bit of an errand which says that the present class is still to be visited."""
    return 1 << (t + (job & ((1 << t) - 1)))


@cache
def _counting(bits: int) -> Theorem:
    @theorem(name=f"one-flip-{bits}", types={"word": below(1 << bits), "bit": below(bits)})
    def a_flip_changes_the_count_by_one(word: int, bit: int) -> bool:
        return _count(word ^ 1 << bit) == _count(word) + (-1 if word >> bit & 1 else 1) and _count(0) == 0

    return a_flip_changes_the_count_by_one


@cache
def _walks(t: int) -> tuple[bytes, Theorem]:
    jobs, flips = 1 << t << (1 << t), shortening_flips(t)
    lengths = bytes(walk_length(job, t) for job in range(jobs))

    @theorem(name=f"walks-{t}", types={"job": below(jobs)})
    def the_listed_flips_shorten_the_walk(job: int) -> bool:
        length, own = _length(job, lengths), _own_class(job, t)
        for bit in range(t):
            after = _length(job ^ 1 << bit, lengths)
            assert after == length - 1 if flips[job] >> bit & 1 else after >= length
        assert length == _length(job ^ own, lengths) and flips[job] < 1 << t
        return length == 0 if job == 0 else flips[job] != 0 or job & own != 0

    return lengths, the_listed_flips_shorten_the_walk


def errands_follow_links(network: FormulaNetwork) -> Theorem:
    k, m, t = layout(network)
    word = below(network.size)

    @theorem(
        name=f"errands-{label(network)}", types={"node": word, "dst": word, "port": below(network.ports)}
    )
    def a_link_changes_one_part_of_the_errand(node: int, dst: int, port: int) -> bool:
        """An errand lists the wrong columns, and a link changes only its class or that class's entry."""
        other, wrong, classes = network.neighbour(node, port), node ^ dst, (1 << t) - 1
        job, after = errand(node, dst, k, m, t), errand(other, dst, k, m, t)
        own = _own_class(job, t)
        assert (job & own == 0) == (wrong & first_column(k, m, t) << (node & classes) == 0)
        assert (job == 0) == (wrong & classes == 0 and wrong >> k == 0)
        return after == job ^ node ^ other if port < t else after in (job, job ^ own)

    return a_link_changes_one_part_of_the_errand


def distance_falls(routing: FunctionRouting, network: FormulaNetwork) -> Theorem | None:
    """For a routing that has a plan, this assumes the invariant, which `rank_rises` must prove."""
    route, shape, plan = routing.function, layout(network), PLANS.get(routing.arguments)
    if shape.t > MAX_TABULATED_BITS or not (plan or routing.arguments == ("node", "dst")):
        return None
    t, most = shape.t, diameter(*shape)
    (lengths, walks), counting, errands = _walks(t), _counting(shape.bits - t), errands_follow_links(network)

    @theorem(name=f"farthest-{label(network)}")
    def attained() -> bool:
        return _distance(farthest(shape), 0, shape, lengths) == most

    def across(node: int, dst: int, port: int) -> int:
        """The distance from a neighbour."""
        other = network.neighbour(node, port)
        use(errands, node, dst, port)
        use(counting, (node ^ dst) >> t, (flipped_bit(node, other) - t) % (shape.bits - t))
        return _distance(other, dst, shape, lengths)

    @theorem(
        name=f"{routing.name}-{label(network)}",
        claim=f"{routing.name} routing on {network.name} takes {'a' if plan else 'the first'} link "
        f"that leads nearer, so its routes are shortest, and the diameter is {most}",
        types={**states(network), "port": below(network.ports)},
        hide=[_count, _length, errand],
        written=[ROUTES_ARE_SHORTEST],
    )
    def is_shortest(node: int, dst: int, src: int, prev: int, vc: int, port: int) -> bool:
        use(counting, 0, 0)
        use(errands, dst, dst, 0)
        use(walks, 0)
        use(attained)
        assert (
            _distance(dst, dst, shape, lengths) == 0 and _distance(farthest(shape), 0, shape, lengths) == most
        )
        use(walks, errand(node, dst, *shape))
        here, there = _distance(node, dst, shape, lengths), across(node, dst, port)
        other, at = network.neighbour(node, port), State(node, dst, src, prev, vc)
        assert network.numbering.is_node(other) and 0 <= here <= most and here <= there + 1
        assume(node != dst and (plan is None or on_schedule(at, a_wrong_column(at, shape), plan, shape)))
        head = route(node=node, dst=dst) if plan is None else plan.hop(route, at).next
        assert is_link(node, head, network)
        first = plan is not None or there >= here or head <= other
        return across(node, dst, port_between(node, head, network)) == here - 1 and first

    return is_shortest
