"""Is one graph a subgraph of another? An exact search that can be paused.

This works out what the guest demands of the host. The search itself is in backtrack.py, and lanes.py runs it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from topocert.algorithms.embedding.search.graph import DenseGraph, Matrix, packed
from topocert.algorithms.embedding.search.lanes import Problem, first_try, search
from topocert.algorithms.embedding.search.steps import Steps
from topocert.algorithms.embedding.search.symmetry import automorphisms
from topocert.verify.embedding.obstacles import sides
from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.limits import check_time

MAX_TABLE_WORDS = 2**23
MOST_WALKS = 6
"""More walks than this between two guest nodes count as this many."""


class Host:
    """What is worked out once for a host, whichever guests are tried in it."""

    def __init__(self, graph: DenseGraph, alike: "Host | None" = None) -> None:
        """`alike` is a host whose every automorphism is one of this."""
        self.graph, self._alike = graph, alike
        self.meeting: dict[tuple[str, int], Matrix] = {}
        """For a demand and its figure, the pairs that meet it, packed."""

    @cached_property
    def symmetries(self) -> Matrix:
        return self._alike.symmetries if self._alike else automorphisms(self.graph)

    @cached_property
    def profile(self) -> dict[str, Matrix]:
        return _profile(self.graph)

    @cached_property
    def side(self) -> Ints | None:
        return sides(self.graph.links)


def _demands(guest: DenseGraph, host: Host) -> dict[str, tuple[Matrix, Callable[[int], Matrix]]]:
    """Figures for each pair of guest nodes, each with the host pairs that meet it. 0 demands nothing."""
    graph, distance = host.graph, guest.distance
    farthest = int(graph.distance.max())
    far = min(farthest + (graph.distance.min() < 0), 2**32 // graph.size**3 + 16)
    demands: dict[str, tuple[Matrix, Callable[[int], Matrix]]] = {
        "links out": (guest.count, lambda links: graph.count >= links),
        "links in": (guest.count.T, lambda links: links <= graph.count.T),
        "distance": (
            distance * ((distance > 0) & (distance < far)),
            lambda d: (graph.distance > 0) & (graph.distance <= d),
        ),
    }
    if (side := host.side) is not None:
        demands["side"] = (1 + distance % 2) * (distance > 0), lambda odd: side[:, None] ^ side == odd - 1
    for hops, (ours, theirs) in enumerate(zip(guest.walks, graph.walks, strict=False), 2):
        demands[f"walks of {hops}"] = np.minimum(ours, MOST_WALKS), theirs.__ge__
    return demands


def _tables(guest: DenseGraph, host: Host) -> tuple[Matrix, Matrix]:
    """`SearchState.kind` and `SearchState.allowed`. Later demands are left out once the table is full."""
    kind = np.zeros(guest.size**2, np.int32)
    allowed = packed(~np.eye(host.graph.size, dtype=bool))[None]
    for name, (figures, meeting) in _demands(guest, host).items():
        check_time()
        base = int(figures.max()) + 1
        keys = kind.astype(np.int64) * base + figures.ravel()
        present = np.bincount(keys) > 0
        earlier, figure = np.divmod(np.flatnonzero(present), base)
        if not name.startswith("links") and len(figure) * allowed[0].size > MAX_TABLE_WORDS:
            continue
        kind, allowed = (np.cumsum(present, dtype=np.int32) - 1)[keys], allowed[earlier]
        for value in set(figure.tolist()) - {0}:
            check_time()
            if (name, value) not in host.meeting:
                host.meeting[name, value] = packed(meeting(value))
            allowed[figure == value] &= host.meeting[name, value]
    return kind * allowed[0].size, allowed.ravel()


def _profile(graph: DenseGraph) -> dict[str, Matrix]:
    """For each node, figures that its image must match: degrees, short cycles, and its neighbours' degrees."""
    degree = graph.links.degree.astype(np.int16)
    around = -np.sort(-(graph.linked * degree), axis=1)[:, : min(int(degree.max()), 32)]
    return {
        "degree": degree,
        "links in": graph.count.sum(axis=0),
        "links out": graph.count.sum(axis=1),
        **{f"cycles of {hops}": count.diagonal() for hops, count in enumerate(graph.walks, 2)},
        **{f"neighbour {i}": degrees for i, degrees in enumerate(around.T.copy())},
    }


def _candidates(guest: DenseGraph, host: Host) -> Matrix:
    fits = np.ones((guest.size, host.graph.size), bool)
    for name, ours in _profile(guest).items():
        if name in host.profile:
            fits &= ours[:, None] <= host.profile[name]
    return fits


def pinned(fits: Matrix, pins: Sequence[tuple[int, int]]) -> Matrix:
    """Strike out, for each pinned guest node, every host node but its own."""
    for node, at in pins:
        fits[node] &= np.arange(fits.shape[1]) == at
    return fits


def find_subgraph(
    guest: DenseGraph,
    host: Host,
    seed: int = 0,
    symmetry: bool = True,
    pins: Sequence[tuple[int, int]] = (),
    jobs: int | None = None,
) -> Steps[Ints | None]:
    """The image of each guest node, such that each pair has at least its links. None if there is no way."""
    if guest.size > host.graph.size:
        return None
    if not (fits := pinned(_candidates(guest, host), pins)).any(axis=1).all():
        return None
    problem = Problem(guest, host.graph, fits, *_tables(guest, host))
    if (outcome := (yield from first_try(problem))) is None:
        maps = [automorphisms(guest), host.symmetries] if symmetry else []
        for pin in pins:  # A symmetry that moves a pinned node is no symmetry of the question.
            maps = [some[some[:, node] == node] for some, node in zip(maps, pin, strict=False)]
        outcome = yield from search(problem, maps, seed, jobs)
    return outcome.images
