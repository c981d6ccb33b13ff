"""Verdicts of the model check of circuit switching, with traces in the network's own addresses."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from topocert.algorithms.family import traits
from topocert.algorithms.hypercycle.circuit_switching import Strategy, axes, diameter_of, long_route
from topocert.algorithms.hypercycle.routing import factor_distance
from topocert.verify.circuits.model_check import (
    ADVANCING,
    DELIVERED,
    MAX_STATES,
    Fault,
    Flow,
    Protocol,
    State,
    Step,
    TooManyStates,
    explore,
    remembered,
    replays,
    start,
    take,
)
from topocert.verify.delivery.replay import require
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.network import FormulaNetwork, plain, show
from topocert.verify.result import Result, Verdict
from topocert.verify.routing import State as RoutingState
from topocert.verify.runtime.errors import refuse_above
from topocert.verify.runtime.limits import OutOfTime, tracked

MAX_BATCHES = 2 * 10**6
MAX_PORTS = 2**14
USUAL_BATCHES = 2000
LONGEST_ROUND = 6
ASSUMPTIONS = (
    "Circuits move one at a time, in any order, and a destination always accepts.",
    "Nothing is said of larger batches, or of messages that keep arriving.",
)


class Batches(NamedTuple):
    """Sets of messages, each of which is explored by itself."""

    each: Sequence[tuple[Flow, ...]]
    description: str


def protocol_on(
    network: FormulaNetwork, strategy: Strategy, half_duplex: bool = False, long: int | None = None
) -> Protocol:
    refuse_above(
        MAX_PORTS, network.ports, f"a node of {network.name} has {{}} ports", "Try a smaller network."
    )
    family, dimensions = traits(network), axes(network)
    e_cube = FunctionRouting(network, family.routings["e-cube"].function, "e-cube", built_in=True)

    @remembered
    def distance(node: int, dst: int) -> int:
        return sum(factor_distance(node // by % m, dst // by % m, m, rho) for m, rho, by in dimensions)

    def neighbours(node: int) -> list[int]:
        return list(map(network.number, network.neighbours(network.address(node))))

    def e_cube_hop(node: int, dst: int) -> int:
        here = network.address(node)
        return network.number(e_cube.hops(RoutingState(here, network.address(dst), here, here, 0))[0].next)

    long = long_route(diameter_of(network), long)
    return Protocol(strategy, neighbours, distance, e_cube_hop, long, half_duplex)


def _batch_count(nodes: int, messages: int) -> int:
    return sum(math.comb(nodes, count) * (nodes - 1) ** count for count in range(1, messages + 1))


def _every_batch(nodes: int, messages: int) -> Iterator[tuple[Flow, ...]]:
    for count in range(1, messages + 1):
        for sources in itertools.combinations(range(nodes), count):
            yield from itertools.product(*([(s, t) for t in range(nodes) if t != s] for s in sources))


def batches_up_to(network: FormulaNetwork, messages: int) -> Batches:
    """Every batch of at most that many messages, no two from one node, smallest first."""
    messages = min(messages, network.size)
    what = f"{network.name} has at least {{}} batches of up to {messages} messages"
    refuse_above(MAX_BATCHES, _batch_count(network.size, min(messages, 9)), what, "Name a batch with --send.")
    described = f"every batch of up to {messages} message{'s' * (messages != 1)} from different nodes"
    return Batches(list(_every_batch(network.size, messages)), described)


def _rounds(network: FormulaNetwork) -> Iterator[tuple[Flow, ...]]:
    """Messages that chase each other round a square or a ring through node 0: the classic way to jam."""
    dimensions = axes(network)
    for (*_, a), (*_, b) in itertools.pairwise(dimensions):
        yield tuple(sorted([(0, a + b), (a, b), (a + b, 0), (b, a)]))
    for m, rho, stride in dimensions:
        # Each holds an arc of long hops and wants one more, which keeps it short of half the ring.
        arc, length = max((m - 1) // 2 // rho - 1, 1), m // math.gcd(m, rho)
        if m >= 4 * rho and length <= arc * LONGEST_ROUND:
            ends = [(start, min(start + arc, length) + 1) for start in range(0, length, arc)]
            yield tuple((src * rho % m * stride, dst * rho % m * stride) for src, dst in ends)


def usual_batches(network: FormulaNetwork) -> Batches:
    """Every batch up to the size that is quick, and the rounds that are larger than that."""
    nodes = network.size
    most = max(count for count in range(min(nodes, 9) + 1) if _batch_count(nodes, count) <= USUAL_BATCHES)
    rounds = [batch for batch in _rounds(network) if len(batch) > most]
    chases = f"{len(rounds)} in which the messages chase each other round a square or a ring"
    if not rounds:
        return batches_up_to(network, max(most, 1))
    if not most:
        return Batches(rounds, f"of all batches, only {chases}")
    small = batches_up_to(network, most)
    return Batches([*small.each, *rounds], f"{small.description}, and {chases}")


def check_protocol(
    network: FormulaNetwork,
    protocol: Protocol,
    batches: Batches,
    max_states: int = MAX_STATES,
    livelock: bool = True,
) -> Result:
    """Holds if every batch finishes under every weakly fair schedule. A deadlock outranks a livelock.

    Without `livelock`, it is enough that each batch can always still finish.
    """
    duplex = "half" if protocol.half_duplex else "full"
    subject = f"{protocol.strategy} circuit switching on {network.name}"
    common: dict[str, Any] = {
        "claim": f"{subject} has no deadlock{' and no livelock' * livelock} in these batches ({duplex} duplex)",
        "scope": batches.description,
        "assumptions": ASSUMPTIONS,
        "name": protocol.strategy.value,
    }
    facts = dict.fromkeys(("batches", "states", "stuck_states", "deadlocks", "livelocks"), 0)
    first: dict[str, tuple[tuple[Flow, ...], Fault]] = {}
    unfinished = None
    try:
        for batch in tracked(batches.each, len(batches.each), f"Exploring {protocol.strategy}"):
            found = explore(protocol, batch, max_states)
            counts = (1, found.states, found.stuck, bool(found.deadlock), bool(found.livelock))
            facts = {name: total + count for (name, total), count in zip(facts.items(), counts, strict=True)}
            for kind, fault in (("deadlock", found.deadlock), ("livelock", found.livelock)):
                if fault and (livelock or kind == "deadlock" or found.stuck):
                    first.setdefault(kind, (batch, fault))
    except TooManyStates:
        unfinished = f"A batch has more than {max_states:,} states. Send fewer or shorter messages."
    except OutOfTime:
        unfinished = "The time limit passed."
    if not first:
        verdict = Verdict.UNKNOWN if unfinished or not facts["batches"] else Verdict.HOLDS
        return Result(verdict=verdict, facts=facts, reason=unfinished, **common)
    kind = min(first)
    batch, fault = first[kind]
    require(replays(protocol, batch, fault), f"the {kind} does not replay")
    story = _Story(network, protocol, batch)
    common["scope"] += ", as far as explored" * bool(unfinished)
    return Result(
        verdict=Verdict.REFUTED,
        facts=facts,
        counterexample={"kind": kind, **story.as_json(fault)},
        headline=f"{subject} can {kind} ({duplex} duplex)",
        details=tuple(story.as_text(fault)),
        **common,
    )


class _Story:
    def __init__(self, network: FormulaNetwork, protocol: Protocol, batch: Sequence[Flow]) -> None:
        self.network, self.protocol, self.batch = network, protocol, batch

    def _shown(self, nodes: Iterable[int]) -> str:
        return "→".join(show(self.network.address(node)) for node in nodes)

    def _plain(self, nodes: Iterable[int]) -> list[Any]:
        return [plain(self.network.address(node)) for node in nodes]

    def _events(self, fault: Fault) -> Iterator[tuple[Flow, str, tuple[int, ...]]]:
        """Who does what, and the link or node that it is done to."""
        state = start(self.batch)
        for mover, after in fault.lead_in + fault.loop:
            before, state = state[mover], take(state, mover, after)
            if after == DELIVERED:
                yield self.batch[mover], "delivers at", before.path[-1:]
            elif before.retreat_to != ADVANCING:
                yield self.batch[mover], "frees", before.path[-2:]
            elif after.retreat_to != ADVANCING:
                yield self.batch[mover], "is blocked and will retreat to", (after.path[after.retreat_to],)
            else:
                yield self.batch[mover], "takes", after.path[-2:]

    def _state_after(self, steps: Sequence[Step]) -> State:
        state = start(self.batch)
        for step in steps:
            state = take(state, *step)
        return state

    def _waits(self, fault: Fault) -> Iterator[tuple[Flow, tuple[int, ...], list[tuple[int, ...]]]]:
        for flow, circuit in zip(self.batch, self._state_after(fault.lead_in), strict=True):
            if circuit != DELIVERED:
                wanted = self.protocol.wanted(circuit.path, flow[1])
                yield flow, circuit.path, [after.path[-2:] for _, after in wanted]

    def as_json(self, fault: Fault) -> dict[str, Any]:
        steps = [
            {"flow": self._plain(flow), "action": action, "nodes": self._plain(nodes)}
            for flow, action, nodes in self._events(fault)
        ]
        found = {"batch": list(map(self._plain, self.batch)), "trace": steps[: len(fault.lead_in)]}
        if fault.loop:
            return {**found, "loop": steps[len(fault.lead_in) :]}
        circuits = [
            {
                "flow": self._plain(flow),
                "holds": self._plain(path),
                "waits_for": list(map(self._plain, links)),
            }
            for flow, path, links in self._waits(fault)
        ]
        return {**found, "circuits": circuits}

    def as_text(self, fault: Fault) -> Iterator[str]:
        yield f"Messages: {', '.join(map(self._shown, self.batch))}"
        for number, (flow, action, nodes) in enumerate(self._events(fault)):
            if number == len(fault.lead_in):
                yield "These steps then repeat for ever, though no circuit is passed over:"
            yield f"{number + 1:3}. {self._shown(flow)} {action} {self._shown(nodes)}"
        if not fault.loop:
            yield "Now nothing can move:"
            for flow, path, links in self._waits(fault):
                held = self._shown(path) if len(path) > 1 else "nothing"
                wanted = " or ".join(map(self._shown, links))
                yield f"     {self._shown(flow)} holds {held} and waits for {wanted}"
