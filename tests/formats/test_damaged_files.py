"""Whatever is done to a file, its reader gives a well-formed answer or bad input that names the file.

For a longer search: TOPOCERT_FUZZ=5000 pytest tests/formats/test_damaged_files.py
"""

import os
import re

import networkx as nx
import numpy as np
import pytest
from files import is_same_graph, saved
from hypothesis import given, settings
from hypothesis import strategies as st

import topocert
from topocert import InputError
from topocert.formats.tables.flows import read_flows
from topocert.formats.tables.maps import read_map
from topocert.formats.tables.routing_tables import read_routing_table
from topocert.names import load_network

fuzz = settings(max_examples=int(os.environ.get("TOPOCERT_FUZZ", 60)), derandomize=True, deadline=None)
TRIANGLE = load_network(nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 0)]))
NETWORKS = {
    "g.edges": "# links\n0 1 2.5\n1 2 1\n2 0 3\n",
    "g.csv": 'title\nsource,target,type\n"a,b",c,directed\nc,d,\n',
    "g.graphml": '<graphml><graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph></graphml>',
    "g.gml": 'graph [\nnode [ id 0 label "a" ]\nnode [ id 1 label "b" ]\nedge [ source 0 target 1 ]\n]',
    "g.dot": 'digraph g { a:p -> { b "c" } [dir=both, x=<y>]; subgraph s { b -> c } }',
    "g.json": '{"nodes": [{"id": [0, 1]}, {"id": "a"}], "links": [{"source": [0, 1], "target": "a"}]}',
    "g.g6": ">>graph6<<EhEG",
    "g.anynet": "router 0 node 0 router 1 2\nrouter 1 node 1 router 2\nnode 2 router 2",
    "g.grf": "0\n3 4\n0 111\n5 1 1 2 6\n6 1 2 2 5 3 7\n7 1 1 3 6",
    "g.graph": "% a path\n3 2 011\n1 2 5\n1 1 5 3 7\n1 2 7\n",
    "g.mtx": "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n3 2 1\n",
    "g.net": '*Vertices 3\n1 "a b"\n2 c\n3 d\n*Arcs\n1 2 1\n*Edgeslist\n2 1 3\n',
    "g.adjlist": "a b c\nb c\nc\n",
    "g.gexf": '<gexf xmlns="http://www.gexf.net/1.2draft"><graph><nodes><node id="a"/><node id="b"/></nodes>'
    '<edges><edge source="a" target="b"/></edges></graph></gexf>',
    "g.tgt": "torusXD 2 3 2",
}
MAPS = {
    "m.csv": "guest,host,copy\n0,1,0\n1,2,0\n2,0,0\n",
    "m.json": "[[[0, 1], [1, 2], [2, 0]]]",
    "m.map": "3\n0 1\n1 2\n2 0\n",
}
TABLE = (
    "node,dst,next,src,prev,vc,next_vc,port\n0,*,1,,0,0,1,1\n1,2,2,0,0,1,0,0\n1,0,0,*,1,0,0,\n2,*,0,,,,0,\n"
)
SCRAPS = [
    *"\n\r\t ,;\"'#*-=[]{}()<>\\0123é²٣\0\x0b\u2028",
    "",
    "-1",
    "1e999",
    "9" * 19,
    "9" * 5000,
    "null",
    "\\ud800",
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999), st.sampled_from([0, 1, 1, 2, 999]), st.sampled_from(SCRAPS) | st.integers(0, 999)
    ),
    min_size=1,
    max_size=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


def read_damaged(read, folder, name, text, edits):
    """Each edit replaces some words with a scrap, or with another word of the file. None if it is refused."""
    words = re.findall(r"\w+|\W", text)
    spare = list(words)
    for place, length, new in edits:
        place %= len(words) + 1
        words[place : place + length] = [new if isinstance(new, str) else spare[new % len(spare)]]
    try:
        return read(path := saved(folder, name, "".join(words)))
    except InputError as error:
        assert str(path) in str(error)
        assert len(str(error)) < 1000
        return None


@pytest.mark.parametrize("name", NETWORKS)
@fuzz
@given(edits=EDITS)
def test_networks(folder, name, edits):
    network = read_damaged(load_network, folder, name, NETWORKS[name], edits)
    if network and network.size < 1000:
        links = network.links
        assert len(set(network.addresses)) == network.size > 0
        assert ((links.tail != links.head) & (links.head >= 0) & (links.head < network.size)).all()
        assert (np.diff(links.tail * links.size + links.head) >= 0).all()
        assert network.directed or (links.reverse >= 0).all()


@pytest.mark.parametrize("name", MAPS)
@fuzz
@given(edits=EDITS)
def test_maps(folder, name, edits):
    for images in (
        read_damaged(lambda path: read_map(path, TRIANGLE, TRIANGLE), folder, name, MAPS[name], edits) or []
    ):
        assert len(images) == 3
        assert set(images) <= {0, 1, 2}


@fuzz
@given(edits=EDITS)
def test_tables_and_flows(folder, edits):
    if routing := read_damaged(
        lambda path: read_routing_table(path, TRIANGLE), folder, "t.csv", TABLE, edits
    ):
        routes = [topocert.route(TRIANGLE, src, dst, routing) for src in range(3) for dst in range(3)]
        assert all(routes) or not topocert.paths(TRIANGLE, routing)
    if flows := read_damaged(
        lambda path: read_flows(path, TRIANGLE), folder, "f.csv", "src,dst\n0,1\n*,2\n", edits
    ):
        assert 0 < flows.count <= 6


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.dot", "g.json", "g.g6", "g.grf", "g.tgt"])
def test_a_file_that_marks_its_end_is_refused_wherever_it_is_cut(folder, name):
    assert load_network(saved(folder, name, NETWORKS[name])).size > 1
    for end in range(len(NETWORKS[name])):
        with pytest.raises(InputError, match=name):
            load_network(saved(folder, name, NETWORKS[name][:end]))


@fuzz
@given(
    names=st.lists(st.text("ab ,;|\t\n\"'#%/*=-{}()\\<&1", max_size=4), min_size=2, max_size=4, unique=True)
)
def test_any_names_are_written_faithfully_or_not_at_all(folder, names):
    graph = nx.path_graph(["x", *names])
    topocert.convert(graph, table := folder / "t.csv", "shortest")
    assert topocert.paths(graph, table, minimal=True)
    for suffix in ".edges", ".csv", ".graphml", ".gml", ".dot", ".json":
        try:
            topocert.convert(graph, path := folder / f"g{suffix}")
        except InputError:
            assert suffix != ".json"
        else:
            assert is_same_graph(load_network(path), graph), suffix
