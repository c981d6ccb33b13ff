"""Translates Python's built-in functions and methods. They are recognised by identity, not by name."""

import ast
import math
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain, combinations, islice, pairwise, permutations, product
from types import MethodDescriptorType
from typing import Any

from topocert.verify.runtime.limits import check_time
from topocert.verify.smt import operators
from topocert.verify.smt.frame import MAX_ITEMS, Frame
from topocert.verify.smt.operators import binary, fold, integer, less, truth
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, absolute, add, and_, arithmetic, lt, not_, number, or_
from topocert.verify.smt.values import (
    UNBOUND,
    Entry,
    Span,
    Stream,
    Value,
    first_of,
    is_constant,
    is_number,
    is_tuple,
    like,
    listed,
    merge,
    options,
)


def _stream(items: Any) -> Stream:
    entries = tuple((True, item) for item in islice(items, MAX_ITEMS + 1))
    if len(entries) > MAX_ITEMS:
        raise Untranslatable(f"the iterator has more than {MAX_ITEMS:,} items")
    return Stream(entries)


def _abs(frame: Frame, value: Value, /) -> Value:
    return abs(value) if type(value) is float else absolute(integer(frame, value))


def _int(frame: Frame, value: Value = 0, /, *base: Value) -> Value:
    if is_constant((value, *base)):
        return fold(frame, int, value, *base)
    if base:
        raise Untranslatable("int takes a base only with constants")
    return number(integer(frame, value))


def _divmod(frame: Frame, a: Value, b: Value, /) -> Value:
    return binary(frame, ast.FloorDiv, a, b), binary(frame, ast.Mod, a, b)


def _isqrt(frame: Frame, value: Value, /) -> Value:
    frame.fault_if(lt(integer(frame, value), 0), "square root of a negative number")
    return arithmetic("isqrt", value)


def _of_bits(op: str, frame: Frame, value: Value, /) -> Value:
    result = arithmetic(op, absolute(integer(frame, value)))
    if isinstance(result, Term):
        result.where = frame.where
    return result


def _range(frame: Frame, first: Value, /, *rest: Value) -> Value:
    ends = [number(integer(frame, end)) for end in (first, *rest)]
    if is_constant(ends):
        return fold(frame, range, *ends)
    start, stop, step = [0, *ends, 1] if not rest else [*ends, 1][:3]
    if isinstance(step, Term) or step == 0 or len(ends) > 3:
        raise Untranslatable("the step of a range must be a constant other than 0")
    return Span(start, stop, step)


def _total(op: type, frame: Frame, items: Value, start: Value) -> Value:
    entries, total = list(frame.entries(items)), start
    kinds = {type(one) for _, part in [(True, start), *entries] for _, one in options(part)}
    if op is ast.Add and kinds & {float, str, bytes}:
        raise Untranslatable("sum does not simply add floats or strings")
    for guard, item in entries:
        if is_number(item) and is_number(total):
            total = binary(frame, op, total, merge(guard, item, int(op is ast.Mult)))
        else:
            more = partial(frame.each, partial(binary, frame, op), total, item)
            total = frame.branch(guard, more, partial(lambda same: same, total))
    return total


def _len(frame: Frame, value: Value, /) -> Value:
    size = operators.length(frame, value)
    frame.fault_if(isinstance(value, range | Span) and lt(sys.maxsize, size), "the range is too long for len")
    return size


def _any(frame: Frame, items: Value, /) -> Value:
    return or_(*(and_(guard, truth(frame, item)) for guard, item in frame.entries(items, in_order=False)))


def _all(frame: Frame, items: Value, /) -> Value:
    return and_(
        *(or_(not_(guard), truth(frame, item)) for guard, item in frame.entries(items, in_order=False))
    )


def _keyed(frame: Frame, entries: Any, key: Value) -> list[tuple[Expr, Value, Value]]:
    keyed: list[tuple[Expr, Value, Value]] = []

    def note(guard: Expr, item: Value) -> None:
        keyed.append((guard, item if key is None else frame.translator.call(frame, key, [item], {}), item))

    for guard, item in entries:
        frame.when(guard, partial(note, guard, item))
    return keyed


def _is_less(frame: Frame, present: Expr, a: Value, b: Value) -> Value:
    """Items that are absent are not compared, and so cannot fault."""
    return frame.branch(present, partial(less, frame, a, b), lambda: False)


def _extreme(
    least: bool, frame: Frame, first: Value, /, *rest: Value, key: Value = None, default: Value = UNBOUND
) -> Value:
    frame.fault_if(bool(rest) and default is not UNBOUND, "a default needs a single iterable")
    found: Expr = False
    best = best_key = UNBOUND
    for guard, rank, item in _keyed(frame, frame.entries((first, *rest) if rest else first), key):
        if found is False:
            best, best_key = item, rank
        else:
            beats = _is_less(frame, and_(guard, found), *((rank, best_key) if least else (best_key, rank)))
            better = and_(guard, or_(not_(found), beats))
            best, best_key = merge(better, item, best), merge(better, rank, best_key)
        found = or_(found, guard)
    return _or_default(frame, [(found, best)], default)


def _or_default(frame: Frame, entries: list[Entry], default: Value) -> Value:
    if default is not UNBOUND:
        return first_of([*entries, (True, default)])
    frame.fault_if(not_(or_(*(guard for guard, _ in entries))), "there are no items")
    return first_of(entries)


def _next(frame: Frame, items: Value, default: Value = UNBOUND, /) -> Value:
    if not isinstance(items, Stream):
        raise Untranslatable("next needs a generator")
    return _or_default(frame, list(frame.entries(items)), default)


def _sorted(frame: Frame, items: Value, /, *, key: Value = None, reverse: Value = False) -> Value:
    if type(reverse) is not bool:
        raise Untranslatable("the direction of a sort must be a constant")
    rows = _keyed(frame, frame.entries(items), key)
    # A stable insertion sort, which moves absent items to the end.
    for end in range(len(rows)):
        check_time()
        for i in range(end, 0, -1):
            early, late = rows[i - 1], rows[i]
            keys = (early[1], late[1]) if reverse else (late[1], early[1])
            beats = _is_less(frame, and_(early[0], late[0]), *keys)
            swap = and_(late[0], or_(not_(early[0]), beats))
            rows[i - 1], rows[i] = merge(swap, late, early), merge(swap, early, late)
    return listed((guard, item) for guard, _, item in rows)


def _zip(frame: Frame, /, *columns: Value, strict: Value = False) -> Value:
    if len({id(c) for c in columns if isinstance(c, Stream)}) < sum(isinstance(c, Stream) for c in columns):
        raise Untranslatable("an iterator is read twice; make it a list")
    lists = [frame.items(column) for column in columns]
    frame.fault_if(and_(truth(frame, strict), len(set(map(len, lists))) > 1), "zip of unequal lengths")
    return _stream(zip(*lists, strict=False))


def _enumerate(frame: Frame, items: Value, /, start: Value = 0) -> Value:
    entries, place = [], number(integer(frame, start))
    for guard, item in frame.entries(items):
        entries.append((guard, (place, item)))
        place = add(place, guard)
    return Stream(tuple(entries))


def _reversed(frame: Frame, items: Value, /) -> Value:
    frame.fault_if(isinstance(items, Stream), "an iterator cannot be reversed")
    return Stream(tuple(reversed(list(frame.entries(items)))))


def _map(frame: Frame, function: Value, /, *columns: Value) -> Value:
    frame.fault_if(not columns, "map needs an iterable")
    rows = _zip(frame, *columns).entries
    with frame.translator.ahead_of_time():
        return _stream([frame.translator.call(frame, function, row, {}) for _, row in rows])


def _isinstance(frame: Frame, value: Value, kinds: Any, /) -> Value:
    if is_number(value):
        # A Boolean that is merged with an integer becomes one, so the two cannot be told apart.
        if isinstance(0, kinds) != isinstance(True, kinds):
            raise Untranslatable("integers and Booleans are not told apart")
        return isinstance(0, kinds)
    if operators.is_sequence(value) or is_constant(value):
        return isinstance(value, kinds)
    raise Untranslatable("the class of this value is not known")


def _set(frame: Frame, items: Value = (), /) -> Value:
    return listed(((g, operators.hashable(item)) for g, item in frame.entries(items, in_order=False)), set)


def _index(frame: Frame, items: Value, wanted: Value, /) -> Value:
    found = [(operators.equal(frame, item, wanted), at) for at, item in enumerate(frame.items(items))]
    return _or_default(frame, found, UNBOUND)


def _count(frame: Frame, items: Value, wanted: Value, /) -> Value:
    return _total(ast.Add, frame, [operators.equal(frame, item, wanted) for item in frame.items(items)], 0)


def _replace_fields(frame: Frame, record: Any, /, **changes: Value) -> Value:
    frame.fault_if(not set(changes) <= set(record._fields), "no such field")
    return like(record, (changes.get(name, item) for name, item in zip(record._fields, record, strict=True)))


def _get(frame: Frame, table: Any, key: Value, default: Value = None, /) -> Value:
    return _or_default(frame, operators.lookup(frame, table, key), default)


def _view(name: str, frame: Frame, table: Any, /) -> Value:
    return listed(((True, item) for item in getattr(table, name)()), dict)


def _on_constants(
    function: Callable[..., Any], frame: Frame, /, *arguments: Value, **keywords: Value
) -> Value:
    if not is_constant((arguments, keywords)):
        raise Untranslatable(f"{function.__name__} is supported only on constants")
    return fold(frame, function, *arguments, **keywords)


def _rearranged(function: Callable[..., Any], frame: Frame, /, *arguments: Value, **keywords: int) -> Value:
    if Term in map(type, arguments) or not is_constant(keywords):
        raise Untranslatable(f"a number that is given to {function.__name__} must be a constant")
    given = [a if is_number(a) or a is None else frame.items(a) for a in arguments]
    return fold(frame, lambda: _stream(function(*given, **keywords)))


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    abs: _abs,
    all: _all,
    any: _any,
    bool: lambda frame, value=False, /: truth(frame, value),
    divmod: _divmod,
    enumerate: _enumerate,
    int: _int,
    int.bit_count: partial(_of_bits, "bit_count"),
    int.bit_length: partial(_of_bits, "bit_length"),
    isinstance: _isinstance,
    len: _len,
    list: lambda frame, items=(), /: listed(frame.entries(items)),
    map: _map,
    max: partial(_extreme, False),
    min: partial(_extreme, True),
    next: _next,
    pow: lambda frame, a, b, /: binary(frame, ast.Pow, a, b),
    range: _range,
    reversed: _reversed,
    set: _set,
    sorted: _sorted,
    sum: lambda frame, items, /, start=0: _total(ast.Add, frame, items, start),
    tuple: lambda frame, items=(), /: frame.as_tuple(items),
    zip: _zip,
    math.isqrt: _isqrt,
    math.prod: lambda frame, items, /, *, start=1: _total(ast.Mult, frame, items, start),
    **{f: partial(_on_constants, f) for f in (float, round, math.ceil, math.floor, math.log2, math.sqrt)},
    **{f: partial(_on_constants, f) for f in (math.comb, math.factorial, math.gcd, math.lcm)},
    **{f: partial(_rearranged, f) for f in (chain, combinations, pairwise, permutations, product)},
}

EAGER = (all, any, len, list, max, min, next, set, sorted, sum, tuple, math.prod)
"""These read an iterable at once and keep no reference to it."""


def method(owner: Value, name: str) -> Callable[..., Value] | None:
    """A method of a built-in type, which takes the frame and then its owner."""
    if is_number(owner) and name in ("bit_count", "bit_length"):
        return partial(_of_bits, name)
    if type(owner) in (list, tuple) and name in ("index", "count"):
        return _index if name == "index" else _count
    if is_tuple(owner) and type(owner) is not tuple and name == "_replace":
        return _replace_fields
    if type(owner) is dict and name in ("get", "items", "keys", "values"):
        return _get if name == "get" else partial(_view, name)
    # Merged branches keep no difference between True and 1, but formatting would show one.
    if type(owner) is str and type(vars(str).get(name)) is MethodDescriptorType and "format" not in name:
        return partial(_on_constants, getattr(str, name))
    return None
