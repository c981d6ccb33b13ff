"""Runs the check of a claim, once or in each of its cases, and words the scope from what ran."""

import inspect
import itertools
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from topocert.verify.claims.answers import (
    FALSE,
    CheckRun,
    Conjunction,
    as_sample,
    what_samples_show,
    witness_of,
)
from topocert.verify.claims.comparing import as_json
from topocert.verify.counterexample import Counterexample
from topocert.verify.functions.hidden_inputs import random_source
from topocert.verify.functions.values import explained, in_short, values_read, where
from topocert.verify.network import is_integer
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import check_time
from topocert.verify.theorems.failing_values import FailingValues
from topocert.verify.theorems.theorem import Proposition, Rejected

Cases = Mapping[str, Iterable[Any]] | Iterable[Any]
MAX_CASES = 10**6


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
        self._code = function.function if isinstance(function, Proposition) else function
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
        return as_sample(replace(result, reason=f"The check {source}. {what_samples_show(result)}"))

    @property
    def _is_users_code(self) -> bool:
        return callable(self._code) and not str(self._code.__module__).startswith("topocert.")

    def _decide_once(self) -> Result:
        if isinstance(self.function, Proposition | list | tuple):
            result, values = CheckRun().of(lambda: self.function), ""
        else:
            values = where(self._values(()), self._first_values)
            result = CheckRun().of(self.function)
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
        values, tally = where(self._values(names), self._first_values), Conjunction()
        for row in rows:
            check_time()
            case = dict(zip(names, row, strict=True))
            try:
                result = CheckRun().of(partial(self.function, **case))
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
        written = self.function.assumptions if isinstance(self.function, Proposition) else ()
        assumptions = (*written, *together.assumptions)
        return replace(together, scope=scope, assumptions=assumptions, facts={"cases": tally.count})


@dataclass(frozen=True)
class FailingCase(Counterexample):
    """A counterexample of any other kind than values, with the case of the claim in which it was found."""

    case: Mapping[str, Any]
    found: Mapping[str, Any]
    """As JSON."""
    why: str

    def to_json(self) -> dict[str, Any]:
        return {**self.found, "parameters": dict(self.case)}

    def words(self) -> tuple[str, ...]:
        return (self.why,)


def _failure_at(case: dict[str, Any], result: Result) -> Result:
    why = "at " + ", ".join(f"{name} = {value}" for name, value in case.items())
    if result.failure is not FALSE.failure:
        why += f": {witness_of(result)}"
    failure: Counterexample
    if isinstance(result.failure, FailingValues):
        failure = replace(result.failure, values={**as_json(case), **result.failure.values}, why=why)
    elif result.counterexample:
        failure = FailingCase(as_json(case), result.counterexample, why)
    else:
        failure = FailingValues(as_json(case), why)
    return replace(result, failure=failure, headline=why)
