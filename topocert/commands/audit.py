"""Decide every claim of the papers that topocert implements, or of the user's own."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from topocert.formats.output import PathLike, check_writable
from topocert.questions.auditing import decided, selected_papers, split_subject
from topocert.questions.files import spares_inputs
from topocert.reports.audit_report import write_report
from topocert.reports.audit_table import tabulate
from topocert.verify.claims.audit import audit_verdict
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit
from topocert.verify.runtime.threads import workers


@spares_inputs
def audit(
    paper: PathLike | None = None,
    /,
    *,
    report: PathLike | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    on_result: Callable[[str], None] | None = None,
) -> Result:
    """Decide the claims of the five papers, or of your own, each on the spot.

    The audit holds when every claim that can be tested has a verdict, even if some are refuted. Remarks,
    which test what a paper does not claim, are checked too and counted apart.

    Args:
        paper: hex-cell, crossed-cube, kms, hypercycles or lcq; one claim, such as lcq/diameter, to see it in
            full; or FILE.py with claims of your own, or FILE.py:CLAIM. All five papers by default.
        report: Write one .html page with each claim, its evidence, any correction and its picture.
        jobs: Processes to use. One for each core by default.
        timeout: Seconds for the whole audit. Claims that are left then are undecided.
        on_result: Is given each line of the table as soon as it is known, in place of the result's text.
    """
    check_writable(report)
    if report is not None and not str(report).lower().endswith((".html", ".htm")):
        raise InputError(f"a report is written as a .html file, not as {report}")
    table: list[str] = []
    subject = None if paper is None else str(paper)
    with time_limit(timeout):
        papers = selected_papers(subject)
        file = split_subject(subject)[0]
        with closing(decided(papers, workers(jobs), draw=bool(report), built_in=not file)) as rows:
            sections = tabulate(rows, papers, subject if file else None, on_result or table.append)
    summary = audit_verdict([entry.result for section in sections for entry in section.entries])
    summary = replace(summary, details=(*table, *summary.details))
    if report is None:
        return summary
    write_report(report, summary, sections)
    return replace(summary, details=(*summary.details, f"Report: {report}"))
