"""Cases, lemmas, hiding and induction, and the false proofs that they must not accept."""

import itertools
from functools import partial
from typing import Annotated

import pytest
from theorem_results import failing, gap

from topocert.proofs.theorem import U8, U32, assume, theorem, use
from topocert.verify.result import Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit
from topocert.verify.smt.terms import variable
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import EventKind


def double(x):
    return x + x


def triangle(n):
    return sum(range(n + 1))


def by_cases(values, most=4):
    @theorem(cases={"n": values})
    def fits(n: int, x: U8) -> bool:
        assume(0 <= n <= 4)
        return len([bit for bit in range(n) if x >> bit & 1]) <= most

    return fits.prove()


def test_cases():
    assert by_cases(range(5)).scope == "all n in ℤ; x in 0..255 with 0 <= n <= 4, where most = 4"
    assert failing(by_cases(range(4, -1, -1), most=1)) == {"n": 2, "x": 3}


@pytest.mark.parametrize(("values", "missed"), [([0, 1, 2, 4], "n = 3"), (range(4), "n = 4"), ([], "n = ")])
def test_cases_that_leave_something_out_prove_nothing(values, missed):
    assert f"No case covers {missed}" in gap(by_cases(values))


@theorem(written=["a step on paper"])
def _doubles_are_even(x: int) -> bool:
    assume(x >= 0)
    return double(x) % 2 == 0


def test_a_lemma_stands_in_for_a_hidden_body_and_hands_on_its_written_steps():
    @theorem(hide=[double])
    def odd(x: U8) -> bool:
        use(_doubles_are_even, x + 1)
        return (double(x + 1) + 1) % 2 == 1

    assert (result := odd.prove())
    assert result.assumptions == ("written argument: a step on paper",)
    assert result.facts["lemmas"] == "_doubles_are_even"


def test_a_lemma_says_nothing_outside_its_assumptions():
    @theorem(hide=[double])
    def everywhere(x: int) -> bool:
        use(_doubles_are_even, x)
        return double(x) % 2 == 0

    assert "too little" in gap(everywhere.prove())


def test_a_lemma_says_nothing_outside_its_annotations():
    small = theorem(lambda x: x < 256, types={"x": U8})

    @theorem
    def wrong(x: U32) -> bool:
        use(small, x)
        return x < 256

    assert failing(wrong.prove()) == {"x": 256}


def test_a_lemma_s_assumptions_do_not_bound_a_hidden_function_elsewhere():
    @theorem
    def small(n: int) -> bool:
        assume(0 <= n <= 3)
        return triangle(n) <= 6

    @theorem(hide=[triangle])
    def wrong(n: Annotated[int, range(9)]) -> bool:
        use(small, n)
        return triangle(n) <= 6

    assert failing(wrong.prove()) == {"n": 4}


def test_a_hidden_function_may_still_raise():
    def share(x):
        return 6 // (x - 2)

    assert failing(theorem(lambda x: share(x) == share(x), types={"x": int}, hide=[share]).prove()) == {
        "x": 2
    }


def test_a_false_lemma_proves_nothing():
    false = theorem(lambda x: x != 70, types={"x": int}, name="false")

    @theorem
    def leans(x: int) -> bool:
        use(false, x)
        return x != 70

    assert "Its lemma false is refuted" in gap(leans.prove())


def test_lemmas_cannot_prove_each_other():
    @theorem
    def hen(x: int) -> bool:
        use(egg, x)
        return x != 700

    @theorem
    def egg(x: int) -> bool:
        use(hen, x)
        return x != 700

    with pytest.raises(InputError, match="circular: hen uses egg uses hen"):
        hen.prove()


def test_induction_proves_what_one_step_cannot():
    def pairs(n):
        return n * (n + 1)

    @theorem
    def recurrence(n: int) -> bool:
        return pairs(0) == 0 and pairs(n) == pairs(n - 1) + 2 * n

    def even(inductive):
        @theorem(hide=[pairs], decreases=lambda n: n)
        def is_even(n: int) -> bool:
            assume(n >= 0)
            use(recurrence, n)
            if inductive:
                use(is_even, n - 1)
            return pairs(n) % 2 == 0

        return is_even.prove()

    assert even(True)
    with time_limit(0.5):
        assert even(False).verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("step", "measure"), [(0, lambda n: n), (1, lambda n: n), (1, lambda n: -n), (-1, lambda n: 0)]
)
def test_induction_needs_a_measure_that_falls_and_has_a_floor(step, measure):
    @theorem(decreases=measure)
    def wrong(n: int) -> bool:
        assume(n >= 0)
        use(wrong, n + step)
        return n < 700

    assert failing(wrong.prove()) == {"n": 700}


def test_a_theorem_cannot_use_itself_without_a_measure():
    @theorem
    def itself(n: int) -> bool:
        use(itself, n - 1)
        return True

    with pytest.raises(InputError, match="decreases"):
        itself.prove()


PORTS = (((True, 1), (True, 2)), ((True, 3), (False, None)))


@pytest.mark.parametrize(
    "number",
    [
        lambda n: min(to for up, to in PORTS[n] if up),
        lambda n: sorted(to for up, to in PORTS[n] if up)[0],
        lambda n: len(list(itertools.combinations((1, 2), n))) if n else 0,
        lambda n: len(list(itertools.product((1, 2), repeat=n))) if n else 0,
        lambda n: partial((abs, double)[n], 3)() if n else 0,
    ],
)
def test_a_lemma_that_is_proved_by_cases_gives_no_false_fact_in_general(number):
    @theorem(cases={"n": (0, 1)})
    def lemma(n: Annotated[int, range(2)]) -> bool:
        return number(n) >= 0

    @theorem
    def false(n: U8, x: U8) -> bool:
        use(lemma, n)
        return n != 1 or x < 200

    assert lemma.prove()
    assert not false.prove()


def test_the_scope_names_an_assumption_that_only_the_values_outside_the_cases_reach():
    @theorem(cases={"n": (0, 1)})
    def small(n: U8) -> bool:
        if n > 1:
            assume(n < 2)
        return n < 2

    assert small.prove().scope == "all n in 0..255 with n < 2"


def test_a_lemma_that_is_used_on_constants_gives_no_false_fact():
    lemma = theorem(lambda n: n <= 0 or range(n)[0] == 0, types={"n": int})

    @theorem
    def false(x: U8) -> bool:
        if x > 200:
            use(lemma, 2**64)
        return x <= 200

    assert failing(false.prove()) == {"x": 201}


def test_a_lemma_rules_out_a_division_by_zero_but_no_fault_that_is_judged_by_kinds():
    def kinds(function):
        translator = Translator()
        translator.in_lemma = True
        return [event.kind for event in translator.apply(function, variable("a")).events]

    assert kinds(lambda a: 1 // a) == [EventKind.FAULT]
    assert kinds(lambda a: a + None) == [EventKind.LIMIT]


def test_a_table_of_constants_is_not_taken_for_the_shape_of_a_hidden_function_s_argument():
    def first(ours, theirs):
        return ours[0] + 0

    table = (False,) * 33

    @theorem(hide=[first])
    def false(a: U8) -> bool:
        return first(table, (a,) * 33) == first((a,) * 33, table)

    assert failing(false.prove()) == {"a": 1}
