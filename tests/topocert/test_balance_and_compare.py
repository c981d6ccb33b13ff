import csv
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

import topocert
from topocert.algorithms.lcq import balance
from topocert.names import load_network
from topocert.reports.sheets import write_sheet
from topocert.verify.runtime.errors import InputError


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "loads", ["4,0,0,0,0", "4 0 0 0 0", "[4, 0, 0, 0, 0]", np.array([4, 0, 0, 0, 0]), {0: 4}]
)
def test_the_smallest_stall(loads):
    result = topocert.balance("lcq:5", loads=loads)
    assert result
    assert (result.facts["loads"], result.facts["lif"], result.facts["balanced"]) == (
        [2, 0, 1, 1, 0],
        1.5,
        False,
    )


def test_the_best_schedule_is_beside_it():
    facts = topocert.balance("lcq:8", loads={0: 16}).facts
    assert (facts["lif"], facts["optimal_lif"], facts["bottleneck"]) == (3, 1, [0])


def test_tasks_follow_one_way_links_and_the_users_names():
    graph = nx.DiGraph([("a", "b"), ("c", "a")])
    facts = topocert.balance(graph, loads={"a": 6}).facts
    assert facts["moves"] == [{"from": "a", "to": "b", "tasks": 2}]
    assert facts["optimal_loads"] == [3, 3, 0]


@pytest.mark.parametrize(
    "text",
    [
        'node,load\n"0,0",4\n"1,0",1\n',
        "\ufeffLoads at each node\r\n\r\nLoad;Node;Note\r\n1,0;(1, 0);x\r\n;;\r\n4;0,0;\r\n",
        "node\ttasks\n0,0\t4\n1,0\t1.0\n",
        "  node   load\n   0,0   4\n   1,0   1\n",
        "# in node order\n4\n0\n\n1\n0\n",
        "Monday\nload\n4\n0\n1\n0\n",
        "4;0;1;0",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "loads.csv").write_bytes(text.encode())
    assert topocert.balance("mesh:2x2", loads=str(path)).facts["before"] == [4, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,4\n1,1\n", "header node,load"),
        ("node,load\n0,0,4\n", "line 2: more than 2 cells"),
        ("node;load\n0,0;1.000\n", "line 2: a load is a whole number"),
        ("node;load\n0,0;1\n0,0;2\n", "second load"),
        ("node;load\n5,5;1\n", "line 2: .* has no node"),
        ("node,load\n#REF!,3\n", "no node '#REF!'"),
        ("node,load\n", "no rows"),
        ("0,0;4\nnode;load\n1,0;1", "above the header"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "loads.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        topocert.balance("mesh:2x2", loads=path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loads": "1,2"}, "3 nodes, but the list has 2"),
        ({"loads": "1,-2,3"}, "not '-2'"),
        ({"loads": "1,,3"}, "not ''"),
        ({"loads": [1, 2.5, 3]}, "not '2.5'"),
        ({"loads": [2**61, 0, 0]}, "above the limit"),
        ({"loads": "missing.csv"}, "cannot read"),
        ({"loads": "1,2,3", "workload": "tree"}, "either"),
        ({"stages": 0}, "at least 1"),
        ({"workload": "tree", "stages": 99}, "fewer stages"),
        ({"workload": "burst"}, "no workload"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(InputError, match=cause):
        topocert.balance("ring:3", **options)


def test_a_workload_depends_on_its_seed_alone(tmp_path):
    first = topocert.balance("lcq:8", stages=2, output=tmp_path / "loads.csv")
    assert first == topocert.balance("lcq:8", stages=2, seed=1) != topocert.balance("lcq:8", stages=2, seed=2)
    after = [int(row["after"]) for row in read_csv(tmp_path / "loads.csv") if row["stage"] == "2"]
    assert after == first.facts["loads"] == [2, 2, 3, 2, 2, 2, 1, 2]


def test_a_broken_scheduler_is_refuted(monkeypatch):
    monkeypatch.setattr(balance, "hand_over", lambda donor, acceptor, cap: (donor - 1, acceptor))
    assert topocert.balance("lcq:5", loads=[4, 0, 0, 0, 0]).verdict == "refuted"


def test_a_time_out_is_unknown_and_writes_nothing(tmp_path):
    assert topocert.balance("lcq:8", timeout=1e-9, output=tmp_path / "a.csv").verdict == "unknown"
    assert topocert.compare("lcq:8", timeout=1e-9, output=tmp_path / "a.csv").verdict == "unknown"
    assert not list(tmp_path.iterdir())


def texts(svg):
    return {element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")}


def test_a_comparison_is_printed_saved_and_drawn(tmp_path):
    mine = load_network(nx.path_graph(3))
    mine.name = "=$x^2$ <b>"
    networks = ["lcq:64", "lec:64", "hypercube:2000", "circulant:8/2", "ring:1", mine]
    result = topocert.compare(*networks, output=tmp_path / "a.csv", draw=tmp_path / "a.svg")
    rows = read_csv(tmp_path / "a.csv")
    assert [row["diameter"] for row in rows] == ["11", "16", "2000", "", "0", "2"]
    assert (rows[0]["cost"], rows[0]["cost_ratio"], rows[-1]["network"]) == ("44", "1.25", "'=$x^2$ <b>")
    assert {"lec:64 (a guess)", "=$x^2$ <b>", "2^2000", "44"} <= texts(tmp_path / "a.svg")
    assert "circulant:8/2 is not connected" in str(result)
    assert any("hypercube:2000" in line for line in result.assumptions)


def test_several_sizes_of_each_family_are_curves(tmp_path):
    topocert.compare(["lec:8", "lec:64", "star:3", "star:5"], draw=tmp_path / "a.svg")
    assert {"lec (a guess)", "star", "nodes", "cost ratio"} <= texts(tmp_path / "a.svg")


def test_a_bad_picture_name_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        topocert.compare("lcq:8", output=tmp_path / "a.csv", draw=tmp_path / "a.doc")
    assert not list(tmp_path.iterdir())


def test_only_text_is_guarded_from_a_spreadsheet(tmp_path):
    write_sheet(tmp_path / "a.csv", ["a", "b", "c"], [[-1, " -cmd", "x\ny"]])
    assert read_csv(tmp_path / "a.csv") == [{"a": "-1", "b": "' -cmd", "c": "x\ny"}]
