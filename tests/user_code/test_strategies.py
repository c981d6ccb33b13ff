import networkx as nx
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import topocert
from topocert import strategies

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)
SEARCH = settings(QUICK, max_examples=500, phases=[Phase.generate, Phase.shrink])


@pytest.mark.parametrize(
    ("networks", "smallest"),
    [
        (strategies.rings(), {"ring:5"}),
        (strategies.tori(), {"torus:2x5", "torus:5x2"}),
        (strategies.hypercycles(1), {"hypercycle:5/1"}),
    ],
)
def test_failures_shrink_to_the_smallest_network(networks, smallest):
    assert find(networks, lambda network: not topocert.deadlock(network), settings=SEARCH).name in smallest


def test_graphs_shrink_too():
    found = find(
        strategies.connected_graphs(), lambda n: not nx.is_tree(strategies.graph_of(n)), settings=SEARCH
    )
    assert (found.size, len(found.links)) == (3, 6)


@QUICK
@given(strategies.networks(), st.data())
def test_drawn_nodes_and_failures_belong_to_the_network(network, data):
    src, dst = data.draw(strategies.pairs(network))
    assert src != dst and data.draw(strategies.nodes(network)) in network
    failed = data.draw(strategies.failed_links(network))
    graph = strategies.graph_of(network)
    assert nx.is_connected(graph)
    graph.remove_edges_from(failed)
    left = strategies.without_links(network, failed)
    assert nx.utils.edges_equal(strategies.graph_of(left).edges, graph.edges)
    assert bool(topocert.route(left, src, dst, "shortest")) == nx.has_path(graph, src, dst)


def test_an_assertion_fails_with_the_counterexample_and_on_unknown():
    strategies.assert_delivers("ring:5")
    with pytest.raises(AssertionError, match="0→2 holds 0→1 and waits for 1→2"):
        strategies.assert_deadlock_free("ring:5")
    with pytest.raises(AssertionError, match="UNKNOWN"):
        strategies.assert_delivers("mesh:9x9", timeout=1e-9)
