"""`--faults` and `--node-faults`: spread the sets of failures over the workers, the smallest sets first."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice

from topocert.algorithms.routing.shortest import ShortestPaths
from topocert.sweeps.spread import spread
from topocert.sweeps.workers import Failure
from topocert.verify.combining.over_faults import (
    Failed,
    Fallible,
    FallibleRouting,
    Tally,
    UnderFaults,
    examine,
)
from topocert.verify.described.network import Check
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.result import Result
from topocert.verify.routing import Routing
from topocert.verify.runtime.errors import InputError
from topocert.verify.runtime.limits import OutOfTime, tracked
from topocert.verify.traffic import Traffic


def _task(subject: Fallible, sets: Sequence[Failed]) -> Tally | InputError:
    try:
        return examine(subject, sets)
    except InputError as error:
        return error


@dataclass(frozen=True)
class FaultSweep:
    """A check of a routing, made into a check of it under failures."""

    check: Check
    most: int
    seek_deadlock: bool
    """Among the smallest sets, prefer one that deadlocks to one that merely leaves a packet undelivered."""
    jobs: int | None
    scheduler: str | None
    connected_only: bool = False

    def __call__(self, routing: Routing, traffic: Traffic) -> Result:
        # A family's formula knows no failures, but what this name promises can be computed from the graph.
        by_formula = isinstance(routing, FunctionRouting) and routing.built_in and routing.name == "shortest"
        afterwards = ShortestPaths(routing.network) if by_formula else routing
        subject = FallibleRouting(self.check, routing, afterwards, traffic, self.connected_only)
        so_far = UnderFaults(subject, self.most)
        return over_failures(so_far, self.jobs, self.scheduler, self.seek_deadlock and subject.adapts)


def over_failures(
    so_far: UnderFaults, jobs: int | None, scheduler: str | None, seek_deadlock: bool = False
) -> Result:
    """Examine ever larger sets, until the claim fails on one or none is left."""
    so_far.start()
    while not so_far.settled:
        so_far.add(*_next_size(so_far, jobs, scheduler, seek_deadlock))
    return so_far.verdict()


def _next_size(
    so_far: UnderFaults, jobs: int | None, scheduler: str | None, seek_deadlock: bool
) -> tuple[Tally, str | None]:
    total, sets = so_far.total, so_far.sets()
    each = max(1, min(64, total // 8, 2**20 // so_far.subject.effort))
    chunks = iter(lambda: list(islice(sets, each)), [])
    tasks = (partial(_task, so_far.subject, chunk) for chunk in chunks)
    tally, done, gap = Tally(), 0, None
    try:
        with closing(spread(tasks, jobs, scheduler)) as values:
            for value in tracked(values, -(-total // each), f"Trying {so_far.name}"):
                if isinstance(value, InputError):
                    raise value
                if isinstance(value, Failure):
                    gap = value.reason
                    continue
                tally, done = tally + value, min(done + each, total)
                found = tally.finding
                if found and not found.undecided and not (found.no_deadlock and seek_deadlock):
                    break
    except (KeyboardInterrupt, OutOfTime) as stop:
        cause = "Time ran out" if isinstance(stop, OutOfTime) else "It was interrupted"
        gap = f"{cause} after {done:,} of the {total:,} sets of {so_far.count}."
    return tally, gap
