"""Decide whether a routing delivers every packet and cannot deadlock. Each stage runs only if those before fail.

1. Dependencies with no cycle have a rank.
2. If packets cannot choose again, a cycle is a deadlock, unless they are circuits. Where the packets for it are
   in each other's way, their routes make another cycle that can be filled.
3. Escape channels are found in linear time, whenever there are any.
4. A greedy search, and then SAT, seeks packets that block each other. That is NP-complete (Verbeek and Schmaltz).
   Those that cannot all get into place are forbidden, and the search goes on until none is left.
"""

import math
from functools import cached_property

import numpy as np

from topocert.algorithms.deadlock.cycle import divert, fill, packets_on
from topocert.algorithms.deadlock.peel import find_escapes
from topocert.algorithms.deadlock.search import DeadlockSearch
from topocert.verify.deadlock.dependencies import find_dependencies
from topocert.verify.deadlock.table import MAX_HOPS
from topocert.verify.deadlock.trace import Deadlock
from topocert.verify.deadlock.verdict import Judge
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import DeliveryEvidence, FailedRoute, refutation
from topocert.verify.delivery.replay import show_channel
from topocert.verify.graphs.digraph import shortest_cycle
from topocert.verify.graphs.links import Ints
from topocert.verify.model import Model
from topocert.verify.result import Result
from topocert.verify.routing import MAX_VCS, Routing, statement
from topocert.verify.runtime.limits import OutOfTime, overtime, seconds_left, time_limit
from topocert.verify.traffic import Traffic

QUICK_HOPS = 2**20
"""With more hops than this, trying the shortest cycle first costs more than the search that it may save."""
SEARCH_SECONDS = 60
"""What the searches get when the user sets no time limit. They alone can take exponential time."""


def check_deadlock(
    routing: Routing, traffic: Traffic | None = None, model: Model | None = None, *, jobs: int | None = None
) -> Result:
    model = model or Model.for_routing(routing)
    exploration = Exploration(routing, traffic, jobs)
    found = find_dependencies(exploration, model)
    outcome = found if isinstance(found, FailedRoute) else _Stages(Judge(exploration, model, found)).decide()
    if isinstance(outcome, FailedRoute):
        claim = statement(routing.name, routing.network.name, "deadlock")
        return refutation(claim, DeliveryEvidence(exploration, False, outcome), {})
    return outcome


def deadlock_on_a_cycle(routing: Routing, sample: Traffic, model: Model) -> Result | None:
    """Only the quick stage, for a part of the traffic. The deadlock is not said to be the smallest."""
    exploration = Exploration(routing, sample)
    if isinstance(found := find_dependencies(exploration, model), FailedRoute):
        return None
    stages = _Stages(Judge(exploration, model, found), is_sample=True)
    outcome = None if stages.judge.by_rank() else stages.by_cycle()
    return outcome if isinstance(outcome, Result) else None


class _Stages:
    def __init__(self, judge: Judge, is_sample: bool = False) -> None:
        self.is_sample = is_sample
        self.judge, self.model, self.found = judge, judge.model, judge.found
        self.network = judge.exploration.routing.network
        self.learnt = ["No packet meets a dead end, but the dependencies have a cycle."]

    def decide(self) -> Result | FailedRoute:
        try:
            return self.judge.by_rank() or self._decide_cyclic()
        except OutOfTime:
            return self._unknown("Time ran out.")

    def _decide_cyclic(self) -> Result | FailedRoute:
        may_escape = self.found.with_choices and not self.model.tied
        too_large = self.found.hops > MAX_HOPS
        if (too_large or not may_escape) and (outcome := self.by_cycle()) is not None:
            return outcome
        if too_large:
            return self._unknown(f"To go on takes {self.found.hops:,} hops, above the limit of {MAX_HOPS:,}.")
        if isinstance(table := self.judge.table, FailedRoute):
            return table
        self.learnt[0] = "No packet meets a dead end or loops, but the dependencies have a cycle."
        escapes = find_escapes(table, self.model)
        if escapes.complete:
            return self.judge.by_escapes(escapes, self._if_tied())
        unsafe = np.count_nonzero(escapes.rank == 0)
        self.learnt.append(
            f"No choice of escape channels is safe. A deadlock could hold only {unsafe:,} channels."
        )
        if may_escape and self.found.hops <= QUICK_HOPS and (outcome := self.by_cycle()) is not None:
            return outcome
        return self._by_search(DeadlockSearch(table, self.model, escapes, len(self._cycle)))

    def _if_tied(self) -> Result | None:
        if (model := self.model.if_tied) is None:
            return None
        outcome = _Stages(Judge(self.judge.exploration, model, self.found)).decide()
        assert isinstance(outcome, Result), "every packet is already known to arrive"
        return outcome

    @cached_property
    def _cycle(self) -> Ints:
        return self.found.resources[shortest_cycle(self.found.graph)]

    def by_cycle(self) -> Result | FailedRoute | None:
        links, model = self.network.links, self.model
        candidates = packets_on(self._cycle, self.judge.exploration, model)
        if isinstance(candidates, FailedRoute):
            return candidates
        deadlock = fill(self._cycle, candidates, links, model)
        if deadlock is None and model.switching != "circuit" and (model.tied or not self.found.with_choices):
            deadlock = divert([packets[0] for packets in candidates], links, model)
        # Every deadlock holds a cycle of dependencies, so none is smaller than the shortest.
        return (
            None if deadlock is None else self._refuted(deadlock, 0 if self.is_sample else len(self._cycle))
        )

    def _refuted(self, deadlock: Deadlock, fewest: int) -> Result:
        with overtime():
            return self.judge.refuted(deadlock, fewest)

    def _by_search(self, search: DeadlockSearch) -> Result:
        limited, exhaustion = math.isfinite(seconds_left()), search.exhaustion
        try:
            with time_limit(None if limited else SEARCH_SECONDS):
                deadlock = search.run()
            gap = exhaustion.gap
        except OutOfTime:
            advice = f"The search stopped after {SEARCH_SECONDS} s. Allow it more with --timeout."
            deadlock, gap = None, "Time ran out." if limited else advice
        if deadlock:
            return self._refuted(deadlock, search.fewest)
        self.learnt += exhaustion.learnt
        return self._unknown(gap) if gap else self.judge.by_solver(exhaustion, self._if_tied())

    def _unknown(self, why: str) -> Result:
        if "_cycle" in vars(self):
            shown = [divmod(resource, MAX_VCS) for resource in self._cycle[:12].tolist()]
            vnets = self.judge.exploration.routing.vnets
            steps = [show_channel(self.network, channel, self.judge.vcs > 1, vnets) for channel in shown]
            steps += ["…"] * (len(self._cycle) > len(steps))
            self.learnt.append(f"A shortest cycle, which may be harmless: {', '.join(steps)}")
        return self.judge.unknown(why, self.learnt)
