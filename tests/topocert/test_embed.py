import itertools
import json
import random
import subprocess
import sys
import time
from collections import Counter

import networkx as nx
import pytest

import topocert
from topocert import InputError
from topocert.algorithms.embedding.search import searcher, steps
from topocert.algorithms.embedding.search.routes import check_with_detours
from topocert.questions.embedding import Answers
from topocert.verify import checker
from topocert.verify.runtime.limits import OutOfTime, seconds_left


def routable(host, pairs, dilation, congestion, two_way, load=None):
    if not pairs:
        return True
    for path in nx.all_simple_paths(nx.DiGraph(host), *pairs[0], cutoff=dilation):
        more = Counter(load) + Counter(
            tuple(sorted(hop)) if two_way else hop for hop in itertools.pairwise(path)
        )
        if all(
            count <= (congestion or count) * host.number_of_edges(*hop) for hop, count in more.items()
        ) and routable(host, pairs[1:], dilation, congestion, two_way, more):
            return True
    return False


def embeds(guest, host, dilation, congestion):
    """By trying every map and every choice of paths."""
    two_way = not (guest.is_directed() or host.is_directed())
    links = list((guest if two_way else guest.to_directed()).edges())
    return any(
        routable(host, [(image[u], image[v]) for u, v in links], dilation, congestion, two_way)
        for image in itertools.permutations(host, len(guest))
    )


def random_graph(rng, nodes, links):
    graph = rng.choice([nx.Graph] * 3 + [nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])()
    graph.add_nodes_from(range(nodes))
    graph.add_edges_from(tuple(rng.sample(range(nodes), 2)) for _ in range(links))
    return graph


def certifies(result, file):
    return result.facts["certified"] and topocert.check(file).facts["certifies"] == result.verdict


@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_brute_force(seed, tmp_path):
    rng, file = random.Random(seed), tmp_path / "c.json"
    guest, host = (
        random_graph(rng, 4, rng.randint(3, 5)),
        random_graph(rng, rng.randint(4, 5), rng.randint(4, 8)),
    )
    dilation, congestion = rng.randint(1, 4), rng.randint(1, 2)
    result = topocert.embed(guest, host, dilation=dilation, congestion=congestion, certificate=file)
    assert result.verdict == ("holds" if embeds(guest, host, dilation, congestion) else "refuted")
    assert certifies(result, file) or "certificate" in result.assumptions[0]
    goal = ("dilation", "congestion")[seed % 2]
    best = topocert.embed(guest, host, minimise=goal, certificate=file)
    unbounded = {"dilation": None, "congestion": None}
    assert best.verdict == ("holds" if embeds(guest, host, **unbounded) else "refuted")
    if best:
        assert best.facts["optimal"] and certifies(best, file)
        assert best.facts[goal] == 1 or not embeds(guest, host, **unbounded | {goal: best.facts[goal] - 1})


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_alone_agrees_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(searcher, "ROUNDS", 0)
    rng = random.Random(-seed)
    guest, host = random_graph(rng, 4, rng.randint(4, 5)), random_graph(rng, 5, rng.randint(6, 8))
    dilation = rng.randint(2, 4)
    expected = "holds" if embeds(guest, host, dilation, 1) else "refuted"
    assert topocert.embed(guest, host, dilation=dilation).verdict == expected


@pytest.mark.parametrize("seed", range(40))
def test_congestion_of_a_given_map_is_exact(seed):
    rng = random.Random(seed)
    guest, host = nx.gnm_random_graph(5, 5, seed), random_graph(rng, 6, 11)
    place, dilation = dict(enumerate(rng.choices(range(6), k=5))), rng.choice([None, 2, 3])
    two_way, congestion = not host.is_directed(), rng.randint(1, 2)
    links = (guest if two_way else guest.to_directed()).edges
    pairs = [(place[u], place[v]) for u, v in links if place[u] != place[v]]
    placement = topocert.score(guest, host, place).evidence.placement
    result = check_with_detours(placement, dilation, congestion, one_to_one=False)
    assert result.verdict == ("holds" if routable(host, pairs, dilation, congestion, two_way) else "refuted")


def test_a_refutation_by_sat_needs_its_proof(monkeypatch):
    rng = random.Random(-5)
    guest, host = random_graph(rng, 4, rng.randint(4, 5)), random_graph(rng, 5, rng.randint(6, 8))
    dilation = rng.randint(2, 4)
    crossing = topocert.score(nx.Graph([(0, 2), (1, 3)]), "ring:4", lambda node: node).evidence.placement
    for result in topocert.embed(guest, host, dilation=dilation), check_with_detours(crossing, None, 1):
        assert (result.verdict, result.method) == ("refuted", "sat")
    monkeypatch.setattr("topocert.verify.runtime.sat.refutes", lambda *_: False)
    assert topocert.embed(guest, host, dilation=dilation, timeout=1).verdict == "unknown"
    assert check_with_detours(crossing, None, 1).verdict == "unknown"


def test_a_torus_that_lacks_a_link_names_the_two_nodes():
    host = nx.grid_2d_graph(4, 4, periodic=True)
    host.remove_edge((1, 1), (1, 2))
    result = topocert.embed("torus:4x4", host)
    assert result.verdict == "refuted" and result.counterexample["host"] == [[1, 1], [1, 2]]
    assert "(1,1), (1,2)" in result.reason and topocert.embed("mesh:4x4", host)


@pytest.mark.parametrize("method", ["auto", "search", "exhaustive", "smt"])
def test_embeddings_are_not_induced(method):
    assert topocert.embed("ring:8", "hypercube:3", method=method)


REASONS = [
    ("ring:9", "hypercube:3", {}, "size", "ring:8"),
    ("complete:5", "hypercube:3", {"dilation": 3}, "degrees", "complete:3"),
    ("ring:7", "hypercube:3", {}, "parity", "ring:6"),
    ("tree:3", "hypercube:4", {}, "parity", "path:15"),
    ("tree:4", "path:40", {"dilation": 3, "congestion": 9}, "crowding", "path:31"),
    ("mesh:3x3", "mesh:2x9", {"congestion": 2}, "crowding", "path:9"),
    ("torus:8x8", "crossed-cube:6", {}, "part", "torus:32x2"),
    ("ring:24", "hex-cell:2", {}, "part", "path:24"),
    ("ring:4", "mesh:3x5", {"copies": 3}, "part", "path:4"),
]


@pytest.mark.parametrize(("guest", "host", "options", "cause", "fitting"), REASONS)
def test_the_checker_confirms_each_reason_and_only_where_it_is_true(
    guest, host, options, cause, fitting, tmp_path
):
    file = tmp_path / "c.json"
    result = topocert.embed(guest, host, certificate=file, **options)
    assert (result.counterexample["cause"], result.assumptions) == (cause, ()) and certifies(result, file)
    witness = json.loads(file.read_text())["witness"]
    assert topocert.embed(fitting, host, certificate=file, **options)
    with pytest.raises(checker.Invalid):
        checker.check(json.loads(file.read_text()) | {"verdict": "refuted", "witness": witness})


def test_the_checker_rejects_a_false_symmetry(tmp_path):
    topocert.embed("ring:24", "hex-cell:2", certificate=tmp_path / "c.json")
    certificate = json.loads((tmp_path / "c.json").read_text())
    for wrong in ([1, 0, *range(2, 24)], [0] * 24):
        certificate["witness"]["symmetries"] = [wrong]
        with pytest.raises(checker.Invalid, match="symmetry"):
            checker.check(certificate)


def test_a_small_part_is_named_and_does_not_fit():
    guest = nx.path_graph(20)
    guest.add_edges_from([(9, 20), (20, 11), (9, 21), (21, 11)])
    result = topocert.embed(guest, "hypercube:5")
    assert sorted(result.counterexample["guest"]) == [9, 10, 11, 20, 21] and "search" in result.assumptions[0]


def test_a_ring_through_a_hex_cell():
    assert topocert.embed("ring:54", "hex-cell:3").verdict == "refuted"
    assert topocert.embed("ring:54", "hex-cell:3", dilation=2).verdict == "refuted"
    assert topocert.embed("ring:10", "hex-cell:3").facts["dilation"] == 1
    for options in ({"minimise": "dilation"}, {"dilation": 2, "congestion": 2}):
        facts = topocert.embed("ring:54", "hex-cell:3", **options).facts
        assert (facts["dilation"], facts["optimal"]) == (2, True)


def test_a_proved_construction_must_keep_the_congestion_too():
    guest, host = "ring:6000000000000", "hex-cell:1000000"
    assert topocert.embed(guest, host, dilation=2, congestion=2)
    assert topocert.embed(guest, host, dilation=2).verdict == "unknown"


@pytest.mark.parametrize("method", ["search", "exhaustive"])
def test_these_methods_use_no_theorem(method):
    assert topocert.embed("torus:8x8", "crossed-cube:6", method=method).counterexample["cause"] == "part"
    assert topocert.embed("torus:1024x1024", "crossed-cube:20", method=method).verdict == "unknown"


def test_copies(tmp_path):
    result = topocert.embed("mesh:2x3", "mesh:5x5", copies="all", output=tmp_path / "map.json")
    assert (result.facts["copies"], result.facts["optimal"]) == (4, True)
    assert topocert.score("mesh:2x3", "mesh:5x5", tmp_path / "map.json", dilation=1).facts["load"] == 1
    assert topocert.embed("ring:4", "mesh:3x5", copies="all").facts["upper_bound"] == 2


def test_a_small_guest_in_a_huge_host():
    assert topocert.embed("tree:4", "hypercube:70") and topocert.embed("tree:3", "torus:9000x9000")
    assert topocert.embed("complete:3", "crossed-cube:40").verdict == "unknown"


def test_an_easy_guest_fits_where_it_is_too_large_for_the_search():
    assert topocert.embed(nx.balanced_tree(2, 12), "hypercube:30").method == "search"


def test_a_time_out_keeps_the_best_found_and_the_proved_bound(monkeypatch):
    def expire(*_):
        raise OutOfTime

    monkeypatch.setattr(searcher.Searcher, "decide", expire)
    result = topocert.embed("torus:6x6", "mesh:6x7", minimise="dilation")
    assert result and [result.facts[key] for key in ("dilation", "lower_bound", "optimal")] == [2, 2, True]
    result = topocert.embed("ring:8", "hex-cell:2", minimise="dilation")
    assert result and [result.facts[key] for key in ("dilation", "lower_bound", "optimal")] == [2, 1, False]


def test_the_best_map_is_written_after_the_time_has_run_out(monkeypatch, tmp_path):
    def use_it_up(*_):
        time.sleep(max(seconds_left(), 0))
        raise OutOfTime

    monkeypatch.setattr(Answers, "steps", use_it_up)
    files = {"output": tmp_path / "map.csv", "certificate": tmp_path / "c.json"}
    result = topocert.embed("ring:8", "hex-cell:2", minimise="dilation", timeout=0.3, **files)
    assert result and certifies(result, files["certificate"]) and files["output"].exists()


def test_a_search_has_a_time_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(steps, "DEFAULT_SECONDS", 0.05)
    result = topocert.embed("torus:32x16", "crossed-cube:10", method="search")
    assert result.verdict == "unknown" and result.reason.endswith("time limit. Try a longer --timeout.")


def test_the_seed_fixes_the_map():
    def images(seed):
        return topocert.embed(
            "tree:3", "mesh:4x4", dilation=3, congestion=3, seed=seed
        ).evidence.placement.images.tolist()

    assert images(1) == images(1) != images(2)


@pytest.mark.parametrize(
    "options",
    [
        {"minimise": "load"},
        {"minimise": "dilation", "copies": "all"},
        {"seed": -1},
        {"dilation": 0},
        {"copies": 0},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        topocert.embed("ring:4", "ring:4", **options)


def test_small_questions_load_no_numba():
    program = """import sys; from topocert import embed
embed("torus:8x8", "crossed-cube:6"), embed("ring:10", "hex-cell:2"), embed("tree:5", "hypercube:6")
print("numba" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_long_rings_in_irregular_and_large_hosts():
    assert topocert.embed("ring:200", nx.random_regular_graph(3, 200, seed=1))
    assert topocert.embed("ring:5000", "star:7")


def test_many_parallel_guest_links_share_one_host_link(monkeypatch):
    monkeypatch.setattr(searcher, "ROUNDS", 0)
    guest = nx.MultiGraph([(0, 1)] * 20)
    assert topocert.embed(guest, "ring:3", dilation=2, congestion=10)
    assert topocert.embed(guest, "ring:3", congestion=19).verdict == "refuted"


@pytest.mark.parametrize("two_way", [9, 2.5, True])
def test_the_checker_takes_no_number_for_two_way(two_way, tmp_path):
    assert topocert.embed("ring:5", "path:5", dilation=2, congestion=2, certificate=tmp_path / "c.json")
    forged = json.loads((tmp_path / "c.json").read_text())
    forged |= {"verdict": "refuted", "witness": {"reason": "crowding", "radius": 1}}
    forged["subject"]["two_way"] = two_way
    with pytest.raises(checker.Invalid):
        checker.check(forged)


def test_bounds_of_any_size():
    bounds = {"dilation": 10**20, "congestion": 10**20}
    assert topocert.embed("ring:5", "mesh:3x3", method="search", **bounds)
    assert topocert.embed("complete:4", "path:4", dilation=10**20, congestion=3).verdict == "refuted"
    assert topocert.score("ring:5", "path:5", lambda node: node, **bounds)


def test_the_sum_and_mean_of_dilations_count_detours():
    twice = nx.MultiGraph([(0, 1)] * 2)
    for result in (
        topocert.embed(twice, "ring:5", dilation=4),
        topocert.score(twice, "ring:5", {0: 0, 1: 1}, congestion=1),
    ):
        assert (result.facts["dilation_sum"], result.facts["mean_dilation"]) == (5, 2.5)


def test_a_small_stretched_guest_in_a_host_too_large_to_list():
    result = topocert.embed("ring:7", "hex-cell:100000", minimise="dilation")
    assert (result.facts["dilation"], result.facts["optimal"]) == (2, True)


def test_a_proof_that_runs_out_of_time_is_unknown(monkeypatch):
    def give_up(*_):
        while seconds_left() > 0:
            time.sleep(0.01)

    monkeypatch.setattr(Answers, "_proved", give_up)
    assert topocert.embed("ring:6", "hypercube:30", copies="all", timeout=0.2).verdict == "unknown"


@pytest.mark.parametrize(
    ("guest", "host", "bounds"),
    [
        ("complete:4", "hypercube:12", {"dilation": 2}),
        ("complete:4", "hypercube:13", {"dilation": 2, "congestion": 2}),
        ("complete:4", "hypercube:100", {"dilation": 2, "congestion": 3, "pin": ["0=77"]}),
        ("complete:3", "complete:5000", {}),
    ],
)
def test_a_small_guest_is_found_in_a_piece_of_a_large_host(guest, host, bounds):
    assert topocert.embed(guest, host, **bounds).facts["dilation"] == bounds.get("dilation", 1)
