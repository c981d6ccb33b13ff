"""The networks of large machines, against constructions and routes that share no code with them."""

from dataclasses import replace
from itertools import combinations, pairwise, permutations, product

import networkx as nx
import pytest

import topocert
from topocert import EJECT
from topocert.algorithms.networks import dragonfly
from topocert.names import load_network, load_routing
from topocert.strategies import graph_of
from topocert.verify.routing import State


def plain_dragonfly(a, h):
    groups = range(a * h + 1)
    free = {group: [(group, router) for router in range(a) for _ in range(h)] for group in groups}
    graph = nx.Graph()
    for group in groups:
        graph.add_edges_from(combinations([(group, router) for router in range(a)], 2))
    graph.add_edges_from([(free[one].pop(0), free[other].pop(0)) for one, other in combinations(groups, 2)])
    return graph


def plain_fat_tree(k, n):
    words = [word[::-1] for word in product(range(k), repeat=n - 1)]
    graph = nx.empty_graph(product(range(n), range(len(words))))
    for level, (i, low), (j, high) in product(range(n - 1), enumerate(words), enumerate(words)):
        if all(low[place] == high[place] for place in range(n - 1) if place != level):
            graph.add_edge((level, i), (level + 1, j))
    return graph


def routes(routing, src, dst):
    """Each route, as its nodes with the virtual channel into each."""

    def onward(route, header):
        node, vc = route[-1]
        if node == dst and "header" not in routing.reads:
            yield route
            return
        for hop in routing.hops(State(node, dst, src, route[-2:][0][0], vc, header)):
            written = header if hop.header is None else hop.header
            yield from [route] if hop.next is EJECT else onward([*route, tuple(hop)], written)

    return [route for header in routing.headers_between(src, dst) for route in onward([(src, 0)], header)]


def nodes_of(found):
    return sorted([node for node, _ in route] for route in found)


@pytest.mark.parametrize(
    ("name", "graph"),
    [(f"dragonfly:{a},{h}", plain_dragonfly(a, h)) for a, h in product((1, 2, 3, 4), (1, 2, 3))]
    + [(f"fat-tree:{k},{n}", plain_fat_tree(k, n)) for k, n in ((2, 1), (2, 2), (2, 4), (3, 3), (4, 2))],
)
def test_the_network_and_its_closed_forms_match_a_plain_construction(name, graph):
    network = load_network(name)
    assert nx.utils.graphs_equal(nx.Graph(graph_of(network).edges), nx.Graph(graph.edges))
    degrees = [degree for _, degree in graph.degree]
    assert network.size == len(graph)
    assert network.family.measures(network) == (graph.size(), min(degrees), max(degrees), nx.diameter(graph))


@pytest.mark.parametrize("name", ["minimal", "valiant", "ugal"])
def test_dragonfly_routes_are_the_textbook_ones_and_their_dependencies_have_no_cycle(name):
    graph = plain_dragonfly(3, 2)
    routing, dependencies = load_routing(load_network("dragonfly:3,2"), name), nx.DiGraph()
    bridge = {(u[0], v[0]): [u, v] for u, v in graph.to_directed().edges}
    for src, dst in permutations(graph, 2):
        direct = [[src[0], dst[0]]]
        around = [[src[0], third, dst[0]] for third in range(7) if third not in direct[0]]
        ways = {"minimal": direct, "valiant": around, "ugal": direct + around}[name]
        expected = [
            list(dict.fromkeys([src, *(end for step in pairwise(way) for end in bridge[step]), dst]))
            for way in ([[]] if src[0] == dst[0] else ways)
        ]
        found = routes(routing, src, dst)
        assert nodes_of(found) == sorted(expected)
        for route in found:
            nx.add_path(dependencies, [(tail, *hop) for (tail, _), hop in pairwise(route)])
    assert nx.is_directed_acyclic_graph(dependencies)
    assert {vc for *_, vc in dependencies} == {0, 1}


@pytest.mark.parametrize("name", ["minimal", "valiant", "ugal"])
@pytest.mark.parametrize("sizes", ["2,1", "2,3", "4,2"])
def test_two_virtual_channels_are_enough_on_a_dragonfly(sizes, name):
    result = topocert.deadlock(f"dragonfly:{sizes}", name)
    assert result and result.facts["vcs"] == 2


def test_one_is_too_few():
    def on_one(node, dst, h):
        return dragonfly.minimal(node, dst, h).next

    assert topocert.deadlock("dragonfly:4,2", on_one).verdict == "refuted"


def test_a_large_dragonfly_is_proved_with_the_rank_of_its_family():
    for command in (topocert.deadlock, topocert.paths):
        result = command("dragonfly:16,8", "ugal")
        assert result and result.method == "smt"


def test_the_rank_of_a_family_is_not_trusted(monkeypatch):
    def on_one(node, dst, h):
        return dragonfly.minimal(node, dst, h).next

    broken = replace(dragonfly.dragonfly.routings["minimal"], function=on_one)
    monkeypatch.setitem(dragonfly.dragonfly.routings, "minimal", broken)
    assert not topocert.deadlock("dragonfly:2,1", method="smt", timeout=2)


def test_fat_tree_routes_are_the_shortest_paths_between_leaves():
    graph, network = plain_fat_tree(3, 3), load_network("fat-tree:3,3")
    adaptive, fixed = load_routing(network, "adaptive"), load_routing(network, "d-mod-k")
    for src, dst in permutations([node for node in graph if node[0] == 0], 2):
        shortest = sorted(nx.all_shortest_paths(graph, src, dst))
        assert nodes_of(routes(adaptive, src, dst)) == shortest
        assert nodes_of(routes(fixed, src, dst)) == [path for path in shortest if max(path)[1] == dst[1]]


@pytest.mark.parametrize("name", ["d-mod-k", "adaptive"])
def test_only_the_leaves_of_a_fat_tree_send(name, tmp_path):
    result = topocert.deadlock("fat-tree:4,3", name, certificate=tmp_path / "c.json")
    assert result and result.facts["vcs"] == 1 and "16 endpoints" in result.scope
    assert topocert.check(tmp_path / "c.json")
    assert topocert.paths("fat-tree:4,3", name, minimal=True).facts["pairs"] == 16 * 15
    assert topocert.paths("fat-tree:4,3", name, all_paths=True).verdict == "refuted"
    assert topocert.paths("fat-tree:4,3", name, method="smt").verdict == "unknown"
