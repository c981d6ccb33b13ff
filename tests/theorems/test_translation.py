"""The translator and both encodings, against CPython."""

import enum
import functools
import itertools
import random
from dataclasses import dataclass

import numpy as np
import pytest
from random_programs import define, program

from topocert.verify.hop import Hop
from topocert.verify.smt.bounds import Bounds
from topocert.verify.smt.encode import encode
from topocert.verify.smt.solver import decide, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import (
    MEANING,
    Term,
    add,
    and_,
    arithmetic,
    bottom_up,
    eq,
    evaluate,
    ite,
    le,
    lt,
    not_,
    or_,
    variable,
)
from topocert.verify.smt.translate import Translator
from topocert.verify.smt.values import Choice, EventKind, Guarded, Stream

FIVE_BITS = range(-16, 16)
FAULT = "fault"


def in_python(function, *arguments):
    try:
        answer = function(*arguments)
        return list(answer) if hasattr(answer, "__next__") else answer
    except Exception:
        return FAULT


def in_formula(run, given):
    def number(term):
        return evaluate(term, lambda symbol: given[symbol.name])

    def value(part):
        if isinstance(part, Choice):
            (chosen,) = [one for guard, one in part.options if number(guard)]
            return value(chosen)
        if isinstance(part, Guarded | Stream):
            return [value(item) for guard, item in part.entries if number(guard)]
        if isinstance(part, tuple | list):
            return (tuple if isinstance(part, tuple) else list)(map(value, part))
        return number(part) if isinstance(part, Term) else part

    first = next((event for event in run.events if number(event.condition)), None)
    assert first is None or first.kind is EventKind.FAULT, first
    return FAULT if first else value(run.value)


def agrees(function, *ranges):
    names = "abc"[: len(ranges)]
    run = Translator().apply(
        function, *(variable(n, r[0], r[-1]) for n, r in zip(names, ranges, strict=True))
    )
    for row in itertools.product(*ranges):
        assert in_formula(run, dict(zip(names, row, strict=True))) == in_python(function, *row), row


def table(term, first, values):
    """values[term - first], built without the translator."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return ite(
        lt(term, first + half), table(term, first, values[:half]), table(term, first + half, values[half:])
    )


BINARY = ["+", "-", "*", "//", "%", "<<", ">>", "&", "|", "^", "<", "<=", "==", "!=", ">", ">=", "and", "or"]
OTHERS = [
    "-a",
    "~a",
    "not a",
    "abs(a)",
    "a.bit_length()",
    "a.bit_count()",
    "math.isqrt(a)",
    "a ** 3",
    "min(a, b)",
]


@pytest.mark.parametrize("expression", [f"a {op} b" for op in BINARY] + OTHERS)
def test_each_operator_at_five_bits_in_both_encodings(expression):
    function = define(f"f = lambda a, b: {expression}")
    agrees(function, FIVE_BITS, FIVE_BITS)
    a, b = variable("a", -16, 15), variable("b", -16, 15)
    run = Translator().apply(function, a, b)
    rows = [[in_python(function, x, y) for y in FIVE_BITS] for x in FIVE_BITS]
    wanted = table(a, -16, [table(b, -16, [0 if v == FAULT else int(v) for v in row]) for row in rows])
    slow_on_integers = expression in ("a // b", "a % b", "a & b", "a | b", "a ^ b", "a * b")
    for words in (True, False):
        # Fixing one operand keeps the integer solver quick, and by its negation it narrows no interval.
        parts = (
            [not_(and_(not_(eq(b, y)), le(-16, b))) for y in FIVE_BITS]
            if slow_on_integers and not words
            else [True]
        )
        for part in parts:
            assert decide(encode([part, not_(run.trouble), not_(eq(run.value, wanted))], words)) is None
        assert decide(encode([not_(run.trouble), eq(run.value, wanted)], words)) is not None


@pytest.mark.parametrize("op", sorted(MEANING.keys() - {"le", "eq", "not", "and", "ite", "hidden"}))
def test_intervals_hold_every_value(op):
    chance = random.Random(op)
    for _ in range(60):
        ends = [
            sorted(chance.choices(range(-9, 10), k=2))
            for _ in range(1 if op in ("isqrt", "bit_count", "bit_length") else 2)
        ]
        stated = [(chance.choice([low, -np.inf]), chance.choice([high, high, np.inf])) for low, high in ends]
        low, high = Bounds()[arithmetic(op, *(variable(f"x{i}", *pair) for i, pair in enumerate(stated)))]
        for row in itertools.product(*(range(a, b + 1) for a, b in ends)):
            assert low <= MEANING[op](*row) <= high


def check_program(seed, solver=True):
    chance = random.Random(seed)
    source = program(chance)
    unknowns = [variable(name, -8, 8) for name in "abc"]
    try:
        function = define(source)  # := is not allowed in every place
        run = Translator().apply(function, *unknowns)
    except (SyntaxError, Untranslatable):
        return False
    for _ in range(6):
        row = [chance.randint(-8, 8) for _ in range(3)]
        assert in_formula(run, dict(zip("abc", row, strict=True))) == in_python(function, *row), (source, row)
    roots = [
        run.trouble,
        *(part for part in (run.value if type(run.value) is tuple else ()) if isinstance(part, Term)),
    ]
    if solver and len(list(bottom_up(roots))) < 400:
        given = dict(zip("abc", row, strict=True))
        right = and_(*(eq(root, evaluate(root, lambda symbol: given[symbol.name])) for root in roots))
        # Either way the arguments are fixed, but only the first way narrows the words.
        fixed = and_(*(eq(x, v) for x, v in zip(unknowns, row, strict=True)))
        fixed = chance.choice([fixed, or_(fixed, lt(8, unknowns[0]))])
        assert decide(encode([fixed, not_(right)], True)) is None, source
        assert decide(encode([fixed, right], True)) is not None, source
    return True


def test_random_programs():
    assert sum(map(check_program, range(60))) >= 40


def test_words_do_not_wrap():
    u = variable("u", 0, 2**64 - 1)
    big = arithmetic("shl", add(u, 1), 70)
    assert solve([eq(big, 2**134)])[u] == 2**64 - 1
    assert solve([eq(arithmetic("bitxor", u, 1), 2**64)]) is None
    assert solve([le(2**31, arithmetic("bitor", u, 1)), lt(u, 2**32)]) is not None


@pytest.mark.parametrize("expression", ["a & 7", "a ^ 5", "a | -4", "a >> 2", "a << 3", "a & -3"])
def test_bits_of_an_unbounded_integer(expression):
    function, a = define(f"f = lambda a: {expression}"), variable("a")
    value = Translator().apply(function, a).value
    for x in (-(10**30) - 3, -1, 6, 10**30 + 5):
        assert solve([or_(eq(a, x), lt(add(a, 1), a)), not_(eq(value, function(x)))]) is None


class Way(enum.Enum):
    EAST = 1
    WEST = -1


@dataclass(frozen=True)
class Ring:
    size: int

    @property
    def half(self):
        return self.size // 2

    def wrap(self, x):
        return x % self.size


RING, STEPS, BYTES = Ring(5), {"east": (1, 0), "west": (-1, 0)}, bytes([3, 1, 4, 1, 5])


def with_names(a, b):
    dx, dy = STEPS["east" if a < b else "west"]
    way = Way.EAST if a else Way.WEST
    return RING.wrap(a + dx * way.value), dy + RING.half, way is Way.EAST, BYTES[b]


def with_lists(a, b):
    moved, hops = [a, b], []
    moved[a % 2] += 1
    if b > 0:
        hops.append(Hop(tuple(moved), 1))
    hops.extend(Hop(x)._replace(vc=b) for x in moved if x)
    return hops


def with_slices(a, b):
    first, *rest = node = (1, 2, 3)
    return node[:a] + (b,) + node[a + 1 :], first, rest, node.index(b) if b > 0 else None  # noqa: RUF005


def with_closures(a, b):
    def shifted(x, by=b):
        return x + by + a

    a += 1
    b += 10
    return shifted(1), functools.partial(shifted, by=2)(b), list(map(shifted, (a, b)))


def with_a_search(a, b):
    best, score = None, float("inf")
    for x, y in itertools.product(range(2), repeat=2):
        if (x, y) in {(a, b), (0, 0)}:
            continue
        if abs(x - a) + abs(y - b) < score:
            best, score = (x, y), abs(x - a) + abs(y - b)
    return best


def with_a_loop_that_intervals_cannot_bound(a, b):
    steps = 0
    while a != b:
        a += 1 if a < b else -1
        steps += 1
        yield a, steps


def with_a_countdown(a, b):
    down = range(a, -2, -1)
    for k in down:
        if k == b:
            break
        yield k
    else:
        yield tuple(down)


def with_an_unset_name(a, b):
    if a > 0:
        late = b
    return late


@pytest.mark.parametrize(
    "function",
    [
        with_names,
        with_lists,
        with_slices,
        with_closures,
        with_a_search,
        with_a_loop_that_intervals_cannot_bound,
        with_a_countdown,
        with_an_unset_name,
    ],
)
def test_code_as_users_write_it(function):
    agrees(function, range(-4, 5), range(-4, 5))


def test_a_list_may_be_extended_by_what_is_made_first_or_does_not_read_it():
    def extended(a, b):
        found = [a]
        for step in (1, 2):
            found.extend(k + step for k in (a, b))
            found += [k for k in (0, b) if k not in found]
        return found

    agrees(extended, range(-2, 3), range(-2, 3))


def test_a_default_argument_may_bind_a_name():
    agrees(define("def f(a):\n    g = lambda b=(abs := a): b\n    return abs + g()\n"), range(-2, 3))


@pytest.mark.parametrize(
    "body",
    [
        "return len(range(2**63 - 1 + a))",
        "return range(2**64)[a]",
        "if a:\n        def g(x: Missing): pass",
        "return (lambda frame, function: frame - function)(frame=a, function=1)",
        "return list(itertools.permutations((a, 1), None))",
    ],
)
def test_python_raises_just_where_the_formula_faults(body):
    agrees(define(f"import itertools\ndef f(a):\n    {body}\n"), range(-1, 2))


def test_an_assert_that_pytest_rewrote_is_still_an_obligation():
    def checked(a):
        assert a != 3
        return a

    a = variable("a")
    assert solve([Translator().apply(checked, a).trouble])[a] == 3


def test_a_power_whose_exponent_varies_within_bounds():
    agrees(lambda a, b: (a**b, 3**b, a ** (b > 2), (-2) ** (b % 3)), range(-4, 5), range(6))
    run = Translator().apply(lambda a: 3**a, variable("a", -1, 4))
    assert any(e.kind is EventKind.LIMIT and evaluate(e.condition, lambda _: -1) for e in run.events)
    with pytest.raises(Untranslatable, match="exponent from 0 to 64"):
        Translator().apply(lambda a: 3**a, variable("a", 0, 65))
