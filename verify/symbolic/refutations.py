"""Refutations on a network that is too large to enumerate, from a few packets that are routed in Python."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from topocert.verify.delivery.walk import walk
from topocert.verify.hop import Hop
from topocert.verify.model import ANY_TRAFFIC, ASSUMPTIONS
from topocert.verify.network import Address, FormulaNetwork, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import Claim, Routing, State, statement
from topocert.verify.routing_failures import Deadlocked, Detour, HeldChannel
from topocert.verify.runtime.limits import check_time

SHOWN = 8


def refuted_by_route(routing: Routing, claim: Claim, route: Result) -> Result:
    """A packet that is not delivered refutes every claim about its routing."""
    assert route.verdict is Verdict.REFUTED
    return replace(route, claim=statement(routing.name, routing.network.name, claim), scope=Result.scope)


def not_minimal(routing: Routing, detour: Detour, *assumptions: str) -> Result:
    return Result(
        statement(routing.name, routing.network.name, "minimal"),
        Verdict.REFUTED,
        method="replay",
        assumptions=assumptions,
        facts={"minimal": False},
        failure=detour,
        headline=f"{routing.name} routing on {routing.network.name} takes a detour",
        details=detour.words(),
    )


def walked_detour(routing: Routing, src: Address, dst: Address) -> Result:
    """Follow a packet that does not take the link to its neighbour."""
    if not (walked := walk(routing, src, dst)):
        return refuted_by_route(routing, "minimal", walked)
    return not_minimal(routing, Detour(src, dst, 1, tuple(walked.facts["path"])))


def detour_before(
    routing: Routing, network: FormulaNetwork, src: Address, via: Address, dst: Address
) -> Result | None:
    """Follow the route as far as the suspect node, looking for a hop that is no nearer."""
    state, path = State(src, dst, src, src, 0), [src]
    while network.distance and state.node != dst and via not in path[-2:-1]:
        check_time()
        hops, left = routing.hops(state), int(network.distance(state.node, dst))
        if not hops or hops[0].next not in network or not network.linked(state.node, hops[0].next):
            return None
        state = State(hops[0].next, dst, src, state.node, hops[0].vc)
        path.append(state.node)
        if network.distance(state.node, dst) >= left:
            detour = Detour(src, dst, left + len(path) - 2, tuple(path))
            return not_minimal(routing, detour, f"The closed form for distances in {network.name} is right.")
    return None


class Packet(NamedTuple):
    """It has taken one hop from its source, so it holds just that channel under any switching."""

    src: Address
    dst: Address
    holds: Hop
    wants: Hop


class Jam(NamedTuple):
    length: int
    packets: list[Packet]
    """Each waits for the next. Of a cycle that the solver proved, they are only the first few."""


def deadlocked(routing: Routing, jam: Jam, half_duplex: bool) -> Result:
    """The verdict from a jam that its finder has replayed."""
    complete, duplex = len(jam.packets) == jam.length, " (half duplex)" * half_duplex
    cycle = tuple(HeldChannel(src, holds.next, holds.vc, (src, dst)) for src, dst, holds, _ in jam.packets)
    about = {"length": jam.length, "complete": complete, "smallest": False}
    failure = Deadlocked(cycle, tuple(_story(jam, complete)), about)
    return Result(
        statement(routing.name, routing.network.name, "deadlock") + duplex,
        Verdict.REFUTED,
        method="replay" if complete else "smt",
        assumptions=(*ASSUMPTIONS, ANY_TRAFFIC),
        failure=failure,
        headline=f"{routing.name} routing on {routing.network.name} can deadlock{duplex}",
        details=failure.words(),
    )


def _story(jam: Jam, complete: bool) -> Iterator[str]:
    for src, dst, holds, wants in jam.packets[:SHOWN]:
        here, there = show(src), show(holds.next)
        yield f"{here}→{show(dst)} holds {here}→{there} and waits for {there}→{show(wants.next)}"
    if jam.length > SHOWN:
        how = "each replayed" if complete else "proved by the solver"
        yield f"… and so on, round a cycle of {jam.length:,} channels, {how}."
    if jam.length > 2:
        yield "A shorter cycle may exist."
