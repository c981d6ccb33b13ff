"""A result's words say what was decided, and of what."""

import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert import Verdict, cli
from topocert.formats.graph_objects import from_networkx
from topocert.verify import checker

STORED = Path(__file__).parent.parent / "fixtures" / "certificates-2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    command, *words = line.split()
    positional, named, _ = cli.parse(command, words)
    return getattr(topocert, command)(*positional, **named)


@pytest.mark.parametrize(
    "line",
    [
        "info ring:5",
        "info ring:{k} --for k=3..4",
        "draw ring:5",
        "convert ring:5 net.gml",
        "convert ring:5 table.csv --routing e-cube",
        "compare ring:4 ring:5",
        "score ring:2 ring:2 same.py",
        "balance ring:5 --loads 4,0,0,0,0",
        "simulate ring:4 --strategy e-cube --loads 0.1 --duration 20 --runs 2",
    ],
)
def test_what_decides_nothing_does_not_say_holds(line):
    Path("same.py").write_text("def same(node):\n    return node\n")
    result = run(line)
    assert str(result).startswith("DONE ") and "holds" not in result._repr_html_().lower()
    assert result and result.to_dict()["verdict"] == "holds"
    assert str(replace(result, verdict=Verdict.UNKNOWN)).startswith("UNKNOWN ")


@pytest.mark.parametrize(
    ("name", "opening"), [("deadlock", "REFUTED  it is false"), ("rank", "HOLDS    it is true")]
)
def test_check_leads_with_what_is_certified(name, opening):
    result = topocert.check(STORED / f"{name}.json")
    assert result and str(result).startswith(f"{opening} that the built-in routing")
    assert "built-in" not in checker.check(checker.read(STORED / f"{name}.json"))


def test_an_invalid_certificate_refutes_nothing():
    Path("c.json").write_text(json.dumps(checker.read(STORED / "rank.json") | {"witness": {}}))
    result = topocert.check("c.json")
    assert result.verdict == "refuted" and str(result).startswith("INVALID ")


@pytest.mark.parametrize("name", ["mine:5", "ring:twisted", "ring:5 (mine)"])
def test_a_users_network_that_is_marked_built_in_is_taken_as_listed(name):
    certificate = checker.read(STORED / "rank.json")
    certificate["subject"]["network"]["name"] = name
    Path("c.json").write_text(json.dumps(certificate))
    result = topocert.check("c.json")
    assert result and len(result.assumptions) == 2 and "built-in" not in result.facts["statement"][0]


@pytest.mark.parametrize(
    "command",
    [
        topocert.info,
        topocert.deadlock,
        topocert.repair,
        topocert.draw,
        topocert.balance,
        lambda net: topocert.paths(net, faults=1),
        lambda net: topocert.route(net, 0, 2),
        lambda net: topocert.embed(net, net),
        lambda net: topocert.embed("path:{k}", net, for_="k=2..3"),
        lambda net: topocert.score(net, net, lambda node: node),
        lambda net: topocert.compare(net, "ring:4"),
        lambda net: topocert.convert(net, "net.gml"),
    ],
)
def test_a_result_says_once_how_its_file_was_read(command):
    network = from_networkx(nx.cycle_graph(5))
    assert "read" not in command(network).to_dict()
    network.reading = "It was read so."
    result = command(network)
    assert result.to_dict()["read"] == [network.reading] and str(result).count(network.reading) == 1
