"""The verdict on an audit: it holds when each claim that can be tested has a verdict, even a refutation."""

from collections import Counter

from topocert.verify.claims.answers import AuditSummary
from topocert.verify.claims.claim import Status, outcome
from topocert.verify.result import Result, Verdict


def audit_verdict(results: list[Result]) -> Result:
    """From the result of each claim."""
    counts = Counter(map(outcome, results))
    undecided = [result.name or "" for result in results if outcome(result) == Status.UNDECIDED]
    kinds = [
        Verdict.HOLDS,
        Verdict.REFUTED,
        Status.UNTESTABLE,
        Status.STATISTICAL,
        Status.UNDECIDED,
        Status.REMARK,
    ]
    plurals: dict[str, str] = {Verdict.HOLDS: "hold", Status.REMARK: "remarks"}
    tally = ", ".join(
        f"{counts[kind]} {plurals.get(kind, kind) if counts[kind] > 1 else kind}"
        for kind in kinds
        if counts[kind]
    )
    return AuditSummary(
        "every claim that can be tested has a verdict",
        Verdict.UNKNOWN if undecided else Verdict.HOLDS,
        scope="each claim states its own",
        method="audit",
        facts={"claims": len(results), "outcomes": {kind.value: counts[kind] for kind in kinds}},
        reason=f"Undecided: {', '.join(undecided)}" if undecided else None,
        results=tuple(results),
        headline=f"the audit is {'incomplete' if undecided else 'complete'}: {tally}",
        details=("This verdict is on the audit, not on the papers.",),
    )
