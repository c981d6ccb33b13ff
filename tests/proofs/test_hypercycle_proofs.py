import itertools

import pytest

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.hypercycle import network as hypercycle
from topocert.algorithms.hypercycle import routing as hypercycle_routing
from topocert.algorithms.hypercycle.routing import clamp, way, wrap
from topocert.names import load_network, load_routing
from topocert.proofs.hypercycle import factor, networks
from topocert.proofs.hypercycle.certifier import certify_routing
from topocert.proofs.theorem import assume, theorem
from topocert.verify.delivery.paths import check_paths
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop, replace
from topocert.verify.model import Model
from topocert.verify.result import Verdict
from topocert.verify.symbolic.refutations import SHOWN
from topocert.verify.theorems.prover import Prover


def routing(network, name=None):
    return load_routing(load_network(network), name)


@pytest.fixture
def one_prover(monkeypatch, prover=Prover(shrink=False)):  # noqa: B008
    """The lemmas are the same for every instance, so the tests prove them once."""
    monkeypatch.setattr("topocert.verify.symbolic.guided.Prover", lambda shrink: prover)


def rounds_down(places, rho):
    return places // rho


def is_zero_on_a_multiple(places, rho):
    return places % rho


def always_up(x, m, rho, tie):
    return True


def never_crosses(x, places, m):
    return False


def only_wraps_down(x, m):
    return x - m * (x >= m)


def overreaches(places, longest):
    return max(-longest, min(places, longest + 1))


def one_long_hop_too_many(x, t, m, rho, tie):
    return wrap(x + clamp(way(x, t, m, rho, tie), rho), m)


def overshoots(x, t, rho):
    return x + 2 * clamp(t - x, rho)


def skips_length_one(x, port, m):
    return wrap(x + (port // 2 + 2) * (1 - 2 * (port % 2)), m)


def last_difference(node, dst):
    return max(axis for axis in range(len(node)) if node[axis] != dst[axis])


def highest_bit_first(node, dst):
    return node ^ (1 << ((node ^ dst).bit_length() - 1))


def on_one_vc(node, dst, n, tie):
    return Hop(hypercycle_routing.ring_e_cube(node, dst, n, tie))


def stays_at_the_end(node, port, n):
    return min(node + port + 1, n - 1)


def only_goes_up(node, port, n):
    return min(node + 1, n - 1)


BROKEN = [
    (hypercycle_routing, "hops_to_cover", rounds_down, factor.one_hop_covers_the_reach),
    (hypercycle_routing, "short_hop", is_zero_on_a_multiple, factor.hops_bracket_the_places),
    (hypercycle_routing, "tie_goes_up", always_up, factor.greedy_rank_rises),
    (hypercycle_routing, "tie_goes_up", always_up, factor.greedy_options_do_as_they_say),
    (hypercycle_routing, "crosses_dateline", never_crosses, factor.dateline_rank_rises),
    (hypercycle_routing, "wrap", only_wraps_down, factor.greedy_is_minimal),
    (hypercycle_routing, "clamp", overreaches, factor.line_delivers),
    (hypercycle_routing, "clamp", overreaches, factor.two_length_delivers),
    (hypercycle_routing, "two_length_step", one_long_hop_too_many, factor.two_length_rank_rises),
    (hypercycle_routing, "line_step", overshoots, factor.line_rank_rises),
    (hypercycle_routing, "line_step", overshoots, factor.path_delivers),
    (hypercycle, "factor_neighbour", skips_length_one, factor.factor_links),
    (hypercycle, "factor_neighbour", skips_length_one, factor.factor_distance_is_a_lower_bound),
    (hypercycle, "factor_neighbour", skips_length_one, factor.two_long_hops_are_forced),
    *(
        (hypercycle_routing, "first_difference", last_difference, product)
        for product in (networks.e_cube, networks.dateline, networks.line, networks.two_length, networks.mesh)
    ),
    (hypercycle_routing, "cube_e_cube", highest_bit_first, networks.hypercube_e_cube),
    (hypercycle_routing, "ring_dateline", on_one_vc, networks.ring_dateline),
    (hypercycle, "complete_neighbour", stays_at_the_end, networks.complete_graph),
    (hypercycle, "path_neighbour", only_goes_up, networks.path_e_cube),
    (hypercycle, "ring_neighbour", only_goes_up, networks.ring_e_cube),
]


@pytest.mark.parametrize("module, name, broken, statement", BROKEN, ids=[row[3].name for row in BROKEN])
def test_a_broken_algorithm_is_refuted(monkeypatch, module, name, broken, statement):
    monkeypatch.setattr(module, name, broken)
    assert Prover(shrink=False).prove(statement).verdict is Verdict.REFUTED


def test_a_theorem_on_tuples_falls_with_its_lemma(monkeypatch):
    monkeypatch.setattr(hypercycle_routing, "crosses_dateline", never_crosses)
    assert "dateline_rank_rises is refuted" in Prover(shrink=False).prove(networks.dateline).reason


def test_the_impossibility_falls_with_its_lemma(monkeypatch):
    monkeypatch.setattr(hypercycle, "factor_neighbour", skips_length_one)
    found = Prover(shrink=False).prove(factor.no_minimal_routing_on_one_vc)
    assert "two_long_hops_are_forced is refuted" in found.reason


def test_the_bound_of_four_reaches_is_sharp():
    @theorem
    def one_node_more(x: int, t: int, rho: int) -> bool:
        m = 4 * rho + 1
        assume(rho >= 1 and 0 <= x < m and 0 <= t < m and x != t)
        return factor._rises(factor.greedy_hop, factor.greedy_rank, x, t, m, rho, 0, 0)

    assert one_node_more.prove().verdict is Verdict.REFUTED


SMALL = [
    *(("hypercycle:8/2", f"e-cube:tie={tie}") for tie in ("block", "plus", "parity", "nowrap")),
    ("hypercycle:12/3", "e-cube:tie=parity,order=long-last"),
    *(("hypercycle:9/2", name) for name in ("e-cube", "dateline", "line", "two-length")),
    ("ring:7", "dateline"),
    *((name, None) for name in ("torus:4x1", "mesh:3x4", "path:5", "hypercube:4", "complete:5", "ring:4")),
]


@pytest.mark.parametrize("network, name", SMALL)
def test_the_solver_agrees_with_enumeration(one_prover, network, name):
    chosen = routing(network, name)
    for half_duplex in (False, True):
        expected = check_deadlock(chosen, model=Model(half_duplex=half_duplex))
        assert certify_routing(chosen, "deadlock", half_duplex).verdict is expected.verdict
    found, expected = certify_routing(chosen, "paths"), check_paths(chosen)
    assert found and found.facts.items() <= expected.facts.items()
    assert "minimal" in found.facts and ("max_hops" in found.facts or name == "two-length")


@pytest.mark.parametrize(
    "network, name, claim",
    [
        ("hypercube:40", None, "deadlock"),
        ("hypercube:64", None, "minimal"),
        ("torus:1000x1000x1000", "dateline", "deadlock"),
        ("torus:1000x1000x1000", None, "minimal"),
        ("mesh:10000x10000", None, "deadlock"),
    ],
)
def test_huge_networks_hold(one_prover, network, name, claim):
    found = certify_routing(routing(network, name), claim)
    assert found and found.method == "smt"
    assert any("written argument" in line for line in found.assumptions) == (network == "hypercube:64")


def test_a_huge_detour_is_refuted():
    found = certify_routing(routing("torus:1000x1000", "line"), "minimal")
    assert found.verdict is Verdict.REFUTED and found.counterexample["flow"] == [[0, 0], [999, 0]]


def test_a_huge_deadlock_is_the_shortest_round_of_any_axis():
    found = certify_routing(routing("hypercycle:1000x1000x4/1,8,1"), "deadlock").counterexample
    assert found["complete"] and [step["from"] for step in found["cycle"]] == [
        [0, y, 0] for y in range(0, 1000, 8)
    ]
    assert all(
        a["to"] == b["from"] and a["flow"][1] == b["to"] for a, b in itertools.pairwise(found["cycle"])
    )


def test_a_round_too_long_to_list_is_proved():
    found = certify_routing(routing("ring:1000000000000"), "deadlock").counterexample
    assert (found["length"], found["complete"], len(found["cycle"])) == (10**12, False, SHOWN)


def test_a_long_round_that_breaks_off_far_away_is_no_deadlock(one_prover):
    assert certify_routing(routing("ring:1000000000000", "line"), "deadlock")


def test_the_function_is_proved_and_not_its_name(one_prover):
    def wrong_at_one_node(node, dst, shape, reach):
        if node == (777, 123):
            return Hop(replace(node, 0, 779), 1)
        return hypercycle_routing.dateline(node, dst, shape, reach)

    impostor = FunctionRouting(load_network("torus:1000x1000"), wrong_at_one_node, "dateline", built_in=True)
    assert [certify_routing(impostor, claim).verdict for claim in ("paths", "deadlock")] == [
        Verdict.UNKNOWN
    ] * 2


def test_one_node_is_not_covered():
    assert certify_routing(routing("ring:1"), "deadlock") is None
