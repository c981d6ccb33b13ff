"""Flows, tables, maps and loads are read as they were meant, or refused. Nothing that matters is passed over."""

import itertools

import networkx as nx
import pytest
from files import refusal, saved

import topocert
from topocert import InputError
from topocert.formats.tables.flows import read_flows
from topocert.formats.tables.loads import read_loads
from topocert.formats.tables.maps import read_map
from topocert.formats.tables.routing_tables import read_routing_table
from topocert.names import load_network

RING, CUBE = load_network("ring:4"), load_network("hypercube:3")
PAIRS = list(itertools.permutations(range(4), 2))
ALONG_THE_PATH = [f"{u},{t},{u + (1 if t > u else -1)}" for u, t in PAIRS]
CLOCKWISE = [f"{u},{t},{(u + 1) % 4}" for u, t in PAIRS]


def lines(header, rows, suffix=""):
    return header + "\n" + "".join(f"{row}{suffix}\n" for row in rows)


def flows_of(tmp_path, text, network=RING):
    flows = read_flows(saved(tmp_path, "f.csv", text), network)
    return sorted(zip(flows.source.tolist(), flows.dst.tolist(), strict=True))


@pytest.mark.parametrize("title", ["priority", "vc", "via", "flow class", "reply to", "dst2"])
def test_an_unknown_column_of_flows_is_refused_by_name(tmp_path, title):
    path = saved(tmp_path, "f.csv", f"Flows\nsrc,dst,{title}\n0,2,1\n")
    assert f"'{title}' is not known" in refusal(read_flows, path, 2, RING)


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"src,dst,{t}\n0,2,1\n1,3,1\n"
            for t in ("Rate (Gb/s)", "rate_mbps", "FlowID", "Comment", "note 2")
        ),
        "src,dst,class\n0,2,\n1,3,\n",
        "Unnamed: 0,src,dst\n7,0,2\n3,1,3\n",
        "#,src,dst\n1,0,2\n2,1,3\n",
        "Version,1\nsrc,dst\n0,2\n1,3\n",
        "# src dst rate\n0 2 0.1\n1 3 0.1\n",
        "# made by gen.py\n# dst src\n2 0\n3 1\n",
        "# from src to dst\n0,2\n1,3\n",
        "# from here to there\n0,2\n1,3\n",
    ],
)
def test_what_has_no_bearing_on_flows_is_accepted(tmp_path, text):
    assert flows_of(tmp_path, text) == [(0, 2), (1, 3)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("src,,dst\n0,1,2\n", 1, "column 2 has no name"),
        (",src,dst\nreply,0,2\nreply,1,3\n", 1, "column 1 has no name"),
        ("src,dst,endpoint\n0,2,1\n", 1, "not both"),
        ("src,endpoint\n0,2\n1,3\n", 1, "not both"),
        ("0,2,1\n1,3,1\n", 1, "expected a header"),
        ("0,2\n1,3,1\n", 2, "more than 2 cells"),
        ("1 3\nsrc,dst\n0,2\n", 1, "above the header"),
        ("1,9\nsrc,dst\n0,2\n", 1, "above the header"),
        ("endpoint\n1\n3\nsrc,dst\n0,2\n", 2, "above the header"),
        ("# columns: destination, source\n2,0\n", 1, "dst before src"),
        ("# src dst priority\n0 2 1\n", 1, "'priority'"),
        ('src,dst,note\n0,2,bulk\n1,3,"\n2,0,"\n', 3, "takes in the rows"),
    ],
)
def test_flows_that_might_mean_more_are_refused(tmp_path, text, line, cause):
    assert cause in refusal(read_flows, saved(tmp_path, "f.csv", text), line, RING)


def test_nodes_that_are_named_like_columns(tmp_path):
    network = load_network(nx.path_graph(["source", "r", "target"]))
    path = saved(tmp_path, "f.csv", "target,source\nr,target\n")
    assert "header or a flow" in refusal(read_flows, path, 1, network)
    assert flows_of(tmp_path, "src,dst\ntarget,source\n", network) == [(2, 0)]
    assert "above" in refusal(read_flows, saved(tmp_path, "f.csv", "r,tagret\nsrc,dst\nr,target"), 1, network)
    topocert.convert(graph := nx.path_graph(["node", "next", "dst"]), table := tmp_path / "t.csv", "shortest")
    assert topocert.paths(graph, table)


@pytest.mark.parametrize(
    ("network", "name", "cause"),
    [
        ("hypercube:4", "0011", "binary"),
        ("ring:2000", "1.000", "thousands"),
        ("ring:16", "1_0", "coordinates"),
        (nx.path_graph([0, "ab", "AB"]), "Ab", "no node"),
        (nx.path_graph([0, 1, "1"]), "1", "more than one node"),
        (nx.path_graph([0, 123457000000]), "1.23457E+11", "no node"),
    ],
)
def test_a_name_that_reads_two_ways_is_refused(tmp_path, network, name, cause):
    path = saved(tmp_path, "f.csv", f"src,dst\n0,{name}\n")
    assert cause in refusal(read_flows, path, 2, load_network(network))


@pytest.mark.parametrize(("name", "node"), [("011", 11), ("0b0011", 3), ("1.000", 1), ("1e+01", 10)])
def test_a_number_that_reads_one_way_is_accepted(tmp_path, name, node):
    assert flows_of(tmp_path, f"src,dst\n0,{name}\n", load_network("ring:100")) == [(0, node)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        *((lines(f"node,dst,next,{t}", ALONG_THE_PATH, ",1"), 1, f"'{t}'") for t in ("prv", "vl", "backup")),
        ("node,,dst,next\n0,1,2,1\n0,3,2,3\n", 1, "column 2 has no name"),
        ("node,dst,next,cost\n0,2,1,1\n0,2,3,5\n", 3, "'cost' may rank"),
        (lines("node,dst,next", ["2,2,3", *ALONG_THE_PATH]), 2, "sends it on"),
        ("node,dst,next,prev\n0,*,1,*\n0,3,3,2\n", 3, "no link leads from there"),
        ("node,dst,next,vc,next_vc\n0,2,1,0,1\n0,1,1,0,*\n", 3, "must be a number"),
    ],
)
def test_a_table_that_might_be_another_routing_is_refused(tmp_path, text, line, cause):
    assert cause in refusal(read_routing_table, saved(tmp_path, "t.csv", text), line, RING)


@pytest.mark.parametrize(
    "text",
    [
        lines("node,dst,next,Hop count", ALONG_THE_PATH, ",1"),
        lines("node,dst,next", [*ALONG_THE_PATH, *(f"{u},{u},0" for u in range(4))]),
        lines("node,dst,next", [*ALONG_THE_PATH, *(f"{u},{u},{u}" for u in range(4))]),
    ],
)
def test_what_has_no_bearing_on_routes_is_accepted(tmp_path, text):
    assert topocert.deadlock(RING, saved(tmp_path, "t.csv", text))


def test_a_second_virtual_network_does_not_go_unchecked(tmp_path):
    rows = [f"{row},0,0" for row in ALONG_THE_PATH] + [f"{row},1,1" for row in CLOCKWISE]
    table = saved(tmp_path, "t.csv", lines("node,dst,next,vc,next_vc", rows))
    assert "packets start on 0" in refusal(read_routing_table, table, 14, RING)


@pytest.mark.parametrize(("rows", "verdict"), [("a,b,r\n", "refuted"), ("a,b,r\nr,b,b\n", "holds")])
def test_who_gave_flows_is_not_told_to_give_them(tmp_path, rows, verdict):
    table = saved(tmp_path, "t.csv", "node,dst,next\n" + rows)
    result = topocert.deadlock(nx.path_graph("arb"), table, flows=saved(tmp_path, "f.csv", "a,b\n"))
    assert result.verdict == verdict
    assert "--flows" not in str(result)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("m.csv", "guest,host,host2\n0,0,7\n1,1,7\n2,3,7\n3,2,7\n", 1, "'host2'"),
        ("m.csv", "# each host, then its guest\n0,0\n1,1\n2,3\n3,2\n", 1, "host before guest"),
        ("m.csv", "4,0\n5,1\n7,2\n6,3\n", 1, "wrong way round"),
        ("m.json", "[[4, 0], [5, 1], [7, 2], [6, 3]]", 1, "wrong way round"),
        ("m.json", '{"0": 7, "0": 0, "1": 1, "2": 3, "3": 2}', 1, "pairs"),
    ],
)
def test_a_map_that_might_be_another_is_refused(tmp_path, name, text, line, cause):
    assert cause in refusal(read_map, saved(tmp_path, name, text), line, RING, CUBE)


def test_any_comment_above_a_map_may_name_its_columns(tmp_path):
    path = saved(tmp_path, "m.csv", "# by hand\n# host guest\n1 0\n2 1\n3 2\n0 3\n")
    assert read_map(path, RING, RING)[0].tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize(
    ("loads", "cause"),
    [("1,000 2 3", "not '1,000'"), ("4,0;2,0", "has 2 loads"), ({3, 2, 1, 0}, "a list"), (b"4000", "a list")],
)
def test_loads_that_read_two_ways_are_refused(loads, cause):
    with pytest.raises(InputError, match=cause):
        read_loads(loads, RING)


def test_an_unknown_column_of_loads_is_refused(tmp_path):
    assert "'capacity'" in refusal(read_loads, saved(tmp_path, "l.csv", "node,load,capacity\n0,4,2"), 1, RING)


def test_loads_with_an_index_follow_it():
    class Series(list):
        """As in pandas, it iterates over its values, and is no Mapping."""

        def items(self):
            return zip([3, 2, 1, 0], self, strict=True)

    assert read_loads(Series([9, 0, 0, 0]), RING) == [0, 0, 0, 9]


def test_python_objects_are_read_as_strictly_as_files():
    with pytest.raises(topocert.InputError, match="places a guest node twice"):
        topocert.score("ring:4", "ring:4", {0: 2, "0": 0, 1: 1, 2: 2, 3: 3}, dilation=1)
    with pytest.raises(topocert.InputError, match="could be the node 11, or be in binary"):
        topocert.paths("hypercube:4", flows=[("0", "0011")])
    with pytest.raises(topocert.InputError, match="the flows are a CSV file or pairs"):
        topocert.deadlock("path:3", flows={(0, 2): "reply"})
