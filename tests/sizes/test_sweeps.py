import itertools
import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert import InputError
from topocert.names import load_network
from topocert.strategies import without_links

LEAF_SPINE = nx.complete_bipartite_graph(["l0", "l1", "l2", "l3"], ["s0", "s1"])
BETWEEN_LEAVES = list(itertools.permutations(["l0", "l1", "l2", "l3"], 2))


def test_the_smallest_failing_size_is_reported_whatever_the_workers():
    one, three = (topocert.deadlock("torus:{a}x{b}", for_=["a=3..6", "b=3..6"], jobs=jobs) for jobs in (1, 3))
    assert one.to_dict() == three.to_dict()
    assert (one.verdict, one.counterexample["parameters"]) == ("refuted", {"a": 3, "b": 5})
    assert one.counterexample["kind"] == "deadlock"
    assert [bool(r) for r in one.results] == [max(r.parameters.values()) < 5 for r in one.results]
    assert len(one.results) == 16


def test_a_sweep_claims_nothing_beyond_its_range():
    result = topocert.embed("path:{6*d*d}", "hex-cell:{d}", for_={"d": range(1, 4)})
    assert result and result.scope == "each size in d=1..3"


def test_an_open_range_without_a_proof_is_refuted_or_unknown():
    assert topocert.paths("ring:{n}", "line", minimal=True, for_="n=2..").counterexample["parameters"] == {
        "n": 3
    }
    assert topocert.route("ring:{n}", 0, 1, for_="n=2..").verdict == "unknown"


def test_sizes_that_do_not_exist_are_left_out_but_not_all_of_them():
    result = topocert.paths("hypercycle:{m}/{r}", for_=["m=4..5", "r=1..3"])
    assert result and dict(result.facts) == {"sizes": 4, "left_out": 2}
    with pytest.raises(InputError, match="nothing to check at any size"):
        topocert.paths("ring:{n}", for_="n=0..1")


def test_a_size_that_is_too_large_or_crashes_is_unknown():
    assert topocert.paths("hypercube:{n}", for_="n=2,60", method="exhaustive").verdict == "unknown"
    crashing = topocert.paths(
        "ring:{n}", lambda node, n: os._exit(0) if n == 4 else (node + 1) % n, for_="n=3..5"
    )
    assert [result.verdict for result in crashing.results] == ["holds", "unknown", "holds"]
    assert crashing.verdict == "unknown"


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        ("ring:5", {"for_": "k=2..3"}, "no argument has {k}"),
        ("mesh:{a}x{b}", {"for_": "a=2..3"}, "no --for gives"),
        ("ring:{k}", {"for_": "k=5..3"}, "at least one"),
        ("ring:{k}", {"for_": "k=2-8"}, "not a range"),
        ("ring:{k}", {"for_": "k=1..99999999999"}, "above the limit"),
        ("ring:{k.real}", {"for_": ["k=3", "real=1"]}, "cannot work out"),
        ("ring:{k**9**9}", {"for_": "k=3"}, "cannot work out"),
        ("ring:{k}", {"for_": "k=3..4", "certificate": "c.json"}, "a file for each size"),
        ("ring:{k}", {"for_": "k=3..4", "routing": "absent"}, "for k=3: unknown routing"),
        ("mesh:30x30", {"faults": 4}, "sets of failed links"),
    ],
)
def test_bad_sweeps(network, options, message):
    with pytest.raises(InputError, match=message):
        topocert.deadlock(network, **options)


def test_an_interrupted_sweep_reports_what_it_finished():
    parent = os.getpid()

    def route(node, n):
        if n == 6:
            os.kill(parent, signal.SIGINT)
            time.sleep(30)
        return (node + 1) % n

    result = topocert.paths("ring:{n}", route, for_="n=3..9", jobs=1)
    assert (result.verdict, len(result.results)) == ("unknown", 3)
    assert "interrupted after 3 of 7" in result.reason


def test_leaf_and_spine_survives_one_failure_and_deadlocks_with_two(tmp_path):
    assert topocert.deadlock(LEAF_SPINE, "ecmp", flows=BETWEEN_LEAVES, faults=1).facts["sets"] == 9
    assert topocert.deadlock(LEAF_SPINE, "ecmp", flows=BETWEEN_LEAVES, faults=1)
    result = topocert.deadlock(
        LEAF_SPINE, "ecmp", flows=BETWEEN_LEAVES, faults=3, certificate=tmp_path / "c.json"
    )
    assert (result.counterexample["kind"], len(result.counterexample["failed_links"])) == ("deadlock", 2)
    assert topocert.check(tmp_path / "c.json").facts["certifies"] == "refuted"
    left = LEAF_SPINE.copy()
    left.remove_edges_from(result.counterexample["failed_links"])
    assert topocert.deadlock(left, "ecmp", flows=BETWEEN_LEAVES).counterexample["kind"] == "deadlock"


@pytest.mark.parametrize("seed", range(6))
def test_recomputed_routes_deliver_until_the_network_is_cut(seed):
    graph = nx.connected_watts_strogatz_graph(6, 4 - 2 * (seed % 2), 0.5, seed=seed)
    result = topocert.paths(graph, ["shortest", "up-down"][seed % 3 == 0], faults=4)
    assert len(result.counterexample["failed_links"]) == nx.edge_connectivity(graph)


def test_a_fixed_routing_loses_its_failed_hops():
    assert topocert.paths("mesh:3x3", faults=1).counterexample["cause"] == "no-hop"

    def direct_or_round(node, dst, prev):
        yield dst
        if prev == node:
            yield 3 - node - dst

    assert topocert.paths("complete:3", direct_or_round, flows=[(0, 1)], faults=0)
    assert topocert.paths("complete:3", direct_or_round, flows=[(0, 1)], faults=1).counterexample[
        "failed_links"
    ] == [[1, 2]]


def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(
        "import os\n"
        "def route(node, n):\n"
        "    if n == 6 and os.path.exists('armed'):\n"
        "        os.remove('armed')\n"
        "        os._exit(1)\n"
        "    return (node + 1) % n\n"
    )
    questions = [
        ("ring:{n}", "mine.py:route", {"for_": "n=2..9"}),
        ("ring:4", "mine.py:route", {"faults": 1, "flows": [(0, 1)]}),
        (LEAF_SPINE, "ecmp", {"faults": 2, "flows": BETWEEN_LEAVES}),
    ]
    here = [
        topocert.deadlock(network, routing, **options).to_dict() for network, routing, options in questions
    ]
    Path("armed").touch()
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        there = [
            topocert.deadlock(n, r, scheduler=address, timeout=120, **o).to_dict() for n, r, o in questions
        ]
    assert not Path("armed").exists()
    assert there == here


def test_a_saved_test_fails_until_the_routing_is_mended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tests").mkdir()
    Path("mine.py").write_text("def route(node, n):\n    return (node + 1) % n\n")
    topocert.deadlock("ring:{n}", "mine.py:route", for_="n=2..5", save_test="tests/test_ring.py")
    odd_names = nx.cycle_graph([f"'''\"\"\"\n{i}\\" for i in range(5)])
    topocert.deadlock(odd_names, save_test="tests/test_names.py")

    def outcome():
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-q"], cwd="tests", capture_output=True, text=True
        ).stdout

    assert "2 failed" in (out := outcome()) and "routing on ring:3 can deadlock" in out
    Path("mine.py").write_text("def route(node, dst):\n    return node + (1 if dst > node else -1)\n")
    assert "1 failed, 1 passed" in outcome()


def test_flows_from_a_generator_serve_every_size():
    flows = ((i, (i + 1) % 4) for i in range(4))
    result = topocert.paths("ring:{n}", lambda dst: dst, flows=flows, for_="n=4..5", jobs=1)
    assert result.counterexample["parameters"] == {"n": 5}


def test_a_failure_that_was_found_is_reported_when_time_runs_out(monkeypatch):
    def until_the_first_failure(tasks, *_):
        first, second = next(tasks)(), next(tasks)()
        yield first
        monkeypatch.setattr(time, "monotonic", lambda: 1e18)
        yield second

    monkeypatch.setattr("topocert.sweeps.faults.spread", until_the_first_failure)
    result = topocert.deadlock("path:4", "shortest", faults=1, timeout=1000)
    monkeypatch.undo()
    assert result.counterexample["failed_links"] == [[0, 1]]


def test_one_way_links_fail_one_at_a_time(tmp_path):
    graph = nx.DiGraph([(0, 1), (1, 0), (0, 2), (2, 1), (1, 3), (3, 0)])
    assert topocert.paths(graph, flows=[(0, 1), (1, 0)], faults=1, jobs=1).facts == {"sets": 7, "links": 6}
    result = topocert.paths(
        nx.DiGraph([(0, 1), (1, 0)]), flows=[(1, 0)], faults=1, certificate=tmp_path / "c.json"
    )
    assert result.counterexample["failed_links"] == [[1, 0]] and topocert.check(tmp_path / "c.json")


def test_a_saved_test_never_replaces_the_routing_that_it_tests(tmp_path):
    (mine := tmp_path / "mine.py").write_text(source := "def route(dst):\n    return dst\n")
    with pytest.raises(InputError, match="would replace"):
        topocert.paths("ring:5", f"{mine}:route", save_test=mine)
    assert mine.read_text() == source


def test_bad_options_are_refused_however_small_the_job():
    with pytest.raises(InputError, match="jobs must be at least 1"):
        topocert.deadlock("ring:5", jobs=0)
    with pytest.raises(InputError, match="a test is saved as"):
        topocert.paths("ring:5", save_test="test.txt")
    assert topocert.paths("ring:{n}", for_={"n": 5}).scope == "each size in n=5"


def test_the_claim_of_a_sweep_names_the_options_that_it_rests_on():
    result = topocert.deadlock("ring:{n}", "dateline", half_duplex=False, for_="n=4..5", jobs=1)
    assert result and result.claim == "the claim of `deadlock ring:{n} --routing dateline` holds for n=4..5"
    result = topocert.paths("ring:{n}", minimal=True, faults=0, for_="n=4", jobs=1)
    assert "`paths ring:{n} --minimal --faults 0`" in result.claim


def test_a_saved_test_asks_the_same_question_or_is_refused(tmp_path):
    file = tmp_path / "test_saved.py"
    topocert.paths(nx.DiGraph([("a.1", "b.1")]), flows=[["b.1", "a.1"]], save_test=file)
    with pytest.raises(AssertionError, match="offered no hop"):
        runpy.run_path(str(file))["test_paths"]()
    topocert.convert("ring:5", tmp_path / "ring.anynet")
    with pytest.raises(InputError, match="by its file name"):
        topocert.deadlock(load_network(tmp_path / "ring.anynet"), save_test=file)


def test_a_saved_test_keeps_the_parameters_of_a_damaged_network(tmp_path):
    (mine := tmp_path / "mine.py").write_text("def route(node, n):\n    return (node + 1) % n\n")
    file = tmp_path / "test_saved.py"
    assert not topocert.paths(without_links("ring:5", [(1, 2)]), f"{mine}:route", save_test=file)
    with pytest.raises(AssertionError, match="ring:5 without 1–2"):
        runpy.run_path(str(file))["test_paths"]()


def test_a_saved_test_names_a_network_without_its_remark(tmp_path):
    file = tmp_path / "test_saved.py"
    assert not topocert.deadlock(load_network("lec:12"), save_test=file)
    with pytest.raises(AssertionError, match="can deadlock"):
        runpy.run_path(str(file))["test_deadlock"]()


@pytest.mark.parametrize("suffix", [".edges", ".graphml", ".gml", ".dot", ".json", ".anynet"])
def test_the_time_limit_covers_reading_a_network(tmp_path, suffix):
    file, instant = tmp_path / f"ring{suffix}", 1e-9
    topocert.convert("ring:5", file)
    assert topocert.info(file, timeout=instant).claim == f"the claim of `info {file}` holds"
    for result in (
        topocert.embed(file, "ring:5", timeout=instant),
        topocert.compare(file, timeout=instant),
        topocert.balance(file, timeout=instant),
        topocert.convert(file, tmp_path / "copy.edges", timeout=instant),
    ):
        assert result.verdict.value == "unknown"
    assert not (tmp_path / "copy.edges").exists()


def test_a_method_that_the_command_lacks_is_refused():
    for command, method in (topocert.paths, "search"), (topocert.deadlock, "search"), (topocert.info, "smt"):
        with pytest.raises(InputError, match="the method must be one of"):
            command("ring:5", method=method)


@pytest.mark.parametrize(("network", "sizes"), [("torus:{k}x{k}", "k=2..16"), ("ring:{k}", "k=2..")])
def test_a_routing_that_does_not_exist_at_some_size_does_not_hold_there(network, sizes):
    with pytest.raises(topocert.InputError, match=r"for k=4: two-length routing on \S+ does not exist"):
        topocert.paths(network, "two-length", for_=sizes)


def test_a_claim_leaves_out_the_sizes_that_have_nothing_to_check():
    result = topocert.paths("hypercycle:{m}/2", for_="m=2..5")
    assert result and "except m=2 and m=3, with nothing to check" in result.claim
    assert "except m=2 and m=3" in result.scope
    assert topocert.paths("ring:{k//4}", for_="k=1..").scope.endswith("where the network exists")


def test_a_counterexample_comes_back_from_a_worker_whatever_its_nodes_are(tmp_path):
    (tmp_path / "net.py").write_text(
        "import networkx as nx\n"
        "class Router:\n"
        "    def __init__(self, number): self.name = f'r{number}'\n"
        "    def __str__(self): return self.name\n"
        "def ring(n): return nx.cycle_graph(map(Router, range(n)))\n"
    )
    result = topocert.deadlock(f"{tmp_path}/net.py:ring:n={{k}}", for_="k=5..6")
    assert [step["from"] for step in result.counterexample["cycle"]] == ["r0", "r1", "r2", "r3", "r4"]
