"""From a checked map to the answer to a question: does it keep the bounds, and could any map do better?"""

from collections.abc import Mapping
from dataclasses import replace

from topocert.verify.delivery.replay import require
from topocert.verify.embedding.congestion import Bottleneck
from topocert.verify.embedding.failures import Congested, NoEmbedding
from topocert.verify.embedding.measure import EmbeddingEvidence, check_embedding, expansion
from topocert.verify.embedding.obstacles import Question
from topocert.verify.graphs.links import Ints
from topocert.verify.placement import PathFinder, listed
from topocert.verify.result import DONE, Result, Verdict

BOUNDS = ("dilation", "congestion")
SEARCH_ALONE = "Only the search vouches for this, until a certificate has the standalone checker repeat it."
PINNED_SEARCH = "Only the search vouches for this: a certificate has no place for pins."
SAT_ENCODING = (
    "If there were a way, the formula that the SAT solver was given would have a solution. "
    "Its proof that there is none was checked, but leaves no certificate."
)


def as_answer(question: Question, checked: Result) -> Result | None:
    """A map that was checked or proved, as the answer to the question. None if it breaks a bound or a pin."""
    facts, evidence = dict(checked.facts), checked.evidence
    require(checked and facts["copies"] >= question.copies, "the map does not place that many copies")
    for name in BOUNDS:
        bound = question.bounds[name]
        if facts[name] is None or (bound is not None and facts[name] > bound):
            return None
    if isinstance(evidence, EmbeddingEvidence):
        placed = evidence.placement
        same = (
            placed.guest is question.guest
            and placed.host is question.host
            and placed.copies == question.copies
        )
        require(same and evidence.one_to_one, "the map is no embedding of this guest in this host")
        if any(placed.images[0, node] != at for node, at in question.pins):
            return None
        evidence = replace(
            evidence, dilation=question.dilation, congestion=question.congestion, pins=question.pins
        )
    elif question.pins:
        return None
    # That bound is for the one map, and would be read as one for every map.
    facts.pop("congestion_lower_bound", None)
    facts |= {"expansion": expansion(question.guest, question.host), "copies": question.copies}
    return replace(checked, claim=question.claim, facts=facts, evidence=evidence)


def check_proposal(question: Question, images: Ints, find_paths: PathFinder) -> Result:
    """Check link by link what a search found: the host node of each guest node, copy after copy."""
    placement = listed(question.guest, question.host, list(images.reshape(question.copies, -1)))
    checked = check_embedding(
        placement, question.dilation, question.congestion, find_paths=find_paths, jobs=1
    )
    require(checked, f"the search found no embedding: {checked.reason}")
    require(all(images[node] == at for node, at in question.pins), "the search moved a pinned node")
    return replace(checked, claim=question.claim, method="search")


def optimised(question: Question, goal: str, best: Result, refutation: Result | None) -> Result:
    """The least dilation or congestion, or the most copies, that was found, with the bound that is proved.

    The refutation, if there is one, is of the same question with a better value of the goal.
    """
    value, step = max(best.facts[goal], 1), -1 if goal == "copies" else 1
    result = as_answer(question.with_bound(goal, value), best)
    assert result is not None
    bound = question.most_copies if goal == "copies" else 1
    if refutation is not None:
        refuted = _refuted_value(question, goal, refutation)
        result, bound = _citing(result, f"{goal} {refuted}", refutation), refuted + step
    if value != bound:
        note = f"This is the best found. The proved {'upper' if step < 0 else 'lower'} bound on {goal} is {bound}."
        result = replace(result, details=(*result.details, note))
    limit = {"upper_bound": bound} if step < 0 else {"lower_bound": min(bound, result.facts[goal])}
    return replace(result, facts={**result.facts, **limit, "optimal": value == bound})


def rated(question: Question, found: Result, refutations: Mapping[str, Result]) -> Result:
    """Call the embedding optimal if its dilation and its congestion are each 1, or refuted at one less."""
    result = as_answer(question, found)
    assert result is not None
    for name, refutation in refutations.items():
        refuted = _refuted_value(question, name, refutation)
        require(refuted == result.facts[name] - 1, f"the refutation is of another {name}")
        result = _citing(result, f"{name} {refuted}", refutation)
    optimal = all(result.facts[name] <= 1 or name in refutations for name in BOUNDS)
    return replace(result, facts={**result.facts, "optimal": optimal})


def _refuted_value(question: Question, name: str, refutation: Result) -> int:
    """The value of this bound in a refutation, which must otherwise be of the same question."""
    failure = refutation.failure
    assert isinstance(failure, NoEmbedding)
    value = failure.bounds[name] or 0
    require(failure.bounds == question.with_bound(name, value).bounds, "the refutation has other bounds")
    return value


def _citing(result: Result, what: str, refutation: Result) -> Result:
    cited = replace(result, details=(*result.details, f"Not with {what}: {refutation.reason}"))
    return cited.assuming(*(f"(for the refutation of {what}) {step}" for step in refutation.assumptions))


def after_certifying(result: Result) -> Result:
    """Once the standalone checker has repeated a search's refutation, the search is no longer trusted."""
    if result.verdict is Verdict.REFUTED and result.facts.get("certified"):
        return replace(result, assumptions=tuple(a for a in result.assumptions if a != SEARCH_ALONE))
    return result


def no_paths(undecided: Result, dilation: int | None, congestion: int) -> Result:
    """Refute a map's bound on congestion, once a checked proof by SAT shows that no paths meet it."""
    reason = (
        f"No choice of paths{f' of at most {dilation} hops' * bool(dilation)} has congestion {congestion}."
    )
    return replace(
        undecided.assuming(SAT_ENCODING),
        verdict=Verdict.REFUTED,
        method="sat",
        reason=reason,
        facts={**undecided.facts, "congestion_lower_bound": congestion + 1},
        failure=Congested(Bottleneck(congestion + 1, reason), "solver"),
    )


def as_measurement(scored: Result) -> Result:
    """A map that was only measured reads as *done*, since no bound was claimed."""
    return replace(scored, label=DONE) if scored else scored
