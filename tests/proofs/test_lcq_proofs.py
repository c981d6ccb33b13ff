import pytest

from topocert.algorithms import families
from topocert.algorithms.lcq import balance
from topocert.algorithms.lcq import network as lcq
from topocert.proofs.lcq import balance as balance_theorems
from topocert.proofs.lcq import certifier
from topocert.proofs.lcq import network as lcq_theorems
from topocert.proofs.library import theorems_in
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork, integers

THEOREMS = {each.name: each for module in (lcq_theorems, balance_theorems) for each in theorems_in(module)}


def cut_off_at_40(node, port, n):
    return node if node == 40 else lcq.neighbour(node, port, n)


def one_jump(node, port, n):
    return lcq.neighbour(node, port % 2, n)


def halves(node, dst, n):
    return (min((dst - node) % n, (node - dst) % n) + 1) // 2


def always_forwards(node, dst, n):
    return (node + 2) % n


def last_neighbour(node, dst, n):
    last = 0
    for port in range(4):
        if lcq.distance(lcq.neighbour(node, port, n), dst, n) < lcq.distance(node, dst, n):
            last = max(last, lcq.neighbour(node, port, n))
    return last


def no_exceptions(n):
    return (n + 4) // 6


def levels_off(n):
    return min(lcq.diameter(n), 1000)


def drops_a_task(donor, acceptor, cap):
    return (donor - 1, acceptor) if donor > cap else (donor, acceptor)


def gives_all_its_excess(donor, acceptor, cap):
    return (cap, acceptor + donor - cap) if donor > cap > acceptor else (donor, acceptor)


def gives_one(donor, acceptor, cap):
    return (donor - 1, acceptor + 1) if donor > cap > acceptor else (donor, acceptor)


def rounds_down(total, nodes):
    return total // nodes


BREAKS = {
    "links_are_the_papers": (lcq_theorems, "neighbour", one_jump),
    "links_are_two_way": (lcq_theorems, "neighbour", cut_off_at_40),
    "turning_keeps_links": (lcq_theorems, "neighbour", cut_off_at_40),
    "degree_is_four_from_seven_nodes": (lcq_theorems, "neighbour", one_jump),
    "no_link_beats_the_distance": (lcq_theorems, "distance", halves),
    "routing_is_shortest": (lcq_theorems, "shortest", always_forwards),
    "ties_go_to_the_first_neighbour": (lcq_theorems, "shortest", last_neighbour),
    "diameter_is_the_greatest_distance": (lcq_theorems, "diameter", no_exceptions),
    "diameter_formula": (lcq_theorems, "diameter", no_exceptions),
    "diameter_outgrows_the_root": (lcq_theorems, "diameter", levels_off),
    "a_move_keeps_every_task": (balance_theorems, "hand_over", drops_a_task),
    "no_move_crosses_the_cap": (balance_theorems, "hand_over", gives_all_its_excess),
    "a_move_makes_progress": (balance_theorems, "hand_over", gives_one),
    "a_move_settles_its_link": (balance_theorems, "hand_over", gives_one),
    "the_cap_is_the_least_peak": (balance_theorems, "cap_for", rounds_down),
    "a_stage_keeps_its_promises": (balance, "hand_over", gives_all_its_excess),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_holds_but_not_of_a_broken_algorithm(name, monkeypatch):
    assert THEOREMS[name].prove()
    monkeypatch.setattr(*BREAKS[name])
    broken = THEOREMS[name].prove()
    assert broken.verdict == "refuted" or "diameter_is_the_greatest_distance is refuted" in broken.reason


def certify(network, function, claim="minimal"):
    return certifier.certify_routing(FunctionRouting(network, function, "shortest"), claim)


@pytest.mark.parametrize(("n", "hops"), [(2, 1), (6, 2), (120, 20), (6 * 10**30, 10**30)])
def test_an_instance_is_certified(n, hops):
    result = certify(families.lcq(n), lcq.shortest)
    assert (result.verdict, result.method, result.facts["max_hops"]) == ("holds", "smt", hops)


def test_only_the_functions_that_are_handed_over_are_certified():
    cut = FormulaNetwork("lcq:1000", {"n": 1000}, integers(1000), cut_off_at_40, 4)
    assert certify(cut, lcq.shortest) is None
    assert certify(families.lcq(1000), always_forwards, "paths") is None
    assert certify(families.lcq(1000), lcq.shortest, "deadlock") is None


def test_the_level_by_level_comparison_ends_at_level_six():
    from topocert.proofs.lcq import claims_rivals

    (correction,) = claims_rivals.smaller_diameter.corrections
    assert "up to level 6" in correction.statement and correction.decide()
    assert not any(correction.function(level) for level in range(7, 11))
