"""Run searches in turns. A turn is measured in work done, not in time, so that a seed fixes the answer."""

from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.limits import OutOfTime, check_time, seconds_left

T = TypeVar("T")
Steps = Generator[int, None, T]
"""A job that pauses often, and says each time how much work it has done since. A unit is a few nanoseconds."""

DEFAULT_SECONDS = 30


def search_seconds() -> float:
    """What is left of the time limit. A search that has none might never end, so it gets one."""
    return DEFAULT_SECONDS if seconds_left() == float("inf") else max(seconds_left(), 1e-9)


def finish(job: Steps[T]) -> T:
    """Run a job to its end, within the time limit."""
    try:
        while True:
            next(job)
            check_time()
    except StopIteration as end:
        value: T = end.value
        return value


def attempt(job: Steps[T], work: int) -> T | None:
    """A job's answer, if it comes within so much work."""
    try:
        while work > 0:
            work -= next(job)
            check_time()
    except StopIteration as end:
        value: T = end.value
        return value
    return None


def race(jobs: Iterable[Steps[T | None]]) -> Steps[T | None]:
    """The first answer that any of them gives. One that gives None drops out."""
    spent = dict.fromkeys(jobs, 0)
    while spent:
        job = min(spent, key=spent.__getitem__)
        try:
            work = next(job)
        except StopIteration as end:
            answer: T | None = end.value
            if answer is not None:
                return answer
            del spent[job]
        else:
            spent[job] += work
            yield work
    return None


class Best(NamedTuple):
    result: Result
    bound: int
    """Every lower value is refuted."""
    refutation: Result | None
    """Of the value just below the bound, if that took one."""


def least(decide: Callable[[int], Steps[Result]], measure: Callable[[Result], int], best: Best) -> Best:
    """Close in on the least value that holds, from both ends and the middle, for as long as there is time."""
    jobs: dict[int, Steps[Result]] = {}
    spent: dict[int, int] = {}
    undecided = set[int]()
    with suppress(OutOfTime):
        while best.bound < (top := measure(best.result)):
            check_time()
            values = sorted({best.bound, (best.bound + top - 1) // 2, top - 1} - undecided)
            if not values:
                break
            jobs = {value: jobs.get(value) or decide(value) for value in values}
            spent = {value: spent.get(value, min(spent.values(), default=0)) for value in values}
            value = min(values, key=spent.__getitem__)
            try:
                spent[value] += next(jobs[value])
            except StopIteration as end:
                if end.value.verdict is Verdict.HOLDS:
                    best = best._replace(result=end.value)
                elif end.value.verdict is Verdict.REFUTED:
                    best = Best(best.result, value + 1, end.value)
                else:
                    undecided.add(value)
    return best
