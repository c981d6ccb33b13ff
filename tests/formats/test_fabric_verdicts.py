"""Verdicts on InfiniBand fabrics, against a plain walk of every path."""

import random
from collections import Counter
from pathlib import Path

import pytest
from fabric_models import SPREAD, kind, random_fabric, ring, routed, with_datelines, with_lanes

import topocert
from topocert.formats.infiniband import read_fabric
from topocert.verify.fabric import checking
from topocert.verify.runtime.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples" / "fabric"


@pytest.fixture(params=["every host", "one of each group"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(checking, "WORTH_REDUCING", 0 if request.param == "one of each group" else 10**9)


def assert_real(model, found):
    if found["kind"] == "undelivered":
        assert found["lid"] in model.lids(found["flow"][1])
        assert not model.walk(found["flow"][0], found["lid"])[1]
        return
    for packet in found["packets"]:
        source, dst = packet["flow"]
        steps = [(step["from"], step["port"], step["vc"]) for step in (*packet["route"], packet["waits_for"])]
        assert packet["lid"] in model.lids(dst)
        assert model.walk(source, packet["lid"])[0][: len(steps)] == steps


@pytest.mark.parametrize("lanes", [False, True])
def test_random_fabrics_agree_with_a_walk_of_every_path(tmp_path, either_way, lanes):
    seen = Counter()
    for seed in range(50):
        model, everyone = random_fabric(seed, lanes), seed % 3 == 0
        fabric = read_fabric([model.write(tmp_path)])
        expected, channels, dependencies = model.answer(everyone)
        result, delivery = (
            check(fabric, all_paths=everyone) for check in (topocert.deadlock, topocert.paths)
        )
        assert (kind(result), bool(delivery)) == (expected, expected != "undelivered"), seed
        seen[expected] += 1
        if expected:
            assert_real(model, result.counterexample)
        if delivery:
            assert (result.facts["channels"], result.facts["dependencies"]) == (
                len(channels),
                len(dependencies),
            )
            inner = {c for c in channels if c[0][0] == model.peer[c[:2]][0][0] == "s"}
            assert result.facts["switch_channels"] == len(inner)
            assert result.facts["switch_dependencies"] == sum(inner.issuperset(pair) for pair in dependencies)
            assert delivery.facts["pairs"] == len(model.paths(everyone))
            assert delivery.facts["max_hops"] == max(
                len(model.walk(*path)[0]) for path in model.paths(everyone)
            )
    assert min(seen[outcome] for outcome in (None, "deadlock", "undelivered")) >= 3


def test_a_verdict_on_incomplete_lane_data_stands_however_it_is_completed(tmp_path, either_way):
    seen = Counter()
    for seed in range(60):
        model, rng = random_fabric(seed, lanes=True), random.Random(seed)
        sl, lanes = model.sl, model.lanes
        keep_sl, keep_lanes = rng.choice([(0, 1), (0.5, 1), (0.97, 1), (1, 0), (1, 0.97), (0.97, 0.97)])
        given_sl = model.sl = {key: value for key, value in sl.items() if rng.random() < keep_sl}
        given_lanes = model.lanes = {key: value for key, value in lanes.items() if rng.random() < keep_lanes}
        result = topocert.deadlock(read_fabric([model.write(tmp_path)]))
        seen[result.verdict] += 1
        for row in [] if result.verdict == "unknown" else [SPREAD, [0] * 16, [15] * 16]:
            model.sl = {key: rng.choice([seed % 8, rng.randrange(16)]) for key in sl} | given_sl
            model.lanes = dict.fromkeys(lanes, row) | given_lanes
            assert (model.answer(False)[0] is None) == bool(result), seed
    assert len(seen) == 3 and min(seen.values()) >= 5


def test_one_odd_host_among_many_is_not_spoken_for(tmp_path, either_way):
    model = with_datelines(with_lanes(ring(5, hosts=3)))
    assert topocert.deadlock(model.write(tmp_path))
    for source, lid in model.paths(False):
        if source.endswith("_2"):
            model.sl[source, lid] = 0
    assert kind(topocert.deadlock(model.write(tmp_path))) == "deadlock"

    model = with_datelines(with_lanes(ring(5, hosts=3)))
    model.lanes["s2", 3, 4] = [15] * 16
    assert topocert.deadlock(model.write(tmp_path)).counterexample["flow"][0] == "h2_2"


def test_half_duplex_counts_the_link_of_every_host(tmp_path, either_way):
    result = topocert.deadlock(routed([(0, 1)], [3, 3]).write(tmp_path), half_duplex=True)
    assert (kind(result), result.facts["channels"]) == ("deadlock", 7)


def test_a_credit_loop_is_shown_in_order_by_switch_port_and_host_pair():
    result = topocert.deadlock(EXAMPLES / "ring")
    cycle = result.counterexample["cycle"]
    assert [step["to"] for step in cycle] == [step["from"] for step in cycle[1:] + cycle[:1]]
    assert sorted(step["from"] for step in cycle) == [f"sw{number}" for number in range(5)]
    assert all(step["port"] in (2, 3) and {end[0] for end in step["flow"]} == {"h"} for step in cycle)
    assert "one lane" in result.scope


@pytest.mark.parametrize(
    ("port", "cause", "why"),
    [
        (None, "no-hop", "s1 has no entry for LID 8"),
        (9, "no-hop", "port 9, which has no active link"),
        (0, "no-hop", "is the switch itself"),
        (1, "no-hop", "to h1_0, which does not own it"),
        (2, "loop", "for ever"),
    ],
)
def test_lost_packets_are_explained(tmp_path, port, cause, why):
    model = ring(5)
    del model.table["s1"][8]
    if port is not None:
        model.table["s1"][8] = port
    result = topocert.deadlock(model.write(tmp_path))
    assert (result.counterexample["cause"], result.counterexample["lid"]) == (cause, 8)
    assert why in str(result)


def test_a_switch_must_keep_its_own_lid(tmp_path):
    model = routed([(0, 1)], [1, 1])
    del model.table["s1"][2]
    assert topocert.deadlock(model.write(tmp_path))
    assert "s1 has no entry for LID 2" in str(topocert.deadlock(tmp_path, all_paths=True))
    assert not topocert.route(tmp_path, "h0_0", "s1")


def test_a_link_that_is_not_active_carries_nothing(tmp_path):
    model = routed([(0, 1)], [1, 1])
    (model.write(tmp_path) / "a").write_text(model.subnet_list().replace("LOG=ACT", "LOG=INI", 1))
    assert "has no active link" in str(topocert.deadlock(tmp_path))


def test_a_loopback_cable_is_no_link(tmp_path):
    model = routed([(0, 1)], [1, 1])
    model.peer |= {("s0", 7): ("s0", 8), ("s0", 8): ("s0", 7)}
    assert topocert.deadlock(model.write(tmp_path), certificate=tmp_path / "certificate.json")
    model.table["s0"][4] = 7
    assert kind(topocert.deadlock(model.write(tmp_path))) == "undelivered"


def test_a_port_without_a_lid_is_named_as_unchecked(tmp_path):
    model = routed([(0, 1)], [1, 2])
    for table in model.table.values():
        del table[model.lid["h1_1"]]
    model.lid["h1_1"] = 0
    result = topocert.deadlock(model.write(tmp_path))
    assert result and "Not checked: h1_1, with no LID" in result.scope
    with pytest.raises(InputError, match="no LID"):
        topocert.deadlock(tmp_path, flows=[("h0_0", "h1_1")])


def test_a_second_lid_that_no_table_mentions_is_a_black_hole(tmp_path):
    model = routed([(0, 1)], [1, 1], lmc=1)
    assert "LMC is 1" in str(topocert.deadlock(model.write(tmp_path)))
    for table in model.table.values():
        del table[7]
    assert topocert.deadlock(model.write(tmp_path)).counterexample["lid"] == 7


def test_without_lane_maps_only_a_lost_packet_decides(tmp_path):
    for model in (with_datelines(ring(5)), with_datelines(ring(3))):
        result = topocert.deadlock(model.write(tmp_path))
        assert kind(result) == "unknown" and "opensm-sl2vl.dump" in result.reason
    del model.table["s0"][5]
    assert kind(topocert.deadlock(model.write(tmp_path))) == "undelivered"


@pytest.mark.parametrize(
    ("size", "row", "expected"),
    [(5, SPREAD, "unknown"), (3, SPREAD, None), (3, list(range(16)), "unknown"), (5, [0] * 16, "deadlock")],
)
def test_without_path_sls_the_verdict_must_not_depend_on_them(tmp_path, size, row, expected):
    result = topocert.deadlock(with_lanes(ring(size), row).write(tmp_path))
    assert kind(result) == expected
    assert expected != "unknown" or "path-sl.txt" in result.reason


def test_traffic_on_vl15_is_undelivered(tmp_path):
    model = with_datelines(with_lanes(ring(5), [0, 15] * 8))
    result = topocert.deadlock(model.write(tmp_path))
    assert (kind(result), result.counterexample["sl"]) == ("undelivered", 1)
    assert "VL15" in result.counterexample["why"]


def test_multicast_tables_are_named_as_unchecked(tmp_path):
    (ring(3).write(tmp_path) / "opensm.mcfdbs").touch()
    assert "multicast" not in topocert.deadlock(tmp_path).scope
    (tmp_path / "opensm.mcfdbs").write_text(
        "\nSwitch 0x0000000000200010\nLID    : Out Port(s)\n0xC000 : 0x001  0x002\n"
    )
    assert "Not checked: the multicast tables in opensm.mcfdbs" in topocert.deadlock(tmp_path).scope


def test_given_flows_reach_every_lid_of_their_destination(tmp_path):
    model = ring(5, lmc=1)
    assert topocert.deadlock(model.write(tmp_path), flows=[("h0_0", "h2_0")])
    del model.table["s1"][model.lid["h2_0"] + 1]
    assert not topocert.deadlock(model.write(tmp_path), flows=[("h0_0", "h2_0")])


def test_a_route_shows_the_lanes_of_the_parallel_link_that_it_takes(tmp_path):
    model = with_lanes(routed([(0, 1), (0, 1)], [1, 1]))
    model.sl = dict.fromkeys(model.paths(), 2)
    model.table["s0"][4] = 3
    model.lanes["s1", 3, 1] = [5] * 16
    facts = topocert.route(model.write(tmp_path), "h0_0", "h1_0").facts
    assert (facts["path"], facts["vcs"]) == (["h0_0", "s0", "s1", "h1_0"], [2, 2, 5])
    model.lanes["s1", 3, 1] = [15] * 16
    assert not topocert.route(model.write(tmp_path), "h0_0", "h1_0")


def test_a_topology_alone_takes_other_routings_but_has_none_of_its_own():
    topology = EXAMPLES / "ring" / "opensm-subnet.lst"
    assert topocert.info(topology).facts["links"] == 10
    assert kind(topocert.deadlock(topology, "shortest")) == "deadlock"
    with pytest.raises(InputError, match="no forwarding tables"):
        topocert.deadlock(topology)


def test_tables_do_not_survive_a_failed_link(tmp_path, either_way):
    for model in (ring(3, hosts=2, lmc=1), with_datelines(with_lanes(ring(5))), with_lanes(ring(3))):
        assert topocert.deadlock(model.write(tmp_path), faults=0)
        result = topocert.deadlock(tmp_path, faults=1, jobs=1)
        assert kind(result) == "undelivered" and len(result.counterexample["failed_links"]) == 1


def test_a_certificate_covers_every_host(tmp_path, either_way):
    model, certificate = with_datelines(with_lanes(ring(5, hosts=2))), tmp_path / "certificate.json"
    assert topocert.deadlock(model.write(tmp_path), certificate=certificate).facts["certified"]
    assert "for 90 listed flows" in str(topocert.check(certificate))
    assert not topocert.deadlock(ring(5, hosts=2).write(tmp_path), certificate=certificate)
    assert topocert.check(certificate)


@pytest.mark.parametrize(("lmc", "traffic", "flows"), [(0, "endpoints", 30), (1, "flows", 60)])
def test_a_certificate_covers_every_lid(tmp_path, lmc, traffic, flows):
    certificate = tmp_path / "certificate.json"
    assert topocert.deadlock(ring(3, hosts=2, lmc=lmc).write(tmp_path), certificate=certificate)
    assert f'"{traffic}":' in certificate.read_text()
    assert f"for {flows} listed flows" in str(topocert.check(certificate))


def test_a_switch_that_drops_its_own_lid_has_a_certificate(tmp_path):
    model, certificate = routed([(0, 1)], [1, 1]), tmp_path / "certificate.json"
    del model.table["s1"][2]
    assert not topocert.deadlock(model.write(tmp_path), all_paths=True, certificate=certificate)
    assert topocert.check(certificate).facts["certifies"] == "refuted"


def test_aggregation_nodes_send_only_with_all_paths(tmp_path, either_way):
    model = routed([(0, 1)], [2, 2])
    del model.table["s0"][model.lid["h1_1"]]
    model.write(tmp_path)
    (tmp_path / "a").write_text(model.subnet_list().replace("h1_1", "Mellanox Technologies Aggregation Node"))
    result = topocert.deadlock(tmp_path)
    assert result and "3 host ports (the 1 aggregation nodes inside switches count only" in result.scope
    result = topocert.deadlock(tmp_path, all_paths=True)
    assert (
        kind(result) == "undelivered" and "3 host ports, 1 aggregation nodes and 2 switches" in result.scope
    )
    (tmp_path / "a").write_text(model.subnet_list().replace("h1_1", "log aggregation node"))
    assert kind(topocert.deadlock(tmp_path)) == "undelivered"
