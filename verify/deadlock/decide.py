"""Decide whether a routing delivers every packet and cannot deadlock. Each stage runs only if those before fail."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from topocert.verify.deadlock.cycle import divert, fill, packets_on
from topocert.verify.deadlock.dependencies import Dependencies, find_dependencies
from topocert.verify.deadlock.escape import Escapes
from topocert.verify.deadlock.model import ASSUMPTIONS, Model
from topocert.verify.deadlock.peel import find_escapes
from topocert.verify.deadlock.report import Report
from topocert.verify.deadlock.search import Search
from topocert.verify.deadlock.table import MAX_HOPS, tabulate
from topocert.verify.deadlock.trace import Deadlock, confirm
from topocert.verify.digraph import ranks, rises, shortest_cycle
from topocert.verify.explore import Exploration
from topocert.verify.limits import OutOfTime, seconds_left, time_limit
from topocert.verify.links import Ints, distinct
from topocert.verify.paths import DeliveryEvidence, Failure, refutation, scope_of, statement
from topocert.verify.replay import show_channel
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.traffic import Traffic

QUICK_HOPS = 2**20
"""With more, a pass for packets that have no choice costs more than the search that it may save."""
SEARCH_SECONDS = 60
"""What the searches get when the user sets no time limit. They alone can take exponential time."""


@dataclass(frozen=True, eq=False)
class DeadlockEvidence:
    """A claim that holds has a rank, or escapes, or if only the solver vouches for it, neither."""

    exploration: Exploration
    model: Model
    dependencies: Dependencies | None = None
    rank: Ints | None = None
    """For each of the dependencies' resources, where they have no cycle."""
    deadlock: Deadlock | None = None
    escapes: Ints | None = None
    """For each of those resources, its rank as an escape channel, or 0 if it is none."""


def check_deadlock(
    routing: Routing, traffic: Traffic | None = None, model: Model | None = None, *, jobs: int | None = None
) -> Result:
    model = model or Model(choice="oblivious" if routing.oblivious else "adaptive")
    exploration = Exploration(routing, traffic, jobs)
    found = find_dependencies(exploration, model)
    outcome = found if isinstance(found, Failure) else _Decision(exploration, model, found).decide()
    if isinstance(outcome, Failure):
        return refutation(_claim(routing), DeliveryEvidence(exploration, False, outcome), {})
    return outcome


def _subject(routing: Routing) -> str:
    return f"{routing.name} routing on {routing.network.name}"


def _claim(routing: Routing) -> str:
    return statement(routing.name, routing.network.name, "deadlock")


class _Decision:
    def __init__(self, exploration: Exploration, model: Model, found: Dependencies) -> None:
        self.exploration, self.model, self.found = exploration, model, found
        self.network = exploration.routing.network
        self.facts = {"channels": found.graph.size, "dependencies": len(found.graph), "vcs": found.vcs}
        self.assumptions = [*exploration.routing.assumptions, *ASSUMPTIONS]
        self.learnt: list[str] = []

    def decide(self) -> Result | Failure:
        # A rising rank also rules out loops, since a packet never comes back to a channel.
        if rises(self.found.graph, rank := ranks(self.found.graph)):
            return self._result(Verdict.HOLDS, self._evidence(rank=rank))
        self.assumptions += self.model.assumptions(self.found.with_choices)
        self.learnt.append("No packet meets a dead end, but the dependencies have a cycle.")
        try:
            return self._decide_cyclic()
        except OutOfTime:
            return self._unknown("Time ran out.")

    def _decide_cyclic(self) -> Result | Failure:
        may_escape = self.found.with_choices and not self.model.tied
        too_large = self.found.hops > MAX_HOPS
        if (too_large or not may_escape) and (outcome := self._by_cycle()) is not None:
            return outcome
        if too_large:
            return self._unknown(f"To go on takes {self.found.hops:,} hops, above the limit of {MAX_HOPS:,}.")
        table = tabulate(self.exploration, self.found, self.model)
        if isinstance(table, Failure):
            return table
        self.learnt[0] = "No packet meets a dead end or loops, but the dependencies have a cycle."
        escapes = find_escapes(table, self.model)
        if escapes.complete:
            return self._by_escapes(escapes)
        unsafe = np.count_nonzero(escapes.rank == 0)
        self.learnt.append(
            f"No choice of escape channels is safe. A deadlock could hold only {unsafe:,} channels."
        )
        if may_escape and self.found.hops <= QUICK_HOPS and (outcome := self._by_cycle()) is not None:
            return outcome
        return self._by_search(Search(table, self.model, escapes, len(self._cycle)))

    @cached_property
    def _cycle(self) -> Ints:
        return self.found.resources[shortest_cycle(self.found.graph)]

    def _by_cycle(self) -> Result | Failure | None:
        links, model = self.network.links, self.model
        candidates = packets_on(self._cycle, self.exploration, model)
        if isinstance(candidates, Failure):
            return candidates
        deadlock = fill(self._cycle, candidates, links, model)
        if deadlock is None and model.switching != "circuit" and (model.tied or not self.found.with_choices):
            deadlock = divert([packets[0] for packets in candidates], links, model)
        # Every deadlock holds a cycle of dependencies, so none is smaller than the shortest.
        return None if deadlock is None else self._refuted(deadlock, len(self._cycle))

    def _by_escapes(self, escapes: Escapes) -> Result:
        vcs = distinct(self.found.resources[escapes.rank > 0] % MAX_VCS).tolist()
        count = self.facts["escape_channels"] = int(np.count_nonzero(escapes.rank))
        which = f" on VC {', '.join(map(str, vcs))}" * (len(vcs) < self.found.vcs)
        kinds = "direct and cross" if self.model.switching == "packet" else "direct, indirect and cross"
        details = (
            f"The dependencies have a cycle, but every packet has an escape among {count:,} channels{which}.",
            f"Their {kinds} dependencies have no cycle (Duato's condition).",
        )
        return self._result(Verdict.HOLDS, self._evidence(escapes=escapes.rank), details=details)

    def _by_search(self, search: Search) -> Result:
        limited = math.isfinite(seconds_left())
        try:
            with time_limit(None if limited else SEARCH_SECONDS):
                deadlock = search.run()
        except OutOfTime:
            advice = f"The search stopped after {SEARCH_SECONDS} s. Allow it more with --timeout."
            deadlock, search.gap = None, "Time ran out." if limited else advice
        if deadlock:
            return self._refuted(deadlock, search.fewest)
        if search.unreachable:
            self.learnt.append(
                f"Packets could block each other, but cannot get into place (cases ruled out: {search.unreachable:,})."
            )
        if search.gap:
            return self._unknown(search.gap)
        self.assumptions.append(
            "The SAT solver, CaDiCaL, is right that no deadlock is left: only it vouches for this, with no certificate."
        )
        details = (
            "The dependencies have a cycle, and no choice of escape channels is safe.",
            *self.learnt[2:],
        )
        details += ("The solver finds no deadlock among packets that can be in the network together.",)
        return self._result(Verdict.HOLDS, self._evidence(), method="sat", details=details)

    def _refuted(self, deadlock: Deadlock, fewest: int) -> Result:
        exploration, model = self.exploration, self.model
        smallest = sum(packet.length for packet in deadlock.packets) == fewest
        report = Report(exploration, deadlock, confirm(deadlock, exploration, model), smallest)
        cycle = report.cycle(model)
        return self._result(
            Verdict.REFUTED,
            self._evidence(deadlock=deadlock),
            counterexample=report.as_json(cycle),
            headline=f"{_subject(exploration.routing)} can deadlock ({model.describe(self.found.vcs)})",
            details=(*report.as_text(cycle, self.found.vcs > 1), *self._why_no_other_hop()),
        )

    def _why_no_other_hop(self) -> tuple[str, ...]:
        if not (self.found.with_choices and self.model.tied):
            return ()
        cause = "the choice is oblivious" if self.model.choice == "oblivious" else "buffers are shared"
        return (f"Other hops may be free, but {cause}, so each packet keeps to the one that it has picked.",)

    def _unknown(self, why: str) -> Result:
        if "_cycle" in vars(self):
            shown = [divmod(resource, MAX_VCS) for resource in self._cycle[:12].tolist()]
            steps = [show_channel(self.network, channel, self.found.vcs > 1) for channel in shown]
            steps += ["…"] * (len(self._cycle) > len(steps))
            self.learnt.append(f"A shortest cycle, which may be harmless: {', '.join(steps)}")
        return self._result(Verdict.UNKNOWN, None, details=tuple(self.learnt), reason=why)

    def _evidence(self, **witness: Any) -> DeadlockEvidence:
        return DeadlockEvidence(self.exploration, self.model, self.found, **witness)

    def _result(self, verdict: Verdict, evidence: DeadlockEvidence | None, **rest: Any) -> Result:
        return Result(
            f"{_claim(self.exploration.routing)} ({self.model.describe(self.found.vcs)})",
            verdict,
            scope_of(self.exploration),
            assumptions=tuple(self.assumptions),
            facts=self.facts,
            evidence=evidence,
            **rest,
        )
