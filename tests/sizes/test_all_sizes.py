"""Proofs for all sizes and for one large network, through the commands."""

import json
from collections import Counter
from pathlib import Path

import pytest
from files import saved
from random_routings import mutant

import topocert
from topocert import Hop, InputError
from topocert.algorithms.hex_cell.network import shortest
from topocert.algorithms.ranking.proposal import propose
from topocert.algorithms.ranking.search import Stuck
from topocert.names import load_network, load_routing
from topocert.proofs.hex_cell.certifier import distances_at_any_size
from topocert.verify.model import Model
from topocert.verify.ranges import From
from topocert.verify.smt.terms import variable
from topocert.verify.symbolic.all_sizes import System
from topocert.verify.symbolic.by_distance import prove_shortest
from topocert.verify.symbolic.sized_claim import SizedClaim
from topocert.verify.symbolic.witnessed import sizes_of

EXAMPLES = Path(__file__).parents[2] / "examples"
STANDARD, MORE = f"{EXAMPLES}/routings.py:", f"{EXAMPLES}/all_sizes.py:"
PLANE = ["a=1..", "b=1.."]


def middle_dateline(node, vc, n):
    return Hop((node + 1) % n, 1 if node == n // 2 else vc)


def xy(node, dst):
    axis = 0 if node[0] != dst[0] else 1
    return topocert.replace(node, axis, node[axis] + (1 if dst[axis] > node[axis] else -1))


@pytest.mark.parametrize(
    ("network", "ranges", "routing"),
    [
        ("mesh:{a}x{b}", PLANE, STANDARD + "odd_even"),
        ("mesh:{k}x{2*k}x3", "k=1..", "negative-first"),
        ("mesh:{2**k}x{b}", ["k=1..", "b=2,4,9"], MORE + "o1turn"),
        ("torus:{a}x{b}", PLANE, MORE + "dateline"),
        ("torus:{k}x{k}", "k=2..", "duato"),
        ("path:{n}", "n=2..", None),
        ("ring:{n}", "n=1..", middle_dateline),
        ("ring:{n}", "n=2..", STANDARD + "up_down"),
    ],
)
def test_a_right_routing_is_proved_for_all_sizes(network, ranges, routing):
    result = topocert.deadlock(network, routing, for_=ranges)
    assert result and result.method == "smt" and result.scope.startswith("all sizes")
    assert json.loads(result.to_json())["facts"]["rank"]


def test_a_network_may_come_in_a_list_as_from_the_command_line():
    assert topocert.deadlock(["mesh:{a}x{b}"], for_=PLANE)


def test_flows_that_cannot_be_used_are_bad_input():
    for network, flows in (("hypercube:70", [(0, 2**69)]), ("ring:4", 3)):
        with pytest.raises(InputError):
            topocert.deadlock(network, flows=flows)


def test_the_rank_is_printed_as_a_formula():
    lines = [line.split() for line in topocert.deadlock("mesh:{a}x{b}", xy, for_=PLANE).details]
    assert ["(0,", "x)", "for", "x+"] in lines and ["(1,", "−y)", "for", "y−"] in lines


def test_a_deadlock_far_out_is_found_at_its_smallest_size():
    routing = MORE + "west_first_up_to_37"
    result = topocert.deadlock("mesh:{a}x{b}", routing, for_=["a=2..", "b=2.."])
    assert (result.verdict, result.counterexample["kind"]) == ("refuted", "deadlock")
    assert result.counterexample["parameters"] == result.results[-1].parameters == {"a": 38, "b": 2}
    assert topocert.deadlock("mesh:{a}x{b}", routing, for_=["a=2..37", "b=2.."])


def test_one_bad_size_is_found_unless_the_ranges_leave_it_out():
    def route(node, dst, shape):
        return None if shape == (60, 5) else xy(node, dst)

    result = topocert.paths("mesh:{a}x{b}", route, for_=["b=3,5", "a=2.."])
    assert result.counterexample["parameters"] == {"a": 60, "b": 5}
    assert topocert.paths("mesh:{a}x{b}", route, for_=["b=3,6", "a=2.."])


def test_an_exception_far_out_is_bad_input_that_names_the_size():
    with pytest.raises(InputError, match=r"for n=51: .* raised ZeroDivisionError"):
        topocert.paths("ring:{n}", lambda node, n: (node + 1 + 0 // (node - 50)) % n, for_="n=2..")


@pytest.mark.parametrize("model", [{"choice": "oblivious"}, {"buffers": "shared"}, {"half_duplex": True}])
def test_escapes_prove_nothing_in_other_models(model):
    assert topocert.deadlock("mesh:{k}x{k}", "duato", for_="k=2..", jobs=1, **model).verdict == "refuted"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"routing": lambda node, dst: node + int(str(1 if dst > node else -1))}, "test_all_sizes.py, line"),
        ({"faults": 0}, "--faults"),
        ({"routing": "shortest"}, "a function of the addresses"),
        ({"method": "exhaustive"}, "No proof"),
    ],
)
def test_what_has_no_proof_is_unknown(options, reason):
    result = topocert.paths("path:{n}", for_="n=2..", jobs=1, **options)
    assert result.verdict == "unknown" and reason in result.reason


def test_delivery_needs_no_rank_and_minimality_needs_the_distance():
    assert topocert.paths("torus:{a}x{b}", for_=PLANE, minimal=True)
    assert topocert.paths("ring:{n}", middle_dateline, for_="n=2..")
    detour = topocert.paths("ring:{n}", middle_dateline, for_="n=2..", minimal=True, jobs=1)
    assert detour.counterexample["parameters"] == {"n": 3}


def test_one_large_network_is_proved():
    assert topocert.deadlock("mesh:100000x100000", STANDARD + "odd_even").method == "smt"
    assert topocert.deadlock("mesh:100000x100000", "duato")
    assert topocert.paths("hypercube:40", MORE + "highest_bit_first", minimal=True).facts["max_hops"] == 40
    proof, listed = (topocert.paths("torus:5x6", STANDARD + "torus_duato", method=m) for m in ("smt", "auto"))
    assert proof and proof.facts == listed.facts


def test_a_failure_on_one_large_network_is_replayed():
    def turns_back(node, dst):
        return (node[0] - 1, node[1]) if node == (70000, 123) and dst[0] > 70000 else xy(node, dst)

    assert topocert.deadlock("mesh:100000x100000", turns_back).counterexample["cause"] == "loop"
    lost = topocert.paths("mesh:100000x100000", MORE + "xy_in_16_bits").counterexample
    assert lost["kind"] == "undelivered" and lost["flow"][1][0] >= 65536
    assert (
        topocert.paths("ring:100000", middle_dateline, minimal=True).counterexample["kind"] == "not-minimal"
    )


def test_an_unreachable_failure_refutes_nothing():
    def route(node, dst, vc):
        return None if vc == 7 else xy(node, dst)

    assert topocert.paths("mesh:100000x100000", route)


def test_a_rank_that_is_not_found_is_unknown():
    result = topocert.deadlock("mesh:100000x100000", STANDARD + "ecmp")
    assert result.verdict == "unknown" and "No rank" in result.reason and "cannot deadlock" in result.claim


@pytest.mark.parametrize("switching", ["packet", "circuit"])
def test_a_familys_jam_is_a_deadlock_under_any_switching(switching):
    for network, method in (("ring:1000000", "smt"), ("ring:7", "smt"), ("ring:7", "exhaustive")):
        assert topocert.deadlock(network, method=method, switching=switching).verdict == "refuted"


def test_no_proof_has_a_small_size_that_fails(tmp_path):
    sides, seen = [variable("a", 1), variable("b", 1)], Counter()
    models = [{}, {"switching": "packet"}, {"choice": "oblivious"}]
    for seed in range(18):
        family, source = mutant(seed)
        routing, model = f"{saved(tmp_path, f'mutant{seed}.py', source)}:route", models[seed % 3]
        network = load_network(f"{family}:2x2")
        system = System(load_routing(network, routing), sizes_of(network, sides, sides, True))
        try:
            propose(system, "deadlock", Model(**model))
        except Stuck:
            seen["unproved"] += 1
            continue
        seen["proved"] += 1
        for size in ("1x4", "2x2", "2x5", "5x2", "3x3", "5x5"):
            assert topocert.deadlock(f"{family}:{size}", routing, jobs=1, **model), (seed, size)
    assert min(seen["proved"], seen["unproved"]) >= 3


def test_shortest_routes_on_every_hex_cell():
    proof = topocert.paths("hex-cell:{d}", minimal=True, for_="d=1..")
    assert proof and proof.scope == "all sizes with d ≥ 1"


def test_a_papers_lemmas_prove_no_routing_that_fails_at_another_size():
    def stops_when_deep(node, dst, d):
        return shortest(node, dst, d) if d < 1000 else node

    network = load_network("hex-cell:3")
    asked = SizedClaim(
        "hex-cell:{d}", {"d": From(1)}, load_routing(network, stops_when_deep), "paths", Model()
    )
    assert prove_shortest(asked.routing, "paths", distances_at_any_size(network))
    assert asked.prove_by_distance(distances_at_any_size(network)) is None
