"""Delivery: whichever permitted hops a packet takes, they are links, and it arrives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from topocert.verify.delivery.explore import Exploration
from topocert.verify.delivery.replay import headers_of, nodes_of, replay, require, show_path
from topocert.verify.delivery.state_graph import Route, StateGraph
from topocert.verify.graphs.digraph import ranks, shortest_cycle
from topocert.verify.graphs.distance import distances_to
from topocert.verify.graphs.links import NONE, Links, among_distinct
from topocert.verify.hop import EJECT
from topocert.verify.messages import ByMessage, Messages
from topocert.verify.network import Address, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Routing, State, statement
from topocert.verify.routing_failures import Detour, Undelivered
from topocert.verify.runtime.limits import OutOfTime, overtime
from topocert.verify.traffic import AllPairs, Flows, Traffic

R = TypeVar("R")


class FailedRoute(NamedTuple):
    cause: Literal["no-hop", "not-a-link", "loop", "detour"]
    route: Route
    """It ends where the packet is stuck, in a state that it was in before, or with a hop that is no nearer."""
    size: int
    """What "smallest" means: the hops of the loop, or else of the route."""


@dataclass(frozen=True)
class DeliveryEvidence:
    exploration: Exploration
    minimal: bool
    failure: FailedRoute | None = None


def dead_end(graph: StateGraph) -> FailedRoute | None:
    """The state nearest to injection that offers no hop, or a hop over no link."""
    found: list[tuple[int, Literal["no-hop", "not-a-link"]]] = []
    if len(graph.offers.link) and graph.offers.link.min() == NONE:
        found.append((int(graph.owner[graph.offers.link.argmin()]), "not-a-link"))
    if graph.offers.state is not None and not (counts := np.diff(graph.start)).all():
        found.append((int(counts.argmin()), "no-hop"))
    if not found:
        return None
    row, cause = min(found)
    route = graph.route_to(row)
    return FailedRoute(cause, route, len(route.channels))


def _moves(graph: StateGraph) -> Links:
    onward = graph.successor != NONE
    return Links.between(len(graph), graph.owner[onward], graph.successor[onward])


def longest_route(graph: StateGraph) -> int | None:
    """The most hops that a packet can take, or None if it can loop."""
    if graph.offers.state is not None:
        rank = ranks(_moves(graph))
        return None if (rank == NONE).any() else int(rank.max(initial=-1)) + 1
    # With one hop a state, double the stride until every packet has arrived. The extra last row is NONE's.
    ahead, hops = np.append(graph.successor, NONE), np.append(np.ones(len(graph), np.int64), 0)
    for _ in range(len(graph).bit_length() + 1):
        if ahead.max() == NONE:
            return int(hops.max())
        hops += hops[ahead]
        ahead = ahead[ahead]
    return None


def shortest_loop(graph: StateGraph) -> FailedRoute:
    rows = shortest_cycle(_moves(graph))
    assert rows is not None
    offers = [
        next(o for o in range(graph.start[row], graph.start[row + 1]) if graph.successor[o] == following)
        for row, following in zip(rows, rows[1:] + rows[:1], strict=True)
    ]
    return FailedRoute("loop", graph.route_to(rows[0], *offers), len(rows))


def _detour(graph: StateGraph, traffic: Traffic) -> FailedRoute | None:
    """Routes are all shortest exactly if every hop brings its packet nearer."""
    links = traffic.network.links
    ends, place = among_distinct(traffic.target(graph.states.dst))
    distance = distances_to(links, ends).ravel()
    base = (place * links.size)[graph.owner]
    link = graph.offers.link
    astray = np.flatnonzero(distance[base + links.head[link]] != distance[base + links.tail[link]] - 1)
    if not len(astray):
        return None
    route = graph.route_to(graph.owner[astray[0]], astray[0])
    return FailedRoute("detour", route, len(route.channels))


def smallest(failures: Iterable[FailedRoute]) -> FailedRoute | None:
    return min(failures, key=lambda f: (f.cause == "loop", f.size, f.route), default=None)


def without_failures(
    exploration: Exploration,
    function: Callable[[StateGraph], R | FailedRoute],
    description: str,
    failures: list[FailedRoute],
) -> Iterator[R]:
    """Yield the function's answer for each state graph, but add a failed route to `failures` instead.

    A large exploration stops at the first failed route. Once there is one, running out of time only ends the search.
    """
    try:
        for answer in exploration.each(function, description):
            if not isinstance(answer, FailedRoute):
                yield answer
                continue
            failures.append(answer)
            if not exploration.small:
                return
    except OutOfTime:
        if not failures:
            raise
        exploration.small = False  # A smaller failure may have been missed.


def check_paths(
    routing: Routing, traffic: Traffic | None = None, *, minimal: bool = False, jobs: int | None = None
) -> Result:
    """Decide whether every packet arrives over real links, and with `minimal`, by a shortest route."""
    exploration = Exploration(routing, traffic, jobs)
    detours: list[FailedRoute] = []
    failures: list[FailedRoute] = []

    def examine(graph: StateGraph) -> tuple[int, FailedRoute | None]:
        if failure := dead_end(graph):
            return 0, failure
        if (hops := longest_route(graph)) is None:
            return 0, shortest_loop(graph)
        # One detour settles the fact. Only a counterexample has to be the smallest.
        return hops, _detour(graph, exploration.traffic) if minimal or not detours else None

    most = 0
    try:
        for hops, failure in exploration.each(examine, "Following every route"):
            most = max(most, hops)
            if failure:
                (detours if failure.cause == "detour" else failures).append(failure)
            if (failures or (minimal and detours)) and not exploration.small:
                break
    except OutOfTime:
        if not (failures or (minimal and detours)):
            raise
        exploration.small = False  # A smaller failure may have been missed.
    claim = statement(routing.name, routing.network.name, "minimal" if minimal else "paths")
    facts = {} if failures else {"pairs": exploration.traffic.count, "max_hops": most, "minimal": not detours}
    if failure := smallest(failures or (detours if minimal else [])):
        if facts and not exploration.small:
            facts = {"minimal": False}
        return refutation(claim, DeliveryEvidence(exploration, minimal, failure), facts)
    evidence = DeliveryEvidence(exploration, minimal)
    return Result(
        claim,
        Verdict.HOLDS,
        exploration.traffic.scope,
        assumptions=routing.assumptions,
        facts=facts,
        evidence=evidence,
    )


def refutation(claim: str, evidence: DeliveryEvidence, facts: dict[str, Any]) -> Result:
    """Replay the failure, and report it."""
    exploration, failure = evidence.exploration, evidence.failure
    assert failure is not None
    routing = exploration.routing
    with overtime():
        _confirm(exploration, failure)
        found = _in_users_names(exploration, failure)
    fault = "takes a detour" if failure.cause == "detour" else "fails to deliver a packet"
    return Result(
        claim,
        Verdict.REFUTED,
        exploration.traffic.scope,
        assumptions=routing.assumptions,
        facts=facts,
        failure=found,
        headline=f"{routing.name} routing on {routing.network.name} {fault}",
        details=found.words(),
        evidence=evidence,
    )


def _in_users_names(exploration: Exploration, failure: FailedRoute) -> Undelivered | Detour:
    network, traffic, route = exploration.routing.network, exploration.traffic, failure.route
    source, dst = traffic.ends(route.flow)
    message = traffic.message(route.flow) if isinstance(traffic, Messages) else None
    if failure.cause == "detour":
        route = completed(exploration, route)
        whole, headers = tuple(nodes_of(network, route)), headers_of(exploration.routing, route)
        return Detour(
            source,
            dst,
            _distance_left(traffic, route.up_to(0)),
            whole,
            None,
            exploration.small,
            headers,
            message,
            enumerated=True,
        )
    path = nodes_of(network, route)
    undelivered = partial(Undelivered, source, dst, tuple(path), failure.cause, smallest=exploration.small)
    undelivered = partial(undelivered, headers=headers_of(exploration.routing, route), message=message)
    if failure.cause == "loop":
        loop = tuple(path[-failure.size - 1 :])
        return undelivered(f"goes round {show_path(loop)} for ever", loop=loop)
    if failure.cause == "no-hop":
        return undelivered(f"is offered no hop at {show(path[-1])}")
    if (stray := _stray_hop(exploration, route, path)) is None:
        return undelivered(f"is sent on from {show(path[-1])} over no link")
    if stray is EJECT:
        return undelivered(f"is ejected at {show(path[-1])}, which is not its destination", next=(None,))
    missing = "is not a link" if stray in network else "is outside the network"
    return undelivered(f"is sent from {show(path[-1])} to {show(stray)}, which {missing}", next=(stray,))


def _stray_hop(exploration: Exploration, route: Route, path: list[Address]) -> Address | None:
    """Where the hop over no link leads, if the routing can be asked by address and knows."""
    routing, network = exploration.routing, exploration.routing.network
    vc, traffic = routing.vc_of(route.channels[-1][1]) if route.channels else 0, exploration.traffic
    if isinstance(routing, ByMessage) and isinstance(traffic, Messages):
        routing = routing.given.for_message(traffic.message(route.flow))
    elif type(traffic) not in (AllPairs, Flows):
        return None
    state = State(
        path[-1], traffic.ends(route.flow)[1], path[0], path[-2:][0], vc, *headers_of(routing, route)[-1:]
    )
    for hop in routing.hops(state):
        if state.node != state.dst if hop.next is EJECT else not network.linked(state.node, hop.next):
            return hop.next
    return None


def _distance_left(traffic: Traffic, route: Route) -> int:
    links = traffic.network.links
    node = links.head[route.channels[-1][0]] if route.channels else route.flow.source
    return int(distances_to(links, traffic.target(np.array([route.flow.dst])))[0, node])


def _confirm(exploration: Exploration, failure: FailedRoute) -> None:
    routing, traffic, route = exploration.routing, exploration.traffic, failure.route
    ahead = replay(routing, traffic, route)
    if failure.cause == "no-hop":
        require(not (ahead.channels or ahead.arrives), "a hop is offered after all")
    elif failure.cause == "not-a-link":
        require(any(link == NONE for link, _ in ahead.channels), "every hop is a link after all")
    elif failure.cause == "loop":
        # A packet that can take the same hops a second time is in the same state after each round.
        flow, channels, headers = route
        twice = Route(flow, channels + channels[-failure.size :], headers + headers[-failure.size :])
        require(replay(routing, traffic, twice).channels, "the loop ends")
    else:
        before = _distance_left(traffic, route.up_to(len(route.channels) - 1))
        require(_distance_left(traffic, route) >= before, "the hop is no detour")


def completed(exploration: Exploration, route: Route) -> Route:
    """The route, continued by the first hop offered until the packet arrives."""
    while not (ahead := replay(exploration.routing, exploration.traffic, route)).arrives:
        route = Route(route.flow, (*route.channels, ahead.channels[0]), route.headers + ahead.headers[0])
    return route
