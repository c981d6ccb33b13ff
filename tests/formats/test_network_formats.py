"""Which format a file is taken for, the formats that are only read, and the sentence that says how."""

import networkx as nx
import pytest
import scipy.io
from files import both_ways, is_same_graph, links_of, saved

import topocert
from topocert import InputError
from topocert.names import load_network

RING = both_ways((1, 2), (2, 3), (3, 4), (4, 1))
MATRIX = "%%MatrixMarket matrix coordinate "
GEXF = (
    '<gexf xmlns="http://www.gexf.net/1.2draft"><graph><nodes><node id="1"/><node id="2"/><node id="3"/></nodes>'
    "<edges>{}</edges></graph></gexf>"
)
GRAPHML = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:x="urn:x" xmlns:y="http://www.yworks.com/xml/graphml">'
    '<graph edgedefault="directed"><node id="1"/><node id="2"/>{}</graph></graphml>'
)


def yed(source, target):
    arrows = f'<y:PolyLineEdge><y:Arrows source="{source}" target="{target}"/></y:PolyLineEdge>'
    return GRAPHML.format(f'<edge source="1" target="2"><data key="d">{arrows}</data></edge>')


@pytest.mark.parametrize(
    ("name", "text", "links"),
    [
        ("g.graph", "4 4\n2 4\n1 3\n2 4\n3 1\n", RING),
        (
            "g.metis",
            "% c\r\n5 4 111 2\r\n1 7 7 2 9 4 9\n1 7 7 1 9 3 9\n1 7 7 2 9 4 9\n1 7 7 3 9 1 9\n1 7 7",
            RING,
        ),
        ("g.graph", "3 1\n3\n\n1\n\n", both_ways((1, 3))),
        ("g.mtx", MATRIX + "pattern symmetric\n%\n4 4 4\n2 1\n3 2\n4 3\n4 1", RING),
        ("g.txt", MATRIX + "real general\n3 3 3\n1 2 .5\n2 1 2\n2 3 1e3\n", [(1, 2), (2, 1), (2, 3)]),
        ("g.mtx", "%%MatrixMarket matrix array integer general\n2 2\n0\n1\n0\n0\n", [(2, 1)]),
        ("g.net", "*Vertices 3\n*Arcs\n1 2\n1 3\n", [(1, 2), (1, 3)]),
        ("g.txt", "% c\n*vertices 4\n*Edgeslist\n1 2 4\n3 2 4\n", RING),
        ("g.net", '*Vertices 2\n1 "x"\n2 "x"\n*Arcs\n1 2 5\n*Edges\n1 2\n', [(1, 2), (1, 2), (2, 1)]),
        ("g.net", '*Vertices 2\n2 "a b" 0.1 0.2\n1 c\n*Arcs\n1 2\n', [("c", "a b")]),
        ("g.adjlist", "1 2 4\n2 1 3\n\n3 2 4  # c\n4 1 3\n", RING),
        ("g.adjlist", "1: 2, 4\n2: 3\n3: 4\n4:\n", RING),
        ("g.adj", "1,2,4\n2,3,\n3,4,\n4,,\n", RING),
        ("g.adjlist", "# Directed\n1 2\n2 1 3\n3\n", [(1, 2), (2, 1), (2, 3)]),
        (
            "g.xml",
            GEXF.format('<edge id="0" source="2" target="1" type="directed"/><edge source="3" target="2"/>'),
            [(2, 1), (2, 3), (3, 2)],
        ),
        (
            "g.gexf",
            GEXF.format('<edge id="0" source="1" target="2" type="mutual"/>' * 2),
            both_ways((1, 2), (1, 2)),
        ),
        ("g.graphml", yed("none", "none"), both_ways((1, 2))),
        ("g.graphml", yed("standard", "delta"), both_ways((1, 2))),
        ("g.graphml", yed("none", "standard"), [(1, 2)]),
        ("g.graphml", yed("standard", "none"), [(2, 1)]),
    ],
)
def test_links(tmp_path, name, text, links):
    assert links_of(load_network(saved(tmp_path, name, text))) == links


def test_an_element_of_another_namespace_is_no_node(tmp_path):
    assert load_network(saved(tmp_path, "g.graphml", GRAPHML.format('<x:node id="3"/>'))).size == 2


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_xml_is_in_the_encoding_that_it_declares(tmp_path, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + GRAPHML.format('<node id="é"/>')
    assert "é" in load_network(saved(tmp_path, "g.graphml", text.encode(encoding)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("suffix", [".gexf", ".net", ".adjlist", ".mtx"])
def test_what_the_libraries_write_is_read_whole(tmp_path, kind, suffix):
    graph, path = nx.empty_graph(range(1, 13), kind), tmp_path / f"g{suffix}"
    graph.add_edges_from((u + 1, v + 1) for u, v in nx.gnm_random_graph(11, 40, seed=1, directed=True).edges)
    if suffix == ".mtx":
        graph = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
        scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph))
    else:
        {".gexf": nx.write_gexf, ".net": nx.write_pajek, ".adjlist": nx.write_adjlist}[suffix](graph, path)
    if suffix == ".adjlist" and graph.is_directed():
        path.write_text("# Directed\n" + path.read_text())
    network = load_network(path)
    assert network.directed == graph.is_directed()
    assert is_same_graph(network, graph)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.graph", "1 2\n2 3\n3 1\n", "counts 1 vertices"),
        ("g.graph", "3 2\n2\n1 3\n1\n", "line 3: vertex 2 lists 3, which does not list it"),
        ("g.graph", "2 2\n2\n1\n", "counts 2 edges"),
        ("g.graph", "2 1\n1\n0\n", "from 1 to 2"),
        ("g.graph", "2 1 1\n2 5\n1\n", "lacks a weight"),
        ("g.mtx", MATRIX + "pattern general\n2 3 1\n1 2\n", "square"),
        ("g.mtx", MATRIX + "pattern general\n3 3 2\n1 2\n", "not valid Matrix Market"),
        ("g.mtx", MATRIX + "pattern general\n3 3 1\n1 2\n2 3\n", "not valid Matrix Market"),
        ("g.mtx", MATRIX + "pattern general\n3 3 1\n1 2 2 3\n", "line 3: '1 2 2 3' is not one entry"),
        ("g.mtx", MATRIX + "real general\n3 3 1\n1 2 0\n", "a link or none"),
        ("g.mtx", MATRIX + "real general\n3 3 99999999999\n", "too short"),
        ("g.mtx", MATRIX + "real general\n9999999999 9999999999 0\n", "above the limit"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3\n", "line 3: expected a number from 1 to 2"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1 0\n", "line 2: the sections read"),
        ("g.net", "*Vertices 2\n1 a\n", "ends before"),
        ("g.adjlist", "My ring\n0 1\n1 0\n", "line 1: 'ring' has no line"),
        ("g.adjlist", "0 1\n1 0 2\n2\n", "line 2: '2' does not list '1'"),
        ("g.adjlist", "0 1\n1 0\n0\n", "line 3: the node '0' is declared twice"),
        ("g.gexf", GEXF.format('<edge source="1" target="4"/>'), "'4', which is not declared"),
        ("g.gexf", GEXF.format('</edges><edges><edge source="1" target="2"/>'), "one list"),
        ("g.gexf", GEXF.format('<edge source="1" target="2" type="up"/>'), "'up'"),
        ("g.gexf", GEXF.format("").replace("<graph>", '<graph mode="dynamic">'), "with time"),
        ("g.graphml", GRAPHML.format('<node id="g"><graph><locator/></graph></node>'), "another file"),
        ("g.graphml", GRAPHML.format('<Edge source="1" target="2"/>'), "no element 'Edge'"),
        ("g.graphml", GRAPHML.format('<x:more><edge source="1" target="2"/></x:more>'), "in a graph"),
        ("g.graphml", '<!DOCTYPE g SYSTEM "g.dtd">' + GRAPHML.format("&more;"), "entities"),
        ("g.graphml", '<?xml version="1.0" encoding="Shift_JIS"?><graphml/>', "encoding"),
        ("mesh88", "// Topology\ntopology = mesh;\nk = 8;\n", "is a BookSim configuration, which"),
        ("config.txt", "[root]\ntype=Root\n", "gem5 writes one only when"),
        ("config.ini", "[root]\ntype=Root\n", "gem5 writes one only when"),
        ("topology.conf", "SwitchName=s0 Nodes=n[0-3]\n", "is a Slurm topology"),
        ("g.yml", "- [0, 1]\n", "is YAML"),
        ("g.txt", "links:\n  - [0, 1]\n", "is YAML"),
        ("g.xlsx", b"PK\3\4\xff", "is a spreadsheet"),
        ("g.edges.gz", b"\x1f\x8b", "is an archive"),
        ("g.txt", "c a ring\np edge 3 3\ne 1 2\ne 2 3\ne 3 1\n", "is a DIMACS graph"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        load_network(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "text", "reading"),
    [
        ("g.csv", "1,2\n0,1\n2,0\n", "an edge list: 3 nodes and 3 two-way links."),
        (
            "g.csv",
            "cable,to,from\n1,0,1\n2,1,0\n3,1,1\n",
            "an edge list: 2 nodes and 1 two-way link (the ends are the columns 'from' and 'to'; "
            "'cable' ignored; 1 loop left out; 1 repeated link merged).",
        ),
        (
            "g.txt",
            "# Directed\n0 1 .5\n",
            "an edge list: 2 nodes and 1 one-way link (the third column taken for",
        ),
        (
            "g.graphml",
            yed("none", "none"),
            "GraphML: 2 nodes and 1 two-way link (directions as yEd draws them",
        ),
        (
            "g.dot",
            "graph { a -- b; b -- c [style=invis] }",
            "DOT: 3 nodes and 1 two-way link (1 invisible link left",
        ),
        (
            "g.anynet",
            "router 0 node 0 router 1",
            "anynet: 2 nodes and 1 two-way link (the nodes are its routers, 1 of",
        ),
        ("g.tgt", "hcub 40", "a Scotch target: 1,099,511,627,776 nodes and two-way links."),
        (
            "g.net",
            'Switch 2 "S-0000000000000001" # "s" base port 0 lid 1 lmc 0\n'
            '[1] "H-0000000000000002"[1](3) # "h" lid 2 4xSDR\n\n'
            'Ca 1 "H-0000000000000002" # "h"\n'
            '[1](3) "S-0000000000000001"[1] # lid 2 lmc 0 "s" lid 1 4xSDR\n',
            "an InfiniBand fabric: 2 nodes and 1 two-way link",
        ),
    ],
)
def test_a_network_says_how_it_was_read(tmp_path, name, text, reading):
    path = saved(tmp_path, name, text)
    assert load_network(path).reading.startswith(f"{path} was read as {reading}")


def test_numbered_cables_in_a_ring_can_deadlock(tmp_path):
    rows = "".join(f"{node + 1},{node},{(node + 1) % 5}\n" for node in range(5))
    path = saved(tmp_path, "cables.csv", "cable,switch_a,switch_b\n" + rows)
    assert topocert.deadlock(path, "shortest").verdict == "refuted"
