"""The kernel: what it proves, what it refutes, and the false proofs that it must not accept."""

import itertools
import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import pytest
from random_programs import define

from topocert.verify.errors import InputError
from topocert.verify.limits import time_limit
from topocert.verify.result import Verdict
from topocert.verify.theorem import U8, U32, U64, assume, theorem, use


def failing(result):
    assert result.verdict is Verdict.REFUTED, result
    assert result.counterexample["kind"] == "values"
    return result.counterexample["values"]


def gap(result):
    assert result.verdict is Verdict.UNKNOWN, result
    return result.reason


def double(x):
    return x + x


def triangle(n):
    return sum(range(n + 1))


def test_one_statement_serves_three_ways():
    @theorem
    def clears_a_bit(x: U8) -> bool:
        assume(x > 0)
        return (x & (x - 1)).bit_count() == x.bit_count() - 1

    assert clears_a_bit.prove().scope == "all x in 0..255 with x > 0"
    assert clears_a_bit.exhaust().facts["runs"] == 255
    assert clears_a_bit.prove() and clears_a_bit.exhaust() and clears_a_bit(6)
    clears_a_bit.test(20)


def test_a_false_one_fails_three_ways_at_its_smallest_arguments():
    @theorem
    def wrong(x: int, y: U32) -> bool:
        return x > -3 or y < 2

    assert failing(wrong.prove()) == failing(wrong.exhaust()) == {"x": -3, "y": 2}
    assert wrong.prove().counterexample["smallest"]
    with pytest.raises(AssertionError, match="x = -3, y = 2"):
        wrong.test()


def test_a_counterexample_that_no_sample_would_find():
    result = theorem(lambda x: x ^ 0xDEADBEEFCAFE != 1 << 63, types={"x": U64}).prove()
    assert failing(result) == {"x": 0xDEADBEEFCAFE ^ 1 << 63}


def test_enumeration_of_part_of_the_arguments_is_no_proof():
    assert "there are more" in gap(theorem(lambda x: x < 10**9, types={"x": int}).exhaust())


def test_an_exception_refutes_even_before_the_assumption_that_would_exclude_it():
    @theorem
    def too_late(x: int) -> bool:
        share = 12 // (x - 5)
        assume(x != 5)
        return share <= 12

    assert failing(result := too_late.prove()) == {"x": 5}
    assert "ZeroDivisionError" in str(result)


def test_assumptions_that_nothing_meets_are_an_error():
    @theorem
    def empty(x: U8) -> bool:
        assume(x > 255)
        return False

    for way in (empty.prove, empty.exhaust, empty.test):
        with pytest.raises(InputError, match="no arguments"):
            way()


@pytest.mark.parametrize("function", [lambda x: x + 1, lambda x: None, lambda x: x > 0 or None])
def test_a_theorem_must_give_a_boolean(function):
    with pytest.raises(InputError, match="True or False"):
        theorem(function, types={"x": U8}).prove()


@pytest.mark.parametrize("annotation", [float, tuple[int, ...], Annotated[int, range(0)], "Missing", None])
def test_an_argument_must_say_what_it_ranges_over(annotation):
    with pytest.raises(InputError, match="argument x"):
        theorem(lambda x: True, types={"x": annotation} if annotation else {}).prove()


def test_records_and_booleans_as_arguments():
    class Lane(NamedTuple):
        place: tuple[int, U8]
        back: bool

    @theorem
    def wrong(lane: Lane) -> bool:
        return not lane.back or lane.place[1] < 2

    assert failing(wrong.prove()) == {"lane": [[0, 2], True]}


def test_a_loop_with_no_bound_is_unknown_and_named():
    @theorem
    def far(n: Annotated[int, range(1000)]) -> bool:
        count = 0
        while count < n:
            count += 1
        return count < 900

    assert re.search(r"test_theorems.py, line \d+: the loop may run more", gap(far.prove()))


def test_a_time_out_is_unknown_and_saves_the_question(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    @theorem
    def cubes(x: int, y: int, z: int) -> bool:
        return x**3 + y**3 + z**3 != 114

    with time_limit(0.5):
        saved = Path(gap(cubes.prove()).rpartition(" in ")[2])
    assert saved.parent == tmp_path and "(check-sat)" in saved.read_text()


def by_cases(values, most=4):
    @theorem(cases={"n": values})
    def fits(n: int, x: U8) -> bool:
        assume(0 <= n <= 4)
        return len([bit for bit in range(n) if x >> bit & 1]) <= most

    return fits.prove()


def test_cases():
    assert by_cases(range(5)).scope == "all n in ℤ; x in 0..255 with 0 <= n <= 4"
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


def test_arbitrary_functions():
    @theorem
    def same(f: Callable[[tuple[int, int]], U8], x: int, y: int) -> bool:
        assume(x == y)
        return f((x, 1)) ^ f((y, 1)) == 0

    @theorem
    def rises(f: Callable[[int], int], x: int) -> bool:
        return f(x) <= f(x + 1)

    assert same.prove()
    same.test(10)
    ((first,), high), ((second,), low) = failing(rises.prove())["f"]
    assert second == first + 1 and high > low


def test_a_theorem_is_not_its_own_verdict():
    with pytest.raises(TypeError, match="prove"):
        bool(_doubles_are_even)


def random_theorem(seed):
    """A statement about a hidden or visible helper, with a lemma, assumptions and perhaps cases."""
    chance = random.Random(seed)

    def number(names, depth=2):
        if depth == 0 or chance.random() < 0.25:
            return chance.choice([*names, *names, f"({chance.randint(-3, 6)})"])
        forms = [
            "{} + {}",
            "{} - {}",
            "{} * {}",
            "{} ^ {}",
            "{} & {}",
            "{} // ({} | 1)",
            "{} % 3",
            "{} << ({} & 3)",
        ]
        forms += ["min({}, {})", "sum(range({} % 5))", *["h({})"] * 4 * (len(names) > 1)]
        return f"({chance.choice(forms).format(number(names, depth - 1), number(names, depth - 1))})"

    def condition(depth):
        return f"{number('ab', depth)} {chance.choice(['<', '<=', '==', '!=', '!='])} {number('ab', depth)}"

    source = f"""
from typing import Annotated
from topocert import assume, theorem, use
Small = Annotated[int, range(-4, 6)]
def h(a):
    return {number("a")} + {chance.choice(["0", "0", "6 // (a - 3)"])}
@theorem
def lemma(a: Small, b: Small):
    assume({condition(0)})
    return {condition(1)} or {condition(1)} or {condition(1)}
@theorem(hide={chance.choice(["[]", "[h]"])}, cases={chance.choice(["{}", "{}", "dict(b=range(-4, 6))"])})
def f(a: Small, b: Small):
    assume({condition(0)})
    {chance.choice(["pass", f"use(lemma, {number('ab', 1)}, b)"])}
    assume({condition(1)})
    return {condition(2)} or {condition(2)}
"""
    return define(source)


def compare_with_enumeration(seed):
    statement, verdicts = random_theorem(seed), []
    for way in (statement.prove, statement.exhaust):
        try:
            result = way()
            values = result.counterexample and result.counterexample["values"].values()
            verdicts.append(sum(map(abs, values)) if values else result.verdict)
        except InputError as error:
            verdicts.append(Verdict.UNKNOWN if "lemma" in str(error) else "vacuous")
    assert verdicts[0] in (verdicts[1], Verdict.UNKNOWN), (seed, verdicts)
    return verdicts[0]


def test_proof_and_enumeration_agree_on_random_theorems():
    assert {Verdict.HOLDS, 0, 1} <= set(map(compare_with_enumeration, range(30)))


def below_200(x):
    assume(x < 200)
    return x


@pytest.mark.parametrize(
    "has_a_zero",
    [
        lambda *numbers: 0 in (below_200(x) for x in numbers),
        lambda *numbers: any(y == 0 for y in (below_200(x) for x in numbers)),
    ],
)
def test_an_assumption_that_a_generator_may_never_reach_is_not_made(has_a_zero):
    @theorem
    def false(a: U8, b: U8) -> bool:
        has_a_zero(a, b)
        return b < 200

    assert false(0, 200) is False
    assert "assumption cannot be made in a generator" in gap(false.prove())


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


def test_the_scope_tells_an_argument_from_a_later_value_of_its_name():
    @theorem
    def only_above_five(x: U8) -> bool:
        x -= 5
        assume(x > 0)
        return x + 5 > 5

    assert re.fullmatch(r"all x in 0..255 with x > 0 \[x as in .*, line \d+\]", only_above_five.prove().scope)
