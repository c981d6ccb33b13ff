import json
import sys

import pytest
from files import saved
from floogen_designs import endpoint, graph, mesh

import topocert
from topocert import InputError, Verdict

pytest.importorskip("floogen")

BOTH = ("narrow", "wide")
RING = [(number, (number + 1) % 5) for number in range(5)]
MEMORY = endpoint("memory", base=1, manager=False)


def written(tmp_path, design):
    return saved(tmp_path, "noc.yml", design if isinstance(design, str) else json.dumps(design))


def decided(tmp_path, design, **options):
    return topocert.deadlock(written(tmp_path, design), **options)


@pytest.mark.parametrize("algorithm", ["XY", "YX", "ID", "SRC"])
def test_a_mesh_holds_for_requests_and_responses(tmp_path, algorithm):
    result = decided(tmp_path, mesh(algorithm), certificate=tmp_path / "c.json")
    assert result and result.facts["vcs"] == 2
    assert topocert.check(tmp_path / "c.json") and topocert.paths(tmp_path / "noc.yml", minimal=True)


@pytest.mark.parametrize(("options", "links"), [({}, 3), ({"decouple_rw": "Phys"}, 4)])
def test_the_wide_links_are_checked_too(tmp_path, options, links):
    result = decided(tmp_path, mesh("XY", widths=BOTH, **options))
    assert result and result.facts["channels"] == links * 2 * (12 + 9)


@pytest.mark.parametrize("algorithm", ["ID", "SRC"])
def test_a_ring_deadlocks_in_the_designs_own_names(tmp_path, algorithm):
    result = decided(
        tmp_path, graph(algorithm, 5, RING, src_dir=0, dst_dir=1), certificate=tmp_path / "c.json"
    )
    cycle = result.counterexample["cycle"]
    assert {step["from"] for step in cycle} == {"r0", "r1", "r2", "r3", "r4"}
    assert all(step["port"] == ((int(step["from"][1]), int(step["to"][1])) not in RING) for step in cycle)
    assert topocert.check(tmp_path / "c.json").facts["certifies"] == "refuted"


def test_crossed_wires_withhold_a_holds_but_no_deadlock(tmp_path):
    assert decided(tmp_path, graph("ID", 3, [(0, 1), (1, 2)]))
    result = decided(tmp_path, graph("ID", 3, [(1, 2), (0, 1)]))
    assert result.verdict is Verdict.UNKNOWN and "port 0 of r1 from r0 but to r2" in result.reason
    assert decided(tmp_path, graph("ID", 5, RING)).counterexample["kind"] == "deadlock"


def test_a_memory_on_the_west_side_is_reached_only_from_its_own_row(tmp_path):
    design = mesh("XY", extra=(MEMORY, [0, 1], "West"))
    lost = decided(tmp_path, design).counterexample
    assert (lost["kind"], lost["flow"][1]) == ("undelivered", "memory")
    assert decided(tmp_path, design, flows=[("tile_2_1", "memory"), ("memory", "tile_2_1")])
    assert not decided(tmp_path, design, flows=[("tile_2_0", "memory")])


def test_a_response_cannot_take_a_turn_that_the_crossbar_lacks(tmp_path):
    lost = decided(tmp_path, mesh("XY", extra=(MEMORY, [1, 2], "North"))).counterexample
    assert lost["path"] == ["memory", "r_1_2"]


@pytest.mark.parametrize(("algorithm", "holds"), [("XY_MIRRORED", True), ("YX_MIRRORED", False)])
def test_mirrored_responses_go_back_the_way_that_requests_came(tmp_path, algorithm, holds):
    design = mesh(algorithm, extra=(MEMORY, [1, 2], "North"), widths=BOTH, decouple_rw="Phys")
    assert bool(decided(tmp_path, design)) is holds


def test_id_tables_have_no_rule_for_a_plain_manager(tmp_path):
    host = (endpoint("host"), [0, 0], "West")
    result = decided(tmp_path, mesh("ID", extra=host))
    assert result.counterexample["flow"][1] == "host" and "only a manager" in str(result.assumptions)
    assert decided(tmp_path, mesh("SRC", extra=host))


def test_id_tables_cut_a_port_to_the_width_of_an_id(tmp_path):
    result = decided(tmp_path, mesh("ID", side=2))
    assert result.counterexample["kind"] == "undelivered" and "only 2 bits" in str(result.assumptions)


def test_coordinates_are_cut_to_their_width(tmp_path):
    design = mesh("XY")
    design["endpoints"][0]["array"] = [2, 3]
    design["connections"][0] |= {"src_range": [[0, 1], [0, 2]], "dst_range": [[0, 1], [0, 2]]}
    assert decided(tmp_path, design)
    # The third column now has the x of the first, so it ejects the packets that should pass through.
    design["endpoints"].append(endpoint("host") | {"xy_id_offset": {"x": -2}})
    design["connections"].append({"src": "host", "dst": "r", "dst_idx": [2, 0], "dst_dir": "East"})
    assert decided(tmp_path, design, flows=[("host", "tile_0_0")]).counterexample["at"] == "r_2_0"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"decouple_rw": "Vc"}, "virtual channels"),
        ({"vc_impl": "credit"}, "virtual channels"),
        ({"num_vc_id_bits": 2}, "virtual channels"),
        ({"use_id_table": False}, "use_id_table"),
        ({"port_id_bits": 0}, "port_id_bits"),
        ({"collective": {"en_wide_multicast": True}}, "multicast"),
    ],
)
def test_what_is_not_modelled_is_unknown(tmp_path, options, cause):
    design = mesh("XY", 2, widths=BOTH, **options)
    design["endpoints"][0]["addr_range"]["en_collective"] = "collective" in options
    for result in (decided(tmp_path, design), topocert.paths(tmp_path / "noc.yml")):
        assert result.verdict is Verdict.UNKNOWN and cause in result.reason


@pytest.mark.parametrize(
    "design", [mesh("XY", widths=BOTH), graph("ID", 5, RING), graph("SRC", 5, RING[::-1])]
)
def test_the_indexed_graph_changes_nothing_that_floogen_writes(tmp_path, design):
    from floogen.config_parser import parse_config
    from floogen.model.network import Network

    from topocert.formats.chips.floogen_design import built

    path = tmp_path / "noc.yml"
    path.write_text(json.dumps(design))
    theirs, ours = parse_config(Network, path), built(path, path.read_text())
    for step in (theirs.create_network, theirs.compile_network, theirs.gen_routing_info):
        step()
    assert (ours.render_routers(), ours.render_nis()) == (theirs.render_routers(), theirs.render_nis())


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ("route_algo: [XY\nname: a\n", "line 2: this is not valid YAML"),
        (mesh("WestFirst"), "routing.route_algo"),
        (mesh("XY", escape=True), "routing.escape"),
        (mesh("XY") | {"connections": []}, "floogen cannot build"),
        (mesh("XY", side=10**6), "routers and endpoints"),
        (mesh("ID", side=32), "routes"),
        (mesh("ID", extra=(MEMORY, [9, 9], "West")), "r_9_9 does not exist"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_faulty_design_is_refused(tmp_path, design, cause):
    with pytest.raises(InputError, match=cause):
        decided(tmp_path, design)


def test_other_messages_are_not_laid_over_the_designs_own(tmp_path):
    with pytest.raises(InputError, match="its own requests and responses"):
        decided(tmp_path, mesh("XY"), messages="req>rsp")


def test_an_endpoint_with_two_links_is_refused(tmp_path):
    design = graph("ID", 2, [(0, 1)])
    design["connections"].append({"src": "tile_0", "dst": "r1"})
    with pytest.raises(InputError, match="tile_0 more than once"):
        decided(tmp_path, design)


@pytest.mark.parametrize(
    "code", ["!!python/object/apply:os.mkdir [ran]", "\"${__import__('os').mkdir('ran')}\""]
)
def test_reading_runs_nothing_and_writes_nothing(tmp_path, monkeypatch, code):
    monkeypatch.chdir(tmp_path)
    assert decided(tmp_path, mesh("XY"))
    with pytest.raises(InputError):
        decided(tmp_path, json.dumps(mesh("XY")).replace('"A test"', code))
    assert [file.name for file in tmp_path.iterdir()] == ["noc.yml"]


def test_without_floogen_the_refusal_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "topocert.formats.chips.floogen_design", raising=False)
    monkeypatch.setitem(sys.modules, "floogen.model.graph", None)
    with pytest.raises(InputError, match="needs the extra floogen"):
        decided(tmp_path, mesh("XY"))
