import itertools
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from files import both_ways, is_same_graph, links_of, refusal, saved, ways_to_save

import topocert
from topocert import InputError
from topocert.formats.tables.maps import read_map, write_map
from topocert.names import load_network

STORED = Path(__file__).parents[1] / "fixtures" / "formats-1"
RING, CUBE = load_network("ring:4"), load_network("hypercube:3")
GRAY = "guest,host\n0,4\n1,5\n3,6\n2,7\n"
OTHER_TARGETS = "deco", "dist", "ltleaf", "sub", "varcmplt", "varhcub"
TRIANGLE = "0\n3 6\n0 111\n30 4 2 1 10 2 20\n10 2 2 5 20 1 30\n20 1 2 5 10 2 30\n"


@pytest.mark.parametrize(
    "text",
    [
        *ways_to_save(GRAY).values(),
        GRAY[11:],
        "0 4\n1 5\n2 7\n3 6\n",
        "4\r\n3\t6\r\n0\t4\r\n\r\n1\t5\r\n2\t7",
        "4 0 4 1 5 2 7 3 6",
        "[[0, 4], [1, 5], [2, 7], [3, 6]]",
        '[[[0, 4], [1, "0b101"], [2, 7.0], [3, 6]]]',
    ],
)
def test_a_map_however_it_is_saved(tmp_path, text):
    assert [copy.tolist() for copy in read_map(saved(tmp_path, "m.map", text), RING, CUBE)] == [[4, 5, 7, 6]]


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("m.csv", GRAY[:-4], 4, "2 is missing"),
        ("m.csv", GRAY + "1,0\n", 6, "second time"),
        ("m.csv", GRAY.replace("5", "8"), 3, "no node '8'"),
        ("m.csv", "guest,host,copy\n0,0,a\n1,1,a\n2,3,a\n3,2,a\n0,4,b\n", 6, "1 is missing"),
        ("m.map", "3\n0 0\n1 1\n2 3\n", 4, "3 is missing"),
        ("m.map", "4\n0 0\n1 1\n2 3\n", 4, "announces 4"),
        ("m.map", "4\n0 0\n1 1\n1 3\n3 2\n", 4, "second time"),
        ("m.map", "4\n0 0\n1 99\n2 3\n3 2\n", 3, "no processor 99"),
        ("m.map", "4\n1 0\n2 1\n3 3\n4 2\n", 5, "no vertex 4"),
        ("m.map", "4\n0 0\n1 -1\n2 3\n3 2\n", 3, "'-1'"),
        ("m.map", f"4\n0 0\n1 {2**64 + 1}\n2 3\n3 2\n", 3, "digits"),
        ("m.map", "0\n", 1, "0 is missing"),
        ("m.json", "[]", 1, "list of copies"),
        ("m.json", "[[0, 4],\n[1, 5]]", 2, "2 is missing"),
        ("m.json", "[[\n[0, 0],\n[1, true]]]", 3, "pair 2 of copy 1"),
        ("m.json", "[[\n[0, 0],\n[0, 1]]]", 3, "second time"),
    ],
)
def test_a_bad_map_is_refused(tmp_path, name, text, line, cause):
    assert cause in refusal(read_map, saved(tmp_path, name, text), line, RING, CUBE)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".map"])
@pytest.mark.parametrize(
    "host", ["torus:5x3x2", "hex-cell:2", nx.path_graph("=abcdefghi"), nx.path_graph(range(9, 30, 2))]
)
def test_maps_read_back(tmp_path, suffix, host):
    guest, host, images = load_network("mesh:3x2"), load_network(host), [8, 0, 3, 3, 1, 7]
    write_map(path := tmp_path / f"m{suffix}", guest, host, [np.array(images)])
    assert [copy.tolist() for copy in read_map(path, guest, host)] == [images]


def test_a_name_that_looks_like_a_remark_reads_back(tmp_path):
    network = load_network(nx.path_graph(["spine # ", "Voltaire 4036 # 12", 'a,"b"']))
    write_map(path := tmp_path / "m.csv", network, network, [np.array([1, 2, 0])])
    assert read_map(path, network, network)[0].tolist() == [1, 2, 0]


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_copies_in_a_host_of_more_than_a_word(tmp_path, suffix):
    host, copies = load_network("hypercube:80"), [[2**79 + i for i in range(4)], [0, 1, 3, 2]]
    write_map(path := tmp_path / f"m{suffix}", RING, host, [np.array(copy, object) for copy in copies])
    assert [copy.tolist() for copy in read_map(path, RING, host)] == copies
    for bad in copies, copies[:1]:
        with pytest.raises(InputError, match="Scotch"):
            write_map(tmp_path / "big.map", RING, host, [np.array(copy, object) for copy in bad])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["map.csv", "map.json"])
def test_the_stored_maps_are_still_read(name):
    copies = read_map(STORED / name, load_network(nx.path_graph(["=a", "b", 7])), load_network("mesh:2x3"))
    assert [copy.tolist() for copy in copies] == [[0, 1, 2], [5, 4, 3]]


@pytest.mark.parametrize(
    ("text", "sides", "wraps"),
    [
        ("mesh2D 5 3", (5, 3), False),
        ("TORUS2d\n4\n3", (4, 3), True),
        ("torus3D 4 2 1", (4, 2, 1), True),
        ("meshXD 4 2 1 3 2", (2, 1, 3, 2), False),
        ("hcub 3", (2, 2, 2), False),
        ("cmplt 3", (3,), True),
    ],
)
def test_targets_number_their_processors_with_x_fastest(tmp_path, text, sides, wraps):
    target = load_network(saved(tmp_path, "t.tgt", text))
    # networkx reverses the axes, so its sorted nodes have x last, and fastest.
    grid = nx.convert_node_labels_to_integers(nx.grid_graph(sides, periodic=wraps), ordering="sorted")
    grid.remove_edges_from(list(nx.selfloop_edges(grid)))
    assert is_same_graph(target, grid)
    assert target.family is None
    tail, head = np.array(list(itertools.product(grid, grid))).T
    hops = [nx.shortest_path_length(grid, *pair) for pair in zip(tail, head, strict=True)]
    assert target.linked_in_bulk(tail, head).tolist() == [count == 1 for count in hops]
    assert all(target.linked(u, v) for u, v in grid.edges)
    assert target.distance(tail, head).tolist() == hops


def test_a_built_in_grid_is_numbered_as_scotchs_own(tmp_path):
    topocert.convert("mesh:5x3", guest := tmp_path / "g.grf")
    same = saved(tmp_path, "m.map", "15\n" + "".join(f"{v} {v}\n" for v in range(15)))
    for host in "mesh:5x3", saved(tmp_path, "t.tgt", "mesh2D 5 3"):
        assert topocert.score(guest, host, same).facts["dilation"] == 1
        assert topocert.score("mesh:5x3", host, same).facts["dilation"] == 1


def test_labels_and_weights_count_and_so_do_unused_processors(tmp_path):
    guest, target = saved(tmp_path, "g.grf", TRIANGLE), saved(tmp_path, "t.tgt", "hcub 3")
    topocert.convert(guest, copy := tmp_path / "copy.grf")
    for graph in guest, copy:
        facts = topocert.score(graph, target, saved(tmp_path, "m.map", "3\n10 0\n20 7\n30 1\n")).facts
        assert (facts["dilation"], facts["dilation_sum"], facts["weighted_dilation_sum"]) == (3, 6, 20)
        facts = topocert.score(graph, target, saved(tmp_path, "m.map", "3\n10 0\n20 7\n30 0\n")).facts
        assert (facts["load"], facts["weighted_load"]) == (2, 6)


@pytest.mark.parametrize("base", [0, 1, 100000])
def test_vertices_count_from_the_base_whatever_the_lines(tmp_path, base):
    a, b, c = range(base, base + 3)
    graph = load_network(saved(tmp_path, "g.grf", f"0 3 4 {base} 000 1\n{b} 2 {c}\n{a} 1 {b}"))
    assert links_of(graph) == both_ways((a, b), (b, c))
    assert topocert.score(graph, graph, saved(tmp_path, "m.map", f"3\n{a} {c}\n{b} {b}\n{c} {a}"), dilation=1)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("g.grf", "0\n2 2\n", 2, "ends before"),
        ("g.grf", "1\n2 2\n0 000\n1 1\n1 0\n", 1, "starts with 0"),
        ("g.grf", "0\n2 2\n0 002\n1 1\n1 0\n", 3, "flags"),
        ("g.grf", "0\n2 4\n0 000\n1 1\n1 0\n", 2, "list 2"),
        ("g.grf", "0\n999999999999 2\n0 000\n1 1\n1 0\n", 5, "ends after 2"),
        ("g.grf", "0\n2 2\n0 000\n1 1\n1 0\n0\n", 6, "goes on"),
        ("g.grf", "0\n2 2\n0 000\n1 1\n1 2\n", 5, "no vertex"),
        ("g.grf", "0\n2 2\n0 000\n1 1\n1 1\n", 5, "itself"),
        ("g.grf", "0\n2 4\n0 000\n2 1 1\n2 0 0\n", 4, "twice"),
        ("g.grf", "0\n3 2\n0 000\n1 1\n0\n1 0\n", 4, "does not list"),
        ("g.grf", "0\n2 2\n0 010\n1 5 1\n1 6 0\n", 4, "another weight"),
        ("g.grf", "0\n2 0\n0 100\n7 0\n7 0\n", 5, "label 7"),
        ("t.tgt", "\nring 4", 2, "not 'ring'"),
        *(("t.tgt", f"{kind} 1 2 1", 1, f"'{kind}' is not read") for kind in OTHER_TARGETS),
        ("t.tgt", "tleaf 2 4 1 2", 1, "the children and the cost"),
        ("t.tgt", "tleaf 2 4 1 1 1", 1, "at least 2 children"),
        ("t.tgt", "tleaf 1 4 0", 1, "cost of at least 1"),
        ("t.tgt", "cmpltw 3 1 2", 1, "3 positive"),
        ("t.tgt", "cmpltw 2 1 0", 1, "2 positive"),
        ("t.tgt", "mesh2D 4", 1, "2 positive"),
        ("t.tgt", "torus2D 4 0", 1, "2 positive"),
    ],
)
def test_a_bad_scotch_file_is_refused(tmp_path, name, text, line, cause):
    assert cause in refusal(load_network, saved(tmp_path, name, text), line)


def test_a_tleaf_adds_the_cost_of_each_level_as_gmtst_does(tmp_path):
    target = saved(tmp_path, "t.tgt", "tleaf 2 2 10 3 1")
    score = partial(topocert.score, "ring:6", target, dict(enumerate([0, 1, 3, 2, 4, 5])))
    facts = score(dilation=11).facts
    assert (facts["dilation"], facts["dilation_sum"]) == (11, 46)  # gmtst 7.0.3 gives 46.
    assert "congestion" not in facts and score(dilation=11)
    assert score(dilation=10).counterexample["distance"] == 11
    weighted = topocert.score(saved(tmp_path, "g.grf", TRIANGLE), target, {10: 0, 20: 5, 30: 0}).facts
    assert (weighted["dilation_sum"], weighted["weighted_load"]) == (22, 6)


def test_what_needs_links_is_refused_on_a_tleaf(tmp_path):
    target = saved(tmp_path, "t.tgt", "tleaf 1 4 3")
    score = partial(topocert.score, "ring:4", target, lambda node: node)
    for ask in (
        partial(score, congestion=1),
        partial(score, certificate=tmp_path / "c.json"),
        partial(topocert.embed, "ring:3", target),
        partial(topocert.deadlock, target),
        partial(topocert.info, target),
    ):
        with pytest.raises(topocert.InputError, match="tleaf target"):
            ask()


def test_a_weighted_complete_graph_says_that_its_weights_play_no_part(tmp_path):
    target = load_network(saved(tmp_path, "t.tgt", "cmpltw 4 7 1 2 2"))
    assert is_same_graph(target, nx.complete_graph(4)) and "weights play no part" in target.reading
