"""Asks a SAT solver for a placement and its paths. It decides any dilation and congestion, in small cases."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Literal

import numpy as np

from topocert.algorithms.embedding.search.detours import Cables, as_paths
from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.graphs.links import Ints
from topocert.verify.placement import Paths
from topocert.verify.runtime.sat import NoProof, at_most, sat_solver

MAX_CLAUSES = 3_000_000
CLAUSE_WORK = 400
CONFLICTS = 300

Whereabouts = dict[int, int]
"""For each host node where something may be, the variable that says that it is there."""


class Formula:
    def __init__(self, cables: Cables, longest: int | None, congestion: int) -> None:
        self.cables, self.congestion = cables, congestion
        self.longest = longest if longest is not None and longest < len(cables.out) - 1 else None
        self._variables = count(1)
        self._users: dict[int, list[int]] = defaultdict(list)
        self._ways: list[list[Whereabouts] | dict[tuple[int, int], int]] = []

    def size(self, pairs: int) -> int:
        """Roughly how many clauses it takes."""
        arcs = sum(map(len, self.cables.out))
        return pairs * (arcs * ((self.longest or 5) + self.congestion) + 4 * len(self.cables.out))

    def solve(
        self, options: Sequence[Sequence[int]], pairs: Sequence[tuple[int, int]], apart: bool
    ) -> Steps[tuple[Ints, Paths] | Literal[False] | None]:
        """Put each node on one of its options, and join each pair. False if there is no way.

        None if the formula is too large, or the solver has no proof that passes the check.
        """
        if (size := self.size(len(pairs)) + 6 * sum(map(len, options))) > MAX_CLAUSES:
            return None
        yield size * CLAUSE_WORK  # Said in advance, so that quicker jobs go first.
        places = [{at: next(self._variables) for at in nodes} for nodes in options]
        with sat_solver(self._clauses(places, pairs, apart)) as solver:
            try:
                while (answer := solver.satisfiable(patience=CONFLICTS)) is None:
                    yield CONFLICTS * (5000 + size // 4)
            except NoProof:
                return None
            if not answer:
                return False
            true = {literal for literal in solver.solution() if literal > 0}
        images = [next(at for at in place if place[at] in true) for place in places]
        paths = [
            self._path(way, images[u], images[v], true) for way, (u, v) in zip(self._ways, pairs, strict=True)
        ]
        return np.array(images), as_paths(paths)

    def _clauses(
        self, places: list[Whereabouts], pairs: Sequence[tuple[int, int]], apart: bool
    ) -> Iterator[list[int]]:
        for place in places:
            yield list(place.values())
            yield from at_most(1, list(place.values()), self._variables.__next__)
        for node in range(len(self.cables.out) if apart else 0):
            holders = [place[node] for place in places if node in place]
            yield from at_most(1, holders, self._variables.__next__)
            if len(places) == len(self.cables.out):
                yield holders
        for u, v in pairs:
            uses: dict[int, int] = defaultdict(self._variables.__next__)
            yield from (self._hop_by_hop if self.longest else self._any_length)(places[u], places[v], uses)
            for cable, variable in uses.items():
                self._users[cable].append(variable)
        for cable, users in self._users.items():
            yield from at_most(self.congestion * self.cables.width[cable], users, self._variables.__next__)

    def _hop_by_hop(
        self, source: Whereabouts, target: Whereabouts, uses: dict[int, int]
    ) -> Iterator[list[int]]:
        """Where the path is after each hop. It may stand still."""
        assert self.longest
        out, layers = self.cables.out, [source]
        for _ in range(self.longest - 1):
            reached = {other for node in layers[-1] for other in (node, *out[node])}
            layers.append({node: next(self._variables) for node in sorted(reached)})
        layers.append(target)
        self._ways.append(layers)
        for before, after in pairwise(layers):
            behind: dict[int, list[int]] = {node: [] for node in after}
            for node, here in before.items():
                ahead = [other for other in (node, *out[node]) if other in after]
                yield [-here, *(after[other] for other in ahead)]
                for other in ahead:
                    behind[other].append(here)
                    if other != node:
                        yield [-here, -after[other], uses[out[node][other]]]
            yield from ([-after[node], *ways] for node, ways in behind.items())

    def _any_length(
        self, source: Whereabouts, target: Whereabouts, uses: dict[int, int]
    ) -> Iterator[list[int]]:
        """Links that go on from the source until the target. None leads to the source, and no two to one node."""
        out = self.cables.out
        taken = {(node, other): next(self._variables) for node in range(len(out)) for other in out[node]}
        self._ways.append(taken)
        into: list[list[int]] = [[] for _ in out]
        for (node, other), variable in taken.items():
            into[other].append(variable)
            yield [-variable, uses[out[node][other]]]
        for node, arriving in enumerate(into):
            onward = [taken[node, other] for other in out[node]]
            yield from at_most(
                1, [*arriving, *([source[node]] if node in source else [])], self._variables.__next__
            )
            if node in source:
                yield [-source[node], *onward]
            if node in target:
                yield [-target[node], *arriving]
                onward.append(target[node])
            yield from ([-variable, *onward] for variable in arriving)

    def _path(
        self, way: list[Whereabouts] | dict[tuple[int, int], int], source: int, target: int, true: set[int]
    ) -> list[int]:
        path, out = [source], self.cables.out
        if isinstance(way, dict):
            while path[-1] != target:
                path.append(next(other for other in out[path[-1]] if way[path[-1], other] in true))
            return path
        for layer in way[1:]:
            node = next(other for other in (path[-1], *out[path[-1]]) if layer.get(other) in true)
            path = path[: path.index(node) + 1] if node in path else [*path, node]
        return path
