import json

import networkx as nx
import pytest
from files import both_ways, is_same_graph, links_of, refusal, saved, ways_to_save

import topocert
from topocert import InputError
from topocert.formats.graph_objects import to_networkx
from topocert.names import load_network

RING = "source,target\n0,1\n1,2\n2,3\n3,0\n"
NAMED = (".edges", ".csv", ".tsv", ".graphml", ".gml", ".dot", ".json")
NUMBERED = (".g6", ".anynet", ".grf")
AWKWARD = [
    "=1+1",
    "New York",
    "a,b",
    'say "hi"',
    "<b>&",
    "#1",
    "Zürich",
    "'=x",
    "-",
    "graph",
    "a # b",
    "{x}",
    "%",
]


@pytest.mark.parametrize(
    "text",
    [
        *ways_to_save(RING).values(),
        "3 0\n0 1\n1 2\n2 3",
        "# Undirected\n0 1\n1 0\n1 2\n2 1\n2 3\n3 0\n0 1\n2 2\n",
        "0\t1\n1 2  # the slow one\n2 3\n3 0\n",
        "% weighted\n0 1 0.5\n1 2 2\n2 3 1e3\n3 0 1\n",
        "0 1 {}\n1 2 {'weight': 2, 'color': 'red'}\n2 3 {}\n3 0 {}\n",
        "A ring of four\nleft right\n0 1\n1 2\n2 3\n3 0\n",
        "cable,switch_a,switch_b\n1,0,1\n2,1,2\n3,2,3\n4,3,0\n",
        ",u,v\n0,0,1\n1,1,2\n2,2,3\n3,3,0\n",
        "Port,Dst Router,Src Router\n0,0,1\n1,1,2\n2,2,3\n3,3,0\n",
        "# id,source,target\n1,0,1\n2,1,2\n3,2,3\n4,3,0\n",
        "# source target weight\n0 1 2\n1 2 3\n2 3 1\n3 0 1\n",
        "0 1 1\n1 2 1\n2 3 1\n3 0 1\n",
        "0 1 10\n1 2 40\n2 3 10\n3 0 25\n",
        "0 1 2\n0 3 1\n1 2 3\n2 3 1\n",
        "0;1;0,5\n1;2;1,5\n2;3;2\n3;0;1\n",
        "cost,to,from\n9,0,1\n9,1,2\n9,2,3\n9,3,0\n",
        "0.000e+00 1.000e+00\n1.000e+00 2.000e+00\n2.000e+00 3.000e+00\n3.000e+00 0.000e+00\n",
    ],
)
def test_an_edge_list_however_it_is_saved(tmp_path, text):
    network = load_network(saved(tmp_path, "ring.txt", text))
    assert list(network.addresses) == [0, 1, 2, 3]
    assert links_of(network) == both_ways((0, 1), (1, 2), (2, 3), (3, 0))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,3 0,0\n0,0 10,1\n", ["0,3", "0,0", "10,1"]),
        ("(0, 1) (0, 0) {}\n(0, 0) (1, 0) {}\n", ["(0, 1)", "(0, 0)", "(1, 0)"]),
        ("Rome,New York\nNew York, Lima\n", ["Rome", "New York", "Lima"]),
        ("b a\na c\n", ["b", "a", "c"]),
        ("1 2 5\n2 3 5\n", [1, 2, 3]),
        ("10 9\n9 -1\n", [-1, 9, 10]),
        ('01 1\n1 10\n# "nodes in order": ["01", "1", "10"]', ["01", "1", "10"]),
        ("node1,node2,km\nb,a,1\na,c,2\n", ["b", "a", "c"]),
    ],
)
def test_names_and_their_order(tmp_path, text, names):
    network = load_network(saved(tmp_path, "path.edges", text))
    assert list(network.addresses) == names
    assert links_of(network) == both_ways((names[0], names[1]), (names[1], names[2]))


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Type\n0,1,Directed\n1,2,Undirected\n",
        "# Directed graph: small.txt\n0 1\n1 2\n2 1\n",
        "% asym unweighted\n0 1\n1 2\n2 1\n",
        '{"nodes": [0, 1, 2], "links": [{"source": 0, "target": 1, "directed": true}, {"source": 1, "target": 2}]}',
        "graph [ node [id 0] node [id 1] node [id 2] edge [source 0 target 1 directed 1] edge [source 1 target 2] ]",
    ],
)
def test_a_file_that_marks_one_way_links(tmp_path, text):
    network = load_network(saved(tmp_path, "g.txt", text))
    assert links_of(network) == [(0, 1), (1, 2), (2, 1)]


GRAPHML = '<graphml>\n<graph edgedefault="undirected">\n<node id="a"/><node id="b"/>\n{}</graph></graphml>'


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("e.edges", " \n", 1, "empty"),
        ("e.edges", "# nothing\n", 1, "no links"),
        ("e.edges", "0 1\n\n1 2\n2", 4, "has 1 cell"),
        ("e.csv", "\nsource,target,directed\n\n0,1,1\n1,2,2\n", 5, "true or false"),
        ("e.edges", "0 1,\n1 2,\n3 4\n", 1, "'1,'"),
        ("e.csv", "source,target\nh1,Switch 36 # 1\nh2,Switch 36 # 2\n", 2, "a name and a remark"),
        ("e.edges", "0 1\n1 2 3\n", 2, "has 3 cells"),
        ("e.edges", "0 1 2 3\n1 0 2 3\n", 1, "two names"),
        ("e.edges", "Rome Oslo 1\nRome New York\n", 2, "not a weight"),
        ("e.edges", "Table 1\n0 1\n1 2\n2 0\n", 1, "title"),
        ("e.csv", "This,That\nx,y\ny,z\n", 1, "header"),
        ("e.csv", "0,1\nsource,target\n1,2\n2,0\n", 1, "above the header"),
        ("e.csv", "source,target\n", 1, "no links"),
        ("e.csv", 'source,target\n0,1\n1,"2\n2,0\n', 3, "never closed"),
        ("e.csv", "source,target\n0,1\n#N/A,1\n", 3, "#N/A"),
        ("e.csv", "source,target\n0,1\n1,NaN\n", 3, "NaN"),
        ("e.csv", "source,target\n0,1\n1,\n", 3, "two names"),
        ("e.csv", "0,1\n1,Zürich\n".encode("latin-1"), 2, "UTF-8"),
        ("g.graphml", GRAPHML.format('<edge source="a" target="c"/>'), 4, "not declared"),
        ("g.graphml", GRAPHML.format('<node id="a"/>'), 4, "twice"),
        ("g.graphml", GRAPHML.format("<hyperedge/>"), 4, "hyperedge"),
        ("g.graphml", GRAPHML.format("</graph><graph>"), 4, "second graph"),
        ("g.xml", '<?xml version="1.0"?><graph directed="1"><node id="a"/></graph>', 1, "not GraphML"),
        ("g.graphml", GRAPHML[:-12], 4, "XML"),
        ("g.graphml", '<!DOCTYPE x [<!ENTITY e "ee">]><graphml/>', 1, "entities"),
        ("g.graphml", GRAPHML.format('<edge source="a" target="b" directed="yes"/>'), 4, "'yes'"),
        ("g.dot", "graph {\na -- b\nb -> c }", 3, "'->'"),
        ("g.dot", "graph {\na -- b\n", 2, "end of the file"),
        ("g.dot", "graph { a -- b }\ngraph { c }", 2, "end of the file"),
        ("g.dot", "graph {" * 200, 1, "nested"),
        ("g.dot", "graph {}", 1, "no nodes"),
        ("g.g6", "EhEG\nEhEG\n", 2, "second graph"),
        ("g.json", '{"nodes": [{"id": 0}],\n"links": [\n{"source": 0, "target": 1}]}', 3, "not declared"),
        ("g.json", '{"nodes": [{"id": 0},\n{"id": 0}], "edges": []}', 2, "twice"),
        ("g.json", '{"nodes": [\n', 2, "not JSON"),
        ("g.json", "[" * 5000, 1, "JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, name, text, line, cause):
    assert cause in refusal(load_network, saved(tmp_path, name, text), line)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "undefined target 1"),
        ("g.gml", "graph [ node [ id 0 ] node [ id 0 ] ]", "duplicated"),
        ("g.gml", "graph [ node [ id 0 ] node [ id", "not valid GML"),
        ("g.gml", "graph [ node [ id 0 id 1 ] ]", "not valid GML"),
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 ] ]", "no 'target'"),
        ("g.gml", "graph [ node [ id 0 ] ] edge [ source 0 target 0 ]", "in the graph"),
        ("g.gml", "graph [ node [ id 0 ] ] graph [ ]", "more than one graph"),
        ("g.gml", 'graph [ directed "0" node [ id 0 ] ]', "0 or 1"),
        ("g.g6", "EhE", "Expected 15 bits"),
        ("g.g6", "Eh0G", "from . to ~"),
    ],
)
def test_a_bad_file_for_networkx_is_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load_network(saved(tmp_path, name, text))


def test_a_file_past_the_limit_is_refused_before_it_is_read(tmp_path):
    with (path := tmp_path / "g.gml").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(InputError, match="above the limit"):
        load_network(path)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    ("suffix", "write", "read"),
    [
        (".graphml", nx.write_graphml, nx.read_graphml),
        (".gml", nx.write_gml, nx.read_gml),
        (
            ".json",
            lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph, edges="links"))),
            lambda path: nx.node_link_graph(json.loads(path.read_text()), edges="edges"),
        ),
    ],
)
def test_files_go_to_and_from_networkx(tmp_path, kind, suffix, write, read):
    graph = kind([("b", "a"), ("a", "b"), ("a", "é"), ("a", "é")])
    graph.add_node("alone")
    write(graph, theirs := tmp_path / f"theirs{suffix}")
    network = load_network(theirs)
    assert is_same_graph(network, graph)
    assert (network.directed, list(network.addresses)) == (graph.is_directed(), list(graph))
    topocert.convert(network, ours := tmp_path / f"ours{suffix}")
    assert is_same_graph(network, read(ours))


def test_gml_with_repeated_labels_and_undeclared_parallel_links(tmp_path):
    nodes = 'node [ id 5 label "x" ] node [ id 2 label "x" ]'
    network = load_network(saved(tmp_path, "z.gml", f"graph [ {nodes} {'edge [ source 5 target 2 ] ' * 2}]"))
    assert links_of(network) == both_ways((2, 5), (2, 5))


def test_gml_with_comments_entities_and_lists_of_its_own(tmp_path):
    text = """Creator "node [ id 9 ]" graph # edge [ source 1 target 2 ]
        [ edge [ source 01 target 2 graphics [ Line [ point [ x -1.5e3 y INF ] ] ] ] Directed 1
        node [ id 1 LabelGraphics [ label "no" id 7 ] label "AT&T &amp; Z&#252;rich" ]
        node[id 2 label"#]"]]"""
    assert links_of(load_network(saved(tmp_path, "g.gml", text))) == [("AT&T & Zürich", "#]")]


def test_graphml_with_a_group_and_mixed_directions(tmp_path):
    group = '<node id="box"><graph><node id="c"/><edge source="c" target="a" directed="true"/></graph></node>'
    network = load_network(
        saved(tmp_path, "g.graphml", GRAPHML.format(group + '<edge source="a" target="b"/>'))
    )
    assert list(network.addresses) == ["a", "b", "c"]
    assert links_of(network) == [("a", "b"), ("b", "a"), ("c", "a")]


def test_dot_has_chains_subgraphs_ports_and_directions(tmp_path):
    text = """/* a -> z */ strict DiGraph "n" { rankdir=LR; node [label=<<b>x -- y</b>>]
        a:out:e -> b -> c [color=red, label="c -> z"]  // a -> z
        subgraph cluster { edge [dir=both] d -> "e" + "f" }
        c -> { d; a }; a -> b; d -> a [dir=back]; alone }"""
    network = load_network(saved(tmp_path, "g.gv", text))
    assert list(network.addresses) == ["a", "b", "c", "d", "ef", "alone"]
    assert [f"{u}>{v}" for u, v in links_of(network)] == ["a>b", "a>d", "b>c", "c>a", "c>d", "d>ef", "ef>d"]


def test_a_link_in_dot_is_as_it_is_drawn(tmp_path):
    text = """graph { a -- b [dir=forward]; a -- c [style="bold,invis"]
        { edge [style=invis] a -- d; c -- d [style=solid] } b -- c }"""
    expected = [("a", "b"), *both_ways(("b", "c"), ("c", "d"))]
    assert links_of(load_network(saved(tmp_path, "g.dot", text))) == expected


@pytest.mark.parametrize("suffix", NAMED + NUMBERED)
def test_every_format_reads_back(tmp_path, suffix):
    graph = nx.petersen_graph()
    assert topocert.convert(graph, path := tmp_path / f"g{suffix.upper()}").facts == {
        "nodes": 10,
        "links": 15,
    }
    assert is_same_graph(load_network(path), graph)
    if suffix != ".g6":
        assert is_same_graph(load_network(path.rename(tmp_path / "unnamed")), graph)


def test_graph6_is_what_networkx_reads(tmp_path):
    topocert.convert("hypercube:3", path := tmp_path / "q.g6")
    assert is_same_graph(load_network("hypercube:3"), nx.read_graph6(path))


@pytest.mark.parametrize("suffix", NAMED)
def test_names_survive(tmp_path, suffix):
    topocert.convert(graph := nx.cycle_graph(AWKWARD), path := tmp_path / f"g{suffix}")
    assert is_same_graph(load_network(path), graph)
    topocert.convert("mesh:3x2", path)
    assert topocert.route(path, "0,0", "2,1").facts["hops"] == 3


@pytest.mark.parametrize(
    ("graph", "name", "cause"),
    [
        (nx.MultiGraph([(0, 1), (0, 1)]), "g.edges", "parallel"),
        (nx.DiGraph([(0, 1)]), "g.anynet", "one-way"),
        (nx.Graph({0: [1], 2: []}), "g.csv", "no link"),
        (nx.Graph([(0, 1), (2, 3)]), "g.anynet", "not connected"),
        (nx.Graph([(1, "1")]), "g.dot", "both be written"),
        (nx.Graph([("a\\", "b")]), "g.dot", "cannot hold"),
        (nx.Graph([("\x1b", "b")]), "g.graphml", "cannot hold"),
        (nx.Graph([("\x1b", "b")]), "g.gml", "cannot hold"),
        (nx.Graph([(0, 1)]), "g.png", "must end in"),
    ],
)
def test_nothing_is_written_if_something_would_be_lost(tmp_path, graph, name, cause):
    with pytest.raises(InputError, match=cause):
        topocert.convert(graph, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_input_is_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="one of the inputs"):
        topocert.convert(path := saved(tmp_path, "ring.csv", RING), path, "shortest")
    assert path.read_text() == RING


def test_parallel_links_reach_networkx():
    assert to_networkx(load_network(nx.MultiGraph([(0, 1), (1, 0)]))).number_of_edges() == 2


def test_numbers_with_a_space_between_them_are_not_run_together():
    assert load_network("Mesh: 4 x 4").size == 16
    with pytest.raises(InputError, match="is not a network"):
        load_network("mesh:4 4")


def test_a_first_link_that_reads_as_the_counts_is_not_dropped(tmp_path):
    (tmp_path / "g.edges").write_text("5 6\n1 2\n2 3\n3 4\n4 5\n5 1\n1 3\n")
    with pytest.raises(InputError, match="line 1: '5 6' could be a link"):
        load_network(tmp_path / "g.edges")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0 -> 1\n1 -> 2\n", "'->' stands where a name should"),
        ("0 -- 1\n1 -- 2\n", "'--' stands where a name should"),
        (",x,y\n0,5,6\n1,6,7\n", "line 1: this header has 3 columns"),
        ("cable,here,there\n1,0,1\n2,1,2\n3,2,0\n", "line 1: this header has 3 columns"),
        ("one,other,km\nb,a,1\na,c,2\n", "line 1: this header has 3 columns"),
        ("a,b,copper\nc,d,copper\n", "not a weight"),
        ("0 1 4\n1 0 2\n2 1 3\n3 2 4\n4 0 3\n", "weights, or nodes"),
        ("0 1 2\n1 3 4\n2 5 6\n", "weights, or nodes"),
        ("1,0,1\n2,1,2\n3,2,3\n4,3,4\n5,4,0\n", "weights, or nodes"),
        ("c1,10,20\nc2,20,30\nc3,30,10\n", "weights, or nodes"),
        ("101 1 4\n102 2 4\n103 3 4\n", "weights, or nodes"),
        ("3 2\n1 2\n2 1\n2 3\n3 2\n", "count the nodes"),
        ("e 1 2\ne 2 3\ne 3 1\n", "weights, or nodes"),
        ("0 0 1\n0 1 2\n1 0 2\n1 1 0\n2 0 0\n2 1 1\n", "weights, or nodes"),
        ("0 1 2\n1 2\n2\n", "line 2: this row has 2 cells.*adjlist"),
        ("0 1 2 3\n1 0 2 3\n2 0 1 3\n3 0 1 2\n", "adjlist"),
        ("0: 1 2\n1: 0 2\n2: 0 1\n", "adjlist"),
        ("0: 1,2\n1: 0,2\n2: 0,1\n", "adjlist"),
        ('node,neighbours\n0,"1,2"\n1,"0,2"\n2,"0,1"\n', "adjacency list"),
        ("0 1 1\n1 0 1\n1 1 0\n", "adjacency matrix"),
        ("0,5,0,2\n5,0,1,0\n0,1,0,1\n2,0,1,0\n", "adjacency matrix"),
        ("3\n0 1\n1 2\n", "a line that counts"),
        ("4 4\n0 1\n1 2\n2 3\n3 0\n", "count the nodes"),
        ("6 6\n2 6\n1 3\n2 4\n3 5\n4 6\n5 1\n", "count the nodes.*METIS"),
        ("9 3\n0 1\n1 2\n2 0\n", "count the nodes"),
        ("3 2\n0 1\n1 0\n1 2\n2 1\n", "count the nodes"),
        ("3 3 2\n1 2 0.5\n2 3 0.5\n", "count the nodes"),
        ("source,target,direction\n0,1,reverse\n", "line 2: .*a direction must be"),
        ("4 3\n0 1\n1 2\n1 3\n", "line 1: '4 3' could be a link"),
        ("source,target,directed\n0,1,perhaps\n", "line 2: .*true or false"),
    ],
)
def test_what_is_not_an_end_of_a_link_is_not_read_as_one(text, complaint, tmp_path):
    (tmp_path / "g.txt").write_text(text)
    with pytest.raises(InputError, match=complaint):
        load_network(tmp_path / "g.txt")


@pytest.mark.parametrize(
    "words", [("directed", "TRUE", "false"), ("Bidirectional", "no", "yes"), ("direction", "one-way", "both")]
)
def test_a_column_may_say_which_links_are_one_way(tmp_path, words):
    (tmp_path / "g.csv").write_text("source,target,{}\n0,1,{}\n1,2,{}\n".format(*words))
    assert sorted(to_networkx(load_network(tmp_path / "g.csv")).edges) == [(0, 1), (1, 2), (2, 1)]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 62, 63, 64, 130])
def test_graph6_is_read_and_written_as_networkx_does(tmp_path, size):
    graph, file = nx.gnp_random_graph(size, 0.4, seed=size), tmp_path / "graph.g6"
    topocert.convert(graph, file)
    assert file.read_bytes() == nx.to_graph6_bytes(graph, header=False)
    read = load_network(file)
    assert read.size == size
    assert set(zip(read.links.tail.tolist(), read.links.head.tolist(), strict=True)) == set(
        graph.to_directed().edges
    )
