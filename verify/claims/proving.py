"""Decides a list of theorems and claims, each in a task of its own, and gives one verdict on them all."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from topocert.verify.claims.answers import ProofSummary
from topocert.verify.claims.claim import Claim
from topocert.verify.claims.leftovers import left_to_decide
from topocert.verify.functions.declared import collecting
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit, watcher
from topocert.verify.theorems.prover import Attempt, Prover, unknown
from topocert.verify.theorems.theorem import Proposition
from topocert.verify.theorems.trial import exhaust

Provable = Proposition | Claim
_SEARCH_SECONDS = 5.0


class _TaskReport(NamedTuple):
    result: Result
    lemmas: Sequence[int] = ()
    """The places in the list of the lemmas on which the result depends."""
    made: Sequence[Result] = ()
    """The verdicts on the theorems and claims that were made as it ran."""


_Task = Callable[[], _TaskReport | InputError]
_Reports = Generator[_TaskReport | InputError | str, None, None]


def prove_all(
    named: Mapping[str, Provable],
    run: Callable[[Sequence[_Task]], _Reports],
    method: str,
    export: Path | None,
    fail_fast: bool,
    tell: Callable[[Result], None],
) -> Result:
    """One verdict on all these theorems and claims. The options are those of `prove`.

    `run` gives what each task returns, in order, or else why it failed. `tell` is given each verdict
    as soon as it is known.
    """
    listed, prover = list(named.values()), Prover(export, shrink=not fail_fast)
    results: list[Result] = []
    report = watcher.get() or (lambda *_: None)
    with closing(run([partial(_task, prover, one, listed, method) for one in listed])) as reports:
        collector = _Collector(listed, reports)
        for done, (name, statement) in enumerate(named.items(), 1):
            result, *made = collector.decide(statement)
            report("Proving", len(named), len(named))  # Takes the bar away while lines are written.
            for one in (replace(result, name=name), *made):
                results.append(one)
                tell(one)
            report("Proving", done, len(named))
            if fail_fast and any(one.verdict is Verdict.REFUTED for one in (result, *made)):
                break
    return summary_of(results)


def _task(
    prover: Prover, statement: Provable, listed: list[Provable], method: str
) -> _TaskReport | InputError:
    watcher.set(None)
    try:
        return _with_those_it_makes(prover, statement, listed, method)
    except InputError as error:
        return InputError(f"the claim {statement.name}: {error}") if isinstance(statement, Claim) else error


def _with_those_it_makes(
    prover: Prover, statement: Provable, listed: list[Provable], method: str
) -> _TaskReport:
    """What a statement makes as it runs exists only in this process, so it is decided here too."""
    with collecting() as declared:
        if isinstance(statement, Claim):
            report = _TaskReport(statement.decide())
        else:
            report = _attempt(prover, statement, listed, method)
    inner = [_with_those_it_makes(prover, made, [], method) for made in left_to_decide(declared)]
    return report._replace(made=[result for each in inner for result in (each.result, *each.made)])


def _attempt(prover: Prover, theorem: Proposition, listed: list[Provable], method: str) -> _TaskReport:
    """Lemmas that are in the list are left to their own tasks, so that each is proved once."""
    if method == "exhaustive":
        return _TaskReport(exhaust(theorem))
    result, lemmas = prover.attempt(theorem)
    result = prover.conclude(theorem, Attempt(result, tuple(one for one in lemmas if one not in listed)))
    if method == "auto" and result.verdict is Verdict.UNKNOWN:
        with suppress(OutOfTime), time_limit(_SEARCH_SECONDS):
            if (tried := exhaust(theorem)).verdict is Verdict.REFUTED:
                result = tried
            elif tried:
                result = replace(result, reason=f"{result.reason} It holds by --method exhaustive.")
    return _TaskReport(result, [listed.index(one) for one in lemmas if result and one in listed])


class _Collector(Prover):
    """A prover whose attempts are made by the tasks."""

    def __init__(self, listed: list[Any], reports: _Reports) -> None:
        super().__init__()
        self._listed, self._coming = listed, zip(listed, reports, strict=True)
        self._reports: dict[int, _TaskReport | InputError | str] = {}

    def decide(self, statement: Provable) -> list[Result]:
        """Its verdict, and then those on what it made."""
        report = self._report(statement)
        return [self.prove(statement) if isinstance(statement, Proposition) else report.result, *report.made]

    def attempt(self, theorem: Proposition) -> Attempt:
        report = self._report(theorem)
        return Attempt(report.result, tuple(self._listed[place] for place in report.lemmas))

    def _report(self, statement: Provable) -> _TaskReport:
        while id(statement) not in self._reports:
            subject, report = next(self._coming)
            self._reports[id(subject)] = report
        if isinstance(report := self._reports[id(statement)], InputError):
            raise report
        if isinstance(report, _TaskReport):
            return report
        return _TaskReport(
            statement.undecided(report) if isinstance(statement, Claim) else unknown(statement, report)
        )


def summary_of(results: list[Result]) -> Result:
    counts = Counter(result.verdict for result in results)
    failed = [result for result in results if result.verdict is Verdict.REFUTED]
    tally = ", ".join(
        f"{counts[verdict]} {verdict}" for verdict in (Verdict.REFUTED, Verdict.UNKNOWN) if counts[verdict]
    )
    return ProofSummary(
        "every theorem holds",
        conjunction(counts),
        scope="each theorem states its own",
        method=" and ".join(sorted({result.method for result in results} - {"none"})) or "none",
        assumptions=tuple(dict.fromkeys(step for result in results for step in result.assumptions)),
        facts={"theorems": len(results), "obligations": sum(r.facts.get("obligations", 0) for r in results)},
        failure=failed[0].failure if failed else None,
        results=tuple(results),
        headline=f"{counts[Verdict.HOLDS]} of {len(results)} proved{tally and f', {tally}'}",
    )
