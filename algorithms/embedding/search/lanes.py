"""Runs the backtracking search in several lanes, each with a state of its own.

A steady lane runs to its end. A restless one starts afresh ever less often, each time in another style, which finds
what the steady one would reach late. Either may finish the job. In a long search, the steady lane's tree is shared
out among more lanes, and all run on threads.

Lanes meet after each turn, and a turn is measured in work. So the answer is the same on any number of cores.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from topocert.algorithms.embedding.search import backtrack as loop
from topocert.algorithms.embedding.search.backtrack import DEPTH, FLOOR, FOUND, PAUSED, WORK, SearchState
from topocert.algorithms.embedding.search.graph import DenseGraph, Matrix, packed
from topocert.algorithms.embedding.search.kernel import advance
from topocert.algorithms.embedding.search.steps import Steps
from topocert.verify.graphs.links import Ints
from topocert.verify.runtime.limits import check_time
from topocert.verify.runtime.threads import in_order

FIRST_TRY = 1
"""Descents that are tried before any symmetry is sought. An easy case ends there."""
LONGEST_TURN = 2**21
SHARE_AFTER = 2**24
STEADY_LANES = 6
SNUG, LOWEST, ROOMY, ANY = (1023, 1024), (0, 0), (1023, -256), (1023, 0)
"""Which candidate is tried first, as NOISE and LEAN. Snug is the one with fewest free neighbours."""
BAR = 64
"""The filters run where refuting a choice takes this much work for each word of a frame."""
MAX_FRAME_WORDS = 2**23
"""Copying a frame for each choice is quicker than a trail, but needs the square of the guest's size."""
MAX_SHARED_PAIRS = 2**22
"""With more pairs of a guest and a host node than this, more lanes would take too much memory."""


class Problem(NamedTuple):
    """What every lane searches."""

    guest: DenseGraph
    host: DenseGraph
    fits: Matrix
    """Whether each guest node may go on each host node."""
    kind: Matrix
    allowed: Matrix
    """As in `SearchState`."""

    @property
    def descent(self) -> int:
        """About the work that it takes to place every node once, with all the filters."""
        size = self.guest.size
        return 4 * size * (size * -(-self.host.size // 64) + len(self.guest.links)) + 2000


class Outcome(NamedTuple):
    images: Ints | None
    """None if there is no embedding."""


def _state(problem: Problem, maps: Sequence[Matrix]) -> SearchState:
    guest, host, fits = problem[:3]
    guest_maps, host_maps = maps or [np.empty((0, 1), np.int32)] * 2
    n, m, near = guest.size, host.size, packed(host.linked)
    frame = np.column_stack((packed(fits), fits.sum(axis=1))).ravel()
    step = len(frame) if n * len(frame) <= MAX_FRAME_WORDS else 0
    choices, now = np.zeros((n + 1) * loop.FIELDS, np.int64), np.zeros(loop.PLACES, np.int64)
    choices[[loop.GUEST_MAPS, loop.HOST_MAPS]] = len(guest_maps), len(host_maps)
    now[[loop.LEFT, loop.RANDOM]] = n, 1
    return SearchState(
        guests=n,
        hosts=m,
        words=near.shape[1],
        step=step,
        bit=1 << np.arange(64),
        kind=problem.kind,
        allowed=problem.allowed,
        near=near.ravel(),
        start=guest.links.start,
        head=guest.links.head,
        pull=1.0 + guest.walks[0][guest.links.tail, guest.links.head],
        guest_maps=guest_maps.ravel(),
        host_maps=host_maps.ravel(),
        frames=_with_room(frame, len(frame) + n * step),
        trail=np.empty(0 if step else 2 * n * m, np.int64),  # Each entry strikes out a candidate.
        guest_fixing=np.arange(len(guest_maps)),
        host_fixing=np.arange(len(host_maps)),
        images=np.zeros(n, np.int64),
        order=np.arange(n),
        place_in_order=np.arange(n),
        rank=np.arange(n),
        weight=np.ones(n, np.int64),
        supported=np.zeros(n, np.int64),
        below=np.full(n + 1, 2 * BAR * len(frame)),
        choices=choices,
        now=now,
        sets=np.zeros((n + 3) * near.shape[1], np.int64),
        lists=np.zeros(m + loop.FEW + 1, np.int64),
    )


def _with_room(values: Matrix, size: int) -> Matrix:
    """A copy at the start of a longer array, whose rest takes no memory until it is written."""
    longer = np.empty(size, values.dtype)
    longer[: len(values)] = values
    return longer


def _set_style(
    state: SearchState, guest: DenseGraph, first: int, style: tuple[int, int], pulling: bool, bar: int
) -> None:
    """Ties go to the node that is nearest to the first or, if pulling, that has most links."""
    order = np.array(guest.grown_from(first))
    if pulling:
        order = order[np.argsort(-guest.links.degree[order], kind="stable")]
    state.rank[order] = np.arange(guest.size) << 16 | order
    state.now[[loop.NOISE, loop.LEAN, loop.PULLING, loop.BAR]] = *style, pulling, bar


@dataclass
class _Lane:
    state: SearchState
    status: int = PAUSED

    def turn(self, work: int) -> int:
        """Search on for about so much work, and say how much it was."""
        return self._run(work, loop.RESUME)

    def _run(self, work: int, beginning: int) -> int:
        check_time()
        before = self.state.now[WORK]
        self.status = advance(self.state, work, beginning)
        return int(self.state.now[WORK] - before)

    def split(self) -> "_Lane":
        """Keep to the earliest choice that is still open, and give a lane that goes on as if that had failed.

        What the new lane strikes out is right if this one finds nothing, and does not matter if it does.
        """
        state, floor = self.state, self.state.now[FLOOR]
        small = SearchState._fields[SearchState._fields.index("guest_fixing") :]
        frames = state.frames[: floor * state.step + state.guests * (state.words + 1)]
        copy = state._replace(
            frames=_with_room(frames, len(state.frames)),
            trail=_with_room(state.trail[: state.now[loop.TRAIL]], len(state.trail)),
            **{name: getattr(state, name).copy() for name in small},
        )
        copy.now[DEPTH] = state.now[FLOOR] = floor + 1
        rest = _Lane(copy)
        rest._run(0, loop.RETRACT)
        return rest

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.state.images if self.status == FOUND else None)


class _RestlessLane(_Lane):
    def __init__(self, problem: Problem, maps: Sequence[Matrix], seed: float, varied: bool) -> None:
        """Unless `varied`, it keeps to the style that suits irregular graphs."""
        super().__init__(_state(problem, maps))
        self._varied = varied
        self._guest, self._rng, self._runs, self._left = problem.guest, random.Random(seed), count(), 0
        self._setting_up = 2**13 + 16 * len(problem.guest.links)
        self._shortest = problem.descent + self._setting_up

    def turn(self, work: int) -> int:
        done = 0
        while done < work and self.status == PAUSED:
            beginning = loop.RESUME
            if self._left <= 0:
                self._restyle()
                beginning, done = loop.RESTART, done + self._setting_up
            spent = self._run(min(self._left, work), beginning)
            done, self._left = done + spent, self._left - spent
        return done

    def _restyle(self) -> None:
        state, rng = self.state, self._rng
        round_, run = divmod(next(self._runs), 4)
        self._left = self._shortest * ((round_ + 1) & -(round_ + 1))
        if self._varied:
            style, bar = (SNUG, LOWEST, ROOMY, ANY)[run], rng.choice((0, BAR))
            learning, pulling = rng.random() < 0.5, rng.random() < 0.5
        else:
            style, bar, learning, pulling = (ROOMY[0], rng.choice((-128, -256, -512))), BAR, False, True
            self._left *= 8
        state.now[[loop.RANDOM, loop.LEARNING]] = rng.randrange(1, 2**31 - 1), learning
        state.weight[:] = (state.weight + 1) // 2 if learning else 1
        _set_style(state, self._guest, rng.randrange(state.guests), style, pulling, bar)


def _steady_lane(
    problem: Problem, maps: Sequence[Matrix], style: tuple[int, int], pulling: bool, bar: int
) -> _Lane:
    state = _state(problem, maps)
    _set_style(state, problem.guest, int(problem.guest.middle_first[0]), style, pulling, bar)
    return _Lane(state)


def first_try(problem: Problem) -> Steps[Outcome | None]:
    """A short search, which needs no symmetries. None if it decides nothing."""
    lane, left = _steady_lane(problem, (), SNUG, False, 0), FIRST_TRY * problem.descent
    while left > 0 and lane.status == PAUSED:
        left -= (work := lane.turn(min(left, LONGEST_TURN)))
        yield work
    return None if lane.status == PAUSED else lane.outcome


def _share_out(steady: list[_Lane]) -> None:
    """Add lanes, split off as near to the root as can be, where the parts are largest."""
    while len(steady) < STEADY_LANES:
        able = [lane for lane in steady if lane.state.now[DEPTH] > lane.state.now[FLOOR]]
        if not able:
            return
        rest = min(able, key=lambda lane: lane.state.now[FLOOR]).split()
        if rest.status == PAUSED:
            steady.append(rest)


def search(problem: Problem, maps: Sequence[Matrix], seed: int, jobs: int | None) -> Steps[Outcome]:
    """`maps` are automorphisms of the guest and of the host, or empty."""
    rng, spent, mean = random.Random(seed), 0, problem.descent
    # Where the host's nodes are alike, their candidates say little, and it is best to close cycles early and filter.
    alike = bool(maps) and (maps[1] != np.arange(problem.host.size)).any(axis=0).mean() > 0.5
    style = (LOWEST, False, BAR // 4) if alike else (ROOMY, True, BAR)
    steady = [_steady_lane(problem, maps, *style)]
    restless = [_RestlessLane(problem, maps, rng.random(), varied=True)]
    while steady:
        if spent >= SHARE_AFTER and problem.fits.size <= MAX_SHARED_PAIRS:
            _share_out(steady)
            # Starting afresh is wasted where there is no embedding, so it gets more lanes only in the long run.
            while len(restless) < (2 if spent < 64 * SHARE_AFTER else 4):
                restless.append(_RestlessLane(problem, maps, rng.random(), varied=alike))
        # A steady lane may end early in its turn, so a restless one gets what those really took last time.
        work = problem.descent + spent // 8
        turns = [(lane, work) for lane in steady] + [(lane, mean) for lane in restless]
        done = list(in_order(_take, turns, jobs if spent >= SHARE_AFTER else 1))
        spent, mean = spent + sum(done), sum(done[: len(steady)]) // len(steady)
        yield sum(done)
        for lane in (*steady, *restless):
            if lane.status == FOUND or (lane.status != PAUSED and isinstance(lane, _RestlessLane)):
                return lane.outcome
        steady = [lane for lane in steady if lane.status == PAUSED]
    return Outcome(None)


def _take(turn: tuple[_Lane, int]) -> int:
    lane, work = turn
    return lane.turn(min(work, LONGEST_TURN))
