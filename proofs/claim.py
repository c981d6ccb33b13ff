"""The form in which the claims of a paper are written down, so that `topocert audit` can decide them.

A claim holds no verdict: its check runs each time. What is said about a refutation is shown only beside one.
"""

import inspect
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from topocert.verify.errors import InputError, refuse_above
from topocert.verify.limits import OutOfTime, check_time
from topocert.verify.network import is_integer
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.theorem import Rejected, Theorem

F = TypeVar("F")
Cases = Mapping[str, Iterable[Any]] | Iterable[Any]
MAX_CASES = 10**6
READING = "Our reading: "
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*/[a-z0-9][a-z0-9.-]*")
_REGISTER = "__topocert_claims__"


class Flaw(StrEnum):
    """Why a printed statement fails."""

    FALSE = "false as stated"
    MISPRINT = "misprint"
    SCAN = "scanning error"
    UNSTATED_CHOICE = "unstated choice"
    DEGENERATE = "degenerate case"


class Status(StrEnum):
    """How far a claim was settled. Only UNDECIDED leaves an audit unfinished."""

    DECIDED = "decided"
    UNTESTABLE = "not testable"
    STATISTICAL = "statistical"
    UNDECIDED = "undecided"


def equal(computed: Any, stated: Any) -> Result:
    """Holds if the two are equal. A refutation shows both."""
    values = {"computed": _plain(computed), "stated": _plain(stated)}
    if computed == stated:
        return Result("the computed value is the stated one", Verdict.HOLDS)
    if isinstance(computed, Mapping) and isinstance(stated, Mapping) and computed.keys() == stated.keys():
        wrong = [key for key in computed if computed[key] != stated[key]]
        computed, stated = (" and ".join(f"{key} {row[key]}" for key in wrong) for row in (computed, stated))
    headline = f"computed {computed}, stated {stated}"
    return Result(headline, Verdict.REFUTED, counterexample={"kind": "values", "values": values})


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
    return list(itertools.islice(cases, MAX_CASES + 1))


def _span(values: list[Any]) -> str:
    whole = all(map(is_integer, values))
    if whole and len(values) > 2 and values == list(range(values[0], values[0] + len(values))):
        return f"{values[0]}..{values[-1]}"
    shown = values if len(values) <= 12 else [*values[:3], "…", values[-1]]
    return ", ".join(map(str, shown))


class Check:
    """A statement, and the code that decides it: once, or in each of finitely many cases."""

    def __init__(self, statement: str, function: Any, over: Cases | None, scope: str | None) -> None:
        self.statement, self.function, self.scope = statement, function, scope
        # Listed now, since an iterator would be empty the second time that the claim is decided.
        self._ranges = {k: _listed(v) for k, v in over.items()} if isinstance(over, Mapping) else None
        self._listed = None if over is None or isinstance(over, Mapping) else _listed(over)

    def decide(self) -> Result:
        if self._ranges is None and self._listed is None:
            is_statement = isinstance(self.function, Theorem | list | tuple)
            result = _as_result(self.function if is_statement else self.function())
            # A check may narrow the words "this instance", but never the scope that a prover gave.
            named = self.scope and result.scope == Result.scope
            return replace(result, scope=self.scope) if self.scope and named else result
        return self._decide_each()

    def _cases(self) -> tuple[list[str], list[Any], str]:
        """The arguments' names, their values in each case, smallest first, and a description."""
        ranges, listed = self._ranges, self._listed or []
        count = len(listed) if ranges is None else math.prod(map(len, ranges.values()))
        refuse_above(MAX_CASES, count, "it has {} cases or more", "Narrow it, or write a theorem.")
        if ranges is not None:
            rows = list(itertools.product(*ranges.values()))
            if all(all(map(is_integer, values)) for values in ranges.values()):
                rows.sort(key=lambda row: sum(map(abs, row)))
            return list(ranges), rows, "; ".join(f"{name} = {_span(each)}" for name, each in ranges.items())
        names = list(inspect.signature(self.function).parameters)
        if len(names) == 1:
            return names, [(case,) for case in listed], f"{names[0]} = {_span(listed)}"
        return names, listed, f"({', '.join(names)}) = {_span(listed)}"

    def _decide_each(self) -> Result:
        names, rows, described = self._cases()
        scope, tally = self.scope or described, _Tally()
        for row in rows:
            check_time()
            case = dict(zip(names, row, strict=True))
            try:
                result = _as_result(self.function(**case))
            except Rejected:
                continue
            if result.verdict is Verdict.REFUTED:
                return replace(_failure_at(case, result), scope=scope)
            tally.add(result)
        together = tally.result()
        if tally.count < len(rows):
            scope += f", in the {tally.count} cases that meet its assumptions"
        # What each case covers is part of the scope too.
        if narrower := [each for each in tally.scopes if each != Result.scope]:
            scope += f"; {'each for' if len(tally.scopes) == 1 else 'each with a scope like'} {narrower[0]}"
        return replace(together, scope=scope, facts={"cases": tally.count})


_TRUE = Result("it is true", Verdict.HOLDS)
_FALSE = Result("it is false", Verdict.REFUTED, counterexample={"kind": "values", "values": {}})


def _witness(refuted: Result) -> str:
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
    why = "" if result is _FALSE else f": {_witness(result)}"
    return replace(result, counterexample=found, headline=f"at {at}{why}")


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
        return Result(
            "each part holds",
            conjunction(part.verdict for part in parts),
            scope="; ".join(self.scopes),
            method=", ".join(dict.fromkeys(part.method for part in parts)),
            assumptions=tuple(dict.fromkeys(line for part in parts for line in part.assumptions)),
            reason=next((part.reason or part.claim for part in parts if not part), None),
        )


def _as_result(answer: Any) -> Result:
    """What a check returned. Nothing counts as true merely for being truthy."""
    if isinstance(answer, Result):
        return answer
    if isinstance(answer, Theorem):
        return answer.prove()
    if isinstance(answer, bool | np.bool_):
        return _TRUE if answer else _FALSE
    if not isinstance(answer, list | tuple | Iterator):
        raise InputError(f"it returned {answer!r}, not a Boolean, a Result, a theorem or a list of them")
    tally = _Tally()
    for part in map(_as_result, answer):
        if part.verdict is Verdict.REFUTED:
            return part
        tally.add(part)
    return tally.result()


@dataclass
class Claim:
    """One statement of a paper. Make it with `claim` or `untestable`."""

    name: str
    where: str
    paraphrase: str
    check: Check | None = None
    reason: str | None = None
    reading: str | None = None
    flaw: Flaw = Flaw.FALSE
    if_refuted: str | None = None
    statistical: bool = False
    picture: Any = None
    corrections: list[Check] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(f"a claim is named paper/claim, in lower case with hyphens, not {self.name!r}")

    @property
    def paper(self) -> str:
        return self.name.partition("/")[0]

    def corrected(
        self, statement: str, *, over: Cases | None = None, scope: str | None = None
    ) -> Callable[[F], F]:
        """Add what the paper could have said instead. It is checked, and shown, if the claim is refuted."""

        def add(function: F) -> F:
            self.corrections.append(Check(statement, function, over, scope))
            return function

        return add

    def decide(self) -> Result:
        """Run the check. `facts["audit"]["status"]` tells a verdict from each way to have none."""
        if self.check is None:
            return self._without_verdict(Status.UNTESTABLE, self.reason or "")
        try:
            found = self.check.decide()
            if self.statistical or (found and "statistical" in found.method):
                check_time()  # An experiment that was cut short also ends as unknown.
                reason = found.reason or found.headline or found.claim
                found = replace(found, verdict=Verdict.UNKNOWN, counterexample=None, reason=reason)
                return self._report(replace(found, method="statistical"), Status.STATISTICAL)
            if found.verdict is Verdict.REFUTED:
                return self._refuted(found)
        except OutOfTime:
            return self.undecided("The time limit passed.")
        return self._report(found, Status.DECIDED if found else Status.UNDECIDED)

    def undecided(self, reason: str) -> Result:
        return self._without_verdict(Status.UNDECIDED, reason)

    def _without_verdict(self, status: Status, reason: str) -> Result:
        nothing = Result("", Verdict.UNKNOWN, scope="nothing was checked", method="none", reason=reason)
        return self._report(nothing, status)

    def _refuted(self, found: Result) -> Result:
        corrections = [replace(c.decide(), claim=c.statement, headline=None) for c in self.corrections]
        witness = _witness(found)
        facts: dict[str, Any] = {"flaw": Flaw(self.flaw).value, "witness": witness}
        lines = [f"Counterexample: {witness}", *(f"  {line}" for line in found.details if line != witness)]
        if self.if_refuted:
            facts["note"] = self.if_refuted
            lines.append(self.if_refuted)
        for correction in corrections:
            label = "Corrected" if correction else f"Proposed correction, {correction.verdict}"
            lines.append(f"{label} ({correction.scope}): {correction.claim}")
            lines += [f"  Assumes: {assumption}" for assumption in correction.assumptions]
        if corrections:
            facts["corrections"] = [correction.to_dict() for correction in corrections]
        status = Status.DECIDED if all(corrections) else Status.UNDECIDED
        return self._report(replace(found, details=tuple(lines)), status, facts)

    def _report(self, found: Result, status: Status, extra: Mapping[str, Any] | None = None) -> Result:
        # Nested, since they are about the claim, and the text shows only facts that are plain values.
        about = {"where": self.where, "status": status.value, **(extra or {})}
        reading = (READING + self.reading,) if self.reading else ()
        return replace(
            found,
            name=self.name,
            claim=self.paraphrase,
            headline=f"{self.paraphrase} ({self.where})",
            assumptions=(*reading, *found.assumptions),
            facts={**found.facts, "audit": about},
            details=found.details or tuple(str(part).partition("\n")[0] for part in found.results),
            results=(),
        )


def _register(made: Claim, namespace: dict[str, Any]) -> Claim:
    # Kept in a list of the module's, so that no claim is lost to a reused or missing variable name.
    namespace.setdefault(_REGISTER, []).append(made)
    return made


def claim(
    name: str,
    where: str,
    paraphrase: str,
    *,
    over: Cases | None = None,
    scope: str | None = None,
    reading: str | None = None,
    flaw: Flaw = Flaw.FALSE,
    if_refuted: str | None = None,
    statistical: bool = False,
    picture: Any = None,
) -> Callable[[Any], Claim]:
    """Declare that the function decides a claim of a paper.

    The function is a theorem, or returns a Boolean, a Result, a theorem, or several that must all hold.

    Args:
        name: `paper/claim`.
        where: The theorem, table or page.
        paraphrase: What is claimed.
        over: The function's arguments: a range for each by name, or a list of cases, smallest first.
        scope: The cases or the instance, in words.
        reading: What had to be reconstructed to make the claim exact.
        flaw: The kind of mistake, should the claim be refuted.
        if_refuted: A note that is shown only beside a refutation.
        statistical: The function samples or simulates, so the verdict is always unknown.
        picture: What a report draws: a network, or a function that gives one or a result. By default, the
            result of the check.
    """
    namespace = sys._getframe(1).f_globals

    def declare(function: Any) -> Claim:
        check = Check(paraphrase, function, over, scope)
        made = Claim(name, where, paraphrase, check, None, reading, flaw, if_refuted, statistical, picture)
        return _register(made, namespace)

    return declare


def untestable(name: str, where: str, paraphrase: str, *, reason: str, reading: str | None = None) -> Claim:
    """Declare a claim that cannot be tested from what the paper gives, and say what is missing."""
    return _register(Claim(name, where, paraphrase, None, reason, reading), sys._getframe(1).f_globals)


def claims_in(module: ModuleType) -> list[Claim]:
    """The claims that a module declares, in order, and then any that it imports."""
    imported = [value for value in vars(module).values() if isinstance(value, Claim)]
    return list({id(each): each for each in [*vars(module).get(_REGISTER, []), *imported]}.values())
