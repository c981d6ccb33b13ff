"""Find the claims that a user asks to audit, and have them decided in worker processes."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from types import ModuleType

from topocert.proofs.claim import claims_in
from topocert.proofs.library import claim_modules, spelled_plainly
from topocert.reports.audit_table import Entry, Paper
from topocert.spelling import unknown_word
from topocert.sweeps.workers import Failure, in_processes
from topocert.user_code.loading import load_module
from topocert.verify.claims.claim import Claim
from topocert.verify.claims.leftovers import THEOREMS, left_to_decide, proved_in
from topocert.verify.functions.declared import collecting
from topocert.verify.runtime.errors import InputError
from topocert.verify.theorems.theorem import Proposition


def split_subject(subject: str | None) -> tuple[str | None, str | None]:
    """The user's file, if one is named, and the paper or claim that is wanted, if not all are."""
    if subject is None:
        return None, None
    if subject.lower().endswith(".py"):
        return subject, None
    file, colon, wanted = subject.rpartition(":")
    return (file, wanted) if colon and file.lower().endswith(".py") else (None, subject)


def selected_papers(subject: str | None) -> list[Paper]:
    """The claims that the subject of `audit` stands for, by paper."""
    file, wanted = split_subject(subject)
    papers = _users_file(file) if file else _papers((_citation(m), claims_in(m)) for m in _library(wanted))
    if not papers:
        raise InputError(f"{file} declares no claim: mark each check with @claim, as in docs/audit.md")
    if wanted is None:
        return papers
    choices = {paper.name: paper for paper in papers}
    for paper in papers:
        for claim in paper.claims:
            choices.setdefault(spelled_plainly(claim.name), paper._replace(claims=[])).claims.append(claim)
    key = spelled_plainly(wanted)
    if key not in choices:
        lacking_its_paper = [name for name in choices if name.endswith(f"/{key}")]
        of_that_paper = [name for name in choices if name.startswith(f"{key.partition('/')[0]}/")]
        offered = lacking_its_paper or of_that_paper or [paper.name for paper in papers]
        raise unknown_word("paper or claim", wanted, offered)
    return [choices[key]]


def _library(wanted: str | None) -> list[ModuleType]:
    """Only the wanted paper's modules are imported. The claims of hypercycle/ are named hypercycles/."""
    return claim_modules(spelled_plainly(wanted or "").partition("/")[0].replace("hypercycles", "hypercycle"))


def _citation(module: ModuleType) -> str:
    return (module.__doc__ or "").strip().partition("\n")[0]


def _users_file(file: str) -> list[Paper]:
    with collecting() as declared:
        module = load_module(file)
    claims = [*(one for one in declared if isinstance(one, Claim)), *claims_in(module)]
    theorems = left_to_decide([one for one in declared if isinstance(one, Proposition)], claims)
    rest = [Paper(THEOREMS, "those that no claim decides", theorems, of_theorems=True)] if theorems else []
    return _papers([(_citation(module), claims)]) + rest


def _papers(cited: Iterable[tuple[str, list[Claim]]]) -> list[Paper]:
    """Group the claims by paper. Each list comes with its heading, and a claim may be in several."""
    papers: dict[str, Paper] = {}
    for claim, citation in {claim: citation for citation, claims in cited for claim in claims}.items():
        papers.setdefault(claim.paper, Paper(claim.paper, citation, [])).claims.append(claim)
    return list(papers.values())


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


def decided(
    papers: list[Paper], jobs: int, draw: bool, built_in: bool
) -> Generator[tuple[Paper, Iterator[Entry]], None, None]:
    """Each paper with its rows, which must be read in turn. A theorem that a claim proved gets no row."""
    decide = partial(_illustrated, built_in=built_in) if draw else _decide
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
