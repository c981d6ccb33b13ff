"""`embed` with pins, failed links and nodes, and every pair of ends."""

import json
import random
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import topocert
from topocert.algorithms.embedding.link_paths import find_paths
from topocert.cli import parse
from topocert.names import load_network
from topocert.verify.combining.over_faults import Failed, UnderFaults, examine
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.embedding.answers import check_proposal
from topocert.verify.embedding.cases import Cases
from topocert.verify.embedding.obstacles import Question
from topocert.verify.runtime.errors import InputError


def embed(line):
    positional, named, _ = parse("embed", line.split())
    return topocert.embed(*positional, **named)


def test_the_crossed_cube_has_a_ring_after_two_failures_but_not_three():
    assert embed("ring:all crossed-cube:4 --node-faults 2").facts["sets"] == 1 + 16 + 120
    found = embed("ring:all crossed-cube:4 --faults 3").counterexample
    assert (found["failed_links"], found["failed_nodes"]) == ([[0, 1], [0, 2], [0, 4]], [])


def test_the_crossed_cube_has_a_path_between_every_pair_after_a_failure():
    result = embed("path:all crossed-cube:4 --between all --faults 1")
    assert result and result.facts["sets"] == 33 and "between every two" in result.claim


def test_a_bipartite_host_has_no_path_between_nodes_of_one_colour():
    assert embed("path:all hypercube:4 --between all").counterexample["between"] == [0, 3]


def test_a_corner_cannot_be_pinned_to_the_middle():
    assert embed("mesh:2x3 mesh:3x3 --pin 0,0=1,1").verdict == "refuted"
    assert embed("mesh:2x3 mesh:3x3 --pin 0,0=1,1 --minimise dilation").facts["dilation"] == 2


@pytest.mark.parametrize("host", ["hypercube:3", "hypercube:14"])
def test_the_map_keeps_the_pins_although_a_construction_is_known(host, tmp_path):
    assert topocert.embed("mesh:2x2", host, pin={(0, 0): 5, (1, 1): 6}, output=tmp_path / "map.csv")
    images = topocert.embed("mesh:2x2", host, pin=["0,0=5", "1,1 = 0b110"]).evidence.placement.images[0]
    assert (images[0], images[3]) == (5, 6)


def maps(guest, host, dilation=1):
    near = dict(nx.all_pairs_shortest_path_length(host, dilation))
    for images in permutations(host, len(guest)):
        if all(images[v] in near[images[u]] for u, v in guest.edges):
            yield images


@pytest.mark.parametrize("seed", range(40))
def test_pins_agree_with_brute_force(seed):
    rng = random.Random(seed)
    host = rng.choice([nx.gnm_random_graph(6, 9, seed), nx.cycle_graph(6), nx.circular_ladder_graph(3)])
    guest = rng.choice([nx.path_graph(6), nx.path_graph(4), nx.cycle_graph(4), nx.star_graph(3)])
    pins = {node: rng.randrange(6) for node in (0, len(guest) - 1, 1)[: rng.randint(1, 3)]}
    dilation = rng.choice([1, 1, 2])
    fits = any(all(images[u] == at for u, at in pins.items()) for images in maps(guest, host, dilation))
    result = topocert.embed(guest, host, pin=pins, dilation=dilation, congestion=9)
    assert result.verdict == ("holds" if fits else "refuted")


@pytest.mark.parametrize("seed", range(12))
def test_a_refutation_is_a_smallest_set(seed):
    host = nx.gnm_random_graph(6, 12 + seed % 4, seed)
    name = ["ring:all", "path:all", nx.star_graph(3)][seed % 3]

    def fits(links, nodes):
        left = nx.restricted_view(host, nodes, links)
        guest = [nx.cycle_graph(len(left)), nx.path_graph(len(left)), name][seed % 3]
        if name != "path:all":
            return any(maps(guest, left))
        return len({frozenset((m[0], m[-1])) for m in maps(guest, left)}) == len(left) * (len(left) - 1) / 2

    sets = [
        (links, nodes)
        for i in range(2)
        for j in range(3)
        for links in combinations(host.edges, i)
        for nodes in combinations(host, j)
    ]
    sizes = [len(links) + len(nodes) for links, nodes in sets if not fits(links, nodes)]
    between = "all" if name == "path:all" else None
    result = topocert.embed(name, host, faults=1, node_faults=2, between=between, jobs=1)
    if not sizes:
        assert result and result.facts["sets"] == len(sets)
    else:
        links, nodes = (result.counterexample[key] for key in ("failed_links", "failed_nodes"))
        assert len(links) + len(nodes) == min(sizes) and not fits(list(map(tuple, links)), nodes)


def test_a_ring_needs_three_nodes_and_a_pinned_node_may_fail():
    assert embed("ring:all complete:4 --node-faults 4").counterexample["failed_nodes"] == [0, 1]
    assert embed("path:all complete:2 --node-faults 2").counterexample["failed_nodes"] == [0, 1]
    assert embed("path:2 complete:4 --pin 0=2 --node-faults 1").counterexample["failed_nodes"] == [2]
    assert embed("path:2 complete:4 --pin 0=2 --pin 1=3 --faults 1").counterexample["failed_links"] == [
        [2, 3]
    ]


def ring_cases(images, **more):
    def propose(question):
        return check_proposal(question, np.array(images), find_paths)

    return Cases(Question(load_network("path:4"), load_network("ring:4")), propose, **more)


def test_a_map_over_a_failed_link_or_off_its_ends_is_caught():
    assert ring_cases([0, 1, 2, 3]).after(Failed())
    with pytest.raises(ReplayFailed):
        ring_cases([0, 1, 2, 3]).after(Failed(links=(0,)))
    with pytest.raises(ReplayFailed):
        ring_cases([0, 3, 2, 1], between_all=True).after(Failed())


def test_a_missing_case_is_unknown():
    whole = Question(load_network("path:2"), load_network("complete:4"))
    so_far = UnderFaults(Cases(whole, lambda q: topocert.embed(q.guest, q.host)), None, 1)
    so_far.start()
    so_far.add(examine(so_far.subject, list(so_far.sets())[1:]), None)
    assert so_far.verdict().verdict == "unknown"
    assert embed("ring:all crossed-cube:6 --node-faults 3 --timeout 0.3").verdict == "unknown"


@pytest.mark.parametrize(
    "line",
    [
        "ring:all complete:5 --faults 1",
        "path:all complete:4 --between all",
        "path:all ring:4 --between all",
        "path:2 ring:4 --pin 0=1",
        "ring:3 ring:4 --pin 0=1",
    ],
)
def test_no_certificate_is_written_for_less_than_the_claim(line, tmp_path):
    result = embed(f"{line} --certificate {tmp_path}/c.json")
    assert "No certificate was written" in str(result) and not list(tmp_path.iterdir())


def test_a_refutation_under_failures_is_certified_on_what_is_left(tmp_path):
    file = tmp_path / "c.json"
    assert embed(f"ring:all hypercube:3 --node-faults 1 --certificate {file}").facts["certified"]
    assert json.loads(file.read_text())["subject"]["host"]["name"] == "hypercube:3 without node 0"
    assert "invalid" not in str(topocert.check(file)).lower()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--pin 0", "GUEST=HOST"),
        ("--pin 9=0", "no node '9'"),
        ("--pin 0=1 --pin 0=2", "two host nodes"),
        ("--pin 0=1 --copies 2", "one copy"),
        ("--between all", "needs a guest such as path:all"),
        ("--node-faults -1", "at least 0"),
        ("--faults 1 --minimise dilation", "a map for each case"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        embed(f"ring:4 hypercube:3 {options}")


@pytest.mark.parametrize(
    "more", ["--faults 2", "--node-faults 1", "--between all", "--pin 0=1,1 --pin 1=1,3"]
)
def test_a_proof_for_all_sizes_does_not_pass_over_these_options(more):
    assert embed(f"path:{{6*d**2}} hex-cell:{{d}} --for d=1.. --jobs 1 {more}").verdict == "refuted"
