"""Replace calls of some functions by unknown functions, so that the solver knows only what lemmas say.

The body is still translated, once for each range of its arguments, for three facts: the shape of its value,
the range of each number in that, and whether it can fault.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from topocert.verify.smt.bounds import INF, Bounds
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import (
    Expr,
    Symbol,
    Term,
    and_,
    application,
    hidden,
    is_bool,
    not_,
    or_,
    variable,
    within,
)
from topocert.verify.smt.translate import Run, Translator, identity
from topocert.verify.smt.values import (
    UNBOUND,
    Event,
    EventKind,
    Value,
    describe,
    is_constant,
    is_number,
    is_tuple,
    leaves,
    like,
    map_leaves,
)

_TABLE = 32
"""A constant tuple of more items than this is part of the function, not a list of its arguments."""


class Outline(NamedTuple):
    value: Value
    """Each number is a variable with its range."""
    may_fault: bool
    arguments: object
    """Kept alive, since keys hold their identities."""


class HidingTranslator(Translator):
    def __init__(
        self,
        premises: Iterable[Expr],
        intrinsics: Mapping[Any, Callable[..., Value]],
        hide: Iterable[Callable[..., Any]],
    ) -> None:
        super().__init__(premises, intrinsics)
        self._intrinsics = intrinsics
        self._hide = tuple(map(_unwrapped, hide))
        self._names: dict[Any, str] = {}
        self._outlines: dict[Any, Outline] = {}
        self._unconditional = Bounds()

    def sibling(
        self, premises: Iterable[Expr], intrinsics: Mapping[Any, Callable[..., Value]]
    ) -> "HidingTranslator":
        """A translator that uses the same unknown functions."""
        other = HidingTranslator(premises, intrinsics, self._hide)
        other._names, other._outlines, other._unconditional = self._names, self._outlines, self._unconditional
        other.located = self.located
        return other

    def run(self, frame: Frame, function: Any, names: dict[str, Value]) -> Run:
        if not any(function is one for one in self._hide):
            return super().run(frame, function, names)
        numbers: list[Expr] = []
        in_range: list[Expr] = []

        def general(value: Value) -> Value:
            """Any value within the same intervals."""
            if _is_spread(value):
                return like(value, map(general, value))
            if is_number(value):
                numbers.append(value)
            if not isinstance(value, Term):
                return value
            (low, high), (least, most) = self.bounds[value], self._unconditional[value]
            if not value.is_bool:
                in_range.append(within(value, low if low > least else -INF, high if high < most else INF))
            return application(Symbol(f"argument {len(numbers)}", value.is_bool, low, high))

        def form(value: Value) -> Value:
            if _is_spread(value):
                return like(value, map(form, value))
            return application(Symbol("any", is_bool(value))) if is_number(value) else value

        outline = self._outline(function, {name: general(value) for name, value in names.items()})
        if outline.value is UNBOUND:
            frame.fault(f"{function.__name__} raises an exception")
        shapes = identity((function, *map(form, names.values()), map_leaves(is_bool, outline.value)))
        name = self._names.setdefault(shapes, f"{function.__name__} #{len(self._names)}")
        fails, places = application(Symbol(f"{name} fails", True), *numbers), count()
        # A lemma's assumptions may be false where it is used, and then its intervals say nothing.
        inside = and_(*in_range)

        def stand_in(leaf: Expr) -> Expr:
            unknown = application(Symbol(f"{name} {next(places)}", is_bool(leaf)), *numbers)
            return hidden(unknown, or_(and_(outline.may_fault, fails), not_(inside)), leaf)

        kind = EventKind.FAULT if outline.may_fault else EventKind.FACT
        event = Event(kind, and_(inside, fails), f"{function.__name__} raises an exception", frame.where)
        return Run(map_leaves(stand_in, outline.value), (event,))

    def _outline(self, function: Any, names: dict[str, Value]) -> Outline:
        key = identity((function, *names.values()))
        if key is None:
            odd = next(value for value in names.values() if identity(value) is None)
            raise Untranslatable(f"{function.__name__} is hidden, so it cannot take {describe(odd)}")
        if key not in self._outlines:
            inner, bounds = self.sibling((), self._intrinsics), Bounds()
            run = Translator.run(inner, Frame(inner, {}), function, names)
            if run.value is not UNBOUND and not all(map(is_number, leaves(run.value))):
                raise Untranslatable(
                    f"{function.__name__} can be hidden only if it gives integers or tuples of them"
                )
            possible = {event.kind for event in run.events if not bounds.never(event.condition)}
            if inner.assumed:
                raise Untranslatable(f"{function.__name__} makes an assumption, so it cannot be hidden")
            if EventKind.LIMIT in possible:
                raise Untranslatable(
                    f"{function.__name__} can be hidden only if the ranges of its arguments bound its loops"
                )

            def ranged(leaf: Value) -> Value:
                return leaf if leaf is UNBOUND or is_bool(leaf) else variable("a range", *bounds[leaf])

            self._outlines[key] = Outline(map_leaves(ranged, run.value), EventKind.FAULT in possible, names)
        return self._outlines[key]


def _is_spread(value: Value) -> bool:
    return is_tuple(value) and not (len(list(leaves(value))) > _TABLE and is_constant(value))


def _unwrapped(function: Any) -> Any:
    return _unwrapped(function.func) if type(function) is partial else function
