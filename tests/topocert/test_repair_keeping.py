"""`repair --keep`, and the load that `repair` reports."""

from itertools import permutations, product

import networkx as nx
import pytest

import topocert
from topocert import InputError
from topocert.names import load_network, load_routing
from topocert.questions.routing import load_flows
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.symbolic.keeping import RepairKeeping
from topocert.verify.traffic import AllPairs

CORNER = list(permutations(product(range(2), range(2)), 2))
ROUND = [(node, (node + 2) % 5) for node in range(5)]


def route(network, routing, pair):
    return topocert.route(network, *pair, routing=routing).facts["path"]


@pytest.mark.parametrize(
    ("network", "given", "keep", "options", "vcs"),
    [
        ("ring:5", None, ROUND[:4], {"vcs": 1}, 1),
        ("ring:5", "dateline", ROUND, {}, 2),
        ("ring:5", None, list(permutations(range(5), 2)), {}, 2),
        ("ring:6", None, [(0, 3), (5, 2)], {"minimal": True}, 2),
        ("mesh:3x3", "xy", CORNER, {"vcs": 1, "minimal": True}, 1),
        ("ring:6", lambda node, n: (node + 1) % n, [(1, 0)], {"vcs": 2}, None),
    ],
)
def test_the_written_table_keeps_the_routes_and_cannot_deadlock(network, given, keep, options, vcs, tmp_path):
    table = tmp_path / "table.csv"
    result = topocert.repair(
        network, given, keep=keep, output=table, certificate=tmp_path / "c.json", **options
    )
    assert result and result.facts["kept"] == len(keep) and vcs in (None, result.facts["vcs"])
    assert all(route(network, table, pair) == route(network, given, pair) for pair in keep)
    assert topocert.deadlock(network, table) and topocert.check(tmp_path / "c.json")
    assert result.facts["max_load"] == topocert.load(network, table).facts["max_load"]
    assert result.facts["max_load_before"] == topocert.load(network, given).facts["max_load"]


def test_two_chiplets_keep_their_insides_on_one_virtual_channel():
    graph = nx.grid_2d_graph(4, 2)
    graph.add_edge((0, 0), (3, 0))
    inside = [(a, b) for a, b in permutations(graph, 2) if a[0] // 2 == b[0] // 2]
    assert topocert.repair(graph, "shortest", keep=inside, vcs=1).facts["vcs"] == 1


def test_routes_that_cannot_be_kept_refute():
    stuck = topocert.repair("ring:5", keep=ROUND, vcs=1)
    assert stuck.verdict == "refuted" and stuck.counterexample["kind"] == "deadlock"
    assert topocert.repair("ring:5", lambda node: node ^ 1, keep=[(0, 3)]).verdict == "refuted"
    assert (
        topocert.repair("ring:5", lambda node: (node + 1) % 5, keep=[(1, 0)], minimal=True).verdict
        == "refuted"
    )


def test_a_search_that_finds_nothing_is_unknown():
    assert topocert.repair("ring:5", keep=[(0, 1)], vcs=1, minimal=True).verdict == "unknown"


def test_the_checker_rejects_a_routing_that_changes_a_kept_route():
    network = load_network("ring:5")
    given, line = (load_routing(network, name) for name in ("e-cube", "line"))
    assert RepairKeeping(given, AllPairs(network), kept=load_flows(network, [(0, 2)])).by_routing(line)
    with pytest.raises(ReplayFailed, match="was to be kept"):
        RepairKeeping(given, AllPairs(network), kept=load_flows(network, [(0, 2), (0, 4)])).by_routing(line)


def test_a_route_that_nothing_takes_is_refused():
    with pytest.raises(InputError, match="nothing is sent"):
        topocert.repair("ring:5", flows=[(0, 2)], keep=[(1, 3)])


def test_the_load_is_under_the_rates_of_the_flows_and_never_stops_a_repair(tmp_path):
    assert topocert.repair("ring:5", flows=dict.fromkeys(ROUND, 0.25)).facts["max_load"] == 0.5
    (flows := tmp_path / "flows.csv").write_text("src,dst,rate\n0,2,high\n")
    result = topocert.repair("ring:5", flows=flows)
    assert result and "max_load" not in result.facts and "not measured" in str(result)
    assert "max_load_before" not in topocert.repair("ring:5", lambda node: node ^ 1, vcs=2).facts
