"""From what the check of a claim returns, once or in each of its cases, to one verdict."""

import inspect
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from topocert.verify.consulted import listening
from topocert.verify.functions.hidden_inputs import random_source
from topocert.verify.functions.values import explained, in_short, values_read, where
from topocert.verify.network import is_integer
from topocert.verify.result import DONE, Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time
from topocert.verify.theorems.theorem import Rejected, Theorem

Cases = Mapping[str, Iterable[Any]] | Iterable[Any]
MAX_CASES = 10**6
SAMPLED = "statistical"
"""The method of a result that rests on samples."""


class ProofSummary(Result):
    """The verdict of `prove`. Unlike a sweep, it has no scope but those of its parts."""


def fails(why: str, values: Mapping[str, Any]) -> Result:
    """A refutation, with the values that show it."""
    return Result(why, Verdict.REFUTED, counterexample={"kind": "values", "values": _plain(values)})


def equal(computed: Any, stated: Any) -> Result:
    """Holds if the two are equal. A refutation shows both."""
    # numpy would stretch one array to the shape of the other.
    computed, stated = (one.tolist() if isinstance(one, np.ndarray) else one for one in (computed, stated))
    if computed == stated:
        return _EQUAL
    values = {"computed": computed, "stated": stated}
    if isinstance(computed, Mapping) and isinstance(stated, Mapping) and computed.keys() == stated.keys():
        wrong = [key for key in computed if computed[key] != stated[key]]
        computed, stated = (" and ".join(f"{key} {row[key]}" for key in wrong) for row in (computed, stated))
    return fails(f"computed {computed}, stated {stated}", values)


def _plain(value: Any) -> Any:
    """As JSON."""
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(part) for part in value]
    if is_integer(value):
        return int(value)
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value if is_finite or isinstance(value, bool | str | None) else str(value)


def _listed(cases: Iterable[Any]) -> list[Any]:
    """One more than the limit at most, since there may be no end to them."""
    if isinstance(cases, str | bytes) or not isinstance(cases, Iterable):
        raise InputError(f"over= needs a range or a list of values, not {cases!r}")
    return list(itertools.islice(cases, MAX_CASES + 1))


def _span(values: list[Any], comma: str = ", ") -> str:
    whole = all(map(is_integer, values))
    if whole and len(values) > 2 and values == list(range(values[0], values[0] + len(values))):
        return f"{values[0]}..{values[-1]}"
    if len(values) <= 12:
        return comma.join(map(_shown, values))
    # Without the count, 1, 2, 3, …, 1000 would stand for every number between.
    return (
        f"{len(values):,} listed values ({comma.join([*map(_shown, values[:3]), '…', _shown(values[-1])])})"
    )


def _shown(value: Any) -> str:
    """Python's own words for a function or a bare object hold its address, which says nothing."""
    return in_short(value) if " at 0x" in (text := str(value)) else text


class Check:
    """A statement, and the code that decides it: once, or in each of finitely many cases."""

    def __init__(self, statement: str, function: Any, over: Cases | None, scope: str | None) -> None:
        self.statement, self.function, self.scope = statement, function, scope
        # Listed now, since an iterator would be empty the second time that the claim is decided.
        self._ranges = {k: _listed(v) for k, v in over.items()} if isinstance(over, Mapping) else None
        self._listed = None if over is None or isinstance(over, Mapping) else _listed(over)
        self._code = function.function if isinstance(function, Theorem) else function
        self._first_values = self._values(())

    @property
    def has_cases(self) -> bool:
        return self._ranges is not None or self._listed is not None

    def decide(self) -> Result:
        """A check that can draw a random number has only taken a sample."""
        source = random_source(self._code) if self._is_users_code else None
        result = self._decide_each() if self.has_cases else self._decide_once()
        if source is None or result.verdict is Verdict.UNKNOWN:
            return result
        return as_sample(replace(result, reason=f"The check {source}. {_what_samples_show(result)}"))

    @property
    def _is_users_code(self) -> bool:
        return callable(self._code) and not str(self._code.__module__).startswith("topocert.")

    def _decide_once(self) -> Result:
        if isinstance(self.function, Theorem | list | tuple):
            result, values = _Run().of(lambda: self.function), ""
        else:
            values = where(self._values(()), self._first_values)
            result = _Run().of(self.function)
        words = self.scope if result.scope == Result.scope else None
        return replace(result, scope=explained(result.scope + values, words))

    def _values(self, given: Collection[str]) -> dict[str, str]:
        """What the check reads besides these arguments. The library's checks read only the papers' figures."""
        if not self._is_users_code:
            return {}
        parameters = inspect.signature(self._code, follow_wrapped=False).parameters.values()
        defaults = {p.name: in_short(p.default) for p in parameters if p.default is not p.empty}
        return {name: defaults[name] for name in defaults if name not in given} | values_read(self._code)

    def _cases(self) -> tuple[list[str], list[Any], str]:
        """The arguments' names, their values in each case, smallest first, and a description."""
        ranges, listed = self._ranges, self._listed or []
        count = len(listed) if ranges is None else math.prod(map(len, ranges.values()))
        refuse_above(MAX_CASES, count, "it has {} cases or more", "Narrow it, or write a theorem.")
        if not count or ranges == {}:
            raise InputError("it checks no case at all: over= is empty, or is an iterator that was used up")
        if ranges is not None:
            rows = list(itertools.product(*ranges.values()))
            if all(all(map(is_integer, values)) for values in ranges.values()):
                rows.sort(key=lambda row: sum(map(abs, row)))
            return list(ranges), rows, "; ".join(f"{name} = {_span(each)}" for name, each in ranges.items())
        names = list(inspect.signature(self._code).parameters)
        if len(names) == 1:
            return names, [(case,) for case in listed], f"{names[0]} = {_span(listed)}"
        for case in listed:
            # A dict would give its keys, a set any order, and a string its letters.
            if not isinstance(case, tuple | list | np.ndarray) or len(case) != len(names):
                raise InputError(f"each case must be a tuple ({', '.join(names)}), not {in_short(case)}")
        return names, listed, f"({', '.join(names)}) = {_span(listed)}"

    def _decide_each(self) -> Result:
        names, rows, scope = self._cases()
        values, tally = where(self._values(names), self._first_values), _Tally()
        for row in rows:
            check_time()
            case = dict(zip(names, row, strict=True))
            try:
                result = _Run().of(partial(self.function, **case))
            except Rejected:
                continue
            if result.verdict is Verdict.REFUTED:
                return replace(_failure_at(case, result), scope=explained(scope + values, self.scope))
            tally.add(result)
        together = tally.result()
        if tally.count < len(rows):
            scope += f", in the {tally.count} cases that meet its assumptions"
        scope += values
        # What each case covers is part of the scope too.
        if (own := tally.scopes) != [Result.scope]:
            scope += f"; each for {own[0]}" if len(own) == 1 else f"; each for one of {_span(own, ' | ')}"
        scope = explained(scope, self.scope)
        written = self.function.assumptions if isinstance(self.function, Theorem) else ()
        assumptions = (*written, *together.assumptions)
        return replace(together, scope=scope, assumptions=assumptions, facts={"cases": tally.count})


_TRUE = Result("it is true", Verdict.HOLDS)
_FALSE = fails("it is false", {})
_EQUAL = Result("the computed value is the stated one", Verdict.HOLDS)


def witness_of(refuted: Result) -> str:
    """The counterexample in one line. A theorem's result has it first among its details."""
    is_theorem = refuted.name is not None and refuted.details
    return refuted.headline or (refuted.details[0] if is_theorem else refuted.claim)


def _failure_at(case: dict[str, Any], result: Result) -> Result:
    at = ", ".join(f"{name} = {value}" for name, value in case.items())
    found = dict(result.counterexample or {"kind": "values", "values": {}})
    if found.get("kind") == "values":
        found["values"] = {**_plain(case), **found.get("values", {})}
    else:
        found["parameters"] = _plain(case)
    why = "" if result.claim == _FALSE.claim else f": {witness_of(result)}"
    return replace(result, counterexample=found, failure=None, headline=f"at {at}{why}")


class _Tally:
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
    return replace(
        result, verdict=Verdict.UNKNOWN, method=SAMPLED, counterexample=None, failure=None, reason=reason
    )


def _gravest(doubts: list[Result]) -> Result:
    """Samples explain an open verdict only if nothing was given up."""
    return min(doubts, key=lambda doubt: doubt.method == SAMPLED)


def _in_doubt(result: Result, doubt: Result) -> Result:
    if doubt.method != SAMPLED:
        why = f"The check used an unknown verdict on this: {doubt.claim}. {doubt.reason or ''}".strip()
        return replace(doubt, reason=why, headline=None, details=(), results=())
    if result.verdict is Verdict.UNKNOWN:
        return result
    return as_sample(replace(result, scope=doubt.scope, reason=result.reason or _what_samples_show(result)))


def _what_samples_show(result: Result) -> str:
    return "The samples support it." if result else f"The samples do not support it: {witness_of(result)}."


class _Run:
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
            result = replace(result, assumptions=(*dict.fromkeys((*result.assumptions, *self._assumptions)),))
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
            if answer.method == "audit":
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
        if isinstance(answer, Theorem):
            self._pass_on(proof := answer.prove())
            return proof
        if isinstance(answer, bool | np.bool_):
            return _TRUE if answer else _FALSE
        if not isinstance(answer, list | tuple | Iterator):
            raise InputError(f"it returned {answer!r}, not a Boolean, a Result, a theorem or a list of them")
        tally = _Tally()
        for part in answer:
            if isinstance(answer, Iterator):
                self._pass_on(part)
            if (result := self._as_result(part)).verdict is Verdict.REFUTED:
                return result
            tally.add(result)
        return tally.result()
