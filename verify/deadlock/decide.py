"""Decide whether a routing delivers every packet and cannot deadlock."""

from dataclasses import dataclass
from typing import Any

from topocert.verify.deadlock.cycle import packets_on, reach
from topocert.verify.deadlock.dependencies import Dependencies, find_dependencies
from topocert.verify.deadlock.model import ASSUMPTIONS, Model
from topocert.verify.deadlock.trace import Deadlock, confirm
from topocert.verify.digraph import ranks, rises, shortest_cycle
from topocert.verify.explore import Exploration
from topocert.verify.links import Ints
from topocert.verify.network import plain, show
from topocert.verify.paths import DeliveryEvidence, Failure, refutation, scope_of
from topocert.verify.replay import channel_json, nodes_of, show_channel, show_path
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import MAX_VCS, Routing
from topocert.verify.traffic import Traffic


@dataclass(frozen=True, eq=False)
class DeadlockEvidence:
    exploration: Exploration
    model: Model
    dependencies: Dependencies | None = None
    rank: Ints | None = None
    """For each of the dependencies' resources, where the claim holds."""
    deadlock: Deadlock | None = None
    failure: Failure | None = None


def check_deadlock(
    routing: Routing, traffic: Traffic | None = None, model: Model | None = None, *, jobs: int | None = None
) -> Result:
    model = model or Model(choice="oblivious" if routing.oblivious else "adaptive")
    exploration = Exploration(routing, traffic, jobs)
    subject = f"{routing.name} routing on {routing.network.name}"
    claim = f"{subject} delivers every packet and cannot deadlock"

    def undelivered(failure: Failure) -> Result:
        return refutation(claim, DeliveryEvidence(exploration, False, failure), {})

    found = find_dependencies(exploration, model)
    if isinstance(found, Failure):
        return undelivered(found)
    setting = model.describe(found.vcs)
    common: dict[str, Any] = {
        "claim": f"{claim} ({setting})",
        "scope": scope_of(exploration),
        "assumptions": (*routing.assumptions, *ASSUMPTIONS),
        "facts": {"channels": found.graph.size, "dependencies": len(found.graph), "vcs": found.vcs},
    }
    # A rising rank also rules out loops, since a packet never comes back to a channel.
    if rises(found.graph, rank := ranks(found.graph)):
        return Result(
            verdict=Verdict.HOLDS, evidence=DeadlockEvidence(exploration, model, found, rank), **common
        )

    cycle = found.resources[shortest_cycle(found.graph)]
    candidates = packets_on(cycle, exploration, model)
    if isinstance(candidates, Failure):
        return undelivered(candidates)
    deadlock = reach(cycle, candidates, exploration, model)
    if deadlock is None:
        steps = (show_channel(routing.network, divmod(r, MAX_VCS), found.vcs > 1) for r in cycle.tolist())
        reason = f"The dependencies have a cycle, which may be harmless: {', '.join(steps)}."
        return Result(verdict=Verdict.UNKNOWN, reason=reason, **common)
    confirm(deadlock, exploration, model)
    return Result(
        verdict=Verdict.REFUTED,
        counterexample=_as_json(deadlock, exploration),
        headline=f"{subject} can deadlock ({setting})",
        details=_as_text(deadlock, exploration, found.vcs > 1),
        evidence=DeadlockEvidence(exploration, model, found, deadlock=deadlock),
        **common,
    )


def _as_json(deadlock: Deadlock, exploration: Exploration) -> dict[str, Any]:
    network, cycle, packets = exploration.routing.network, [], []
    for packet in deadlock.packets:
        flow = list(map(plain, exploration.traffic.ends(packet.route.flow)))
        route = [channel_json(network, channel) for channel in packet.route.channels]
        cycle += [{**channel, "flow": flow} for channel in route[-packet.length :]]
        waits_for = channel_json(network, packet.waits_for)
        packets.append({"flow": flow, "route": route, "holds": packet.length, "waits_for": waits_for})
    return {"kind": "deadlock", "cycle": cycle, "packets": packets, "trace": list(deadlock.moves)}


def _as_text(deadlock: Deadlock, exploration: Exploration, with_vc: bool) -> tuple[str, ...]:
    network, lines = exploration.routing.network, []
    for packet in deadlock.packets:
        flow = "→".join(map(show, exploration.traffic.ends(packet.route.flow)))
        held = ", ".join(show_channel(network, c, with_vc) for c in packet.route.channels[-packet.length :])
        lines.append(f"{flow} holds {held} and waits for {show_channel(network, packet.waits_for, with_vc)}")
    if len(lines) > 40:
        lines[30:-5] = [f"… and {len(lines) - 35} more, which --json lists …"]
    headers = [nodes_of(network, packet.route)[-2] for packet in deadlock.packets]
    return (*lines, f"The cycle: {show_path(headers + headers[:1])}")
