"""Formulas over Python's own integers, which never wrap. Equal terms are one object.

A constant is a plain `int` or `bool`. Every operation is total, so that a term has a value even where
Python would raise; the translator records the faults apart.
"""

import math
import operator
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from weakref import WeakValueDictionary


class Term:
    """An operation on other terms. Make one with the functions below."""

    __slots__ = ("__weakref__", "args", "is_bool", "label", "op", "where")
    op: str
    args: tuple["Expr", ...]
    label: Any
    """The Symbol of a variable or of an application."""
    is_bool: bool
    where: str | None
    """A line of source that made it, for messages."""

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value until it is solved")

    def __repr__(self) -> str:
        return f"<{self.label.name if self.label else self.op}>"


Expr = Term | int


class Symbol(NamedTuple):
    """An unknown value, or an unknown function of integers. Its values lie from `low` to `high`."""

    name: str
    is_bool: bool = False
    low: float = -math.inf
    high: float = math.inf


MEANING: Mapping[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a // max(b, 1),
    "mod": lambda a, b: a % max(b, 1),
    "shl": lambda a, b: a << max(b, 0),
    "shr": lambda a, b: a >> max(b, 0),
    "bitand": operator.and_,
    "bitor": operator.or_,
    "bitxor": operator.xor,
    "isqrt": lambda a: math.isqrt(max(a, 0)),
    "bit_count": lambda a: max(a, 0).bit_count(),
    "bit_length": lambda a: max(a, 0).bit_length(),
    "le": operator.le,
    "eq": operator.eq,
    "not": operator.not_,
    "and": lambda *parts: all(parts),
    "ite": lambda condition, a, b: a if condition else b,
    # The value of an unknown function. Unless it is void, it lies within the interval of `like`.
    "hidden": lambda value, void, like: value,
}
"""What each operation means. The encodings are tested against this."""

_made: "WeakValueDictionary[Any, Term]" = WeakValueDictionary()


def _make(op: str, args: tuple[Expr, ...], is_bool: bool = False, label: Symbol | None = None) -> Any:
    if label is None and not any(type(arg) is Term for arg in args):
        return MEANING[op](*args)
    term = _made.get((op, args, label))
    if term is None:
        term = _made[op, args, label] = Term()
        term.op, term.args, term.label, term.is_bool, term.where = op, args, label, is_bool, None
    return term


def is_bool(value: object) -> bool:
    return value.is_bool if type(value) is Term else type(value) is bool


def number(value: Expr) -> Expr:
    """False and True as 0 and 1."""
    if isinstance(value, Term):
        return ite(value, 1, 0) if value.is_bool else value
    return int(value)


def variable(name: str, low: float = -math.inf, high: float = math.inf) -> Term:
    """An integer from `low` to `high`. Equal arguments give the same variable."""
    return application(Symbol(name, False, low, high))


def application(symbol: Symbol, *args: Expr) -> Term:
    term: Term = _make("apply", tuple(map(number, args)), symbol.is_bool, symbol)
    return term


def hidden(stand_in: Term, void: Expr, like: Expr) -> Expr:
    return stand_in if stand_in.is_bool else _make("hidden", (stand_in, void, like))


def arithmetic(op: str, *operands: Expr) -> Any:
    """One of the integer operations in MEANING."""
    args = tuple(map(number, operands))
    if len(args) == 2 and Term in map(type, args):
        a, b = args
        if op in ("add", "mul", "bitand", "bitor", "bitxor") and type(a) is int:
            args = a, b = b, a
        if b == 0 and op in ("add", "sub", "bitor", "bitxor", "shl", "shr"):
            return a
        if b == 1 and op in ("mul", "div"):
            return a
        if b == 0 and op in ("mul", "bitand"):
            return 0
        if op == "mul":
            for flag, other in ((a, b), (b, a)):
                if isinstance(flag, Term) and flag.op == "ite" and flag.args[1:] == (1, 0):
                    return ite(flag.args[0], other, 0)
    return _make(op, args)


def add(a: Expr, b: Expr) -> Any:
    return arithmetic("add", a, b)


def sub(a: Expr, b: Expr) -> Any:
    return arithmetic("sub", a, b)


def le(a: Expr, b: Expr) -> Any:
    return a is b or _make("le", (number(a), number(b)), True)


def lt(a: Expr, b: Expr) -> Any:
    return not_(le(b, a))


def eq(a: Expr, b: Expr) -> Any:
    if is_bool(a) and is_bool(b):
        return ite(a, b, not_(b))
    return a is b or _make("eq", (number(a), number(b)), True)


def within(value: Expr, low: float, high: float) -> Any:
    above = low == -math.inf or le(int(low), value)
    return and_(above, high == math.inf or le(value, int(high)))


def not_(a: Expr) -> Any:
    if isinstance(a, Term) and a.op == "not":
        return a.args[0]
    return _make("not", (a,), True)


def and_(*parts: Expr) -> Any:
    left = dict.fromkeys(part for part in parts if part is not True)
    if any(
        part is False or (isinstance(part, Term) and part.op == "not" and part.args[0] in left)
        for part in left
    ):
        return False
    return next(iter(left)) if len(left) == 1 else _make("and", tuple(left), True)


def or_(*parts: Expr) -> Any:
    return not_(and_(*map(not_, parts)))


def implies(a: Expr, b: Expr) -> Any:
    return or_(not_(a), b)


def ite(condition: Expr, a: Expr, b: Expr) -> Any:
    if not isinstance(condition, Term):
        return a if condition else b
    flags = is_bool(a) and is_bool(b)
    if not flags:
        a, b = number(a), number(b)
    if a == b:
        return a
    if flags and not isinstance(a, Term):
        return or_(condition, b) if a else and_(not_(condition), b)
    if flags and not isinstance(b, Term):
        return implies(condition, a) if b else and_(condition, a)
    return _make("ite", (condition, a, b), flags)


def absolute(a: Expr) -> Any:
    return ite(le(0, a), number(a), sub(0, a))


def bottom_up(
    roots: Iterable[Expr],
    known: Container[Term] = (),
    below: Callable[[Term], Iterable[Expr]] = lambda term: term.args,
) -> Iterator[Term]:
    """Each term under the roots that is not known, after those below it. Terms are too deep to recurse on."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        term, ready = stack.pop()
        if not isinstance(term, Term):
            continue
        if ready:
            yield term
        elif term not in seen and term not in known:
            seen.add(term)
            stack.append((term, True))
            stack.extend((arg, False) for arg in below(term))


def evaluate(root: Expr, lookup: Callable[..., int]) -> int:
    """The value of a term, where `lookup(symbol, *arguments)` gives that of each unknown."""
    values: dict[Any, int] = {}
    for term in bottom_up([root]):
        args = [values[arg] if isinstance(arg, Term) else arg for arg in term.args]
        values[term] = lookup(term.label, *args) if term.label else MEANING[term.op](*args)
    return values[root] if isinstance(root, Term) else root
