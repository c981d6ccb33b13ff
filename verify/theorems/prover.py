"""Proves theorems with z3. No other code says that z3 proved one.

A theorem holds when its lemmas hold, its cases leave nothing out, z3 satisfies none of its obligations, and Python
runs it on some arguments that meet its assumptions. It is refuted only when Python finds it false.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from topocert.verify.functions.declared import declare
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, tracked
from topocert.verify.smt.domains import value_in
from topocert.verify.smt.encode import encode
from topocert.verify.smt.solver import Solution, Undecided, decide
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr
from topocert.verify.theorems import trial
from topocert.verify.theorems.obligations import TranslatedTheorem, cases
from topocert.verify.theorems.refuting import ProofGap, refute, run_once
from topocert.verify.theorems.scope import scope
from topocert.verify.theorems.theorem import Proposition


class Attempt(NamedTuple):
    """What z3 made of one theorem. If it holds, it does so only provided that the lemmas do."""

    result: Result
    lemmas: tuple[Proposition, ...] = ()


class Proved(NamedTuple):
    """Records that a theorem is proved, so that it need not be decided a second time."""

    theorem: Proposition


class Prover:
    """Proves theorems, each once. With `export`, it writes there each obligation that z3 discharged."""

    def __init__(self, export: Path | None = None, shrink: bool = True) -> None:
        self._export, self._shrink = export, shrink
        self._results: dict[Proposition, Result] = {}
        self._under_way: list[Proposition] = []

    def prove(self, theorem: Proposition) -> Result:
        if theorem in self._under_way:
            circle = [*self._under_way[self._under_way.index(theorem) :], theorem]
            raise InputError(f"the proof is circular: {' uses '.join(one.name for one in circle)}")
        if theorem not in self._results:
            self._under_way.append(theorem)
            try:
                self._results[theorem] = self.conclude(theorem, self.attempt(theorem))
            finally:
                self._under_way.pop()
        if self._results[theorem].verdict is Verdict.HOLDS:
            declare(Proved(theorem))
        return self._results[theorem]

    def conclude(self, theorem: Proposition, attempt: Attempt) -> Result:
        """Prove the lemmas, and inherit their written steps."""
        written = list(attempt.result.assumptions)
        for lemma in attempt.lemmas:
            if not (proved := self.prove(lemma)):
                why = proved.reason or proved.details[0]
                return unknown(theorem, f"Its lemma {lemma.name} is {proved.verdict}. {why}")
            written += proved.assumptions
        return replace(attempt.result, assumptions=tuple(dict.fromkeys(written)))

    def attempt(self, theorem: Proposition) -> Attempt:
        try:
            return self._establish(theorem)
        except Undecided as error:
            return Attempt(unknown(theorem, error.reason()))
        except (Untranslatable, ProofGap, OutOfTime) as error:
            return Attempt(unknown(theorem, str(error) or "The time limit passed."))

    def _establish(self, theorem: Proposition) -> Attempt:
        every, discharged = cases(theorem), 0
        statements: list[TranslatedTheorem] = []
        for fixed in tracked(every, len(every), f"Proving {theorem.name}"):
            statements.append(statement := TranslatedTheorem(theorem, fixed).translate())
            for obligation in statement.obligations():
                model = self._satisfy(theorem, obligation.facts)
                if model and obligation.limits:
                    reached = next((e for e in obligation.limits if model[e.condition]), obligation.limits[0])
                    raise Untranslatable(reached.what, reached.where)
                if model:
                    return Attempt(refute(statement, model, self._shrink))
                discharged += 1
        allowed = theorem.calls_of_assume
        if allowed is not None and any(statement.calls_of_assume > allowed for statement in statements):
            raise ProofGap(
                "The network, routing, map or hint calls assume, which would leave some nodes out."
            )
        general = TranslatedTheorem(theorem, {}, rules=False)
        if theorem.cases:
            if model := self._satisfy(theorem, general.uncovered().facts):
                missed = trial.shown(
                    {name: value_in(model.lookup, general.arguments[name]) for name in theorem.cases}
                )
                raise ProofGap(f"No case covers {missed}, and the opening assumptions do not exclude it.")
            discharged += 1
        if (refuted := run_once(theorem, statements, self._shrink)) is not None:
            return Attempt(refuted)
        lemmas = tuple(dict.fromkeys(lemma for statement in statements for lemma in statement.lemmas))
        facts: dict[str, Any] = {"obligations": discharged}
        if lemmas:
            facts["lemmas"] = ", ".join(dict.fromkeys(lemma.name for lemma in lemmas))
        where = scope([*statements, general])
        holds = Result(
            theorem.claim, Verdict.HOLDS, where, "smt", theorem.assumptions, facts, name=theorem.name
        )
        return Attempt(holds, lemmas)

    def _satisfy(self, theorem: Proposition, facts: Sequence[Expr]) -> Solution | None:
        script = encode(facts)
        model = decide(script)
        if self._export and model is None:
            name = re.sub(r"[^A-Za-z0-9_]+", "-", theorem.name).strip("-")[:80]
            script.save(self._export, name)
        return model


def unknown(theorem: Proposition, reason: str) -> Result:
    return Result(theorem.claim, Verdict.UNKNOWN, "none", "smt", reason=reason, name=theorem.name)
