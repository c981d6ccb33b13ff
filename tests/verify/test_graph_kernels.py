import random
from unittest.mock import Mock

import networkx as nx
import numpy as np
import pytest

from topocert.formats.graph_objects import from_networkx
from topocert.verify.embedding import pair_distance
from topocert.verify.graphs import digraph, distance
from topocert.verify.graphs.links import NONE, Links
from topocert.verify.graphs.rows import DIRECT_LIMIT, Rows
from topocert.verify.runtime.jit import HotLoop


def random_graph(seed, directed=True):
    rng = random.Random(seed)
    size = rng.choice([1, 2, 5, 9, 20, 70])
    return nx.gnp_random_graph(size, rng.choice([0.7, 1.3, 2.5, 6]) / size, seed=seed, directed=directed)


@pytest.mark.parametrize("seed", range(60))
def test_distances_and_diameter_agree_with_networkx(seed):
    graph = random_graph(seed, directed=seed % 2)
    links, nodes = from_networkx(graph).links, np.arange(len(graph))
    expected = np.full((len(graph), len(graph)), NONE)
    for source, row in nx.all_pairs_shortest_path_length(graph):
        expected[source, list(row)] = list(row.values())
    assert (distance.distances_from(links, nodes) == expected).all()
    assert (distance.distances_to(links, nodes) == expected.T).all()
    source, target = np.random.default_rng(seed).integers(len(graph), size=(2, 50))
    assert (pair_distance.distances_between(links, source, target) == expected[source, target]).all()
    assert distance.diameter(links) == (None if (expected == NONE).any() else expected.max())


def test_distances_past_a_byte_are_exact(monkeypatch):
    monkeypatch.setattr(distance, "_search", HotLoop(distance._search.function))
    sources = np.array([0, 0, 7, 599])
    found = distance.distances_from(from_networkx(nx.path_graph(600)).links, sources)
    assert (found == abs(np.arange(600) - sources[:, None])).all()


@pytest.mark.parametrize("seed", range(40))
def test_the_diameter_is_exact_where_most_nodes_are_ruled_out(seed, monkeypatch):
    monkeypatch.setattr(distance, "BATCH", 1)
    graph, rng = nx.random_labeled_tree(40, seed=seed), random.Random(seed)
    graph = graph.to_directed() if seed % 2 else graph
    graph.add_edges_from(rng.sample(range(40), 2) for _ in range(seed // 2))
    graph.remove_edges_from(rng.sample(list(graph.edges), seed % 3))
    expected = nx.diameter(graph) if nx.is_strongly_connected(graph.to_directed()) else None
    assert distance.diameter(from_networkx(graph).links) == expected


@pytest.mark.parametrize("seed", range(150))
def test_a_graph_has_a_rising_rank_or_a_shortest_cycle(seed):
    graph = random_graph(seed)
    links = from_networkx(graph).links
    cycle = digraph.shortest_cycle(links)
    assert (
        digraph.rises(links, digraph.ranks(links)) == nx.is_directed_acyclic_graph(graph) == (cycle is None)
    )
    if cycle:
        assert nx.is_path(graph, [*cycle, cycle[0]])
        assert not list(nx.simple_cycles(graph, length_bound=len(cycle) - 1))


def test_pruning_in_the_middle_of_a_search_keeps_the_shortest_cycle(monkeypatch):
    # Twelve layers in a ring keep the search busy, and lead on to a shorter cycle that comes last.
    tail, last = np.arange(1800).repeat(3), np.arange(1800, 1811)
    head = (tail // 150 + 1) % 12 * 150 + np.random.default_rng(0).integers(150, size=len(tail))
    links = Links.between(1811, np.r_[tail, 1799, last], np.r_[head, 1800, np.roll(last, -1)])
    prune = Mock(wraps=digraph._within_components)
    monkeypatch.setattr(digraph, "_within_components", prune)
    monkeypatch.setattr(digraph, "LONG_SEARCH", 2)
    assert digraph.shortest_cycle(links) == last.tolist() and prune.called


def test_a_loop_is_a_cycle_of_one():
    assert digraph.shortest_cycle(Links(3, np.array([0, 1, 2]), np.array([1, 0, 2]))) == [2]


def test_the_shortest_cycle_of_a_large_graph_is_not_the_first_found():
    tail = np.arange(30_000)
    links = Links.between(30_000, np.append(tail, 29_000), np.append((tail + 1) % 30_000, 28_990))
    assert digraph.shortest_cycle(links) == list(range(28_990, 29_001))


def test_a_compiled_kernel_gives_what_the_interpreter_gives(monkeypatch):
    links = from_networkx(nx.random_regular_graph(3, 130, seed=1)).links
    answers = []
    for seconds in (float("inf"), -1):
        monkeypatch.setattr("topocert.verify.runtime.jit.WORTH_COMPILING", seconds)
        monkeypatch.setattr(distance, "_search", HotLoop(distance._search.function))
        answers.append(distance.distances_from(links, np.arange(130)))
        assert (distance._search._compiled is None) == (seconds > 0)
    assert (answers[0] == answers[1]).all()


@pytest.mark.parametrize("tops", [(50, 900), (50, 3 * DIRECT_LIMIT, 70), (2**60,) * 3])
def test_rows_number_keys_in_order_of_first_sight(tops):
    rng, rows, expected = np.random.default_rng(0), Rows(), {}
    pool = np.empty(0, np.int64)
    for top in tops:
        pool = np.append(pool, rng.integers(top, size=400))
        keys, known = rng.choice(pool, 900), len(expected)
        found, fresh = rows.assign(keys)
        assert found.tolist() == [expected.setdefault(key, len(expected)) for key in keys.tolist()]
        assert keys[fresh].tolist() == list(expected)[known:]


def test_parallel_links_pair_off_with_their_other_directions():
    links = from_networkx(nx.MultiGraph([(0, 1), (1, 0), (1, 2), (0, 1)])).links
    assert sorted(links.reverse) == list(range(8))
    assert (links.tail[links.reverse] == links.head).all()
    assert from_networkx(nx.DiGraph([(0, 1), (1, 0), (1, 2)])).links.reverse.tolist() == [1, 0, NONE]
