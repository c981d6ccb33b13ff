"""What a Python value is while its function is translated.

Integers and Booleans are terms or constants. Tuples, lists and dicts are themselves and hold such values;
none is ever changed in place. Any other constant is itself. The classes here cover the rest.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from topocert.verify.hop import Hop
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, ite, not_, or_

Value = Any
Entry = tuple[Expr, Value]
"""A value, and the condition under which it is there."""

UNBOUND = object()


class EventKind(Enum):
    """Why a run may end early."""

    FAULT = "Python raises an exception"
    REJECTED = "an assumption is false"
    LIMIT = "the translation stops being exact, as when a loop runs past its unrolling"
    FACT = "a lemma would be false"


class Event(NamedTuple):
    """The run ends here if `condition` holds and no earlier event has ended it."""

    kind: EventKind
    condition: Expr
    what: str
    where: str


class Dead(Exception):
    """The path being translated always ends in a fault, which has been recorded."""


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several values that differ in kind, such as a Hop or None. Exactly one condition holds."""

    options: tuple[Entry, ...]


@dataclass(frozen=True, eq=False)
class Guarded:
    """A list, a set or a view of a dict, whose items may be absent."""

    kind: type
    entries: tuple[Entry, ...]


@dataclass(eq=False)
class Stream:
    """A generator or another iterator. It is run at once, so it may be read only once."""

    entries: tuple[Entry, ...]
    spent: bool = False


@dataclass(frozen=True, eq=False)
class Span:
    """A range whose ends are terms."""

    start: Expr
    stop: Expr
    step: int


@dataclass(frozen=True, eq=False)
class HopWithHeader:
    """A Hop that writes a header. As a tuple it would lose that."""

    next: Value
    vc: Value
    header: Value


@dataclass(frozen=True, eq=False)
class Arbitrary:
    """Any function at all between these shapes. The leaves are 0 in the first and variables in the second."""

    arguments: tuple[Any, ...]
    result: Any

    def __call__(self) -> None:
        """Never run. It lets `functools.partial` accept this object."""


@dataclass(frozen=True, eq=False)
class Method:
    """A method of a built-in type, translated by `run(frame, owner, *arguments)`."""

    run: Callable[..., Value]
    owner: Value


def is_number(value: Value) -> bool:
    return type(value) in (int, bool, Term)


def is_tuple(value: Value) -> bool:
    return type(value) is tuple or (isinstance(value, tuple) and is_record(type(value)))


@lru_cache(maxsize=256)
def is_record(kind: type) -> bool:
    """Whether it is a NamedTuple with no operators or constructor of its own, or a Hop with no header."""
    special = {name for name in vars(kind) if name.startswith("__") and callable(getattr(kind, name))}
    harmless = {"__new__", "__repr__", "__str__", "__getnewargs__", "__class_getitem__", "__replace__"}
    generated = getattr(kind.__new__, "__module__", None) == f"namedtuple_{kind.__name__}"
    return kind is Hop or (generated and special <= harmless and kind.__bases__ == (tuple,))


def like(model: Value, items: Iterable[Value]) -> Value:
    """The items, in a list or tuple of the model's class."""
    return list(items) if type(model) is list else tuple.__new__(type(model), items)


def is_constant(value: Value) -> bool:
    """Whether it is plain data all through, on which Python's own operators can be run."""
    if is_tuple(value) or type(value) in (list, set, frozenset):
        return all(map(is_constant, value))
    if type(value) is dict:
        return all(map(is_constant, value.items()))
    return value is None or type(value) in (int, bool, str, float, bytes, range) or isinstance(value, Enum)


def leaves(value: Value) -> Iterator[Value]:
    if is_tuple(value):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(function: Callable[[Value], Value], value: Value) -> Value:
    return like(value, [map_leaves(function, item) for item in value]) if is_tuple(value) else function(value)


def describe(value: Value) -> str:
    names = {Term: "an integer that varies", Span: "a range that varies", Stream: "an iterator"}
    return names.get(type(value)) or f"a {getattr(value, 'kind', type(value)).__name__}"


def options(value: Value) -> tuple[Entry, ...]:
    return value.options if isinstance(value, Choice) else ((True, value),)


def listed(entries: Iterable[Entry], kind: type = list) -> Value:
    present = tuple(entry for entry in entries if entry[0] is not False)
    if kind is list and all(guard is True for guard, _ in present):
        return [item for _, item in present]
    return Guarded(kind, present)


def _list_entries(value: Value) -> tuple[Entry, ...] | None:
    if type(value) is list:
        return tuple((True, item) for item in value)
    return value.entries if isinstance(value, Guarded) and value.kind is list else None


def _alike(a: Value, b: Value) -> bool:
    if a is b or (is_number(a) and is_number(b)):
        return True
    if type(a) is type(b) and is_tuple(a):
        return len(a) == len(b)
    if type(a) is type(b) is str:
        return bool(a == b)
    return _list_entries(a) is not None and _list_entries(b) is not None


def merge(condition: Expr, a: Value, b: Value) -> Value:
    """`a if condition else b`."""
    if a is b or not isinstance(condition, Term):
        return a if a is b or condition else b
    if is_number(a) and is_number(b):
        return ite(condition, a, b)
    if not _alike(a, b):
        return _choice(condition, a, b)
    if type(a) is str:
        return a
    if type(a) is type(b) and not isinstance(a, Guarded) and len(a) == len(b):
        return like(a, [merge(condition, x, y) for x, y in zip(a, b, strict=True)])
    ours, theirs = _list_entries(a) or (), _list_entries(b) or ()
    shared = [
        (ite(condition, g, h), merge(condition, x, y)) for (g, x), (h, y) in zip(ours, theirs, strict=False)
    ]
    extra = [(and_(condition, g), x) for g, x in ours[len(shared) :]]
    return listed([*shared, *extra, *((and_(not_(condition), h), y) for h, y in theirs[len(shared) :])])


def _choice(condition: Term, a: Value, b: Value) -> Value:
    merged = [(and_(condition, guard), value) for guard, value in options(a)]
    for guard, value in options(b):
        guard = and_(not_(condition), guard)
        for place, (other_guard, other) in enumerate(merged):
            if _alike(other, value):
                merged[place] = or_(other_guard, guard), merge(other_guard, other, value)
                break
        else:
            merged.append((guard, value))
    if len(merged) > 256:
        raise Untranslatable("a value may be any of more than 256 things that are not integers")
    return merged[0][1] if len(merged) == 1 else Choice(tuple(merged))


def first_of(entries: Iterable[Entry]) -> Value:
    """The first value whose condition holds. If none does, the last."""
    possible = [entry for entry in entries if entry[0] is not False]
    if not possible:
        raise Dead
    value = possible.pop()[1]
    for condition, other in reversed(possible):
        value = merge(condition, other, value)
    return value
