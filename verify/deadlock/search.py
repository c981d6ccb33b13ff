"""Search for a small, reachable deadlock among the states that have no escape: greedily, and then by SAT."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from topocert.verify.deadlock.encoding import Encoding
from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.knot import Grower, awaited, channels_in, core
from topocert.verify.deadlock.model import Model
from topocert.verify.deadlock.peel import find_escapes
from topocert.verify.deadlock.reach import Step, Unreached, ways_back
from topocert.verify.deadlock.region import around, sample
from topocert.verify.deadlock.table import HopTable, Worm
from topocert.verify.deadlock.trace import Deadlock, Packet
from topocert.verify.explore import Route
from topocert.verify.limits import OutOfTime, seconds_left, time_limit
from topocert.verify.links import Ints
from topocert.verify.sat import sat_solver, satisfiable

ATTEMPTS, ENOUGH = 12, 4
"""Greedy attempts in all, and those that need succeed."""
FEW_HOPS, MAX_ENCODED_HOPS, MAX_SAMPLED_HOPS = 2**11, 2**19, 2**22
REGION, MAX_SHRUNK = 100, 500
"""In channels."""
EFFORT = 2**21
"""Positions of packets that one search for an order of moves may store."""
PATIENCE = 3000
"""Conflicts, for a call of the solver that need not give an answer."""


class _Found(NamedTuple):
    worms: Sequence[Worm]
    steps: Sequence[Step]

    @property
    def size(self) -> int:
        return channels_in(self.worms)


class Search:
    """What it has learnt so far is in its attributes, also when time runs out."""

    def __init__(self, table: HopTable, model: Model, escapes: Escapes, fewest: int) -> None:
        self._table, self._model, self._escapes = table, model, escapes
        self._open, self._unsafe = escapes.open_hops(table), escapes.rank == 0
        self._hops = np.flatnonzero(self._open)
        self._best: _Found | None = None
        self._gave_up = False
        """Whether `_try` has forbidden packets that may be within reach."""
        self.fewest = fewest
        """No deadlock holds fewer channels."""
        self.unreachable = 0
        """Sets of blocked packets that were shown to be out of reach."""
        self.gap: str | None = None
        """Why having found no deadlock does not show that there is none."""

    def run(self) -> Deadlock | None:
        """None means that there is no deadlock, unless `gap` is set."""
        grown = self._grown()
        self._best = next(grown, None) or self._in_regions() or self._everywhere()
        if self._best is None:
            return None
        # Time must be left to replay what has been found.
        with suppress(OutOfTime), time_limit(max(seconds_left() / 2, 1e-3)):
            for found in islice(grown, ENOUGH - 1):
                self._best = min(self._best, found, key=lambda found: found.size)
            while self.fewest < self._best.size <= MAX_SHRUNK and self._shrink(self._best):
                pass
        return self._deadlock(self._best)

    def _grown(self) -> Iterator[_Found]:
        """Packets that fit in one buffer make the plainest deadlock, so those are tried first."""
        models = [(self._model, self._escapes)]
        if self._model.switching == "wormhole":
            short = replace(self._model, switching="packet")
            models.insert(0, (short, find_escapes(self._table, short)))
        for model, escapes in models:
            for worms in () if escapes.complete else Grower(self._table, model, escapes).attempts(ATTEMPTS):
                if not isinstance(steps := ways_back(self._table, worms, EFFORT // 100), Unreached):
                    yield _Found(worms, steps)

    def _in_regions(self) -> _Found | None:
        """Try ever larger parts of the network, round the channel that most packets with no escape use."""
        table, size = self._table, REGION
        busiest = int(np.bincount(table.resource[self._hops]).argmax())
        while len(self._hops) > FEW_HOPS and size < 4 * np.count_nonzero(self._unsafe):
            region = around(table, [busiest], self._unsafe, size)
            if np.diff(table.over.start)[region].sum() > MAX_SAMPLED_HOPS:
                break
            longest = 1 if self._model.switching == "packet" else size.bit_length()
            hops = sample(table, self._model, self._open, region, longest)[: MAX_ENCODED_HOPS // 4]
            encoding = Encoding(table, self._model, hops)
            with sat_solver(encoding.clauses()) as solver:
                if isinstance(found := self._try(solver, encoding, []), _Found):
                    return found
            size *= 4
        return None

    def _everywhere(self) -> _Found | None:
        if (count := len(self._hops)) > MAX_ENCODED_HOPS:
            self.gap = (
                f"The {count:,} hops with no escape are above the solver's limit of {MAX_ENCODED_HOPS:,}."
            )
            return None
        encoding = Encoding(self._table, self._model, self._hops)
        with sat_solver(encoding.clauses()) as solver:
            while satisfiable(solver):
                if isinstance(outcome := self._reach(solver, encoding, EFFORT), _Found):
                    return outcome
                self.unreachable += outcome.certain
                if not outcome.certain:
                    self.gap = "Some packets block each other, but whether they can all get there is open."
        return None

    def _reach(self, solver: Any, encoding: Encoding, effort: int) -> _Found | Unreached:
        """Bring the solver's packets into place, or forbid them."""
        worms = core(self._table, self._model, encoding.worms(solver.get_model()))
        steps = ways_back(self._table, worms, effort)
        if isinstance(steps, Unreached):
            solver.append_formula(encoding.excluding(steps.worms))
            return steps
        return _Found(worms, steps)

    def _try(self, solver: Any, encoding: Encoding, assumed: list[int]) -> _Found | bool | None:
        """False only if there is certainly none."""
        for _ in range(20):
            if not (answer := satisfiable(solver, assumed, PATIENCE)):
                return None if self._gave_up else answer
            if isinstance(outcome := self._reach(solver, encoding, EFFORT // 100), _Found):
                return outcome
            self._gave_up |= not outcome.certain
        return None

    def _near(self, found: _Found) -> Ints:
        held = [place.resource for worm in found.worms for place in worm]
        region = around(self._table, held, self._unsafe, REGION)
        return sample(self._table, self._model, self._open, region, max(map(len, found.worms)))

    def _shrink(self, found: _Found) -> bool:
        """Ask for ever fewer channels, near those of the deadlock. Tell whether to look again."""
        from pysat.card import ITotalizer

        whole = len(self._hops) <= FEW_HOPS
        encoding = Encoding(self._table, self._model, self._hops if whole else self._near(found))
        with sat_solver(encoding.clauses()) as solver:
            held, best = list(encoding.held.values()), found
            with ITotalizer(held, ubound=found.size, top_id=encoding.fresh()) as count:
                solver.append_formula(count.cnf.clauses)
                more_than = count.rhs
            while best.size > self.fewest:
                outcome = self._try(
                    solver, encoding, [-bound for bound in more_than[best.size - 1 : best.size]]
                )
                if not isinstance(outcome, _Found):
                    self.fewest = best.size if whole and outcome is False else self.fewest
                    break
                best = self._best = outcome
        return not whole and best is not found

    def _deadlock(self, found: _Found) -> Deadlock:
        table, (worms, steps), moves = self._table, found, []
        backwards = [list(reversed(worm)) for worm in worms]
        for number, earlier in steps:
            backwards[number] += earlier[:1]
            moves += [number] * (1 if earlier else len(worms[number]))
        held = {place.resource: place for worm in worms for place in worm}
        packets = []
        for worm, places in zip(worms, backwards, strict=True):
            flow = table.entries(places[-1])[0]
            assert flow is not None
            route = Route(flow, tuple(table.channel(table.hops_to(place)[0]) for place in reversed(places)))
            wanted = awaited(table, self._model, worm, held)[0]
            hop = next(hop for hop in table.hops_of(worm[-1].state) if table.resource[hop] == wanted)
            packets.append(Packet(route, len(worm), table.channel(hop)))
        return Deadlock(tuple(packets), tuple(reversed(moves)))
