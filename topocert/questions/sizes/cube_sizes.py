"""Choose a proof for a range of hypercubes: the cut-off, or else z3 alone, which stops at 64 dimensions.

The cut-off is a proof on small cubes that covers all larger ones, if the routing treats all dimensions alike.
"""

from contextlib import suppress
from functools import partial

from topocert.algorithms.hypercycle.family import hypercube
from topocert.algorithms.ranking.proposal import propose_for_cut_off
from topocert.algorithms.ranking.search import Stuck
from topocert.names import RoutingLike, load_routing
from topocert.questions.by_proof import why_not_all_cubes
from topocert.questions.sizes.size_question import SizeQuestion
from topocert.questions.sizes.smallest_failure import smallest_failure
from topocert.verify.delivery.walk import walk
from topocert.verify.ranges import Size, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, time_limit
from topocert.verify.smt.source import Untranslatable
from topocert.verify.symbolic.sized_claim import CUBE_DIMENSIONS

QUICK_DIMENSIONS = 10
"""A closed range that ends here is enumerated, which gives the counts too."""
FAR_DIMENSIONS = (100, 101, 128, 129, 512, 513)
"""Where a packet is sent between opposite corners, in search of a failure past the end of the proof."""
FAR_SECONDS = 5


def on_closed_range(question: SizeQuestion) -> Result | None:
    """One proof in place of one for each size. None leaves the sizes to the sweep."""
    dimensions = [n for _, n in question.asked.dimensions]
    most = max(dimensions)
    if len(dimensions) == 1 or min(dimensions) < 0 or most <= QUICK_DIMENSIONS:
        return None
    if most > CUBE_DIMENSIONS // 2 and isinstance(proof := _by_cut_off(question), Result):
        return proof
    try:
        return question.prove() if most <= CUBE_DIMENSIONS else None
    except Stuck:
        return None


def on_open_range(question: SizeQuestion) -> Result | str:
    """A verdict, or why the smallest sizes must be tried."""
    asked, why = question.asked, _by_cut_off(question)
    if isinstance(why, Result) or (asked.open_from or 1) > CUBE_DIMENSIONS:
        return why
    try:
        bounded = question.prove()
    except Stuck as stuck:
        return str(stuck) if asked.open_from is None else smallest_failure(question, stuck)
    if bounded.evidence is None:  # Even the small cubes depend on a router that nobody has stated.
        return bounded
    can_replay = asked.open_from is not None and not asked.routing.reads & {"header", "message"}
    if can_replay and (tried := _failure_past_the_proof(question)):
        return asked.refuted(tried)
    return bounded.undecided(why)


def _by_cut_off(question: SizeQuestion) -> Result | str:
    try:
        return question.asked.prove_by_cut_off(propose_for_cut_off, question.if_tied)
    except (Stuck, Untranslatable) as error:
        return why_not_all_cubes(error)


def _failure_past_the_proof(question: SizeQuestion) -> list[Result]:
    """The sizes that were tried, if the last one fails. A routing limited to 64 bits fails at the first."""
    name, tried = next(iter(question.asked.ranges)), []
    with suppress(OutOfTime), time_limit(4 * FAR_SECONDS):
        tried.append(question.at({name: CUBE_DIMENSIONS + 1}))
        if tried[0].verdict is Verdict.REFUTED:
            return tried
    with suppress(OutOfTime), time_limit(FAR_SECONDS):
        for n in FAR_DIMENSIONS:
            lost = question.at({name: n}, partial(_between_corners, question.given))
            if lost.verdict is Verdict.REFUTED:
                skipped = show_size({name: CUBE_DIMENSIONS + 1 + len(tried)})
                untried = Result(
                    question.asked.words, Verdict.UNKNOWN, name=skipped, reason="It was not decided."
                )
                return [*tried, *[untried] * (skipped != lost.name), lost]
    return []


def _between_corners(given: RoutingLike, size: Size) -> Result:
    network = hypercube(*size.values())
    routing, last = load_routing(network, given), network.size - 1
    return walk(routing, 0, last) and walk(routing, last, 0)
