import ast
import copy
import gc
import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import topocert
from topocert import Hop, InputError
from topocert.certificates import subject
from topocert.verify import checker
from topocert.verify.certificates import listing

FIXTURES = Path(__file__).parent.parent / "fixtures"
EXAMPLES = Path(__file__).parents[2] / "examples" / "routings.py"
STORED = FIXTURES / "certificates-2"
FILES = sorted(STORED.glob("*.json"))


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


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_stored_certificates_stay_valid_and_prove_one_verdict_only(file, tmp_path):
    assert topocert.check(file)
    flipped = changed(json.loads(file.read_text()), "verdict", {"holds": "refuted", "refuted": "holds"}.get)
    assert not accepted(flipped, tmp_path)


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("rank", "witness.rank", lambda ranks: [[link, vc, 0] for link, vc, _ in ranks]),
        ("rank", "witness.rank", lambda ranks: [[link, vc, float("nan")] for link, vc, _ in ranks]),
        ("rank", "witness.rank", lambda ranks: ranks[1:]),
        ("rank", "subject.routing.table", lambda rows: rows[1:]),
        ("rank", "subject.routing.table", lambda rows: [*rows, rows[0]]),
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


@pytest.mark.parametrize("value", [[], [[None, 1]], [[-8, 1]], [[6, 1]], [[2, 1], [3, 1]], [[2, 7]]])
def test_a_wrong_hop_is_rejected(value):
    certificate, path = stored("rank"), "subject.routing.rules.0.4"
    assert changed(certificate, path, [[2, 1]]) == certificate
    with pytest.raises(checker.Invalid):
        checker.check(changed(certificate, path, value))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("rank", "routing.table.0.1", lambda names: names[2:]),
        ("rank", "routing.table.0.1", lambda names: f"{names} 0"),
        ("rank", "routing.table.0.1", lambda names: f"{names} 99"),
        ("rank", "routing.table.0.1", lambda names: names.replace("3", "-1")),
        ("rank", "network.links.head.0", 0),
        ("rank", "network.links.head.0", -4),
        ("rank", "network.links.tail.2", True),
        ("rank", "network.links.opposite.0", 3),
        ("rank", "network.links.opposite", lambda backs: backs[:-1]),
        ("flows", "traffic.flows", []),
        ("flows", "traffic.flows", lambda flows: [*flows, flows[0]]),
        ("flows", "traffic.flows.0.0", lambda sources: f"{sources} -1"),
        ("flows", "traffic.flows.0", lambda flow: [f"{flow[0]} {flow[3]}", *flow[1:]]),
        ("flows", "traffic.flows.0.2", 9),
        ("flows", "traffic.flows", lambda flows: [[*flow[:3], None] for flow in flows]),
    ],
)
def test_a_damaged_subject_is_rejected(name, path, value):
    with pytest.raises(checker.Invalid):
        checker.check(changed(stored(name), f"subject.{path}", value))


def test_a_packet_that_can_loop_is_not_delivered():
    links = {"tail": [0, 1, 1], "head": [1, 0, 2], "opposite": [1, 0, None]}
    rules = [[0, None, None, None, [[0, 0]]], [1, None, None, None, [[2, 0]]]]
    network = {"name": "line", "built_in": False, "nodes": [0, 1, 2], "links": links}
    routing = {"name": "on", "built_in": False, "reads": [], "rules": rules, "table": [[2, "0 1"]]}
    parts = {"network": network, "routing": routing, "traffic": {"flows": [["0", 2, 0, 2]]}}
    checker.check(certificate := stored("delivery") | {"subject": parts})
    rules[1][4].append([1, 0])
    with pytest.raises(checker.Invalid, match="loop"):
        checker.check(certificate)


def test_escape_channels_prove_only_the_models_that_they_serve(tmp_path):
    topocert.deadlock("mesh:3x3", f"{EXAMPLES}:duato", certificate=tmp_path / "c.json")
    certificate = checker.read(tmp_path / "c.json")
    for key, value in (("choice", "oblivious"), ("buffers", "shared")):
        with pytest.raises(checker.Invalid, match="rank"):
            checker.check(changed(certificate, f"claim.{key}", value))


def test_a_stretched_packet_must_find_a_rank_above_all_that_it_holds(tmp_path):
    def onward(node, vc):
        yield from (Hop(node + 1, lane) for lane in ((0, 1) if node == 1 else (vc,)))

    line = nx.path_graph(4, nx.DiGraph)
    topocert.deadlock(line, onward, flows=[(0, 3)], certificate=tmp_path / "c.json")
    # On lane 0, the third link ranks above the second but not above the first.
    rank = [[0, 0, 1], [1, 0, 0], [2, 0, 1], [1, 1, 2], [2, 1, 3]]
    certificate = changed(checker.read(tmp_path / "c.json"), "witness.rank", rank)
    checker.check(changed(certificate, "claim.switching", "packet"))
    with pytest.raises(checker.Invalid, match="rank"):
        checker.check(certificate)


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


@pytest.mark.parametrize("hops", [[[2, 0]], [[2, 1], [2, 1]]])
def test_a_sound_table_that_is_not_the_built_ins_is_rejected(hops, tmp_path):
    delivery = stored("rank") | {"claim": {"property": "delivery", "minimal": True}, "witness": {}}
    assert accepted(delivery, tmp_path)
    checker.check(other := changed(delivery, "subject.routing.rules.0.4", hops))
    assert not accepted(other, tmp_path)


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
    forged["subject"]["network"]["links"]["head"][:2] = 2, 1
    routing = forged["subject"]["routing"]
    routing |= {"rules": [*routing["rules"], [1, None, None, None, [[2, 0]]]], "table": [[2, "0 1"]]}
    forged |= {"verdict": "refuted", "claim": {"property": "delivery", "minimal": True}}
    forged["witness"] = {"undelivered": {"flow": [0, 2, 0], "route": [[1, 0], [2, 0]]}}
    assert "shortest route" in checker.check(forged)
    assert not accepted(forged, tmp_path)


def test_nodes_that_print_alike_are_bad_input_for_a_certificate(tmp_path):
    with pytest.raises(InputError, match="same name"):
        topocert.paths(nx.Graph([(1.5, "1.5")]), certificate=tmp_path / "c.json")


@pytest.mark.parametrize(
    ("network", "routing"), [("torus:4x3", "duato"), ("mesh:4x4", "up-down"), ("ring:9", "e-cube")]
)
def test_blocks_and_slices_make_no_difference(network, routing, tmp_path, monkeypatch):
    topocert.deadlock(network, routing, certificate=tmp_path / "whole.json")
    for name in (
        "verify.delivery.explore.BLOCK_STATES",
        "certificates.subject.BLOCK_STATES",
        "certificates.writing._SLICE",
    ):
        monkeypatch.setattr(f"topocert.{name}", 2)
    topocert.deadlock(network, routing, certificate=tmp_path / "pieces.json")
    whole, pieces = (
        checker.read(tmp_path / f"{name}.json")["subject"]["routing"] for name in ("whole", "pieces")
    )
    assert rows_of(whole) == rows_of(pieces) and topocert.check(tmp_path / "pieces.json")
    assert len(set(map(repr, pieces["rules"]))) == len(pieces["rules"])


def rows_of(routing):
    return {
        (dst, repr(routing["rules"][int(name)])) for dst, names in routing["table"] for name in names.split()
    }


def test_a_refutation_lists_only_the_states_that_its_packets_pass(tmp_path):
    assert not topocert.deadlock("ring:60", certificate=tmp_path / "c.json")
    certificate = checker.read(tmp_path / "c.json")
    passed = sum(len(packet["route"]) + 1 for packet in certificate["witness"]["packets"])
    assert len(rows_of(certificate["subject"]["routing"])) <= passed < 60 * 59


@pytest.mark.parametrize(
    ("limit", "value", "what"), [("ROWS", 71, "72 rows"), ("ITEMS", 17, "18 links"), ("ITEMS", 18, "rules")]
)
def test_a_certificate_past_a_limit_is_refused_and_leaves_nothing(limit, value, what, tmp_path, monkeypatch):
    monkeypatch.setattr(subject if limit == "ROWS" else listing, f"MAX_{limit}", value)
    with pytest.raises(InputError, match=what):
        topocert.deadlock("ring:9", "dateline", certificate=tmp_path / "c.json")
    assert not list(tmp_path.iterdir()) and gc.isenabled()
