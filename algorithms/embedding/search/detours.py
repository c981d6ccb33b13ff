"""Finds paths within a bound on congestion, by rerouting them while the price of each overloaded link rises."""

import heapq
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np

from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Ints
from topocert.verify.network import Network
from topocert.verify.placement import Demand, Paths

MAX_DISTANCES = 2**25
STEP_WORK = 150


class Cables:
    """A host's cables. A cable is all the links from one node to another and, if `two_way`, those back too."""

    def __init__(self, host: Network, two_way: bool) -> None:
        ends = Counter(zip(host.links.tail.tolist(), host.links.head.tolist(), strict=True))
        numbers: dict[tuple[int, int], int] = {}
        self.out: list[dict[int, int]] = [{} for _ in range(host.size)]
        """For each node, the cable to each neighbour."""
        for u, v in ends:
            self.out[u][v] = numbers.setdefault((v, u) if two_way and v < u else (u, v), len(numbers))
        self.width = [ends[pair] for pair in numbers]


def as_paths(paths: list[list[int]]) -> Paths:
    return Paths(
        np.cumsum([0, *map(len, paths)]), np.array([node for path in paths for node in path], np.int64)
    )


def negotiate(demand: Demand, cables: Cables, rounds: int) -> Steps[Paths | None]:
    """A path for each guest link, or None if some host link is still overloaded after that many rounds."""
    assert demand.congestion is not None
    targets, row = np.unique(demand.target, return_inverse=True)
    if len(targets) * demand.host.size > MAX_DISTANCES:
        return None
    left = distances_to(demand.host.links, targets)
    spare, history = [width * demand.congestion for width in cables.width], [1.0] * len(cables.width)
    paths: list[list[int]] = [[] for _ in row]
    used: list[list[int]] = [[] for _ in row]
    order: Ints = np.argsort(demand.distance, kind="stable")
    for turn in range(rounds):
        for number in order.tolist():
            if turn and all(spare[cable] >= 0 for cable in used[number]):
                continue
            for cable in used[number]:
                spare[cable] += 1
            prices = spare, history, 1 + turn / 4
            source = int(demand.source[number])
            paths[number], steps = _cheapest(cables, source, left[row[number]].data, demand.longest, *prices)
            used[number] = [cables.out[u][v] for u, v in pairwise(paths[number])]
            for cable in used[number]:
                spare[cable] -= 1
            yield steps * STEP_WORK
        if min(spare) >= 0:
            return as_paths(paths)
        history = [price + 0.5 * (room < 0) for price, room in zip(history, spare, strict=True)]
        yield 20 * (len(spare) + 5 * len(paths))
    return None


def _cheapest(
    cables: Cables,
    source: int,
    left: Any,
    longest: int | None,
    spare: list[int],
    history: list[float],
    fine: float,
) -> tuple[list[int], int]:
    """A* search, where `left` is each node's distance to the target. Gives the path and the steps taken."""
    waiting: list[tuple[float, int, float, tuple[int, ...]]] = [(0.0, 0, 0.0, (source,))]
    shortest: dict[int, int] = {}
    steps = 0
    while True:
        _, _, cost, path = heapq.heappop(waiting)
        if left[node := path[-1]] == 0:
            return list(path), steps
        # A dearer way to the same node is worth following only if it saves hops that are limited.
        if node in shortest and (longest is None or shortest[node] <= len(path)):
            continue
        shortest[node] = len(path)
        for other, cable in cables.out[node].items():
            steps += 1
            if left[other] != NONE and (longest is None or len(path) + left[other] <= longest):
                total = cost + history[cable] * (1 + fine * max(1 - spare[cable], 0))
                heapq.heappush(waiting, (total + left[other], left[other], total, (*path, other)))
