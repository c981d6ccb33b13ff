"""Tells the prover which lemmas on one factor to use, in a proof about a routing on a whole hypercycle."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from topocert.algorithms.hypercycle import network, routing
from topocert.proofs.hypercycle import factor
from topocert.proofs.theorem import Theorem, use
from topocert.verify.hop import Hop
from topocert.verify.network import Address
from topocert.verify.symbolic.guided import Guide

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
    return routing.factor_distance(x, t, m, rho)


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
    return (
        *(routing.greedy_step, routing.dateline_vc, routing.line_step, routing.two_length_step),
        *(
            routing.factor_distance,
            network.factor_neighbour,
            factor.port_to,
            factor.places,
            factor.line_hops,
        ),
        *(factor.greedy_rank, factor.dateline_rank, factor.line_rank, factor.two_length_rank),
    )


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
