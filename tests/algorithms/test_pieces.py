import networkx as nx
import pytest

from topocert.algorithms.networks.pieces import pieces
from topocert.names import load_network


@pytest.mark.parametrize("links", [0, 20, 40, 60, 200])
def test_the_pieces_are_those_of_networkx(links):
    graph = nx.gnm_random_graph(60, links, seed=links)
    least = [min(nx.node_connected_component(graph, node)) for node in graph]
    assert pieces(load_network(graph).links).tolist() == least
