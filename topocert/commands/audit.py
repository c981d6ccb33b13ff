"""Decide every claim of the papers that topocert implements, or of the user's own."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import NamedTuple

from topocert.formats.output import PathLike, check_writable
from topocert.proofs.claim import Claim, Status, claims_in
from topocert.proofs.library import claim_modules
from topocert.questions.files import spares_inputs
from topocert.reports.audit_report import Entry, Section, write_report
from topocert.reports.audit_table import ABOUT_REMARKS, LEGEND, AuditTable, in_full, outcome
from topocert.spelling import unknown_word
from topocert.sweeps.workers import Failure, in_processes
from topocert.user_code.loading import load_module
from topocert.user_code.statements import THEOREMS, left_to_decide, proved_in, users_claims
from topocert.verify.functions.declared import collecting
from topocert.verify.result import Result, Verdict, printable
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import time_limit
from topocert.verify.runtime.threads import workers
from topocert.verify.theorems.theorem import Theorem


class Paper(NamedTuple):
    name: str
    citation: str
    claims: list[Claim]
    of_theorems: bool = False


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
    seen: Counter[str | None] = Counter()
    show, results, sections = on_result or table.append, [], []
    decide = partial(_illustrated, built_in=not _split(str(paper))[0]) if report else _decide
    with time_limit(timeout):
        papers = _select(None if paper is None else str(paper))
        claims = [claim for each in papers for claim in each.claims]
        with closing(_decide_all(decide, papers, workers(jobs))) as decided:
            for each, found in decided:
                show(printable(f"{each.name}: {each.citation}" if each.citation else each.name))
                layout = AuditTable([claim.name for claim in each.claims])
                entries: list[Entry] = []
                sections.append(Section(each.name, each.citation, entries))
                for entry in found:
                    result = _numbered(entry.result, seen)
                    entries.append(entry._replace(result=result))
                    results.append(result)
                    for line in layout.rows(result) if len(claims) > 1 else in_full(result):
                        show(line)
                show("")
    if len(claims) > 1:
        show(LEGEND)
        if Status.REMARK in map(outcome, results):
            show(ABOUT_REMARKS)
        show(f"To see one claim in full, name it: {_example(paper, claims, results)}")
    summary = _summary(results, table)
    if report is None:
        return summary
    write_report(report, summary, sections)
    return replace(summary, details=(*summary.details, f"Report: {report}"))


def _numbered(result: Result, seen: Counter[str | None]) -> Result:
    """Tell apart the claims that share a name."""
    seen[result.name] += 1
    return result if seen[result.name] == 1 else replace(result, name=f"{result.name} ({seen[result.name]})")


def _example(paper: PathLike | None, claims: list[Claim], results: list[Result]) -> str:
    refuted = {result.name for result in results if result.verdict is Verdict.REFUTED}
    name = next((claim for claim in claims if claim.name in refuted), claims[0]).name
    return printable(f"topocert audit {paper}:{name}" if _split(str(paper))[0] else f"topocert audit {name}")


def _decide(claim: Claim) -> Entry:
    result = claim.decide()
    result.to_json()  # Facts that JSON cannot hold are this claim's fault, and must not spoil the others.
    return Entry(result)


def _illustrated(claim: Claim, built_in: bool) -> Entry:
    """Drawn by the process that decides the claim, since evidence cannot leave it."""
    from topocert.reports.claim_pictures import claim_svg

    result = _decide(claim).result
    try:
        return Entry(result, claim_svg(claim, result, built_in))
    except Exception as error:  # A picture that fails must not cost the verdict.
        return Entry(result, trouble=f"Drawing raised {type(error).__name__}: {error}")


def _with_those_it_makes(decide: Callable[[Claim], Entry], claim: Claim) -> tuple[list[Entry], set[int]]:
    """Also the theorems that it proved. What a check makes exists only in the process that runs it."""
    with collecting() as declared:
        entries = [decide(claim)]
    for made in left_to_decide(declared):
        entries += _with_those_it_makes(decide, made)[0]
    return entries, proved_in(declared)


def _decide_all(
    decide: Callable[[Claim], Entry], papers: list[Paper], jobs: int
) -> Generator[tuple[Paper, Iterator[Entry]], None, None]:
    """Each paper with its rows, which must be read in turn. A theorem that a claim proved gets no row."""
    proved: set[int] = set()

    def rows(paper: Paper, values: Iterator[tuple[list[Entry], set[int]] | Failure]) -> Iterator[Entry]:
        for claim, value in zip(paper.claims, values, strict=False):
            if isinstance(value, Failure):
                yield Entry(claim.undecided(value.reason))
            else:
                proved.update(value[1])
                yield from value[0]

    def in_workers(papers: list[Paper]) -> Iterator[tuple[Paper, Iterator[Entry]]]:
        tasks = [partial(_with_those_it_makes, decide, claim) for paper in papers for claim in paper.claims]
        with closing(in_processes(tasks, jobs)) as values:
            yield from ((paper, rows(paper, values)) for paper in papers)

    yield from in_workers([paper for paper in papers if not paper.of_theorems])
    for paper in papers:
        if paper.of_theorems and (
            left := [
                claim for claim in paper.claims if claim.check and id(claim.check.function) not in proved
            ]
        ):
            yield from in_workers([paper._replace(claims=left)])


def _summary(results: list[Result], table: list[str]) -> Result:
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
    return Result(
        "every claim that can be tested has a verdict",
        Verdict.UNKNOWN if undecided else Verdict.HOLDS,
        scope="each claim states its own",
        method="audit",
        facts={"claims": len(results), "outcomes": {kind.value: counts[kind] for kind in kinds}},
        reason=f"Undecided: {', '.join(undecided)}" if undecided else None,
        results=tuple(results),
        headline=f"the audit is {'incomplete' if undecided else 'complete'}: {tally}",
        details=(*table, "This verdict is on the audit, not on the papers."),
    )


def _split(subject: str) -> tuple[str | None, str | None]:
    """The user's file, if one is named, and the paper or claim that is wanted, if not all are."""
    if subject.lower().endswith(".py"):
        return subject, None
    file, colon, wanted = subject.rpartition(":")
    return (file, wanted) if colon and file.lower().endswith(".py") else (None, subject)


def _select(subject: str | None) -> list[Paper]:
    file, wanted = (None, None) if subject is None else _split(subject)
    papers = _users_file(file) if file else _papers((_citation(m), claims_in(m)) for m in _library(wanted))
    if not papers:
        raise InputError(f"{file} declares no claim: mark each check with @claim, as in docs/audit.md")
    if wanted is None:
        return papers
    choices = {paper.name: paper for paper in papers}
    for paper in papers:
        for claim in paper.claims:
            choices.setdefault(_normal(claim.name), paper._replace(claims=[])).claims.append(claim)
    key = _normal(wanted)
    if key not in choices:
        lacking_its_paper = [name for name in choices if name.endswith(f"/{key}")]
        of_that_paper = [name for name in choices if name.startswith(f"{key.partition('/')[0]}/")]
        offered = lacking_its_paper or of_that_paper or [paper.name for paper in papers]
        raise unknown_word("paper or claim", wanted, offered)
    return [choices[key]]


def _normal(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _library(wanted: str | None) -> list[ModuleType]:
    """Only the wanted paper's modules are imported. The claims of hypercycle/ are named hypercycles/."""
    return claim_modules(_normal(wanted or "").partition("/")[0].replace("hypercycles", "hypercycle"))


def _citation(module: ModuleType) -> str:
    return (module.__doc__ or "").strip().partition("\n")[0]


def _users_file(file: str) -> list[Paper]:
    with collecting() as declared:
        module = load_module(file)
    claims = [*users_claims(declared), *claims_in(module)]
    theorems = left_to_decide([one for one in declared if isinstance(one, Theorem)], claims)
    rest = [Paper(THEOREMS, "those that no claim decides", theorems, of_theorems=True)] if theorems else []
    return _papers([(_citation(module), claims)]) + rest


def _papers(cited: Iterable[tuple[str, list[Claim]]]) -> list[Paper]:
    """Group the claims by paper. Each list comes with its heading, and a claim may be in several."""
    papers: dict[str, Paper] = {}
    for claim, citation in {claim: citation for citation, claims in cited for claim in claims}.items():
        papers.setdefault(claim.paper, Paper(claim.paper, citation, [])).claims.append(claim)
    return list(papers.values())
