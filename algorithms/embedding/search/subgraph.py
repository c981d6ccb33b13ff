"""Is one graph a subgraph of another? An exact search that can be paused.

One search runs to its end. Beside it, another starts afresh ever less often, each time in another style, which
finds what the first would reach late. Either may finish the job.
"""

import random
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from topocert.algorithms.embedding.search import backtrack
from topocert.algorithms.embedding.search.backtrack import FOUND, PAUSED, SearchState, advance
from topocert.algorithms.embedding.search.graph import DenseGraph, Matrix
from topocert.algorithms.embedding.search.steps import Steps
from topocert.algorithms.embedding.search.symmetry import automorphisms
from topocert.verify.embedding.obstacles import sides
from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.limits import check_time

SLICE = 2**22
FIRST_TRY = 1
"""Descents that are tried before any symmetry is sought. An easy case ends there."""
MAX_TABLE_WORDS = 2**23
MOST_WALKS = 6
"""More walks than this between two guest nodes count as this many."""


def _packed(flags: Matrix) -> Matrix:
    """Each row as 64-bit words."""
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view("<i8")


class Host:
    """What is worked out once for a host, whichever guests are tried in it."""

    def __init__(self, graph: DenseGraph, alike: "Host | None" = None) -> None:
        """`alike` is a host whose every automorphism is one of this."""
        self.graph, self._alike = graph, alike

    @cached_property
    def symmetries(self) -> Matrix:
        return self._alike.symmetries if self._alike else automorphisms(self.graph)

    @cached_property
    def side(self) -> Ints | None:
        return sides(self.graph.links)


def _demands(guest: DenseGraph, host: Host) -> list[tuple[Matrix, Callable[[int], Matrix]]]:
    """Figures for each pair of guest nodes, each with the host pairs that meet it. 0 demands nothing."""
    graph, distance = host.graph, guest.distance
    farthest = int(graph.distance.max())
    far = min(farthest + (graph.distance.min() < 0), 2**32 // graph.size**3 + 16)
    demands: list[tuple[Matrix, Callable[[int], Matrix]]] = [
        (guest.count, lambda links: graph.count >= links),
        (guest.count.T, lambda links: links <= graph.count.T),
        (
            distance * ((distance > 0) & (distance < far)),
            lambda d: (graph.distance > 0) & (graph.distance <= d),
        ),
    ]
    if (side := host.side) is not None:
        demands.append(((1 + distance % 2) * (distance > 0), lambda odd: side[:, None] ^ side == odd - 1))
    for ours, theirs in zip(guest.walks, graph.walks, strict=False):
        demands.append((np.minimum(ours, MOST_WALKS), theirs.__ge__))
    return demands


def _tables(guest: DenseGraph, host: Host) -> tuple[Matrix, Matrix]:
    """`SearchState.kind` and `SearchState.allowed`. Later demands are left out once the table is full."""
    kind = np.zeros(guest.size**2, np.int32)
    allowed = _packed(~np.eye(host.graph.size, dtype=bool))[None]
    for number, (figures, meeting) in enumerate(_demands(guest, host)):
        check_time()
        base = int(figures.max()) + 1
        keys = kind.astype(np.int64) * base + figures.ravel()
        present = np.bincount(keys) > 0
        earlier, figure = np.divmod(np.flatnonzero(present), base)
        if number >= 2 and len(figure) * allowed[0].size > MAX_TABLE_WORDS:
            continue
        kind, allowed = (np.cumsum(present, dtype=np.int32) - 1)[keys], allowed[earlier]
        for value in set(figure.tolist()) - {0}:
            check_time()
            allowed[figure == value] &= _packed(meeting(value))
    return kind, allowed


def _profile(graph: DenseGraph, width: int, walks: int) -> Matrix:
    """For each node, figures that its image must match: degrees, short cycles, and its neighbours' degrees."""
    degree = graph.links.degree.astype(np.int16)
    around = -np.sort(-(graph.linked * degree), axis=1)[:, :width]
    closed = [count.diagonal() for count in graph.walks[:walks]]
    return np.column_stack((degree, graph.count.sum(axis=0), graph.count.sum(axis=1), *closed, around))


def _candidates(guest: DenseGraph, host: DenseGraph) -> Matrix:
    shape = min(int(guest.links.degree.max()), 32), min(len(guest.walks), len(host.walks))
    fits = np.ones((guest.size, host.size), bool)
    for ours, theirs in zip(_profile(guest, *shape).T, _profile(host, *shape).T, strict=True):
        fits &= ours[:, None] <= theirs
    return fits


def pinned(fits: Matrix, pins: Sequence[tuple[int, int]]) -> Matrix:
    """Strike out, for each pinned guest node, every host node but its own."""
    for node, at in pins:
        fits[node] &= np.arange(fits.shape[1]) == at
    return fits


def _state(
    guest: DenseGraph, host: DenseGraph, tables: tuple[Matrix, Matrix], fits: Matrix, maps: list[Matrix]
) -> SearchState:
    n, m, near = guest.size, host.size, _packed(host.linked)
    choices, now = np.zeros((n + 1) * backtrack.FIELDS, np.int64), np.zeros(7, np.int64)
    choices[[backtrack.GUEST_MAPS, backtrack.HOST_MAPS]] = len(maps[0]), len(maps[1])
    now[[backtrack.LEFT, backtrack.RANDOM]] = n, 1
    return SearchState(
        guests=n,
        hosts=m,
        words=near.shape[1],
        bit=1 << np.arange(64),
        kind=tables[0],
        allowed=tables[1].ravel(),
        near=near.ravel(),
        start=guest.links.start,
        head=guest.links.head,
        guest_maps=maps[0].ravel(),
        host_maps=maps[1].ravel(),
        guest_fixing=np.arange(len(maps[0])),
        host_fixing=np.arange(len(maps[1])),
        candidates=_packed(fits).ravel(),
        counts=fits.sum(axis=1),
        changed=np.ones(n, np.int64),
        order=np.arange(n),
        place_in_order=np.arange(n),
        rank=np.argsort(list(guest.grown_from(int(guest.middle_first[0])))),
        weight=np.ones(n, np.int64),
        trail=np.empty(2 * n * m, np.int64),  # Each entry strikes out a candidate.
        choices=choices,
        now=now,
        sets=np.zeros((n + 3) * near.shape[1], np.int64),
        lists=np.zeros(m + backtrack.FEW + 1, np.int64),
    )


def _run(state: SearchState, work: int, restart: bool = False) -> Steps[int]:
    status, until = PAUSED, state.now[backtrack.WORK] + work
    while status == PAUSED and (before := int(state.now[backtrack.WORK])) < until:
        check_time()
        status, restart = advance(state, int(min(until - before, SLICE)), restart), False
        yield int(state.now[backtrack.WORK]) - before
    return status


def _images(state: SearchState) -> Ints:
    flags = np.unpackbits(state.candidates.view(np.uint8), bitorder="little")
    return np.asarray(flags.reshape(state.guests, -1).argmax(axis=1))


def find_subgraph(
    guest: DenseGraph, host: Host, seed: int = 0, symmetry: bool = True, pins: Sequence[tuple[int, int]] = ()
) -> Steps[Ints | None]:
    """The image of each guest node, such that each pair has at least its links. None if there is no way."""
    if guest.size > host.graph.size:
        return None
    if not (fits := pinned(_candidates(guest, host.graph), pins)).any(axis=1).all():
        return None
    tables, maps = _tables(guest, host), [np.empty((0, 1), np.int32)] * 2
    steady = _state(guest, host.graph, tables, fits, maps)
    # About what it takes to place every node once.
    descent = 8 * guest.size * (guest.size * steady.words + len(guest.links)) + 2000
    if (status := (yield from _run(steady, FIRST_TRY * descent))) != PAUSED:
        return _images(steady) if status == FOUND else None
    if symmetry:
        maps = [automorphisms(guest), host.symmetries]
        for pin in pins:  # A symmetry that moves a pinned node is no symmetry of the question.
            maps = [some[some[:, node] == node] for some, node in zip(maps, pin, strict=True)]
    steady, restless = (_state(guest, host.graph, tables, fits, maps) for _ in range(2))
    steady.now[backtrack.STYLE], rng = backtrack.LOWEST, random.Random(seed)
    for run in count():
        turn, style = divmod(run, 4)
        work = descent * ((turn + 1) & -(turn + 1))
        if (status := (yield from _run(steady, work))) != PAUSED:
            return _images(steady) if status == FOUND else None
        learning = rng.random() < 0.5
        restless.now[backtrack.STYLE] = style
        restless.now[backtrack.RANDOM] = rng.randrange(1, 2**31 - 1)
        restless.now[backtrack.LEARNING] = learning
        restless.weight[:] = (restless.weight + 1) // 2 if learning else 1
        restless.rank[list(guest.grown_from(rng.randrange(guest.size)))] = np.arange(guest.size)
        if (status := (yield from _run(restless, work, restart=True))) != PAUSED:
            break
    return _images(restless) if status == FOUND else None
