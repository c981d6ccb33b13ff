import itertools

import networkx as nx
import numpy as np
import pytest

import topocert
from topocert import Hop, InputError
from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.repair import plans
from topocert.names import load_network, load_routing
from topocert.verify.deadlock.verdict import Judge
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.runtime import limits
from topocert.verify.symbolic.channel_orders import ExactRerouting
from topocert.verify.symbolic.repair import Repair
from topocert.verify.traffic import AllPairs, Flows


@pytest.fixture(autouse=True)
def little_annealing(monkeypatch):
    monkeypatch.setattr(plans, "ANNEALING_STEPS", 10**5)


def least_extra_hops_by_brute_force(graph):
    """Over every order of the links, the extra hops of the worst pair. None if no order connects all pairs."""
    distance, found = dict(nx.all_pairs_shortest_path_length(graph)), set()
    for order in itertools.permutations(graph.edges):
        worst = 0
        for source in graph:
            hops = dict.fromkeys(graph, 99) | {source: 0}
            for u, v in order:
                hops[v] = min(hops[v], hops[u] + 1)
            worst = max(worst, *(hops[node] - distance[source][node] for node in graph))
        found.add(worst)
    return min(found) if min(found) < 50 else None


@pytest.mark.parametrize(
    "extra_links",
    [[], [(1, 0)], [(1, 0), (2, 1)], [(0, 2), (2, 0)], [(1, 0), (2, 1), (3, 2)], [(1, 0), (3, 2), (2, 0)]],
)
def test_optimal_and_refuted_agree_with_brute_force(extra_links):
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 3), (3, 0), *extra_links])
    least, result = least_extra_hops_by_brute_force(graph), topocert.repair(graph, vcs=1)
    if least is None:
        assert result.verdict == "refuted"
    else:
        assert (result.facts["extra_hops"], result.facts["optimal"]) == (least, True)
    assert topocert.repair(graph, vcs=1, minimal=True).verdict == ("holds" if least == 0 else "refuted")


@pytest.mark.parametrize(
    ("network", "options", "facts"),
    [
        ("ring:5", {}, {"vcs": 2, "max_hops": 2}),
        ("mesh:3x3", {}, {"vcs": 1}),
        ("ring:4", {"routing": "e-cube:tie=plus"}, {"vcs": 2}),
        ("ring:4", {"routing": "e-cube:tie=plus", "minimal": True}, {"vcs": 1}),
        ("torus:5x6", {"routing": "dateline"}, {"vcs": 2}),
        ("kms:2,1,1", {}, {"vcs": 2, "minimal": False}),
        ("crossed-cube:4", {"minimal": True}, {"minimal": True}),
        ("ring:7", {"vcs": 1}, {"vcs": 1, "extra_hops": 3}),
        ("hypercycle:9/2", {"vcs": 1}, {"extra_hops": 1}),
        ("ring:6", {"vcs": 3}, {"extra_hops": 0}),
        ("ring:6", {"vcs": 1, "flows": [(0, 2), (1, 3), (4, 0)]}, {"extra_hops": 0}),
    ],
)
def test_the_written_table_is_safe_when_read_back(network, options, facts, tmp_path):
    table, certificate = tmp_path / "table.csv", tmp_path / "c.json"
    result = topocert.repair(network, output=table, certificate=certificate, **options)
    assert facts.items() <= result.facts.items()
    assert result.facts["optimal"]
    again = topocert.deadlock(network, table, flows=options.get("flows"))
    assert again and again.facts["vcs"] == result.facts["vcs"]
    assert topocert.check(certificate)


@pytest.mark.parametrize("seed", range(4))
def test_kept_routes_stay_and_limits_are_kept_on_random_graphs(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "EXACT_HOPS", 0)
    graph, table = nx.connected_watts_strogatz_graph(16, 4, 0.5, seed=seed), tmp_path / "table.csv"
    assert topocert.repair(graph, "shortest", output=table)
    for src, dst in itertools.combinations(range(0, 16, 3), 2):
        assert (
            topocert.route(graph, src, dst, table).facts["path"]
            == topocert.route(graph, src, dst).facts["path"]
        )
    assert topocert.repair(graph, minimal=True).facts["minimal"]
    assert topocert.repair(graph, vcs=1, output=table).facts["vcs"] == 1
    assert topocert.deadlock(graph, table)


def test_parallel_links_serve_in_place_of_virtual_channels(tmp_path):
    doubled = nx.MultiGraph([*nx.cycle_graph(5).edges] * 2)
    assert topocert.repair(doubled, minimal=True, output=tmp_path / "table.csv").facts["vcs"] == 1
    assert topocert.deadlock(doubled, tmp_path / "table.csv")


def test_what_cannot_be_repaired_is_refuted_and_writes_nothing(tmp_path):
    stuck = topocert.repair("ring:500", vcs=1, minimal=True, output=tmp_path / "table.csv")
    assert len(stuck.counterexample["cycle"]) == 500
    assert topocert.repair(nx.Graph([(0, 1), (2, 3)]), vcs=2).counterexample["kind"] == "undelivered"
    assert topocert.repair("ring:5", lambda node: node).counterexample["kind"] == "undelivered"
    assert not list(tmp_path.iterdir())


def test_routes_that_depend_on_the_virtual_channel_cannot_be_kept():
    def two_ways(node, dst, vc):
        return Hop((node + 1) % 4, 1) if vc or node == 0 else Hop((node - 1) % 4, 0)

    with pytest.raises(InputError, match="depends on its virtual channel"):
        topocert.repair("ring:4", two_ways)


def test_a_wrong_repair_is_never_written(tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "assign", lambda choices, order: 0 * choices.link)
    with pytest.raises(ReplayFailed):
        topocert.repair("ring:5", output=tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"vcs": 2}, {"vcs": 1, "minimal": True}])
def test_time_that_runs_out_in_a_check_is_unknown(options, monkeypatch):
    def too_late(judge):
        monkeypatch.setattr(limits, "seconds_left", lambda: 0)
        limits.check_time()

    monkeypatch.setattr(Judge, "by_rank", too_late)
    result = topocert.repair("ring:6", timeout=60, **options)
    assert result.verdict == "unknown" and "60 s" in result.reason


def repair_on(name, **limits):
    network = load_network(name)
    return Repair(load_routing(network, "shortest"), AllPairs(network), **limits)


@pytest.mark.parametrize(
    ("limits", "proposed", "complaint"),
    [
        ({}, "up-down", "changes a route"),
        ({"minimal": True}, "up-down", "takes a detour"),
        ({"vcs": 1}, "dateline", "too many virtual channels"),
        ({"vcs": 1}, "shortest", "fails its check"),
    ],
)
def test_a_proposed_routing_must_be_what_was_asked_for(limits, proposed, complaint):
    repair = repair_on("ring:7", **limits)
    with pytest.raises(ReplayFailed, match=complaint):
        repair.by_routing(load_routing(repair.traffic.network, proposed))


def test_routes_are_compared_link_by_link():
    network = load_network("mesh:3x3")
    repair = Repair(load_routing(network, "ecmp"), AllPairs(network))
    with pytest.raises(ReplayFailed, match="changes a route"):
        repair.by_routing(load_routing(network, None))


def test_flows_with_a_choice_refute_nothing():
    repair = repair_on("ring:4", vcs=1, minimal=True)
    opposite = Flows(repair.traffic.network, np.arange(4), (np.arange(4) + 2) % 4)
    with pytest.raises(ReplayFailed, match="has a choice"):
        repair.by_forced_flows(opposite, check_deadlock(repair_on("ring:5").given))


def test_only_the_solvers_own_answer_refutes_a_repair():
    repair = repair_on("ring:5", vcs=1, minimal=True)
    exact = ExactRerouting(repair.traffic, 1)
    assert exact.order_within(0, most_hops=1) is None
    assert repair.by_solver(exact).verdict == "unknown"
    assert exact.order_within(0, most_hops=1000) is None
    assert repair.by_solver(exact).verdict == "refuted"
    assert Repair(repair.given, repair.traffic, vcs=1).by_solver(exact).verdict == "unknown"
