"""Packets with a header, and messages that cause messages."""

import json
import pickle
import random
import time
from collections import Counter
from pathlib import Path

import pytest
from deadlock_cases import random_packet_case
from deadlock_oracle import MODELS, Model, certificate_of, compare

import topocert
from topocert import EJECT, Hop, InputError, deadlock, paths, repair, route, routing
from topocert.algorithms.deadlock import stages
from topocert.names import load_network, load_routing
from topocert.verify import checker
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.symbolic.compiling import compile_if_safe
from topocert.verify.symbolic.safety import why_not_compile

ROOT = Path(__file__).parents[2]
VALIANT = f"{ROOT / 'examples' / 'valiant.py'}:"
ASK = "name,src,dst,causes\nask,0,2,tell\ntell,2,0,\n"
ASK_BACK = ASK + "ask back,2,0,tell back\ntell back,0,2,\n"


def written(path, text):
    path.write_text(text)
    return path


def towards(node, target):
    return node + (1 if target > node else -1)


def test_packets_are_not_started_with_0_where_the_code_says_otherwise():
    @routing(headers=lambda: [0, 1])
    def either(node, dst, header):
        return EJECT if node == dst else (node + 1) % 4 if header else towards(node, dst)

    def wrapper(node, dst, header):
        return either(node, dst, header)

    def with_default(node, dst, header=1):
        return EJECT if node == dst else (node + 1) % 4 if header else towards(node, dst)

    for function, words in ((wrapper, "refers to either"), (with_default, "default header=1")):
        with pytest.raises(InputError, match=words):
            deadlock("ring:4", function)
    assert deadlock("ring:4", routing(headers=lambda: [0])(wrapper))
    assert deadlock("ring:4", routing(headers=lambda: [1])(with_default)).verdict == "refuted"
    plain = deadlock("path:3", lambda node, dst, header: EJECT if node == dst else towards(node, dst))
    assert plain and any("starts with the header 0" in words for words in plain.assumptions)


def test_a_table_has_no_rows_for_a_header_that_no_packet_gets(tmp_path):
    rows = "node,dst,header,next,next_header\n0,0,,eject,\n1,1,,eject,\n1,0,,0,\n0,1,0,1,\n0,1,1,,\n"
    with pytest.raises(InputError, match="line 6: header is '1', but no next_header"):
        deadlock("path:2", written(tmp_path / "table.csv", rows))
    assert deadlock("path:2", written(tmp_path / "table.csv", rows + "0,1,,start,1\n")).verdict == "refuted"


def test_a_hop_is_still_a_pair():
    hop = Hop(3, 1, header=(2, 5))
    assert [*hop] == [3, 1] and Hop(3, 1) == (3, 1) and Hop(3).header is None
    assert len({hop, Hop(3, 1, header=(2, 6)), Hop(3, 1), Hop(3, 1, header=(2, 5))}) == 3
    assert pickle.loads(pickle.dumps(hop)) == hop != Hop(3, 1)
    assert hop._replace(vc=0) == Hop(3, header=(2, 5))


@pytest.mark.parametrize(("network", "name"), [("path:6", "on_line"), ("mesh:3x4", "on_mesh")])
def test_valiant_holds_with_its_phases_apart(network, name):
    assert deadlock(network, VALIANT + name).facts["vcs"] == 2
    assert deadlock(network, VALIANT + name)
    assert paths(network, VALIANT + name, minimal=True).counterexample["kind"] == "not-minimal"


@pytest.mark.parametrize("buffers", ["shared", "one-packet"])
def test_booksims_valiant_deadlocks_as_a_packet_passes_through_its_destination(buffers):
    result = deadlock("path:4", VALIANT + "booksim", buffers=buffers)
    assert "passing through its destination" in str(result)
    packets = result.counterexample["packets"]
    assert any(step["from"] == packet["flow"][1] for packet in packets for step in packet["route"])


def test_a_route_follows_its_header():
    facts = route("path:5", 0, 2, VALIANT + "on_line", header="4").facts
    assert (facts["path"], facts["headers"]) == ([0, 1, 2, 3, 4, 3, 2], [4, 4, 4, 4, 4, -1, -1])
    with pytest.raises(InputError, match="cannot start with the header 9"):
        route("path:5", 0, 2, VALIANT + "on_line", header=9)


def never_ejects(node, dst, header):
    return None if node == dst else towards(node, dst)


def ejects_at_once(node, dst, header):
    return EJECT


def ejects_with_no_header(node, dst):
    return EJECT


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (never_ejects, "is offered no hop at"),
        (ejects_at_once, "not its destination"),
        (ejects_with_no_header, "not its destination"),
    ],
)
def test_a_packet_arrives_only_by_ejection_at_its_destination(tmp_path, function, words):
    certified = deadlock("path:3", function, certificate=tmp_path / "c.json")
    assert certified.facts["certified"]
    for result in (certified, paths("path:3", function), route("path:3", 0, 2, function)):
        assert result.counterexample["kind"] == "undelivered" and words in str(result)


@pytest.mark.parametrize(
    "function",
    [
        lambda node, header, n: Hop((node + 1) % n, header=header + 1),
        lambda node, header, n: [Hop((node + 1) % n, header=2 * header + bit) for bit in (1, 0)],
        lambda node, header, n: Hop((node + 1) % n, header=(*(header or ()), 1)),
        lambda node, header, n: Hop((node + 1) % n, header=header * header + 2),
    ],
)
def test_a_header_that_grows_without_bound_is_refused_quickly(function):
    began = time.process_time()
    for ask in (lambda: deadlock("ring:40", function), lambda: route("ring:40", 0, 1, function)):
        with pytest.raises(InputError, match="grow without bound"):
            ask()
    assert time.process_time() - began < 3


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (routing(headers=lambda: range(0))(lambda node, header: EJECT), "gave none"),
        (routing(headers=lambda: [0.5])(lambda node, header: EJECT), "gave the header 0.5"),
        (routing(headers=lambda: [random.randrange(2)])(lambda node, header: EJECT), "random"),
        (routing(headers=lambda: [0])(lambda node, dst: dst), "does not take the argument 'header'"),
        (lambda dst, header: Hop(dst, header=[1]), r"gave the header \[1\]"),
        (lambda dst, message: dst, "give --messages"),
    ],
)
def test_mistakes_in_a_routing_are_named(function, words):
    with pytest.raises(InputError, match=words):
        deadlock("path:2", function)


def test_under_the_choice_port_an_escape_on_another_link_is_no_escape():
    assert deadlock("mesh:4x4", "duato", choice="adaptive")
    assert deadlock("mesh:4x4", "duato", choice="port").verdict == "refuted"
    assert not deadlock("mesh:4x4", "duato", choice="port", method="smt")

    def escapes_on_its_link(node, dst, n):
        yield from (Hop((node + 1) % n, 2), Hop((node + 1) % n, int(dst > node)))

    assert deadlock("ring:4", escapes_on_its_link, choice="port", buffers="one-packet")
    assert deadlock("ring:4", escapes_on_its_link, choice="oblivious").verdict == "refuted"


@routing(headers=lambda n: [(0, 0), (1, 0), (2**40, 0)])
def counts_hops(node, dst, header):
    if node == dst:
        yield EJECT
    if header[0] == 1 and header[1] < 2:
        yield Hop(towards(node, 0) if node else 1, header[1], header=(1, header[1] + 1))
    if node != dst:
        yield Hop(towards(node, dst), node > 1)


def looks_into_a_hop(node, dst, header):
    return EJECT if node == dst else Hop(towards(node, dst), len(Hop(0)))


def test_a_compiled_routing_writes_the_same_headers():
    network = load_network("path:5")
    plain = load_routing(network, counts_hops)
    states, offers = next(Exploration(plain).each(lambda graph: graph.asked, ""))
    compiled = compile_if_safe(plain)
    for some in (states, states.take(states.header != plain.headers.number((2**40, 0)))):
        found, offers = compiled.offers(some), plain.offers(some)
        for column in ("rows", "link", "vcs", "header"):
            assert getattr(found, column).tolist() == getattr(offers, column).tolist()
    assert "does more with a hop" in why_not_compile(load_routing(network, looks_into_a_hop))


def test_requests_and_replies_need_two_virtual_networks(tmp_path):
    result = deadlock("mesh:3x3", messages="req>rsp", draw=tmp_path / "deadlock.svg")
    packet = result.counterexample["packets"][0]
    assert (packet["message"], packet["sends"]["message"]) == ("req", "rsp")
    assert {step["message"] for step in result.counterexample["cycle"]} == {"req"}
    assert "waits to send rsp" in str(result)
    assert deadlock("mesh:3x3", messages="req>rsp", vnets="req=0,rsp=1").facts["vnets"] == 2
    assert deadlock("mesh:3x3", messages="req>rsp", vnets={"req": 0, "rsp": 1})
    assert not deadlock("mesh:3x3", messages="req>fwd>rsp", vnets="req=0,fwd=1,rsp=1")
    assert deadlock("mesh:3x3", messages="req,rsp")


def test_sweeps_keep_the_messages():
    assert deadlock("mesh:{k}x{k}", messages="req>rsp", for_="k=2..", jobs=1).verdict == "refuted"
    assert deadlock("ring:4", "up-down", messages="req>rsp", vnets="req=0,rsp=1", faults=1, jobs=1)
    assert not deadlock("ring:4", "up-down", messages="req>rsp", faults=1, jobs=1)


def test_single_flows_that_cause_others(tmp_path):
    assert deadlock("path:3", flows=written(tmp_path / "one.csv", ASK))
    both = written(tmp_path / "two.csv", ASK_BACK)
    assert "ask 0→2 holds 1→2 and waits to send tell 2→0" in str(deadlock("path:3", flows=both))
    found = repair("path:3", flows=both).facts
    assert found["vnets"] == 2 and deadlock("path:3", flows=both, vnets=found["assignment"])


@pytest.mark.parametrize(
    ("network", "given"),
    [("mesh:2x3", VALIANT + "on_mesh"), ("path:4", VALIANT + "booksim"), ("path:4", counts_hops)],
)
def test_a_table_holds_headers(tmp_path, network, given):
    topocert.convert(network, table := tmp_path / "table.csv", routing=given)
    ours, theirs = (deadlock(network, each, buffers="shared") for each in (table, given))
    assert (ours.verdict, ours.facts) == (theirs.verdict, theirs.facts)
    table.write_text(table.read_text().replace("eject", "", 1))
    assert deadlock(network, table).counterexample["kind"] == "undelivered"


def test_a_table_may_have_rows_for_each_class(tmp_path):
    rows = [
        f"{node},{1 - node},{1 - node},{vc},{name}\n"
        for node in (0, 1)
        for vc, name in enumerate(("req", "rsp"))
    ]
    table = written(tmp_path / "table.csv", "node,dst,next,next_vc,message\n" + "".join(rows))
    assert deadlock("path:2", table, messages="req>rsp")
    assert deadlock("path:2", table, messages="req>rsp>req").verdict == "refuted"
    for messages, words in ((None, "give --messages"), ("req>ack", "none for 'ack'")):
        with pytest.raises(InputError, match=words):
            deadlock("path:2", table, messages=messages)


def by_class(node, dst, message):
    return Hop(towards(node, dst), int(message == "rsp"))


def test_a_routing_may_read_the_class():
    assert deadlock("path:4", by_class, messages="req>rsp")
    assert not deadlock("path:4", by_class, messages="req>data")
    assert route("path:4", 0, 2, by_class, message="rsp").facts["vcs"] == [1, 1]
    assert repair("path:4", by_class, messages="req>rsp").facts["vnets"] == 1


def test_a_replay_tells_a_routing_its_channel_within_the_virtual_network():
    def round_the_ring(node, dst, vc):
        return Hop((node + 1) % 4, vc)

    result = deadlock("ring:4", round_the_ring, messages="req>rsp", vnets="req=1,rsp=0")
    assert result.verdict == "refuted" and checker.check(json.loads(json.dumps(certificate_of(result))))
    assert compare(random_packet_case(213), Model("packet", "oblivious", True, "shared"), 3000)


@pytest.mark.parametrize(("messages", "fewest"), [("a,b", 1), ("a>b,c>d", 2), ("a>b>c,d>c", 3)])
def test_repair_finds_the_fewest_virtual_networks(tmp_path, messages, fewest):
    facts = repair("ring:5", messages=messages, output=tmp_path / "table.csv").facts
    assert (facts["vnets"], facts["vcs"], facts["vnets_optimal"]) == (fewest, 2, True)
    assert deadlock("ring:5", tmp_path / "table.csv", messages=messages, vnets=facts["assignment"])


def test_no_virtual_networks_mend_a_class_that_causes_itself():
    assert repair("ring:5", messages="a>a").verdict == "unknown"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"messages": "req>"}, "chains of classes"),
        ({"vnets": "req=0"}, "needs --messages"),
        ({"messages": "req>rsp", "vnets": "req=0"}, "no virtual network for the class 'rsp'"),
        ({"messages": "req>rsp", "vnets": "req=0,rsp=1,ack=2"}, "names 'ack'"),
        ({"messages": "req>rsp", "vnets": "req=0,rsp=1,req=2"}, "needs one virtual network"),
        ({"messages": "req>rsp", "flows": ASK}, "leave out --messages"),
        ({"messages": "req>rsp", "flows": "src,dst\n0,2\n"}, "have 0→2 but not 2→0"),
        ({"flows": ASK.replace("tell,2,0", "told,2,0")}, "no flow has that name"),
        ({"flows": ASK.replace("tell,2,0", "tell,1,0")}, "does not start where it ends"),
        ({"flows": ASK + "tell,2,1,\n"}, "several flows have"),
        ({"flows": "src,dst,causes\n0,2,1\n2,0,\n"}, "must be a column name"),
    ],
)
def test_mistakes_in_the_messages_are_named(tmp_path, options, words):
    flows = {"flows": written(tmp_path / "flows.csv", options["flows"])} if "flows" in options else {}
    with pytest.raises(InputError, match=words):
        deadlock("path:3", **options | flows)


def test_a_deadlock_in_which_a_packet_sends_what_it_does_not_cause_is_not_shown(monkeypatch):
    fill = stages.fill

    def backwards(cycle, candidates, *rest):
        def of_last_class(packet):
            flow = packet.route.flow
            return packet._replace(route=packet.route._replace(flow=flow._replace(dst=flow.dst + 3)))

        return fill(cycle, [list(map(of_last_class, packets)) for packets in candidates], *rest)

    monkeypatch.setattr(stages, "fill", backwards)
    with pytest.raises(ReplayFailed, match="causes no such packet"):
        deadlock("path:3", messages="req>rsp")


def test_random_headers_and_messages_agree_with_brute_force():
    forgiving, outcomes = [model for model in MODELS if not model.tied], Counter()
    for seed in range(16):
        case, dice = random_packet_case(seed), random.Random(seed)
        outcomes.update(
            compare(case, model, 500) for model in (dice.choice(MODELS), *dice.sample(forgiving, 3))
        )
    assert outcomes["unknown"] == 0 and outcomes["deadlock"] > 5 and outcomes["holds by escapes"] > 5


def stored(name):
    return json.loads((ROOT / "tests" / "fixtures" / "certificates-3" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("valiant", "holds"), ("booksim", "refuted"), ("two-vnets", "holds"), ("one-vnet", "refuted")],
)
def test_stored_certificates_with_headers_and_messages(name, verdict):
    result = topocert.check(ROOT / "tests" / "fixtures" / "certificates-3" / f"{name}.json")
    assert result and result.facts["certifies"] == verdict
    with pytest.raises(checker.Invalid, match="too old"):
        checker.check(stored(name) | {"format": checker.FORMAT})


def test_the_checker_heeds_causes_headers_and_ejection():
    def refuse(certificate, words):
        with pytest.raises(checker.Invalid, match=words):
            checker.check(certificate)

    (both_ways := stored("two-vnets"))["subject"]["causes"].append([3, [1]])
    refuse(both_ways, "no higher rank")
    (harmless := stored("one-vnet"))["subject"]["causes"] = [[dst, []] for dst in range(6)]
    refuse(harmless, "causes no such packet")
    for entry in (other_header := stored("booksim"))["subject"]["routing"]["first_headers"]:
        entry[2] = [0]
    refuse(other_header, "no source picks")
    for rule in (early := stored("valiant"))["subject"]["routing"]["rules"]:
        rule[4].append("eject")
    refuse(early, "has no hop")


def test_a_certificate_names_a_built_in_only_with_its_own_headers(tmp_path):
    path = tmp_path / "c.json"
    assert deadlock("dragonfly:2,2", "valiant", certificate=path) and topocert.check(path)
    content = json.loads(path.read_text())
    next(entry for entry in content["subject"]["routing"]["first_headers"] if len(entry[2]) > 1)[2].pop()
    assert checker.check(content) and not topocert.check(written(path, json.dumps(content)))
