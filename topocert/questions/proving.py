"""Find the theorems that a user asks for, and have them proved in worker processes."""

import contextvars
import re
import tempfile
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from topocert.proofs.claim import claims_in
from topocert.proofs.library import MAIN, by_name, library, spelled_plainly, theorems_in
from topocert.reports.theorem_list import TheoremList
from topocert.spelling import unknown_word
from topocert.sweeps.workers import Failure, in_processes
from topocert.user_code.loading import load_module
from topocert.verify.claims.claim import Claim
from topocert.verify.claims.proving import Provable, prove_all
from topocert.verify.functions.declared import collecting
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit
from topocert.verify.theorems.theorem import Proposition

T = TypeVar("T")
OTHER_NAMES = {"hypercycles": "hypercycle", "kms-cube": "kms"}
_GRACE = 2.0
"""Seconds past the time limit in which a worker may still save its question and report."""


def run_in_workers(tasks: Sequence[Callable[[], T]], jobs: int) -> Generator[T | str, None, None]:
    """What each task returns, in order, or else the reason why it returned nothing."""
    with closing(in_processes(tasks, jobs)) as values:
        yield from (value.reason if isinstance(value, Failure) else value for value in values)


def proved(
    named: Mapping[str, Provable],
    method: str,
    export: str | Path | None,
    fail_fast: bool,
    jobs: int,
    timeout: float | None,
    listing: TheoremList,
) -> Result:
    """The verdict on all of these, with a list of them as its text. The other options are those of `prove`."""
    folder = _folder(export)
    with time_limit(timeout):
        limits = contextvars.copy_context()

    def run(tasks: Sequence[Callable[[], T]]) -> Generator[T | str, None, None]:
        return run_in_workers([partial(limits.run, task) for task in tasks], jobs)

    with time_limit(timeout and timeout + _GRACE):
        return listing.summary(prove_all(named, run, method, folder, fail_fast, listing.add))


def main_results(subject: object, named: Mapping[str, Provable]) -> dict[str, str | None] | None:
    """Of the library or of one family: the main theorems, each with its scope in words. Otherwise None."""
    families = {*OTHER_NAMES, *(name.partition("/")[0] for name in MAIN)}
    if subject is not None and not (isinstance(subject, str) and spelled_plainly(subject) in families):
        return None
    return {name: one.scope for name, one in named.items() if name in MAIN and isinstance(one, Proposition)}


def _folder(export: str | Path | None) -> Path | None:
    if export is None:
        return None
    try:
        Path(export).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=export).close()
    except OSError as error:
        raise InputError(f"cannot export to the folder {export}: {error.strerror}") from error
    return Path(export)


def selected_theorems(
    subject: str | Path | Proposition | Sequence[Proposition] | None,
) -> Mapping[str, Provable]:
    """The theorems and claims that the subject of `prove` stands for, by name."""
    if subject is None:
        return library()
    if isinstance(subject, str | Path):
        if parts := re.fullmatch(r"(.*?\.py)(?::(.*))?", str(subject), re.IGNORECASE | re.DOTALL):
            found = by_name(_made_by(parts[1]))
            return _matching(found, parts[2]) if parts[2] else found
        return _matching(library(str(subject).lower().partition("/")[0]), str(subject))
    given: list[Any] = list(subject) if isinstance(subject, Sequence) else [subject]
    if not given or not all(isinstance(one, Proposition) for one in given):
        raise InputError(
            f"prove takes a name, a .py file, or functions marked with @theorem, not {subject!r}"
        )
    return by_name(given)


def _made_by(file: str) -> list[Provable]:
    """What the file makes as it runs, and what it imports by name."""
    with collecting() as made:
        module = load_module(file)
    theorems = [one for one in made if isinstance(one, Proposition)]
    claims = [one for one in made if isinstance(one, Claim)]
    found: list[Provable] = [*theorems, *theorems_in(module), *claims, *claims_in(module)]
    if not found:
        raise InputError(f"{file} states no theorem: mark each with @theorem, as in docs/theorems.md")
    return found


def _matching(named: Mapping[str, Provable], wanted: str) -> dict[str, Provable]:
    """Theorems may share a name, and then it means them all."""

    def answers_to(name: str, one: Provable) -> set[str]:
        own = [one.function.__name__] if isinstance(one, Proposition) else []
        return set(map(spelled_plainly, (name, *name.split("/"), one.name, *own)))

    keys = {spelled_plainly(wanted), OTHER_NAMES.get(spelled_plainly(wanted))}
    found = {name: one for name, one in named.items() if keys & answers_to(name, one)}
    if not found:
        choices = named if "/" in wanted else dict.fromkeys(name.partition("/")[0] for name in named)
        raise unknown_word("theorem or family", wanted, choices)
    return found
