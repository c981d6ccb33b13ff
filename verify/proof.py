"""The kernel. No theorem is called proved anywhere but in `Prover`.

It holds when its lemmas hold, its cases leave nothing out, z3 satisfies none of its obligations, and Python
runs it on some arguments that meet its assumptions. It is refuted only when Python finds it false.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from topocert.verify import trial
from topocert.verify.errors import InputError
from topocert.verify.limits import OutOfTime, time_limit, tracked
from topocert.verify.obligations import Statement, cases
from topocert.verify.result import Result, Verdict
from topocert.verify.scope import scope
from topocert.verify.smt.domains import value_in, variables
from topocert.verify.smt.encode import encode
from topocert.verify.smt.solver import Model, Undecided, decide, solve
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, absolute, add, le
from topocert.verify.smt.values import is_number, leaves
from topocert.verify.theorem import Theorem

SHRINK_SECONDS = 20.0


class _Open(Exception):
    """The proof has a gap, which the message names."""


class Attempt(NamedTuple):
    """What z3 made of one theorem. If it holds, it does so only provided that the lemmas do."""

    result: Result
    lemmas: tuple[Theorem, ...] = ()


class Prover:
    """Proves theorems, each once. With `export`, it writes there each obligation that z3 discharged."""

    def __init__(self, export: Path | None = None, shrink: bool = True) -> None:
        self._export, self._shrink = export, shrink
        self._results: dict[Theorem, Result] = {}
        self._under_way: list[Theorem] = []

    def prove(self, theorem: Theorem) -> Result:
        if theorem in self._under_way:
            circle = [*self._under_way[self._under_way.index(theorem) :], theorem]
            raise InputError(f"the proof is circular: {' uses '.join(one.name for one in circle)}")
        if theorem not in self._results:
            self._under_way.append(theorem)
            try:
                self._results[theorem] = self.conclude(theorem, self.attempt(theorem))
            finally:
                self._under_way.pop()
        return self._results[theorem]

    def conclude(self, theorem: Theorem, attempt: Attempt) -> Result:
        """Prove the lemmas, and inherit their written steps."""
        written = list(attempt.result.assumptions)
        for lemma in attempt.lemmas:
            if not (proved := self.prove(lemma)):
                why = proved.reason or proved.details[0]
                return unknown(theorem, f"Its lemma {lemma.name} is {proved.verdict}. {why}")
            written += proved.assumptions
        return replace(attempt.result, assumptions=tuple(dict.fromkeys(written)))

    def attempt(self, theorem: Theorem) -> Attempt:
        try:
            return self._establish(theorem)
        except Undecided as error:
            return Attempt(unknown(theorem, error.reason()))
        except (Untranslatable, _Open, OutOfTime) as error:
            return Attempt(unknown(theorem, str(error) or "The time limit passed."))

    def _establish(self, theorem: Theorem) -> Attempt:
        every, discharged = cases(theorem), 0
        statements: list[Statement] = []
        for fixed in tracked(every, len(every), f"Proving {theorem.name}"):
            statements.append(statement := Statement(theorem, fixed).translate())
            for obligation in statement.obligations():
                model = self._satisfy(theorem, obligation.facts)
                if model and obligation.limits:
                    reached = next((e for e in obligation.limits if model[e.condition]), obligation.limits[0])
                    raise Untranslatable(reached.what, reached.where)
                if model:
                    return Attempt(self._refute(statement, model, every))
                discharged += 1
        if theorem.cases:
            general = Statement(theorem, {}, rules=False)
            if model := self._satisfy(theorem, general.uncovered().facts):
                missed = trial.shown(
                    {name: value_in(model.lookup, general.arguments[name]) for name in theorem.cases}
                )
                raise _Open(f"No case covers {missed}, and the opening assumptions do not exclude it.")
            discharged += 1
        if (refuted := self._witness(theorem, statements)) is not None:
            return Attempt(refuted)
        lemmas = tuple(dict.fromkeys(lemma for statement in statements for lemma in statement.lemmas))
        facts: dict[str, Any] = {"obligations": discharged}
        if lemmas:
            facts["lemmas"] = ", ".join(dict.fromkeys(lemma.name for lemma in lemmas))
        holds = Result(
            theorem.claim,
            Verdict.HOLDS,
            scope(statements),
            "smt",
            theorem.assumptions,
            facts,
            name=theorem.name,
        )
        return Attempt(holds, lemmas)

    def _satisfy(self, theorem: Theorem, facts: Sequence[Expr]) -> Model | None:
        script = encode(facts)
        model = decide(script)
        if self._export and model is None:
            name = re.sub(r"[^A-Za-z0-9_]+", "-", theorem.name).strip("-")[:80]
            script.save(self._export, name)
        return model

    def _witness(self, theorem: Theorem, statements: list[Statement]) -> Result | None:
        """Run the theorem once, since from assumptions that nothing meets anything follows."""
        for statement in statements:
            # The assumptions may call a hidden function, which the solver must then see after all.
            for reveal in (False, True) if theorem.hide else (False,):
                shown = _bare(statement) if reveal else statement
                if not (model := _modest(shown, shown.admissible())):
                    break
                arguments = _arguments(shown, model)
                outcome = trial.run(theorem, arguments)
                if outcome.failure:
                    return self._refute(shown, model, cases(theorem))
                if outcome.admitted:
                    return None
            else:
                raise _Open(
                    f"Python and the formula disagree on the assumptions at {trial.shown(arguments)}."
                )
        raise trial.vacuous(theorem)

    def _refute(self, statement: Statement, model: Model, every: list[dict[str, Any]]) -> Result:
        theorem, arguments = statement.theorem, _arguments(statement, model)
        failure = trial.run(theorem, arguments).failure
        if not failure and (theorem.hide or theorem.decreases):
            # The solver may have given a hidden function values that it does not have.
            with suppress(OutOfTime, Untranslatable), time_limit(SHRINK_SECONDS):
                arguments, failure = next(_failures(_bare(statement), None), (arguments, None))
        if not failure:
            cause = (
                "its lemmas say too little about what is hidden"
                if theorem.hide
                else "a generator may fault on an item that is never read"
            )
            raise _Open(f"The proof fails at {trial.shown(arguments)}, where Python finds no fault: {cause}.")
        smallest = False
        if self._shrink:
            with suppress(OutOfTime, Untranslatable, _Open), time_limit(SHRINK_SECONDS):
                for fixed in every:
                    if trial.size(fixed) < (size := trial.size(arguments)):
                        for found in _smaller(Statement(theorem, fixed, rules=False).translate(), size):
                            arguments, failure = found
                general = Statement(theorem, {}, rules=False)
                smallest = not theorem.cases or solve(general.uncovered().facts) is None
        return trial.refutation(theorem, arguments, failure, "smt", smallest)


def unknown(theorem: Theorem, reason: str) -> Result:
    return Result(theorem.claim, Verdict.UNKNOWN, "none", "smt", reason=reason, name=theorem.name)


def _bare(statement: Statement) -> Statement:
    fixed = {name: statement.arguments[name] for name in statement.theorem.cases}
    return Statement(statement.theorem, fixed, rules=False).translate()


def _arguments(statement: Statement, model: Model) -> dict[str, Any]:
    return {name: value_in(model.lookup, value) for name, value in statement.arguments.items()}


def _size(statement: Statement) -> Expr:
    numbers = filter(is_number, leaves(tuple(statement.arguments.values())))
    return reduce(add, map(absolute, numbers), 0)


def _at_most(statement: Statement, most: int) -> list[Expr]:
    each = [v for v in variables(tuple(statement.arguments.values())) if not v.is_bool]
    return [le(_size(statement), most), *(le(v, most) for v in each), *(le(-most, v) for v in each)]


def _modest(statement: Statement, facts: list[Expr]) -> Model | None:
    """A model, and a small one if that is easy, since Python will run on it."""
    with suppress(Undecided):
        if model := solve([*facts, *_at_most(statement, 100)], 2):
            return model
    return solve(facts)


def _failures(statement: Statement, most: int | None) -> Iterator[tuple[dict[str, Any], str]]:
    """Failing arguments, if there are any up to this size."""
    for obligation in statement.obligations():
        if model := solve([*obligation.facts, *([] if most is None else _at_most(statement, most))]):
            arguments = _arguments(statement, model)
            failure = not obligation.limits and trial.run(statement.theorem, arguments).failure
            if not failure:
                raise _Open("The solver's arguments do not fail in Python.")
            yield arguments, failure


def _smaller(statement: Statement, size: int) -> Iterator[tuple[dict[str, Any], str]]:
    """Ever smaller failing arguments below this size. The last are the smallest."""
    clear, most = -1, size - 1
    while clear + 1 < size:
        if found := next(_failures(statement, most), None):
            size = trial.size(found[0])
            yield found
        else:
            clear = most
        most = min((clear + size) // 2, max(clear, 2) ** 2)
