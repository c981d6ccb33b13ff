"""Verdicts on deadlock, against worked cases, networkx and brute force."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from deadlock_cases import random_case
from deadlock_oracle import MODELS, Case, case_of_routes, compare, dependency_graph, resource

import topocert
from topocert import Hop, InputError
from topocert.algorithms.deadlock import search, stages
from topocert.algorithms.deadlock.peel import find_escapes
from topocert.verify.deadlock import exhaust
from topocert.verify.deadlock.escape import is_sound
from topocert.verify.deadlock.table import tabulate
from topocert.verify.deadlock.trace import confirm
from topocert.verify.deadlock.verdict import Judge
from topocert.verify.delivery.replay import ReplayFailed
from topocert.verify.model import Model
from topocert.verify.runtime.limits import OutOfTime

SWITCHINGS = ("packet", "wormhole", "circuit")


def one_way_ring(vcs, reads=()):
    """All pairs on three nodes. `vcs(node, dst, vc)` lists the virtual channels on offer."""
    pairs = list(itertools.permutations(range(3), 2))
    table = {
        (node, dst, *[vc] * len(reads)): [((node + 1) % 3, lane) for lane in vcs(node, dst, vc)]
        for node, dst in pairs
        for vc in range(1 + len(reads))
    }
    return Case([(0, 1), (1, 2), (2, 0)], pairs, reads, table)


MISSED_CYCLE = one_way_ring(lambda node, dst, vc: [0])
DATELINE = one_way_ring(lambda node, dst, vc: [1 if node == 2 else vc], ("vc",))
HARMLESS_CYCLE = one_way_ring(lambda node, dst, vc: [0, 1] if dst > node else [0])
INDIRECT = case_of_routes([[0, 1, 3], [0, 1, 2, 3], [2, 3, 1], [2, 3, 0, 1]], ())
OVERLAP = case_of_routes([[5, 4, 0, 1, 2, 3], [5, 4, 2, 3, 0, 1]], ())


def late_traps(size):
    """Round a ring, a packet can leave after its first hop but not its second: the last to enter is never stuck."""
    routes = [[*((src + i) % size for i in range(n)), size + src] for src in range(size) for n in (2, 4)]
    return case_of_routes(routes, ("prev",))


def pigeons(worms, lanes):
    """A deadlock needs each of the worms to stretch through a lane of its own on the link 0→1."""
    routes = []
    for i in range(worms):
        start, dst = [1, 2 + i, 0], 2 + worms + i
        routes += [[*start, dst], *([*start, (1, lane), 2 + (i + 1) % worms, dst] for lane in range(lanes))]
    return case_of_routes(routes, ("prev",))


def cycle_of(result):
    return [(step["from"], step["to"], step["vc"]) for step in result.counterexample["cycle"]]


@pytest.mark.parametrize(
    ("case", "dependencies", "free"),
    [
        (MISSED_CYCLE, 3, ()),
        (DATELINE, 3, SWITCHINGS),
        (HARMLESS_CYCLE, 7, SWITCHINGS),
        (INDIRECT, 6, ("packet",)),
        (OVERLAP, 8, ("circuit",)),
    ],
)
@pytest.mark.parametrize("switching", SWITCHINGS)
def test_five_cases_that_catch_a_wrong_checker(case, dependencies, free, switching):
    result = case.check(Model(switching))
    assert result.verdict == ("holds" if switching in free else "refuted")
    assert result.facts["dependencies"] == dependencies


def test_a_sample_of_random_routings_agrees_with_brute_force():
    dice, outcomes = random.Random(0), Counter()
    for seed in range(70):
        case = random_case(seed)
        for model in [*map(Model, SWITCHINGS), *dice.sample(MODELS, 2)]:
            outcomes[compare(case, model, most=1500)] += 1
    assert outcomes["unknown"] == 0 and outcomes["too large for brute force"] < 25
    assert {"deadlock", "holds by escapes", "holds by SAT", "holds by SAT, out of reach"} <= outcomes.keys()


@pytest.mark.parametrize("few_hops", [0, search.FEW_HOPS])
def test_the_last_resorts_agree_with_brute_force_too(monkeypatch, few_hops):
    monkeypatch.setattr(stages, "fill", lambda *arguments: None)
    for name, value in {"ATTEMPTS": 0, "FEW_HOPS": few_hops, "REGION": 3}.items():
        monkeypatch.setattr(search, name, value)
    dice = random.Random(few_hops)
    outcomes = Counter(
        compare(random_case(dice.randrange(10**6)), dice.choice(MODELS), 1000) for _ in range(80)
    )
    assert outcomes["deadlock"] > 50 and outcomes["unknown"] == 0


def test_cycles_are_real_and_a_smallest_one_is_as_short_as_networkx_finds():
    smallest = 0
    for seed in range(100, 160):
        case, model = random_case(seed), MODELS[seed % len(MODELS)]
        result = case.check(model)
        if (result.counterexample or {}).get("kind") == "deadlock":
            graph, cycle = (
                dependency_graph(case, model),
                [resource((u, v, (vc, 0)), model) for u, v, vc in cycle_of(result)],
            )
            assert nx.is_path(graph, cycle + cycle[:1])
            if model.tied and model.switching != "circuit" and result.counterexample["smallest"]:
                assert len(cycle) == min(map(len, nx.simple_cycles(graph, length_bound=len(cycle))))
                smallest += 1
    assert smallest > 20


def test_blocked_packets_that_cannot_get_into_place_are_no_deadlock():
    result = late_traps(4).check(Model("packet"))
    assert result and result.method == "sat"
    assert "cannot get into place" in str(result)
    assert any("solves the formula" in assumption for assumption in result.assumptions)
    assert max(packet["holds"] for packet in late_traps(4).check(Model()).counterexample["packets"]) == 2


def test_packets_out_of_reach_do_not_end_the_search():
    # The ring of 0, 1, 2, 3 is the shorter cycle. Only the longer one can be filled.
    traps = [[*((src + i) % 4 for i in range(n)), 4 + src] for src in range(4) for n in (2, 4)]
    ring = [[10 + (src + i) % 5 for i in range(3)] for src in range(5)]
    result = case_of_routes(traps + ring, ("prev",)).check(Model("packet"))
    assert {tail for tail, _, _ in cycle_of(result)} == set(range(10, 15))
    assert result.counterexample["smallest"]


def test_a_search_that_gives_up_on_reaching_is_unknown(monkeypatch):
    monkeypatch.setattr(exhaust, "EFFORT", 0)
    result = late_traps(4).check(Model("packet"))
    assert result.verdict == "unknown" and "open" in result.reason


def test_worms_that_overlap_are_no_deadlock():
    assert pigeons(4, 3).check(Model()).method == "sat"
    assert pigeons(4, 3).check(Model())
    assert len(pigeons(4, 4).check(Model()).counterexample["packets"]) >= 4


def too_slow(*arguments):
    raise OutOfTime


def test_running_out_of_time_is_unknown_with_what_was_learnt(monkeypatch):
    monkeypatch.setattr(exhaust.Solver, "satisfiable", too_slow)
    result = pigeons(4, 3).check(Model())
    assert result.verdict == "unknown" and "--timeout" in result.reason
    assert result.facts["channels"] and "No choice of escape channels" in str(result)


def test_running_out_of_time_while_shrinking_keeps_the_deadlock(monkeypatch):
    monkeypatch.setattr(search.Solver, "satisfiable", too_slow)
    result = pigeons(3, 3).check(Model())
    assert result.verdict == "refuted" and "A smaller deadlock may exist" in str(result)


@pytest.mark.parametrize(("module", "limit"), [(stages, "MAX_HOPS"), (exhaust, "MAX_ENCODED_HOPS")])
def test_past_a_limit_the_verdict_is_unknown(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5)
    result = pigeons(4, 3).check(Model())
    assert result.verdict == "unknown" and "limit of 5" in result.reason


def test_circuits_start_only_at_real_sources():
    assert OVERLAP.check(Model("circuit"))
    assert OVERLAP._replace(flows=[*OVERLAP.flows, (4, 1)]).check(Model("circuit")).verdict == "refuted"


def test_an_adaptive_routing_that_can_loop_is_not_saved_by_its_escapes():
    def wanders(node, dst, n):
        yield node + (1 if dst > node else -1)
        yield Hop((node + 1) % n, 1)
        yield Hop((node - 1) % n, 1)

    assert topocert.deadlock("ring:4", wanders, switching="packet").counterexample["cause"] == "loop"


def test_ranks_that_are_no_proof_are_rejected():
    evidence = INDIRECT.check(Model("packet")).evidence
    table = tabulate(evidence.exploration, evidence.dependencies, evidence.model)
    escapes = find_escapes(table, evidence.model)
    assert escapes.complete and is_sound(escapes, table, Model("packet"))
    for model in (Model("wormhole"), Model("packet", "oblivious"), Model("packet", buffers="shared")):
        assert not is_sound(escapes, table, model)
    for wrong in ({"floor": escapes.floor + 1}, {"rank": np.full_like(escapes.rank, escapes.floor.max())}):
        assert not is_sound(escapes._replace(**wrong), table, Model("packet"))


def test_a_search_that_lies_gets_no_verdict():
    evidence = INDIRECT.check(Model()).evidence
    judge = Judge(evidence.exploration, evidence.model, evidence.dependencies)
    too_few, unsound = (find_escapes(judge.table, Model(way)) for way in ("wormhole", "packet"))
    exhaustion = exhaust.Exhaustion(judge.table, judge.model)
    for check, witness in [
        (judge.by_escapes, (too_few, None)),
        (judge.by_escapes, (unsound, None)),
        (exhaustion.run, (unsound,)),
        (judge.by_solver, (exhaustion, None)),
    ]:
        with pytest.raises(ReplayFailed):
            check(*witness)


def test_traces_that_are_no_deadlock_are_rejected():
    evidence = INDIRECT.check(Model()).evidence
    good, exploration = evidence.deadlock, evidence.exploration
    first, *others = good.packets
    assert len(confirm(good, exploration, Model())) == 2
    for bad in (
        replace(good, moves=good.moves[:-1]),
        replace(good, packets=(first,), moves=(0, 0)),
        replace(good, packets=(first, first), moves=(0, 0, 1, 1)),
        replace(good, packets=(first._replace(length=1), *others)),
        replace(good, packets=(first._replace(waits_for=first.held[0]), *others)),
    ):
        with pytest.raises(ReplayFailed):
            confirm(bad, exploration, Model())
    with pytest.raises(ReplayFailed, match="switching"):
        confirm(good, exploration, Model("packet"))
    queued = HARMLESS_CYCLE.check(Model(buffers="shared")).evidence
    with pytest.raises(ReplayFailed, match="can still move"):
        confirm(queued.deadlock, queued.exploration, Model())


@pytest.mark.parametrize("setting", [{"switching": "cut-through"}, {"half_duplex": "no"}])
def test_a_model_that_does_not_exist_is_bad_input(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Model(**setting)


def test_the_numbering_of_a_mesh_decides_whether_its_shortest_paths_deadlock():
    graph = nx.empty_graph(9)
    graph.add_edges_from((int(u), int(v)) for u, v in "02 05 08 16 17 18 23 36 38 45 47 48".split())  # noqa: SIM905
    assert topocert.deadlock(graph, "shortest").verdict == "refuted"
    assert topocert.deadlock(nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3)), "shortest")


def dateline_classes(before, after):
    def route(node, dst, n):
        for vc in before if dst < node else after:
            yield Hop((node + 1) % n, vc)

    return route


def test_overlapping_dateline_classes_are_safe_only_with_one_packet_in_a_buffer():
    safe = topocert.deadlock(
        "ring:10", dateline_classes((0, 1), (1, 2)), choice="adaptive", buffers="one-packet"
    )
    assert safe and "VC 0, 2" in str(safe)
    assert any("one packet at a time" in assumption for assumption in safe.assumptions)
    for model in ({"buffers": "shared"}, {"choice": "oblivious"}):
        stuck = topocert.deadlock("ring:10", dateline_classes((0, 1), (1, 2)), **model)
        assert len(cycle_of(stuck)) == 10 and any(vc == 1 for _, _, vc in cycle_of(stuck))
        assert topocert.deadlock("ring:10", dateline_classes((0, 1), (2, 3)), **model)


def test_a_table_with_a_hole_is_not_free_of_deadlock():
    hole = Case(
        [(58, 59), (59, 60), (60, 61), (61, 53)],
        [(58, 53)],
        (),
        {(n, 53): [(n + 1, 0)] for n in (58, 59, 60)},
    )
    found = hole.check(Model()).counterexample
    assert (found["kind"], found["at"]) == ("undelivered", 61)


def test_a_ring_of_five_needs_a_second_virtual_channel():
    def dateline(node, dst, vc):
        ahead = (node + (1 if (dst - node) % 5 <= 2 else -1)) % 5
        return Hop(ahead, 1 if abs(ahead - node) > 1 else vc)

    stuck, free = topocert.deadlock(nx.cycle_graph(5)), topocert.deadlock(nx.cycle_graph(5), dateline)
    assert [step["flow"] for step in stuck.counterexample["cycle"]] == [[i, (i + 2) % 5] for i in range(5)]
    assert any("Bubble flow control" in assumption for assumption in stuck.assumptions)
    assert free and (free.facts["channels"], free.facts["dependencies"]) == (12, 10)


@pytest.mark.parametrize("lanes", [1, 2])
def test_routes_by_way_of_the_third_router(lanes):
    def detour(node, dst, src):
        return 3 - node - dst if node == src else Hop(dst, lanes - 1)

    result = topocert.deadlock("complete:3", detour)
    assert result if lanes == 2 else len(cycle_of(result)) == 3


@pytest.mark.parametrize("lanes", [1, 2])
def test_xy_beside_yx(lanes):
    def both(node, dst, prev, vc):
        for axis in range(2):
            if node[axis] != dst[axis]:
                yield Hop(topocert.replace(node, axis, dst[axis]), axis % lanes if prev == node else vc)

    result = topocert.deadlock("mesh:2x2", both, choice="oblivious")
    assert result if lanes == 2 else len({str(step["flow"]) for step in result.counterexample["cycle"]}) == 4


def test_a_cycle_between_hosts_is_filled_through_their_own_links():
    graph = nx.cycle_graph(40)
    graph.add_edges_from((switch, 40 + switch) for switch in range(40))
    for switching in SWITCHINGS:
        result = topocert.deadlock(graph, flows=itertools.permutations(range(40, 80), 2), switching=switching)
        assert len(cycle_of(result)) == 40


def test_a_proof_that_fails_or_takes_too_long_is_unknown(monkeypatch):
    for check, reason in [(lambda *_: False, "fails the check"), (too_slow, "--timeout")]:
        monkeypatch.setattr("topocert.verify.runtime.sat.refutes", check)
        result = pigeons(4, 3).check(Model())
        assert result.verdict == "unknown" and reason in result.reason
