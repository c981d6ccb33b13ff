"""Prove the library's theorems, or the user's."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from topocert.questions.by_lean import proved_by_lean
from topocert.questions.files import spares_inputs
from topocert.questions.proving import main_results, proved, run_in_workers, selected_theorems
from topocert.reports.theorem_list import TheoremList
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit
from topocert.verify.runtime.threads import workers
from topocert.verify.theorems.second_opinion import second_opinion
from topocert.verify.theorems.theorem import Proposition


@spares_inputs
def prove(
    subject: str | Path | Proposition | Sequence[Proposition] | None = None,
    /,
    *,
    method: Literal["auto", "smt", "exhaustive"] = "auto",
    lean: bool = False,
    lemmas: bool = False,
    export: str | Path | None = None,
    recheck: str | Path | None = None,
    fail_fast: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    on_result: Callable[[str], None] | None = None,
) -> Result:
    """Prove theorems about the running code with z3: the library's, or your own.

    Args:
        subject: A family (balance, crossed-cube, hex-cell, hypercycle, kms, lcq), one theorem as FAMILY/NAME,
            FILE.py with theorems or claims of your own, or FILE.py:NAME. The whole library by default.
        method: smt asks z3. exhaustive runs each theorem in Python, smallest arguments first. auto asks z3,
            and where that gives no verdict, looks for a small counterexample in Python.
        lean: Have Lean check the papers' results for all sizes, in place of z3. It needs lean on PATH.
        lemmas: List every theorem of the library with its exact scope, and not just the main results.
        export: A folder in which to write each obligation that z3 discharged, as SMT-LIB.
        recheck: Prove nothing, but have cvc5 decide again each obligation that was exported to this folder.
        fail_fast: Stop at the first refuted theorem, and do not look for its smallest counterexample.
        jobs: Processes to use. One for each core by default.
        timeout: Seconds for the whole run. Theorems that are left then are unknown.
        on_result: Is given each line of the list as soon as it is known, in place of the result's text.
    """
    if method not in ("auto", "smt", "exhaustive"):
        raise InputError(f"the method must be auto, smt or exhaustive, not {method!r}")
    if lean:
        if method != "auto" or export is not None or recheck is not None:
            raise InputError("--lean asks z3 nothing, so it takes no --method, --export or --recheck")
        with time_limit(timeout):
            return proved_by_lean(subject, workers(jobs), on_result)
    if recheck is not None:
        if subject is not None or export is not None:
            raise InputError("--recheck takes only a folder: run prove with --export first")
        with time_limit(timeout):
            return second_opinion(Path(recheck), partial(run_in_workers, jobs=workers(jobs)))
    if export is not None and method == "exhaustive":
        raise InputError("--method exhaustive asks the solver nothing, so there is nothing to export")
    named = selected_theorems(subject)
    listing = TheoremList(None if lemmas else main_results(subject, named), on_result)
    return proved(named, method, export, fail_fast, workers(jobs), timeout, listing)
