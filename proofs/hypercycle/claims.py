"""Dimopoulos, Chowdhury, Sivakumar and Dimakopoulos, "Routing in Hypercycles"."""

import itertools
from collections.abc import Iterator
from functools import partial

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.hypercycle.circuit_protocol import protocol_on
from topocert.algorithms.hypercycle.circuit_switching import Strategy
from topocert.algorithms.hypercycle.family import hypercube, hypercycle
from topocert.algorithms.hypercycle.network import factor_neighbour, hypercycle_neighbour
from topocert.algorithms.hypercycle.routing import BLOCK, cube_e_cube, e_cube, greedy_step
from topocert.proofs.claim import claim, untestable
from topocert.proofs.hypercycle import factor, networks, routes
from topocert.proofs.theorem import Theorem, assume, theorem
from topocert.verify.circuits.batches import Batches, batches_up_to
from topocert.verify.circuits.verdicts import check_protocol
from topocert.verify.claims.claim import Flaw
from topocert.verify.claims.comparing import equal, is_refuted
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork, is_in_grid
from topocert.verify.result import Result
from topocert.verify.routing import State
from topocert.verify.symbolic import guided

_FACTORS = [(m, rho) for m in range(2, 9) for rho in range(1, m // 2 + 1)]
_PRODUCTS = [(one,) for one in _FACTORS] + list(itertools.combinations_with_replacement(_FACTORS, 2))
_SMALL = "sides 2..8, all reaches, 1 or 2 dimensions"
_SCAN = "the scan's connectivity r_i is read as ρ_i, as in the definition of the links"


def _network(factors: tuple[tuple[int, int], ...]) -> FormulaNetwork:
    shape, reach = zip(*factors, strict=True)
    return hypercycle(shape, reach)


@claim(
    "hypercycles/product-of-factors",
    "§1, §2",
    "The links are those of a product of basic graphs",
    over=_PRODUCTS,
    scope=_SMALL,
    reading=_SCAN,
)
def product_of_factors(factors: tuple[tuple[int, int], ...]) -> bool:
    network = _network(factors)
    for node in network.addresses:
        printed = {
            (*node[:j], (node[j] + sign * xi) % m, *node[j + 1 :])
            for j, (m, rho) in enumerate(factors)
            for xi in range(1, rho + 1)
            for sign in (1, -1)
        }
        by_factor = [_network((one,)).neighbours((x,)) for one, x in zip(factors, node, strict=True)]
        product = {(*node[:j], *y, *node[j + 1 :]) for j, heads in enumerate(by_factor) for y in heads}
        if not printed == product == set(network.neighbours(node)):
            return False
    return True


@claim("hypercycles/regular", "§1", "Hypercycles are regular graphs", over=_PRODUCTS, scope=_SMALL)
def regular(factors: tuple[tuple[int, int], ...]) -> Result:
    return equal(len(set(_network(factors).links.degree.tolist())), 1)


@claim(
    "hypercycles/generalise-the-cube",
    "Abstract",
    "The binary n-cube is a hypercycle",
    over={"n": range(1, 11)},
)
def generalise_the_cube(n: int) -> bool:
    ours, cube = _network(((2, 1),) * n).links, hypercube(n).links
    return bool(ours.tail.tolist() == cube.tail.tolist() and ours.head.tolist() == cube.head.tolist())


@claim(
    "hypercycles/ring-to-complete", "§2", "ρ = 1 gives a ring, and ρ = ⌊m/2⌋ a complete graph", reading=_SCAN
)
@theorem(scope="all m")
def ring_to_complete(x: int, y: int, port: int, m: int) -> bool:
    assume(m >= 2 and 0 <= x < m and 0 <= y < m and 0 <= port < 2)
    beside = factor.shifted(x, 1, m), factor.shifted(x, -1, m)
    in_a_ring = factor_neighbour(x, port, m) in beside and factor.linked(x, y, m, 1) == (y in beside)
    return in_a_ring and factor.linked(x, y, m, m // 2) == (x != y)


@claim("hypercycles/e-cube", "§3", "E-cube routing on a hypercube cannot deadlock")
def e_cube_cannot_deadlock() -> Theorem:
    return networks.hypercube_e_cube


@claim(
    "hypercycles/products",
    "§3",
    "A product of deadlock-free factors is deadlock-free",
    reading="the proof is cited to a paper that is not to hand; each factor is given a rising rank, and the "
    "lowest differing coordinate is corrected first",
)
def products() -> Theorem:
    return networks.ranked_factors_make_a_ranked_product


@claim("hypercycles/fully-connected", "§3", "A fully connected factor has a deadlock-free routing")
@theorem(scope="all m")
def fully_connected(x: int, t: int, m: int, tie: factor.Tie, order: factor.Order) -> bool:
    """Every route is one link, so no packet waits while it holds a channel."""
    assume(m >= 2 and 0 <= x < m and 0 <= t < m and x != t)
    return greedy_step(x, t, m, m // 2, tie, order) == t and factor.linked(x, t, m, m // 2)


def _greedy_is_free(x: int, t: int, m: int, rho: int, order: int) -> bool:
    """On G(m, rho) as users get it: shortest routes, and a rank that rises in either duplex mode."""
    shape, reach, tie = (m,), (rho,), BLOCK
    net = guided.Routed(
        partial(is_in_grid, shape=shape),
        partial(hypercycle_neighbour, shape=shape, reach=reach),
        2 * rho,
        partial(e_cube, shape=shape, reach=reach, tie=tie, order=order),
        routes.guide(routes.GREEDY, shape, reach, tie, order),
    )
    return guided.delivers(net, (x,), (t,)) and guided.rank_rises(net, (x,), (t,), True)


@claim(
    "hypercycles/m-equals-4-rho",
    "§3",
    "A factor with m = 4ρ has a deadlock-free routing",
    reading="the routing is not given; ours is greedy, and at a tie goes up from x if ⌊x/ρ⌋ is even",
)
@theorem(scope="all ρ, in full and half duplex", hide=routes.hidden())
def m_equals_4_rho(x: int, t: int, rho: int, order: factor.Order) -> bool:
    assume(rho >= 1 and 0 <= x < 4 * rho and 0 <= t < 4 * rho and x != t)
    return _greedy_is_free(x, t, 4 * rho, rho, order)


@claim(
    "hypercycles/any-tie-break",
    "§3",
    "At m = 4ρ the way taken at a tie may be left open",
    over=[(rho, tie) for rho in range(1, 5) for tie in ("block", "nowrap", "parity", "plus")],
    scope="ρ = 1..4, four tie-breaks",
    reading="the paper names no tie-break; this tests whether one has to be named",
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper claims only that some routing is free of deadlock, and that is true.",
)
def any_tie_break(rho: int, tie: str) -> Result:
    named = hypercycle.routings["e-cube"]
    options = {"tie": named.options["tie"][tie]}
    return check_deadlock(
        FunctionRouting(
            _network(((4 * rho, rho),)), named.function, f"e-cube:tie={tie}", options, built_in=True
        )
    )


@any_tie_break.corrected("The tie-breaks block and nowrap are safe, and parity is where ρ is odd")
def _a_safe_tie_break() -> Theorem:
    return factor.greedy_rank_rises


@claim(
    "hypercycles/m-at-most-4-rho",
    "§3, extended",
    "So has one with m ≤ 4ρ, and above that no minimal one on one virtual channel",
    reading="the scan's = may stand for ≤; that the bound is sharp is our addition",
)
def m_at_most_4_rho() -> list[Theorem]:
    @theorem(scope="all m and ρ", hide=routes.hidden())
    def up_to_the_bound(x: int, t: int, m: int, rho: int, order: factor.Order) -> bool:
        assume(rho >= 1 and 2 * rho <= m <= 4 * rho and 0 <= x < m and 0 <= t < m and x != t)
        return _greedy_is_free(x, t, m, rho, order)

    return [up_to_the_bound, factor.no_minimal_routing_on_one_vc]


@claim(
    "hypercycles/one-path",
    "§4",
    "Deadlock-free routing uses one path of several",
    over={"n": range(2, 6)},
    scope="the hypercube of n dimensions",
    reading="this is said of e-cube; some adaptive routings are free of deadlock too",
)
def one_path(n: int) -> bool:
    cube = hypercube(n)
    routing = FunctionRouting(cube, cube_e_cube, "e-cube")
    states = [State(node, dst, node, node, 0) for node, dst in itertools.permutations(cube.addresses, 2)]
    ways_on = set(cube.neighbours(0)) & set(cube.neighbours(3))
    return len(ways_on) > 1 and all(len(routing.hops(state)) == 1 for state in states)


_UNTIMED = "an untimed model, in which circuits move in any order"


def _on_a_square(strategy: Strategy) -> Iterator[Result]:
    square = hypercube(2)
    for half_duplex in (False, True):
        protocol = protocol_on(square, strategy, half_duplex)
        batches, scope = batches_up_to(square, 4)
        yield check_protocol(square, protocol, Batches(batches, f"{square.name}, {scope}"), livelock=False)


@claim(
    "hypercycles/backtrack-to-origin",
    "§4",
    "Backtracking to the origin cannot deadlock",
    reading=f"{_UNTIMED}; a livelock, of probability 0, is not counted",
)
def backtrack_to_origin() -> Iterator[Result]:
    return _on_a_square(Strategy.ORIGIN)


@claim(
    "hypercycles/backtrack-at-random",
    "§4",
    "Backtracking that never goes as far as the origin is free of deadlock",
    reading=f"{_UNTIMED}; the origin is not an intermediate node",
    flaw=Flaw.UNSTATED_CHOICE,
    remark="The paper does not say where a path of one link retreats to. That it keeps the link is our choice.",
)
def backtrack_at_random() -> Iterator[Result]:
    return _on_a_square(Strategy.KEEP_FIRST)


@backtrack_at_random.corrected("It cannot deadlock if the origin is one of the nodes to choose from")
def _with_the_origin() -> Iterator[Result]:
    return _on_a_square(Strategy.RANDOM)


@claim(
    "hypercycles/finite-persistence",
    "§4",
    "Persisting is safe only for a finite time",
    reading=_UNTIMED,
)
def finite_persistence() -> Iterator[Result]:
    yield from _on_a_square(Strategy.PERSIST)
    yield from map(is_refuted, _on_a_square(Strategy.UNORDERED))


@claim(
    "hypercycles/mixed-no-deadlock",
    "§4",
    "Mixing e-cube with backtracking cannot deadlock",
    reading=f"{_UNTIMED}; routes of 3 hops are the long ones",
)
def mixed_no_deadlock() -> Result:
    cube = hypercube(3)
    short = [(src, dst) for src in range(1, 7) for dst in range(8) if (src ^ dst).bit_count() == 2]
    batches = [((0, 7), (7, 0), *pair) for pair in itertools.combinations(short, 2)]
    scope = f"hypercube:3, half duplex, {len(batches)} batches of two long and two short routes"
    protocol = protocol_on(cube, Strategy.MIXED, half_duplex=True, long=3)
    return check_protocol(cube, protocol, Batches(batches, scope), livelock=False)


untestable(
    "hypercycles/mixed-delivers",
    "§4",
    "Under the mixed strategy every long route arrives",
    reason="Under continuing traffic this depends on who gets a channel that falls free, which is not given.",
)
untestable(
    "hypercycles/figure",
    "Figure 1",
    "The curves of delay against load on the 4-cube",
    reason="The scan has no curves, and the paper gives no hop time, ports, duplex mode or time to persist.",
)
