"""Where no proof covers all sizes, bisect for the first size that none covers, and try the sizes from there."""

from contextlib import suppress
from functools import reduce
from itertools import islice

from topocert.algorithms.ranking.samples import values
from topocert.algorithms.ranking.search import Search, Stuck
from topocert.questions.sizes.size_question import SizeQuestion
from topocert.sweeps.ranges import TRIED_SIZES, TRYING_SECONDS, rising_from
from topocert.verify.ranges import is_open, show_size
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import NothingThere, TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit
from topocert.verify.smt.terms import Expr, add, le
from topocert.verify.symbolic.all_sizes import below

_FIRST_OF_A_CLOSED_RANGE = 8


def smallest_failure(question: SizeQuestion, stuck: Stuck) -> Result | str:
    """A refutation, or why there is none. The system's unknowns are the names of the ranges, in order."""
    asked, system = question.asked, stuck.system
    ranges, unknowns = asked.ranges, system.sizes.unknowns
    # The order of a sweep: by the sum of the sizes, and then by each in turn.
    order = (reduce(add, unknowns), *unknowns[:-1])
    key: list[int] = []

    def is_proved(condition: Expr) -> bool:
        check_time()
        try:
            with suppress(NothingThere):
                found = Search(system.where(condition), asked.claim, asked.model).run()
                return not (found.escapes and asked.model.if_tied)
        except Stuck:
            return False
        return True

    def first_unproved(proved: int, unproved: int) -> int:
        stride = 1
        while proved + 1 < unproved:
            # The solver's sizes may be far too large, so the stride grows until it overshoots.
            middle, stride = min((proved + unproved) // 2, proved + 16 * stride), stride * 4
            if is_proved(below(order[: len(key) + 1], (*key, middle + 1))):
                proved = middle
            else:
                unproved = middle
        return unproved

    # A failure among the first sizes is left to the sweep.
    first = TRIED_SIZES if is_open(ranges) else _FIRST_OF_A_CLOSED_RANGE
    small = sum(list(islice(rising_from(ranges), first))[-1].values())
    totals = values(order[:1], stuck.suspects)[0]
    if not len(totals) or not is_proved(le(order[0], small)):
        return str(stuck)
    key.append(first_unproved(small, int(totals.max())))
    for unknown in unknowns[:-1]:
        key.append(first_unproved(unknown.label.low - 1, key[0]))
    if not is_proved(below(order, tuple(key))):
        return str(stuck)
    tried: list[Result] = []
    with suppress(OutOfTime, TooLarge), time_limit(TRYING_SECONDS):
        for size in islice(filter(asked.exists, rising_from(ranges, *key)), TRIED_SIZES):
            tried.append(question.at(size))
            if tried[-1].verdict is Verdict.REFUTED:
                return asked.refuted(tried)
    unproved = next(rising_from(ranges, *key), None)
    return (
        f"{stuck} The claim is proved for every size before {show_size(unproved)}."
        if unproved
        else str(stuck)
    )
