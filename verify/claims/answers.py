"""Turns what one call of a check returns, and the results that it consulted on the way, into a verdict."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from topocert.verify.claims.comparing import fails
from topocert.verify.consulted import consulting, listening
from topocert.verify.result import DONE, Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError
from topocert.verify.theorems.prover import Prover
from topocert.verify.theorems.theorem import Proposition, Rejected

SAMPLED = "statistical"
"""The method of a result that rests on samples."""
_TRUE = Result("it is true", Verdict.HOLDS)
FALSE = fails("it is false", {})


class ProofSummary(Result):
    """The verdict of `prove`. It has no scope of its own: each theorem states one."""


class AuditSummary(Result):
    """The verdict of `audit`, which is on the audit and not on its claims."""


def witness_of(refuted: Result) -> str:
    """The counterexample in one line. A theorem's result has it first among its details."""
    is_theorem = refuted.name is not None and refuted.details
    return refuted.headline or (refuted.details[0] if is_theorem else refuted.claim)


class Conjunction:
    """The conjunction of results of which none is refuted."""

    def __init__(self) -> None:
        self.count = 0
        self._kinds: dict[tuple[Verdict, str, str, tuple[str, ...]], Result] = {}

    def add(self, result: Result) -> None:
        self.count += 1
        self._kinds.setdefault((result.verdict, result.scope, result.method, result.assumptions), result)

    @property
    def scopes(self) -> list[str]:
        return list(dict.fromkeys(part.scope for part in self._kinds.values()))

    def result(self) -> Result:
        parts = list(self._kinds.values())
        if not parts:
            raise InputError("it checks no case at all")
        unknown = [part for part in parts if part.verdict is Verdict.UNKNOWN]
        gap = _gravest(unknown) if unknown else None
        return Result(
            "each part holds",
            conjunction(part.verdict for part in parts),
            scope="; ".join(self.scopes),
            method=", ".join(dict.fromkeys(part.method for part in parts)) if gap is None else gap.method,
            assumptions=tuple(dict.fromkeys(line for part in parts for line in part.assumptions)),
            reason=None if gap is None else gap.reason or gap.claim,
        )


def as_sample(result: Result) -> Result:
    """Whatever samples suggest, the verdict is unknown."""
    reason = result.reason or result.headline or result.claim
    kept: dict[str, Any] = {"headline": result.headline, "evidence": result.evidence}
    return replace(result.undecided(reason), method=SAMPLED, **kept)


def _gravest(doubts: list[Result]) -> Result:
    """The unknown to report: one from a check that gave up, before one that rests on samples."""
    return min(doubts, key=lambda doubt: doubt.method == SAMPLED)


def _in_doubt(result: Result, doubt: Result) -> Result:
    if doubt.method != SAMPLED:
        why = f"The check used an unknown verdict on this: {doubt.claim}. {doubt.reason or ''}".strip()
        return replace(doubt, reason=why, headline=None, details=(), results=())
    if result.verdict is Verdict.UNKNOWN:
        return result
    return as_sample(replace(result, scope=doubt.scope, reason=result.reason or what_samples_show(result)))


def what_samples_show(result: Result) -> str:
    return "The samples support it." if result else f"The samples do not support it: {witness_of(result)}."


class CheckRun:
    """One call of a check. Its answer is no surer than the results that it consulted."""

    def __init__(self) -> None:
        self._doubts: list[Result] = []
        self._assumptions: dict[str, None] = {}

    def of(self, check: Callable[[], Any]) -> Result:
        try:
            with listening(self._note):
                answer = check()
                self._pass_on(answer)
                result = self._as_result(answer)
        except Rejected:
            if not self._doubts:
                raise
            result = _TRUE  # The case may have been assumed away only for want of a verdict.
        if self._assumptions:
            result = result.assuming(*self._assumptions)
        return _in_doubt(result, _gravest(self._doubts)) if self._doubts else result

    def _note(self, result: Result) -> None:
        self._assumptions |= dict.fromkeys(result.assumptions)
        if result.verdict is Verdict.UNKNOWN or result.method == SAMPLED:
            self._doubts.append(result)

    def _pass_on(self, answer: Any) -> None:
        """A result that the check returns as it is speaks for itself, unless its truth was tested too."""
        if isinstance(answer, list | tuple):
            for part in answer:
                self._pass_on(part)
        elif places := [at for at, doubt in enumerate(self._doubts) if doubt is answer]:
            del self._doubts[places[0]]

    def _as_result(self, answer: Any) -> Result:
        """Nothing counts as true merely for being truthy."""
        if isinstance(answer, Result):
            if isinstance(answer, AuditSummary):
                raise InputError(
                    "it returned an audit, which holds even if claims are refuted: return its results"
                )
            if isinstance(answer, ProofSummary) and answer.verdict is Verdict.HOLDS:
                answer = replace(
                    answer, scope="; ".join(dict.fromkeys(part.scope for part in answer.results))
                )
            is_sample = answer.verdict is Verdict.HOLDS and SAMPLED in answer.method
            if answer.word == DONE and not is_sample:
                raise InputError(
                    "it returned a result that decides nothing: compare its facts, as with equal"
                )
            if answer.word not in (DONE, answer.verdict):
                raise InputError(
                    f"it returned a result that reads as {answer.word} but whose verdict is {answer.verdict}, "
                    "as that of check is on the certificate only: compare its facts, as with equal"
                )
            return as_sample(answer) if is_sample else answer
        if isinstance(answer, Proposition):
            proof: Result = consulting(Prover().prove)(answer)
            self._pass_on(proof)
            return proof
        if isinstance(answer, bool | np.bool_):
            return _TRUE if answer else FALSE
        if not isinstance(answer, list | tuple | Iterator):
            raise InputError(f"it returned {answer!r}, not a Boolean, a Result, a theorem or a list of them")
        tally = Conjunction()
        for part in answer:
            if isinstance(answer, Iterator):
                self._pass_on(part)
            if (result := self._as_result(part)).verdict is Verdict.REFUTED:
                return result
            tally.add(result)
        return tally.result()
