"""Delay against load under circuit switching, estimated from independent seeded runs.

The unit of time is the time to send one message's data. Nothing here is a proof, except a deadlock.
"""

import contextvars
import itertools
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from topocert.algorithms.hypercycle import circuit_events
from topocert.algorithms.hypercycle.circuit_events import NOBODY, TICKS
from topocert.algorithms.hypercycle.circuit_switching import ChannelTables, Strategy, long_route
from topocert.verify.circuits.traces import Waiting
from topocert.verify.runtime.errors import InputError, refuse_above
from topocert.verify.runtime.limits import OutOfTime, check_time, tracked
from topocert.verify.runtime.threads import workers

MAX_WORDS = 2**27
"""For the circuits of one run, and of all the runs that are under way at once."""
MAX_RUNS = 10**5
MAX_HOPS = 2**32
"""Of the messages that are offered in all runs together."""
MAX_DURATION = 10**9
COMPILE_FROM = 30_000
"""Expected events, from which loading the compiled event loop pays."""
SATURATED_GROWTH = 0.02
"""Sources are saturated if they fall behind significantly, or by this share of the time that passes."""


@dataclass(frozen=True)
class SimulationSettings:
    """All that the paper leaves open, other than the duplex mode."""

    duration: float
    ports: int = 1
    hop_time: float = 0.01
    polls: int = 50
    long: int | None = None

    def __post_init__(self) -> None:
        ranges = {
            "the number of ports": (self.ports, 1, MAX_WORDS),
            "the hop time": (self.hop_time, 1e-6, 100),
            "the duration": (self.duration, 1, MAX_DURATION),
            "the number of polls": (self.polls, 0, 10**9),
        }
        for what, (value, least, most) in ranges.items():
            if not least <= value <= most:
                raise InputError(f"{what} must be from {least} to {most:,}, not {value}")

    @property
    def warm_up(self) -> float:
        return self.duration / 10


class SimulatedRun(NamedTuple):
    tally: Any
    """Messages, total delay and total set-up time, by length of route, over the measured time."""
    fell_behind: float
    """How much older the oldest message of a node became, on average."""
    events: int
    ended: float
    deadlock: tuple[Waiting, ...]


class Estimate(NamedTuple):
    mean: float
    error: float
    """Half of the 95% confidence interval."""


@dataclass(frozen=True)
class Point:
    """One strategy at one load. It has a delay only if its state is "steady"."""

    strategy: Strategy
    load: float
    runs: tuple[SimulatedRun, ...]
    state: str
    delay: Estimate | None
    throughput: Estimate | None
    bias: Estimate | None
    """The set-up time of the longest routes over that of the shortest."""

    @property
    def overloaded(self) -> bool:
        return self.state in ("saturated", "deadlock")

    @property
    def messages(self) -> int:
        return int(sum(run.tally[:, circuit_events.MESSAGES].sum() for run in self.runs))


def arrival_rate(tables: ChannelTables, load: float) -> float:
    """Messages from each node in unit time. At load 1 their data would just fill every resource."""
    return load * tables.resources / (tables.nodes * tables.mean_distance)


def usual_duration(tables: ChannelTables, hop_time: float) -> float:
    """Larger networks give as many messages in less time, but a run must dwarf the time of one message."""
    longest_message = 1 + 2 * tables.diameter * hop_time
    return max(200, min(2000, 32_000 // tables.nodes), float(f"{100 * longest_message:.1g}"))


def usual_loads(tables: ChannelTables, model: SimulationSettings) -> list[float]:
    """Twenty even steps, up to about what the channels or the ports could carry if nothing were blocked."""
    most_by_ports = model.ports / (1 + 2 * tables.mean_distance * model.hop_time) / arrival_rate(tables, 1)
    step = float(f"{min(1, most_by_ports) / 10:.1g}") / 2
    return [float(f"{step * count:.4g}") for count in range(1, 21)]


def runs_that_fit(circuits: int, diameter: int) -> int:
    """In memory at once. A job in which none does is refused."""
    words = circuits * (diameter + 2 * circuit_events.COLUMNS)
    refuse_above(MAX_WORDS, words, "the circuits take {} words", "Try fewer ports or a smaller network.")
    return MAX_WORDS // words


def _refuse_long(tables: ChannelTables, model: SimulationSettings, loads: Sequence[float], runs: int) -> None:
    """At load 1 each resource carries one hop in unit time, and it can carry no more."""
    hops = round(sum(min(load, 1) for load in loads) * tables.resources * model.duration * runs)
    advice = "Try a smaller network, fewer loads or strategies, or a shorter --duration."
    refuse_above(MAX_HOPS, hops, "the messages to simulate make about {} hops", advice)


def _rules(
    tables: ChannelTables, model: SimulationSettings, strategy: Strategy, load: float
) -> tuple[Any, ...]:
    long = long_route(tables.diameter, model.long)
    return (
        round(model.hop_time * TICKS),
        TICKS / arrival_rate(tables, load),
        {Strategy.E_CUBE: 0, Strategy.MIXED: long}.get(strategy, tables.diameter + 1),
        strategy is Strategy.ORIGIN,
        model.polls if strategy is Strategy.PERSIST else 0,
        model.polls if strategy is Strategy.PERSIST_LENGTH else 0,
    )


class _State(NamedTuple):
    circuit: Any
    path: Any
    holder: Any
    next_arrival: Any
    heap: Any
    line: Any
    counter: Any
    tally: Any
    free: Any

    @classmethod
    def empty(cls, tables: ChannelTables, ports: int) -> "_State":
        """Each circuit is about to release a path of no hops, and so to claim its first message."""
        count = tables.nodes * ports
        circuit = np.zeros((count, circuit_events.COLUMNS), np.int64)
        circuit[:, circuit_events.SRC] = np.arange(count) // ports
        circuit[:, circuit_events.CREATED] = np.arange(count)
        circuit[:, circuit_events.WANTED] = NOBODY
        counter = np.zeros(5, np.int64)
        counter[[circuit_events.SCHEDULED, circuit_events.HEAP_SIZE]] = count
        return cls(
            circuit,
            np.zeros((count, tables.diameter), np.int32),
            np.full((len(tables.head), 3), NOBODY, np.int32),
            np.zeros(tables.nodes, np.int64),
            np.arange(count),
            np.zeros(1 << count.bit_length(), np.int64),
            counter,
            np.zeros((tables.diameter + 1, 3)),
            np.zeros(tables.degree + 1, np.int64),
        )

    def backlog(self, now: float) -> float:
        oldest = self.circuit[:, circuit_events.ARRIVED].reshape(len(self.next_arrival), -1).min(axis=1)
        return float(np.maximum(now - oldest / TICKS, 0).mean())

    def cycle_of_waits(self, tables: ChannelTables, first: int) -> tuple[Waiting, ...]:
        cycle: list[Waiting] = []
        at = first
        while at != first or not cycle:
            row = self.circuit[at].tolist()
            *held, wants = tables.head[self.path[at, : row[circuit_events.DEPTH] + 1]].tolist()
            cycle.append(Waiting((row[circuit_events.SRC], *held), wants, row[circuit_events.DST]))
            at = self.holder[row[circuit_events.WANTED], circuit_events.OWNER]
        return tuple(cycle)


def run_once(
    tables: ChannelTables,
    model: SimulationSettings,
    strategy: Strategy,
    load: float,
    seed: Sequence[int],
    run_events: Callable[..., int] = circuit_events.run_events,
    abandoned: Callable[[], bool] = bool,
) -> SimulatedRun:
    """Warm up from an empty network, and then measure for the model's duration."""
    state, rules = _State.empty(tables, model.ports), _rules(tables, model, strategy, load)
    rng, backlogs = np.random.default_rng(list(seed)), []
    for end in (model.warm_up, model.warm_up + model.duration):
        state.tally[:] = 0
        outcome = circuit_events.PAUSED
        while outcome == circuit_events.PAUSED:
            check_time()
            if abandoned():
                raise OutOfTime
            budget = 10**4 if run_events is circuit_events.run_events else 10**6
            outcome = run_events(tuple(tables), rules, tuple(state), rng, round(end * TICKS), budget)
        events = int(state.counter[circuit_events.EVENTS])
        if outcome != circuit_events.REACHED:
            when = int(state.circuit[outcome, circuit_events.DUE]) / TICKS
            return SimulatedRun(state.tally[1:], 0, events, when, state.cycle_of_waits(tables, outcome))
        backlogs.append(state.backlog(end))
    return SimulatedRun(state.tally[1:], backlogs[1] - backlogs[0], events, end, ())


def estimate(samples: Sequence[float]) -> Estimate | None:
    """By Student's t, from one value for each run. None if a run has no value."""
    from scipy.special import stdtrit

    if not all(map(math.isfinite, samples)):
        return None
    spread = np.std(samples, ddof=1) / math.sqrt(len(samples))
    return Estimate(float(np.mean(samples)), float(stdtrit(len(samples) - 1, 0.975) * spread))


def _summary(
    tables: ChannelTables,
    model: SimulationSettings,
    strategy: Strategy,
    load: float,
    runs: tuple[SimulatedRun, ...],
) -> Point:
    if any(run.deadlock for run in runs):
        return Point(strategy, load, runs, "deadlock", None, None, None)
    messages, delays, set_ups = np.moveaxis(np.array([run.tally for run in runs]), 2, 0)
    carried = messages @ np.arange(1, tables.diameter + 1) / (tables.resources * model.duration)
    with np.errstate(invalid="ignore"):
        delay = estimate(delays.sum(axis=1) / messages.sum(axis=1))
        set_up = set_ups / messages
    state = "steady" if delay else "no messages"
    behind = estimate([run.fell_behind for run in runs])
    if behind and behind.mean > 1 + min(behind.error, SATURATED_GROWTH * model.duration):
        state, delay = "saturated", None
    elif delay and delay.mean > model.warm_up:
        state, delay = "too short", None
    return Point(
        strategy, load, runs, state, delay, estimate(carried), estimate(set_up[:, -1] / set_up[:, 0])
    )


def simulate(
    tables: ChannelTables,
    model: SimulationSettings,
    strategies: Sequence[Strategy],
    loads: Sequence[float],
    runs: int,
    seed: int,
    jobs: int | None = None,
) -> list[Point]:
    """Each strategy at each load. A point depends on neither the other points nor the number of threads."""
    for load in loads:
        if not 1e-12 <= load <= 1000:
            raise InputError(
                f"a load must be above 0 and at most 1000, where 1 fills every channel, not {load}"
            )
    if runs < 2:
        raise InputError(f"a confidence interval needs at least 2 runs, not {runs}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    threads = workers(jobs)
    points = [(strategy, load) for strategy in strategies for load in loads]
    refuse_above(MAX_RUNS, len(points) * runs, "the simulation has {} runs", "Ask for fewer loads or runs.")
    _refuse_long(tables, model, loads, runs * len(strategies))
    threads = min(threads, runs_that_fit(tables.nodes * model.ports, tables.diameter))
    messages = sum(arrival_rate(tables, load) for _, load in points) * runs * tables.nodes * model.duration
    small = messages * (tables.mean_distance + 0.1 / model.hop_time) < COMPILE_FROM
    run_events = circuit_events.run_events if small else circuit_events.compiled()

    over = threading.Event()
    doing = f"Simulating load {loads[0]:g}" if len(loads) == 1 else "Simulating"

    def one_run(strategy: Strategy, load: float, run: int) -> SimulatedRun:
        return run_once(tables, model, strategy, load, (seed, run), run_events, over.is_set)

    with ThreadPoolExecutor(1 if small else threads) as pool:
        try:
            futures = [
                pool.submit(contextvars.copy_context().run, one_run, strategy, load, run)
                for strategy, load in points
                for run in range(runs)
            ]
            done = [future.result() for future in tracked(futures, len(futures), doing)]
        finally:
            over.set()
            pool.shutdown(cancel_futures=True)
    return [
        _summary(tables, model, strategy, load, tuple(done[index * runs : (index + 1) * runs]))
        for index, (strategy, load) in enumerate(points)
    ]


def simulate_to_saturation(
    tables: ChannelTables,
    model: SimulationSettings,
    strategies: Sequence[Strategy],
    runs: int,
    seed: int,
    jobs: int | None = None,
) -> list[Point]:
    """Each strategy at the usual loads until it can take no more, and then at the highest of them."""
    *loads, highest = usual_loads(tables, model)
    _refuse_long(tables, model, [*loads, highest], runs * len(strategies))
    points, coping = [], list(strategies)
    for load in loads:
        found = simulate(tables, model, coping, [load], runs, seed, jobs)
        coping = [point.strategy for point in found if not point.overloaded]
        points += found
    points += simulate(tables, model, strategies, [highest], runs, seed, jobs)
    return sorted(points, key=lambda point: strategies.index(point.strategy))


def by_strategy(points: Sequence[Point]) -> dict[Strategy, list[Point]]:
    return {strategy: list(group) for strategy, group in itertools.groupby(points, lambda p: p.strategy)}
