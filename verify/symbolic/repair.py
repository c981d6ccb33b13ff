"""Every verdict of `repair`. A search proposes a routing, or a reason why there is none, and this checks it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from topocert.verify.deadlock.dependencies import find_dependencies
from topocert.verify.deadlock.verdict import Judge
from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.paths import DeliveryEvidence, FailedRoute, check_paths
from topocert.verify.delivery.replay import require
from topocert.verify.delivery.state_graph import StateGraph
from topocert.verify.described.doubts import heeding_files
from topocert.verify.described.network import DescribedNetwork
from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Ints, distinct
from topocert.verify.messages import Messages, show_vnets
from topocert.verify.model import Model
from topocert.verify.result import Result, Standing, Verdict
from topocert.verify.routing import Offers, Routing
from topocert.verify.routing_failures import Deadlocked
from topocert.verify.symbolic.channel_orders import ExactRerouting
from topocert.verify.traffic import Flows, Traffic

STRICTEST = Model(choice="oblivious", buffers="shared")
"""A routing with rising ranks is safe in every full-duplex model, so it is checked in this one."""
BY_SOLVER = "z3 is right that no routing without cyclic dependencies does better. Only it vouches for that."
_FULL_DUPLEX = Standing("Links are full duplex.", "full duplex")


def _with_rising_ranks(routing: Routing, traffic: Traffic) -> Result | None:
    exploration = Exploration(routing, traffic)
    found = find_dependencies(exploration, STRICTEST)
    return None if isinstance(found, FailedRoute) else Judge(exploration, STRICTEST, found).by_rank()


@dataclass(frozen=True)
class Repair:
    """The claim that the given routes can be made free of deadlock, or with `vcs` or `minimal`, that some can."""

    given: Routing
    traffic: Traffic
    vcs: int | None = None
    minimal: bool = False
    messages: Messages | None = None
    """What is sent between the pairs of `traffic`, if some of it causes more."""

    @property
    def keeps_routes(self) -> bool:
        return self.vcs is None and not self.minimal

    @property
    def claim(self) -> str:
        network = self.traffic.network.name
        if self.keeps_routes:
            return f"the routes of {self.given.name} routing on {network} can be made free of deadlock"
        limit = f" on {self.vcs} virtual channel{'s' * (self.vcs != 1)}" if self.vcs else ""
        return f"{network} has a {'minimal ' * self.minimal}routing that cannot deadlock{limit}"

    def by_routing(self, routing: Routing) -> Result:
        """Holds, once the routing is found to have rising ranks and to keep to what was asked."""
        safe = _with_rising_ranks(routing, self.traffic)
        delivery = check_paths(routing, self.traffic)
        require(safe and delivery, "the repaired routing fails its check")
        assert safe is not None
        facts = {"vcs": safe.facts["vcs"], **{key: delivery.facts[key] for key in ("max_hops", "minimal")}}
        require(self.vcs is None or facts["vcs"] <= self.vcs, "the repair takes too many virtual channels")
        require(facts["minimal"] or not self.minimal, "the repair takes a detour")
        require(not self.keeps_routes or self._has_given_routes(routing), "the repair changes a route")
        return self._worded(safe.assuming(_FULL_DUPLEX), facts=facts)

    def by_vnets(self, routing: Routing, vnets: Mapping[str, int] | None) -> Result:
        """Holds, once the routing is found to have rising ranks with the messages on these virtual networks.

        The routing is the given one, or one that `by_routing` has accepted.
        """
        assert self.messages is not None
        if vnets is None:
            reason = "The dependencies have a cycle even with each class on a virtual network of its own."
            return self._worded(Result(self.claim, Verdict.UNKNOWN, self.messages.scope, reason=reason))
        safe = _with_rising_ranks(routing, self.messages.on(vnets))
        require(safe, "the virtual networks fail their check")
        assert safe is not None
        facts = {"vcs": safe.facts["vcs"], "vnets": safe.facts["vnets"], "assignment": dict(vnets)}
        details = (f"Use --vnets {show_vnets(vnets)}",)
        return self._worded(safe.assuming(_FULL_DUPLEX), facts=facts, details=details)

    def _has_given_routes(self, routing: Routing) -> bool:
        """Whether it offers the same links as the given routing, wherever that one can take a packet."""

        def links_by_state(offers: Offers) -> Ints:
            return distinct(offers.rows * (len(routing.network.links) + 1) + offers.link)

        def agrees(graph: StateGraph) -> bool:
            return np.array_equal(links_by_state(graph.offers), links_by_state(routing.offers(graph.states)))

        if not routing.reads <= self.given.reads - {"vc"}:
            return False
        return all(Exploration(self.given, self.traffic).each(agrees, "Comparing the routes"))

    def by_lost_packet(self, delivery: Result) -> Result:
        """Refuted, since the routes to keep lose a packet, or since the network has no path for it."""
        evidence = delivery.evidence
        assert isinstance(evidence, DeliveryEvidence)
        assert evidence.failure is not None
        require(evidence.exploration.traffic is self.traffic and not evidence.minimal, "no packet is lost")
        if self.keeps_routes:
            require(evidence.exploration.routing is self.given, "another routing loses the packet")
            advice = "Virtual channels cannot mend this. Give --minimal or --vcs to choose the routes afresh."
            return self._worded(delivery, details=(*delivery.details, advice))
        flow, network = evidence.failure.route.flow, self.traffic.network
        distance = distances_to(network.links, self.traffic.target(np.array([flow.dst])))
        require(distance[0, flow.source] == NONE, "the packet has a path after all")
        return self._worded(delivery, headline=f"{network.name} has no path for some packets", evidence=None)

    def by_forced_flows(self, flows: Flows, stuck: Result) -> Result:
        """Refuted, since each flow's first two hops are the same in every minimal routing, and form a cycle.

        `stuck` shows their deadlock under one such routing.
        """
        links, traffic = self.traffic.network.links, self.traffic
        first, second = set[int](), set[int]()
        for node, dst in zip(flows.source.tolist(), flows.dst.tolist(), strict=True):
            require(node in traffic.sent_to(np.array([dst]))[0], "a forced flow is not sent")
            left = distances_to(links, traffic.target(np.array([dst])))[0]
            for hops in (first, second):
                ways = np.arange(links.start[node], links.start[node + 1])
                ways = ways[left[links.head[ways]] == left[node] - 1]
                require(left[node] > 0 and len(ways) == 1, "a forced flow has a choice")
                hops.add(int(ways[0]))
                node = links.head[ways[0]]
        applies = self.minimal and self.vcs == 1 and isinstance(stuck.failure, Deadlocked)
        require(applies and second and second <= first, "forced flows do not deadlock")
        return self._worded(
            replace(stuck, scope=traffic.scope),
            facts={},
            headline=f"every minimal routing on {traffic.network.name} can deadlock with one virtual channel",
            details=(*stuck.details, "Each of these packets has no other shortest way to go on."),
            evidence=None,
        )

    def by_solver(self, exact: ExactRerouting | None) -> Result:
        """Refuted if z3 has ruled out routes of every length that is allowed, and otherwise unknown."""
        network = self.traffic.network
        # A shortest route of rising rank visits no node twice, so it has fewer extra hops than there are nodes.
        if exact is None or exact.ruled_out < (0 if self.minimal else network.size):
            reason = "The heuristics found none, and the exact search did not finish."
            return self._worded(Result(self.claim, Verdict.UNKNOWN, reason=reason))
        require(
            exact.traffic is self.traffic and exact.vcs == self.vcs, "the solver was asked something else"
        )
        reason, kind = "Every such routing has cyclic dependencies.", "minimal " * self.minimal
        refuted = Result(
            self.claim,
            Verdict.REFUTED,
            self.traffic.scope,
            "smt",
            (BY_SOLVER, "A routing counts as a repair only if its dependencies have no cycle."),
            failure=Deadlocked((), (reason,), {"reason": reason}),
            reason=reason,
            headline=f"every {kind}routing on {network.name} needs more virtual channels",
        )
        return self._worded(refuted)

    def _worded(self, result: Result, **changes: Any) -> Result:
        network, kept = self.traffic.network, self.given if self.keeps_routes else None
        scope = result.scope + (network.by_node if isinstance(network, DescribedNetwork) else "")
        assumed = tuple(dict.fromkeys([*(kept.assumptions if kept else ()), *result.assumptions]))
        result = replace(result, claim=self.claim, scope=scope, assumptions=assumed, **changes)
        return heeding_files(result, network, kept)
