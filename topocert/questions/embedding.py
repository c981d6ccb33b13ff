"""The ways to answer `embed`, cheapest first: a construction, a theorem against, counting, and search."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from topocert.algorithms.embedding.constructions import construct, placement, why_not_dilation_one
from topocert.algorithms.embedding.link_paths import find_paths
from topocert.algorithms.embedding.search.steps import Best, Steps, finish, least, search_seconds
from topocert.algorithms.family import Construction, Impossible
from topocert.proofs import certifier
from topocert.questions.deciding import Method
from topocert.verify.delivery.replay import require
from topocert.verify.embedding.answers import BOUNDS, as_answer, optimised, rated
from topocert.verify.embedding.measure import check_embedding
from topocert.verify.embedding.obstacles import Question, find_obstacle, too_large
from topocert.verify.network import FormulaNetwork, Network
from topocert.verify.placement import listable
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit

if TYPE_CHECKING:
    from topocert.algorithms.embedding.search.searcher import Searcher

QUICK_NODES = 2**20
"""Up to this many placed nodes, `auto` checks each link."""


class Answers:
    """Answers questions about one guest and one host, and keeps what it has worked out between them."""

    def __init__(
        self, guest: Network, host: Network, method: Method, listing: bool, seed: int, jobs: int | None
    ) -> None:
        """With `listing`, an embedding must come with its map."""
        self.guest, self.host, self.method = guest, host, method
        self.listing, self.seed, self.jobs = listing or method == "exhaustive", seed, jobs
        self._checked: dict[int, Result | None] = {}

    @cached_property
    def _known(self) -> Construction | Impossible | None:
        return None if self.method == "search" else construct(self.guest, self.host)

    @cached_property
    def _searcher(self) -> "Searcher":
        from topocert.algorithms.embedding.search.searcher import Searcher

        return Searcher(self.host, self.seed, jobs=self.jobs)

    def decide(self, question: Question, goal: str | None, certify: bool) -> Result:
        """The answer, made as good as time allows in the goal: dilation, congestion or copies."""
        result = None
        if goal == "copies" and (known := self.known_copies(question)) > 1:
            result = self.without_search(question.with_bound(goal, known)) or None
        if result is None:
            result = self.without_search(question)
        if certify and result is not None and result.verdict is Verdict.REFUTED and not result.evidence:
            return self.certifiable(question, result)
        with time_limit(search_seconds()):
            if result is None:
                result = self.by_search(question)
            if result and goal:
                return self._improved(question, goal, result)
        return rated(question, result, self._against_one_less(question, result)) if result else result

    def _improved(self, question: Question, goal: str, first: Result) -> Result:
        sign, limit = (-1, question.most_copies) if goal == "copies" else (1, 1)
        best = least(
            lambda value: self.steps(question.with_bound(goal, sign * value)),
            lambda found: sign * int(found.facts[goal]),
            Best(first, sign * limit, None),
        )
        return optimised(question, goal, best.result, best.refutation)

    def _against_one_less(self, question: Question, found: Result) -> dict[str, Result]:
        """For each bound, a refutation of one less than was reached, if one shows without a search."""
        refutations = {}
        for name in BOUNDS:
            if (value := found.facts[name] - 1) > 0:
                with suppress(OutOfTime):
                    if (refutation := self.against(question.with_bound(name, value))) is not None:
                        refutations[name] = refutation
        return refutations

    def known_copies(self, question: Question) -> int:
        """How many copies a construction has within the dilation."""
        known = None if question.pins else self._known
        fits = isinstance(known, Construction) and known.dilation <= (question.dilation or known.dilation)
        return known.copies if isinstance(known, Construction) and fits else 0

    def without_search(self, question: Question) -> Result | None:
        if question.copies <= self.known_copies(question):
            if question.copies not in self._checked:
                self._checked[question.copies] = self._check_construction(question.copies)
            if (checked := self._checked[question.copies]) and (found := as_answer(question, checked)):
                return found
        found = self._plainly_not(question)
        if found is None:
            found = self._searcher.at_once(question) or find_obstacle(question)
        return found

    def against(self, question: Question) -> Result | None:
        """A refutation that takes no search."""
        found = self._plainly_not(question)
        return find_obstacle(question) if found is None else found

    def _plainly_not(self, question: Question) -> Result | None:
        if (found := too_large(question)) is not None:
            return found
        if self.method in ("auto", "smt"):
            known = self._known
            why = known if isinstance(known, Impossible) else why_not_dilation_one(self.guest, self.host)
            if why and question.hops == 1:
                return question.refuted("theorem", why.reason, assumptions=why.assumptions)
        return None

    def steps(self, question: Question) -> Steps[Result]:
        found = self.without_search(question)
        return (yield from self._searcher.decide(question)) if found is None else found

    def by_search(self, question: Question) -> Result:
        with suppress(OutOfTime), time_limit(search_seconds()):
            return finish(self._searcher.decide(question))
        reason = "The search reached its time limit. Try a longer --timeout."
        return Result(question.claim, Verdict.UNKNOWN, method="search", reason=reason)

    def certifiable(self, question: Question, refutation: Result) -> Result:
        """In place of a theorem's refutation, one that the standalone checker can confirm, if one is found."""
        from topocert.certificates.building import parts

        with suppress(OutOfTime):
            found = find_obstacle(question)
            found = self.by_search(question) if found is None else found
            require(not found, f"an embedding was found, against this: {refutation.reason}")
            if parts(found.evidence):
                return found
        return refutation

    def _check_construction(self, copies: int) -> Result | None:
        known, result = self._known, None
        assert isinstance(known, Construction)
        # Long links are slow to measure in a host that is too large to list.
        quick = QUICK_NODES if known.dilation == 1 or listable(self.host) else QUICK_NODES // 256
        if self.method == "smt" or (copies * self.guest.size > quick and not self.listing):
            result = self._proved(known, copies)
        if not result and self.method != "smt":
            check_time()  # A proof that ran out of time is no reason to refuse the guest as too large.
            placed = placement(self.guest, self.host, known, copies)
            result = check_embedding(placed, find_paths=find_paths, jobs=self.jobs)
        return replace(result, details=(f"Construction: {known.name}.", *result.details)) if result else None

    def _proved(self, construction: Construction, copies: int) -> Result | None:
        guest, host = self.guest, self.host
        assert isinstance(guest, FormulaNetwork) and isinstance(host, FormulaNetwork)
        if certify := certifier(host, "certify_embedding"):
            result: Result | None = certify(guest, host, construction)
            return result
        # With no lemmas to lean on, the solver is slower than a look at a few million links.
        if construction.dilation > 1 or (self.method != "smt" and copies * guest.size <= 8 * QUICK_NODES):
            return None
        from topocert.verify.symbolic.maps import prove_map

        return prove_map(guest, host, construction.place, construction.name, copies)
