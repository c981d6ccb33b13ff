"""The translator refuses what it cannot give Python's meaning, and reads only the code that runs."""

import enum
import functools
import random

import numpy as np
import pytest
from random_programs import define

from topocert.verify.hop import replace
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import (
    variable,
)
from topocert.verify.smt.translate import Translator

REFUSED = {
    "true division": "return a / 2",
    "a shared list": "x = [0]; y = x; x[0] = a; return y[0]",
    "a list that is shared by +=": "x = [0]; y = x; y += [a]; return len(x)",
    "a list inside a tuple": "x = [0]; y = (x,); x.append(a); return len(y[0])",
    "a list changed while it is iterated": "x = [0]\n    for y in x: x[0] = a",
    "a generator that is read twice": "g = (k for k in (a, 1)); return sum(g) + sum(g)",
    "a generator that reads a name late": "g = (a for k in (0, 1)); a = 5; return sum(g)",
    "a list extended by a generator that reads it": "x = []; x.extend(k for k in (a, 1) if k not in x)",
    "the same with +=": "x = [0]; x += (x[-1] + a for k in (0, 1))",
    "a sum of floats": "return a and sum([0.1] * 10) == 1",
    "an index that changes within +=": "x = [0, 1]; x[a] += (a := 1)",
    "a generator that reads what a later argument binds": "return next((a for k in (0,)), (a := 0))",
    "the same with a star": "return max(*(a for k in (0, 1)), key=(a := None))",
    ":= in a comprehension": "return [a := k for k in (0, 1)]",
    "a sum of strings": "return a and sum(['a'], '')",
    "a product with a start by position": "return math.prod([a], 2)",
    "sorting NaN": "return sorted([2.0, math.nan, 1.0])",
    "sorting sets": "return sorted([SETS[0], SETS[1]])",
    "the order of a set": "return next(k for k in {a, 1})",
    "identity of integers": "return a is a + 0",
    "the class of a number": "return isinstance(a, bool)",
    "an impure built-in": "return id(a)",
    "str.format": "return '{}'.format(True if a else 1) == '1'",
    "formatting with %": "return '%s' % (True if a else 1) == '1'",
    "a formatted string": "return f'{a}'",
    "unbounded recursion": "return f(a - 1) if a else 0",
    "a handler": "try: return 1 // a\n    except ZeroDivisionError: return 0",
    "too many items": "return [a] * 10**10",
    "too many orders": "return next(itertools.permutations(range(14)))",
    "too many bits": "return (10**1000) ** 10**6",
    "a power that varies": "return a ** a",
}


@pytest.mark.parametrize("body", REFUSED.values(), ids=REFUSED)
def test_what_is_not_exact_is_refused_with_its_line(body):
    with pytest.raises(Untranslatable, match=r"line [23]"):
        Translator().apply(
            define(f"def f(a):\n    {body}\nimport itertools\nSETS = {{1}}, {{2}}"), variable("a")
        )


def test_an_enum_with_its_own_operator_is_not_taken_for_an_integer():
    class Way(enum.IntEnum):
        NORTH, SOUTH = 0, 2

        def __neg__(self):
            return Way(2 - self)

    with pytest.raises(Untranslatable, match="Way has operators of its own"):
        Translator().apply(lambda a: a + -Way.NORTH, variable("a"))


def test_a_class_is_not_taken_to_add_in_place_or_to_build_its_tuple_as_usual():
    class Way(enum.IntEnum):
        NORTH = 1

        def __iadd__(self, other):
            return 0

    class Point(tuple):
        _fields = ("x",)

        def __new__(cls, x):
            return tuple.__new__(cls, [0 if x == 200 else x])

    def turned(a, way=Way.NORTH):
        way += a
        return way

    for function, why in ((turned, "in place"), (lambda a: Point(a), "Point is neither")):
        with pytest.raises(Untranslatable, match=why):
            Translator().apply(function, variable("a"))


ARRAY, CALLS = np.array([1, 2]), []


def counts_its_calls(a):
    CALLS.append(a)
    return len(CALLS)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: ARRAY[0] + a,
        lambda a: random.randrange(2),
        lambda a: counts_its_calls(1),
        functools.cache(abs),
    ],
)
def test_machine_integers_and_hidden_state_are_refused(function):
    with pytest.raises(Untranslatable):
        Translator().apply(function, variable("a"))
    assert not CALLS


def test_an_edited_file_is_refused(tmp_path):
    file, scope = tmp_path / "edited.py", {}
    file.write_text("def f(a):\n    return a + 2\n")
    exec(compile("def f(a):\n    return a + 1\n", file, "exec"), scope)
    with pytest.raises(Untranslatable, match="not the code that is running"):
        Translator().apply(scope["f"], 0)


def test_a_wrapper_is_translated_and_not_what_it_claims_to_wrap():
    @functools.wraps(replace)
    def wrapper(*arguments):
        return replace(*arguments)[::-1]

    assert Translator().apply(wrapper, (1, 2), 0, 3).value == (2, 3)


def test_a_shadowed_built_in_is_not_taken_for_the_real_one():
    function = define("def range(n):\n    return (7,)\ndef f(a):\n    return sum(range(3)) + a\n")
    assert Translator().apply(function, 0).value == 7


def test_lambdas_on_one_line_are_told_apart():
    functions = (lambda a: a + 1, lambda a: a + 2, (lambda: lambda a: a + 3)())
    assert [Translator().apply(function, 0).value for function in functions] == [1, 2, 3]
