"""A scope gives the value or the meaning of each name in it, and annotations mean what they do where they stand."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial, wraps
from typing import Annotated, NamedTuple

import pytest
from theorem_results import failing

from topocert.proofs.theorem import U8, U16, assume, theorem
from topocert.verify.runtime.errors import InputError

size = 16
BUSY = set()


class Settings:
    most = 300


@dataclass
class Limit:
    top: int

    def admits(self, x):
        return x < self.top


def is_free(x, spare=1):
    return x not in BUSY and x + spare <= Settings.most


def passed_on(function):
    @wraps(function)
    def wrapper(x):
        return function(x)

    return wrapper


@pytest.mark.parametrize("decorator", [lambda function: function, passed_on])
def test_a_string_annotation_reads_the_local_name_at_once(decorator):
    made = []
    for size in (1024, 16):

        @theorem
        @decorator
        def fits(x: Annotated[int, range(size)]) -> bool:
            return x & 0xFF == x

        made.append(fits)
    assert failing(made[0].prove()) == {"x": 256}
    assert made[1].prove().scope.startswith("all x in 0..15")


def test_no_global_stands_in_for_a_local_name_that_is_out_of_reach():
    size = 1024  # noqa: F841

    def plain():
        def fits(x: Annotated[int, range(size)]) -> bool:
            return x < 256

        return fits, theorem(fits)

    class Place(NamedTuple):
        x: Annotated[int, range(size)]

    function, nested = plain()
    for statement in (nested, theorem(function), theorem(lambda at: at.x < 256, types={"at": Place})):
        with pytest.raises(InputError, match="local name size"):
            statement.prove()


def test_types_are_those_at_the_time_of_stating():
    types = {"x": U16}
    fits = theorem(lambda x: x < 256, types=types)
    types["x"] = U8
    assert failing(fits.prove()) == {"x": 256}


def test_a_value_that_changed_after_the_theorem_was_stated_is_shown():
    made = []
    for n in (1024, 16):

        @theorem(scope="all addresses")
        def fits(x: U8) -> bool:
            assume(x < n)  # noqa: B023
            return x < 200

        made.append(fits)
    late = "where n = 16 (not 1024, as when it was stated) (in words: all addresses)"
    assert made[0].prove().scope == f"all x in 0..255 with x < n, {late}"
    assert (
        made[0].exhaust().scope
        == f"all x in 0..255, in the 16 of 256 cases that meet its assumptions, {late}"
    )
    assert made[1].prove().scope == "all x in 0..255 with x < n, where n = 16 (in words: all addresses)"


def test_the_data_that_helpers_read_is_named():
    limit, test = Limit(256), partial(is_free, spare=2)
    scope = theorem(lambda x: test(x) and limit.admits(x), types={"x": U8}).prove().scope
    for part in (
        "BUSY = set()",
        "Settings.most = 300",
        "limit.top = 256",
        "spare = 2",
    ):
        assert part in scope


def test_a_large_value_is_shortened():
    table, huge = list(range(10**5)), 1 << 20_000
    scope = theorem(lambda: table[3] < huge).exhaust().scope
    assert scope.endswith(
        "table = [0, 1, 2, 3, 4, 5, ...] (100,000 items), huge = <an integer of 20,001 bits>"
    )


def positive(value):
    assume(value > 0)


def local(k: U8):
    m = k - 50
    n = m - 50
    assume(n >= 0)
    return k > 50


def in_a_loop(k: U8):
    for i in range(3):
        assume(k != i)
    return k > 2


def in_a_helper(k: U8):
    positive(k - 100)
    return k > 50


def bound_twice(k: U8):
    n = k
    n -= 100
    assume(condition=n >= 0)
    return k > 50


def at_one_remove(k: U8):
    partial(assume, k > 100)()
    return k > 50


def in_a_branch(k: U8):
    if k < 100:
        assume(False)
    return k > 50


def with_its_own_names(k: U8):
    assume(all(k != i for i in range(3)))
    return k > 2


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (local, "n >= 0 [n = m - 50, m = k - 50]"),
        (in_a_loop, "k != i [i in range(3)]"),
        (in_a_helper, "value > 0 [positive(k - 100) gives value]"),
        (bound_twice, "n >= 0 [n as in test_scopes.py, line N]"),
        (at_one_remove, "the assumption in test_scopes.py, line N"),
        (in_a_branch, "test_scopes.py, line N not reached"),
        (with_its_own_names, "all((k != i for i in range(3)))"),
    ],
)
def test_each_name_in_an_assumption_has_its_meaning(function, words):
    assert re.sub(r"line \d+", "line N", theorem(function).prove().scope) == f"all k in 0..255 with {words}"
