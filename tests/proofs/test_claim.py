import itertools

import numpy as np
import pytest

import topocert
from topocert.proofs.theorem import U8, assume, theorem
from topocert.verify.claims.check import Check
from topocert.verify.claims.claim import Claim, Flaw
from topocert.verify.claims.comparing import equal
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime

NOTE = "a note for the refutation"
GAVE_UP = Result("hard", Verdict.UNKNOWN, reason="the solver gave up")


def claim_of(function, over=None, scope=None, **about):
    check = Check("it is so", function, over, scope)
    return Claim("paper/it", "Theorem 1", "it is so", check, flaw=Flaw.MISPRINT, if_refuted=NOTE, **about)


def status(result):
    return result.facts["audit"]["status"]


def out_of_time():
    raise OutOfTime


def test_the_smallest_failure_is_found():
    result = claim_of(lambda a, b: a < 2 and b < 7, {"a": range(9), "b": range(9, -1, -1)}).decide()
    assert result.counterexample == {"kind": "values", "values": {"a": 2, "b": 0}}
    assert NOTE in str(result)
    assert (result.facts["audit"]["flaw"], status(result)) == ("misprint", "decided")


def test_listed_cases_are_taken_in_order_and_can_be_decided_twice():
    claim = claim_of(lambda m, n: equal(m * n, m + n), iter([(2, 2), (5, 5), (1, 1)]))
    for _ in range(2):
        assert claim.decide().counterexample["values"] == {"m": 5, "n": 5, "computed": 25, "stated": 10}


def test_a_verdict_over_a_range_says_so():
    result = claim_of(lambda n: np.int64(n) < 9, {"n": range(1, 9)}).decide()
    assert (result.verdict, result.scope, result.facts["cases"]) == ("holds", "n = 1..8", 8)


def test_a_stated_scope_never_widens_a_checks_own():
    narrow = Result("x", Verdict.HOLDS, scope="n <= 64", assumptions=("an argument",))
    result = claim_of(lambda: narrow, scope="all n", reading="ours").decide()
    assert (result.scope, result.assumptions) == ("n <= 64", ("Our reading: ours", "an argument"))


def test_words_follow_the_scope_that_ran():
    assert claim_of(lambda n: True, range(4), "all n").decide().scope == "n = 0..3 (in words: all n)"
    assert claim_of(lambda: True, scope="all n").decide().scope == "this instance (in words: all n)"
    claim = claim_of(lambda: False)
    claim.corrected("the correction", over=range(4), scope="all n")(lambda n: True)
    assert "(n = 0..3 (in words: all n))" in str(claim.decide())


def test_the_scope_names_defaults_and_what_the_check_reads():
    assert claim_of(lambda n=5: n < 9).decide().scope == "this instance, where n = 5"
    assert claim_of(lambda n=0, k=3: n < k, {"n": range(3)}).decide().scope == "n = 0..2, where k = 3"
    late = [claim_of(lambda: size < 256) for size in (1024, 16)]  # noqa: B023
    assert "size = 16 (not 1024," in late[0].decide().scope


def test_no_case_hides_its_narrower_scope_behind_anothers():
    result = claim_of(lambda k: Result("x", Verdict.HOLDS, scope=f"n <= {k}"), [64, 2]).decide()
    assert result.scope == "k = 64, 2; each for one of n <= 64 | n <= 2"


@pytest.mark.parametrize(
    "over", [{}, [], iter(()), "12", {"a": "1..8", "b": [1]}, [{"a": 1, "b": 1}], ["11"], [1]]
)
def test_cases_that_are_missing_or_would_be_misread_are_refused(over):
    with pytest.raises(InputError):
        claim_of(lambda a="a", b="b": a != b or a == "1", over).decide()


def test_arrays_are_equal_only_in_one_shape():
    assert equal(np.arange(2), [0, 1]) and not equal(np.array([3]), [[3]])


def test_a_claim_that_returns_proofs_has_their_scopes():
    small = theorem(lambda n: n < 256, types={"n": U8})
    assert claim_of(lambda: topocert.prove(small, jobs=1)).decide().scope == "all n in 0..255"


def test_a_measurement_makes_no_claim_hold():
    with pytest.raises(InputError, match="decides nothing"):
        claim_of(lambda: topocert.info("ring:5")).decide()


def test_a_finished_audit_makes_no_claim_hold():
    with pytest.raises(InputError, match="an audit"):
        claim_of(lambda: topocert.audit("hypercycles/generalise-the-cube", jobs=1)).decide()


def test_a_generator_that_yields_nothing_is_an_error():
    with pytest.raises(InputError, match="no case"):
        claim_of(lambda: (False for _ in ())).decide()


@pytest.mark.parametrize(
    ("claim", "verdict", "state"),
    [
        (claim_of(lambda: True), "holds", "decided"),
        (claim_of(lambda: GAVE_UP), "unknown", "undecided"),
        (claim_of(lambda: [True, GAVE_UP]), "unknown", "undecided"),
        (claim_of(lambda n: GAVE_UP if n == 1 else True, range(3)), "unknown", "undecided"),
        (claim_of(out_of_time), "unknown", "undecided"),
        (claim_of(lambda: True, statistical=True), "unknown", "statistical"),
        (
            claim_of(lambda: [True, Result("x", Verdict.HOLDS, method="statistical")]),
            "unknown",
            "statistical",
        ),
        (claim_of(lambda: False, statistical=True), "unknown", "statistical"),
    ],
)
def test_words_for_a_refutation_show_on_no_other_verdict(claim, verdict, state):
    claim.corrected("the correction")(lambda: True)
    result = claim.decide()
    assert (result.verdict, status(result), result.counterexample) == (verdict, state, None)
    assert result or result.reason
    assert not any(words in str(result) + result.to_json() for words in (NOTE, "misprint", "the correction"))


@pytest.mark.parametrize(
    ("answer", "state"), [(True, "decided"), (False, "undecided"), (GAVE_UP, "undecided")]
)
def test_a_correction_is_checked(answer, state):
    claim = claim_of(lambda: iter([True, False]))
    claim.corrected("the correction")(lambda: answer)
    result = claim.decide()
    assert (result.verdict, status(result)) == ("refuted", state)
    assert ("Corrected" in str(result)) == (answer is True)


@pytest.mark.parametrize("answer", [None, 1, "yes", [], [True, 1], (True, "why"), np.array([True])])
def test_nothing_holds_for_being_truthy_or_empty(answer):
    with pytest.raises(InputError):
        claim_of(lambda: answer).decide()


def test_an_empty_range_is_an_error():
    with pytest.raises(InputError, match="no case"):
        claim_of(lambda n: True, {"n": range(5, 5)}).decide()


def test_a_range_keeps_the_scope_of_its_cases():
    result = claim_of(lambda k: Result("x", Verdict.HOLDS, scope="n <= 64"), range(4)).decide()
    assert result.scope == "k = 0..3; each for n <= 64"


def test_cases_may_be_assumed_away_but_not_all():
    def even(n):
        assume(n % 2 == 0)
        return n != 3

    assert "the 3 cases" in claim_of(even, range(5)).decide().scope
    with pytest.raises(InputError, match="no case"):
        claim_of(even, [1, 3]).decide()


def test_an_endless_range_is_refused():
    with pytest.raises(InputError, match="write a theorem"):
        claim_of(lambda n: True, {"n": itertools.count()}).decide()


def test_a_long_list_of_cases_is_not_shown_as_a_range():
    result = claim_of(lambda n: True, [*range(1, 14), 1000]).decide()
    assert result.scope == "n = 14 listed values (1, 2, 3, …, 1000)"


def test_a_theorem_that_is_tried_on_cases_keeps_its_written_steps():
    tried = theorem(lambda n: n < 3, written="by induction")
    assert claim_of(tried, {"n": range(3)}).decide().assumptions == ("written argument: by induction",)


def test_samples_make_no_correction_hold():
    claim = claim_of(lambda: False)
    claim.corrected("the correction")(lambda: Result("x", Verdict.HOLDS, method="statistical"))
    assert status(claim.decide()) == "undecided"
