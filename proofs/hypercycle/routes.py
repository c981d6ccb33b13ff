"""What is proved of a routing on a whole network, from the lemmas on one factor.

The statements are the same for one instance, whose parameters are constants, and for all sizes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from topocert.algorithms.hypercycle import network as hypercycle
from topocert.algorithms.hypercycle import routing as hypercycle_routing
from topocert.proofs.hypercycle import factor
from topocert.verify.hop import Hop
from topocert.verify.network import Address
from topocert.verify.theorems.theorem import Theorem, assume, use

Node = tuple[int, ...]
T = TypeVar("T")


class Scheme(NamedTuple):
    """How to prove a routing, one factor at a time. It is not trusted: with a wrong one, the proof fails."""

    hop: Callable[[int, int, int, int, int, int], Hop]
    exists: Callable[[int, int], bool]
    is_safe: Callable[[int, int, int, bool], bool]
    """Where the rank rises, by m, rho, the tie-break and whether links are half duplex."""
    linked: Callable[[int, int, int, int], bool]
    port: Callable[[int, int, int], int]
    distance: Callable[[int, int, int, int], int]
    to_go: Callable[[int, int, int, int], int]
    """What falls at each hop."""
    rank: Callable[[int, Hop, int, int, int, int], int]
    hop_lemma: Theorem
    rank_lemmas: tuple[Theorem, ...]


def _distance(x: int, t: int, m: int, rho: int) -> int:
    return hypercycle_routing.factor_distance(x, t, m, rho)


def _along_a_path(x: int, t: int, m: int, rho: int) -> int:
    return abs(t - x)


def _in_full_duplex(m: int, rho: int, tie: int, half_duplex: bool) -> bool:
    return not half_duplex


GREEDY = Scheme(
    hop=factor.greedy_hop,
    exists=factor.is_factor,
    is_safe=factor.greedy_is_safe,
    linked=factor.linked,
    port=factor.port_to,
    distance=_distance,
    to_go=_distance,
    rank=factor.greedy_rank,
    hop_lemma=factor.greedy_is_minimal,
    rank_lemmas=(factor.greedy_rank_rises, factor.greedy_rank_suits_half_duplex),
)
DATELINE = GREEDY._replace(
    hop=factor.dateline_hop,
    is_safe=_in_full_duplex,
    rank=factor.dateline_rank,
    rank_lemmas=(factor.dateline_rank_rises,),
)
LINE = DATELINE._replace(
    hop=factor.line_hop,
    to_go=factor.line_hops,
    rank=factor.line_rank,
    hop_lemma=factor.line_delivers,
    rank_lemmas=(factor.line_rank_rises,),
)
TWO_LENGTH = DATELINE._replace(
    hop=factor.two_length_hop,
    exists=lambda m, rho: factor.is_factor(m, rho) and factor.has_two_lengths(m, rho),
    to_go=lambda x, t, m, rho: factor.places(x, t, m),
    rank=factor.two_length_rank,
    hop_lemma=factor.two_length_delivers,
    rank_lemmas=(factor.two_length_rank_rises,),
)
MESH = LINE._replace(
    exists=lambda m, rho: m >= 1 and rho == 1,
    linked=factor.linked_in_a_path,
    port=factor.path_port,
    distance=_along_a_path,
    to_go=_along_a_path,
    hop_lemma=factor.path_delivers,
    rank_lemmas=(factor.path_delivers,),
)


def hidden() -> tuple[Callable[..., Any], ...]:
    """All that works within one factor. Without it, the size of the numbers costs the solver nothing."""
    running = hypercycle_routing
    return (
        *(running.greedy_step, running.dateline_vc, running.line_step, running.two_length_step),
        *(
            running.factor_distance,
            hypercycle.factor_neighbour,
            factor.port_to,
            factor.places,
            factor.line_hops,
        ),
        *(factor.greedy_rank, factor.dateline_rank, factor.line_rank, factor.two_length_rank),
    )


class Guide(NamedTuple):
    """The witnesses for a whole network, and the lemmas about them. Like a scheme, it is not trusted."""

    port: Callable[[Address, Address], int]
    """The port that leads from a node to its neighbour."""
    distance: Callable[[Address, Address], int]
    to_go: Callable[[Address, Address], int]
    rank: Callable[[Address, Hop], tuple[int, int]]
    recall_hop: Callable[[Address, Address], None] = lambda node, dst: None
    recall_rank: Callable[[Address, Address], None] = lambda node, dst: None
    recall_link: Callable[[Address, Address, int], None] = lambda node, dst, port: None


class _Product(NamedTuple):
    scheme: Scheme
    shape: Node
    reach: Node
    tie: int
    order: int


def _by_axis(product: _Product, node: Address, other: Address) -> list[tuple[int, int, int, int]]:
    """Both coordinates, m and rho. On a ring or a path, the address is its one coordinate."""
    pair = (node, other) if isinstance(node, tuple) else ((node,), (other,))
    return list(zip(*pair, product.shape, product.reach, strict=True))


def _at_first_difference(rows: list[tuple[int, int, int, int]], values: list[T]) -> T:
    return next((value for value, (x, y, _, _) in zip(values, rows, strict=True) if x != y), values[-1])


def _ports_before(product: _Product, axis: int) -> int:
    return 2 * sum(product.reach[:axis])


def _port(product: _Product, node: Address, ahead: Address) -> int:
    rows = _by_axis(product, node, ahead)
    ports = [_ports_before(product, i) + product.scheme.port(x, y, m) for i, (x, y, m, _) in enumerate(rows)]
    return _at_first_difference(rows, ports)


def _rank(product: _Product, node: Address, hop: Hop) -> tuple[int, int]:
    rows, (scheme, _, _, tie, order) = _by_axis(product, node, hop.next), product
    ranks = [scheme.rank(x, Hop(y, hop.vc), m, rho, tie, order) for x, y, m, rho in rows]
    return _at_first_difference(rows, list(enumerate(ranks)))


def _total(product: _Product, measure: Callable[..., int], node: Address, dst: Address) -> int:
    return sum(measure(*row) for row in _by_axis(product, node, dst))


def _recall_hop(product: _Product, node: Address, dst: Address) -> None:
    scheme, _, _, tie, order = product
    for x, t, m, rho in _by_axis(product, node, dst):
        use(scheme.hop_lemma, x, t, m, rho, tie, order)
        use(factor.the_farthest_nodes, x, t, m, rho)
        for at in (x, t, scheme.hop(x, t, m, rho, tie, order).next):
            use(factor.measures_vanish_only_on_arrival, at, t, m, rho)


def _recall_rank(product: _Product, node: Address, dst: Address) -> None:
    scheme, _, _, tie, order = product
    for x, t, m, rho in _by_axis(product, node, dst):
        use(scheme.hop_lemma, scheme.hop(x, t, m, rho, tie, order).next, t, m, rho, tie, order)
        for lemma in (scheme.hop_lemma, *scheme.rank_lemmas):
            use(lemma, x, t, m, rho, tie, order)


def _recall_link(product: _Product, node: Address, dst: Address, port: int) -> None:
    for i, (x, t, m, rho) in enumerate(_by_axis(product, node, dst)):
        use(factor.factor_distance_is_a_lower_bound, x, t, port - _ports_before(product, i), m, rho)
        use(factor.measures_vanish_only_on_arrival, t, t, m, rho)


def guide(scheme: Scheme, shape: Node, reach: Node, tie: int, order: int) -> Guide:
    """Distances add up over the axes, and ranks are ordered first by axis."""
    product = _Product(scheme, shape, reach, tie, order)
    return Guide(
        partial(_port, product),
        partial(_total, product, scheme.distance),
        partial(_total, product, scheme.to_go),
        partial(_rank, product),
        partial(_recall_hop, product),
        partial(_recall_rank, product),
        partial(_recall_link, product),
    )


def _differing_bits(node: int, dst: int) -> int:
    return (node ^ dst).bit_count()


def _apart(node: int, dst: int) -> int:
    return 0 if node == dst else 1


CUBE = Guide(
    port=lambda node, ahead: (node ^ ahead).bit_length() - 1,
    distance=_differing_bits,
    to_go=lambda node, dst: node ^ dst,
    rank=lambda node, hop: (node ^ hop.next, 0),
)


def _port_in_a_complete_graph(n: int, node: int, ahead: int) -> int:
    return factor.places_up(node, ahead, n) - 1


def _no_rank(node: int, hop: Hop) -> tuple[int, int]:
    return 0, 0


def complete_guide(n: int) -> Guide:
    return Guide(partial(_port_in_a_complete_graph, n), _apart, _apart, _no_rank)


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
