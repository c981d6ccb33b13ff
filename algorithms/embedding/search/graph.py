"""A network as matrices, with counts for each pair of nodes that rule out places where a guest cannot fit."""

import heapq
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topocert.verify.graphs.distance import distances_from
from topocert.verify.graphs.links import Ints, Links
from topocert.verify.runtime.limits import check_time

Matrix = NDArray[Any]

MAX_NODES = 2**12
SMALL_NODES = 2**10
"""Up to this size, longer walks are counted, and numpy finds the distances sooner than numba loads."""


def packed(flags: Matrix) -> Matrix:
    """Each row as 64-bit words."""
    padded = np.zeros((len(flags), flags.shape[1] + -flags.shape[1] % 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<i8")


class DenseGraph:
    def __init__(self, count: Matrix) -> None:
        self.count = count
        """How many links lead from each node to each."""
        self.size = len(count)
        self._grown: dict[int, tuple[int, ...]] = {}

    @classmethod
    def of(cls, links: Links, copies: int = 1) -> "DenseGraph":
        count = np.zeros((copies * links.size,) * 2, np.int32)
        shift = np.arange(copies)[:, None] * links.size
        np.add.at(count, (links.tail + shift, links.head + shift), 1)
        return cls(count)

    def part(self, nodes: Any) -> "DenseGraph":
        return DenseGraph(self.count[np.ix_(nodes, nodes)])

    @cached_property
    def linked(self) -> Matrix:
        """Whether each pair is linked in either direction. The properties below describe this simple graph."""
        return np.asarray((self.count > 0) | (self.count.T > 0))

    @cached_property
    def links(self) -> Links:
        return Links(self.size, *np.divmod(np.flatnonzero(self.linked), self.size))

    @cached_property
    def neighbours(self) -> list[list[int]]:
        return [heads.tolist() for heads in np.split(self.links.head, self.links.start[1:-1])]

    @cached_property
    def distance(self) -> Matrix:
        """The hops between each pair of nodes, or -1 where no path joins them."""
        links = self.links
        if self.size > SMALL_NODES and links.degree.max() < 256:
            return distances_from(links, np.arange(self.size))
        # Each node is its own neighbour here, so that a row of bits grows by one hop in each round.
        tail, head = np.nonzero(self.linked | np.eye(self.size, dtype=bool))
        start = np.searchsorted(tail, np.arange(self.size))
        seen, distance = packed(np.eye(self.size, dtype=bool)), np.zeros((self.size,) * 2, np.int16)
        while True:
            check_time()
            unseen = np.unpackbits(~seen.view(np.uint8), axis=1, count=self.size, bitorder="little")
            wider = np.column_stack([np.bitwise_or.reduceat(word[head], start) for word in seen.T])
            if np.array_equal(wider, seen):
                return np.where(unseen, np.int32(-1), distance.astype(np.int32))
            seen, distance = wider, distance + unseen

    def _spread(self, values: Matrix) -> Matrix:
        """Each row becomes the sum of its neighbours' rows."""
        check_time()
        if len(self.links) * 40 > self.size**2 or self.size <= 256:
            return np.asarray(self.linked.astype(np.float32) @ values)
        return np.stack([values[heads].sum(axis=0) for heads in self.neighbours])

    @cached_property
    def walks(self) -> list[Matrix]:
        """How many walks of 2, 3 and perhaps 4 hops join each pair without turning straight back."""
        degree = self.links.degree.astype(np.float32)
        one = self.linked.astype(np.float32)
        walks = [one, self._spread(one) - np.diag(degree)]
        # These floats are exact below 2^24.
        for _ in range(1 + (self.size <= SMALL_NODES and degree.max() < 256)):
            walks.append(self._spread(walks[-1]) - (degree[:, None] - 1) * walks[-2])
        return [np.minimum(count, 255).astype(np.uint8) for count in walks[1:]]

    @cached_property
    def middle_first(self) -> Ints:
        """The nodes by falling degree, and then from the middle outwards."""
        return np.lexsort((self.distance.sum(axis=1), -self.links.degree))

    def grown_from(self, first: int) -> tuple[int, ...]:
        if first not in self._grown:
            self._grown[first] = tuple(grown(self.neighbours, [first, *self.middle_first.tolist()]))
        return self._grown[first]


def grown(neighbours: list[list[int]], roots: list[int]) -> Iterator[int]:
    """Every node, each time one that has most links to those before it, so that cycles close early."""
    ties, done, found = [0] * len(neighbours), set[int](), dict[int, int]()
    for root in roots:
        waiting = [(0, 0, root)]
        while waiting:
            if (node := heapq.heappop(waiting)[2]) not in done:
                done.add(node)
                yield node
                for other in neighbours[node]:
                    if other not in done:
                        ties[other] += 1
                        heapq.heappush(waiting, (-ties[other], found.setdefault(other, len(found)), other))
