"""Automorphisms, found from the links alone by singling out nodes and refining colours.

Colours are hashes, and the effort is bounded, so some automorphisms may be missed. That only costs time. A
wrong one could cause a false refutation, so each is confirmed link by link before it is handed out.
"""

from collections.abc import Callable, Iterator

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph, Matrix
from topocert.verify.delivery.replay import require
from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.limits import check_time

EFFORT = 2**25
"""The search for automorphisms stops after visiting this many links."""
MOST = 2**11


def automorphisms(graph: DenseGraph) -> Matrix:
    """An automorphism in each row: generators, and many that fix some nodes, as only those prune deep in a search."""
    generators = _SymmetryFinder(graph).generators()
    if not generators:
        return np.empty((0, graph.size), np.int32)
    first = np.array(generators, np.int32)
    most = min(MOST, 2**23 // (len(graph.links) + graph.size))
    inverse = np.argsort(first, axis=1)
    # The conjugates of a swap are the other swaps, which is what fixes many nodes in a large group.
    conjugates = _closure(first, most, lambda some, i: first[i][some[:, inverse[i]]])
    products = _closure(first, 2 * most, lambda some, i: first[i][some])
    more = np.concatenate((conjugates[len(first) :], products[len(first) :]))
    fixed = (more == np.arange(graph.size)).sum(axis=1)
    useful = {row.tobytes(): row for row in more[(fixed > 0) & (fixed < graph.size)]}
    found = np.array([*first, *list(useful.values())[:most]])
    require(all(preserves(graph, found[i : i + 64]) for i in range(0, len(found), 64)), "a symmetry is none")
    return found


def preserves(graph: DenseGraph, maps: Matrix) -> bool:
    """Whether each row is a permutation that keeps the number of links from every node to every other."""
    tail, head = graph.links.tail, graph.links.head
    return bool(
        (np.sort(maps, axis=1) == np.arange(graph.size)).all()
        and (graph.count.take(maps[:, tail] * graph.size + maps[:, head]) == graph.count[tail, head]).all()
    )


def orbits(size: int, maps: Matrix) -> Ints:
    """The least node that the maps can take each node to."""
    least = np.arange(size)
    while len(maps) and (lower := np.minimum(least, least[maps].min(axis=0))).sum() < least.sum():
        least = lower[lower]
    return least


def _closure(first: Matrix, most: int, step: Callable[[Matrix, int], Matrix]) -> Matrix:
    found, fresh = {row.tobytes(): row for row in first}, first
    while len(fresh) and len(found) < most:
        check_time()
        before = len(found)
        for i in range(len(first)):
            found.update((row.tobytes(), row) for row in step(fresh, i))
            if len(found) >= most:
                break
        fresh = np.array(list(found.values())[before:])
    return np.array(list(found.values()))


def _mix(words: Matrix) -> Matrix:
    words = (words ^ (words >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.asarray((words ^ (words >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9))


def _classes(colours: Matrix) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(colours))))


class _SymmetryFinder:
    def __init__(self, graph: DenseGraph) -> None:
        self.graph, self.effort = graph, EFFORT
        self.base: list[int] = []
        """Nodes that, singled out in turn, give every node its own colour."""
        views = np.array([self._view(node).sum() for node in range(graph.size)])
        self.colours = [self._refined(views)]
        """Before each of those is singled out, and at the end."""
        while self.effort > 0 and _classes(last := self.colours[-1]) < graph.size:
            _, first, sizes = np.unique(last, return_index=True, return_counts=True)
            self.base.append(int(first[sizes.argmax()]))
            self.colours.append(self._singled_out(last, self.base[-1]))
        self.effort = EFFORT

    def _view(self, node: int) -> Matrix:
        """How each node looks from this one."""
        graph = self.graph
        view = graph.distance[node].astype(np.int64)
        for figure in (graph.count, graph.count.T, *graph.walks):
            view = view * 1021 + figure[node]
        return _mix(view.view(np.uint64))

    def _singled_out(self, colours: Matrix, node: int) -> Matrix:
        return self._refined(_mix(colours) + self._view(node))

    def _refined(self, colours: Matrix) -> Matrix:
        links, classes = self.graph.links, 0
        sums = np.zeros(len(links) + 1, np.uint64)
        while classes < (classes := _classes(colours)) < links.size:
            check_time()
            self.effort -= len(links) + 8000
            np.cumsum(_mix(colours)[links.head], out=sums[1:])
            colours = colours + np.diff(sums[links.start])
        return colours

    def generators(self) -> list[Ints]:
        found: list[Ints] = []
        orbit = np.arange(self.graph.size)
        for level, node in reversed(list(enumerate(self.base))):
            colours, tried = self.colours[level], [node]
            for other in np.flatnonzero(colours == colours[node]).tolist():
                if self.effort <= 0:
                    return found
                if orbit[other] not in orbit[tried]:
                    tried.append(other)
                    if (match := self._match(level, other)) is not None:
                        found.append(match)
                        orbit = orbits(self.graph.size, np.array([orbit, np.argsort(match), *found]))
        return found

    def _match(self, level: int, other: int) -> Ints | None:
        """An automorphism that fixes the base before this level, and takes its next node to the other."""
        choices = [iter([self._singled_out(self.colours[level], other)])]
        while choices and self.effort > 0:
            depth = level + len(choices)
            ours, theirs = self.colours[depth], next(choices[-1], None)
            if theirs is None:
                choices.pop()
            elif np.array_equal(np.sort(ours), np.sort(theirs)):
                # Guess that whatever has kept its colour stays where it is.
                guess, moved = np.arange(len(ours)), np.flatnonzero(ours != theirs)
                guess[moved[ours[moved].argsort(kind="stable")]] = moved[theirs[moved].argsort(kind="stable")]
                if preserves(self.graph, guess[None]):
                    return guess
                if depth < len(self.base):
                    choices.append(self._choices(depth, theirs))
        return None

    def _choices(self, depth: int, theirs: Matrix) -> Iterator[Matrix]:
        node = self.base[depth]
        alike = np.flatnonzero(theirs == self.colours[depth][node]).tolist()
        return (self._singled_out(theirs, other) for other in sorted(alike, key=node.__ne__))
