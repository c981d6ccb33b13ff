import csv
import itertools
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from files import refusal, saved, ways_to_save
from random_tables import random_routing

import topocert
from topocert import Hop, InputError
from topocert.algorithms.routing.table import TableRouting
from topocert.formats.node_names import NodeNames
from topocert.formats.tables.flows import read_flows
from topocert.formats.tables.routing_tables import read_routing_table
from topocert.formats.tables.table_writing import write_routing_table
from topocert.names import load_network
from topocert.verify.graphs.links import NONE
from topocert.verify.routing import State, States

STORED = Path(__file__).parents[1] / "fixtures" / "formats-1"
RING = load_network("ring:5")
HOPS = [(u, t, (u + (1 if (t - u) % 5 < 3 else -1)) % 5) for u, t in itertools.permutations(range(5), 2)]
SHORTEST = "node,dst,next\n" + "".join(f"{u},{t},{v}\n" for u, t, v in HOPS)


def summary(result):
    found = result.counterexample or {}
    return result.verdict, found.get("kind"), result.facts.get("channels"), result.facts.get("dependencies")


@pytest.mark.parametrize(
    "text", [*ways_to_save(SHORTEST).values(), "# " + SHORTEST, SHORTEST + "2,2,local\n"]
)
def test_a_table_however_it_is_saved(tmp_path, text):
    routing = read_routing_table(saved(tmp_path, "t.csv", text), RING)
    assert all(routing.hops(State(u, t, u, u, 0)) == (Hop(v),) for u, t, v in HOPS)


def test_a_ring_in_graphml_deadlocks_until_it_has_a_dateline(tmp_path):
    nx.write_graphml(nx.cycle_graph(5), ring := tmp_path / "ring.graphml")
    cycle = topocert.deadlock(ring, saved(tmp_path, "t.csv", SHORTEST)).counterexample["cycle"]
    assert [step["flow"] for step in cycle] == [[i, (i + 2) % 5] for i in range(5)]
    rows = [f"{u},{t},{v},{vc},{int(vc or {u, v} == {0, 4})}\n" for u, t, v in HOPS for vc in (0, 1)]
    table = saved(tmp_path, "t.csv", "node,dst,next,vc,next_vc\n" + "".join(rows))
    assert summary(topocert.deadlock(ring, table)) == ("holds", None, 12, 10)


@pytest.mark.parametrize(
    ("row", "cause"), [("", "no-hop"), *((f"1,2,{to}\n", "not-a-link") for to in ("4", "1", "99", "x", ""))]
)
def test_a_hole_or_a_hop_over_no_link_is_a_refutation(tmp_path, row, cause):
    table = saved(tmp_path, "t.csv", SHORTEST.replace("1,2,2\n", row))
    found = topocert.deadlock(RING, table, flows=[(0, 2)]).counterexample
    assert (found["kind"], found["cause"], found["at"], found["path"]) == ("undelivered", cause, 1, [0, 1])


def test_routers_without_an_endpoint_count_until_the_flows_leave_them_out(tmp_path):
    rows = [f"{u},{t},{v}\n" for u, t, v in HOPS if t != 4]
    table = saved(tmp_path, "t.csv", "node,dst,next\n" + "".join(rows))
    result = topocert.deadlock(RING, table)
    assert result.counterexample["flow"][1] == 4
    assert "No row has the dst 4" in str(result)
    result = topocert.deadlock(RING, table, flows=saved(tmp_path, "f.csv", "Endpoint\n0\n1\n2\n3\n"))
    assert result
    assert "4 endpoints" in result.scope


def test_wildcards_and_default_routes(tmp_path):
    text = "node,dst,src,next\n0,*,,1\n0,4,*,4\n1,3,0,2\n1,3,1,0\n1,3,1,2\n1,3,1,2\n"
    routing = read_routing_table(saved(tmp_path, "t.csv", text), RING)
    expected = {(0, 2, 0): [1], (0, 4, 3): [4], (1, 3, 0): [2], (1, 3, 1): [0, 2], (1, 3, 2): []}
    for (node, dst, src), hops in expected.items():
        assert [hop.next for hop in routing.hops(State(node, dst, src, node, 0))] == hops


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("0,1,1\n0,2,1\n", 1, "header"),
        ("node,dst,next\n", 1, "no rows"),
        ("node,dst,next\n1,1,1\n", 1, "no packet"),
        ("node,dst,next\n0,1,1\n0,2", 3, "only 2 of 3"),
        ("node,dst,next\n0,1,1\n7,2,1", 3, "no node '7'"),
        ("node,dst,next\n0,1,1\n#REF!,2,1", 3, "#REF!"),
        ("node,dst,next\n0,,1\n", 2, "blank"),
        ("0,1,1\nnode,dst,next\n0,2,1\n", 1, "above the header"),
        ("node,dst,dest,next\n0,1,1,1\n", 1, "both give dst"),
        ("node,dst,next,vc\n0,1,1,0\n0,2,1,1\n", 3, "call the column next_vc"),
        ("node,dst,next,next_vc\n0,1,1,256\n", 2, "from 0 to 255"),
        ("node,dst,next,vc,next_vc\n0,1,1,0,1\n0,1,1,1,\n", 3, "must be a number"),
        ("node,dst,next,prev\n0,2,1,\n0,2,1,4\n", 3, "line 2"),
        ("node,dst,next,priority\n0,2,1,high\n0,2,4,low\n", 1, "'priority'"),
        ("node,dst,next,choice\n0,2,1,oblivious\n0,2,4,adaptive\n", 3, "every row"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused(tmp_path, text, line, cause):
    assert cause in refusal(read_routing_table, saved(tmp_path, "t.csv", text), line, RING)


def test_lines_are_counted_through_long_files_and_cells_of_several_lines(tmp_path):
    text = "node,dst,next,note\n" + '0,1,1,"a\nb"\n\n' * 700 + "0,9,1,\n"
    assert "'9'" in refusal(read_routing_table, saved(tmp_path, "t.csv", text), 2102, RING)


@pytest.mark.parametrize("seed", range(40))
def test_a_written_table_reads_back_to_the_same_verdict(tmp_path, seed):
    graph, function = random_routing(seed)
    topocert.convert(graph, table := tmp_path / "t.csv", function)
    assert summary(topocert.deadlock(graph, table)) == summary(topocert.deadlock(graph, function))


@pytest.mark.parametrize(
    ("network", "routing"), [("torus:4x3", "dateline"), ("hypercycle:7/2", "e-cube"), ("mesh:3x3", "ecmp")]
)
def test_built_in_routings_read_back(tmp_path, network, routing):
    topocert.convert(network, table := tmp_path / "t.csv", routing)
    assert summary(topocert.deadlock(network, table)) == summary(topocert.deadlock(network, routing))
    assert (read_routing_table(table, load_network(network)).choice == "oblivious") == (routing == "ecmp")


def test_a_table_for_some_flows_has_only_their_rows(tmp_path):
    assert topocert.convert(RING, table := tmp_path / "t.csv", "e-cube", flows=[(0, 2)]).facts["rows"] == 2
    assert table.read_text() == "node,dst,next\n0,2,1\n1,2,2\n"


def test_names_stay_text_in_a_spreadsheet_and_read_back(tmp_path):
    names = ["=1+1", "'=1+1", "@A1", "+x", "-x", "*", "#1", " a", "a", "A", "", "x,\n#y", "node"]
    topocert.convert(graph := nx.path_graph(names), table := tmp_path / "t.csv", "shortest")
    with table.open(newline="") as file:
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    assert topocert.paths(graph, table, minimal=True)


def test_a_hop_over_no_link_is_still_one_in_the_table(tmp_path):
    graph = nx.path_graph(["a", ""])
    topocert.convert(graph, table := tmp_path / "t.csv", lambda node, dst: "b" if node == "a" else dst)
    assert topocert.paths(graph, table).counterexample["cause"] == "not-a-link"


@pytest.mark.parametrize("form", ['"{},{}"', "({}, {})", '"[{}, {}]"', "{} {}"])
def test_coordinates_may_be_written_in_several_ways(tmp_path, form):
    rows = [((0, 0), (0, 1), (0, 1)), ((0, 1), (0, 0), (0, 0))]
    text = "node,dst,next\n" + "".join(",".join(form.format(*a) for a in row) + "\n" for row in rows)
    assert topocert.paths("mesh:1x2", saved(tmp_path, "t.csv", text))


def test_ports_tell_parallel_links_apart(tmp_path):
    network = load_network(nx.MultiGraph([*nx.cycle_graph(5).edges] * 2))
    # The first hop is on port 0 and the second on port 1, so no packet waits for a first hop.
    rows = [f"{u},{t},{v},{u},0\n{u},{t},{v},{(2 * u - v) % 5},1\n" for u, t, v in HOPS]
    table = saved(tmp_path, "t.csv", "node,dst,next,prev,port\n" + "".join(rows))
    write_routing_table(copy := tmp_path / "copy.csv", read_routing_table(table, network))
    assert (
        summary(topocert.deadlock(network, table))
        == summary(topocert.deadlock(network, copy))
        == ("holds", None, 20, 10)
    )
    assert topocert.deadlock(network, saved(tmp_path, "t.csv", SHORTEST)).verdict == "refuted"
    assert "0 or 1" in refusal(
        read_routing_table, saved(tmp_path, "t.csv", "node,dst,next,port\n0,1,1,2"), 2, network
    )


def test_a_table_from_arrays_offers_nothing_beyond_its_rows():
    network = load_network("ring:1000")
    node, dst = np.array([5, 5, 7]), np.array([9, 9, 2])
    routing = TableRouting(network, "t", States(node, dst, None, None, None), np.array([10, 11, NONE]))
    offers = routing.offers(States(np.array([999, 7, 0, 5]), np.array([999, 2, 0, 9]), None, None, None))
    assert (offers.state.tolist(), offers.link.tolist()) == ([1, 3, 3], [NONE, 10, 11])


FLOWS = "src,dst\n0,2\n1,2\n3,2\n4,2\n"


@pytest.mark.parametrize(
    "text", [*ways_to_save(FLOWS).values(), FLOWS[8:], "to,from\n2,*\n", "# dst src\n2 *\n"]
)
def test_flows_however_they_are_saved(tmp_path, text):
    flows = read_flows(saved(tmp_path, "f.csv", text), RING)
    assert (flows.source.tolist(), flows.dst.tolist()) == ([0, 1, 3, 4], [2] * 4)


@pytest.mark.parametrize(
    ("text", "line"),
    [("src,dst\n1,1\n", 2), ("9,1\n0,1\n", 1), ("src,dst\n0,1\n#N/A,1\n", 3), ("src,dst\n0,\n", 2)],
)
def test_no_flow_is_dropped(tmp_path, text, line):
    assert refusal(read_flows, saved(tmp_path, "f.csv", text), line, RING)


def test_a_table_too_large_to_read_back_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="above the limit"):
        topocert.convert("ring:20000", tmp_path / "t.csv", "e-cube")


def test_the_stored_table_is_still_read():
    """A triangle in which every packet goes by way of the third node, on a new virtual channel."""
    graph = nx.MultiGraph([("=a", "b, c"), ("b, c", (0, 1)), ((0, 1), "=a"), ((0, 1), "=a")])
    result = topocert.deadlock(graph, STORED / "table.csv")
    assert summary(result) == ("holds", None, 14, 8)
    assert read_routing_table(STORED / "table.csv", load_network(graph)).choice == "oblivious"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("node,dst,next,prev_port\n0,1,1,0\n0,1,2,1\n", "line 2: prev_port is a port of the node prev"),
        ("node,dst,next,prev,prev_port\n0,1,1,2,0\n0,1,2,*,1\n", "line 3: prev_port is a port of"),
        ("node,dst,next,prev,prev_port\n0,1,1,2,0\n0,1,2,2,1\n", "line 3: .* only one link there"),
        ("node,dst,next,port\n0,1,1,a\n0,2,2,b\n0,2,1,c\n", "line 4: .* only one link there"),
    ],
)
def test_ports_that_cannot_be_followed_are_not_passed_over(text, complaint, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(topocert.InputError, match=complaint):
        topocert.deadlock("ring:3", tmp_path / "t.csv")


@pytest.mark.parametrize(
    "name", ["ring:5", "mesh:3x2", "mesh:4", "hex-cell:2", "star:3", "star-cube:1,3", "hypercube:70"]
)
def test_names_found_together_are_those_found_one_by_one(name):
    names = NodeNames(network := load_network(name))
    parts = ["0", "1", "2", "3", "07", "9" * 18]
    texts = [",".join(p) for length in range(5) for p in itertools.product(parts, repeat=length)]
    texts = [text for text in texts if text.count(",") <= (network.numbering.length or 1)] + ["0x1", "(1, 1)"]
    assert names.numbers(texts).tolist() == list(map(names.number, texts))
    assert len(set(names.numbers(texts))) > 3


def test_a_table_of_directions_is_refused_and_not_refuted(tmp_path):
    path = saved(tmp_path, "t.csv", "node,dst,next\n0,1,\n1,0,West\n")
    assert "not a port or a direction" in refusal(read_routing_table, path, 3, load_network("path:2"))


def test_a_name_is_not_cut_short_as_a_comment(tmp_path):
    network = load_network(nx.path_graph(["a", "a # b", "c"]))
    flows = read_flows(saved(tmp_path, "f.csv", "src,dst\nc,a # b\nc,a # the far end\n"), network)
    assert flows.count == 2


def test_a_flow_with_a_wildcard_is_not_taken_for_a_title(tmp_path):
    ring = load_network("ring:4")
    assert "above the header" in refusal(read_flows, saved(tmp_path, "f.csv", "*,0\nsrc,dst\n1,3\n"), 1, ring)
    assert read_flows(saved(tmp_path, "f.csv", "*,0\n1,3\n"), ring).count == 4


def test_convert_names_the_option_that_a_table_needs(tmp_path):
    written = topocert.convert("mesh:3x3", table := tmp_path / "duato.csv", "duato")
    buffers = written.details[-1].rstrip(".").partition("--buffers ")[2]
    assert topocert.deadlock("mesh:3x3", table).verdict == "unknown"
    assert topocert.deadlock("mesh:3x3", table, buffers=buffers).verdict == "holds"
