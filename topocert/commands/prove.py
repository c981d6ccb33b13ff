"""Prove the library's theorems, or the user's."""

import contextvars
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from topocert import names
from topocert.commands.second_opinion import second_opinion
from topocert.formats.user_code import load_module, names_code
from topocert.proofs.library import library, theorems_in
from topocert.verify.errors import InputError
from topocert.verify.limits import OutOfTime, time_limit, watcher
from topocert.verify.proof import Attempt, Prover, unknown
from topocert.verify.result import Result, Verdict, conjunction
from topocert.verify.theorem import Theorem
from topocert.verify.threads import workers
from topocert.workers import Failure, in_processes

_OTHER_NAMES = {"hypercycles": "hypercycle", "kms-cube": "kms"}
_SEARCH_SECONDS = 5.0
_GRACE = 2.0
"""Seconds past the time limit in which a worker may still save its question and report."""

_Report = tuple[Result, list[int]] | InputError
"""From a worker: its result, and the places in the list of the lemmas on which that depends."""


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
            FILE.py with theorems of your own, or FILE.py:NAME. The whole library by default.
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
    theorems, results = list(named.values()), []
    prover = Prover(_folder(export), shrink=not fail_fast)
    with time_limit(timeout):
        limits = contextvars.copy_context()
    tasks = [partial(limits.run, _work, prover, theorem, theorems, method) for theorem in theorems]
    with time_limit(timeout and timeout + _GRACE), closing(in_processes(tasks, workers(jobs))) as reports:
        collector = _Collector(theorems, reports)
        for done, (name, theorem) in enumerate(named.items(), 1):
            results.append(replace(collector.prove(theorem), name=name))
            if report := watcher.get():
                report("Proving", done, len(named))
            if fail_fast and results[-1].verdict is Verdict.REFUTED:
                break
    return _summary(results)


def _work(prover: Prover, theorem: Theorem, theorems: list[Theorem], method: str) -> _Report:
    """Lemmas that are in the list are left to their own workers, so that each is proved once."""
    watcher.set(None)
    try:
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
        return error


class _Collector(Prover):
    """A prover whose attempts are made in other processes."""

    def __init__(self, theorems: list[Theorem], reports: Iterator[_Report | Failure]) -> None:
        super().__init__()
        self._theorems, self._coming = theorems, zip(theorems, reports, strict=True)
        self._reports: dict[Theorem, _Report | Failure] = {}

    def attempt(self, theorem: Theorem) -> Attempt:
        while theorem not in self._reports:
            self._reports.update([next(self._coming)])
        report = self._reports[theorem]
        if isinstance(report, InputError):
            raise report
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
    return Result(
        "every theorem holds",
        conjunction(counts),
        scope="each theorem states its own",
        method=" and ".join(sorted({result.method for result in results})),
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


def _select(subject: str | Path | Theorem | Sequence[Theorem] | None) -> dict[str, Theorem]:
    if subject is None:
        return library()
    if names_code(subject):
        file, wanted = str(subject), ""
        if not file.lower().endswith(".py"):
            file, _, wanted = file.rpartition(":")
        found = theorems_in(load_module(file))
        if not found:
            raise InputError(f"{file} states no theorem: mark each with @theorem, as in docs/theorems.md")
        return _matching(_by_name(found), wanted) if wanted else _by_name(found)
    if isinstance(subject, str | Path):
        return _matching(library(str(subject).lower().partition("/")[0]), str(subject))
    given: list[Any] = list(subject) if isinstance(subject, Sequence) else [subject]
    if not given or not all(isinstance(one, Theorem) for one in given):
        raise InputError(
            f"prove takes a name, a .py file, or functions marked with @theorem, not {subject!r}"
        )
    return _by_name(given)


def _by_name(theorems: list[Theorem]) -> dict[str, Theorem]:
    seen: Counter[str] = Counter()
    named = {}
    for theorem in dict.fromkeys(theorems):
        seen[theorem.name] += 1
        named[theorem.name if seen[theorem.name] == 1 else f"{theorem.name} ({seen[theorem.name]})"] = theorem
    return named


def _matching(named: dict[str, Theorem], wanted: str) -> dict[str, Theorem]:
    def normal(name: str) -> str:
        return name.strip().lower().replace("_", "-")

    key = normal(wanted)
    key = _OTHER_NAMES.get(key, key)
    found = {name: one for name, one in named.items() if key in (normal(name), *normal(name).split("/"))}
    if not found:
        choices = named if "/" in wanted else dict.fromkeys(name.partition("/")[0] for name in named)
        raise names.unknown("theorem or family", wanted, choices)
    return found
