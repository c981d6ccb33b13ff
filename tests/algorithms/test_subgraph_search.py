import random
import threading
import time

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms import isomorphism

from topocert.algorithms.embedding.search import kernel, lanes, symmetry
from topocert.algorithms.embedding.search.graph import DenseGraph
from topocert.algorithms.embedding.search.steps import finish
from topocert.algorithms.embedding.search.subgraph import Host, find_subgraph
from topocert.names import load_network
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.runtime.limits import OutOfTime, time_limit


def matrix(graph, rng=None):
    nodes = rng.sample(list(graph), len(graph)) if rng else list(graph)
    return DenseGraph(nx.to_numpy_array(graph, nodes, dtype=np.int32))


def named(name):
    return DenseGraph.of(load_network(name).links)


def symmetric(rng, size):
    """A graph of about this size that has automorphisms, more often than not."""
    graph = rng.choice(
        [
            lambda: nx.circulant_graph(size, rng.sample(range(1, size), 2)),
            lambda: nx.cartesian_product(nx.gnp_random_graph(size // 2, 0.5, rng), nx.path_graph(2)),
            lambda: nx.disjoint_union_all([nx.gnp_random_graph(size // 2, 0.7, rng)] * 2),
            lambda: nx.grid_2d_graph(size // 3, 3, periodic=rng.random() < 0.5),
            lambda: nx.random_labeled_tree(size, seed=rng),
            lambda: nx.bipartite.random_graph(size // 2, size - size // 2, 0.7, rng),
            lambda: nx.gnp_random_graph(size, rng.random(), rng),
        ]
    )()
    graph = nx.convert_node_labels_to_integers(graph)
    graph.remove_edges_from([*nx.selfloop_edges(graph), *list(graph.edges)[: rng.choice([0, 0, 1])]])
    return graph


def pair(seed, largest=9):
    rng = random.Random(seed)
    size = rng.randint(6, largest)
    guest, host = symmetric(rng, size - rng.choice([0, 0, 1, 2])), symmetric(rng, size)
    if seed % 4 == 0:
        guest, host = nx.DiGraph(guest.edges), host.to_directed()
        host.remove_edges_from(rng.sample(list(host.edges), len(host.edges) // 4))
        guest.add_node(0)
    return guest, host, rng


def agrees(guest, host, rng):
    matcher = isomorphism.DiGraphMatcher if guest.is_directed() else isomorphism.GraphMatcher
    fits = matcher(host, guest).subgraph_is_monomorphic()
    ours, theirs = matrix(guest, rng), matrix(host, rng)
    for use in (True, False):
        images = finish(find_subgraph(ours, Host(theirs), symmetry=use))
        assert (images is not None) == fits
        if fits:
            assert len(set(images.tolist())) == ours.size
            assert (theirs.part(images).count >= ours.count).all()
    return fits


@pytest.fixture
def symmetry_at_once(monkeypatch):
    """Small cases would otherwise end before any symmetry is sought."""
    monkeypatch.setattr(lanes, "FIRST_TRY", 0)


@pytest.mark.usefixtures("symmetry_at_once")
def test_agrees_with_networkx_with_and_without_symmetry():
    assert 40 < sum(agrees(*pair(seed, largest=8)) for seed in range(200)) < 160


def share_at_once(monkeypatch, bar, frame_words):
    """Split the tree after every step or two, and leave all the work to the steady lanes."""
    settings = {
        "FIRST_TRY": 0,
        "SHARE_AFTER": 0,
        "LONGEST_TURN": 16,
        "BAR": bar,
        "MAX_FRAME_WORDS": frame_words,
    }
    for name, value in settings.items():
        monkeypatch.setattr(lanes, name, value)
    monkeypatch.setattr(lanes._RestlessLane, "turn", lambda *_: 0)


@pytest.mark.parametrize("frame_words", [0, 2**20], ids=["trail", "frames"])
@pytest.mark.parametrize("bar", [0, 2**30], ids=["filters", "none"])
def test_lanes_that_share_a_tree_agree_with_networkx(monkeypatch, bar, frame_words):
    share_at_once(monkeypatch, bar, frame_words)
    assert 8 < sum(agrees(*pair(seed, largest=8)) for seed in range(200, 240)) < 32


@pytest.mark.parametrize("frame_words", [0, 2**20], ids=["trail", "frames"])
@pytest.mark.parametrize("hosts", [30, 100, 150, 220, 300])
def test_lanes_lose_no_part_of_the_tree(monkeypatch, hosts, frame_words):
    """Sparse random graphs seldom hold a second copy of a planted guest."""
    share_at_once(monkeypatch, 2**30, frame_words)
    monkeypatch.setattr(lanes, "LONGEST_TURN", 256)
    rng = random.Random(hosts)
    for _ in range(4):
        guest, host = nx.random_regular_graph(4, 14, rng), nx.gnm_random_graph(hosts, 3 * hosts, rng)
        host.add_edges_from(guest.edges)
        ours, theirs = matrix(guest, rng), matrix(host, rng)
        images = finish(find_subgraph(ours, Host(theirs)))
        assert images is not None and (theirs.part(images).count >= ours.count).all()


def test_the_map_is_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(lanes, "SHARE_AFTER", 0)
    guest, host = matrix(nx.gnp_random_graph(20, 0.6, 203)), matrix(nx.gnp_random_graph(100, 0.52, 303))
    one, *others = (finish(find_subgraph(guest, Host(host), jobs=jobs)).tolist() for jobs in (1, 2, 5))
    assert others == [one, one]


def test_the_time_limit_stops_every_thread():
    guest, host = matrix(nx.gnp_random_graph(40, 0.5, 1)), matrix(nx.gnp_random_graph(200, 0.55, 2))
    job, threads, spent = find_subgraph(guest, Host(host), jobs=2), threading.active_count(), 0
    while spent < 2 * lanes.SHARE_AFTER:
        spent += next(job)
    began = time.monotonic()
    with pytest.raises(OutOfTime), time_limit(0.1):
        finish(job)
    assert time.monotonic() - began < 3 and threading.active_count() == threads


@pytest.mark.usefixtures("symmetry_at_once")
@pytest.mark.parametrize("host", ["crossed-cube:7", "torus:9x9", "hex-cell:4", "star:5"])
def test_finds_a_planted_guest_in_a_host_of_several_words(host):
    rng, links = random.Random(host), load_network(host).links
    whole = nx.Graph(zip(links.tail.tolist(), links.head.tolist(), strict=True))
    guest = whole.subgraph(list(nx.bfs_tree(whole, rng.randrange(links.size)))[:60])
    assert finish(find_subgraph(matrix(guest, rng), Host(matrix(whole, rng)))) is not None


def test_the_interpreter_and_the_compiled_kernel_take_the_same_steps(monkeypatch):
    def trace():
        return list(find_subgraph(named("mesh:8x5"), Host(named("crossed-cube:7"))))

    monkeypatch.setattr(lanes, "advance", kernel.Backtracker(worth=float("inf")).advance)
    interpreted = trace()
    monkeypatch.setattr(lanes, "advance", kernel.Backtracker(worth=0).advance)
    assert trace() == interpreted != []


@pytest.mark.parametrize(
    "graph",
    [
        nx.petersen_graph(),
        nx.balanced_tree(2, 3),
        nx.hypercube_graph(4),
        nx.frucht_graph(),
        nx.DiGraph([(0, 1), (1, 2), (2, 0), (3, 0)]),
        nx.disjoint_union(nx.cycle_graph(6), nx.cycle_graph(3)),
    ],
)
def test_automorphisms_generate_the_whole_group(graph):
    found = symmetry.automorphisms(matrix(graph, random.Random(1)))
    group = {tuple(range(len(graph)))}
    while more := {tuple(row) for one in group for row in found[:12, one].tolist()} - group:
        group |= more
    assert len(group) == sum(1 for _ in nx.vf2pp_all_isomorphisms(graph, graph))


@pytest.mark.parametrize(("nodes", "links"), [(1, 0), (9, 0), (64, 60), (150, 160), (70, 900)])
def test_distances_agree_with_networkx(nodes, links):
    graph = nx.gnm_random_graph(nodes, links, 1)
    expected = np.nan_to_num(nx.floyd_warshall_numpy(graph), posinf=-1)
    assert np.array_equal(matrix(graph).distance, expected)


def test_a_wrong_automorphism_never_prunes(monkeypatch):
    monkeypatch.setattr(symmetry._SymmetryFinder, "generators", lambda _: [np.array([1, 0, 2, 3])])
    with pytest.raises(ReplayFailed):
        symmetry.automorphisms(named("path:4"))


def test_symmetry_saves_most_of_the_work():
    guest, host = named("mesh:5x5"), named("hypercube:5")
    work = [sum(find_subgraph(guest, Host(host), symmetry=use)) for use in (True, False)]
    assert 10 * work[0] < work[1]
