import ast
import copy
import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert import InputError
from topocert.verify import checker

STORED = Path(__file__).parent.parent / "fixtures" / "certificates-1"
NAMES = sorted(path.stem for path in STORED.glob("*.json"))


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


def accepted(certificate, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(certificate))
    return bool(topocert.check(tmp_path / "c.json"))


def changed(certificate, path, value):
    certificate = part = copy.deepcopy(certificate)
    *way, last = [int(key) if key.lstrip("-").isdigit() else key for key in path.split(".")]
    for key in way:
        part = part[key]
    part[last] = value(part[last]) if callable(value) else value
    return certificate


@pytest.mark.parametrize("name", NAMES)
def test_stored_certificates_stay_valid_and_prove_one_verdict_only(name, tmp_path):
    assert topocert.check(STORED / f"{name}.json")
    flipped = changed(stored(name), "verdict", lambda verdict: "holds" if verdict == "refuted" else "refuted")
    assert not accepted(flipped, tmp_path)


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("rank", "witness.rank", lambda ranks: [[link, vc, 0] for link, vc, _ in ranks]),
        ("rank", "witness.rank", lambda ranks: [[link, vc, float("nan")] for link, vc, _ in ranks]),
        ("rank", "witness.rank", lambda ranks: ranks[1:]),
        ("rank", "subject.routing.table", lambda rows: rows[1:]),
        ("rank", "subject.routing.table", lambda rows: [*rows, rows[0]]),
        ("rank", "subject.routing.table.0.5", []),
        ("rank", "subject.routing.table.0.5.0.0", None),
        ("rank", "subject.routing.table.0.5.0.0", lambda link: link - 10),
        ("rank", "subject.routing.table.0.5.0.0", lambda link: (link + 4) % 10),
        ("rank", "subject.traffic.endpoints", [0]),
        ("rank", "claim.half_duplex", True),
        ("rank", "claim.switching", "bubble"),
        ("deadlock", "witness.moves", lambda moves: moves[1:]),
        ("deadlock", "witness", {"packets": [], "moves": []}),
        ("deadlock", "witness", lambda w: {"packets": w["packets"][:4], "moves": [0, 1, 2, 3]}),
        ("deadlock", "witness.packets.0.flow.1", 1),
        ("deadlock", "witness.packets.0.holds", 2),
        ("deadlock", "subject.traffic.endpoints", [0, 1, 2, 3]),
        ("detour", "claim.minimal", False),
        ("loop", "witness.undelivered.route", lambda route: route[:1]),
        ("embedding", "witness.map.0.0", 1),
        ("embedding", "witness.map.0", lambda images: [images[1], images[0], *images[2:]]),
        ("embedding", "witness.map.0", lambda images: images[:-1]),
        ("embedding", "claim.copies", 2),
        ("embedding", "claim.dilation", 0),
        ("map", "claim.dilation", 2),
        ("map", "claim.congestion", 1),
        ("map", "witness.paths", None),
        ("bottleneck", "claim.congestion", 2),
        ("bottleneck", "witness.narrow", []),
    ],
)
def test_the_standalone_checker_rejects_tampering(name, path, value):
    with pytest.raises(checker.Invalid):
        checker.check(changed(stored(name), path, value))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("rank", "subject.routing.name", "e-cube"),
        ("rank", "subject.routing.name", "mine.py:route"),
        ("rank", "subject.network.name", "path:5"),
        ("rank", "subject.network.name", "hypercube:4000"),
        ("rank", "subject.network.name", 5),
        ("deadlock", "subject.routing.name", "line"),
        ("embedding", "subject.host.name", "path:6"),
        ("embedding", "subject.guest.name", "ring:6"),
    ],
)
def test_a_sound_certificate_under_a_false_name_is_rejected(name, path, value, tmp_path):
    renamed = changed(stored(name), path, value)
    checker.check(renamed)
    assert not accepted(renamed, tmp_path)


def test_a_users_function_is_never_taken_for_the_built_in_of_its_name(tmp_path):
    def dateline(node, dst):
        return node + (1 if dst > node else -1)

    topocert.deadlock(nx.cycle_graph(5), dateline, certificate=tmp_path / "c.json")
    assert len(topocert.check(tmp_path / "c.json").assumptions) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"format": "other"}', (STORED / "rank.json").read_text()[:-30]])
def test_what_is_no_certificate_is_bad_input(text, tmp_path):
    (tmp_path / "c.json").write_text(text)
    with pytest.raises(InputError, match="is not a certificate"):
        topocert.check(tmp_path / "c.json")


def test_the_checker_runs_alone_on_the_standard_library(tmp_path):
    tree = ast.parse(Path(checker.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {getattr(node, "module", None) or node.names[0].name for node in imports}
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names
    script = shutil.copy(checker.__file__, tmp_path)
    (tmp_path / "bad.json").write_text(json.dumps(changed(stored("rank"), "witness.rank", [])))
    files = [STORED / "rank.json", tmp_path / "bad.json", tmp_path / "missing.json"]
    assert [subprocess.run([sys.executable, "-ISO", script, file]).returncode for file in files] == [0, 1, 2]


def test_reordered_links_do_not_pass_another_table_off_as_a_built_in(tmp_path):
    graph = nx.DiGraph([(0, 1), (0, 2), (1, 2)])
    topocert.paths(graph, "shortest", flows=[(0, 2)], certificate=tmp_path / "c.json")
    forged = json.loads((tmp_path / "c.json").read_text())
    links, table = forged["subject"]["network"]["links"], forged["subject"]["routing"]["table"]
    links[:2] = links[1::-1]
    table.append([2, 1, None, None, None, [[2, 0]]])
    forged |= {"verdict": "refuted", "claim": {"property": "delivery", "minimal": True}}
    forged["witness"] = {"undelivered": {"flow": [0, 2, 0], "route": [[1, 0], [2, 0]]}}
    assert "shortest route" in checker.check(forged)
    assert not accepted(forged, tmp_path)


def test_nodes_that_print_alike_are_bad_input_for_a_certificate(tmp_path):
    with pytest.raises(InputError, match="same name"):
        topocert.paths(nx.Graph([(1.5, "1.5")]), certificate=tmp_path / "c.json")
