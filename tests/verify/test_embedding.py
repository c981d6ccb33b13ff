import itertools
import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import topocert
from topocert import InputError
from topocert.algorithms.embedding import link_paths
from topocert.names import load_network
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.placement import Paths, listed


def congestion_of(paths):
    return max(
        Counter(frozenset(hop) for path in paths for hop in itertools.pairwise(path)).values(), default=0
    )


@pytest.mark.parametrize("seed", range(60))
def test_measures_agree_with_networkx_and_bounds_with_brute_force(seed, tmp_path):
    rng, file = random.Random(seed), tmp_path / "c.json"
    guest = nx.gnm_random_graph(5, rng.randint(1, 6), seed=seed)
    host = nx.connected_watts_strogatz_graph(6, 2, 0.5, seed=seed)
    host.add_edge(*rng.sample(range(6), 2))
    place = dict(enumerate(rng.sample(range(6), 5) if seed % 3 else rng.choices(range(6), k=5)))
    pairs = [(place[u], place[v]) for u, v in guest.edges if place[u] != place[v]]
    distances = [nx.shortest_path_length(host, *pair) for pair in pairs]
    facts = topocert.score(guest, host, place).facts
    assert (facts["dilation"], facts["dilation_sum"]) == (max(distances, default=0), sum(distances))
    assert facts["load"] == max(Counter(place.values()).values())
    paths = [entry["path"] for entry in facts.get("paths", [])] + [p for p in pairs if host.has_edge(*p)]
    assert len(paths) == len(pairs) and all(nx.is_path(host, path) for path in paths)
    assert facts["congestion"] == congestion_of(paths)
    for dilation, congestion in itertools.product([None, 1, 2], [1, 2]):
        choices = [list(nx.all_simple_paths(host, *pair, cutoff=dilation)) for pair in pairs]
        possible = any(congestion_of(paths) <= congestion for paths in itertools.product(*choices))
        result = topocert.score(
            guest, host, place, dilation=dilation, congestion=congestion, certificate=file
        )
        assert result.verdict == ("holds" if possible else "refuted")
        if result.facts["certified"]:
            assert topocert.check(file).facts["certifies"] == result.verdict


@pytest.mark.parametrize("guided", [False, True])
def test_paths_are_shortest_and_spread_over_the_links(guided, monkeypatch):
    monkeypatch.setattr(link_paths, "TRIAL_STEPS", 20)
    monkeypatch.setattr(link_paths, "table_pays", lambda *_: guided)
    guest, places = nx.random_regular_graph(4, 60, seed=1), random.Random(1).sample(range(64), 60)
    facts = topocert.score(guest, "torus:8x8", lambda node: divmod(places[node], 8)).facts
    torus = nx.grid_2d_graph(8, 8, periodic=True)
    any_paths = [nx.shortest_path(torus, divmod(places[u], 8), divmod(places[v], 8)) for u, v in guest.edges]
    assert facts["dilation_sum"] == sum(len(path) - 1 for path in any_paths)
    assert facts["congestion"] <= 0.7 * congestion_of(any_paths)
    one_way = nx.DiGraph((u, (3 * u + step) % 64) for u in range(64) for step in (1, 3))
    hops = sum(nx.shortest_path_length(one_way, places[u], places[v]) for u, v in guest.to_directed().edges)
    assert topocert.score(guest, one_way, dict(enumerate(places))).facts["dilation_sum"] == hops


@pytest.mark.parametrize(("host", "line"), [("ring:11", nx.cycle_graph(11)), ("path:10", nx.path_graph(10))])
def test_paths_along_a_line(host, line):
    facts = topocert.score(nx.complete_graph(line), host, lambda node: node).facts
    assert facts["dilation_sum"] == nx.wiener_index(line)
    assert facts["congestion"] == max(nx.edge_betweenness_centrality(line, normalized=False).values())


def test_ring_of_16_on_a_torus():
    rows = topocert.score("ring:16", "torus:4x4", lambda i: divmod(i, 4)).facts
    folded = topocert.score(
        "ring:16", "torus:4x4", lambda i: (i // 4, 3 - i % 4 if i // 4 % 2 else i % 4)
    ).facts
    assert [(f["dilation"], f["dilation_sum"]) for f in (rows, folded)] == [(2, 20), (1, 16)]


def test_unused_processors_count():
    assert topocert.score("path:2", "hypercube:3", {0: 0, 1: 7}).facts["dilation"] == 3


@pytest.mark.parametrize(
    ("copies", "cause"),
    [
        ([[0, 1, 0]], "collision"),
        ([[0, 1, 2], [4, 3, 2]], "collision"),
        ([[0, 1, 3]], "long-link"),
        ([[4, 5, 6]], "outside"),
    ],
)
def test_a_broken_placement_is_refuted(copies, cause):
    placement = listed(load_network("path:3"), load_network("ring:6"), list(map(np.array, copies)))
    assert check_embedding(placement, 1, 1).counterexample["cause"] == cause


@pytest.mark.parametrize("nodes", [[0, 3, 2], [0, 5, 4], [1, 1, 2], [0, 5, 4, 3, 2]])
def test_wrong_paths_are_never_reported(nodes):
    placement = listed(load_network("path:2"), load_network("ring:6"), [np.array([0, 2])])
    with pytest.raises(ReplayFailed):
        check_embedding(
            placement, 2, 1, find_paths=lambda _: Paths(np.array([0, len(nodes)]), np.array(nodes))
        )


def test_parallel_links_count_in_guest_and_host():
    double, single = nx.MultiGraph([(0, 1), (0, 1)]), nx.Graph([(0, 1)])
    assert topocert.score(double, single, lambda n: n, congestion=1).verdict == "refuted"
    assert topocert.score(double, double, lambda n: n, congestion=1)


def test_a_link_between_two_pieces_of_the_host_has_no_dilation():
    result = topocert.score("path:2", nx.empty_graph(2), lambda n: n)
    assert (result.verdict, result.facts["dilation"]) == ("refuted", None)


def test_a_host_too_large_to_search_uses_its_closed_form_and_says_so():
    result = topocert.score("ring:8", "torus:100000x100000", lambda i: (3 * i, i))
    assert (result.facts["dilation"], result.facts["dilation_sum"]) == (28, 56)
    assert "closed form" in result.assumptions[0]


def test_a_few_long_links_are_measured_without_listing_a_large_host():
    host = load_network("hypercube:18")
    facts = topocert.score("path:3", host, {0: 0, 1: 3, 2: 12}).facts
    assert (facts["dilation_sum"], facts["congestion"]) == (6, 1) and "links" not in vars(host)


def test_a_host_with_no_list_and_no_closed_form_is_searched_near_the_ends(monkeypatch):
    places = [0, 77, 13, 200, 255, 96]
    small, huge = (topocert.score("ring:6", f"crossed-cube:{n}", places.__getitem__).facts for n in (8, 25))
    assert huge["dilation_sum"] == small["dilation_sum"] > 12
    assert topocert.embed("ring:7", "hypercube:70", dilation=2).facts["congestion"] == 1
    monkeypatch.setattr("topocert.verify.embedding.pair_distance.UNLISTED_STEPS", 600)
    with pytest.raises(InputError, match="too large to list"):
        topocert.score("ring:6", "crossed-cube:25", places.__getitem__)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (lambda n: n + 3, "gave 4, which is not a node"),
        (lambda n: [][n], "IndexError"),
        ({0: 1}, "does not place"),
    ],
)
def test_a_faulty_map_is_bad_input(place, message):
    with pytest.raises(InputError, match=message):
        topocert.score("path:3", "ring:4", place)


def snake(i):
    row = i // 10**6
    return row, i % 10**6 if row % 2 == 0 else 10**6 - 1 - i % 10**6


def by_rows(i):
    return i // 10**6, i % 10**6


def test_the_solver_scores_a_map_too_large_to_list():
    guest, host = f"path:{10**12}", "mesh:1000000x1000000"
    proved = topocert.score(guest, host, snake, dilation=1, congestion=1)
    assert (proved.method, proved.facts["dilation_sum"]) == ("smt", 10**12 - 1)
    assert topocert.score(guest, host, by_rows, dilation=1).counterexample["cause"] == "long-link"
    assert topocert.score(guest, host, by_rows, dilation=2, method="smt").verdict == "unknown"


def test_a_guest_without_links_may_share_a_host_node(tmp_path):
    result = topocert.score(nx.empty_graph(3), "ring:3", lambda _: 0, certificate=tmp_path / "c.json")
    assert (result.facts["load"], result.facts["dilation"], result.facts["congestion"]) == (3, 0, 0)
    assert result and topocert.check(tmp_path / "c.json")


def test_the_sum_of_dilations_does_not_wrap_at_64_bits():
    result = topocert.score("complete:9", f"path:{2**60}", lambda i: i % 2 * (2**60 - 1))
    assert result.facts["dilation_sum"] == 20 * (2**60 - 1)
