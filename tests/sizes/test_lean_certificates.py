"""--certificate FILE.lean"""

import os
from pathlib import Path

import pytest
from lean_tools import lean

import topocert
from topocert.certificates import lean_writing
from topocert.certificates.lean_invariant import needed_invariant
from topocert.certificates.lean_text import lean_text
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.induction import first_gap

ALL_SIZES = Path(__file__).parents[2] / "examples" / "all_sizes.py"
SIZES = ["a=2..", "b=2.."]


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof.lean"


@pytest.fixture
def without_lean(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))


def theorem_in(file):
    return file.read_text(encoding="utf-8").partition("theorem verdict")[2].partition(" :=\n")[0]


def test_lean_accepts_a_proof_by_escape_channels(proof):
    lean()
    result = topocert.deadlock("ring:{n}", "duato", for_="n=3..", certificate=proof)
    assert result and result.facts["lean_checked"], result.details
    assert (
        "CannotDeadlock { switching := .wormhole, choice := .adaptive, buffers := .onePacket }"
        in theorem_in(proof)
    )


def test_lean_accepts_that_routes_are_shortest_given_an_invariant(proof):
    lean()
    result = topocert.paths(
        "mesh:{a}x{b}", f"{ALL_SIZES}:o1turn", minimal=True, for_=SIZES, certificate=proof
    )
    assert result and result.facts["lean_checked"], result.details
    assert "RoutesAreShortest" in theorem_in(proof)


def test_a_file_with_a_wrong_rank_is_not_kept(proof, monkeypatch):
    lean()

    def with_a_flat_rank(evidence, words):
        return lean_text(evidence._replace(witness=evidence.witness._replace(rank=(0,))), words)

    monkeypatch.setattr(lean_writing, "lean_text", with_a_flat_rank)
    proof.write_text("earlier")
    result = topocert.deadlock("path:{n}", for_="n=2..", certificate=proof)
    assert result and not result.facts["certified"]
    assert "finds the goal false" in result.details[-1]
    assert proof.read_text() == "earlier"


def test_the_rank_of_a_right_routing_does_not_certify_one_that_fails_in_large_meshes(proof, monkeypatch):
    lean()

    def turning_west_from_column_37(evidence, words):
        text, right = lean_text(evidence, words), "dst.1 ≥ node.1"
        assert text.count(right) == 1
        return text.replace(right, f"({right} ∨ node.1 ≥ 37)")

    monkeypatch.setattr(lean_writing, "lean_text", turning_west_from_column_37)
    result = topocert.deadlock("mesh:{a}x{b}", "west-first", for_=SIZES, certificate=proof)
    assert "finds the goal false" in result.details[-1] and not proof.exists()


def test_few_clauses_of_a_guessed_invariant_are_kept_and_they_suffice():
    system, witness, *question = evidence = topocert.deadlock(
        "torus:{a}x{b}", f"{ALL_SIZES}:dateline", for_=SIZES
    ).evidence
    needed = needed_invariant(evidence)
    assert len(needed.args) < len(witness.invariant.args) / 4
    assert first_gap(system, witness._replace(invariant=needed), *question) is None


def test_without_lean_the_file_is_unchecked_and_states_the_sizes(proof, without_lean):
    result = topocert.deadlock("mesh:{a}x{b}", "west-first", for_=["a=2..5", "b=3.."], certificate=proof)
    assert result and result.facts["certified"] and not result.facts["lean_checked"]
    assert "unchecked" in result.details[-1]
    assert "(sizes : (2 ≤ a) ∧ (a ≤ 5) ∧ (3 ≤ b))" in theorem_in(proof)


def test_a_name_stays_in_its_comment():
    evidence = topocert.deadlock("path:{n}", for_="n=2..").evidence
    lines = lean_text(evidence, "mine\naxiom unproved : False").splitlines()
    assert {line[:2] for line in lines if "axiom unproved" in line} == {"--"}


@pytest.mark.parametrize(
    ("network", "routing", "sizes", "why"),
    [
        ("ring:{n}", "e-cube", "n=3..", "only a claim that holds"),
        ("hypercube:{n}", "e-cube", "n=1..4", "this verdict has none"),
        ("path:{2**n}", None, "n=1..", "not linear"),
    ],
)
def test_what_it_cannot_express_writes_nothing(proof, network, routing, sizes, why):
    result = topocert.deadlock(network, routing, for_=sizes, certificate=proof)
    assert why in result.details[-1] and not result.facts["certified"] and not proof.exists()


def test_refusals(proof):
    with pytest.raises(InputError, match="for a range of sizes"):
        topocert.deadlock("mesh:3x3", certificate=proof)
    with pytest.raises(InputError, match="cannot vary"):
        topocert.deadlock("path:{n}", for_="n=2..", certificate=proof.with_name("{n}.lean"))
    with pytest.raises(InputError, match="runs the code"):
        topocert.check(proof)
    assert not proof.exists()
