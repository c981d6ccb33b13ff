"""The verdicts of `repair --keep`, where some flows must stay on their given routes and the others need not."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from topocert.verify.deadlock.verdict import DeadlockEvidence
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import check_paths
from topocert.verify.delivery.replay import require
from topocert.verify.delivery.state_graph import StateGraph
from topocert.verify.described.doubts import heeding_files
from topocert.verify.graphs.links import Ints
from topocert.verify.network import show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Offers, Routing, States
from topocert.verify.routing_failures import Deadlocked
from topocert.verify.runtime.errors import InputError
from topocert.verify.symbolic.repair import Repair
from topocert.verify.traffic import AllPairs, Flows, Traffic


def pairs_of(traffic: Traffic) -> Ints:
    """Each flow between nodes, as `dst * size + source`."""
    source, place, _ = traffic.sent_to(traffic.destinations)
    return traffic.destinations[place] * traffic.network.size + source


class _Remembering(Routing):
    """The same routing, explored with each packet's source and last link."""

    def __init__(self, routing: Routing) -> None:
        self.name, self.network, self._routing = routing.name, routing.network, routing
        self.reads = routing.reads | {"src", "prev"}

    def offers(self, states: States) -> Offers:
        return self._routing.offers(self._routing.only_read(states))


def _turns(routing: Routing, traffic: Traffic) -> dict[tuple[int, int, int], frozenset[int]] | None:
    """For each source, destination and last link, the links that come next. None if that depends on anything else."""

    def listed(graph: StateGraph) -> list[tuple[tuple[int, int, int], frozenset[int]]]:
        states, link, start = graph.states, graph.offers.link.tolist(), graph.start.tolist()
        assert states.src is not None and states.via is not None
        keys = zip(states.src.tolist(), states.dst.tolist(), states.via.tolist(), strict=True)
        return [(key, frozenset(link[start[row] : start[row + 1]])) for row, key in enumerate(keys)]

    turns: dict[tuple[int, int, int], frozenset[int]] = {}
    for part in Exploration(_Remembering(routing), traffic).each(listed, "Comparing the routes"):
        if any(turns.setdefault(key, links) != links for key, links in part):
            return None
    return turns


@dataclass(frozen=True)
class RepairKeeping(Repair):
    """The claim that some routing cannot deadlock, and takes the `kept` flows over the same links as before."""

    kept: Traffic = field(kw_only=True)

    def __post_init__(self) -> None:
        network = self.traffic.network
        if unkept := self.given.reads & {"header", "message"}:
            raise InputError(
                f"{self.given.name} reads `{min(unkept)}`, so its routes cannot be kept among new ones"
            )
        if type(self.kept) not in (AllPairs, Flows):
            raise InputError(
                "--keep takes the columns src,dst or the column endpoint, with no class or causes"
            )
        for pair in np.setdiff1d(pairs_of(self.kept), pairs_of(self.traffic))[:1].tolist():
            dst, source = (show(network.address(end)) for end in divmod(pair, network.size))
            raise InputError(
                f"--keep names the route from {source} to {dst}, but nothing is sent between them"
            )

    @property
    def keeps_routes(self) -> bool:
        return False

    @property
    def claim(self) -> str:
        flows = f"{self.kept.count:,} flow{'s' * (self.kept.count != 1)}"
        return f"{super().claim}, and that keeps the routes of {self.given.name} routing for {flows}"

    def _keeps(self, routing: Routing) -> bool:
        wanted = _turns(self.given, self.kept)
        return wanted is not None and wanted == _turns(routing, self.kept)

    def by_routing(self, routing: Routing) -> Result:
        require(self._keeps(routing), "the repair changes a route that was to be kept")
        result = super().by_routing(routing)
        return replace(result, facts={**result.facts, "kept": self.kept.count}) if result else result

    def by_kept_route(self) -> Result | None:
        """Refuted, if a route to keep loses its packet or is longer than is allowed."""
        delivery = check_paths(self.given, self.kept, minimal=self.minimal)
        if delivery:
            return None
        return self._worded(delivery, details=(*delivery.details, "That route is one of those to keep."))

    def by_kept_deadlock(self, stuck: Result) -> Result:
        """Refuted, since the routes to keep deadlock among themselves on the one virtual channel that is allowed."""
        assert isinstance(stuck.evidence, DeadlockEvidence)
        found = stuck.evidence.exploration
        applies = self.vcs == 1 == stuck.facts["vcs"] and isinstance(stuck.failure, Deadlocked)
        require(
            applies and found.traffic is self.kept and self._keeps(found.routing), "other routes deadlock"
        )
        headline = f"the routes to keep on {self.traffic.network.name} can deadlock with one virtual channel"
        return self._worded(
            replace(stuck, scope=self.traffic.scope), facts={}, headline=headline, evidence=None
        )

    def unfound(self, reason: str) -> Result:
        return self._worded(Result(self.claim, Verdict.UNKNOWN, self.traffic.scope, reason=reason))

    def _worded(self, result: Result, **changes: Any) -> Result:
        worded = super()._worded(result, **changes).assuming(*self.given.assumptions)
        return (
            worded
            if worded.verdict is Verdict.UNKNOWN
            else heeding_files(worded, self.traffic.network, self.given)
        )
