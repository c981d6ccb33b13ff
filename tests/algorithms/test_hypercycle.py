import itertools

import networkx as nx
import numpy as np
import pytest
from hypercycle_oracles import dependencies, product_graph, route, routing_of
from hypothesis import given, settings
from hypothesis import strategies as st

from topocert.algorithms import families
from topocert.algorithms.hypercycle.routing import factor_distance
from topocert.verify.runtime.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
TIES = ("block", "plus", "parity", "nowrap")
ORDERS = ("long-first", "long-last")


def on(shape, reach, name="e-cube", **words):
    return routing_of(families.hypercycle, families.hypercycle(shape, reach), name, **words)


def places(routing, src, dst):
    return [hop.next[0] for hop in route(routing, (src,), (dst,))]


def cube_graph(n):
    return nx.relabel_nodes(nx.hypercube_graph(n), lambda bits: int("".join(map(str, np.ravel(bits))), 2))


def grid_graph(shape, periodic):
    graph = nx.grid_graph(shape[::-1], periodic=periodic)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


NETWORKS = [
    *((families.ring, families.ring(n), nx.cycle_graph(n)) for n in (2, 3, 4, 9)),
    *((families.path, families.path(n), nx.path_graph(n)) for n in (1, 2, 7)),
    *((families.complete, families.complete(n), nx.complete_graph(n)) for n in (1, 2, 5, 6)),
    *((families.hypercube, families.hypercube(n), cube_graph(n)) for n in (1, 2, 4)),
    *((families.mesh, families.mesh(s), grid_graph(s, False)) for s in ((3, 4), (1, 5), (2, 3, 2))),
    *((families.torus, families.torus(s), grid_graph(s, True)) for s in ((3, 4), (1, 5), (2, 5, 2))),
    *(
        (families.hypercycle, families.hypercycle(s, r), product_graph(s, r))
        for s, r in (((8,), (2,)), ((6, 5), (3, 2)), ((2, 9), (1, 2)))
    ),
]
each_network = pytest.mark.parametrize(
    "family, network, graph", NETWORKS, ids=[n.name for _, n, _ in NETWORKS]
)


@each_network
def test_links_are_those_of_an_independent_construction(family, network, graph):
    assert list(network.addresses) == sorted(graph)
    assert {node: network.neighbours(node) for node in graph} == {node: sorted(graph[node]) for node in graph}
    adjacency = nx.to_numpy_array(graph, sorted(graph), dtype=bool)
    tail, head = np.indices(adjacency.shape).reshape(2, -1)
    assert np.array_equal((network.links.tail, network.links.head), adjacency.nonzero())
    assert np.array_equal(network.linked_in_bulk(tail, head), adjacency.ravel())
    assert all(network.linked(a, b) == graph.has_edge(a, b) for a, b in itertools.product(graph, repeat=2))


@each_network
def test_closed_forms_are_the_measured_values(family, network, graph):
    degrees = [degree for _, degree in graph.degree]
    assert family.measures(network) == (graph.size(), min(degrees), max(degrees), nx.diameter(graph))
    searched = nx.floyd_warshall_numpy(graph, sorted(graph)).ravel().tolist()
    in_bulk = map(network.numbering.address, np.indices((network.size,) * 2).reshape(2, -1))
    assert network.distance(*in_bulk).tolist() == searched
    assert [network.distance(a, b) for a, b in itertools.product(sorted(graph), repeat=2)] == searched


@each_network
def test_the_default_routing_takes_shortest_routes(family, network, graph):
    routing, distance = routing_of(family, network), dict(nx.shortest_path_length(graph))
    for src, dst in itertools.permutations(graph, 2):
        path = [hop.next for hop in route(routing, src, dst)]
        assert nx.is_path(graph, path) and len(path) - 1 == distance[src][dst]


@pytest.mark.parametrize(
    "build, arguments, cause",
    [
        (families.hypercycle, ((8,), (5,)), "8 has 5"),
        (families.hypercycle, ((8,), (0,)), "8 has 0"),
        (families.hypercycle, ((8, 4), (1,)), "2 reaches"),
        (families.torus, ((4, 0),), "at least 1"),
        (families.hypercube, (10**6,), "above the limit"),
        (on, ((8,), (1,), "two-length"), "reach of 2 or more"),
    ],
)
def test_impossible_parameters_are_refused(build, arguments, cause):
    with pytest.raises(InputError, match=cause):
        build(*arguments)


@pytest.mark.parametrize(
    "m, rho, channels, greedy, line",
    [
        (4, 1, 8, 4, 4),
        (5, 1, 10, 10, 6),
        (6, 3, 30, 0, 6),
        (7, 2, 28, 14, 14),
        (8, 2, 32, 24, 18),
        (9, 2, 36, 36, 22),
        (12, 3, 72, 60, 42),
    ],
)
def test_dependency_counts_in_one_factor(m, rho, channels, greedy, line):
    assert len(families.hypercycle((m,), (rho,)).links) == channels
    assert [dependencies(on((m,), (rho,), order=order)).size() for order in ORDERS] == [greedy, greedy]
    assert dependencies(on((m,), (rho,), "dateline")).size() == greedy
    assert dependencies(on((m,), (rho,), "line")).size() == line


@pytest.mark.parametrize(
    "routing, edges, acyclic",
    [
        (routing_of(families.hypercube, families.hypercube(4)), 96, True),
        (on((4, 3, 2), (1, 1, 1)), 216, True),
        (on((8, 4), (2, 1)), 384, True),
        (on((5, 9), (1, 2), "dateline"), 670, True),
        (on((5, 2), (1, 1)), 40, False),
    ],
)
def test_dependency_counts_in_products(routing, edges, acyclic):
    graph = dependencies(routing)
    assert (graph.size(), nx.is_directed_acyclic_graph(graph)) == (edges, acyclic)


def test_worked_routes():
    first, last = (on((8,), (2,), order=order) for order in ORDERS)
    assert [places(first, 0, 3), places(first, 1, 6)] == [[0, 2, 3], [1, 7, 6]]
    assert [places(last, 0, 3), places(last, 1, 6)] == [[0, 1, 3], [1, 0, 6]]
    for routing in (first, last):
        assert [places(routing, 0, 4), places(routing, 2, 6)] == [[0, 2, 4], [2, 0, 6]]
    assert route(on((9,), (2,), "dateline"), (7,), (2,))[1:] == [((0,), 0), ((2,), 1)]
    assert places(on((9,), (2,), "line"), 7, 2) == [7, 5, 3, 2]
    assert places(on((9,), (2,), "two-length"), 7, 2) == [7, 0, 1, 2]
    turns = {(a, b) for (a, _), (b, _) in dependencies(routing_of(families.ring, families.ring(4))).edges}
    assert turns == {((0, 1), (1, 2)), ((1, 0), (0, 3)), ((2, 3), (3, 0)), ((3, 2), (2, 1))}


@pytest.mark.parametrize("tie, half_duplex", list(itertools.product(TIES, (False, True))))
def test_which_tie_breaks_are_free_of_cycles(tie, half_duplex):
    for (m, rho), order in itertools.product(((4, 1), (5, 1), (7, 2), (8, 2), (9, 2), (12, 3)), ORDERS):
        at_the_bound = {"block": True, "plus": False, "parity": rho % 2 == 1, "nowrap": not half_duplex}[tie]
        graph = dependencies(on((m,), (rho,), tie=tie, order=order), half_duplex)
        assert nx.is_directed_acyclic_graph(graph) == (m < 4 * rho or (m == 4 * rho and at_the_bound))


@st.composite
def flows(draw, least_reach=1):
    reach = draw(st.lists(st.integers(least_reach, 6), min_size=1, max_size=4))
    shape = [draw(st.integers(2 * rho, 60)) for rho in reach]
    src, dst = (tuple(draw(st.integers(0, m - 1)) for m in shape) for _ in range(2))
    return tuple(shape), tuple(reach), src, dst


def is_walk(routing, hops):
    return all(routing.network.linked(a.next, b.next) for a, b in itertools.pairwise(hops))


@seeded
@given(flows(), st.sampled_from(("e-cube", "dateline")), st.sampled_from(TIES), st.sampled_from(ORDERS))
def test_greedy_routes_are_shortest(flow, name, tie, order):
    shape, reach, src, dst = flow
    routing = on(shape, reach, name, tie=tie, order=order)
    by_search = [
        nx.shortest_path_length(nx.circulant_graph(m, range(1, rho + 1)), x, t)
        for m, rho, x, t in zip(shape, reach, src, dst, strict=True)
    ]
    hops = route(routing, src, dst)
    assert is_walk(routing, hops) and len(hops) - 1 == sum(by_search)
    assert list(map(factor_distance, src, dst, shape, reach)) == by_search


@seeded
@given(flows(least_reach=2), st.sampled_from(TIES))
def test_routes_on_one_virtual_channel_keep_to_their_lengths(flow, tie):
    shape, reach, src, dst = flow
    gaps = [abs(t - x) for x, t in zip(src, dst, strict=True)]
    line, two_length = on(shape, reach, "line"), on(shape, reach, "two-length", tie=tie)
    hops = route(line, src, dst)
    assert is_walk(line, hops) and len(hops) - 1 == sum(
        -(-d // rho) for d, rho in zip(gaps, reach, strict=True)
    )
    hops = route(two_length, src, dst)
    most = sum(-(-min(d, m - d) // (rho - 1)) for d, m, rho in zip(gaps, shape, reach, strict=True))
    assert is_walk(two_length, hops) and len(hops) - 1 <= most


@pytest.mark.parametrize("name", ["dateline", "line", "two-length"])
def test_the_repairs_have_no_cycle_in_full_duplex(name):
    for shape, reach in (((9,), (2,)), ((14,), (3,)), ((4,), (2,)), ((3, 10), (1, 2))):
        assert nx.is_directed_acyclic_graph(dependencies(on(shape, reach, name)))
    assert not nx.is_directed_acyclic_graph(dependencies(on((9,), (2,), name), half_duplex=True))


@pytest.mark.parametrize("name, tie", list(itertools.product(("e-cube", "dateline", "line"), TIES)))
def test_a_ring_routes_as_the_hypercycle_that_it_is(name, tie):
    ring, factor = routing_of(families.ring, families.ring(6), name, tie=tie), on((6,), (1,), name, tie=tie)
    for x, t in itertools.permutations(range(6), 2):
        assert [((hop.next,), hop.vc) for hop in route(ring, x, t)] == route(factor, (x,), (t,))
