"""The state of one call while it is translated: both sides of each branch are run, and then merged."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, add, and_, le, lt, not_, or_, sub
from topocert.verify.smt.values import (
    UNBOUND,
    Choice,
    Dead,
    Entry,
    Event,
    EventKind,
    Guarded,
    HopWithHeader,
    Span,
    Stream,
    Value,
    describe,
    first_of,
    is_tuple,
    merge,
    options,
)

if TYPE_CHECKING:
    from topocert.verify.smt.translate import Translator

MAX_ITEMS = 2**17
"""Rounds of a loop whose length is known."""
MAX_ROUNDS = 256
"""Rounds of a loop whose length varies."""


class PathState(NamedTuple):
    guard: Expr
    """The condition under which the run is here."""
    names: dict[str, Value]
    owned: frozenset[str]
    """The names of lists that nothing else refers to. Only those may be changed."""


def join(condition: Expr, a: PathState, b: PathState) -> PathState:
    """The state after two paths meet. `condition` tells a's from b's."""
    if a.guard is False or b.guard is False:
        return b if a.guard is False else a
    names = {
        name: merge(condition, a.names.get(name, UNBOUND), b.names.get(name, UNBOUND))
        for name in a.names | b.names
    }
    return PathState(or_(a.guard, b.guard), names, a.owned & b.owned)


class Frame:
    def __init__(self, translator: "Translator", names: dict[str, Value]) -> None:
        self.translator = translator
        self.state = PathState(True, names, frozenset())
        self.events: list[Event] = []
        self.where = ""
        self.calling: ast.Call | None = None
        self.callee: Value = None
        """The value of the function in `calling`."""

    @property
    def guard(self) -> Expr:
        return self.state.guard

    def only_if(self, condition: Expr) -> None:
        self.state = self.state._replace(guard=and_(self.guard, condition))

    def record(self, kind: EventKind, condition: Expr, what: str, where: str | None = None) -> None:
        if (condition := and_(self.guard, condition)) is not False:
            self.events.append(Event(kind, condition, what, where or self.where))

    def fault_if(self, condition: Expr, what: str) -> None:
        """Python raises an exception here under this condition. What follows is then of no account.

        It must be exact, for constants and terms alike: where a lemma is used, it is taken to be impossible.
        """
        self.record(EventKind.FAULT, condition, what)
        if condition is True:
            raise Dead

    def fault(self, what: str) -> NoReturn:
        """Python seems sure to raise here, from the kinds of the values. No lemma is trusted to rule it out."""
        self.record(EventKind.LIMIT if self.translator.in_lemma else EventKind.FAULT, True, what)
        raise Dead

    def _run(
        self, start: PathState, condition: Expr, action: Callable[[], Value]
    ) -> tuple[PathState, Value, bool]:
        """The state and the value after the action, and whether every run that entered it came out."""
        self.state = start
        self.only_if(condition)
        entered, where = self.guard, self.where
        if entered is not False:
            with suppress(Dead):
                value = action()
                return self.state, value, self.guard is entered
        self.where = where
        return start._replace(guard=False), None, entered is False

    def branch(self, condition: Expr, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        if not isinstance(condition, Term):
            return then() if condition else otherwise()
        check_time()
        start = self.state
        a, x, all_of_a = self._run(start, condition, then)
        b, y, all_of_b = self._run(start, not_(condition), otherwise)
        self.state = join(condition, a, b)
        if self.guard is False:
            raise Dead
        if all_of_a and all_of_b:
            self.state = self.state._replace(guard=start.guard)
        return y if a.guard is False else x if b.guard is False else merge(condition, x, y)

    def when(self, condition: Expr, action: Callable[[], object]) -> None:
        def then() -> None:
            action()

        self.branch(condition, then, lambda: None)

    def cases(self, entries: Sequence[Entry], action: Callable[[Value], Value]) -> Value:
        """The action on the one entry whose condition holds."""
        if len(entries) == 1:
            return action(entries[0][1])
        half = len(entries) // 2
        early = or_(*(condition for condition, _ in entries[:half]))
        return self.branch(
            early, partial(self.cases, entries[:half], action), partial(self.cases, entries[half:], action)
        )

    def each(self, action: Callable[..., Value], *values: Value) -> Value:
        """The action on values that are not Choices."""
        for place, value in enumerate(values):
            if isinstance(value, Choice):
                before, after = values[:place], values[place + 1 :]
                return self.cases(value.options, lambda one: self.each(action, *before, one, *after))  # noqa: B023
        return action(*values)

    def rounds(self, ask_solver: bool = True) -> Callable[[Expr], bool]:
        """A test, for one loop, of whether to unroll it once more, given the condition for going on.

        Where intervals do not settle it, the test is only a guess, and going on is recorded as a LIMIT.
        """
        varying, every, where = count(), count(), self.where

        def again(condition: Expr) -> bool:
            if next(every) > MAX_ITEMS:
                raise Untranslatable(f"the loop runs more than {MAX_ITEMS:,} times", where)
            check_time()
            reached = and_(self.guard, condition)
            if reached is False or reached is seen[0]:
                return reached is not False
            seen[0], done = reached, next(varying)
            if self.translator.never(reached):
                return False
            worth_asking = ask_solver and done >= 4 and done.bit_count() <= 2
            if done >= MAX_ROUNDS or (worth_asking and not self.translator.possible(reached)):
                self.record(EventKind.LIMIT, condition, f"the loop may run more than {done} times", where)
                return False
            return True

        seen = [self.guard]
        return again

    def steps(self, span: Span) -> Iterator[Entry]:
        """The items of a range. Once one is absent, so are all that follow."""
        distance = sub(span.stop, span.start) if span.step > 0 else sub(span.start, span.stop)
        again = self.rounds(ask_solver=not self.translator.never(lt(MAX_ROUNDS * abs(span.step), distance)))
        for done in count():
            item = add(span.start, done * span.step)
            present = lt(item, span.stop) if span.step > 0 else lt(span.stop, item)
            if not again(present):
                return
            yield present, item

    def countdown(self, span: Span) -> list[Entry]:
        """The items of a short range that counts down to a constant, as constants. Otherwise none."""
        if span.step != -1 or isinstance(span.stop, Term):
            return []
        top = self.translator.bounds[span.start][1]
        items = range(top, span.stop, -1) if span.stop < top <= span.stop + MAX_ROUNDS else ()
        return [(le(item, span.start), item) for item in items]

    def entries(self, value: Value, in_order: bool = True) -> Iterable[Entry]:
        """What iterating over the value gives."""
        if is_tuple(value) or type(value) in (list, str, bytes, dict):
            return [(True, item) for item in value]
        if isinstance(value, HopWithHeader):
            return [(True, value.next), (True, value.vc)]
        if type(value) is range:
            if value[MAX_ITEMS:]:
                raise Untranslatable(f"the range has more than {MAX_ITEMS:,} items")
            return [(True, item) for item in value]
        if type(value) in (set, frozenset) and not in_order:
            return [(True, item) for item in value]
        if isinstance(value, Guarded) and (value.kind is not set or not in_order):
            return value.entries
        if isinstance(value, Span):
            return self.countdown(value) or list(self.steps(value))
        if isinstance(value, Stream):
            if value.spent:
                raise Untranslatable("an iterator is read twice; make it a list")
            value.spent = True
            return value.entries
        if isinstance(value, Choice):
            found: list[Entry] = []
            for condition, one in options(value):

                def gather(one: Value = one, condition: Expr = condition) -> None:
                    found.extend((and_(condition, g), item) for g, item in self.entries(one, in_order))

                self.when(condition, gather)
            return found
        if value is None or type(value) in (int, bool, Term):
            self.fault("a value is not iterable")
        raise Untranslatable(f"{describe(value)} cannot be iterated over in a known order")

    def as_tuple(self, value: Value) -> Value:
        """`tuple(value)`. If its length varies, a Choice."""
        made: Value = ()
        for guard, item in self.entries(value):
            check_time()
            made = merge(guard, first_of((c, (*one, item)) for c, one in options(made)), made)
        return made

    def items(self, value: Value) -> list[Value]:
        entries = list(self.entries(value))
        if not all(guard is True for guard, _ in entries):
            raise Untranslatable("the number of items must be known here")
        return [item for _, item in entries]
