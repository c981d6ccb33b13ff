"""A deadlock or livelock of circuits as a counterexample, step by step in the network's own addresses."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from topocert.verify.circuits.model_check import (
    ADVANCING,
    DELIVERED,
    Circuit,
    CircuitRules,
    Fault,
    Flow,
    replays,
    start,
    take,
)
from topocert.verify.counterexample import Counterexample
from topocert.verify.delivery.replay import require
from topocert.verify.network import Address, FormulaNetwork, plain, show

Nodes = tuple[Address, ...]


class CircuitEvent(NamedTuple):
    """What the circuit of one message does, and the link or node that it does it to."""

    flow: Nodes
    action: str
    nodes: Nodes


class Blocked(NamedTuple):
    """The circuit of one message, with the path that it holds and the links that it waits for."""

    flow: Nodes
    holds: Nodes
    waits_for: tuple[Nodes, ...]


@dataclass(frozen=True)
class CircuitFailure(Counterexample):
    """After the trace, either the loop repeats for ever, or there is none and the blocked circuits cannot move."""

    batch: tuple[Nodes, ...]
    trace: tuple[CircuitEvent, ...]
    loop: tuple[CircuitEvent, ...]
    blocked: tuple[Blocked, ...]

    @property
    def kind(self) -> str:
        return "livelock" if self.loop else "deadlock"

    def to_json(self) -> dict[str, Any]:
        found = {"kind": self.kind, "batch": plain(self.batch), "trace": _records(self.trace)}
        return found | ({"loop": _records(self.loop)} if self.loop else {"circuits": _records(self.blocked)})

    def words(self) -> tuple[str, ...]:
        lines = [f"Messages: {', '.join(map(_shown, self.batch))}"]
        for number, (flow, action, nodes) in enumerate(self.trace + self.loop):
            if number == len(self.trace):
                lines.append("These steps then repeat for ever, though no circuit is passed over:")
            lines.append(f"{number + 1:3}. {_shown(flow)} {action} {_shown(nodes)}")
        if self.blocked:
            lines.append("Now nothing can move:")
        for flow, path, links in self.blocked:
            held = _shown(path) if len(path) > 1 else "nothing"
            lines.append(f"     {_shown(flow)} holds {held} and waits for {' or '.join(map(_shown, links))}")
        return tuple(lines)


def _shown(nodes: Nodes) -> str:
    return "→".join(map(show, nodes))


def _records(rows: Sequence[CircuitEvent | Blocked]) -> list[dict[str, Any]]:
    return [{key: plain(value) for key, value in row._asdict().items()} for row in rows]


def replayed(
    network: FormulaNetwork, rules: CircuitRules, batch: Sequence[Flow], fault: Fault
) -> CircuitFailure:
    """Confirm each step of the deadlock or livelock that was found, and give it as a counterexample."""
    require(replays(rules, batch, fault), "the trace of the circuits does not replay")

    def named(nodes: Iterable[int]) -> Nodes:
        return tuple(map(network.address, nodes))

    flows, state, events = tuple(map(named, batch)), start(batch), []
    for mover, after in fault.lead_in + fault.loop:
        action, nodes = _action(state[mover], after)
        events.append(CircuitEvent(flows[mover], action, named(nodes)))
        state = take(state, mover, after)
    blocked = []
    for flow, (_, dst), circuit in zip(flows, batch, state, strict=True):
        if circuit != DELIVERED and not fault.loop:
            links = (named(after.path[-2:]) for _, after in rules.wanted(circuit.path, dst))
            blocked.append(Blocked(flow, named(circuit.path), tuple(links)))
    before_loop = len(fault.lead_in)
    return CircuitFailure(flows, tuple(events[:before_loop]), tuple(events[before_loop:]), tuple(blocked))


def _action(before: Circuit, after: Circuit) -> tuple[str, tuple[int, ...]]:
    if after == DELIVERED:
        return "delivers at", before.path[-1:]
    if before.retreat_to != ADVANCING:
        return "frees", before.path[-2:]
    if after.retreat_to != ADVANCING:
        return "is blocked and will retreat to", (after.path[after.retreat_to],)
    return "takes", after.path[-2:]


class Waiting(NamedTuple):
    """A circuit in a simulated deadlock, by node number. It holds `path`, and waits to go on to `wants`."""

    path: tuple[int, ...]
    wants: int
    dst: int


@dataclass(frozen=True)
class SimulatedDeadlock(Counterexample):
    """A cycle of circuits in a run of the simulator, each of which waits for a channel that the next holds."""

    cycle: tuple[Blocked, ...]
    strategy: str
    load: float

    def to_json(self) -> dict[str, Any]:
        steps = [
            {"from": plain(tail), "to": plain(head), "vc": 0, "flow": plain(flow)}
            for flow, path, _ in self.cycle
            for tail, head in itertools.pairwise(path)
        ]
        return {"kind": "deadlock", "cycle": steps, "strategy": self.strategy, "load": self.load}

    def words(self) -> tuple[str, ...]:
        return tuple(
            f"  {_shown(flow)} holds {_shown(path)} and waits for {_shown(link)}"
            for flow, path, (link,) in self.cycle
        )


def confirmed_cycle(
    network: FormulaNetwork, e_cube: CircuitRules, cycle: Sequence[Waiting]
) -> tuple[Blocked, ...]:
    """Confirm that each circuit is on its e-cube route, and wants what the next one holds."""
    blocked = []
    for circuit, following in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
        route = (*circuit.path, circuit.wants)
        for hops in range(1, len(route)):
            ((wanted, after),) = e_cube.wanted(route[:hops], circuit.dst)
            require(after.path == route[: hops + 1], "a simulated circuit left its e-cube route")
        require(wanted in e_cube.held(following.path), "a simulated circuit waits for a free channel")
        *path, wants, dst = map(network.address, (*route, circuit.dst))
        blocked.append(Blocked((path[0], dst), tuple(path), ((path[-1], wants),)))
    return tuple(blocked)
