"""Searches and papers only propose: what they get wrong never holds."""

import pytest

import topocert
from topocert.algorithms.lcq import network as lcq
from topocert.algorithms.ranking.proposal import propose
from topocert.names import load_network, load_routing
from topocert.proofs.hypercycle.routes import CUBE
from topocert.proofs.lcq.network import farthest_from_zero
from topocert.proofs.theorem import assume, theorem
from topocert.verify.model import Model
from topocert.verify.symbolic.all_sizes import Witness
from topocert.verify.symbolic.by_distance import Distances, prove_shortest
from topocert.verify.symbolic.by_theorems import free_of_deadlock
from topocert.verify.symbolic.guided import GuidedProof
from topocert.verify.symbolic.induction import first_gap
from topocert.verify.symbolic.sized_claim import SizedClaim
from topocert.verify.symbolic.witnessed import Proposal, prove_on_network


def routing(network, name=None):
    return load_routing(load_network(network), name)


def test_a_witness_with_a_gap_is_refused():
    with pytest.raises(Exception, match="the witness has a gap"):
        prove_on_network(routing("ring:9"), "deadlock", Model(), lambda *_: Proposal(Witness()))


def test_a_proof_for_all_sizes_keeps_its_system_and_witness():
    system, witness, *_ = topocert.deadlock("mesh:{k}x{k}", for_="k=2..").evidence
    assert system.sizes.unknowns and first_gap(system, witness, "deadlock", Model()) is None


def test_z3_alone_does_not_prove_a_range_that_ends_past_its_bound():
    asked = SizedClaim("hypercube:{n}", {"n": [3, 70]}, routing("hypercube:2"), "paths", Model())
    result = asked.prove(propose, None)
    assert result.verdict == "unknown" and not result.results


def test_a_wrong_distance_or_diameter_proves_nothing():
    shortest, ends = routing("lcq:120"), (0, farthest_from_zero(120))
    right = Distances(lambda u, v: lcq.distance(u, v, 120), ends)
    assert prove_shortest(shortest, "minimal", right).facts["max_hops"] == 20
    assert prove_shortest(shortest, "minimal", right._replace(farthest=(0, 1))) is None
    assert prove_shortest(shortest, "minimal", right._replace(between=lambda u, v: abs(u - v))) is None


def test_a_hint_cannot_assume_the_far_pairs_away():
    def recall(node, dst, port):
        assume(lcq.distance(node, dst, 120) == 1)

    too_small = Distances(lambda u, v: lcq.distance(u, v, 120), (0, 1), recall)
    assert prove_shortest(routing("lcq:120"), "minimal", too_small) is None


@pytest.mark.parametrize(
    ("part", "claim", "assuming"),
    [
        ("recall_hop", "paths", lambda node, dst: assume(node == 0)),
        ("recall_link", "minimal", lambda node, dst, port: assume(port == 0)),
        ("recall_rank", "deadlock", lambda node, dst: assume(node == 0)),
        ("to_go", "paths", lambda node, dst: assume(dst == 0) or node ^ dst),
    ],
)
def test_no_part_of_a_guide_may_assume(part, claim, assuming):
    def decided(guide):
        proof = GuidedProof(routing("hypercube:4"), guide, ())
        return proof.deadlock(False) if claim == "deadlock" else proof.paths(claim, [15], [])

    assert decided(CUBE).verdict == "holds"
    result = decided(CUBE._replace(**{part: assuming}))
    assert result.verdict == "unknown" and "calls assume" in result.reason


def test_only_a_listed_theorem_is_trusted():
    @theorem
    def says_nothing(x: int) -> bool:
        return x == x

    with pytest.raises(ValueError, match="trusted"):
        free_of_deadlock(routing("ring:9"), says_nothing)
