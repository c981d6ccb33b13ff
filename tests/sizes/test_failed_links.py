"""Routings that see failed links, and sweeps that ask only about the pairs that are still connected."""

from functools import partial
from itertools import combinations, permutations
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert import Hop, InputError
from topocert.names import load_network, load_routing
from topocert.verify.combining.over_faults import Failed, FallibleRouting
from topocert.verify.delivery.paths import check_paths
from topocert.verify.faults import cables, link_json
from topocert.verify.traffic import AllPairs

DETOUR = f"{Path(__file__).parents[2] / 'examples' / 'around_failures.py'}:detour"


def either_way(node, dst, src, failed, n):
    """Up the ring, unless a link on that way has failed."""
    is_clear = all(((src + i) % n, (src + i + 1) % n) not in failed for i in range((dst - src) % n))
    return (node + (1 if is_clear else -1)) % n


def test_a_mesh_passes_two_faults_only_between_connected_pairs():
    refuted = topocert.paths("mesh:3x3", DETOUR, faults=2, jobs=1)
    assert refuted.verdict == "refuted" and "Node (0,0) is cut off" in str(refuted)
    held = topocert.paths("mesh:3x3", DETOUR, faults=2, connected_only=True, minimal=True, jobs=1)
    assert held and held.facts["sets"] == 1 + 12 + 66
    assert "still connected" in held.claim and "still connected" in held.scope


def test_a_connected_pair_that_is_not_served_still_refutes():
    for options in {}, {"connected_only": True}:
        result = topocert.paths("mesh:3x3", "xy", faults=2, jobs=1, **options)
        assert len(result.counterexample["failed_links"]) == 1 and "cut off" not in str(result)


def test_a_pair_is_asked_about_even_while_others_are_cut_off():
    def gives_up(node, dst, src, failed, n):
        return None if len(failed) > 2 else either_way(node, dst, src, failed, n)

    assert topocert.paths("ring:5", either_way, faults=5, connected_only=True, jobs=1).facts["sets"] == 32
    found = topocert.paths("ring:5", gives_up, faults=2, connected_only=True, jobs=1).counterexample
    left = nx.restricted_view(nx.cycle_graph(5), [], list(map(tuple, found["failed_links"])))
    assert not nx.is_connected(left) and nx.has_path(left, *found["flow"])


@pytest.mark.parametrize("graph", [nx.cycle_graph(4), nx.DiGraph([(0, 1), (1, 2), (2, 0), (1, 0)])])
def test_exactly_the_connected_pairs_are_asked_and_told_exactly_what_has_failed(graph):
    def by_search(node, dst, failed):
        return nx.shortest_path(nx.DiGraph(set(links) - failed), node, dst)[1]

    def noting(routing, traffic):
        source, place, _ = traffic.sent_to(traffic.destinations)
        asked.extend(zip(source.tolist(), traffic.destinations[place].tolist(), strict=True))
        return check_paths(routing, traffic, minimal=True)

    links, network = tuple(graph.to_directed().edges), load_network(graph)
    routing = load_routing(network, by_search)
    subject = FallibleRouting(noting, routing, routing, AllPairs(network), connected_only=True)
    for gone in (some for count in range(4) for some in combinations(cables(network).tolist(), count)):
        asked, left = [], nx.restricted_view(graph, [], [tuple(link_json(network, link)) for link in gone])
        assert subject.after(Failed(gone))
        assert sorted(asked) == [pair for pair in permutations(graph, 2) if nx.has_path(left, *pair)]


def test_a_deadlock_that_needs_a_failure_is_found():
    assert topocert.deadlock("mesh:3x3", DETOUR)
    result = topocert.deadlock("mesh:3x3", DETOUR, faults=1, connected_only=True, jobs=1)
    assert result.counterexample["kind"] == "deadlock" and len(result.counterexample["failed_links"]) == 1


def test_the_claim_counts_the_virtual_channels_that_failures_bring_into_use():
    def on_a_line(node, dst, failed):
        return Hop(node + (1 if dst > node else -1), len(failed))

    result = topocert.deadlock("path:3", on_a_line, faults=1, connected_only=True, jobs=1)
    assert result and "up to 3 virtual channels" in result.claim


def test_messages_keep_their_causes_between_connected_pairs():
    ask = partial(
        topocert.deadlock, "path:3", "shortest", messages="req>rsp", faults=1, connected_only=True, jobs=1
    )
    assert ask().verdict == "refuted" and ask(vnets="req=0,rsp=1")


def test_a_value_that_the_user_gives_to_failed_is_never_replaced():
    def with_default(node, dst, src, n, failed=((0, 1),)):
        return either_way(node, dst, src, failed, n)

    result = topocert.paths("ring:4", partial(either_way, failed=()), faults=1, jobs=1)
    assert result.verdict == "refuted" and "offers the same hops" in str(result)
    with pytest.raises(InputError, match="takes 'failed'"):
        topocert.paths("ring:4", with_default)


def test_what_it_cannot_serve_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs --faults"):
        topocert.paths("ring:4", connected_only=True)
    (flows := tmp_path / "flows.csv").write_text("name,src,dst,causes\na,0,2,b\nb,2,0,\n")
    with pytest.raises(InputError, match="flows that cause others"):
        topocert.deadlock("path:3", flows=flows, faults=1, connected_only=True)
    with pytest.raises(InputError, match="nothing to check"):
        topocert.paths(nx.empty_graph(3), faults=1, connected_only=True)
