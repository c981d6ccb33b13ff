"""Prove the library's theorems, or the user's."""

import contextvars
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from topocert.proofs.claim import Claim, claims_in
from topocert.proofs.library import by_name, library, theorems_in
from topocert.questions.files import spares_inputs
from topocert.spelling import unknown_word
from topocert.sweeps.workers import Failure, in_processes
from topocert.user_code.loading import load_module
from topocert.user_code.statements import left_to_decide, users_claims
from topocert.verify.claims.check import ProofSummary
from topocert.verify.functions.declared import collecting
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, time_limit, watcher
from topocert.verify.runtime.threads import workers
from topocert.verify.theorems.prover import Attempt, Prover, unknown
from topocert.verify.theorems.second_opinion import second_opinion
from topocert.verify.theorems.theorem import Theorem

_OTHER_NAMES = {"hypercycles": "hypercycle", "kms-cube": "kms"}
_SEARCH_SECONDS = 5.0
_GRACE = 2.0
"""Seconds past the time limit in which a worker may still save its question and report."""

_Provable = Theorem | Claim
_Report = tuple[Result, list[int], list[Result]] | InputError
"""From a worker: its result, the places in the list of its lemmas, and the verdicts on what it made."""


@spares_inputs
def prove(
    subject: str | Path | Theorem | Sequence[Theorem] | None = None,
    /,
    *,
    method: Literal["auto", "smt", "exhaustive"] = "auto",
    export: str | Path | None = None,
    recheck: str | Path | None = None,
    fail_fast: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
) -> Result:
    """Prove theorems about the running code with z3: the library's, or your own.

    Args:
        subject: A family (balance, crossed-cube, hex-cell, hypercycle, kms, lcq), one theorem as FAMILY/NAME,
            FILE.py with theorems or claims of your own, or FILE.py:NAME. The whole library by default.
        method: smt asks z3. exhaustive runs each theorem in Python, smallest arguments first. auto asks z3,
            and where that gives no verdict, looks for a small counterexample in Python.
        export: A folder in which to write each obligation that z3 discharged, as SMT-LIB.
        recheck: Prove nothing, but have cvc5 decide again each obligation that was exported to this folder.
        fail_fast: Stop at the first refuted theorem, and do not look for its smallest counterexample.
        jobs: Processes to use. One for each core by default.
        timeout: Seconds for the whole run. Theorems that are left then are unknown.
    """
    if method not in ("auto", "smt", "exhaustive"):
        raise InputError(f"the method must be auto, smt or exhaustive, not {method!r}")
    if recheck is not None:
        if subject is not None or export is not None:
            raise InputError("--recheck takes only a folder: run prove with --export first")
        with time_limit(timeout):
            return second_opinion(Path(recheck), workers(jobs))
    if export is not None and method == "exhaustive":
        raise InputError("--method exhaustive asks the solver nothing, so there is nothing to export")
    named = _select(subject)
    statements, results = list(named.values()), []
    prover = Prover(_folder(export), shrink=not fail_fast)
    with time_limit(timeout):
        limits = contextvars.copy_context()
    tasks = [partial(limits.run, _work, prover, one, statements, method) for one in statements]
    with time_limit(timeout and timeout + _GRACE), closing(in_processes(tasks, workers(jobs))) as reports:
        collector = _Collector(statements, reports)
        for done, (name, statement) in enumerate(named.items(), 1):
            found = [replace(collector.decide(statement), name=name), *collector.made_by(statement)]
            results += found
            if report := watcher.get():
                report("Proving", done, len(named))
            if fail_fast and any(one.verdict is Verdict.REFUTED for one in found):
                break
    return _summary(results)


def _work(prover: Prover, statement: _Provable, listed: list[_Provable], method: str) -> _Report:
    """What a statement makes as it runs exists only in this process, so it is decided here too."""
    watcher.set(None)
    with collecting() as declared:
        report = _attempt(prover, statement, listed, method)
    if isinstance(report, InputError):
        return report
    others = []
    for made in left_to_decide(declared):
        if isinstance(inner := _work(prover, made, [], method), InputError):
            return inner
        others += [inner[0], *inner[2]]
    return *report, others


def _attempt(
    prover: Prover, theorem: _Provable, theorems: list[_Provable], method: str
) -> tuple[Result, list[int]] | InputError:
    """Lemmas that are in the list are left to their own workers, so that each is proved once."""
    try:
        if isinstance(theorem, Claim):
            return theorem.decide(), []
        if method == "exhaustive":
            return theorem.exhaust(), []
        result, lemmas = prover.attempt(theorem)
        result = prover.conclude(
            theorem, Attempt(result, tuple(one for one in lemmas if one not in theorems))
        )
        if method == "auto" and result.verdict is Verdict.UNKNOWN:
            with suppress(OutOfTime), time_limit(_SEARCH_SECONDS):
                if (tried := theorem.exhaust()).verdict is Verdict.REFUTED:
                    result = tried
                elif tried:
                    result = replace(result, reason=f"{result.reason} It holds by --method exhaustive.")
        return result, [theorems.index(one) for one in lemmas if result and one in theorems]
    except InputError as error:
        return InputError(f"the claim {theorem.name}: {error}") if isinstance(theorem, Claim) else error


class _Collector(Prover):
    """A prover whose attempts are made in other processes."""

    def __init__(self, theorems: list[Any], reports: Iterator[_Report | Failure]) -> None:
        super().__init__()
        self._theorems, self._coming = theorems, zip(theorems, reports, strict=True)
        self._reports: dict[int, _Report | Failure] = {}

    def decide(self, statement: _Provable) -> Result:
        if isinstance(statement, Theorem):
            return self.prove(statement)
        report = self._report(statement)
        return statement.undecided(report.reason) if isinstance(report, Failure) else report[0]

    def made_by(self, statement: _Provable) -> list[Result]:
        return [] if isinstance(report := self._report(statement), Failure) else report[2]

    def _report(self, statement: _Provable) -> tuple[Result, list[int], list[Result]] | Failure:
        while id(statement) not in self._reports:
            subject, report = next(self._coming)
            self._reports[id(subject)] = report
        if isinstance(report := self._reports[id(statement)], InputError):
            raise report
        return report

    def attempt(self, theorem: Theorem) -> Attempt:
        report = self._report(theorem)
        if isinstance(report, Failure):
            return Attempt(unknown(theorem, report.reason))
        return Attempt(report[0], tuple(self._theorems[place] for place in report[1]))


def _summary(results: list[Result]) -> Result:
    counts = Counter(result.verdict for result in results)
    failed = [result for result in results if result.verdict is Verdict.REFUTED]
    lines = [line for result in results for line in _lines(result)]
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
        counterexample=failed[0].counterexample if failed else None,
        results=tuple(results),
        headline=f"{counts[Verdict.HOLDS]} of {len(results)} proved{tally and f', {tally}'}",
        details=tuple(lines),
    )


def _lines(result: Result) -> list[str]:
    notes = [f"for {result.scope}", *result.assumptions] if result else [*result.details, result.reason]
    return [str(result).partition("\n")[0], *(f"           {note}" for note in notes if note)]


def _folder(export: str | Path | None) -> Path | None:
    if export is None:
        return None
    try:
        Path(export).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=export).close()
    except OSError as error:
        raise InputError(f"cannot export to the folder {export}: {error.strerror}") from error
    return Path(export)


def _select(subject: str | Path | Theorem | Sequence[Theorem] | None) -> Mapping[str, _Provable]:
    if subject is None:
        return library()
    if isinstance(subject, str | Path):
        if parts := re.fullmatch(r"(.*?\.py)(?::(.*))?", str(subject), re.IGNORECASE | re.DOTALL):
            found = by_name(_made_by(parts[1]))
            return _matching(found, parts[2]) if parts[2] else found
        return _matching(library(str(subject).lower().partition("/")[0]), str(subject))
    given: list[Any] = list(subject) if isinstance(subject, Sequence) else [subject]
    if not given or not all(isinstance(one, Theorem) for one in given):
        raise InputError(
            f"prove takes a name, a .py file, or functions marked with @theorem, not {subject!r}"
        )
    return by_name(given)


def _made_by(file: str) -> list[_Provable]:
    """What the file makes as it runs, and what it imports by name."""
    with collecting() as made:
        module = load_module(file)
    theorems = [one for one in made if isinstance(one, Theorem)]
    found: list[_Provable] = [*theorems, *theorems_in(module), *users_claims(made), *claims_in(module)]
    if not found:
        raise InputError(f"{file} states no theorem: mark each with @theorem, as in docs/theorems.md")
    return found


def _matching(named: Mapping[str, _Provable], wanted: str) -> dict[str, _Provable]:
    """Theorems may share a name, and then it means them all."""

    def normal(name: str) -> str:
        return name.strip().lower().replace("_", "-")

    def answers_to(name: str, one: _Provable) -> set[str]:
        own = [one.function.__name__] if isinstance(one, Theorem) else []
        return set(map(normal, (name, *name.split("/"), one.name, *own)))

    keys = {normal(wanted), _OTHER_NAMES.get(normal(wanted))}
    found = {name: one for name, one in named.items() if keys & answers_to(name, one)}
    if not found:
        choices = named if "/" in wanted else dict.fromkeys(name.partition("/")[0] for name in named)
        raise unknown_word("theorem or family", wanted, choices)
    return found
