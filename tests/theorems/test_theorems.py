"""Stating a theorem: its arguments, its assumptions, its verdict and its scope."""

import re
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

import pytest
from theorem_results import failing, gap

from topocert.proofs.theorem import U8, U32, U64, assume, theorem
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit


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


@pytest.mark.parametrize(
    "annotation",
    [float, tuple[int, ...], typing.Tuple, typing.Callable, Annotated[int, range(0)], "Missing", None],  # noqa: UP006
)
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
        bool(theorem(lambda: True))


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


def test_the_scope_tells_an_argument_from_a_later_value_of_its_name():
    @theorem
    def only_above_five(x: U8) -> bool:
        x -= 5
        assume(x > 0)
        return x + 5 > 5

    @theorem
    def in_a_closure(x: U8) -> bool:
        x -= 5
        (lambda: assume(x > 0))()
        return x + 5 > 5

    for statement in (only_above_five, in_a_closure):
        assert re.fullmatch(r"all x in 0..255 with x > 0 \[x as in .*, line \d+\]", statement.prove().scope)
