"""Each network against a construction that shares no code with it."""

import itertools

import networkx as nx
import pytest

from topocert.algorithms import families
from topocert.algorithms.lcq import network as lcq
from topocert.algorithms.networks import circulant, exchanged_cube, star, tree
from topocert.verify.runtime.errors import InputError


def circulant_graph(n, jumps):
    graph = nx.circulant_graph(n, jumps)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def cube_graph(n):
    return nx.relabel_nodes(nx.grid_graph([2] * n), lambda v: int("".join(map(str, v)), 2) if n > 1 else v)


def crossed_graph(n):
    """Efe's recursion: two copies, joined where the pairs of bits are related."""
    related = {(0, 0), (2, 2), (1, 3), (3, 1)}
    graph = nx.empty_graph(1)
    for top in range(n):
        half = 1 << top
        graph = nx.union(graph, nx.relabel_nodes(graph, {v: v + half for v in graph}))
        for u, v in itertools.product(range(half), repeat=2):
            pairs = all((u >> 2 * i & 3, v >> 2 * i & 3) in related for i in range(top // 2))
            if pairs and (top % 2 == 0 or u >> (top - 1) == v >> (top - 1)):
                graph.add_edge(u, v + half)
    return graph


def star_graph(n):
    def linked(p, q):
        return p[0] != q[0] and sum(a != b for a, b in zip(p, q, strict=True)) == 2

    graph = nx.empty_graph(list(itertools.permutations(range(1, n + 1))))
    graph.add_edges_from([(p, q) for p, q in itertools.combinations(graph, 2) if linked(p, q)])
    return graph


def product_graph(cube, n):
    return nx.relabel_nodes(nx.cartesian_product(cube, star_graph(n)), lambda v: (v[0], *v[1]))


def exchanged_graph(cube, s, t):
    on_a, on_b, graph = cube(s), cube(t), nx.Graph()
    for a, b in itertools.product(on_a, on_b):
        graph.add_edge((a, b, 0), (a, b, 1))
        graph.add_edges_from(((a, b, 0), (other, b, 0)) for other in on_a[a])
        graph.add_edges_from(((a, b, 1), (a, other, 1)) for other in on_b[b])
    return nx.relabel_nodes(graph, lambda v: int(f"{v[0]:0{s}b}{v[1]:0{t}b}{v[2]}", 2))


FIELDS = [(1, 1), (1, 3), (2, 2), (3, 2), (4, 1), (1, 5), (3, 3)]
PRODUCTS = [(1, 1), (2, 2), (3, 3), (1, 4), (5, 2)]
CASES = [
    *((families.lcq, (n,), lambda n: circulant_graph(n, [2, 3])) for n in range(1, 32)),
    *((circulant.lec, (n,), lambda n: circulant_graph(n, [1, 2])) for n in range(1, 15)),
    *(
        (circulant.circulant, ((n,), jumps), lambda size, jumps: circulant_graph(size[0], jumps))
        for n, jumps in [(40, (7, 8)), (8, (4,)), (5, (7, 8)), (6, (6,)), (9, (2, 7, 2))]
    ),
    *((tree.tree, (d,), lambda d: nx.balanced_tree(2, d)) for d in range(6)),
    *((star.star, (n,), star_graph) for n in range(1, 6)),
    *((star.star_cube, size, lambda m, n: product_graph(cube_graph(m), n)) for size in PRODUCTS),
    *((star.star_crossed_cube, size, lambda m, n: product_graph(crossed_graph(m), n)) for size in PRODUCTS),
    *((exchanged_cube.exchanged_cube, f, lambda s, t: exchanged_graph(cube_graph, s, t)) for f in FIELDS),
    *(
        (exchanged_cube.exchanged_crossed_cube, f, lambda s, t: exchanged_graph(crossed_graph, s, t))
        for f in FIELDS
    ),
]


@pytest.mark.parametrize(
    ("family", "size", "construct"), CASES, ids=[family(*size).name for family, size, _ in CASES]
)
def test_network_is_the_independent_construction(family, size, construct):
    network, graph = family(*size), construct(*size)
    nodes = network.addresses
    assert nodes == sorted(graph)
    assert [network.number(node) for node in nodes] == list(range(network.size))
    assert all(node in network and network.neighbours(node) == sorted(graph[node]) for node in nodes)
    listed = [(nodes[u], nodes[v]) for u, v in zip(network.links.tail, network.links.head, strict=True)]
    assert listed == sorted(graph.to_directed().edges)

    measures, degrees = family.measures(network), [degree for _, degree in graph.degree]
    assert measures[:3] == (graph.number_of_edges(), min(degrees), max(degrees))
    assert measures.diameter is None or measures.diameter == nx.diameter(graph)

    for routing in family.routings.values():
        distance = dict(nx.all_pairs_shortest_path_length(graph))
        for node, dst in itertools.permutations(nodes, 2):
            first = min(v for v in graph[node] if distance[v][dst] < distance[node][dst])
            assert routing.function(node, dst, **network.parameters) == first


def test_what_is_not_a_permutation_is_not_a_node():
    assert not any(node in star.star(3) for node in [(1, 1, 2), (0, 1, 2), (1, 2, 4), (1, 2), 3])
    assert not any(node in star.star_cube(2, 2) for node in [(4, 1, 2), (-1, 1, 2), (1, 2, 2)])


def test_numbering_needs_no_list_of_the_nodes():
    network = star.star_crossed_cube(70, 30)
    assert network.address(network.size - 1) == (2**70 - 1, *range(30, 0, -1))
    assert network.number(network.address(10**40)) == 10**40


def test_the_guess_is_marked():
    network = circulant.lec(8)
    assert network.family.name == "lec"
    assert "guess" in network.name


@pytest.mark.parametrize(("n", "added"), list(itertools.product([1, 3, 5, 6, 7, 8, 15], [1, 2, 9])))
def test_extension_is_the_difference_of_the_two_networks(n, added):
    old, new = ({tuple(sorted(e)) for e in circulant_graph(size, [2, 3]).edges} for size in (n, n + added))
    assert lcq.extension(n, added) == (sorted(old - new), sorted(e for e in new - old if e[0] < n))


def test_info_says_how_to_reach_the_next_level():
    facts = families.lcq.extra_facts(families.lcq(21))
    assert facts["complete_levels"] == 6
    assert facts["next_level"] == "lcq:28 (unplug 0–18 0–19 1–19 1–20 2–20)"
    assert families.lcq.extra_facts(families.lcq(20))["extension"]["next_level"]["nodes"] == 21


@pytest.mark.parametrize(
    ("build", "arguments", "cause"),
    [
        (families.lcq, (0,), "at least 1 node"),
        (circulant.circulant, ((8, 8), (1,)), "one number of nodes"),
        (circulant.circulant, ((8,), (0,)), "each jump"),
        (star.star, (0,), "symbol"),
        (star.star, (10**9,), "bits"),
        (star.star_cube, (0, 3), "dimension"),
        (exchanged_cube.exchanged_cube, (0, 2), "field"),
        (tree.tree, (10**9,), "bits"),
    ],
)
def test_bad_sizes_are_refused(build, arguments, cause):
    with pytest.raises(InputError, match=cause):
        build(*arguments)
