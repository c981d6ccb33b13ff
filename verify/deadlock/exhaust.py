"""Ask the SAT solver for sets of blocked packets, until one can arise from the empty network or none is left."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from topocert.verify.deadlock.encoding import Encoding
from topocert.verify.deadlock.escape import Escapes, is_sound
from topocert.verify.deadlock.reach import Step, Unreached, ways_back
from topocert.verify.deadlock.table import HopTable, Worm
from topocert.verify.delivery.replay import require
from topocert.verify.model import Model
from topocert.verify.runtime.sat import NoProof, Solver, sat_solver

MAX_ENCODED_HOPS = 2**19
EFFORT = 2**21
"""Positions of packets that one search for an order of moves may store."""


class ReachedWorms(NamedTuple):
    """Blocked packets, and the steps that take them back to the empty network."""

    worms: Sequence[Worm]
    steps: Sequence[Step]

    @property
    def size(self) -> int:
        return sum(map(len, self.worms))


class Exhaustion:
    """The SAT search for a deadlock. Its attributes hold what it has learnt, even if time runs out."""

    def __init__(self, table: HopTable, model: Model) -> None:
        self.table, self.model = table, model
        self.complete = False
        """Whether every deadlock is ruled out."""
        self.gap: str | None = None
        """Why having found no deadlock does not show that there is none."""
        self._unreachable = 0

    @property
    def learnt(self) -> list[str]:
        line = f"Packets could block each other, but cannot get into place (cases ruled out: {self._unreachable:,})."
        return [line] if self._unreachable else []

    def run(self, escapes: Escapes) -> ReachedWorms | None:
        """The escapes keep the formula small: a packet that has one is in no deadlock."""
        require(
            is_sound(escapes, self.table, self.model), "the escape channels do not meet Duato's condition"
        )
        hops = np.flatnonzero(escapes.open_hops(self.table))
        if len(hops) > MAX_ENCODED_HOPS:
            self.gap = (
                f"The {len(hops):,} hops with no escape are above the solver's limit of {MAX_ENCODED_HOPS:,}."
            )
            return None
        encoding = Encoding(self.table, self.model, hops)
        try:
            with sat_solver(encoding.clauses()) as solver:
                while solver.satisfiable():
                    if isinstance(outcome := self.reach(solver, encoding, EFFORT), ReachedWorms):
                        return outcome
                    self._unreachable += outcome.certain
                    if not outcome.certain:
                        self.gap = (
                            "Some packets block each other, but whether they can all get there is open."
                        )
        except NoProof as why:
            self.gap = str(why)
        self.complete = self.gap is None
        return None

    def reach(self, solver: Solver, encoding: Encoding, effort: int) -> ReachedWorms | Unreached:
        """Bring the solver's packets into place, or forbid them."""
        worms = core(self.table, self.model, encoding.worms(solver.solution()))
        steps = ways_back(self.table, worms, effort)
        if isinstance(steps, Unreached):
            solver.add(encoding.excluding(steps.worms))
            return steps
        return ReachedWorms(worms, steps)


def awaited(table: HopTable, model: Model, worm: Worm, held: Mapping[int, object]) -> list[int]:
    """The resources that must stay held for the packet to stay blocked."""
    wanted = table.wanted(worm[-1].state)
    return [resource for resource in wanted if resource in held][:1] if model.tied else wanted


def _spread(edges: Mapping[int, list[int]], first: int, seen: set[int]) -> set[int]:
    stack = [first]
    seen.add(first)
    while stack:
        fresh = set(edges[stack.pop()]) - seen
        seen |= fresh
        stack += fresh
    return seen


def core(table: HopTable, model: Model, worms: Sequence[Worm]) -> list[Worm]:
    """A group of the blocked packets that all wait for each other, without the tails that nobody waits for."""
    holder = {place.resource: number for number, worm in enumerate(worms) for place in worm}
    wanted = [awaited(table, model, worm, holder) for worm in worms]
    waits_for = {number: [holder[r] for r in resources] for number, resources in enumerate(wanted)}
    keeps_waiting: dict[int, list[int]] = defaultdict(list)
    for number, others in waits_for.items():
        for other in others:
            keeps_waiting[other].append(number)
    # The last packet from which a backward search has to start again waits only for those that wait for it.
    seen: set[int] = set()
    for number in waits_for:
        if number not in seen:
            _spread(keeps_waiting, last := number, seen)
    kept = sorted(_spread(waits_for, last, set()))
    if model.switching == "circuit":
        return [worms[number] for number in kept]
    needed = {resource for number in kept for resource in wanted[number]}
    return [worms[n][[place.resource in needed for place in worms[n]].index(True) :] for n in kept]
