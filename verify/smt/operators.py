"""Translates Python's operators.

Unless it says so, a function here takes no `Choice`, which is a value whose type depends on a condition.
"""

import ast
import math
import operator
from collections.abc import Callable
from enum import Enum, IntEnum
from functools import partial
from typing import Any, cast

from topocert.verify.smt.frame import Frame
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import (
    Expr,
    Term,
    add,
    and_,
    arithmetic,
    eq,
    is_bool,
    ite,
    le,
    lt,
    not_,
    or_,
    sub,
)
from topocert.verify.smt.values import (
    Choice,
    EventKind,
    Guarded,
    Span,
    Value,
    describe,
    first_of,
    is_constant,
    is_number,
    is_tuple,
    listed,
    merge,
)

MAX_SIZE = 2**20
"""Items of a repeated list, and bits of a power or a shifted number."""

_BINARY: dict[type, tuple[str, Callable[..., Any]]] = {
    ast.Add: ("add", operator.add),
    ast.Sub: ("sub", operator.sub),
    ast.Mult: ("mul", operator.mul),
    ast.FloorDiv: ("div", operator.floordiv),
    ast.Mod: ("mod", operator.mod),
    ast.LShift: ("shl", operator.lshift),
    ast.RShift: ("shr", operator.rshift),
    ast.BitAnd: ("bitand", operator.and_),
    ast.BitOr: ("bitor", operator.or_),
    ast.BitXor: ("bitxor", operator.xor),
    ast.Pow: ("**", operator.pow),
    ast.Div: ("/", operator.truediv),
    ast.MatMult: ("@", operator.matmul),
}
_INTEGER_METHODS = vars(int).keys() - {"__doc__", "__format__", "__new__", "__repr__", "__str__"}


def fold(frame: Frame, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Value:
    """Run a pure built-in on constants."""
    try:
        return function(*arguments, **keywords)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        frame.fault(f"{type(error).__name__}: {error}")


def plain(value: Value) -> Value:
    """An operand, with a member of an IntEnum as its integer."""
    if type(value) is float and math.isnan(value):
        raise Untranslatable("NaN is used")
    if not isinstance(value, IntEnum):
        return value
    if any(
        _INTEGER_METHODS & vars(kind).keys() for kind in type(value).__mro__ if kind not in IntEnum.__mro__
    ):
        raise Untranslatable(f"{type(value).__name__} has operators of its own")
    return int(value)


def integer(frame: Frame, value: Value) -> Expr:
    if is_number(value := plain(value)):
        return cast(Expr, value)
    if is_constant(value) or is_sequence(value):
        frame.fault(f"{describe(value)} is used as an integer")
    raise Untranslatable(f"{describe(value)} is used as an integer")


def is_sequence(value: Value) -> bool:
    return type(value) is list or is_tuple(value)


def is_list(value: Value) -> bool:
    return type(value) is list or (isinstance(value, Guarded) and value.kind is list)


def truth(frame: Frame, value: Value) -> Expr:
    """`bool(value)`, for any value."""
    if isinstance(value, Choice):
        return frame.each(partial(truth, frame), value)  # type: ignore[no-any-return]
    if isinstance(value, Term):
        return value if value.is_bool else not_(eq(value, 0))
    if isinstance(value, Guarded):
        return or_(*(guard for guard, _ in value.entries))  # type: ignore[no-any-return]
    if is_sequence(value) or type(value) is dict or is_constant(value):
        return bool(value)
    raise Untranslatable(f"the truth of {describe(value)} is not known")


def binary(frame: Frame, op: type, a: Value, b: Value) -> Value:
    name, function = _BINARY[op]
    a, b = plain(a), plain(b)
    if is_number(a) and is_number(b):
        result = _on_numbers(frame, name, function, a, b)
        frame.translator.observe(frame, name, (a, b), result)
        # Equal terms are one object, so the line that it has may be that of another theorem.
        if isinstance(result, Term) and result not in frame.translator.located:
            frame.translator.located.add(result)
            result.where = frame.where
        return result
    frame.translator.observe(frame, name, (a, b), None)
    if op is ast.Add and is_list(a) and is_list(b):
        return listed([*frame.entries(a), *frame.entries(b)])
    if op is ast.Add and is_tuple(a) and is_tuple(b):
        return (*a, *b)
    if op is ast.Mult and {type(a), type(b)} in ({int, list}, {int, tuple}):
        if (len(a) * b if type(b) is int else a * len(b)) > MAX_SIZE:
            raise Untranslatable(f"the result has more than {MAX_SIZE:,} items")
        return a * b
    formats = op is ast.Mod and isinstance(a, str | bytes)  # which would tell True from 1
    if is_constant(a) and is_constant(b) and not formats:
        return fold(frame, function, a, b)
    if a is None or b is None:
        frame.fault("None is used as a number")
    raise Untranslatable(f"the operator is not supported between {describe(a)} and {describe(b)}")


def augmented(frame: Frame, op: type, a: Value, b: Value) -> Value:
    """`a op= b`, where that means `a = a op b`."""
    if is_list(a) or hasattr(type(a), f"__i{_BINARY[op][1].__name__.strip('_')}__"):
        raise Untranslatable(f"the operator changes {describe(a)} in place")
    return binary(frame, op, a, b)


def _on_numbers(frame: Frame, name: str, function: Callable[..., Any], a: Any, b: Any) -> Value:
    growth = max(a.bit_length() - 1, 1) if name == "**" and type(a) is int else 1
    if name in ("shl", "**") and type(b) is int and b * growth > MAX_SIZE:
        raise Untranslatable(f"the result may have more than {MAX_SIZE:,} bits")
    if Term not in (type(a), type(b)):
        return fold(frame, function, a, b)
    if name.startswith("bit") and is_bool(a) and is_bool(b):
        return {"bitand": and_(a, b), "bitor": or_(a, b), "bitxor": not_(eq(a, b))}[name]
    if name in ("div", "mod"):
        frame.fault_if(eq(b, 0), "division by zero")
        flipped = arithmetic(name, sub(0, a), sub(0, b))
        return ite(le(0, b), arithmetic(name, a, b), flipped if name == "div" else sub(0, flipped))
    if name in ("shl", "shr"):
        frame.fault_if(lt(b, 0), "negative shift count")
    if name == "**":
        return _power(frame, a, b)
    if name in ("/", "@"):
        raise Untranslatable(f"{name} does not give an integer; use //")
    return arithmetic(name, a, b)


def _power(frame: Frame, base: Expr, exponent: Expr) -> Expr:
    if isinstance(exponent, int) and 0 <= exponent <= 64:
        result: Expr = 1
        for _ in range(exponent):
            result = arithmetic("mul", result, base)
        return result
    if isinstance(base, int) and base > 0 and base.bit_count() == 1:
        frame.record(EventKind.LIMIT, lt(exponent, 0), "a negative power is not an integer")
        return arithmetic("shl", 1, arithmetic("mul", exponent, base.bit_length() - 1))  # type: ignore[no-any-return]
    most = next((top for top in range(65) if frame.translator.never(lt(top, exponent))), None)
    if most is None or not isinstance(exponent, Term):
        raise Untranslatable("a power needs an exponent from 0 to 64, or a base that is a power of two")
    frame.record(EventKind.LIMIT, lt(exponent, 0), "a negative power is not an integer")
    frame.record(EventKind.LIMIT, lt(most, exponent), f"an exponent passes {most}")
    result = _power(frame, base, most)
    for value in range(most):
        result = ite(eq(exponent, value), _power(frame, base, value), result)
    return result


def unary(frame: Frame, op: type, value: Value) -> Value:
    if type(value) is float and op is not ast.Invert:
        return -value if op is ast.USub else value
    value = integer(frame, value)
    result = add(value, 0) if op is ast.UAdd else sub(0 if op is ast.USub else -1, value)
    frame.translator.observe(frame, op.__name__, (value,), result)
    return result


def equal(frame: Frame, a: Value, b: Value) -> Any:
    """`a == b`, for any values."""
    if isinstance(a, Choice) or isinstance(b, Choice):
        return frame.each(partial(equal, frame), a, b)
    a, b = plain(a), plain(b)
    if is_number(a) and is_number(b):
        return eq(a, b)
    if is_sequence(a) and is_sequence(b):
        comparable = len(a) == len(b) and is_tuple(a) == is_tuple(b)
        return comparable and and_(*(equal(frame, x, y) for x, y in zip(a, b, strict=True)))
    if is_list(a) and is_list(b):
        return equal(frame, frame.as_tuple(a), frame.as_tuple(b))
    if is_constant(a) and is_constant(b):
        return a == b
    if {type(a), type(b)} == {Term, float}:
        return and_(not_(less(frame, a, b)), not_(less(frame, b, a)))
    if all(is_number(x) or is_tuple(x) or is_list(x) or x is None or type(x) in (str, float) for x in (a, b)):
        return False
    raise Untranslatable(f"{describe(a)} is compared with {describe(b)}")


def less(frame: Frame, a: Value, b: Value, or_equal: bool = False) -> Any:
    """`a < b` or `a <= b`, for any values."""
    if isinstance(a, Choice) or isinstance(b, Choice):
        return frame.each(partial(less, frame, or_equal=or_equal), a, b)
    a, b = plain(a), plain(b)
    if is_number(a) and is_number(b):
        return le(a, b) if or_equal else lt(a, b)
    if is_sequence(a) and is_sequence(b) and is_tuple(a) == is_tuple(b):
        if not a or not b:
            return len(a) < len(b) + or_equal
        rest = partial(less, frame, a[1:], b[1:], or_equal)
        return frame.branch(equal(frame, a[0], b[0]), rest, partial(less, frame, a[0], b[0]))
    if is_constant(a) and is_constant(b) and type(a) not in (set, frozenset):  # Sets have no total order.
        return fold(frame, operator.le if or_equal else operator.lt, a, b)
    if type(a) is float and isinstance(b, Term):
        return not_(less(frame, b, a, not or_equal))
    if type(b) is float and isinstance(a, Term):
        return b > 0 if math.isinf(b) else le(a, math.floor(b)) if or_equal else lt(a, math.ceil(b))
    if a is None or b is None:
        frame.fault("None is ordered")
    raise Untranslatable(f"{describe(a)} is ordered against {describe(b)}")


def identical(a: Value, b: Value) -> bool:
    if a is None or b is None or isinstance(a, Enum) or isinstance(b, Enum):
        return a is b
    raise Untranslatable("`is` is supported only with None and members of an Enum; use ==")


def contains(frame: Frame, container: Value, item: Value) -> Any:
    if type(container) is str and type(item) is str:
        return item in container
    if isinstance(container, range | Span) and is_number(item):
        start, stop, step = container.start, container.stop, container.step
        between = and_(le(start, item), lt(item, stop)) if step > 0 else and_(le(item, start), lt(stop, item))
        return and_(between, abs(step) == 1 or eq(arithmetic("mod", sub(item, start), abs(step)), 0))
    if type(container) in (str, bytes):
        raise Untranslatable("only a string can be looked for in a string")
    if not (is_sequence(container) or is_list(container)):
        hashable(item)
    return or_(*(and_(g, equal(frame, item, x)) for g, x in frame.entries(container, in_order=False)))


def hashable(value: Value) -> Value:
    """The value, if it is sure to be allowed as a key."""
    if isinstance(value, Choice):
        for _, one in value.options:
            hashable(one)
    elif is_tuple(value):
        for item in value:
            hashable(item)
    elif not (is_number(value) or value is None or isinstance(value, str | Enum)):
        raise Untranslatable(f"{describe(value)} is used as a key")
    return value


def compare(frame: Frame, op: type, a: Value, b: Value) -> Any:
    frame.translator.observe(frame, op.__name__, (a, b), None)
    if op in (ast.Eq, ast.NotEq):
        answer = equal(frame, a, b)
    elif op in (ast.Is, ast.IsNot):
        answer = identical(a, b)
    elif op in (ast.In, ast.NotIn):
        answer = contains(frame, b, a)
    else:
        low, high = (a, b) if op in (ast.Lt, ast.LtE) else (b, a)
        answer = less(frame, low, high, op in (ast.LtE, ast.GtE))
    return not_(answer) if op in (ast.NotEq, ast.IsNot, ast.NotIn) else answer


def length(frame: Frame, value: Value) -> Any:
    if isinstance(value, Guarded) and value.kind is list:
        total: Expr = 0
        for guard, _ in value.entries:
            total = add(total, guard)
        return total
    if isinstance(value, range | Span):
        ahead = sub(value.stop, value.start) if value.step > 0 else sub(value.start, value.stop)
        return ite(lt(0, ahead), arithmetic("div", add(ahead, abs(value.step) - 1), abs(value.step)), 0)
    if is_sequence(value) or type(value) is dict or is_constant(value):
        return fold(frame, len, value)
    raise Untranslatable(f"the length of {describe(value)} is not known")


def position(frame: Frame, index: Value, size: Expr) -> Any:
    """Where an index points in a sequence: a negative one counts from the end."""
    index = integer(frame, index)
    frame.fault_if(not_(and_(le(sub(0, size), index), lt(index, size))), "index out of range")
    return ite(le(0, index), add(index, 0), add(index, size))


def lookup(frame: Frame, table: dict[Any, Value], key: Value) -> list[tuple[Expr, Value]]:
    if is_constant(hashable(key)):
        return [(True, table[key])] if key in table else []
    return [(equal(frame, key, known), value) for known, value in table.items()]


def subscript(frame: Frame, container: Value, index: Value) -> Value:
    frame.translator.observe(frame, "[]", (container, index), None)
    if type(container) is dict:
        found = lookup(frame, container, index)
        frame.fault_if(not_(or_(*(guard for guard, _ in found))), "missing key")
        return first_of(found)
    if isinstance(container, range | Span):
        place = position(frame, index, length(frame, container))
        return add(container.start, arithmetic("mul", place, container.step))
    if isinstance(container, Guarded) and container.kind is list:
        place, before, found = position(frame, index, length(frame, container)), 0, []
        for guard, item in container.entries:
            found.append((and_(guard, eq(place, before)), item))
            before = add(before, guard)
        return first_of(found)
    if not (is_sequence(container) or type(container) in (str, bytes)):
        if container is None or is_number(container):
            frame.fault(f"{describe(container)} is indexed")
        raise Untranslatable(f"{describe(container)} cannot be indexed; use tuples, lists or dicts")
    frame.fault_if(len(container) == 0, "index out of range")
    place = position(frame, index, len(container))

    def between(low: int, high: int) -> Value:
        middle = (low + high) // 2
        if low == middle:
            return container[low]
        return merge(lt(place, middle), between(low, middle), between(middle, high))

    return between(0, len(container)) if isinstance(place, Term) else container[place]


def sliced(frame: Frame, container: Value, start: Value, stop: Value, step: Value) -> Value:
    frame.translator.observe(frame, "[:]", (container,), None)
    if not (is_sequence(container) or type(container) in (str, range)) or isinstance(step, Term):
        raise Untranslatable(f"this slice of {describe(container)} is not supported")
    if isinstance(start, Term):
        return frame.cases(_ends(frame, start, container), lambda v: sliced(frame, container, v, stop, step))
    if isinstance(stop, Term):
        return frame.cases(_ends(frame, stop, container), lambda v: sliced(frame, container, start, v, step))
    parts = [None if part is None else integer(frame, part) for part in (start, stop, step)]
    return fold(frame, operator.getitem, container, slice(*parts))


def _ends(frame: Frame, end: Term, container: Value) -> list[tuple[Expr, int]]:
    """The cases for an end of a slice. All that lie beyond the container on one side are alike."""
    far = len(container) + 1
    cases = [(le(end, -far), -far), *((eq(end, v), v) for v in range(1 - far, far)), (le(far, end), far)]
    return [case for case in cases if not frame.translator.never(case[0])]


def replaced(frame: Frame, container: Value, index: Value, item: Value) -> list[Value]:
    """A copy of a list, after `container[index] = item`."""
    if type(container) is not list:
        raise Untranslatable("only an item of a list of known length can be assigned")
    place = position(frame, index, len(container))
    return [merge(eq(place, at), item, old) for at, old in enumerate(container)]
