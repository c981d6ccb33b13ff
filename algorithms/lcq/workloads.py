"""Workloads to balance, stage by stage. They are ours: the LCQ paper says only that its load is uniform."""

from collections.abc import Callable, Iterator

import numpy as np

from topocert.algorithms.lcq.balance import Schedule, minimum_distance_schedule
from topocert.verify.graphs.links import Ints, Links
from topocert.verify.runtime.limits import check_time

Workload = Callable[[int, list[int]], list[int]]
"""The loads at the start of a stage, given its number (from 1) and the loads that the last stage left."""

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407


class Draws:
    """Knuth's 64-bit linear congruential generator, so that a seed means the same in any language."""

    def __init__(self, seed: int) -> None:
        self._state = np.uint64(seed % 2**64)

    def take(self, count: int) -> Ints:
        """The top 31 bits of each of the next states. Unsigned arrays wrap at 2^64, as it needs."""
        powers = np.cumprod(np.full(count, _MULTIPLIER, np.uint64))
        series = np.cumsum(powers) - powers + np.uint64(1)
        states = powers * self._state + series * np.uint64(_INCREMENT)
        self._state = states[-1]
        return np.asarray(states >> np.uint64(33), np.int64)


def scatter(seed: int) -> Workload:
    """Stage j starts empty and throws j tasks a node onto random nodes."""
    draws = Draws(seed)

    def loads(stage: int, left: list[int]) -> list[int]:
        n = len(left)
        counts, at_once = np.zeros(n, np.int64), max(n, 2**20)
        for drawn in range(0, n * stage, at_once):
            check_time()
            counts += np.bincount(draws.take(min(at_once, n * stage - drawn)) % n, minlength=n)
        return counts.tolist()

    return loads


def task_tree(stage: int, left: list[int]) -> list[int]:
    """One task starts on the first node, and in each stage every task splits in two where it is."""
    return [2, *left[1:]] if stage == 1 else [2 * load for load in left]


def run_stages(links: Links, workload: Workload, stages: int) -> Iterator[tuple[list[int], Schedule]]:
    """The loads before each stage of MDS, and what it made of them."""
    left = [0] * links.size
    for stage in range(1, stages + 1):
        before = workload(stage, left)
        schedule = minimum_distance_schedule(links, before)
        yield before, schedule
        left = schedule.loads
