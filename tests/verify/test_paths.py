import io
import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import networkx as nx
import numpy as np
import pytest
from random_tables import by_networkx, random_routing

import topocert
from topocert import Hop, InputError
from topocert.verify.delivery.steady import refusing_randomness


@pytest.mark.parametrize("seed", range(120))
def test_delivery_and_dependencies_agree_with_networkx(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("topocert.verify.delivery.explore.BLOCK_STATES", [2**16, 8][seed % 2])
    graph, function = random_routing(seed)
    expected, file = by_networkx(graph, function), tmp_path / "c.json"
    paths = topocert.paths(graph, function, certificate=file)
    assert bool(paths) == (expected is not None)
    assert topocert.check(file).facts["certifies"] == paths.verdict
    deadlock = topocert.deadlock(graph, function)
    if expected is None:
        assert paths.counterexample["kind"] == deadlock.counterexample["kind"] == "undelivered"
        return
    longest, minimal, dependencies = expected
    assert (paths.facts["max_hops"], paths.facts["minimal"]) == (longest, minimal)
    assert bool(topocert.paths(graph, function, minimal=True, certificate=file)) == minimal
    assert topocert.check(file)
    assert (deadlock.facts["channels"], deadlock.facts["dependencies"]) == (
        len(dependencies),
        dependencies.size(),
    )
    assert deadlock or not nx.is_directed_acyclic_graph(dependencies)


@pytest.mark.parametrize("seed", range(10))
def test_shortest_routing_takes_the_first_nearer_neighbour(seed):
    graph = nx.connected_watts_strogatz_graph(12, 4, 0.5, seed=seed)
    distance = dict(nx.all_pairs_shortest_path_length(graph))
    for src, dst in random.Random(seed).sample(list(itertools.permutations(graph, 2)), 8):
        path = topocert.route(graph, src, dst).facts["path"]
        assert path[-1] == dst
        for here, there in itertools.pairwise(path):
            assert there == min(n for n in graph[here] if distance[n][dst] < distance[here][dst])
    assert topocert.paths(graph, "ecmp", minimal=True)


@pytest.mark.parametrize(
    ("routing", "cause", "at"),
    [
        (lambda node, dst: dst, "not-a-link", 2),
        (lambda node: node + 1, "not-a-link", 3),
        (lambda node, dst: None if node == 2 else node + (1 if dst > node else -1), "no-hop", 2),
        (lambda node: node ^ 1, "loop", 2),
    ],
)
def test_a_broken_routing_is_refuted(routing, cause, at):
    for command in (topocert.paths, topocert.deadlock):
        found = command("path:4", routing).counterexample
        assert (found["kind"], found["cause"]) == ("undelivered", cause)
        assert found["smallest"]
    assert topocert.route("path:4", at, 0, routing).counterexample["cause"] == cause


def test_a_repeated_node_is_no_loop_if_the_state_differs():
    def there_and_back(node, dst, vc):
        return Hop(node ^ 1, vc + 1) if vc < 2 else Hop(node + (1 if dst > node else -1), 2)

    assert topocert.route("path:4", 0, 3, there_and_back).facts["path"] == [0, 1, 0, 1, 2, 3]
    assert topocert.paths("path:4", there_and_back).facts["max_hops"] == 5


def test_flows_limit_the_claim_and_say_so():
    result = topocert.deadlock("ring:5", flows=[(0, 2), (1, 3), (2, 4), (3, 0)])
    assert result
    assert "4 given flows" in result.scope
    assert not topocert.deadlock("ring:5", flows=[(i, (i + 2) % 5) for i in range(5)])


def test_a_network_in_two_pieces_is_undelivered():
    assert topocert.deadlock(nx.Graph([(0, 1), (2, 3)])).counterexample["cause"] == "no-hop"
    assert topocert.paths(nx.empty_graph(2)).counterexample["cause"] == "no-hop"


@pytest.mark.parametrize(("network", "flows"), [("ring:1", None), ("ring:4", []), ("ring:4", [(1, 1)])])
def test_checking_no_packet_is_an_error(network, flows):
    with pytest.raises(InputError, match="nothing to check"):
        topocert.deadlock(network, flows=flows)


@pytest.mark.parametrize(
    ("routing", "message"),
    [
        (lambda node: 1 // node, r"raised ZeroDivisionError on line \d+ .* node=0"),
        (lambda node: exit(0), "raised SystemExit"),
        (lambda node: next(iter(())), "raised StopIteration .*node="),
        (lambda node: [node ^ 1, (True,)], r"gave \(True,\), not an address"),
        (lambda node: Hop(node ^ 1, 1.0), "virtual channel 1.0"),
        (lambda node: "east", "gave 'east', not an address"),
        (lambda node: float(node ^ 1), r"gave \d.0, not an address"),
        (lambda node: node == 0, "gave (True|False), not an address"),
        (lambda node: Hop(node ^ 1, -1), "virtual channel -1"),
        (lambda node: itertools.repeat(node ^ 1), "offered more than"),
        (lambda here: here, "takes 'here'"),
        (lambda node, n: (node + 1 if random.random() < 2 else 0) % n, "random numbers"),
    ],
)
def test_a_faulty_function_is_bad_input(routing, message):
    with pytest.raises(InputError, match=message):
        topocert.paths("ring:4", routing)


def test_random_numbers_that_another_thread_draws_are_not_held_against_a_function():
    with ThreadPoolExecutor(1) as elsewhere:
        assert refusing_randomness("it", lambda: elsewhere.submit(random.random).result() < 2)
        with pytest.raises(InputError, match="random numbers"):
            refusing_randomness("it", random.random)


@pytest.mark.parametrize("method", ["exhaustive", "smt"])
def test_a_condition_may_name_the_virtual_channel(method):
    def dateline(node, dst, n):
        return Hop((node + 1) % n, node < dst)

    assert topocert.deadlock("ring:6", dateline, method=method)
    assert topocert.route("ring:6", 4, 1, dateline).to_json().count("[0, 0, 1]") == 1


def test_a_function_that_keeps_what_it_drew_is_not_believed():
    way = cache(lambda dst: random.choice((1, -1)))
    with pytest.raises(InputError, match="random numbers"):
        topocert.paths("ring:4", lambda node, dst: (node + way(dst)) % 4)


def test_a_hop_that_is_offered_twice_is_one_choice():
    result = topocert.deadlock(
        "path:3", lambda node, dst: [step := node + (dst > node) * 2 - 1, Hop(step, 0)]
    )
    assert result and not result.evidence.dependencies.with_choices


@pytest.mark.parametrize("special", [0, 1])
def test_a_memory_is_noticed_whichever_destination_it_is_kept_for(special):
    log = io.StringIO()

    def fickle(node, dst):
        return Hop((node + 1) % 40, dst == special and log.write(".") and log.tell() > 39)

    with pytest.raises(InputError, match="two different answers"):
        topocert.paths("ring:40", fickle)


def test_a_function_with_a_memory_is_not_believed():
    log = io.StringIO()  # A file is no data that topocert watches.
    with pytest.raises(InputError, match="two different answers"):
        topocert.paths("ring:4", lambda node: (node + (1 if log.write(".") + log.tell() < 14 else -1)) % 4)


def test_numpy_integers_are_addresses():
    assert topocert.paths("ring:4", lambda node: np.int64(node + 1) % 4).facts["max_hops"] == 3


def test_running_out_of_time_is_unknown():
    result = topocert.deadlock("mesh:20x20", method="exhaustive", timeout=1e-9)
    assert result.verdict == "unknown"
    assert not result


def test_narrow_numpy_coordinates_do_not_wrap_round():
    narrow = list(map(tuple, np.array([divmod(i, 20) for i in range(400)], np.uint8)))
    route = topocert.route("mesh:20x20", narrow[399], narrow[398], lambda: narrow[398])
    assert route and route.facts["path"] == [[19, 19], [19, 18]]
    assert topocert.score("path:400", "mesh:20x20", narrow.__getitem__).facts["load"] == 1


def test_a_value_that_the_user_has_set_is_never_replaced_in_silence():
    def onward(node, n, vc=0):
        return Hop((node + 1) % n, vc)

    for routing in (partial(onward, n=4), partial(onward, vc=1), lambda node, n=4: onward(node, n)):
        with pytest.raises(InputError, match="rename the argument"):
            topocert.paths("ring:5", routing)
    for routing in (onward, partial(onward, n=5), lambda node, n=None: onward(node, n)):
        assert topocert.paths("ring:5", routing)
    with pytest.raises(InputError, match="does not name its arguments"):
        topocert.paths("ring:5", max)


def test_a_routing_that_reads_prev_is_refuted_on_a_network_without_links():
    assert topocert.paths(nx.empty_graph(2), lambda dst, prev: dst).counterexample["cause"] == "not-a-link"


@pytest.mark.parametrize(
    "ask",
    [
        partial(topocert.deadlock, routing="up-down"),
        partial(topocert.repair, routing="up-down"),
        partial(topocert.paths, faults=1),
        partial(topocert.info, method="exhaustive"),
    ],
)
def test_a_job_past_the_limits_is_refused_before_any_link_is_listed(ask, monkeypatch):
    monkeypatch.setattr("topocert.verify.network.FormulaNetwork._list_links", None)
    with pytest.raises(InputError, match="above the limit"):
        ask("hypercube:22")


def test_a_route_that_must_be_too_long_is_refused_before_it_is_walked():
    with pytest.raises(InputError, match="at least 40,000,000 hops"):
        topocert.route("ring:100000000", 0, 40_000_000)
