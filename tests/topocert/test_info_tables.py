"""Connectivity, and the measures of a range as one table."""

import csv
from itertools import permutations
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert.algorithms.networks.disjoint_paths import Flows
from topocert.names import load_network
from topocert.reports.sheets import write_sheet
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.graphs.connectivity import least_link_cut, least_node_cut
from topocert.verify.runtime.errors import InputError

FAMILIES = Path(__file__).parents[2] / "examples" / "families.py"


def connectivities(network):
    facts = topocert.info(network, connectivity=True).facts
    return facts["connectivity"], facts["link_connectivity"]


def test_the_augmented_cube_has_connectivity_2n_minus_1_except_at_3():
    result = topocert.info(f"{FAMILIES}:augmented_cube:{{n}}", for_="n=2..5", connectivity=True, jobs=1)
    assert [each.facts["connectivity"] for each in result.results] == [3, 4, 7, 9]
    assert [each.facts["link_connectivity"] for each in result.results] == [3, 5, 7, 9]


@pytest.mark.parametrize("seed", range(60))
def test_connectivity_agrees_with_networkx(seed):
    directed = seed % 2 == 1
    graph = nx.gnp_random_graph(5 + seed % 5, 0.45 + seed % 7 / 14, seed, directed)
    if seed % 3 == 0:  # Two halves with few links between them, so that no node's links are a smallest cut.
        graph = nx.disjoint_union(graph, graph)
        graph.add_edges_from([(0, len(graph) - 1), (0, len(graph) - 2), (len(graph) - 1, 1)])
    facts = topocert.info(graph, connectivity=True).facts
    apart = [pair for pair in permutations(graph, 2) if not graph.has_edge(*pair)]
    nodes = min((nx.node_connectivity(graph, *pair) for pair in apart), default=len(graph) - 1)
    assert (facts["connectivity"], facts["link_connectivity"]) == (nodes, nx.edge_connectivity(graph))
    for nodes, links in (facts["node_cut"], []), ([], list(map(tuple, facts["link_cut"]))):
        left = nx.restricted_view(graph, nodes, links).to_directed()
        assert len(left) == 1 or not nx.is_strongly_connected(left)


def test_connectivity_at_the_edges():
    assert connectivities("path:1") == connectivities(nx.empty_graph(3)) == (0, 0)
    assert connectivities("complete:5") == (4, 4)
    assert connectivities(nx.MultiGraph([(0, 1)] * 3 + [(1, 2)] * 2 + [(2, 3)] * 3)) == (1, 2)
    assert topocert.info("hypercube:12", connectivity=True, timeout=0.1).verdict == "unknown"
    with pytest.raises(InputError, match="the connectivity takes"):
        topocert.info("hypercube:20", connectivity=True)


@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("paths", lambda paths: [*paths, paths[0]], "more links than there are"),
        ("paths", lambda paths: [[path[0], path[-1]] for path in paths], "more links than there are"),
        ("paths", lambda paths: [path[:-1] for path in paths], "wrong ends"),
        ("paths", lambda paths: paths[1:], "not a smallest"),
        ("cut", lambda cut: [cut[0] + 1, *cut[1:]], "a way round"),
    ],
)
def test_wrong_paths_and_cuts_are_caught(name, spoil, complaint):
    links = load_network("ring:8").links
    for by_nodes in True, False:
        flows = Flows(links, by_nodes)
        honest = getattr(flows, name)
        setattr(flows, name, lambda *pair, honest=honest: spoil(honest(*pair)))
        with pytest.raises(ReplayFailed, match=None if name == "cut" else complaint):
            least_node_cut(links, False, flows) if by_nodes else least_link_cut(links, False, flows, 0)


def test_paths_that_share_a_node_do_not_count_against_a_cut_of_nodes():
    links = load_network(nx.windmill_graph(2, 4)).links
    with pytest.raises(ReplayFailed, match="share a node"):
        least_node_cut(links, False, Flows(links, by_nodes=False))


def test_a_range_is_one_table(tmp_path):
    result = topocert.info("ring:{n}", for_="n=4..40", output=tmp_path / "t.csv", jobs=1)
    assert result.details[0].split()[:3] == ["network", "n", "nodes"] and len(result.details) == 39
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert [(row["n"], row["diameter"]) for row in rows] == [(str(n), str(n // 2)) for n in range(4, 41)]


def test_compare_takes_a_range_and_writes_latex(tmp_path):
    result = topocert.compare("hypercube:{n}", "ring:{n}", "path:2", for_="n=1..3", output=tmp_path / "t.tex")
    assert {"hypercube:3", "ring:3", "path:2"} <= {row["network"] for row in result.facts["networks"]}
    text = (tmp_path / "t.tex").read_text()
    assert text.startswith(r"\begin{tabular}{lrrrrrrrr}")
    assert r"hypercube:3 & 3 & 8 & 12 & 3 & 3 & 3 & 9 & 1.000 \\" in text


def test_a_name_stays_text_in_latex(tmp_path):
    write_sheet(tmp_path / "t.tex", ["name"], [["[\\input{x}&50%_--"]])
    assert r"{[}\textbackslash{}input\{x\}\&50\%\_-{}- \\" in (tmp_path / "t.tex").read_text()


def test_an_incomplete_table_is_not_written(tmp_path):
    result = topocert.info("hypercube:{n}", for_="n=2,30", connectivity=True, output=tmp_path / "t.csv")
    assert result.verdict == "unknown" and not list(tmp_path.iterdir())


def test_the_table_spares_the_input(tmp_path):
    (tmp_path / "net1.csv").write_text("0,1\n1,2\n")
    for command in topocert.info, topocert.compare:
        with pytest.raises(InputError):
            command(str(tmp_path / "net{k}.csv"), for_="k=1", output=tmp_path / "net1.csv")
    assert (tmp_path / "net1.csv").read_text() == "0,1\n1,2\n"


@pytest.mark.parametrize("command", ["info", "compare", "balance", "simulate"])
def test_an_unknown_suffix_is_refused(command, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.csv or \.tex"):
        getattr(topocert, command)("hypercube:3", output=tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
