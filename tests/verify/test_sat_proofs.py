"""No "unsatisfiable" is believed without a proof that passes the check."""

import io
import itertools
import random
import time

import pytest
from pysat.examples.genhard import PHP

from topocert.verify.runtime import drat, sat
from topocert.verify.runtime.drat import refutes
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.runtime.sat import NoProof, sat_solver

SQUARE = [[1, 2], [1, -2], [-1, 2], [-1, -2]]


def flat(clauses):
    return [literal for clause in clauses for literal in (*clause, 0)]


def line(clause, kind=b"a"):
    return kind + bytes(2 * abs(literal) + (literal < 0) for literal in clause) + b"\0"


def accepts(clauses, *lines):
    return refutes(io.BytesIO(b"".join(lines)), flat(clauses))


def has_solution(clauses, variables):
    choices = itertools.product(*((v, -v) for v in range(1, variables + 1)))
    return any(all(set(choice) & set(clause) for clause in clauses) for choice in choices)


def random_clauses(rng, count, variables, sizes):
    literals = [sign * v for v in range(1, variables + 1) for sign in (1, -1)]
    return [rng.choices(literals, k=rng.choice(sizes)) for _ in range(count)]


def test_a_proof_must_be_right_and_whole():
    assert accepts(SQUARE, line([1]), line([]))
    assert not accepts(SQUARE)
    assert not accepts(SQUARE, line([]))
    assert not accepts(SQUARE, line([1])[:-1])
    assert not accepts(SQUARE, line([9]), line([1]))
    assert not accepts(SQUARE[:3], line([1]), line([-1]), line([]))
    assert not accepts([], line([]))


def test_a_deleted_lemma_may_be_needed_again():
    cube = [list(clause) for clause in itertools.product((1, -1), (2, -2), (3, -3))]
    assert accepts(cube, line([1, 2]), line([2, 1], b"d"), line([1]), line([2]))


def test_no_proof_refutes_clauses_that_have_a_solution():
    rng, accepted = random.Random(1), 0
    for _ in range(1500):
        clauses = random_clauses(rng, rng.randint(5, 22), 4, (2, 3, 3, 4))
        lemmas = random_clauses(rng, 6, 4, (1, 1, 2))
        lines = [line(lemma, rng.choice([b"a", b"a", b"a", b"d"])) for lemma in lemmas]
        if accepts(clauses, *lines, rng.randbytes(rng.choice([0, 0, 5]))):
            accepted += 1
            assert not has_solution(clauses, 4)
    assert accepted > 50


def test_proofs_pass_with_assumptions_and_added_clauses(monkeypatch):
    monkeypatch.setattr(drat, "_BLOCK", 257)
    rng, answers = random.Random(2), []
    for _ in range(4):
        with sat_solver(random_clauses(rng, 200, 70, (3,))) as solver:
            for _ in range(12):
                answers.append(solver.satisfiable(random_clauses(rng, 1, 70, (0, 3))[0]))
                solver.add(random_clauses(rng, 10, 70, (3,)))
    assert answers.count(False) > 10 and answers.count(True) > 10


def test_an_assumption_is_not_kept():
    with sat_solver(SQUARE[:3]) as solver:
        assert [solver.satisfiable(assumed) for assumed in ([-1], [], [-2], [1])] == [False, True] * 2


def test_a_solver_that_was_given_other_clauses_is_caught():
    pigeons = PHP(4).clauses
    with sat_solver(pigeons[1:]) as solver:
        solver._cadical.add_clause(pigeons[0])
        with pytest.raises(NoProof, match="fails the check"):
            solver.satisfiable()


def test_without_a_proof_there_is_no_refutation(monkeypatch):
    with sat_solver(SQUARE, with_proof=False) as solver:
        assert solver.satisfiable() is None
    monkeypatch.setattr(sat, "MAX_PROOF_BYTES", 100)
    with sat_solver(PHP(8).clauses) as solver, pytest.raises(NoProof, match="limit"):
        solver.satisfiable()


def test_the_check_keeps_to_the_time_limit():
    with time_limit(0.001), pytest.raises(OutOfTime):
        time.sleep(0.002)
        accepts(SQUARE, line([1]))
