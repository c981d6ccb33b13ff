from dataclasses import replace
from functools import partial

import pytest
from kms_oracles import routing_on

from topocert.algorithms.deadlock.stages import check_deadlock
from topocert.algorithms.hypercycle.family import path, ring
from topocert.algorithms.kms import network as kms_network
from topocert.algorithms.kms import ring as kms_ring
from topocert.algorithms.kms import routing as kms_routing
from topocert.algorithms.kms.family import kms
from topocert.proofs.claim import claims_in
from topocert.proofs.kms import certifier, claims_tables
from topocert.proofs.kms import claims as slides
from topocert.proofs.theorem import Theorem
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.walk import walk
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.hop import Hop
from topocert.verify.result import Verdict
from topocert.verify.theorems.prover import Prover

NAMES = ["tour", "shortest", "two-vc"]
CLAIMS = {c.name.partition("/")[2]: c for module in (slides, claims_tables) for c in claims_in(module)}


def in_place_of(routing, function):
    return FunctionRouting(routing.network, function, routing.name, routing.function.keywords, built_in=True)


def test_each_listed_network_has_its_theorem():
    assert all(isinstance(theorem, Theorem) for theorem in certifier.THEOREMS)


def test_the_family_calls_its_functions_as_the_lean_theorems_do():
    """proofs/lean/Kms/Terms.lean makes these calls."""
    for k, m, s in slides.cubes_up_to(16):
        network, t = kms(k, m, s), kms_network.class_bits(k, m, s)
        assert (network.size, network.ports) == (
            kms_network.node_count(k, m, s),
            kms_network.port_count(k, m),
        )
        assert (network.neighbour.func, network.neighbour.keywords) == (
            kms_network.neighbour,
            {"k": k, "s": s},
        )
        for name in ("tour", "two-vc"):
            passed = certifier.routing_on(network, name).function.keywords
            assert passed == {"k": k, "t": t, "column": kms_routing.first_column(k, m, t)}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("parameters", [(1, 0, 0), (1, 2, 0), (2, 1, 1), (2, 1, 0)])
def test_proof_and_enumeration_agree(name, parameters):
    routing = routing_on(*parameters, name)
    proved, listed = certifier.certify_routing(routing, "paths"), check_paths(routing)
    assert proved and proved.method == "smt" and proved.facts["minimal"] == listed.facts["minimal"]
    if "max_hops" in proved.facts:
        assert proved.facts["max_hops"] == listed.facts["max_hops"]
    else:
        assert proved.facts["hops_at_most"] >= listed.facts["max_hops"]
    if not listed.facts["minimal"]:
        assert certifier.certify_routing(routing, "minimal").counterexample["kind"] == "not-minimal"
    deadlock = certifier.certify_routing(routing, "deadlock")
    if deadlock is None:
        assert name == "shortest" and parameters == (1, 0, 0)
    else:
        assert deadlock.verdict is check_deadlock(routing).verdict


def test_two_billion_nodes():
    assert certifier.certify_routing(routing_on(3, 7, 1, "tour"), "paths").facts["max_hops"] == 33
    assert certifier.certify_routing(routing_on(3, 7, 1, "two-vc"), "deadlock")
    assert certifier.certify_routing(routing_on(3, 7, 1, "two-vc"), "deadlock", half_duplex=True) is None


@pytest.mark.parametrize("name", ["tour", "shortest"])
@pytest.mark.parametrize("parameters", [(1, 15, 0), (3, 7, 1), (5, 3, 2), (6, 1, 0)])
def test_a_deadlock_in_a_huge_cube_is_a_cycle_of_real_packets(name, parameters):
    routing = routing_on(*parameters, name)
    cycle = certifier.certify_routing(routing, "deadlock").counterexample["cycle"]
    for step, following in zip(cycle, cycle[1:] + cycle[:1], strict=True):
        route = walk(routing, *step["flow"]).facts["path"]
        assert route[:3] == [step["from"], following["from"], following["to"]]


def forgets_one_bit(node, dst, src, prev, k, t, column):
    return kms_routing.tour(node, dst, src, prev, k, t, column & ~(1 << 11))


def jumps_once(node, dst, src, prev, k, t, column):
    return dst if node == 0x1234 else kms_routing.tour(node, dst, src, prev, k, t, column)


def stays_on_one_vc(node, dst, prev, vc, k, t, column):
    came_round = node != prev and (node ^ prev) >> t == 0
    return Hop(kms_routing.two_vc(node, dst, prev, int(came_round), k, t, column).next, 0)


def strays_once(node, dst, k, m, t, column, flips):
    return node ^ 4 if node == 0x1234 else kms_routing.shortest(node, dst, k, m, t, column, flips)


@pytest.mark.parametrize(
    "name, broken",
    [("tour", forgets_one_bit), ("tour", jumps_once), ("two-vc", stays_on_one_vc), ("shortest", strays_once)],
)
def test_a_broken_routing_is_refuted(name, broken):
    routing = in_place_of(routing_on(3, 3, 1, name), broken)
    assert Prover(shrink=False).prove(certifier.arrives(routing, routing.network)).verdict is Verdict.REFUTED
    assert not certifier.certify_routing(routing, "deadlock" if name == "two-vc" else "paths")


@pytest.mark.parametrize("guest", [ring(128), ring(10), path(7)])
def test_a_wrong_cut_spoils_the_cycle(guest):
    host = kms(3, 1, 1)
    made = kms_ring.construct(guest, host)
    assert certifier.certify_embedding(guest, host, made).facts["copies"] == 128 // guest.size
    first, *others = made.place.keywords["cuts"]
    wrong = replace(made, place=partial(made.place, cuts=(first + 1, *others)))
    assert not certifier.certify_embedding(guest, host, wrong)
    assert not certifier.certify_embedding(guest, host, replace(made, copies=made.copies + 1))


@pytest.mark.parametrize(
    "name", ["routing-trace", "diameter", "routing-can-deadlock", "row-mc-1-7", "row-cube-31"]
)
def test_true_claims_hold(name):
    assert CLAIMS[name].decide()


def test_the_trace_depends_on_the_order_of_the_tour(monkeypatch):
    monkeypatch.setattr(kms_routing, "highest_bit", lambda word, width: word & -word)
    assert CLAIMS["routing-trace"].decide().verdict is Verdict.REFUTED


def test_the_hamiltonian_claim_checks_the_cycle(monkeypatch):
    monkeypatch.setattr(kms_ring, "gray", lambda position: position)
    assert CLAIMS["hamiltonian"].decide().verdict is Verdict.REFUTED
