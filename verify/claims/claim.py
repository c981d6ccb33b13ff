"""One statement of a paper, and how its check becomes the verdict that an audit shows.

A claim holds no verdict: its check runs each time. What is said about a refutation is shown only beside one.
A remark is a statement that the auditor tests but the paper does not make. It passes no verdict on the paper.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeVar

from topocert.verify.claims.answers import SAMPLED, as_sample, witness_of
from topocert.verify.claims.check import Cases, Check
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, check_time

F = TypeVar("F")
READING = "Our reading: "
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*/[a-z0-9][a-z0-9.-]*")


class OurReading(str):
    """An assumption that says how the paper was read. It begins with READING."""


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
    REMARK = "remark"
    UNTESTABLE = "not testable"
    STATISTICAL = "statistical"
    UNDECIDED = "undecided"


@dataclass(eq=False)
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
    remark: str | None = None
    corrections: list[Check] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(f"a claim is named paper/claim, in lower case with hyphens, not {self.name!r}")
        if self.remark is not None and not (isinstance(self.remark, str) and self.remark.strip()):
            raise InputError(f"remark= must say in words why {self.name} is not held against the paper")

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
        if self.check is None and self.reason is None:
            return self.undecided("It has no check: write @claim(...) above a function.")
        if self.check is None:
            return self._without_verdict(Status.UNTESTABLE, self.reason or "")
        try:
            found = self.check.decide()
            if self.statistical or (found.verdict is Verdict.UNKNOWN and found.method == SAMPLED):
                check_time()  # An experiment that was cut short also ends as unknown.
                return self._report(as_sample(found), Status.STATISTICAL)
            if found.verdict is Verdict.UNKNOWN:
                return self._report(found, Status.UNDECIDED)
            decided = self._report(found, Status.DECIDED) if found else self._refuted(found)
        except OutOfTime:
            return self.undecided("The time limit passed.")
        return self._as_remark(decided) if self.remark else decided

    def undecided(self, reason: str) -> Result:
        return self._without_verdict(Status.UNDECIDED, reason)

    def _without_verdict(self, status: Status, reason: str) -> Result:
        nothing = Result("", Verdict.UNKNOWN, scope="nothing was checked", method="none", reason=reason)
        return self._report(nothing, status)

    def _refuted(self, found: Result) -> Result:
        corrections = [replace(c.decide(), claim=c.statement, headline=None) for c in self.corrections]
        witness = witness_of(found)
        facts: dict[str, Any] = {"flaw": Flaw(self.flaw).value, "witness": witness}
        lines = [f"Counterexample: {witness}", *(f"  {line}" for line in found.details if line != witness)]
        if self.if_refuted:
            facts["note"] = self.if_refuted
            lines.append(self.if_refuted)
        mended = "Instead" if self.remark else "Corrected"
        for correction in corrections:
            label = mended if correction else f"Proposed correction, {correction.verdict}"
            lines.append(f"{label} ({correction.scope}): {correction.claim}")
            lines += [f"  Assumes: {assumption}" for assumption in correction.assumptions]
        if corrections:
            facts["corrections"] = [correction.to_dict() for correction in corrections]
        status = Status.DECIDED if all(corrections) else Status.UNDECIDED
        return self._report(replace(found, details=tuple(lines)), status, facts)

    def _as_remark(self, decided: Result) -> Result:
        """What was found moves to `finding`, so that no count of verdicts takes it for one on the paper."""
        about = {**decided.facts["audit"], "finding": decided.verdict.value}
        about["note"] = " ".join(filter(None, [self.remark, about.get("note")]))
        if about["status"] == Status.DECIDED:
            about["status"] = Status.REMARK.value
        return replace(
            decided,
            verdict=Verdict.UNKNOWN,
            headline=f"{answered(decided.claim, about)} ({self.where})",
            reason="A remark passes no verdict on the paper.",
            facts={**decided.facts, "audit": about},
            details=(str(self.remark), *decided.details),
        )

    def _report(self, found: Result, status: Status, extra: Mapping[str, Any] | None = None) -> Result:
        # Nested, since they are about the claim, and the text shows only facts that are plain values.
        about = {"where": self.where, "status": status.value, **(extra or {})}
        reading = (OurReading(READING + self.reading),) if self.reading else ()
        return replace(
            found,
            name=self.name,
            label=None,
            claim=self.paraphrase,
            headline=f"{self.paraphrase} ({self.where})",
            assumptions=(*reading, *found.assumptions),
            facts={**found.facts, "audit": about},
            details=found.details or tuple(str(part).partition("\n")[0] for part in found.results),
            results=(),
        )


def outcome(result: Result) -> str:
    """The verdict on a claim, or else why there is none."""
    status: str = result.facts["audit"]["status"]
    return result.verdict.value if status == Status.DECIDED else status


def answered(paraphrase: str, about: Mapping[str, Any]) -> str:
    """A remark reads as a question and its answer, and any other claim as it is. `about` is `facts["audit"]`."""
    if "finding" not in about:
        return paraphrase
    return f"{paraphrase.rstrip('.?')}? {'Yes' if about['finding'] == Verdict.HOLDS else 'No'}."
