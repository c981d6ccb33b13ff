"""Search for a small, reachable deadlock among the states that have no escape: greedily, and then by SAT."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from topocert.algorithms.deadlock.knot import Grower
from topocert.algorithms.deadlock.peel import find_escapes
from topocert.algorithms.deadlock.region import around, sample
from topocert.verify.deadlock.encoding import Encoding
from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.exhaust import EFFORT, MAX_ENCODED_HOPS, Exhaustion, ReachedWorms, awaited
from topocert.verify.deadlock.reach import Unreached, ways_back
from topocert.verify.deadlock.table import HopTable
from topocert.verify.deadlock.trace import BlockedPacket, Deadlock
from topocert.verify.graphs.links import Ints
from topocert.verify.model import Model
from topocert.verify.runtime.limits import OutOfTime, seconds_left, time_limit
from topocert.verify.runtime.sat import NoProof, Solver, sat_solver

ATTEMPTS, ENOUGH = 12, 4
"""Greedy attempts in all, and those that need succeed."""
FEW_HOPS, MAX_SAMPLED_HOPS = 2**11, 2**22
REGION, MAX_SHRUNK = 100, 500
"""The channels in the first region that is searched, and in the largest deadlock that is made smaller."""
PATIENCE = 3000
"""Conflicts, for a call of the solver that need not give an answer."""


class DeadlockSearch:
    def __init__(self, table: HopTable, model: Model, escapes: Escapes, fewest: int) -> None:
        self._table, self._model, self._escapes = table, model, escapes
        self._open, self._unsafe = escapes.open_hops(table), escapes.rank == 0
        self._hops = np.flatnonzero(self._open)
        self._best: ReachedWorms | None = None
        self._gave_up = False
        """Whether `_try` has forbidden packets that may be within reach."""
        self.fewest = fewest
        """No deadlock holds fewer channels."""
        self.exhaustion = Exhaustion(table, model)

    def run(self) -> Deadlock | None:
        """A deadlock, or None if none was found. Then `exhaustion` tells whether none exists."""
        grown = self._grown()
        self._best = next(grown, None) or self._in_regions() or self.exhaustion.run(self._escapes)
        if self._best is None:
            return None
        # Time must be left to replay what has been found.
        with suppress(OutOfTime, NoProof), time_limit(max(seconds_left() / 2, 1e-3)):
            for found in islice(grown, ENOUGH - 1):
                self._best = min(self._best, found, key=lambda found: found.size)
            while self.fewest < self._best.size <= MAX_SHRUNK and self._shrink(self._best):
                pass
        return self._deadlock(self._best)

    def _grown(self) -> Iterator[ReachedWorms]:
        """Packets that fit in one buffer make the plainest deadlock, so those are tried first."""
        models = [(self._model, self._escapes)]
        if self._model.switching == "wormhole":
            short = replace(self._model, switching="packet")
            models.insert(0, (short, find_escapes(self._table, short)))
        for model, escapes in models:
            for worms in () if escapes.complete else Grower(self._table, model, escapes).attempts(ATTEMPTS):
                if not isinstance(steps := ways_back(self._table, worms, EFFORT // 100), Unreached):
                    yield ReachedWorms(worms, steps)

    def _in_regions(self) -> ReachedWorms | None:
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
            with sat_solver(encoding.clauses(), with_proof=False) as solver:
                if isinstance(found := self._try(solver, encoding, []), ReachedWorms):
                    return found
            size *= 4
        return None

    def _try(self, solver: Solver, encoding: Encoding, assumed: list[int]) -> ReachedWorms | bool | None:
        """A deadlock that can be reached; False if there is certainly none; None if that is left open."""
        for _ in range(20):
            if not (answer := solver.satisfiable(assumed, PATIENCE)):
                return None if self._gave_up else answer
            if isinstance(outcome := self.exhaustion.reach(solver, encoding, EFFORT // 100), ReachedWorms):
                return outcome
            self._gave_up |= not outcome.certain
        return None

    def _near(self, found: ReachedWorms) -> Ints:
        held = [place.resource for worm in found.worms for place in worm]
        region = around(self._table, held, self._unsafe, REGION)
        return sample(self._table, self._model, self._open, region, max(map(len, found.worms)))

    def _shrink(self, found: ReachedWorms) -> bool:
        """Ask for ever fewer channels, near those of the deadlock. Tell whether to look again."""
        from pysat.card import ITotalizer

        whole = len(self._hops) <= FEW_HOPS
        encoding = Encoding(self._table, self._model, self._hops if whole else self._near(found))
        with sat_solver(encoding.clauses(), with_proof=whole) as solver:
            held, best = list(encoding.held.values()), found
            with ITotalizer(held, ubound=found.size, top_id=encoding.fresh()) as count:
                solver.add(count.cnf.clauses)
                more_than = count.rhs
            while best.size > self.fewest:
                outcome = self._try(
                    solver, encoding, [-bound for bound in more_than[best.size - 1 : best.size]]
                )
                if not isinstance(outcome, ReachedWorms):
                    self.fewest = best.size if whole and outcome is False else self.fewest
                    break
                best = self._best = outcome
        return not whole and best is not found

    def _deadlock(self, found: ReachedWorms) -> Deadlock:
        table, (worms, steps), moves = self._table, found, []
        backwards = [list(reversed(worm)) for worm in worms]
        for number, earlier in steps:
            backwards[number] += earlier[:1]
            moves += [number] * (1 if earlier else len(worms[number]))
        held = {place.resource: place for worm in worms for place in worm}
        packets = []
        for worm, places in zip(worms, backwards, strict=True):
            route = table.route_through(places[::-1])
            wanted = awaited(table, self._model, worm, held)[0]
            hop = next(hop for hop in table.hops_of(worm[-1].state) if table.resource[hop] == wanted)
            packets.append(BlockedPacket(route, len(worm), table.channel(hop), table.sends(worm[-1].state)))
        return Deadlock(tuple(packets), tuple(reversed(moves)))
