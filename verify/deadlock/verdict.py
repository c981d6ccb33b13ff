"""Every verdict on deadlock by enumeration. Each method checks a witness, so no search need be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from topocert.verify.deadlock.dependencies import Dependencies
from topocert.verify.deadlock.escape import Escapes, is_sound
from topocert.verify.deadlock.exhaust import Exhaustion
from topocert.verify.deadlock.picking import by_port, with_causes, with_ejections
from topocert.verify.deadlock.report import Report
from topocert.verify.deadlock.table import HopTable, tabulate
from topocert.verify.deadlock.trace import Deadlock, confirm
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import FailedRoute
from topocert.verify.delivery.replay import require
from topocert.verify.graphs.digraph import ranks, rises
from topocert.verify.graphs.links import Ints, distinct
from topocert.verify.messages import Messages
from topocert.verify.model import ASSUMPTIONS, WITH_MESSAGES, Model, on_either_router
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, statement
from topocert.verify.traffic import AllPairs, Flows

_ENCODING = (
    "Every deadlock that can be reached solves the formula that the SAT solver was given. "
    "Its proof that nothing solves it was checked, but leaves no certificate."
)


@dataclass(frozen=True, eq=False)
class DeadlockEvidence:
    """What backs a verdict on deadlock: a rank, escape channels or a deadlock. A proof by SAT has none."""

    exploration: Exploration
    model: Model
    dependencies: Dependencies | None = None
    rank: Ints | None = None
    """For each of the dependencies' resources, where they have no cycle."""
    deadlock: Deadlock | None = None
    escapes: Ints | None = None
    """For each of those resources, its rank as an escape channel, or 0 if it is none."""


def refuted_by_part(found: Result, part: Flows, traffic: AllPairs) -> Result:
    """A deadlock of some of the flows is one of them all. The counts of the part say nothing, and are left out."""
    is_part = np.isin((part.source, part.dst), traffic.destinations).all()
    require(is_part and found.verdict is Verdict.REFUTED, "no deadlock was found among flows of the traffic")
    note = f"Found among {part.count:,} of the flows. --method exhaustive looks at them all."
    facts = {"vcs": found.facts["vcs"]}
    return replace(found, scope=traffic.scope, method="replay", facts=facts, details=(*found.details, note))


class Judge:
    """Checks a proposed rank, escape set or deadlock, and gives the verdict. The routing has no dead end."""

    def __init__(self, exploration: Exploration, model: Model, found: Dependencies) -> None:
        self.exploration, self.model, self.found = exploration, model, found
        self._routing, self._vnets = exploration.routing, len(exploration.routing.vnets)
        self._messages = exploration.traffic if isinstance(exploration.traffic, Messages) else None
        self.vcs = -(-found.vcs // self._vnets)
        """In each virtual network."""

    @cached_property
    def table(self) -> HopTable | FailedRoute:
        if isinstance(table := tabulate(self.exploration, self.found, self.model), FailedRoute):
            return table
        table = with_ejections(table)
        table = by_port(table) if self.model.choice == "port" else table
        return with_causes(table, self._messages) if self._messages else table

    def by_rank(self) -> Result | None:
        """None if the dependencies have a cycle. A rising rank also rules out loops: no channel is taken twice."""
        if not rises(self.found.graph, rank := ranks(self.found.graph)):
            return None
        return self._result(Verdict.HOLDS, self._evidence(rank=rank), assumed=())

    def by_escapes(self, escapes: Escapes, if_tied: Result | None) -> Result:
        """`if_tied` is the verdict under `model.if_tied`, where there is such a router."""
        sound = isinstance(self.table, HopTable) and is_sound(escapes, self.table, self.model)
        require(sound and escapes.complete, "the escape channels do not meet Duato's condition")
        rank = escapes.rank[: len(self.found.resources)]  # The table may add one for ejection.
        vcs = distinct(self._routing.vc_of(self.found.resources[rank > 0] % MAX_VCS)).tolist()
        count = int(np.count_nonzero(rank))
        which = f" on VC {', '.join(map(str, vcs))}" * (len(vcs) < self.vcs)
        kinds = "direct and cross" if self.model.switching == "packet" else "direct, indirect and cross"
        details = (
            f"The dependencies have a cycle, but every packet has an escape among {count:,} channels{which}.",
            f"Their {kinds} dependencies have no cycle (Duato's condition).",
        )
        evidence = self._evidence(escapes=rank)
        return self._despite_cycles(if_tied, evidence, (), {"escape_channels": count}, details=details)

    def by_solver(self, exhaustion: Exhaustion, if_tied: Result | None) -> Result:
        ours = exhaustion.table is self.table and exhaustion.model == self.model
        require(ours and exhaustion.complete, "the solver has not ruled out every deadlock")
        details = (
            "The dependencies have a cycle, and no choice of escape channels is safe.",
            *exhaustion.learnt,
            "The solver finds no deadlock among packets that can be in the network together.",
        )
        return self._despite_cycles(
            if_tied, self._evidence(), (_ENCODING,), {}, method="sat", details=details
        )

    def _despite_cycles(
        self,
        if_tied: Result | None,
        evidence: DeadlockEvidence,
        assumed: tuple[str, ...],
        facts: dict[str, int],
        **rest: Any,
    ) -> Result:
        assumed = (*self._cyclic, *assumed)
        holds = self._result(Verdict.HOLDS, evidence, assumed, facts, self.found.with_choices, **rest)
        if self.model.if_tied is None:
            return holds
        assert if_tied is not None
        return on_either_router(self._claim(), holds, if_tied, self.model)

    def refuted(self, deadlock: Deadlock, fewest: int) -> Result:
        """`fewest` is what the search knows that any deadlock must hold, in channels."""
        subject, model = f"{self._routing.name} routing on {self._routing.network.name}", self.model
        smallest = sum(packet.length for packet in deadlock.packets) == fewest
        report = Report(self.exploration, deadlock, confirm(deadlock, self.exploration, model), smallest)
        failure = report.counterexample(model, with_vc=self.vcs > 1)
        details = failure.words()
        if by_router := self.found.with_choices and not model.takes_any:
            cause = "the choice is oblivious" if model.choice == "oblivious" else "buffers are shared"
            cause, kept = (cause, "one") if model.tied else ("the choice is of a port", "link")
            details += (
                f"Other hops may be free, but {cause}, so each packet keeps to the {kept} that it has picked.",
            )
        return self._result(
            Verdict.REFUTED,
            self._evidence(deadlock=deadlock),
            self._cyclic,
            with_router=by_router,
            failure=failure,
            headline=f"{subject} can deadlock ({model.describe(self.vcs, by_router, self._vnets)})",
            details=details,
        )

    def unknown(self, why: str, learnt: list[str]) -> Result:
        return self._result(Verdict.UNKNOWN, None, self._cyclic, details=tuple(learnt), reason=why)

    @property
    def _cyclic(self) -> tuple[str, ...]:
        return self.model.assumptions(self.found.with_choices)

    def _evidence(self, **witness: Any) -> DeadlockEvidence:
        return DeadlockEvidence(self.exploration, self.model, self.found, **witness)

    def _claim(self, with_router: bool = False) -> str:
        words = statement(self._routing.name, self._routing.network.name, "deadlock")
        return f"{words} ({self.model.describe(self.vcs, with_router, self._vnets)})"

    def _result(
        self,
        verdict: Verdict,
        evidence: DeadlockEvidence | None,
        assumed: tuple[str, ...],
        facts: dict[str, int] | None = None,
        with_router: bool = False,
        **rest: Any,
    ) -> Result:
        routing, graph = self._routing, self.found.graph
        counts = {"vcs": self.vcs, **({"vnets": self._vnets} if self._messages else {})}
        return Result(
            self._claim(with_router),
            verdict,
            self.exploration.traffic.scope,
            assumptions=(*routing.assumptions, *(WITH_MESSAGES if self._messages else ASSUMPTIONS), *assumed),
            facts={"channels": graph.size, "dependencies": len(graph), **counts, **(facts or {})},
            evidence=evidence,
            **rest,
        )
