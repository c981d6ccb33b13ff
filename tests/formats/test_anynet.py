import math
import random

import networkx as nx
import pytest
from files import refusal, saved

import topocert
from topocert.names import load_network, load_routing
from topocert.verify.described.network import Doubt
from topocert.verify.routing import State


def anynet(links, terminals):
    lines = [f"router {router} node {node}" for node, router in enumerate(terminals)]
    return "\n".join(lines + [f"router {u} router {v}" for u, v in links]) + "\n"


def test_the_numbering_of_a_mesh_decides_whether_booksim_deadlocks(tmp_path):
    links = [(0, 2), (0, 5), (0, 8), (1, 6), (1, 7), (1, 8), (2, 3), (3, 6), (3, 8), (4, 5), (4, 7), (4, 8)]
    result = topocert.deadlock(saved(tmp_path, "mesh", anynet(links, range(9))))
    assert [step["from"] for step in result.counterexample["cycle"]] == [0, 2, 3, 6, 1, 8]
    topocert.convert("mesh:3x3", by_rows := tmp_path / "rows.anynet")
    assert topocert.deadlock(by_rows)
    assert load_network(by_rows).buffers == "shared"


def test_only_routers_with_a_terminal_send(tmp_path):
    path = saved(tmp_path, "ring.anynet", anynet(nx.cycle_graph(5).edges, [0, 0, 2]))
    assert topocert.paths(path).facts["pairs"] == 2
    assert topocert.deadlock(path)
    assert topocert.deadlock(path, all_paths=True).counterexample["kind"] == "deadlock"


def first_hops(latency, size, source):
    """Settle the least (distance, number), keep the first predecessor, and walk back to the source."""
    distance, before, unsettled = dict.fromkeys(range(size), math.inf) | {source: 0}, {}, set(range(size))
    while unsettled:
        unsettled.remove(router := min(unsettled, key=lambda r: (distance[r], r)))
        for (tail, head), cycles in latency.items():
            if tail == router and distance[router] + cycles < distance[head]:
                distance[head], before[head] = distance[router] + cycles, router
    for target in before:
        hop = target
        while before[hop] != source:
            hop = before[hop]
        yield target, hop


@pytest.mark.parametrize("seed", range(12))
def test_ties_and_latencies_are_booksims(tmp_path, seed):
    dice, graph = random.Random(seed), nx.connected_watts_strogatz_graph(10, 4, 0.5, seed=seed)
    latency = {link: dice.choice([1, 1, 1, 2, 3, seed % 2]) for link in graph.to_directed().edges}
    text = anynet([], range(10)) + "".join(f"router {u} router {v} {c}\n" for (u, v), c in latency.items())
    topocert.convert(saved(tmp_path, "n.anynet", text), copy := tmp_path / "copy.anynet")
    routing = load_routing(load_network(copy), None)
    for source in graph:
        for target, hop in first_hops(latency, 10, source):
            assert routing.hops(State(source, target, source, source, 0))[0].next == hop


def test_a_latency_is_one_way_and_is_reset_by_naming_the_link_again(tmp_path):
    text = anynet([(1, 2), (2, 0)], range(3)) + "router 0 router 1 9\n"
    path = saved(tmp_path, "n.anynet", text + "router 1 router 0\n")
    assert topocert.route(path, 0, 1).facts["path"] == [0, 2, 1]
    assert topocert.route(path, 1, 0).facts["path"] == [1, 0]
    assert topocert.route(saved(tmp_path, "n.anynet", text + "router 0 router 1\n"), 0, 1).facts["hops"] == 1


@pytest.mark.parametrize(
    ("text", "quirk"),
    [
        ("router 0 node 0 router 1\r\nnode 1 router 1\r\n", None),
        ("router 0 node 0 router 1\nrouter\t1 node 1", "tab on line 2"),
        ("# two\nrouter 0 node 0 router 1\nrouter 1 node 1", "comment on line 1"),
        ("Router 0 node 0 router 1\nrouter 1 node 1", "capital"),
        ("\ufeffrouter 0 node 0 router 1\nrouter 1 node 1", "byte order mark"),
        ("router 0 node 0 router 1 \r\nrouter 1 node 1", "latency of 0"),
        ("router 0 node 0 router 1 0\nrouter 1 node 1", "aborts on a latency of 0"),
        ("router 0 node 0 5 router 1\nrouter 1 node 1", "latency of node 0"),
        ("router 0 node 0 router 7\nrouter 7 node 1", "routers' numbers"),
        ("router 0 node 0 router 1\nrouter 1 node 4", "nodes' numbers"),
        ("router 0 node 0 node 1 router 1\nnode 2 router 1", "makes a router"),
    ],
)
def test_what_booksim_would_misread_is_read_as_meant_and_said(tmp_path, text, quirk):
    result = topocert.paths(saved(tmp_path, "n.anynet", text))
    assert result.facts["max_hops"] == 1
    assert [quirk in note for note in result.assumptions if "but BookSim" in note] == [True] * bool(quirk)


def test_after_a_failure_the_tables_are_built_again(tmp_path):
    path = saved(tmp_path, "n.anynet", anynet([(0, 1), (1, 2), (2, 0)], range(3)))
    assert topocert.deadlock(path, faults=1)
    assert topocert.deadlock(path, faults=2).verdict == "refuted"


def test_a_certificate_stands_without_the_file(tmp_path):
    path = saved(tmp_path, "n.anynet", anynet(nx.cycle_graph(5).edges, [0, 0, 2]))
    assert topocert.deadlock(path, certificate=tmp_path / "c.json")
    path.unlink()
    assert topocert.check(tmp_path / "c.json")


def test_a_disconnected_network_does_not_deliver(tmp_path):
    assert (
        topocert.deadlock(saved(tmp_path, "n.anynet", anynet([(0, 1)], range(3)))).counterexample["cause"]
        == "no-hop"
    )


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("router 1 router", "expected"),
        ("router 1 node 0", "on router 0 and on router 1"),
        ("node 1 node 0", "not to a router"),
        ("node 1", "no router"),
        ("router 1 router 0 -2", "expected"),
        ("router 1 3 router 0", "latency"),
    ],
)
def test_a_bad_line(tmp_path, last, cause):
    assert cause in refusal(load_network, saved(tmp_path, "n.anynet", f"router 0 node 0\n{last}"), 2)


def test_a_feature_that_is_not_modelled_leaves_every_verdict_unknown(tmp_path):
    (path := tmp_path / "split.anynet").write_text(
        "router 0 node 0 router 1\nrouter 1 node 1\nrouter 2 node 2\n"
    )
    network = load_network(path)
    network.assumptions = ("The file is whole.",)
    assert "The file is whole." in topocert.route(network, 0, 1).assumptions
    network.doubts = (Doubt("The file has a bypass."),)
    for result in (
        topocert.paths(network),
        topocert.deadlock(network, "shortest", flows=[(0, 1)]),
        topocert.route(network, 0, 1),
        topocert.route(network, 0, 2),
        topocert.repair(network, minimal=True, flows=[(0, 1)]),
    ):
        assert result.verdict == "unknown" and result.reason.startswith("The file has a bypass.")
