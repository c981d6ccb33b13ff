"""The standard routings, built in and as examples, against their definitions."""

import itertools
import runpy
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert.names import load_network, load_routing
from topocert.verify.routing import State

EXAMPLES = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "routings.py"))
EAST, WEST, NORTH, SOUTH = (1, 0), (-1, 0), (0, 1), (0, -1)


def routes(routing, src, dst, prev=None, node=None):
    node, prev = (src, src) if node is None else (node, prev)
    if node == dst:
        return {(node,)}
    ahead = {hop.next for hop in routing.hops(State(node, dst, src, prev, 0))}
    return {(node, *rest) for step in ahead for rest in routes(routing, src, dst, node, step)}


@pytest.mark.parametrize(
    ("name", "forbidden"),
    [
        ("xy", lambda before, after, x: before in (NORTH, SOUTH)),
        ("west-first", lambda before, after, x: after == WEST),
        ("north-last", lambda before, after, x: before == NORTH),
        ("negative-first", lambda before, after, x: before in (EAST, NORTH) and after in (WEST, SOUTH)),
        ("odd-even", lambda before, after, x: after == WEST if x % 2 else before == EAST),
        ("duato", lambda before, after, x: False),
    ],
)
def test_a_mesh_routing_offers_the_shortest_routes_with_no_forbidden_turn(name, forbidden):
    def legal(path):
        steps = [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(path)]
        turns = zip(steps, steps[1:], path[1:], strict=False)
        return not any(before != after and forbidden(before, after, at[0]) for before, after, at in turns)

    network, graph = load_network("mesh:5x3"), nx.grid_2d_graph(5, 3)
    for given in (name, EXAMPLES[name.replace("-", "_")]):
        routing = load_routing(network, given)
        for pair in itertools.permutations(graph, 2):
            assert routes(routing, *pair) == set(
                filter(legal, map(tuple, nx.all_shortest_paths(graph, *pair)))
            )
        assert topocert.deadlock(network, routing)


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("torus:4x3", nx.grid_2d_graph(4, 3, periodic=True)),
        ("torus:2x5", nx.grid_2d_graph(2, 5, periodic=True)),
        ("ring:6", nx.cycle_graph(6)),
    ],
)
def test_duato_offers_every_shortest_route(name, graph):
    routing = load_routing(load_network(name), "duato")
    for pair in itertools.permutations(graph, 2):
        assert routes(routing, *pair) == set(map(tuple, nx.all_shortest_paths(graph, *pair)))


@pytest.mark.parametrize(
    "network", ["mesh:4x4", "mesh:3x2x3", "torus:4x5", "torus:2x3x4", "ring:8", "hypercube:4"]
)
def test_duato_is_safe_by_its_escapes_alone(network):
    result = topocert.deadlock(network, "duato")
    assert result and f"on VC {'0, 1' if network[0] in 'tr' else '0'}." in str(result)
    assert topocert.paths(network, "duato", minimal=True)
    assert topocert.deadlock(network, "duato", buffers="shared").verdict == "refuted"


def test_more_dimensions():
    assert topocert.deadlock("mesh:3x3x3", "negative-first")
    with pytest.raises(topocert.InputError, match="two dimensions"):
        topocert.deadlock("mesh:3x3x3", "odd-even")


@pytest.mark.parametrize("seed", range(4))
def test_up_down_takes_a_shortest_legal_route(seed):
    graph = nx.connected_watts_strogatz_graph(10, 4 - seed % 2 * 2, 0.5, seed=seed)
    graph.add_edge(3, 8)
    height = {node: (level, node) for node, level in nx.shortest_path_length(graph, 0).items()}

    def legal(path):
        ups = [height[b] < height[a] for a, b in itertools.pairwise(path)]
        return ups == sorted(ups, reverse=True)

    routing = load_routing(load_network(graph), "up-down")
    for pair in itertools.permutations(graph, 2):
        [route] = routes(routing, *pair)
        assert legal(route) and len(route) == len(next(filter(legal, nx.shortest_simple_paths(graph, *pair))))
    assert topocert.deadlock(graph, "up-down")


def test_up_down_serves_each_part_of_a_network_in_pieces():
    graph = nx.disjoint_union(nx.cycle_graph(5), nx.cycle_graph(6))
    assert topocert.deadlock(graph, "up-down", flows=itertools.permutations(range(5, 11), 2))
    assert topocert.deadlock(graph, "up-down").counterexample["kind"] == "undelivered"


@pytest.mark.parametrize("n", [6, 7])
def test_the_example_of_up_down_is_as_short_as_the_built_in_one(n):
    network = load_network(f"ring:{n}")
    example, built_in = load_routing(network, EXAMPLES["up_down"]), load_routing(network, "up-down")
    for pair in itertools.permutations(range(n), 2):
        assert len(*routes(example, *pair)) == len(*routes(built_in, *pair))
    assert topocert.deadlock(network, example)


@pytest.mark.parametrize(
    ("network", "name", "switching", "held"),
    [
        ("torus:5x6", "torus_duato", "wormhole", 0),
        ("mesh:4x4", "ecmp", "wormhole", 4),
        ("torus:9x9", "duato_without_dateline", "wormhole", 18),
        ("mesh:4x4", "north_last_with_a_spare", "packet", 0),
        ("mesh:9x9", "north_last_with_a_spare", "wormhole", 8),
    ],
)
def test_the_other_examples_do_what_they_say(network, name, switching, held):
    result = topocert.deadlock(
        network, EXAMPLES[name], switching=switching, choice="adaptive", buffers="one-packet"
    )
    assert sum(packet["holds"] for packet in result.counterexample["packets"]) == held if held else result
