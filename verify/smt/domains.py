"""The values that an argument of a theorem ranges over (its domain), read from its annotation."""

import math
import typing
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, cast

from topocert.verify.runtime.errors import InputError
from topocert.verify.smt.annotations import field_types
from topocert.verify.smt.terms import Expr, Symbol, Term, and_, application, is_bool, within
from topocert.verify.smt.values import Arbitrary, Value, is_number, is_record, leaves, map_leaves

U8 = Annotated[int, range(2**8)]
U16 = Annotated[int, range(2**16)]
U32 = Annotated[int, range(2**32)]
U64 = Annotated[int, range(2**64)]


class Domain(ABC):
    @abstractmethod
    def unknown(self, name: str) -> Value:
        """A value that may be any member."""

    @abstractmethod
    def has(self, value: Value) -> Expr:
        """Whether a value, which may hold terms, is a member. A value of another shape is an error."""


@dataclass(frozen=True)
class NumberRange(Domain):
    low: Any = -math.inf
    high: Any = math.inf
    is_bool: bool = False

    def unknown(self, name: str) -> Value:
        return application(Symbol(name, self.is_bool, self.low, self.high))

    def has(self, value: Value) -> Expr:
        if not is_number(value) or (self.is_bool and not is_bool(value)):
            raise InputError(f"{value!r} is not {'a Boolean' if self.is_bool else 'an integer'}")
        return self.is_bool or within(value, self.low, self.high)


@dataclass(frozen=True)
class Tuples(Domain):
    parts: tuple[Domain, ...]
    kind: Any = tuple

    def of(self, items: Any) -> Any:
        return tuple.__new__(self.kind, items)

    def unknown(self, name: str) -> Value:
        return self.of(part.unknown(f"{name}[{at}]") for at, part in enumerate(self.parts))

    def has(self, value: Value) -> Expr:
        if type(value) is not self.kind or len(value) != len(self.parts):
            raise InputError(f"{value!r} is not a {self.kind.__name__} of {len(self.parts)} items")
        return and_(*(part.has(item) for part, item in zip(self.parts, value, strict=True)))  # type: ignore[no-any-return]


class FunctionTable:
    """A function that remembers what it was asked, so that a counterexample can show it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.seen: dict[tuple[Any, ...], Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        if arguments not in self.seen:
            self.seen[arguments] = self._function(*arguments)
        return self.seen[arguments]

    def __repr__(self) -> str:
        return repr({key[0] if len(key) == 1 else key: value for key, value in self.seen.items()})


@dataclass(frozen=True)
class Functions(Domain):
    """All functions from integers, or tuples of them, to `result`."""

    arguments: Tuples
    result: Domain

    def _shape(self) -> Any:
        return map_leaves(lambda _: 0, self.arguments.unknown(""))

    def unknown(self, name: str) -> Value:
        return Arbitrary(self._shape(), self.result.unknown(f"{name}()"))

    def has(self, value: Value) -> Expr:
        ours = self.unknown("")

        def ranges(function: Arbitrary) -> Any:
            return function.arguments, map_leaves(lambda leaf: leaf.label[1:], function.result)

        if not isinstance(value, Arbitrary) or ranges(value) != ranges(ours):
            raise InputError(
                "a function can be passed to a lemma only if it is an argument with the same annotation"
            )
        return True


def domain(annotation: Any) -> Domain:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is int or annotation is bool:
        return NumberRange(0, 1, True) if annotation is bool else NumberRange()
    if origin is Annotated and len(arguments) == 2 and arguments[0] is int:
        values = arguments[1]
        if type(values) is range and values.step == 1 and values:
            return NumberRange(values.start, values.stop - 1)
    if origin is tuple and hasattr(annotation, "__args__") and ... not in arguments:
        return Tuples(tuple(map(_data, arguments)))
    if origin is abc.Callable and arguments and isinstance(arguments[0], list):
        return Functions(Tuples(tuple(map(_data, arguments[0]))), _data(arguments[1]))
    if type(annotation) is type and is_record(annotation):
        hints = field_types(annotation)
        return Tuples(tuple(_data(hints.get(field)) for field in cast(Any, annotation)._fields), annotation)
    raise InputError(
        f"{annotation!r} is none of int, bool, U8, U16, U32, U64, Annotated[int, range(a, b)], "
        "a tuple of these with a fixed length, or a Callable between them"
    )


def _data(annotation: Any) -> Domain:
    if isinstance(found := domain(annotation), Functions):
        raise InputError(f"{annotation!r} must be an argument of its own")
    return found


def variables(value: Value) -> Iterator[Term]:
    """Those of an unknown value. For a function, those that stand for its result."""
    parts = leaves(value.result if isinstance(value, Arbitrary) else value)
    return (leaf for leaf in parts if isinstance(leaf, Term))


def value_in(lookup: Callable[..., int], value: Value, *at: int) -> Any:
    """The Python value of an unknown, where `lookup(symbol, *arguments)` gives each of its numbers."""
    if isinstance(value, Arbitrary):
        return FunctionTable(lambda *given: value_in(lookup, value.result, *map(int, leaves(given))))
    return map_leaves(lambda leaf: lookup(leaf.label, *at) if isinstance(leaf, Term) else leaf, value)
