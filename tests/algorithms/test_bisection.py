import itertools
import random

import networkx as nx
import numpy as np
import pytest

from topocert.algorithms.hypercycle.family import complete, hypercube, mesh, torus
from topocert.algorithms.kms.family import kms
from topocert.algorithms.networks import bisection as module
from topocert.algorithms.networks.bisection import bisection, congestion_bound
from topocert.verify.graphs.links import Links
from topocert.verify.network import ListedNetwork
from topocert.verify.runtime.errors import InputError, TooLarge


def listed(graph, directed=False):
    tail, head = np.array([*graph.to_directed().edges()], np.int64).reshape(-1, 2).T
    return ListedNetwork("graph", range(len(graph)), Links.between(len(graph), tail, head), directed)


@pytest.mark.parametrize("seed", range(80))
def test_width_is_the_least_over_all_halves(seed):
    dice = random.Random(seed)
    size = dice.randint(1, 10)
    graph = nx.empty_graph(size, nx.MultiGraph)
    graph.add_edges_from(dice.choices(range(size), k=2) for _ in range(dice.randint(0, 3 * size)))
    least = min(nx.cut_size(graph, half) for half in itertools.combinations(graph, size // 2))
    found = bisection(listed(graph))
    assert found.width == least == nx.cut_size(graph, found.half)
    assert len(found.half) == size // 2
    assert congestion_bound([[b for _, b in graph.edges(a) if a != b] for a in graph]) <= least


def test_known_widths():
    networks = [hypercube(7), complete(31), torus((4, 10)), mesh((7, 7)), mesh((3, 100))]
    assert [bisection(network).width for network in networks] == [64, 240, 8, 8, 3]


@pytest.mark.parametrize("parameters", [(0, 0, 0), (3, 0, 1), (1, 2, 0), (2, 2, 1), (2, 1, 0), (2, 2, 2)])
def test_the_closed_form_for_kms_cubes(parameters):
    network = kms(*parameters)
    assert kms.extra_facts(network)["bisection_width"] == bisection(network).width


def test_a_wrong_cut_is_not_reported(monkeypatch):
    monkeypatch.setattr(module, "MAX_FLOW_STEPS", 0)
    monkeypatch.setattr(module, "_least_cut", lambda adjacency, order: (3, (0, 1, 2, 3)))
    with pytest.raises(AssertionError):
        bisection(mesh((3, 3)))


def test_refusals():
    with pytest.raises(TooLarge, match="nodes to bisect"):
        bisection(hypercube(40))
    with pytest.raises(TooLarge, match="table entries"):
        bisection(listed(nx.random_regular_graph(8, 100, seed=1)))
    with pytest.raises(InputError, match="directed"):
        bisection(listed(nx.path_graph(3), directed=True))
