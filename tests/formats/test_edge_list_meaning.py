"""An edge list is read as it was meant or refused, and a written network reads back in the same order."""

import networkx as nx
import pytest
from files import both_ways, links_of, refusal, saved

import topocert
from topocert.names import load_network

ONE_WAY = [(0, 1), (1, 2), (2, 0)]
TWO_WAY = both_ways(*ONE_WAY)


def ring(top="", after="", separator=" "):
    return top + "".join(f"{u}{separator}{v}{after}\n" for u, v in ONE_WAY)


def column(title, value):
    return ring(f"source,target,{title}\n", f",{value}", ",")


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (ring("# my ring\n# Directed\n"), ONE_WAY),
        (ring("% my ring\n% asym unweighted\n"), ONE_WAY),
        (ring("# directed: true\n"), ONE_WAY),
        (ring("*Arcs\n"), ONE_WAY),
        (ring("# directed: false\n"), TWO_WAY),
        (ring("# An undirected ring\n"), TWO_WAY),
        (ring(after=" {'weight': 2, 'directed': True}"), ONE_WAY),
        (ring(after=" {'weight': np.float64(0.5), 'directed': False}"), TWO_WAY),
        (column("type", "simplex"), ONE_WAY),
        (column("dir", "one-way"), ONE_WAY),
        (column("Link type", "full duplex"), TWO_WAY),
        (column("type", "copper"), TWO_WAY),
        (column("status", "Up"), TWO_WAY),
        (column("Speed (Gb/s),src_port,Port B,note", "100,0,1,down"), TWO_WAY),
        (ring("switch_a,switch_b\n", separator=","), TWO_WAY),
        (ring("u v\n"), TWO_WAY),
        ("node1,node2\na,b\nb,c\n", both_ways(("a", "b"), ("b", "c"))),
        ("sw1,sw2\nsw2,sw3\n", both_ways(("sw1", "sw2"), ("sw2", "sw3"))),
    ],
)
def test_what_a_list_says_of_its_links(tmp_path, text, links):
    assert links_of(load_network(saved(tmp_path, "g.txt", text))) == links


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (ring("# These links are one-way\n"), 1, "which links are one-way"),
        (ring("My directed ring\n"), 1, "which links are one-way"),
        (ring() + "# Directed\n2 3\n", 4, "which links are one-way"),
        (ring("# directed: perhaps\n"), 1, "which links are one-way"),
        (ring() + "2 3  # simplex\n", 4, "which links are one-way"),
        (ring() + "1 0\n", 2, "others in both"),
        (column("type", "sx"), 2, "type is 'sx'"),
        (column("plane", "1"), 1, "'plane' is not known"),
        (column("target2", "1"), 1, "'target2' is not known"),
        (ring(after=" {'plane': 1}"), 1, "'plane' is not known"),
        (column("directed,type", "true,duplex"), 2, "another two-way"),
        (column("weight", "1") + "0,3,0\n", 5, "may be no link"),
        (column("cost", "1") + "0,3,inf\n", 5, "may be no link"),
        (ring(after=" 0.5") + "0 3 0.0\n", 4, "may be no link"),
        (column("status", "up") + "0,3,down\n", 5, "may be no link"),
        ("0 1\n1 2\n2 3,4\n3 0\n", 3, "list of neighbours"),
        ('source,target\nA,B\nB,"C, D"\nC,A\n', 3, "list of neighbours"),
        ("source,target\ns1,s2\ns2,h1 h2\n", 3, "list of neighbours"),
        ("0,1\n0,2\n2,1\n1,3\n3,0\n", 1, "pandas"),
        ("0,1\na,b\nb,c\n", 1, "a header"),
        ("node1,node2\nnode3,node4\nnode4,node5\n", 1, "a header"),
        ("nodes 4\nedges 4\n1 2\n2 3\n3 4\n4 1\n", 1, "a title"),
        (ring() + "total 2\n", 4, "a title"),
        ("leaf,spine\n0,1\n1,0\n2,0\n", 1, "two kinds of node"),
        ("source,target\nsw1,sw2\nsw2,SW1\n", 3, "slip for 'sw1'"),
        ("source,target\n1,2\n2,01\n", 3, "slip for '1'"),
    ],
)
def test_what_could_change_the_network_is_refused(tmp_path, text, line, cause):
    assert cause in refusal(load_network, saved(tmp_path, "g.txt", text), line)


@pytest.mark.parametrize("suffix", [".csv", ".edges", ".tsv", ".graphml", ".gml", ".dot", ".json"])
@pytest.mark.parametrize(
    "names",
    [
        ["a", "b--", "simplex", "d"],
        ["source", "x", "target", "y"],
        ["NA", "1", "2", "3"],
        ["a", "A", "a,b", "b"],
        ["1", "01", "2", "1.0"],
        ["1.0", "2.0", "3.0", "4.0"],
        [3, 1, 2, 0],
        [1, 2, 4, 7],
    ],
)
@pytest.mark.parametrize("pairs", [[(0, 2), (1, 3), (2, 1), (3, 0)], [(0, 1), (1, 2), (0, 3)]])
def test_a_written_network_reads_back_in_its_order(tmp_path, suffix, names, pairs):
    graph = nx.empty_graph(names)
    graph.add_edges_from((names[u], names[v]) for u, v in pairs)
    topocert.convert(graph, path := tmp_path / f"g{suffix}")
    network = load_network(path)
    assert list(network.addresses) == names
    assert links_of(network) == links_of(load_network(graph))


def test_a_list_of_nodes_that_is_out_of_date_is_refused(tmp_path):
    with pytest.raises(topocert.InputError, match="each node once"):
        load_network(saved(tmp_path, "g.txt", ring('# "nodes in order": [1, 0]\n')))


YED = 'Creator "yFiles" graph [ directed 1 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 graphics [ {} ] ] ]'


@pytest.mark.parametrize(
    ("name", "text", "links"),
    [
        ("g.gml", YED.format('fill "#000000"'), both_ways((0, 1))),
        ("g.gml", YED.format('targetArrow "standard"'), [(0, 1)]),
        ("g.gml", YED.format('sourceArrow "standard"'), [(1, 0)]),
        ("g.adjlist", "(0, 0) (0, 1)\n(0, 1)\n", both_ways(("(0, 0)", "(0, 1)"))),
        ("g.adjlist", "# mine\n# Directed\n0 1\n1\n", [(0, 1)]),
        (
            "g.gexf",
            '<gexf xmlns="http://www.gexf.net/1.3"><graph><nodes><node id="0"/><node id="1"/></nodes>'
            '<edges><edge source="0" target="1"/></edges></graph></gexf>',
            both_ways((0, 1)),
        ),
    ],
)
def test_files_as_other_programs_write_them(tmp_path, name, text, links):
    assert links_of(load_network(saved(tmp_path, name, text))) == links
