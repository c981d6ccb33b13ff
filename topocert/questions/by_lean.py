"""Find the results that a user asks Lean to check, and list their verdicts as they come."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from topocert.proofs.lean_papers import PAPERS, SOURCES
from topocert.proofs.library import spelled_plainly
from topocert.questions.proving import OTHER_NAMES
from topocert.reports.theorem_list import TheoremList
from topocert.spelling import unknown_word
from topocert.verify.claims.proving import summary_of
from topocert.verify.lean.paper import LeanPaper
from topocert.verify.lean.verdicts import lean_verdicts
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError


def proved_by_lean(subject: object, jobs: int, on_result: Callable[[str], None] | None) -> Result:
    papers, listing = _selected(subject), TheoremList(None, on_result)
    results = []
    with closing(lean_verdicts(papers, SOURCES, jobs)) as verdicts:
        for result in verdicts:
            results.append(result)
            listing.add(result)
    names = [result.name for paper in papers for result in paper.results]
    results.sort(key=lambda result: names.index(str(result.name)))
    return listing.summary(replace(summary_of(results), facts={"theorems": len(results)}))


def _selected(subject: object) -> list[LeanPaper]:
    """The papers, each with only the results that are asked for."""
    if subject is None:
        return list(PAPERS)
    if not isinstance(subject, str) or ".py" in subject.lower():
        raise InputError("--lean checks only the library's results: name a family, a result or nothing")
    wanted = OTHER_NAMES.get(spelled_plainly(subject), spelled_plainly(subject))
    papers = [
        replace(paper, results=results)
        for paper in PAPERS
        if (results := tuple(one for one in paper.results if wanted in (one.name, *one.name.split("/"))))
    ]
    if not papers:
        names = [result.name for paper in PAPERS for result in paper.results]
        choices = names if "/" in wanted else dict.fromkeys(name.partition("/")[0] for name in names)
        raise unknown_word("family or result in Lean", subject, choices)
    return papers
