"""The routings that users run, on networks of all sizes: each delivers, and has a rising rank."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from topocert.algorithms.hypercycle import network, routing
from topocert.algorithms.hypercycle.routing import LONG_FIRST
from topocert.proofs.hypercycle import factor, routes
from topocert.proofs.hypercycle.factor import Order, Tie
from topocert.proofs.hypercycle.routes import DATELINE, GREEDY, LINE, MESH, TWO_LENGTH, Node, Scheme
from topocert.proofs.theorem import U64, Theorem, assume, theorem, use
from topocert.verify.hop import Hop, replace
from topocert.verify.network import Address, is_below, is_in_grid
from topocert.verify.symbolic import guided
from topocert.verify.symbolic.guided import Routed

AXES = 3
"""Tuples of each length up to this are translated. A verdict on one network translates its own length."""
Axes = Annotated[int, range(1, AXES + 1)]
GOALS = 5
DELIVERY, LOWER_BOUND, LENGTH, RANK, FIRST_AXIS = range(GOALS)
Goal = Annotated[int, range(GOALS)]
"""The parts of a statement, which are quicker to decide one by one."""
ByAxis = Callable[[int], int]
OnAnAxis = Callable[[int, int, int], int]
_TUPLES = dict.fromkeys(("node", "dst", "shape", "reach"), tuple.__class_getitem__((int,) * AXES))


def _is_right(net: Routed, node: Address, dst: Address, port: int, minimal: bool) -> bool:
    """It delivers, and if it is meant to, by a shortest route."""
    guided.assume_a_packet(net, node, dst)
    if minimal and not guided.distance_is_a_lower_bound(net, node, dst, port):
        return False
    return guided.delivers(net, node, dst) and (
        not minimal or guided.counts_down(net, net.guide.distance, node, dst)
    )


@theorem(scope="deterministic routings on one virtual channel, in any dimension")
def ranked_factors_make_a_ranked_product(
    node: ByAxis, dst: ByAxis, i: int, j: int, step: OnAnAxis, rank: OnAnAxis
) -> bool:
    """If each factor's routing has a rising rank, so has correcting the lowest differing coordinate first.

    The first hop is on axis i and the next on axis j, each the lowest that differs at the time.
    """
    assume(node(i) != dst(i) and (j >= i or node(j) == dst(j)))
    x, y = node(i), step(i, node(i), dst(i))
    assume(y == dst(i) or rank(i, x, y) < rank(i, y, step(i, y, dst(i))))
    then = y if j == i else node(j)
    assume(then != dst(j))
    return (i, rank(i, x, y)) < (j, rank(j, then, step(j, then, dst(j))))


_IN_WORDS = {
    GREEDY: ("e-cube", "if each side has m < 4 rho, or m = 4 rho and a safe tie-break"),
    DATELINE: ("dateline", "on two virtual channels in full duplex"),
    LINE: ("line", "on one virtual channel in full duplex"),
    TWO_LENGTH: ("two-length", "on one virtual channel in full duplex"),
    MESH: ("e-cube", "in full duplex"),
}
"""The routing that each scheme proves, and where its rank rises."""


def _claim(family: str, scheme: Scheme, minimal: bool) -> str:
    name, where = _IN_WORDS[scheme]
    arrives = "takes shortest routes" if minimal else "delivers"
    return f"On a {family}, {name} routing {arrives}, and has a rising rank {where}"


def _line(node: Node, dst: Node, shape: Node, reach: Node, tie: int, order: int) -> Node:
    return routing.line(node, dst, reach)


def _two_length(node: Node, dst: Node, shape: Node, reach: Node, tie: int, order: int) -> Node:
    return routing.two_length(node, dst, shape, reach, tie)


def _product(name: str, scheme: Scheme, route: Callable[..., Any]) -> Theorem:
    """The running code on short addresses. Lean proves those of any length, in proofs/lean/Hypercycle/."""
    minimal, is_mesh = scheme.to_go is scheme.distance, scheme is MESH

    @theorem(
        name=f"{name}-on-tuples",
        claim=_claim("mesh" if is_mesh else "hypercycle", scheme, minimal),
        scope=f"all sides and reaches, in up to {AXES} dimensions",
        types=_TUPLES,
        cases={"axes": range(1, AXES + 1), "goal": range(GOALS)},
        hide=routes.hidden(),
    )
    def on_tuples(
        axes: Axes,
        goal: Goal,
        node: Node,
        dst: Node,
        port: int,
        shape: Node,
        reach: Node,
        tie: Tie,
        order: Order,
        half: bool,
    ) -> bool:
        node, dst, shape, reach = node[:axes], dst[:axes], shape[:axes], reach[:axes]
        assume(all(map(scheme.exists, shape, reach)))
        if is_mesh:
            neighbour, distance = (
                partial(network.mesh_neighbour, shape=shape),
                network.mesh_distance(node, dst),
            )
        else:
            neighbour = partial(network.hypercycle_neighbour, shape=shape, reach=reach)
            distance = network.hypercycle_distance(node, dst, shape, reach)
        net = Routed(
            partial(is_in_grid, shape=shape),
            neighbour,
            network.port_count(reach),
            lambda node, dst: route(node, dst, shape, reach, tie, order),
            routes.guide(scheme, shape, reach, tie, order),
        )
        guided.assume_a_packet(net, node, dst)
        if goal == DELIVERY:
            return guided.delivers(net, node, dst)
        if goal == LOWER_BOUND:
            return not minimal or guided.distance_is_a_lower_bound(net, node, dst, port)
        if goal == LENGTH:
            is_the_closed_form = distance == net.guide.distance(node, dst)
            return is_the_closed_form and (
                not minimal or guided.counts_down(net, net.guide.distance, node, dst)
            )
        if goal == RANK:
            safe = all(scheme.is_safe(m, rho, tie, half) for m, rho in zip(shape, reach, strict=True))
            return not safe or guided.rank_rises(net, node, dst, half)
        net.guide.recall_hop(node, dst)
        i = routing.first_difference(node, dst)
        step = scheme.hop(node[i], dst[i], shape[i], reach[i], tie, order)
        is_first = node[i] != dst[i] and all(node[k] == dst[k] for k in range(axes) if k < i)
        return is_first and guided.hop_of(net, node, dst) == Hop(replace(node, i, step.next), step.vc)

    return on_tuples


# Each routing is looked up when it is called, so that a test can put a broken one in its place.
e_cube = _product("e-cube", GREEDY, lambda *given: routing.e_cube(*given))
dateline = _product("dateline", DATELINE, lambda *given: routing.dateline(*given))
line = _product("line", LINE, _line)
two_length = _product("two-length", TWO_LENGTH, _two_length)
mesh = _product("mesh", MESH, _line)


def _on_a_line(name: str, scheme: Scheme, route: Callable[[int, int, int, int], Any]) -> Theorem:
    minimal, is_mesh = scheme.to_go is scheme.distance, scheme is MESH
    claim = _claim("path" if is_mesh else "ring", scheme, minimal)

    @theorem(name=name, claim=claim, scope="all sizes", hide=routes.hidden())
    def on_a_line(node: int, dst: int, port: int, n: int, tie: Tie, half: bool) -> bool:
        assume(n >= 2)
        net = Routed(
            partial(is_below, size=n),
            partial(network.path_neighbour if is_mesh else network.ring_neighbour, n=n),
            2,
            lambda node, dst: route(node, dst, n, tie),
            routes.guide(scheme, (n,), (1,), tie, LONG_FIRST),
        )
        if not _is_right(net, node, dst, port, minimal):
            return False
        distance = network.path_distance(node, dst) if is_mesh else network.ring_distance(node, dst, n)
        is_ranked = not scheme.is_safe(n, 1, tie, half) or guided.rank_rises(net, node, dst, half)
        return is_ranked and distance == net.guide.distance(node, dst)

    return on_a_line


ring_e_cube = _on_a_line("ring-e-cube", GREEDY, lambda *given: routing.ring_e_cube(*given))
ring_dateline = _on_a_line("ring-dateline", DATELINE, lambda *given: routing.ring_dateline(*given))
ring_line = _on_a_line("ring-line", LINE, lambda node, dst, n, tie: routing.ring_line(node, dst))
path_e_cube = _on_a_line("path-e-cube", MESH, lambda node, dst, n, tie: routing.ring_line(node, dst))


@theorem(scope="all sizes")
def complete_graph(node: int, dst: int, port: int, n: int) -> bool:
    """In a complete graph, each port leads to another node, and e-cube takes the one link to the destination."""
    neighbour = partial(network.complete_neighbour, n=n)
    net = Routed(
        partial(is_below, size=n),
        neighbour,
        n - 1,
        lambda _, dst: routing.direct(dst),
        routes.complete_guide(n),
    )
    if not _is_right(net, node, dst, port, True):
        return False
    distances = network.complete_distance(node, node), network.complete_distance(node, dst)
    return distances == (0, 1) and neighbour(node, port) != node


@theorem(scope="all hypercubes of up to 64 dimensions", written=[guided.COUNTING_BITS])
def hypercube_e_cube(node: U64, dst: U64, port: int, n: int) -> bool:
    """On a hypercube, e-cube flips the lowest differing bit, takes shortest routes, and has a rising rank,
    in half duplex too."""
    assume(1 <= n <= 64)
    net = Routed(partial(is_below, size=1 << n), network.cube_neighbour, n, routing.cube_e_cube, routes.CUBE)
    guided.assume_a_packet(net, node, dst)
    is_minimal = guided.flips_a_differing_bit(net, node, dst, port)
    bit = node ^ routing.cube_e_cube(node, dst)
    is_lowest = (node ^ dst) & (bit - 1) == 0
    return (
        is_minimal
        and is_lowest
        and guided.delivers(net, node, dst)
        and guided.rank_rises(net, node, dst, True)
    )


@theorem(
    scope="all sides and reaches, in any number of dimensions",
    hide=routes.hidden(),
    written=["distances in a product add up over the axes"],
)
def a_shortest_route_leaves_equal_coordinates_alone(x: int, port: int, m: int, rho: int) -> bool:
    """A hop on an axis where the node agrees with the destination raises the distance. So shortest routes
    within a factor stay in it, and a product has a factor's forced deadlock."""
    assume(rho >= 1 and 2 * rho <= m and 0 <= x < m and 0 <= port < 2 * rho)
    y = network.factor_neighbour(x, port, m)
    use(factor.factor_links, x, x, port, m, rho)
    use(factor.measures_vanish_only_on_arrival, x, x, m, rho)
    use(factor.measures_vanish_only_on_arrival, y, x, m, rho)
    return routing.factor_distance(y, x, m, rho) > routing.factor_distance(x, x, m, rho)
