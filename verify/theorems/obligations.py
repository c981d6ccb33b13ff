"""The proof rules: they turn a theorem into obligations, which are formulas that z3 must find unsatisfiable.

An event is a way in which a run may end early, such as an exception (a fault) or a false assumption. A theorem
fails if its first event is a fault, or if there is no event and its value is not True. So faults that follow one
another give one obligation, under the assumptions and lemmas that come before them.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from topocert.verify.functions.arguments import bind
from topocert.verify.runtime.errors import InputError
from topocert.verify.smt.bounds import Bounds
from topocert.verify.smt.frame import Frame
from topocert.verify.smt.hiding import HidingTranslator
from topocert.verify.smt.interpret import Interpreter
from topocert.verify.smt.meanings import assumption
from topocert.verify.smt.names import NameResolver
from topocert.verify.smt.operators import equal, truth
from topocert.verify.smt.source import Untranslatable, definition, names_in, survey
from topocert.verify.smt.terms import Expr, and_, is_bool, le, lt, not_, or_
from topocert.verify.smt.translate import Run, Translator
from topocert.verify.smt.values import UNBOUND, Dead, Event, EventKind, Value, is_number, options
from topocert.verify.theorems.theorem import Proposition, assume, use


class Obligation(NamedTuple):
    """Facts that z3 must show cannot all be true."""

    facts: tuple[Expr, ...]
    limits: tuple[Event, ...] = ()
    """If there are any, satisfying the facts shows only that one of these is reached."""


class TranslatedTheorem:
    """A theorem, translated with some of its arguments fixed."""

    def __init__(self, theorem: Proposition, fixed: Mapping[str, Any], rules: bool = True) -> None:
        """Without `rules`, nothing is hidden and no lemma is used."""
        self.theorem, self._rules = theorem, rules
        self.arguments = {name: domain.unknown(name) for name, domain in theorem.domains.items()}
        self.arguments.update(fixed)
        self.lemmas: dict[Proposition, None] = {}
        """Those that must be proved before the obligations mean anything."""
        intrinsics: dict[Any, Any] = {assume: self._assume, use: self._use}
        self._translator = HidingTranslator((), intrinsics, theorem.hide if rules else ())
        self.assumed = self._translator.assumed
        self.calls_of_assume = 0
        self.values: dict[str, str] = {}
        """Of the globals and closure values that the assumptions name."""
        self.events: Sequence[Event] = ()

    def translate(self) -> "TranslatedTheorem":
        self.events = _ending(self.theorem, self._translator.apply(self.theorem.function, **self.arguments))
        return self

    def obligations(self) -> Iterator[Obligation]:
        known: list[Expr] = []
        runs = [list(run) for _, run in itertools.groupby(_settled(self.events), lambda event: event.kind)]
        postponed = []
        for run in runs:
            happens = or_(*(event.condition for event in run))
            if run[0].kind is EventKind.LIMIT:
                postponed.append(Obligation((*known, happens), tuple(run)))
            elif run[0].kind is EventKind.FAULT:
                yield Obligation((*known, happens))
            if run[0].kind is not EventKind.FAULT:
                known += [not_(event.condition) for event in run]
        yield from postponed

    def admissible(self) -> list[Expr]:
        """What arguments must satisfy to meet the assumptions."""
        last = max(
            (at for at, event in enumerate(self.events) if event.kind is EventKind.REJECTED), default=-1
        )
        return [
            not_(e.condition)
            for e in self.events[: last + 1]
            if e.kind in (EventKind.REJECTED, EventKind.LIMIT)
        ]

    def uncovered(self) -> Obligation:
        """The rule of cases: arguments that are in no case are rejected by the opening assumptions."""
        function, translator = self.theorem.function, self._translator
        node = definition(function)
        body = node.body if isinstance(node.body, list) else []
        calls = [at for at, line in enumerate(body) if "assume" in names_in(line)]
        frame = Interpreter(translator, function, dict(self.arguments), survey(node)[0])
        frame.node = node
        inside = [
            or_(*(equal(frame, self.arguments[name], value) for value in values))
            for name, values in self.theorem.cases.items()
        ]
        outside = not_(and_(*inside))
        # Any opening part of the theorem will do, so stop at whatever cannot be translated in general.
        for line in body[: calls[-1] + 1] if calls else body:
            done = len(frame.events)
            if translator.never(outside) or self._covered_by_intervals():
                break
            try:
                frame.visit(line)
            except Untranslatable:
                del frame.events[done:]
                break
            except Dead:
                break
        return Obligation(
            (outside, _reaches(frame.events, {EventKind.FAULT, EventKind.LIMIT}, otherwise=True))
        )

    def _covered_by_intervals(self) -> bool:
        bounds = Bounds(self._translator.premises)
        for name, values in self.theorem.cases.items():
            low, high = bounds[self.arguments[name]] if is_number(self.arguments[name]) else (0, len(values))
            if high - low >= len(values) or not set(range(low, high + 1)) <= set(values):
                return False
        return True

    def _assume(self, frame: NameResolver, condition: Value) -> None:
        """Its text goes into the scope, which must not read as if it spoke of an argument when it does not."""
        self.calls_of_assume += 1
        call, text = frame.calling, f"the assumption in {frame.where}"
        if call and frame.callee is assume:
            written = [*call.args, *(keyword.value for keyword in call.keywords)]
            text = assumption(frame, written[0], self.arguments, self.values)
            text = f"{frame.where} not reached" if text == "False" else text
        frame.translator.assume(frame, truth(frame, condition), text)

    def _use(self, frame: Frame, lemma: Value, /, *arguments: Value, **keywords: Value) -> None:
        """The rules of lemmas and of induction."""
        if not isinstance(lemma, Proposition):
            raise InputError(f"{frame.where}: use needs a theorem, not {lemma!r}")
        if not self._rules:
            return
        given = dict(zip(lemma.domains, arguments, strict=False)) | keywords
        if len(arguments) + len(keywords) != len(given) or given.keys() != lemma.domains.keys():
            raise InputError(f"{frame.where}: the lemma {lemma.name} takes {', '.join(lemma.domains)}")
        try:
            applies = and_(*(domain.has(given[name]) for name, domain in lemma.domains.items()))
        except InputError as error:
            raise InputError(f"{frame.where}: in the use of {lemma.name}, {error}") from None
        ours = self._translator
        theirs = ours.sibling([*ours.premises, applies], {assume: _assume_in_lemma, use: _ignore})
        theirs.in_lemma = True
        if lemma is self.theorem:
            applies = and_(applies, self._is_lower(frame, given))
        else:
            self.lemmas[lemma] = None
        events = _ending(lemma, theirs.apply(lemma.function, **given))
        frame.record(
            EventKind.FACT, and_(applies, _reaches(events, {EventKind.FAULT, EventKind.FACT})), lemma.name
        )

    def _is_lower(self, frame: Frame, given: Mapping[str, Value]) -> Expr:
        measure = self.theorem.decreases
        if measure is None:
            raise InputError(f"{frame.where}: {self.theorem.name} uses itself, so it needs decreases=")
        there, here = (Translator().apply(bind(measure, arguments)) for arguments in (given, self.arguments))
        if not (is_number(there.value) and is_number(here.value)):
            raise InputError(
                f"the measure of {self.theorem.name} must be an integer function of its arguments"
            )
        falls = and_(le(0, there.value), lt(there.value, here.value))
        return and_(not_(there.trouble), not_(here.trouble), falls)  # type: ignore[no-any-return]


def cases(theorem: Proposition) -> list[dict[str, Any]]:
    """Each combination of the listed values that the annotations allow."""
    columns = theorem.allowed_cases
    return [dict(zip(columns, row, strict=True)) for row in itertools.product(*columns.values())]


def _assume_in_lemma(frame: Frame, condition: Value) -> None:
    frame.translator.assume(frame, truth(frame, condition), "an assumption of a lemma")


def _ignore(frame: Frame, /, *arguments: Value, **keywords: Value) -> None:
    pass


def _ending(theorem: Proposition, run: Run) -> list[Event]:
    """The events of a run, and last that of not returning True."""
    values = options(run.value)
    if run.value is not UNBOUND and not any(is_bool(value) for _, value in values):
        raise InputError(f"the theorem {theorem.name} must return True or False on every path")
    holds = or_(*(and_(guard, value) for guard, value in values if is_bool(value)))
    return [*run.events, Event(EventKind.FAULT, not_(holds), "it is false", "")]


def _reaches(events: Sequence[Event], kinds: set[EventKind], otherwise: Expr = False) -> Expr:
    """Whether the first event that happens is of one of these kinds, or `otherwise` if none happens."""
    result = otherwise
    for event in reversed(events):
        result = or_(event.condition, result) if event.kind in kinds else and_(not_(event.condition), result)
    return result


def _settled(events: Sequence[Event]) -> Iterator[Event]:
    """The events, less the side conditions that intervals rule out, and with the lemmas as early as can be."""
    known: list[Expr] = []
    for rejections, run in itertools.groupby(events, lambda event: event.kind is EventKind.REJECTED):
        group = list(run)
        if rejections:
            known += [not_(event.condition) for event in group]
            yield from group
            continue
        bounds = Bounds(known)
        left = [e for e in group if e is events[-1] or not bounds.never(e.condition)]
        # A lemma holds wherever its arguments came from, so it may help with an earlier fault too.
        yield from (event for event in left if event.kind is EventKind.FACT)
        yield from (event for event in left if event.kind is not EventKind.FACT)
