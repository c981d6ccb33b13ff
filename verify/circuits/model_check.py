"""Visit every state that a batch of messages can reach under circuit switching, for deadlock and livelock.

The model has no clock. In one step, one circuit takes a free channel, decides to retreat, frees its last
channel, or delivers. Circuits that wait keep no order.
"""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from topocert.verify.runtime.limits import check_time

Flow = tuple[int, int]
"""A source and a destination, by node number."""
ADVANCING = -1
MAX_STATES = 2 * 10**6
remembered = lru_cache(2**15)
"""Bounded, since millions of batches may share no path."""


class Circuit(NamedTuple):
    path: tuple[int, ...]
    """The nodes from the source to the header, or none once the message is delivered."""
    retreat_to: int = ADVANCING
    """How many channels it will keep."""


DELIVERED = Circuit(())
Circuits = tuple[Circuit, ...]


class Step(NamedTuple):
    """The circuit that moves, by its place in the batch, and what it becomes."""

    mover: int
    after: Circuit


class Fault(NamedTuple):
    """Steps from the empty network, and for a livelock the steps that then repeat for ever."""

    lead_in: tuple[Step, ...]
    loop: tuple[Step, ...] = ()


class BatchOutcome(NamedTuple):
    states: int
    stuck: int
    """States from which the batch cannot finish."""
    deadlock: Fault | None
    """It ends where a message is undelivered and nothing can move."""
    livelock: Fault | None
    """A loop that is weakly fair: each circuit moves in it, or is at some point unable to."""


class TooManyStates(Exception):
    """The check was given up, which leaves the claim unknown."""


class CircuitRules(ABC):
    """What one circuit may do next, on a network given by node numbers. A strategy fills in the choices."""

    name: str
    behaviour: Hashable
    """Rules on one network with the same behaviour allow the same moves, so one exploration serves them all."""

    def __init__(self, half_duplex: bool) -> None:
        self.half_duplex = half_duplex
        self.wanted, self.held = remembered(self._wanted), remembered(self._held)

    @abstractmethod
    def next_nodes(self, path: tuple[int, ...], dst: int) -> list[int]:
        """Where the header may go from the end of the path."""

    @abstractmethod
    def retreats(self, path: tuple[int, ...], dst: int) -> range:
        """How many channels a blocked circuit may choose to keep. With no choice, it waits."""

    def resource(self, tail: int, head: int) -> tuple[int, int]:
        return (head, tail) if self.half_duplex and head < tail else (tail, head)

    def _held(self, path: tuple[int, ...]) -> frozenset[tuple[int, int]]:
        return frozenset(itertools.starmap(self.resource, itertools.pairwise(path)))

    def _wanted(self, path: tuple[int, ...], dst: int) -> list[tuple[tuple[int, int], Circuit]]:
        """Each channel that the header may take, and the circuit with it."""
        return [
            (self.resource(path[-1], head), Circuit((*path, head))) for head in self.next_nodes(path, dst)
        ]

    def moves(self, circuit: Circuit, dst: int, busy: frozenset[tuple[int, int]]) -> list[Circuit]:
        path, retreat_to = circuit
        if not path:
            return []
        depth = len(path) - 1
        if retreat_to != ADVANCING:
            return [Circuit(path[:-1], ADVANCING if depth - 1 == retreat_to else retreat_to)]
        if path[-1] == dst:
            return [DELIVERED]
        forward = [after for resource, after in self.wanted(path, dst) if resource not in busy]
        return forward or [Circuit(path, keep) for keep in self.retreats(path, dst)]

    def steps(self, state: Circuits, batch: Sequence[Flow]) -> Iterator[tuple[int, Circuit]]:
        busy = frozenset().union(*[self.held(circuit.path) for circuit in state])
        for mover, circuit in enumerate(state):
            for after in self.moves(circuit, batch[mover][1], busy):
                yield mover, after


def start(batch: Sequence[Flow]) -> Circuits:
    return tuple(Circuit((src,)) for src, _ in batch)


def take(state: Circuits, mover: int, after: Circuit) -> Circuits:
    return (*state[:mover], after, *state[mover + 1 :])


class _StateGraph:
    """Every reachable state, numbered breadth first from the empty network."""

    def __init__(self, rules: CircuitRules, batch: Sequence[Flow], max_states: int) -> None:
        self.states = [start(batch)]
        self.number = {self.states[0]: 0}
        self.successors: list[list[int]] = []
        for state in self.states:
            check_time()
            if len(self.states) > max_states:
                raise TooManyStates
            row = []
            for mover, after in rules.steps(state, batch):
                reached = take(state, mover, after)
                number = self.number.setdefault(reached, len(self.states))
                if number == len(self.states):
                    self.states.append(reached)
                row.append(number)
            self.successors.append(row)

    def step(self, tail: int, head: int) -> Step:
        pairs = enumerate(zip(self.states[tail], self.states[head], strict=True))
        return next(Step(mover, after) for mover, (before, after) in pairs if before != after)

    def steps(self, walk: Sequence[int]) -> tuple[Step, ...]:
        return tuple(itertools.starmap(self.step, itertools.pairwise(walk)))

    def walk(self, first: int, is_goal: Callable[[int], bool], within: set[int] | None = None) -> list[int]:
        """A shortest walk to a goal, of which one must be within reach."""
        parent, queue = {first: first}, deque([first])
        while not is_goal(at := queue.popleft()):
            for head in self.successors[at]:
                if head not in parent and (within is None or head in within):
                    parent[head] = at
                    queue.append(head)
        backwards = [at]
        while backwards[-1] != first:
            backwards.append(parent[backwards[-1]])
        return backwards[::-1]

    def able_to_finish(self) -> int:
        predecessors: list[list[int]] = [[] for _ in self.states]
        for tail, row in enumerate(self.successors):
            for head in row:
                predecessors[head].append(tail)
        finished = self.number.get((DELIVERED,) * len(self.states[0]))
        reached = [] if finished is None else [finished]
        seen = set(reached)
        for head in reached:
            fresh = set(predecessors[head]) - seen
            seen |= fresh
            reached += fresh
        return len(reached)

    def loops(self) -> list[set[int]]:
        """The strongly connected components that have a cycle, nearest to the start first."""
        if all(head > tail for tail, row in enumerate(self.successors) for head in row):
            return []
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        heads = list(itertools.chain.from_iterable(self.successors))
        starts = [0, *itertools.accumulate(map(len, self.successors))]
        matrix = csr_array(([1] * len(heads), heads, starts), shape=(len(self.states),) * 2)
        components: dict[int, set[int]] = {}
        for number, label in enumerate(connected_components(matrix, connection="strong")[1].tolist()):
            components.setdefault(label, set()).add(number)
        return [component for component in components.values() if len(component) > 1]

    def fair_loop(self, component: set[int]) -> list[int] | None:
        """A closed walk from the component's first state that passes over no circuit for ever."""

        def turn_of(mover: int, at: int) -> list[int] | None:
            """Where its own step leads, or no step if it cannot move. None if it can only leave."""
            own = [head for head in self.successors[at] if self.states[head][mover] != self.states[at][mover]]
            inside = [head for head in own if head in component]
            return inside[:1] if inside or not own else None

        # Circuits that have been delivered, or wait, are served at no cost in steps.
        turns = [
            {at: own for at in component if (own := turn_of(mover, at)) is not None}
            for mover in range(len(self.states[0]))
        ]
        if not all(turns):
            return None
        loop = [min(component)]
        for mover, turn in enumerate(turns):
            moved = len({self.states[at][mover] for at in loop}) > 1
            if not moved and not any(turn.get(at) == [] for at in loop):
                loop += self.walk(loop[-1], turn.__contains__, component)[1:]
                loop += turn[loop[-1]]
        return loop + self.walk(loop[-1], loop[0].__eq__, component)[1:]


def explore(rules: CircuitRules, batch: Sequence[Flow], max_states: int = MAX_STATES) -> BatchOutcome:
    """Visit every state that the batch can reach. A deadlock's lead-in is a shortest one."""
    graph = _StateGraph(rules, batch, max_states)
    dead = {at for at, row in enumerate(graph.successors) if not row and set(graph.states[at]) != {DELIVERED}}
    deadlock = Fault(graph.steps(graph.walk(0, dead.__contains__))) if dead else None
    loop = next(filter(None, map(graph.fair_loop, graph.loops())), None)
    livelock = Fault(graph.steps(graph.walk(0, loop[0].__eq__)), graph.steps(loop)) if loop else None
    return BatchOutcome(len(graph.states), len(graph.states) - graph.able_to_finish(), deadlock, livelock)


def replays(rules: CircuitRules, batch: Sequence[Flow], fault: Fault) -> bool:
    """Whether each step is allowed, and the steps end in a deadlock or go round a weakly fair loop."""
    visited = [start(batch)]
    for step in fault.lead_in + fault.loop:
        if step not in rules.steps(visited[-1], batch):
            return False
        visited.append(take(visited[-1], *step))
    loop = visited[len(fault.lead_in) :]
    always_able = set.intersection(*({mover for mover, _ in rules.steps(state, batch)} for state in loop))
    fair = always_able <= {step.mover for step in fault.loop}
    return fair and loop[0] == loop[-1] and set(loop[0]) != {DELIVERED}
